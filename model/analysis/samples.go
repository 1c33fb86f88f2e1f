package analysis

import (
	"cmp"
	"math"
	"slices"

	"fermata/model"
)

// piece is a series from one sample to the next: a straight line, or a gap if either end is NaN.
type piece struct {
	model.Range
	first, last float64
}

// pieceAt returns the piece that starts at sample i. The last of a series of steps lasts until the given end.
func pieceAt(series *model.Series, i int, end model.Time) piece {
	at, value := series.Sample(i)
	p := piece{model.Range{From: at, To: at}, value, value}
	switch {
	case i+1 < series.Len() && series.Linear:
		p.To, p.last = series.Sample(i + 1)
	case i+1 < series.Len():
		p.To, _ = series.Sample(i + 1)
	case !series.Linear:
		p.To = max(end, at)
	}
	return p
}

func (p piece) at(t model.Time) float64 {
	if t == p.From || p.first == p.last {
		return p.first
	}
	return p.first + (p.last-p.first)*float64(t-p.From)/float64(p.Length())
}

func finite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }

// mapped copies a series, changing each sample.
func mapped(series *model.Series, change func(i int, at model.Time, value float64) (model.Time, float64)) *model.Series {
	changed := &model.Series{Linear: series.Linear}
	for i := range series.Len() {
		at, value := series.Sample(i)
		changed.Append(change(i, at, value))
	}
	return changed
}

func (c call) durations() (stream, error) {
	ranges := make([]model.Range, c.list.Len())
	for i := range ranges {
		ranges[i] = c.list.At(i).Range
	}
	slices.SortStableFunc(ranges, func(a, b model.Range) int { return cmp.Compare(a.To, b.To) })
	c.list = nil
	c.series = &model.Series{}
	c.unit = model.UnitDuration
	c.name = c.name + " time"
	for _, r := range ranges {
		c.series.Append(r.To, float64(r.Length()))
	}
	return c.stream, nil
}

// sum starts from zero at the start of the axis, so that the rate of a sum accounts for its first sample too.
func (c call) sum() (stream, error) {
	sums, total := &model.Series{}, 0.0
	sums.Append(0, 0)
	for i := range c.series.Len() {
		if at, value := c.series.Sample(i); finite(value) {
			total += value
			sums.Append(at, total)
		}
	}
	c.series, c.name = sums, c.name+" total"
	return c.stream, nil
}

func (c call) growth() (stream, error) {
	total, previous := 0.0, math.NaN()
	c.name += " growth"
	c.series = mapped(c.series, func(_ int, at model.Time, value float64) (model.Time, float64) {
		if rise := value - previous; rise > 0 && finite(rise) {
			total += rise
		}
		previous = value
		if math.IsNaN(value) {
			return at, value
		}
		return at, total
	})
	return c.stream, nil
}

// rate spreads each change over the time since the sample before. Samples of one instant count as the last of them,
// so nothing is lost where a snip has brought several together.
func (c call) rate() (stream, error) {
	perNanosecond := float64(model.Second)
	switch c.unit {
	case model.UnitDuration:
		c.unit, perNanosecond = model.UnitShare, 1
	case model.UnitBytes:
		c.unit = model.UnitByteRate
	case model.UnitCount, model.UnitNumber:
		c.unit = model.UnitCountRate
	default:
		c.unit = model.UnitNumber
	}
	rates := &model.Series{}
	from := model.Time(0)
	before := math.NaN()
	for i := range c.series.Len() {
		at, value := c.series.Sample(i)
		if p := pieceAt(c.series, i, at); i+1 < c.series.Len() && p.Length() == 0 && !math.IsNaN(before) {
			if _, next := c.series.Sample(i + 1); !math.IsNaN(next) {
				continue
			}
		}
		if i > 0 && at > from {
			rates.Append(from, (value-before)/float64(at-from)*perNanosecond)
		} else if finite(before) && finite(value) {
			continue
		}
		from, before = at, value
	}
	rates.Append(from, math.NaN())
	c.series = rates
	return c.stream, nil
}

// integrator sums a series over time, up to instants that never go back.
type integrator struct {
	series *model.Series
	end    model.Time
	next   int // the piece in hand
	area   float64
	known  model.Time
}

// upTo returns the area under the series before t, and how much of that time is not a gap.
func (g *integrator) upTo(t model.Time) (area float64, known model.Time) {
	for ; g.next < g.series.Len(); g.next++ {
		p := pieceAt(g.series, g.next, g.end)
		area, known = g.area, g.known
		if to := min(t, p.To); to > p.From && finite(p.first) && finite(p.last) {
			area = area + (p.first+p.at(to))/2*float64(to-p.From)
			known = known + to - p.From
		}
		if t < p.To {
			return area, known
		}
		g.area, g.known = area, known
	}
	return g.area, g.known
}

// smooth takes the mean wherever an end of the window meets a sample, which is where the result bends.
func (c call) smooth() (stream, error) {
	series, n := c.series, c.series.Len()
	c.title += ", smoothed"
	if n == 0 {
		return c.stream, nil
	}
	end, back := c.extent(c.stream).To, c.length/2
	ahead := c.length - back
	last := pieceAt(series, n-1, end)
	if math.IsNaN(last.first) {
		last.To = last.From
	}
	sampleTime := func(i int) model.Time {
		switch {
		case i > n:
			return 3 * model.Forever
		case i == n:
			return last.To
		}
		at, _ := series.Sample(i)
		return at
	}
	c.series = &model.Series{Linear: true}
	tail := integrator{series: series, end: end}
	head := integrator{series: series, end: end}
	for at, left, right := sampleTime(0), 0, 0; ; at = min(sampleTime(left)+back, sampleTime(right)-ahead, last.To) {
		areaBefore, knownBefore := tail.upTo(at - back)
		area, known := head.upTo(at + ahead)
		c.series.Append(at, (area-areaBefore)/float64(known-knownBefore))
		if at >= last.To {
			return c.stream, nil
		}
		for sampleTime(left) <= at-back {
			left++
		}
		for sampleTime(right) <= at+ahead {
			right++
		}
	}
}

// subtracted has samples at the times of both series: where either jumps, one just before the jump and one after.
func subtracted(a, b *model.Series) *model.Series {
	result := &model.Series{Linear: a.Linear || b.Linear}
	var next [2]int
	for {
		at := 2 * model.Forever
		for k, series := range [...]*model.Series{a, b} {
			if next[k] < series.Len() {
				at = min(at, pieceAt(series, next[k], 0).From)
			}
		}
		if at == 2*model.Forever {
			return result
		}
		before, after := [2]float64{math.NaN(), math.NaN()}, [2]float64{}
		for k, series := range [...]*model.Series{a, b} {
			if next[k] > 0 && (next[k] < series.Len() || !series.Linear) {
				before[k] = pieceAt(series, next[k]-1, at).at(at)
			}
			for after[k] = before[k]; next[k] < series.Len() && pieceAt(series, next[k], 0).From == at; next[k]++ {
				_, after[k] = series.Sample(next[k])
			}
		}
		if jump := before[0] - before[1]; result.Linear && jump != after[0]-after[1] && !math.IsNaN(jump) {
			result.Append(at, jump)
		}
		result.Append(at, after[0]-after[1])
	}
}
