// Package painttest records what is painted, so that tests can check a picture's layout as well as its pixels.
package painttest

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"

	"fermata/timeline/paint"
)

// Label is a piece of text that was drawn, with the box of its capitals and digits.
type Label struct {
	Text string
	Box  image.Rectangle
}

// Picture is a raster that also remembers the labels that are still in sight, and the bounds of all painting.
type Picture struct {
	paint.Raster
	Canvas  *paint.Canvas
	Labels  []Label
	Touched image.Rectangle
}

// New returns a blank picture of a size in pixels.
func New(size image.Point, palette *paint.Palette, scale float64) *Picture {
	p := &Picture{}
	p.Canvas = &paint.Canvas{Surface: p, Palette: palette, Scale: scale}
	p.Clear(size)
	return p
}

// Clear starts again at a size, keeping the caches of fonts.
func (p *Picture) Clear(size image.Point) {
	p.Resize(size)
	p.Raster.Rect(p.Image.Rect, p.Canvas.Background)
	p.Labels, p.Touched = nil, image.Rectangle{}
}

// Rect implements paint.Surface.
func (p *Picture) Rect(r image.Rectangle, c color.NRGBA) {
	p.Raster.Rect(r, c)
	p.Touched = p.Touched.Union(r)
	if c.A == 0xff && r.Dx() > 4 && r.Dy() > 4 {
		p.Labels = slices.DeleteFunc(p.Labels, func(l Label) bool { return l.Box.Intersect(p.Image.Rect).In(r) })
	}
}

// Columns implements paint.Surface.
func (p *Picture) Columns(x int, runs []paint.Run, c color.NRGBA) {
	p.Raster.Columns(x, runs, c)
	for i, run := range runs {
		if run.Top < run.Bottom {
			p.Touched = p.Touched.Union(image.Rect(x+i, int(run.Top), x+i+1, int(run.Bottom+0.99)))
		}
	}
}

// Text implements paint.Surface.
func (p *Picture) Text(at image.Point, label *paint.Label, c color.NRGBA) {
	p.Raster.Text(at, label, c)
	if box := image.Rect(at.X, at.Y-label.Size*3/4, at.X+label.Width, at.Y); !box.Empty() {
		p.Labels = append(p.Labels, Label{label.Text, box})
		p.Touched = p.Touched.Union(box)
	}
}

// Find returns the first label that holds some text.
func (p *Picture) Find(text string) (Label, bool) {
	if i := slices.IndexFunc(p.Labels, func(l Label) bool { return strings.Contains(l.Text, text) }); i >= 0 {
		return p.Labels[i], true
	}
	return Label{}, false
}

// CheckLabels reports a label that overlaps another or is cut by the picture's edge.
func (p *Picture) CheckLabels() error {
	for i, a := range p.Labels {
		if a.Box.Overlaps(p.Image.Rect) && !a.Box.In(p.Image.Rect) {
			return fmt.Errorf("%q at %v is cut by the edge", a.Text, a.Box)
		}
		for _, b := range p.Labels[:i] {
			if a.Box.Overlaps(b.Box) {
				return fmt.Errorf("%q at %v overlaps %q at %v", a.Text, a.Box, b.Text, b.Box)
			}
		}
	}
	return nil
}

// Pixels lists the pixels within an area that have exactly the given opaque colour, row by row.
func (p *Picture) Pixels(area image.Rectangle, c color.NRGBA) (points []image.Point) {
	area = area.Intersect(p.Image.Rect)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if p.Image.RGBAAt(x, y) == color.RGBA(c) {
				points = append(points, image.Pt(x, y))
			}
		}
	}
	return points
}
