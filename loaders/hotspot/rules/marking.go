package rules

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"fermata/loaders/hotspot"
	"fermata/model"
)

var (
	lateMarkingLivePercent = model.Threshold{Name: "late_marking_live_percent", Default: 60}
	humongousPercent       = model.Threshold{Name: "humongous_percent", Default: 10}
)

// streak is marking cycles that follow one another at once, and free next to nothing.
type streak struct {
	model.Range
	cycles int
	level  float64 // the heap in use at the last
}

// levelAt is the heap after the last evacuation up to collection i, since the pauses of a cycle leave eden as it is.
func (f *facts) levelAt(i int) float64 {
	const reach = 64
	for k := i; k >= max(f.first, i-reach); k-- {
		if class := f.ClassAt(k); class.Evacuates() || class.Full {
			return float64(f.Collection(k).Heap.After)
		}
	}
	return float64(f.Collection(i).Heap.After)
}

// measureMarking gives the median heap in use when a cycle of G1 or CMS begins, and the longest futile streak. The
// median leaves out cycles that had to wait for the one before, since no threshold would have started them earlier.
func (f *facts) measureMarking() (start float64, futile streak) {
	const mostCycles = 4096 // the latest
	var starts []float64
	var current streak
	previous, skipped := -1, f.markings-mostCycles
	for c := range f.Where(f.r, func(c *hotspot.Class) bool { return c.StartsMarking }) {
		skipped--
		if skipped >= 0 || c.Class.Requested || c.Class.Metaspace || c.Class.Humongous || c.Class.Periodic {
			previous = -1
			continue
		}
		level := f.levelAt(c.Index)
		if previous < 0 || !f.fellBehind(previous, c.Index) {
			starts = append(starts, level)
		}
		if previous < 0 || !f.wasFutile(previous, c.Index) {
			current = streak{Range: c.Span()}
		}
		current.To, current.level = c.From, level
		current.cycles++
		if current.cycles > futile.cycles {
			futile = current
		}
		previous = c.Index
	}
	return quantile(starts, 0.5), futile
}

// soon is the most young pauses that lie between two cycles if the second begins as soon as it can.
const soon = 3

// fellBehind reports whether the cycle that began at one collection left the heap much fuller than it found it, and
// another began as soon as it could.
func (f *facts) fellBehind(start, next int) bool {
	last := next - 1
	for last > start && last >= next-soon && f.ClassAt(last).Category == hotspot.CategoryYoung {
		last--
	}
	class := f.ClassAt(last)
	followed := class.Category != hotspot.CategoryYoung && !class.Full
	return followed && f.levelAt(next)-f.levelAt(start) > 0.15*f.oldRoom()
}

// wasFutile reports whether the cycle that began at one collection freed little, and another began as soon as it could.
func (f *facts) wasFutile(start, next int) bool {
	since := 0
	for i := next - 1; i > start && f.ClassAt(i).Evacuates() && since <= soon; i-- {
		since++
	}
	lowest := min(f.levelAt(next-1), f.levelAt(next), f.levelAt(next-1-since/2))
	isFull := slices.ContainsFunc([]int{next - 1 - since, next - 1},
		func(i int) bool { return f.ClassAt(max(i, start)).Full })
	return since <= soon && !isFull && f.levelAt(start)-lowest < 0.03*f.oldRoom()
}

func lateMarking(f *facts) *model.Finding {
	if !f.uses(hotspot.G1, hotspot.CMS) || f.limit == 0 {
		return nil
	}
	start, futile := f.measureMarking()
	hasFailed := f.reason == markedLate
	onlyEvacuation := f.full.Count == 0 && f.unevacuated.Count > 0 && !f.isCrowded(f.live.Bytes) &&
		start > 0.75*f.limit
	const leastFutile = 8
	switch {
	case futile.cycles >= leastFutile && (!hasFailed || futile.cycles >= 10*f.full.Count):
		return f.futileMarking(futile)
	case hasFailed:
		late := &f.fullFor[markedLate]
		finding := f.full.finding(idLateMarking,
			fmt.Sprintf("too late: %s took %s, though only %s of %s was live",
				f.countFull(markedLate), late.Total, size(late.Worst.Heap.After), size(late.Worst.Heap.Before)))
		finding.Evidence = late.Worst.Span()
		return f.markEarlier(finding, start)
	case onlyEvacuation:
		return f.markEarlier(f.unevacuated.finding(idLateMarking,
			fmt.Sprintf("too late, with %s of the heap in use", percent(start/f.limit))), start)
	}
	return nil
}

// markEarlier puts the start of marking a little above the live set: any lower, and cycles would never stop.
// It puts what is too late in front of the headline.
func (f *facts) markEarlier(finding *model.Finding, start float64) *model.Finding {
	finding.Explains = shortage()
	finding.Culprit = f.name(markingStart)
	room := f.oldRoom()
	live := f.live.Bytes / room
	if late := &f.fullFor[markedLate]; late.Count > 0 {
		live = min(live, float64(late.Worst.Heap.After)/room)
	}
	wanted := min(max(math.Ceil((live+0.12)*20)/20, 0.3), 0.75)
	const missed = "A concurrent cycle that had ended in time would have freed the rest."
	preclean := f.shorterPreclean(wanted)
	told := cmp.Or(f.run.FlagValue("CMSInitiatingOccupancyFraction"), f.run.FlagValue("InitiatingHeapOccupancyPercent"))
	if told == 0 && start == 0 && f.uses(hotspot.G1) && f.run.Predates(9) {
		told = 45 // which it does not adapt
	}
	if told > 0 && (start == 0 || told < 100*wanted) {
		start = told / 100 * room
	}
	// A few failures among many cycles that start in fair time do not account for what the young pauses cost.
	if start < 0.75*room && 4*(f.full.Total+f.unevacuated.Total) < f.paused && f.full.Count < f.markings/4 {
		finding.Explains = shortage(idOverhead)
	}
	// A cycle must end before the program fills what is free at its start. Unless that grows by half, it still will not.
	const leastGain = 1.5
	if start > 0 && 1-wanted < leastGain*(1-start/room) {
		finding.Culprit = "-XX:ConcGCThreads"
		finding.Headline = "Marking ends " + finding.Headline
		finding.Detail = sentences(missed, fmt.Sprintf("Cycles already start with %s of the room in use,",
			percent(start/room)),
			"so the program fills the rest faster than they run. Raise -XX:ConcGCThreads if CPUs are idle, give it a "+
				"larger heap, or promote less.",
			When(preclean != nil, "CMS also waits up to five seconds in each cycle, which the flag cuts short."))
		finding.Flags = preclean
		return finding
	}
	finding.Headline = "Marking starts " + finding.Headline
	finding.Detail = sentences(missed,
		When(start > 0, fmt.Sprintf("Cycles start with %s of the room in use.", percent(min(start/room, 1)))))
	if f.hasOverhead() && 4*(f.full.Total+f.unevacuated.Total) < f.paused {
		finding.Detail += " Most of the pause time is in ordinary young pauses, which this does not change."
	}
	f.startMarkingAt(finding, wanted, live)
	finding.Flags = append(finding.Flags, preclean...)
	return finding
}

// shorterPreclean keeps CMS from idling away, in its abortable preclean, the time until the old generation is full.
func (f *facts) shorterPreclean(start float64) []string {
	rate := f.young.promoted * float64(f.young.count) / (f.busy.length - f.busy.paused).Seconds()
	millis := 1000 * (1 - start) * f.oldRoom() / rate / 20
	if f.elapsed == 0 || rate <= 0 || millis >= cmp.Or(f.run.FlagValue("CMSMaxAbortablePrecleanTime"), 5000)/4 {
		return nil
	}
	return f.flag(precleanTime, strconv.Itoa(max(int(millis)/10*10, 10)))
}

// startMarkingAt advises a threshold. Both it and the live set are shares of the room for old objects.
func (f *facts) startMarkingAt(finding *model.Finding, start, live float64) {
	finding.Flags = f.flag(markingStart, strconv.Itoa(int(math.Round(100*start))))
	if finding.Flags != nil {
		finding.Flags = append(finding.Flags, f.flag(fixedMarkingStart, "")...)
		finding.Expected = f.forecastMarking(start*f.oldRoom(), live*f.oldRoom())
	}
}

func (f *facts) futileMarking(s streak) *model.Finding {
	level := min(s.level/f.oldRoom(), 1)
	finding := &model.Finding{
		ID: idLateMarking, Severity: model.Warning, Evidence: s.Range, Track: "heap", Culprit: f.name(markingStart),
		Headline: fmt.Sprintf("%s ran back to back%s and freed next to nothing, with the old generation %s full",
			model.Counted(s.cycles, "marking cycle"), When(f.Timed, " for "+s.Length().String()), percent(level)),
		Detail: "Each takes CPU from the program, and pauses it twice.",
	}
	for c := range f.Where(s.Range, func(c *hotspot.Class) bool { return !c.Evacuates() }) {
		finding.Cost += c.Length
	}
	paused := finding.Cost
	marking := paused + f.Concurrent[0].Covered(s.Range)
	if s.Length() > 10*model.Minute && 2*marking > s.Length() {
		finding.Severity, finding.Cost = model.Critical, marking
	}
	switch {
	case f.reason == markedLate:
		finding.Explains, finding.Culprit = shortage(), ""
		finding.Detail = sentences(finding.Detail, fmt.Sprintf(
			"A Full GC then left only %s, so the heap is large enough: something holds garbage that these "+
				"cycles do not clear.",
			size(f.fullFor[markedLate].Worst.Heap.After)), "Look for soft references, finalizers and class loaders",
			"in a heap dump taken without a collection (jmap -dump:format=b,file=FILE PID).")
	case level > 0.75:
		finding.Explains = shortage()
		finding.Detail = sentences(finding.Detail, f.makeRoom(finding))
	default:
		finding.Explains = f.overheadOf(paused)
		finding.Detail += " More is live than the threshold at which marking starts, so raise that."
		f.startMarkingAt(finding, min(math.Ceil((level+0.2)*20)/20, 0.85), level)
		// By default this happens to any heap that is half full, and is of little concern unless the cycles are long.
		if level > 0.4 && f.share(marking) < 0.25 {
			finding.Severity, finding.Explains = model.Info, nil
			return finding
		}
	}
	finding.Explains = append(finding.Explains, idLongMarking)
	return finding
}

func humongousAllocation(f *facts) *model.Finding {
	forced := &f.humongous
	if forced.Count < 3 {
		return nil
	}
	markings := f.Count(f.r, func(c *hotspot.Class) bool { return c.StartsMarking && c.Humongous })
	least := f.limits.Share(humongousPercent)
	isCommon := float64(forced.Count) >= least*float64(forced.Count+f.young.count)
	if !isCommon && (markings < 3 || float64(markings) < least*float64(f.markings)) {
		return nil
	}
	finding := forced.finding(idHumongous,
		fmt.Sprintf("Humongous allocations forced %s", model.Counted(forced.Count, "pause"))+When(markings > 0,
			fmt.Sprintf(", and started %s of %s", model.Count(markings), model.Counted(f.markings, "marking cycle"))))
	finding.Evidence = forced.span
	finding.Culprit = "objects over half a region" + When(f.run.RegionSize > 0, " ("+size(f.run.RegionSize/2)+")")
	finding.Detail = sentences("Such objects go straight to the old generation, in whole regions of their own.",
		f.enlargeRegions(finding))
	if !isCommon && f.full.Count+f.unevacuated.Count == 0 && f.share(forced.Total) < 0.01 {
		finding.Severity, finding.Caused = model.Info, nil
	}
	if forced.Count > f.young.count {
		finding.Explains = []string{idOverhead, idEarlyPromotion, idEvacuationFailure, idLateMarking}
	}
	return finding
}

// enlargeRegions advises regions in which the humongous objects are ordinary ones, and returns the advice.
func (f *facts) enlargeRegions(finding *model.Finding) string {
	const split = "split or reuse the large arrays."
	const fewestRegions = 32
	region := float64(f.run.RegionSize)
	largest := float64(32 * mebibyte)
	if f.run.Release() >= 18 {
		largest = 512 * mebibyte
	}
	largest = min(largest, math.Exp2(math.Floor(math.Log2(f.limit/fewestRegions))))
	if f.run.LargestHumongous == 0 {
		if region == 0 || region >= largest {
			return "Find them in a heap dump, and " + split
		}
		finding.Flags = f.flag(regionSize, inFlag(min(largest, 8*region, max(32*mebibyte, 2*region))))
		return "The log does not give their size, so larger regions may not be enough; then " + split
	}
	needed := math.Exp2(math.Floor(math.Log2(float64(f.run.LargestHumongous))) + 2)
	if needed > largest || needed <= region {
		return fmt.Sprintf("The largest is %s, which no region in this heap is large enough for: %s",
			size(f.run.LargestHumongous), split)
	}
	finding.Flags = f.flag(regionSize, inFlag(needed))
	return fmt.Sprintf("The largest is %s. Larger regions make it an ordinary object; else %s",
		size(f.run.LargestHumongous), split)
}
