package ui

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

func (p *plot) near(x, edge int) bool { return max(x-edge, edge-x) <= int(edgeGrip*p.Scale()) }

// otherEdge finds which end of r a column is on, and returns the other end.
func (p *plot) otherEdge(axis timeline.Axis, r model.Range, x int) (model.Time, bool) {
	left, right := axis.X(r.From), axis.X(r.To)
	switch {
	case right-left < int(3*edgeGrip*p.Scale()):
		return 0, false
	case p.near(x, left):
		return r.To, true
	}
	return r.From, p.near(x, right)
}

func between(a, b model.Time) model.Range { return model.Range{From: min(a, b), To: max(a, b)} }

// MouseDown implements desktop.Mouseable.
func (p *plot) MouseDown(event *desktop.MouseEvent) {
	p.TakeKeyboard()
	if !p.live() || event.Button == desktop.MouseButtonSecondary {
		return
	}
	d, at := p.w.desk, p.Pixel(event.Position)
	p.Env.Tips.Hide()
	d.Hold(true)
	p.drag = drag{move: func(image.Point) {}}
	p.choose(at.Y)
	handle, onControl := p.controlAt(at)
	switch zone := p.frame.ZoneAt(at); {
	case event.Button == desktop.MouseButtonTertiary:
		p.drag = drag{move: p.panFrom(at), moved: true}
	case onControl:
		p.drag = p.grab(handle, at)
	case zone == timeline.InOverview:
		p.drag.move = p.overviewFrom(at.X)
	case zone == timeline.InRuler:
		p.drag = drag{move: func(at image.Point) { d.Scrub(p.timeAt(at.X)) }, moved: true}
		p.drag.move(at)
	case zone == timeline.InScrollbar:
		p.drag = drag{move: p.scrollbarTo, moved: true}
		p.drag.move(at)
	case zone == timeline.InPlot || zone == timeline.InMarkers:
		anchor, onEdge := p.otherEdge(p.frame.Axis, d.Overlay.Selection, at.X)
		if !onEdge {
			anchor = p.timeAt(at.X)
		}
		p.drag.move = func(at image.Point) { d.Select(between(anchor, p.timeAt(at.X)), "select") }
	}
}

func (p *plot) panFrom(start image.Point) func(image.Point) {
	view, last := p.w.desk.View, start.Y
	width := float64(p.frame.Axis.Right - p.frame.Axis.Left)
	return func(at image.Point) {
		p.w.desk.PanFrom(view, float64(start.X-at.X)/width)
		p.scroll(float64(last-at.Y) / p.Scale())
		last = at.Y
	}
}

// overviewFrom resizes the view by an edge, moves it by its middle, and elsewhere draws a new one.
func (p *plot) overviewFrom(x int) func(image.Point) {
	d, whole := p.w.desk, p.frame.Whole
	view, start := d.View.Range, whole.TimeAt(x)
	anchor, onEdge := p.otherEdge(whole, view, x)
	left, right := whole.Span(view)
	if inside := x >= left && x <= right || p.near(x, left); !onEdge && inside && view != whole.Range {
		return func(at image.Point) { d.Look(view.Shift(whole.TimeAt(at.X)-start), "overview") }
	}
	if !onEdge {
		anchor = start
	}
	return func(at image.Point) { d.Look(between(anchor, whole.TimeAt(at.X)).Clip(whole.Range), "overview") }
}

func (p *plot) scrollbarTo(at image.Point) {
	plot, overflow := p.frame.Plot, float64(p.frame.Overflow)
	height := float64(max(plot.Dy(), 1))
	wanted := float64(at.Y-plot.Min.Y)/height*(height+overflow) - height/2
	p.w.desk.ScrollTracks(min(max(wanted, 0), overflow) / p.Scale())
}

// Dragged implements fyne.Draggable.
func (p *plot) Dragged(event *fyne.DragEvent) {
	if p.drag.move != nil && p.live() {
		p.drag.moved = true
		p.drag.move(p.Pixel(event.Position))
	}
}

// DragEnd implements fyne.Draggable.
func (p *plot) DragEnd() {
	ended := p.drag
	p.drag = drag{}
	if ended.end != nil && ended.moved && p.live() {
		ended.end()
	}
	if ended.handle != nil && ended.moved {
		p.pointer = nil // it was last heard of where the drag began
		p.point(timeline.Pointed{})
	}
	p.w.desk.Hold(false)
}

// MouseUp implements desktop.Mouseable.
func (p *plot) MouseUp(event *desktop.MouseEvent) {
	clicked := p.drag.move != nil && !p.drag.moved && p.live()
	handle := p.drag.handle
	p.DragEnd()
	if !clicked {
		return
	}
	if handle != nil {
		p.use(*handle, &event.PointEvent)
		return
	}
	d, at := p.w.desk, p.Pixel(event.Position)
	if p.frame.InGapLabels(at) {
		d.SetSkipEmpty(!d.View.SkipEmpty)
		return
	}
	switch p.frame.ZoneAt(at) {
	case timeline.InOverview:
		d.Look(timeline.Centre(d.View.Range, d.Scene.Extent(), p.frame.Whole.TimeAt(at.X)), "")
	case timeline.InClockName:
		p.Env.ShowMenu(event.AbsolutePosition, p.w.clockItems()...)
	case timeline.InNames:
		p.TappedSecondary(&event.PointEvent)
	case timeline.InPlot, timeline.InMarkers:
		p.click(at, p.clicks.Double(event.Position))
	default:
	}
}

// click shows what is under the pointer. A double click selects it, and zooms to it.
func (p *plot) click(at image.Point, double bool) {
	d, frame, t := p.w.desk, p.frame, p.timeAt(at.X)
	p.Env.Loop.Go(context.Background(), func(context.Context) func() {
		hit := frame.Probe(at)
		return func() {
			if !p.live() {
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

// inspect is a click on a track for those who cannot point: at the cursor, or else where zooming would centre.
func (p *plot) inspect(track scenes.Track) {
	if !p.live() {
		return
	}
	p.chosen = desk.TrackPlace{Part: track.Part, ID: track.ID}
	frame, t := p.frame, p.mark()
	if !frame.Axis.Contains(t) {
		t = p.focus()
	}
	p.Env.Loop.Go(context.Background(), func(context.Context) func() {
		hit := frame.ProbeTrack(track.Part, track.ID, t)
		return func() {
			if p.live() {
				p.w.desk.Point(&t, hit)
				p.w.desk.ShowTrack(track.Part, track.ID)
			}
		}
	})
}

// TappedSecondary implements fyne.SecondaryTappable.
func (p *plot) TappedSecondary(event *fyne.PointEvent) {
	if !p.live() {
		return
	}
	w, at := p.w, p.Pixel(event.Position)
	var ofTrack, ofTime []*fyne.MenuItem
	if handle, is := p.frame.HandleAt(at); is {
		w.desk.Activate(handle.Track.Part)
		ofTrack = w.trackMenu(handle)
	}
	if at.X >= p.frame.Axis.Left {
		ofTime = w.timeMenu(p.timeAt(at.X))
	}
	p.Env.ShowMenu(event.AbsolutePosition, withSeparators(ofTime, ofTrack, []*fyne.MenuItem{submenu("Tracks", w.trackItems()...)})...)
}

// Scrolled implements fyne.Scrollable. Fyne reports Shift with the wheel as a sideways scroll.
func (p *plot) Scrolled(event *fyne.ScrollEvent) {
	if !p.live() {
		return
	}
	d, at := p.w.desk, p.Pixel(event.Position)
	across, down := widgets.Notches(event.Scrolled.DX), widgets.Notches(event.Scrolled.DY)
	switch zone := p.frame.ZoneAt(at); {
	case math.Abs(across) > math.Abs(down):
		d.Pan(-across * panStep / 2)
	case zone == timeline.InNames || zone == timeline.InScrollbar:
		p.scroll(-down * scrollStep)
	case zone == timeline.InOverview:
		d.Zoom(d.View.Range.From+d.View.Range.Length()/2, math.Pow(zoomStep, -down))
	default:
		d.Zoom(p.timeAt(at.X), math.Pow(zoomStep, -down))
	}
}

// MouseMoved implements desktop.Hoverable.
func (p *plot) MouseMoved(event *desktop.MouseEvent) {
	p.pointer = &pointer{p.Pixel(event.Position), event.AbsolutePosition}
	if p.live() {
		p.choose(p.pointer.at.Y)
	}
	p.hover()
}

// MouseOut implements desktop.Hoverable.
func (p *plot) MouseOut() {
	p.pointer = nil
	if p.drag.handle == nil {
		p.point(timeline.Pointed{})
	}
	p.Env.Tips.Hide()
}

// FocusLost implements fyne.Focusable. It is the only sign that Fyne gives of the pointer having left the window.
func (p *plot) FocusLost() {
	p.Surface.FocusLost()
	p.MouseOut()
}

func (p *plot) hover() {
	if p.pointer == nil || p.drag.move != nil || !p.live() || p.Env.Canvas.Overlays().Top() != nil {
		return
	}
	frame, at := p.frame, p.pointer.at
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
func (p *plot) Cursor() desktop.Cursor {
	if p.pointer == nil || !p.live() {
		return desktop.DefaultCursor
	}
	d, at := p.w.desk, p.pointer.at
	if p.pointed.Control == timeline.ResizeTrack {
		return desktop.VResizeCursor
	}
	if p.pointed.Control != timeline.NoControl || p.frame.InGapLabels(at) {
		return desktop.PointerCursor
	}
	var onEdge bool
	switch p.frame.ZoneAt(at) {
	case timeline.InRuler:
		onEdge = true
	case timeline.InOverview:
		_, onEdge = p.otherEdge(p.frame.Whole, d.View.Range, at.X)
	case timeline.InPlot:
		_, onEdge = p.otherEdge(p.frame.Axis, d.Overlay.Selection, at.X)
	case timeline.InClockName, timeline.InNames:
		return desktop.PointerCursor
	default:
	}
	if onEdge {
		return desktop.HResizeCursor
	}
	return desktop.DefaultCursor
}
