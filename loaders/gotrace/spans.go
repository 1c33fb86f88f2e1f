package gotrace

import (
	"context"
	"slices"
	"sort"
	"sync"

	"golang.org/x/exp/trace"

	"fermata/loaders/decode"
	"fermata/model"
	"fermata/model/sched"
)

// enderShift puts the goroutine that ended a span above the one that began it, in its Ref.
const enderShift = 32

// spanLog keeps tasks and regions by the million, in a few bytes each. It is a model.SpanReader. A copy is a snapshot.
type spanLog struct {
	kinds []model.Kind
	// Starts and ends are each kept as they come, and an end has the number of its start.
	starts, startKinds, starters model.Packed
	ends, endedSpans, enders     model.Packed

	whole func() []model.SpanTotal // in a snapshot, keeps the totals that each flame graph asks for
}

// start returns the number of the span.
func (l *spanLog) start(at model.Time, kind int, thread model.ThreadID) int {
	l.starts.Append(int64(at))
	l.startKinds.Append(int64(kind))
	l.starters.Append(int64(thread))
	return l.starts.Len() - 1
}

func (l *spanLog) end(at model.Time, span int, thread model.ThreadID) {
	l.ends.Append(int64(at))
	l.endedSpans.Append(int64(span))
	l.enders.Append(int64(thread))
}

func (l *spanLog) endedBefore(at model.Time) int {
	return sort.Search(l.ends.Len(), func(i int) bool { return l.ends.At(i) >= int64(at) })
}

func (l *spanLog) byKind(r model.Range) []model.SpanTotal {
	byKind := make([]model.SpanTotal, len(l.kinds))
	for end := l.endedBefore(r.From); end < l.ends.Len(); end++ {
		span := int(l.endedSpans.At(end))
		if from := model.Time(l.starts.At(span)); r.Contains(from) {
			length := model.Time(l.ends.At(end)) - from
			byKind[l.startKinds.At(span)].Add(model.SpanTotal{Count: 1, Total: length, Max: length})
		}
	}
	return byKind
}

func (l *spanLog) Totals(ctx context.Context, r model.Range) (map[string]model.SpanTotal, error) {
	byKind := l.whole
	if r != model.Everything() {
		byKind = func() []model.SpanTotal { return l.byKind(r) }
	}
	totals := map[string]model.SpanTotal{}
	for kind, total := range byKind() {
		if total.Count > 0 {
			totals[l.kinds[kind].Name] = total
		}
	}
	return totals, ctx.Err()
}

// Named returns all the spans if it is given no names.
func (l *spanLog) Named(ctx context.Context, names []string) (*model.Intervals, error) {
	endOf := make([]uint32, l.starts.Len()) // plus one
	for end := range l.ends.Len() {
		endOf[l.endedSpans.At(end)] = uint32(end + 1)
	}
	list := new(model.Intervals)
	kinds := make([]model.KindID, len(l.kinds)) // in the list, plus one
	for span, end := range endOf {
		kind := l.startKinds.At(span)
		if end == 0 || names != nil && !slices.Contains(names, l.kinds[kind].Name) {
			continue
		}
		if kinds[kind] == 0 {
			list.Kinds = append(list.Kinds, l.kinds[kind])
			kinds[kind] = model.KindID(len(list.Kinds))
		}
		whole := model.Range{From: model.Time(l.starts.At(span)), To: model.Time(l.ends.At(int(end - 1)))}
		threads := l.starters.At(span) | l.enders.At(int(end-1))<<enderShift
		list.Append(model.Interval{Range: whole, Kind: kinds[kind] - 1, Ref: threads})
		if span%model.ManySpans == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return list, nil
}

func (b *builder) startSpan(name string, g *goroutine) int {
	name = decode.Name(name)
	kind, known := b.spanKinds[name]
	if !known {
		kind = len(b.spans.kinds)
		b.spanKinds[name] = kind
		b.spans.kinds = append(b.spans.kinds, model.Kind{Name: name, Tone: model.Category(kind)})
	}
	return b.spans.start(b.now, kind, g.thread)
}

func (b *builder) task(e *trace.Event) {
	task, g := e.Task(), b.actor(e)
	if e.Kind() == trace.EventTaskBegin {
		b.tasks[task.ID] = b.startSpan(task.Type, g)
	} else if span, begun := b.tasks[task.ID]; begun {
		delete(b.tasks, task.ID)
		b.spans.end(b.now, span, g.thread)
	}
}

func (b *builder) region(e *trace.Event) {
	g := b.actor(e)
	if e.Kind() == trace.EventRegionBegin {
		g.regions = append(g.regions, b.startSpan(e.Region().Type, g))
	} else if depth := len(g.regions) - 1; depth >= 0 {
		b.spans.end(b.now, g.regions[depth], g.thread)
		g.regions = g.regions[:depth]
	}
}

func (s *snapshot) addSpans() {
	if s.spans.ends.Len() == 0 {
		s.hint("Spans", "Wrap work in trace.NewTask or trace.WithRegion, from runtime/trace")
		return
	}
	thread := func(span model.Interval) model.ThreadID { return model.ThreadID(uint32(span.Ref)) }
	s.spans.whole = sync.OnceValue(func() []model.SpanTotal { return s.spans.byKind(model.Everything()) })
	s.Trace.SpanReader = &s.spans
	s.Trace.Spans = model.NewLazy(func(ctx context.Context) (*model.Intervals, error) { return s.spans.Named(ctx, nil) })
	s.Trace.DescribeSpan = func(_ context.Context, span model.Interval) ([]model.Section, error) {
		return []model.Section{sched.Section(s.threads, thread(span), span.From)}, nil
	}
	s.threads.Spans, s.threads.SpanThread = s.Trace.Spans, thread
	s.threads.SpanEndThread = func(span model.Interval) model.ThreadID { return model.ThreadID(span.Ref >> enderShift) }
}
