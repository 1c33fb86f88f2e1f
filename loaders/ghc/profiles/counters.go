package profiles

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"fermata/loaders/eventlog"
	"fermata/model"
)

// counter sums the samples of a ticky or perf counter.
type counter struct {
	name, kinds string
	sums        [3]uint64
	seen        model.Range
}

// readCounters lets take fill in the counter that each event names. A definition can come after the
// samples, so the whole log is read. The counters come back in falling order of their first sum.
func (l Log) readCounters(ctx context.Context, r model.Range,
	take func(*counter, eventlog.Event) [3]uint64) ([]*counter, error) {
	var counters []*counter
	byNumber := map[defined]*counter{}
	err := l.Replay(ctx, func(e Event) {
		whole := e.Event
		key := defined{e.Run, whole.Number("counter")}
		c := byNumber[key]
		if c == nil {
			c = &counter{name: "counter " + strconv.FormatUint(key.number, 10)}
			byNumber[key], counters = c, append(counters, c)
		}
		if sums := take(c, whole); sums != [3]uint64{} && r.Contains(e.At) {
			c.seen = model.Range{From: cmp.Or(c.seen.From, e.At), To: e.At}
			for i, n := range sums {
				c.sums[i] += n
			}
		}
	})
	slices.SortStableFunc(counters, func(a, b *counter) int { return slices.Compare(b.sums[:], a.sums[:]) })
	return counters, err
}

// TickyTable sums each ticky counter's samples in r.
func (l Log) TickyTable(ctx context.Context, r model.Range) (*model.Table, error) {
	counters, err := l.readCounters(ctx, r, func(c *counter, e eventlog.Event) [3]uint64 {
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

// PerfTable sums each perf counter's samples in r.
func (l Log) PerfTable(ctx context.Context, r model.Range) (*model.Table, error) {
	counters, err := l.readCounters(ctx, r, func(c *counter, e eventlog.Event) [3]uint64 {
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
