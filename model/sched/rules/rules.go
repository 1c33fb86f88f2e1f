// Package rules holds the findings about threads, for any format: stall, hog, thread-leak and stm-contention.
//
// No rule replays a large trace. The signs that loading gathered point to a few short stretches, and those are read.
package rules

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"fermata/model"
	"fermata/model/ordering"
	"fermata/model/sched"
)

// scope is what a rule looks at.
type scope struct{ sched.Scope }

// For returns the rules over a trace's threads, which may be nil.
func For(threads *model.Threads) []model.Rule {
	if threads == nil || threads.History == nil {
		return nil
	}
	// One rule, because its findings share their replays.
	check := func(ctx context.Context, r model.Range, limits model.Thresholds) ([]model.Finding, error) {
		var findings []model.Finding
		searches := map[int]*search{}
		for _, find := range []finder{findStall, findHog, findContention, findLeak} {
			inProcess := func(ctx context.Context, s sched.Scope) (*model.Finding, error) {
				if searches[s.Index] == nil {
					searches[s.Index] = &search{scope: scope{s}}
				}
				return find(ctx, searches[s.Index])
			}
			found, err := sched.EachProcess(threads, inProcess)(ctx, r, limits)
			findings = append(findings, found...)
			if err != nil {
				return findings, err
			}
		}
		return findings, nil
	}
	return []model.Rule{{ID: "threads", Thresholds: thresholds(), Check: check}}
}

type finder func(context.Context, *search) (*model.Finding, error)

func thresholds() []model.Threshold {
	return []model.Threshold{stallLength, stallShare, stallWaiters, hogLength, leakThreads, stmRetries, stmShare}
}

// Thresholds names the limits that the rules go by.
func Thresholds() []string { return model.ThresholdNames([]model.Rule{{Thresholds: thresholds()}}) }

// idle returns the times in r, of at least the given length, in which next to nothing ran.
func (s scope) idle(r model.Range, least model.Time) []model.Range {
	if s.Process.Idle == nil {
		return nil
	}
	return slices.DeleteFunc(s.Process.Idle(r), func(gap model.Range) bool { return gap.Length() < least })
}

// unstopped is the length of r without the stops in it.
func (s scope) unstopped(r model.Range) model.Time { return r.Length() - s.Process.Stops.Lost(r) }

// counted sums one of the counts over the processors.
func (s scope) counted(counter func(*model.Signs) *model.Tally, before model.Time) (count int) {
	for _, signs := range s.Process.Signs {
		count += counter(signs).Before(before)
	}
	return count
}

// reaching returns a time in r at which a count rises to a level.
func reaching(r model.Range, level int, count func(model.Time) int) model.Time {
	return r.From + model.Time(sort.Search(int(r.Length()), func(i int) bool {
		return count(r.From+model.Time(i)) >= level
	}))
}

func longestFirst(a, b model.Range) int { return cmp.Compare(b.Length(), a.Length()) }

// covered is the time that lies in any of the ranges.
func covered(ranges []model.Range) (total model.Time) {
	for _, r := range ordering.Union(ranges) {
		total += r.Length()
	}
	return total
}
