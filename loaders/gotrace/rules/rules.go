// Package rules has the findings about Go's collector and its queue of goroutines.
package rules

import (
	"context"
	"fmt"
	"slices"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/profile"
	"fermata/model/sched"
)

var (
	gcOverhead = model.Threshold{Name: "gc_overhead_percent", Default: 20}
	explicitGC = model.Threshold{Name: "explicit_gc_percent", Default: 10}
	heapGrowth = model.Threshold{Name: "heap_growth_mib", Default: 16}
	queueShare = model.Threshold{Name: "run_queue_percent", Default: 25}
)

const (
	mib = 1 << 20
	// leastCost is what a problem must take before it is told, however short the trace.
	leastCost = 10 * model.Millisecond
)

// Rules lists the rules.
func (f *Facts) Rules() []model.Rule {
	rule := func(id string, limit model.Threshold, find func(model.Range, float64) *model.Finding) model.Rule {
		check := func(_ context.Context, r model.Range, limits model.Thresholds) ([]model.Finding, error) {
			finding := find(r.Clip(f.Trace.Extent()), limits.Of(limit))
			if finding == nil || finding.Cost > 0 && finding.Cost < leastCost {
				return nil, nil
			}
			finding.ID = id
			return []model.Finding{*finding}, nil
		}
		return model.Rule{ID: id, Thresholds: []model.Threshold{limit}, Check: check}
	}
	return []model.Rule{
		rule("gc-overhead", gcOverhead, f.findOverhead),
		rule("explicit-gc", explicitGC, f.findExplicit),
		rule("heap-growth", heapGrowth, f.findGrowth),
		rule("hog", queueShare, f.findQueue),
	}
}

// gcCost is what the collector took from the Ps in a stretch. What it does in their spare time costs nothing.
type gcCost struct {
	collecting model.Time // workers, assists, and pauses counted for one P
	running    model.Time
}

func (f *Facts) costIn(r model.Range) gcCost {
	cost := gcCost{collecting: f.Trace.Pauses.Covered(r)}
	for _, lane := range f.Lanes {
		totals := lane.Totals(r)
		cost.collecting += totals[Collecting-1] + totals[Assisting-1]
		cost.running += totals[Running-1]
	}
	return cost
}

func (c gcCost) share() float64 {
	return float64(c.collecting) / float64(max(c.collecting+c.running, 1))
}

// cyclesIn returns the cycles that start in r, but for those that the program asked for.
func (f *Facts) cyclesIn(r model.Range) (automatic []Cycle, all int) {
	first, end := f.Marking.Starting(r)
	for _, c := range f.Cycles.Between(first, end) {
		if !c.Explicit {
			automatic = append(automatic, c)
		}
	}
	return automatic, end - first
}

// findOverhead looks at the stretch in which marking was on for the longest.
func (f *Facts) findOverhead(r model.Range, percent float64) *model.Finding {
	const fewestCycles, shortest, tolerableMarking = 5, 100 * model.Millisecond, 0.1
	worst := analysis.WorstStretch(model.StopsOf(&f.Marking), r, tolerableMarking)
	cycles, all := f.cyclesIn(worst)
	cost := f.costIn(worst)
	brief := worst.Length() < min(shortest, r.Length()/2)
	if len(cycles) < max(fewestCycles, all/2) || brief || cost.share() < percent/100 {
		return nil
	}
	finding := &model.Finding{
		Severity: model.Warning, Evidence: worst, During: worst, Track: HeapTrack,
		Cost:   model.Time(cost.share() * float64(worst.Length())),
		Caused: func(stop model.Stop) bool { return stop.Parts.GC > 0 && worst.Contains(stop.From) },
	}
	if cost.share() >= 0.5 {
		finding.Severity = model.Critical
	}
	finding.Headline = fmt.Sprintf("The collector took %s of the program's processor time, in %s over %s",
		model.UnitShare.Of(cost.share()), model.Counted(len(cycles), "cycle"), worst.Length())
	if held := f.Assists.Total(worst); held > 0 {
		finding.Headline += fmt.Sprintf(", and mark assist held goroutines for %s in all", held)
	}
	pace := paceOf(cycles, cost)
	finding.Detail = fmt.Sprintf("The program allocates %s, and a cycle comes every %s, with %s live.",
		model.UnitByteRate.Of(f.Allocated(worst)/worst.Length().Seconds()),
		model.Bytes(pace.room), model.Bytes(pace.live))
	if culprit, evidence := f.allocator(worst, cycles); culprit.FullName() != "" {
		finding.Culprit = culprit.FullName()
		finding.Detail += fmt.Sprintf(" %s are in %s (%s): allocate less there.",
			evidence, culprit.FullName(), culprit.Location)
	}
	f.prescribe(finding, pace, r)
	return finding
}

// allocator names the function that makes the garbage. Assists are charged by the bytes allocated, and a cycle is
// started by whoever allocates past its trigger, so both are fair samples.
func (f *Facts) allocator(r model.Range, cycles []Cycle) (culprit profile.Charge, evidence string) {
	charges, what := f.ByCaller(f.Assists.In(r)), "the assists"
	if len(charges) == 0 {
		var triggers []sched.Period
		for _, c := range cycles {
			triggers = append(triggers, sched.Period{Range: model.Range{To: 1}, Stack: c.Trigger})
		}
		charges, what = f.ByCaller(slices.Values(triggers)), "the allocations that start a cycle"
	}
	var all model.Time
	for _, c := range charges {
		all += c.Total
	}
	return charges[0], model.Share(charges[0].Total, all).String() + " of " + what
}

// findExplicit speaks when calls of runtime.GC keep the collector marking.
func (f *Facts) findExplicit(r model.Range, percent float64) *model.Finding {
	const fewestCalls = 3
	var forced []sched.Period
	var sum model.SpanTotal
	var longest model.Range
	for i, marking := range f.Marking.In(r) {
		if !f.Cycles.At(i).Explicit {
			continue
		}
		if marking.Length() > sum.Max {
			longest = marking.Range
		}
		sum.Add(model.SpanTotal{Count: 1, Total: marking.Length(), Max: marking.Length()})
		forced = append(forced, sched.Period{Range: marking.Range, Stack: f.Cycles.At(i).Trigger})
	}
	var working model.Time
	for _, episode := range analysis.Episodes(f.Trace, r) {
		working += episode.Length()
	}
	working = max(working, sum.Total)
	if sum.Count < fewestCalls || float64(sum.Total) < percent/100*float64(working) {
		return nil
	}
	culprit := f.ByCaller(slices.Values(forced))[0]
	return &model.Finding{
		Severity: model.Warning, Evidence: longest, Track: CyclesTrack, Cost: sum.Total, Culprit: culprit.FullName(),
		Headline: fmt.Sprintf("Calls of runtime.GC forced %s, which took %s (%s of the time at work)",
			model.Counted(sum.Count, "cycle"), sum.Total, model.Share(sum.Total, working)),
		Detail: fmt.Sprintf("%s (%s) made %s of them. Each marks the whole heap while its caller waits. "+
			"Remove the call: the runtime collects when the heap needs it.",
			culprit.FullName(), culprit.Location, model.Count(culprit.Count)),
		Caused: func(stop model.Stop) bool { return stop.Kind.Cause != "" },
	}
}

// findGrowth compares the least live data in each third of the cycles. Cycles grow rarer as the heap grows.
func (f *Facts) findGrowth(r model.Range, mibs float64) *model.Finding {
	first, end := f.Live.Within(r)
	third := (end - first) / 3
	if third == 0 || end-first < 4 {
		return nil
	}
	early := f.Live.Extremes(first, first+third).Min
	middle := f.Live.Extremes(first+third, end-third).Min
	late := f.Live.Extremes(end-third, end).Min
	from, _ := f.Live.Sample(first)
	before, previous := f.Live.Sample(end - 1 - third)
	to, last := f.Live.Sample(end - 1)
	rate := (last - early) / (to - from).Seconds()
	lateRate := (last - previous) / (to - before).Seconds()
	if middle <= early || late < 1.25*middle || last-early < mibs*mib || lateRate < rate/2 {
		return nil
	}
	grown := model.Range{From: from, To: to}
	finding := &model.Finding{
		Severity: model.Info, Evidence: grown, Track: HeapTrack,
		Headline: fmt.Sprintf("Live data grew from %s to %s in %s, and was still growing",
			model.Bytes(early), model.Bytes(last), grown.Length()),
		Detail: "That is a leak, a cache that has yet to fill, or a job that builds its result. A trace does not say " +
			"what holds the data: compare two heap profiles, with go tool pprof -diff_base.",
	}
	if f.servesSteadily(r) && grown.Length() > r.Length()/2 {
		finding.Severity = model.Warning
		finding.Headline += " under a steady load"
	}
	return finding
}

// servesSteadily tells a service from a batch job: it finishes spans at an even rate, and has time to spare.
func (f *Facts) servesSteadily(r model.Range) bool {
	const fewestSpans = 20
	middle := r.From + r.Length()/2
	early := f.SpansEnded(model.Range{From: r.From, To: middle})
	late := f.SpansEnded(model.Range{From: middle, To: r.To})
	even := min(early, late) >= max(fewestSpans, max(early, late)/2)
	return even && f.costIn(r).running < r.Length()*3/4
}
