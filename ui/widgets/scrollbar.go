package widgets

import (
	"image"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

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

// hold takes the thumb at a press, or beside the thumb its middle. The result gives how far along, from 0 to 1, the
// thumb is with the pointer at a height.
func (s scrollbar) hold(press image.Point) func(y int) float64 {
	grip := s.thumb.Dy() / 2
	if press.In(s.thumb) {
		grip = press.Y - s.thumb.Min.Y
	}
	travel := float64(max(s.track.Dy()-s.thumb.Dy(), 1))
	return func(y int) float64 { return min(max(float64(y-grip-s.track.Min.Y)/travel, 0), 1) }
}

// scroller is a Surface on which a press may begin a drag, such as that of a scrollbar.
type scroller struct {
	Surface
	drag func(at image.Point) // nil unless one has begun
}

// Dragged implements fyne.Draggable.
func (s *scroller) Dragged(event *fyne.DragEvent) {
	if s.drag != nil {
		s.drag(s.Pixel(event.Position))
		s.Repaint()
	}
}

// DragEnd implements fyne.Draggable.
func (s *scroller) DragEnd() { s.drag = nil }

// MouseUp implements desktop.Mouseable.
func (s *scroller) MouseUp(*desktop.MouseEvent) { s.drag = nil }
