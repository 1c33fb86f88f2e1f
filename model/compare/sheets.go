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
	built, err := OfBoth(sides, func(side Side) (tables []Comparison, err error) {
		for _, sheet := range side.Trace.Sheets {
			if sheet.Compared && err == nil {
				tables = append(tables, Comparison{ID: sheet.ID, Title: analysis.SheetTitle(sheet)})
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
		var title string
		var tables [2]*model.Table
		for s, sheet := range pair.sides {
			if pair.has[s] {
				title, tables[s] = sheet.Title, sheet.Table
			}
		}
		comparisons = append(comparisons, Comparison{pair.name, title, totalsTable(tables)})
	}
	return comparisons, nil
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
