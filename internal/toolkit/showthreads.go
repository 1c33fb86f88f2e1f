package toolkit

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
)

// ShowThreads prints the events that belong to no thread, and then those of each thread.
func ShowThreads(ctx context.Context, w io.Writer, log *ordered.Log, l *Listing) error {
	return l.frame(ctx, w, log, "Thread Indexed Events:", func(segment *ordered.Segment, selection ordered.Selection) error {
		printer := l.printer(segment.Header)
		sorter := groupSorter{limit: sorterMemory, held: map[group][]byte{}}
		defer sorter.close()
		var line []byte
		err := ordered.Walk(ctx, segment, selection, nil, func(batch *ordered.Batch, _ *struct{}) error {
			for i := range batch.Len() {
				if line = l.appendLine(line[:0], printer, "  ", batch.At(i)); len(line) > 0 {
					sorter.add(threadGroup(batch.At(i)), line)
				}
			}
			return sorter.spillIfFull()
		})
		if err != nil {
			return err
		}
		return sorter.writeTo(ctx, w, l.heading)
	})
}

// threadGroup follows ghc-events.
func threadGroup(item *ordered.Item) group {
	thread := item.Running
	switch item.ID {
	case eventlog.CreateThread, eventlog.RunThread, eventlog.StopThread, eventlog.ThreadRunnable, eventlog.MigrateThread,
		eventlog.CreateSparkThread:
		thread = item.Named
	case eventlog.ThreadWakeup: // one that crosses capabilities is logged on both, and counts on the thread's own
		if thread = item.Named; item.Number("cap") != uint64(item.Cap) {
			thread = 0
		}
	}
	if thread == 0 {
		return 0
	}
	return group(thread) + 1
}

const sorterMemory = 16 << 20

// groupSorter gathers text by group. What does not fit in memory waits in a temporary file.
type groupSorter struct {
	limit, size int
	held        map[group][]byte
	file        *os.File
	spilled     int64
	chunks      []chunk
}

// chunk is some of a group's text in the file.
type chunk struct {
	group        group
	offset, size int64
}

func (s *groupSorter) add(g group, text []byte) {
	s.held[g] = append(s.held[g], text...)
	s.size += len(text)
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
	out := bufio.NewWriterSize(s.file, 256<<10)
	for g, text := range s.held {
		_, _ = out.Write(text) // Flush returns the error
		s.chunks = append(s.chunks, chunk{g, s.spilled, int64(len(text))})
		s.spilled += int64(len(text))
	}
	clear(s.held)
	s.size = 0
	if err := out.Flush(); err != nil {
		return fmt.Errorf("sorting by thread: %w", err)
	}
	return nil
}

func (s *groupSorter) writeTo(ctx context.Context, w io.Writer, heading func(group) string) error {
	for g := range s.held {
		s.chunks = append(s.chunks, chunk{group: g, offset: -1})
	}
	slices.SortStableFunc(s.chunks, func(a, b chunk) int { return cmp.Compare(a.group, b.group) })
	out := bufio.NewWriterSize(w, 256<<10)
	var buffer []byte
	for i, c := range s.chunks {
		if i == 0 || c.group != s.chunks[i-1].group {
			_, _ = out.WriteString(heading(c.group)) // the next write returns the error
		}
		text := s.held[c.group]
		if c.offset >= 0 {
			buffer = slices.Grow(buffer[:0], int(c.size))[:c.size]
			if _, err := s.file.ReadAt(buffer, c.offset); err != nil {
				return fmt.Errorf("sorting by thread: %w", err)
			}
			text = buffer
		}
		if _, err := out.Write(text); err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
	return out.Flush()
}

func (s *groupSorter) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
