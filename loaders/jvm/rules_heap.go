package jvm

import (
	"cmp"
	"fmt"
	"slices"

	"fermata/model"
)

// heapGrowth looks, within each run, at the heap after the collections that reach the old generation. After a young
// pause it grows in any program, with garbage that nothing has looked at yet.
func heapGrowth(q inquiry) *model.Finding {
	for i := range slices.Backward(q.runs) {
		if r := q.r.Clip(q.runRange(i)); r.Length() > 0 {
			// Only Full GCs leave no garbage behind, so they show growth that the others blur.
			q := inquiry{q.view, r, q.limits}
			floors := q.floors()
			exact := slices.DeleteFunc(slices.Clone(floors), func(c collection) bool { return !c.class.Full })
			if finding := cmp.Or(growthOf(q, &q.runs[i], floors), growthOf(q, &q.runs[i], exact)); finding != nil {
				return finding
			}
		}
	}
	return nil
}

// floors returns the collections after which the least garbage is left: the last of each series of mixed pauses, and
// those that cover the whole heap.
func (q inquiry) floors() []collection {
	var floors []collection
	end := q.search(q.r.To)
	for c := range q.where(q.r, func(c *class) bool { return c.reclaimsOld() && c.Name != "Minor Collection" && c.Cause != "Warmup" }) {
		if c.class.category != categoryMixed && c.class.category != categoryCleanup {
			if c.leavesLiveData() {
				floors = append(floors, *c)
			}
			continue
		}
		next := c.index + 1
		for next < end && q.classAt(next).category == categoryOther {
			next++
		}
		switch {
		case next == end || q.classAt(next).category != categoryYoung:
		case c.class.category == categoryMixed:
			floors = append(floors, *c)
		case q.classAt(next).Name != "Prepare Mixed" && !q.runAt(c.from).legacy:
			floors = append(floors, q.collection(next)) // marking has found nothing worth a mixed pause
		}
	}
	return slices.DeleteFunc(floors, func(c collection) bool { return !known(c.heap.after) })
}

func growthOf(q inquiry, run *run, floors []collection) *model.Finding {
	const stages, nearlyFull = 4, 0.75
	if len(floors) < stages {
		return nil
	}
	span, whole := model.Range{From: floors[0].from, To: floors[len(floors)-1].span().To}, q.r.Clip(run.Range)
	if span.Length() < whole.Length()/8 || span.To < whole.To-whole.Length()/3 {
		return nil
	}
	// Each stage is judged by its lower quartile, which one odd collection does not move.
	var levels []float64
	var capacity moments
	futile, settled := 0, hasSettled(floors, whole)
	for stage := range model.Time(stages) {
		var after []float32
		for len(floors) > 0 && (stage == stages-1 || floors[0].from < span.From+span.Length()/stages*(stage+1)) {
			capacity.add(float64(floors[0].heap.capacity))
			if c := floors[0]; isForcedFull(c.class) && c.heap.after > 0.95*c.heap.before {
				futile++
			}
			after, floors = append(after, floors[0].heap.after), floors[1:]
		}
		if slices.Sort(after); len(after) > 0 {
			levels = append(levels, float64(after[len(after)/4]))
		}
	}
	first, last := levels[0], levels[len(levels)-1]
	limit := max(run.heapLimit, capacity.most, last)
	room := max(capacity.most, last)
	if len(levels) < stages-1 || last-first < q.share("heap_growth_percent", 10)*room {
		return nil
	}
	// G1 first looks at the old generation when that is half full, which a leak may reach late in the run.
	if last < limit*2/3 && span.Length() < whole.Length()/4 {
		return nil
	}
	if last < limit/2 && q.timed && span.Length() < q.length("heap_growth_ms", 10_000) {
		return nil
	}
	if !keepsRising(levels, 0.02*limit, futile >= 3) || settled && futile < 3 && last <= nearlyFull*limit {
		return nil
	}
	finding := &model.Finding{
		ID: "heap-growth", Severity: model.Warning, Evidence: span, Track: "heap",
		Headline: fmt.Sprintf("What survives collection keeps growing, from %s to %s", model.Bytes(first), model.Bytes(last)),
		Detail: "This is how a leak looks, or a cache with no bound. Take two class histograms some time apart (jcmd PID GC.class_histogram, " +
			"which runs a Full GC) and see what grows." + when(!run.hasFlag("HeapDumpOnOutOfMemoryError"), " -XX:+HeapDumpOnOutOfMemoryError keeps the evidence if it runs out."),
	}
	if last > nearlyFull*limit {
		// It is the cause of whatever else goes wrong from then on.
		finding.Severity, finding.Cost = model.Critical, q.paused()
		finding.Headline += ", near the heap's " + model.Bytes(limit).String()
	}
	return finding
}

// keepsRising tells a leak from a program that warms up and levels off, or that takes one step up. A leak only levels
// off when the heap is full.
func keepsRising(levels []float64, noise float64, full bool) bool {
	last := len(levels) - 1
	rises, fair := 0, (levels[last]-levels[0])/10
	for i := range last {
		if step := levels[i+1] - levels[i]; step < -noise {
			return false
		} else if step >= fair {
			rises++
		}
	}
	return full || rises >= 2 && levels[last]-levels[last-1] >= fair
}

// hasSettled reports whether growth has all but stopped in the last third, as when a cache has filled. The stages
// miss that if it filled late.
func hasSettled(floors []collection, whole model.Range) bool {
	var overall, late trend
	for _, c := range floors {
		if overall.add(c.from, float64(c.heap.after)); c.from >= whole.To-whole.Length()/3 {
			late.add(c.from, float64(c.heap.after))
		}
	}
	return late.n >= 3 && late.slope() < overall.slope()/4
}

// earlyPromotion looks for much promotion that does not last.
func earlyPromotion(q inquiry) *model.Finding {
	if q.holds&holdsSpaces == 0 {
		return nil
	}
	var s suspects
	var collected, promoted, largest float64
	for c := range q.in(q.r) {
		if bytes := c.promoted(); known(bytes) && known(c.detail.spaces[spaceEden].before) {
			s.add(c)
			collected, promoted = collected+float64(c.detail.spaces[spaceEden].before), promoted+float64(bytes)
			largest = max(largest, float64(c.detail.spaces[spaceOld].after))
		}
	}
	// More than the old generation has ever held, several times over, cannot have lived long.
	if s.count < 10 || promoted < q.share("promotion_percent", 30)*collected || promoted <= 3*largest {
		return nil
	}
	run := q.runAt(s.worst.from)
	advice := "Raise -Xmn so that they have longer to die, and lower -XX:SurvivorRatio if the survivor space overflows."
	if run.collector == g1 {
		advice = "Give them longer to die with a larger young generation: " + when(run.fixesYoungSize(), "drop -Xmn, ") +
			run.largerHeap() + ", or raise -XX:MaxGCPauseMillis."
	}
	finding := s.finding("early-promotion", model.Warning,
		fmt.Sprintf("Young pauses promoted %s, which is %s of what they found in eden", model.Bytes(promoted), percent(min(promoted/collected, 1))),
		"Most of it died soon afterwards in the old generation, where it costs far more to collect.", advice)
	finding.Track, finding.Cost = "promotion", s.total/2
	return finding
}

func allocationStalls(q inquiry) *model.Finding {
	i, j := q.allocationStalls.Starting(q.r)
	total := q.allocationStalls.Sum(i, j)
	if i == j || total < q.length("allocation_stall_ms", 10) {
		return nil
	}
	worst := q.allocationStalls.At(q.allocationStalls.Longest(i, j))
	return &model.Finding{
		ID: "allocation-stall", Severity: model.Warning, Evidence: worst.Range, Track: "stalls", Cost: total,
		Headline: fmt.Sprintf("Threads waited %s for free memory, in %s of up to %s", total, model.Counted(j-i, "stall"), worst.Length()),
		Detail: "The program allocates faster than ZGC frees, and these waits show in no pause figure. Give it headroom: " +
			q.runAt(worst.From).largerHeap() + ", or raise -XX:ConcGCThreads.",
	}
}
