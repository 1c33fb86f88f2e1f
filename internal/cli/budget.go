package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"fermata/model"
	"fermata/model/analysis"
)

// gauge is a figure that a budget can limit.
type gauge struct {
	name    string // NOUN stands for "pause" or "stop"
	unit    model.Unit
	isFloor bool                           // more is better
	read    func(*record) (float64, error) // of a record that has pauses or stops
}

func lengthGauge(name string, length func(*lengthsRecord) *model.Time) gauge {
	return gauge{name: name, unit: model.UnitDuration, read: func(r *record) (float64, error) {
		if length(r.held()) == nil {
			return 0, errors.New("it does not give that figure")
		}
		return float64(*length(r.held())), nil
	}}
}

func longestPause() gauge {
	return lengthGauge("longest NOUN", func(p *lengthsRecord) *model.Time { return p.Max })
}

func p99Pause() gauge {
	return lengthGauge("p99 NOUN", func(p *lengthsRecord) *model.Time { return p.P99 })
}

func fullCollections() gauge {
	return gauge{name: "full collections", unit: model.UnitCount, read: func(r *record) (float64, error) {
		if r.Pauses == nil || r.Pauses.Full == nil {
			return 0, errors.New("it does not say which pauses are full collections")
		}
		return float64(*r.Pauses.Full), nil
	}}
}

func throughput() gauge {
	return gauge{name: "throughput", unit: model.UnitShare, isFloor: true, read: func(r *record) (float64, error) {
		if r.Throughput == nil {
			return 0, errors.New("it has no time stamps")
		}
		return *r.Throughput, nil
	}}
}

// of returns the figure as far as it was read, or why there is none.
func (g gauge) of(r *record) (float64, error) {
	switch {
	case r.held() == nil:
		return 0, errors.New("it has no data on pauses")
	case r.held().Count == 0 && !r.Complete:
		return 0, errPartial
	case r.held().Count == 0:
		return 0, errors.New("it has no data: there is not one pause to measure")
	}
	return g.read(r)
}

// errPartial is why a figure that looks good proves nothing.
var errPartial = errors.New("a part of it is missing or could not be read")

// remedies says what to do about a trace that cannot support a budget, as far as that is known.
func remedies(trace *model.Trace) []string {
	var lines []string
	if trace.Stops == nil {
		for _, hint := range trace.Hints {
			if hint.Feature == model.PausesFeature {
				lines = append(lines, "To record pauses: "+hint.Advice)
			}
		}
		if trace.Spans != nil {
			lines = append(lines, "If its spans are pauses, name them with --pauses.")
		}
	}
	for _, notice := range model.Losses(trace.Notices) {
		if notice.Remedy == "" {
			continue
		}
		line := notice.String() + ". To check it, " + model.Printable(notice.Remedy)
		if notice.MissingBefore != nil && !trace.Untimed {
			line += "; if a late start is meant, say so with --from " + analysis.FormatDuration(*notice.MissingBefore)
		}
		lines = append(lines, line+".")
	}
	return lines
}

// budget is a limit on one figure.
type budget struct {
	gauge
	limit    float64
	origin   string // where the limit comes from
	unknown  error  // why there is no limit
	byPauses bool   // the limit comes from a baseline that has no stops
}

// baselineBudgets lets each figure be worse than the baseline's by a share. For throughput, that share applies to the
// time lost: from 99% to 90% is ten times the pausing, not a tenth less work.
func baselineBudgets(baseline, subject *record, tolerance float64) []budget {
	if baseline == nil {
		return nil
	}
	byPauses := baseline.Stops == nil
	if byPauses {
		subject = subject.withoutStops()
	}
	var budgets []budget
	for _, figure := range [...]gauge{longestPause(), p99Pause(), fullCollections(), throughput()} {
		base, err := figure.of(baseline)
		if _, own := figure.of(subject); err != nil && own != nil && len(budgets) > 0 {
			continue // neither records it, so it was not asked for
		}
		if err == nil && !baseline.Complete {
			err = errPartial
		}
		b := budget{gauge: figure, limit: base * (1 + tolerance), unknown: err, byPauses: byPauses}
		if figure.isFloor {
			b.limit = max(base-(1-base)*tolerance, 0)
		} else {
			b.limit = math.Floor(b.limit)
		}
		b.origin = fmt.Sprintf("baseline %s, tolerance %s%%", figure.unit.Format(base), model.UnitNumber.Format(100*tolerance))
		budgets = append(budgets, b)
	}
	return budgets
}

// judge gives the line to print, and whether the budget is known to be kept.
func (b budget) judge(r *record) (verdict string, kept bool) {
	if b.byPauses {
		r = r.withoutStops()
	}
	name := strings.Replace(b.name, "NOUN", r.heldNoun(), 1)
	fail := func(format string, args ...any) (string, bool) {
		return fmt.Sprintf("FAIL  "+name+": "+format, args...), false
	}
	value, err := b.of(r)
	switch {
	case b.unknown != nil:
		return fail("the baseline cannot set a budget, because %v", b.unknown)
	case err != nil:
		return fail("the trace cannot support %s, because %v", b.origin, err)
	}
	shown, limit := distinct(b.unit, value, b.limit)
	switch order := cmp.Compare(value, b.limit); {
	case b.isFloor && order < 0:
		return fail("%s is under the budget of %s (%s)", shown, limit, b.origin)
	case !b.isFloor && order > 0:
		return fail("%s is over the budget of %s (%s)", shown, limit, b.origin)
	case !r.Complete:
		return fail("%s so far, but the trace cannot support %s, because %v", shown, b.origin, errPartial)
	}
	return fmt.Sprintf("ok    %s: %s is within the budget of %s (%s)", name, shown, limit, b.origin), true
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
