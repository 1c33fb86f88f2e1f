package spans

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"fermata/loaders/eventlog"
)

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

// Note is what a message adds to an OpenTelemetry span.
type Note struct {
	kind       byte
	Serial     uint64
	key, Value string // an identifier is a value, in hexadecimal
}

// ParseNote reads a message in text or in binary.
func ParseNote(id eventlog.ID, payload []byte) Note {
	if id == eventlog.UserBinaryMsg {
		return parseBinaryNote(payload)
	}
	return parseTextNote(payload)
}

func parseBinaryNote(payload []byte) (note Note) {
	var rest []byte
	note.kind, note.Serial, rest = splitTelemetry(payload)
	switch {
	case len(rest) < 8:
		note.kind = 0
	case note.kind == otTag, note.kind == otEvent:
		length := min(uint64(binary.LittleEndian.Uint32(rest)), uint64(len(rest)-8))
		note.key, note.Value = string(rest[8:8+length]), string(rest[8+length:])
	default:
		note.Value = fmt.Sprintf("%016x", binary.LittleEndian.Uint64(rest))
	}
	return note
}

func parseTextNote(payload []byte) (note Note) {
	for kind, prefix := range [...]string{
		otTag: "ot2 set tag ", otEvent: "ot2 add event ", otParent: "ot2 set parent ", otTraceID: "ot2 set traceid ",
		otSpanID: "ot2 set spanid ",
	} {
		rest, found := bytes.CutPrefix(payload, []byte(prefix))
		if serial, rest, numbered := leadingNumber(rest); found && numbered && prefix != "" {
			note = Note{kind: byte(kind), Serial: serial, Value: string(rest)}
			if key, value, _ := bytes.Cut(rest, []byte{' '}); kind <= otParent { // a parent's key is its trace
				note.key, note.Value = string(key), string(value)
			}
		}
	}
	return note
}

// Name titles the note, unless the message was of another kind.
func (n Note) Name() (name string, known bool) {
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
