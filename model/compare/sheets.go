package compare

import (
	"cmp"
	"context"
	"math"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/table"
)

func compareSheets(ctx context.Context, sides [2]Side) ([]Comparison, error) {
	built, err := OfBoth(sides, func(side Side) ([]Comparison, error) { return ownSheets(ctx, side) })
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
		both := pair.sides[1]
		if !pair.has[1] {
			both = pair.sides[0]
		}
		both.Table = totalsTable([2]*model.Table{pair.sides[0].Table, pair.sides[1].Table})
		comparisons = append(comparisons, both)
	}
	return comparisons, nil
}

// ownSheets starts a comparison for each of one side's sheets, with that side's own table in it.
func ownSheets(ctx context.Context, side Side) (own []Comparison, err error) {
	for _, sheet := range side.Trace.Sheets {
		if sheet.ComparedBy == "" {
			continue
		}
		rows, err := sheet.Table(ctx, side.Range)
		if err != nil {
			return nil, err
		}
		keys := []string{ // in the order of the columns of totalsTable
			sheet.ComparedBy, "count_before", "count_after", "total_before_ns", "total_after_ns", "change",
			"max_before_ns", "max_after_ns",
		}
		own = append(own, Comparison{sheet.ID, analysis.SheetTitle(sheet), rows, keys})
	}
	return own, nil
}

// matchRows lines up the rows of two tables, either of which may be nil, by the one or two names that they start with.
func matchRows(tables [2]*model.Table) []*matched[int32] {
	var rows matching[int32]
	for s, table := range tables {
		for row := 0; table != nil && row < table.Len; row++ {
			name := table.Cell(row, 0).Text
			if len(table.Headings) > 1 && table.Headings[1].Unit == model.UnitText && table.Cell(row, 1).Text != "" {
				name += " (" + table.Cell(row, 1).Text + ")"
			}
			rows.add(s, name, int32(row))
		}
	}
	return rows.rows
}

// totalsTable puts the greatest differences in time first.
// A side that has the sheet but not a row had none of that thing.
func totalsTable(tables [2]*model.Table) *model.Table {
	rows := matchRows(tables)
	figure := func(side int, key model.Key, none model.Value) func(int) model.Value {
		table := tables[side]
		if table == nil {
			return func(int) model.Value { return model.Value{} }
		}
		column := table.Column(key)
		return func(i int) model.Value {
			switch {
			case !rows[i].has[side]:
				return none
			case column < 0:
				return model.Value{}
			}
			return table.Cell(int(rows[i].sides[side]), column)
		}
	}
	before, after := figure(0, model.KeyTotal, model.Duration(0)), figure(1, model.KeyTotal, model.Duration(0))
	at := table.Rank(len(rows), func(from int, floor model.Time) (table.Ranked, bool) {
		for i := from; i < len(rows); i++ {
			difference := model.Time(min(math.Abs(after(i).Number-before(i).Number), float64(model.Forever)))
			if difference >= floor {
				return table.Ranked{Time: difference, Index: i}, true
			}
		}
		return table.Ranked{}, false
	})
	ordered := func(title string, unit model.Unit, cell func(int) model.Value) model.TableColumn {
		return model.ValueColumn(title, unit, func(row int) model.Value { return cell(at(row)) })
	}
	return model.TableOf(len(rows), []model.TableColumn{
		model.TextColumn(cmp.Or(tables[1], tables[0]).Headings[0].Title, func(row int) string { return rows[at(row)].name }),
		ordered("Count before", model.UnitCount, figure(0, model.KeyCount, model.Count(0))),
		ordered("Count after", model.UnitCount, figure(1, model.KeyCount, model.Count(0))),
		ordered("Total before", model.UnitDuration, before),
		ordered("Total after", model.UnitDuration, after),
		ordered("Change", model.UnitChange, func(i int) model.Value { return Change(before(i), after(i)) }),
		ordered("Max before", model.UnitDuration, figure(0, model.KeyMax, model.Value{})),
		ordered("Max after", model.UnitDuration, figure(1, model.KeyMax, model.Value{})),
	}, nil)
}
