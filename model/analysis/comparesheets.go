package analysis

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"fermata/model"
)

// rowTotals is the part of a sheet's row that is compared.
type rowTotals struct{ count, total, longest model.Value }

func compareSheets(ctx context.Context, sides [2]Side) ([]Comparison, error) {
	built, err := OfBoth(sides, func(side Side) (tables []Comparison, err error) {
		for _, sheet := range side.Trace.Sheets {
			if sheet.Compared && err == nil {
				tables = append(tables, Comparison{ID: sheet.ID, Title: SheetTitle(sheet)})
				tables[len(tables)-1].Table, err = sheet.Table(ctx, side.Range)
			}
		}
		return tables, err
	})
	if err != nil {
		return nil, err
	}
	var sheets matching[Comparison]
	for s, tables := range built {
		for _, table := range tables {
			sheets.add(s, table.ID, table)
		}
	}
	var comparisons []Comparison
	for _, pair := range sheets.rows {
		var totals matching[rowTotals]
		var title, noun string
		for s, sheet := range pair.sides {
			if pair.has[s] {
				title, noun = sheet.Title, sheet.Table.Headings[0].Title
				addTotals(&totals, s, sheet.Table)
			}
		}
		comparisons = append(comparisons, Comparison{pair.name, title, totalsTable(noun, totals.rows, pair.has)})
	}
	return comparisons, nil
}

// SheetTitle names a sheet away from its tab: "Pauses by cause".
func SheetTitle(sheet model.Sheet) string {
	switch title, tab := strings.ToLower(sheet.Title), strings.ToLower(sheet.Tab); {
	case strings.HasPrefix(title, "by "), strings.HasPrefix(title, "of "):
		return sheet.Tab + " " + title[:1] + sheet.Title[1:]
	case title == "":
		return sheet.Tab
	case strings.Contains(title, strings.TrimSuffix(tab, "s")):
		return sheet.Title
	}
	return sheet.Tab + ": " + sheet.Title
}

func addTotals(totals *matching[rowTotals], side int, table *model.Table) {
	cell := func(row int, key model.Key) model.Value {
		column := table.Column(key)
		if column < 0 {
			return model.Value{}
		}
		return table.Cell(row, column)
	}
	for row := range table.Len {
		name := table.Cell(row, 0).Text
		if len(table.Headings) > 1 && table.Headings[1].Unit == model.UnitText && table.Cell(row, 1).Text != "" {
			name += " (" + table.Cell(row, 1).Text + ")"
		}
		totals.add(side, name, rowTotals{cell(row, model.KeyCount), cell(row, model.KeyTotal), cell(row, model.KeyMax)})
	}
}

// totalsTable puts the greatest differences in time first. A side that has the sheet but not a row had none of that thing.
func totalsTable(noun string, totals []*matched[rowTotals], recorded [2]bool) *model.Table {
	difference := func(row *matched[rowTotals]) float64 {
		return math.Abs(row.sides[1].total.Number - row.sides[0].total.Number)
	}
	slices.SortStableFunc(totals, func(a, b *matched[rowTotals]) int { return cmp.Compare(difference(b), difference(a)) })
	rows := make([]model.Row, len(totals))
	for i, row := range totals {
		for s := range row.sides {
			if recorded[s] && !row.has[s] {
				row.sides[s] = rowTotals{count: model.Count(0), total: model.Duration(0)}
			}
		}
		before, after := row.sides[0], row.sides[1]
		rows[i].Cells = []model.Value{
			model.Text(row.name), before.count, after.count,
			before.total, after.total, Change(before.total, after.total), before.longest, after.longest,
		}
	}
	return model.NewTable([]model.Heading{
		{Title: noun},
		{Title: "Count before", Unit: model.UnitCount}, {Title: "Count after", Unit: model.UnitCount},
		{Title: "Total before", Unit: model.UnitDuration}, {Title: "Total after", Unit: model.UnitDuration},
		{Title: "Change", Unit: model.UnitChange},
		{Title: "Max before", Unit: model.UnitDuration}, {Title: "Max after", Unit: model.UnitDuration},
	}, rows)
}
