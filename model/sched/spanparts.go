package sched

import (
	"context"
	"math"
	"slices"

	"fermata/model"
)

const stateCount = 7

// never is later than even the end of a replay.
const never model.Time = math.MaxInt64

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
	rows    []int32 // in times, plus one, by span; zero if it was not measured
	times   timeTable
	used    [stateCount]bool
}

// SpanPartsOf returns nil unless the spans are those of the threads, and what the threads did is recorded.
func SpanPartsOf(ctx context.Context, threads *model.Threads, spans *model.Intervals) (*SpanParts, error) {
	if threads == nil || threads.History == nil {
		return nil, nil
	}
	x, err := indexOf(ctx, threads)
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
func (p *SpanParts) Thread(i int) string { return spanThreadName(p.threads, p.spans.At(i)) }

// Time is blank for a span that ended on another thread than it began, whose parts only ExplainSpan can tell.
func (p *SpanParts) Time(i int, state model.ThreadState) model.Value {
	if p.rows[i] == 0 {
		return model.Value{}
	}
	return model.Duration(p.times.at(p.rows[i]-1, placeOf(state)))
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
	stops   stopFinder
	parts   *SpanParts
	next    int
	nextAt  model.Time
	stateOf []int // by reason
}

// threadSpans is the spans of a thread that are not yet measured.
type threadSpans struct {
	coming []int32
	open   []openSpan
	due    model.Time // no span starts or ends before it
}

type openSpan struct {
	model.Range
	index  int32
	before stateTimes
}

func newSpanMeter(ctx context.Context, k *tracker) (*spanMeter, error) {
	m := &spanMeter{k: k, stops: stopFinder{threads: k.Threads}, nextAt: never}
	if k.Spans == nil || k.SpanThread == nil {
		return m, nil
	}
	spans, err := k.Spans.Get(ctx)
	if err != nil || spans.Len() == 0 {
		return m, err
	}
	m.parts = &SpanParts{
		threads: k.Threads, spans: spans, rows: make([]int32, spans.Len()), times: make(timeTable, stateCount),
	}
	m.nextAt = spans.StartAt(0)
	for _, reason := range k.Reasons {
		m.stateOf = append(m.stateOf, placeOf(reason.State))
	}
	return m, nil
}

// deal gives each thread its spans that start before an instant.
func (m *spanMeter) deal(until model.Time) {
	spans := m.parts.spans
	for m.nextAt = never; m.next < spans.Len(); m.next++ {
		span := spans.At(m.next)
		if span.From >= until {
			m.nextAt = span.From
			return
		}
		start, end := spanThreads(m.k.Threads, span)
		t := m.k.find(start)
		if t == nil || start != end {
			continue
		}
		t.spans.coming = append(t.spans.coming, int32(m.next))
		t.spans.due = min(t.spans.due, span.From)
	}
}

// isDue reports whether leave has anything to do, which is seldom.
func (m *spanMeter) isDue(t *thread, until model.Time) bool {
	return until > m.nextAt || until >= t.spans.due
}

// leave takes a state that is ending, before it is added to the thread's totals.
func (m *spanMeter) leave(t *thread, until model.Time) {
	if until > m.nextAt {
		m.deal(until)
	}
	if until >= t.spans.due {
		m.measure(t, until)
	}
}

// measure opens and closes the spans of a thread, up to the end of the state that it is leaving.
func (m *spanMeter) measure(t *thread, until model.Time) {
	own := &t.spans
	for _, index := range own.coming {
		span := openSpan{Range: m.parts.spans.At(int(index)).Range, index: index}
		if t.since <= span.From && span.To <= until { // one state can hold millions, which must not all be open at once
			var times stateTimes
			m.addPart(&times, t, span.Range)
			m.store(&span, times)
			continue
		}
		span.before = m.totalsAt(t, span.From)
		own.open = append(own.open, span)
	}
	own.coming = own.coming[:0]
	own.due = never
	stillOpen := own.open[:0]
	for i := range own.open {
		if span := &own.open[i]; span.To <= until {
			m.close(t, span, span.To)
		} else {
			own.due = min(own.due, span.To)
			stillOpen = append(stillOpen, *span)
		}
	}
	own.open = stillOpen
}

// finish measures what is left of the spans of a thread that has no more states.
func (m *spanMeter) finish(t *thread) {
	for i := range t.spans.open {
		m.close(t, &t.spans.open[i], t.since)
	}
}

func (m *spanMeter) close(t *thread, span *openSpan, at model.Time) {
	times := m.totalsAt(t, at)
	for i := range times {
		times[i] -= span.before[i]
	}
	m.store(span, times)
}

func (m *spanMeter) store(span *openSpan, times stateTimes) {
	unknown := span.Length()
	for _, time := range times {
		unknown -= time
	}
	times[stateCount-1] += unknown
	for i, time := range times {
		m.parts.used[i] = m.parts.used[i] || time > 0
	}
	m.parts.rows[span.index] = m.parts.times.add(times[:]) + 1
}

// totalsAt returns a thread's running totals at an instant of its present state.
func (m *spanMeter) totalsAt(t *thread, at model.Time) (times stateTimes) {
	for reason := model.ReasonRunning; int(reason) < len(m.stateOf); reason++ {
		times[m.stateOf[reason]] += t.totals[reason]
	}
	m.addPart(&times, t, model.Range{From: t.since, To: at})
	return times
}

func (m *spanMeter) addPart(times *stateTimes, t *thread, part model.Range) {
	if t.reason < model.ReasonRunning || part.To <= part.From {
		return
	}
	stopped := m.stops.held(t.process, t.reason, part)
	times[m.stateOf[t.reason]] += part.Length() - stopped
	times[m.stateOf[model.ReasonStopped]] += stopped
}
