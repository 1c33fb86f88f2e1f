package jvm

import (
	"bytes"
	"io"
	"sort"

	"fermata/model"
)

// newLog describes the raw log. Its events are the lines that are not blank, without their wrappers.
func newLog(input io.ReaderAt, s *store) *model.Events {
	return &model.Events{
		Title:   "Log",
		Streams: []string{"log"},
		Types: []string{
			lineOther: "jvm", linePause: "pause", lineDetail: "detail", lineConcurrent: "concurrent", lineSafepoint: "safepoint",
			lineRegions: "region", lineForeign: "output",
		},
		Pages: s.pages,
		Input: input,
		Codec: logCodec{s},
	}
}

type logCodec struct{ *store }

// Decode keeps the lines in the order of the file: each has its own stamp, or that of the line before, but a pause's
// lines lie within the pause.
func (c logCodec) Decode(events []model.Event, page model.Page, data []byte) []model.Event {
	var s scanner
	s.reset(data, page.Offset)
	next := sort.Search(c.collections.len(), func(i int) bool { return c.textAt(i).end > page.Offset })
	runIndex := max(sort.Search(len(c.runs), func(i int) bool { return c.runs[i].offset > page.Offset })-1, 0)
	at, previous := page.Earliest, int64(-1)
	for s.reader.next() {
		text, offset := s.reader.text, page.Offset+int64(s.reader.from)
		if len(text) == 0 {
			continue
		}
		for runIndex+1 < len(c.runs) && c.runs[runIndex+1].offset <= offset {
			runIndex++
		}
		for next < c.collections.len() && c.textAt(next).end <= offset {
			at = max(at, new(c.collection(next)).span().To)
			next++
		}
		s.tokens, s.texts, s.records = s.tokens[:0], s.texts[:0], s.records[:0]
		own, run, stamped := s.line(text), &c.runs[runIndex], at
		if reading, met := run.clock.reading(&s.stamp); met && own {
			stamped = min(run.place(reading), run.To)
		}
		if next < c.collections.len() {
			span := new(c.collection(next)).span()
			if c.textAt(next).offset > offset {
				span = model.Range{From: run.From, To: span.From - 1}
			}
			stamped = max(min(stamped, span.To), span.From)
		}
		at = min(max(at, stamped), page.Last)
		if !bytes.HasPrefix(data[s.reader.from:], text) {
			text = bytes.Clone(text) // it was unwrapped into the reader's buffer
		} else {
			text = data[s.reader.from:][:len(text)]
		}
		previous = max(offset, previous+1) // one wrapped record can hold several lines
		events = append(events, model.Event{Time: at, Offset: previous, Type: int32(typeOf(s.tokens, own)), Data: text})
	}
	return events
}

func typeOf(tokens []token, own bool) lineType {
	if !own {
		return lineForeign
	}
	sort := lineOther
	for i := range tokens {
		switch kind := tokens[i].kind; {
		case kind == tokenHead, kind == tokenEnd, kind == tokenClose:
			return linePause
		case kind == tokenBegun, kind == tokenConcurrent:
			sort = lineConcurrent
		case kind == tokenSafepoint, kind == tokenOperation:
			sort = lineSafepoint
		case kind == tokenRegions:
			sort = lineRegions
		case kind < tokenHead && sort == lineOther:
			sort = lineDetail
		}
	}
	return sort
}

func (c logCodec) Describe(text []byte, event model.Event) []byte {
	return append(text, c.secrets.Line(string(event.Data))...)
}

func (c logCodec) Matcher(contains func(text []byte) bool) func(event *model.Event) bool {
	var buffer []byte
	return func(event *model.Event) bool {
		if !contains(event.Data) {
			return false
		}
		buffer = c.Describe(buffer[:0], *event)
		return contains(buffer)
	}
}
