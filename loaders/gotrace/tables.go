package gotrace

import (
	"cmp"
	"context"
	"strconv"

	"fermata/loaders/gotrace/rules"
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
	marking := func(row int) model.Range { return s.Marking.At(first + row).Range }
	cycle := func(row int) rules.Cycle { return s.Cycles.At(first + row) }
	return model.TableOf(end-first, []model.TableColumn{
		model.NumberColumn("Start", model.UnitInstant, func(row int) model.Time { return marking(row).From }),
		model.TimeColumn("Marking", func(row int) model.Time { return marking(row).Length() }),
		model.NumberColumn("Live", model.UnitBytes, func(row int) float64 { return cycle(row).Live }),
		model.NumberColumn("Next goal", model.UnitBytes, func(row int) float64 { return orGap(cycle(row).Goal) }),
		model.TextColumn("Cause", func(row int) string { return causeOf(cycle(row)) }),
		model.TextColumn("Started in", func(row int) string { return s.caller(cycle(row).Trigger).FullName() }),
	}, marking), nil
}

func (s *snapshot) assistTable(_ context.Context, r model.Range) (*model.Table, error) {
	callers := s.ByCaller(s.Assists.In(r))
	return model.TableOf(len(callers), []model.TableColumn{
		model.TextColumn("Function", func(row int) string { return cmp.Or(callers[row].FullName(), "(no stack)") }),
		model.NumberColumn("Assists", model.UnitCount, func(row int) int { return callers[row].Count }).Keyed(model.KeyCount),
		model.TimeColumn("Total", func(row int) model.Time { return callers[row].Total }).Keyed(model.KeyTotal),
		model.TimeColumn("Longest", func(row int) model.Time { return callers[row].Max }).Keyed(model.KeyMax),
		model.TextColumn("Mostly at", func(row int) string { return callers[row].Location }).Keyed(model.KeyDetail),
	}, nil), nil
}
