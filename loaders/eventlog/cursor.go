package eventlog

import (
	"bytes"
	"encoding/binary"
)

const (
	prefixSize    = 10 // an event's ID and time
	markerSize    = prefixSize + 14
	endMarker  ID = 0xFFFF
)

// Stop is the reason why a run of events ends.
type Stop uint8

// The reasons from Cut on are damage.
const (
	Exhausted  Stop = iota // every byte belonged to an event
	EndMarker              // the segment ends here
	Restart                // a new header starts here
	Cut                    // the bytes end inside an event or a header
	Unfinished             // the segment has no end marker
	ZeroFill               // zero bytes stand where events should
	Undeclared             // an event of a type that the header does not declare, so of unknown size
	Garbage                // neither a header nor events
)

// Cursor steps through events in memory, in the order of the file, without allocating.
// Block markers are events like any other to it.
type Cursor struct {
	ID   ID     // of the current event
	Time uint64 // of the current event, in nanoseconds

	header              *Header
	data                []byte
	start, payload, end int
	stop                Stop
}

// Cursor returns a cursor placed before the event that data starts with.
func (h *Header) Cursor(data []byte) Cursor { return Cursor{header: h, data: data} }

// Next moves to the next event. When there is none, Stop says why and Offset where.
func (c *Cursor) Next() bool {
	start := c.end
	c.start = start
	if len(c.data)-start < prefixSize {
		return c.halt()
	}
	prefix := (*[prefixSize]byte)(c.data[start:])
	id := ID(binary.BigEndian.Uint16(prefix[:]))
	time := binary.BigEndian.Uint64(prefix[2:])
	size := c.header.sizes[uint8(id)]
	c.ID, c.Time, c.payload = id, time, start+prefixSize
	end := start + prefixSize + int(size)
	// Keeping the rare cases out of this function keeps its values in registers.
	if id > 0xFF || uint32(size) >= Variable || time == 0 || end > len(c.data) {
		return c.measure()
	}
	c.end = end
	return true
}

// measure finds the end of an event that has a high ID or a variable size, or that may not be an event at all.
func (c *Cursor) measure() bool {
	size, declared := c.header.Size(c.ID)
	if !declared || c.ID == endMarker || c.Time == 0 && zeroFilled(c.data[c.start:]) {
		return c.halt()
	}
	if size == Variable {
		c.payload += 2
		if c.payload > len(c.data) {
			return c.halt()
		}
		size = int(binary.BigEndian.Uint16(c.data[c.payload-2:]))
		if c.ID == IPE {
			size = ipeSize(c.data[c.payload:], size)
		}
	}
	if c.payload+size > len(c.data) {
		return c.halt()
	}
	c.end = c.payload + size
	return true
}

// Payload returns the current event's bytes after its ID, time and length. They are part of the cursor's data.
func (c *Cursor) Payload() []byte { return c.data[c.payload:c.end] }

// Raw returns the whole of the current event as it is on the wire.
func (c *Cursor) Raw() []byte { return c.data[c.start:c.end] }

// Offset returns where in the data the current event starts or, after the last, where the cursor stopped.
func (c *Cursor) Offset() int { return c.start }

// End returns where in the data the event after the current one starts.
func (c *Cursor) End() int { return c.end }

// Stop returns why Next returned false.
func (c *Cursor) Stop() Stop { return c.stop }

func (c *Cursor) halt() bool {
	c.payload = c.end
	c.stop = c.header.whyStopped(c.data[c.start:])
	return false
}

func (h *Header) whyStopped(rest []byte) Stop {
	if len(rest) == 0 {
		return Exhausted
	}
	if len(rest) == 1 {
		return Cut
	}
	id, opening := ID(binary.BigEndian.Uint16(rest)), min(len(rest), len(headerOpening))
	switch {
	case id == endMarker:
		return EndMarker
	case string(rest[:opening]) == headerOpening[:opening]:
		return Restart
	case zeroFilled(rest):
		return ZeroFill
	case !h.Declares(id):
		return Undeclared
	}
	return Cut
}

// zeroFilled recognises what would read as "create thread 0 at time 0". Threads are numbered from 1.
func zeroFilled(rest []byte) bool {
	var zeros [prefixSize + 4]byte
	return bytes.HasPrefix(rest, zeros[:])
}

// ipeSize corrects the length of an info-table event, which newer runtimes state as one byte too many and which can
// wrap past 65,535. The payload is an address and six terminated strings.
func ipeSize(rest []byte, stated int) int {
	used := 8
	for range 6 {
		length := bytes.IndexByte(rest[min(used, len(rest)):], 0)
		if length < 0 {
			return stated
		}
		used += length + 1
	}
	if used == stated-1 || used > stated {
		return used
	}
	return stated
}
