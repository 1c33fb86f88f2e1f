package timeline

import (
	"image"
	"math"
	"slices"
	"strings"

	"fermata/model"
	"fermata/timeline/paint"
	"fermata/timeline/scenes"
)

// Sizes in layout units.
const (
	gutterWidth    = 164
	sideMargin     = 14
	overviewHeight = 30
	rulerHeight    = 24
	markerHeight   = 18
	mostSpacing    = 6
	smallestName   = 11 // the height of a name in the smallest type
	labelledRow    = 13 // the least that holds a label
	notedRow       = 30 // and a note under it
)

// sizing is how tall a track wants to be, in layout units, the gap above it included.
type sizing struct {
	least, ideal, most float64
	gap                float64
}

// painter is what the timeline needs of each shape of track.
type painter interface {
	size() sizing
	keys() []paint.Key
	paint(p *pass, area image.Rectangle)
	probe(q query) Hit
}

// newPainter takes a shape and its marks from inView.
func newPainter(shape model.Shape, marks []model.Mark, l look) painter {
	switch shape := shape.(type) {
	case model.Activity:
		return activity{shape.Lanes, newStates(shape.Style, l)}
	case model.Band:
		return band{shape.Lane, newStates(shape.Style, l), l.showMarks(marks, paint.Dot)}
	case model.Pauses:
		return newPauses(shape, l)
	case model.Bars:
		return newBars(shape, l)
	case model.Chart:
		return newChart(shape, l)
	case model.Closeup:
		return newCloseup(shape, marks, l)
	}
	return &bars{}
}

// Frame is the layout of one painted picture, in device pixels. It does not change, so any goroutine may probe it.
type Frame struct {
	Scene    *scenes.Scene
	Axis     Axis
	Whole    Axis // of the overview
	Size     image.Point
	Scale    float64
	Overview image.Rectangle
	Ruler    image.Rectangle
	Plot     image.Rectangle // the visible part of the tracks
	Overflow int             // how far the tracks can scroll

	timeFormat scenes.TimeFormat
	markers    image.Rectangle // empty if there are none
	gapLabels  image.Rectangle // empty if the scene has no empty stretch
	marks      []markerList
	rows       []row
	scrolling  image.Rectangle // the part of Plot below the pinned rows
	scroll     int
	spacing    float64 // above each header, where there is room for it
	prompt     string  // of a track that has no row in this view

	tickLabels []image.Rectangle
}

// layOut places everything. With a height of zero it chooses the height at which the tracks look best.
func layOut(c *paint.Canvas, scene *scenes.Scene, view View, size image.Point, kept *cache) *Frame {
	left, right := min(c.Px(gutterWidth), size.X/3), size.X-c.Px(sideMargin)
	f := &Frame{
		Scene: scene, Size: size, Scale: c.Scale, timeFormat: scenes.TimeFormat{Clock: view.Clock, Part: scene.Parts[view.Part]},
		Axis: view.Axis(scene, left, right), Whole: newAxis(scene.Extent(), left, right, nil),
		marks: markerLists(scene, view.Bookmarks),
	}
	y := c.Px(8)
	strip := func(height float64) image.Rectangle {
		y += c.Px(height)
		return image.Rect(left, y-c.Px(height), f.Axis.Right, y)
	}
	if view.Caption != "" {
		strip(CaptionHeight)
	}
	f.Overview, f.Ruler = strip(overviewHeight), strip(rulerHeight)
	if len(f.marks) > 0 {
		f.markers = strip(markerHeight)
	}
	if scene.Gaps != nil {
		f.gapLabels = strip(markerHeight)
	}
	kept.nextFrame()
	f.addRows(view.Range, kept)
	f.placeLegends(c)
	if size.Y == 0 {
		f.spacing = mostSpacing
		f.fixHeights()
		room := f.wanted(f.rows, func(s sizing) float64 { return (2*s.ideal + s.most) / 3 })
		f.Size.Y = y + max(f.placeRows(y, room, true), c.Px(notedRow)) + c.Px(10)
	}
	f.Plot = image.Rect(left, y, f.Axis.Right, max(f.Size.Y-c.Px(6), y))
	room := f.Plot.Dy() - c.Px(4)
	if view.Squeeze {
		f.fixHeights()
	}
	spare := float64(room)/c.Scale - f.wanted(f.rows, func(s sizing) float64 { return s.least })
	f.spacing = math.Floor(min(max(spare/float64(2*len(f.rows)+1), 0), mostSpacing))
	f.Overflow = max(f.placeRows(y, float64(room)/c.Scale, view.Squeeze)-room-1, 0)
	f.scrollRows(min(max(int(view.Scroll*c.Scale), 0), f.Overflow))
	for _, r := range f.rows {
		if b, is := r.painter.(*bars); is && b.compact != nil && r.area.Dy() < len(b.rows)*c.Px(labelledRow) {
			b.rows = b.compact
		}
	}
	return f
}

func (f *Frame) px(units float64) int { return max(int(math.Round(units*f.Scale)), 1) }

// fixHeights counts the heights that the user has set as the tracks' own, so that a picture makes room for them.
func (f *Frame) fixHeights() {
	for i := range f.rows {
		if r := &f.rows[i]; r.height > 0 {
			height := r.height + r.size.gap
			r.size = sizing{height, height, height, r.size.gap}
		}
	}
}

// above is the room over a row's plot: its header, which takes the place of its gap.
func (f *Frame) above(r *row) float64 {
	if r.header == 0 {
		return r.size.gap
	}
	return float64(r.header)/f.Scale + 2 + f.spacing
}

// wanted adds up one of the rows' sizes, with their headers.
func (f *Frame) wanted(rows []row, size func(sizing) float64) (total float64) {
	for i := range rows {
		total += size(rows[i].size) - rows[i].size.gap + f.above(&rows[i])
	}
	return total
}

// share returns the height that a track gets when some rows share some room.
func (f *Frame) share(rows []row, room float64) func(sizing) float64 {
	least := f.wanted(rows, func(s sizing) float64 { return s.least })
	ideal := f.wanted(rows, func(s sizing) float64 { return s.ideal })
	most := f.wanted(rows, func(s sizing) float64 { return s.most })
	return func(s sizing) float64 {
		switch {
		case room >= most:
			return s.most
		case room > ideal:
			return s.ideal + (s.most-s.ideal)*(room-ideal)/(most-ideal)
		case room > least:
			return s.least + (s.ideal-s.least)*(room-least)/(ideal-least)
		}
		return s.least
	}
}

// squeeze returns the factor that fits rows of their least size into a room. Headers keep their size, and only go
// when they would leave the tracks no room at all.
func (f *Frame) squeeze(room float64) float64 {
	least := f.wanted(f.rows, func(s sizing) float64 { return s.least })
	if room >= least {
		return 1
	}
	headers := 0.0
	for i := range f.rows {
		if f.rows[i].header > 0 {
			headers += f.above(&f.rows[i])
		}
	}
	if headers == 0 || headers < 0.8*room {
		return max(room-headers, 0) / (least - headers)
	}
	for i := range f.rows {
		r := &f.rows[i]
		r.header, r.heading, r.legend.placed = 0, "", nil
	}
	return f.squeeze(room)
}

// placeRows shares out room among the tracks, and returns the pixels that they take. That is more than the room when
// even their least sizes do not fit, unless they are to be squeezed. A height that the user has set is given or taken
// by the rows below it alone, so that its edge stays under the pointer.
func (f *Frame) placeRows(top int, room float64, squeeze bool) int {
	shrink := 1.0
	if squeeze {
		shrink = f.squeeze(room)
	}
	share := f.share(f.rows, room)
	y, named := 0.0, math.Inf(-1)
	pixel := func(y float64) int { return top + int(y*f.Scale) }
	for i := range f.rows {
		r := &f.rows[i]
		height := math.Floor(share(r.size)) - r.size.gap // whole, so that tracks of one sort come out equal
		if r.height > 0 {
			height = r.height
		}
		r.top = pixel(y)
		if r.header > 0 {
			r.top = pixel(y + f.spacing)
			y += f.above(r)
		} else {
			y += f.above(r) * shrink
		}
		r.area = image.Rect(f.Axis.Left, pixel(y), f.Axis.Right, pixel(y+height*shrink))
		middle := y + height*shrink/2
		r.unnamed = middle-named < smallestName
		if !r.unnamed {
			named = middle
		}
		y += height * shrink
		if r.height > 0 && !squeeze {
			share = f.share(f.rows[i+1:], room-y)
		}
	}
	return pixel(y) - top
}

// scrollRows moves all but the pinned rows. Those scroll too if they would leave the others hardly any room.
func (f *Frame) scrollRows(by int) {
	f.scroll, f.scrolling = by, f.Plot
	for i := range f.rows {
		if bottom := f.rows[i].area.Max.Y + f.px(3); f.rows[i].pinned {
			f.scrolling.Min.Y = min(bottom, f.Plot.Max.Y)
		}
	}
	if f.Overflow > 0 && f.scrolling.Dy() < f.Plot.Dy()/4 {
		f.scrolling = f.Plot
	}
	for i := range f.rows {
		r := &f.rows[i]
		if r.pinned && f.scrolling != f.Plot {
			r.window = f.Plot
			r.window.Max.Y = f.scrolling.Min.Y
			continue
		}
		r.window = f.scrolling
		r.top -= by
		r.area = r.area.Sub(image.Pt(0, by))
	}
}

// visible reports whether any of a row shows.
func (r *row) visible() bool { return r.top < r.window.Max.Y && r.area.Max.Y > r.window.Min.Y }

// ScrollTo returns the scroll, in layout units, that brings a track into view.
func (f *Frame) ScrollTo(part int, id string) float64 {
	scroll := f.scroll
	i := f.indexOf(part, id)
	if i < 0 { // the ID may be that of a source
		i = slices.IndexFunc(f.rows, func(r row) bool { return r.Part == part && strings.HasPrefix(r.ID, id+":") })
	}
	if i >= 0 && f.rows[i].window == f.scrolling {
		r := &f.rows[i]
		scroll += max(r.area.Max.Y+f.px(8)-r.window.Max.Y, 0) - max(r.window.Min.Y-r.top, 0)
	}
	return float64(max(scroll, 0)) / f.Scale
}
