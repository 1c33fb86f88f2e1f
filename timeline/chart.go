package timeline

import (
	"image"
	"image/color"
	"math"
	"slices"

	"fermata/model"
	"fermata/timeline/paint"
)

// chart draws series. Each column shows their least and greatest values, so no peak is lost.
type chart struct {
	model.Chart               // with the layers that show
	all         []model.Layer // for the legend
}

func newChart(shape model.Chart, l look) chart {
	all := slices.Clone(shape.Layers)
	for i, layer := range all {
		all[i].Tone = l.colours.Tone(layer.Name, layer.Tone)
	}
	shape.Layers = l.shownLayers(all)
	return chart{shape, all}
}

func (c chart) size() sizing {
	if c.Major {
		return sizing{least: 72, ideal: 150, most: 520, gap: 14}
	}
	return sizing{least: 38, ideal: 68, most: 170, gap: 14}
}

func (c chart) keys() []paint.Key {
	if len(c.all) == 1 && c.all[0].Style != model.Stacked {
		return nil // the track's name says it
	}
	keys := make([]paint.Key, len(c.all))
	for i, layer := range c.all {
		keys[i] = paint.Key{Name: layer.Name, Tone: layer.Tone}
		if layer.Style == model.Line {
			keys[i].Mark = paint.Stroke
		}
	}
	return keys
}

// valueScale turns values into rows of pixels.
type valueScale struct{ low, high, bottom, perUnit float64 }

func (s valueScale) y(value float64) float32 {
	if value > s.high {
		value = s.high
	} else if value < s.low {
		value = s.low
	}
	return float32(s.bottom - (value-s.low)*s.perUnit)
}

func (c chart) paint(p *pass, area image.Rectangle) {
	var all model.Extremes[float64]
	end := p.frame.Scene.EndOf(p.row.Track)
	p.extremes = resized(p.extremes, len(c.Layers))
	paint.Parallel(len(c.Layers), func(_, i int) { // a heap's chart is more work than all other rows together
		p.extremes[i] = resized(p.extremes[i], p.columns())
		c.Layers[i].Series.Columns(p.edges, p.extremes[i])
	})
	for i := range c.Layers {
		past, _ := slices.BinarySearch(p.edges, end+1) // a last value holds for good, but not after its trace
		clear(p.extremes[i][min(past, p.columns()):])
		for _, e := range p.extremes[i] {
			if e.Known && !math.IsInf(e.Max-e.Min, 0) {
				all.Add(e.Min)
				all.Add(e.Max)
			}
		}
	}
	if !all.Known {
		p.HLine(area.Min.X, area.Max.X, area.Max.Y, p.Grid)
		return
	}
	if c.Unit == model.UnitShare {
		all.Add(1)
	}
	axis := p.paintValueAxis(area, c.Unit, all.Min, all.Max)
	scale := valueScale{axis.Low, axis.High, float64(area.Max.Y), float64(area.Dy()) / (axis.High - axis.Low)}
	for i, layer := range c.Layers {
		if layer.Style == model.Area {
			p.paintFill(area, scale, p.extremes[i], nil, p.Wash(p.Tone(layer.Tone), 0.3))
		}
	}
	for i, layer := range slices.Backward(c.Layers) {
		if layer.Style == model.Stacked {
			var below []model.Extremes[float64]
			if i > 0 && c.Layers[i-1].Style == model.Stacked {
				below = p.extremes[i-1]
			}
			p.paintFill(area, scale, p.extremes[i], below, p.Tone(layer.Tone))
		}
	}
	for i, layer := range c.Layers {
		if layer.Style != model.Stacked {
			p.paintLine(area, scale, p.extremes[i], layer.Tone)
		}
	}
}

func (p *pass) paintFill(area image.Rectangle, scale valueScale, tops, below []model.Extremes[float64], ink color.NRGBA) {
	runs, zero := p.Runs(len(tops)), scale.y(0)
	for x, e := range tops {
		switch {
		case !e.Known:
		case below == nil || !below[x].Known:
			runs[x] = paint.Run{Top: min(scale.y(e.Max), zero), Bottom: max(scale.y(e.Min), zero)}
		case e.Max > below[x].Max:
			runs[x] = paint.Run{Top: scale.y(e.Max), Bottom: min(float32(int(scale.y(below[x].Max))+1), zero)}
		}
	}
	p.Columns(area.Min.X, runs, ink)
}

// paintLine draws a series as a line. Where it swings within every column, the line would be a solid block, so there
// it becomes a pale envelope with both its edges drawn.
func (p *pass) paintLine(area image.Rectangle, scale valueScale, extremes []model.Extremes[float64], tone model.Tone) {
	half, tall := float32(0.7*p.Scale), float32(p.Px(5))
	spans := resized(p.spans, len(extremes))
	p.spans = spans
	for x, e := range extremes {
		spans[x] = (paint.Run{})
		if e.Known {
			spans[x] = paint.Run{Top: scale.y(e.Max) - half, Bottom: scale.y(e.Min) + half}
		}
	}
	inner := p.Runs(len(spans))
	for x := 2; x < len(spans)-2; x++ {
		hole := paint.Run{Top: max(spans[x-2].Top, spans[x-1].Top, spans[x].Top, spans[x+1].Top, spans[x+2].Top) + 2*half}
		hole.Bottom = min(spans[x-2].Bottom, spans[x-1].Bottom, spans[x].Bottom, spans[x+1].Bottom, spans[x+2].Bottom) - 2*half
		if hole.Bottom-hole.Top > tall {
			inner[x] = hole
		}
	}
	p.Columns(area.Min.X, spans, p.Tone(tone))
	p.Columns(area.Min.X, inner, p.Wash(p.Tone(tone), 0.45))
}

// extremesIn returns the least and the greatest value of a series in a range. Both are zero if it has none.
func extremesIn(series *model.Series, r model.Range) model.Extremes[float64] {
	var extremes [1]model.Extremes[float64]
	series.Columns([]model.Time{r.From, r.To}, extremes[:])
	return extremes[0]
}

// values reads each layer at the start of r, or gives its range if it changes within r. It gives each fact's tone.
func (c chart) values(r model.Range) (facts []model.Fact, tones []model.Tone) {
	below := 0.0
	for _, layer := range c.Layers {
		value, e := c.Unit.Of(layer.Series.At(r.From)), extremesIn(layer.Series, r)
		low, high := c.Unit.Of(e.Min), c.Unit.Of(e.Max)
		if layer.Style == model.Stacked && value.Unit == c.Unit {
			value.Number, below = value.Number-below, value.Number
		} else if layer.Style != model.Stacked && low.String() != high.String() {
			value = low.With("to " + high.String())
		}
		if value != (model.Value{}) {
			facts, tones = append(facts, model.Fact{Name: layer.Name, Value: value}), append(tones, layer.Tone)
		}
	}
	return facts, tones
}

func (c chart) probe(q query) Hit {
	facts, tones := c.values(q.column)
	if len(facts) == 0 {
		return Hit{}
	}
	hit := Hit{Tip: []string{q.title}, Details: describedBy(model.Section{Title: q.title, Facts: facts})}
	for i, fact := range slices.Backward(facts) {
		hit.addLine(fact.Name+"\t"+fact.Value.String(), tones[i])
	}
	return hit
}
