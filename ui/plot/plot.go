// Package plot is the pane of the timeline: its picture, and what the mouse does there.
package plot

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

// One step of a key or the wheel.
const (
	ZoomStep   = 1.4
	PanStep    = 0.15 // of the view
	ScrollStep = 40   // in layout units
)

// Menus gives the items of the menus that open from the timeline.
type Menus struct {
	Clock, Tracks func() []*fyne.MenuItem
	Time          func(model.Time) []*fyne.MenuItem
	Track         func(timeline.Handle) []*fyne.MenuItem
}

// Plot is the timeline. The cursor and the selection are objects over its picture, so that scrubbing paints no tracks.
type Plot struct {
	widgets.Surface
	Frame  *timeline.Frame // of the picture that shows; nil before the first
	Chosen desk.TrackPlace // see Current

	desk     *desk.Desk
	menus    Menus
	renderer timeline.Renderer

	patches []*canvas.Rectangle
	tags    [2]tag
	canvas  paint.Canvas // for the tags
	raster  paint.Raster

	pointer *pointer // nil while it is outside
	pointed timeline.Pointed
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

// New makes the pane.
func New(env *widgets.Env, d *desk.Desk, menus Menus) *Plot {
	p := &Plot{desk: d, menus: menus}
	p.Init(p, env, p.picture)
	for i := range p.tags {
		p.tags[i].Sprite = widgets.NewSprite()
		p.Overlay.Objects = append(p.Overlay.Objects, p.tags[i].Raster)
	}
	return p
}

// Update follows the desk.
func (p *Plot) Update(change desk.Change) {
	if change.Has(desk.Viewport | desk.Data) {
		p.Repaint()
	}
	if change.Has(desk.Selection | desk.Cursor | desk.WakeUps) {
		p.placeOverlay()
	}
}

func (p *Plot) picture() widgets.Picture {
	scene, view := p.desk.Scene, p.desk.View
	view.Pointed = p.pointed
	return func(c *paint.Canvas, size image.Point) func() {
		if scene == nil {
			widgets.Clear(c, size)
			p.renderer = timeline.Renderer{} // its caches would keep the closed trace alive
			return func() { p.Frame = nil }
		}
		frame := p.renderer.Paint(c, size, scene, view)
		return func() { p.shown(frame) }
	}
}

func (p *Plot) shown(frame *timeline.Frame) {
	p.Frame = frame
	p.placeOverlay()
	if p.pointer != nil && !p.pointer.at.In(image.Rectangle{Max: p.Pixels}) { // another pane has taken its place
		p.MouseOut()
	}
	p.hover()
	switch d, target := p.desk, p.desk.ScrollTarget; {
	case target == nil || frame.Scene != d.Scene:
	case target.ID == "":
		d.ScrollTracks(frame.ScrollToTrace(target.Part))
	case d.Shows(target.Part, target.ID):
		d.ScrollTracks(frame.ScrollTo(target.Part, target.ID))
	}
}

func (p *Plot) placeOverlay() {
	if p.Frame == nil {
		return
	}
	patches, tags := p.Frame.Place(p.desk.Overlay, p.Env.Palette)
	for len(p.patches) < len(patches) { // under the tags
		rectangle := &canvas.Rectangle{}
		p.Overlay.Objects = slices.Insert(p.Overlay.Objects, len(p.patches), fyne.CanvasObject(rectangle))
		p.patches = append(p.patches, rectangle)
	}
	for i, rectangle := range p.patches {
		if i >= len(patches) {
			widgets.Reveal(rectangle, false)
			continue
		}
		p.Put(rectangle, patches[i].Rectangle)
		if rectangle.Hidden || rectangle.FillColor != patches[i].Colour {
			rectangle.Hidden, rectangle.FillColor = false, patches[i].Colour
			p.Env.Canvas.Refresh(rectangle)
		}
	}
	p.canvas.Surface, p.canvas.Palette, p.canvas.Scale = &p.raster, p.Env.Palette, p.Frame.Scale
	for i := range p.tags {
		widgets.Reveal(p.tags[i].Raster, i < len(tags))
		if i < len(tags) {
			p.placeTag(&p.tags[i], tags[i])
		}
	}
}

func (p *Plot) placeTag(t *tag, wanted timeline.Tag) {
	box, cleared := p.Frame.TagBox(&p.canvas, wanted)
	if look := (tagLook{wanted.Text, box.Sub(cleared.Min), cleared.Size(), p.Env.Palette}); look != t.look {
		t.look, p.raster.Image = look, nil
		p.raster.Resize(look.size)
		widgets.Clear(&p.canvas, look.size)
		timeline.PaintTag(&p.canvas, look.text, look.box)
		t.Set(p.raster.Image)
	}
	p.Put(t.Raster, cleared)
}

// Live reports whether the picture is of traces that are still open, so that input on it means something.
func (p *Plot) Live() bool {
	return p.Frame != nil && p.desk.Scene != nil && len(p.Frame.Scene.Parts) == len(p.desk.Scene.Parts)
}

// TimeAt goes by the newest view, which the picture may not have caught up with.
func (p *Plot) TimeAt(x int) model.Time {
	axis := p.desk.View.Axis(p.Frame.Scene, p.Frame.Axis.Left, p.Frame.Axis.Right)
	return min(max(axis.TimeAt(x), axis.From), axis.To)
}

func (p *Plot) pointerTime() (model.Time, bool) {
	if p.pointer == nil || !p.Live() || p.pointer.at.X < p.Frame.Axis.Left || p.pointer.at.Y < p.Frame.Ruler.Min.Y {
		return 0, false
	}
	return p.TimeAt(p.pointer.at.X), true
}

// Focus is the instant to zoom about: under the pointer, else the cursor, else the middle of the selection or view.
func (p *Plot) Focus() model.Time {
	if t, pointed := p.pointerTime(); pointed {
		return t
	}
	d := p.desk
	if cursor := d.Overlay.Cursor; cursor != nil && d.View.Range.Contains(*cursor) {
		return *cursor
	}
	r := d.Overlay.Selection.Clip(d.View.Range)
	if r.Length() == 0 {
		r = d.View.Range
	}
	return r.From + r.Length()/2
}

// Mark is the instant to bookmark.
func (p *Plot) Mark() model.Time {
	if cursor := p.desk.Overlay.Cursor; cursor != nil {
		return *cursor
	}
	return p.Focus()
}

// Scroll moves the tracks by some layout units.
func (p *Plot) Scroll(by float64) {
	if p.Live() {
		lowest := float64(p.Frame.Overflow) / p.Frame.Scale
		p.desk.ScrollTracks(min(max(min(p.desk.View.Scroll, lowest)+by, 0), lowest))
	}
}
