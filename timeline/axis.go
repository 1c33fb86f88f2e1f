// Package timeline lays out, paints and hit-tests a scene of tracks. It knows the model and no format.
//
// Each frame is drawn afresh from exact range queries, one for each column of pixels, so its cost goes by the size of
// the picture and not of the trace. The window and export call the same Renderer.
package timeline

import (
	"math"

	"fermata/model"
	"fermata/timeline/scenes"
)

// ShortestView is how far the timeline zooms in.
const ShortestView model.Time = 20

// Axis maps a range of time onto the columns of pixels from Left up to Right.
type Axis struct {
	model.Range
	Left, Right int
	perPixel    float64
	phase       float64 // how far before Range.From the first column starts
	skipped     *scenes.Gaps
	origin      model.Time // Range.From on the axis that skipped leaves
}

// Axis returns that of a view, which may skip the scene's empty stretches.
func (view View) Axis(s *scenes.Scene, left, right int) Axis {
	return newAxis(view.Range, left, right, view.Skipped(s))
}

// newAxis puts column edges on a grid that is fixed in trace time, so that panning moves whole columns and does not
// make them shimmer.
func newAxis(visible model.Range, left, right int, skipped *scenes.Gaps) Axis {
	right = max(right, left+1)
	short := skipped.ShortenRange(visible)
	a := Axis{Range: visible, Left: left, Right: right, skipped: skipped, origin: short.From}
	a.perPixel = float64(max(short.Length(), 1)) / float64(right-left)
	if a.perPixel > 1 {
		a.phase = math.Mod(float64(a.origin), a.perPixel)
	}
	return a
}

// X returns the column that holds t, or one just outside the plot. The origin is subtracted in integers, since a
// float cannot hold a month to the nanosecond.
func (a Axis) X(t model.Time) int {
	x := math.Floor((float64(a.skipped.Shorten(t)-a.origin) + a.phase) / a.perPixel)
	return a.Left + int(min(max(x, -1), float64(a.Right-a.Left+1)))
}

// Span returns the columns that r covers inside the plot: at least one if it is in view at all.
func (a Axis) Span(r model.Range) (left, right int) {
	if r.From > a.To || r.To < a.From {
		return 0, 0
	}
	left = min(max(a.X(r.From), a.Left), a.Right-1)
	return left, max(min(a.X(r.To), a.Right), left+1)
}

// TimeAt returns the instant at the left edge of column x.
func (a Axis) TimeAt(x int) model.Time {
	return a.skipped.Restore(a.origin + model.Time(math.Floor(float64(x-a.Left)*a.perPixel-a.phase)))
}

// PerPixel is the time that one column covers, at least a nanosecond.
func (a Axis) PerPixel() model.Time { return max(model.Time(a.perPixel), 1) }

// edges lists the columns' edges in the time of a track with the given offset. The last column holds the last instant.
func (a Axis) edges(offset model.Time) []model.Time {
	edges := make([]model.Time, 0, a.Right-a.Left+1)
	for x := a.Left; x < a.Right; x++ {
		edges = append(edges, a.TimeAt(x)-offset)
	}
	return append(edges, a.To+1-offset)
}

// Confine moves a view inside the extent, keeping its length where it can.
func Confine(view, extent model.Range) model.Range {
	length := min(max(view.Length(), ShortestView), max(extent.Length(), 1))
	from := max(min(view.From, extent.To-length), extent.From)
	return model.Range{From: from, To: from + length}
}

// Zoom scales a view's length by factor, keeping the instant about where it is on the screen.
func Zoom(view, extent model.Range, about model.Time, factor float64) model.Range {
	old := float64(max(view.Length(), 1))
	length := min(max(math.Round(old*factor), float64(ShortestView)), float64(model.Forever))
	from := about - model.Time(math.Round(float64(about-view.From)*length/old))
	return Confine(model.Range{From: from, To: from + model.Time(length)}, extent)
}

// Centre moves a view so that t is in its middle.
func Centre(view, extent model.Range, t model.Time) model.Range {
	return Confine(view.Shift(t-view.From-view.Length()/2), extent)
}

// Around returns a view of r with a margin of the given part of its length on each side.
func Around(r, extent model.Range, margin float64) model.Range {
	room := model.Time(min(float64(r.Length())*margin, float64(extent.Length())))
	room = max(room, (ShortestView-r.Length())/2)
	return Confine(model.Range{From: r.From - room, To: r.To + room}, extent)
}
