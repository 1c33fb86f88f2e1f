package eventlog

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
)

const (
	peekSize   = 8 << 10  // read at least this much, so that small blocks share a read
	searchSize = 64 << 10 // examined at a time when looking for a way back in after damage
	// lookahead is enough to recognise a marker, a header or a marker before a header.
	lookahead = markerSize + len(headerOpening)
)

// Splitter divides an eventlog into blocks, in the order of the file. The file may still be growing.
//
// It hops from marker to marker and reads a block only where the hop does not land on another marker: at the end of
// the file, between events outside any block, and around damage. After damage it searches for the next marker or header.
type Splitter struct {
	input io.ReaderAt
	size  int64
	last  bool
	err   error

	window      []byte
	windowStart int64
	probe       []byte // a marker beyond the window

	offset    int64
	header    *Header
	segments  int
	inSegment bool   // between a header and its end marker
	open      Block  // what is known of the block that is being walked
	openEnd   int64  // where its marker says that it ends
	deadline  uint64 // of a block whose size is wrong, which also serves for what follows it
	lost      Block  // the damage that is being skipped, if Damage is set
}

// NewSplitter returns a splitter for an input that is complete and has the given size.
func NewSplitter(input io.ReaderAt, size int64) *Splitter {
	return &Splitter{input: input, size: size, last: true}
}

// Grow sets the size of an input that is still being written, and whether that size is final. Until it is, Next
// holds back an incomplete block and does not report a cut.
func (s *Splitter) Grow(size int64, last bool) { s.size, s.last = size, last }

// Header returns the latest header read, or nil before the first.
func (s *Splitter) Header() *Header { return s.header }

// Err returns the failed read, or the fault in the first header, that ended the splitting.
func (s *Splitter) Err() error { return s.err }

// Next returns the next block. It returns false at the present end of the input and after an error.
func (s *Splitter) Next() (Block, bool) {
	for s.err == nil {
		before := s.progress()
		var block Block
		switch {
		case s.lost.Damage != 0:
			block = s.skipDamage()
		case s.inSegment:
			block = s.readEvents()
		default:
			block = s.readHeader()
		}
		if s.err == nil && (block.Marked || block.Size > 0 || block.Damage != 0) {
			return block, true
		}
		if s.progress() == before {
			break
		}
	}
	return Block{}, false
}

type progress struct {
	offset    int64
	inSegment bool
	damage    Stop
}

func (s *Splitter) progress() progress { return progress{s.offset, s.inSegment, s.lost.Damage} }

// peek returns n bytes from offset, or as many as there are. They last until the next call.
func (s *Splitter) peek(offset int64, n int) []byte {
	n = int(min(int64(n), s.size-offset))
	if n <= 0 || s.err != nil {
		return nil
	}
	if s.held(offset, n) == nil {
		s.windowStart = offset
		// Reading twice the need keeps a run of slowly advancing peeks linear.
		s.window, s.err = readAt(s.input, s.window, offset, int(min(int64(max(2*n, peekSize)), s.size-offset)))
	}
	return s.held(offset, n)
}

// held returns n bytes from offset if the window has them all, and otherwise nil.
func (s *Splitter) held(offset int64, n int) []byte {
	if n <= 0 || offset < s.windowStart || offset+int64(n) > s.windowStart+int64(len(s.window)) {
		return nil
	}
	return s.window[offset-s.windowStart:][:n]
}

func (s *Splitter) here(damage Stop) Block {
	return Block{Header: s.header, Segment: s.segments - 1, Offset: s.offset, Cap: NoCap, Damage: damage}
}

// cut gives up the rest of the input.
func (s *Splitter) cut() Block {
	block := s.here(Cut)
	block.Size = s.size - s.offset
	if block.Size == 0 {
		block.Damage = Unfinished
	}
	s.offset, s.inSegment = s.size, false
	return block
}

func (s *Splitter) readHeader() Block {
	remaining := s.size - s.offset
	if remaining == 0 && s.header != nil || remaining < int64(lookahead) && !s.last {
		return Block{}
	}
	header, n, err := ParseHeader(s.peek(s.offset, peekSize))
	for want := 2 * peekSize; errors.Is(err, io.ErrUnexpectedEOF) && want <= MaxHeaderSize; want *= 2 {
		header, n, err = ParseHeader(s.peek(s.offset, want))
	}
	incomplete := errors.Is(err, io.ErrUnexpectedEOF) && remaining <= MaxHeaderSize
	switch {
	case s.err != nil, incomplete && !s.last:
	case err == nil:
		return s.openSegment(header, n)
	case s.header == nil && incomplete:
		s.err = fmt.Errorf("the eventlog ends inside its header, at byte %d: %w", s.size, err)
	case s.header == nil:
		s.err = ErrHeader
	case incomplete:
		return s.cut()
	default:
		s.lose(Garbage)
	}
	return Block{}
}

// openSegment steps over a header of n bytes, and returns any events of its prelude.
func (s *Splitter) openSegment(header *Header, n int) (early Block) {
	if s.header == nil || !reflect.DeepEqual(header.Types, s.header.Types) { // each restart of the logging repeats it
		s.header = header
	}
	s.inSegment, s.openEnd = true, 0
	s.segments, s.deadline = s.segments+1, math.MaxUint64
	data := s.peek(s.offset, n)
	if size, _ := preludeSize(data); size > markerSize {
		m, _ := markerAt(data)
		early = s.here(0)
		early.Offset, early.Size = s.offset+markerSize, int64(size-markerSize)
		early.Opened = m.opened
		early.Flushed = m.flushed
		early.Marked = true
	}
	s.offset += int64(n)
	return early
}

func (s *Splitter) readEvents() Block {
	head := s.peek(s.offset, lookahead)
	if opensSegment(head) {
		s.inSegment = false
		return s.here(Unfinished)
	}
	m, isMarker := markerAt(head)
	length, _ := s.header.Size(BlockMarker)
	if length == Variable || length < markerSize-prefixSize || !isMarker {
		if s.offset >= s.openEnd {
			s.open = s.here(0)
		}
		return s.walk()
	}
	length += prefixSize
	if s.offset+int64(length) > s.size {
		return s.walk()
	}
	end := s.offset + max(m.size, int64(length))
	if !s.last && (end > s.size && m.size <= MaxBlockSize || len(head) < lookahead) {
		return Block{}
	}
	s.offset += int64(length)
	s.open, s.openEnd = s.here(0), end
	s.open.Cap = m.cap
	s.open.Opened = m.opened
	s.open.Flushed = m.flushed
	s.open.Marked = true
	s.deadline = s.open.Deadline()
	if end > s.offset && (m.size > MaxBlockSize || !s.boundaryAt(end)) {
		return s.walk()
	}
	s.deadline = math.MaxUint64
	return s.take(end - s.offset)
}

// boundaryAt reports whether a block can be trusted to end at offset.
func (s *Splitter) boundaryAt(offset int64) bool {
	// A size that lies must not cost the window, which the walk through its block is about to need.
	size := int(min(markerSize, s.size-offset))
	next := s.held(offset, size)
	if next == nil && size > 0 && s.err == nil {
		s.probe, s.err = readAt(s.input, s.probe, offset, size)
		next = s.probe
	}
	m, isMarker := markerAt(next)
	return isMarker && m.plausible() || len(next) == 2 && ID(binary.BigEndian.Uint16(next)) == endMarker
}

// take returns the next size bytes as part of the open block.
func (s *Splitter) take(size int64) Block {
	block := s.open
	block.Offset, block.Size = s.offset, size
	s.offset += size
	s.open.Marked = false
	return block
}

// walk reads event by event up to the end of the open block, the next marker or anything that is not an event.
func (s *Splitter) walk() Block {
	data := s.peek(s.offset, MaxBlockSize)
	cursor := s.header.Cursor(data)
	deadline, misread := s.deadline, false
	for cursor.Next() {
		at := int64(cursor.Offset())
		if at > 0 && (cursor.ID == BlockMarker || s.offset < s.openEnd && s.offset+at >= s.openEnd) {
			break
		}
		// Once bytes are missing, others can look like events for a while. Their times give them away.
		if cursor.Time > deadline {
			_, misread = cursor.LateRun(deadline)
			if misread {
				break
			}
			deadline = math.MaxUint64
		}
	}
	if cursor.Offset() > 0 || s.open.Marked {
		return s.take(int64(cursor.Offset()))
	}
	switch stop := cursor.Stop(); {
	case stop == EndMarker:
		s.offset += 2
		s.inSegment = false
	case stop == ZeroFill, stop == Undeclared && (s.last || len(data) >= lookahead):
		s.lose(stop)
	case misread, len(data) == MaxBlockSize:
		s.lose(Garbage)
	case !s.last:
	case len(data) >= lookahead && entry(data[1:]) >= 0:
		s.lose(Garbage) // a damaged length reaches past the end of the file
	default:
		return s.cut()
	}
	return Block{}
}

func (s *Splitter) lose(why Stop) {
	s.lost = s.here(why)
	if s.offset < s.openEnd {
		s.lost.Cap = s.open.Cap
	}
	s.offset++
}

// skipDamage searches on for a place to resume, and returns the damage once its extent is known.
func (s *Splitter) skipDamage() Block {
	data := s.peek(s.offset, searchSize)
	final := s.last && s.offset+int64(len(data)) == s.size
	if at := entry(data); at >= 0 && (final || at+lookahead <= len(data)) {
		s.offset += int64(at)
		s.inSegment = !opensSegment(data[at:])
	} else if final {
		s.offset, s.inSegment = s.size, false
	} else {
		s.offset += int64(max(0, len(data)-lookahead))
		return Block{}
	}
	block := s.lost
	block.Size = s.offset - block.Offset
	s.lost, s.openEnd = Block{}, 0
	return block
}

// entry returns the position of the first header or plausible block marker in data, or -1.
func entry(data []byte) int {
	header := bytes.Index(data, []byte(headerOpening))
	for at := 0; ; at++ {
		skip := bytes.Index(data[at:], []byte{0, byte(BlockMarker)})
		at += skip
		if skip < 0 || header >= 0 && at > header {
			return header
		}
		if m, ok := markerAt(data[at:]); ok && m.plausible() && m.size <= MaxBlockSize {
			return at
		}
	}
}
