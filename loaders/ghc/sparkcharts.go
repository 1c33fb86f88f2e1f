package ghc

import (
	"context"
	"fmt"
	"math"
	"slices"

	"fermata/model"
)

// sparkLayer is one band of a spark chart.
type sparkLayer struct {
	name  string
	tone  model.Tone
	count func(sparkCounts) uint64
}

// sparkChart stacks the rates of its layers or, with none, draws the size of the pool.
type sparkChart struct {
	id, title string
	shown     bool
	layers    []sparkLayer
}

func sparkCharts() []sparkChart {
	return []sparkChart{
		{"spark-creation", "Spark creation", true, []sparkLayer{
			{"created", model.ToneOld, func(c sparkCounts) uint64 { return c.Created }},
			{"dud", model.ToneMuted, func(c sparkCounts) uint64 { return c.Dud }},
			{"overflowed", model.ToneFull, func(c sparkCounts) uint64 { return c.Overflowed }},
		}},
		{"spark-conversion", "Spark conversion", true, []sparkLayer{
			{"converted", model.ToneRunning, func(c sparkCounts) uint64 { return c.Converted }},
			{"fizzled", model.ToneRunnable, func(c sparkCounts) uint64 { return c.Fizzled }},
			{"GC'd", model.ToneHumongous, func(c sparkCounts) uint64 { return c.Collected }},
		}},
		{"spark-pool", "Spark pool", false, nil},
	}
}

// maxSparkCharts bounds the charts for single capabilities that one query gives.
const maxSparkCharts = 256

// sparkTracks builds a chart of all capabilities together, or for the query "each" or "cap2" of single ones.
func (s *snapshot) sparkTracks(c sparkChart) func(context.Context, string) ([]model.Track, error) {
	return func(_ context.Context, query string) (tracks []model.Track, _ error) {
		if query == "" {
			return []model.Track{{ID: c.id, Title: c.title, Shape: c.draw(s.caps)}}, nil
		}
		for i, one := range s.caps {
			if query == "each" && i < maxSparkCharts || query == one.trackID() {
				tracks = append(tracks, model.Track{ID: c.id + ":" + one.trackID(), Title: c.title, Note: one.title(), Shape: c.draw([]*stream{one})})
			}
		}
		if tracks == nil {
			return nil, fmt.Errorf("no track %s:%s: after the colon comes a capability such as cap0, or each", c.id, query)
		}
		return tracks, nil
	}
}

func (c sparkChart) draw(caps []*stream) model.Chart {
	samples := func(s *stream) *model.Column[sparkSample] { return &s.sparks.samples }
	pool, size := &model.Series{}, 0.0
	var edges []model.Time
	for s, at := range merged(caps, samples, func(s sparkSample) model.Time { return s.To }) {
		sample := s.sparks.samples.At(at)
		size += float64(sample.remaining) - float64(s.sparks.before(at).remaining)
		pool.Set(sample.To, size)
		edges = append(edges, sample.From, sample.To)
	}
	if c.layers == nil {
		return chart(model.UnitCount, model.Layer{Name: "sparks in the pool", Tone: model.ToneOld, Style: model.Area, Series: pool})
	}
	stack := c.rates(caps, edges)
	shape := model.Chart{Unit: model.UnitCountRate}
	for i, layer := range c.layers {
		shape.Layers = append(shape.Layers, model.Layer{Name: layer.name, Tone: layer.tone, Style: model.Stacked, Series: stack.Top(i, false)})
	}
	return shape
}

// rates gives each layer's rate from one edge to the next. Capabilities report a collection microseconds apart, so
// close edges count as one.
func (c sparkChart) rates(caps []*stream, edges []model.Time) *model.Stack {
	const shortest, mostSteps = 200 * model.Microsecond, 200_000
	stack := &model.Stack{}
	if len(edges) == 0 {
		return stack
	}
	slices.Sort(edges)
	from, end := edges[0], edges[len(edges)-1]
	step := max(shortest, (end-from)/model.Time(max(mostSteps/len(caps), 1)))
	rates := make([]float64, len(c.layers))
	var before sparkCounts
	for _, to := range edges {
		if to == from || to-from < step && to != end {
			continue
		}
		var now sparkCounts
		for _, s := range caps {
			now.add(s.sparksBy(to))
		}
		for i, layer := range c.layers {
			rates[i] = float64(layer.count(now.since(before))) / (to - from).Seconds()
		}
		stack.Append(from, rates...)
		from, before = to, now
	}
	for i := range rates {
		rates[i] = math.NaN()
	}
	stack.Append(end, rates...)
	return stack
}
