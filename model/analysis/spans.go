package analysis

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"fermata/model"
	"fermata/model/sched"
)

const (
	maxSpanRows     = 12
	maxNamesInError = 12
	// cheapSpanEvents is the size of trace whose spans are paired and laid out in some tens of milliseconds.
	cheapSpanEvents = 1_000_000
)

// Spans returns a trace's spans, which are an empty list if it has none.
func Spans(ctx context.Context, trace *model.Trace) (*model.Intervals, error) {
	if trace.Spans == nil {
		return &model.Intervals{}, nil
	}
	spans, err := trace.Spans.Get(ctx)
	if spans == nil {
		spans = &model.Intervals{}
	}
	return spans, err
}

// SpanTotals sums the spans that start in r by name. It is empty if there are none.
func SpanTotals(ctx context.Context, trace *model.Trace, r model.Range) (map[string]model.SpanTotal, error) {
	if trace.SpanReader != nil {
		return trace.SpanReader.Totals(ctx, r)
	}
	spans, err := Spans(ctx, trace)
	return TotalsByName(spans, r), err
}

// TotalsByName sums the members that start in r.
func TotalsByName(spans *model.Intervals, r model.Range) map[string]model.SpanTotal {
	return maps.Collect(sortedTotals(spans, r))
}

// NamedTotals yields each name of spans once, in order, with their sum.
type NamedTotals = iter.Seq2[string, model.SpanTotal]

// SortedSpanTotals is SpanTotals for a list that may have millions of names, where a map would take three times the
// room. It is nil if there are no spans.
func SortedSpanTotals(ctx context.Context, trace *model.Trace, r model.Range) (NamedTotals, error) {
	if trace.SpanReader != nil {
		totals, err := trace.SpanReader.Totals(ctx, r)
		if len(totals) == 0 {
			return nil, err
		}
		return func(yield func(string, model.SpanTotal) bool) {
			for _, name := range slices.Sorted(maps.Keys(totals)) {
				if !yield(name, totals[name]) {
					return
				}
			}
		}, err
	}
	spans, err := Spans(ctx, trace)
	if i, j := spans.Starting(r); i >= j {
		return nil, err
	}
	return sortedTotals(spans, r), err
}

func sortedTotals(spans *model.Intervals, r model.Range) NamedTotals {
	kinds := spans.Kinds
	totals := make([]model.SpanTotal, len(kinds))
	var summing sync.WaitGroup
	summing.Go(func() {
		for run := range Sorted(spans, r) {
			totals[run.Kind].Add(model.SpanTotal{Count: run.Len(), Total: run.Total(), Max: run.Max()})
		}
	})
	byName := make([]model.KindID, len(kinds))
	for id := range byName {
		byName[id] = model.KindID(id)
	}
	slices.SortFunc(byName, func(a, b model.KindID) int { return strings.Compare(kinds[a].Name, kinds[b].Name) })
	summing.Wait()
	return func(yield func(string, model.SpanTotal) bool) {
		var sum model.SpanTotal
		for i, id := range byName {
			sum.Add(totals[id])
			if i+1 < len(byName) && kinds[byName[i+1]].Name == kinds[id].Name {
				continue
			}
			if sum.Count > 0 && !yield(kinds[id].Name, sum) {
				return
			}
			sum = model.SpanTotal{}
		}
	}
}

// Names lists the names of a list's kinds, each once, in the order in which they were first seen.
func Names(list *model.Intervals) []string { return firstNames(list, len(list.Kinds)) }

func firstNames(list *model.Intervals, limit int) (names []string) {
	seen := make(map[string]bool, min(limit, len(list.Kinds)))
	for _, kind := range list.Kinds {
		if len(names) == limit {
			break
		}
		if !seen[kind.Name] {
			seen[kind.Name] = true
			names = append(names, kind.Name)
		}
	}
	return names
}

// SpansNamed returns the spans that have any of the names, each of which must occur in the trace.
func SpansNamed(ctx context.Context, trace *model.Trace, names ...string) (*model.Intervals, error) {
	if trace.SpanReader != nil {
		if named, err := trace.SpanReader.Named(ctx, names); err != nil || len(Names(named)) == len(names) {
			return named, err
		}
	}
	spans, err := Spans(ctx, trace)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if !slices.ContainsFunc(spans.Kinds, func(kind model.Kind) bool { return kind.Name == name }) {
			return nil, fmt.Errorf("no spans are named %q: this trace has %s", name, listed(Names(spans)))
		}
	}
	return ofKinds(spans, func(kind model.Kind) bool { return slices.Contains(names, kind.Name) }), nil
}

// listed quotes the first few names, for a message.
func listed(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	var quoted []string
	for _, name := range names[:min(len(names), maxNamesInError)] {
		quoted = append(quoted, fmt.Sprintf("%q", name))
	}
	if more := len(names) - len(quoted); more > 0 {
		quoted = append(quoted, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(quoted, ", ")
}

func spanSource(trace *model.Trace) model.TrackSource {
	all := model.NewLazy(func(ctx context.Context) ([]model.Track, error) {
		spans, err := Spans(ctx, trace)
		if spans.Len() == 0 {
			return nil, err
		}
		return []model.Track{spanTrack(trace, "spans", "Spans", spans)}, err
	})
	build := func(ctx context.Context, name string) ([]model.Track, error) {
		if name == "" {
			return all.Get(ctx)
		}
		spans, err := SpansNamed(ctx, trace, unquoted(name))
		if err != nil {
			return nil, err
		}
		return []model.Track{spanTrack(trace, "spans:"+name, unquoted(name), spans)}, nil
	}
	return model.TrackSource{ID: "spans", Title: "Spans", Auto: trace.EventCount <= cheapSpanEvents && !trace.SpansDrawn, Build: build}
}

func spanTrack(trace *model.Trace, id, title string, spans *model.Intervals) model.Track {
	bars := model.Bars{Rows: spans.Rows(maxSpanRows)}
	if names := firstNames(spans, len(bars.Rows)); len(names) > 1 && len(names) < len(bars.Rows) {
		bars.Compact = rowPerName(spans)
	}
	track := model.Track{ID: id, Title: title, Shape: bars}
	track.Inspect = func(ctx context.Context, span model.Interval) ([]model.Section, error) {
		return DescribeSpan(ctx, trace, span)
	}
	return track
}

// DescribeSpan tells where the time of a span went, and then what its format knows of it.
func DescribeSpan(ctx context.Context, trace *model.Trace, span model.Interval) ([]model.Section, error) {
	breakdown, err := sched.ExplainSpan(ctx, trace, span)
	if err != nil {
		return nil, err
	}
	sections := breakdown.Sections()
	if trace.DescribeSpan == nil {
		return sections, nil
	}
	own, err := trace.DescribeSpan(ctx, span)
	return append(sections, own...), err
}

// SlowestSpan returns the longest of the spans with a name that start in r.
func SlowestSpan(ctx context.Context, trace *model.Trace, name string, r model.Range) (model.Interval, error) {
	spans, err := SpansNamed(ctx, trace, name)
	if err != nil {
		return model.Interval{}, err
	}
	slowest := spans.Longest(spans.Starting(r))
	if slowest < 0 {
		return model.Interval{}, fmt.Errorf("no span named %q starts in that range", name)
	}
	return spans.At(slowest), nil
}

func rowPerName(spans *model.Intervals) []*model.Intervals {
	names, rowOf := Classify(spans, ByName)
	rows := make([]*model.Intervals, len(names))
	for i := range rows {
		rows[i] = &model.Intervals{Kinds: spans.Kinds}
	}
	for _, span := range spans.In(model.Everything()) {
		rows[rowOf[span.Kind]].Append(span)
	}
	return rows
}
