package gotrace

import (
	"cmp"
	"context"
	"strconv"

	"fermata/model"
)

// stats is the "go" of stats --json.
type stats struct {
	Cycles     int        `json:"cycles"`
	Goroutines int        `json:"goroutines"` // that were alive at any time in the range
	Assist     model.Time `json:"assist_ns"`
}

func (s *snapshot) stats(_ context.Context, r model.Range) (model.RuntimeStats, error) {
	first, end := s.Marking.Starting(r)
	return &stats{
		Cycles:     end - first,
		Goroutines: s.older + model.Search(&s.births, r.To) - model.Search(&s.ends, r.From),
		Assist:     s.Assists.Total(r),
	}, nil
}

func (f *stats) Key() string { return "go" }

func (f *stats) Sections() []model.Section {
	runtime := model.Section{Title: "Go runtime"}
	runtime.Add("GC cycles", model.Count(f.Cycles))
	runtime.Add("Goroutines", model.Count(f.Goroutines))
	runtime.Add("Mark assist, all goroutines", model.Duration(f.Assist))
	return []model.Section{runtime}
}

func (s *snapshot) memory(r model.Range) (memory model.Memory) {
	r = r.Clip(s.Trace.Extent())
	sizes := s.heapSize.Extremes(s.heapSize.Within(r))
	sizes.Add(s.heapSize.At(r.From))
	if !sizes.Known || r.Length() == 0 {
		return memory
	}
	memory.Peak = model.Bytes(sizes.Max)
	if live := s.Live.Extremes(s.Live.Within(r)); live.Known {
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
	if s.Cycles.Len() > 0 {
		sheets = append(sheets, model.Sheet{ID: "cycles", Tab: model.TabGC, Title: "Cycles", Table: s.cycleTable})
	}
	if s.Assists.Len() > 0 {
		sheets = append(sheets, model.Sheet{
			ID: "assists", Tab: model.TabGC, Title: "Mark assist by function", ComparedBy: "function", Table: s.assistTable,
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
	rows := make([]model.Row, len(s.Lanes))
	for i, lane := range s.Lanes {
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
	first, end := s.Marking.Starting(r)
	place := func(row int) model.Range { return s.Marking.At(first + row).Range }
	cell := func(row, column int) model.Value {
		c, marking := s.Cycles.At(first+row), place(row)
		return [...]model.Value{
			model.Instant(marking.From), model.Duration(marking.Length()), model.Bytes(c.Live),
			model.Bytes(orGap(c.Goal)), model.Text(causeOf(c)), model.Text(s.caller(c.Trigger).FullName()),
		}[column]
	}
	return &model.Table{Len: end - first, Cell: cell, Place: place, Headings: []model.Heading{
		{Title: "Start", Unit: model.UnitInstant}, {Title: "Marking", Unit: model.UnitDuration},
		{Title: "Live", Unit: model.UnitBytes}, {Title: "Next goal", Unit: model.UnitBytes},
		{Title: "Cause"}, {Title: "Started in"},
	}}, nil
}

func (s *snapshot) assistTable(_ context.Context, r model.Range) (*model.Table, error) {
	var rows []model.Row
	for _, c := range s.ByCaller(s.Assists.In(r)) {
		rows = append(rows, model.Row{Cells: []model.Value{
			model.Text(cmp.Or(c.FullName(), "(no stack)")), model.Count(c.Count), model.Duration(c.Total),
			model.Duration(c.Max), model.Text(c.Location),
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
