package paint

import (
	"math"
	"strings"

	"fermata/model"
)

// RoundStep returns the smallest round step of a unit that is at least the given size: 1, 2 or 5 times a power of
// ten, a power of two for sizes, and a step of the clock for long times.
func RoundStep(unit model.Unit, least float64) float64 {
	if !(least > 0) || math.IsInf(least, 0) {
		return 1
	}
	switch unit {
	case model.UnitBytes, model.UnitByteRate:
		return max(math.Exp2(math.Ceil(math.Log2(least))), 1)
	case model.UnitDuration, model.UnitInstant:
		least = max(least, 1)
		if least > float64(10*model.Second) {
			return clockStep(least)
		}
	case model.UnitCount, model.UnitID:
		least = max(least, 1)
	default:
	}
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range [...]float64{1, 2, 5} {
		if factor*power >= least {
			return factor * power
		}
	}
	return 10 * power
}

func clockStep(least float64) float64 {
	const day = 24 * 3600
	for _, seconds := range [...]float64{20, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200, 3 * 3600, 6 * 3600, 12 * 3600, day} {
		if step := seconds * float64(model.Second); step >= least {
			return step
		}
	}
	return day * float64(model.Second) * RoundStep(model.UnitCount, least/(day*float64(model.Second)))
}

// ExactTime prints a length with all its digits and no more: "1.25 ms", "10 min".
func ExactTime(t model.Time) string {
	unit, suffix := model.Time(1), " ns"
	switch {
	case t < 0:
		return "-" + ExactTime(-t)
	case t >= model.Hour && t%model.Hour == 0:
		return model.Count(int64(t/model.Hour)).String() + " h"
	case t >= model.Minute && t%model.Minute == 0:
		return model.Count(int64(t/model.Minute)).String() + " min"
	case t >= model.Second || t == 0:
		unit, suffix = model.Second, " s"
	case t >= model.Millisecond:
		unit, suffix = model.Millisecond, " ms"
	case t >= model.Microsecond:
		unit, suffix = model.Microsecond, " µs"
	}
	return model.Count(int64(t/unit)).String() + strings.TrimSuffix(strings.TrimRight(model.Decimals(t%unit, unit, 1), "0"), ".") + suffix
}
