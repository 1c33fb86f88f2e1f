// Package rules finds what is wrong with the collections of a JVM, whatever format told of them.
package rules

import (
	"context"
	"fmt"
	"strings"

	"fermata/loaders/hotspot"
	"fermata/model"
)

// query is what a rule is given.
type query struct {
	*hotspot.View
	r      model.Range
	limits model.Thresholds
}

// For lists the rules with their thresholds. The view may be nil if none is going to be checked.
func For(v *hotspot.View) []model.Rule {
	return []model.Rule{
		newRule(v, "full-gc", fullGC, fullGCPercent),
		newRule(v, "explicit-gc", explicitGC),
		newRule(v, "promotion-failure", promotionFailure),
		newRule(v, "evacuation-failure", evacuationFailure),
		newRule(v, "humongous", humongousAllocation, humongousPercent),
		newRule(v, "metaspace", metaspacePressure, metaspaceCollections),
		newRule(v, "late-marking", lateMarking, lateMarkingLivePercent),
		newRule(v, "heap-growth", heapGrowth, heapGrowthPercent, heapGrowthMillis),
		newRule(v, "early-promotion", earlyPromotion, promotionPercent),
		newRule(v, "allocation-stall", allocationStalls, allocationStallMillis),
		newRule(v, "gc-overhead", gcOverhead, gcOverheadPercent),
		newRule(v, "pause-target", missedPauseTarget, missedTargetPercent),
		newRule(v, "gc-imbalance", workerImbalance, workerIdlePercent),
		newRule(v, "cpu-starvation", cpuStarvation, starvedPauseMillis),
		newRule(v, "slow-safepoint", slowSafepoints, safepointReachMillis),
	}
}

// newRule takes a function that returns nil where all is well.
func newRule(v *hotspot.View, id string, find func(query) *model.Finding, thresholds ...model.Threshold) model.Rule {
	check := func(ctx context.Context, r model.Range, limits model.Thresholds) ([]model.Finding, error) {
		finding := find(query{v, r, limits})
		if finding == nil {
			return nil, ctx.Err()
		}
		finding.ID = id
		return []model.Finding{*finding}, nil
	}
	return model.Rule{ID: id, Thresholds: thresholds, Check: check}
}

// matches are the collections that a rule objects to.
type matches struct {
	count int
	total model.Time
	first model.Time
	worst hotspot.Collection
}

func (s *matches) add(c *hotspot.Collection) {
	s.count++
	if s.count == 1 {
		s.first = c.From
	}
	s.total += c.Length
	if s.count == 1 || c.Length > s.worst.Length {
		s.worst = *c
	}
}

func isForcedFull(c *hotspot.Class) bool { return c.Full && !c.Requested }

// gather returns the collections of the classes that pass a test.
func (q query) gather(test func(*hotspot.Class) bool) (s matches) {
	for c := range q.Where(q.r, test) {
		s.add(c)
	}
	return s
}

// finding points at the worst of the suspects, and costs their total.
func (s *matches) finding(severity model.Severity, headline string, detail ...string) *model.Finding {
	return &model.Finding{
		Severity: severity, Headline: headline, Detail: sentences(detail...), Evidence: s.worst.Span(),
		Track: "pauses", Cost: s.total,
	}
}

func sentences(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// When returns advice that only applies on a condition.
func When(applies bool, advice string) string {
	if applies {
		return advice
	}
	return ""
}

func percent(share float64) string { return model.UnitShare.Format(share) }

// paused is the total length of the range's pauses.
func (q query) paused() model.Time { return q.Pauses.Sum(q.Pauses.Starting(q.r)) }

// longest is the length of the range's longest pause, or 0.
func (q query) longest() model.Time {
	if i := q.Pauses.Longest(q.Pauses.Starting(q.r)); i >= 0 {
		return q.Pauses.LengthAt(i)
	}
	return 0
}

// elapsed is the length of the range, or 0 if that is not real.
func (q query) elapsed() model.Time {
	if !q.Timed {
		return 0
	}
	return q.r.Clip(q.Extent()).Length()
}

// largerHeap is the advice to raise the limit, with the present one where that is known.
func largerHeap(r *hotspot.Run) string {
	if r.HeapLimit > 0 {
		return fmt.Sprintf("raise -Xmx, which is %s", model.Bytes(r.HeapLimit))
	}
	return "raise -Xmx"
}
