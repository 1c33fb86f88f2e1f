package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"fermata/model"
)

const (
	blockSize = 256 << 10 // stays in the processor's cache
	runEvents = 1024
	// maxHead is room for a record's size and type.
	maxHead = 18
	// maxProblems bounds what is told of one segment.
	maxProblems = 20
)

var errNoMetadata = errors.New("it ends before its metadata, without which no event can be read")

// Reader reads segments from front to back through a small buffer, so a chunk of any size takes little memory.
type Reader struct {
	Input io.ReaderAt
	Cache *Cache

	block        []byte
	arena, spare []byte // for large records; the part of it that no chunk has kept
	buffer       []byte // in the one or the other
	offset       int64  // of the buffer
	end          int64  // of the segment
	problems     []Problem
	err          error // of a read that failed, after which there are no more bytes
}

// Read brings a chunk up to the end of a segment, and gives visit its events, in runs of up to about a thousand that
// lie end to end. A run's bytes are good only during the call. Constants usually follow the events that use them, so
// an event's values can be looked up only once Read has returned.
//
// A chunk that is given with the metadata of another keeps that if its own is lost.
func (r *Reader) Read(c *Chunk, s Segment, visit func(offset int64, run []byte)) ([]Problem, error) {
	r.buffer, r.end, r.problems, r.err = r.buffer[:0], s.To, nil, nil
	c.Header = s.Header
	metadata, problem := r.metadata(s)
	switch {
	case r.err != nil:
		return nil, r.err
	case problem == nil:
		c.Metadata = metadata
	case c.Metadata == nil:
		r.report(s.From, s.To-s.From, fmt.Sprintf("a chunk is left out: %v", problem))
		return r.problems, nil
	case !s.Cut:
		r.report(s.From, 0, fmt.Sprintf("a chunk is read by the types of the one before: %v", problem))
	}
	for at := s.From; at < s.To && r.err == nil; {
		at = r.readFrom(at, c, s, visit)
	}
	return r.problems, r.err
}

// readFrom reads a run of events or one other record, and returns the offset after it.
func (r *Reader) readFrom(at int64, c *Chunk, s Segment, visit func(int64, []byte)) int64 {
	data, size, id, body := r.record(at)
	switch t := c.ByID(id); {
	case size == 0:
	case id == metadataRecord:
		return at + int64(size)
	case id == checkpointRecord:
		c.Checkpoints = append(c.Checkpoints, Extent{at + int64(body), int64(size - body)})
		if !c.addConstants(r.keep(data[body:size])) {
			r.report(at, 0, "some constants are damaged, so threads, stacks or names may be missing")
		}
		return at + int64(size)
	case t != nil && t.Event:
		run := data[:c.runSize(data)]
		visit(at, run)
		return at + int64(len(run))
	}
	next := r.recover(at+1, c)
	if next < s.To || !s.Cut || next-at > maxLikelySize { // or else the cut explains it
		r.report(at, next-at, "a record is damaged")
	}
	return next
}

// keep returns bytes of the buffer that stay as they are until Recycle.
func (r *Reader) keep(data []byte) []byte {
	if len(data) <= blockSize {
		return bytes.Clone(data)
	}
	r.spare = r.spare[len(r.buffer):]
	return data
}

// Recycle lets the reader use the memory of the constants of the chunk that it has just read. If the chunk is still
// in use, the reader gives that memory up instead.
func (r *Reader) Recycle(inUse bool) {
	if inUse {
		r.arena = nil
	}
	r.spare = r.arena
}

// room returns memory for at least n bytes.
func (r *Reader) room(at, n int64) []byte {
	const mostAhead = 64 << 20
	if n <= blockSize {
		r.block = slices.Grow(r.block, blockSize)
		return r.block
	}
	if int64(len(r.spare)) < n {
		r.arena = make([]byte, max(n, min(r.end-at, mostAhead)))
		r.spare = r.arena
	}
	return r.spare
}

// runSize measures the whole events at the start of data.
func (m *Metadata) runSize(data []byte) (total int) {
	for range runEvents {
		size, id, _ := recordHead(data[total:])
		t := m.ByID(id)
		if size == 0 || size > len(data)-total || id <= checkpointRecord || t == nil || !t.Event {
			break
		}
		total += size
	}
	return total
}

// record returns the bytes from an offset on, with at least the whole of the record there, unless its size is zero.
func (r *Reader) record(at int64) (data []byte, size int, id uint64, body int) {
	size, _, _ = recordHead(r.from(at, maxHead))
	if size == 0 || int64(size) > r.end-at {
		return nil, 0, 0, 0
	}
	data = r.from(at, int64(size))
	size, id, body = recordHead(data)
	return data, size, id, body
}

// from returns at least n bytes from an offset on, or all that the segment has.
func (r *Reader) from(at, n int64) []byte {
	isBuffered := at >= r.offset && min(at+n, r.end) <= r.offset+int64(len(r.buffer))
	if !isBuffered && r.err == nil {
		r.buffer, r.err = model.AppendAt(r.room(at, n)[:0], r.Input, at, min(max(n, blockSize), r.end-at))
		r.offset = at
	}
	if r.err != nil {
		return nil
	}
	return r.buffer[at-r.offset:]
}

// maxLikelySize bounds the events at which reading starts again after damage, and so the cost of looking for one.
const maxLikelySize = 4096

// recover returns the first offset at which a record surely starts, or the end of the segment.
func (r *Reader) recover(at int64, c *Chunk) int64 {
	for at < r.end && r.err == nil && !c.startsRecord(r.from(at, maxLikelySize), r.end-at) {
		at++
	}
	return at
}

// startsRecord looks for a time within the chunk and, in an event, for fields that fill it exactly.
func (c *Chunk) startsRecord(data []byte, room int64) bool {
	size, id, body := recordHead(data)
	if size == 0 || int64(size) > room {
		return false
	}
	ticks, next := varint(data, body)
	if start := c.Time(int64(ticks)); start < c.Start || !c.Covers(start) || next > size {
		return false
	}
	if id == checkpointRecord {
		return true
	}
	t := c.ByID(id)
	if t == nil || !t.Event || id == metadataRecord || size > min(len(data), maxLikelySize) {
		return false
	}
	in := cursor{data: data[body:size]}
	in.skip(t.steps)
	return in.at == len(in.data)
}

// metadata reads the record that the header names. If that is lost, an earlier one knows most of the types.
func (r *Reader) metadata(s Segment) (metadata *Metadata, problem error) {
	problem = errNoMetadata
	if s.MetadataAt >= HeaderSize && s.MetadataAt < s.To-s.Offset {
		metadata, problem = r.metadataAt(s.Offset + s.MetadataAt)
	}
	if problem == nil {
		return metadata, nil
	}
	newest := int64(-1)
	for at := s.Offset + HeaderSize; at < s.To; {
		_, size, id, _ := r.record(at)
		if size == 0 {
			break
		}
		if id == metadataRecord && at != s.Offset+s.MetadataAt {
			newest = at
		}
		at += int64(size)
	}
	if newest < 0 {
		return nil, problem
	}
	return r.metadataAt(newest)
}

func (r *Reader) metadataAt(at int64) (*Metadata, error) {
	data, size, id, body := r.record(at)
	switch {
	case size == 0:
		return nil, errNoMetadata
	case id != metadataRecord:
		return nil, errMetadata
	}
	return r.Cache.parse(data[body:size])
}

func (r *Reader) report(offset, skipped int64, message string) {
	if len(r.problems) == maxProblems {
		r.problems[maxProblems-1].Message = "many records are damaged from here on"
		r.problems[maxProblems-1].Skipped += skipped
		return
	}
	r.problems = append(r.problems, Problem{offset, message, skipped})
}
