package rules

import (
	"context"
	"fmt"
	"math"

	"fermata/model"
	"fermata/model/analysis"
)

var (
	gcOverhead    = model.Threshold{Name: "gc_overhead_percent", Default: 15}
	gcBalance     = model.Threshold{Name: "gc_balance_percent", Default: 40}
	explicitShare = model.Threshold{Name: "explicit_gc_percent", Default: 5}
)

const (
	// leastGCTime is the time below which tuning the collector cannot be worth anyone's while.
	leastGCTime = 15 * model.Millisecond
	// leastBurst is the same for collections that take much of only a part of the range.
	leastBurst = 250 * model.Millisecond
)

// costly reports whether some collections take too much of the working time.
func (s scope) costly(f *facts, count int, time model.Time) bool {
	limit := s.Limits.Share(gcOverhead)
	return count >= 3 && time >= leastGCTime && (s.Share(time) >= limit || f.share(time) >= limit && time >= leastBurst)
}

func findGCOverhead(_ context.Context, s scope) (*model.Finding, error) {
	f := s.facts()
	finding := s.judgeOverhead(f)
	if finding != nil || f.all.Total < 2*leastBurst {
		return finding, nil
	}
	// Calmer work around it must not hide a storm, but one long collection is not a storm.
	worst := analysis.WorstStretch(s.Process.Stops, s.Range, 2*s.Limits.Share(gcOverhead))
	if s.Process.Stops.Lost(worst) < 2*leastBurst {
		return nil, nil
	}
	storm := s.factsOf(worst)
	if storm.all.Longest > storm.all.Total/3 {
		return nil, nil
	}
	finding = s.judgeOverhead(storm)
	if finding != nil && finding.Severity == model.Critical {
		finding.Severity = model.Warning
	}
	return finding, nil
}

func (s scope) judgeOverhead(f *facts) *model.Finding {
	idle, census, explicit := f.by[CauseIdle], f.by[CauseCensus], f.by[CauseExplicit]
	// With a tiny nursery, stopping the capabilities can cost more than the collections.
	allocating := max(f.young.Total+f.old.Total, f.young.sync+f.old.sync)
	finding := &model.Finding{
		ID: "gc-overhead", Severity: f.severity(f.all.Total), Evidence: f.all.Worst.Range, During: f.over,
		Track: "pauses", Cost: f.all.Total,
		Headline: fmt.Sprintf("GC stopped the program for %s: %s, the longest pause %s",
			s.portion(f, f.stopped), model.Counted(f.all.Count, "collection"), f.all.Longest),
	}
	switch {
	case idle.Total > f.all.Total/2 && idle.Count >= 3 && s.Share(idle.Total) >= s.Limits.Share(gcOverhead):
		s.blameIdleness(f, finding)
	case !s.costly(f, f.all.Count, allocating+census.Total+explicit.Total):
		return nil
	case explicit.Total > max(allocating, census.Total) && !s.costly(f, f.all.Count, allocating):
		finding.Culprit = "performGC"
		finding.Detail = "Most of that time went to collections that the program asked for."
	case census.Total > 0 && !s.costly(f, f.all.Count, allocating):
		finding.Severity = model.Info // it is the measuring that costs, and not the program
		s.blameCensuses(f, finding)
	case census.Total > max(f.young.Total+f.young.sync, f.old.Total+f.old.sync):
		finding.Severity = model.Warning
		s.blameCensuses(f, finding)
	default:
		s.blameSizes(f, finding)
	}
	return finding
}

func (s scope) blameIdleness(f *facts, finding *model.Finding) {
	finding.Culprit, finding.Caused = "idle collections (-I)", s.stopsFor(CauseIdle)
	finding.Explains = []string{idIdleGC}
	finding.Detail = fmt.Sprintf("The runtime collects the whole heap whenever the program has been idle for a moment, "+
		"and did so %s. Work that arrives meanwhile waits.", model.Counted(f.by[CauseIdle].Count, "time"))
	finding.Flags = []string{"-I0"}
	if f.AtLeast(8, 10) && !f.has("-Iw") {
		finding.Flags = []string{"-Iw60"}
	}
}

func (s scope) blameCensuses(f *facts, finding *model.Finding) {
	census := f.by[CauseCensus]
	each := census.Total / model.Time(census.Count)
	finding.Culprit, finding.Caused = "heap census (-i)", s.stopsFor(CauseCensus)
	finding.Detail = fmt.Sprintf("%s of that is the heap profile's: it took %s, each with a major collection of %s on "+
		"average. Take them less often, and judge the program's speed without -h.",
		model.Share(census.Total, f.all.Total), model.Counted(census.Count, "sample"), each)
	seconds := max(each.Seconds()/(s.Limits.Share(gcOverhead)/2+0.001), 2*f.censusInterval())
	finding.Flags = []string{fmt.Sprintf("-i%g", math.Ceil(seconds*10)/10)}
}

func (s scope) blameSizes(f *facts, finding *model.Finding) {
	z := newSizer(f, len(s.caps))
	cured := z.choose(s.Limits.Share(gcOverhead) / 3)
	spent := f.allocating()
	finding.Explains = []string{"gc-imbalance"}
	finding.Caused = s.stopsFor(CauseUnknown, CauseNursery)
	culprit, detail, remedy := z.diagnose()
	finding.Culprit, finding.Detail = culprit, detail
	if cured.time < spent/4*3 {
		finding.Flags = z.flags(cured.sizes)
	}
	if finding.Flags == nil {
		finding.Culprit = "live data"
		finding.Detail += " More memory would save little."
	} else {
		finding.Detail += fmt.Sprintf(" %s The flags cost up to %s more memory.", remedy,
			model.Bytes(z.price(cured.sizes)))
		s.forecast(z, cured, finding)
	}
	if finding.Flags == nil || z.shareWith(cured) >= s.Limits.Share(gcOverhead) {
		finding.Detail += " What remains is the copying of data that lasts: keep less of it, or keep it in unboxed " +
			"arrays or a compact region."
	}
	work, poor := s.poorBalance()
	if poor {
		finding.Detail += " The collections gain little from running in parallel."
		finding.Flags = append(finding.Flags, fewerThreads(work))
	}
	few := f.young.Count+f.old.Count < 10 && spent < model.Second
	if (few || finding.Flags == nil) && finding.Severity != model.Critical || few && spent < leastBurst {
		finding.Severity = model.Info
	}
	if census := f.by[CauseCensus].Total; census > f.all.Total/10 {
		finding.Detail += fmt.Sprintf(" The heap profile's censuses took %s of the pauses, so measure again without -h.",
			model.Share(census, f.all.Total))
	}
}

// forecast starts from the share in the headline, or else says why it does not.
func (s scope) forecast(z sizer, cured outcome, finding *model.Finding) {
	collecting := min(z.all.Total+z.all.sync, z.stopped)
	now := z.stopped
	if collecting < z.stopped/10*9 {
		now = collecting
		finding.Detail += fmt.Sprintf(" Without their long waits for capabilities, which the forecast leaves out, "+
			"the collections took %s.", s.portion(z.facts, now))
	}
	finding.Expected = &model.Forecast{
		Collections: cured.collections, CollectionsNow: z.all.Count,
		GCShare:    min(z.shareWith(cured)+z.share(max(collecting-z.allocating(), 0)), 1),
		GCShareNow: s.shareOfWork(z.facts, now),
	}
}

// diagnose names the setting that costs the most, and says why changing it helps.
func (z sizer) diagnose() (culprit, detail, remedy string) {
	if z.old.Total <= z.young.Total {
		detail = fmt.Sprintf("%s of the pause time went to %s, one for every %s allocated",
			model.Share(z.young.Total, z.all.Total), model.Counted(z.young.Count, "young collection"), model.Bytes(z.between))
		if z.young.copied > 0 {
			detail += fmt.Sprintf(", and each copied %s on average", model.Bytes(z.young.copied/float64(z.young.Count)))
		}
		return fmt.Sprintf("the allocation area (-A) of %s", model.Bytes(z.now.area)),
			detail + ".", "A larger allocation area makes them rarer, and gives data time to die."
	}
	detail = fmt.Sprintf("%s of the pause time went to %s, with at most %s alive.",
		model.Share(z.old.Total, z.all.Total), model.Counted(z.old.Count, "major collection"), model.Bytes(z.peakLive))
	if z.nearLimit(z.peakLive) {
		return fmt.Sprintf("the heap limit (-M) of %s", model.Bytes(z.MaxHeap)),
			detail, "So near the heap limit they come sooner, and compact the heap, which is slower than copying it."
	}
	return "the size of the old generation (-O, -F)", detail,
		"One comes whenever the old generation outgrows both -O and -F times the live data, " +
			"so more room makes them rarer."
}

// price is how much more memory some sizes may take. A copying collection needs room for the live data either way.
func (z sizer) price(with sizes) float64 {
	old := func(s sizes) float64 { return max(s.oldFloor, s.oldFactor*z.peakLive) }
	return max((with.area-z.now.area)*z.caps+old(with)-old(z.now), with.limit-z.now.limit)
}

func (s scope) poorBalance() (work ParallelWork, poor bool) {
	work = s.ghc.ParallelWork(s.Range)
	costly := s.Share(work.Time) >= 0.1 || s.facts().share(work.Time) >= 0.1 && work.Time >= leastBurst
	return work, work.Balance < s.Limits.Share(gcBalance) && work.Time >= leastGCTime && costly
}

// fewerThreads keeps as many threads as had work. Balance is 0 with one such thread, and 1 with all.
func fewerThreads(work ParallelWork) string {
	useful := int(1 + work.Balance*float64(work.Threads-1))
	if useful < 2 {
		return "-qg"
	}
	return fmt.Sprintf("-qn%d", useful)
}

func findGCImbalance(_ context.Context, s scope) (*model.Finding, error) {
	work, poor := s.poorBalance()
	if !poor {
		return nil, nil
	}
	// While the collections are within their limit, only processor time is at stake.
	severity := model.Warning
	if s.facts().share(work.Time) < s.Limits.Share(gcOverhead) {
		severity = model.Info
	}
	return &model.Finding{
		ID: "gc-imbalance", Severity: severity, Evidence: s.facts().parallel.Worst.Range, Track: "pauses",
		Cost: model.Time(float64(work.Time) * (1 - work.Balance) / 2), Culprit: "parallel collection",
		Flags: []string{fewerThreads(work)},
		Headline: fmt.Sprintf("Parallel GC work balance is %s, over %s of collections on %d threads",
			model.UnitShare.Of(work.Balance), work.Time, work.Threads),
		Detail: "One thread does most of the copying while the others spin, as happens with long lists or little live " +
			"data. Fewer GC threads do the same work with less processor time.",
	}, nil
}

func findExplicitGC(_ context.Context, s scope) (*model.Finding, error) {
	f := s.facts()
	explicit := f.by[CauseExplicit]
	often := explicit.Count >= 3 && explicit.Total >= 3*leastGCTime && f.share(explicit.Total) >= s.Limits.Share(explicitShare)
	if !often && explicit.Longest <= analysis.LongStopLimit(0, s.Limits) {
		return nil, nil
	}
	finding := &model.Finding{
		ID: "explicit-gc", Severity: f.severity(explicit.Total), Evidence: explicit.Worst.Range, Track: "pauses",
		Cost: explicit.Total, Culprit: "performGC", Caused: s.stopsFor(CauseExplicit),
		Headline: fmt.Sprintf("The program asked for %s with performGC, which took %s (%s)",
			model.Counted(explicit.Count, "collection"), explicit.Total, s.portion(f, explicit.Total)),
		Detail: "performGC and performMajorGC stop every thread and go through all live data, however little garbage " +
			"there is. Remove the call, or make it rarely: no runtime option turns it off.",
	}
	if !explicit.Worst.Major {
		finding.Detail = "performMinorGC stops every thread, however empty the nursery is. Remove the call, or make it rarely."
	}
	if caller := s.ghc.Caller(explicit.Worst); caller != 0 {
		finding.Culprit += " in " + s.Threads.Name(caller, explicit.Worst.From)
		finding.Detail += " The longest was asked for by " + s.Threads.Phrase(caller, explicit.Worst.From) + "."
	}
	if explicit.Total > f.all.Total/2 {
		finding.Explains = []string{"gc-overhead", "gc-imbalance"}
	}
	return finding, nil
}
