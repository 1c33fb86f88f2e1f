// Package paint is the small drawing vocabulary that the timeline and the figures share: surfaces, colours, text
// and ticks. Coordinates are device pixels.
package paint

import (
	"image"
	"image/color"
	"iter"
)

// Run is the painted part of one column of pixels. Its ends may fall inside a pixel; it is empty unless Top < Bottom.
type Run struct{ Top, Bottom float32 }

// Surface is all that a picture format has to provide. Everything else is built from these three.
type Surface interface {
	// Rect fills a rectangle. The colour may be translucent.
	Rect(r image.Rectangle, c color.NRGBA)
	// Columns fills runs[i] in column x+i with an opaque colour.
	Columns(x int, runs []Run, c color.NRGBA)
	// Text draws a label whose baseline starts at the given point.
	Text(at image.Point, label *Label, c color.NRGBA)
}

// Stretches yields where each stretch of equal cells starts and ends, passing over the empty ones.
func Stretches[T comparable](cells []T, empty T) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from := 0; from < len(cells); {
			to := from + 1
			for to < len(cells) && cells[to] == cells[from] {
				to++
			}
			if cells[from] != empty && !yield(from, to) {
				return
			}
			from = to
		}
	}
}
