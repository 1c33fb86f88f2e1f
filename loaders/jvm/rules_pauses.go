package jvm

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"fermata/model"
)

// fullGC speaks of any Full GC of a concurrent collector. Serial and Parallel have no other way to clear the old
// generation, so theirs must cost something first.
func fullGC(q inquiry) *model.Finding {
	var s suspects
	causes := map[string]int{}
	for c := range q.where(q.r, isForcedFull) {
		s.add(c)
		causes[cmp.Or(c.class.Failure, c.class.Cause)]++
	}
	if s.count == 0 {
		return nil
	}
	run, share := q.runAt(s.worst.from), float64(s.total)/float64(q.elapsed())
	routine := run.collector != g1 && run.collector != cms && run.collector != shenandoah
	if routine && (s.count < 3 || q.elapsed() == 0 || share < q.share("full_gc_percent", 5)) {
		return nil
	}
	var named []string
	for _, cause := range slices.SortedFunc(maps.Keys(causes), func(a, b string) int { return cmp.Or(causes[b]-causes[a], cmp.Compare(a, b)) }) {
		if cause != "" && len(named) < 3 {
			named = append(named, cause+when(len(causes) > 1, fmt.Sprintf(" × %d", causes[cause])))
		}
	}
	headline := fmt.Sprintf("%s stopped the program for %s", model.Counted(s.count, "Full GC"), s.total) + when(len(named) > 0, " ("+strings.Join(named, ", ")+")")
	left, severity := float64(s.worst.heap.after/s.worst.heap.capacity), model.Warning
	if s.count >= 3 && !routine || q.elapsed() > 0 && s.count >= 3 && share > 0.2 {
		severity = model.Critical
	}
	advice := "The heap ran out before the collector had freed enough: " + run.largerHeap() + "."
	switch {
	case s.worst.class.metaspace:
		advice = "The longest was for metaspace, not for the heap: raise -XX:MetaspaceSize, and -XX:MaxMetaspaceSize if that is set."
	case left > 0.7:
		advice = fmt.Sprintf("The longest left the heap %s full, so live data hardly fits: %s, or keep less.", percent(left), run.largerHeap())
	}
	return s.finding("full-gc", severity, headline, "A Full GC compacts the whole heap while every thread waits.", advice,
		when(run.collector == g1 && run.legacy, "Before JDK 10, G1 does it on one thread."))
}

func explicitGC(q inquiry) *model.Finding {
	s := q.gather(func(c *class) bool { return c.Full && c.Cause == causeSystemGC })
	if s.count == 0 {
		return nil
	}
	run := q.runAt(s.worst.from)
	flag := "-XX:+ExplicitGCInvokesConcurrent turns such calls into concurrent cycles, and -XX:+DisableExplicitGC ignores them"
	if run.collector != g1 && run.collector != cms && run.collector != shenandoah {
		flag = "-XX:+DisableExplicitGC ignores such calls"
	}
	return s.finding("explicit-gc", model.Warning, fmt.Sprintf("System.gc() forced %s, taking %s", model.Counted(s.count, "Full GC"), s.total),
		"The program or a library asked for them; RMI does so every hour. Remove the call if you can.",
		flag+", although direct buffers rely on them to be freed.")
}

func evacuationFailure(q inquiry) *model.Finding {
	s := q.gather(func(c *class) bool { return c.Failure != "" })
	if s.count == 0 {
		return nil
	}
	run := q.runAt(s.worst.from)
	if !strings.HasPrefix(s.worst.class.Failure, failureEvacuation) {
		return s.finding("promotion-failure", model.Warning, fmt.Sprintf("%s found no room in the old generation, taking %s", model.Counted(s.count, "pause"), s.total),
			"Each ends in a Full GC. The old generation is too full or too fragmented for what survives:", run.largerHeap()+".")
	}
	if q.count(q.r, func(c *class) bool { return c.Failure == failureEvacuation+": pinned" }) == s.count {
		return s.finding("evacuation-failure", model.Info, fmt.Sprintf("%s left pinned regions in place", model.Counted(s.count, "pause")),
			"Native code held objects there in JNI critical sections. That is cheap unless it lasts; shorten those sections if the old generation fills.")
	}
	full := q.count(model.Range{From: s.first, To: q.r.To}, isForcedFull)
	severity := model.Warning
	if full > 0 {
		severity = model.Critical
	}
	return s.finding("evacuation-failure", severity,
		fmt.Sprintf("%s failed to evacuate", model.Counted(s.count, "pause"))+when(full > 0, ", and "+model.Counted(full, "Full GC")+" followed"),
		"G1 ran out of free regions to copy into, which makes a pause slow and leaves its garbage in place. Give it room:", run.largerHeap()+",",
		fmt.Sprintf("or raise -XX:G1ReservePercent from %g.", cmp.Or(run.flagValue("G1ReservePercent"), 10)),
		when(run.fixesYoungSize(), "Drop -Xmn and -XX:NewRatio, which keep G1 from shrinking eden."))
}

func humongousAllocation(q inquiry) *model.Finding {
	s := q.gather(func(c *class) bool { return c.humongous })
	if s.count < 3 {
		return nil
	}
	evacuations := q.count(q.r, func(c *class) bool { return c.evacuates() || c.Full })
	markings := q.count(q.r, func(c *class) bool { return c.startsMarking })
	humongousMarkings := q.count(q.r, func(c *class) bool { return c.startsMarking && c.humongous })
	least := q.share("humongous_percent", 10)
	if float64(s.count) < least*float64(evacuations) && (humongousMarkings < 3 || float64(humongousMarkings) < least*float64(markings)) {
		return nil
	}
	run := q.runAt(s.worst.from)
	size, advice := "half a region", "A larger -XX:G1HeapRegionSize makes them ordinary objects"
	if run.regionSize > 0 {
		size += " (" + bytesOf(run.regionSize/2).String() + ")"
	}
	largest := float64(32 << 20)
	if run.release() >= 18 {
		largest = 512 << 20
	}
	switch needed := math.Exp2(math.Floor(math.Log2(float64(run.humongous))) + 2); {
	case float64(run.regionSize) >= largest || needed > largest:
		advice = "No region size is large enough for them"
	case needed > float64(run.regionSize) && needed >= 2<<20:
		advice = fmt.Sprintf("The largest is %s, which -XX:G1HeapRegionSize=%.0fm makes an ordinary object", bytesOf(run.humongous), needed/(1<<20))
	}
	return s.finding("humongous", model.Warning,
		fmt.Sprintf("Humongous allocations forced %s", model.Counted(s.count, "pause"))+
			when(humongousMarkings > 0, fmt.Sprintf(", and started %s of %s", model.Count(humongousMarkings), model.Counted(markings, "marking cycle"))),
		"Objects over", size, "go straight to the old generation, in whole regions of their own.", advice+"; else split or reuse the large arrays.")
}

func metaspacePressure(q inquiry) *model.Finding {
	s := q.gather(func(c *class) bool { return c.metaspace })
	// Most programs pass the first few thresholds while they load their classes.
	if s.count == 0 || float64(s.count) < q.limit("metaspace_collections", 6) && q.count(q.r, func(c *class) bool { return c.metaspace && c.Full }) < 2 {
		return nil
	}
	run, used := q.runAt(s.worst.from), moments{}
	for c := range q.in(q.r) {
		if c.detail != nil {
			used.add(float64(c.detail.spaces[spaceMeta].before))
		}
	}
	return s.finding("metaspace", model.Warning, fmt.Sprintf("Metaspace filled up and forced %s, taking %s", model.Counted(s.count, "collection"), s.total),
		"The JVM collects each time that class metadata passes a threshold. Set -XX:MetaspaceSize above what the program needs"+
			when(used.count > 0, ", which reached "+model.Bytes(used.most).String())+".",
		when(run.flagValue("MaxMetaspaceSize") > 0, "-XX:MaxMetaspaceSize caps it at "+model.Bytes(run.flagValue("MaxMetaspaceSize")).String()+"."),
		"If it never stops growing, class loaders are leaking.")
}

// lateMarking looks for Full GCs that free much: the garbage was there, and the concurrent cycle had not got to it.
func lateMarking(q inquiry) *model.Finding {
	var s suspects
	var left moments
	all, most := 0, q.share("late_marking_live_percent", 60)
	for c := range q.where(q.r, func(c *class) bool { return isForcedFull(c) && !c.metaspace }) {
		if all++; float64(c.heap.after) <= most*float64(c.heap.before) {
			s.add(c)
			left.add(float64(c.heap.after / c.heap.before))
		}
	}
	if s.count < 2 || 2*s.count < all {
		return nil
	}
	var advice string
	switch run := q.runAt(s.worst.from); run.collector {
	case g1:
		advice = fmt.Sprintf("Lower -XX:InitiatingHeapOccupancyPercent from %g", cmp.Or(run.flagValue("InitiatingHeapOccupancyPercent"), 45)) +
			when(!run.legacy, ", with -XX:-G1UseAdaptiveIHOP so that it holds")
	case cms:
		advice = "Lower -XX:CMSInitiatingOccupancyFraction, with -XX:+UseCMSInitiatingOccupancyOnly"
	default:
		return nil
	}
	return s.finding("late-marking", model.Warning,
		fmt.Sprintf("Marking starts too late: %s found that only %s of the heap was live", model.Counted(s.count, "Full GC"), percent(left.mean())),
		"A concurrent cycle that had finished in time would have freed the rest without them.", advice+", or give marking more threads with -XX:ConcGCThreads.")
}
