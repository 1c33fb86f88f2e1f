package rules

import (
	"cmp"
	"fmt"
	"slices"

	"fermata/loaders/hotspot"
	"fermata/model"
)

var (
	heapGrowthPercent     = model.Threshold{Name: "heap_growth_percent", Default: 10}
	heapGrowthMillis      = model.Threshold{Name: "heap_growth_ms", Default: 10_000}
	promotionPercent      = model.Threshold{Name: "promotion_percent", Default: 30}
	allocationStallMillis = model.Threshold{Name: "allocation_stall_ms", Default: 10}
)

// heapGrowth looks, within each run, at the heap after the collections that reach the old generation. After a young
// pause it grows in any program, with garbage that nothing has looked at yet.
func heapGrowth(q query) *model.Finding {
	for i := range slices.Backward(q.Runs) {
		if r := q.r.Clip(q.RunRange(i)); r.Length() > 0 {
			// Only Full GCs leave no garbage behind, so they show growth that the others blur.
			q := query{q.View, r, q.limits}
			floors := q.floors()
			exact := slices.DeleteFunc(slices.Clone(floors), func(c hotspot.Collection) bool { return !c.Class.Full })
			if finding := cmp.Or(growthOf(q, &q.Runs[i], floors), growthOf(q, &q.Runs[i], exact)); finding != nil {
				return finding
			}
		}
	}
	return nil
}

// floors returns the collections after which the least garbage is left: the last of each series of mixed pauses, and
// those that cover the whole heap.
func (q query) floors() []hotspot.Collection {
	var floors []hotspot.Collection
	end := q.Search(q.r.To)
	for c := range q.Where(q.r, func(c *hotspot.Class) bool {
		return c.ReclaimsOld() && c.Name != "Minor Collection" && c.Cause != "Warmup"
	}) {
		if c.Class.Category != hotspot.CategoryMixed && c.Class.Category != hotspot.CategoryCleanup {
			if c.LeavesLiveData() {
				floors = append(floors, *c)
			}
			continue
		}
		next := c.Index + 1
		for next < end && q.ClassAt(next).Category == hotspot.CategoryOther {
			next++
		}
		switch {
		case next == end || q.ClassAt(next).Category != hotspot.CategoryYoung:
		case c.Class.Category == hotspot.CategoryMixed:
			floors = append(floors, *c)
		case q.ClassAt(next).Name != "Prepare Mixed" && !q.RunAt(c.From).Predates(9):
			floors = append(floors, q.Collection(next)) // marking has found nothing worth a mixed pause
		}
	}
	return slices.DeleteFunc(floors, func(c hotspot.Collection) bool { return !hotspot.Known(c.Heap.After) })
}

func growthOf(q query, run *hotspot.Run, floors []hotspot.Collection) *model.Finding {
	const stages, nearlyFull = 4, 0.75
	if len(floors) < stages {
		return nil
	}
	span := model.Range{From: floors[0].From, To: floors[len(floors)-1].Span().To}
	whole := q.r.Clip(run.Range)
	if span.Length() < whole.Length()/8 || span.To < whole.To-whole.Length()/3 {
		return nil
	}
	// Each stage is judged by its lower quartile, which one odd collection does not move.
	var levels []float64
	var capacity hotspot.Moments
	futile, settled := 0, hasSettled(floors, whole)
	for stage := range model.Time(stages) {
		var after []float32
		for len(floors) > 0 && (stage == stages-1 || floors[0].From < span.From+span.Length()/stages*(stage+1)) {
			capacity.Add(float64(floors[0].Heap.Capacity))
			if c := floors[0]; isForcedFull(c.Class) && c.Heap.After > 0.95*c.Heap.Before {
				futile++
			}
			after = append(after, floors[0].Heap.After)
			floors = floors[1:]
		}
		slices.Sort(after)
		if len(after) > 0 {
			levels = append(levels, float64(after[len(after)/4]))
		}
	}
	first, last := levels[0], levels[len(levels)-1]
	limit := max(run.HeapLimit, capacity.Most, last)
	room := max(capacity.Most, last)
	if len(levels) < stages-1 || last-first < q.limits.Share(heapGrowthPercent)*room {
		return nil
	}
	// G1 first looks at the old generation when that is half full, which a leak may reach late in the run.
	if last < limit*2/3 && span.Length() < whole.Length()/4 {
		return nil
	}
	if last < limit/2 && q.Timed && span.Length() < q.limits.Time(heapGrowthMillis) {
		return nil
	}
	if !keepsRising(levels, 0.02*limit, futile >= 3) || settled && futile < 3 && last <= nearlyFull*limit {
		return nil
	}
	finding := &model.Finding{
		Severity: model.Warning, Evidence: span, Track: "heap",
		Headline: fmt.Sprintf("What survives collection keeps growing, from %s to %s", model.Bytes(first), model.Bytes(last)),
		Detail: "This is how a leak looks, or a cache with no bound. " +
			"Take two class histograms some time apart (jcmd PID GC.class_histogram, " +
			"which runs a Full GC) and see what grows." + When(!run.HasFlag("HeapDumpOnOutOfMemoryError"),
			" -XX:+HeapDumpOnOutOfMemoryError keeps the evidence if it runs out."),
	}
	if last > nearlyFull*limit {
		// It is the cause of whatever else goes wrong from then on.
		finding.Severity = model.Critical
		finding.Cost = q.paused()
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
func hasSettled(floors []hotspot.Collection, whole model.Range) bool {
	var overall, late hotspot.Trend
	for _, c := range floors {
		overall.Add(c.From, float64(c.Heap.After))
		if c.From >= whole.To-whole.Length()/3 {
			late.Add(c.From, float64(c.Heap.After))
		}
	}
	return late.N >= 3 && late.Slope() < overall.Slope()/4
}

// earlyPromotion looks for much promotion that does not last.
func earlyPromotion(q query) *model.Finding {
	if q.Holds&hotspot.HoldsSpaces == 0 {
		return nil
	}
	var s matches
	var collected, promoted, largest float64
	for c := range q.In(q.r) {
		bytes := c.Promoted()
		if hotspot.Known(bytes) && hotspot.Known(c.Detail.Spaces[hotspot.SpaceEden].Before) {
			s.add(c)
			collected += float64(c.Detail.Spaces[hotspot.SpaceEden].Before)
			promoted += float64(bytes)
			largest = max(largest, float64(c.Detail.Spaces[hotspot.SpaceOld].After))
		}
	}
	// More than the old generation has ever held, several times over, cannot have lived long.
	if s.count < 10 || promoted < q.limits.Share(promotionPercent)*collected || promoted <= 3*largest {
		return nil
	}
	run := q.RunAt(s.worst.From)
	advice := "Raise -Xmn so that they have longer to die, and lower -XX:SurvivorRatio if the survivor space overflows."
	if run.Collector == hotspot.G1 {
		advice = "Give them longer to die with a larger young generation: " + When(run.FixesYoungSize(), "drop -Xmn, ") +
			largerHeap(run) + ", or raise -XX:MaxGCPauseMillis."
	}
	finding := s.finding(model.Warning,
		fmt.Sprintf("Young pauses promoted %s, which is %s of what they found in eden", model.Bytes(promoted),
			percent(min(promoted/collected, 1))),
		"Most of it died soon afterwards in the old generation, where it costs far more to collect.", advice)
	finding.Track = "promotion"
	finding.Cost = s.total / 2
	return finding
}

func allocationStalls(q query) *model.Finding {
	i, j := q.AllocationStalls.Starting(q.r)
	total := q.AllocationStalls.Sum(i, j)
	if i == j || total < q.limits.Time(allocationStallMillis) {
		return nil
	}
	worst := q.AllocationStalls.At(q.AllocationStalls.Longest(i, j))
	return &model.Finding{
		Severity: model.Warning, Evidence: worst.Range, Track: "stalls", Cost: total,
		Headline: fmt.Sprintf("Threads waited %s for free memory, in %s of up to %s", total,
			model.Counted(j-i, "stall"), worst.Length()),
		Detail: "The program allocates faster than ZGC frees, and these waits show in no pause figure. Give it headroom: " +
			largerHeap(q.RunAt(worst.From)) + ", or raise -XX:ConcGCThreads.",
	}
}
