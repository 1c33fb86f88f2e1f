package picture

import (
	"image"

	"golang.org/x/image/draw"

	"fermata/timeline/paint"
)

// Preview returns a small copy of what Save would write that fits a box, and the size of the picture itself.
func Preview(drawing Drawing, page Page, box image.Point) (small *image.RGBA, size image.Point, err error) {
	err = page.Check()
	if err != nil {
		return nil, size, err
	}
	canvas := &paint.Canvas{Palette: page.Palette, Scale: page.Scale}
	size = page.fitted(canvas, drawing)
	shrink := min(float64(box.X)/float64(size.X), float64(box.Y)/float64(size.Y), 1)
	// Text keeps its shape if it is painted larger and then reduced, but a poster need not be painted in full.
	rough := min(max(1/page.Scale, shrink), 4*shrink, 1)
	canvas.Scale *= rough
	painted := canvas.OnNewImage(scaled(size, rough).Max)
	drawing.paint(canvas, painted.Rect.Max)
	small = image.NewRGBA(scaled(size, shrink))
	draw.BiLinear.Scale(small, small.Rect, painted, painted.Rect, draw.Src, nil)
	return small, size, nil
}

func scaled(size image.Point, factor float64) image.Rectangle {
	return image.Rect(0, 0, max(int(float64(size.X)*factor), 1), max(int(float64(size.Y)*factor), 1))
}
