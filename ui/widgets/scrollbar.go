package widgets

import (
	"image"

	"fermata/timeline/paint"
)

const scrollbarWidth = 12

// scrollbar is the geometry of an upright scrollbar. Its zero value is none.
type scrollbar struct{ track, thumb image.Rectangle }

// newScrollbar shows a stretch of the given length at position in a whole of total.
func newScrollbar(c *paint.Canvas, area image.Rectangle, position, length, total float64) scrollbar {
	if total <= length {
		return scrollbar{}
	}
	track := image.Rect(area.Max.X-c.Px(scrollbarWidth), area.Min.Y, area.Max.X, area.Max.Y)
	height := min(max(int(float64(track.Dy())*length/total), c.Px(24)), track.Dy())
	top := track.Min.Y + int(float64(track.Dy()-height)*min(position/(total-length), 1))
	return scrollbar{track, image.Rect(track.Min.X, top, track.Max.X, top+height)}
}

func (s scrollbar) paint(c *paint.Canvas) {
	if !s.track.Empty() {
		c.Round(s.thumb.Inset(c.Px(3)), c.Px(3), c.Wash(c.Faint, 0.6))
	}
}

// grip returns how far below the thumb's top the pointer holds it. A press beside the thumb takes its middle.
func (s scrollbar) grip(at image.Point) int {
	if at.In(s.thumb) {
		return at.Y - s.thumb.Min.Y
	}
	return s.thumb.Dy() / 2
}

// fraction returns how far along, from 0 to 1, a thumb whose top is at y would be.
func (s scrollbar) fraction(y int) float64 {
	return min(max(float64(y-s.track.Min.Y)/float64(max(s.track.Dy()-s.thumb.Dy(), 1)), 0), 1)
}
