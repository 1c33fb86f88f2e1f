package jvm

import (
	"context"
	"fmt"
	"strings"

	"fermata/model"
)

// inquiry is what a rule is given.
type inquiry struct {
	*view
	r      model.Range
	limits model.Thresholds
}

// rules lists the findings. Each is one function that returns nil where all is well.
func (v *view) rules() []model.Rule {
	var rules []model.Rule
	for _, find := range []func(inquiry) *model.Finding{
		fullGC, explicitGC, evacuationFailure, humongousAllocation, metaspacePressure, lateMarking,
		heapGrowth, earlyPromotion, allocationStalls,
		gcOverhead, missedPauseTarget, workerImbalance, cpuStarvation, slowSafepoints,
	} {
		rules = append(rules, model.Rule{Check: func(ctx context.Context, r model.Range, limits model.Thresholds) ([]model.Finding, error) {
			if finding := find(inquiry{v, r, limits}); finding != nil {
				return []model.Finding{*finding}, nil
			}
			return nil, ctx.Err()
		}})
	}
	return rules
}

func (q inquiry) limit(name string, byDefault float64) float64 {
	return q.limits.Of(model.Threshold{Name: name, Default: byDefault})
}

func (q inquiry) share(name string, percent float64) float64 { return q.limit(name, percent) / 100 }

func (q inquiry) length(name string, ms float64) model.Time { return milliseconds(q.limit(name, ms)) }

// suspects are the collections that a rule objects to.
type suspects struct {
	count int
	total model.Time
	first model.Time
	worst collection
}

func (s *suspects) add(c *collection) {
	if s.count++; s.count == 1 {
		s.first = c.from
	}
	if s.total += c.length; s.count == 1 || c.length > s.worst.length {
		s.worst = *c
	}
}

func isForcedFull(c *class) bool { return c.Full && !c.requested }

// gather returns the collections of the classes that pass a test.
func (q inquiry) gather(test func(*class) bool) (s suspects) {
	for c := range q.where(q.r, test) {
		s.add(c)
	}
	return s
}

// finding points at the worst of the suspects, and costs their total.
func (s *suspects) finding(id string, severity model.Severity, headline string, detail ...string) *model.Finding {
	return &model.Finding{
		ID: id, Severity: severity, Headline: headline, Detail: sentences(detail...), Evidence: s.worst.span(), Track: "pauses", Cost: s.total,
	}
}

func sentences(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// when returns advice that only applies on a condition.
func when(applies bool, advice string) string {
	if applies {
		return advice
	}
	return ""
}

func percent(share float64) string { return model.UnitShare.Format(share) }

// paused is the total length of the range's pauses.
func (q inquiry) paused() model.Time { return q.pauses.Sum(q.pauses.Starting(q.r)) }

// longest is the length of the range's longest pause, or 0.
func (q inquiry) longest() model.Time {
	if i := q.pauses.Longest(q.pauses.Starting(q.r)); i >= 0 {
		return q.pauses.LengthAt(i)
	}
	return 0
}

// elapsed is the length of the range, or 0 if that is not real.
func (q inquiry) elapsed() model.Time {
	if !q.timed {
		return 0
	}
	return q.r.Clip(q.extent()).Length()
}

// largerHeap is the advice to raise the limit, with the present one where that is known.
func (r *run) largerHeap() string {
	if r.heapLimit > 0 {
		return fmt.Sprintf("raise -Xmx, which is %s", model.Bytes(r.heapLimit))
	}
	return "raise -Xmx"
}

// fixesYoungSize reports whether flags keep G1 from sizing the young generation.
func (r *run) fixesYoungSize() bool {
	return r.collector == g1 && (r.flagValue("NewSize") > 0 || r.flagValue("NewRatio") > 0)
}

// thresholds names the limits that the rules ask for.
func thresholds() []string {
	return []string{
		"allocation_stall_ms", "full_gc_percent", "gc_overhead_percent", "heap_growth_ms", "heap_growth_percent",
		"humongous_percent", "late_marking_live_percent", "metaspace_collections", "missed_target_percent", "promotion_percent",
		"safepoint_reach_ms", "starved_pause_ms", "worker_idle_percent",
	}
}
