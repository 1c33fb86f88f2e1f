// Package bands describes a heap profile of any format: the figures of each band, their tables and their track.
package bands

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"fermata/model"
)

// Listing is the bands that have anything in the censuses of a range, largest first.
type Listing struct {
	*HeapProfile
	From, To int // the censuses
	Rows     []Row
	all      float64
}

// Row describes one band over a listing's censuses.
type Row struct {
	Band             int
	Sum, First, Last float64 // Last is from before the program let go of its data at exit
}

// Growth leaves out the collapse at exit.
func (r Row) Growth() float64 { return r.Last - r.First }

// List covers the censuses in r.
func List(h *HeapProfile, r model.Range) Listing {
	l := Listing{HeapProfile: h, Rows: make([]Row, 0, len(h.Bands))}
	l.From, l.To = h.Within(r)
	last := h.LastHeld(l.From, l.To)
	for band := range h.Bands {
		sizes := &h.Sizes[band]
		sum := sizes.Sum(l.From, l.To)
		if sum > 0 {
			l.Rows = append(l.Rows, Row{Band: band, Sum: sum, First: sizes.At(l.From), Last: sizes.At(last)})
			l.all += sum
		}
	}
	slices.SortFunc(l.Rows, func(a, b Row) int { return cmp.Or(cmp.Compare(b.Sum, a.Sum), a.Band-b.Band) })
	return l
}

// Holding keeps the bands whose name or source holds some text, whatever its case.
func (l Listing) Holding(text string) Listing {
	if text == "" {
		return l
	}
	holds := func(field string) bool { return strings.Contains(strings.ToLower(field), text) }
	text = strings.ToLower(text)
	l.Rows = slices.DeleteFunc(slices.Clone(l.Rows), func(row Row) bool {
		return !holds(l.Bands[row.Band].Name) && !holds(l.Bands[row.Band].Source)
	})
	return l
}

// Peak returns the greatest size of a row's band, and when it had it.
func (l Listing) Peak(row Row) (float64, model.Time) {
	bytes, census := l.Sizes[row.Band].Peak(l.From, l.To)
	return bytes, l.Times[census]
}

// The columns of a listing's table.
const (
	NameColumn = iota
	ShareColumn
	MeanColumn
	PeakColumn
	LastColumn
	GrowthColumn
	SourceColumn
	TrendColumn
)

// Table has a row for each band, which leads to its peak.
func (l Listing) Table(by Grouping) *model.Table {
	headings := []model.Heading{
		NameColumn:   {Title: model.Capitalised(by.String())},
		ShareColumn:  {Title: "Share", Unit: model.UnitShare, Key: model.KeyMain},
		MeanColumn:   {Title: "Mean", Unit: model.UnitBytes, Key: model.KeyDetail},
		PeakColumn:   {Title: "Peak", Unit: model.UnitBytes, Key: model.KeyMax},
		LastColumn:   {Title: "Last", Unit: model.UnitBytes, Key: model.KeyDetail},
		GrowthColumn: {Title: "Growth", Unit: model.UnitBytes, Key: model.KeyMain},
		SourceColumn: {Title: "Source", Key: model.KeyDetail},
		TrendColumn:  {Title: "Trend", Key: model.KeyTrend},
	}
	if by == BySource {
		headings[NameColumn].Title = "Place"
	}
	if slices.ContainsFunc(l.Bands, func(band HeapBand) bool { return band.Source != "" }) {
		headings[SourceColumn].Key = model.NoKey
	}
	place := func(row int) model.Range {
		_, at := l.Peak(l.Rows[row])
		return model.Range{From: at, To: at}
	}
	return &model.Table{Headings: headings, Len: len(l.Rows), Cell: l.Cell, Place: place}
}

// Cell is that of the listing's table.
func (l Listing) Cell(index, column int) model.Value {
	row := l.Rows[index]
	switch column {
	case NameColumn:
		return model.Text(l.Bands[row.Band].Name)
	case ShareColumn:
		return model.Share(row.Sum, l.all)
	case MeanColumn:
		return model.Bytes(row.Sum / float64(l.To-l.From))
	case PeakColumn:
		peak, _ := l.Peak(row)
		return model.Bytes(peak)
	case LastColumn:
		return model.Bytes(row.Last)
	case GrowthColumn:
		return model.Bytes(row.Growth())
	case SourceColumn:
		return model.Text(l.Bands[row.Band].Source)
	}
	return l.trend(row)
}

// trend divides the time evenly, and gives the band's peak in each part. A part with no census has the next one's size.
func (l Listing) trend(row Row) model.Value {
	const parts = 24
	var peaks [parts]float64
	start, length := l.Times[l.From], float64(l.Times[l.To-1]-l.Times[l.From])
	from := l.From
	for part := range peaks {
		end := start + model.Time(math.Ceil(length*float64(part+1)/parts))
		_, to := l.Within(model.Range{To: end + 1})
		to = min(to, l.To)
		first := min(from, l.To-1)
		peaks[part], _ = l.Sizes[row.Band].Peak(first, max(to, first+1))
		from = to
	}
	return Trend(peaks[:])
}

const sheetID = "heap-profile"

// Sheets has a table for each grouping of a heap profile, which may be nil.
func Sheets(profile *model.Lazy[*HeapProfile]) (sheets []model.Sheet) {
	if profile == nil {
		return nil
	}
	for _, by := range Groupings() {
		sheet := model.Sheet{ID: sheetID, Tab: model.TabHeapProfile, Title: "Heap profile"}
		if by != ByBand {
			sheet.ID, sheet.Title = sheetID+"-by-"+by.String(), "By "+by.String()
		}
		sheet.Table = func(ctx context.Context, r model.Range) (*model.Table, error) {
			h, err := Grouped(ctx, profile, by)
			if errors.Is(err, ErrUngrouped) { // it was offered before that could be known, so it must not fail
				advice := model.Row{Cells: []model.Value{model.Text(model.Capitalised(err.Error()))}}
				return model.NewTable([]model.Heading{{Title: "Not in this trace"}}, []model.Row{advice}), nil
			}
			if err != nil {
				return nil, err
			}
			return List(h, r).Table(by), nil
		}
		sheets = append(sheets, sheet)
	}
	return sheets
}
