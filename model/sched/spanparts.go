package sched

import (
	"context"
	"math"
	"slices"

	"fermata/model"
)

const stateCount = 7

func states() [stateCount]model.ThreadState {
	return [...]model.ThreadState{
		model.ThreadRunning, model.ThreadRunnable, model.ThreadBlocked, model.ThreadIO, model.ThreadSleeping,
		model.ThreadStopped, model.ThreadUnknown,
	}
}

// stateTimes has a time for each of the states, in their order.
type stateTimes [stateCount]model.Time

func placeOf(state model.ThreadState) int {
	all := states()
	return slices.Index(all[:], state)
}

// SpanParts tells for every span how long its thread was in each state.
type SpanParts struct {
	threads *model.Threads
	spans   *model.Intervals
	places  []uint32 // in times, by span; zero if it was not measured
	times   packedTimes
	used    [stateCount]bool
}

// SpanPartsOf returns nil unless the spans are those of the threads, and what the threads did is recorded.
func SpanPartsOf(ctx context.Context, threads *model.Threads, spans *model.Intervals) (*SpanParts, error) {
	if threads == nil || threads.History == nil {
		return nil, nil
	}
	x, err := viewOf(threads).index.Get(ctx)
	if err != nil || x.spans == nil || x.spans.spans != spans {
		return nil, err
	}
	return x.spans, nil
}

// States lists the states that any span spent time in.
func (p *SpanParts) States() (used []model.ThreadState) {
	for i, state := range states() {
		if p.used[i] {
			used = append(used, state)
		}
	}
	return used
}

// Thread names the thread of a span, or the two on which it started and ended.
func (p *SpanParts) Thread(i int) string {
	span := p.spans.At(i)
	return spanThreadName(p.threads, span)
}

// Time is blank for a span that ended on another thread than it began, whose parts only ExplainSpan can tell.
func (p *SpanParts) Time(i int, state model.ThreadState) model.Value {
	if p.places[i] == 0 {
		return model.Value{}
	}
	var times stateTimes
	p.times.read(p.places[i], times[:])
	return model.Duration(times[placeOf(state)])
}

// spanThreads returns the threads that started and ended a span. Both are zero if the first is not known.
func spanThreads(threads *model.Threads, span model.Interval) (start, end model.ThreadID) {
	if threads.SpanThread == nil {
		return 0, 0
	}
	start = threads.SpanThread(span)
	if start != 0 && threads.SpanEndThread != nil {
		end = threads.SpanEndThread(span)
	}
	if end == 0 {
		return start, start
	}
	return start, end
}

func spanThreadName(threads *model.Threads, span model.Interval) string {
	switch start, end := spanThreads(threads, span); {
	case start == 0:
		return ""
	case start != end:
		return threads.Name(start, span.From) + " to " + threads.Name(end, span.To)
	default:
		return threads.Name(start, span.From)
	}
}

// spanMeter fills SpanParts during a replay. A span's times are the difference between its thread's running totals at
// its two ends, so the cost goes by the number of spans and not by how deeply they nest.
type spanMeter struct {
	k       *tracker
	parts   *SpanParts
	next    int
	nextAt  model.Time
	stateOf []int // by reason
	later   []model.Time
}

// threadSpans is the spans of a thread that are not yet measured.
type threadSpans struct {
	coming []int32
	open   []openSpan
	due    model.Time // nothing has to be done for a state that ends before it
}

type openSpan struct {
	index  int32
	to     model.Time
	before stateTimes
}

func newSpanMeter(ctx context.Context, k *tracker) (*spanMeter, error) {
	m := &spanMeter{k: k, nextAt: math.MaxInt64}
	if k.Spans == nil || k.SpanThread == nil {
		return m, nil
	}
	spans, err := k.Spans.Get(ctx)
	if err != nil || spans.Len() == 0 {
		return m, err
	}
	m.parts = &SpanParts{threads: k.Threads, spans: spans, places: make([]uint32, spans.Len()), times: packedTimes{0}}
	m.nextAt = spans.StartAt(0)
	m.later = make([]model.Time, len(k.Reasons))
	for _, reason := range k.Reasons {
		m.stateOf = append(m.stateOf, placeOf(reason.State))
	}
	return m, nil
}

func (m *spanMeter) result() *SpanParts { return m.parts }

// deal gives each thread its spans that start up to an instant.
func (m *spanMeter) deal(until model.Time) {
	spans := m.parts.spans
	for ; m.next < spans.Len() && spans.StartAt(m.next) <= until; m.next++ {
		span := spans.At(m.next)
		start, end := spanThreads(m.k.Threads, span)
		t := m.k.find(start)
		if t == nil || start != end {
			continue
		}
		if t.spans == nil {
			t.spans = &threadSpans{due: model.Forever}
		}
		t.spans.coming = append(t.spans.coming, int32(m.next))
		t.spans.due = min(t.spans.due, span.From)
	}
	m.nextAt = math.MaxInt64
	if m.next < spans.Len() {
		m.nextAt = spans.StartAt(m.next)
	}
}

// moved hears of a state that has ended, and is already in its thread's times.
func (m *spanMeter) moved(t *thread, until model.Time) {
	if until > m.nextAt {
		m.deal(until - 1)
	}
	own := t.spans
	if own == nil || until < own.due {
		return
	}
	own.open = slices.DeleteFunc(own.open, func(span openSpan) bool { return m.tryClose(t, span, until) })
	for _, index := range own.coming {
		r := m.parts.spans.At(int(index)).Range
		span := openSpan{index, r.To, m.totalsAt(t, r.From, until)}
		if !m.tryClose(t, span, until) {
			own.open = append(own.open, span)
		}
	}
	own.coming = own.coming[:0]
	own.due = model.Forever
	for _, span := range own.open {
		own.due = min(own.due, span.to)
	}
}

// closed measures what is left of the spans of a thread that has no more states.
func (m *spanMeter) closed(t *thread) {
	if t.spans == nil {
		return
	}
	for _, span := range t.spans.open {
		m.close(span, m.totalsAt(t, t.since, t.since))
	}
}

func (m *spanMeter) tryClose(t *thread, span openSpan, until model.Time) bool {
	if span.to <= until {
		m.close(span, m.totalsAt(t, span.to, until))
	}
	return span.to <= until
}

func (m *spanMeter) close(span openSpan, times stateTimes) {
	unknown := m.parts.spans.LengthAt(int(span.index))
	for i := range times {
		times[i] -= span.before[i]
		unknown -= times[i]
	}
	times[stateCount-1] += unknown
	for i, time := range times {
		m.parts.used[i] = m.parts.used[i] || time > 0
	}
	m.parts.places[span.index] = m.parts.times.add(times[:])
}

// totalsAt returns a thread's running totals at an instant of the state that it is leaving.
func (m *spanMeter) totalsAt(t *thread, at, until model.Time) (times stateTimes) {
	clear(m.later)
	m.k.spend(m.later, t.reason, t.process, model.Range{From: max(at, t.since), To: until})
	for reason := model.ReasonRunning; int(reason) < len(t.times); reason++ {
		times[m.stateOf[reason]] += t.times[reason] - m.later[reason]
	}
	return times
}
