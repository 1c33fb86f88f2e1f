package sched

import (
	"context"

	"fermata/model"
)

const noLabel = "(no label)"

func (v *view) sheets() []model.Sheet {
	sheets := []model.Sheet{{ID: "threads", Tab: model.TabThreads, Title: "Threads", Table: v.threadTable}}
	if !v.Labelled {
		return sheets
	}
	labels, families := v.groupTable(byLabel), v.groupTable(byFamily)
	return append(sheets,
		model.Sheet{ID: "threads-by-label", Tab: model.TabThreads, Title: "By label", Table: labels},
		model.Sheet{ID: "threads-by-family", Tab: model.TabThreads, Title: "By label, ignoring numbers", Table: families})
}

func (v *view) lastLabel(l *life) string { return v.Label(l.id, model.Forever) }

// threadsIn returns the threads that are alive in r with their times in it, those that ran longest first.
func (v *view) threadsIn(ctx context.Context, r model.Range) (*tally, error) {
	if r.From <= 0 && r.To > v.End {
		return v.all.Get(ctx)
	}
	return v.measure(ctx, r)
}

func (v *view) measure(ctx context.Context, r model.Range) (*tally, error) {
	x, err := v.index.Get(ctx)
	if err != nil {
		return nil, err
	}
	t, err := x.tally(ctx, r)
	if err != nil {
		return nil, err
	}
	t.rank()
	return t, nil
}

// totalColumns lists the totals that are worth a column, by their places, and adds their headings.
func (t *tally) totalColumns(headings ...model.Heading) ([]int, []model.Heading) {
	var places []int
	for i, reason := range t.Reasons {
		always := model.ReasonID(i) == model.ReasonRunning || model.ReasonID(i) == model.ReasonRunnable
		if t.spent[i] || always && !t.WaitsOnly {
			places = append(places, i)
			headings = append(headings, model.Heading{Title: reason.Heading, Unit: model.UnitDuration})
		}
	}
	if t.WaitsOnly {
		return places, headings
	}
	return append(places, len(t.spent)-runsFromEnd), append(headings, model.Heading{Title: "Runs", Unit: model.UnitCount})
}

func (t *tally) sum(lives []*life) totals {
	sum, scratch := t.newTotals(), t.newTotals()
	for _, l := range lives {
		for i, time := range t.totalsOf(l, scratch) {
			sum[i] = min(sum[i]+time, model.Forever)
		}
	}
	return sum
}

func instantIf(known bool, at model.Time) model.Value {
	if !known {
		return model.Value{}
	}
	return model.Instant(at)
}

func (v *view) threadTable(ctx context.Context, r model.Range) (*model.Table, error) {
	t, err := v.threadsIn(ctx, r)
	if err != nil {
		return nil, err
	}
	places, headings := t.totalColumns(
		model.Heading{Title: model.Capitalised(v.Noun), Unit: model.UnitID}, model.Heading{Title: "Label"})
	created := len(headings)
	headings = append(headings,
		model.Heading{Title: "Created", Unit: model.UnitInstant}, model.Heading{Title: "Finished", Unit: model.UnitInstant})
	if len(v.Processes) > 1 {
		headings = append(headings, model.Heading{Title: "Process"})
	}
	cell := func(row, column int) model.Value {
		switch l := t.lives[row]; column {
		case 0:
			number, _ := v.Number(l.id)
			return model.UnitID.Of(float64(number))
		case 1:
			return model.Text(v.lastLabel(l))
		case created:
			return instantIf(l.created, l.From)
		case created + 1:
			return instantIf(l.finished, l.To)
		case created + 2:
			return model.Text(v.Processes[*t.totalsOf(l, t.newTotals()).process()].Title)
		default:
			return headings[column].Unit.Of(float64(t.totalsOf(l, t.newTotals())[places[column-2]]))
		}
	}
	return &model.Table{
		Headings: headings, Len: len(t.lives), Cell: cell,
		Place: func(row int) model.Range { return t.lives[row].Range },
		Track: func(row int) string { return v.Track(t.lives[row].id) },
	}, nil
}

func (v *view) groupTable(by grouping) func(context.Context, model.Range) (*model.Table, error) {
	return func(ctx context.Context, r model.Range) (*model.Table, error) {
		t, err := v.threadsIn(ctx, r)
		if err != nil {
			return nil, err
		}
		counts, err := v.groups.Get(ctx)
		if err != nil {
			return nil, err
		}
		groups := t.group(by, counts)
		label := func(row int) string { return v.groupName(groups.members(row)[0], by) }
		places, headings := t.totalColumns(
			model.Heading{Title: "Label"}, model.Heading{Title: "Threads", Unit: model.UnitCount})
		created := len(headings)
		for _, title := range []string{"Created", "Finished", "Still alive"} {
			headings = append(headings, model.Heading{Title: title, Unit: model.UnitCount})
		}
		cell := func(row, column int) model.Value {
			switch column {
			case 0:
				return model.Text(label(row))
			case 1:
				return model.Count(len(groups.members(row)))
			case created:
				return model.Count(groups.sum(row).created)
			case created + 1:
				return model.Count(groups.sum(row).finished)
			case created + 2:
				return model.Count(groups.sum(row).alive)
			}
			return headings[column].Unit.Of(float64(groups.sum(row).totals[places[column-2]]))
		}
		return &model.Table{
			Headings: headings, Len: len(groups.rows), Cell: cell,
			Place: func(row int) model.Range { return groups.sum(row).Range },
			Track: func(row int) string { return model.ThreadsTrack + ":" + label(row) },
		}, nil
	}
}
