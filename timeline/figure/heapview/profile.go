package heapview

import (
	"image"

	"fermata/model"
	"fermata/model/heapmap"
	"fermata/timeline/paint"
)

// paintProfile draws a bar for each tile, in the order of their addresses. A stream of classes colours bars that
// are as high as their tiles are full. Where tiles share a column, the highest bar shows.
func paintProfile(c *paint.Canvas, area image.Rectangle, f *frame, colours *tileColours) Prober {
	stream, low, high := f.scale.stream, float64(f.scale.low), float64(f.scale.high)
	unit := stream.Unit
	if stream.Classes != nil || stream.Percent {
		unit, low, high = model.UnitShare, 0, 1
	}
	plot := image.Rectangle{area.Min.Add(image.Pt(0, c.Px(5))), area.Max.Sub(image.Pt(0, c.Px(tileRulerHeight)))}
	axis := paint.NewAxis(unit, low, high, c.StepsUp(plot.Dy()))
	plot.Min.X += axis.Gutter(c, plot.Dy())
	if plot.Empty() {
		return noHit
	}
	axis.PaintUp(c, plot)
	bars, gap := min(len(f.tiles), plot.Dx()), 0
	if plot.Dx() >= bars*c.Px(4) {
		gap = c.Px(1)
	}
	shown := make([]int, bars)
	for bar := range shown {
		height := -1.0
		for slot := bar * len(f.tiles) / bars; slot < (bar+1)*len(f.tiles)/bars; slot++ {
			if candidate := f.barHeight(slot); candidate > height {
				shown[bar], height = slot, candidate
			}
		}
		if shade := f.shades[shown[bar]]; shade >= shadeFree {
			top := min(axis.Y(low+min(height, 1)*(high-low), plot), plot.Max.Y-c.Px(2))
			left, right := plot.Min.X+bar*plot.Dx()/bars, plot.Min.X+(bar+1)*plot.Dx()/bars
			if !f.marked(int(f.tiles[shown[bar]])+1, heapmap.TileJoined) {
				right -= gap
			}
			c.Rect(image.Rect(left, top, right, plot.Max.Y), colours[shade])
		}
	}
	tileRuler(c, plot, f.tiles)
	return func(at image.Point) Hit {
		if !at.In(plot) {
			return Hit{}
		}
		return f.hit(int(f.tiles[shown[partAt(at.X-plot.Min.X, plot.Dx(), bars)]]))
	}
}

// partAt returns which part holds a pixel, when part i of a length starts at i*length/parts.
func partAt(pixel, length, parts int) int { return ((pixel+1)*parts - 1) / length }

// barHeight is 1 at the top of the scale.
func (f *frame) barHeight(slot int) float64 {
	switch tile := int(f.tiles[slot]); {
	case f.shades[slot] < shadeHollow:
		return 0
	case f.scale.stream.Classes != nil:
		return f.fill(tile)
	default:
		return f.scale.fraction(f.values[tile], heapmap.TileValue(f.wholes, tile))
	}
}
