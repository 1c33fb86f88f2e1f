package compare

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"fermata/model"
	"fermata/model/analysis"
)

// LeastFleet is the number of traces from which they are a fleet: of two, neither can be the odd one.
const LeastFleet = 3

// Standing is one trace's row in a fleet. It does not keep the trace in memory. A figure that is not known is blank.
type Standing struct {
	Name, Format string
	Verdict      *model.Finding // nil if there is no finding
	Found        []string       // the IDs of all its findings
	Silence      string         // what it means that there is none
	Doubtful     bool           // a part is missing, or there was nothing to judge

	Longest, P99, Throughput, LiveSet model.Value

	Length model.Time
	Odd    string // how it differs from the rest; empty if it does not
}

// Assess gives the standing of a range of a trace, all but whether it is odd.
func Assess(ctx context.Context, side Side, limits model.Thresholds) (Standing, error) {
	trace, r := side.Trace, side.Range
	s := Standing{Name: trace.Name, Format: trace.Format, Length: r.Clip(trace.Extent()).Length()}
	if s.Length == 0 && r != model.Everything() {
		s.Doubtful, s.Silence = true, "This trace has nothing in that range."
		return s, nil
	}
	s.Silence = analysis.NoFindings(trace)
	s.Doubtful = len(model.Losses(trace.Notices)) > 0 || analysis.IsUnread(trace) || trace.Pauses == nil && len(trace.Rules) == 0
	if trace.Stops != nil {
		stats := analysis.Measure(&trace.Stops.List, r)
		if stats.Count > 0 {
			s.Longest, s.P99 = model.Duration(stats.Max), model.Duration(stats.P99)
		}
	}
	s.Throughput, _ = analysis.ThroughputValue(trace, r) // one that is unknown is blank
	if trace.Memory != nil {
		s.LiveSet = trace.Memory(r).Live.With("")
	}
	findings, err := analysis.Findings(ctx, trace, r, limits)
	if len(findings) > 0 {
		s.Verdict = &findings[0]
	}
	for _, finding := range findings {
		s.Found = append(s.Found, finding.ID)
	}
	if err != nil {
		s.Doubtful, s.Silence = true, "It could not be judged: "+err.Error()+"."
	}
	return s, ctx.Err()
}

// Fleet is the standings of several traces, with the odd ones marked.
type Fleet []Standing

// AssessAll makes the fleet of some traces, on all cores.
func AssessAll(ctx context.Context, sides []Side, limits model.Thresholds) (Fleet, error) {
	standings := make([]Standing, len(sides))
	var jobs errgroup.Group
	jobs.SetLimit(runtime.GOMAXPROCS(0))
	for i, side := range sides {
		jobs.Go(func() (err error) {
			if ctx.Err() == nil {
				standings[i], err = Assess(ctx, side, limits)
			}
			return err
		})
	}
	err := errors.Join(jobs.Wait(), ctx.Err())
	return NewFleet(standings), err
}

// Odd lists the traces that stand out, by their index.
func (f Fleet) Odd() (odd []int) {
	for i, s := range f {
		if s.Odd != "" {
			odd = append(odd, i)
		}
	}
	return odd
}

// Summary says in a sentence who stands out. That nobody does is no all-clear, since all may be equally sick.
func (f Fleet) Summary() string {
	alike := map[string]int{}
	mostAlike, troubled := 0, 0
	for _, s := range f {
		alike[s.Format]++
		mostAlike = max(mostAlike, alike[s.Format])
		if s.isTroubled() {
			troubled++
		}
	}
	switch odd := f.Odd(); {
	case len(odd) == 1:
		return fmt.Sprintf("Of %d traces, %s stands out", len(f), f[odd[0]].Name)
	case len(odd) > 1:
		return fmt.Sprintf("Of %d traces, %d stand out", len(f), len(odd))
	case mostAlike < LeastFleet:
		return "Too few of these traces are of one format to tell which stands out"
	case troubled > 0:
		return fmt.Sprintf("None of the %d traces stands out from the rest, but there is a problem in %d", len(f), troubled)
	}
	return fmt.Sprintf("None of the %d traces stands out from the rest", len(f))
}

func (s Standing) isTroubled() bool { return s.Verdict != nil && s.Verdict.Severity != model.Info }

// Account gives a trace's verdict in full, or what its having none means.
func (s Standing) Account() string {
	switch {
	case s.Verdict != nil:
		return s.Verdict.Headline + "."
	case s.Odd != "" && !s.Doubtful: // its Silence would deny that it stands out
		return "It has no finding."
	}
	return s.Silence
}

// verdictName leads with the ID, which a narrow column would otherwise cut off. Most verdicts are warnings.
func (s Standing) verdictName() string {
	switch {
	case s.Verdict == nil && s.Doubtful:
		return "unknown"
	case s.Verdict == nil:
		return "no finding"
	}
	name := s.Verdict.ID
	if s.Verdict.Severity != model.Warning {
		name += ", " + string(s.Verdict.Severity)
	}
	if s.Doubtful {
		name += ", incomplete"
	}
	return name
}

// Table has a row for each trace, with the odd ones first.
func (f Fleet) Table() *model.Table {
	order := f.Odd()
	for i := range f {
		if f[i].Odd == "" {
			order = append(order, i)
		}
	}
	at := func(row int) *Standing { return &f[order[row]] }
	figure := func(title string, unit model.Unit, of func(*Standing) model.Value) model.TableColumn {
		return model.ValueColumn(title, unit, func(row int) model.Value { return of(at(row)) })
	}
	columns := []model.TableColumn{
		model.TextColumn("Trace", func(row int) string { return at(row).Name }),
		model.TextColumn("Verdict", func(row int) string { return at(row).verdictName() }),
		figure("Longest stop", model.UnitDuration, func(s *Standing) model.Value { return s.Longest }),
		figure("p99", model.UnitDuration, func(s *Standing) model.Value { return s.P99 }),
		figure("Throughput", model.UnitShare, func(s *Standing) model.Value { return s.Throughput }),
		figure("Live set", model.UnitBytes, func(s *Standing) model.Value { return s.LiveSet }),
		model.TextColumn("In words", func(row int) string { return at(row).words() }).Keyed(model.KeyDetail),
	}
	if len(f.Odd()) > 0 {
		columns = slices.Insert(columns, 1, model.TextColumn("Odd", func(row int) string { return at(row).mark() }))
	}
	table := model.TableOf(len(f), columns, nil)
	table.Trace = func(row int) int { return order[row] }
	return table
}

func (s Standing) mark() string {
	if s.Odd == "" {
		return ""
	}
	return "odd"
}

func (s Standing) words() string {
	if s.Odd == "" {
		return s.Account()
	}
	return model.Capitalised(s.Odd) + ". " + s.Account()
}
