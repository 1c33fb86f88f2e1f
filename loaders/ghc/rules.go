package ghc

import (
	"context"

	"fermata/model"
)

// mostCaps bounds the capabilities of a process for the rules that go through all of them many times.
const mostCaps = 1024

// study is what a rule looks at: one process during a range.
type study struct {
	*snapshot
	process *process
	r       model.Range // clipped to the process
	limits  model.Thresholds
}

// rule returns nil when it has nothing to say.
type rule func(ctx context.Context, s study) (*model.Finding, error)

func (s *snapshot) rules() (rules []model.Rule) {
	for _, check := range []rule{
		findStall, findSequential, findUneven, findBlackHoles, findSparkWaste, findGCOverhead, findGCImbalance, findSlowSync, findHeapGrowth,
	} {
		rules = append(rules, model.Rule{Check: func(ctx context.Context, r model.Range, limits model.Thresholds) (findings []model.Finding, _ error) {
			for _, p := range s.processes {
				own := r.Clip(model.Range{From: p.recorded.From, To: p.extent.To + 1})
				if own.Length() <= 1 {
					continue
				}
				finding, err := check(ctx, study{s, p, own, limits})
				if err != nil {
					return findings, err
				}
				if finding != nil {
					if len(s.processes) > 1 {
						finding.Headline = p.title + ": " + finding.Headline
					}
					findings = append(findings, *finding)
				}
			}
			return findings, nil
		}})
	}
	return rules
}

func (s study) limit(name string, standard float64) float64 {
	return s.limits.Of(model.Threshold{Name: name, Default: standard})
}

func (s study) milliseconds(name string, standard float64) model.Time {
	return model.Time(min(s.limit(name, standard)*float64(model.Millisecond), float64(model.Forever)))
}

func (s study) fraction(name string, standardPercent float64) float64 {
	return s.limit(name, standardPercent) / 100
}

// share is the part of the range that a time takes.
func (s study) share(t model.Time) float64 { return float64(t) / float64(s.r.Length()) }

// portion words that part: "20.5% of the run".
func (s study) portion(t model.Time) string {
	whole := "the range"
	if s.r.Length() >= s.process.recorded.Length() {
		whole = "the run"
	}
	return model.UnitShare.Of(min(s.share(t), 1)).String() + " of " + whole
}

// severity is a warning, or critical from the given share of the range.
func (s study) severity(cost model.Time, critical float64) model.Severity {
	if s.share(cost) >= critical {
		return model.Critical
	}
	return model.Warning
}

// known is the part of the range in which no capability's lane is missing for good.
func (s study) known() model.Range { return s.r.Clip(model.Range{To: s.process.completeUntil}) }

func quoted(text string) string { return "“" + text + "”" }

// thresholds names the limits that the rules ask for.
func thresholds() []string {
	return []string{
		"black_hole_waiters", "gc_balance_percent", "gc_overhead_percent", "gc_sync_percent", "heap_growth_mib",
		"sequential_ms", "sequential_percent", "spark_count", "spark_size_us", "spark_waste_percent", "stall_ms",
		"stall_percent", "stall_waiters", "uneven_ms", "uneven_percent",
	}
}
