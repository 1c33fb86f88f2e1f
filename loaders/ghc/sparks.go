package ghc

import (
	"context"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
	"fermata/loaders/ghc/spans"
	"fermata/loaders/ghc/sparks"
	"fermata/model"
)

func (s *stream) addSparkCounters(at model.Time, payload fields) {
	var totals sparks.Counts
	for _, count := range []*uint64{
		&totals.Created, &totals.Dud, &totals.Overflowed, &totals.Converted, &totals.Collected, &totals.Fizzled,
	} {
		*count = payload.u64()
	}
	s.sparks.Add(at, totals, payload.u64())
}

func takenSparkTypes() ordered.Types {
	return ordered.TypesOf(eventlog.SparkRun, eventlog.SparkSteal, eventlog.RunSpark, eventlog.StealSpark)
}

func describeSparks(g *program, userSpans *model.Lazy[*model.Intervals], markers *model.Markers) *sparks.Sparks {
	all := &sparks.Sparks{}
	if g.types.Meets(takenSparkTypes()) {
		all.Runs = model.NewLazy(func(ctx context.Context) (*model.Intervals, error) {
			return measureSparks(ctx, g.log)
		})
	}
	for _, p := range g.processes {
		owns := func(span model.Interval) bool { return g.streams[spans.StartStream(span)].process == p }
		own := sparks.Process{Extent: p.extent, Counted: p.counted, Spans: userSpans, Owns: owns, Markers: markers}
		for _, c := range p.caps {
			running := func(r model.Range) model.Time { return c.lane.Totals(r)[capRunning-1] }
			own.Caps = append(own.Caps, sparks.Capability{
				Title: c.title(), Track: c.trackID(), History: &c.sparks, Running: running,
			})
		}
		all.Processes = append(all.Processes, own)
	}
	return all
}

// measureSparks times the sparks of a log with every spark event. A spark runs until its thread takes the next or
// finishes. Its interval starts when it does, and is as long as it ran, which leaves out collections.
func measureSparks(ctx context.Context, log reader) (*model.Intervals, error) {
	type running struct {
		item  int
		since model.Time
	}
	var items []model.Interval
	open := map[model.ThreadID]running{}
	takes := takenSparkTypes()
	types := takes.Union(ordered.TypesOf(eventlog.RunThread, eventlog.StopThread))
	err := log.replay(ctx, model.Everything(), types, func(e event) error {
		id := e.thread(e.Running)
		if e.ID == eventlog.RunThread {
			id = e.thread(e.Named)
		}
		taken := takes.Has(e.ID)
		spark, isOpen := open[id]
		switch {
		case isOpen && e.ID == eventlog.RunThread:
			open[id] = running{spark.item, e.at}
		case isOpen && (taken || e.ID == eventlog.StopThread):
			items[spark.item].To += e.at - spark.since
			if !taken && e.Status() == eventlog.ThreadFinished {
				delete(open, id)
			}
		}
		if taken && e.Running != 0 {
			open[id] = running{len(items), e.at}
			items = append(items, model.Interval{Range: model.Range{From: e.at, To: e.at}})
		}
		return nil
	})
	return model.NewIntervals([]model.Kind{{Name: "spark", Tone: model.ToneRunning}}, items), err
}
