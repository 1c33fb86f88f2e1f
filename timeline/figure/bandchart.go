package figure

import (
	"image"
	"image/color"
	"math"
	"slices"

	"fermata/model"
	"fermata/timeline/paint"
)

// bandPlot is a chart of bands at some size.
type bandPlot struct {
	*Bands
	plot  image.Rectangle
	up    paint.Axis
	times []model.Time
	tops  [][]float64 // the y of each layer at each edge of a column
}

// Paint implements Figure.
func (f *Bands) Paint(canvas *paint.Canvas, area image.Rectangle) Prober {
	c := &pass{Canvas: canvas}
	c.paintPanel(f, area)
	return c.probe
}

func (f *Bands) paint(c *pass, area image.Rectangle) {
	if len(f.layers) == 0 {
		paintMessage(c, area, "No band is left to plot")
		return
	}
	room := image.Rect(area.Min.X+c.Px(2), area.Min.Y+c.Px(10), area.Max.X-c.Px(8), area.Max.Y)
	if !f.Bare {
		room = f.paintLegend(c, paintHeading(c, area, "Live data", f.note(), nil))
	}
	p := &bandPlot{Bands: f, up: f.scaleUp(), times: f.listing.Times[f.listing.From:f.listing.To]}
	p.plot = room
	p.plot.Max.Y -= c.Px(axisHeight)
	p.plot.Min.X += p.up.Gutter(c.Canvas, p.plot.Dy())
	if p.plot.Empty() {
		return
	}
	p.up.PaintUp(c.Canvas, p.plot)
	p.paintTimes(c, room)
	p.layOut()
	if f.chart == lineChart {
		p.paintLines(c)
	} else {
		p.paintStack(c)
	}
	c.answer(p.plot, p.probe)
}

func (f *Bands) note() string {
	l := f.listing
	note := model.Counted(f.shown, f.by.String()) + " in " + model.Counted(l.To-l.From, "sample")
	if l.Breakdown != "" {
		note = l.Breakdown + " · " + note
	}
	if f.Set[FilterKey] != "" {
		note += " · only names that hold “" + f.Set[FilterKey] + "”"
	}
	if f.shown < len(l.Rows) {
		note += " · " + model.Count(len(l.Rows)-f.shown).String() + " hidden"
	}
	return note
}

// paintLegend names every layer below the chart, and returns the room that is left.
func (f *Bands) paintLegend(c *pass, room image.Rectangle) image.Rectangle {
	keys := make([]paint.Key, len(f.layers))
	for i, layer := range f.layers {
		keys[i] = paint.Key{Name: layer.name, Tone: layer.tone}
	}
	placed, bottom := placeLegend(c, keys, room)
	for _, key := range placed {
		c.PaintKey(key, image.Pt(0, room.Max.Y-bottom), false)
	}
	room.Max.Y -= bottom - room.Min.Y
	return room
}

func (f *Bands) scaleUp() paint.Axis {
	if f.chart == normalisedChart {
		return paint.Axis{Unit: model.UnitShare, High: 1}
	}
	high := slices.Max(f.totals)
	if f.chart == lineChart {
		high = 0
		for _, layer := range f.layers {
			high = max(high, slices.Max(layer.sizes))
		}
	}
	return paint.Axis{Unit: model.UnitBytes, High: max(1.04*high, 8)}
}

func (p *bandPlot) length() model.Time { return p.times[len(p.times)-1] - p.times[0] }

func (p *bandPlot) timeAt(column int) model.Time {
	return p.times[0] + model.Time(float64(p.length())*float64(column)/float64(p.plot.Dx()))
}

func (p *bandPlot) paintTimes(c *pass, room image.Rectangle) {
	row := &labelRow{left: room.Min.X, right: room.Max.X + c.Px(6), y: p.plot.Max.Y + c.Px(13)}
	format := p.timeFormat()
	if p.length() == 0 {
		row.put(c, format.Format(model.Instant(p.times[0])), (p.plot.Min.X+p.plot.Max.X)/2, c.Faint)
		return
	}
	across := paint.Axis{Low: float64(p.times[0]), High: float64(p.times[0] + p.length())}
	steps := max(p.plot.Dx()/c.Px(80), 1)
	step := max(model.Time(paint.RoundStep(model.UnitDuration, float64(p.length())/float64(steps))), 1)
	at := format.NextRound(p.times[0], step)
	for ; steps >= 0 && at <= p.times[0]+p.length(); steps-- {
		x := across.X(float64(at), p.plot)
		c.VLine(x, p.plot.Max.Y, p.plot.Max.Y+c.Px(4), c.Border)
		row.put(c, format.Label(at, step), x, c.Faint)
		at += step
	}
}

// layOut works out the heights. Between censuses they go straight. Where several share a column, the one with the
// most in it stands for them in a stack, and a line takes its own highest, so that no peak is lost.
func (p *bandPlot) layOut() {
	edges := p.plot.Dx() + 1
	p.tops = make([][]float64, len(p.layers))
	for i := range p.tops {
		p.tops[i] = make([]float64, edges)
	}
	next := 0
	for edge := range edges {
		at, from := p.timeAt(edge), next
		for next < len(p.times) && (p.times[next] <= at || edge == edges-1) {
			next++
		}
		a, b, part := max(next-1, 0), min(next, len(p.times)-1), 0.0
		if next > from {
			a = from + slices.Index(p.totals[from:next], slices.Max(p.totals[from:next]))
		} else if b > a {
			part = float64(at-p.times[a]) / float64(p.times[b]-p.times[a])
		}
		between := func(sizes []float64) float64 { return sizes[a] + (sizes[b]-sizes[a])*part }
		whole, top := 1.0, 0.0
		if p.chart == normalisedChart {
			whole = max(between(p.totals), 1)
		}
		for i, layer := range p.layers {
			switch {
			case p.chart != lineChart:
				top += between(layer.sizes) / whole
			case next > from:
				top = slices.Max(layer.sizes[from:next])
			default:
				top = between(layer.sizes)
			}
			p.tops[i][edge] = float64(p.plot.Max.Y) - top/p.up.High*float64(p.plot.Dy())
		}
	}
}

// ink is pale for the other layers while one is picked.
func (p *bandPlot) ink(c *pass, layer bandLayer) color.NRGBA {
	if !layer.picked && slices.ContainsFunc(p.layers, func(other bandLayer) bool { return other.picked }) {
		return c.Wash(c.Tone(layer.tone), 0.35)
	}
	return c.Tone(layer.tone)
}

func (p *bandPlot) paintLines(c *pass) {
	for _, picked := range []bool{false, true} {
		for i, layer := range slices.Backward(p.layers) {
			if layer.picked == picked {
				paintCurve(c, p.plot.Min.X, p.tops[i], p.ink(c, layer))
			}
		}
	}
}

func (p *bandPlot) bottom(layer, edge int) float64 {
	if layer == 0 {
		return float64(p.plot.Max.Y)
	}
	return p.tops[layer-1][edge]
}

// paintStack goes from the top down, and runs each layer a little into the next, so that no seam shows.
func (p *bandPlot) paintStack(c *pass) {
	for i, layer := range slices.Backward(p.layers) {
		runs := c.Runs(p.plot.Dx())
		for x := range runs {
			runs[x] = paint.Run{Top: float32(p.tops[i][x]), Bottom: float32(math.Ceil(p.bottom(i, x)))}
		}
		c.Columns(p.plot.Min.X, runs, p.ink(c, layer))
	}
	for i := range p.layers {
		p.paintName(c, i)
	}
}

// paintName writes a layer's name inside it, where it has most room, if it has enough anywhere.
func (p *bandPlot) paintName(c *pass, i int) {
	label := c.FitMiddle(p.layers[i].name, paint.Small, min(c.Px(260), p.plot.Dx()/2))
	if label == nil {
		return
	}
	var best image.Point
	most, margin := float64(c.Px(12)), c.Px(6)
	for left := margin; left+label.Width+margin < p.plot.Dx(); left += c.Px(24) {
		top, bottom := 0.0, math.Inf(1)
		for x := left; x <= left+label.Width && bottom-top > most; x += 2 {
			top, bottom = max(top, p.tops[i][x]), min(bottom, p.bottom(i, x))
		}
		if bottom-top > most {
			best, most = image.Pt(p.plot.Min.X+left, int(top+bottom)/2), bottom-top
		}
	}
	if best != (image.Point{}) {
		c.Write(label, best.X, best.Y, paint.Left, paint.InkOn(p.ink(c, p.layers[i])))
	}
}

// layerAt returns the layer that holds a pixel or, among lines, the nearest. It is -1 if there is none.
func (p *bandPlot) layerAt(column int, y float64) int {
	if p.chart != lineChart {
		return slices.IndexFunc(p.tops, func(tops []float64) bool { return tops[column] <= y })
	}
	nearest := 0
	for i, tops := range p.tops {
		if math.Abs(tops[column]-y) < math.Abs(p.tops[nearest][column]-y) {
			nearest = i
		}
	}
	return nearest
}

func (p *bandPlot) probe(at image.Point) Hit {
	column := at.X - p.plot.Min.X
	index := p.layerAt(column, float64(at.Y)+0.5)
	if index < 0 {
		return Hit{}
	}
	layer, pointed := p.layers[index], p.timeAt(column)
	census, _ := slices.BinarySearch(p.times, pointed)
	census = min(census, len(p.times)-1)
	if census > 0 && pointed-p.times[census-1] < p.times[census]-pointed {
		census--
	}
	size, when := layer.sizes[census], p.times[census]
	heap := p.listing.Totals[p.listing.From+census]
	hit := Hit{Swatches: map[int]model.Tone{0: layer.tone}, Place: &model.Range{From: when, To: when}, Tip: []string{
		layer.name,
		model.Bytes(size).String() + " at " + p.timeFormat().Label(when, max(p.length()/1000, 1)),
		model.Share(size, heap).String() + " of all " + model.Bytes(heap).String(),
	}}
	hit.Set = map[string]string{PickKey: layer.name}
	if layer.tone == model.ToneOthers || layer.picked {
		hit.Set[PickKey] = ""
	}
	return hit
}
