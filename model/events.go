package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"sort"
)

// Page locates a stretch of raw events in the input: about a thousand, all of one stream.
type Page struct {
	Offset         int64
	Size, Count    int32
	Earliest, Last Time   // of its events, which need not be in order
	Context        int64  // what the codec needs in order to start here: the running thread, a line number
	Stream         int32  // an index into Events.Streams
	Checksum       uint32 // of its bytes, by Checksum
}

// Event is one raw event, or one line of a text log. It is only ever held for the pages in view.
type Event struct {
	Time   Time
	Offset int64 // in the input; it breaks ties in time
	Thread int64 // the thread that it names, else the one it happened on, else 0
	Stream int32
	Type   int32  // an index into Events.Types
	Data   []byte // the codec's own; it points into the page
}

// EventCodec turns pages back into events. It is safe on several goroutines at once.
type EventCodec interface {
	// Decode appends the page's Count events in file order.
	Decode(events []Event, page Page, data []byte) []Event
	// Describe appends an event's one-line text, without its time, stream or type. It withholds environment values.
	Describe(text []byte, event Event) []byte
	// Matcher returns a test, for use on one goroutine, of whether an event's own text or its thread's label is
	// accepted by contains. It runs on every event of a search, so it formats as little as it can.
	// The caller matches type names.
	Matcher(contains func(text []byte) bool) func(event *Event) bool
}

// Events is the index of a trace's raw events, which stay in the input.
type Events struct {
	Title      string // of the tab: "Events", "Log"
	StreamNoun string // "Capability", "Feedlet"; empty when there is only one stream
	Streams    []string
	Types      []string
	// ThreadName labels Event.Thread; nil when the format has no threads.
	ThreadName func(thread int64) string
	Pages      Column[Page] // in file order within each stream
	Input      io.ReaderAt
	Codec      EventCodec
	// Fetch replaces Input for a format whose events cannot be read from the middle. It appends a page's bytes in the
	// codec's own form, and makes sure itself that the input has not changed. Offsets then need only be in order.
	Fetch func(buffer []byte, page Page) ([]byte, error)
}

// ErrInputChanged means that the file no longer holds what was loaded from it.
var ErrInputChanged = errors.New("the file has changed since it was opened; reload it")

// Checksum is what Page.Checksum holds. It runs in hardware, at many gigabytes a second.
func Checksum(data []byte) uint32 { return crc32.ChecksumIEEE(data) }

// AppendAt appends size bytes of an input, from an offset. An input that has become too short has changed.
func AppendAt(buffer []byte, input io.ReaderAt, offset, size int64) ([]byte, error) {
	grown := slices.Grow(buffer, int(size))[:len(buffer)+int(size)]
	n, err := input.ReadAt(grown[len(buffer):], offset)
	switch {
	case n == int(size):
		return grown, nil
	case errors.Is(err, io.EOF):
		return buffer, ErrInputChanged
	}
	return buffer, fmt.Errorf("reading at byte %d: %w", offset, err)
}

// Read returns a page's bytes, reusing buffer, and makes sure that they are the ones that were loaded.
func (e *Events) Read(page Page, buffer []byte) ([]byte, error) {
	if e.Fetch != nil {
		return e.Fetch(buffer[:0], page)
	}
	data, err := AppendAt(buffer[:0], e.Input, page.Offset, int64(page.Size))
	if err == nil && Checksum(data) != page.Checksum {
		return nil, ErrInputChanged
	}
	return data, err
}

// ReadBetween returns a stretch of an input that has one stream, by way of its pages, which tell if it has changed.
func (e *Events) ReadBetween(from, to int64) (text []byte, err error) {
	const mostText = 16 << 20
	to = min(to, from+mostText)
	first := sort.Search(e.Pages.Len(), func(i int) bool { return e.Pages.At(i).Offset+int64(e.Pages.At(i).Size) > from })
	var data []byte
	for _, page := range e.Pages.Between(first, e.Pages.Len()) {
		if page.Offset >= to {
			break
		}
		data, err = e.Read(page, data)
		if err != nil {
			return nil, err
		}
		text = append(text, data[max(from-page.Offset, 0):min(to-page.Offset, int64(len(data)))]...)
	}
	return text, nil
}

// Scan visits the events page by page, which is not in the order of time. It does not read the pages that skip accepts.
func (e *Events) Scan(ctx context.Context, skip func(Page) bool, visit func(*Event)) error {
	var data []byte
	var events []Event
	for _, page := range e.Pages.Between(0, e.Pages.Len()) {
		if skip != nil && skip(page) {
			continue
		}
		var err error
		data, err = e.Read(page, data)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		events = e.Codec.Decode(events[:0], page, data)
		for i := range events {
			visit(&events[i])
		}
	}
	return nil
}
