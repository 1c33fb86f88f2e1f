package scenes

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"fermata/model"
	"fermata/model/analysis"
)

const (
	// A stretch is long if it is this long, a share of what is left of the axis, and many times the usual distance
	// between stops.
	shortestGap  = model.Second
	gapsPerAxis  = 20
	stopsPerGap  = 20
	gapCells     = 2 * gapsPerAxis // so that a long stretch holds at least one whole
	gapRounds    = 3               // a month of nothing hides the hours of nothing in the rest
	skippedShare = 0.025           // of the time that is not empty, which each skipped stretch is drawn as
)

// Gaps is the long stretches of an axis in which no trace has a stop, an interval or a busy lane.
// It maps the axis onto one on which they are short. Nil has none, and maps every instant to itself.
type Gaps struct {
	Ranges []model.Range // in order
	Unsure bool          // a trace has lost events, which may have been in them
	short  model.Time    // the most that one takes of the shortened axis
}

// FindGaps returns nil if there are none.
func FindGaps(parts []Part) *Gaps {
	extent := (&Scene{Parts: parts}).Extent()
	isEmpty := func(r model.Range) bool {
		return !slices.ContainsFunc(parts, func(part Part) bool { return isBusy(part.Trace, r.Shift(-part.Offset)) })
	}
	stops := 0
	for _, part := range parts {
		stops += part.Trace.Stops.Len()
	}
	var gaps []model.Range
	left := extent.Length()
	for range gapRounds {
		var found []model.Range
		for _, piece := range between(gaps, extent) {
			found = append(found, emptyStretches(piece, max(left/gapCells, 1), isEmpty)...)
		}
		rest := left
		for _, gap := range found {
			rest -= gap.Length()
		}
		least := max(shortestGap, left/gapsPerAxis)
		if stops > 0 {
			least = max(least, min(left/model.Time(stops), left/2/stopsPerGap)*stopsPerGap)
		}
		found = slices.DeleteFunc(found, func(gap model.Range) bool { return gap.Length() < least })
		if len(found) == 0 || rest <= 0 {
			break
		}
		for _, gap := range found {
			left -= gap.Length()
		}
		gaps = append(gaps, found...)
		slices.SortFunc(gaps, func(a, b model.Range) int { return cmp.Compare(a.From, b.From) })
	}
	if len(gaps) == 0 {
		return nil
	}
	unsure := slices.ContainsFunc(parts, func(part Part) bool { return analysis.HasHoles(part.Trace) })
	return &Gaps{Ranges: gaps, Unsure: unsure, short: max(model.Time(float64(left)*skippedShare), 1)}
}

// isBusy counts a trace as busy throughout if it has no way to show that it is not.
func isBusy(trace *model.Trace, r model.Range) bool {
	r = r.Clip(trace.Extent())
	if r.Length() == 0 {
		return false
	}
	if trace.Threads != nil && trace.Threads.WaitsOnly { // what it does not record may be work
		return true
	}
	if trace.SpansDrawn { // its lanes are built on demand, and may be full between its pauses
		return true
	}
	canTell := false
	for _, track := range trace.Tracks {
		for _, list := range track.Intervals() {
			canTell = canTell || list.Len() > 1
			i, j := list.Starting(r)
			if i < j || list.Len() > 0 && list.Covered(r) > 0 {
				return true
			}
		}
		if band, is := track.Shape.(model.Band); is {
			canTell = true
			if band.Lane.Totals(r) != (model.Totals{}) {
				return true
			}
		}
	}
	return !canTell || trace.Untimed
}

// between returns what some ranges, which are in order, leave of an extent.
func between(ranges []model.Range, extent model.Range) (rest []model.Range) {
	for _, r := range ranges {
		rest = append(rest, model.Range{From: extent.From, To: r.From})
		extent.From = r.To
	}
	return append(rest, extent)
}

// emptyStretches finds the stretches of r that hold a whole empty cell, with their exact ends.
func emptyStretches(r model.Range, cell model.Time, isEmpty func(model.Range) bool) (found []model.Range) {
	for at := r.From; at+cell <= r.To; at += cell {
		if !isEmpty(model.Range{From: at, To: at + cell}) {
			continue
		}
		before := longestThat(at-r.From, func(t model.Time) bool { return isEmpty(model.Range{From: at - t, To: at}) })
		after := longestThat(r.To-at, func(t model.Time) bool { return isEmpty(model.Range{From: at, To: at + t}) })
		found = append(found, model.Range{From: at - before, To: at + after})
		at += after - cell + 1
	}
	return found
}

func longestThat(most model.Time, holds func(model.Time) bool) model.Time {
	return model.Time(sort.Search(int(most), func(t int) bool { return !holds(model.Time(t) + 1) }))
}

// Shorten maps an instant onto the shortened axis.
func (g *Gaps) Shorten(t model.Time) model.Time {
	if g == nil {
		return t
	}
	short := t
	for _, gap := range g.Ranges {
		if passed := min(t, gap.To) - gap.From; passed > 0 {
			short -= passed - rescale(passed, gap.Length(), min(g.short, gap.Length()))
		}
	}
	return short
}

// Restore undoes Shorten.
func (g *Gaps) Restore(t model.Time) model.Time {
	if g == nil {
		return t
	}
	for _, gap := range g.Ranges {
		short := min(g.short, gap.Length())
		if passed := min(t-gap.From, short); passed > 0 {
			t += rescale(passed, short, gap.Length()) - passed
		}
	}
	return t
}

func rescale(part, whole, newWhole model.Time) model.Time {
	if part == whole {
		return newWhole
	}
	return model.Time(math.Round(float64(part) / float64(whole) * float64(newWhole)))
}

// ShortenRange maps a range onto the shortened axis.
func (g *Gaps) ShortenRange(r model.Range) model.Range {
	return model.Range{From: g.Shorten(r.From), To: g.Shorten(r.To)}
}

// RestoreRange undoes ShortenRange.
func (g *Gaps) RestoreRange(r model.Range) model.Range {
	return model.Range{From: g.Restore(r.From), To: g.Restore(r.To)}
}

// Holding returns the stretch that an instant lies inside of.
func (g *Gaps) Holding(t model.Time) (model.Range, bool) {
	if g != nil {
		for _, gap := range g.Ranges {
			if gap.From < t && t < gap.To {
				return gap, true
			}
		}
	}
	return model.Range{}, false
}
