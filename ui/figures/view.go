// Package figures shows the figures of package figure in the window, with the controls for their choices.
package figures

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

// View builds and shows one figure.
type View struct {
	widgets.Surface
	Message string // stands in for a figure
	// These may be nil.
	OnBuilt   func(figure.Figure) // before it is painted
	OnSet     func(changes map[string]string)
	OnMembers func(figure.Hit)
	// These are for reading.
	Subject desk.Subject
	Figure  figure.Figure
	Probe   figure.Prober

	desk     *desk.Desk
	building task.Latest
	linked   bool // a click at the pointer would do something

	// For the keys.
	finding task.Latest
	parts   []image.Point // nil until a key asks for them
	part    int
	ring    *canvas.Circle
}

// NewView makes an empty view.
func NewView(env *widgets.Env, d *desk.Desk) *View {
	v := &View{desk: d, ring: &canvas.Circle{Hidden: true}}
	v.building.Loop, v.finding.Loop = env.Loop, env.Loop
	v.Init(v, env, v.picture)
	v.Overlay.Objects = append(v.Overlay.Objects, v.ring)
	return v
}

// Clear lets go of the figure and its trace.
func (v *View) Clear() {
	v.building.Cancel()
	v.Subject = desk.Subject{}
	v.Figure = nil
	v.Probe = nil
	v.Message = ""
	v.part = -1
	v.forgetParts()
	v.Repaint()
}

// Build makes the figure again for the desk as it is then. Compared lays the baseline under it.
func (v *View) Build(view figure.View, set map[string]string, compared bool) {
	set = maps.Clone(set)
	v.building.Run(func() task.Job {
		d := v.desk
		if d.Scene == nil {
			return nil
		}
		s := d.Subject()
		subject := figure.Subject{Trace: s.Trace, Range: s.Range, At: d.Moment(), Set: set, Clock: s.Clock}
		subject.Colours = d.Scene.Colours()
		if before, after, can := d.Comparison(); compared && can {
			s = before.Subject
			subject.Trace = before.Trace
			subject.Range = before.Range
			subject.Label = before.Label
			subject.Other = &figure.Subject{Trace: after.Trace, Range: after.Range, Label: after.Label, Clock: s.Clock}
		}
		return func(ctx context.Context) func() {
			built, err := view.Build(ctx, subject)
			return func() {
				v.Subject, v.Figure = s, built
				if err != nil {
					v.Figure, v.Message = nil, widgets.Sentence(err)
				}
				if v.OnBuilt != nil {
					v.OnBuilt(v.Figure)
				}
				v.Repaint()
			}
		}
	})
}

func (v *View) picture() widgets.Picture {
	shown, message, onPanel, focused := v.Figure, v.Message, v.OnPanel, v.Env.Canvas.Focused() == v
	return func(c *paint.Canvas, size image.Point) func() {
		widgets.Clear(c, size)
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
			v.Probe = probe
			v.forgetParts()
			if walking && probe != nil {
				v.step(0)
			}
		}
	}
}

// MouseMoved implements desktop.Hoverable.
func (v *View) MouseMoved(event *desktop.MouseEvent) {
	if v.Probe != nil {
		hit := v.Probe(v.Pixel(event.Position))
		v.linked = hit.Place != nil || hit.Set != nil || hit.Members != nil || hit.Details != nil
		tip := widgets.Tip{Lines: hit.Tip, Swatches: hit.Swatches}
		v.Env.Tips.Find(event.AbsolutePosition, func() widgets.Tip { return tip })
	}
}

// Cursor implements desktop.Cursorable.
func (v *View) Cursor() desktop.Cursor {
	if v.linked {
		return desktop.PointerCursor
	}
	return desktop.DefaultCursor
}

// MouseUp implements desktop.Mouseable.
func (v *View) MouseUp(*desktop.MouseEvent) {}

// MouseDown implements desktop.Mouseable.
func (v *View) MouseDown(event *desktop.MouseEvent) {
	if event.Button == desktop.MouseButtonPrimary {
		v.Env.Tips.Hide()
		v.click(v.Pixel(event.Position))
	}
}

func (v *View) click(at image.Point) {
	if v.Probe == nil || v.Subject.Trace == nil {
		return
	}
	d, hit := v.desk, v.Probe(at)
	if hit.Place != nil {
		d.Jump(v.Subject.Index, *hit.Place, timeline.Hit{Details: hit.Details})
	} else if hit.Details != nil {
		d.Point(d.Overlay.Cursor, timeline.Hit{Part: v.Subject.Index, Details: hit.Details})
	}
	if hit.Set != nil && v.OnSet != nil {
		v.OnSet(hit.Set)
	}
	if hit.Members != nil && v.OnMembers != nil {
		v.OnMembers(hit)
	}
}
