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

// spreadOf takes what shows of a list of n.
func spreadOf(shown members, n int) spread {
	samples := min(n, 1021)
	var lengths []model.Time
	for sample := range samples {
		// The jitter keeps a regular pattern, such as one long pause in every ten, from falling in step.
		i := sample*n/samples + sample*7919%(n/samples)
		if shown.LengthAt(i) < 0 {
			i = shown.Longest(sample*n/samples, (sample+1)*n/samples)
		}
		if i >= 0 {
			lengths = append(lengths, shown.LengthAt(i))
		}
	}
	if len(lengths) == 0 {
		return spread{}
	}
	slices.Sort(lengths)
	return spread{lengths[len(lengths)/20], lengths[len(lengths)*3/4], shown.LengthAt(shown.Longest(0, n))}
}

// flattened reports whether, on a linear scale, most bars would be only a few pixels tall.
func (s spread) flattened() bool { return s.longest/12 > s.usual }

// isLog decides the scale, unless the user has.
func (s spread) isLog(chosen scenes.Scale) bool {
	return chosen == scenes.LogScale || chosen != scenes.LinearScale && s.flattened()
}

// logAxis runs from a power of ten under the short lengths to a round length above the longest.
func (s spread) logAxis() paint.Axis {
	high := paint.RoundStep(model.UnitCount, float64(max(s.longest, 10)))
	least := max(float64(s.short)/2, high/1e6, 1)
	low := math.Pow(10, math.Floor(math.Log10(min(least, high/10))))
	return paint.Axis{Unit: model.UnitDuration, Low: low, High: high, Log: true}
}

// paintLogAxis draws a line at each power of ten, and labels as many as have room.
func (p *pass) paintLogAxis(area image.Rectangle, axis paint.Axis) paint.Axis {
	every := int(math.Ceil(math.Log10(axis.High/axis.Low) * float64(p.Px(18)) / float64(max(area.Dy(), 1))))
	tick := math.Pow(10, math.Floor(math.Log10(axis.High)+1e-9))
	for n := 0; tick >= axis.Low; n++ {
		y := axis.Y(tick, area)
		if !p.row.compact || tick == axis.Low {
			p.HLine(area.Min.X, area.Max.X, y, p.Grid)
		}
		if n%every == 0 && tick < float64(model.Forever) {
			p.paintAxisLabel(area, y, axis.Label(tick))
		}
		tick /= 10
	}
	return axis
}
