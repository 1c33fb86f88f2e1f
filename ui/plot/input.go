package plot

import (
	"context"
	"image"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"fermata/model"
	"fermata/timeline"
	"fermata/timeline/scenes"
	"fermata/ui/desk"
	"fermata/ui/widgets"
)

// edgeGrip is how near, in layout units, the pointer must be to take hold of an edge.
const edgeGrip = 5

type pointer struct {
	at       image.Point
	absolute fyne.Position
}

// drag is what a press has begun. Move is nil when no button is down.
type drag struct {
	move   func(at image.Point)
	moved  bool
	handle *timeline.Handle // the control of a track that it began on
	end    func()           // if set, it follows the last move
}

func (p *Plot) near(x, edge int) bool { return max(x-edge, edge-x) <= int(edgeGrip*p.Scale) }

// otherEdge finds which end of r a column is on, and returns the other end.
func (p *Plot) otherEdge(axis timeline.Axis, r model.Range, x int) (model.Time, bool) {
	left, right := axis.X(r.From), axis.X(r.To)
	switch {
	case right-left < int(3*edgeGrip*p.Scale):
		return 0, false
	case p.near(x, left):
		return r.To, true
	}
	return r.From, p.near(x, right)
}

// Between is the range of two instants, in either order.
func Between(a, b model.Time) model.Range { return model.Range{From: min(a, b), To: max(a, b)} }

// MouseDown implements desktop.Mouseable.
func (p *Plot) MouseDown(event *desktop.MouseEvent) {
	p.TakeKeyboard()
	if !p.Live() || event.Button == desktop.MouseButtonSecondary {
		return
	}
	d, at := p.desk, p.Pixel(event.Position)
	p.Env.Tips.Hide()
	d.Hold(true)
	p.drag = drag{move: func(image.Point) {}}
	p.choose(at.Y)
	handle, onControl := p.controlAt(at)
	switch zone := p.Frame.ZoneAt(at); {
	case event.Button == desktop.MouseButtonTertiary:
		p.drag = drag{move: p.panFrom(at), moved: true}
	case onControl:
		p.drag = p.grab(handle, at)
	case zone == timeline.InOverview:
		p.drag.move = p.overviewFrom(at.X)
	case zone == timeline.InRuler:
		p.drag = drag{move: func(at image.Point) { d.Scrub(p.TimeAt(at.X)) }, moved: true}
		p.drag.move(at)
	case zone == timeline.InScrollbar:
		p.drag = drag{move: p.scrollbarTo, moved: true}
		p.drag.move(at)
	case zone == timeline.InPlot || zone == timeline.InMarkers:
		anchor, onEdge := p.otherEdge(p.Frame.Axis, d.Overlay.Selection, at.X)
		if !onEdge {
			anchor = p.TimeAt(at.X)
		}
		p.drag.move = func(at image.Point) { d.Select(Between(anchor, p.TimeAt(at.X)), "select") }
	}
}

func (p *Plot) panFrom(start image.Point) func(image.Point) {
	view, last := p.desk.View, start.Y
	width := float64(p.Frame.Axis.Right - p.Frame.Axis.Left)
	return func(at image.Point) {
		p.desk.PanFrom(view, float64(start.X-at.X)/width)
		p.Scroll(float64(last-at.Y) / p.Scale)
		last = at.Y
	}
}

// overviewFrom resizes the view by an edge, moves it by its middle, and elsewhere draws a new one.
func (p *Plot) overviewFrom(x int) func(image.Point) {
	d, whole := p.desk, p.Frame.Whole
	view, start := d.View.Range, whole.TimeAt(x)
	anchor, onEdge := p.otherEdge(whole, view, x)
	left, right := whole.Span(view)
	if inside := x >= left && x <= right || p.near(x, left); !onEdge && inside && view != whole.Range {
		return func(at image.Point) { d.Look(view.Shift(whole.TimeAt(at.X)-start), "overview") }
	}
	if !onEdge {
		anchor = start
	}
	return func(at image.Point) { d.Look(Between(anchor, whole.TimeAt(at.X)).Clip(whole.Range), "overview") }
}

func (p *Plot) scrollbarTo(at image.Point) {
	plot, overflow := p.Frame.Plot, float64(p.Frame.Overflow)
	height := float64(max(plot.Dy(), 1))
	wanted := float64(at.Y-plot.Min.Y)/height*(height+overflow) - height/2
	p.desk.ScrollTracks(min(max(wanted, 0), overflow) / p.Scale)
}

// Dragged implements fyne.Draggable.
func (p *Plot) Dragged(event *fyne.DragEvent) {
	if p.drag.move != nil && p.Live() {
		p.drag.moved = true
		p.drag.move(p.Pixel(event.Position))
	}
}

// DragEnd implements fyne.Draggable.
func (p *Plot) DragEnd() {
	ended := p.drag
	p.drag = drag{}
	if ended.end != nil && ended.moved && p.Live() {
		ended.end()
	}
	if ended.handle != nil && ended.moved {
		p.pointer = nil // it was last heard of where the drag began
		p.point(timeline.Pointed{})
	}
	p.desk.Hold(false)
}

// MouseUp implements desktop.Mouseable.
func (p *Plot) MouseUp(event *desktop.MouseEvent) {
	clicked := p.drag.move != nil && !p.drag.moved && p.Live()
	handle := p.drag.handle
	p.DragEnd()
	if !clicked {
		return
	}
	if handle != nil {
		p.use(*handle, &event.PointEvent)
		return
	}
	d, at := p.desk, p.Pixel(event.Position)
	if p.Frame.InGapLabels(at) {
		d.SetSkipEmpty(!d.View.SkipEmpty)
		return
	}
	switch p.Frame.ZoneAt(at) {
	case timeline.InOverview:
		d.Look(timeline.Centre(d.View.Range, d.Scene.Extent(), p.Frame.Whole.TimeAt(at.X)), "")
	case timeline.InClockName:
		p.Env.ShowMenu(event.AbsolutePosition, p.menus.Clock()...)
	case timeline.InNames:
		p.TappedSecondary(&event.PointEvent)
	case timeline.InPlot, timeline.InMarkers:
		p.click(at, p.clicks.Double(event.Position))
	default:
	}
}

// click shows what is under the pointer. A double click selects it, and zooms to it.
func (p *Plot) click(at image.Point, double bool) {
	d, frame, t := p.desk, p.Frame, p.TimeAt(at.X)
	p.Env.Loop.Go(context.Background(), func(context.Context) func() {
		hit := frame.Probe(at)
		return func() {
			if !p.Live() {
				return
			}
			if d.Selected() && !d.Overlay.Selection.Contains(t) {
				d.Deselect()
			}
			if item := hit.Item; item != nil {
				t = min(max(t, item.From), max(item.To-1, item.From))
			}
			if hit.Tip != nil {
				d.Activate(hit.Part)
			}
			if double && hit.Item != nil && hit.Item.Length() > 0 {
				d.Select(hit.Item.Range, "")
				defer d.FitSelection()
			}
			d.Point(&t, hit)
		}
	})
}

// Inspect is a click on a track for those who cannot point: at the cursor, or else where zooming would centre.
func (p *Plot) Inspect(track scenes.Track) {
	if !p.Live() {
		return
	}
	p.Chosen = desk.TrackPlace{Part: track.Part, ID: track.ID}
	frame, t := p.Frame, p.Mark()
	if !frame.Axis.Contains(t) {
		t = p.Focus()
	}
	p.Env.Loop.Go(context.Background(), func(context.Context) func() {
		hit := frame.ProbeTrack(track.Part, track.ID, t)
		return func() {
			if p.Live() {
				p.desk.Point(&t, hit)
				p.desk.ShowTrack(track.Part, track.ID)
			}
		}
	})
}

// TappedSecondary implements fyne.SecondaryTappable.
func (p *Plot) TappedSecondary(event *fyne.PointEvent) {
	if !p.Live() {
		return
	}
	at := p.Pixel(event.Position)
	var ofTrack, ofTime []*fyne.MenuItem
	if handle, is := p.Frame.HandleAt(at); is {
		p.desk.Activate(handle.Track.Part)
		ofTrack = p.menus.Track(handle)
	}
	if at.X >= p.Frame.Axis.Left {
		ofTime = p.menus.Time(p.TimeAt(at.X))
	}
	tracks := []*fyne.MenuItem{widgets.Submenu("Tracks", p.menus.Tracks()...)}
	p.Env.ShowMenu(event.AbsolutePosition, widgets.WithSeparators(ofTime, ofTrack, tracks)...)
}

// Scrolled implements fyne.Scrollable. Fyne reports Shift with the wheel as a sideways scroll.
func (p *Plot) Scrolled(event *fyne.ScrollEvent) {
	if !p.Live() {
		return
	}
	d, at := p.desk, p.Pixel(event.Position)
	across, down := widgets.Notches(event.Scrolled.DX), widgets.Notches(event.Scrolled.DY)
	switch zone := p.Frame.ZoneAt(at); {
	case math.Abs(across) > math.Abs(down):
		d.Pan(-across * PanStep / 2)
	case zone == timeline.InNames || zone == timeline.InScrollbar:
		p.Scroll(-down * ScrollStep)
	case zone == timeline.InOverview:
		d.Zoom(d.View.Range.From+d.View.Range.Length()/2, math.Pow(ZoomStep, -down))
	default:
		d.Zoom(p.TimeAt(at.X), math.Pow(ZoomStep, -down))
	}
}

// MouseMoved implements desktop.Hoverable.
func (p *Plot) MouseMoved(event *desktop.MouseEvent) {
	p.pointer = &pointer{p.Pixel(event.Position), event.AbsolutePosition}
	if p.Live() {
		p.choose(p.pointer.at.Y)
	}
	p.hover()
}

// MouseOut implements desktop.Hoverable.
func (p *Plot) MouseOut() {
	p.pointer = nil
	if p.drag.handle == nil {
		p.point(timeline.Pointed{})
	}
	p.Env.Tips.Hide()
}

// FocusGained implements fyne.Focusable. The picture does not show who has the keyboard, so it is not painted again.
func (p *Plot) FocusGained() {}

// FocusLost implements fyne.Focusable. It is the only sign that Fyne gives of the pointer having left the window.
func (p *Plot) FocusLost() { p.MouseOut() }

func (p *Plot) hover() {
	if p.pointer == nil || p.drag.move != nil || !p.Live() || p.Env.Canvas.Overlays().Top() != nil {
		return
	}
	frame, at := p.Frame, p.pointer.at
	handle, onControl := p.controlAt(at)
	p.point(handle.Pointed())
	if onControl {
		p.Env.Tips.Show(p.pointer.absolute, handle.Hint()...)
		return
	}
	if frame.InGapLabels(at) {
		p.Env.Tips.Show(p.pointer.absolute, "Click to skip the empty stretches, or to show them again")
		return
	}
	p.Env.Tips.Find(p.pointer.absolute, func() widgets.Tip {
		hit := frame.Probe(at)
		return widgets.Tip{Lines: hit.Tip, Swatches: hit.Swatches}
	})
}

// Cursor implements desktop.Cursorable.
func (p *Plot) Cursor() desktop.Cursor {
	if p.pointer == nil || !p.Live() {
		return desktop.DefaultCursor
	}
	d, at := p.desk, p.pointer.at
	if p.pointed.Control == timeline.ResizeTrack {
		return desktop.VResizeCursor
	}
	if p.pointed.Control != timeline.NoControl || p.Frame.InGapLabels(at) {
		return desktop.PointerCursor
	}
	var onEdge bool
	switch p.Frame.ZoneAt(at) {
	case timeline.InRuler:
		onEdge = true
	case timeline.InOverview:
		_, onEdge = p.otherEdge(p.Frame.Whole, d.View.Range, at.X)
	case timeline.InPlot:
		_, onEdge = p.otherEdge(p.Frame.Axis, d.Overlay.Selection, at.X)
	case timeline.InClockName, timeline.InNames:
		return desktop.PointerCursor
	default:
	}
	if onEdge {
		return desktop.HResizeCursor
	}
	return desktop.DefaultCursor
}
