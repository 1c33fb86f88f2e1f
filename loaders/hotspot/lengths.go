package hotspot

import (
	"math"
	"slices"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/ordering"
)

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
	var m analysis.Moments
	for _, length := range l.all {
		m.Add(float64(length))
	}
	n := float64(m.Count)
	cells := append(first, model.Count(m.Count))
	for _, figure := range []float64{m.Sum, m.Mean(), m.Deviation() * math.Sqrt(n/max(n-1, 1))} {
		cells = append(cells, model.UnitDuration.Of(figure))
	}
	for _, percent := range []int{0, 50, 95, 99, 100} {
		cells = append(cells, model.Duration(l.all[ordering.NearestRank(m.Count, 10*percent)]))
	}
	return model.Row{Cells: cells, Place: l.place}
}
