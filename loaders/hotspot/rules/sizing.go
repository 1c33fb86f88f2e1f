package rules

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"fermata/loaders/hotspot"
	"fermata/model"
)

// sizes is a heap to advise. It is committed from the start, so that nothing depends on how the collector grows it.
type sizes struct {
	heap  float64
	young float64 // 0 leaves it to the collector
}

// compressed is the largest heap that pointers of 32 bits reach.
const compressed = 31 * gibibyte

// affordable cuts a heap down to what the machine has, and to what compressed pointers reach if that is enough.
func (f *facts) affordable(heap float64) float64 {
	heap = roundUp(heap)
	if heap > compressed && 2*f.live.Bytes < compressed && 1.25*f.limit < compressed {
		heap = compressed
	}
	if memory := f.run.Memory; memory > 0 {
		heap = min(heap, roundDown(0.8*memory))
	}
	return heap
}

// choose tries sizes from least up to most. It takes the first with which GC should be well within the tolerable
// share, but stops where pauses would grow long.
func (f *facts) choose(least, most float64, planFor func(size float64) sizes) sizes {
	var plans []sizes
	for size := least; size < most/1.2; size *= math.Sqrt2 {
		plans = append(plans, planFor(size))
	}
	plans = append(plans, planFor(most))
	within := len(plans)
	for size := 1.2 * most; size < 2*most && !slices.ContainsFunc(plans, f.isClearCut); size *= 1.2 {
		plans = append(plans, planFor(size))
	}
	if slices.ContainsFunc(plans, f.isClearCut) {
		plans = slices.DeleteFunc(plans, func(plan sizes) bool { return !f.isClearCut(plan) })
	} else {
		plans = plans[:within]
	}
	chosen := plans[0]
	for _, plan := range plans[1:] {
		margin := 6.0 // for error, while that takes only memory that the JVM may already use
		if plan.heap > f.likelyLimit() {
			margin = 2
		}
		isTolerable := margin*f.shareWith(f.outcomeOf(chosen)) <= f.limits.Share(gcOverheadPercent)
		pause := f.youngCostWith(f.edenOf(plan))
		isLong := pause > max(float64(f.longStop()), 1.25*f.youngCostWith(f.edenOf(chosen)))
		if isTolerable || isLong || plan.young < chosen.young {
			break
		}
		chosen = plan
	}
	return chosen
}

// isClearCut is false of an eden that a short run only just fills, or only just fails to, for the last of a few times.
// Nobody could tell what that size brings, and the next does as well.
func (f *facts) isClearCut(plan sizes) bool {
	const few, doubt = 4, 0.05
	fewest, _ := f.edensOf(plan).fill((1 - doubt) * (f.allocated + f.tail()/2))
	most, _ := f.edensOf(plan).fill((1 + doubt) * f.allocatedFrom(f.first))
	return fewest == most || fewest >= few
}

// largerHeap sizes a heap for the live set. It is no cure if the machine has no room for one.
func (f *facts) largerHeap() (plan sizes, fits bool) {
	live, multiple := f.live.Bytes, 4.0
	if live > gibibyte {
		multiple = 3
	}
	least := max(multiple*live, 1.5*f.limit, 128*mebibyte)
	most := least
	if f.hasOverhead() {
		// A small program that allocates much needs room for its garbage too, and that is cheap.
		most = max(least, min(32*live, f.allocated, 1536*mebibyte))
	}
	plan = f.choose(least, most, func(heap float64) sizes {
		heap = f.affordable(heap)
		return f.sizesOf(heap, roundDown(min(max(heap-3*live, heap/3), heap/2)))
	})
	return plan, live > 0 && plan.heap > 1.15*f.limit
}

// sizesOf leaves the young generation to the collector if a fixed one could do harm. G1 keeps to its pause target by
// resizing it, but is slow to let it grow, so it gets the largest that is within the target.
func (f *facts) sizesOf(heap, young float64) sizes {
	if wording(f.run, youngSize) == "" {
		return sizes{heap: heap}
	}
	if !f.uses(hotspot.G1) || f.young.isFixed {
		return sizes{heap, young}
	}
	const fewestKnown = 5 // young pauses
	for ; f.young.count >= fewestKnown && young <= gibibyte && young >= heap/5; young = roundDown(young - 1) {
		if f.youngCostWith(young) < 0.75*float64(f.pauseTarget()) {
			return sizes{heap, young}
		}
	}
	return sizes{heap: heap}
}

// largerEden sizes a young generation within a heap's limit.
func (f *facts) largerEden(limit float64) (plan sizes, fits bool) {
	live := f.live.Bytes
	room := min(0.6*limit, limit-2*live)
	if live > 0 && live < limit/12 {
		room = 0.75 * limit // the rest is still three times the live set
	}
	if f.live.IsBound && f.hasTinyEden() {
		// What so small an eden promotes is mostly garbage by now.
		room = max(room, limit/2, min(0.65*limit, limit-3*f.young.loaded))
	}
	if !f.hasFixedGenerations() {
		room = min(room, 0.65*limit)
	}
	if room < mebibyte || f.young.eden == 0 {
		return sizes{heap: limit}, false
	}
	// The survivor spaces are a tenth each, and should hold what is in use for a moment.
	least := max(5*f.young.usualEden, 10*f.young.survivors, 64*mebibyte)
	plan = f.choose(min(least, 0.7*room), min(room, max(16*least, gibibyte)), func(young float64) sizes {
		young = min(roundUp(young), roundDown(room))
		heap := roundUp(max(young+3*live, 2*young, f.capacity))
		if heap > 0.9*limit {
			heap = math.Floor(limit/mebibyte) * mebibyte
		}
		return sizes{heap, young}
	})
	now := f.young.usualEden
	if f.initialCapacity() < f.capacity/4 {
		now = min(now, f.young.eden) // most pauses came before eden had grown
	}
	return plan, f.edenOf(plan) >= 2*now
}

// cyclesOfRoom is the free memory to advise, as a multiple of what is allocated during one concurrent cycle.
const cyclesOfRoom = 5

func (f *facts) wasPaced() bool { return f.Stops != nil && f.Stops.Pacing(f.busy.Range) > 0 }

// headroom sizes a heap in which a concurrent cycle ends long before the program has used up what is free.
func (f *facts) headroom() (plan sizes, fits bool) {
	cycles := f.measureCycles()
	room := cyclesOfRoom * cycles.during
	if f.wasPaced() {
		room *= 1.5 // the pacer steps in long before the heap is full
	}
	most := max(4*f.limit, 3*gibibyte)
	least := min(max(3*f.live.Bytes+room, 2*f.limit), most)
	plan.heap = f.affordable(least)
	// Of a few sizes that will do, it takes one whose effect depends little on how long a cycle lasts.
	for heap := least; heap <= min(2*least, 1.5*most); heap *= 1.2 {
		quick := f.cyclesWith(f.affordable(heap), cycles.during/1.6, 1.05*f.allocated)
		slow := f.cyclesWith(f.affordable(heap), cycles.during*1.6, 0.95*f.allocated)
		if max(quick, slow) <= 1.3*min(quick, slow) {
			plan.heap = f.affordable(heap)
			break
		}
	}
	return plan, f.limit > 0 && plan.heap > 1.15*f.limit
}

// cure gives a finding the flags for a heap within a limit, and what they should bring. It returns any caveat.
func (f *facts) cure(finding *model.Finding, plan sizes, limit float64) (caveat string) {
	heap := inFlag(plan.heap)
	if plan.heap > limit {
		finding.Flags = f.flag(maxHeap, heap)
	} else if plan.heap > f.limit {
		caveat = "The log does not give -Xmx, which must be no less than -Xms."
	}
	if plan.heap > f.limit || plan.heap > 1.1*f.initialCapacity() {
		finding.Flags = append(finding.Flags, f.flag(initialHeap, heap)...)
	}
	if plan.young > 0 {
		finding.Flags = slices.Concat(finding.Flags, f.flag(youngSize, inFlag(plan.young)), f.flag(fixedSpaces, ""))
	}
	if f.isConcurrent() {
		if f.wasPaced() && plan.heap >= f.live.Bytes+cyclesOfRoom*f.measureCycles().during {
			finding.Flags = append(finding.Flags, f.flag(noPacing, "")...) // it would slow the program even in that heap
		}
		finding.Expected = f.forecastCycles(plan.heap)
		if finding.Expected != nil && finding.Expected.GCShareNow > 1.1*f.share(f.paused) {
			caveat += fmt.Sprintf(" With all the waiting outside its pauses, the program was held back for %s of the time.",
				model.UnitShare.Of(finding.Expected.GCShareNow))
		}
		return caveat
	}
	finding.Expected = f.forecast(f.outcomeOf(plan))
	if finding.Expected != nil && finding.Expected.GCShare >= f.limits.Share(gcOverheadPercent) {
		caveat += fmt.Sprintf(" Even then, copying what survives will cost much, since the program allocates %s for "+
			"each second that it runs: allocate less, or keep less of it.", size(f.allocationRate()))
	}
	return caveat
}

// allocationRate is the bytes that the program allocates in a second in which nothing holds it back.
func (f *facts) allocationRate() float64 {
	running := max(f.busy.length-f.busy.lost, f.busy.length/10, 1)
	return f.Allocated(f.Search(f.busy.From), f.Search(f.busy.To+1)) / running.Seconds()
}

// initialCapacity is -Xms, or else what the heap had taken by the run's first collection.
func (f *facts) initialCapacity() float64 {
	given := f.run.FlagValue("InitialHeapSize")
	if first := f.Search(f.run.From); given == 0 && first < f.end {
		return f.LargestCapacity(model.Range{From: f.run.From, To: f.Collection(first).From + 1})
	}
	return given
}

// likelyLimit is -Xmx. If the log leaves that out, a small heap that grew freely has hardly reached it.
func (f *facts) likelyLimit() float64 {
	round := math.Exp2(math.Ceil(math.Log2(f.limit)))
	grewFreely := f.initialCapacity() < f.limit/2 && !f.isCrowded(f.live.Bytes) && f.limit < 0.88*round
	if f.run.HeapLimit == 0 && (f.mayGrow || grewFreely) && f.limit < 256*mebibyte {
		return 256 * mebibyte
	}
	return f.limit
}

func (f *facts) edensOf(plan sizes) edenSizes {
	switch {
	case !f.uses(hotspot.G1):
		return edenSizes{f.edenOf(plan)}
	case plan.young == 0:
		// Before JDK 17, G1 keeps the smallest eden until it has measured a few pauses.
		edens := growing(plan.heap/20, f.edenOf(plan))
		if f.run.Predates(17) {
			return append(slices.Repeat(edens[:1], 4), edens...)
		}
		return edens
	}
	return edenSizes{plan.young, f.edenOf(plan)} // the first has no survivors beside it
}

// edenOf is how much of a young generation is not set aside for survivors.
func (f *facts) edenOf(plan sizes) float64 {
	ratio := 8.0
	switch f.run.Collector {
	case hotspot.G1:
		if plan.young == 0 {
			return f.largestEdenOfG1(plan.heap)
		}
		return plan.young - min(f.survivorsOf(plan.young)+f.young.loaded/2, plan.young/8)
	case hotspot.Parallel:
		ratio = 6
	}
	ratio = cmp.Or(f.run.FlagValue("SurvivorRatio"), ratio)
	if plan.young == 0 {
		return max(plan.heap/3*ratio/(ratio+2), f.young.usualEden)
	}
	return plan.young * ratio / (ratio + 2)
}
