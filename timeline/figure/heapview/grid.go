package heapview

import (
	"image"
	"image/color"
	"math"
	"strconv"

	"fermata/model"
	"fermata/model/heapmap"
	"fermata/timeline/paint"
)

// tileGrid wraps a row of slots into an area. With more slots than pixels, neighbours share a cell.
type tileGrid struct {
	origin, pitch image.Point
	columns       int
	slots, share  int // in all, and to a cell
	gap, radius   int
}

func newTileGrid(c *paint.Canvas, area image.Rectangle, slots int) tileGrid {
	g := tileGrid{origin: area.Min, pitch: image.Pt(1, 1), columns: max(area.Dx(), 1), slots: slots}
	g.share = max(divideUp(slots, g.columns*max(area.Dy(), 1)), 1)
	cells, largest, best := max(divideUp(slots, g.share), 1), c.Px(160), 0.0
	halves := 3 // of its height that a cell may be wide
	if cells <= 256 {
		halves = 4
	}
	for columns := 1; columns <= min(cells, area.Dx()); columns++ {
		width, height := min(area.Dx()/columns, largest), min(area.Dy()/divideUp(cells, columns), largest)
		width, height = min(width, divideUp(height*halves, 2)), min(height, divideUp(width*5, 4))
		// Large cells first; then square ones, whole rows, and rows that start at round numbers.
		score := float64(width*height) * math.Pow(float64(min(width, height))/float64(max(width, height, 1)), 0.25)
		if cells%columns == 0 {
			score *= 1.25
		}
		if columns%8 == 0 {
			score *= 1.06
		}
		if score > best {
			best = score
			g.columns = columns
			g.pitch = image.Pt(width, height)
		}
	}
	switch side := min(g.pitch.X, g.pitch.Y); {
	case side >= c.Px(16):
		g.gap = c.Px(1.5 + float64(side)/c.Scale/40)
		if cells <= 1024 {
			g.radius = g.gap
		}
	case side >= 5:
		g.gap = max(min(c.Px(1), side/6), 1)
	}
	return g
}

func divideUp(a, b int) int { return (a + b - 1) / b }

func (g tileGrid) cells() int { return divideUp(g.slots, g.share) }

// bounds is the part of the area that the cells take.
func (g tileGrid) bounds() image.Rectangle {
	size := image.Pt(g.columns*g.pitch.X-g.gap, divideUp(g.cells(), g.columns)*g.pitch.Y-g.gap)
	return image.Rectangle{g.origin, g.origin.Add(size)}
}

func (g tileGrid) box(cell int) image.Rectangle {
	corner := g.origin.Add(image.Pt(cell%g.columns*g.pitch.X, cell/g.columns*g.pitch.Y))
	return image.Rectangle{corner, corner.Add(g.pitch).Sub(image.Pt(g.gap, g.gap))}
}

// shown returns the slot that a cell shows.
func (g tileGrid) shown(shades []tileShade, cell int) int {
	return highestShade(shades, cell*g.share, min((cell+1)*g.share, g.slots))
}

// highestShade returns the slot, from i up to j, with the highest shade.
func highestShade(shades []tileShade, i, j int) int {
	best := i
	for i++; i < j; i++ {
		if shades[i] > shades[best] {
			best = i
		}
	}
	return best
}

// cellAt returns the cell under a pixel.
func (g tileGrid) cellAt(at image.Point) (int, bool) {
	cell := (at.Y-g.origin.Y)/g.pitch.Y*g.columns + (at.X-g.origin.X)/g.pitch.X
	return cell, at.In(g.bounds()) && cell < g.cells()
}

// tilePainter paints one frame on a grid.
type tilePainter struct {
	*paint.Canvas
	grid    tileGrid
	frame   *frame
	colours *tileColours
	changed []bool // by slot; nil unless frames are compared
}

// dots reports whether cells are large enough to carry a mark. Otherwise the unchanged ones fade.
func (p *tilePainter) dots() bool { return min(p.grid.pitch.X, p.grid.pitch.Y) >= p.Px(9) }

func (p *tilePainter) paint() {
	g, f := p.grid, p.frame
	cells := g.cells()
	for cell := 0; cell < cells; {
		first, slot := cell, g.shown(f.shades, cell)
		for cell++; cell < cells && cell%g.columns != 0 && p.continues(slot, g.shown(f.shades, cell)); cell++ {
			slot = g.shown(f.shades, cell)
		}
		p.paintRun(first, cell-1, slot)
	}
	if g.gap > 0 {
		for cell := range cells {
			p.decorate(cell)
		}
	}
}

// continues reports whether two neighbouring slots are painted as one: they hold one object, or no gap parts them.
func (p *tilePainter) continues(slot, next int) bool {
	f := p.frame
	switch {
	case f.shades[slot] != f.shades[next] || p.changed != nil && !p.dots() && p.changed[slot] != p.changed[next]:
		return false
	case p.grid.gap == 0:
		return true
	}
	return f.marked(int(f.tiles[next]), heapmap.TileJoined)
}

// paintRun paints cells of one row and one shade. Only the last, which shows the given slot, may be partly full.
func (p *tilePainter) paintRun(first, last, slot int) {
	g, f := p.grid, p.frame
	shade, tile := f.shades[slot], int(f.tiles[slot])
	box := g.box(first)
	end := g.box(last)
	ink := p.colours[shade]
	box.Max.X = end.Max.X
	if g.gap > 0 && (last+1)%g.columns != 0 && f.marked(tile+1, heapmap.TileJoined) {
		box.Max.X += g.gap + g.radius
	}
	if p.changed != nil && !p.dots() {
		if !p.changed[slot] {
			ink = p.Wash(ink, 0.3)
		} else if shade <= shadeFree {
			ink = p.Tone(model.ToneMuted)
		}
	}
	switch fill := p.shownFill(slot); {
	case ink == p.Background:
		if shade == shadeAbsent && p.dots() {
			p.Outline(box, p.Grid)
		}
	case shade == shadeHollow && p.dots():
		p.Outline(box, p.colours[shadeFirst+shadeLevels/3])
	case fill < 1:
		p.block(box, p.Wash(ink, emptyWash))
		box.Max.X = end.Min.X + int(math.Round(fill*float64(end.Dx())))
		p.block(box, ink)
		if box.Dx() > 2*g.radius && end.Max.X-box.Max.X >= g.radius {
			p.Rect(image.Rect(box.Max.X-g.radius, box.Min.Y, box.Max.X, box.Max.Y), ink)
		}
	default:
		p.block(box, ink)
	}
}

// emptyWash is the strength of a tile's colour in the part of it that is empty.
const emptyWash = 0.42

// shownFill is how much of a cell gets its full colour. Only kinds are shown with their fill.
func (p *tilePainter) shownFill(slot int) float64 {
	if f := p.frame; f.stream == heapmap.KindStream && p.grid.gap > 0 && f.shades[slot] >= shadeFirst {
		return f.fill(int(f.tiles[slot]))
	}
	return 1
}

func (p *tilePainter) block(box image.Rectangle, ink color.NRGBA) {
	if p.grid.radius == 0 {
		p.Rect(box, ink)
	} else {
		p.Round(box, p.grid.radius, ink)
	}
}

// decorate adds a cell's boundary, number and mark of change. A grid with gaps has one slot to a cell.
func (p *tilePainter) decorate(slot int) {
	g, f := p.grid, p.frame
	tile := int(f.tiles[slot])
	if f.marked(tile, heapmap.TileSeparated) || slot > 0 && int(f.tiles[slot-1]) != tile-1 {
		box := g.box(slot)
		left := max(box.Min.X-g.gap, g.origin.X)
		p.Rect(image.Rect(left, box.Min.Y, left+g.gap, box.Max.Y), p.Ink)
	}
	numbered := g.pitch.X >= p.Px(44) && g.pitch.Y >= p.Px(40) && g.slots <= 1024 && f.shades[slot] != shadeBlank
	dotted := p.changed != nil && p.changed[slot] && p.dots()
	if !numbered && !dotted {
		return
	}
	box := g.box(slot)
	under := func(x int) color.NRGBA {
		if float64(x) > p.shownFill(slot)*float64(box.Dx()) {
			return p.Wash(p.colours[f.shades[slot]], emptyWash)
		}
		return p.colours[f.shades[slot]]
	}
	if numbered && !f.marked(tile, heapmap.TileJoined) {
		label := p.Fit(strconv.Itoa(tile), paint.Small, box.Dx()-p.Px(8))
		ground := under(p.Px(12))
		p.Write(label, box.Min.X+p.Px(6), box.Min.Y+p.Px(11), paint.Left, paint.Mix(ground, paint.InkOn(ground), 0.7))
	}
	if dotted {
		side := min(max(min(box.Dx(), box.Dy())*3/10, p.Px(3)), p.Px(10))
		corner := box.Min.Add(box.Size().Sub(image.Pt(side, side)).Div(2))
		p.Round(image.Rectangle{corner, corner.Add(image.Pt(side, side))}, side, paint.InkOn(under(box.Dx()/2)))
	}
}
