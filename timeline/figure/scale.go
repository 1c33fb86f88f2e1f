package figure

import (
	"image"
	"math"
	"slices"

	"fermata/model"
	"fermata/timeline/paint"
)

// scale maps values from low to high, evenly or by their logarithms, onto 0 to 1.
type scale struct {
	unit      model.Unit
	low, high float64
	log       bool
}

func (s scale) fraction(value float64) float64 {
	value = min(max(value, s.low), s.high)
	if s.log {
		return math.Log(value/s.low) / math.Log(s.high/s.low)
	}
	return (value - s.low) / (s.high - s.low)
}

func (s scale) value(fraction float64) float64 {
	if s.log {
		return s.low * math.Pow(s.high/s.low, fraction)
	}
	return s.low + (s.high-s.low)*fraction
}

func (s scale) x(value float64, plot image.Rectangle) int {
	return plot.Min.X + int(math.Round(s.fraction(value)*float64(plot.Dx())))
}

// ticks returns round values, with at most about the given number of steps between them.
func (s scale) ticks(steps int) (ticks []float64) {
	steps = max(steps, 1)
	if !s.log || s.high < 5*s.low {
		step := paint.RoundStep(s.unit, (s.high-s.low)/float64(steps))
		for n, first := 0.0, math.Ceil(s.low/step-1e-9); n <= float64(steps) && (first+n)*step <= s.high+step*1e-9; n++ {
			ticks = append(ticks, (first+n)*step)
		}
		return ticks
	}
	decades := math.Log10(s.high / s.low)
	factors := []float64{1}
	every := math.Ceil(decades/float64(steps) - 1e-9)
	if decades*3 <= float64(steps) {
		factors = []float64{1, 2, 5}
	}
	for power := every * math.Floor(math.Log10(s.low)/every); math.Pow(10, power) <= s.high*1.001; power += every {
		for _, factor := range factors {
			if tick := s.onClock(factor * math.Pow(10, power)); tick >= s.low*0.999 && tick <= s.high*1.001 {
				ticks = append(ticks, tick)
			}
		}
	}
	return slices.Compact(ticks)
}

// onClock moves a long time to a round number of minutes or hours.
func (s scale) onClock(value float64) float64 {
	if s.unit == model.UnitDuration && value > 15*float64(model.Second) {
		return paint.RoundStep(s.unit, value*0.59)
	}
	return value
}

func (s scale) label(tick float64) string { return paint.Axis{Unit: s.unit}.Label(tick) }

// paintAcross draws a scale's grid over a plot and its labels below, between left and right.
func (s scale) paintAcross(c *paint.Canvas, plot image.Rectangle, row *labelRow) {
	ticks := s.ticks(plot.Dx() / c.Px(76))
	for _, tick := range ticks {
		x := s.x(tick, plot)
		c.VLine(x, plot.Min.Y, plot.Max.Y, c.Grid)
		c.VLine(x, plot.Max.Y, plot.Max.Y+c.Px(4), c.Border)
		row.put(c, s.label(tick), x, c.Faint)
	}
}

// paintUp draws a scale's grid across a plot and its labels to the left.
func (s scale) paintUp(c *paint.Canvas, plot image.Rectangle) {
	ticks := s.ticks(s.stepsUp(c, plot.Dy()))
	below := math.MaxInt
	for _, tick := range ticks {
		y := plot.Max.Y - int(math.Round(s.fraction(tick)*float64(plot.Dy())))
		c.HLine(plot.Min.X, plot.Max.X, y, c.Grid)
		if below-y >= c.Px(14) {
			c.Write(c.Shape(s.label(tick), paint.Small), plot.Min.X-c.Px(7), y, paint.Right, c.Faint)
			below = y
		}
	}
}

func (scale) stepsUp(c *paint.Canvas, height int) int {
	return min(max(int(math.Sqrt(float64(height)/c.Scale/4.5)), 2), 10)
}

// gutter is the width that paintUp needs for its labels.
func (s scale) gutter(c *paint.Canvas, height int) (width int) {
	ticks := s.ticks(s.stepsUp(c, height))
	for _, tick := range ticks {
		width = max(width, c.Shape(s.label(tick), paint.Small).Width)
	}
	return width + c.Px(7)
}

func axisRow(c *paint.Canvas, room, plot image.Rectangle) *labelRow {
	return &labelRow{left: room.Min.X, right: room.Max.X + c.Px(sideMargin-6), y: plot.Max.Y + c.Px(13)}
}
