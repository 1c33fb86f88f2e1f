package stats

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"fermata/model"
	"fermata/model/analysis"
)

// Metric is a number that a budget can limit.
type Metric int

// The metrics. More is better only of Throughput.
const (
	Longest Metric = iota
	P99
	FullCollections
	Throughput
)

func (m Metric) name(r *Brief) string {
	return [...]string{"longest " + r.heldNoun(), "p99 " + r.heldNoun(), "full collections", "throughput"}[m]
}

func (m Metric) unit() model.Unit {
	return [...]model.Unit{model.UnitDuration, model.UnitDuration, model.UnitCount, model.UnitShare}[m]
}

// of returns the number as far as it was read, or why there is none.
func (m Metric) of(r *Brief) (float64, error) {
	held := r.held()
	switch {
	case held == nil:
		return 0, errors.New("it has no data on pauses")
	case held.Count == 0 && !r.Complete:
		return 0, errPartial
	case held.Count == 0:
		return 0, errors.New("it has no data: there is not one pause to measure")
	case m == Longest && held.Max != nil:
		return float64(*held.Max), nil
	case m == P99 && held.P99 != nil:
		return float64(*held.P99), nil
	case m == FullCollections && r.Pauses != nil && r.Pauses.Full != nil:
		return float64(*r.Pauses.Full), nil
	case m == FullCollections:
		return 0, errors.New("it does not say which pauses are full collections")
	case m == Throughput && r.Throughput != nil:
		return *r.Throughput, nil
	case m == Throughput:
		return 0, errors.New("it has no time stamps")
	}
	return 0, errors.New("it does not give that figure")
}

// errPartial is why a figure that looks good proves nothing.
var errPartial = errors.New("a part of it is missing or could not be read")

// Remedies says what to do about a trace that cannot support a budget, as far as that is known.
func Remedies(trace *model.Trace) []string {
	var lines []string
	if trace.Stops == nil || analysis.StopsArePartial(trace) {
		if advice := trace.Advice(model.PausesFeature); advice != "" {
			lines = append(lines, "To record pauses: "+advice)
		}
		if trace.Spans != nil {
			lines = append(lines, "If its spans are pauses, name them with --pauses.")
		}
	}
	if trace.StopThreshold > 0 {
		lines = append(lines, "To record every safepoint, use -XX:StartFlightRecording=settings=profile.")
	}
	for _, notice := range model.Losses(trace.Notices) {
		if notice.Remedy == "" {
			continue
		}
		line := notice.String() + ". To check it, " + model.Printable(notice.Remedy)
		if notice.MissingBefore != nil && !trace.Untimed {
			line += "; if a late start is meant, say so with --from " + model.FormatDuration(*notice.MissingBefore)
		}
		lines = append(lines, line+".")
	}
	return lines
}

// Budget is a limit on one metric.
type Budget struct {
	Metric   Metric
	Limit    float64
	Origin   string // where the limit comes from
	unknown  error  // why there is no limit
	byPauses bool   // the limit comes from a baseline that has no stops
}

// BaselineBudgets lets each metric be worse than the baseline's by a share. For throughput, that share applies to the
// time lost: from 99% to 90% is ten times the pausing, not a tenth less work.
func BaselineBudgets(baseline, subject *Brief, tolerance float64) []Budget {
	if baseline == nil {
		return nil
	}
	byPauses := baseline.Stops == nil
	if byPauses {
		subject = subject.withoutStops()
	}
	var budgets []Budget
	for _, metric := range [...]Metric{Longest, P99, FullCollections, Throughput} {
		base, err := metric.of(baseline)
		if _, own := metric.of(subject); err != nil && own != nil && len(budgets) > 0 {
			continue // neither records it, so it was not asked for
		}
		if err == nil && !baseline.Complete {
			err = errPartial
		}
		b := Budget{Metric: metric, Limit: base * (1 + tolerance), unknown: err, byPauses: byPauses}
		if metric == Throughput {
			b.Limit = max(base-(1-base)*tolerance, 0)
		} else {
			b.Limit = math.Floor(b.Limit)
		}
		b.Origin = fmt.Sprintf("baseline %s, tolerance %s%%", metric.unit().Format(base), model.UnitNumber.Format(100*tolerance))
		budgets = append(budgets, b)
	}
	return budgets
}

// Judge gives the line to print, and whether the budget is known to be kept.
func (b Budget) Judge(r *Brief) (verdict string, kept bool) {
	if b.byPauses {
		r = r.withoutStops()
	}
	name := b.Metric.name(r)
	fail := func(format string, args ...any) (string, bool) {
		return fmt.Sprintf("FAIL  "+name+": "+format, args...), false
	}
	value, err := b.Metric.of(r)
	switch {
	case b.unknown != nil:
		return fail("the baseline cannot set a budget, because %v", b.unknown)
	case err != nil:
		return fail("the trace cannot support %s, because %v", b.Origin, err)
	}
	shown, limit := distinct(b.Metric.unit(), value, b.Limit)
	threshold := cmp.Or(r.Stops, new(stopRecord)).Threshold
	leftOut := fmt.Sprintf("it leaves out safepoints under %s", threshold)
	switch order := cmp.Compare(value, b.Limit); {
	case b.Metric == Throughput && order < 0:
		return fail("%s is under the budget of %s (%s)", shown, limit, b.Origin)
	case b.Metric != Throughput && order > 0:
		return fail("%s is over the budget of %s (%s)", shown, limit, b.Origin)
	case (b.Metric == Longest || b.Metric == P99) && b.Limit < float64(threshold):
		return fail("%s so far, but the trace cannot support %s, because %s", shown, b.Origin, leftOut)
	case r.Stops != nil && r.Stops.LowerBound && threshold == 0:
		return fail("%s so far, but the trace cannot support %s, because it leaves out the pauses", shown, b.Origin)
	case !r.Complete:
		return fail("%s so far, but the trace cannot support %s, because %v", shown, b.Origin, errPartial)
	case b.Metric == Throughput && threshold > 0 && r.leastThroughput < b.Limit:
		return fail("%s so far, but the trace cannot support %s, because %s, which could bring it down to %s",
			shown, b.Origin, leftOut, model.UnitShare.Of(r.leastThroughput))
	case b.Metric == Throughput && threshold > 0:
		shown += fmt.Sprintf(", or %s at worst since %s,", model.UnitShare.Of(r.leastThroughput), leftOut)
	}
	return fmt.Sprintf("ok    %s: %s is within the budget of %s (%s)", name, shown, limit, b.Origin), true
}

// distinct prints two figures, exactly if rounding would make unlike ones look alike.
func distinct(unit model.Unit, a, b float64) (string, string) {
	switch {
	case a == b || unit.Format(a) != unit.Format(b):
		return unit.Format(a), unit.Format(b)
	case unit == model.UnitShare:
		return fmt.Sprintf("%.6f%%", 100*a), fmt.Sprintf("%.6f%%", 100*b)
	}
	return model.Time(a).Precise(1), model.Time(b).Precise(1)
}
