package gotrace

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"fermata/model"
)

// figures is the "go" of stats --json.
type figures struct {
	Cycles     int        `json:"cycles"`
	Goroutines int        `json:"goroutines"` // that were alive at any time in the range
	Assist     model.Time `json:"assist_ns"`
}

func (s *snapshot) figures(_ context.Context, r model.Range) (model.RuntimeStats, error) {
	first, end := s.marking.Starting(r)
	return &figures{
		Cycles:     end - first,
		Goroutines: s.older + model.Search(&s.births, r.To) - model.Search(&s.ends, r.From),
		Assist:     s.assists.sum(r).Total,
	}, nil
}

func (f *figures) Key() string { return "go" }

func (f *figures) Sections() []model.Section {
	runtime := model.Section{Title: "Go runtime"}
	runtime.Add("GC cycles", model.Count(f.Cycles))
	runtime.Add("Goroutines", model.Count(f.Goroutines))
	runtime.Add("Mark assist, all goroutines", model.Duration(f.Assist))
	return []model.Section{runtime}
}

// usage adds up the time of all Ps.
func (s *snapshot) usage(r model.Range) (all model.Totals) {
	for _, lane := range s.lanes {
		for state, time := range lane.Totals(r) {
			all[state] += time
		}
	}
	return all
}

func (s *snapshot) memory(r model.Range) (memory model.Memory) {
	r = r.Clip(s.trace.Extent())
	sizes := s.heapSize.Extremes(s.heapSize.Within(r))
	sizes.Add(s.heapSize.At(r.From))
	if !sizes.Known || r.Length() == 0 {
		return memory
	}
	memory.Peak = model.Bytes(sizes.Max)
	if live := s.live.Extremes(s.live.Within(r)); live.Known {
		memory.Live = model.Bytes(live.Max)
	}
	memory.AllocationRate = model.UnitByteRate.Of(s.allocatedIn(r) / r.Length().Seconds())
	return memory
}

func (s *snapshot) allocatedIn(r model.Range) float64 {
	return max(s.allocatedBy(s.heapSize, r.To)-s.allocatedBy(s.heapSize, r.From), 0)
}

func (s *snapshot) sheets() []model.Sheet {
	sheets := []model.Sheet{{ID: "procs", Tab: model.TabThreads, Title: "Ps", Table: s.procTable}}
	if s.cycles.Len() > 0 {
		sheets = append(sheets, model.Sheet{ID: "cycles", Tab: model.TabGC, Title: "Cycles", Table: s.cycleTable})
	}
	if s.assists.len() > 0 {
		sheets = append(sheets, model.Sheet{
			ID: "assists", Tab: model.TabGC, Title: "Mark assist by function", Compared: true, Table: s.assistTable,
		})
	}
	return sheets
}

func (s *snapshot) procTable(_ context.Context, r model.Range) (*model.Table, error) {
	headings := []model.Heading{{Title: "P"}}
	for _, style := range procStates() {
		headings = append(headings, model.Heading{Title: model.Capitalised(style.Name), Unit: model.UnitDuration})
	}
	headings = append(headings, model.Heading{Title: "Idle", Unit: model.UnitDuration})
	rows := make([]model.Row, len(s.lanes))
	for i, lane := range s.lanes {
		cells := []model.Value{model.Text("P " + strconv.Itoa(i))}
		idle := r.Clip(lane.Extent()).Length()
		for _, time := range lane.Totals(r) {
			cells = append(cells, model.Duration(time))
			idle -= time
		}
		rows[i].Cells = append(cells, model.Duration(idle))
	}
	table := model.NewTable(headings, rows)
	table.Track = procTrack
	return table, nil
}

func (s *snapshot) cycleTable(_ context.Context, r model.Range) (*model.Table, error) {
	first, end := s.marking.Starting(r)
	place := func(row int) model.Range { return s.marking.At(first + row).Range }
	cell := func(row, column int) model.Value {
		c, marking := s.cycles.At(first+row), place(row)
		goal := orGap(int64(c.goal))
		return [...]model.Value{
			model.Instant(marking.From), model.Duration(marking.Length()), model.Bytes(c.live), model.Bytes(goal),
			model.Text(c.cause()), model.Text(caller(s.stacks, c.trigger).FullName()),
		}[column]
	}
	return &model.Table{Len: end - first, Cell: cell, Place: place, Headings: []model.Heading{
		{Title: "Start", Unit: model.UnitInstant}, {Title: "Marking", Unit: model.UnitDuration},
		{Title: "Live", Unit: model.UnitBytes}, {Title: "Next goal", Unit: model.UnitBytes},
		{Title: "Cause"}, {Title: "Started in"},
	}}, nil
}

// charge is the time that is put down to a function.
type charge struct {
	function string
	location string // of its stack that took longest
	model.SpanTotal
}

// byCaller sums totals that are keyed by stack, and puts the longest first.
func (s *snapshot) byCaller(totals keyTotals) []charge {
	var stacks []charge
	for key, total := range totals {
		frame := caller(s.stacks, model.StackID(key))
		stacks = append(stacks, charge{frame.FullName(), frame.Location, total})
	}
	longestFirst := func(a, b charge) int {
		return cmp.Or(cmp.Compare(b.Total, a.Total), cmp.Compare(a.function, b.function),
			cmp.Compare(a.location, b.location))
	}
	slices.SortFunc(stacks, longestFirst)
	var charges []charge
	places := map[string]int{}
	for _, one := range stacks {
		if place, seen := places[one.function]; seen {
			charges[place].Add(one.SpanTotal)
			continue
		}
		places[one.function] = len(charges)
		charges = append(charges, one)
	}
	slices.SortFunc(charges, longestFirst)
	return charges
}

func (s *snapshot) assistTable(_ context.Context, r model.Range) (*model.Table, error) {
	var rows []model.Row
	for _, c := range s.byCaller(s.assists.totals(r)) {
		rows = append(rows, model.Row{Cells: []model.Value{
			model.Text(cmp.Or(c.function, "(no stack)")), model.Count(c.Count), model.Duration(c.Total),
			model.Duration(c.Max), model.Text(c.location),
		}})
	}
	return model.NewTable([]model.Heading{
		{Title: "Function"},
		{Title: "Assists", Unit: model.UnitCount, Key: model.KeyCount},
		{Title: "Total", Unit: model.UnitDuration, Key: model.KeyTotal},
		{Title: "Longest", Unit: model.UnitDuration, Key: model.KeyMax},
		{Title: "Mostly at", Key: model.KeyDetail},
	}, rows), nil
}
