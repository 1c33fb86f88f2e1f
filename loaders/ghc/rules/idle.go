package rules

import (
	"context"
	"fmt"

	"fermata/model"
	"fermata/model/analysis"
)

const idIdleGC = "idle-gc"

// findUnnoticedStops makes a remark of the long collections that ran while the program had nothing to do,
// or had finished. If work arrived during one, it is left to long-pause.
func findUnnoticedStops(_ context.Context, s scope) (*model.Finding, error) {
	limit := analysis.LongStopLimit(0, s.Limits)
	if max(s.facts().by[CauseIdle].Longest, s.facts().by[CauseExit].Longest) <= limit/2 {
		return nil, nil
	}
	isIdle, isExit := s.stopsFor(CauseIdle), s.stopsFor(CauseExit)
	isUnnoticed := func(stop model.Stop) bool { return isExit(stop) || isIdle(stop) && !s.wasAwaited(stop.Range) }
	var unnoticed model.Delays[model.Stop]
	for i := range s.Process.Stops.List.LongerThan(limit, s.Range) {
		stop := s.Process.Stops.At(i)
		if isUnnoticed(stop) {
			unnoticed.Add(stop, stop.Length())
		}
	}
	count, longest := unnoticed.Count, unnoticed.Worst
	if count == 0 {
		return nil, nil
	}
	finding := &model.Finding{
		ID: idIdleGC, Severity: model.Info, Evidence: longest.Range, Track: "pauses",
		Caused: isUnnoticed, Harmless: true,
		Headline: fmt.Sprintf("GC stopped the program for %s while it had nothing to do", longest.Length()),
		Detail:   "This was the last collection, which only delays the exit.",
	}
	if count > 1 {
		finding.Headline += ", the longest of " + model.Counted(count, "such stop")
	}
	if isIdle(longest) {
		finding.Culprit = "idle collections (-I)"
		finding.Detail = "Nothing waited, but a request that arrived meanwhile would have. +RTS -I0 turns idle " +
			"collections off, and so also delays finalizers and the detection of deadlocks."
	}
	return finding, nil
}

// wasAwaited reports whether a timer or I/O was ready as soon as a stop was over.
func (s scope) wasAwaited(stop model.Range) bool {
	const atOnce = 20 * model.Millisecond
	after := model.Range{From: stop.To, To: stop.To + atOnce}
	return s.ghc.Woken(after, 1) || s.ghc.MutatorUsage(after).Running >= model.Millisecond
}
