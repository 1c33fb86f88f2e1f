package sched

import (
	"cmp"
	"context"
	"hash/maphash"
	"slices"
	"sync"

	"fermata/model"
)

const noLabel = "(no label)"

func (v *view) sheets() []model.Sheet {
	sheets := []model.Sheet{{ID: "threads", Tab: "Threads", Title: "Threads", Table: v.threadTable}}
	if !v.Labelled {
		return sheets
	}
	byLabel := v.groupTable(v.lastLabel)
	byFamily := v.groupTable(func(l *life) string { return Family(v.lastLabel(l)) })
	return append(sheets,
		model.Sheet{ID: "threads-by-label", Tab: "Threads", Title: "By label", Table: byLabel},
		model.Sheet{ID: "threads-by-family", Tab: "Threads", Title: "By label, ignoring numbers", Table: byFamily})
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
	sum := t.sum(t.lives)
	var places []int
	for i, reason := range t.Reasons {
		always := model.ReasonID(i) == model.ReasonRunning || model.ReasonID(i) == model.ReasonRunnable
		if sum[i] != 0 || always && !t.WaitsOnly {
			places = append(places, i)
			headings = append(headings, model.Heading{Title: reason.Heading, Unit: model.UnitDuration})
		}
	}
	if t.WaitsOnly {
		return places, headings
	}
	return append(places, len(sum)-runsFromEnd), append(headings, model.Heading{Title: "Runs", Unit: model.UnitCount})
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

func (v *view) groupTable(labelOf func(*life) string) func(context.Context, model.Range) (*model.Table, error) {
	return func(ctx context.Context, r model.Range) (*model.Table, error) {
		t, err := v.threadsIn(ctx, r)
		if err != nil {
			return nil, err
		}
		groups := t.group(labelOf)
		label := func(row int) string { return cmp.Or(labelOf(groups.members(row)[0]), noLabel) }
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

// groups is a tally's threads by label. It keeps the sums of large groups only, so that a million labels cost little.
type groups struct {
	*tally
	grouped []*life // group by group
	rows    []groupRow
	large   sync.Map // of a *groupSum, by row
}

type groupRow struct {
	running  model.Time
	from, to int32 // in grouped
}

type groupSum struct {
	model.Range
	census
	totals totals
}

func (g *groups) members(row int) []*life { return g.grouped[g.rows[row].from:g.rows[row].to] }

func (g *groups) sum(row int) *groupSum {
	const largeGroup = 16
	if kept, known := g.large.Load(row); known {
		return kept.(*groupSum)
	}
	members := g.members(row)
	sum := &groupSum{members[0].Range, g.census(members), g.tally.sum(members)}
	for _, l := range members {
		sum.From = min(sum.From, l.From)
		sum.To = max(sum.To, l.To)
	}
	if len(members) >= largeGroup {
		g.large.Store(row, sum)
	}
	return sum
}

// group puts first the groups that ran longest.
func (t *tally) group(labelOf func(*life) string) *groups {
	groupOf, count := numberLabels(t.lives, labelOf)
	g := &groups{tally: t, grouped: make([]*life, len(t.lives)), rows: make([]groupRow, count)}
	for _, number := range groupOf {
		g.rows[number].to++
	}
	var from int32
	for i, row := range g.rows {
		g.rows[i] = groupRow{from: from, to: from}
		from += row.to
	}
	scratch := t.newTotals()
	for i, l := range t.lives {
		row := &g.rows[groupOf[i]]
		g.grouped[row.to] = l
		row.to++
		row.running += t.totalsOf(l, scratch)[model.ReasonRunning]
	}
	slices.SortFunc(g.rows, func(a, b groupRow) int { return cmp.Or(cmp.Compare(b.running, a.running), int(a.from-b.from)) })
	return g
}

// numberLabels gives the lives that have one label one number, counting from zero. Its table holds the first life of
// each label, in a sixth of the memory that a map of the labels would take.
func numberLabels(lives []*life, labelOf func(*life) string) (numbers []int32, count int32) {
	numbers = make([]int32, len(lives))
	firsts := make([]int32, 2*len(lives)) // plus one
	hashes := make([]uint32, len(lives))
	seed := maphash.MakeSeed()
	var recent string
	var recentNumber int32
	for i, l := range lives {
		label := labelOf(l)
		if i > 0 && label == recent {
			numbers[i] = recentNumber
			continue
		}
		hashes[i] = uint32(maphash.String(seed, label))
		slot := int(hashes[i]) % len(firsts)
		for ; firsts[slot] != 0; slot = (slot + 1) % len(firsts) {
			if first := firsts[slot] - 1; hashes[first] == hashes[i] && labelOf(lives[first]) == label {
				break
			}
		}
		if firsts[slot] == 0 {
			firsts[slot] = int32(i + 1)
			numbers[i] = count
			count++
		}
		numbers[i] = numbers[firsts[slot]-1]
		recent, recentNumber = label, numbers[i]
	}
	return numbers, count
}
