package rules

import (
	"cmp"
	"slices"

	"fermata/loaders/hotspot"
	"fermata/model"
)

// facts is what is known of one run within a range. Sizes are in bytes, and 0 where the log does not tell.
type facts struct {
	*hotspot.View
	run        *hotspot.Run
	runIndex   int
	r          model.Range // may reach past the end of the trace
	first, end int         // its collections
	limits     model.Thresholds

	elapsed model.Time // 0 if the log has no stamps
	paused  model.Time
	longest model.Time // of the pauses

	capacity        float64 // the most that the heap took
	limit           float64 // -Xmx, or the capacity if that is not logged
	mayGrow         bool    // the limit is not logged, and the capacity was still changing
	allocated       float64
	sampled, floors []hotspot.Collection
	live            hotspot.LiveSet
	young           youngFacts

	explicit, inspections, metaspace, humongous group
	degenerated, unpromoted, unevacuated        group
	markings                                    int
	full                                        group // those that the heap itself forced
	fullFor                                     [reasonCount]group
	reason                                      reason // for most of their time

	// These take longest, and only the findings of the range itself need them.
	busy    stretch
	starved starvation
}

func gatherFacts(v *hotspot.View, run int, r model.Range, limits model.Thresholds) *facts {
	f := &facts{View: v, run: &v.Runs[run], runIndex: run, r: r.Clip(v.RunRange(run)), limits: limits}
	f.first, f.end = v.Search(f.r.From), v.Search(f.r.To)
	if v.Timed {
		f.elapsed = f.r.Clip(v.Extent()).Length()
	}
	i, j := v.Pauses.Starting(f.r)
	f.paused = v.Pauses.Sum(i, j)
	if i < j {
		f.longest = v.Pauses.LengthAt(v.Pauses.Longest(i, j))
	}
	f.allocated = v.Allocated(f.first, f.end)
	f.sampled, f.floors = f.sample(), v.Floors(f.r)
	f.live = v.LiveSet(f.r, f.floors)
	f.measureHeap(v.RunRange(run))
	f.measureYoung()
	f.sortCollections()
	return f
}

// hasStart reports whether the range begins with the JVM.
func (f *facts) hasStart() bool { return f.run.HasStart && f.r.From <= f.run.From }

// sample returns evenly spread collections of the range, so that a long log costs no more than a short one.
func (f *facts) sample() (some []hotspot.Collection) {
	const most = 512
	step := (f.end-f.first)/most | 1 // odd, so as not to fall in step with a cycle of two or four
	for i := f.first; i < f.end; i += step {
		some = append(some, f.Collection(i))
	}
	return some
}

// quantile ignores what is unknown, and is 0 if all is.
func quantile(values []float64, share float64) float64 {
	values = slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return !hotspot.Known(float32(x)) })
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[int(share*float64(len(values)-1)+0.5)]
}

// measureHeap looks at the whole run, since a selection does not change the JVM's limit.
func (f *facts) measureHeap(whole model.Range) {
	f.capacity = f.LargestCapacity(f.r)
	largest := f.LargestCapacity(whole)
	f.limit = max(f.run.HeapLimit, largest)
	if f.run.HeapLimit > 0 {
		return
	}
	first, end := f.Search(whole.From), f.Search(whole.To)
	if first < end {
		early := model.Range{From: whole.From, To: f.Collection(first+(end-first)*2/3).From + 1}
		f.mayGrow = f.LargestCapacity(early) < 0.9*largest
	}
}

func (f *facts) uses(collectors ...hotspot.Collector) bool {
	return slices.Contains(collectors, f.run.Collector)
}

// hasFixedGenerations reports whether old objects cannot use the room of the young generation.
func (f *facts) hasFixedGenerations() bool {
	return f.uses(hotspot.Serial, hotspot.Parallel, hotspot.CMS, hotspot.Gencon, "")
}

// hasOneSpace is true of OpenJ9's policies that have no young generation.
func (f *facts) hasOneSpace() bool { return f.run.OpenJ9 && wording(f.run, youngSize) == "" }

// marksConcurrently reports whether a Full GC means that the collector has failed.
func (f *facts) marksConcurrently() bool {
	return f.uses(hotspot.G1, hotspot.CMS, hotspot.Shenandoah, hotspot.Balanced, hotspot.Metronome)
}

func (f *facts) isConcurrent() bool { return f.uses(hotspot.ZGC, hotspot.Shenandoah) }

// oldRoom is the most that long-lived data can have.
func (f *facts) oldRoom() float64 {
	switch {
	case !f.hasFixedGenerations():
		return f.limit
	case f.capacity < 0.8*f.limit && f.run.FlagValue("MaxNewSize") == 0:
		return f.limit * 2 / 3
	}
	return max(f.limit-f.young.capacity, f.limit/10)
}

// isCrowded reports whether so much live data leaves the collector too little room to work in.
func (f *facts) isCrowded(live float64) bool {
	share := f.limits.Share(lateMarkingLivePercent)
	if f.hasFixedGenerations() {
		share += 0.1
	}
	return !f.mayGrow && live > share*f.oldRoom()
}

func (f *facts) pauseTarget() model.Time { return cmp.Or(f.run.PauseTarget, 200*model.Millisecond) }

// share is how much of the range a time is, or 0 if the log has no stamps.
func (f *facts) share(t model.Time) float64 {
	if f.elapsed == 0 {
		return 0
	}
	return min(float64(t)/float64(f.elapsed), 1)
}

// sortCollections groups the collections that are out of the ordinary.
func (f *facts) sortCollections() {
	f.markings = f.Count(f.r, func(c *hotspot.Class) bool { return c.StartsMarking })
	isOdd := func(c *hotspot.Class) bool {
		return c.Full || c.Category == hotspot.CategoryDegenerated || c.Requested || c.Metaspace || c.Humongous ||
			c.Failure != ""
	}
	for c := range f.Where(f.r, isOdd) {
		class := c.Class
		switch {
		case class.Inspection:
			f.inspections.add(c)
			continue
		case class.Requested:
			f.explicit.add(c)
			continue
		case class.Metaspace || f.filledPermanent(c):
			f.metaspace.add(c)
			continue
		case class.Category == hotspot.CategoryDegenerated:
			f.degenerated.add(c)
		case class.Full:
			f.full.add(c)
			f.fullFor[f.reasonFor(c)].add(c)
		}
		if class.Humongous {
			f.humongous.add(c)
		}
		if class.Failure != "" && f.uses(hotspot.G1) {
			f.unevacuated.add(c)
		} else if class.Failure != "" {
			f.unpromoted.add(c)
		}
	}
	for reason := range reasonCount {
		if f.fullFor[reason].Total > f.fullFor[f.reason].Total {
			f.reason = reason
		}
	}
}

// hasPermanentGeneration reports whether a Full GC is of JDK 7 or older, which gives it no cause.
func (f *facts) hasPermanentGeneration(c *hotspot.Collection) bool {
	if release := f.run.Release(); release > 0 {
		return release < 8
	}
	return f.run.Predates(9) && (c.Class.Cause == "" || c.Class.Permanent)
}

// filledPermanent reports whether a Full GC found the permanent generation full, and the old one not.
func (f *facts) filledPermanent(c *hotspot.Collection) bool {
	if !c.Class.Full || !f.hasPermanentGeneration(c) {
		return false
	}
	permanent, old := c.Detail.Spaces[hotspot.SpaceMeta], c.Detail.Spaces[hotspot.SpaceOld]
	return permanent.Before >= 0.98*permanent.Capacity && old.Before < 0.7*old.Capacity
}

// overheadOf lists gc-overhead and its like as symptoms, if they are mostly down to a time that one cause took.
func (f *facts) overheadOf(t model.Time) []string {
	rest := f.busy.share() * (1 - float64(t)/float64(max(f.paused, 1)))
	if 2*t >= f.paused || rest < f.limits.Share(gcOverheadPercent) && 4*t >= f.paused {
		return []string{idOverhead, idImbalance}
	}
	return nil
}
