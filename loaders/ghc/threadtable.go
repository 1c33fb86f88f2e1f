package ghc

import (
	"cmp"
	"context"
	"slices"

	"fermata/loaders/eventlog"
	"fermata/model"
)

// threadsIn returns the threads that are alive in r with their times in it, those that ran longest first.
func (s *snapshot) threadsIn(ctx context.Context, r model.Range) ([]*thread, error) {
	if r.From <= 0 && r.To > s.end {
		return s.allThreads.Get(ctx)
	}
	return s.measureThreads(ctx, r)
}

func (s *snapshot) measureThreads(ctx context.Context, r model.Range) ([]*thread, error) {
	// What a wait was for shows only when it ends, so the replay looks a little past the range.
	const lookAhead = 64
	m := scheduler{snapshot: s, measured: r}
	if err := m.follow(ctx, s.streams, model.Range{To: s.widen(s.streams, r, 0, lookAhead).To}); err != nil {
		return nil, err
	}
	threads := slices.DeleteFunc(m.threads, func(t *thread) bool { return t.total() == 0 && !r.Contains(t.first) })
	slices.SortFunc(threads, func(a, b *thread) int {
		if a.times[stateRunning] != b.times[stateRunning] {
			return cmp.Compare(b.times[stateRunning], a.times[stateRunning])
		}
		return cmp.Compare(a.id, b.id)
	})
	return threads, nil
}

// stateColumns lists the states that any of the threads spends time in, and adds their headings.
func stateColumns(threads []*thread, headings ...model.Heading) ([]threadState, []model.Heading) {
	used := [stateFinished]bool{stateRunning: true, stateRunnable: true}
	for _, t := range threads {
		for state, time := range &t.times {
			used[state] = used[state] || time > 0
		}
	}
	var states []threadState
	for state := range stateFinished {
		if used[state] {
			states, headings = append(states, state), append(headings, model.Heading{Title: state.heading(), Unit: model.UnitDuration})
		}
	}
	return states, append(headings, model.Heading{Title: "Runs", Unit: model.UnitCount})
}

func (t *thread) cell(states []threadState, column int) model.Value {
	if column < len(states) {
		return model.Duration(t.times[states[column]])
	}
	return model.Count(t.runs)
}

func (t *thread) life() model.Range { return model.Range{From: t.first, To: t.since} }

func (s *snapshot) threadTable(ctx context.Context, r model.Range) (*model.Table, error) {
	threads, err := s.threadsIn(ctx, r)
	if err != nil {
		return nil, err
	}
	labels := s.labelIndex()
	states, headings := stateColumns(threads, model.Heading{Title: "Thread", Unit: model.UnitID}, model.Heading{Title: "Label"})
	if len(s.processes) > 1 {
		headings = append(headings, model.Heading{Title: "Process"})
	}
	cell := func(row, column int) model.Value {
		switch t := threads[row]; column {
		case 0:
			return model.UnitID.Of(float64(t.id.number()))
		case 1:
			return model.Text(labels.last(t.id))
		case len(states) + 3:
			return model.Text(s.owners[t.stream].title)
		default:
			return t.cell(states, column-2)
		}
	}
	return &model.Table{
		Headings: headings, Len: len(threads), Cell: cell,
		Place: func(row int) model.Range { return threads[row].life() },
		Track: func(row int) string { return threads[row].id.track() },
	}, nil
}

// threadGroup sums the threads that have one label.
type threadGroup struct {
	thread
	label string
	count int
}

// groupTable groups the threads by what key makes of their labels.
func (s *snapshot) groupTable(key func(label string) string) func(context.Context, model.Range) (*model.Table, error) {
	return func(ctx context.Context, r model.Range) (*model.Table, error) {
		threads, err := s.threadsIn(ctx, r)
		if err != nil {
			return nil, err
		}
		groups := groupThreads(threads, func(t *thread) string { return cmp.Or(key(s.labelIndex().last(t.id)), noLabel) })
		states, headings := stateColumns(threads, model.Heading{Title: "Label"}, model.Heading{Title: "Threads", Unit: model.UnitCount})
		cell := func(row, column int) model.Value {
			switch column {
			case 0:
				return model.Text(groups[row].label)
			case 1:
				return model.Count(groups[row].count)
			}
			return groups[row].cell(states, column-2)
		}
		return &model.Table{
			Headings: headings, Len: len(groups), Cell: cell,
			Place: func(row int) model.Range { return groups[row].life() },
			Track: func(row int) string { return threadSource + ":" + groups[row].label },
		}, nil
	}
}

func groupThreads(threads []*thread, labelOf func(*thread) string) []*threadGroup {
	var groups []*threadGroup
	byLabel := map[string]*threadGroup{}
	for _, t := range threads {
		text := labelOf(t)
		group := byLabel[text]
		if group == nil {
			group = &threadGroup{thread: thread{first: t.first}, label: text}
			byLabel[text], groups = group, append(groups, group)
		}
		group.count, group.runs = group.count+1, group.runs+t.runs
		group.first, group.since = min(group.first, t.first), max(group.since, t.since)
		for state, time := range &t.times {
			group.times[state] += time
		}
	}
	slices.SortStableFunc(groups, func(a, b *threadGroup) int { return cmp.Compare(b.times[stateRunning], a.times[stateRunning]) })
	return groups
}

func (s *snapshot) threadSheets() []model.Sheet {
	if s.classes&classThread == 0 {
		return nil
	}
	sheets := []model.Sheet{{ID: "threads", Tab: "Threads", Title: "Threads", Table: s.threadTable}}
	if s.has(eventlog.ThreadLabel) {
		sheets = append(sheets,
			model.Sheet{ID: "threads-by-label", Tab: "Threads", Title: "By label", Table: s.groupTable(func(text string) string { return text })},
			model.Sheet{ID: "threads-by-family", Tab: "Threads", Title: "By label, ignoring numbers", Table: s.groupTable(family)})
	}
	return sheets
}
