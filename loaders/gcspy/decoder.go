// Package gcspy reads GCSpy's trace files and the bytes that a GCSpy server sends, and is a client for a live server.
//
// It follows GCSpy's source. It has met neither a real server nor a trace that GCSpy itself stored.
package gcspy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"fermata/loaders/decode"
	"fermata/model"
)

const readSize = 256 << 10

// Format describes GCSpy's trace files and saved server streams.
func Format() decode.Format {
	return decode.Format{
		Description: "GCSpy traces and server streams",
		Detect:      func(sample []byte) bool { return isWire(sample) || isFile(sample) },
		Scheme:      "gcspy",
		Attach:      func(conn net.Conn) (io.ReadCloser, error) { return Attach(conn) },
		New:         func(input io.ReaderAt) decode.Decoder { return &decoder{input: input} },
	}
}

// container is the framing around a run's messages.
type container interface {
	// next takes one frame or block and returns its size, or 0 if data does not hold a whole one. It reports
	// damage that it can step over, and returns what it cannot.
	next(data []byte, last bool, report func(error)) (int, error)
	// unfinished reports whether it holds the start of a message.
	unfinished() bool
}

type decoder struct {
	input     io.ReaderAt
	container container
	run       run
	notices   model.Notices
	offset    int64  // of pending
	pending   []byte // read, and not yet taken by the container
	stopped   error
}

func (d *decoder) Advance(ctx context.Context, size int64, last bool) error {
	for d.stopped == nil && d.offset+int64(len(d.pending)) < size {
		if err := ctx.Err(); err != nil {
			return err
		}
		from := d.offset + int64(len(d.pending))
		var err error
		d.pending, err = model.AppendAt(d.pending, d.input, from, min(size-from, readSize))
		if err != nil {
			return err
		}
		d.take(false)
	}
	if !last {
		return nil
	}
	return d.finish()
}

func (d *decoder) take(last bool) {
	if d.container == nil && len(d.pending) > 0 {
		d.container = &wire{run: &d.run}
		if d.pending[0] == javaMagic[0] {
			d.container = &file{run: &d.run}
		}
	}
	report := func(err error) { d.notices.Add(model.NoticeAt(d.offset, err.Error())) }
	rest := d.pending
	for len(rest) > 0 && d.stopped == nil {
		var n int
		n, d.stopped = d.container.next(rest, last, report)
		if d.stopped != nil {
			report(fmt.Errorf("%w; nothing after this is read", d.stopped))
		} else if n == 0 {
			break
		}
		rest, d.offset = rest[n:], d.offset+int64(n)
	}
	if len(rest) < len(d.pending) {
		d.pending = append(d.pending[:0], rest...)
	}
}

func (d *decoder) finish() error {
	d.take(true)
	if d.stopped == nil && d.container != nil && (len(d.pending) > 0 || d.container.unfinished() || d.run.open) {
		d.stopped = errors.New("it is cut short")
		d.notices.Add(model.NoticeAt(d.offset, "the trace is cut short; a snapshot that was not complete is left out"))
	}
	switch {
	case d.run.heap.Captured() > 0:
		return nil
	case d.stopped != nil:
		return fmt.Errorf("this GCSpy trace has no whole snapshot: %w", d.stopped)
	}
	return errors.New("this GCSpy trace has no snapshot: the program reached none of its events")
}
