package sched

import (
	"context"

	"fermata/model"
)

// shownTotals lists the totals that are worth a column.
func (s *selection) shownTotals() (totals []int) {
	spent := s.spent
	if !s.WaitsOnly {
		spent |= 1<<model.ReasonRunning | 1<<model.ReasonRunnable
	}
	for reason := range s.Reasons {
		if spent&(1<<reason) != 0 {
			totals = append(totals, reason)
		}
	}
	if !s.WaitsOnly {
		totals = append(totals, len(s.Reasons))
	}
	return totals
}

// totalColumn shows one of the totals: the time for a reason or, after those, the number of runs.
func (x *index) totalColumn(total int, cell func(row int) model.Time) model.TableColumn {
	if total == len(x.Reasons) {
		return model.NumberColumn("Runs", model.UnitCount, cell)
	}
	return model.TimeColumn(x.Reasons[total].Heading, cell)
}

func instantIf(known bool, at model.Time) model.Value {
	if !known {
		return model.Value{}
	}
	return model.Instant(at)
}

func (x *index) threadTable(ctx context.Context, r model.Range) (*model.Table, error) {
	s, err := x.selection(ctx, r)
	if err != nil {
		return nil, err
	}
	s.ranks() // now, since cells must be cheap
	at := func(row int) *life { return x.life(s.ranked(row)) }
	columns := []model.TableColumn{
		model.NumberColumn(model.Capitalised(x.Noun), model.UnitID, func(row int) float64 {
			number, _ := x.Number(at(row).id)
			return float64(number)
		}),
		model.TextColumn("Label", func(row int) string { return x.Label(at(row).id, model.Forever) }),
	}
	for _, total := range s.shownTotals() {
		columns = append(columns, x.totalColumn(total, func(row int) model.Time { return s.total(s.ranked(row), total) }))
	}
	created := func(row int) model.Value { return instantIf(at(row).created, at(row).From) }
	finished := func(row int) model.Value { return instantIf(at(row).finished, at(row).To) }
	columns = append(columns,
		model.ValueColumn("Created", model.UnitInstant, created), model.ValueColumn("Finished", model.UnitInstant, finished))
	if len(x.Processes) > 1 {
		process := func(row int) string { return x.Processes[x.processes.At(int(at(row).totals))].Title }
		columns = append(columns, model.TextColumn("Process", process))
	}
	table := model.TableOf(len(s.alive), columns, func(row int) model.Range { return at(row).Range })
	table.Track = func(row int) string { return x.Track(at(row).id) }
	return table, nil
}

func (x *index) labelTable(ctx context.Context, r model.Range) (*model.Table, error) {
	return x.groupTable(ctx, r, byLabel)
}

func (x *index) familyTable(ctx context.Context, r model.Range) (*model.Table, error) {
	return x.groupTable(ctx, r, byFamily)
}

func (x *index) groupTable(ctx context.Context, r model.Range, by int) (*model.Table, error) {
	s, err := x.selection(ctx, r)
	if err != nil {
		return nil, err
	}
	g := s.group(x.groupings[by]())
	totals := s.shownTotals()
	label := func(row int) string { return x.groupName(g.member(row), by) }
	count := func(title string, of func(*groupSum) int) model.TableColumn {
		return model.NumberColumn(title, model.UnitCount, func(row int) int { return of(g.sum(row, totals)) })
	}
	columns := []model.TableColumn{
		model.TextColumn("Label", label), count("Threads", func(sum *groupSum) int { return sum.threads }),
	}
	for i, total := range totals {
		columns = append(columns, x.totalColumn(total, func(row int) model.Time { return g.sum(row, totals).totals[i] }))
	}
	columns = append(columns,
		count("Created", func(sum *groupSum) int { return sum.created }),
		count("Finished", func(sum *groupSum) int { return sum.finished }),
		count("Still alive", func(sum *groupSum) int { return sum.threads - sum.finished }))
	table := model.TableOf(g.rows, columns, func(row int) model.Range { return g.sum(row, totals).Range })
	table.Track = func(row int) string { return model.ThreadsTrack + ":" + label(row) }
	return table, nil
}
