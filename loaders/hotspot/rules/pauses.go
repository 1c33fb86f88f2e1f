package rules

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"fermata/loaders/hotspot"
	"fermata/model"
)

var (
	fullGCPercent          = model.Threshold{Name: "full_gc_percent", Default: 5}
	humongousPercent       = model.Threshold{Name: "humongous_percent", Default: 10}
	metaspaceCollections   = model.Threshold{Name: "metaspace_collections", Default: 6}
	lateMarkingLivePercent = model.Threshold{Name: "late_marking_live_percent", Default: 60}
)

// fullGC speaks of any Full GC of a concurrent collector. Serial and Parallel have no other way to clear the old
// generation, so theirs must cost something first.
func fullGC(q query) *model.Finding {
	var s matches
	causes := map[string]int{}
	for c := range q.Where(q.r, isForcedFull) {
		s.add(c)
		causes[cmp.Or(c.Class.Failure, c.Class.Cause)]++
	}
	if s.count == 0 {
		return nil
	}
	run := q.RunAt(s.worst.From)
	share := float64(s.total) / float64(q.elapsed())
	routine := run.Collector != hotspot.G1 && run.Collector != hotspot.CMS && run.Collector != hotspot.Shenandoah
	if routine && (s.count < 3 || q.elapsed() == 0 || share < q.limits.Share(fullGCPercent)) {
		return nil
	}
	var named []string
	for _, cause := range slices.SortedFunc(maps.Keys(causes),
		func(a, b string) int { return cmp.Or(causes[b]-causes[a], cmp.Compare(a, b)) }) {
		if cause != "" && len(named) < 3 {
			named = append(named, cause+When(len(causes) > 1, fmt.Sprintf(" × %d", causes[cause])))
		}
	}
	headline := fmt.Sprintf("%s stopped the program for %s", model.Counted(s.count, "Full GC"), s.total) +
		When(len(named) > 0, " ("+strings.Join(named, ", ")+")")
	left := float64(s.worst.Heap.After / s.worst.Heap.Capacity)
	severity := model.Warning
	if s.count >= 3 && !routine || q.elapsed() > 0 && s.count >= 3 && share > 0.2 {
		severity = model.Critical
	}
	advice := "The heap ran out before the collector had freed enough: " + largerHeap(run) + "."
	switch {
	case s.worst.Class.Metaspace:
		advice = "The longest was for metaspace, not for the heap: raise -XX:MetaspaceSize, and -XX:MaxMetaspaceSize if that is set."
	case left > 0.7:
		advice = fmt.Sprintf("The longest left the heap %s full, so live data hardly fits: %s, or keep less.",
			percent(left), largerHeap(run))
	}
	return s.finding(severity, headline, "A Full GC compacts the whole heap while every thread waits.", advice,
		When(run.Collector == hotspot.G1 && run.Predates(9), "Before JDK 10, G1 does it on one thread."))
}

func explicitGC(q query) *model.Finding {
	s := q.gather(func(c *hotspot.Class) bool { return c.Full && c.Cause == hotspot.CauseSystemGC })
	if s.count == 0 {
		return nil
	}
	run := q.RunAt(s.worst.From)
	flag := "-XX:+ExplicitGCInvokesConcurrent turns such calls into concurrent cycles, and -XX:+DisableExplicitGC ignores them"
	if run.Collector != hotspot.G1 && run.Collector != hotspot.CMS && run.Collector != hotspot.Shenandoah {
		flag = "-XX:+DisableExplicitGC ignores such calls"
	}
	return s.finding(model.Warning,
		fmt.Sprintf("System.gc() forced %s, taking %s", model.Counted(s.count, "Full GC"), s.total),
		"The program or a library asked for them; RMI does so every hour. Remove the call if you can.",
		flag+", although direct buffers rely on them to be freed.")
}

func promotionFailure(q query) *model.Finding {
	s := q.gather(func(c *hotspot.Class) bool { return c.Failure != "" })
	if s.count == 0 || strings.HasPrefix(s.worst.Class.Failure, hotspot.FailureEvacuation) {
		return nil
	}
	run := q.RunAt(s.worst.From)
	return s.finding(model.Warning, fmt.Sprintf("%s found no room in the old generation, taking %s",
		model.Counted(s.count, "pause"), s.total),
		"Each ends in a Full GC. The old generation is too full or too fragmented for what survives:", largerHeap(run)+".")
}

func evacuationFailure(q query) *model.Finding {
	s := q.gather(func(c *hotspot.Class) bool { return c.Failure != "" })
	if s.count == 0 {
		return nil
	}
	run := q.RunAt(s.worst.From)
	if !strings.HasPrefix(s.worst.Class.Failure, hotspot.FailureEvacuation) {
		return nil
	}
	if q.Count(q.r, func(c *hotspot.Class) bool { return c.Failure == hotspot.FailureEvacuation+": pinned" }) == s.count {
		return s.finding(model.Info, fmt.Sprintf("%s left pinned regions in place", model.Counted(s.count, "pause")),
			"Native code held objects there in JNI critical sections. "+
				"That is cheap unless it lasts; shorten those sections if the old generation fills.")
	}
	full := q.Count(model.Range{From: s.first, To: q.r.To}, isForcedFull)
	severity := model.Warning
	if full > 0 {
		severity = model.Critical
	}
	return s.finding(severity,
		fmt.Sprintf("%s failed to evacuate", model.Counted(s.count, "pause"))+When(full > 0,
			", and "+model.Counted(full, "Full GC")+" followed"),
		"G1 ran out of free regions to copy into, which makes a pause slow and leaves its garbage in place. Give it room:",
		largerHeap(run)+",",
		fmt.Sprintf("or raise -XX:G1ReservePercent from %g.", cmp.Or(run.FlagValue("G1ReservePercent"), 10)),
		When(run.FixesYoungSize(), "Drop -Xmn and -XX:NewRatio, which keep G1 from shrinking eden."))
}

func humongousAllocation(q query) *model.Finding {
	s := q.gather(func(c *hotspot.Class) bool { return c.Humongous })
	if s.count < 3 {
		return nil
	}
	evacuations := q.Count(q.r, func(c *hotspot.Class) bool { return c.Evacuates() || c.Full })
	markings := q.Count(q.r, func(c *hotspot.Class) bool { return c.StartsMarking })
	humongousMarkings := q.Count(q.r, func(c *hotspot.Class) bool { return c.StartsMarking && c.Humongous })
	least := q.limits.Share(humongousPercent)
	if float64(s.count) < least*float64(evacuations) &&
		(humongousMarkings < 3 || float64(humongousMarkings) < least*float64(markings)) {
		return nil
	}
	run := q.RunAt(s.worst.From)
	size := "half a region"
	advice := "A larger -XX:G1HeapRegionSize makes them ordinary objects"
	if run.RegionSize > 0 {
		size += " (" + hotspot.BytesOf(run.RegionSize/2).String() + ")"
	}
	largest := float64(32 << 20)
	if run.Release() >= 18 {
		largest = 512 << 20
	}
	switch needed := math.Exp2(math.Floor(math.Log2(float64(run.LargestHumongous))) + 2); {
	case float64(run.RegionSize) >= largest || needed > largest:
		advice = "No region size is large enough for them"
	case needed > float64(run.RegionSize) && needed >= 2<<20:
		advice = fmt.Sprintf("The largest is %s, which -XX:G1HeapRegionSize=%.0fm makes an ordinary object",
			hotspot.BytesOf(run.LargestHumongous), needed/(1<<20))
	}
	return s.finding(model.Warning,
		fmt.Sprintf("Humongous allocations forced %s", model.Counted(s.count, "pause"))+
			When(humongousMarkings > 0, fmt.Sprintf(", and started %s of %s", model.Count(humongousMarkings),
				model.Counted(markings, "marking cycle"))),
		"Objects over", size, "go straight to the old generation, in whole regions of their own.",
		advice+"; else split or reuse the large arrays.")
}

func metaspacePressure(q query) *model.Finding {
	s := q.gather(func(c *hotspot.Class) bool { return c.Metaspace })
	// Most programs pass the first few thresholds while they load their classes.
	if s.count == 0 || float64(s.count) < q.limits.Of(metaspaceCollections) &&
		q.Count(q.r, func(c *hotspot.Class) bool { return c.Metaspace && c.Full }) < 2 {
		return nil
	}
	run, used := q.RunAt(s.worst.From), hotspot.Moments{}
	for c := range q.In(q.r) {
		if c.Detail != nil {
			used.Add(float64(c.Detail.Spaces[hotspot.SpaceMeta].Before))
		}
	}
	return s.finding(model.Warning, fmt.Sprintf("Metaspace filled up and forced %s, taking %s",
		model.Counted(s.count, "collection"), s.total),
		"The JVM collects each time that class metadata passes a threshold. Set -XX:MetaspaceSize above what the program needs"+
			When(used.Count > 0, ", which reached "+model.Bytes(used.Most).String())+".",
		When(run.FlagValue("MaxMetaspaceSize") > 0,
			"-XX:MaxMetaspaceSize caps it at "+model.Bytes(run.FlagValue("MaxMetaspaceSize")).String()+"."),
		"If it never stops growing, class loaders are leaking.")
}

// lateMarking looks for Full GCs that free much: the garbage was there, and the concurrent cycle had not got to it.
func lateMarking(q query) *model.Finding {
	var s matches
	var left hotspot.Moments
	all, most := 0, q.limits.Share(lateMarkingLivePercent)
	for c := range q.Where(q.r, func(c *hotspot.Class) bool { return isForcedFull(c) && !c.Metaspace }) {
		all++
		if float64(c.Heap.After) <= most*float64(c.Heap.Before) {
			s.add(c)
			left.Add(float64(c.Heap.After / c.Heap.Before))
		}
	}
	if s.count < 2 || 2*s.count < all {
		return nil
	}
	var advice string
	switch run := q.RunAt(s.worst.From); run.Collector {
	case hotspot.G1:
		advice = fmt.Sprintf("Lower -XX:InitiatingHeapOccupancyPercent from %g",
			cmp.Or(run.FlagValue("InitiatingHeapOccupancyPercent"), 45)) +
			When(!run.Predates(9), ", with -XX:-G1UseAdaptiveIHOP so that it holds")
	case hotspot.CMS:
		advice = "Lower -XX:CMSInitiatingOccupancyFraction, with -XX:+UseCMSInitiatingOccupancyOnly"
	default:
		return nil
	}
	return s.finding(model.Warning,
		fmt.Sprintf("Marking starts too late: %s found that only %s of the heap was live",
			model.Counted(s.count, "Full GC"), percent(left.Mean())),
		"A concurrent cycle that had finished in time would have freed the rest without them.",
		advice+", or give marking more threads with -XX:ConcGCThreads.")
}
