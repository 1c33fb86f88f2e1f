package ui

import (
	"context"
	"image"
	"maps"

	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"

	"fermata/timeline"
	"fermata/timeline/figure"
	"fermata/timeline/paint"
	"fermata/ui/desk"
	"fermata/ui/task"
	"fermata/ui/widgets"
)

// figureView builds and shows one figure.
type figureView struct {
	widgets.Surface
	w       *Window
	onPanel bool
	// These may be nil.
	onBuilt   func(figure.Figure)
	onSet     func(changes map[string]string)
	onMembers func(figure.Hit)

	building task.Latest
	subject  desk.Subject
	figure   figure.Figure
	message  string
	probe    figure.Prober
	linked   bool // a click at the pointer would do something

	// For the keys.
	finding task.Latest
	parts   []image.Point // nil until a key asks for them
	part    int
	ring    *canvas.Circle
}

func newFigureView(w *Window) *figureView {
	v := &figureView{w: w, ring: &canvas.Circle{Hidden: true}}
	v.building.Loop, v.finding.Loop = w.env.Loop, w.env.Loop
	v.Init(v, w.env, v.picture)
	v.Overlay().Objects = append(v.Overlay().Objects, v.ring)
	return v
}

func (v *figureView) clear() {
	v.building.Cancel()
	v.subject = desk.Subject{}
	v.figure = nil
	v.probe = nil
	v.message = ""
	v.part = -1
	v.forgetParts()
	v.Repaint()
}

// build makes the figure again for the desk as it is then. Compared lays the baseline under it.
func (v *figureView) build(view figure.View, set map[string]string, compared bool) {
	set = maps.Clone(set)
	v.building.Run(func() task.Job {
		d := v.w.desk
		if d.Scene == nil {
			return nil
		}
		s := d.Subject()
		subject := figure.Subject{Trace: s.Trace, Range: s.Range, At: d.Moment(), Set: set, Clock: s.Clock}
		if before, after, can := v.w.comparison(); compared && can {
			s = before.Subject
			subject.Trace = before.Trace
			subject.Range = before.Range
			subject.Label = before.label
			subject.Other = &figure.Subject{Trace: after.Trace, Range: after.Range, Label: after.label, Clock: s.Clock}
		}
		return func(ctx context.Context) func() {
			built, err := view.Build(ctx, subject)
			return func() {
				v.subject, v.figure = s, built
				if err != nil {
					v.figure, v.message = nil, sentence(err)
				}
				v.Repaint()
				if v.onBuilt != nil {
					v.onBuilt(v.figure)
				}
			}
		}
	})
}

func (v *figureView) picture() widgets.Picture {
	shown, message, onPanel, focused := v.figure, v.message, v.onPanel, v.Env.Canvas.Focused() == v
	return func(c *paint.Canvas, size image.Point) func() {
		if onPanel {
			palette := *c.Palette
			palette.Background, palette.Panel = palette.Panel, palette.Background
			c.Palette = &palette
		}
		widgets.Clear(c, size, c.Background)
		area := image.Rect(c.Px(8), c.Px(2), size.X-c.Px(8), size.Y-c.Px(4))
		var probe figure.Prober
		if shown == nil {
			widgets.Say(c, area, message)
		} else {
			probe = shown.Paint(c, area)
		}
		if focused {
			c.HLine(0, size.X, 0, c.Accent)
		} else if onPanel {
			c.HLine(0, size.X, 0, c.Border)
		}
		return func() {
			walking := v.ring.Visible()
			v.probe = probe
			v.forgetParts()
			if walking && probe != nil {
				v.step(0)
			}
		}
	}
}

// MouseMoved implements desktop.Hoverable.
func (v *figureView) MouseMoved(event *desktop.MouseEvent) {
	if v.probe != nil {
		hit := v.probe(v.Pixel(event.Position))
		v.linked = hit.Place != nil || hit.Set != nil || hit.Members != nil || hit.Details != nil
		tip := widgets.Tip{Lines: hit.Tip, Swatches: hit.Swatches}
		v.Env.Tips.Find(event.AbsolutePosition, func() widgets.Tip { return tip })
	}
}

// Cursor implements desktop.Cursorable.
func (v *figureView) Cursor() desktop.Cursor {
	if v.linked {
		return desktop.PointerCursor
	}
	return desktop.DefaultCursor
}

// MouseUp implements desktop.Mouseable.
func (v *figureView) MouseUp(*desktop.MouseEvent) {}

// MouseDown implements desktop.Mouseable.
func (v *figureView) MouseDown(event *desktop.MouseEvent) {
	if event.Button == desktop.MouseButtonPrimary {
		v.Env.Tips.Hide()
		v.click(v.Pixel(event.Position))
	}
}

func (v *figureView) click(at image.Point) {
	if v.probe == nil || v.subject.Trace == nil {
		return
	}
	d, hit := v.w.desk, v.probe(at)
	if hit.Place != nil {
		d.Jump(v.subject.Index, *hit.Place, timeline.Hit{Details: hit.Details})
	} else if hit.Details != nil {
		d.Point(d.Overlay.Cursor, timeline.Hit{Part: v.subject.Index, Details: hit.Details})
	}
	if hit.Set != nil && v.onSet != nil {
		v.onSet(hit.Set)
	}
	if hit.Members != nil && v.onMembers != nil {
		v.onMembers(hit)
	}
}
