package timeline

import (
	"image"
	"math"
	"slices"

	"fermata/model"
	"fermata/timeline/paint"
)

// Sizes in layout units.
const (
	gutterWidth    = 164
	sideMargin     = 14
	captionHeight  = 30
	overviewHeight = 30
	rulerHeight    = 24
	markerHeight   = 18
	groupHeight    = 24
	labelledRow    = 13 // the least that holds a label
	notedRow       = 30 // and a note under it
	legendLines    = 2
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

func newPainter(track Track, visible model.Range) painter {
	switch shape := track.Shape.(type) {
	case model.Activity:
		return activity{shape}
	case model.Band:
		return band{shape, fetch(shape.Instants, visible.Shift(-track.Offset))}
	case model.Pauses:
		return pauses{shape.Intervals, shape.Stops}
	case model.Bars:
		return bars{shape.Rows, shape.Compact}
	case model.Chart:
		return chart{shape.InView(visible.Shift(-track.Offset))}
	case model.Closeup:
		return newCloseup(shape, visible.Shift(-track.Offset))
	}
	return bars{}
}

// row is a track's place in a frame.
type row struct {
	Track
	painter painter
	size    sizing
	area    image.Rectangle // of its plot; it may lie outside Frame.Plot when scrolled
	heading int             // the y of its group's heading, or noHeading
}

const noHeading = math.MinInt

// Frame is the layout of one painted picture, in device pixels. It does not change, so any goroutine may probe it.
type Frame struct {
	Scene    *Scene
	Axis     Axis
	Whole    Axis // of the overview
	Size     image.Point
	Scale    float64
	Overview image.Rectangle
	Ruler    image.Rectangle
	Plot     image.Rectangle // the visible part of the tracks
	Overflow int             // how far the tracks can scroll

	timeFormat TimeFormat
	markers    image.Rectangle // empty if there are none
	marks      []markerList
	legend     image.Rectangle
	keys       []paint.Key
	rows       []row
	scroll     int

	tickLabels []image.Rectangle
}

// layOut places everything. With a height of zero it chooses the height at which the tracks look best.
func layOut(c *paint.Canvas, scene *Scene, view View, size image.Point) *Frame {
	left, right := min(c.Px(gutterWidth), size.X/3), size.X-c.Px(sideMargin)
	f := &Frame{
		Scene: scene, Size: size, Scale: c.Scale, timeFormat: TimeFormat{view.Clock, scene.Parts[view.Part]},
		Axis: NewAxis(view.Range, left, right), Whole: NewAxis(scene.Extent(), left, right),
		marks: markerLists(scene, view.Bookmarks),
	}
	y := c.Px(8)
	strip := func(height float64) image.Rectangle {
		y += c.Px(height)
		return image.Rect(left, y-c.Px(height), f.Axis.Right, y)
	}
	if view.Caption != "" {
		strip(captionHeight)
	}
	f.Overview, f.Ruler = strip(overviewHeight), strip(rulerHeight)
	if len(f.marks) > 0 {
		f.markers = strip(markerHeight)
	}
	f.addRows(view)
	legend := c.LegendHeight(f.keys, f.Axis.Right-c.Px(sideMargin), legendLines)
	if size.Y == 0 {
		f.Size.Y = y + f.placeRows(c, y, f.wanted(func(s sizing) float64 { return (2*s.ideal + s.most) / 3 }), true) + legend + c.Px(10)
	} else if !view.Squeeze && size.Y-y < 3*legend {
		legend, f.keys = 0, nil // it would crowd out the tracks that it explains
	}
	f.legend = image.Rect(c.Px(sideMargin), f.Size.Y-legend-c.Px(4), f.Axis.Right, f.Size.Y-c.Px(4))
	f.Plot = image.Rect(left, y, f.Axis.Right, max(f.legend.Min.Y-c.Px(2), y))
	room := f.Plot.Dy() - c.Px(4)
	f.Overflow = max(f.placeRows(c, y, float64(room)/c.Scale, view.Squeeze)-room-1, 0)
	f.scroll = min(max(int(view.Scroll*c.Scale), 0), f.Overflow)
	for i := range f.rows {
		if b, is := f.rows[i].painter.(bars); is && b.compact != nil && f.rows[i].area.Dy() < len(b.rows)*c.Px(labelledRow) {
			f.rows[i].painter = bars{rows: b.compact}
		}
		f.rows[i].area = f.rows[i].area.Sub(image.Pt(0, f.scroll))
		if f.rows[i].heading != noHeading {
			f.rows[i].heading -= f.scroll
		}
	}
	return f
}

func (f *Frame) addRows(view View) {
	seen, group := map[paint.Key]bool{}, ""
	f.rows = make([]row, len(f.Scene.Tracks))
	for i, track := range f.Scene.Tracks {
		f.rows[i] = row{Track: track, painter: newPainter(track, view.Range), heading: noHeading}
		size := f.rows[i].painter.size()
		if c, is := f.rows[i].painter.(closeup); is && len(c.Rows) > 0 && track.Note != "" {
			noted := size.gap + notedRow // the note qualifies the marks, so they never show without it
			size.least = max(size.least, noted)
			size.ideal = max(size.ideal, noted)
			size.most = max(size.most, noted)
		}
		if slices.Contains(view.Enlarged, track.ID) {
			size.least, size.ideal = size.most, size.most
		}
		f.rows[i].size = size
		if track.Group != group && track.Group != "" {
			f.rows[i].heading = 0
		}
		group = track.Group
		for _, key := range f.rows[i].painter.keys() {
			if !seen[key] && key.Name != "" {
				seen[key] = true
				f.keys = append(f.keys, key)
			}
		}
	}
}

// wanted adds up one of the tracks' sizes, with their groups' headings.
func (f *Frame) wanted(size func(sizing) float64) (total float64) {
	for _, row := range f.rows {
		total += size(row.size)
		if row.heading != noHeading {
			total += groupHeight
		}
	}
	return total
}

// placeRows shares out room among the tracks, and returns the pixels that they take. That is more than the room when
// even their least sizes do not fit, unless they are to be squeezed.
func (f *Frame) placeRows(c *paint.Canvas, top int, room float64, squeeze bool) int {
	least := f.wanted(func(s sizing) float64 { return s.least })
	ideal := f.wanted(func(s sizing) float64 { return s.ideal })
	most := f.wanted(func(s sizing) float64 { return s.most })
	shrink := 1.0
	if squeeze && room < least {
		shrink = max(room, 0) / least
	}
	y := 0.0
	pixel := func(y float64) int { return top + int(y*c.Scale*shrink) }
	for i := range f.rows {
		row := &f.rows[i]
		size := row.size
		height := size.least
		switch {
		case room >= most:
			height = size.most
		case room > ideal:
			height = size.ideal + (size.most-size.ideal)*(room-ideal)/(most-ideal)
		case room > least:
			height += (size.ideal - size.least) * (room - least) / (ideal - least)
		}
		if shrink == 1 {
			height = math.Floor(height) // so that tracks of one sort come out equal
		}
		if row.heading != noHeading {
			row.heading = pixel(y + groupHeight*0.65)
			y += groupHeight
		}
		row.area = image.Rect(f.Axis.Left, pixel(y+size.gap), f.Axis.Right, pixel(y+height))
		y += height
	}
	return pixel(y) - top
}

// visible reports whether any of a row shows.
func (f *Frame) visible(r *row) bool { return r.area.Overlaps(f.Plot) }

// ScrollTo returns the scroll, in layout units, that brings a track into view.
func (f *Frame) ScrollTo(part int, id string) float64 {
	scroll := f.scroll
	for _, row := range f.rows {
		if row.Part == part && row.ID == id {
			scroll += max(row.area.Max.Y+int(8*f.Scale)-f.Plot.Max.Y, 0) - max(f.Plot.Min.Y+int(8*f.Scale)-row.area.Min.Y, 0)
		}
	}
	return float64(max(scroll, 0)) / f.Scale
}
