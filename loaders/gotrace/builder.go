package gotrace

import (
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/exp/trace"

	"fermata/loaders/decode"
	"fermata/loaders/gotrace/rules"
	"fermata/model"
	"fermata/model/sched/threadlog"
)

// Limits, far above what a real trace needs.
const (
	maxProcs   = 4096
	maxMarkers = 1_000_000
	// maxSilence is the longest time between two events. The tracer writes some every second.
	maxSilence = 30 * 24 * model.Hour
)

// contents is what has been read. A copy is a snapshot.
type contents struct {
	rules.Facts
	origin trace.Time // the trace's own clock at time zero
	wall   time.Time  // zero before Go 1.25
	now    model.Time

	eventCount  int64
	generations model.Column[generation]
	pages       model.Column[model.Page]

	pauses model.Intervals // each Ref is the stack that stopped the world
	stops  model.Stops
	heap   decode.Gauge
	goal   model.Series

	births, ends model.Column[model.Time] // of goroutines
	older        int                      // goroutines that were there before the trace

	spans       spanLog
	markerTimes model.Column[model.Time]
	markerNames model.Column[string]
	logs        int
	samples     model.Column[model.Sample]
}

// builder turns events into contents.
type builder struct {
	contents
	log        *threadlog.Log
	stacks     stackTable
	goroutines map[trace.GoID]*goroutine // the live ones
	procs      []*proc
	tasks      map[trace.TaskID]int // the numbers of their spans
	spanKinds  map[string]int
	pending    pendingCollection
	page       model.Page // the open one
}

func newBuilder() *builder {
	return &builder{
		log:        threadlog.New(reasons()...),
		goroutines: map[trace.GoID]*goroutine{},
		tasks:      map[trace.TaskID]int{},
		spanKinds:  map[string]int{},
	}
}

// forget gives up all that was in progress, since its end may have been lost.
func (b *builder) forget() {
	for _, id := range slices.Sorted(maps.Keys(b.goroutines)) {
		g := b.goroutines[id]
		g.regions, g.assist, g.stopping = nil, nil, false
		g.burst = burst{}
		b.setState(g, trace.GoUndetermined)
		b.report(g, model.Transition{Reason: reasonLost})
	}
	for _, p := range b.procs {
		*p = proc{lane: p.lane}
	}
	clear(b.tasks)
	b.pending = pendingCollection{}
	b.heap.Append(b.now, math.NaN())
	b.goal.Set(b.now, math.NaN())
}

func (b *builder) add(e *trace.Event) error {
	if b.eventCount == 0 {
		if e.Time() == 0 && e.Kind() == trace.EventSync {
			return nil // the library's opening of a generation that it is about to refuse
		}
		b.origin = e.Time()
	}
	at := model.Time(e.Time() - b.origin)
	if at-b.now > maxSilence || at > model.Forever/2 {
		return damageError("a time that is far out of line")
	}
	b.now = max(b.now, at)
	b.countEvent()
	switch e.Kind() {
	case trace.EventStateTransition:
		b.transition(e)
	case trace.EventMetric:
		b.metric(e.Metric())
	case trace.EventRangeBegin, trace.EventRangeActive, trace.EventRangeEnd:
		b.collectorRange(e)
	case trace.EventLabel:
		b.label(e.Label())
	case trace.EventTaskBegin, trace.EventTaskEnd:
		b.task(e)
	case trace.EventRegionBegin, trace.EventRegionEnd:
		b.region(e)
	case trace.EventLog:
		b.marker(e.Log())
	case trace.EventStackSample:
		b.sample(e)
	case trace.EventSync:
		if clock := e.Sync().ClockSnapshot; clock != nil && b.wall.IsZero() {
			b.wall = clock.Wall.Add(b.origin.Sub(clock.Trace)).UTC()
		}
	}
	return nil
}

func logText(log trace.Log) string {
	return decode.Name(strings.TrimPrefix(log.Category+": ", ": ") + log.Message)
}

func (b *builder) marker(log trace.Log) {
	b.logs++
	if b.logs <= maxMarkers {
		b.markerTimes.Append(b.now)
		b.markerNames.Append(logText(log))
	}
}

func (b *builder) sample(e *trace.Event) {
	sample := model.Sample{Time: b.now, Weight: 1, Stack: b.stacks.of(e.Stack()).whole}
	if g := b.goroutines[e.Goroutine()]; g != nil {
		sample.Thread = g.thread
	}
	b.samples.Append(sample)
}
