package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"fermata/model"
)

// Segment is the part of a chunk that is still to be read: all of it, or what the JVM has added since last time.
type Segment struct {
	Header
	Offset   int64 // of the chunk
	From, To int64 // of the records
	Cut      bool  // the chunk ends before its header says
}

// Continues reports whether the start of the chunk was in an earlier segment.
func (s *Segment) Continues() bool { return s.From > s.Offset+HeaderSize }

// Splitter finds the chunks of an input that may be growing. The JVM rewrites the header of its last chunk after each
// flush, so the splitter stays at an unfinished chunk until another follows it.
type Splitter struct {
	Input  io.ReaderAt
	Report func(Problem)

	offset int64 // of the chunk at hand
	given  int64 // how much of it has been in a segment
	err    error // of a read that failed, after which there are no more bytes
}

// Next returns the next segment among the input's first size bytes, if there is one. With last set, no more will come.
func (s *Splitter) Next(size int64, last bool) (segment Segment, found bool, err error) {
	for s.offset < size && (last || s.offset+HeaderSize <= size) {
		before := s.offset
		header, problem := ParseHeader(s.read(s.offset, min(HeaderSize, size-s.offset)))
		switch {
		case problem == nil:
			segment = s.segmentOf(header, size, last)
		case s.offset == 0 && errors.Is(problem, ErrOldVersion):
			return segment, false, problem
		default:
			s.passOver(problem, size, last)
		}
		if segment.From < segment.To || s.offset == before || s.err != nil {
			break
		}
	}
	return segment, segment.From < segment.To && s.err == nil, s.err
}

func (s *Splitter) read(offset, size int64) (data []byte) {
	if s.err == nil {
		data, s.err = model.AppendAt(nil, s.Input, offset, size)
	}
	return data
}

// segmentOf returns what is new of the chunk at hand, and moves on if that is all of it.
func (s *Splitter) segmentOf(header Header, size int64, last bool) Segment {
	segment := Segment{Header: header, Offset: s.offset, From: s.offset + max(s.given, HeaderSize)}
	end := max(s.offset+header.Size, segment.From)
	if !last && (end > size || header.Rewriting()) {
		return Segment{}
	}
	next := s.following(segment.From, end, size, last)
	segment.To, segment.Cut = min(end, next), next < end
	switch {
	case next == size && !last && !header.Finished():
		s.given = segment.To - s.offset
		return segment
	case next == size && !last:
		next = end // what follows is judged once more of it has come
	case segment.Cut:
		message := fmt.Sprintf("the recording is cut short: the last %d bytes of a chunk are missing", end-next)
		s.Report(Problem{Offset: next, Message: message})
	case header.Finished():
		next = end
	}
	s.offset, s.given = next, 0
	return segment
}

// following returns where the next chunk starts, or size. That is at end, unless the chunk at hand is cut or has
// bytes after it that its header does not count.
func (s *Splitter) following(from, end, size int64, last bool) int64 {
	if end == size || !last && end+HeaderSize > size {
		return size
	}
	if end < size && string(s.read(end, min(int64(len(Magic)), size-end))) == Magic {
		return end
	}
	return s.search(from, size)
}

// passOver goes on to the next sound header, unless that may be yet to come.
func (s *Splitter) passOver(problem error, size int64, last bool) {
	next := s.search(s.offset+1, size)
	if s.err == nil && (next < size || last) {
		s.Report(Problem{Offset: s.offset, Message: problem.Error(), Skipped: next - s.offset})
		s.offset, s.given = next, 0
	}
}

// search returns the offset of the first sound header from an offset on, or size.
func (s *Splitter) search(from, size int64) int64 {
	for block := int64(4 * HeaderSize); from+HeaderSize <= size && s.err == nil; block = min(2*block, blockSize) {
		data := s.read(from, min(block, size-from))
		for rest := data; ; rest = rest[1:] {
			at := bytes.Index(rest, []byte(Magic))
			if at < 0 {
				break
			}
			rest = rest[at:]
			offset := from + int64(len(data)-len(rest))
			header, problem := ParseHeader(rest)
			isCopy := s.offset+header.Size == offset+HeaderSize // each flush ends with a copy of the chunk's own
			if problem == nil && !isCopy {
				return offset
			}
		}
		from += int64(len(data)) - HeaderSize + 1
	}
	return size
}
