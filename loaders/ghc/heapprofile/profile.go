// Package heapprofile holds GHC's heap profiles, whatever they were read from, with their table and chart.
package heapprofile

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"fermata/model"
)

// ChartedBands is how many bands of a heap profile have a colour of their own.
const ChartedBands = model.Categories - 2

// Profile is a series of censuses, each of which divides the live data among bands.
type Profile struct {
	Breakdown string // "by module"
	Bands     []Band
	censuses  []heapCensus // in order of time
	parts     model.Column[heapPart]
}

// Band is one class of live data.
type Band struct{ Name, Source string }

type heapCensus struct {
	time       model.Time
	first, end int // in parts
}

type heapPart struct {
	band  int
	bytes uint64
}

// BeginCensus starts the next census, which need not be the latest.
func (h *Profile) BeginCensus(at model.Time) {
	h.censuses = append(h.censuses, heapCensus{at, h.parts.Len(), h.parts.Len()})
}

// Len returns the number of censuses.
func (h *Profile) Len() int { return len(h.censuses) }

// Add counts a band's bytes in the census that was begun last.
func (h *Profile) Add(band int, bytes uint64) {
	h.parts.Append(heapPart{band, bytes})
	h.censuses[len(h.censuses)-1].end++
}

// Finish makes the profile ready to read. The runtime's empty censuses at the start and the end are not measurements.
func (h *Profile) Finish() {
	h.censuses = slices.DeleteFunc(h.censuses, func(c heapCensus) bool { return c.first == c.end })
	slices.SortStableFunc(h.censuses, func(a, b heapCensus) int { return cmp.Compare(a.time, b.time) })
}

// FastestGrowing returns the band that grew most in r. The growth is zero if none did.
func (h *Profile) FastestGrowing(r model.Range) (band Band, growth float64) {
	bands, _ := h.summarise(r)
	for _, b := range bands {
		if b.growth() > growth {
			band, growth = h.Bands[b.band], b.growth()
		}
	}
	return band, growth
}

// bandSummary describes one band over some censuses.
type bandSummary struct {
	band                  int
	sum, peak, first, end float64
	peakTime              model.Time
}

func (b bandSummary) growth() float64 { return b.end - b.first }

// beforeExit counts the censuses up to the program's letting go of its data, which would hide all growth.
func (h *Profile) beforeExit() int {
	total := func(i int) (bytes uint64) {
		for _, part := range h.parts.Between(h.censuses[i].first, h.censuses[i].end) {
			bytes += part.bytes
		}
		return bytes
	}
	const mostAtExit = 3
	count := len(h.censuses)
	for count > max(len(h.censuses)-mostAtExit, 2) && total(count-1) < total(count-2)/2 {
		count--
	}
	return count
}

// summarise covers the censuses in r, largest band first. It also returns their number.
func (h *Profile) summarise(r model.Range) ([]bandSummary, int) {
	bands := make([]bandSummary, len(h.Bands))
	search := func(t model.Time) int {
		return sort.Search(len(h.censuses), func(i int) bool { return h.censuses[i].time >= t })
	}
	i := search(r.From)
	j := max(i, search(r.To))
	last := max(min(j, h.beforeExit())-1, i)
	for at := i; at < j; at++ {
		census := h.censuses[at]
		for _, part := range h.parts.Between(census.first, census.end) {
			b, bytes := &bands[part.band], float64(part.bytes)
			b.band = part.band
			b.sum += bytes
			if bytes > b.peak {
				b.peak, b.peakTime = bytes, census.time
			}
			if at == i {
				b.first += bytes
			}
			if at == last {
				b.end += bytes
			}
		}
	}
	bands = slices.DeleteFunc(bands, func(b bandSummary) bool { return b.sum == 0 })
	slices.SortStableFunc(bands, func(a, b bandSummary) int { return cmp.Compare(b.sum, a.sum) })
	return bands, j - i
}

// Table returns the function that builds a profile's table.
func Table(profile *model.Lazy[*Profile]) func(context.Context, model.Range) (*model.Table, error) {
	return func(ctx context.Context, r model.Range) (*model.Table, error) {
		h, err := profile.Get(ctx)
		if err != nil {
			return nil, err
		}
		return h.table(r), nil
	}
}

func (h *Profile) table(r model.Range) *model.Table {
	bands, censuses := h.summarise(r)
	var all float64
	for _, b := range bands {
		all += b.sum
	}
	rows := make([]model.Row, len(bands))
	for i, b := range bands {
		rows[i] = model.Row{Place: model.Range{From: b.peakTime, To: b.peakTime}, Cells: []model.Value{
			model.Text(h.Bands[b.band].Name), model.Share(b.sum, all), model.Bytes(b.sum / float64(censuses)), model.Bytes(b.peak),
			model.Bytes(b.end), model.Bytes(b.growth()), model.Text(h.Bands[b.band].Source),
		}}
	}
	return model.NewTable([]model.Heading{
		{Title: "Band"}, {Title: "Share", Unit: model.UnitShare}, {Title: "Mean", Unit: model.UnitBytes},
		{Title: "Peak", Unit: model.UnitBytes},
		{Title: "Last", Unit: model.UnitBytes}, {Title: "Growth", Unit: model.UnitBytes}, {Title: "Source"},
	}, rows)
}

// TrackSource offers a profile's chart, in a trace that lasts until end.
func TrackSource(profile *model.Lazy[*Profile], end model.Time, auto bool) model.TrackSource {
	source := model.TrackSource{ID: "heap-profile", Title: "Heap profile", Auto: auto, After: "heap"}
	source.Build = func(ctx context.Context, _ string) ([]model.Track, error) {
		h, err := profile.Get(ctx)
		if err != nil || len(h.censuses) == 0 {
			return nil, err
		}
		return []model.Track{{ID: source.ID, Title: source.Title, Note: h.Breakdown, Shape: h.chart(end)}}, nil
	}
	return source
}

func (h *Profile) chart(end model.Time) model.Chart {
	bands, _ := h.summarise(model.Everything())
	layers := make([]model.Layer, 0, ChartedBands+1)
	layerOf := slices.Repeat([]int{ChartedBands}, len(h.Bands))
	for i, b := range bands[:min(len(bands), ChartedBands)] {
		layers = append(layers, model.Layer{Name: h.Bands[b.band].Name, Tone: model.Category(i)})
		layerOf[b.band] = i
	}
	if len(bands) > ChartedBands {
		layers = append(layers, model.Layer{Name: "other bands", Tone: model.ToneMuted})
	}
	var stack model.Stack
	for _, census := range h.censuses {
		var values [ChartedBands + 1]float64
		for _, part := range h.parts.Between(census.first, census.end) {
			values[layerOf[part.band]] += float64(part.bytes)
		}
		stack.Append(census.time, values[:]...)
	}
	linear := len(h.censuses) > 1
	if !linear {
		stack.Append(end, slices.Repeat([]float64{math.NaN()}, ChartedBands+1)...)
	}
	for i := range layers {
		layers[i].Style, layers[i].Series = model.Stacked, stack.Top(i, linear)
	}
	return model.Chart{Unit: model.UnitBytes, Layers: layers, Major: true}
}
