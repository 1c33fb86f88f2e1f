package ghc

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/edit"
	"fermata/loaders/eventlog/ordered"
	"fermata/model"
	"fermata/model/bands"
	"fermata/model/sched/threadlog"
)

// cheapEvents is the size of log that can be replayed in some tens of milliseconds.
const cheapEvents = 1_000_000

// Snapshot implements decode.Decoder.
func (d *decoder) Snapshot() *model.Trace {
	g := d.program()
	labels := d.labels.get(d.labelCount, func() func() threadlog.Labels {
		return sync.OnceValue(func() threadlog.Labels { return readLabels(g.log) })
	})
	markers := d.markers.get(d.markerTimes.Len(), func() *model.Markers {
		return d.markerTimes.Sorted(func(r model.Range) []string { return readMarkers(g.log, r) })
	})
	spans := newUserSpans(g.log)
	threads := describeThreads(g, labels, spans)
	spans.threads = threads
	codec := newCodec(g, threads, labels)
	caps := newCapabilities(g, threads, codec)
	profiled := newProfiled(g)
	sparks := describeSparks(g, spans.all, markers)

	t := outline(g)
	t.Threads, t.Events = threads, codec.events
	t.Notices = d.notices.List()
	t.HeapMap = d.heapMap.CatchUp(profiled.nonmoving, d.finished)
	t.HeapProfile, t.Profiles = bands.Held(profiled.heap), profiled.timeProfiles()
	t.DescribePause = leaders(g.streams).describePause
	t.Tracks = tracks(g, caps)
	t.TrackSources = slices.Concat(heapTrackSources(g, profiled.heap), sparks.TrackSources(g.isCheap()))
	t.Rules = rulesFor(g, threads, profiled.heap, sparks)
	t.Sheets = slices.Concat(sparks.Sheets(), bands.Sheets(profiled.heap), profiled.sheets())
	t.Hints = hints(&g.contents, sparks.Counted() && sparks.Runs == nil, profiled.heap == nil)
	if len(g.processes) > 0 {
		facts := func(context.Context, model.Range) ([]model.Section, error) { return processFacts(g.processes), nil }
		t.Sheets = append(t.Sheets,
			model.Sheet{ID: "process", Tab: model.TabProcess, Title: "Process", About: true, Facts: facts},
			model.Sheet{ID: "capabilities", Tab: model.TabProcess, Title: "Capabilities", Table: caps.table})
	}
	if g.recordsCollections() {
		t.Pauses, t.Stops, t.DescribeStop = g.pauses, g.stops, stopDetails{g, threads}.describe
		t.Memory = func(r model.Range) model.Memory { return memory(g.processes, r) }
	}
	if markers.Times.Len() > 0 {
		t.Markers = markers
	}
	if g.hasSpans {
		t.Spans, t.DescribeSpan = spans.all, spans.describe
	}
	return t
}

// outline starts a trace with what ran, and when.
func outline(g *program) *model.Trace {
	t := &model.Trace{Format: "ghc-eventlog", Duration: g.end, EventCount: g.total, Cut: edit.Cutter(g.input, g.size)}
	t.RuntimeStats = func(_ context.Context, r model.Range) (model.RuntimeStats, error) {
		return runtimeStats(g, r), nil
	}
	for i, p := range g.processes {
		if i == 0 || p.recorded.From < t.Start {
			t.Start = p.recorded.From
		}
		t.Runs = append(t.Runs, p.run())
		if version := p.version(); version != "" && !slices.Contains(t.Runtime, version) {
			t.Runtime = append(t.Runtime, version)
		}
	}
	slices.SortStableFunc(t.Runs, func(a, b model.Run) int { return cmp.Compare(a.From, b.From) })
	if len(g.processes) > 1 {
		t.Runtime = append(t.Runtime, model.Counted(len(g.processes), "process"))
	}
	if len(g.caps) > 0 {
		t.Runtime = append(t.Runtime, model.Counted(g.capabilities(), "capability"))
	}
	if len(g.processes) > 0 {
		t.Flags = g.processes[0].flags()
	}
	return t
}

// readMarkers stops at a page that can no longer be read; the event list tells why.
func readMarkers(log reader, r model.Range) (names []string) {
	_ = log.replay(context.Background(), r, ordered.TypesOf(eventlog.UserMarker), func(e event) error {
		names = append(names, string(e.Payload))
		return nil
	})
	return names
}

func hints(c *contents, noSparkSizes, noHeapProfile bool) (hints []model.Hint) {
	hint := func(missing bool, feature model.Feature, advice string) {
		if missing {
			hints = append(hints, model.Hint{Feature: feature, Advice: advice})
		}
	}
	hint(!c.finished, "Live updates", "A capability writes its events when its buffer fills. From GHC 9.2, "+
		"+RTS --eventlog-flush-interval=1 writes them every second, but can hang a threaded GHC 9.10.3 program at exit.")
	hint(!c.has(eventlog.RunThread), "Threads", "Run with +RTS -l, or add s to the classes after -l.")
	hint(!c.recordsCollections(), "Collections", "Run with +RTS -l, or add g to the classes after -l.")
	hint(!c.hasSpans, "Spans", `Call traceEventIO "START name" and traceEventIO "STOP name".`)
	hint(noSparkSizes, "Spark sizes", "Run with +RTS -lf.")
	hint(noHeapProfile, model.HeapProfileFeature, "Run with +RTS -l -hT, or build with -prof and use -hc.")
	hint(!c.has(eventlog.ProfSampleCostCentre), model.ProfileFeature, "Build with -prof -fprof-auto and run with +RTS -l -p.")
	hint(c.has(eventlog.ConcMarkBegin) && !c.has(eventlog.NonmovingHeapCensus), model.HeapMapFeature, "Run with +RTS -ln.")
	return hints
}
