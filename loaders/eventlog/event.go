package eventlog

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
)

// Event is one event, with its payload as it is on the wire. Fields are decoded on demand, so unknown types of event,
// unknown bytes after the known fields and text that is not UTF-8 are all kept.
type Event struct {
	ID      ID
	Cap     uint16 // of its block, or NoCap
	Time    uint64 // in nanoseconds since the runtime started
	Payload []byte
}

// Event returns the cursor's current event, given the capability of the block.
func (c *Cursor) Event(capability uint16) Event {
	return Event{ID: c.ID, Cap: capability, Time: c.Time, Payload: c.Payload()}
}

// Layout returns the layout that decodes the event, or nil if there is none.
func (e Event) Layout() *Layout { return LayoutFor(e.ID, len(e.Payload)) }

// Value holds a field in the member that suits its Kind.
type Value struct {
	Number  uint64   // U8, U16, U32, U64
	Text    string   // Text, Binary, String; the bytes as they are, which need not be UTF-8
	Strings []string // Strings
	Stack   []uint32 // Stack, innermost first
}

// Get decodes the field with the given name, and reports whether the event has it.
func (e Event) Get(name string) (Value, bool) {
	layout := e.Layout()
	if layout == nil || layout.Index(name) < 0 {
		return Value{}, false
	}
	index := layout.Index(name)
	part, found := layout.Part(e.Payload, index)
	if !found {
		return Value{}, false
	}
	var value Value
	switch layout.Fields[index].Kind {
	case Text, Binary:
		value.Text = string(part)
	case String:
		value.Text = string(terminated(part))
	case Strings:
		for text := range stringsOf(part) {
			value.Strings = append(value.Strings, string(text))
		}
	case Stack:
		for at := 1; at < len(part); at += 4 {
			value.Stack = append(value.Stack, binary.BigEndian.Uint32(part[at:]))
		}
	default:
		value.Number = number(part)
	}
	return value, true
}

// Number returns a numeric field, or zero if the event has none of that name.
func (e Event) Number(name string) uint64 {
	value, _ := e.Get(name)
	return value.Number
}

// Text returns a textual field, or "" if the event has none of that name.
func (e Event) Text(name string) string {
	value, _ := e.Get(name)
	return value.Text
}

// Thread returns the thread that the event names, or zero.
func (e Event) Thread() uint32 { return namedThread(e.ID, e.Payload) }

// Thread returns the thread that the cursor's current event names, or zero.
func (c *Cursor) Thread() uint32 { return namedThread(c.ID, c.Payload()) }

func namedThread(id ID, payload []byte) uint32 {
	if field := threadFields[min(id, 255)]; len(payload) >= field.minimum {
		return binary.BigEndian.Uint32(payload[field.offset:])
	}
	return 0
}

// threadFields saves finding a layout for every event. No older layout names a thread.
var threadFields = func() (fields [256]struct{ offset, minimum int }) {
	for id, layout := range layouts {
		fields[id].minimum = math.MaxInt
		if layout != nil && layout.thread >= 0 {
			fields[id].offset, fields[id].minimum = layout.thread, layout.minimum
		}
	}
	return fields
}()

// NewEvent encodes an event in its newest layout. It takes a value for each field, in order; optional fields may be
// left off the end.
func NewEvent(id ID, capability uint16, time uint64, values ...Value) (Event, error) {
	layout := id.Layout()
	if layout == nil {
		return Event{}, fmt.Errorf("event type %d has no known layout", id)
	}
	if n := len(values); n > len(layout.Fields) || n < len(layout.Fields) && !layout.Fields[n].Optional {
		return Event{}, fmt.Errorf("%s takes %d values, not %d", layout.Name, len(layout.Fields), n)
	}
	event := Event{ID: id, Cap: capability, Time: time}
	for i, value := range values {
		var fits bool
		event.Payload, fits = appendValue(event.Payload, layout.Fields[i].Kind, value)
		if !fits {
			return Event{}, fmt.Errorf("field %s of %s cannot hold its value", layout.Fields[i].Name, layout.Name)
		}
	}
	return event, nil
}

func appendValue(payload []byte, kind Kind, value Value) (_ []byte, fits bool) {
	switch kind {
	case Text, Binary:
		return append(payload, value.Text...), true
	case String:
		return append(append(payload, value.Text...), 0), !strings.Contains(value.Text, "\x00")
	case Strings:
		for _, text := range value.Strings {
			payload, fits = appendValue(payload, String, Value{Text: text})
			if !fits {
				return payload, false
			}
		}
		return payload, true
	case Stack:
		payload = append(payload, byte(len(value.Stack)))
		for _, centre := range value.Stack {
			payload = binary.BigEndian.AppendUint32(payload, centre)
		}
		return payload, len(value.Stack) <= 0xFF
	}
	payload = append(payload, make([]byte, kind)...)
	return payload, putNumber(payload[len(payload)-int(kind):], value.Number)
}

// Renumber replaces, in the payload itself, each number that has a role with what change returns for it.
// It reports false if a new number does not fit its field. A stop's detail counts as a RoleStopDetail only when it
// names the owner of a black hole, by the statuses of a current runtime.
func (e *Event) Renumber(change func(role Role, number uint64) uint64) bool {
	layout := LayoutFor(e.ID, len(e.Payload))
	if layout == nil {
		return true
	}
	fits := true
	for _, index := range layout.references {
		field := &layout.Fields[index]
		if field.Role == RoleStopDetail && StopStatus(layout.Number(e.Payload, index-1)) != BlockedOnBlackHole {
			continue
		}
		var part []byte
		width := int(field.Kind)
		if end := field.offset + width; field.Kind <= U64 && field.offset >= 0 && end <= len(e.Payload) {
			part = e.Payload[field.offset:end]
		} else {
			part, _ = layout.Part(e.Payload, index)
		}
		if field.Kind == Stack && part != nil {
			part, width = part[1:], 4
		}
		for ; len(part) > 0; part = part[width:] {
			old := number(part[:width])
			if changed := change(field.Role, old); changed != old {
				fits = putNumber(part[:width], changed) && fits
			}
		}
	}
	return fits
}
