package picture

import (
	"image"

	"fermata/timeline"
	"fermata/timeline/figure"
	"fermata/timeline/paint"
	"fermata/timeline/scenes"
)

// Drawing is what a picture shows. It can be painted many times.
type Drawing struct {
	title  string
	height func(c *paint.Canvas, width int) int // that suits it best
	paint  func(c *paint.Canvas, size image.Point)
}

// Timeline draws a scene with what the user has pointed out in it.
func Timeline(scene *scenes.Scene, view timeline.View, overlay timeline.Overlay) Drawing {
	view.Squeeze = true
	return Drawing{
		title:  view.Caption,
		height: func(c *paint.Canvas, width int) int { return timeline.Measure(c, scene, view, width).Y },
		paint: func(c *paint.Canvas, size image.Point) {
			new(timeline.Renderer).Paint(c, size, scene, view).Paint(c, overlay)
		},
	}
}

// Figure draws a figure under a caption, which may be empty.
func Figure(shown figure.Figure, caption string) Drawing {
	return Drawing{
		title:  caption,
		height: func(_ *paint.Canvas, width int) int { return width / 2 },
		paint: func(c *paint.Canvas, size image.Point) {
			area := image.Rectangle{Max: size}
			c.Rect(area, c.Background)
			if caption != "" && size.Y > 3*c.Px(timeline.CaptionHeight) {
				timeline.PaintCaption(c, caption, size.X)
				area.Min.Y = c.Px(timeline.CaptionHeight)
			}
			shown.Paint(c, area)
		},
	}
}
