package paint

import (
	"image"
	"math"
	"slices"

	"fermata/model"
)

// Axis maps values from Low to High, evenly or by their logarithms, onto 0 to 1.
type Axis struct {
	Unit      model.Unit
	Low, High float64
	Log       bool
}

// NewAxis covers zero and the values from low to high, and has round ends at most about the given number of steps apart.
func NewAxis(unit model.Unit, low, high float64, steps int) Axis {
	const largest = math.MaxFloat64 / 16
	low, high = max(min(low, 0), -largest), min(max(high, 0), largest)
	if !(low < high) {
		return Axis{Unit: unit, High: 1}
	}
	step := RoundStep(unit, (high-low)/float64(max(steps, 1)))
	return Axis{Unit: unit, Low: math.Floor(low/step) * step, High: math.Ceil(high/step-1e-9) * step}
}

// Fraction returns where a value lies on the axis, from 0 to 1.
func (a Axis) Fraction(value float64) float64 {
	switch {
	case value <= a.Low:
		return 0
	case value >= a.High:
		return 1
	case a.Log:
		return math.Log(value/a.Low) / math.Log(a.High/a.Low)
	}
	return (value - a.Low) / (a.High - a.Low)
}

// Value undoes Fraction.
func (a Axis) Value(fraction float64) float64 {
	if a.Log {
		return a.Low * math.Pow(a.High/a.Low, fraction)
	}
	return a.Low + (a.High-a.Low)*fraction
}

// Y returns the row of a value in a plot that the axis runs up.
func (a Axis) Y(value float64, plot image.Rectangle) int {
	return plot.Max.Y - int(a.Fraction(value)*float64(plot.Dy())+0.5)
}

// X returns its column in a plot that the axis runs across.
func (a Axis) X(value float64, plot image.Rectangle) int {
	return plot.Min.X + int(a.Fraction(value)*float64(plot.Dx())+0.5)
}

// Ticks returns round values, with at most about the given number of steps between them.
func (a Axis) Ticks(steps int) (ticks []float64) {
	steps = max(steps, 1)
	if !a.Log || a.High < 5*a.Low {
		step := RoundStep(a.Unit, (a.High-a.Low)/float64(steps))
		for n, first := 0.0, math.Ceil(a.Low/step-1e-9); n <= float64(steps) && (first+n)*step <= a.High+step*1e-9; n++ {
			ticks = append(ticks, (first+n)*step)
		}
		return ticks
	}
	decades := math.Log10(a.High / a.Low)
	factors := []float64{1}
	every := math.Ceil(decades/float64(steps) - 1e-9)
	if decades*3 <= float64(steps) {
		factors = []float64{1, 2, 5}
	}
	for power := every * math.Floor(math.Log10(a.Low)/every); math.Pow(10, power) <= a.High*1.001; power += every {
		for _, factor := range factors {
			if tick := a.onClock(factor * math.Pow(10, power)); tick >= a.Low*0.999 && tick <= a.High*1.001 {
				ticks = append(ticks, tick)
			}
		}
	}
	return slices.Compact(ticks)
}

// onClock moves a long time to a round number of minutes or hours.
func (a Axis) onClock(value float64) float64 {
	if a.Unit == model.UnitDuration && value > 15*float64(model.Second) {
		return RoundStep(a.Unit, value*0.59)
	}
	return value
}

// Label prints a tick.
func (a Axis) Label(value float64) string {
	switch {
	case value == 0:
		return "0"
	case a.Unit == model.UnitDuration && math.Abs(value) < float64(model.Forever):
		return ExactTime(model.Time(math.Round(value)))
	case a.Unit == model.UnitCountRate && math.Abs(value) >= 1e6:
		return model.UnitNumber.Format(value/1e6) + " M/s"
	case (a.Unit == model.UnitCount || a.Unit == model.UnitNumber) && math.Abs(value) >= 1e6:
		return model.UnitNumber.Format(value/1e6) + " M"
	case a.Unit == model.UnitShare:
		return model.UnitNumber.Format(math.Round(value*1e8)/1e6) + "%"
	}
	return a.Unit.Format(value)
}

// PaintUp draws the axis's grid across a plot and its labels to the left.
func (a Axis) PaintUp(c *Canvas, plot image.Rectangle) {
	ticks := a.Ticks(c.StepsUp(plot.Dy()))
	below := math.MaxInt
	for _, tick := range ticks {
		y := a.Y(tick, plot)
		c.HLine(plot.Min.X, plot.Max.X, y, c.Grid)
		if below-y >= c.Px(14) {
			c.Write(c.Shape(a.Label(tick), Small), plot.Min.X-c.Px(7), y, Right, c.Faint)
			below = y
		}
	}
}

// StepsUp is how many steps suit an axis of a height.
func (c *Canvas) StepsUp(height int) int {
	return min(max(int(math.Sqrt(float64(height)/c.Scale/4.5)), 2), 10)
}

// Gutter is the width that PaintUp needs for its labels.
func (a Axis) Gutter(c *Canvas, height int) (width int) {
	ticks := a.Ticks(c.StepsUp(height))
	for _, tick := range ticks {
		width = max(width, c.Shape(a.Label(tick), Small).Width)
	}
	return width + c.Px(7)
}
