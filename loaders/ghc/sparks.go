package ghc

import (
	"context"
	"fmt"
	"math"
	"slices"

	"fermata/loaders/eventlog"
	"fermata/model"
)

// sparkCounts is what became of sparks. Created counts those that entered the pool.
type sparkCounts struct {
	Created    uint64 `json:"created"`
	Converted  uint64 `json:"converted"`
	Overflowed uint64 `json:"overflowed"`
	Dud        uint64 `json:"dud"`
	Collected  uint64 `json:"gcd"`
	Fizzled    uint64 `json:"fizzled"`
}

func (c sparkCounts) combine(other sparkCounts, by func(a, b uint64) uint64) sparkCounts {
	return sparkCounts{
		by(c.Created, other.Created), by(c.Converted, other.Converted), by(c.Overflowed, other.Overflowed),
		by(c.Dud, other.Dud), by(c.Collected, other.Collected), by(c.Fizzled, other.Fizzled),
	}
}

func (c *sparkCounts) add(other sparkCounts) {
	*c = c.combine(other, func(a, b uint64) uint64 { return a + b })
}

func (c sparkCounts) since(earlier sparkCounts) sparkCounts {
	return c.combine(earlier, func(a, b uint64) uint64 { return a - min(a, b) })
}

func (c sparkCounts) total() uint64  { return c.Created + c.Dud + c.Overflowed }
func (c sparkCounts) wasted() uint64 { return c.Overflowed + c.Dud + c.Collected + c.Fizzled }

func sparkHeadings(first ...model.Heading) []model.Heading {
	for _, title := range []string{"Total", "Converted", "Overflowed", "Dud", "GC'd", "Fizzled"} {
		first = append(first, model.Heading{Title: title, Unit: model.UnitCount})
	}
	return first
}

func (c sparkCounts) cells(first ...model.Value) []model.Value {
	for _, n := range []uint64{c.total(), c.Converted, c.Overflowed, c.Dud, c.Collected, c.Fizzled} {
		first = append(first, model.Count(n))
	}
	return first
}

func (c *sparkCounts) section() model.Section {
	section := model.Section{Title: "Sparks"}
	if c != nil && *c != (sparkCounts{}) {
		for i, heading := range sparkHeadings() {
			section.Add(heading.Title, c.cells()[i])
		}
	}
	return section
}

// sparkSample is a capability's running totals, which changed at some time in its range.
type sparkSample struct {
	model.Range
	sparkCounts
	remaining uint64
}

// sparkHistory keeps the samples that differ from the one before.
type sparkHistory struct {
	samples  model.Column[sparkSample]
	latest   model.Time
	baseline sparkCounts // the totals that were reached before the log began
}

func (h *sparkHistory) add(t model.Time, f fields) {
	next := sparkSample{Range: model.Range{From: h.latest, To: max(t, h.latest)}}
	next.Created, next.Dud, next.Overflowed, next.Converted = f.u64(), f.u64(), f.u64(), f.u64()
	next.Collected, next.Fizzled, next.remaining = f.u64(), f.u64(), f.u64()
	h.latest = next.To
	if last := h.before(h.samples.Len()); next.sparkCounts != last.sparkCounts || next.remaining != last.remaining {
		h.samples.Append(next)
	}
}

func (h *sparkHistory) before(i int) sparkSample {
	if i == 0 {
		return sparkSample{sparkCounts: h.baseline}
	}
	return h.samples.At(i - 1)
}

func (h *sparkHistory) within(r model.Range) (i, j int) {
	return within(h.samples.Len(), r, func(i int) model.Time { return h.samples.At(i).To })
}

// in counts what was reported during r, so that neighbouring ranges add up exactly.
func (h *sparkHistory) in(r model.Range) sparkCounts {
	i, j := h.within(r)
	return h.before(j).since(h.before(i).sparkCounts)
}

// sparksBy estimates the totals at t. They are sampled only at collections, so a change is spread over the time that
// the capability ran between two samples.
func (s *stream) sparksBy(t model.Time) sparkCounts {
	i, _ := s.sparks.within(model.Range{From: t, To: t})
	counts := s.sparks.before(i).sparkCounts
	if i == s.sparks.samples.Len() {
		return counts
	}
	next := s.sparks.samples.At(i)
	part, whole := s.lane.Totals(model.Range{From: next.From, To: t})[capRunning-1], s.lane.Totals(next.Range)[capRunning-1]
	if whole == 0 {
		return counts
	}
	return counts.combine(next.since(counts), func(base, change uint64) uint64 {
		return base + uint64(math.Round(float64(change)*float64(part)/float64(whole)))
	})
}

func (p *process) sparksDuring(r model.Range) (sum sparkCounts) {
	for _, c := range p.caps {
		sum.add(c.sparksBy(r.To).since(c.sparksBy(r.From)))
	}
	return sum
}

func (s *snapshot) hasSparks() bool {
	return slices.ContainsFunc(s.caps, func(c *stream) bool { return c.sparks.samples.Len() > 0 })
}

func (s *snapshot) sparkSheets() (sheets []model.Sheet) {
	if s.hasSparks() {
		sheets = append(sheets,
			model.Sheet{ID: "sparks", Tab: "Sparks", Title: "By capability", Table: s.sparkTable},
			model.Sheet{ID: "sparks-by-phase", Tab: "Sparks", Title: "By phase (estimated)", Table: s.sparkPhaseTable})
	}
	if s.classes&classSpark != 0 {
		sheets = append(sheets, model.Sheet{ID: "spark-sizes", Tab: "Sparks", Title: "Sizes", Table: s.sparkSizeTable})
	}
	return sheets
}

func (s *snapshot) sparkTable(_ context.Context, r model.Range) (*model.Table, error) {
	rows := make([]model.Row, 1, len(s.caps)+1)
	var sum sparkCounts
	for _, c := range s.caps {
		counts := c.sparks.in(s.owners[c.index].counted(r))
		sum.add(counts)
		rows = append(rows, model.Row{Cells: counts.cells(model.Text(c.title()))})
	}
	rows[0].Cells = sum.cells(model.Text("All"))
	return model.NewTable(sparkHeadings(model.Heading{Title: "Capability"}), rows), nil
}

func (s *snapshot) sparkPhaseTable(ctx context.Context, r model.Range) (*model.Table, error) {
	var rows []model.Row
	for _, p := range s.processes {
		phases, err := s.sparkPhases(ctx, p, r)
		if err != nil {
			return nil, err
		}
		for _, phase := range phases {
			cells := phase.cells(model.Text(phase.name), model.Share(phase.wasted(), phase.wasted()+phase.Converted))
			rows = append(rows, model.Row{Cells: cells, Place: phase.worst})
		}
	}
	return model.NewTable(sparkHeadings(model.Heading{Title: "Phase"}, model.Heading{Title: "Wasted", Unit: model.UnitShare}), rows), nil
}

// measureSparks times the sparks of a log with every spark event. A spark runs until its thread takes the next or
// finishes. Its interval starts when it does, and is as long as it ran, which leaves out collections.
func (s *snapshot) measureSparks(ctx context.Context) (*model.Intervals, error) {
	type running struct {
		item  int
		since model.Time
	}
	var items []model.Interval
	open := map[model.ThreadID]running{}
	err := s.replay(ctx, s.streams, model.Everything(), classSpark|classThread, func(e *event, payload fields) error {
		id, taken := threadKey(s.streams[e.stream].run, e.running), e.kind() == eventlog.SparkRun || e.kind() == eventlog.SparkSteal
		if e.kind() == eventlog.RunThread {
			id = threadKey(s.streams[e.stream].run, payload.u32())
		}
		taken = taken || e.kind() == eventlog.RunSpark || e.kind() == eventlog.StealSpark
		spark, isOpen := open[id]
		switch {
		case isOpen && e.kind() == eventlog.RunThread:
			open[id] = running{spark.item, e.time}
		case isOpen && (taken || e.kind() == eventlog.StopThread):
			items[spark.item].To += e.time - spark.since
			if e.status.is(eventlog.ThreadFinished) {
				delete(open, id)
			}
		}
		if taken && e.running != 0 {
			open[id], items = running{len(items), e.time}, append(items, model.Interval{Range: model.Range{From: e.time, To: e.time}})
		}
		return nil
	})
	return model.NewIntervals([]model.Kind{{Name: "spark", Tone: model.ToneRunning}}, items), err
}

func (s *snapshot) sparkRunTracks(ctx context.Context, _ string) ([]model.Track, error) {
	const rows = 8
	runs, err := s.sparkRuns.Get(ctx)
	if err != nil {
		return nil, err
	}
	return []model.Track{{ID: "spark-runs", Title: "Spark runs", Shape: model.Bars{Rows: runs.Rows(rows)}}}, nil
}

// sparkSizeTable is a histogram with a row for each power of ten.
func (s *snapshot) sparkSizeTable(ctx context.Context, r model.Range) (*model.Table, error) {
	runs, err := s.sparkRuns.Get(ctx)
	if err != nil {
		return nil, err
	}
	var rows []model.Row
	all := runs.Sum(runs.Starting(r))
	for from, to := model.Time(0), 100*model.Time(1); from < model.Hour; from, to = to, to*10 {
		var count int
		var total model.Time
		var example model.Range
		for _, spark := range runs.In(r) {
			if (model.Range{From: from, To: to}).Contains(spark.Length()) {
				count, total, example = count+1, total+spark.Length(), spark.Range
			}
		}
		if count > 0 {
			rows = append(rows, model.Row{Place: example, Cells: []model.Value{
				model.Text(fmt.Sprintf("%s to %s", from, to)), model.Count(count), model.Duration(total), model.Share(total, all),
			}})
		}
	}
	return model.NewTable([]model.Heading{
		{Title: "Size"}, {Title: "Sparks", Unit: model.UnitCount}, {Title: "Time", Unit: model.UnitDuration}, {Title: "Share of time", Unit: model.UnitShare},
	}, rows), nil
}
