package tuningfork

import (
	"context"

	"fermata/model"
)

// timing is the closed timers of the whole trace, and the ends that found no partner.
type timing struct {
	spans  *model.Intervals
	timers []timerState
}

// pendingSpan holds a span's place in the order of starts. Its To is negative until it stops.
type pendingSpan struct {
	model.Range
	timer, feedlet int32
}

// spanSorter lets spans out in the order of their starts, each as soon as all before it have stopped.
type spanSorter struct {
	pending []pendingSpan
	head    int // of pending
	dropped int // from the front of pending, which tickets still count
	out     func(pendingSpan)
}

func (s *spanSorter) open(e *event) (ticket int) {
	if s.head > len(s.pending)/2 {
		s.pending, s.dropped, s.head = append(s.pending[:0], s.pending[s.head:]...), s.dropped+s.head, 0
	}
	s.pending = append(s.pending, pendingSpan{model.Range{From: e.time, To: -1}, e.kind.timer, e.feedlet})
	return s.dropped + len(s.pending) - 1
}

func (s *spanSorter) close(ticket int, at model.Time) {
	s.pending[ticket-s.dropped].To = at
	for ; s.head < len(s.pending) && s.pending[s.head].To >= 0; s.head++ {
		s.out(s.pending[s.head])
	}
}

func (s *spanSorter) flush() {
	for _, span := range s.pending[s.head:] {
		if span.To >= 0 {
			s.out(span)
		}
	}
}

func timerKind(types *typeTable, index int32) model.Kind {
	return model.Kind{Name: types.timers[index].name, Tone: model.Category(int(index))}
}

func (f *feed) pairTimers(ctx context.Context) (timing, error) {
	spans := &model.Intervals{}
	var unsorted []model.Interval
	kinds := make([]model.KindID, len(f.types.timers)) // plus one; timers that never close get no kind
	sorter := spanSorter{out: func(span pendingSpan) {
		if kinds[span.timer] == 0 {
			kinds[span.timer] = spans.Intern(timerKind(f.types, span.timer)) + 1
		}
		item := model.Interval{Range: span.Range, Kind: kinds[span.timer] - 1, Ref: int64(span.feedlet)}
		if f.backwards {
			unsorted = append(unsorted, item)
		} else {
			spans.Append(item)
		}
	}}
	var pairs pairer
	err := f.merge(ctx, 0, roleStart|roleStop, func(e *event) {
		if e.kind.role == roleStart {
			pairs.start(e, sorter.open(e))
		} else if start := pairs.stop(e, f.types); start != nil {
			sorter.close(start.ticket, e.time)
		}
	})
	sorter.flush()
	if f.backwards {
		spans = model.NewIntervals(spans.Kinds, unsorted)
	}
	return timing{spans, pairs.timers}, err
}
