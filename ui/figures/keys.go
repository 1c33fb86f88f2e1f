package figures

import (
	"context"
	"image"
	"strings"

	"fyne.io/fyne/v2"

	"fermata/timeline/figure"
	"fermata/ui/task"
)

const (
	partPitch = 3 // in layout units: parts that are smaller may be passed over by the keys
	partRing  = 5
)

// findParts gives a pixel inside each part of a painted figure, from left to right. Parts differ by their tips.
func findParts(ctx context.Context, probe figure.Prober, size image.Point, pitch int) (parts []image.Point) {
	seen := map[string]bool{"": true}
	for x := 0; x < size.X && ctx.Err() == nil; x += pitch {
		for y := 0; y < size.Y; y += pitch {
			if tip := strings.Join(probe(image.Pt(x, y)).Tip, "\n"); !seen[tip] {
				seen[tip] = true
				parts = append(parts, image.Pt(x, y))
			}
		}
	}
	return parts
}

// TypedKey implements fyne.Focusable. The arrows go through the figure's parts, and Enter clicks one.
func (v *View) TypedKey(event *fyne.KeyEvent) {
	const leap = 20
	steps := map[fyne.KeyName]int{
		fyne.KeyLeft: -1, fyne.KeyRight: 1, fyne.KeyUp: -1, fyne.KeyDown: 1, fyne.KeyPageUp: -leap, fyne.KeyPageDown: leap,
	}
	switch step, moves := steps[event.Name]; {
	case moves:
		v.step(step)
	case (event.Name == fyne.KeyReturn || event.Name == fyne.KeyEnter) && v.ring.Visible():
		v.click(v.parts[v.part])
	default:
		v.Env.OnKey(event)
	}
}

// FocusLost implements fyne.Focusable.
func (v *View) FocusLost() {
	v.Surface.FocusLost()
	v.forgetParts()
}

// step counts keys at once, so that none is lost while the parts are being found.
func (v *View) step(by int) {
	v.part = max(v.part+by, 0)
	if v.parts != nil {
		v.showPart()
		return
	}
	v.finding.Run(func() task.Job {
		if v.parts != nil || v.Probe == nil {
			return nil
		}
		probe := v.Probe
		size := v.Pixels
		pitch := int(partPitch * v.Scale)
		return func(ctx context.Context) func() {
			parts := findParts(ctx, probe, size, pitch)
			return func() {
				v.parts = parts
				if parts != nil {
					v.showPart()
				}
			}
		}
	})
}

func (v *View) showPart() {
	v.part = min(v.part, len(v.parts)-1)
	at, radius := v.parts[v.part], int(partRing*v.Scale)
	v.Put(v.ring, image.Rectangle{at, at}.Inset(-radius))
	v.ring.StrokeColor = v.Env.Palette.Background
	v.ring.FillColor = v.Env.Palette.Ink
	v.ring.StrokeWidth = 2
	v.ring.Show()
	v.Env.Canvas.Refresh(v.ring)
	v.Env.Tips.Show(fyne.CurrentApp().Driver().AbsolutePositionForObject(v).Add(v.ring.Position()), v.Probe(at).Tip...)
}

// forgetParts is for when they have moved.
func (v *View) forgetParts() {
	v.finding.Cancel()
	v.parts = nil
	if v.ring.Visible() {
		v.ring.Hide()
		v.Env.Tips.Hide()
	}
}
