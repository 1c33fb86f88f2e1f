package ghc

import (
	"math"

	"fermata/model"
)

// discountEarlierTotals makes the first report of each running total its baseline, in a log that begins after the
// capability did: a late connection or a forked child. What was counted until then cannot be placed in time.
func (p *process) discountEarlierTotals() {
	if p.recorded == p.extent {
		return
	}
	for _, s := range p.streams {
		if s.created != p.history.start {
			continue // a cut keeps the creation, and the totals that it starts from
		}
		if s.samples[gaugeAllocated].Len() > 0 {
			s.baseline = s.samples[gaugeAllocated].At(0)
		}
		s.sparks.DiscountFirst(p.history.start)
	}
}

// allocatedBefore returns the capability's running total as it was before report i.
func (c *collector) allocatedBefore(i int) sample {
	if i == 0 {
		return c.baseline
	}
	return c.samples[gaugeAllocated].At(i - 1)
}

// allocatedIn returns the growth of the capability's running total over r.
func (c *collector) allocatedIn(r model.Range) uint64 {
	i, j := samplesIn(&c.samples[gaugeAllocated], r)
	total := c.allocatedBefore(j).bytes
	return total - min(c.allocatedBefore(i).bytes, total)
}

func (p *process) allocatedIn(r model.Range) (total uint64) {
	for _, s := range p.streams {
		total += s.allocatedIn(r)
	}
	return total
}

// allocatingTime is the time outside collections that the reports in r cover. It begins at the report before r.
func (p *process) allocatingTime(r model.Range) model.Time {
	covered := model.Range{From: p.extent.From}
	for _, s := range p.streams {
		i, j := samplesIn(&s.samples[gaugeAllocated], r)
		if i > 0 || j > 0 {
			covered.From = max(covered.From, s.allocatedBefore(i).time)
			covered.To = max(covered.To, s.allocatedBefore(j).time)
		}
	}
	if covered.Length() == 0 {
		return 0
	}
	return covered.Length() - p.stops.PartsWithin(covered).GC
}

// allocationTrack spreads what the capabilities report at a collection over the time since the one before. Their
// reports come microseconds apart.
func allocationTrack(p *process) model.Track {
	const together = 10 * model.Microsecond
	rate, from, to, bytes := &model.Series{}, p.extent.From, p.extent.From, 0.0
	flush := func() {
		if to > from {
			rate.Append(from, bytes/(to-from).Seconds())
			from, bytes = to, 0
		}
	}
	totals := func(s *stream) *model.Column[sample] { return &s.samples[gaugeAllocated] }
	for s, at := range merged(p.streams, totals, func(s sample) model.Time { return s.time }) {
		now := totals(s).At(at)
		if now.time-to > together {
			flush()
		}
		to = now.time
		bytes += float64(now.bytes - min(s.allocatedBefore(at).bytes, now.bytes))
		if now == s.baseline && rate.Len() == 0 {
			from = to
		}
	}
	flush()
	rate.Append(from, math.NaN())
	return model.Track{ID: "allocation", Title: "Allocation", Shape: chart(model.UnitByteRate,
		model.Layer{Name: "allocation rate", Tone: model.ToneEden, Style: model.Area, Series: rate})}
}
