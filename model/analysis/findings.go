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
	found, problems := make([][]model.Finding, len(trace.Rules)), make([]error, len(trace.Rules))
	var rules sync.WaitGroup
	for i, rule := range trace.Rules {
		rules.Go(func() { found[i], problems[i] = rule(ctx, r, limits) })
	}
	if rules.Wait(); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	findings := slices.Concat(found...)
	if !slices.ContainsFunc(findings, func(f model.Finding) bool { return f.ID == longPauseID }) {
		findings = append(findings, longPauses(trace, r, limits)...)
	}
	slices.SortStableFunc(findings, func(a, b model.Finding) int { return cmp.Compare(b.Cost, a.Cost) })
	return findings, errors.Join(problems...)
}

// longPauses reports the pauses that a person would notice, unless the runtime was told to allow longer ones.
func longPauses(trace *model.Trace, r model.Range, limits model.Thresholds) []model.Finding {
	milliseconds := limits.Of(model.Threshold{Name: LongPauseThreshold, Default: max(200, float64(trace.PauseTarget)/float64(model.Millisecond))})
	limit := model.Time(min(milliseconds*float64(model.Millisecond), float64(model.Forever)))
	pauses := trace.Pauses
	i, j := pauses.Starting(r)
	if i >= j || pauses.LengthAt(pauses.Longest(i, j)) <= limit {
		return nil
	}
	longest, count, cost := pauses.At(pauses.Longest(i, j)), 0, model.Time(0)
	for ; i < j; i++ {
		if length := pauses.LengthAt(i); length > limit {
			count, cost = count+1, cost+length
		}
	}
	what := KindLabel(pauses.Kinds[longest.Kind])
	finding := model.Finding{
		ID: longPauseID, Severity: model.Warning, Evidence: longest.Range, Track: "pauses", Cost: cost,
		Headline: fmt.Sprintf("One pause stopped the program for %s: %s", longest.Length(), what),
		Detail: "Every request in progress waits that long. A collection takes longer the more live data it has to " +
			"move or scan: keep less data alive, or use a collector that works beside the program.",
	}
	if count > 1 {
		finding.Headline = fmt.Sprintf("%s pauses were longer than %s and took %s together; the longest took %s: %s",
			model.Count(count), limit, cost, longest.Length(), what)
	}
	if longest.Length()/5 >= limit {
		finding.Severity = model.Critical
	}
	return []model.Finding{finding}
}

// KindLabel names a kind with its cause: "Full (System.gc())".
func KindLabel(kind model.Kind) string {
	if kind.Cause == "" {
		return kind.Name
	}
	return kind.Name + " (" + kind.Cause + ")"
}
