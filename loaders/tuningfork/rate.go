package tuningfork

import "fermata/model"

const rateBins = 1024

// eventRate counts events in equal bins, which double in width whenever an event falls outside them.
// It gives the overview a shape while nothing else has been built.
type eventRate struct {
	start  int64 // the tick at which the first bin starts
	shift  uint8 // a bin is 1<<shift ticks wide
	counts [rateBins]int64
}

func (r *eventRate) bin(tick int64) uint64 { return uint64(tick-r.start) >> r.shift }

func (r *eventRate) count(ticks []int64, earliest, last int64) {
	for r.bin(earliest) >= rateBins || r.bin(last) >= rateBins {
		r.widen(earliest-r.start < 0)
	}
	if r.bin(earliest) == r.bin(last) {
		r.counts[r.bin(last)] += int64(len(ticks))
		return
	}
	for _, tick := range ticks {
		r.counts[r.bin(tick)]++
	}
}

func (r *eventRate) widen(earlier bool) {
	old, first := r.counts, 0
	if earlier {
		r.start, first = r.start-rateBins<<r.shift, rateBins/2
	}
	r.counts, r.shift = [rateBins]int64{}, r.shift+1
	for i, count := range old {
		r.counts[first+i/2] += count
	}
}

// track covers the bins up to the one that holds the last tick.
func (r *eventRate) track(c clock, last int64) model.Track {
	series, width := new(model.Series), max(c.scaled(1<<r.shift), 1)
	for bin := (c.origin - r.start) >> r.shift; bin <= (last-r.start)>>r.shift; bin++ {
		series.Set(c.scaled(uint64(max(r.start+bin<<r.shift-c.origin, 0))), float64(r.counts[bin])/width.Seconds())
	}
	layer := model.Layer{Name: "events", Tone: model.ToneMuted, Style: model.Area, Series: series}
	return model.Track{
		ID: "events", Title: "Events", Note: width.String() + " steps", Hidden: true,
		Shape: model.Chart{Unit: model.UnitCountRate, Layers: []model.Layer{layer}},
	}
}
