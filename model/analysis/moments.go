package analysis

import (
	"math"

	"fermata/model"
)

// Moments summarises figures in one pass. What it returns is NaN, and so blank, while it has none.
type Moments struct {
	Count                     int
	Sum, squares, Least, Most float64
}

// Add ignores what is unknown.
func (m *Moments) Add(x float64) {
	if math.IsNaN(x) {
		return
	}
	m.Count++
	if m.Count == 1 || x < m.Least {
		m.Least = x
	}
	if m.Count == 1 || x > m.Most {
		m.Most = x
	}
	m.Sum += x
	m.squares += x * x
}

func (m *Moments) orBlank(x float64) float64 {
	if m.Count == 0 {
		return math.NaN()
	}
	return x
}

// Total is the sum.
func (m *Moments) Total() float64 { return m.orBlank(m.Sum) }

// Peak is the greatest figure.
func (m *Moments) Peak() float64 { return m.orBlank(m.Most) }

// Mean is the average.
func (m *Moments) Mean() float64 { return m.orBlank(m.Sum / float64(m.Count)) }

// Deviation is that of the population.
func (m *Moments) Deviation() float64 {
	return math.Sqrt(max(m.squares/float64(m.Count)-m.Mean()*m.Mean(), 0))
}

// Spread gives the mean with its deviation.
func (m *Moments) Spread(unit model.Unit) model.Value {
	if m.Count < 2 {
		return unit.Of(m.Mean())
	}
	return unit.Of(m.Mean()).With("± " + unit.Format(m.Deviation()))
}

// Trend fits a straight line to figures over time.
type Trend struct {
	origin          model.Time
	N, x, y, xx, xy float64
}

// Add ignores what is unknown.
func (t *Trend) Add(at model.Time, y float64) {
	if math.IsNaN(y) {
		return
	}
	if t.N == 0 {
		t.origin = at
	}
	x := (at - t.origin).Seconds()
	t.N++
	t.x += x
	t.y += y
	t.xx += x * x
	t.xy += x * y
}

// Slope is the change each second, or NaN.
func (t *Trend) Slope() float64 {
	spread := t.N*t.xx - t.x*t.x
	if t.N < 2 || spread <= 0 {
		return math.NaN()
	}
	return (t.N*t.xy - t.x*t.y) / spread
}
