package picture

import (
	"image"
	"math"
	"strconv"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"

	"fermata/timeline/paint"
)

// pen traces filled shapes for a vector format. Its y grows downwards.
type pen interface {
	move(x, y float32)
	line(x, y float32)
	curve(x1, y1, x2, y2, x, y float32)
}

func traceRect(p pen, r image.Rectangle) {
	left := float32(r.Min.X)
	top := float32(r.Min.Y)
	right := float32(r.Max.X)
	bottom := float32(r.Max.Y)
	p.move(left, top)
	p.line(right, top)
	p.line(right, bottom)
	p.line(left, bottom)
}

// traceColumns makes one stepped outline of each stretch of columns, which is smaller than a rectangle for each and
// shows no seams when a viewer scales it.
func traceColumns(p pen, x int, runs []paint.Run, height int) {
	clip := func(y float32) float32 { return min(max(y, 0), float32(height)) }
	top := func(i int) float32 { return clip(runs[i].Top) }
	bottom := func(i int) float32 { return clip(runs[i].Bottom) }
	for end := 0; end < len(runs); end++ {
		start := end
		for end < len(runs) && top(end) < bottom(end) {
			end++
		}
		if start == end {
			continue
		}
		p.move(float32(x+start), top(start))
		for i := start + 1; i < end; i++ {
			if top(i) != top(i-1) {
				p.line(float32(x+i), top(i-1))
				p.line(float32(x+i), top(i))
			}
		}
		p.line(float32(x+end), top(end-1))
		p.line(float32(x+end), bottom(end-1))
		for i := end - 1; i > start; i-- {
			if bottom(i) != bottom(i-1) {
				p.line(float32(x+i), bottom(i))
				p.line(float32(x+i), bottom(i-1))
			}
		}
		p.line(float32(x+start), bottom(start))
	}
}

// traceGlyph outlines a glyph whose origin is at x, y. One that is a bitmap, such as an emoji, is left out.
func traceGlyph(p pen, glyph paint.Glyph, x, y float32) {
	outline, _ := glyph.Face.GlyphData(glyph.ID).(font.GlyphOutline)
	scale := float32(glyph.Size) / float32(glyph.Face.Upem())
	var last font.SegmentPoint
	for _, segment := range outline.Segments {
		points := segment.ArgsSlice()
		for i, point := range points {
			points[i] = font.SegmentPoint{X: x + point.X*scale, Y: y - point.Y*scale}
		}
		first, end := points[0], points[len(points)-1]
		switch {
		case segment.Op == opentype.SegmentOpMoveTo:
			p.move(end.X, end.Y)
		case len(points) == 1:
			p.line(end.X, end.Y)
		case len(points) == 2: // PDF has cubic curves only
			p.curve((last.X+2*first.X)/3, (last.Y+2*first.Y)/3, (end.X+2*first.X)/3, (end.Y+2*first.Y)/3, end.X, end.Y)
		default:
			p.curve(first.X, first.Y, points[1].X, points[1].Y, end.X, end.Y)
		}
		last = end
	}
}

// appendNumbers writes coordinates to a hundredth of a pixel, with spaces between them.
func appendNumbers(text []byte, numbers ...float32) []byte {
	for i, number := range numbers {
		if i > 0 {
			text = append(text, ' ')
		}
		text = strconv.AppendFloat(text, math.Round(float64(number)*100)/100, 'f', -1, 64)
	}
	return text
}
