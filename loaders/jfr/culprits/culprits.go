// Package culprits names the code behind the findings about a JVM's collector, from the profiles of a recording.
package culprits

import (
	"context"
	"fmt"
	"slices"

	"fermata/loaders/hotspot"
	"fermata/loaders/hotspot/rules"
	"fermata/model"
	"fermata/model/profile"
)

// The IDs of the profiles that tell of memory.
const (
	Allocation = "allocation"
	OldObjects = "old-objects"
	GCCalls    = "gc-calls"
)

const (
	idOverhead = "gc-overhead"
	idGrowth   = "heap-growth"
	idExplicit = "explicit-gc"
)

// scope is a range of a recording, with the findings about its collector.
type scope struct {
	trace    *model.Trace
	view     *hotspot.View
	r        model.Range
	findings []model.Finding
}

// Rule is the collector's, with findings that name code. The trace need not be complete until it is checked.
func Rule(trace *model.Trace, view *hotspot.View) model.Rule {
	plain := rules.For(view)[0]
	named := plain
	named.Check = func(ctx context.Context, r model.Range, limits model.Thresholds) ([]model.Finding, error) {
		found, err := plain.Check(ctx, r, limits)
		s := &scope{trace: trace, view: view, r: r.Clip(trace.Watched()), findings: found}
		if err != nil || s.r.Length() == 0 {
			return found, err
		}
		for _, name := range []func(context.Context) error{s.nameLeak, s.nameGarbage, s.nameCaller} {
			err := name(ctx)
			if err != nil {
				return s.findings, err
			}
		}
		return s.findings, nil
	}
	return named
}

func (s *scope) finding(id string) *model.Finding {
	i := slices.IndexFunc(s.findings, func(f model.Finding) bool { return f.ID == id })
	if i < 0 {
		return nil
	}
	return &s.findings[i]
}

// site is the method that weighs most in a profile.
type site struct {
	model.Frame // empty if the samples have no stacks
	class       string
	weight, all int64
	oldest      model.Time // of its samples
}

func (s site) share() model.Value { return model.Share(s.weight, s.all) }

// heaviest returns a site of no weight if there are no samples.
func (s *scope) heaviest(ctx context.Context, id string, r model.Range) (found site, err error) {
	i := slices.Index(profile.IDs(s.trace), id)
	if i < 0 {
		return found, nil
	}
	sums, err := profile.Sum(ctx, s.trace, s.trace.Profiles[i], r, profile.Filter{})
	if err != nil {
		return found, err
	}
	samples, err := sums.Samples.Get(ctx)
	if err != nil {
		return found, err
	}
	found.Frame, found.weight = sums.Culprit()
	found.oldest = r.To
	found.all = sums.Total.Weight
	isOwn := make([]bool, len(sums.ByStack))
	for stack, sum := range sums.ByStack {
		if sum.Count > 0 {
			caller := sums.Stacks.Caller(model.StackID(stack))
			isOwn[stack] = caller.Name == found.Name && caller.Module == found.Module
		}
	}
	classes := map[string]int64{}
	for sample := range samples.In(r) {
		if isOwn[sample.Stack] {
			classes[samples.Classes[sample.Class].Name] += sample.Weight
			found.oldest = min(found.oldest, sample.Time)
		}
	}
	if len(classes) > 0 {
		found.class = profile.HeaviestFirst(classes)[0]
	}
	if found.Name == "" {
		found.weight = classes[found.class]
	}
	return found, nil
}

func (s *scope) nameCaller(ctx context.Context) error {
	finding := s.finding(idExplicit)
	if finding == nil {
		return nil
	}
	caller, err := s.heaviest(ctx, GCCalls, s.r)
	if caller.Name != "" {
		finding.Culprit = caller.FullName()
		finding.Detail = fmt.Sprintf("%s made %d of the %s. %s", caller.Place(), caller.weight,
			model.Counted(caller.all, "call"), finding.Detail)
	}
	return err
}

// comesOfGarbage reports whether less allocation would cure a finding, or put it off.
func comesOfGarbage(id string) bool {
	return slices.Contains([]string{idOverhead, "allocation-stall", "full-gc", "early-promotion", "late-marking"}, id)
}

func (s *scope) nameGarbage(ctx context.Context) error {
	maker, err := s.heaviest(ctx, Allocation, s.r)
	if maker.Name == "" || maker.weight < maker.all/5 {
		return err
	}
	told := fmt.Sprintf("%s allocates %s of the bytes, mostly as %s", maker.Place(), maker.share(), maker.class)
	named := s.finding(idGrowth) != nil
	for i := range s.findings {
		finding := &s.findings[i]
		if !comesOfGarbage(finding.ID) {
			continue
		}
		named = true
		finding.Detail += " " + told + ": allocating less there helps too."
		if finding.ID == idOverhead && maker.weight >= maker.all/3 {
			finding.Culprit = maker.FullName()
		}
	}
	if !named {
		s.remarkOnGarbage(maker, told)
	}
	return nil
}

// remarkOnGarbage tells of one method that keeps the collector busy, although the pauses are within their limit.
func (s *scope) remarkOnGarbage(maker site, told string) {
	const leastRate, fewestPauses = 50 << 20, 5
	first, end := s.trace.Pauses.Starting(s.r)
	rate := float64(maker.weight) / s.r.Length().Seconds()
	if maker.weight < maker.all/2 || end-first < fewestPauses || rate < leastRate {
		return
	}
	paused := s.trace.Pauses.Sum(first, end)
	s.findings = append(s.findings, model.Finding{
		ID: idOverhead, Severity: model.Info, Culprit: maker.FullName(), Evidence: s.r, Track: "heap", Cost: paused,
		Headline: fmt.Sprintf("%s, at %s", told, model.UnitByteRate.Of(rate)),
		Detail: fmt.Sprintf("Its garbage brings on most of the %s, which took %s of the time. "+
			"If they matter, allocate less there.",
			model.Counted(end-first, "pause"), model.Share(paused, s.r.Length())),
	})
}
