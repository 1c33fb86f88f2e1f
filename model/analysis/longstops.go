package analysis

import (
	"fmt"
	"slices"

	"fermata/model"
)

// LongPauseID names the finding about stops that a person would notice.
const LongPauseID = "long-pause"

// LongPauseThreshold names the limit of the rule that holds for every format.
const LongPauseThreshold = "long_pause_ms"

// LongStopLimit is the length past which a stop is long: 200 ms, unless the runtime was told to allow more.
func LongStopLimit(pauseTarget model.Time, limits model.Thresholds) model.Time {
	target := float64(pauseTarget) / float64(model.Millisecond)
	return limits.Time(model.Threshold{Name: LongPauseThreshold, Default: max(200, target)})
}

// withLongStops puts each long stop under the verdict that brought it about. The rest make a verdict of their own,
// so that no freeze goes untold.
func withLongStops(verdicts []Verdict, trace *model.Trace, r model.Range, limits model.Thresholds) []Verdict {
	if trace.Stops == nil {
		return verdicts
	}
	limit := LongStopLimit(trace.PauseTarget, limits)
	byVerdict := make([]model.Delays[model.Stop], len(verdicts)+1) // the last is for those with no cause
	for i := range trace.Stops.List.LongerThan(limit, r) {
		stop := trace.Stops.At(i)
		cause := slices.IndexFunc(verdicts, func(verdict Verdict) bool { return verdict.caused(stop) })
		if cause < 0 {
			cause = len(verdicts)
		}
		byVerdict[cause].Add(stop, stop.Length())
	}
	for i := range verdicts {
		if byVerdict[i].Count > 0 && !verdicts[i].Harmless && !verdicts[i].tells(LongPauseID) {
			verdicts[i].adopt(longStopFinding(byVerdict[i], limit))
		}
	}
	if rest := byVerdict[len(verdicts)]; rest.Count > 0 {
		verdicts = append(verdicts, Verdict{Finding: longStopFinding(rest, limit)})
	}
	return verdicts
}

func longStopFinding(l model.Delays[model.Stop], limit model.Time) model.Finding {
	what, parts := KindLabel(*l.Worst.Kind), l.Worst.Parts
	if largest := parts.Largest(); largest.Time > parts.GC && !l.Worst.Kind.NoPause {
		what += fmt.Sprintf(", of which %s was %s", largest.Time, largest.Name)
	}
	finding := model.Finding{
		ID: LongPauseID, Severity: model.Warning, Evidence: l.Worst.Range, Track: PausesTrack, Cost: l.Total,
		Headline: fmt.Sprintf("The program was stopped for %s: %s", l.Longest, what),
		Detail:   "Every request in progress waits that long. " + whyLong(parts),
	}
	if l.Count > 1 {
		finding.Headline = fmt.Sprintf("%s stops were longer than %s and took %s together; the longest took %s: %s",
			model.Count(l.Count), limit, l.Total, l.Longest, what)
	}
	if l.Longest/5 >= limit {
		finding.Severity = model.Critical
	}
	return finding
}

func whyLong(parts model.StopParts) string {
	switch parts.Largest().Time {
	case parts.GC:
		return "A collection takes longer the more live data it has to move or scan: keep less data alive."
	case parts.Sync:
		return "Most of it went on waiting for the last thread to stop, which the collector does not count."
	case parts.Other:
		return "Most of it was not a collection, but other work for which the runtime stops the program."
	}
	return "Threads waited for the collector to free memory: it needs a larger heap or more processors."
}

// KindLabel names a kind with its cause: "Full (System.gc())".
func KindLabel(kind model.Kind) string {
	if kind.Cause == "" {
		return kind.Name
	}
	return kind.Name + " (" + kind.Cause + ")"
}
