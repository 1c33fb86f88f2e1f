package timeline

import (
	"image"

	"fermata/model"
	"fermata/timeline/paint"
)

// Path is a chain of wake-ups in one part, in the scene's time.
type Path struct {
	Legs model.Path
	Part int
}

// placePath draws a line under each leg that has a lane, and from each to the next where one thread woke another.
func (f *Frame) placePath(path *Path, hair int, palette *paint.Palette) (patches []Patch) {
	if path == nil {
		return nil
	}
	thick := 2 * hair
	var before *row
	var beforeEnd int
	for _, leg := range path.Legs {
		i := f.indexOf(path.Part, leg.Track)
		left, right := f.Axis.Span(leg.Range)
		if i < 0 || right == 0 {
			continue
		}
		lane := &f.rows[i]
		y := lane.area.Max.Y
		add := func(r image.Rectangle, within image.Rectangle) {
			if shown := r.Intersect(within); !shown.Empty() {
				patches = append(patches, Patch{shown, palette.Ink})
			}
		}
		add(image.Rect(left, y-thick, max(right, left+thick), y), lane.window)
		if before != nil && before != lane && left-beforeEnd <= 2*thick {
			from := before.area.Max.Y
			add(image.Rect(left, min(from, y)-thick, left+hair, max(from, y)), lane.window.Union(before.window))
		}
		before, beforeEnd = lane, right
	}
	return patches
}
