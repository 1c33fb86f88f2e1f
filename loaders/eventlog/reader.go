package eventlog

import (
	"errors"
	"io"
	"slices"
)

// readSize is how much a Reader asks of its source at a time.
const readSize = 64 << 10

// Reader reads the events of a stream in the order of the file, which is not the order of time. It holds one block in
// memory, and waits for the source only when it has no whole block left, so it suits pipes and sockets too.
// Block markers are not events to it: see [Reader.Block].
type Reader struct {
	// OnDamage, if set, is told of each stretch that is skipped, and of a log that is cut short.
	OnDamage func(Block)

	stream   stream
	splitter *Splitter
	block    Block
	cursor   Cursor
	inBlock  bool
	ended    bool
	err      error
}

// NewReader returns a reader placed before the first event.
func NewReader(source io.Reader) *Reader {
	r := &Reader{stream: stream{source: source}}
	r.splitter = NewSplitter(&r.stream, 0)
	r.splitter.Grow(0, false)
	return r
}

// Next moves to the next event. It returns false at the end of the stream and after an error.
func (r *Reader) Next() bool {
	for !r.inBlock || !r.cursor.Next() {
		if r.inBlock {
			if rest, damaged := r.block.Unread(&r.cursor); damaged {
				r.report(rest)
			}
		}
		r.inBlock = r.nextBlock()
		if !r.inBlock {
			return false
		}
	}
	return true
}

// Event returns the current event. Its payload is only valid until the next call of Next.
func (r *Reader) Event() Event { return r.cursor.Event(r.block.Cap) }

// Header returns the latest header, reading as far as the first if need be. It is nil if Err is not.
func (r *Reader) Header() *Header {
	if r.splitter.Header() == nil {
		r.inBlock = r.nextBlock()
	}
	return r.splitter.Header()
}

// Err returns the failed read, or the fault in the first header, that ended the events. Damage is not an error.
func (r *Reader) Err() error { return r.err }

func (r *Reader) nextBlock() bool {
	for r.err == nil {
		block, found := r.splitter.Next()
		switch {
		case found && block.Damage != 0:
			r.report(block)
		case found:
			r.block = block
			r.cursor = block.Header.Cursor(r.stream.from(block.Offset)[:block.Size])
			return true
		case r.ended || r.splitter.Err() != nil:
			r.err = r.splitter.Err()
			return false
		default:
			r.err = r.stream.extend(r.splitter.offset)
			if errors.Is(r.err, io.EOF) {
				r.ended, r.err = true, nil
			}
			r.splitter.Grow(r.stream.start+int64(len(r.stream.data)), r.ended)
		}
	}
	return false
}

func (r *Reader) report(damage Block) {
	if r.OnDamage != nil {
		r.OnDamage(damage)
	}
}

// stream gives random access to the part of a source that is still needed.
type stream struct {
	source io.Reader
	start  int64
	data   []byte
}

func (s *stream) from(offset int64) []byte { return s.data[offset-s.start:] }

func (s *stream) ReadAt(p []byte, offset int64) (int, error) { return copy(p, s.from(offset)), nil }

// extend forgets what lies before keep, and reads once.
func (s *stream) extend(keep int64) error {
	if keep > s.start {
		s.data, s.start = s.data[:copy(s.data, s.from(keep))], keep
	}
	s.data = slices.Grow(s.data, readSize)
	n, err := s.source.Read(s.data[len(s.data):][:readSize])
	s.data = s.data[:len(s.data)+n]
	return err
}
