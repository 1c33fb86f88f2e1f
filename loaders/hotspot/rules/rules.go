// Package rules finds what is wrong with the collections of a JVM, whatever format told of them.
//
// Each run is judged by itself. Its facts are worked out once, and every finding reads them, so no two can disagree.
// A finding names the others that are only its symptoms, and package analysis folds them under it.
package rules

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"fermata/loaders/hotspot"
	"fermata/model"
)

// The IDs of the findings.
const (
	idHeapGrowth        = "heap-growth"
	idFullGC            = "full-gc"
	idAllocationStall   = "allocation-stall"
	idLateMarking       = "late-marking"
	idFragmentation     = "fragmentation"
	idPromotionFailure  = "promotion-failure"
	idEvacuationFailure = "evacuation-failure"
	idHumongous         = "humongous"
	idExplicitGC        = "explicit-gc"
	idMetaspace         = "metaspace"
	idOverhead          = "gc-overhead"
	idEarlyPromotion    = "early-promotion"
	idPauseTarget       = "pause-target"
	idLongYoung         = "long-young-pause"
	idLongMarking       = "long-marking-pause"
	idImbalance         = "gc-imbalance"
	idStarvation        = "cpu-starvation"
	idSlowSafepoint     = "slow-safepoint"
	idOperation         = "vm-operation"
)

// For gives the rules. The view may be nil if none is going to be checked.
func For(v *hotspot.View) []model.Rule {
	thresholds := []model.Threshold{
		fullGCPercent, humongousPercent, metaspaceCollections, lateMarkingLivePercent, heapGrowthPercent,
		heapGrowthMillis, promotionPercent, allocationStallMillis, gcOverheadPercent, missedTargetPercent,
		workerIdlePercent, starvedPauseMillis, safepointReachMillis, operationMillis,
	}
	check := func(ctx context.Context, r model.Range, limits model.Thresholds) ([]model.Finding, error) {
		return judge(ctx, v, r, limits), ctx.Err()
	}
	return []model.Rule{{ID: "jvm", Thresholds: thresholds, Check: check}}
}

// judge gives each finding once, from the run in which it was at its worst.
func judge(ctx context.Context, v *hotspot.View, r model.Range, limits model.Thresholds) (findings []model.Finding) {
	for _, run := range worstRuns(v, r) {
		if ctx.Err() != nil {
			return nil
		}
		f := gatherFacts(v, run, r, limits)
		for _, finding := range f.findings() {
			finding.During = f.r
			if len(v.Runs) > 1 {
				finding.Headline += fmt.Sprintf(" (run %d)", run+1)
			}
			findings = keepGravest(findings, finding)
		}
	}
	return findings
}

func (f *facts) findings() (found []*model.Finding) {
	f.busy, f.starved = f.busiest(), f.findStarved()
	for _, find := range []func(*facts) *model.Finding{
		heapGrowth, waitsForMemory, fullGC, lateMarking, fragmentation, promotionFailure, evacuationFailure,
		humongousAllocation, explicitGC, metaspacePressure, gcOverhead, earlyPromotion, missedPauseTarget,
		longYoungPauses, longMarkingPauses, workerImbalance, cpuStarvation, slowSafepoints, slowOperations,
	} {
		if finding := find(f); finding != nil {
			found = append(found, finding)
		}
	}
	if leak := f.leakAround(found); leak != nil {
		found = append(found, leak)
	}
	return found
}

func keepGravest(findings []model.Finding, finding *model.Finding) []model.Finding {
	i := slices.IndexFunc(findings, func(kept model.Finding) bool { return kept.ID == finding.ID })
	if i < 0 {
		return append(findings, *finding)
	}
	if cmp.Or(cmp.Compare(finding.Severity.Rank(), findings[i].Severity.Rank()),
		cmp.Compare(finding.Cost, findings[i].Cost)) > 0 {
		findings[i] = *finding
	}
	return findings
}

// worstRuns lists the runs that r touches. Of very many, it keeps those that lost the most time.
func worstRuns(v *hotspot.View, r model.Range) []int {
	const most = 64
	var runs []int
	lost := make([]model.Time, len(v.Runs))
	for i := range v.Runs {
		if part := r.Clip(v.RunRange(i)); part.Length() > 0 {
			runs = append(runs, i)
			if v.Stops != nil {
				lost[i] = v.Stops.Parts(part.Clip(v.Extent())).Total()
			}
		}
	}
	slices.SortStableFunc(runs, func(a, b int) int { return cmp.Compare(lost[b], lost[a]) })
	return runs[:min(len(runs), most)]
}

// group is the collections that a finding speaks of.
type group struct {
	model.Delays[hotspot.Collection]
	span  model.Range
	kinds []*hotspot.Class
	full  int // how many are Full GCs
}

func (g *group) add(c *hotspot.Collection) {
	g.Add(*c, c.Length)
	if g.Count == 1 {
		g.span.From = c.From
	}
	g.span.To = c.Span().To
	if c.Class.Full {
		g.full++
	}
	if !slices.Contains(g.kinds, c.Class) {
		g.kinds = append(g.kinds, c.Class)
	}
}

// holds reports whether a stop was mostly one of these collections.
func (g *group) holds(stop model.Stop) bool {
	isKind := func(c *hotspot.Class) bool { return c.Kind == *stop.Kind }
	isDuring := stop.From <= g.span.To && stop.To >= g.span.From
	return isDuring && 2*stop.Parts.GC >= stop.Length() && slices.ContainsFunc(g.kinds, isKind)
}

// finding warns of the collections. It points at the worst, and costs their total.
func (g *group) finding(id, headline string, detail ...string) *model.Finding {
	return &model.Finding{
		ID: id, Severity: model.Warning, Headline: headline, Detail: sentences(detail...), Evidence: g.Worst.Span(),
		Track: "pauses", Cost: g.Total, Caused: g.holds,
	}
}

func sentences(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// When returns advice that only applies on a condition.
func When(applies bool, advice string) string { return either(applies, advice, "") }

func either(condition bool, then, otherwise string) string {
	if condition {
		return then
	}
	return otherwise
}

func percent(share float64) string { return model.UnitShare.Format(share) }

func size[N float32 | float64](bytes N) string { return model.Bytes(float64(bytes)).String() }
