package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"fermata/model"
)

const longPauseID = "long-pause"

// LongPauseThreshold names the limit of the rule that holds for every format.
const LongPauseThreshold = "long_pause_ms"

// Findings runs a trace's rules and the format-neutral ones over a range, and ranks what they find by its cost.
// A rule that fails does not silence the others: their findings come back with the error.
func Findings(ctx context.Context, trace *model.Trace, r model.Range, limits model.Thresholds) ([]model.Finding, error) {
	found := make([][]model.Finding, len(trace.Rules))
	problems := make([]error, len(trace.Rules))
	var rules sync.WaitGroup
	for i, rule := range trace.Rules {
		rules.Go(func() { found[i], problems[i] = rule.Check(ctx, r, limits) })
	}
	rules.Wait()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	findings := slices.Concat(found...)
	if !slices.ContainsFunc(findings, func(f model.Finding) bool { return f.ID == longPauseID }) {
		findings = append(findings, longPauses(trace, r, limits)...)
	}
	slices.SortStableFunc(findings, func(a, b model.Finding) int { return cmp.Compare(b.Cost, a.Cost) })
	return findings, errors.Join(problems...)
}

// longPauses reports the stops that a person would notice, unless the runtime was told to allow longer ones.
func longPauses(trace *model.Trace, r model.Range, limits model.Thresholds) []model.Finding {
	if trace.Stops == nil {
		return nil
	}
	target := float64(trace.PauseTarget) / float64(model.Millisecond)
	limit := limits.Time(model.Threshold{Name: LongPauseThreshold, Default: max(200, target)})
	stops := &trace.Stops.List
	i, j := stops.Starting(r)
	worst := stops.Longest(i, j)
	if worst < 0 || stops.LengthAt(worst) <= limit {
		return nil
	}
	longest := stops.At(worst)
	count := 0
	cost := model.Time(0)
	for ; i < j; i++ {
		if length := stops.LengthAt(i); length > limit {
			count, cost = count+1, cost+length
		}
	}
	what := KindLabel(stops.Kinds[longest.Kind])
	parts := trace.Stops.PartsAt(worst)
	if largest := parts.Largest(); largest.Time > parts.GC && largest.Time < parts.Total() {
		what += fmt.Sprintf(", of which %s was %s", largest.Time, largest.Name)
	}
	finding := model.Finding{
		ID: longPauseID, Severity: model.Warning, Evidence: longest.Range, Track: PausesTrack, Cost: cost,
		Headline: fmt.Sprintf("The program was stopped for %s: %s", longest.Length(), what),
		Detail:   "Every request in progress waits that long. " + whyLong(parts),
	}
	if count > 1 {
		finding.Headline = fmt.Sprintf("%s stops were longer than %s and took %s together; the longest took %s: %s",
			model.Count(count), limit, cost, longest.Length(), what)
	}
	if longest.Length()/5 >= limit {
		finding.Severity = model.Critical
	}
	return []model.Finding{finding}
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
