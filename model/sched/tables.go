package sched

import (
	"cmp"
	"context"
	"slices"

	"fermata/model"
)

const (
	noLabel = "(no label)"
	// lookAhead is how many pages past a range are replayed, since what a wait was for may show only when it ends.
	lookAhead = 64
)

func (v *view) sheets() []model.Sheet {
	sheets := []model.Sheet{{ID: "threads", Tab: "Threads", Title: "Threads", Table: v.threadTable}}
	if !v.Labelled {
		return sheets
	}
	byLabel := v.groupTable(v.lastLabel)
	byFamily := v.groupTable(func(t *thread) string { return family(v.lastLabel(t)) })
	return append(sheets,
		model.Sheet{ID: "threads-by-label", Tab: "Threads", Title: "By label", Table: byLabel},
		model.Sheet{ID: "threads-by-family", Tab: "Threads", Title: "By label, ignoring numbers", Table: byFamily})
}

func (v *view) lastLabel(t *thread) string { return v.Label(t.id, model.Forever) }

// threadsIn returns the threads that are alive in r with their times in it, those that ran longest first.
func (v *view) threadsIn(ctx context.Context, r model.Range) ([]*thread, error) {
	if r.From <= 0 && r.To > v.End {
		return v.all.Get(ctx)
	}
	return v.measure(ctx, r)
}

func (v *view) measure(ctx context.Context, r model.Range) ([]*thread, error) {
	k := tracker{Threads: v.Threads, measured: r}
	window := model.Range{From: v.replayFrom(r.From), To: v.History.Widen(r, 0, lookAhead).To}
	if err := k.replay(ctx, v.History, window); err != nil {
		return nil, err
	}
	threads := slices.DeleteFunc(k.threads, func(t *thread) bool { return t.total() == 0 && !r.Contains(t.first) })
	slices.SortFunc(threads, func(a, b *thread) int {
		if a.running() != b.running() {
			return cmp.Compare(b.running(), a.running())
		}
		return cmp.Or(cmp.Compare(v.heldUp(b), v.heldUp(a)), cmp.Compare(a.id, b.id))
	})
	return threads, nil
}

// heldUp ranks the threads of a trace that has only waits, by their time in locks and I/O.
func (v *view) heldUp(t *thread) (total model.Time) {
	if !v.WaitsOnly || t.internal {
		return 0
	}
	for reason, time := range t.times {
		if v.Reasons[reason].Contends() || v.Reasons[reason].State == model.ThreadIO {
			total += time
		}
	}
	return total
}

func (t *thread) running() model.Time { return t.times[model.ReasonRunning] }
func (t *thread) life() model.Range   { return model.Range{From: t.first, To: t.since} }

// reasonColumns lists the reasons that any of the threads spends time in, and adds their headings.
func (v *view) reasonColumns(threads []*thread, headings ...model.Heading) ([]int, []model.Heading) {
	used := make([]bool, len(v.Reasons))
	used[model.ReasonRunning] = !v.WaitsOnly
	used[model.ReasonRunnable] = !v.WaitsOnly
	for _, t := range threads {
		for reason, time := range t.times {
			used[reason] = used[reason] || time > 0
		}
	}
	var reasons []int
	for i, reason := range v.Reasons {
		if used[i] {
			reasons = append(reasons, i)
			headings = append(headings, model.Heading{Title: reason.Heading, Unit: model.UnitDuration})
		}
	}
	if v.WaitsOnly {
		return reasons, headings
	}
	return reasons, append(headings, model.Heading{Title: "Runs", Unit: model.UnitCount})
}

// cell returns one of the columns that reasonColumns adds.
func (t *thread) cell(reasons []int, column int) model.Value {
	if column < len(reasons) {
		return model.Duration(t.times[reasons[column]])
	}
	return model.Count(t.runs)
}

func (v *view) threadTable(ctx context.Context, r model.Range) (*model.Table, error) {
	threads, err := v.threadsIn(ctx, r)
	if err != nil {
		return nil, err
	}
	reasons, headings := v.reasonColumns(threads,
		model.Heading{Title: model.Capitalised(v.Noun), Unit: model.UnitID}, model.Heading{Title: "Label"})
	processColumn := len(headings)
	if len(v.Processes) > 1 {
		headings = append(headings, model.Heading{Title: "Process"})
	}
	cell := func(row, column int) model.Value {
		switch t := threads[row]; column {
		case 0:
			number, _ := v.Number(t.id)
			return model.UnitID.Of(float64(number))
		case 1:
			return model.Text(v.lastLabel(t))
		case processColumn:
			return model.Text(v.Processes[t.process].Title)
		default:
			return t.cell(reasons, column-2)
		}
	}
	return &model.Table{
		Headings: headings, Len: len(threads), Cell: cell,
		Place: func(row int) model.Range { return threads[row].life() },
		Track: func(row int) string { return v.Track(threads[row].id) },
	}, nil
}

// threadGroup sums the threads that have one label.
type threadGroup struct {
	thread
	label string
	count int
}

func (v *view) groupTable(labelOf func(*thread) string) func(context.Context, model.Range) (*model.Table, error) {
	return func(ctx context.Context, r model.Range) (*model.Table, error) {
		threads, err := v.threadsIn(ctx, r)
		if err != nil {
			return nil, err
		}
		groups := groupThreads(threads, labelOf)
		reasons, headings := v.reasonColumns(threads,
			model.Heading{Title: "Label"}, model.Heading{Title: "Threads", Unit: model.UnitCount})
		cell := func(row, column int) model.Value {
			switch column {
			case 0:
				return model.Text(groups[row].label)
			case 1:
				return model.Count(groups[row].count)
			}
			return groups[row].cell(reasons, column-2)
		}
		return &model.Table{
			Headings: headings, Len: len(groups), Cell: cell,
			Place: func(row int) model.Range { return groups[row].life() },
			Track: func(row int) string { return model.ThreadsTrack + ":" + groups[row].label },
		}, nil
	}
}

func groupThreads(threads []*thread, labelOf func(*thread) string) []*threadGroup {
	var groups []*threadGroup
	byLabel := map[string]*threadGroup{}
	for _, t := range threads {
		label := cmp.Or(labelOf(t), noLabel)
		group := byLabel[label]
		if group == nil {
			group = &threadGroup{thread: thread{first: t.first, times: make([]model.Time, len(t.times))}, label: label}
			byLabel[label] = group
			groups = append(groups, group)
		}
		group.count++
		group.runs += t.runs
		group.first = min(group.first, t.first)
		group.since = max(group.since, t.since)
		for reason, time := range t.times {
			group.times[reason] += time
		}
	}
	slices.SortStableFunc(groups, func(a, b *threadGroup) int { return cmp.Compare(b.running(), a.running()) })
	return groups
}
