package widgets

import (
	"image"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"fermata/timeline/paint"
)

// Line is one line of faint text that may change many times a second.
type Line struct {
	widget.BaseWidget
	surface *Surface // held, not embedded, so that a line takes no keyboard
	text    string
	strong  bool
	share   float64
}

// NewLine makes an empty line, on the colour of panels or of the background.
func NewLine(env *Env, onPanel bool) *Line {
	l := &Line{surface: &Surface{OnPanel: onPanel}}
	l.surface.Init(l, env, func() Picture {
		text, strong, share := l.text, l.strong, l.share
		return func(c *paint.Canvas, size image.Point) func() {
			ink := c.Faint
			if strong {
				ink = c.Ink
			}
			Clear(c, size)
			c.Rect(image.Rect(0, 0, int(share*float64(size.X)), size.Y), c.Wash(c.Accent, 0.25))
			c.Write(c.Fit(text, paint.Style{Size: 12}, size.X-2*c.Px(Margin)), c.Px(Margin), size.Y/2, paint.Left, ink)
			return nil
		}
	})
	l.ExtendBaseWidget(l)
	return l
}

// CreateRenderer implements fyne.Widget.
func (l *Line) CreateRenderer() fyne.WidgetRenderer { return l.surface.CreateRenderer() }

// Set changes the text. A share above zero fills that much of the line, as a progress bar.
func (l *Line) Set(text string, strong bool, share float64) {
	if text != l.text || strong != l.strong || share != l.share {
		l.text, l.strong, l.share = text, strong, share
		l.surface.Repaint()
	}
}

// Text returns what the line says.
func (l *Line) Text() string { return l.text }
