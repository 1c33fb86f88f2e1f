package timeline

import (
	"cmp"
	"image"
	"slices"
	"strconv"

	"fermata/model"
	"fermata/timeline/paint"
	"fermata/timeline/scenes"
)

// Bookmark is a place that the user has named.
type Bookmark struct {
	At   model.Time
	Name string
}

// With more markers than this in view, their lines would hide the tracks; they keep their ticks.
const maxMarkerLines = 24

// markerList is one sort of named instants.
type markerList struct {
	*model.Markers
	sort   string
	tone   model.Tone
	offset model.Time
	part   int
}

func markerLists(scene *scenes.Scene, bookmarks []Bookmark) (lists []markerList) {
	add := func(list markerList) {
		if list.Markers != nil && list.Times.Len() > 0 {
			lists = append(lists, list)
		}
	}
	bookmarks = slices.SortedFunc(slices.Values(bookmarks), func(a, b Bookmark) int { return cmp.Compare(a.At, b.At) })
	own := &model.Markers{Name: func(i int) string { return bookmarks[i].Name }}
	for _, bookmark := range bookmarks {
		own.Times.Append(bookmark.At)
	}
	add(markerList{own, "Bookmark", model.ToneLive, 0, 0})
	for i, part := range scene.Parts {
		add(markerList{part.Trace.Markers, "Marker", model.ToneMarker, part.Offset, i})
		add(markerList{runStarts(part.Trace), "New run", model.ToneSafepoint, part.Offset, i})
	}
	return lists
}

// runStarts marks where each later run of a trace begins.
func runStarts(trace *model.Trace) *model.Markers {
	markers := &model.Markers{Name: func(i int) string { return "run " + strconv.Itoa(i+2) }}
	for i := 1; i < len(trace.Runs) && trace.Runs[i].From >= trace.Runs[i-1].To; i++ {
		markers.Times.Append(trace.Runs[i].From)
	}
	return markers
}

type placedMarker struct {
	x, index int
	list     *markerList
}

// placeMarkers returns at most one marker of each sort for each column, from left to right.
func (f *Frame) placeMarkers() []placedMarker {
	var placed []placedMarker
	for l := range f.marks {
		list := &f.marks[l]
		for i := model.Search(&list.Times, f.Axis.From-list.offset); i < list.Times.Len(); {
			t := list.Times.At(i) + list.offset
			if t > f.Axis.To {
				break
			}
			x := min(f.Axis.X(t), f.Axis.Right-1)
			placed = append(placed, placedMarker{x, i, list})
			i = model.Gallop(&list.Times, i+1, f.Axis.TimeAt(x+1)-list.offset)
		}
	}
	slices.SortStableFunc(placed, func(a, b placedMarker) int { return a.x - b.x })
	return placed
}

// paintMarkerLines leaves out the headers of a strip's rows, whose words they would cross.
func (p *pass) paintMarkerLines(placed []placedMarker, strip image.Rectangle, rows []*row) {
	if len(rows) == 0 || len(placed) > maxMarkerLines {
		return
	}
	if rows[0].header > 0 {
		strip.Min.Y = min(max(rows[0].area.Min.Y, strip.Min.Y), strip.Max.Y)
	}
	for _, marker := range placed {
		p.VLine(marker.x, strip.Min.Y, strip.Max.Y, paint.Translucent(p.Tone(marker.list.tone), 140))
	}
}

func (p *pass) paintMarkers(placed []placedMarker) {
	f := p.frame
	free := f.Axis.Left
	for i, marker := range placed {
		ink := p.Tone(marker.list.tone)
		p.VLine(marker.x, f.markers.Min.Y+p.Px(2), f.markers.Max.Y, ink)
		limit := f.Size.X
		if i+1 < len(placed) {
			limit = placed[i+1].x
		}
		// A name goes after its line, or before it when that side has more room and it needs it.
		after, before := limit-marker.x-p.Px(9), marker.x-free-p.Px(9)
		free = marker.x
		if max(after, before) < p.Px(28) {
			continue
		}
		name := marker.list.Name(marker.index)
		y := (f.markers.Min.Y + f.markers.Max.Y) / 2
		if p.Shape(name, paint.Small).Width > after && before > after {
			p.Write(p.Fit(name, paint.Small, before), marker.x-p.Px(4), y, paint.Right, ink)
		} else if label := p.Fit(name, paint.Small, after); label != nil {
			p.Write(label, marker.x+p.Px(5), y, paint.Left, ink)
			free += label.Width + p.Px(12)
		}
	}
}

// probeMarkers finds the marker under the pointer, or the one whose name it is likely to be on.
func (f *Frame) probeMarkers(at image.Point) Hit {
	var nearest *placedMarker
	best := int(120 * f.Scale)
	for _, marker := range f.placeMarkers() {
		distance := at.X - marker.x
		if distance < 0 {
			distance *= -20
		}
		if distance < best {
			nearest, best = &marker, distance
		}
	}
	if nearest == nil {
		return Hit{}
	}
	list := nearest.list
	t := list.Times.At(nearest.index) + list.offset
	name := list.Name(nearest.index)
	section := model.Section{Title: list.sort, Lines: []string{name}}
	section.Add("At", model.Text(f.timeFormat.Label(t, 1)))
	return Hit{
		Tip: []string{name, list.sort + " at " + f.timeFormat.Label(t, model.Microsecond)}, Part: list.part,
		Item:    &Item{Range: model.Range{From: t, To: t}, Part: list.part},
		Details: describedBy(section),
	}
}
