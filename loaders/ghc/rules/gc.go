package rules

import (
	"context"
	"fmt"

	"fermata/model"
)

var (
	gcOverhead = model.Threshold{Name: "gc_overhead_percent", Default: 15}
	gcBalance  = model.Threshold{Name: "gc_balance_percent", Default: 40}
	gcSync     = model.Threshold{Name: "gc_sync_percent", Default: 15}
)

// leastGCTime is the time below which tuning the collector cannot be worth anyone's while.
const leastGCTime = 15 * model.Millisecond

// worstCollection returns the collection with the highest score.
func (s scope) worstCollection(score func(Collection) model.Time) (worst *Collection) {
	for c := range s.ghc.Collections(s.Range) {
		if worst == nil || score(c) > score(*worst) {
			worst = new(c)
		}
	}
	return worst
}

// largerArea proposes an allocation area some times the present one.
func (p Runtime) largerArea() string {
	if p.AllocationArea == 0 {
		return "+RTS -A64m"
	}
	return fmt.Sprintf("+RTS -A%dm; it is now %s", max(4*p.AllocationArea>>20, 32), model.Bytes(p.AllocationArea))
}

func findGCOverhead(_ context.Context, s scope) (*model.Finding, error) {
	var count, majors int
	var paused, major model.Time
	for c := range s.ghc.Collections(s.Range) {
		count++
		paused += c.Length()
		if c.Major {
			majors++
			major += c.Length()
		}
	}
	if count < 3 || paused < leastGCTime || s.Share(paused) < s.Limits.Share(gcOverhead) {
		return nil, nil
	}
	p := s.ghc.Runtime()
	longest := s.worstCollection(func(c Collection) model.Time { return c.Length() })
	advice := fmt.Sprintf("%s of the pause time went to %s. A larger allocation area (%s) makes them rarer, and gives "+
		"more data time to die.",
		model.Share(paused-major, paused), model.Counted(count-majors, "young collection"), p.largerArea())
	if major > paused/2 {
		advice = fmt.Sprintf("%s of the pause time went to %s, which copy all live data. Keep less alive, or move "+
			"lasting data into a compact region.",
			model.Share(major, paused), model.Counted(majors, "major collection"))
		switch {
		case p.MaxHeap > 0:
			advice += fmt.Sprintf(" They also come more often near the heap limit of %s (+RTS -M).", model.Bytes(p.MaxHeap))
		case !p.HasFlag("-F"):
			advice += " +RTS -F4 makes them rarer at the price of memory."
		}
		if p.AtLeast(8, 10) && !p.HasFlag("-xn") && !p.HasFlag("--nonmoving-gc") {
			advice += " +RTS --nonmoving-gc does their work beside the program."
		}
	}
	if s.ghc.HeapProfile() != nil {
		advice += " Heap profiling adds a major collection for each census, so measure again without -h."
	}
	return &model.Finding{
		ID: "gc-overhead", Severity: s.Severity(paused, 0.5), Evidence: longest.Range, Track: "pauses", Cost: paused, Detail: advice,
		Headline: fmt.Sprintf("GC stopped the program for %s: %s, the longest pause %s",
			s.Portion(s.Process.Stops.Lost(s.Range)), model.Counted(count, "collection"), longest.Length()),
	}, nil
}

func findGCImbalance(_ context.Context, s scope) (*model.Finding, error) {
	work := s.ghc.ParallelWork(s.Range)
	balance := work.Balance
	if poor := balance < s.Limits.Share(gcBalance); !poor || work.Time < leastGCTime || s.Share(work.Time) < 0.1 {
		return nil, nil
	}
	advice := "Collect on one thread with +RTS -qg, or only the young generation with -qg1."
	if work.Threads > 2 {
		advice = fmt.Sprintf("Try fewer GC threads (+RTS -qn%d), or one (-qg).", work.Threads/2)
	}
	worst := s.worstCollection(func(c Collection) model.Time { return c.Length() * model.Time(min(c.Threads, 2)/2) })
	return &model.Finding{
		ID: "gc-imbalance", Severity: model.Warning, Evidence: worst.Range, Track: "pauses",
		Cost: model.Time(float64(work.Time) * (1 - balance) / 2),
		Headline: fmt.Sprintf("Parallel GC work balance is %s, over %s of collections on %d threads",
			model.UnitShare.Of(balance), work.Time, work.Threads),
		Detail: "One thread does most of the copying while the others spin, as happens with long lists or little live data. " + advice,
	}, nil
}

func findSlowSync(_ context.Context, s scope) (*model.Finding, error) {
	total := s.Process.Stops.PartsWithin(s.Range).Sync
	if total < leastGCTime || s.Share(total) < s.Limits.Share(gcSync) {
		return nil, nil
	}
	// The range may end inside a wait, before the collection that it is for.
	around := s
	for i := range s.Process.Stops.List.Open(s.Range.To) {
		around.Range.To = s.Process.Stops.List.At(i).To
	}
	worst := around.worstCollection(func(c Collection) model.Time { return c.Sync })
	if worst == nil {
		return nil, nil
	}
	waiting := model.Range{From: worst.From - worst.Sync, To: worst.From}
	finding := &model.Finding{
		ID: "gc-sync", Severity: s.Severity(total, 0.5), Evidence: waiting, Track: "activity", Cost: total,
		Headline: fmt.Sprintf("Stopping all capabilities for GC took %s (%s), at worst %s", total, s.Portion(total), worst.Sync),
		Detail:   "A collection cannot start until every capability has stopped. ",
	}
	if around.unexplainedSync(total) > 0.5 {
		finding.Headline = fmt.Sprintf("Collections waited %s (%s) for capabilities to get a core, at worst %s",
			total, s.Portion(total), worst.Sync)
		finding.Detail += fmt.Sprintf("For most of that time none of them was running a thread, so the delay was the "+
			"system's: the machine was "+
			"overloaded, or has fewer than %d free cores. Lower +RTS -N, or collect on one thread with -qg.", len(s.caps))
		return finding, nil
	}
	for _, c := range s.caps {
		if thread, since, running := c.RunAt(waiting.To - waiting.Length()/10); running {
			finding.Track = c.Track()
			finding.Detail += fmt.Sprintf("At the worst, %s kept running on %s. A loop that does not allocate cannot be stopped, nor can "+
				"an unsafe foreign call: compile the loop with -fno-omit-yields, or make the call safe. ",
				s.Threads.Phrase(thread, since), c.Title())
			break
		}
	}
	finding.Detail += fmt.Sprintf("If fewer than %d cores were free, the system delayed some capabilities: lower +RTS -N.", len(s.caps))
	return finding, nil
}

// unexplainedSync samples the share of the stopping for collections during which no capability was running a thread.
func (s scope) unexplainedSync(total model.Time) float64 {
	var passed, sampled, quiet model.Time
	step := total/s.steps() + 1
	for c := range s.ghc.Collections(s.Range) {
		// A collection counts once for each step that it spans, so that the long waits are not missed.
		weight := (passed+c.Sync+step/2)/step - (passed+step/2)/step
		passed += c.Sync
		if weight == 0 {
			continue
		}
		var running model.Time
		for _, other := range s.caps {
			running = max(running, other.Usage(model.Range{From: c.From - c.Sync, To: c.From}).Running)
		}
		sampled += weight
		if running < c.Sync/2 {
			quiet += weight
		}
	}
	return float64(quiet) / float64(max(sampled, 1))
}
