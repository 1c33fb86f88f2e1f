// Package eventlog is the wire format of GHC's eventlogs.
//
// A log is one or more segments, each a [Header], events and an end marker. The header declares the size of every
// type of event, and that size alone frames the events: nothing here depends on a GHC version. Events are grouped in
// blocks, one per flush of a capability's buffer. A [Splitter] finds the blocks of a file without reading them, and a
// [Cursor] steps through the events of one.
package eventlog

import (
	"bytes"
	"errors"
	"io"
)

// Variable is the declared size of a type whose events each carry their own length.
const Variable = 0xFFFF

// MaxHeaderSize bounds a header. Real ones take about 3 KB.
const MaxHeaderSize = 4 << 20

const (
	headerOpening = "hdrbhetb"
	headerClosing = "hetehdredatb"
	typeOpening   = "etb\x00"
	typeClosing   = "ete\x00"
	undeclared    = -1
)

// ErrHeader reports bytes that are not an eventlog header.
var ErrHeader = errors.New("malformed eventlog header")

// EventType is one declaration in a header.
type EventType struct {
	ID          ID
	Size        uint16 // of the payload, or Variable
	Description string // differs between versions of GHC
	Extra       []byte
}

// Header declares the types of event in a segment. It is not changed once made.
type Header struct {
	Types []EventType // in the order of the file

	sizes     [256]int32 // by ID; every ID in real use fits
	highSizes map[ID]int32
}

// NewHeader makes the header that declares types. Of two declarations of one ID the later counts.
func NewHeader(types []EventType) *Header {
	h := &Header{Types: types, highSizes: map[ID]int32{}}
	for id := range h.sizes {
		h.sizes[id] = undeclared
	}
	for _, t := range types {
		if int(t.ID) < len(h.sizes) {
			h.sizes[t.ID] = int32(t.Size)
		} else {
			h.highSizes[t.ID] = int32(t.Size)
		}
	}
	// One development runtime declared these three sizes and wrote the usual ones.
	if h.sizes[TaskCreate] == 14 && h.sizes[ConcMarkEnd] == 0 && h.sizes[TickyCounterBeginSample] == 32 {
		h.sizes[TaskCreate], h.sizes[ConcMarkEnd], h.sizes[TickyCounterBeginSample] = 18, 4, 0
	}
	return h
}

// Size returns the size that payloads of a type have on the wire, or Variable.
func (h *Header) Size(id ID) (size int, declared bool) {
	if int(id) < len(h.sizes) {
		return int(h.sizes[id]), h.sizes[id] != undeclared
	}
	high, declared := h.highSizes[id]
	return int(high), declared
}

// Declares reports whether events of a type may follow the header.
func (h *Header) Declares(id ID) bool {
	_, declared := h.Size(id)
	return declared
}

// Detect reports whether data starts as an eventlog does.
func Detect(data []byte) bool {
	size, reached := preludeSize(data)
	return !reached || bytes.HasPrefix(data[size:], []byte(headerOpening))
}

// preludeSize measures what GHC 9.0 puts before the header when logging restarts: the global buffer's marker, and the
// events that went into that buffer while logging was off. It returns false if data ends before the header can be told.
func preludeSize(data []byte) (size int, reached bool) {
	m, isMarker := markerAt(data)
	switch {
	case !isMarker:
		return 0, true
	case bytes.HasPrefix(data[markerSize:], []byte(headerOpening)):
		return markerSize, true
	case m.cap != NoCap || !m.plausible() || m.size > MaxBlockSize:
		return 0, true
	}
	at := bytes.Index(data[markerSize:min(int(m.size), len(data))], []byte(headerOpening))
	if at < 0 {
		return 0, len(data) >= int(m.size)
	}
	return markerSize + at, true
}

// opensSegment reports whether data, which is among events, starts with a header or its prelude.
func opensSegment(data []byte) bool {
	size, _ := preludeSize(data)
	return bytes.HasPrefix(data[size:], []byte(headerOpening))
}

// ParseHeader reads the header at the start of data and returns the number of bytes that it takes.
// The error is [io.ErrUnexpectedEOF] if data ends inside the header, and otherwise [ErrHeader].
func ParseHeader(data []byte) (*Header, int, error) {
	prelude, reached := preludeSize(data)
	if !reached {
		return nil, 0, io.ErrUnexpectedEOF
	}
	p := headerParser{rest: data[prelude:]}
	p.expect(headerOpening)
	var types []EventType
	for p.err == nil && bytes.HasPrefix(p.rest, []byte(typeOpening[:1])) {
		p.expect(typeOpening)
		t := EventType{ID: ID(p.number(2)), Size: uint16(p.number(2))}
		description, extra := p.take(p.number(4)), p.take(p.number(4))
		p.expect(typeClosing)
		if p.err == nil {
			t.Description = string(description)
			t.Extra = append([]byte(nil), extra...)
			types = append(types, t)
		}
	}
	p.expect(headerClosing)
	if p.err != nil {
		return nil, 0, p.err
	}
	return NewHeader(types), len(data) - len(p.rest), nil
}

// headerParser keeps its first error, after which it yields nothing.
type headerParser struct {
	rest []byte
	err  error
}

func (p *headerParser) take(n uint32) (taken []byte) {
	switch {
	case p.err != nil:
	case n > MaxHeaderSize:
		p.err = ErrHeader
	case int(n) > len(p.rest):
		p.err = io.ErrUnexpectedEOF
	default:
		taken, p.rest = p.rest[:n], p.rest[n:]
	}
	return taken
}

func (p *headerParser) number(size uint32) uint32 { return uint32(number(p.take(size))) }

func (p *headerParser) expect(tag string) {
	if n := min(len(tag), len(p.rest)); p.err == nil && string(p.rest[:n]) != tag[:n] {
		p.err = ErrHeader
	}
	p.take(uint32(len(tag)))
}
