package ui

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"fermata/model"
	"fermata/model/compare"
	"fermata/timeline/figure"
	"fermata/ui/desk"
)

func (w *Window) comparePages() []page {
	before, after, can := w.desk.Comparison()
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
func compareTables(ctx context.Context, before, after desk.Side, chosen string) (*model.Table, []figure.Choice, error) {
	tables, err := compare.Tables(ctx, sideOf(before), sideOf(after))
	if err != nil || len(tables) == 0 {
		return nil, nil, cmp.Or(err, errors.New("the two have no figure in common"))
	}
	var titles []string
	for _, table := range tables {
		titles = append(titles, table.Title)
	}
	picked := tables[max(slices.Index(titles, chosen), 0)]
	for i, heading := range picked.Table.Headings {
		labels := map[model.Key]string{model.KeyBefore: before.Label, model.KeyAfter: after.Label}
		picked.Table.Headings[i].Title = cmp.Or(labels[heading.Key], heading.Title)
	}
	return picked.Table, []figure.Choice{{Key: tableChoice, Title: "Of", Value: picked.Title, Options: titles}}, nil
}

func sideOf(s desk.Side) compare.Side { return compare.Side{Trace: s.Trace, Range: s.Range} }

const tableChoice = "table"
