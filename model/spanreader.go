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
