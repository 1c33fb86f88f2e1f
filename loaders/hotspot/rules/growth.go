package rules

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"fermata/loaders/hotspot"
	"fermata/model"
	"fermata/model/analysis"
)

var (
	heapGrowthPercent = model.Threshold{Name: "heap_growth_percent", Default: 10}
	heapGrowthMillis  = model.Threshold{Name: "heap_growth_ms", Default: 10_000}
)

// level is how much the heap held that was never freed again. Growth is measured against work, which is the bytes
// allocated so far, so that neither idle time nor time lost to collections makes a leak seem to have ended.
type level struct {
	at         model.Time
	work, kept float64
}

// lasting gives the levels up to a floor: the collections that left less than every later one did. What young pauses
// promoted counts too, since the floor shows that it was no garbage.
func (f *facts) lasting(floors []hotspot.Collection) []level {
	last := floors[len(floors)-1].Index
	seen := slices.Clone(floors)
	for _, c := range f.sampled {
		if c.Index < last && c.Class.Evacuates() && hotspot.Known(c.Heap.After) {
			seen = append(seen, c)
		}
	}
	slices.SortFunc(seen, func(a, b hotspot.Collection) int { return a.Index - b.Index })
	var levels []level
	for _, c := range slices.Backward(seen) {
		if len(levels) == 0 || float64(c.Heap.After) < levels[len(levels)-1].kept {
			levels = append(levels, level{c.Span().To, f.workUpTo(c.Index), float64(c.Heap.After)})
		}
	}
	slices.Reverse(levels)
	return levels
}

// continued adds what young pauses promoted after the last floor, if the rise goes on just as that floor confirmed it.
func (f *facts) continued(levels []level) []level {
	last := levels[len(levels)-1]
	final := level{f.Collection(f.end - 1).From, f.workUpTo(f.end - 1), f.levelAt(f.end - 1)}
	if f.isConcurrent() || final.work <= last.work || last.kept < 0.5*final.kept {
		return levels
	}
	before := (last.kept - curveOf(levels).At(last.work/2)) / (last.work / 2)
	after := (final.kept - last.kept) / (final.work - last.work)
	if after > 0.7*before && after < 1.4*before {
		return append(levels, final)
	}
	return levels
}

// workUpTo goes by the number of collections where the log hides how much was allocated.
func (f *facts) workUpTo(i int) float64 {
	if f.Holds&hotspot.HoldsHiddenAllocation != 0 {
		return float64(i+1-f.first) * f.capacity
	}
	return f.Allocated(f.first, i+1)
}

func curveOf(levels []level) (kept analysis.Curve) {
	for _, l := range levels {
		kept.Add(l.work, l.kept)
	}
	return kept
}

// risesThroughout tells a leak from a program that warms up and levels off, or that takes one step up. It looks at
// the work from a point on, in quarters. A leak only levels off when the heap is full.
func (f *facts) risesThroughout(floors []hotspot.Collection, levels []level, from float64) bool {
	const stages = 4
	last, kept := levels[len(levels)-1], curveOf(levels)
	rise := last.kept - kept.At(from)
	if rise < f.limits.Share(heapGrowthPercent)*f.capacity {
		return false
	}
	// Floors that only go up and down leave a rising line beneath them too, but lie far above it.
	var above []float64
	for _, c := range floors {
		if work := f.workUpTo(c.Index); work >= from {
			above = append(above, float64(c.Heap.After)-kept.At(work))
		}
	}
	const fewestRough = 5
	if quantile(above, 0.75) > rise/5 || f.isConcurrent() && len(above) < fewestRough {
		return false
	}
	rises, isRising := 0, false
	step := (last.work - from) / stages
	for stage := range stages {
		start := from + step*float64(stage)
		isRising = kept.At(start+step)-kept.At(start) >= rise/10
		if isRising {
			rises++
		}
	}
	// A program that keeps most of what it allocates is loading its data, and not serving requests.
	isFull := last.kept > 0.9*f.oldRoom() && rise < (last.work-from)/2
	return rises >= 3 && (isRising || isFull)
}

// risesEvenly reports whether each piece of work left about as much behind, as under a steady load. A job that loads,
// sorts and indexes its data keeps more in some phases than in others.
func risesEvenly(levels []level, from float64) bool {
	const steps = 8
	last, kept := levels[len(levels)-1], curveOf(levels)
	start := kept.At(from)
	rise := last.kept - start
	for step := range steps {
		done := float64(step) / steps
		if math.Abs(kept.At(from+done*(last.work-from))-start-done*rise) > rise/5 {
			return false
		}
	}
	return true
}

// growth is a lasting rise of what the heap keeps.
type growth struct {
	first, last level
	floors      int
	isEven      bool
	wasFreed    bool // the program let go of much of it afterwards
}

// growingFloors drops the floors after the program has let go of its data, as it may just before it ends.
func (f *facts) growingFloors() []hotspot.Collection {
	floors := f.floors
	for len(floors) > 0 && float64(floors[len(floors)-1].Heap.After) < 0.7*f.live.Bytes {
		floors = floors[:len(floors)-1]
	}
	return floors
}

func heapGrowth(f *facts) *model.Finding {
	floors := f.growingFloors()
	if len(floors) == 0 || f.allocated == 0 {
		return nil
	}
	wasFreed := len(floors) < len(f.floors)
	all := f.workUpTo(f.end - 1)
	// Only Full GCs leave no garbage behind, so they show growth that the others blur.
	exact := slices.DeleteFunc(slices.Clone(floors), func(c hotspot.Collection) bool { return !c.Class.Full })
	if n := len(exact); n > 0 && f.workUpTo(exact[n-1].Index) >= 0.75*all {
		floors = exact
	}
	levels := f.continued(f.lasting(floors))
	work := levels[len(levels)-1].work
	const fewestLevels = 4
	if len(levels) < fewestLevels || work < 0.55*all {
		return nil
	}
	for _, from := range []float64{work / 5, work / 2} { // what comes before is warming up
		if f.risesThroughout(floors, levels, from) {
			start := sort.Search(len(levels), func(i int) bool { return levels[i].work > from })
			return f.growthFinding(growth{
				first: levels[max(start-1, 0)], last: levels[len(levels)-1], floors: len(floors),
				isEven: risesEvenly(levels, from), wasFreed: wasFreed,
			})
		}
	}
	return nil
}

func (f *facts) growthFinding(g growth) *model.Finding {
	first, last, floors := g.first, g.last, g.floors
	span := model.Range{From: first.at, To: last.at}
	filled := last.kept / f.oldRoom()
	stalled, end := f.AllocationStalls.Starting(model.Range{From: span.To - span.Length()/3, To: f.r.To})
	isShort := stalled < end || f.degenerated.Count > 0
	isSteep := last.kept-first.kept > f.oldRoom()/4
	steepLimit := 0.55
	if f.isConcurrent() { // the program needs room to allocate in while a cycle runs
		steepLimit = 0.5
	}
	isNear := !f.mayGrow && (filled > 0.65 || filled > steepLimit && isSteep || filled > 0.4 && isShort)
	isLoading := last.kept-first.kept > (last.work-first.work)/2
	if isLoading || f.reason == fragmented {
		isNear = isNear && filled > 0.8
	}
	least := f.limits.Time(heapGrowthMillis)
	shortest := least
	if isSteep && g.isEven && !f.mayGrow { // much of the heap has filled at an even pace
		shortest /= 10
	}
	isBrief := f.Timed && span.Length() < shortest
	if !isNear && (isBrief || floors < 3 || g.wasFreed) {
		return nil
	}
	rate := (last.kept - first.kept) / span.Length().Seconds()
	finding := &model.Finding{
		ID: idHeapGrowth, Severity: model.Warning, Evidence: span, Track: "heap",
		Headline: fmt.Sprintf("What survives collection keeps growing, from %s to %s", size(first.kept),
			size(last.kept)) +
			When(isNear, ", in a heap of "+size(f.limit)),
	}
	const find = "Take two class histograms some time apart (jcmd PID GC.class_histogram, which runs a Full GC) " +
		"and see what grows."
	mayBeJob := span.Length() < 10*model.Minute
	// A job that only just fits gets by with a few Full GCs. A leak goes on to one after another.
	const manyFull = 5
	fits := filled < 0.9 || filled < 1 && f.full.Count > 0 && f.full.Count < manyFull
	if isNear && mayBeJob && !g.isEven && fits {
		finding.Severity = model.Info
		finding.Detail = sentences("It grows by fits and starts, as in a job that builds its result in phases.",
			"A leak grows evenly under a steady load, so a longer recording under one would tell.", find)
		return finding
	}
	// No batch job or cache is given the benefit of the doubt for longer than this.
	const patience, fewestFloors = 1000, 8
	if !isNear && (!f.Timed || span.Length()/patience < least || floors < fewestFloors && least > 0) {
		finding.Severity = model.Info
		finding.Detail = sentences("The heap has room. A leak looks like this, but so do a cache that is "+
			"filling and a job that builds its result.",
			"A longer recording under steady load would tell: only a leak goes on.", find)
		return finding
	}
	finding.Detail = sentences("This is how a leak looks, or a cache with no bound, and a larger heap only puts "+
		"off the end.",
		When(f.Timed && rate > 0, "It grows by "+model.UnitByteRate.Format(rate)+"."), find,
		When(!f.run.OpenJ9 && !f.run.HasFlag("HeapDumpOnOutOfMemoryError"),
			"-XX:+HeapDumpOnOutOfMemoryError keeps the evidence if it runs out."))
	if isNear && mayBeJob {
		finding.Detail += " If this is a job that is meant to keep so much, its heap should be " +
			size(roundUp(3*last.kept)) + " or more."
	}
	if isNear {
		finding.Explains = symptomsOfLeak()
		finding.Cost = f.paused
	}
	if isNear && filled > 0.8 {
		finding.Severity = model.Critical
	}
	return finding
}

func symptomsOfLeak() []string {
	return append(shortage(), idLateMarking, idHumongous, idFragmentation, idLongMarking)
}

// leakAround gives a selection the verdict of its run, if growth fills the heap there. A part of the run shows too
// little of that growth, and its findings would advise flags that only put off the end.
func (f *facts) leakAround(found []*model.Finding) *model.Finding {
	if f.r == f.RunRange(f.runIndex) || !mayComeOfLeak(found) {
		return nil
	}
	whole := gatherFacts(f.View, f.runIndex, model.Everything(), f.limits)
	leak := heapGrowth(whole)
	if leak == nil || leak.Explains == nil {
		return nil
	}
	if freed := whole.floors[len(whole.growingFloors()):]; len(freed) > 0 && f.r.From > freed[0].From {
		return nil
	}
	leak.Headline += ", over the whole run"
	leak.Cost = f.paused
	return leak
}

// mayComeOfLeak reports whether a leak would explain some warning or advice for which no other cause was found.
func mayComeOfLeak(found []*model.Finding) bool {
	unexplained := symptomsOfLeak()
	for _, cause := range found {
		if !slices.Contains(symptomsOfLeak(), cause.ID) {
			explains := func(id string) bool { return slices.Contains(cause.Explains, id) }
			unexplained = slices.DeleteFunc(unexplained, explains)
		}
	}
	return slices.ContainsFunc(found, func(finding *model.Finding) bool {
		return slices.Contains(unexplained, finding.ID) && (finding.Severity != model.Info || finding.Flags != nil)
	})
}
