package compare

import (
	"cmp"
	"context"
	"math"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/table"
)

// ownSheet is one side's table of a sheet.
type ownSheet struct {
	sheet model.Sheet
	table *model.Table
	rows  []namedRow
}

// namedRow is a row of such a table, with the one or two names that it starts with.
type namedRow struct {
	name  string
	index int
}

func compareSheets(ctx context.Context, sides [2]Side) ([]Comparison, error) {
	built, err := OfBoth(sides, func(side Side) ([]ownSheet, error) { return ownSheets(ctx, side) })
	if err != nil {
		return nil, err
	}
	var comparisons []Comparison
	for _, pair := range lineUp(built, func(own *ownSheet) string { return own.sheet.ID }) {
		sheet := cmp.Or(pair[1], pair[0]).sheet
		keys := []string{ // in the order of the columns of totalsTable
			sheet.ComparedBy, "count_before", "count_after", "total_before_ns", "total_after_ns", "change",
			"max_before_ns", "max_after_ns",
		}
		comparisons = append(comparisons, Comparison{sheet.ID, analysis.SheetTitle(sheet), totalsTable(pair), keys})
	}
	return comparisons, nil
}

func ownSheets(ctx context.Context, side Side) (own []ownSheet, err error) {
	for _, sheet := range side.Trace.Sheets {
		if sheet.ComparedBy == "" {
			continue
		}
		t, err := sheet.Table(ctx, side.Range)
		if err != nil {
			return nil, err
		}
		rows := make([]namedRow, t.Len)
		for i := range rows {
			rows[i] = namedRow{t.Cell(i, 0).Text, i}
			if len(t.Headings) > 1 && t.Headings[1].Unit == model.UnitText && t.Cell(i, 1).Text != "" {
				rows[i].name += " (" + t.Cell(i, 1).Text + ")"
			}
		}
		own = append(own, ownSheet{sheet, t, rows})
	}
	return own, nil
}

// totalsTable puts the greatest differences in time first.
// A side that has the sheet but not a row had none of that thing.
func totalsTable(sheets [2]*ownSheet) *model.Table {
	first, second := orZero(sheets)
	rows := lineUp([2][]namedRow{first.rows, second.rows}, func(row *namedRow) string { return row.name })
	figure := func(side int, key model.Key, none model.Value) func(int) model.Value {
		if sheets[side] == nil {
			return func(int) model.Value { return model.Value{} }
		}
		t := sheets[side].table
		column := t.Column(key)
		return func(i int) model.Value {
			switch {
			case rows[i][side] == nil:
				return none
			case column < 0:
				return model.Value{}
			}
			return t.Cell(rows[i][side].index, column)
		}
	}
	before, after := figure(0, model.KeyTotal, model.Duration(0)), figure(1, model.KeyTotal, model.Duration(0))
	at := table.RankBy(len(rows), func(i int) float64 { return math.Abs(after(i).Number - before(i).Number) })
	name := func(i int) model.Value { return model.Text(cmp.Or(rows[i][0], rows[i][1]).name) }
	ordered := func(title string, unit model.Unit, cell func(int) model.Value) model.TableColumn {
		return model.ValueColumn(title, unit, func(row int) model.Value { return cell(at(row)) })
	}
	return model.TableOf(len(rows), []model.TableColumn{
		ordered(cmp.Or(second.table, first.table).Headings[0].Title, model.UnitText, name),
		ordered("Count before", model.UnitCount, figure(0, model.KeyCount, model.Count(0))),
		ordered("Count after", model.UnitCount, figure(1, model.KeyCount, model.Count(0))),
		ordered("Total before", model.UnitDuration, before),
		ordered("Total after", model.UnitDuration, after),
		ordered("Change", model.UnitChange, func(i int) model.Value { return Change(before(i), after(i)) }),
		ordered("Max before", model.UnitDuration, figure(0, model.KeyMax, model.Value{})),
		ordered("Max after", model.UnitDuration, figure(1, model.KeyMax, model.Value{})),
	}, nil)
}
