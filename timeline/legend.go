package timeline

import (
	"image"
	"slices"

	"fermata/model"
	"fermata/timeline/paint"
	"fermata/timeline/scenes"
)

// Sizes in layout units.
const (
	legendLine  = 14
	scaleSwitch = 76 // the width kept for the name of a pause chart's scale
)

// legend is a row's. Lanes that stand together have theirs drawn once, above the first.
type legend struct {
	scenes.Legend
	placed []paint.PlacedKey // from the top left corner of the row's header
}

// legendID is the same for all lanes of one style, so that they hide a state together.
func legendID(track scenes.Track) string {
	style := scenes.LaneStyle(track.Shape)
	if style == nil {
		return track.ID
	}
	id := "lanes"
	for _, state := range style.States {
		id += "/" + state.Name
	}
	return id
}

// look is what a painter needs beside its track's data.
type look struct {
	colours     *scenes.Colours
	markColours *scenes.Colours // with those of the marks in view
	visible     model.Range     // in the track's own time
	muted       []string
	scale       scenes.Scale
	cache       *cache
}

func (l look) hides(name string) bool { return slices.Contains(l.muted, name) }

func (r *row) sharesLegendWith(above *row) bool {
	if r.compact || above.compact {
		return r.compact && above.compact && r.heading == ""
	}
	return r.legend.ID == above.legend.ID && scenes.LaneStyle(r.Shape) != nil &&
		r.Part == above.Part && r.pinned == above.pinned && r.heading == ""
}

// placeLegends gives each row's header the lines that its legend needs.
func (f *Frame) placeLegends(c *paint.Canvas) {
	for first := 0; first < len(f.rows); {
		end := first + 1
		for end < len(f.rows) && f.rows[end].sharesLegendWith(&f.rows[first]) {
			end++
		}
		var keys []paint.Key
		for i := first; i < end; i++ {
			for _, key := range f.rows[i].painter.keys() {
				if key.Name != "" && !slices.Contains(keys, key) {
					keys = append(keys, key)
				}
			}
		}
		for i := first; i < end; i++ {
			f.rows[i].legend.Keys = keys
		}
		f.placeLegend(c, &f.rows[first], keys)
		first = end
	}
}

func (f *Frame) placeLegend(c *paint.Canvas, r *row, keys []paint.Key) {
	line := image.Rect(f.Axis.Left, c.Px(3), f.Axis.Right, c.Px(3)+c.Px(legendLine))
	if _, is := r.painter.(*pauses); is {
		line.Max.X -= c.Px(scaleSwitch)
		r.header = line.Max.Y
	}
	if r.heading != "" {
		r.header = line.Max.Y
		right := c.Px(sideMargin+8) + c.Shape(r.heading, paint.Strong).Width + c.Shape(r.remark, paint.Small).Width
		if right > line.Min.X {
			right += c.Px(14)
		}
		if right > line.Min.X+line.Dx()/3 {
			line = line.Add(image.Pt(0, line.Dy()))
		} else {
			line.Min.X = max(line.Min.X, right)
		}
	}
	r.legend.placed = c.PlaceKeys(keys, line)
	if n := len(r.legend.placed); n > 0 {
		r.header = r.legend.placed[n-1].Box.Max.Y
	}
}

// firstLine is that of a row's header, across the whole picture.
func (f *Frame) firstLine(r *row) image.Rectangle {
	top := r.top + f.px(3)
	return image.Rect(0, top, f.Axis.Right, top+f.px(legendLine))
}

// scaleBox is where a pause chart names its scale. It is empty for other rows.
func (f *Frame) scaleBox(r *row) image.Rectangle {
	if _, is := r.painter.(*pauses); !is || r.header == 0 {
		return image.Rectangle{}
	}
	box := f.firstLine(r)
	box.Min.X = max(box.Max.X-f.px(scaleSwitch), 0)
	return box
}

func (p *pass) paintHeader(r *row) {
	line := p.frame.firstLine(r)
	middle := (line.Min.Y + line.Max.Y) / 2
	if r.heading != "" && r.shows(line) {
		width := line.Max.X - p.Px(sideMargin) - p.frame.scaleBox(r).Dx()
		if title := p.FitMiddle(r.heading, paint.Strong, width); title != nil {
			taken := title.Width + p.Px(6)
			p.Write(title, p.Px(sideMargin), middle, paint.Left, p.Ink)
			p.Write(p.Fit(r.remark, paint.Small, width-taken), p.Px(sideMargin)+taken, middle+p.Px(1), paint.Left, p.Faint)
		}
	}
	for _, key := range r.legend.placed {
		if offset := image.Pt(0, r.top); r.shows(key.Box.Add(offset)) {
			p.PaintKey(key, offset, r.look.hides(key.Name))
		}
	}
	if box := p.frame.scaleBox(r); !box.Empty() && r.shows(box) {
		text, style, ink := "linear scale", paint.Small, p.Faint
		if r.scale() == scenes.LogScale {
			text, style.Bold, ink = "log scale", true, p.Ink
		}
		p.Write(p.Fit(text, style, box.Dx()), box.Max.X, middle, paint.Right, ink)
	}
}

// shows reports whether all the height of a box is in the row's window.
func (r *row) shows(box image.Rectangle) bool {
	return box.Min.Y >= r.window.Min.Y && box.Max.Y <= r.window.Max.Y
}

// scale is that of a pause chart, and empty for other rows.
func (r *row) scale() scenes.Scale {
	chart, is := r.painter.(*pauses)
	switch {
	case !is:
		return ""
	case chart.log:
		return scenes.LogScale
	}
	return scenes.LinearScale
}
