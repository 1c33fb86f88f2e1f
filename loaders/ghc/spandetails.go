package ghc

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"

	"fermata/loaders/eventlog"
	"fermata/model"
)

// listedNotes bounds the tags and events that are shown for one span.
const listedNotes = 64

// The types of opentelemetry-haskell's binary messages.
const (
	otBegin = iota + 1
	otEnd
	otTag
	otEvent
	otParent
	otTraceID
	otSpanID
)

// splitTelemetry divides a binary message into its type, its span's serial number and the rest. Any other has type zero.
func splitTelemetry(payload []byte) (kind byte, serial uint64, rest []byte) {
	if len(payload) < 12 || string(payload[:3]) != "OT\x03" {
		return 0, 0, nil
	}
	return payload[3], binary.LittleEndian.Uint64(payload[4:]), payload[12:]
}

// spanNote is what a message adds to an OpenTelemetry span.
type spanNote struct {
	kind       byte
	serial     uint64
	key, value string // an identifier is a value, in hexadecimal
}

func parseBinaryNote(payload []byte) (note spanNote) {
	var rest []byte
	note.kind, note.serial, rest = splitTelemetry(payload)
	switch {
	case len(rest) < 8:
		note.kind = 0
	case note.kind == otTag, note.kind == otEvent:
		length := min(uint64(binary.LittleEndian.Uint32(rest)), uint64(len(rest)-8))
		note.key, note.value = string(rest[8:8+length]), string(rest[8+length:])
	default:
		note.value = fmt.Sprintf("%016x", binary.LittleEndian.Uint64(rest))
	}
	return note
}

func parseTextNote(payload []byte) (note spanNote) {
	for kind, prefix := range [...]string{
		otTag: "ot2 set tag ", otEvent: "ot2 add event ", otParent: "ot2 set parent ", otTraceID: "ot2 set traceid ",
		otSpanID: "ot2 set spanid ",
	} {
		rest, found := bytes.CutPrefix(payload, []byte(prefix))
		if serial, rest, numbered := leadingNumber(rest); found && numbered && prefix != "" {
			note = spanNote{kind: byte(kind), serial: serial, value: string(rest)}
			if key, value, _ := bytes.Cut(rest, []byte{' '}); kind <= otParent { // a parent's key is its trace
				note.key, note.value = string(key), string(value)
			}
		}
	}
	return note
}

func (n spanNote) fact() (name string, known bool) {
	switch n.kind {
	case otTag:
		return n.key, true
	case otEvent:
		return "Event " + n.key, true
	case otParent, otTraceID, otSpanID:
		return [...]string{otParent: "Parent's span ID", otTraceID: "Trace ID", otSpanID: "Span ID"}[n.kind], true
	}
	return "", false
}

// describeSpan tells which thread started a span and inside which other, and what OpenTelemetry adds to it.
func (s *snapshot) describeSpan(ctx context.Context, span model.Interval) ([]model.Section, error) {
	spans, err := s.spans.Get(ctx)
	if err != nil {
		return nil, err
	}
	opening, message, err := s.spanOpening(ctx, span)
	if err != nil {
		return nil, err
	}
	origin := model.Section{Title: "Started"}
	if !opening.isSerial && message != "" {
		origin.Add("As", model.Text(message))
	}
	origin.Add("On", model.Text(s.streams[startStream(span)].title()))
	if thread := s.spanThread(span); thread != 0 {
		origin.Facts = append(origin.Facts, model.Fact{Name: "By",
			Value: model.Text(s.threads.Name(thread, span.From)), Track: s.threads.Track(thread)})
		parent := -1
		for i := range spans.Open(span.From) {
			if s.spanThread(spans.At(i)) == thread {
				parent = i
			}
		}
		if parent >= 0 {
			origin.Facts = append(origin.Facts, model.Fact{Name: "Inside",
				Value: model.Text(spans.KindAt(parent).Name), Place: new(spans.At(parent).Range)})
		}
	}
	notes, err := s.spanNotes(ctx, span, opening)
	if len(notes.Facts) == 0 {
		return []model.Section{origin}, err
	}
	return []model.Section{origin, notes}, err
}

// spanOpening reads the event that started a span. Its message has the instance, which the span's name leaves out.
func (s *snapshot) spanOpening(ctx context.Context, span model.Interval) (opening spanEdge, message string, err error) {
	instant := model.Range{From: span.From, To: span.From + 1}
	err = s.replay(ctx, s.streams[startStream(span):][:1], instant, classSpan, func(e *event, payload fields) error {
		if edge, isSpan := parseSpanEdge(e.kind(), payload); isSpan && edge.starts {
			opening, message = edge, string(payload)
		}
		return nil
	})
	return opening, message, err
}

// spanNotes reads the messages during a span. Only one with a serial number can have any.
func (s *snapshot) spanNotes(ctx context.Context, span model.Interval, opening spanEdge) (model.Section, error) {
	section := model.Section{Title: "OpenTelemetry"}
	if !opening.isSerial {
		return section, nil
	}
	err := s.replay(ctx, s.owners[startStream(span)].streams, model.Range{From: span.From, To: span.To + 1}, classMessage,
		func(e *event, payload fields) error {
			parse := parseTextNote
			if e.kind() == eventlog.UserBinaryMsg {
				parse = parseBinaryNote
			}
			note := parse(payload)
			if name, known := note.fact(); known && note.serial == opening.number && len(section.Facts) < listedNotes {
				section.Facts = append(section.Facts, model.Fact{Name: name, Value: model.Text(note.value),
					Place: &model.Range{From: e.time, To: e.time}})
			}
			return nil
		})
	return section, err
}
