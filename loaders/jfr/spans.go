package jfr

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"fermata/loaders/decode"
	"fermata/model"
	"fermata/model/ordering"
	"fermata/model/sched"
)

// A span's Ref is the offset of its event, above its thread.
const threadBits = 23

func spanThread(span model.Interval) model.ThreadID {
	return model.ThreadID(span.Ref & (1<<threadBits - 1))
}

// isSpan reports whether a type's events are spans. Every event of the program's has a duration, which is zero if the
// program never timed it: such a type is markers.
func (t *eventType) isSpan() bool { return t.own && t.lasts }

// pageSpans is a few pages, and the spans in them, whose Kind is an index into the types.
type pageSpans struct {
	pages []int
	data  []byte
	spans []model.Interval
}

const pagesInPiece = 32

// readSpans visits the spans of some pages, page by page, which is not in the order of time.
func (s *snapshot) readSpans(ctx context.Context, pages []int, visit func([]model.Interval)) error {
	var pipeline decode.Pipeline[pageSpans]
	return pipeline.Run(ctx, decode.Stages[pageSpans]{
		Next: func(p *pageSpans) (bool, error) {
			n := min(len(pages), pagesInPiece)
			p.pages, pages = pages[:n], pages[n:]
			return n > 0, nil
		},
		Work: func(p *pageSpans) (err error) {
			p.spans = p.spans[:0]
			for _, i := range p.pages {
				page := s.events.Pages.At(i)
				p.data, err = s.events.Read(page, p.data)
				if err != nil {
					return err
				}
				p.spans = s.appendSpans(p.spans, page, p.data)
			}
			return nil
		},
		Apply: func(p *pageSpans) error {
			visit(p.spans)
			return nil
		},
	})
}

func (s *snapshot) appendSpans(spans []model.Interval, page model.Page, data []byte) []model.Interval {
	c := s.chunks[page.Context]
	r := &s.runs[c.run]
	lastKey, thread := uint64(0), c.threads[0] // the events of one thread lie together
	for e := range c.Events(data) {
		of := c.types[e.Type.Index]
		start, length := c.Times(e.Type, e.Body)
		if !s.types[of].isSpan() || !c.Covers(start+length) {
			continue
		}
		if key := e.Thread(); key != lastKey {
			lastKey, thread = key, c.threads[key]
		}
		from := r.place(start)
		spans = append(spans, model.Interval{
			Range: model.Range{From: from, To: from + model.Time(length)},
			Kind:  model.KindID(of),
			Ref:   (page.Offset+int64(e.At))<<threadBits | int64(thread),
		})
	}
	return spans
}

// Totals implements model.SpanReader. Only the pages that an end of r cuts are read.
func (s *snapshot) Totals(ctx context.Context, r model.Range) (map[string]model.SpanTotal, error) {
	byType := make([]model.SpanTotal, len(s.types))
	var cut []int
	for i, p := range s.pages.Between(0, s.pages.Len()) {
		switch placed := s.events.Pages.At(i); {
		case len(p.spans) == 0 || placed.Last < r.From || placed.Earliest >= r.To:
		case r.Contains(placed.Earliest) && r.Contains(placed.Last):
			for _, sum := range p.spans {
				byType[sum.of].Add(sum.SpanTotal)
			}
		default:
			cut = append(cut, i)
		}
	}
	err := s.readSpans(ctx, cut, func(spans []model.Interval) {
		for _, span := range spans {
			if r.Contains(span.From) {
				byType[span.Kind].Add(model.SpanTotal{Count: 1, Total: span.Length(), Max: span.Length()})
			}
		}
	})
	totals := map[string]model.SpanTotal{}
	for of, total := range byType {
		if total.Count > 0 && s.types[of].isSpan() {
			totals[s.types[of].name] = total
		}
	}
	return totals, err
}

// Scan implements model.SpanScanner.
func (s *snapshot) Scan(ctx context.Context, r model.Range, visit func(string, model.Interval)) error {
	pages := s.pagesWith(func(page model.Page, sum spanSum) bool {
		return page.Earliest < r.To && page.Last+sum.Max >= r.From
	})
	return s.readSpans(ctx, pages, func(spans []model.Interval) {
		for _, span := range spans {
			visit(s.types[span.Kind].name, span)
		}
	})
}

// pagesWith lists the pages in which the spans of some type pass a test.
func (s *snapshot) pagesWith(test func(model.Page, spanSum) bool) (pages []int) {
	for i, p := range s.pages.Between(0, s.pages.Len()) {
		if slices.ContainsFunc(p.spans, func(sum spanSum) bool { return test(s.events.Pages.At(i), sum) }) {
			pages = append(pages, i)
		}
	}
	return pages
}

// Named implements model.SpanReader.
func (s *snapshot) Named(ctx context.Context, names []string) (*model.Intervals, error) {
	return s.spansOf(ctx, func(name string) bool { return slices.Contains(names, name) })
}

func (s *snapshot) spansOf(ctx context.Context, wanted func(name string) bool) (*model.Intervals, error) {
	const unwanted = ^model.KindID(0)
	list := &model.Intervals{}
	kinds := slices.Repeat([]model.KindID{unwanted}, len(s.types))
	tones := 0
	for of, t := range s.types {
		if !t.isSpan() {
			continue
		}
		if wanted(t.name) {
			kinds[of] = list.Intern(model.Kind{Name: t.name, Tone: model.Category(tones)})
		}
		tones++
	}
	pages := s.pagesWith(func(_ model.Page, sum spanSum) bool { return kinds[sum.of] != unwanted })
	earliest := func(page int) model.Time { return s.events.Pages.At(page).Earliest }
	slices.SortStableFunc(pages, func(a, b int) int { return cmp.Compare(earliest(a), earliest(b)) })

	// No later page holds a span that starts before that page does, so only the overlap of pages is ever sorted.
	var waiting, sorted []model.Interval
	kept, unread := 0, pages
	err := s.readSpans(ctx, pages, func(spans []model.Interval) {
		for _, span := range spans {
			span.Kind = kinds[span.Kind]
			if span.Kind != unwanted {
				waiting = append(waiting, span)
			}
		}
		unread = unread[min(len(unread), pagesInPiece):]
		if len(unread) > 0 && len(waiting) < 4*kept {
			return
		}
		sorted = appendSorted(sorted[:0], waiting)
		ready := 0
		for ; ready < len(sorted) && (len(unread) == 0 || sorted[ready].From < earliest(unread[0])); ready++ {
			list.Append(sorted[ready])
		}
		waiting = append(waiting[:0], sorted[ready:]...)
		kept = len(waiting)
	})
	return list, err
}

// appendSorted merges the stretches in which starts rise. Those are long, since each thread fills a buffer of its own.
func appendSorted(sorted, spans []model.Interval) []model.Interval {
	var firsts, lengths []int
	for i := range spans {
		if i == 0 || spans[i].From < spans[i-1].From {
			firsts, lengths = append(firsts, i), append(lengths, 0)
		}
		lengths[len(lengths)-1]++
	}
	start := func(stretch, at int) model.Time { return spans[firsts[stretch]+at].From }
	for stretch, at := range ordering.InOrder(lengths, start) {
		sorted = append(sorted, spans[firsts[stretch]+at])
	}
	for from := 0; from < len(sorted); {
		to := from + 1
		for to < len(sorted) && sorted[to].From == sorted[from].From {
			to++
		}
		if to > from+1 {
			slices.SortFunc(sorted[from:to], outerFirst)
		}
		from = to
	}
	return sorted
}

// outerFirst orders spans that start together.
func outerFirst(a, b model.Interval) int {
	return cmp.Or(cmp.Compare(b.To, a.To), cmp.Compare(a.Ref, b.Ref))
}

func (s *snapshot) describeSpan(threads *model.Threads, span model.Interval) ([]model.Section, error) {
	d, e, err := s.eventAt(span.Ref >> threadBits)
	if err != nil {
		return nil, err
	}
	sections := d.sections(e)
	if id := spanThread(span); id != 0 {
		sections = slices.Insert(sections, 0, sched.Section(threads, id, span.From))
	}
	return sections, nil
}

func (s *snapshot) addMarkers(trace *model.Trace) {
	var marks []instant
	for _, mark := range s.instants[:min(len(s.instants), maxInstants)] {
		if !s.types[mark.of].lasts {
			mark.at = int64(s.runs[s.chunkAt(mark.offset).run].place(mark.at))
			marks = append(marks, mark)
		}
	}
	if len(marks) == 0 {
		return
	}
	slices.SortStableFunc(marks, func(a, b instant) int { return cmp.Compare(a.at, b.at) })
	trace.Markers = &model.Markers{Name: func(i int) string { return s.markerName(marks[i]) }}
	for _, mark := range marks {
		trace.Markers.Times.Append(model.Time(mark.at))
	}
	if len(s.instants) > maxInstants {
		message := fmt.Sprintf("only the first %s of the program's instant events are markers; all are in the list",
			model.Count(maxInstants))
		trace.Notices = append(trace.Notices, model.Notice{Message: message, Harmless: true})
	}
}

func (s *snapshot) markerName(mark instant) string {
	name := s.types[mark.of].name
	d, e, err := s.eventAt(mark.offset)
	if err != nil {
		return name
	}
	var fields []byte
	for field, v := range e.Fields() {
		if !isCommon(field) {
			fields = appendPart(fields, 0, field.Name, d.field(e, field, v))
		}
	}
	if len(fields) == 0 {
		return name
	}
	return decode.Name(name + ": " + string(fields))
}
