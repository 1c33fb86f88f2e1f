package inspect

import (
	"context"
	"io"
	"slices"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
)

// ShowThreads prints the events that belong to no thread, and then those of each thread.
func ShowThreads(ctx context.Context, w io.Writer, log *ordered.Log, l *Listing) error {
	return l.frame(ctx, w, log, "Thread Indexed Events:", func(segment *ordered.Segment, selection ordered.Selection) error {
		sorter := groupSorter{limit: sorterMemory}
		defer sorter.close()
		format := func(batch *ordered.Batch, result *threadBatch) { result.format(l, batch) }
		err := ordered.Walk(ctx, segment.Pages(), selection, format, func(_ *ordered.Batch, result *threadBatch) error {
			return sorter.add(ctx, result.run)
		})
		if err != nil {
			return err
		}
		return sorter.writeTo(ctx, w, l.appendHeading)
	})
}

// threadBatch is the lines of a batch of events, sorted by thread.
type threadBatch struct {
	keys []uint64 // each a thread above an index into the batch
	run  sortedRun
}

func (b *threadBatch) format(l *Listing, batch *ordered.Batch) {
	b.keys = slices.Grow(b.keys[:0], batch.Len())
	for i := range batch.Len() {
		b.keys = append(b.keys, uint64(threadOf(batch.At(i)))<<32|uint64(i))
	}
	slices.Sort(b.keys)
	b.run = slices.Grow(b.run[:0], batch.Len()*l.usualLine())
	for rest := b.keys; len(rest) > 0; {
		thread := rest[0] >> 32
		b.run = b.run.appendGroup(group(thread+min(thread, 1)), func(text []byte) []byte {
			for ; len(rest) > 0 && rest[0]>>32 == thread; rest = rest[1:] {
				text = l.appendLine(text, "  ", batch.At(int(uint32(rest[0]))))
			}
			return text
		})
	}
}

// threadOf follows ghc-events in giving an event to a thread, or to zero.
func threadOf(item *ordered.Item) uint32 {
	switch item.ID {
	case eventlog.CreateThread, eventlog.RunThread, eventlog.StopThread, eventlog.ThreadRunnable, eventlog.MigrateThread,
		eventlog.CreateSparkThread:
		return item.Named
	case eventlog.ThreadWakeup:
		if arrives(item) {
			return item.Named
		}
		return 0
	}
	return item.Running
}
