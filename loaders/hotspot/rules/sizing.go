package rules

import (
	"cmp"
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

// affordable cuts a heap down to what the machine has, and to what compressed pointers reach if that is enough.
func (f *facts) affordable(heap float64) float64 {
	const compressed = 31 * gibibyte
	heap = roundUp(heap)
	if heap > compressed && 2*f.live.Bytes < compressed && 1.25*f.limit < compressed {
		heap = compressed
	}
	if memory := f.run.MachineMemory(); memory > 0 {
		heap = min(heap, roundDown(0.8*memory))
	}
	return heap
}

// largerHeap sizes a heap for the live set. It is no cure if the machine has no room for one.
func (f *facts) largerHeap() (plan sizes, fits bool) {
	multiple := 4.0
	if f.live.Bytes > gibibyte {
		multiple = 3
	}
	wanted := max(multiple*f.live.Bytes, 1.5*f.limit, 128*mebibyte)
	if f.hasOverhead() {
		// A small program that allocates much needs room for its garbage too, and that is cheap.
		wanted = max(wanted, min(f.allocated/3, 16*f.live.Bytes, gibibyte))
	}
	plan.heap = f.affordable(wanted)
	if f.maySetYoung(plan.heap / 3) {
		plan.young = roundDown(plan.heap / 3)
	}
	return plan, f.live.Bytes > 0 && plan.heap > 1.15*f.limit
}

// maySetYoung reports whether a fixed young generation does no harm. G1 keeps to its pause target by resizing it.
func (f *facts) maySetYoung(young float64) bool {
	if f.run.Collector != hotspot.G1 {
		return wording(f.run, youngSize) != ""
	}
	const fewestKnown = 5 // young pauses
	isSafe := f.young.count >= fewestKnown && young <= gibibyte && f.youngPauseWith(young) < 100*model.Millisecond
	return f.young.isFixed || isSafe
}

// largerEden sizes a young generation within the present heap, so that GC takes a third of the tolerable share.
func (f *facts) largerEden() (plan sizes, fits bool) {
	factor := max(4, 3*f.busy.share()/(1.01-f.busy.share())/max(f.limits.Share(gcOverheadPercent), 0.01))
	// The survivor spaces are a tenth each, and should hold what is in use for a moment.
	wanted := max(factor*f.young.usualEden/0.8, 10*f.young.survivors, 64*mebibyte)
	live := f.live.Bytes
	room := min(0.6*f.limit, f.limit-2*live)
	if live > 0 && live < f.limit/12 {
		room = 0.75 * f.limit // the rest is still three times the live set
	}
	if f.live.IsBound && f.young.isTiny(f.limit) {
		room = max(room, f.limit/2) // what so small an eden promotes is mostly garbage by now
	}
	if !f.hasFixedGenerations() {
		room = min(room, f.limit/2)
	}
	if f.young.survivors > 0.3*f.young.eden {
		wanted = max(wanted, 8*live)
	}
	plan.young = min(roundUp(wanted), roundDown(room))
	plan.heap = roundUp(max(plan.young+3*live, 2*plan.young, f.capacity))
	if plan.heap > 0.9*f.limit {
		plan.heap = math.Floor(f.limit/mebibyte) * mebibyte
	}
	return plan, f.young.eden > 0 && f.edenOf(plan) >= 2*f.young.usualEden
}

// cure gives a finding the flags for a heap, and what they should bring.
func (f *facts) cure(finding *model.Finding, plan sizes) {
	heap := inFlag(plan.heap)
	if plan.heap > f.limit {
		finding.Flags = f.flag(maxHeap, heap)
	}
	if plan.heap > f.limit || plan.heap > 1.1*f.initialCapacity() {
		finding.Flags = append(finding.Flags, f.flag(initialHeap, heap)...)
	}
	if plan.young > 0 {
		finding.Flags = slices.Concat(finding.Flags, f.flag(youngSize, inFlag(plan.young)), f.flag(fixedSpaces, ""))
	}
	if f.isConcurrent() {
		finding.Expected = f.forecastCycles(plan.heap)
	} else if plan.young > 0 {
		finding.Expected = f.forecastPauses(plan)
	}
}

// initialCapacity is -Xms, or else what the heap had taken by the run's first collection.
func (f *facts) initialCapacity() float64 {
	given := f.run.FlagValue("InitialHeapSize")
	if first := f.Search(f.run.From); given == 0 && first < f.end {
		return f.LargestCapacity(model.Range{From: f.run.From, To: f.Collection(first).From + 1})
	}
	return given
}

// edenOf is how much of a young generation is not set aside for survivors.
func (f *facts) edenOf(plan sizes) float64 {
	if f.run.Collector == hotspot.G1 {
		return plan.young - min(f.survivorsOf(plan.young), plan.young/8)
	}
	ratio := 8.0
	if f.run.Collector == hotspot.Parallel {
		ratio = 6
	}
	ratio = cmp.Or(f.run.FlagValue("SurvivorRatio"), ratio)
	return plan.young * ratio / (ratio + 2)
}

// survivorsOf guesses what a pause copies out of a larger eden. What the program has in hand at any moment
// stays the same. What it promotes may grow with eden, up to much of the live set.
// It does in a crowded heap, and hardly out of a tiny eden. Elsewhere the guess lies between the two.
func (f *facts) survivorsOf(eden float64) float64 {
	y := f.young
	if y.eden == 0 {
		return min(f.live.Bytes, eden/4)
	}
	lasting := min(y.promoted*eden/y.eden, f.live.Bytes/2)
	switch {
	case f.isCrowded(f.live.Bytes) && !f.live.IsBound:
	case y.isTiny(f.limit):
		lasting = min(lasting, 2*y.survivors)
	default:
		lasting = math.Sqrt(lasting * y.survivors)
	}
	return min(max(y.survivors, lasting), eden)
}

func (f *facts) youngPauseWith(eden float64) model.Time {
	const slowestCopying = 500 * mebibyte // in a second
	y := f.young
	rate := max(y.survivors/max(y.length.Seconds(), 1e-6), slowestCopying)
	return y.length + model.Time(max(f.survivorsOf(eden)-y.survivors, 0)/rate*float64(model.Second))
}

// youngCostWith is the mean pause with another eden. Where Full GCs show what the live data costs to move on this
// machine, its survivors cost no less.
func (f *facts) youngCostWith(eden float64) float64 {
	cost := float64(f.youngPauseWith(eden) + max(f.young.mean-f.young.length, 0))
	if f.full.count == 0 || f.live.Bytes == 0 {
		return cost
	}
	eachFull := float64(f.full.total) / float64(f.full.count)
	return max(cost, eachFull*min(f.survivorsOf(eden)/f.live.Bytes, 1))
}

// forecastPauses counts how often the same allocation fills the new eden, and what that promotes fills the old room.
func (f *facts) forecastPauses(plan sizes) *model.Forecast {
	if f.allocated == 0 {
		return nil
	}
	eden := f.edenOf(plan)
	young := math.Floor((f.allocated + f.young.eden/2) / eden)
	cost := young * f.youngCostWith(eden)
	promoted := young * max(f.survivorsOf(eden)-plan.young/10, 0)
	old := math.Floor(promoted / max(plan.heap-plan.young-f.live.Bytes, plan.heap/10))
	if f.marksConcurrently() {
		old *= 2 // the pauses of a cycle, which cost little
	} else if f.full.count > 0 {
		cost += old * float64(f.full.total) / float64(f.full.count)
	}
	kept := f.explicit.count + f.inspections.count + f.metaspace.count
	return f.forecast(young+old+float64(kept), model.Time(cost)+f.explicit.total+f.inspections.total+f.metaspace.total)
}

// forecast sets a number of pauses and their cost beside what was recorded. Shares are of the time that the program
// worked.
func (f *facts) forecast(collections float64, cost model.Time) *model.Forecast {
	if f.elapsed == 0 || f.paused == 0 || f.run.OpenJ9 { // which sizes its spaces in another way
		return nil
	}
	i, j := f.Pauses.Starting(f.r)
	now := f.busy.share()
	then := now * min(float64(cost)/float64(f.paused), 1)
	return &model.Forecast{
		Collections: int(math.Round(collections)), GCShare: then / max(then+1-now, 0.01), CollectionsNow: j - i,
		GCShareNow: now,
	}
}

// cycleFacts describes the cycles of ZGC or Shenandoah.
type cycleFacts struct {
	count  int
	length model.Time // the mean
	rate   float64    // the bytes that the program allocates in a second in which nothing holds it back
	lost   model.Time
}

func (f *facts) measureCycles() (c cycleFacts) {
	var total model.Time
	for _, row := range f.Cycles.Filled() {
		i, j := row.Starting(f.r)
		c.count += j - i
		total += row.Sum(i, j)
	}
	if c.count == 0 || f.elapsed == 0 || f.Stops == nil {
		return cycleFacts{}
	}
	c.length = total / model.Time(c.count)
	c.lost = f.Stops.Lost(f.r.Clip(f.Extent()))
	running := max(f.busy.length-f.busy.lost, f.busy.length/10, 1)
	c.rate = f.Allocated(f.Search(f.busy.From), f.Search(f.busy.To+1)) / running.Seconds()
	return c
}

// headroom sizes a heap in which a concurrent cycle ends long before the program has used up what is free.
func (f *facts) headroom() (plan sizes, fits bool) {
	cycles := f.measureCycles()
	duringCycle := cycles.rate * cycles.length.Seconds()
	if f.run.Collector == hotspot.Shenandoah && f.Stops != nil && f.Stops.Pacing(f.busy.Range) > 0 {
		// The pacer steps in long before the heap is full. Where the program hardly ran, its rate is underestimated too.
		duringCycle *= 2 * max(1, 0.1/max(1-f.share(cycles.lost), 0.02))
	}
	wanted := max(3*f.live.Bytes+5*duringCycle, 2*f.limit)
	most := max(4*f.limit, 3*gibibyte)
	plan.heap = f.affordable(min(wanted, most))
	return plan, f.limit > 0 && plan.heap > 1.15*f.limit
}

// forecastCycles goes by the heuristics of both collectors: a few early cycles to learn from, and then one whenever
// what is free would barely last through it.
func (f *facts) forecastCycles(heap float64) *model.Forecast {
	now := f.measureCycles()
	if now.count == 0 || f.allocated == 0 || f.Holds&hotspot.HoldsHiddenAllocation != 0 {
		return nil
	}
	early, between := 3.0, max(0.12*heap, now.rate*now.length.Seconds())
	usable := 0.95 * heap
	if f.run.Collector == hotspot.Shenandoah {
		early, between = 5, max(0.28*heap-f.live.Bytes, 0.1*heap)
		usable = 0.85 * heap
	}
	if !f.run.HasStart || f.r.From > f.run.From {
		early = 0
	}
	early = min(early, math.Floor(f.allocated/between))
	each := max(usable-f.live.Bytes-now.rate*now.length.Seconds(), heap/4)
	cycles := early + math.Floor((f.allocated-early*between)/each)
	const pauses = 200 * model.Microsecond // of one cycle
	cost := cycles * float64(pauses)
	return &model.Forecast{
		Collections: int(cycles), GCShare: cost / (cost + float64(max(f.elapsed-now.lost, 1))),
		CollectionsNow: now.count, GCShareNow: f.share(now.lost),
	}
}
