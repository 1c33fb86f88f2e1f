package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"fermata/model"
	"fermata/model/analysis"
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
	before, after = side{d.SubjectOf(0), d.Documents[0].Source.Name}, side{d.SubjectOf(other), d.Documents[other].Source.Name}
	if before.label == after.label {
		before.label, after.label = "Trace 1", fmt.Sprint("Trace ", other+1)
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
		tab: compareTab, title: "Table", follows: follows, empty: "Nothing to compare",
		tables: func(ctx context.Context) ([]analysis.Comparison, error) {
			found, err := analysis.Compare(ctx, analysis.Side{Trace: before.Trace, Range: before.Range}, analysis.Side{Trace: after.Trace, Range: after.Range})
			if err == nil && len(found) == 0 {
				err = errors.New("the two have no figure in common")
			}
			for _, comparison := range found {
				nameSides(comparison.Table, before.label, after.label)
			}
			return found, err
		},
	}}
	for _, view := range figure.Views() {
		if view.Overlays && view.Applies(before.Trace) && view.Applies(after.Trace) {
			pages = append(pages, page{tab: compareTab, title: view.Title, follows: follows, view: &view, compared: true})
		}
	}
	return pages
}

func nameSides(t *model.Table, before, after string) {
	for i, heading := range t.Headings {
		t.Headings[i].Title = cmp.Or(map[string]string{"Before": before, "After": after}[heading.Title], heading.Title)
	}
}

// pickTable takes the titled table, or else the first, and returns the choice among them all.
func pickTable(tables []analysis.Comparison, title string) (*model.Table, []figure.Choice) {
	picked, choice := tables[0], figure.Choice{Key: tableChoice, Title: "Of"}
	for _, table := range tables {
		if choice.Options = append(choice.Options, table.Title); table.Title == title {
			picked = table
		}
	}
	choice.Value = picked.Title
	return picked.Table, []figure.Choice{choice}
}

const tableChoice = "table"
