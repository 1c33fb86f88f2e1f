package paint

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"slices"
)

// Canvas is a surface with colours, a scale and fonts. It belongs to one goroutine at a time; keep it from frame to
// frame for the sake of its caches.
type Canvas struct {
	Surface
	*Palette
	Scale float64 // device pixels to a layout unit

	Fonts Fonts

	parent  *Canvas // whose fonts a helper uses
	helpers [Workers]*Canvas
	runs    []Run
}

// Style is a size in layout units, and a weight.
type Style struct {
	Size float64
	Bold bool
}

// The text styles.
var (
	Small  = Style{Size: 11}
	Normal = Style{Size: 13}
	Strong = Style{Size: 13, Bold: true}
)

// Align says which part of a label lies at its x.
type Align int

// The alignments.
const (
	Left Align = iota
	Centre
	Right
)

// Px turns layout units into whole device pixels, at least one.
func (c *Canvas) Px(units float64) int { return max(int(math.Round(units*c.Scale)), 1) }

// Shape prepares text for measuring and drawing.
func (c *Canvas) Shape(text string, style Style) *Label {
	return cmp.Or(c.parent, c).Fonts.Shape(text, c.Px(style.Size), style.Bold)
}

// Fit is Shape within a width, with an ellipsis if need be. It returns nil if nothing useful fits.
func (c *Canvas) Fit(text string, style Style, width int) *Label {
	return c.shorten(text, style, width, func(runes []rune, keep int) string { return string(runes[:keep]) + "…" })
}

// FitMiddle is Fit for names, which often differ only at their ends: it leaves out the middle.
func (c *Canvas) FitMiddle(text string, style Style, width int) *Label {
	return c.shorten(text, style, width, func(runes []rune, keep int) string {
		return string(runes[:keep/2]) + "…" + string(runes[len(runes)-(keep+1)/2:])
	})
}

func (c *Canvas) shorten(text string, style Style, width int, cut func(runes []rune, keep int) string) *Label {
	label := c.Shape(text, style)
	if label.Width <= width {
		return label
	}
	runes := []rune(label.Text)
	keep := min(len(runes)*max(width, 0)/max(label.Width, 1)+1, len(runes)-1) // letters differ in width, so start high
	for ; keep >= 4; keep-- {
		short := c.Shape(cut(runes, keep), style)
		if short.Width <= width {
			return short
		}
	}
	return nil
}

// Write draws a label with the middle of its capitals at y. A nil label draws nothing.
func (c *Canvas) Write(label *Label, x, y int, align Align, ink color.NRGBA) {
	if label != nil {
		const halfCapHeight = 0.357
		c.Text(image.Pt(x-label.Width*int(align)/2, y+int(math.Round(halfCapHeight*float64(label.Size)))), label, ink)
	}
}

// Runs returns n empty runs, which last until the next call of Runs or Round.
func (c *Canvas) Runs(n int) []Run {
	c.runs = slices.Grow(c.runs[:0], n)[:n]
	clear(c.runs)
	return c.runs
}

// HLine draws a hairline from x0 to x1.
func (c *Canvas) HLine(x0, x1, y int, ink color.NRGBA) { c.Rect(image.Rect(x0, y, x1, y+c.Px(1)), ink) }

// VLine draws a hairline from y0 to y1.
func (c *Canvas) VLine(x, y0, y1 int, ink color.NRGBA) { c.Rect(image.Rect(x, y0, x+c.Px(1), y1), ink) }

// Outline draws a hairline just inside a rectangle.
func (c *Canvas) Outline(r image.Rectangle, ink color.NRGBA) {
	c.HLine(r.Min.X, r.Max.X, r.Min.Y, ink)
	c.HLine(r.Min.X, r.Max.X, r.Max.Y-c.Px(1), ink)
	c.VLine(r.Min.X, r.Min.Y, r.Max.Y, ink)
	c.VLine(r.Max.X-c.Px(1), r.Min.Y, r.Max.Y, ink)
}

// Round fills a rectangle with rounded corners; a large radius makes a dot.
func (c *Canvas) Round(r image.Rectangle, radius int, ink color.NRGBA) {
	if r.Empty() {
		return
	}
	radius = min(radius, r.Dx()/2, r.Dy()/2)
	c.Rect(image.Rect(r.Min.X+radius, r.Min.Y, r.Max.X-radius, r.Max.Y), ink)
	runs := c.Runs(radius)
	for i := range runs {
		across := float64(radius-i) - 0.5
		inset := float32(float64(radius) - math.Sqrt(float64(radius*radius)-across*across))
		runs[i] = Run{float32(r.Min.Y) + inset, float32(r.Max.Y) - inset}
	}
	c.Columns(r.Min.X, runs, ink)
	slices.Reverse(runs)
	c.Columns(r.Max.X-radius, runs, ink)
}

// Dot fills a circle.
func (c *Canvas) Dot(at image.Point, radius int, ink color.NRGBA) {
	c.Round(image.Rectangle{at, at}.Inset(-radius), radius, ink)
}
