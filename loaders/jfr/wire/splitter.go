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
}

// Next returns the next segment among the input's first size bytes, if there is one. With last set, no more will come.
func (s *Splitter) Next(size int64, last bool) (segment Segment, found bool, err error) {
	for s.offset < size && (last || s.offset+HeaderSize <= size) {
		header, problem, err := s.headerAt(s.offset, size)
		switch {
		case err != nil:
			return segment, false, err
		case s.offset == 0 && errors.Is(problem, ErrOldVersion):
			return segment, false, problem
		case problem != nil:
			moved, err := s.passOver(problem, size, last)
			if !moved || err != nil {
				return segment, false, err
			}
			continue
		}
		before := s.offset
		segment, err = s.segmentOf(header, size, last)
		if err != nil || segment.From < segment.To {
			return segment, err == nil, err
		}
		if s.offset == before {
			break
		}
	}
	return Segment{}, false, nil
}

// segmentOf returns what is new of the chunk at hand, and moves on if that is all of it.
func (s *Splitter) segmentOf(header Header, size int64, last bool) (Segment, error) {
	segment := Segment{Header: header, Offset: s.offset, From: s.offset + max(s.given, HeaderSize)}
	end := max(s.offset+header.Size, segment.From)
	if !last && (end > size || header.Rewriting()) {
		return Segment{}, nil
	}
	next, err := s.following(segment.From, end, size, last)
	if err != nil {
		return Segment{}, err
	}
	segment.To, segment.Cut = min(end, next), next < end
	switch {
	case next == size && !last && !header.Finished():
		s.given = segment.To - s.offset
		return segment, nil
	case next == size && !last:
		next = end // what follows is judged once more of it has come
	case segment.Cut:
		message := fmt.Sprintf("the recording is cut short: the last %d bytes of a chunk are missing", end-next)
		s.Report(Problem{Offset: next, Message: message})
	case header.Finished():
		next = end
	}
	s.offset, s.given = next, 0
	return segment, nil
}

// following returns where the next chunk starts, or size. That is at end, unless the chunk at hand is cut or has
// bytes after it that its header does not count.
func (s *Splitter) following(from, end, size int64, last bool) (int64, error) {
	if end == size || !last && end+HeaderSize > size {
		return size, nil
	}
	if end < size {
		magic, err := model.AppendAt(nil, s.Input, end, min(int64(len(Magic)), size-end))
		if err != nil || string(magic) == Magic {
			return end, err
		}
	}
	return s.search(from, size)
}

// passOver goes on to the next sound header.
func (s *Splitter) passOver(problem error, size int64, last bool) (moved bool, err error) {
	next, err := s.search(s.offset+1, size)
	if err != nil || next == size && !last {
		return false, err
	}
	s.Report(Problem{Offset: s.offset, Message: problem.Error(), Skipped: next - s.offset})
	s.offset, s.given = next, 0
	return true, nil
}

// search returns the offset of the first sound header from an offset on, or size.
func (s *Splitter) search(from, size int64) (int64, error) {
	var data []byte
	for block := int64(4 * HeaderSize); from+HeaderSize <= size; block = min(2*block, blockSize) {
		var err error
		data, err = model.AppendAt(data[:0], s.Input, from, min(block, size-from))
		if err != nil {
			return 0, err
		}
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
				return offset, nil
			}
		}
		from += int64(len(data)) - HeaderSize + 1
	}
	return size, nil
}

func (s *Splitter) headerAt(offset, size int64) (header Header, problem, err error) {
	data, err := model.AppendAt(nil, s.Input, offset, min(HeaderSize, size-offset))
	header, problem = ParseHeader(data)
	return header, problem, err
}
