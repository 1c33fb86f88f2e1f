package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"fermata/model"
	"fermata/model/ordering"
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
	others := ofKinds(spans, func(kind model.Kind) bool { return kind.Name != name })
	kinds := []model.Kind{{Name: name, Tone: model.Category(len(others.Kinds))}}
	var paired []model.Interval
	var pairer ordering.Pairer
	for _, end := range ends {
		if end.stops {
			if start := pairer.Stop(end.time, end.owner, end.starts); start != nil {
				paired = append(paired, model.Interval{Range: model.Range{From: start.Time, To: end.time}})
			}
		}
		if end.starts {
			pairer.Start(end.time, end.owner, nil)
		}
	}

	all := joined([]*model.Intervals{others, model.NewIntervals(kinds, paired)})
	all.Intern(kinds[0]) // the name is known even if nothing was paired
	changed := *trace
	changed.Spans = model.Ready(all)
	changed.SpanReader, changed.DescribeSpan = nil, nil // the loader knows nothing of the new ones
	if unpaired := pairer.Unclosed + pairer.Unopened; unpaired > 0 && startType != stopType {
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
	owner         int32 // numbered as they are first seen
	starts, stops bool
}

// readEnds returns the events of two types in the order of time.
func readEnds(ctx context.Context, events *model.Events, startType, stopType string) ([]spanEnd, error) {
	var ends []spanEnd
	numbers := map[owner]int32{}
	err := scanEvents(ctx, events, []string{startType, stopType}, func(event model.Event, name string) {
		by := owner{thread: event.Thread}
		if event.Thread == 0 {
			by.stream = event.Stream
		}
		number, known := numbers[by]
		if !known {
			number = int32(len(numbers))
			numbers[by] = number
		}
		ends = append(ends, spanEnd{event.Time, number, name == startType, name == stopType})
	})
	slices.SortStableFunc(ends, func(a, b spanEnd) int { return cmp.Compare(a.time, b.time) })
	return ends, err
}
