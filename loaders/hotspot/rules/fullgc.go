package rules

import (
	"fmt"
	"slices"

	"fermata/loaders/hotspot"
	"fermata/model"
)

var fullGCPercent = model.Threshold{Name: "full_gc_percent", Default: 5}

// reason is why the heap forced a Full GC.
type reason int

const (
	noRoom     reason = iota // live data hardly fits
	stillSmall               // the heap had not yet grown to its limit
	markedLate               // a concurrent cycle should have freed the garbage
	fragmented               // there was room, but not in one piece
	oldGarbage               // Serial or Parallel cleared out what young pauses had promoted
	reasonCount
)

func (f *facts) reasonFor(c *hotspot.Collection) reason {
	previous := f.Collection(max(c.Index-1, f.Search(f.run.From)))
	switch {
	case !hotspot.Known(c.Heap.After):
		return noRoom
	case f.isFragmented(c, &previous):
		return fragmented
	case f.isCrowded(float64(c.Heap.After)):
		return noRoom
	case f.wasStillSmall(c, &previous):
		return stillSmall
	case f.uses(hotspot.G1, hotspot.CMS):
		return markedLate
	case f.isConcurrent() || f.uses(hotspot.Balanced, hotspot.Metronome):
		return noRoom
	}
	return oldGarbage
}

// countFull words how many Full GCs had a reason. It counts the others too, as the finding about them all does.
func (f *facts) countFull(why reason) string {
	count := f.fullFor[why].Count
	return When(count < f.full.Count, model.Count(count).String()+" of ") + model.Counted(f.full.Count, "Full GC")
}

func (f *facts) wasStillSmall(c, previous *hotspot.Collection) bool {
	if !f.hasFixedGenerations() {
		return false // the others grow the heap before they resort to a Full GC
	}
	if old := c.Detail.Spaces[hotspot.SpaceOld]; hotspot.Known(old.Before) {
		had := old.Capacity
		if earlier := previous.Detail.Spaces[hotspot.SpaceOld].Capacity; earlier < had {
			had = earlier
		}
		return float64(had) < 0.75*f.oldRoom() || f.mayGrow
	}
	return float64(min(previous.Heap.Capacity, c.Heap.Capacity)) < 0.7*f.limit || f.mayGrow
}

// freeBefore is how much of the old generation, or of G1's heap, a Full GC found free.
func freeBefore(c *hotspot.Collection) (free, capacity float32) {
	if old := c.Detail.Spaces[hotspot.SpaceOld]; hotspot.Known(old.Capacity) {
		return old.Capacity - old.Before, old.Capacity
	}
	return c.Heap.Capacity - c.Heap.Before, c.Heap.Capacity
}

func (f *facts) isFragmented(c, previous *hotspot.Collection) bool {
	free, capacity := freeBefore(c)
	switch f.run.Collector {
	case hotspot.G1:
		isForHumongous := c.Class.Humongous || previous.Class.Humongous ||
			f.Count(c.Span().Shift(-c.Length), isHumongous) > 0
		return isForHumongous && c.Heap.Before < 0.8*float32(f.limit)
	case hotspot.CMS:
		if c.Class.Failure == "" && previous.Class.Failure == "" {
			return false
		}
		// A young generation that survives whole would overflow the room even if that were in one piece.
		needed := max(c.Heap.After-(capacity-free), float32(f.young.promoted))
		isGrown := float64(capacity) > 0.75*f.oldRoom()
		return isGrown && free > 0.2*capacity && free > 2*needed
	}
	return false
}

func isHumongous(c *hotspot.Class) bool { return c.Humongous }

// fullGCsMatter is true of any Full GC of a concurrent collector. Serial and Parallel have no other way to clear the
// old generation, so theirs must cost something first.
func (f *facts) fullGCsMatter() bool {
	if f.full.Count == 0 || f.marksConcurrently() {
		return f.full.Count > 0
	}
	share := f.busy.share() * float64(f.full.Total) / float64(max(f.paused, 1))
	isCostly := f.full.Count >= 3 && share >= f.limits.Share(fullGCPercent)
	return isCostly || f.full.Longest > f.longStop()
}

// shortage lists the findings that follow when the heap runs out of room, but for those that are the cause.
func shortage(causes ...string) []string {
	symptoms := []string{
		idFullGC, idAllocationStall, idPromotionFailure, idEvacuationFailure, idOverhead, idEarlyPromotion, idImbalance,
	}
	return slices.DeleteFunc(symptoms, func(id string) bool { return slices.Contains(causes, id) })
}

// fullGC is the verdict where the heap is too small. Where there is another reason, that finding explains this one.
func fullGC(f *facts) *model.Finding {
	if !f.fullGCsMatter() {
		return nil
	}
	headline := fmt.Sprintf("%s stopped the program for %s", model.Counted(f.full.Count, "Full GC"), f.full.Total)
	finding := f.full.finding(idFullGC, headline)
	if f.full.Count >= 3 && (f.marksConcurrently() || f.share(f.full.Total) > 0.2) {
		finding.Severity = model.Critical
	}
	advice := ""
	switch f.reason {
	case noRoom:
		finding.Evidence = f.fullFor[noRoom].Worst.Span()
		finding.Headline += When(f.isCrowded(f.live.Bytes), ": "+f.crowding())
		finding.Explains = append(shortage(idFullGC, idAllocationStall), idLateMarking, idHumongous, idPauseTarget)
		advice = f.makeRoom(finding)
	case stillSmall:
		finding.Explains = []string{idPromotionFailure}
		advice = f.startLarger(finding)
	case oldGarbage:
		finding.Explains = []string{idPromotionFailure, idEarlyPromotion}
		if f.hasOneSpace() {
			advice = fmt.Sprintf("Only %s is live, so the heap has room. This policy collects all of it each time; ",
				size(f.live.Bytes)) + "-Xgcpolicy:gencon collects young objects apart, in shorter pauses."
			break
		}
		advice = "Only " + size(f.live.Bytes) + " is live: the old generation fills with objects that died after they " +
			"were promoted. "
		if f.share(f.full.Total) < f.limits.Share(fullGCPercent) {
			advice += "They are rare, and their length goes by the live data, so only a collector that works in " +
				"regions, such as " + either(f.run.OpenJ9, "the balanced policy", "G1") + ", avoids them."
		} else {
			advice += f.enlargeEden(finding)
		}
	}
	finding.Detail = sentences("A Full GC", either(f.run.OpenJ9, "collects", "compacts"),
		"the whole heap while every thread waits.",
		When(f.uses(hotspot.G1) && f.run.Predates(10), "Before JDK 10, G1 does it on one thread."), advice)
	return finding
}

// crowding sets the live set beside its room.
func (f *facts) crowding() string {
	if f.hasFixedGenerations() {
		return fmt.Sprintf("%s is live, in a heap of %s with %s for old objects",
			size(f.live.Bytes), size(f.limit), size(f.oldRoom()))
	}
	return fmt.Sprintf("%s is live in a heap of %s", size(f.live.Bytes), size(f.limit))
}

// makeRoom cures a heap that is too small for its live set, and returns the advice.
func (f *facts) makeRoom(finding *model.Finding) string {
	if f.hasFixedGenerations() && f.live.Bytes > 0 && f.live.Bytes < 0.36*f.limit && f.young.capacity > f.limit/2 {
		finding.Culprit = f.name(youngSize)
		return sentences("The heap is large enough, but the young generation takes", percent(f.young.capacity/f.limit),
			"of it and leaves live data no room.", f.cure(finding, sizes{f.limit, roundDown(f.limit / 3)}, f.limit))
	}
	finding.Culprit = f.name(maxHeap)
	plan, fits := f.largerHeap()
	if f.isConcurrent() {
		plan, fits = f.headroom()
	}
	switch {
	case f.live.Bytes == 0:
		return "The log does not tell how much was live, so it is not known whether the heap is too small."
	case !fits:
		return fmt.Sprintf("The machine's %s leave no room for a larger heap: keep less data alive, or add memory.",
			size(f.run.Memory))
	}
	return sentences("A collector needs a heap of three or four times the live data. Give it that, or keep less alive.",
		When(plan.heap == compressed, "Past 31 GiB, every reference takes twice the room."),
		When(plan.heap > 6*f.live.Bytes && !f.isConcurrent(), "The rest gives garbage time to die in eden."),
		f.cure(finding, plan, f.limit))
}

// startLarger cures a heap that pays for its growth with Full GCs, and returns the advice.
func (f *facts) startLarger(finding *model.Finding) string {
	finding.Culprit = f.name(initialHeap)
	limit := f.likelyLimit()
	plan, _ := f.largerEden(limit)
	plan = f.sizesOf(plan.heap, max(plan.young, roundDown(plan.heap/3)))
	if f.edenOf(plan) < f.young.usualEden {
		plan.young = 0 // the collector has found a better size by itself
	}
	return sentences("The heap starts at", size(f.initialCapacity()),
		"and is collected each time before it grows, though there is room for it to start larger.",
		f.cure(finding, plan, limit))
}

func fragmentation(f *facts) *model.Finding {
	failed := &f.fullFor[fragmented]
	if f.reason != fragmented {
		return nil
	}
	free, capacity := freeBefore(&failed.Worst)
	isG1 := f.uses(hotspot.G1)
	finding := f.full.finding(idFragmentation, fmt.Sprintf("%s is fragmented: %s took %s, though %s of its %s were free",
		either(isG1, "The heap", "The old generation"), f.countFull(fragmented), failed.Total,
		size(free), size(capacity)),
		"CMS never compacts, so small survivors cut the free room into pieces too small for a large object.",
		"A larger heap only puts this off. Move to G1, which compacts as it goes, or split or reuse the large arrays.")
	finding.Evidence = failed.Worst.Span()
	finding.Explains = append(shortage(), idHumongous, idLateMarking)
	if isG1 {
		finding.Culprit = "humongous objects"
		finding.Detail = sentences("A humongous object needs free regions side by side, and there were too few.",
			f.enlargeRegions(finding))
		return finding
	}
	closeup, err := f.ReadCloseup(failed.Worst.Index)
	if err == nil && closeup.LargestFreeChunk > 0 {
		finding.Culprit = "the largest free chunk, of " + size(closeup.LargestFreeChunk)
	} else {
		finding.Detail += When(f.run.Predates(9), " -XX:PrintFLSStatistics=1 logs the largest free chunk.")
	}
	return finding
}

func promotionFailure(f *facts) *model.Finding {
	failed := &f.unpromoted
	if failed.Count == 0 {
		return nil
	}
	finding := failed.finding(idPromotionFailure, fmt.Sprintf("%s found no room in the old generation, taking %s",
		model.Counted(failed.Count, "pause"), failed.Total), "Each ends in a Full GC.")
	switch {
	case f.reason == noRoom && f.isCrowded(f.live.Bytes):
		finding.Detail = sentences(finding.Detail, f.makeRoom(finding))
	case !f.marksConcurrently() && f.share(failed.Total) < f.limits.Share(fullGCPercent):
		finding.Severity = model.Info
		finding.Detail += " That is how this collector learns that the old generation is due, and it costs little here."
	}
	return finding
}

func evacuationFailure(f *facts) *model.Finding {
	failed := &f.unevacuated
	if failed.Count == 0 {
		return nil
	}
	pauses := model.Counted(failed.Count, "pause")
	if !slices.ContainsFunc(failed.kinds, func(c *hotspot.Class) bool { return !c.OnlyPinned }) {
		finding := failed.finding(idEvacuationFailure, pauses+" left pinned regions in place",
			"Native code held objects there in JNI critical sections.",
			"That is cheap unless it lasts; shorten those sections if the old generation fills.")
		finding.Severity, finding.Caused = model.Info, nil
		return finding
	}
	finding := failed.finding(idEvacuationFailure, fmt.Sprintf("%s failed to evacuate, taking %s", pauses,
		failed.Total))
	advice := "Much survived at once. A higher -XX:G1ReservePercent keeps more regions free for that."
	if f.isCrowded(f.live.Bytes) && !f.live.IsBound {
		finding.Explains = []string{idOverhead, idEarlyPromotion}
		advice = model.Capitalised(f.crowding()) + ". " + f.makeRoom(finding)
	} else if f.young.isFixed {
		advice += " A fixed young generation keeps G1 from shrinking eden in time."
	}
	finding.Detail = sentences(
		"G1 ran out of free regions to copy into, which makes a pause slow and leaves its garbage in place.", advice)
	return finding
}
