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
		clear(l.labelled)
		return &incremental{
			Listing: l, out: bufio.NewWriterSize(w, 64<<10), input: input,
			splitter: eventlog.NewSplitter(input, 0), running: map[uint16]uint32{},
		}
	}}
}

type incremental struct {
	*Listing
	out        *bufio.Writer
	input      io.ReaderAt
	splitter   *eventlog.Splitter
	running    map[uint16]uint32
	notices    model.Notices
	data, text []byte
}

func (inc *incremental) Snapshot() *model.Trace { return &model.Trace{Notices: inc.notices.List()} }

func (inc *incremental) Advance(ctx context.Context, size int64, last bool) error {
	inc.splitter.Grow(size, last)
	for block, found := inc.splitter.Next(); found; block, found = inc.splitter.Next() {
		if err := cmp.Or(ctx.Err(), inc.print(block)); err != nil {
			return err
		}
	}
	if errors.Is(inc.splitter.Err(), eventlog.ErrHeader) {
		return ordered.ErrNotEventlog
	}
	return cmp.Or(inc.out.Flush(), inc.splitter.Err())
}

func (inc *incremental) print(block eventlog.Block) (err error) {
	if block.Damage != 0 {
		inc.notices.Add(model.NoticeAt(block.Offset, block.Problem()))
		return nil
	}
	if inc.data, err = block.Read(inc.input, inc.data); err != nil {
		return err
	}
	printer := inc.printer(block.Header)
	types := inc.types()
	text := inc.text[:0]
	running := inc.running[block.Cap]
	if block.Marked && types.Has(eventlog.BlockMarker) {
		text = inc.appendLine(text, printer, "", &ordered.Item{Event: block.Marker()})
	}
	cursor := block.Header.Cursor(inc.data)
	for cursor.Next() {
		item := ordered.Item{Event: cursor.Event(block.Cap), Running: running}
		item.Named = item.Thread()
		running = ordered.RunningAfter(running, item.ID, item.Named)
		inc.learn(item.Event)
		if types.Has(item.ID) && inc.Range.Contains(model.Time(min(item.Time, uint64(model.Forever-1)))) {
			text = inc.appendLine(text, printer, "", &item)
		}
	}
	inc.text, inc.running[block.Cap] = text, running
	if _, err := inc.out.Write(text); err != nil {
		return err
	}
	if rest, damaged := block.Unread(&cursor); damaged {
		return inc.print(rest)
	}
	return nil
}
