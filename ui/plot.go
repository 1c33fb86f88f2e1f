package ui

import (
	"image"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"fermata/model"
	"fermata/timeline"
	"fermata/timeline/paint"
	"fermata/ui/desk"
	"fermata/ui/widgets"
)

// plot is the timeline. The cursor and the selection are objects over its picture, so that scrubbing paints no tracks.
type plot struct {
	widgets.Surface
	w        *Window
	renderer timeline.Renderer
	frame    *timeline.Frame // of the picture that shows; nil before the first

	patches []*canvas.Rectangle
	tags    [2]tag
	canvas  paint.Canvas // for the tags
	raster  paint.Raster

	pointer *pointer // nil while it is outside
	pointed timeline.Pointed
	chosen  desk.TrackPlace // see current
	drag    drag
	clicks  widgets.Clicks
}

type tag struct {
	*widgets.Sprite
	look tagLook
}

type tagLook struct {
	text    string
	box     image.Rectangle
	size    image.Point
	palette *paint.Palette
}

func newPlot(w *Window) *plot {
	p := &plot{w: w}
	p.Init(p, w.env, p.picture)
	for i := range p.tags {
		p.tags[i].Sprite = widgets.NewSprite()
		p.Overlay().Objects = append(p.Overlay().Objects, p.tags[i].Raster)
	}
	return p
}

func (p *plot) update(change desk.Change) {
	if change.Has(desk.Viewport | desk.Data) {
		p.Repaint()
	}
	if change.Has(desk.Selection | desk.Cursor | desk.WakeUps) {
		p.placeOverlay()
	}
}

func (p *plot) picture() widgets.Picture {
	scene, view := p.w.desk.Scene, p.w.desk.View
	view.Pointed = p.pointed
	return func(c *paint.Canvas, size image.Point) func() {
		if scene == nil {
			widgets.Clear(c, size, c.Background)
			p.renderer = timeline.Renderer{} // its caches would keep the closed trace alive
			return func() { p.frame = nil }
		}
		frame := p.renderer.Paint(c, size, scene, view)
		return func() { p.shown(frame) }
	}
}

func (p *plot) shown(frame *timeline.Frame) {
	p.frame = frame
	p.placeOverlay()
	p.hover()
	switch d, target := p.w.desk, p.w.desk.ScrollTarget; {
	case target == nil || frame.Scene != d.Scene:
	case target.ID == "":
		d.ScrollTracks(frame.ScrollToTrace(target.Part))
	case d.Shows(target.Part, target.ID):
		d.ScrollTracks(frame.ScrollTo(target.Part, target.ID))
	}
}

func (p *plot) placeOverlay() {
	if p.frame == nil {
		return
	}
	patches, tags := p.frame.Place(p.w.desk.Overlay, p.Env.Palette)
	for len(p.patches) < len(patches) { // under the tags
		rectangle := &canvas.Rectangle{}
		p.Overlay().Objects = slices.Insert(p.Overlay().Objects, len(p.patches), fyne.CanvasObject(rectangle))
		p.patches = append(p.patches, rectangle)
	}
	for i, rectangle := range p.patches {
		widgets.Reveal(rectangle, i < len(patches))
		if i < len(patches) {
			rectangle.FillColor = patches[i].Colour
			p.Put(rectangle, patches[i].Rectangle)
			p.Env.Canvas.Refresh(rectangle)
		}
	}
	p.canvas.Surface, p.canvas.Palette, p.canvas.Scale = &p.raster, p.Env.Palette, p.frame.Scale
	for i := range p.tags {
		widgets.Reveal(p.tags[i].Raster, i < len(tags))
		if i < len(tags) {
			p.placeTag(&p.tags[i], tags[i])
		}
	}
}

func (p *plot) placeTag(t *tag, wanted timeline.Tag) {
	box, cleared := p.frame.TagBox(&p.canvas, wanted)
	if look := (tagLook{wanted.Text, box.Sub(cleared.Min), cleared.Size(), p.Env.Palette}); look != t.look {
		t.look, p.raster.Image = look, nil
		p.raster.Resize(look.size)
		widgets.Clear(&p.canvas, look.size, look.palette.Background)
		timeline.PaintTag(&p.canvas, look.text, look.box)
		t.Set(p.raster.Image)
	}
	p.Put(t.Raster, cleared)
}

// live reports whether the picture is of traces that are still open, so that input on it means something.
func (p *plot) live() bool {
	return p.frame != nil && p.w.desk.Scene != nil && len(p.frame.Scene.Parts) == len(p.w.desk.Scene.Parts)
}

// timeAt goes by the newest view, which the picture may not have caught up with.
func (p *plot) timeAt(x int) model.Time {
	axis := p.w.desk.View.Axis(p.frame.Scene, p.frame.Axis.Left, p.frame.Axis.Right)
	return min(max(axis.TimeAt(x), axis.From), axis.To)
}

func (p *plot) pointerTime() (model.Time, bool) {
	if p.pointer == nil || !p.live() || p.pointer.at.X < p.frame.Axis.Left || p.pointer.at.Y < p.frame.Ruler.Min.Y {
		return 0, false
	}
	return p.timeAt(p.pointer.at.X), true
}

// focus is the instant to zoom about: under the pointer, else the cursor, else the middle of the selection or view.
func (p *plot) focus() model.Time {
	if t, pointed := p.pointerTime(); pointed {
		return t
	}
	d := p.w.desk
	if cursor := d.Overlay.Cursor; cursor != nil && d.View.Range.Contains(*cursor) {
		return *cursor
	}
	r := d.Overlay.Selection.Clip(d.View.Range)
	if r.Length() == 0 {
		r = d.View.Range
	}
	return r.From + r.Length()/2
}

// mark is the instant to bookmark.
func (p *plot) mark() model.Time {
	if cursor := p.w.desk.Overlay.Cursor; cursor != nil {
		return *cursor
	}
	return p.focus()
}

func (p *plot) scroll(by float64) {
	if p.live() {
		lowest := float64(p.frame.Overflow) / p.frame.Scale
		p.w.desk.ScrollTracks(min(max(min(p.w.desk.View.Scroll, lowest)+by, 0), lowest))
	}
}
