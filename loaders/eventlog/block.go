package eventlog

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

// MaxBlockSize bounds the blocks that a Splitter returns: it divides longer ones between events.
// The runtime's own hold at most 2 MiB.
const MaxBlockSize = 4 << 20

// Block is a run of events of one capability, or a stretch of the file that cannot be read.
type Block struct {
	Header  *Header
	Segment int   // how many headers came before this block's own
	Offset  int64 // in the file, of the first event after the marker
	Size    int64 // without the marker and any end marker, so 0 for an empty block
	Cap     uint16

	// Marked is set if a block marker stands just before Offset. It is not set for events outside any block, nor
	// for the later parts of a divided block.
	Marked bool
	// Opened and Flushed are the marker's two times. Neither is the time of an event.
	Opened, Flushed uint64

	// Damage, unless zero, says why these bytes hold no events.
	Damage Stop
}

// Read returns the block's events, reusing buffer if it is large enough.
func (b Block) Read(input io.ReaderAt, buffer []byte) ([]byte, error) {
	if b.Damage != 0 {
		return buffer[:0], nil
	}
	return readAt(input, buffer, b.Offset, int(b.Size))
}

// Unread returns the damaged rest of the block, if a cursor that has run through its bytes stopped short of the end.
// A Splitter does not look inside a block whose marker is sound, so every reader has to ask.
func (b Block) Unread(c *Cursor) (rest Block, damaged bool) {
	b.Offset += int64(c.Offset())
	b.Size -= int64(c.Offset())
	b.Marked, b.Damage = false, c.Stop()
	if b.Damage < ZeroFill {
		b.Damage = Garbage
	}
	return b, b.Size > 0
}

// Deadline is the latest time that the block's events can have, if its marker is right.
func (b Block) Deadline() uint64 {
	const grace = 1e9 // other writers give the time of the last event, which need not be the latest
	if b.Flushed == 0 || b.Flushed > math.MaxUint64-grace {
		return math.MaxUint64
	}
	return b.Flushed + grace
}

// Impossible reports whether an event is stamped too long after its block was flushed, however badly the marker is written.
func (b Block) Impossible(time uint64) bool {
	const lateness = 600e9
	return time > b.Deadline() && time-b.Flushed > lateness
}

// LateRun follows a run of events that are past a deadline, from the current one. It returns where the run ends and
// whether it is damage, which leads back to timely events or into what is no event. If it lasts to the end of its block,
// the marker is at fault instead.
func (c *Cursor) LateRun(deadline uint64) (end int, damaged bool) {
	ahead := *c
	for ahead.Next() {
		if m, isMarker := markerAt(ahead.Raw()); isMarker && m.plausible() {
			return ahead.Offset(), false
		}
		if ahead.Time <= deadline {
			return ahead.Offset(), true
		}
	}
	return ahead.Offset(), ahead.Stop() >= ZeroFill
}

// StartsOver tells from the first block with events after a header, and the earliest time in it, whether the segment
// has a clock of its own. If not, logging was restarted in a program whose clock had already reached elapsed.
func (b Block) StartsOver(earliest, elapsed uint64) bool {
	return earliest < elapsed && b.Opened < elapsed/2
}

// Problem describes a damaged block in a sentence that leaves out the offset.
func (b Block) Problem() string {
	switch b.Damage {
	case Cut:
		return fmt.Sprintf("the log is cut short: its last %d bytes are incomplete", b.Size)
	case Unfinished:
		return "the log has no end marker: the program was killed or is still running, and its unflushed events are missing"
	case ZeroFill:
		return fmt.Sprintf("skipped %d bytes that start with zeros in place of events", b.Size)
	case Undeclared:
		return fmt.Sprintf("skipped %d bytes that start with an event of a type that the header does not declare", b.Size)
	}
	return fmt.Sprintf("skipped %d bytes that are not events", b.Size)
}

// marker is a decoded block marker.
type marker struct {
	size            int64 // from the marker's first byte
	opened, flushed uint64
	cap             uint16
}

// markerAt decodes the block marker that data starts with, if it starts with one.
func markerAt(data []byte) (marker, bool) {
	if len(data) < markerSize || ID(binary.BigEndian.Uint16(data)) != BlockMarker {
		return marker{}, false
	}
	return marker{
		opened:  binary.BigEndian.Uint64(data[2:]),
		size:    int64(binary.BigEndian.Uint32(data[10:])),
		flushed: binary.BigEndian.Uint64(data[14:]),
		cap:     binary.BigEndian.Uint16(data[22:]),
	}, true
}

// plausible tells a marker from bytes that happen to start like one. 2⁵⁶ ns is over two years.
func (m marker) plausible() bool {
	return m.size >= markerSize && m.opened <= m.flushed && m.flushed < 1<<56
}

func readAt(input io.ReaderAt, buffer []byte, offset int64, size int) ([]byte, error) {
	buffer = slices.Grow(buffer[:0], size)[:size]
	n, err := input.ReadAt(buffer, offset)
	if n == size {
		return buffer, nil
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return buffer[:0], fmt.Errorf("reading at byte %d: %w", offset, err)
}
