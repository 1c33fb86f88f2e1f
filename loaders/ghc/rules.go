package ghc

import (
	"context"

	"fermata/model"
	"fermata/model/sched"
)

// mostCaps bounds the capabilities of a process for the rules that go through all of them many times.
const mostCaps = 1024

// study is what a rule looks at: one process during a range.
type study struct {
	*snapshot
	sched.Scope
	process *process
}

func (s *snapshot) rules() (rules []model.Rule) {
	for _, check := range []func(context.Context, study) (*model.Finding, error){
		findSequential, findUneven, findBlackHoles, findSparkWaste, findGCOverhead, findGCImbalance, findSlowSync, findHeapGrowth,
	} {
		rules = append(rules, model.Rule{Check: sched.EachProcess(s.threads, func(ctx context.Context, scope sched.Scope) (*model.Finding, error) {
			return check(ctx, study{s, scope, s.processes[scope.Index]})
		})})
	}
	return rules
}

func (s study) limit(name string, standard float64) float64 {
	return s.Limits.Of(model.Threshold{Name: name, Default: standard})
}

func (s study) milliseconds(name string, standard float64) model.Time {
	return s.Limits.Time(model.Threshold{Name: name, Default: standard})
}

func (s study) fraction(name string, standardPercent float64) float64 {
	return s.limit(name, standardPercent) / 100
}

// thresholds names the limits that the rules ask for.
func thresholds() []string {
	return []string{
		"black_hole_waiters", "gc_balance_percent", "gc_overhead_percent", "gc_sync_percent", "heap_growth_mib",
		"sequential_ms", "sequential_percent", "spark_count", "spark_size_us", "spark_waste_percent",
		"uneven_ms", "uneven_percent",
	}
}
