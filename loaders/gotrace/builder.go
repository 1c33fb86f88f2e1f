package gotrace

import (
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/exp/trace"

	"fermata/loaders/decode"
	"fermata/model"
	"fermata/model/sched"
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
	collector
	origin trace.Time // the trace's own clock at time zero
	wall   time.Time  // zero before Go 1.25
	now    model.Time

	eventCount  int64
	generations model.Column[generation]
	pages       model.Column[model.Page]

	maxProcs     model.Series
	births, ends model.Column[model.Time] // of goroutines
	older        int                      // goroutines that were there before the trace
	threadCount  int
	delays       timings // short jobs that waited long for a P, keyed by their waker

	spans       timings // tasks and regions, keyed by an index into spanKinds
	spanKinds   model.Intervals
	markerTimes model.Column[model.Time]
	markerNames model.Column[string]
	logs        int
	samples     model.Column[model.Sample]
}

// builder turns events into contents.
type builder struct {
	contents
	log        *sched.Log
	stacks     stackTable
	goroutines map[trace.GoID]*goroutine // the live ones
	procs      []*proc
	tasks      map[trace.TaskID]openSpan
	spanKeys   map[string]uint32
	pending    pendingCollection

	page        model.Page // the open one
	firstEvent  int64      // of the open generation
	interrupted bool       // events are missing before the next generation
}

func newBuilder() *builder {
	return &builder{
		log:        sched.NewLog(reasons()...),
		goroutines: map[trace.GoID]*goroutine{},
		tasks:      map[trace.TaskID]openSpan{},
		spanKeys:   map[string]uint32{},
	}
}

func (b *builder) beginGeneration() {
	b.stacks.known = map[trace.Stack]*stack{}
	b.firstEvent = b.eventCount
	if b.interrupted {
		b.forget()
	}
}

// forget gives up all that was in progress, since its end may have been lost.
func (b *builder) forget() {
	b.interrupted = false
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
	b.heap.append(b.now, 0)
	b.goal.Set(b.now, math.NaN())
}

func (b *builder) endGeneration(g generation) {
	b.stacks.known = nil // it would keep the library's tables alive
	b.closePage()
	g.firstEvent, g.events = b.firstEvent, b.eventCount-b.firstEvent
	b.generations.Append(g)
	for _, p := range b.procs {
		p.lane.Append(b.now, p.phase)
	}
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
		b.setClock(e.Sync().ClockSnapshot)
	}
	return nil
}

func (b *builder) setClock(clock *trace.ClockSnapshot) {
	if clock != nil && b.wall.IsZero() {
		b.wall = clock.Wall.Add(b.origin.Sub(clock.Trace)).UTC()
	}
}

// enderShift puts the goroutine that ended a task above the one that began it, if they differ.
const enderShift = 32

// openSpan is a task or a region that has begun.
type openSpan struct {
	from   model.Time
	key    uint32
	thread model.ThreadID
}

func (b *builder) openSpan(name string, g *goroutine) openSpan {
	key, known := b.spanKeys[name]
	if !known {
		key = uint32(b.spanKinds.Intern(model.Kind{Name: decode.Name(name), Tone: model.Category(len(b.spanKeys))}))
		b.spanKeys[name] = key
	}
	return openSpan{b.now, key, g.thread}
}

func (b *builder) closeSpan(span openSpan) {
	b.spans.append(timing{model.Range{From: span.from, To: b.now}, span.key, span.thread})
}

func (b *builder) task(e *trace.Event) {
	task := e.Task()
	if e.Kind() == trace.EventTaskBegin {
		b.tasks[task.ID] = b.openSpan(task.Type, b.actor(e))
	} else if span, begun := b.tasks[task.ID]; begun {
		delete(b.tasks, task.ID)
		if ender := b.actor(e).thread; ender != span.thread {
			span.thread |= ender << enderShift
		}
		b.closeSpan(span)
	}
}

func (b *builder) region(e *trace.Event) {
	g := b.actor(e)
	if e.Kind() == trace.EventRegionBegin {
		g.regions = append(g.regions, b.openSpan(e.Region().Type, g))
	} else if depth := len(g.regions) - 1; depth >= 0 {
		b.closeSpan(g.regions[depth])
		g.regions = g.regions[:depth]
	}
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
