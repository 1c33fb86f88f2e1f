// Package synthetic writes TuningFork traces for tests and benchmarks, since no producer is easy to come by.
package synthetic

import "encoding/binary"

// The types of chunk.
const (
	Properties = 1
	Feedlets   = 2
	TypeSpace  = 3
	EventTypes = 4
	Events     = 5
)

// Header returns the start of a file.
func Header() []byte { return Body{}.Raw("\xca\xfe\xfe\xed\x2b\xad\x4d\xfb").Int(1).Int(4).Int(0) }

// Body is the inside of a chunk, built field by field.
type Body []byte

// Raw adds bytes.
func (b Body) Raw(bytes string) Body { return append(b, bytes...) }

// Int adds 32 bits.
func (b Body) Int(n int) Body { return binary.BigEndian.AppendUint32(b, uint32(n)) }

// Long adds 64 bits.
func (b Body) Long(n int64) Body { return binary.BigEndian.AppendUint64(b, uint64(n)) }

// Text adds a string with its length.
func (b Body) Text(text string) Body { return b.Int(len(text)).Raw(text) }

// Event adds the start of an event, which its attributes follow.
func (b Body) Event(tick int64, id int) Body { return b.Long(tick).Int(id) }

// Chunk frames the body.
func (b Body) Chunk(kind int) []byte {
	return append(Body{}.Raw("\xde\xad\xbe\xef\xca\xfe\xba\xbe").Int(len(b)).Int(kind), b...)
}

// Property returns a chunk that sets one.
func Property(key, value string) []byte { return Body{}.Int(1).Text(key).Text(value).Chunk(Properties) }

// Feedlet returns a chunk that adds one.
func Feedlet(id int, name string) []byte {
	return Body{}.Int(2).Int(1).Int(id).Int(3).Int(id).Text("name").Text(name).Chunk(Feedlets)
}

// Type returns a chunk that defines an event type with so many ints, longs, doubles and strings, named in that order.
func Type(id int, name string, counts [4]int, attributes ...string) []byte {
	body := Body{}.Int(1).Int(id).Text(name).Text("")
	for _, count := range counts {
		body = body.Int(count)
	}
	for _, attribute := range attributes {
		body = body.Text(attribute).Text("")
	}
	return body.Chunk(EventTypes)
}

// Timer returns the chunks that define a timer. Its start has the given id, and its stop the next.
func Timer(id int, name string) []byte {
	return append(Type(id, "Interval Start: "+name, [4]int{}), Type(id+1, "Interval Stop: "+name, [4]int{})...)
}

// EventsOf starts the body of a chunk of events.
func EventsOf(feedlet, sequence int) Body { return Body{}.Int(feedlet).Int(sequence) }
