package ghc

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"fermata/loaders/decode"
	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/edit"
	"fermata/loaders/ghc/sparks"
	"fermata/model"
	"fermata/model/bands"
	"fermata/model/heapmap"
	"fermata/model/sched"
)

// snapshot is what has been read so far, joined into processes. Nothing changes it, so its methods run anywhere.
type snapshot struct {
	index
	streams   []*stream
	caps      []*stream // process by process
	runs      []*runHistory
	processes []*process
	owners    []*process // by stream
	pauses    *model.Intervals
	stops     *model.Stops
	heaps     []heapSeries // by process
	markers   *model.Markers
	threads   *model.Threads
	events    *model.Events

	pipelines   sync.Pool // for replays, whose buffers are worth using again
	labels      func() sched.Labels
	spans       *model.Lazy[*model.Intervals]
	heapProfile *model.Lazy[*model.HeapProfile] // nil if none was recorded
	sparks      *sparks.Sparks
}

// memo keeps a value from one snapshot to the next, for as long as a count of what it is made from stays the same.
type memo[T any] struct {
	count int
	made  bool
	value T
}

func (m *memo[T]) get(count int, build func() T) T {
	if !m.made || m.count != count {
		*m = memo[T]{count, true, build()}
	}
	return m.value
}

type memos struct {
	pauses   memo[*model.Intervals]
	stops    memo[stopLists]
	heaps    memo[[]heapSeries]
	markers  memo[*model.Markers]
	managers memo[map[model.ThreadID]model.ReasonID]
	labels   memo[func() sched.Labels]
}

// Snapshot implements decode.Decoder.
func (d *decoder) Snapshot() *model.Trace {
	s := &snapshot{index: d.index, streams: slices.Clone(d.streams), owners: make([]*process, len(d.streams))}
	changes := len(d.runs)
	if d.finished {
		changes++
	}
	for i, st := range s.streams {
		s.streams[i] = new(*st)
		changes += st.resumes.Len()
		changes += st.collections.Len() + st.unrequested.Len() + st.samples[gaugeHeap].Len() + st.samples[gaugeLive].Len()
	}
	for _, r := range d.runs {
		s.join(r)
		changes += r.definitions + r.nonmoving.Syncs().Len()
	}
	s.pipelines.New = func() any { return new(decode.Pipeline[timeSlice]) }
	s.events = s.eventIndex(d.oddTypes)
	managers := d.memos.managers.get(d.managers.Len(), s.indexManagers)
	for _, p := range s.processes {
		p.managers = managers
	}
	var stops stopLists
	var beside sync.WaitGroup // each is a pass over all collections
	beside.Go(func() { stops = d.memos.stops.get(changes, s.listStops) })
	s.pauses = d.memos.pauses.get(changes, s.mergePauses)
	s.heaps = d.memos.heaps.get(changes, s.mergeHeaps)
	beside.Wait()
	s.stops = stops.all
	for i, p := range s.processes {
		p.stops = stops.byProcess[i]
	}
	s.markers = d.memos.markers.get(int(d.counts[eventlog.UserMarker]), s.mergeMarkers)
	s.labels = d.memos.labels.get(int(d.counts[eventlog.ThreadLabel]), func() func() sched.Labels {
		return sync.OnceValue(s.readLabels)
	})
	s.spans = model.NewLazy(s.pairSpans)
	if s.has(eventlog.HeapProfSampleString, eventlog.HeapProfSampleCostCentre) {
		s.heapProfile = model.NewLazy(s.profileLog(classHeapProfile).HeapProfile)
	}
	s.sparks = s.describeSparks()
	s.threads = s.describeThreads(managers)
	trace := s.trace()
	trace.Notices = d.notices.List()
	trace.HeapMap = d.heapMap.CatchUp(s.nonmovingWork(), d.finished)
	return trace
}

// join adds a run's processes.
func (s *snapshot) join(r *run) {
	history := new(r.runHistory)
	streams := make([]*stream, 0, len(r.streams))
	for _, st := range r.streams {
		streams = append(streams, s.streams[st.index])
	}
	s.runs = append(s.runs, history)
	for _, p := range processesOf(r, history, streams) {
		p.index, p.completeUntil = len(s.processes), p.findCompleteUntil(s.finished && !history.damaged)
		p.title = cmp.Or(p.program(), fmt.Sprintf("Process %d", p.index+1))
		if p.pid != 0 {
			p.title += fmt.Sprintf(" (pid %d)", p.pid)
		}
		for _, st := range p.streams {
			s.owners[st.index] = p
		}
		s.processes, s.caps = append(s.processes, p), append(s.caps, p.caps...)
	}
}

func (s *snapshot) has(ids ...eventlog.ID) bool {
	return slices.ContainsFunc(ids, func(id eventlog.ID) bool { return s.counts[id] > 0 })
}

func (s *snapshot) trace() *model.Trace {
	t := &model.Trace{
		Format: "ghc-eventlog", Duration: s.end, EventCount: s.total, Events: s.events,
		Tracks: s.tracks(), TrackSources: s.trackSources(), Sheets: s.sheets(), Rules: s.rules(), Hints: s.hints(),
		RuntimeStats: s.figures, DescribePause: s.describePause, Threads: s.threads, Cut: edit.Cutter(s.input, s.size),
	}
	for i, p := range s.processes {
		if from := p.recorded.From; i == 0 || from < t.Start {
			t.Start = from
		}
		t.Runs = append(t.Runs, p.run())
		if version := p.version(); version != "" && !slices.Contains(t.Runtime, version) {
			t.Runtime = append(t.Runtime, version)
		}
	}
	slices.SortStableFunc(t.Runs, func(a, b model.Run) int { return cmp.Compare(a.From, b.From) })
	if len(s.processes) > 1 {
		t.Runtime = append(t.Runtime, model.Counted(len(s.processes), "process"))
	}
	if len(s.caps) > 0 {
		t.Runtime = append(t.Runtime, model.Counted(s.capabilities(), "capability"))
	}
	if len(s.processes) > 0 {
		t.Flags = s.processes[0].flags()
	}
	if s.recordsCollections() {
		t.Pauses, t.Stops, t.DescribeStop = s.pauses, s.stops, s.describeStop
		t.Memory = s.memory
	}
	t.HeapProfile = s.heapProfile
	if s.markers.Times.Len() > 0 {
		t.Markers = s.markers
	}
	if s.classes&classSpan != 0 {
		t.Spans, t.DescribeSpan = s.spans, s.describeSpan
	}
	if s.has(eventlog.ProfSampleCostCentre) {
		samples := model.NewLazy(s.profileLog(classTimeProfile).TimeProfile)
		t.Profiles = []model.Profile{{ID: model.CPUProfile, Measure: "time", Unit: model.UnitDuration, Samples: samples}}
	}
	return t
}

// recordsCollections tells a log without pauses from one that was not asked for them: a runtime that logs collections
// describes its heap at the start, and collects at exit.
func (s *snapshot) recordsCollections() bool {
	return s.has(eventlog.GCStart, eventlog.GCStatsGHC, eventlog.HeapInfoGHC)
}

// capabilities counts those of the run that has the most.
func (s *snapshot) capabilities() int {
	counts := make([]int, len(s.runs)+1)
	for _, c := range s.caps {
		counts[c.run]++
	}
	return slices.Max(counts)
}

func (s *snapshot) sheets() []model.Sheet {
	sheets := slices.Concat(s.sparks.Sheets(), bands.Sheets(s.heapProfile), s.profileSheets())
	if len(s.processes) == 0 {
		return sheets
	}
	return append(sheets,
		model.Sheet{ID: "process", Tab: model.TabProcess, Title: "Process", About: true, Facts: s.processFacts},
		model.Sheet{ID: "capabilities", Tab: model.TabProcess, Title: "Capabilities", Table: s.capabilityTable})
}

func (s *snapshot) hints() (hints []model.Hint) {
	hint := func(missing bool, feature, advice string) {
		if missing {
			hints = append(hints, model.Hint{Feature: feature, Advice: advice})
		}
	}
	hint(!s.finished, "Live updates", "A capability writes its events when its buffer fills. From GHC 9.2, "+
		"+RTS --eventlog-flush-interval=1 writes them every second, but can hang a threaded GHC 9.10.3 program at exit.")
	hint(!s.has(eventlog.RunThread), "Threads", "Run with +RTS -l, or add s to the classes after -l.")
	hint(!s.recordsCollections(), "Collections", "Run with +RTS -l, or add g to the classes after -l.")
	hint(s.classes&classSpan == 0, "Spans", `Call traceEventIO "START name" and traceEventIO "STOP name".`)
	hint(s.sparks.Counted() && s.sparks.Runs == nil, "Spark sizes", "Run with +RTS -lf.")
	hint(s.heapProfile == nil, model.HeapProfileFeature, "Run with +RTS -l -hT, or build with -prof and use -hc.")
	hint(!s.has(eventlog.ProfSampleCostCentre), model.ProfileFeature, "Build with -prof -fprof-auto and run with +RTS -l -p.")
	hint(s.has(eventlog.ConcMarkBegin) && !s.has(eventlog.NonmovingHeapCensus), heapmap.Feature, "Run with +RTS -ln.")
	return hints
}
