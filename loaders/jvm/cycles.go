package jvm

import (
	"math"

	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// cycleState is what ZGC or Shenandoah has told of its cycles, beside the sizes of the heap.
// Its float64 amounts are NaN until they are told.
type cycleState struct {
	markingFrom model.Time // of a legacy G1 cycle, or -1

	// reclaimed is what the next sizes of concurrent work have lost to it, and evacuated the ones after those.
	reclaimed, evacuated float64
	owed                 float32 // allocation has been overcounted by this much
	// leftYoung is what ZGC has freed in its young generation or promoted from it, since that held youngBefore.
	leftYoung, youngBefore float64
	capacity, used         float32
	young, youngLive       float32
	oldMarkedAt            model.Time // and the young generation's size by then
	youngAtOldMark         float32

	// The cycle of Shenandoah that is being pieced together from its phases, if it has a length.
	span       model.Range
	id         int32
	generation string
}

// bornYoung returns what ZGC's young generation has taken in since the last call, or unknown. The whole heap would
// tell it less well, since promotion leaves pages part empty.
func (c *cycleState) bornYoung(fromStart bool) float32 {
	left, before := c.leftYoung, c.youngBefore
	if math.IsNaN(left) && math.IsNaN(before) {
		return hotspot.Unknown()
	}
	c.leftYoung = math.NaN()
	c.youngBefore = float64(c.young)
	if math.IsNaN(before) && !fromStart {
		return hotspot.Unknown()
	}
	return c.young - float32(plus(before, 0)) + float32(plus(left, 0))
}

func newCycleState() cycleState {
	untold := math.NaN()
	return cycleState{markingFrom: -1, reclaimed: untold, evacuated: untold, leftYoung: untold, youngBefore: untold}
}

// plus adds to a sum that may not have begun.
func plus(sum float64, amount float32) float64 {
	if math.IsNaN(sum) {
		return float64(amount)
	}
	return sum + float64(amount)
}

// turnover returns what was allocated up to the end of concurrent work, and what that work freed. The program runs on
// meanwhile, so the sizes before and after show only the difference between the two.
func (b *builder) turnover(c *hotspot.Class, heap hotspot.Sizes) (allocated, freed float32) {
	cycle := &b.cycle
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
	frees := !isShenandoah || c.Stage == hotspot.StageReclaim
	if frees && !math.IsNaN(cycle.reclaimed) {
		freed = float32(cycle.reclaimed)
		if born := cycle.bornYoung(b.run.HasStart); hotspot.Known(born) {
			freed = previous + born - heap.After
		}
		balance := heap.After - previous + freed - cycle.owed
		cycle.reclaimed = cycle.evacuated
		cycle.evacuated = math.NaN()
		cycle.owed = 0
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

// followShenandoahCycle pieces cycles together from their phases, since they have no line of their own.
func (b *builder) followShenandoahCycle(c *hotspot.Class, id int32, phase model.Range) {
	cycle := &b.cycle
	if b.run.Collector != hotspot.Shenandoah || id == hotspot.NoID {
		return
	}
	if id != cycle.id || c.Generation != "" && cycle.generation != "" && c.Generation != cycle.generation {
		b.endShenandoahCycle()
	}
	if cycle.span.Length() == 0 {
		cycle.span = phase
	}
	cycle.id = id
	cycle.span.To = max(cycle.span.To, phase.To)
	if c.Generation != "" {
		cycle.generation = c.Generation
	}
	if c.Generation == hotspot.GenerationOld {
		cycle.oldMarkedAt = phase.To
		cycle.youngAtOldMark = cycle.young
	}
}

func (b *builder) endShenandoahCycle() {
	cycle := &b.cycle
	if cycle.span.Length() > 0 {
		name := "GC Cycle"
		if cycle.generation != "" {
			name = cycle.generation + " Cycle"
		}
		b.addWork(b.classifier.classOf(name, 0), cycle.span, cycle.span.Length())
	}
	cycle.span = model.Range{}
	cycle.generation = ""
}

// followLegacyCycle pieces together G1's marking cycles, which have no line of their own in a legacy log.
func (b *builder) followLegacyCycle(c *hotspot.Class, pause model.Range) {
	switch {
	case !b.run.legacy || c.Collector != hotspot.G1:
	case c.StartsMarking:
		b.cycle.markingFrom = pause.To
	case c.Category == hotspot.CategoryCleanup:
		b.endLegacyCycle(pause.To, "Mark Cycle")
	}
}

func (b *builder) endLegacyCycle(at model.Time, name string) {
	cycle := &b.cycle
	if from := cycle.markingFrom; from >= 0 {
		span := model.Range{From: from, To: max(at, from)}
		b.addWork(b.classifier.classOf(name, 0), span, span.Length())
	}
	cycle.markingFrom = -1
}

// report takes a line of the accounts of ZGC or Shenandoah, or the name of a late thread.
func (b *builder) report(t *scan.Token, reading model.Time) {
	cycle := &b.cycle
	amount := float32(t.Length)
	switch scan.Report(t.Indent) {
	case scan.ReportLateThread:
		b.AddLateThread(t.Word.Name)
	case scan.ReportPaced:
		b.mostPaced = max(b.mostPaced, t.Length)
	case scan.ReportPacingEnd: // it follows the lines of the threads, and says how long a time they speak of
		if b.mostPaced > 0 {
			b.AddPacing(b.run.ending(reading, t.Length, false), b.mostPaced)
		}
		b.mostPaced = 0
	case scan.ReportCapacity:
		cycle.capacity = amount
	case scan.ReportHeapUsed:
		cycle.used = amount
	case scan.ReportGenerationUsed:
		if t.Space == hotspot.SpaceYoung {
			cycle.young = amount
			amount = max(cycle.used-amount, 0)
		}
		b.SampleOld(b.run.now(), amount)
	case scan.ReportLive:
		if t.Space == hotspot.SpaceYoung {
			cycle.youngLive = amount
		} else { // the live data of the whole heap is known only once the old generation has been marked
			b.SampleLive(b.run.now(), amount+cycle.youngLive)
		}
	case scan.ReportReclaimed, scan.ReportPromoted:
		if scan.Report(t.Indent) == scan.ReportReclaimed {
			cycle.reclaimed = plus(cycle.reclaimed, amount)
		}
		if t.Space == hotspot.SpaceYoung {
			cycle.leftYoung = plus(cycle.leftYoung, amount)
		}
	case scan.ReportImmediateGarbage:
		cycle.reclaimed = float64(amount)
	case scan.ReportEvacuatedGarbage:
		cycle.evacuated = float64(amount)
	case scan.ReportYoungUsed:
		cycle.young = amount
	case scan.ReportOldUsed:
		b.SampleOld(b.run.now(), amount)
	case scan.ReportOldLive:
		if cycle.oldMarkedAt > 0 {
			b.SampleLive(cycle.oldMarkedAt, amount+cycle.youngAtOldMark)
		}
	}
}
