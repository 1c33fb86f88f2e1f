package ghc

import (
	"context"

	"fermata/loaders/eventlog"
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

func (s *snapshot) describeSparks() *sparks.Sparks {
	all := &sparks.Sparks{}
	if s.classes&classSpark != 0 {
		all.Runs = model.NewLazy(s.measureSparks)
	}
	for _, p := range s.processes {
		owns := func(span model.Interval) bool { return s.owners[spans.StartStream(span)] == p }
		own := sparks.Process{Extent: p.extent, Counted: p.counted, Spans: s.spans, Owns: owns, Markers: s.markers}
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
func (s *snapshot) measureSparks(ctx context.Context) (*model.Intervals, error) {
	type running struct {
		item  int
		since model.Time
	}
	var items []model.Interval
	open := map[model.ThreadID]running{}
	err := s.replay(ctx, s.streams, model.Everything(), classSpark|classThread, func(e *event, payload fields) error {
		run := s.streams[e.stream].run
		id := threadKey(run, e.running)
		if e.kind() == eventlog.RunThread {
			id = threadKey(run, payload.u32())
		}
		taken := classes[e.kind()]&classSpark != 0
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
			open[id] = running{len(items), e.time}
			items = append(items, model.Interval{Range: model.Range{From: e.time, To: e.time}})
		}
		return nil
	})
	return model.NewIntervals([]model.Kind{{Name: "spark", Tone: model.ToneRunning}}, items), err
}
