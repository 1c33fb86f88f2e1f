package sched

import (
	"context"

	"fermata/model"
)

// Scope is what a rule looks at: one process during a range.
type Scope struct {
	Threads *model.Threads
	Process *model.Process
	Index   int         // of the process
	Range   model.Range // clipped to the process
	Limits  model.Thresholds
}

// EachProcess makes the Check of a rule from a check of one process, which returns nil when it has nothing to say.
func EachProcess(
	threads *model.Threads, check func(context.Context, Scope) (*model.Finding, error),
) func(context.Context, model.Range, model.Thresholds) ([]model.Finding, error) {
	return func(ctx context.Context, r model.Range, limits model.Thresholds) ([]model.Finding, error) {
		var findings []model.Finding
		for i := range threads.Processes {
			p := &threads.Processes[i]
			s := Scope{Threads: threads, Process: p, Index: i, Limits: limits}
			s.Range = r.Clip(s.Whole())
			if s.Range.Length() <= 1 {
				continue
			}
			finding, err := check(ctx, s)
			if err != nil {
				return findings, err
			}
			if finding == nil {
				continue
			}
			if len(threads.Processes) > 1 {
				finding.Headline = p.Title + ": " + finding.Headline
			}
			findings = append(findings, *finding)
		}
		return findings, nil
	}
}

// Whole is the range that the scope would have without a selection.
func (s Scope) Whole() model.Range {
	return model.Range{From: s.Process.Recorded.From, To: s.Process.Extent.To + 1}
}

// IsWhole reports whether the range is all that was recorded of the process.
func (s Scope) IsWhole() bool { return s.Range.Length() >= s.Process.Recorded.Length() }

// Share is the part of the range that a time takes.
func (s Scope) Share(t model.Time) float64 { return float64(t) / float64(s.Range.Length()) }

// Portion words that part: "20.5% of the run".
func (s Scope) Portion(t model.Time) string {
	whole := "the range"
	if s.IsWhole() {
		whole = "the run"
	}
	return model.UnitShare.Of(min(s.Share(t), 1)).String() + " of " + whole
}

// Severity is a warning, or critical from the given share of the range.
func (s Scope) Severity(cost model.Time, critical float64) model.Severity {
	if s.Share(cost) >= critical {
		return model.Critical
	}
	return model.Warning
}

// Known is the part of the range from which nothing is missing.
func (s Scope) Known() model.Range { return s.Range.Clip(model.Range{To: s.Process.CompleteUntil}) }

// InnermostSpan names the latest span that is open in the middle of r and covers most of it. Given a thread, it has to
// be one that the thread started.
func (s Scope) InnermostSpan(ctx context.Context, thread model.ThreadID, r model.Range) (name string, err error) {
	if s.Threads.Spans == nil || thread != 0 && s.Threads.SpanThread == nil {
		return "", nil
	}
	spans, err := s.Threads.Spans.Get(ctx)
	if err != nil {
		return "", err
	}
	for i := range spans.Open(r.From + r.Length()/2) {
		span := spans.At(i)
		if span.Clip(r).Length() <= r.Length()/2 {
			continue
		}
		if s.Threads.SpanProcess != nil && s.Threads.SpanProcess(span) != s.Index {
			continue
		}
		if thread == 0 || s.Threads.SpanThread(span) == thread {
			name = spans.KindAt(i).Name
		}
	}
	return name, nil
}
