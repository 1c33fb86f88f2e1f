package timeline

import (
	"context"
	"image"
	"slices"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline/scenes"
)

// Zone is a part of the picture that answers the pointer in its own way.
type Zone int

// The zones.
const (
	Nowhere Zone = iota
	InOverview
	InRuler
	InClockName // left of the ruler
	InMarkers
	InPlot
	InNames
	InScrollbar
)

// ZoneAt tells which part of the picture holds a pixel.
func (f *Frame) ZoneAt(at image.Point) Zone {
	left, right := at.X < f.Axis.Left, at.X >= f.Axis.Right
	switch {
	case at.Y >= f.Plot.Max.Y || left && at.Y < f.Ruler.Min.Y:
		return Nowhere
	case at.Y < f.Ruler.Min.Y:
		return InOverview
	case at.Y < f.Ruler.Max.Y && left:
		return InClockName
	case at.Y < f.Ruler.Max.Y:
		return InRuler
	case left:
		return InNames
	case at.Y < f.Plot.Min.Y:
		return InMarkers
	case right && f.Overflow > 0:
		return InScrollbar
	}
	return InPlot
}

// Item is one thing on a track, in the scene's time.
type Item struct {
	model.Range
	Part      int
	Track     string // its ID; empty for a marker
	Row, Rows int    // where it lies in a track of several rows
}

// Hit is what lies under the pointer.
type Hit struct {
	Tip []string // for hovering: a heading, then lines in which a tab parts a name from its value
	// Swatches gives the colours of the things that lines of Tip name, by their index.
	Swatches map[int]model.Tone
	Part     int
	Item     *Item
	// Details, if set, describes it for the inspector in the time of its own trace. It may read the file.
	Details func(ctx context.Context) ([]model.Section, error)
}

// addLine adds a line with a swatch to a hover box.
func (h *Hit) addLine(text string, tone model.Tone) {
	h.Tip = append(h.Tip, text)
	h.mark(len(h.Tip)-1, tone)
}

func (h *Hit) mark(line int, tone model.Tone) {
	if h.Swatches == nil {
		h.Swatches = map[int]model.Tone{}
	}
	h.Swatches[line] = tone
}

type inspector = func(ctx context.Context, clicked model.Interval) ([]model.Section, error)

// query is the pointer as one track sees it, in that track's time.
type query struct {
	track        scenes.Track
	part         scenes.Part
	timeFormat   scenes.TimeFormat
	area         image.Rectangle
	y            int
	column, near model.Range
	title        string // the track and the time, for a hover box
}

// inRows probes the one of a track's rows that the pointer is in.
func (q query) inRows(rows int, probe func(row int) Hit) Hit {
	if rows == 0 {
		return Hit{}
	}
	row := min(max((q.y-q.area.Min.Y)*rows/max(q.area.Dy(), 1), 0), rows-1)
	hit := probe(row)
	if hit.Item != nil {
		hit.Item.Row, hit.Item.Rows = row, rows
	}
	return hit
}

func (q query) hit(member model.Interval, tip []string, section model.Section, inspect inspector) Hit {
	place := member.Shift(q.track.Offset)
	own := place.Shift(-q.part.Offset)
	if !q.part.Trace.Untimed {
		section.Facts = append(section.Facts, model.Fact{Name: "Start", Value: model.Instant(own.From), Place: &own})
		tip = append(tip, "at "+q.timeFormat.Label(place.From, min(max(place.Length()/10, 1), model.Millisecond)))
	}
	if place.Length() > 0 {
		section.Add("Length", model.Duration(place.Length()))
	}
	hit := Hit{Tip: tip, Part: q.track.Part, Details: describedBy(section)}
	hit.Item = &Item{Range: place, Part: q.track.Part, Track: q.track.ID}
	if inspect != nil {
		hit.Details = func(ctx context.Context) ([]model.Section, error) {
			more, err := inspect(ctx, member)
			return slices.Concat([]model.Section{section}, more), err
		}
	}
	return hit
}

// describedBy gives details that need no reading.
func describedBy(section model.Section) func(context.Context) ([]model.Section, error) {
	return func(context.Context) ([]model.Section, error) { return []model.Section{section}, nil }
}

func (f *Frame) rowAt(y int) *row {
	for i := range f.rows {
		if row := &f.rows[i]; y <= row.area.Max.Y && row.holds(y) {
			return row
		}
	}
	return nil
}

// TrackAt returns the track at a height.
func (f *Frame) TrackAt(y int) (scenes.Track, bool) {
	if row := f.rowAt(y); row != nil {
		return row.Track, true
	}
	return scenes.Track{}, false
}

// Probe tells what lies at a pixel. It may read the file.
func (f *Frame) Probe(at image.Point) Hit {
	row := f.rowAt(at.Y)
	switch zone := f.ZoneAt(at); {
	case zone == InMarkers:
		return f.probeMarkers(at)
	case zone != InPlot || row == nil || at.X >= f.Axis.Right:
		return Hit{}
	}
	return f.probeRow(row, at)
}

// ProbeTrack tells what a track holds at an instant in view: of nested bars, the innermost. It may read the file.
func (f *Frame) ProbeTrack(part int, id string, t model.Time) (hit Hit) {
	for i, row := range f.rows {
		for y := row.area.Max.Y - 1; row.Part == part && row.ID == id && y >= row.area.Min.Y && hit.Details == nil; y-- {
			hit = f.probeRow(&f.rows[i], image.Pt(f.Axis.X(t), y))
		}
	}
	return hit
}

func (f *Frame) probeRow(row *row, at image.Point) Hit {
	between := func(left, right int) model.Range {
		from, to := f.Axis.TimeAt(left), f.Axis.TimeAt(right)
		if right >= f.Axis.Right { // as drawn, the last column holds the last instant
			to = f.Axis.To + 1
		}
		return model.Range{From: from, To: max(to, from+1)}.Shift(-row.Offset)
	}
	slack := int(4 * f.Scale)
	hit := row.painter.probe(query{
		track: row.Track, part: f.Scene.Parts[row.Part], timeFormat: f.timeFormat, area: row.area, y: at.Y,
		column: between(at.X, at.X+1), near: between(at.X-slack, at.X+slack+1),
		title: row.Title + " at " + f.timeFormat.Label(f.Axis.TimeAt(at.X), f.Axis.PerPixel()),
	})
	hit.Part = row.Part
	return hit
}

// StopHit describes one of a part's stops as a click on it would.
func StopHit(s *scenes.Scene, part, stop int) Hit {
	trace := s.Parts[part].Trace
	describe := func(ctx context.Context, stop model.Interval) ([]model.Section, error) {
		return analysis.DescribeStop(ctx, trace, stop)
	}
	return pauseChartQuery(s, part).intervalHit(&trace.Stops.List, stop, describe)
}

// PauseHit describes one of a part's pauses, without the rest of its stop.
func PauseHit(s *scenes.Scene, part, pause int) Hit {
	trace := s.Parts[part].Trace
	return pauseChartQuery(s, part).intervalHit(trace.Pauses, pause, trace.DescribePause)
}

func pauseChartQuery(s *scenes.Scene, part int) query {
	own := s.Parts[part]
	q := query{part: own, track: scenes.Track{Track: model.Track{Offset: own.Offset}, Part: part}, timeFormat: scenes.TimeFormat{Part: own}}
	if slices.ContainsFunc(s.Tracks, func(track scenes.Track) bool { return track.Part == part && track.ID == analysis.PausesTrack }) {
		q.track.ID = analysis.PausesTrack
	}
	return q
}
