package sparks

import (
	"cmp"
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
	count func(Counts) uint64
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
			{"created", model.ToneConcurrent, func(c Counts) uint64 { return c.Created }},
			{"dud", model.ToneSpan, func(c Counts) uint64 { return c.Dud }},
			{"overflowed", model.ToneFailure, func(c Counts) uint64 { return c.Overflowed }},
		}},
		{"spark-conversion", "Spark conversion", true, []sparkLayer{
			{"converted", model.ToneEden, func(c Counts) uint64 { return c.Converted }},
			{"fizzled", model.ToneRunnable, func(c Counts) uint64 { return c.Fizzled }},
			{"GC'd", model.ToneHumongous, func(c Counts) uint64 { return c.Collected }},
		}},
		{"spark-pool", "Spark pool", false, nil},
	}
}

// TrackSources returns the charts that the log has data for. In a cheap log, the main ones are shown unasked.
func (s *Sparks) TrackSources(cheap bool) (sources []model.TrackSource) {
	if s.Counted() {
		for _, c := range sparkCharts() {
			sources = append(sources, model.TrackSource{
				ID: c.id, Title: c.title, Auto: cheap && c.shown, After: "heap", Build: s.sparkTracks(c),
			})
		}
	}
	if s.Runs != nil {
		sources = append(sources, model.TrackSource{
			ID: "spark-runs", Title: "Spark runs", Measurable: true, Build: s.sparkRunTracks,
		})
	}
	return sources
}

// maxSparkCharts bounds the charts for single capabilities that one query gives.
const maxSparkCharts = 256

// sparkTracks builds a chart of all capabilities together, or for the query "each" or "cap2" of single ones.
func (s *Sparks) sparkTracks(c sparkChart) func(context.Context, string) ([]model.Track, error) {
	return func(_ context.Context, query string) (tracks []model.Track, _ error) {
		if query == "" {
			return []model.Track{{ID: c.id, Title: c.title, Shape: c.draw(s.caps())}}, nil
		}
		for i, one := range s.caps() {
			if query == "each" && i < maxSparkCharts || query == one.Track {
				tracks = append(tracks, model.Track{
					ID: c.id + ":" + one.Track, Title: c.title, Note: one.Title, Shape: c.draw([]Capability{one}),
				})
			}
		}
		if tracks == nil {
			return nil, fmt.Errorf("no track %s:%s: after the colon comes a capability such as cap0, or each", c.id, query)
		}
		return tracks, nil
	}
}

func (c sparkChart) draw(caps []Capability) model.Chart {
	type change struct {
		at model.Time
		by float64
	}
	var changes []change
	var edges []model.Time
	for _, s := range caps {
		for i, sample := range s.History.samples.Between(0, s.History.samples.Len()) {
			changes = append(changes, change{sample.To, float64(sample.remaining) - float64(s.History.before(i).remaining)})
			edges = append(edges, sample.From, sample.To)
		}
	}
	if c.layers == nil && len(changes) == 0 {
		return model.Chart{Unit: model.UnitCount}
	}
	if c.layers == nil {
		slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(a.at, b.at) })
		pool := model.Layer{Name: "sparks in the pool", Tone: model.ToneOld, Style: model.Area, Series: &model.Series{}}
		var size float64
		for _, change := range changes {
			size += change.by
			pool.Series.Set(change.at, size)
		}
		return model.Chart{Unit: model.UnitCount, Layers: []model.Layer{pool}}
	}
	stack := c.rates(caps, edges)
	shape := model.Chart{Unit: model.UnitCountRate}
	for i, layer := range c.layers {
		shape.Layers = append(shape.Layers, model.Layer{
			Name: layer.name, Tone: layer.tone, Style: model.Stacked, Series: stack.Top(i, false),
		})
	}
	return shape
}

// rates gives each layer's rate from one edge to the next. Capabilities report a collection microseconds apart, so
// close edges count as one.
func (c sparkChart) rates(caps []Capability, edges []model.Time) *model.Stack {
	const shortest, mostSteps = 200 * model.Microsecond, 200_000
	stack := &model.Stack{}
	if len(edges) == 0 {
		return stack
	}
	slices.Sort(edges)
	from, end := edges[0], edges[len(edges)-1]
	step := max(shortest, (end-from)/model.Time(max(mostSteps/len(caps), 1)))
	rates := make([]float64, len(c.layers))
	var before Counts
	for _, to := range edges {
		if to == from || to-from < step && to != end {
			continue
		}
		var now Counts
		for _, s := range caps {
			now.Add(s.by(to))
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
