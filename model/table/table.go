// Package table sorts, filters and writes out model tables, for the window and the command line alike.
package table

import (
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"fermata/model"
	"fermata/model/ordering"
)

// Order is a way to sort a table. The zero value keeps the table's own order.
type Order struct {
	Sorted     bool
	Column     int
	Descending bool
}

// Arrange returns the rows that hold filter in a name or other text, whatever its case, in the given order.
func Arrange(ctx context.Context, t *model.Table, filter string, order Order) (*model.Table, error) {
	order.Sorted = order.Sorted && order.Column < len(t.Headings)
	if filter == "" && !order.Sorted {
		return t, nil
	}
	filter = strings.ToLower(filter)
	keys := make([]key, 0, t.Len)
	for row := range t.Len {
		if row%4096 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if filter == "" || holds(t, row, filter) {
			keys = append(keys, key{row: row})
		}
	}
	if order.Sorted {
		sortKeys(t, keys, order)
	}
	return view(t, len(keys), func(row int) int { return keys[row].row }), nil
}

// Top returns the n rows with the longest times in a column, longest first, without sorting the rest.
func Top(t *model.Table, column, n int) *model.Table {
	return view(t, min(n, t.Len), RankBy(t.Len, func(row int) float64 { return t.Cell(row, column).Number }))
}

// view has some rows of a table; at tells which.
func view(t *model.Table, rows int, at func(row int) int) *model.Table {
	arranged := &model.Table{Headings: t.Headings, Len: rows}
	arranged.Cell = func(row, column int) model.Value { return t.Cell(at(row), column) }
	if t.Place != nil {
		arranged.Place = func(row int) model.Range { return t.Place(at(row)) }
	}
	if t.Track != nil {
		arranged.Track = func(row int) string { return t.Track(at(row)) }
	}
	if t.Trace != nil {
		arranged.Trace = func(row int) int { return t.Trace(at(row)) }
	}
	return arranged
}

func holds(t *model.Table, row int, filter string) bool {
	for column, heading := range t.Headings {
		if heading.Unit != model.UnitText && heading.Unit != model.UnitID || heading.Key == model.KeyTrend {
			continue
		}
		if strings.Contains(strings.ToLower(t.Cell(row, column).String()), filter) {
			return true
		}
	}
	return false
}

type key struct {
	row    int
	number float64
	text   string
}

func sortKeys(t *model.Table, keys []key, order Order) {
	for i := range keys {
		if value := t.Cell(keys[i].row, order.Column); value.Unit == model.UnitText {
			keys[i].number = math.Inf(-1)
			keys[i].text = strings.ToLower(value.Text)
		} else {
			keys[i].number = value.Number
		}
	}
	slices.SortFunc(keys, func(a, b key) int {
		by := cmp.Compare(a.number, b.number)
		if by == 0 {
			by = ordering.CompareNames(a.text, b.text)
		}
		if order.Descending {
			by = -by
		}
		return cmp.Or(by, a.row-b.row)
	})
}

// WriteCSV writes a table with exact numbers, in the unit that each heading then names. Comma parts the fields.
func WriteCSV(w io.Writer, t *model.Table, comma rune) error {
	out := csv.NewWriter(w)
	out.Comma = comma
	record := make([]string, len(t.Headings))
	for column, heading := range t.Headings {
		record[column] = Inert(heading.Title + unitSuffix(heading.Unit))
	}
	for row := 0; ; row++ {
		if err := out.Write(record); err != nil {
			return err
		}
		if row == t.Len {
			out.Flush()
			return out.Error()
		}
		for column := range record {
			if value := t.Cell(row, column); value.Unit == model.UnitText {
				record[column] = Inert(value.Text)
			} else {
				record[column] = strconv.FormatFloat(value.Number, 'f', -1, 64)
			}
		}
	}
}

func unitSuffix(unit model.Unit) string {
	switch unit {
	case model.UnitDuration, model.UnitInstant:
		return " (ns)"
	case model.UnitBytes:
		return " (bytes)"
	case model.UnitByteRate:
		return " (bytes/s)"
	case model.UnitCountRate:
		return " (1/s)"
	default:
		return ""
	}
}

// Inert makes text from a trace safe for a cell: a spreadsheet would run one that starts like a formula.
func Inert(text string) string {
	text = model.Printable(text)
	if trimmed := strings.TrimSpace(text); trimmed != "" && strings.ContainsAny(trimmed[:1], "=+-@") {
		return "'" + text
	}
	return text
}
