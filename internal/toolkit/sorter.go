package toolkit

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
)

const (
	sorterMemory = 16 << 20
	groupCost    = 64 // bytes that a group takes besides its text
	noMoreGroups = group(math.MaxUint64)
)

// groupSorter gathers text by group. What does not fit in memory waits in a temporary file, as runs that are each in
// the order of their groups.
type groupSorter struct {
	limit, size int
	held        map[group][]byte
	file        *os.File
	spilled     int64
	runs        []io.Reader
}

func (s *groupSorter) add(g group, text []byte) {
	held := s.held[g]
	if held == nil {
		s.size += groupCost
	}
	s.held[g] = append(held, text...)
	s.size += len(text)
}

// drain writes each group that is held as its number, its length and its text.
func (s *groupSorter) drain(w io.Writer) error {
	out := bufio.NewWriterSize(w, 256<<10)
	for _, g := range slices.Sorted(maps.Keys(s.held)) {
		_, _ = out.Write(binary.AppendUvarint(binary.AppendUvarint(out.AvailableBuffer(), uint64(g)), uint64(len(s.held[g]))))
		_, _ = out.Write(s.held[g]) // Flush returns the error
	}
	clear(s.held)
	s.size = 0
	return out.Flush()
}

func (s *groupSorter) spillIfFull() (err error) {
	if s.size < s.limit {
		return nil
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "fermata-"); err != nil {
			return fmt.Errorf("sorting by thread: %w", err)
		}
		_ = os.Remove(s.file.Name()) // so that a kill leaves nothing; Windows has to wait for close
	}
	start := s.spilled
	if err = s.drain(s.file); err == nil {
		s.spilled, err = s.file.Seek(0, io.SeekCurrent)
	}
	if err != nil {
		return fmt.Errorf("sorting by thread: %w", err)
	}
	s.runs = append(s.runs, io.NewSectionReader(s.file, start, s.spilled-start))
	return nil
}

// sortedRun is placed at the length of its next group.
type sortedRun struct {
	*bufio.Reader
	next group
}

func (r *sortedRun) advance() error {
	number, err := binary.ReadUvarint(r)
	if r.next = group(number); errors.Is(err, io.EOF) {
		r.next, err = noMoreGroups, nil
	}
	return err
}

func (r *sortedRun) copyGroup(out *bufio.Writer) error {
	left, err := binary.ReadUvarint(r)
	for err == nil && left > 0 {
		var text []byte
		if text, err = r.Peek(min(int(left), r.Size())); err == nil {
			_, err = out.Write(text)
			_, _ = r.Discard(len(text)) // which is buffered
			left -= uint64(len(text))
		}
	}
	if err != nil {
		return err
	}
	return r.advance()
}

func (s *groupSorter) writeTo(ctx context.Context, w io.Writer, heading func(group) string) error {
	var last bytes.Buffer
	err := s.drain(&last)
	var runs []*sortedRun
	for _, source := range append(s.runs, &last) {
		runs = append(runs, &sortedRun{Reader: bufio.NewReaderSize(source, 32<<10)})
		err = cmp.Or(err, runs[len(runs)-1].advance())
	}
	out, current := bufio.NewWriterSize(w, 256<<10), noMoreGroups
	for err == nil {
		earliest := slices.MinFunc(runs, func(a, b *sortedRun) int { return cmp.Compare(a.next, b.next) })
		if earliest.next == noMoreGroups {
			return out.Flush()
		}
		if earliest.next != current {
			current = earliest.next
			_, _ = out.WriteString(heading(current)) // the next write returns the error
		}
		err = cmp.Or(earliest.copyGroup(out), ctx.Err())
	}
	return err
}

func (s *groupSorter) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
