package tuningfork

import (
	"context"
	"fmt"
	"slices"

	"fermata/model"
	"fermata/model/ordering"
)

// Named implements model.SpanReader.
func (f *feed) Named(ctx context.Context, names []string) (*model.Intervals, error) {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	read := func(ctx context.Context) (*model.Intervals, error) {
		if row, err := f.drawnRow(ctx, names); row != nil || err != nil {
			return row, err
		}
		return f.readSpans(ctx, func(name string) bool { return slices.Contains(names, name) })
	}
	spans, _ := f.named.LoadOrStore(fmt.Sprintf("%q", names), model.NewLazy(read))
	return spans.(*model.Lazy[*model.Intervals]).Get(ctx)
}

// drawnRow spares a second copy of the spans that are already a row of a lane, as a collector's pauses often are.
func (f *feed) drawnRow(ctx context.Context, names []string) (row *model.Intervals, err error) {
	if f.lanes.bars.used.Load() {
		err = f.lanes.bars.use(ctx, f, func(l *lanes) { row = l.rowOf(names, f.sumsByName(l.timerTotals).spans) })
	}
	return row, err
}

// readSpans pairs on one core and indexes on another, since each is about half of the work.
func (f *feed) readSpans(ctx context.Context, accept func(name string) bool) (*model.Intervals, error) {
	var wanted classes
	accepted := make([]bool, len(f.types.timers))
	for i, timer := range f.types.timers {
		accepted[i] = accept(timer.name)
		if accepted[i] {
			wanted |= timerClass(int32(i))
		}
	}
	batches := make(chan []ordering.PendingSpan, 8)
	indexed := make(chan *model.Intervals)
	queue := ordering.SpanQueue{Emit: func(batch []ordering.PendingSpan) { batches <- batch }}
	go func() { indexed <- f.indexSpans(batches, &queue) }()
	pairs := make([]ordering.Pairer, len(f.types.timers)) // their owners are feedlets
	err := f.merge(ctx, f.cursors(0, wanted), wanted, func(kind *eventType, e *cursor) {
		if !accepted[kind.timer] {
			return
		}
		if kind.role == roleStart {
			pairs[kind.timer].Start(e.time, e.feedlet, queue.Open(e.time, kind.timer, e.feedlet))
		} else if start := pairs[kind.timer].Stop(e.time, e.feedlet, kind.local); start != nil {
			start.Span.To = e.time
		}
	})
	queue.Flush()
	close(batches)
	return <-indexed, err
}

func (f *feed) indexSpans(batches <-chan []ordering.PendingSpan, queue *ordering.SpanQueue) *model.Intervals {
	spans := new(model.Intervals)
	var unsorted []model.Interval
	kinds := make([]model.KindID, len(f.types.timers)) // plus one; timers that never stop get no kind
	for batch := range batches {
		for _, span := range batch {
			if span.To < 0 {
				continue
			}
			if kinds[span.Name] == 0 {
				kinds[span.Name] = spans.Intern(f.types.timerKind(span.Name)) + 1
			}
			item := model.Interval{Range: span.Range, Kind: kinds[span.Name] - 1}
			if f.backwards {
				unsorted = append(unsorted, item)
			} else {
				spans.Append(item)
			}
		}
		queue.Recycle(batch)
	}
	if f.backwards {
		return model.NewIntervals(spans.Kinds, unsorted)
	}
	return spans
}
