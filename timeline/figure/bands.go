package figure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fermata/model"
	"fermata/model/bands"
)

// BandsView is the name of the heap profile's view.
const BandsView = "heap-profile"

// The keys of its choices. The last four take lists of names.
const (
	GroupKey  = "group"
	RankKey   = "by"
	FilterKey = "filter"
	PlotKey   = "plot"
	OnlyKey   = "only"
	HideKey   = "hide"
	PickKey   = "pick"
)

const (
	stackedChart    = "stacked"
	normalisedChart = "normalised"
	lineChart       = "lines"
	mostLayers      = model.Categories + model.DistinctSpares
)

// Ranks gives the values of RankKey, by the column of the table that each goes by.
func Ranks() map[int]string {
	return map[int]string{bands.MeanColumn: "mean", bands.PeakColumn: "peak", bands.GrowthColumn: "growth"}
}

// Bands is the chart of a heap profile. Its table lists the same bands.
type Bands struct {
	request
	Bare bool // it has no legend, since its table is beside it

	listing bands.Listing
	by      bands.Grouping
	chart   string
	layers  []bandLayer // from the bottom
	totals  []float64   // of all that is shown, in each census
	shown   int         // how many bands are
	hidden  func(name string) bool
}

type bandLayer struct {
	name   string
	tone   model.Tone
	picked bool
	sizes  []float64 // in each census of the listing
}

func hasHeapProfile(trace *model.Trace) bool { return trace.HeapProfile != nil }

func buildBands(ctx context.Context, subject Subject) (Figure, error) {
	if !hasHeapProfile(subject.Trace) {
		return nil, missing(subject.Trace, "heap profile", model.HeapProfileFeature)
	}
	f := &Bands{request: request{Subject: subject}}
	f.chart = f.pick("chart", "Chart", stackedChart, normalisedChart, lineChart)
	var groups []string
	for _, by := range bands.Groupings() {
		groups = append(groups, by.String())
	}
	f.by = bands.Grouping(f.pickIndex(GroupKey, "Group", 0, groups...))
	top, _ := strconv.Atoi(f.pickOr("top", "Top", "10", "0", "5", "10", "15", "20")) // each is a number
	rank := f.pick(RankKey, "By", "mean", "peak", "growth")
	h, err := bands.Grouped(ctx, bands.Of(subject.Trace), f.by)
	if err != nil {
		return nil, err
	}
	f.listing = bands.List(h, subject.Range)
	if f.listing.From == f.listing.To {
		return nil, errors.New("no census of the heap was taken in this range. Take them more often with +RTS -i")
	}
	f.listing = f.listing.Holding(f.free(FilterKey, "Filter", ""))
	plot, only, hide, picked := f.names(PlotKey), f.names(OnlyKey), f.names(HideKey), f.names(PickKey)
	f.hidden = func(name string) bool { return hide[name] || len(only) > 0 && !only[name] }
	rows := f.ranked(rank)
	f.shown = len(rows)
	var charted, others []int
	asked := len(plot) + len(picked)
	for place, row := range rows {
		name := h.Bands[row.Band].Name
		wanted := plot[name] || only[name] || picked[name] || place < min(top, mostLayers-asked)
		if wanted && len(charted) < mostLayers {
			charted = append(charted, row.Band)
		} else {
			others = append(others, row.Band)
		}
	}
	f.addLayers(charted, others, picked)
	return f, f.err
}

// names reads a choice that is a list of bands.
func (f *Bands) names(key string) map[string]bool {
	names := map[string]bool{}
	f.offered = append(f.offered, Choice{Key: key, Title: model.Capitalised(key), Value: f.Set[key], Free: true})
	for name := range strings.SplitSeq(f.Set[key], bands.BandSeparator) {
		switch {
		case name == "":
		case slices.ContainsFunc(f.listing.Bands, func(band bands.HeapBand) bool { return band.Name == name }):
			names[name] = true
		default:
			f.err = cmp.Or(f.err, fmt.Errorf("%s: no %s is called %q. Give whole names, parted by %q, or use %s",
				key, f.by, name, bands.BandSeparator, FilterKey))
		}
	}
	return names
}

// ranked returns the rows that are not hidden, with the first to be charted first.
func (f *Bands) ranked(rank string) []bands.Row {
	l := f.listing
	rows := slices.DeleteFunc(slices.Clone(l.Rows), func(row bands.Row) bool { return f.hidden(l.Bands[row.Band].Name) })
	if rank == Ranks()[bands.MeanColumn] {
		return rows
	}
	byPeak := rank == Ranks()[bands.PeakColumn]
	scores := make([]float64, len(l.Bands))
	for _, row := range rows {
		scores[row.Band] = row.Growth()
		if byPeak {
			scores[row.Band], _ = l.Peak(row)
		}
	}
	slices.SortFunc(rows, func(a, b bands.Row) int {
		return cmp.Or(cmp.Compare(scores[b.Band], scores[a.Band]), cmp.Compare(b.Sum, a.Sum), a.Band-b.Band)
	})
	return rows
}

func (f *Bands) addLayers(charted, others []int, picked map[string]bool) {
	l := f.listing
	colours := f.colours()
	for place, band := range bands.Largest(l.HeapProfile) { // as on the timeline
		colours.Claim(l.Bands[band].Name, model.Category(place))
	}
	f.totals = f.sumOf(slices.Concat(charted, others))
	rest := slices.Clone(f.totals)
	for _, band := range charted {
		name := l.Bands[band].Name
		tone := colours.Claim(name, model.Spare(band%model.DistinctSpares))
		layer := bandLayer{name: name, tone: tone, picked: picked[name], sizes: f.sumOf([]int{band})}
		for census, size := range layer.sizes {
			rest[census] -= size
		}
		f.layers = append(f.layers, layer)
	}
	// A line for all the rest would flatten those that were asked for.
	if len(others) > 0 && f.chart != lineChart {
		f.layers = append(f.layers, bandLayer{name: bands.OthersName, tone: model.ToneOthers, sizes: rest})
	}
}

// sumOf adds up some bands in each census. If they are most of the bands, it takes the rest from the total instead.
func (f *Bands) sumOf(chosen []int) []float64 {
	l := f.listing
	sums := make([]float64, l.To-l.From)
	if len(chosen) <= len(l.Bands)/2 {
		for _, band := range chosen {
			l.Sizes[band].AddTo(sums, l.From)
		}
		return sums
	}
	isChosen := make([]bool, len(l.Bands))
	for _, band := range chosen {
		isChosen[band] = true
	}
	for band, is := range isChosen {
		if !is {
			l.Sizes[band].AddTo(sums, l.From)
		}
	}
	for census := range sums {
		sums[census] = l.Totals[l.From+census] - sums[census]
	}
	return sums
}

// Table lists the bands that pass the filter, hidden or not.
func (f *Bands) Table() *model.Table { return f.listing.Table(f.by) }

// Tone returns a band's colour, which is ToneOthers if it is among the others, and whether it is shown at all.
func (f *Bands) Tone(name string) (tone model.Tone, shown bool) {
	tone = model.ToneOthers
	for _, layer := range f.layers {
		if layer.name == name {
			tone = layer.tone
		}
	}
	return tone, !f.hidden(name)
}
