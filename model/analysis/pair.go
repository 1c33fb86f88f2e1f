package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"fermata/model"
)

// PairName is the name of the spans that WithPair makes.
func PairName(startType, stopType string) string { return startType + " to " + stopType }

// WithPair returns an enriched copy of a trace with more spans, named by PairName: from events of one type to events
// of another. A stop ends the latest open start of its own thread or stream, and failing that the latest of all.
// With one type for both, each event ends a span and starts the next.
func WithPair(ctx context.Context, trace *model.Trace, startType, stopType string) (*model.Trace, error) {
	ends, err := readEnds(ctx, trace.Events, startType, stopType)
	if err != nil {
		return nil, err
	}
	spans, err := Spans(ctx, trace)
	if err != nil {
		return nil, err
	}
	name := PairName(startType, stopType)
	var all collection
	all.add(spans, func(span model.Interval) bool { return spans.Kinds[span.Kind].Name != name })
	kind := all.kinds.Intern(model.Kind{Name: name, Tone: model.Category(len(all.kinds.Kinds))})
	unpaired := pairEnds(ends, func(r model.Range) { all.items = append(all.items, model.Interval{Range: r, Kind: kind}) })

	changed := *trace
	changed.Spans, changed.SpanReader, changed.DescribeSpan = model.Ready(all.sorted()), nil, nil // the loader knows nothing of the new ones
	if unpaired > 0 && startType != stopType {
		message := fmt.Sprintf("%s events have no partner and are not counted in %q", model.Count(unpaired), name)
		changed.Notices = append(slices.Clip(trace.Notices), model.Notice{Message: message, Harmless: true})
	}
	return Enrich(&changed), nil
}

// owner is a thread, or a stream for events that have no thread.
type owner struct {
	thread int64
	stream int32
}

type spanEnd struct {
	time          model.Time
	owner         owner
	starts, stops bool
}

// readEnds returns the events of two types in the order of time.
func readEnds(ctx context.Context, events *model.Events, startType, stopType string) ([]spanEnd, error) {
	var ends []spanEnd
	err := scanEvents(ctx, events, []string{startType, stopType}, func(event model.Event, name string) {
		by := owner{thread: event.Thread}
		if event.Thread == 0 {
			by.stream = event.Stream
		}
		ends = append(ends, spanEnd{event.Time, by, name == startType, name == stopType})
	})
	slices.SortStableFunc(ends, func(a, b spanEnd) int { return cmp.Compare(a.time, b.time) })
	return ends, err
}

// pairEnds reports each span, and returns how many ends were left over.
func pairEnds(ends []spanEnd, found func(model.Range)) (unpaired int) {
	// Each open start is on two stacks; taking it from one leaves a stale entry in the other.
	own, all, taken := map[owner][]int{}, []int(nil), make([]bool, len(ends))
	pop := func(stack []int) ([]int, int) {
		for n := len(stack) - 1; n >= 0; n-- {
			if !taken[stack[n]] {
				return stack[:n], stack[n]
			}
		}
		return stack[:0], -1
	}
	for i, end := range ends {
		if end.stops {
			var start int
			if own[end.owner], start = pop(own[end.owner]); start < 0 && !end.starts {
				all, start = pop(all)
			}
			if start < 0 {
				unpaired++
			} else {
				taken[start] = true
				unpaired--
				found(model.Range{From: ends[start].time, To: end.time})
			}
		}
		if end.starts {
			own[end.owner], all = append(own[end.owner], i), append(all, i)
			unpaired++
		}
	}
	return unpaired
}
