package tuningfork

import (
	"math"
	"strconv"

	"fermata/model"
)

// codec reads events back from pages. An event's Data is the whole of it, stamp and type included.
type codec struct {
	types *typeTable
	clock clock
	// unsigned is for Jikes RVM, which keeps addresses and sizes in ints.
	unsigned bool
}

func (c codec) Decode(events []model.Event, page model.Page, data []byte) []model.Event {
	offset := page.Offset
	for kind, size := c.types.eventAt(data); size > 0; kind, size = c.types.eventAt(data) {
		events = append(events, model.Event{
			Time: c.clock.time(int64At(data)), Offset: offset, Stream: page.Stream, Type: kind.index, Data: data[:size],
		})
		data, offset = data[size:], offset+int64(size)
	}
	return events
}

func (c codec) Describe(text []byte, event model.Event) []byte {
	kind := c.types.list[event.Type]
	strings := fieldsOf(event.Data[kind.fixedSize:])
	for i, attribute := range kind.attributes {
		if i > 0 {
			text = append(text, ", "...)
		}
		if attribute.name != kind.subject || len(kind.attributes) > 1 {
			text = append(append(text, attribute.name...), " = "...)
		}
		switch {
		case i >= kind.numbers():
			text = append(append(append(text, '"'), strings.text()...), '"')
		case kind.isInteger(i):
			text = strconv.AppendInt(text, c.integer(kind, event.Data, i), 10)
		default:
			text = strconv.AppendFloat(text, c.number(kind, event.Data, i), 'g', -1, 64)
		}
	}
	return text
}

// integer returns an event's attribute i, which is an int or a long, or else the bits of a double.
func (c codec) integer(kind *eventType, event []byte, i int) int64 {
	if i >= kind.counts[ints] {
		return int64At(event[eventHeaderSize+8*i-4*kind.counts[ints]:])
	}
	value := int32At(event[eventHeaderSize+4*i:])
	if c.unsigned {
		return int64(uint32(value))
	}
	return int64(value)
}

// number returns an event's attribute i, which is any but a string.
func (c codec) number(kind *eventType, event []byte, i int) float64 {
	if kind.isInteger(i) {
		return float64(c.integer(kind, event, i))
	}
	return math.Float64frombits(uint64(c.integer(kind, event, i)))
}

func (c codec) Matcher(contains func(text []byte) bool) func(*model.Event) bool {
	var text []byte
	return func(event *model.Event) bool {
		if len(event.Data) == eventHeaderSize {
			return false
		}
		text = c.Describe(text[:0], *event)
		return contains(text)
	}
}
