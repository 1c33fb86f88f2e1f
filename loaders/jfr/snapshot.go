package jfr

import (
	"context"
	"slices"
	"sync"

	"fermata/loaders/hotspot"
	"fermata/loaders/jfr/culprits"
	"fermata/model"
	"fermata/model/heapmap"
)

const formatName = "jfr"

// snapshot is the contents at one moment, with their runs laid end to end on the axis.
type snapshot struct {
	contents
	stacks *model.Stacks
	events *model.Events
	view   *hotspot.View // of the recording alone
	hasLog bool          // the trace is of a GC log too

	placedWaits func() []placedWait
}

func (d *decoder) Snapshot() *model.Trace {
	if len(d.chunks) == 0 {
		return nil
	}
	s := newSnapshot(d.contents, d.stacks.Snapshot(), 0)
	trace := s.describe(s.view)
	trace.Notices = append(d.notices.List(), trace.Notices...)
	return trace
}

// newSnapshot puts the origin of the first run at start.
func newSnapshot(read contents, stacks *model.Stacks, start model.Time) *snapshot {
	s := &snapshot{contents: read, stacks: stacks}
	s.chunks, s.runs, s.types = slices.Clone(s.chunks), slices.Clone(s.runs), slices.Clone(s.types)
	s.runs[0].start = start
	for i := 1; i < len(s.runs); i++ {
		s.runs[i].start = s.runs[i-1].extent().To
	}
	s.placedWaits = sync.OnceValue(s.placeWaits)
	s.events = s.listEvents()
	s.view = s.gcView()
	return s
}

func (s *snapshot) recorded() model.Range {
	return model.Range{From: s.runs[0].recorded().From, To: s.view.Extent().To}
}

// describe takes the collections from a view, which is the recording's own unless a log has been joined to it.
func (s *snapshot) describe(view *hotspot.View) *model.Trace {
	trace := s.collections(view)
	trace.Format = formatName
	watched := s.recorded()
	if !s.hasLog {
		trace.Start, watched.To = watched.From, trace.Duration
	}
	trace.Events, trace.EventCount = s.events, s.eventCount
	trace.Threads = s.describeThreads(trace, watched)
	trace.Profiles = s.profiles()
	trace.Tracks = append(trace.Tracks, s.loadTrack()...)
	trace.Sheets = append(trace.Sheets, s.sheets(trace.Profiles)...)
	trace.StopThreshold = s.safepointThreshold()
	trace.MostLeftOut = s.mostLeftOut
	trace.Hints = s.hints(trace)
	trace.RuntimeStats = s.figures(trace.RuntimeStats)
	if len(trace.Runtime) == 0 {
		trace.Runtime = []string{"Flight Recorder"}
	}
	s.addSpans(trace)
	s.addMarkers(trace)
	return trace
}

// collections starts the trace with all that a GC log would give.
func (s *snapshot) collections(view *hotspot.View) *model.Trace {
	trace := view.Trace()
	trace.Rules = []model.Rule{culprits.Rule(trace, view)}
	if s.hasLog || s.anyRun((*run).recordsPauses) {
		trace.Notices = s.missingPauses()
		return trace
	}
	trace.Pauses = nil
	if trace.Stops.Len() == 0 {
		trace.Stops = nil
		trace.Tracks = slices.DeleteFunc(trace.Tracks, func(t model.Track) bool { return t.ID == "pauses" })
	}
	return trace
}

// missingPauses tells where the list of pauses is not the whole story.
func (s *snapshot) missingPauses() (notices []model.Notice) {
	if s.anyRun(func(r *run) bool { return !r.recordsPauses() }) {
		const message = "a run of this recording has no pause events, so its pauses are missing"
		notices = append(notices, model.Notice{Message: message})
	}
	if threshold := s.coverage("jdk.GCPhasePause").threshold; threshold > 0 {
		notices = append(notices, model.Notice{Message: "pauses under " + threshold.String() + " were not recorded"})
	}
	return notices
}

func (s *snapshot) anyRun(test func(*run) bool) bool {
	for i := range s.runs {
		if test(&s.runs[i]) {
			return true
		}
	}
	return false
}

// coverage is of all the runs together.
func (s *snapshot) coverage(eventType string) (all coverage) {
	for i := range s.runs {
		if c := s.runs[i].facts.coverage(eventType); c.known {
			c.enabled, c.threshold = c.enabled || all.enabled, max(c.threshold, all.threshold)
			all = c
		}
	}
	return all
}

// safepointThreshold is zero if all safepoints were recorded, or none.
func (s *snapshot) safepointThreshold() model.Time {
	operations := s.coverage("jdk.ExecuteVMOperation")
	if !operations.enabled {
		return 0
	}
	return max(operations.threshold, s.coverage("jdk.SafepointBegin").threshold)
}

// mostLeftOut bounds the time in safepoints under the threshold. The numbers of the recorded ones tell how many lie
// between them. Nothing tells how many follow the last, so all of that time counts.
func (s *snapshot) mostLeftOut(r model.Range) (most model.Time) {
	each := 2 * s.safepointThreshold() // to reach it, and for its operation
	for i := range s.runs {
		run := &s.runs[i]
		rest := run.recorded()
		_, safepoints, _ := groupGC(run.gc)
		var lastID int32
		for _, stop := range safepoints {
			if stop.id <= lastID {
				continue
			}
			span := run.span(timing{stop.from, stop.to - stop.from})
			gap := model.Range{From: rest.From, To: max(span.From, rest.From)}
			// One more than lie between, since a part of those at its ends can be under the threshold too.
			most += min(gap.Clip(r).Length(), model.Time(stop.id-lastID)*each)
			rest.From, lastID = min(span.To, rest.To), stop.id
		}
		most += rest.Clip(r).Length()
	}
	return most
}

func (s *snapshot) addSpans(trace *model.Trace) {
	if !slices.ContainsFunc(s.types, func(t eventType) bool { return t.isSpan() }) {
		return
	}
	threads := trace.Threads
	trace.SpanReader = s
	trace.Spans = model.NewLazy(func(ctx context.Context) (*model.Intervals, error) {
		return s.spansOf(ctx, func(string) bool { return true })
	})
	trace.DescribeSpan = func(_ context.Context, span model.Interval) ([]model.Section, error) {
		return s.describeSpan(threads, span)
	}
	threads.Spans, threads.SpanThread = trace.Spans, spanThread
}

func (s *snapshot) hints(trace *model.Trace) (hints []model.Hint) {
	add := func(lacking bool, feature model.Feature, advice string) {
		if lacking {
			hints = append(hints, model.Hint{Feature: feature, Advice: advice})
		}
	}
	const record = "Record with -XX:StartFlightRecording=settings=profile"
	add(trace.Pauses == nil, model.PausesFeature, record+", which has the event jdk.GCPhasePause")
	operations := s.coverage("jdk.ExecuteVMOperation")
	if trace.Pauses != nil && operations.known {
		add(!operations.enabled, "Safepoints", record)
		add(trace.StopThreshold > 0, model.Feature("Safepoints under "+trace.StopThreshold.String()), record)
	}
	uses := func(collector hotspot.Collector) bool {
		return s.anyRun(func(r *run) bool { return collectorOf(r.facts.get(aboutJVM, "oldCollector")) == collector })
	}
	add(uses(hotspot.Shenandoah), "Pacing, by which Shenandoah holds threads back",
		"Only a GC log has it: run with -Xlog:gc*")
	add(len(trace.Profiles) == 0, model.ProfileFeature, record)
	add(uses(hotspot.G1) && heapmap.Of(trace) == nil, model.HeapMapFeature,
		record+",jdk.G1HeapRegionInformation#enabled=true,jdk.G1HeapRegionTypeChange#enabled=true (JDK 17 and later)")
	return hints
}
