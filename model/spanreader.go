package model

import "context"

// SpanTotal is one entry of "spans" in stats --json.
type SpanTotal struct {
	Count int  `json:"count"`
	Total Time `json:"total_ns"`
	Max   Time `json:"max_ns"`
}

// Add takes in more spans.
func (s *SpanTotal) Add(more SpanTotal) {
	s.Count += more.Count
	s.Total = min(s.Total+more.Total, Forever)
	s.Max = max(s.Max, more.Max)
}

// SpanReader answers from the input what would otherwise need all of a trace's spans in memory.
type SpanReader interface {
	// Totals sums the spans that start in r by name.
	Totals(ctx context.Context, r Range) (map[string]SpanTotal, error)
	// Named returns the spans that have any of the names, with only the kinds that they use.
	Named(ctx context.Context, names []string) (*Intervals, error)
}

// SpanScanner is a SpanReader that can visit its spans without keeping them.
type SpanScanner interface {
	// Scan visits at least the spans that overlap r, in no order.
	Scan(ctx context.Context, r Range, visit func(name string, span Interval)) error
}

// ManySpans is as many as are worth keeping in memory unless they are to be drawn or listed.
const ManySpans = 1_000_000

// EachSpan visits at least the spans that overlap r, in no order, and some perhaps twice.
func (t *Trace) EachSpan(ctx context.Context, r Range, visit func(name string, span Interval)) error {
	if scanner, scans := t.SpanReader.(SpanScanner); scans && t.EventCount > ManySpans {
		return scanner.Scan(ctx, r, visit)
	}
	if t.Spans == nil {
		return nil
	}
	spans, err := t.Spans.Get(ctx)
	if err != nil || spans.Len() == 0 {
		return err
	}
	for i := range spans.Open(r.From) {
		visit(spans.KindAt(i).Name, spans.At(i))
	}
	for i, span := range spans.In(r) {
		visit(spans.KindAt(i).Name, span)
	}
	return nil
}
