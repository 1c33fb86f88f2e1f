package inspect

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/klauspost/compress/s2"

	"fermata/model"
	"fermata/model/ordering"
)

const (
	sorterMemory = 16 << 20
	// plainSpill is how much text goes to the file uncompressed. The system's cache takes that at once; more would
	// wait for the disk.
	plainSpill  = 512 << 20
	groupPrefix = 16 // its number and the length of its text
)

// sortedRun is text in rising order of groups, each after its prefix.
type sortedRun []byte

func appendPrefix(out []byte, g group, length int64) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(out, uint64(g)), uint64(length))
}

// appendGroup adds a group, unless appendText gives it no text.
func (r sortedRun) appendGroup(g group, appendText func([]byte) []byte) sortedRun {
	start := len(r)
	r = appendText(appendPrefix(r, g, 0))
	length := len(r) - start - groupPrefix
	if length == 0 {
		return r[:start]
	}
	appendPrefix(r[:start], g, int64(length))
	return r
}

// groupSorter merges sorted runs. Those that do not fit in memory wait in a temporary file, merged into longer ones.
type groupSorter struct {
	limit, size   int
	held, spilled []io.Reader
	file          *os.File
	fileSize      int64
}

func (s *groupSorter) add(ctx context.Context, run sortedRun) error {
	s.held = append(s.held, bytes.NewReader(slices.Clone(run)))
	s.size += len(run)
	if s.size < s.limit {
		return nil
	}
	if err := s.spill(ctx); err != nil {
		return fmt.Errorf("sorting by thread: %w", err)
	}
	return nil
}

func (s *groupSorter) spill(ctx context.Context) (err error) {
	if s.file == nil {
		s.file, err = os.CreateTemp("", "fermata-")
		if err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // so that a kill leaves nothing; Windows has to wait for close
	}
	const blockSize = 64 << 10
	options := []s2.WriterOption{s2.WriterBlockSize(blockSize)}
	if s.fileSize < plainSpill {
		options = append(options, s2.WriterUncompressed(), s2.WriterConcurrency(1))
	}
	compressed := s2.NewWriter(s.file, options...)
	err = mergeRuns(ctx, compressed, s.held, appendPrefix)
	if err := cmp.Or(err, compressed.Close()); err != nil {
		return err
	}
	start := s.fileSize
	s.fileSize, err = s.file.Seek(0, io.SeekCurrent)
	s.held, s.size = nil, 0
	run := io.NewSectionReader(s.file, start, s.fileSize-start)
	s.spilled = append(s.spilled, s2.NewReader(run, s2.ReaderMaxBlockSize(blockSize)))
	return err
}

func (s *groupSorter) writeTo(ctx context.Context, w io.Writer, appendHeading func([]byte, group) []byte) error {
	begun, current := false, group(0)
	return mergeRuns(ctx, w, append(s.spilled, s.held...), func(out []byte, g group, _ int64) []byte {
		if begun && g == current {
			return out
		}
		begun, current = true, g
		return appendHeading(out, g)
	})
}

func (s *groupSorter) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}

// mergeRuns writes the groups of all the runs in order, each after what introduce appends. Ties go to the earlier run.
func mergeRuns(ctx context.Context, w io.Writer, runs []io.Reader, introduce func([]byte, group, int64) []byte) error {
	readers := make([]runReader, len(runs))
	var heads []ordering.MergeHead // a group's number stands for the time
	for i, run := range runs {
		readers[i].text.R = run
		if err := readers[i].advance(); err == nil {
			heads = append(heads, ordering.MergeHead{Time: model.Time(readers[i].group), List: i})
		} else if !errors.Is(err, io.EOF) {
			return err
		}
	}
	out := bufio.NewWriterSize(struct{ io.Writer }{w}, 64<<10) // without a ReadFrom that would bypass the buffer
	for merge := ordering.NewMerge(heads); merge.Len() > 0; {
		run, _ := merge.First()
		first := &readers[run]
		_, _ = out.Write(introduce(out.AvailableBuffer(), first.group, first.text.N)) // the next write returns the error
		_, err := out.ReadFrom(&first.text)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		switch err := first.advance(); {
		case err == nil:
			merge.Advance(model.Time(first.group))
		case errors.Is(err, io.EOF):
			merge.Remove()
		default:
			return err
		}
	}
	return out.Flush()
}

// runReader is placed at the text of a run's next group.
type runReader struct {
	text   io.LimitedReader
	group  group
	prefix [groupPrefix]byte
}

func (r *runReader) advance() error {
	_, err := io.ReadFull(r.text.R, r.prefix[:])
	r.group = group(binary.LittleEndian.Uint64(r.prefix[:]))
	r.text.N = int64(binary.LittleEndian.Uint64(r.prefix[8:]))
	return err
}
