package jvm

import (
	"context"
	"math"
	"strconv"
	"strings"

	"fermata/model"
)

// trackSources offers the charts that are not shown by default. They are built from the collections when asked for.
func (v *view) trackSources() []model.TrackSource {
	var sources []model.TrackSource
	add := func(wanted bool, id, title, after string, shape func() model.Shape) {
		if wanted {
			build := func(context.Context, string) ([]model.Track, error) {
				return []model.Track{{ID: id, Title: title, Shape: shape()}}, nil
			}
			sources = append(sources, model.TrackSource{ID: id, Title: title, After: after, Build: build})
		}
	}
	rates := v.timed && v.hasSizes()
	add(v.holds&holdsMetaspace != 0, "metaspace", "Metaspace", "heap", v.metaspaceChart)
	add(rates, "allocation", "Allocation rate", "heap", func() model.Shape {
		return v.rateChart(strings.TrimSpace("allocated "+v.allocationCaveat()), model.ToneEden, func(c *collection) float32 { return c.allocated })
	})
	add(rates && v.holds&holdsSpaces != 0, "promotion", "Promotion rate", "heap", func() model.Shape {
		return v.rateChart("promoted", model.ToneOld, (*collection).promoted)
	})
	add(v.holds&holdsSpaces != 0, "generations", "Generation sizes", "heap", v.generationChart)
	add(v.ages.Len() > 0, "ages", "Survivors by age", "heap", v.ageChart)
	add(v.holds&holdsThreshold != 0, "tenuring", "Tenuring threshold", "heap", v.thresholdChart)
	add(v.holds&holdsCPU != 0, "cpu", "CPU time of pauses", "pauses", v.cpuChart)
	add(v.safepoints.len() > 0, "reach", "Time to safepoint", "safepoints", v.reachChart)
	return sources
}

// line charts one figure of each collection that has it, at the collection's end.
func (v *view) line(name string, tone model.Tone, style model.LayerStyle, figure func(*collection) float32) model.Layer {
	series := &model.Series{Linear: true}
	for i := range v.runs {
		for c := range v.in(v.runRange(i)) {
			if value := figure(c); known(value) {
				series.Append(c.span().To, float64(value))
			}
		}
		series.Append(v.runs[i].To, math.NaN())
	}
	return model.Layer{Name: name, Tone: tone, Style: style, Series: series}
}

// ofDetail adapts a figure of the details to collections that may have none.
func ofDetail(figure func(*detail) float32) func(*collection) float32 {
	return func(c *collection) float32 {
		if c.detail == nil {
			return unknown()
		}
		return figure(c.detail)
	}
}

func (v *view) metaspaceChart() model.Shape {
	used := v.line("metaspace", model.ToneLive, model.Area, ofDetail(func(d *detail) float32 { return d.spaces[spaceMeta].after }))
	used.Series.Linear = false // a legacy log gives it only at Full GCs
	return model.Chart{Unit: model.UnitBytes, Layers: []model.Layer{used}}
}

func (v *view) generationChart() model.Shape {
	old := func(c *collection) float32 {
		if c.detail == nil {
			return unknown()
		}
		if capacity := c.detail.spaces[spaceOld].capacity; known(capacity) {
			return capacity
		}
		return c.heap.capacity - c.detail.youngCapacity()
	}
	return model.Chart{Unit: model.UnitBytes, Layers: []model.Layer{
		v.line("room for old", model.ToneOld, model.Line, old),
		v.line("room for young", model.ToneEden, model.Line, ofDetail((*detail).youngCapacity)),
	}}
}

// youngCapacity is the room for eden and the survivors until the next collection.
func (d *detail) youngCapacity() float32 {
	eden, survivor := d.spaces[spaceEden], d.spaces[spaceSurvivor]
	switch {
	case known(survivor.capacity):
		return eden.capacity + survivor.capacity
	case known(d.spaces[spaceOld].capacity): // Serial, Parallel and CMS give the two together
		return eden.capacity
	}
	return eden.capacity + survivor.after
}

// rateChart spreads amounts over the time in which they came about. Stamps are too coarse for very short times, so
// those are joined.
func (v *view) rateChart(name string, tone model.Tone, amount func(*collection) float32) model.Shape {
	const shortest = 20 * model.Millisecond
	series := &model.Series{}
	for i := range v.runs {
		run := &v.runs[i]
		from, sum := model.Time(-1), 0.0
		if run.whole {
			from = run.From
		}
		for c := range v.in(v.runRange(i)) {
			switch bytes, to := amount(c), c.span().To; {
			case from < 0:
				from = to
			case !known(bytes):
			case to-from < shortest:
				sum += float64(bytes)
			default:
				series.Append(from, (sum+float64(bytes))/(to-from).Seconds())
				from, sum = to, 0
			}
		}
		series.Append(max(from, run.From), math.NaN())
	}
	return model.Chart{Unit: model.UnitByteRate, Layers: []model.Layer{{Name: name, Tone: tone, Style: model.Area, Series: series}}}
}

func (v *view) ageChart() model.Shape {
	var stack model.Stack
	var sizes [maxAge]float64
	oldest := 0
	for c := range v.in(model.Everything()) {
		if d := c.detail; d != nil && (d.ages > 0 || known(d.desiredSurvivors)) {
			clear(sizes[:])
			for age := range int(d.ages) {
				sizes[age] = float64(v.ages.At(d.firstAge + age))
			}
			stack.Append(c.span().To, sizes[:]...)
			oldest = max(oldest, int(d.ages))
		}
	}
	chart := model.Chart{Unit: model.UnitBytes}
	for age := range oldest {
		layer := model.Layer{Name: "age " + strconv.Itoa(age+1), Tone: model.Category(age), Style: model.Stacked, Series: stack.Top(age, false)}
		chart.Layers = append(chart.Layers, layer)
	}
	return chart
}

func (v *view) thresholdChart() model.Shape {
	layer := v.line("threshold", model.ToneSurvivor, model.Line, ofDetail(func(d *detail) float32 {
		if !known(d.desiredSurvivors) {
			return unknown()
		}
		return float32(d.threshold)
	}))
	layer.Series.Linear = false
	return model.Chart{Unit: model.UnitCount, Layers: []model.Layer{layer}}
}

func (v *view) cpuChart() model.Shape {
	const second = float32(model.Second)
	return model.Chart{Unit: model.UnitDuration, Layers: []model.Layer{
		v.line("user", model.ToneRunning, model.Line, ofDetail(func(d *detail) float32 { return d.user * second })),
		v.line("system", model.ToneBlocked, model.Line, ofDetail(func(d *detail) float32 { return d.system * second })),
		v.line("real", model.ToneLive, model.Line, ofDetail(func(d *detail) float32 { return d.real * second })),
	}}
}

func (v *view) reachChart() model.Shape {
	var reaches []model.Interval
	for _, row := range v.safepoints.filled() {
		for _, stop := range row.In(model.Everything()) {
			if stop.Ref >= 0 {
				stop.To = stop.From + model.Time(stop.Ref)
				reaches = append(reaches, stop)
			}
		}
	}
	return model.Pauses{Intervals: model.NewIntervals(v.safepoints[0].Kinds, reaches)}
}
