package figure

import (
	"context"
	"image"

	"fermata/timeline/paint"
)

// panel is a figure's picture of one subject, or of two laid over each other.
type panel interface {
	paint(c *pass, area image.Rectangle)
}

// panels is a figure of one panel, or of two side by side under their subjects' labels.
type panels struct {
	request
	parts []panel
}

// ofPanels makes a view's Build from the function that makes its panels.
func ofPanels(build func(context.Context, *request) ([]panel, error)) func(context.Context, Subject) (Figure, error) {
	return func(ctx context.Context, subject Subject) (Figure, error) {
		f := &panels{request: request{Subject: subject}}
		parts, err := build(ctx, &f.request)
		if err != nil {
			return nil, err
		}
		f.parts = parts
		return f, f.err
	}
}

// Paint implements Figure.
func (f *panels) Paint(canvas *paint.Canvas, area image.Rectangle) Prober {
	c := &pass{Canvas: canvas}
	for i, part := range f.parts {
		own := area
		own.Min.X = area.Min.X + area.Dx()*i/len(f.parts)
		own.Max.X = area.Min.X + area.Dx()*(i+1)/len(f.parts)
		if len(f.parts) > 1 {
			c.prefix = f.sides()[i].label() + ": "
		}
		c.paintPanel(part, own)
	}
	return c.probe
}

// pass is one painting of a figure. It gathers the areas that answer the pointer.
type pass struct {
	*paint.Canvas
	prefix  string // of the title of the panel in hand
	targets []target
}

type target struct {
	area  image.Rectangle
	probe Prober
}

// answer says what lies in an area. Where areas overlap, the first that was given answers.
func (c *pass) answer(area image.Rectangle, probe Prober) {
	c.targets = append(c.targets, target{area, probe})
}

func (c *pass) probe(at image.Point) Hit {
	for _, target := range c.targets {
		if at.In(target.area) {
			return target.probe(at)
		}
	}
	return Hit{}
}

func (c *pass) paintPanel(part panel, area image.Rectangle) {
	if area.Dx() < c.Px(leastWidth) || area.Dy() < c.Px(leastHeight) {
		paintMessage(c, area, "Too little room for this figure")
		return
	}
	part.paint(c, area)
}
