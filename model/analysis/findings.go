package analysis

import (
	"context"
	"errors"
	"slices"
	"sync"

	"fermata/model"
)

// Verdicts runs a trace's rules over a range, folds symptoms under their causes, and puts the gravest first.
// A rule that fails does not silence the others: their verdicts come back with the error.
func Verdicts(ctx context.Context, trace *model.Trace, r model.Range, limits model.Thresholds) ([]Verdict, error) {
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
	verdicts := fold(slices.Concat(found...))
	verdicts = withLongStops(verdicts, trace, r, limits)
	slices.SortStableFunc(verdicts, func(a, b Verdict) int { return byGravity(a.Finding, b.Finding) })
	return verdicts, errors.Join(problems...)
}

// Findings is Verdicts as a flat list, in which each cause is followed by its symptoms.
func Findings(ctx context.Context, trace *model.Trace, r model.Range, limits model.Thresholds) ([]model.Finding, error) {
	verdicts, err := Verdicts(ctx, trace, r, limits)
	var findings []model.Finding
	for _, verdict := range verdicts {
		findings = append(findings, verdict.members()...)
	}
	return findings, err
}
