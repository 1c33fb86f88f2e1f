package toolkit

import (
	"context"
	"io"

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
