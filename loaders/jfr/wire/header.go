// Package wire reads the bytes of JDK Flight Recorder files, and knows nothing of what their events mean.
//
// A file is chunks, end to end, each with its own clock, types and constants. A [Splitter] finds them, and a [Chunk]
// reads one by the types in its metadata, so chunks can be read side by side. Damage is a [Problem], after which
// reading goes on; no input makes the package panic.
package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// Magic starts every chunk.
const Magic = "FLR\x00"

// HeaderSize is in bytes.
const HeaderSize = 68

// Limits, all far above real use.
const (
	maxRecordSize = 256 << 20
	maxTypes      = 1 << 16
	maxNesting    = 32      // of elements in the metadata, and of values within values
	maxSteps      = 1 << 20 // the fields of all types, with those of the types within them
	// maxLength is ten years of nanoseconds. Times and lengths are held within it, so that their sums cannot overflow.
	maxLength = 10 * 365 * 24 * 3600 * 1e9
)

// The states of a chunk. Any other is a count of flushes.
const (
	stateFinished  = 0
	stateRewriting = 255
)

// ErrOldVersion refuses the format that the JDK's own reader refuses too.
var ErrOldVersion = errors.New("this is a Flight Recorder file of version 0.9, from Oracle JDK 7 or 8 or JRockit, " +
	"which Fermata does not read; record with OpenJDK 8u272 or later")

// Header is the start of a chunk.
type Header struct {
	Size       int64 // with the header
	MetadataAt int64 // from the start of the chunk; zero before the first flush
	Start      int64 // nanoseconds since 1970
	Duration   int64 // nanoseconds
	StartTicks int64
	Rate       int64 // ticks a second

	state       byte
	nanosInTick float64
}

// ParseHeader reads the header at the start of data.
func ParseHeader(data []byte) (Header, error) {
	if len(data) < len(Magic)+4 || !bytes.HasPrefix(data, []byte(Magic)) {
		return Header{}, errors.New("no chunk starts here")
	}
	var h Header
	major, minor := binary.BigEndian.Uint16(data[4:]), binary.BigEndian.Uint16(data[6:])
	switch {
	case major == 0 && minor == 9:
		return h, ErrOldVersion
	case major != 1 && major != 2:
		return h, fmt.Errorf("a chunk is of version %d.%d, and only versions 1 and 2 are known", major, minor)
	case len(data) < HeaderSize:
		return h, errors.New("the recording is cut short in a chunk's header")
	}
	at := func(offset int) int64 { return int64(binary.BigEndian.Uint64(data[offset:])) }
	h.Size, h.MetadataAt = at(8), at(24)
	h.Start, h.Duration = at(32), at(40)
	h.StartTicks, h.Rate = at(48), at(56)
	h.state = data[64]
	hasTimes := h.Start >= 0 && h.Start < math.MaxInt64-4*maxLength && h.Duration >= 0 && h.Duration < maxLength
	if h.Rate <= 0 || !hasTimes || h.Size < 0 || h.Size > math.MaxInt64/2 {
		return h, errors.New("a chunk's header is damaged, or its JVM never filled it in")
	}
	h.nanosInTick = 1e9 / float64(h.Rate)
	return h, nil
}

// Finished is false while the JVM may add to the chunk, and for good if it was killed.
func (h *Header) Finished() bool { return h.state == stateFinished }

// Rewriting reports whether the JVM was changing the header as it was read, so that its fields may not agree.
func (h *Header) Rewriting() bool { return h.state == stateRewriting }

// Length converts ticks to nanoseconds.
func (h *Header) Length(ticks int64) int64 {
	if h.Rate != 1e9 {
		ticks = int64(min(max(float64(ticks)*h.nanosInTick, -maxLength), maxLength))
	}
	return min(max(ticks, -maxLength), maxLength)
}

// Time converts an instant in ticks to nanoseconds since 1970.
func (h *Header) Time(ticks int64) int64 { return h.Start + h.Length(ticks-h.StartTicks) }

// Covers reports whether something that ended at an instant can have been written to this chunk.
func (h *Header) Covers(nanos int64) bool {
	const slack = 600e9 // a busy JVM writes a thread's buffer late
	return nanos >= h.Start-slack && (h.Duration == 0 || nanos <= h.Start+h.Duration+slack)
}

// Problem is damage that was passed over.
type Problem struct {
	Offset  int64
	Message string
	Skipped int64 // bytes
}
