package sched

import (
	"context"

	"fermata/model"
)

// totalColumns lists the totals that are worth a column, and adds their headings.
func (s *selection) totalColumns(headings ...model.Heading) ([]int, []model.Heading) {
	spent := s.spent
	if !s.WaitsOnly {
		spent |= 1<<model.ReasonRunning | 1<<model.ReasonRunnable
	}
	var columns []int
	for column, reason := range s.Reasons {
		if spent&(1<<column) != 0 {
			columns = append(columns, column)
			headings = append(headings, model.Heading{Title: reason.Heading, Unit: model.UnitDuration})
		}
	}
	if s.WaitsOnly {
		return columns, headings
	}
	return append(columns, len(s.Reasons)), append(headings, model.Heading{Title: "Runs", Unit: model.UnitCount})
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
	totals, headings := s.totalColumns(
		model.Heading{Title: model.Capitalised(x.Noun), Unit: model.UnitID}, model.Heading{Title: "Label"})
	created := len(headings)
	headings = append(headings,
		model.Heading{Title: "Created", Unit: model.UnitInstant}, model.Heading{Title: "Finished", Unit: model.UnitInstant})
	if len(x.Processes) > 1 {
		headings = append(headings, model.Heading{Title: "Process"})
	}
	cell := func(row, column int) model.Value {
		switch l := x.life(s.ranked(row)); column {
		case 0:
			number, _ := x.Number(l.id)
			return model.UnitID.Of(float64(number))
		case 1:
			return model.Text(x.Label(l.id, model.Forever))
		case created:
			return instantIf(l.created, l.From)
		case created + 1:
			return instantIf(l.finished, l.To)
		case created + 2:
			return model.Text(x.Processes[x.processes.At(int(l.totals))].Title)
		}
		return headings[column].Unit.Of(float64(s.total(s.ranked(row), totals[column-2])))
	}
	return &model.Table{
		Headings: headings, Len: len(s.alive), Cell: cell,
		Place: func(row int) model.Range { return x.life(s.ranked(row)).Range },
		Track: func(row int) string { return x.Track(x.life(s.ranked(row)).id) },
	}, nil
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
	label := func(row int) string { return x.groupName(g.member(row), by) }
	totals, headings := s.totalColumns(
		model.Heading{Title: "Label"}, model.Heading{Title: "Threads", Unit: model.UnitCount})
	created := len(headings)
	for _, title := range []string{"Created", "Finished", "Still alive"} {
		headings = append(headings, model.Heading{Title: title, Unit: model.UnitCount})
	}
	cell := func(row, column int) model.Value {
		switch sum := g.sum(row, totals); column {
		case 0:
			return model.Text(label(row))
		case 1:
			return model.Count(sum.threads)
		case created:
			return model.Count(sum.created)
		case created + 1:
			return model.Count(sum.finished)
		case created + 2:
			return model.Count(sum.threads - sum.finished)
		default:
			return headings[column].Unit.Of(float64(sum.totals[column-2]))
		}
	}
	return &model.Table{
		Headings: headings, Len: g.rows, Cell: cell,
		Place: func(row int) model.Range { return g.sum(row, totals).Range },
		Track: func(row int) string { return model.ThreadsTrack + ":" + label(row) },
	}, nil
}
