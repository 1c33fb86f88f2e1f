package report

import (
	"slices"

	"fermata/model"
	"fermata/model/compare"
)

// fullChapters is how many traces get pictures and tables. A fleet's others get their findings and headline figures.
const fullChapters = 6

// standings are those of the range, which are the scene's own if that is everything.
func (b builder) standings() (compare.Fleet, error) {
	if b.Scene.Fleet == nil || b.Range == model.Everything() {
		return b.Scene.Fleet, nil
	}
	var sides []compare.Side
	for _, part := range b.Scene.Parts {
		sides = append(sides, compare.Side{Trace: part.Trace, Range: part.Own(b.Range)})
	}
	return compare.AssessAll(b.ctx, sides, b.Thresholds)
}

// fleetSheet is the table that a report of several traces leads with. Each row links to its trace's chapter.
func fleetSheet(standings compare.Fleet) *sheet {
	table := standings.Table()
	s := &sheet{Title: standings.Summary()}
	s.fill(table, table.Len, model.Value.String)
	for i := range s.Rows {
		s.Rows[i].Anchor = anchor(table.Trace(i))
		s.Rows[i].Odd = standings[table.Trace(i)].Odd != ""
	}
	return s
}

// chapterOrder lists the traces with the odd ones first, and says how many of them get a full chapter.
// Of a large fleet, those are the odd ones and one other to hold them against.
func chapterOrder(standings compare.Fleet, traces int) (order []int, full int) {
	odd := standings.Odd()
	order = slices.Clone(odd)
	for i := range traces {
		if !slices.Contains(odd, i) {
			order = append(order, i)
		}
	}
	if traces <= fullChapters {
		return order, traces
	}
	return order, min(len(odd)+1, fullChapters)
}
