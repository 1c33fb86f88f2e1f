package tuningfork

import (
	"context"
	"fmt"
	"slices"

	"fermata/model"
)

// pendingSpan holds a span's place in the order of starts. Its To is negative until it stops.
type pendingSpan struct {
	model.Range
	timer int32
}

// spanBatch is how many spans are handed to the indexing goroutine at a time.
const spanBatch = 8192

// spanSorter lets spans out in the order of their starts, a batch at a time, once all before them have stopped.
type spanSorter struct {
	pending []pendingSpan
	settled int // how many at the front of pending have stopped
	sent    int // tickets count these too
	out     chan<- []pendingSpan
	spare   <-chan []pendingSpan
}

func (s *spanSorter) open(kind *eventType, e *cursor) (ticket int) {
	if s.settled >= max(spanBatch, len(s.pending)/2) {
		var rest []pendingSpan
		select {
		case rest = <-s.spare:
		default:
		}
		rest = append(rest[:0], s.pending[s.settled:]...)
		s.out <- s.pending[:s.settled]
		s.pending, s.sent, s.settled = rest, s.sent+s.settled, 0
	}
	s.pending = append(s.pending, pendingSpan{model.Range{From: e.time, To: -1}, kind.timer})
	return s.sent + len(s.pending) - 1
}

func (s *spanSorter) close(ticket int, at model.Time) {
	s.pending[ticket-s.sent].To = at
	for s.settled < len(s.pending) && s.pending[s.settled].To >= 0 {
		s.settled++
	}
}

func timerKind(types *typeTable, index int32) model.Kind {
	return model.Kind{Name: types.timers[index].name, Tone: model.Category(int(index))}
}

// Named implements model.SpanReader.
func (f *feed) Named(ctx context.Context, names []string) (*model.Intervals, error) {
	names = slices.Sorted(slices.Values(names))
	read := func(ctx context.Context) (*model.Intervals, error) {
		return f.readSpans(ctx, func(name string) bool {
			_, found := slices.BinarySearch(names, name)
			return found
		})
	}
	spans, _ := f.named.LoadOrStore(fmt.Sprintf("%q", names), model.NewLazy(read))
	return spans.(*model.Lazy[*model.Intervals]).Get(ctx)
}

// readSpans pairs on one core and indexes on another, since each is about half of the work.
func (f *feed) readSpans(ctx context.Context, accept func(name string) bool) (*model.Intervals, error) {
	var wanted classes
	accepted := make([]bool, len(f.types.timers))
	for i, timer := range f.types.timers {
		if accepted[i] = accept(timer.name); accepted[i] {
			wanted |= timerClass(int32(i))
		}
	}
	batches, spare, indexed := make(chan []pendingSpan, 4), make(chan []pendingSpan, 6), make(chan *model.Intervals)
	go func() { indexed <- f.indexSpans(batches, spare) }()
	sorter := spanSorter{out: batches, spare: spare}
	var pairs pairer
	err := f.merge(ctx, f.cursors(0, wanted), wanted, func(kind *eventType, e *cursor) {
		if !accepted[kind.timer] {
			return
		}
		if kind.role == roleStart {
			pairs.start(kind, e, sorter.open(kind, e))
		} else if start := pairs.stop(kind, e, f.types); start != nil {
			sorter.close(start.ticket, e.time)
		}
	})
	batches <- sorter.pending
	close(batches)
	return <-indexed, err
}

func (f *feed) indexSpans(batches <-chan []pendingSpan, spare chan<- []pendingSpan) *model.Intervals {
	spans := new(model.Intervals)
	var unsorted []model.Interval
	kinds := make([]model.KindID, len(f.types.timers)) // plus one; timers that never stop get no kind
	for batch := range batches {
		for _, span := range batch {
			if span.To < 0 {
				continue
			}
			if kinds[span.timer] == 0 {
				kinds[span.timer] = spans.Intern(timerKind(f.types, span.timer)) + 1
			}
			item := model.Interval{Range: span.Range, Kind: kinds[span.timer] - 1}
			if f.backwards {
				unsorted = append(unsorted, item)
			} else {
				spans.Append(item)
			}
		}
		select {
		case spare <- batch:
		default:
		}
	}
	if f.backwards {
		return model.NewIntervals(spans.Kinds, unsorted)
	}
	return spans
}
