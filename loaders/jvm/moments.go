package jvm

import (
	"math"
	"slices"

	"fermata/model"
)

// peak is the greatest of some figures, which are never negative.
type peak struct {
	most float32
	seen bool
}

func (p *peak) add(x float32) {
	if x >= p.most { // never for what is unknown
		p.most, p.seen = x, true
	}
}

func (p *peak) value() float64 { return blankUnless(p.seen, float64(p.most)) }

// total is the sum of the figures that are known.
type total struct {
	sum  float64
	seen bool
}

func (t *total) add(x float32) {
	if known(x) {
		t.sum, t.seen = t.sum+float64(x), true
	}
}

func (t *total) value() float64 { return blankUnless(t.seen, t.sum) }

func blankUnless(present bool, x float64) float64 {
	if !present {
		return math.NaN()
	}
	return x
}

// moments summarises figures in one pass. What it returns is NaN, and so blank, while it has none.
type moments struct {
	count                     int
	sum, squares, least, most float64
}

// add ignores what is unknown.
func (m *moments) add(x float64) {
	if math.IsNaN(x) {
		return
	}
	if m.count++; m.count == 1 || x < m.least {
		m.least = x
	}
	if m.count == 1 || x > m.most {
		m.most = x
	}
	m.sum, m.squares = m.sum+x, m.squares+x*x
}

func (m *moments) total() float64 { return blankUnless(m.count > 0, m.sum) }
func (m *moments) peak() float64  { return blankUnless(m.count > 0, m.most) }
func (m *moments) mean() float64  { return blankUnless(m.count > 0, m.sum/float64(m.count)) }

// deviation is that of the population, as the JVM computes it.
func (m *moments) deviation() float64 {
	return math.Sqrt(max(m.squares/float64(m.count)-m.mean()*m.mean(), 0))
}

// spread gives the mean with its deviation.
func (m *moments) spread(unit model.Unit) model.Value {
	if m.count < 2 {
		return unit.Of(m.mean())
	}
	return unit.Of(m.mean()).With("± " + unit.Format(m.deviation()))
}

// trend fits a straight line to figures over time.
type trend struct {
	origin          model.Time
	n, x, y, xx, xy float64
}

func (t *trend) add(at model.Time, y float64) {
	if math.IsNaN(y) {
		return
	}
	if t.n == 0 {
		t.origin = at
	}
	x := (at - t.origin).Seconds()
	t.n, t.x, t.y, t.xx, t.xy = t.n+1, t.x+x, t.y+y, t.xx+x*x, t.xy+x*y
}

// slope is the change each second, or NaN.
func (t *trend) slope() float64 {
	spread := t.n*t.xx - t.x*t.x
	if t.n < 2 || spread <= 0 {
		return math.NaN()
	}
	return (t.n*t.xy - t.x*t.y) / spread
}

// lengths collects durations for a row of a table, and remembers where the longest was.
type lengths struct {
	all     []model.Time
	longest model.Time
	place   model.Range
}

func (l *lengths) add(length model.Time, place model.Range) {
	if l.all = append(l.all, length); len(l.all) == 1 || length > l.longest {
		l.longest, l.place = length, place
	}
}

func lengthHeadings(first ...model.Heading) []model.Heading {
	headings := append(first, model.Heading{Title: "Count", Unit: model.UnitCount})
	for _, title := range []string{"Total", "Mean", "Deviation", "Min", "Median", "95%", "99%", "Max"} {
		headings = append(headings, model.Heading{Title: title, Unit: model.UnitDuration})
	}
	return headings
}

// row gives the cells for lengthHeadings. Percentiles are by nearest rank, and the deviation is that of a sample.
func (l *lengths) row(first ...model.Value) model.Row {
	slices.Sort(l.all)
	var m moments
	for _, length := range l.all {
		m.add(float64(length))
	}
	n := float64(m.count)
	cells := append(first, model.Count(m.count))
	for _, figure := range []float64{m.sum, m.mean(), m.deviation() * math.Sqrt(n/max(n-1, 1))} {
		cells = append(cells, model.UnitDuration.Of(figure))
	}
	for _, percent := range []int{0, 50, 95, 99, 100} {
		cells = append(cells, model.Duration(l.all[max((m.count*percent+99)/100-1, 0)]))
	}
	return model.Row{Cells: cells, Place: l.place}
}
