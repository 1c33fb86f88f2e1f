package ghc

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"fermata/loaders/eventlog"
	"fermata/loaders/ghc/heapprofile"
	"fermata/model"
)

func (s *snapshot) profileSheets() (sheets []model.Sheet) {
	add := func(present bool, id, title string, table func(context.Context, model.Range) (*model.Table, error)) {
		if present {
			sheets = append(sheets, model.Sheet{ID: id, Tab: "Profiles", Title: title, Table: table})
		}
	}
	add(s.heapProfile != nil, "heap-profile", "Heap profile", heapprofile.Table(s.heapProfile))
	add(s.classes&classTicky != 0, "ticky", "Ticky counters", s.tickyTable)
	add(s.has(eventlog.NonmovingHeapCensus), "census", "Non-moving census", s.censusTable)
	add(s.classes&classPerf != 0, "perf", "Perf counters", s.perfTable)
	return sheets
}

// counter sums the samples of a ticky or perf counter.
type counter struct {
	name, kinds string
	sums        [3]uint64
	seen        model.Range
}

// readCounters lets take fill in the counter that each event of a class names. A definition can come after the
// samples, so the whole log is read. The counters come back in falling order of their first sum.
func (s *snapshot) readCounters(ctx context.Context, of class, r model.Range,
	take func(*counter, eventlog.Event) [3]uint64) ([]*counter, error) {
	var counters []*counter
	byNumber := map[defined]*counter{}
	err := s.replay(ctx, s.streams, model.Everything(), of, func(e *event, payload fields) error {
		whole := e.whole(payload)
		key := defined{s.streams[e.stream].run, whole.Number("counter")}
		c := byNumber[key]
		if c == nil {
			c = &counter{name: "counter " + strconv.FormatUint(key.number, 10)}
			byNumber[key], counters = c, append(counters, c)
		}
		if sums := take(c, whole); sums != [3]uint64{} && r.Contains(e.time) {
			c.seen = model.Range{From: cmp.Or(c.seen.From, e.time), To: e.time}
			for i, n := range sums {
				c.sums[i] += n
			}
		}
		return nil
	})
	slices.SortStableFunc(counters, func(a, b *counter) int { return slices.Compare(b.sums[:], a.sums[:]) })
	return counters, err
}

func (s *snapshot) tickyTable(ctx context.Context, r model.Range) (*model.Table, error) {
	counters, err := s.readCounters(ctx, classTicky, r, func(c *counter, e eventlog.Event) [3]uint64 {
		if e.ID == eventlog.TickyCounterDef {
			c.name, c.kinds = e.Text("name"), e.Text("kinds")
		}
		return [3]uint64{e.Number("allocs"), e.Number("entries"), e.Number("allocd")}
	})
	rows := make([]model.Row, len(counters))
	for i, c := range counters {
		rows[i] = model.Row{Place: c.seen, Cells: []model.Value{
			model.Text(c.name), model.Count(c.sums[1]), model.Count(c.sums[0]), model.Count(c.sums[2]), model.Text(c.kinds),
		}}
	}
	return model.NewTable([]model.Heading{
		{Title: "Name"}, {Title: "Entries", Unit: model.UnitCount}, {Title: "Alloc", Unit: model.UnitCount},
		{Title: "Alloc'd", Unit: model.UnitCount}, {Title: "Arguments"},
	}, rows), err
}

func (s *snapshot) perfTable(ctx context.Context, r model.Range) (*model.Table, error) {
	counters, err := s.readCounters(ctx, classPerf, r, func(c *counter, e eventlog.Event) [3]uint64 {
		if e.ID == eventlog.PerfName {
			c.name = e.Text("name")
			return [3]uint64{}
		}
		return [3]uint64{1, e.Number("period") + 1}
	})
	rows := make([]model.Row, len(counters))
	for i, c := range counters {
		rows[i] = model.Row{Place: c.seen, Cells: []model.Value{model.Text(c.name), model.Count(c.sums[0]), model.Count(c.sums[1])}}
	}
	return model.NewTable([]model.Heading{{Title: "Name"}, {Title: "Samples", Unit: model.UnitCount},
		{Title: "Count", Unit: model.UnitCount}}, rows), err
}
