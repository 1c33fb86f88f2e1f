package hotspot

import (
	"math"
	"slices"

	"fermata/model"
)

// Moments summarises figures in one pass. What it returns is NaN, and so blank, while it has none.
type Moments struct {
	Count                     int
	Sum, squares, least, Most float64
}

// Add ignores what is unknown.
func (m *Moments) Add(x float64) {
	if math.IsNaN(x) {
		return
	}
	m.Count++
	if m.Count == 1 || x < m.least {
		m.least = x
	}
	if m.Count == 1 || x > m.Most {
		m.Most = x
	}
	m.Sum, m.squares = m.Sum+x, m.squares+x*x
}

func (m *Moments) orBlank(x float64) float64 {
	if m.Count == 0 {
		return math.NaN()
	}
	return x
}

func (m *Moments) total() float64 { return m.orBlank(m.Sum) }

func (m *Moments) peak() float64 { return m.orBlank(m.Most) }

func (m *Moments) Mean() float64 { return m.orBlank(m.Sum / float64(m.Count)) }

// deviation is that of the population, as the JVM computes it.
func (m *Moments) deviation() float64 {
	return math.Sqrt(max(m.squares/float64(m.Count)-m.Mean()*m.Mean(), 0))
}

// spread gives the mean with its deviation.
func (m *Moments) spread(unit model.Unit) model.Value {
	if m.Count < 2 {
		return unit.Of(m.Mean())
	}
	return unit.Of(m.Mean()).With("± " + unit.Format(m.deviation()))
}

// Trend fits a straight line to figures over time.
type Trend struct {
	origin          model.Time
	N, x, y, xx, xy float64
}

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

// lengths collects durations for a row of a table, and remembers where the longest was.
type lengths struct {
	all     []model.Time
	longest model.Time
	place   model.Range
}

func (l *lengths) add(length model.Time, place model.Range) {
	l.all = append(l.all, length)
	if len(l.all) == 1 || length > l.longest {
		l.longest, l.place = length, place
	}
}

func lengthHeadings(first ...model.Heading) []model.Heading {
	headings := append(first,
		model.Heading{Title: "Count", Unit: model.UnitCount, Key: model.KeyCount},
		model.Heading{Title: "Total", Unit: model.UnitDuration, Key: model.KeyTotal})
	length := func(title string, key model.Key) model.Heading {
		return model.Heading{Title: title, Unit: model.UnitDuration, Key: key}
	}
	return append(headings, length("Mean", model.NoKey), length("Deviation", model.NoKey), length("Min", model.NoKey),
		length("Median", model.NoKey), length("95%", model.NoKey), length("99%", model.KeyMain), length("Max", model.KeyMax))
}

// row gives the cells for lengthHeadings. Percentiles are by nearest rank, and the deviation is that of a sample.
func (l *lengths) row(first ...model.Value) model.Row {
	slices.Sort(l.all)
	var m Moments
	for _, length := range l.all {
		m.Add(float64(length))
	}
	n := float64(m.Count)
	cells := append(first, model.Count(m.Count))
	for _, figure := range []float64{m.Sum, m.Mean(), m.deviation() * math.Sqrt(n/max(n-1, 1))} {
		cells = append(cells, model.UnitDuration.Of(figure))
	}
	for _, percent := range []int{0, 50, 95, 99, 100} {
		cells = append(cells, model.Duration(l.all[model.NearestRank(m.Count, 10*percent)]))
	}
	return model.Row{Cells: cells, Place: l.place}
}
