package jvm

import (
	"math"
	"strings"

	"fermata/model"
)

// cycleState is what ZGC or Shenandoah has told of its cycles, beside the sizes of the heap.
type cycleState struct {
	// reclaimed is what the next sizes of concurrent work have lost to it, and evacuated the ones after those.
	reclaimed, evacuated total
	owed                 float32 // allocation has been overcounted by this much
	// leftYoung is what ZGC has freed in its young generation or promoted from it, since that held youngBefore.
	leftYoung, youngBefore total
	capacity, used         float32
	young, youngLive       float32
	oldMarkedAt            model.Time // and the young generation's size by then
	youngAtOldMark         float32
	reports                echoes

	// The cycle of Shenandoah that is being pieced together from its phases, if it has a length.
	span       model.Range
	id         int32
	generation string
}

func (b *builder) report(t *token, reading model.Time) {
	c, amount := &b.state.heap.cycle, float32(t.length)
	switch report(t.indent) {
	case reportLateThread:
		b.lateThreads.Append(lateThread{b.safepoints.len(), t.word.name})
	case reportPaced:
		b.state.suffering.mostPaced = max(b.state.suffering.mostPaced, t.length)
	case reportPacingEnd:
		b.endPacingReport(t.length, reading)
	case reportCapacity:
		c.capacity = amount
	case reportHeapUsed:
		c.used = amount
	case reportGenerationUsed:
		if t.space == spaceYoung {
			c.young = amount
			amount = max(c.used-amount, 0)
		}
		b.sample(&b.old, amount)
	case reportLive:
		b.noteLive(t.space, amount)
	case reportReclaimed, reportPromoted:
		if c.reports.heard(t, reading, false) {
			return
		}
		if report(t.indent) == reportReclaimed {
			c.reclaimed.add(amount)
		}
		if t.space == spaceYoung {
			c.leftYoung.add(amount)
		}
	case reportImmediateGarbage:
		c.reclaimed = total{float64(amount), true}
	case reportEvacuatedGarbage:
		c.evacuated = total{float64(amount), true}
	case reportYoungUsed:
		c.young = amount
	case reportOldUsed:
		b.sample(&b.old, amount)
	case reportOldLive:
		if c.oldMarkedAt > 0 {
			appendInOrder(&b.live, c.oldMarkedAt, amount+c.youngAtOldMark)
		}
	}
}

// noteLive charts the live data of the whole heap, which is known only once the old generation has been marked.
func (b *builder) noteLive(generation space, live float32) {
	c := &b.state.heap.cycle
	if generation == spaceYoung {
		c.youngLive = live
		return
	}
	b.sample(&b.live, live+c.youngLive)
}

func (b *builder) sample(series *model.Series, size float32) { appendInOrder(series, b.now(), size) }

// appendInOrder drops a sample that comes too late for its series.
func appendInOrder(series *model.Series, at model.Time, size float32) {
	if n := series.Len(); n > 0 {
		if last, _ := series.Sample(n - 1); at < last {
			return
		}
	}
	series.Append(at, float64(size))
}

// turnover returns what was allocated up to the end of concurrent work, and what that work freed. The program runs on
// meanwhile, so the sizes before and after show only the difference between the two.
func (b *builder) turnover(c *class, heap sizes) (allocated, freed float32) {
	h := &b.state.heap
	cycle := &h.cycle
	previous := h.after
	switch {
	case known(previous):
	case b.run.whole:
		previous = 0
	default:
		previous = heap.before
	}
	if !known(heap.before) {
		heap.before = previous
	}
	isShenandoah := b.run.collector == shenandoah
	frees := !isShenandoah || strings.Contains(c.Name, "cleanup")
	if frees && cycle.reclaimed.seen {
		freed = float32(cycle.reclaimed.sum)
		if born := cycle.bornYoung(b.run.whole); known(born) {
			freed = previous + born - heap.after
		}
		balance := heap.after - previous + freed - cycle.owed
		cycle.reclaimed, cycle.evacuated, cycle.owed = cycle.evacuated, total{}, 0
		if balance < 0 {
			cycle.owed = -balance
		}
		return max(balance, 0), freed
	}
	switch {
	case !isShenandoah:
		b.holds |= holdsHiddenAllocation
	case frees && c.generation != generationOld:
		b.holds |= holdsCopiedAllocation
	}
	return max(heap.before-previous, 0) + max(heap.after-heap.before, 0), max(heap.before-heap.after, 0)
}

// bornYoung returns what ZGC's young generation has taken in since the last call, or unknown. The whole heap would
// tell it less well, since promotion leaves pages part empty.
func (c *cycleState) bornYoung(fromStart bool) float32 {
	left, before := c.leftYoung, c.youngBefore
	if !left.seen && !before.seen {
		return unknown()
	}
	c.leftYoung, c.youngBefore = total{}, total{float64(c.young), true}
	if !before.seen && !fromStart {
		return unknown()
	}
	return c.young - float32(before.sum) + float32(left.sum)
}

// followShenandoahCycle pieces cycles together from their phases, since they have no line of their own.
func (b *builder) followShenandoahCycle(c *class, id int32, phase model.Range) {
	cycle := &b.state.heap.cycle
	if b.run.collector != shenandoah || id == noID {
		return
	}
	if id != cycle.id || c.generation != "" && cycle.generation != "" && c.generation != cycle.generation {
		b.endShenandoahCycle()
	}
	if cycle.span.Length() == 0 {
		cycle.span = phase
	}
	cycle.id, cycle.span.To = id, max(cycle.span.To, phase.To)
	if c.generation != "" {
		cycle.generation = c.generation
	}
	if c.generation == generationOld {
		cycle.oldMarkedAt, cycle.youngAtOldMark = phase.To, cycle.young
	}
}

func (b *builder) endShenandoahCycle() {
	cycle := &b.state.heap.cycle
	if cycle.span.Length() > 0 {
		name := "GC Cycle"
		if cycle.generation != "" {
			name = cycle.generation + " Cycle"
		}
		b.appendWork(b.classOf(name, 0), cycle.span, cycle.span.Length())
	}
	cycle.span, cycle.generation = model.Range{}, ""
}

// concurrentShare returns the share of r in which a concurrent cycle was under way, or NaN if the log does not tell.
func (v *view) concurrentShare(r model.Range) float64 {
	list := &v.cycles
	if list.len() == 0 {
		list = &v.concurrent
	}
	r = r.Clip(v.extent())
	if list.len() == 0 || !v.timed || r.Length() == 0 {
		return math.NaN()
	}
	covered := list[0].Covered(r) + list[1].Covered(r)
	if list[1].Len() > 0 {
		first, end := list[0].Starting(r)
		for i := max(first-1, 0); i < end; i++ {
			covered -= list[1].Covered(list[0].At(i).Clip(r))
		}
	}
	return float64(covered) / float64(r.Length())
}
