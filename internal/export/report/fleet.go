package report

import (
	"slices"

	"fermata/model"
	"fermata/model/compare"
	"fermata/timeline/scenes"
)

// fullChapters is how many traces get pictures and tables. A fleet's others get their findings and headline figures.
const fullChapters = 6

// fleet is the table that a report of several traces leads with.
type fleet struct {
	Summary  string
	Headings []cell
	Rows     []fleetRow
}

type fleetRow struct {
	Anchor string
	Odd    bool
	Cells  []cell
}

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

func newFleet(standings compare.Fleet) *fleet {
	table := standings.Table()
	f := &fleet{Summary: standings.Summary(), Headings: headingCells(table)}
	for row := range table.Len {
		trace := table.Trace(row)
		cells := rowCells(f.Headings, table, row, model.Value.String)
		f.Rows = append(f.Rows, fleetRow{anchor(trace), standings[trace].Odd != "", cells})
	}
	return f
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

// together is the scene of all traces, marked as the table is.
func (b builder) together(standings compare.Fleet) *scenes.Scene {
	scene := *b.Scene
	scene.Fleet = standings
	return &scene
}
