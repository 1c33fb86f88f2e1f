package hotspot

import (
	"context"
	"math"
	"strconv"
	"strings"

	"fermata/model"
)

// trackSources offers the charts that are not shown by default. They are built from the collections when asked for.
func (v *View) trackSources() []model.TrackSource {
	var sources []model.TrackSource
	add := func(wanted bool, id, title, after string, shape func() model.Shape) {
		if wanted {
			build := func(context.Context, string) ([]model.Track, error) {
				return []model.Track{{ID: id, Title: title, Shape: shape()}}, nil
			}
			sources = append(sources, model.TrackSource{ID: id, Title: title, After: after, Build: build})
		}
	}
	rates := v.Timed && v.hasSizes()
	add(v.Holds&holdsMetaspace != 0, "metaspace", "Metaspace", "heap", v.metaspaceChart)
	add(rates, "allocation", "Allocation rate", "heap", func() model.Shape {
		return v.rateChart(strings.TrimSpace("allocated "+v.allocationCaveat()), model.ToneEden,
			func(c *Collection) float32 { return c.allocated })
	})
	add(rates && v.Holds&HoldsSpaces != 0, "promotion", "Promotion rate", "heap", func() model.Shape {
		return v.rateChart("promoted", model.ToneOld, (*Collection).Promoted)
	})
	add(v.Holds&HoldsSpaces != 0, "generations", "Generation sizes", "heap", v.generationChart)
	add(v.Ages.Len() > 0, "ages", "Survivors by age", "heap", v.ageChart)
	add(v.Holds&holdsThreshold != 0, "tenuring", "Tenuring threshold", "heap", v.thresholdChart)
	add(v.Holds&HoldsCPU != 0, "cpu", "CPU time of pauses", "pauses", v.cpuChart)
	add(v.Safepoints.Len() > 0, "reach", "Time to safepoint", "safepoints", v.reachChart)
	return sources
}

// line charts one figure of each collection that has it, at the collection's end.
func (v *View) line(name string, tone model.Tone, style model.LayerStyle, figure func(*Collection) float32) model.Layer {
	series := &model.Series{Linear: true}
	for i := range v.Runs {
		for c := range v.In(v.RunRange(i)) {
			if value := figure(c); Known(value) {
				series.Append(c.Span().To, float64(value))
			}
		}
		series.Append(v.Runs[i].To, math.NaN())
	}
	return model.Layer{Name: name, Tone: tone, Style: style, Series: series}
}

func (v *View) metaspaceChart() model.Shape {
	used := v.line("metaspace", model.ToneLive, model.Area,
		func(c *Collection) float32 { return c.Detail.Spaces[SpaceMeta].After })
	used.Series.Linear = false // a legacy log gives it only at Full GCs
	return model.Chart{Unit: model.UnitBytes, Layers: []model.Layer{used}}
}

func (v *View) generationChart() model.Shape {
	young := func(c *Collection) float32 { return c.Detail.youngCapacity() }
	old := func(c *Collection) float32 {
		if capacity := c.Detail.Spaces[SpaceOld].Capacity; Known(capacity) {
			return capacity
		}
		return c.Heap.Capacity - young(c)
	}
	return model.Chart{Unit: model.UnitBytes, Layers: []model.Layer{
		v.line("room for old", model.ToneOld, model.Line, old),
		v.line("room for young", model.ToneEden, model.Line, young),
	}}
}

// youngCapacity is the room for eden and the survivors until the next collection.
func (d *Detail) youngCapacity() float32 {
	eden := d.Spaces[SpaceEden]
	survivor := d.Spaces[SpaceSurvivor]
	switch {
	case Known(survivor.Capacity):
		return eden.Capacity + survivor.Capacity
	case Known(d.Spaces[SpaceOld].Capacity): // Serial, Parallel and CMS give the two together
		return eden.Capacity
	}
	return eden.Capacity + survivor.After
}

// rateChart spreads amounts over the time in which they came about. Stamps are too coarse for very short times, so
// those are joined.
func (v *View) rateChart(name string, tone model.Tone, amount func(*Collection) float32) model.Shape {
	const shortest = 20 * model.Millisecond
	series := &model.Series{}
	for i := range v.Runs {
		run := &v.Runs[i]
		from, sum := model.Time(-1), 0.0
		if run.HasStart {
			from = run.From
		}
		for c := range v.In(v.RunRange(i)) {
			switch bytes, to := amount(c), c.Span().To; {
			case from < 0:
				from = to
			case !Known(bytes):
			case to-from < shortest:
				sum += float64(bytes)
			default:
				series.Append(from, (sum+float64(bytes))/(to-from).Seconds())
				from, sum = to, 0
			}
		}
		series.Append(max(from, run.From), math.NaN())
	}
	return model.Chart{
		Unit: model.UnitByteRate, Layers: []model.Layer{{Name: name, Tone: tone, Style: model.Area, Series: series}},
	}
}

func (v *View) ageChart() model.Shape {
	var stack model.Stack
	var sizes [MaxAge]float64
	oldest := 0
	for c := range v.In(model.Everything()) {
		if d := c.Detail; d.ageCount > 0 || Known(d.DesiredSurvivors) {
			clear(sizes[:])
			for age := range int(d.ageCount) {
				sizes[age] = float64(v.Ages.At(d.firstAge + age))
			}
			stack.Append(c.Span().To, sizes[:]...)
			oldest = max(oldest, int(d.ageCount))
		}
	}
	chart := model.Chart{Unit: model.UnitBytes}
	for age := range oldest {
		layer := model.Layer{
			Name: "age " + strconv.Itoa(age+1), Tone: model.Category(age), Style: model.Stacked,
			Series: stack.Top(age, false),
		}
		chart.Layers = append(chart.Layers, layer)
	}
	return chart
}

func (v *View) thresholdChart() model.Shape {
	layer := v.line("threshold", model.ToneSurvivor, model.Line, func(c *Collection) float32 {
		if !Known(c.Detail.DesiredSurvivors) {
			return Unknown()
		}
		return float32(c.Detail.Threshold)
	})
	layer.Series.Linear = false
	return model.Chart{Unit: model.UnitCount, Layers: []model.Layer{layer}}
}

func (v *View) cpuChart() model.Shape {
	line := func(name string, tone model.Tone, seconds func(*Detail) float32) model.Layer {
		return v.line(name, tone, model.Line, func(c *Collection) float32 { return seconds(c.Detail) * 1e9 })
	}
	return model.Chart{Unit: model.UnitDuration, Layers: []model.Layer{
		line("user", model.ToneRunning, func(d *Detail) float32 { return d.User }),
		line("system", model.ToneBlocked, func(d *Detail) float32 { return d.System }),
		line("real", model.ToneLive, func(d *Detail) float32 { return d.Real }),
	}}
}

func (v *View) reachChart() model.Shape {
	var reaches []model.Interval
	for _, row := range v.Safepoints.Filled() {
		for _, stop := range row.In(model.Everything()) {
			if stop.Ref >= 0 {
				stop.To = stop.From + model.Time(stop.Ref)
				reaches = append(reaches, stop)
			}
		}
	}
	return model.Pauses{Intervals: model.NewIntervals(v.Safepoints[0].Kinds, reaches)}
}
