package gotrace

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strings"

	"golang.org/x/exp/trace"

	"fermata/model"
)

// The framing of a trace. What the batches hold is left to the library.
const (
	headerFormat = "go 1.%d trace"
	headerSize   = 16

	firstWithGenerations = 22 // an older trace is read whole
	firstWithSync        = 25 // each generation opens with a sync batch
	firstWithEndMarks    = 26

	eventBatch        = 1
	stacksEvent       = 2
	stringsEvent      = 4
	experimentalBatch = 49
	syncEvent         = 50
	endOfGeneration   = 52

	maxBatchHeader = 2 + 4*binary.MaxVarintLen64
	maxBatchSize   = 64 << 10

	noThread = math.MaxUint64 // wrote the batches of tables, and the sync batch
)

// splitter finds the generations of a trace.
type splitter struct {
	input   io.ReaderAt
	header  string
	version int // the minor version of Go that brought in the format

	start, at int64  // of the open generation, and of its next batch
	number    uint64 // of the open generation
	tables    byte   // the last of its tables that has come: none, stacksEvent, and then stringsEvent
	problem   string // if set, what lies from start on is being skipped
	buffer    []byte
}

// next returns the next whole generation among the first size bytes, or else a stretch with a problem.
func (s *splitter) next(size int64, last bool) (g generation, found bool, err error) {
	if s.header == "" {
		if err := s.readHeader(size); err != nil || s.header == "" {
			return g, false, err
		}
	}
	if s.version < firstWithGenerations {
		s.at = size
	}
	ended := false
	for s.at < size && !ended && err == nil {
		before := s.at
		if s.problem == "" {
			ended, err = s.passBatch(size)
		}
		if s.problem != "" {
			ended, err = s.passDamage(size)
		}
		if s.at == before {
			break
		}
	}
	if err != nil || !ended && (!last || s.start == size) {
		return g, false, err
	}
	g = generation{header: s.header, offset: s.start, size: s.at - s.start, problem: s.problem}
	if !ended {
		s.closeLast(&g, size)
	}
	s.start, s.problem, s.tables = s.at, "", 0
	return g, true, nil
}

// closeLast deals with a generation that the input ends in. The library can read its events only with its stacks and
// strings, which are written last, and only up to the first that depends on a thread whose batch is missing.
func (s *splitter) closeLast(g *generation, size int64) {
	if s.version >= firstWithEndMarks {
		g.trailer = string(rune(endOfGeneration))
	}
	switch {
	case g.problem != "" || s.version < firstWithGenerations:
	case s.tables == stringsEvent:
		g.cut = s.at < size || g.trailer != ""
	default:
		g.problem = "the trace is cut short, as when a program exits without calling trace.Stop, " +
			"and its last events lack the stacks and names that Go writes about once a second"
	}
	if g.problem != "" {
		g.size = size - g.offset
	}
	s.at = size
}

func (s *splitter) readHeader(size int64) error {
	if size < headerSize {
		return nil
	}
	data, err := model.AppendAt(nil, s.input, 0, headerSize)
	if err != nil {
		return err
	}
	header := string(data)
	if _, err := fmt.Sscanf(header, headerFormat, &s.version); err != nil {
		return fmt.Errorf("this is not a Go trace: %w", err)
	}
	known := s.version >= 11
	if s.version >= firstWithGenerations {
		_, err = trace.NewReader(strings.NewReader(header))
		known = err == nil
	}
	if !known {
		return fmt.Errorf("this is a trace of Go 1.%d, and this Fermata reads those of Go 1.11 to 1.26", s.version)
	}
	s.header = header
	s.start, s.at = headerSize, headerSize
	return nil
}

func (s *splitter) peek(size, most int64) ([]byte, error) {
	var err error
	s.buffer, err = model.AppendAt(s.buffer[:0], s.input, s.at, min(most, size-s.at))
	return s.buffer, err
}

// passBatch steps over a batch if all of it is there, and reports whether the open generation has ended.
func (s *splitter) passBatch(size int64) (ended bool, err error) {
	data, err := s.peek(size, maxBatchHeader+1)
	if err != nil {
		return false, err
	}
	if data[0] == endOfGeneration && s.version >= firstWithEndMarks {
		s.at++
		return true, nil
	}
	b, sound := parseBatch(data)
	switch {
	case !sound && len(data) < maxBatchHeader: // the rest of it may yet come
	case !sound:
		s.problem = "damaged bytes"
	case b.generation != s.number && s.at > s.start:
		return true, nil
	case s.at+b.length <= size:
		s.number = b.generation
		s.at += b.length
		if first := data[min(b.header, len(data)-1)]; first == stacksEvent || first == stringsEvent && s.tables != 0 {
			s.tables = first
		}
	}
	return false, nil
}

// passDamage looks for the start of a later generation.
func (s *splitter) passDamage(size int64) (found bool, err error) {
	const window = 1 << 20
	data, err := s.peek(size, window)
	if err != nil {
		return false, err
	}
	end := len(data) - maxBatchHeader
	for i := range end {
		if data[i] != eventBatch || s.at+int64(i) == s.start {
			continue
		}
		b, sound := parseBatch(data[i:])
		if !sound || b.generation <= s.number || b.thread != noThread {
			continue
		}
		if s.version < firstWithSync || data[i+b.header] == syncEvent {
			s.at += int64(i)
			return true, nil
		}
	}
	s.at += int64(max(end, 0))
	return false, nil
}

// batch is what the header of one says.
type batch struct {
	generation, thread uint64
	header             int   // its size
	length             int64 // with the header
}

func parseBatch(data []byte) (b batch, sound bool) {
	at := 1
	if data[0] == experimentalBatch {
		at++
	} else if data[0] != eventBatch {
		return b, false
	}
	var fields [4]uint64 // generation, thread, time and size
	for i := range fields {
		value, width := binary.Uvarint(data[min(at, len(data)):])
		if width <= 0 {
			return b, false
		}
		fields[i] = value
		at += width
	}
	return batch{fields[0], fields[1], at, int64(at) + int64(fields[3])}, fields[3] <= maxBatchSize
}
