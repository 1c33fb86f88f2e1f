package analysis

import (
	"math"
	"slices"

	"fermata/model"
	"fermata/model/ordering"
)

const (
	leastBeats     = 8    // fewer say nothing of regularity
	maxBeatPattern = 4    // members in one period
	beatTolerance  = 0.05 // of the period
	sampledGaps    = 1024
)

// Period looks for a beat in so many rising instants. It returns its length in nanoseconds, with the fraction that
// keeps a million beats in step, or false if under two thirds of the instants keep to any.
func Period(count int, at func(i int) model.Time) (float64, bool) {
	for pattern := 1; pattern <= maxBeatPattern && count > leastBeats*pattern; pattern++ {
		gaps := count - pattern
		var sample []model.Time
		for i := 0; i < gaps; i += (gaps / sampledGaps) | 1 {
			sample = append(sample, at(i+pattern)-at(i))
		}
		typical := float64(ordering.Median(sample))
		near := slices.DeleteFunc(slices.Clone(sample), func(gap model.Time) bool {
			return math.Abs(float64(gap)-typical) > beatTolerance*typical
		})
		if typical > 0 && 3*len(near) >= 2*len(sample) {
			return fitPeriod(count, at, pattern, typical), true
		}
	}
	return 0, false
}

// fitPeriod divides the time from one instant that is on the beat to a much later one by the beats between, so that
// jitter and missed beats do not bias it. It starts again wherever the beat changes its phase.
func fitPeriod(count int, at func(i int) model.Time, pattern int, typical float64) float64 {
	var time, beats float64
	perBeat := 1 / typical
	anchor := at(0)
	missed := 0
	for i := pattern; i < count; i += pattern {
		instant := at(i)
		gap := float64(instant - anchor)
		n := math.Floor(gap*perBeat + 0.5)
		if n >= 1 && n <= leastBeats && math.Abs(gap*perBeat-n) <= 2*beatTolerance {
			time += gap
			beats += n
			anchor = instant
			missed = 0
			continue
		}
		missed++
		if missed > 2 || n > leastBeats {
			anchor, missed = instant, 0
		}
	}
	if beats == 0 {
		return typical
	}
	// A round period is the likelier, if it keeps step as well.
	period := time / beats
	unit := math.Pow(10, math.Floor(math.Log10(period))-1)
	if round := math.Round(period/unit) * unit; math.Abs(round-period)*beats < beatTolerance*period {
		return round
	}
	return period
}
