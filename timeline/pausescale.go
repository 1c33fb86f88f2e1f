package timeline

import (
	"image"
	"math"
	"slices"

	"fermata/model"
	"fermata/timeline/paint"
	"fermata/timeline/scenes"
)

// spread is how the lengths of a whole list lie. A log scale goes by it and not by the view, so panning never moves it.
type spread struct {
	short   model.Time // all but a few are at least this long
	usual   model.Time // three in four are at most this long
	longest model.Time
}

func spreadOf(list *model.Intervals) spread {
	const samples = 1021
	n := list.Len()
	if n == 0 {
		return spread{}
	}
	lengths := make([]model.Time, min(n, samples))
	for i := range lengths {
		// The jitter keeps a regular pattern, such as one long pause in every ten, from falling in step.
		jitter := i * 7919 % (n / len(lengths))
		lengths[i] = list.LengthAt(i*n/len(lengths) + jitter)
	}
	slices.Sort(lengths)
	return spread{lengths[len(lengths)/20], lengths[len(lengths)*3/4], list.LengthAt(list.Longest(0, n))}
}

// flattened reports whether, on a linear scale, most bars would be only a few pixels tall.
func (s spread) flattened() bool { return s.longest/12 > s.usual }

// isLog decides the scale, unless the user has.
func (s spread) isLog(chosen scenes.Scale) bool {
	return chosen == scenes.LogScale || chosen != scenes.LinearScale && s.flattened()
}

// logAxis runs from a power of ten under the short lengths to a round length above the longest.
type logAxis struct{ low, high float64 }

func (s spread) logAxis() logAxis {
	high := paint.RoundStep(model.UnitCount, float64(max(s.longest, 10)))
	least := max(float64(s.short)/2, high/1e6, 1)
	return logAxis{math.Pow(10, math.Floor(math.Log10(min(least, high/10)))), high}
}

func (a logAxis) fraction(value float64) float64 {
	return min(math.Log(max(value/a.low, 1))/math.Log(a.high/a.low), 1)
}

// paintLogAxis draws a line at each power of ten, and labels as many as have room.
func (p *pass) paintLogAxis(area image.Rectangle, axis logAxis) {
	free := math.MaxInt
	for tick := axis.low; tick <= axis.high; tick *= 10 {
		y := area.Max.Y - int(axis.fraction(tick)*float64(area.Dy()))
		if !p.row.compact || tick == axis.low {
			p.HLine(area.Min.X, area.Max.X, y, p.Grid)
		}
		if y <= free && tick < float64(model.Forever) {
			p.paintAxisLabel(area, y, paint.ExactTime(model.Time(tick)))
			free = min(y, area.Max.Y-p.Px(3)) - p.Px(15)
		}
	}
}
