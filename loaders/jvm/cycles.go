package jvm

import (
	"math"
	"strings"

	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// cycleState is what ZGC or Shenandoah has told of its cycles, beside the sizes of the heap.
// Its float64 amounts are NaN until they are told.
type cycleState struct {
	// reclaimed is what the next sizes of concurrent work have lost to it, and evacuated the ones after those.
	reclaimed, evacuated float64
	owed                 float32 // allocation has been overcounted by this much
	// leftYoung is what ZGC has freed in its young generation or promoted from it, since that held youngBefore.
	leftYoung, youngBefore float64
	capacity, used         float32
	young, youngLive       float32
	oldMarkedAt            model.Time // and the young generation's size by then
	youngAtOldMark         float32
	reports                recentLines

	// The cycle of Shenandoah that is being pieced together from its phases, if it has a length.
	span       model.Range
	id         int32
	generation string
}

func (b *builder) report(t *scan.Token, reading model.Time) {
	c, amount := &b.state.cycle, float32(t.Length)
	switch scan.Report(t.Indent) {
	case scan.ReportLateThread:
		b.AddLateThread(t.Word.Name)
	case scan.ReportPaced:
		b.state.memoryWaits.mostPaced = max(b.state.memoryWaits.mostPaced, t.Length)
	case scan.ReportPacingEnd:
		b.endPacingReport(t.Length, reading)
	case scan.ReportCapacity:
		c.capacity = amount
	case scan.ReportHeapUsed:
		c.used = amount
	case scan.ReportGenerationUsed:
		if t.Space == hotspot.SpaceYoung {
			c.young = amount
			amount = max(c.used-amount, 0)
		}
		b.SampleOld(b.now(), amount)
	case scan.ReportLive:
		b.noteLive(t.Space, amount)
	case scan.ReportReclaimed, scan.ReportPromoted:
		if c.reports.repeats(t, reading, false) {
			return
		}
		if scan.Report(t.Indent) == scan.ReportReclaimed {
			c.reclaimed = plus(c.reclaimed, amount)
		}
		if t.Space == hotspot.SpaceYoung {
			c.leftYoung = plus(c.leftYoung, amount)
		}
	case scan.ReportImmediateGarbage:
		c.reclaimed = float64(amount)
	case scan.ReportEvacuatedGarbage:
		c.evacuated = float64(amount)
	case scan.ReportYoungUsed:
		c.young = amount
	case scan.ReportOldUsed:
		b.SampleOld(b.now(), amount)
	case scan.ReportOldLive:
		if c.oldMarkedAt > 0 {
			b.SampleLive(c.oldMarkedAt, amount+c.youngAtOldMark)
		}
	}
}

// noteLive charts the live data of the whole heap, which is known only once the old generation has been marked.
func (b *builder) noteLive(generation hotspot.Space, live float32) {
	c := &b.state.cycle
	if generation == hotspot.SpaceYoung {
		c.youngLive = live
		return
	}
	b.SampleLive(b.now(), live+c.youngLive)
}

// turnover returns what was allocated up to the end of concurrent work, and what that work freed. The program runs on
// meanwhile, so the sizes before and after show only the difference between the two.
func (b *builder) turnover(c *hotspot.Class, heap hotspot.Sizes) (allocated, freed float32) {
	cycle := &b.state.cycle
	previous := b.HeapAfter()
	switch {
	case hotspot.Known(previous):
	case b.run.HasStart:
		previous = 0
	default:
		previous = heap.Before
	}
	if !hotspot.Known(heap.Before) {
		heap.Before = previous
	}
	isShenandoah := b.run.Collector == hotspot.Shenandoah
	frees := !isShenandoah || strings.Contains(c.Name, "cleanup")
	if frees && !math.IsNaN(cycle.reclaimed) {
		freed = float32(cycle.reclaimed)
		if born := cycle.bornYoung(b.run.HasStart); hotspot.Known(born) {
			freed = previous + born - heap.After
		}
		balance := heap.After - previous + freed - cycle.owed
		cycle.reclaimed, cycle.evacuated, cycle.owed = cycle.evacuated, math.NaN(), 0
		if balance < 0 {
			cycle.owed = -balance
		}
		return max(balance, 0), freed
	}
	switch {
	case !isShenandoah:
		b.Holds |= hotspot.HoldsHiddenAllocation
	case frees && c.Generation != hotspot.GenerationOld:
		b.Holds |= hotspot.HoldsCopiedAllocation
	}
	return max(heap.Before-previous, 0) + max(heap.After-heap.Before, 0), max(heap.Before-heap.After, 0)
}

// bornYoung returns what ZGC's young generation has taken in since the last call, or unknown. The whole heap would
// tell it less well, since promotion leaves pages part empty.
func (c *cycleState) bornYoung(fromStart bool) float32 {
	left, before := c.leftYoung, c.youngBefore
	if math.IsNaN(left) && math.IsNaN(before) {
		return hotspot.Unknown()
	}
	c.leftYoung, c.youngBefore = math.NaN(), float64(c.young)
	if math.IsNaN(before) && !fromStart {
		return hotspot.Unknown()
	}
	return c.young - float32(plus(before, 0)) + float32(plus(left, 0))
}

// followShenandoahCycle pieces cycles together from their phases, since they have no line of their own.
func (b *builder) followShenandoahCycle(c *hotspot.Class, id int32, phase model.Range) {
	cycle := &b.state.cycle
	if b.run.Collector != hotspot.Shenandoah || id == hotspot.NoID {
		return
	}
	if id != cycle.id || c.Generation != "" && cycle.generation != "" && c.Generation != cycle.generation {
		b.endShenandoahCycle()
	}
	if cycle.span.Length() == 0 {
		cycle.span = phase
	}
	cycle.id, cycle.span.To = id, max(cycle.span.To, phase.To)
	if c.Generation != "" {
		cycle.generation = c.Generation
	}
	if c.Generation == hotspot.GenerationOld {
		cycle.oldMarkedAt, cycle.youngAtOldMark = phase.To, cycle.young
	}
}

func (b *builder) endShenandoahCycle() {
	cycle := &b.state.cycle
	if cycle.span.Length() > 0 {
		name := "GC Cycle"
		if cycle.generation != "" {
			name = cycle.generation + " Cycle"
		}
		b.appendWork(b.classifier.classOf(name, 0), cycle.span, cycle.span.Length())
	}
	cycle.span, cycle.generation = model.Range{}, ""
}

func newCycleState() cycleState {
	untold := math.NaN()
	return cycleState{reclaimed: untold, evacuated: untold, leftYoung: untold, youngBefore: untold}
}

// plus adds to a sum that may not have begun.
func plus(sum float64, amount float32) float64 {
	if math.IsNaN(sum) {
		return float64(amount)
	}
	return sum + float64(amount)
}
