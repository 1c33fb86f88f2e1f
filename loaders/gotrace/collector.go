package gotrace

import (
	"math"
	"sort"
	"strings"

	"golang.org/x/exp/trace"

	"fermata/loaders/gotrace/rules"
	"fermata/model"
	"fermata/model/sched"
)

// pendingCollection is what has begun and not ended.
type pendingCollection struct {
	stop      *model.Interval
	cycle     rules.Cycle
	marking   bool
	marked    bool // the cycle ends with the present stop
	markStart model.Time
	heap      float64 // zero until it is known
	lowest    float64 // of the heap in the present stop
	goal      float64
}

// orGap takes a size of zero to be unknown.
func orGap(bytes float64) float64 {
	if bytes == 0 {
		return math.NaN()
	}
	return bytes
}

// noGoal is less than the goal of a collector that is turned off, and more than any real heap.
const noGoal = 1 << 50

func (b *builder) metric(metric trace.Metric) {
	value := float64(metric.Value.Uint64())
	if value >= noGoal {
		value = 0
	}
	switch metric.Name {
	case "/memory/classes/heap/objects:bytes":
		b.heap.Append(b.now, orGap(value))
		b.pending.heap = value
		b.pending.lowest = min(b.pending.lowest, b.pending.heap)
	case "/gc/heap/goal:bytes":
		b.goal.Set(b.now, orGap(value))
		b.pending.goal = value
	case "/sched/gomaxprocs:threads":
		b.MaxProcs.Set(b.now, min(value, maxProcs))
		b.proc(trace.ProcID(value) - 1)
	}
}

func (b *builder) collectorRange(e *trace.Event) {
	r, open := e.Range(), e.Kind() != trace.EventRangeEnd
	switch r.Name {
	case "GC incremental sweep":
		if p := b.proc(r.Scope.Proc()); p != nil {
			p.sweeping = open
			b.paint(p)
		}
	case "GC mark assist":
		b.assist(b.goroutine(r.Scope.Goroutine()), open, e)
	case "GC concurrent mark phase":
		b.mark(open, e)
	default:
		if why, stops := strings.CutPrefix(r.Name, "stop-the-world ("); stops {
			b.stopTheWorld(strings.TrimSuffix(why, ")"), open, e)
		}
	}
}

func (b *builder) assist(g *goroutine, open bool, e *trace.Event) {
	if open == (g.assist != nil) {
		return
	}
	if open {
		where := b.stacks.of(e.Stack())
		b.name(g, where)
		g.assist = &sched.Period{Range: model.Range{From: b.now}, Thread: g.thread, Stack: where.id}
	} else {
		g.assist.To = b.now
		b.Assists.Add(*g.assist)
		g.assist = nil
	}
	b.report(g, model.Transition{Reason: model.ReasonRunning})
	b.paint(g.proc)
}

func (b *builder) mark(open bool, e *trace.Event) {
	pending := &b.pending
	switch {
	case open && !pending.marking:
		where := b.stacks.of(e.Stack())
		pending.marking, pending.markStart = true, b.now
		pending.cycle = rules.Cycle{Trigger: where.id, Explicit: where.collects}
	case !open && pending.marking:
		pending.marking, pending.marked = false, true
		pending.cycle.End = b.now
		if pending.stop == nil {
			b.finishCycle()
		}
	}
}

func (b *builder) finishCycle() {
	pending := &b.pending
	c := pending.cycle
	c.Live, c.Goal = min(pending.lowest, pending.heap), pending.goal
	heap := b.heap.Series(false)
	c.Allocated = b.allocatedBy(heap, c.End)
	c.Floating = c.Allocated - b.allocatedBy(heap, pending.markStart)
	pending.marked = false
	kind := model.Kind{Name: "Concurrent mark", Cause: causeOf(c), Tone: model.ToneConcurrent}
	b.Marking.Append(model.Interval{
		Range: model.Range{From: pending.markStart, To: c.End}, Kind: b.Marking.Intern(kind), Ref: int64(c.Trigger),
	})
	b.Cycles.Append(c)
	b.Live.Append(c.End, c.Live)
}

func causeOf(c rules.Cycle) string {
	if c.Explicit {
		return "runtime.GC"
	}
	return ""
}

// allocatedBy returns the bytes allocated before a time. The heap only grows, but for its drop at the end of a cycle.
func (c *contents) allocatedBy(heap *model.Series, at model.Time) float64 {
	var last rules.Cycle
	if ended := sort.Search(c.Cycles.Len(), func(i int) bool { return c.Cycles.At(i).End >= at }); ended > 0 {
		last = c.Cycles.At(ended - 1)
	}
	sizes := heap.Extremes(heap.Within(model.Range{From: last.End, To: at}))
	switch {
	case !sizes.Known:
		return last.Allocated
	case last.End == 0:
		_, last.Live = heap.Sample(0)
	}
	if grown := sizes.Max - last.Live; grown > 0 {
		return last.Allocated + grown
	}
	return last.Allocated
}

func (b *builder) stopTheWorld(why string, begins bool, e *trace.Event) {
	pending := &b.pending
	if e.Goroutine() != trace.NoGoroutine {
		g := b.actor(e)
		g.stopping = begins
		b.report(g, model.Transition{Reason: model.ReasonRunning})
		b.paint(g.proc)
	}
	if begins {
		pending.stop = &model.Interval{Range: model.Range{From: b.now}, Ref: int64(b.stacks.of(e.Stack()).id)}
		pending.lowest = math.Inf(1)
		return
	}
	if pending.stop == nil {
		return
	}
	stop := *pending.stop
	stop.To = b.now
	kind, parts := model.Kind{Cause: causeOf(pending.cycle)}, model.StopParts{GC: stop.Length()}
	switch why {
	case "GC sweep termination":
		kind.Name, kind.Tone = "Sweep termination", model.ToneYoung
	case "GC mark termination":
		kind.Name, kind.Tone = "Mark termination", model.ToneRemark
	default:
		kind = model.Kind{Name: model.Capitalised(why), Tone: model.ToneSafepoint, NoPause: true}
		parts = model.StopParts{Other: stop.Length()}
	}
	if parts.GC > 0 {
		stop.Kind = b.pauses.Intern(kind)
		b.pauses.Append(stop)
	}
	b.stops.Append(stop.From, parts, b.stops.List.Intern(kind), stop.Ref)
	pending.stop = nil
	if pending.marked {
		b.finishCycle()
	}
}
