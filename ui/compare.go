package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"fermata/model"
	"fermata/model/compare"
	"fermata/timeline/figure"
	"fermata/ui/desk"
)

// side is one of two things that are compared.
type side struct {
	desk.Subject
	label string
}

// comparison is the baseline against the selection if there is one, and else the first trace against another.
func (w *Window) comparison() (before, after side, can bool) {
	d := w.desk
	if d.Baseline != nil {
		after = side{d.Subject(), "Selection"}
		if !d.Selected() {
			after.label = "Whole trace"
		}
		from, to := d.Baseline.Ends()
		return side{*d.Baseline, from + " to " + to}, after, true
	}
	if len(d.Scene.Parts) < 2 {
		return before, after, false
	}
	other := max(d.View.Part, 1)
	before = side{d.SubjectOf(0), d.Documents[0].Source.Name}
	after = side{d.SubjectOf(other), d.Documents[other].Source.Name}
	if before.label == after.label {
		before.label = "Trace 1"
		after.label = fmt.Sprint("Trace ", other+1)
	}
	return before, after, true
}

func (w *Window) comparePages() []page {
	before, after, can := w.comparison()
	if !can {
		return nil
	}
	const follows = desk.Selection | desk.Baseline
	pages := []page{{
		tab: compareTab, key: "comparison", title: "Table", follows: follows, empty: "Nothing to compare",
		table: func(ctx context.Context, chosen string) (*model.Table, []figure.Choice, error) {
			return compareTables(ctx, before, after, chosen)
		},
	}}
	for _, view := range figure.Views() {
		if view.Overlays && view.Applies(before.Trace) && view.Applies(after.Trace) {
			p := viewPage(view)
			p.tab, p.follows = compareTab, follows
			pages = append(pages, p)
		}
	}
	return pages
}

// compareTables returns the chosen table, or else the first, with the choice among them all.
func compareTables(ctx context.Context, before, after side, chosen string) (*model.Table, []figure.Choice, error) {
	tables, err := compare.Tables(ctx, before.side(), after.side())
	if err != nil || len(tables) == 0 {
		return nil, nil, cmp.Or(err, errors.New("the two have no figure in common"))
	}
	var titles []string
	for _, table := range tables {
		titles = append(titles, table.Title)
	}
	picked := tables[max(slices.Index(titles, chosen), 0)]
	for i, heading := range picked.Table.Headings {
		labels := map[model.Key]string{model.KeyBefore: before.label, model.KeyAfter: after.label}
		picked.Table.Headings[i].Title = cmp.Or(labels[heading.Key], heading.Title)
	}
	return picked.Table, []figure.Choice{{Key: tableChoice, Title: "Of", Value: picked.Title, Options: titles}}, nil
}

func (s side) side() compare.Side { return compare.Side{Trace: s.Trace, Range: s.Range} }

const tableChoice = "table"
