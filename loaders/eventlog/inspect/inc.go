package inspect

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"

	"fermata/loaders/decode"
	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
	"fermata/model"
)

// Incremental returns a format whose decoder prints events in the order of the file as they arrive, and keeps none.
// As a format, it follows files, pipes and sockets as the window does. Its trace holds only notices.
func Incremental(w io.Writer, l *Listing) *decode.Format {
	return &decode.Format{New: func(input io.ReaderAt) decode.Decoder {
		l.labelled = map[uint32]bool{}
		scanner := ordered.NewScanner(input, ordered.Types{}, ordered.Types{})
		return &incremental{Listing: l, out: bufio.NewWriterSize(w, 64<<10), scanner: scanner}
	}}
}

type incremental struct {
	*Listing
	out     *bufio.Writer
	scanner *ordered.Scanner
	notices model.Notices
}

func (inc *incremental) Snapshot() *model.Trace { return &model.Trace{Notices: inc.notices.List()} }

func (inc *incremental) Advance(ctx context.Context, size int64, last bool) error {
	err := inc.scanner.Advance(ctx, size, last, inc.print)
	if errors.Is(err, eventlog.ErrHeader) {
		return ordered.ErrNotEventlog
	}
	return cmp.Or(inc.out.Flush(), err)
}

func (inc *incremental) print(block *ordered.Scanned) error {
	if block.Damage != 0 {
		inc.notices.Add(model.NoticeAt(block.Offset, block.Problem()))
	}
	types := inc.types()
	for item := range block.Items() {
		inc.learn(item.Event)
		inRange := inc.Range.Contains(model.Time(min(item.Time, uint64(model.Forever-1))))
		if !types.Has(item.ID) || !inRange && item.ID != eventlog.BlockMarker {
			continue
		}
		if _, err := inc.out.Write(inc.appendLine(inc.out.AvailableBuffer(), "", item)); err != nil {
			return err
		}
	}
	return nil
}
