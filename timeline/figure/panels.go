package figure

import (
	"image"
	"slices"

	"fermata/timeline/paint"
)

// panel is a figure's picture of one subject.
type panel interface {
	paint(c *paint.Canvas, area image.Rectangle, prefix string) Prober
}

// panels shows one subject, or two side by side under their labels.
type panels struct {
	settings
	parts  []panel
	labels []string
}

// Paint implements Figure.
func (p *panels) Paint(c *paint.Canvas, area image.Rectangle) Prober {
	areas := []image.Rectangle{area}
	if len(p.parts) > 1 {
		areas = append(areas, area)
		areas[0].Max.X, areas[1].Min.X = area.Min.X+area.Dx()/2, area.Min.X+area.Dx()/2
	}
	probers := make([]Prober, len(areas))
	for i, part := range p.parts {
		prefix := ""
		if len(p.parts) > 1 {
			prefix = p.labels[i] + ": "
		}
		probers[i] = noHit
		if !tooSmall(c, areas[i]) {
			probers[i] = part.paint(c, areas[i], prefix)
		}
	}
	return func(at image.Point) Hit {
		if i := slices.IndexFunc(areas, at.In); i >= 0 {
			return probers[i](at)
		}
		return Hit{}
	}
}
