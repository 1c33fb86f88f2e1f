// Package tuningfork reads the traces of IBM's TuningFork, from files and from live feeds.
//
// Loading checks every event and keeps only an index of pages. The chunks of different feedlets are not in the order
// of time, and the origin and rate of the clock can come last, so spans, lanes and series are made on demand, by
// merging the pages of the feedlets.
package tuningfork

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"fermata/loaders/decode"
	"fermata/model"
)

const (
	maxChunkSize = 64 << 20 // producers write 64 KiB at most
	windowSize   = 512 << 10
)

// Format describes TuningFork traces.
func Format() decode.Format {
	return decode.Format{
		Description: "TuningFork traces",
		Detect:      func(sample []byte) bool { return bytes.HasPrefix(sample, []byte(fileMagic)) },
		New:         func(input io.ReaderAt) decode.Decoder { return newDecoder(input) },
	}
}

type decoder struct {
	input   io.ReaderAt
	window  []byte // of the input, from windowAt
	size    int64
	notices model.Notices

	windowAt int64
	offset   int64  // of the next chunk, or of the search for one
	lostAt   int64  // where that search began
	lostWhy  string // empty when there is no search
	stopped  bool   // nothing more can be read
	finished bool

	metadata
	index
	published published
}

func newDecoder(input io.ReaderAt) *decoder {
	return &decoder{input: input, metadata: newMetadata(), published: newPublished()}
}

// read returns at least n bytes from the current offset, or all that there are.
func (d *decoder) read(n int) ([]byte, error) {
	left := d.size - d.offset
	if d.offset < d.windowAt || d.offset+min(int64(n), left) > d.windowAt+int64(len(d.window)) {
		// Twice what is needed, so that a run of lying lengths does not read the same bytes over and over.
		length := int(min(max(windowSize, 2*int64(n)), left))
		d.window, d.windowAt = slices.Grow(d.window[:0], length)[:length], d.offset
		if got, err := d.input.ReadAt(d.window, d.offset); got < length {
			d.window = nil
			return nil, fmt.Errorf("reading at byte %d: %w", d.offset, err)
		}
	}
	return d.window[d.offset-d.windowAt:], nil
}

func (d *decoder) Advance(ctx context.Context, size int64, last bool) error {
	d.size = size
	for more := true; more && !d.stopped && d.offset < size; {
		if err := ctx.Err(); err != nil {
			return err
		}
		step := d.readChunk
		if d.lostWhy != "" {
			step = d.findChunk
		}
		var err error
		if more, err = step(last); err != nil {
			return err
		}
	}
	if last {
		return d.finish()
	}
	return nil
}

func (d *decoder) finish() error {
	d.window, d.finished = nil, true
	if d.lostWhy != "" {
		d.endSearch()
	}
	if d.eventCount > 0 && d.frequency == 0 {
		d.notices.Add(model.Notice{Message: "the trace gives no Tick Frequency; a tick is taken to be a nanosecond"})
	}
	if (clock{d.earliest, cmp.Or(d.frequency, int64(model.Second))}).time(d.last) >= model.Forever-1 {
		d.notices.Add(model.Notice{Message: "the trace spans over 73 years, so its Tick Frequency or its times are damaged; later events are placed at that end"})
	}
	if d.backwards > 0 {
		message := fmt.Sprintf("time runs backwards within a feedlet at %s events, from this one on", model.Count(d.backwards))
		d.notices.Add(model.NoticeAt(d.firstBackwards, message))
	}
	if d.eventCount == 0 && len(d.types.list) == 0 {
		return errors.New("this TuningFork trace ends before its first event type")
	}
	return nil
}

// lose starts a search for the next chunk.
func (d *decoder) lose(offset int64, why string) {
	d.offset, d.lostAt, d.lostWhy = offset, offset, why
}

func (d *decoder) endSearch() {
	message := d.lostWhy
	if skipped := d.offset - d.lostAt; skipped > 0 {
		message += fmt.Sprintf("; %s skipped", model.Bytes(skipped))
	}
	d.notices.Add(model.NoticeAt(d.lostAt, message))
	d.lostWhy = ""
}

func (d *decoder) findChunk(last bool) (more bool, err error) {
	data, err := d.read(chunkHeaderSize)
	if err != nil {
		return false, err
	}
	switch at := bytes.Index(data, []byte(chunkMagic)); {
	case at >= 0:
		d.offset += int64(at)
		d.endSearch()
	case len(data) >= chunkHeaderSize:
		d.offset += int64(len(data) - len(chunkMagic))
	case last:
		d.offset = d.size
	default:
		return false, nil
	}
	return true, nil
}

// readChunk reads the next chunk or file header, unless the rest of it is still to come.
func (d *decoder) readChunk(last bool) (more bool, err error) {
	data, err := d.read(fileHeaderSize)
	isHeader := bytes.HasPrefix(data, []byte(fileMagic))
	switch {
	case err != nil:
		return false, err
	case len(data) < chunkHeaderSize || isHeader && len(data) < fileHeaderSize:
		if last {
			d.lose(d.offset, "the trace is cut short in a header")
			d.offset = d.size
		}
		return false, nil
	case isHeader:
		return true, d.readFileHeader(data)
	case !bytes.HasPrefix(data, []byte(chunkMagic)):
		d.lose(d.offset, "no chunk starts here")
		return true, nil
	}
	length, kind := int(int32At(data[8:])), int32At(data[12:])
	if length < 0 || length > maxChunkSize {
		d.lose(d.offset, fmt.Sprintf("a chunk claims a length of %d bytes", length))
		d.offset++
		return true, nil
	}
	cut := d.offset+int64(chunkHeaderSize+length) > d.size
	if cut && !last {
		return false, nil
	}
	if data, err = d.read(chunkHeaderSize + length); err != nil {
		return false, err
	}
	body, start := data[chunkHeaderSize:min(len(data), chunkHeaderSize+length)], d.offset+chunkHeaderSize
	used, problem, err := d.readBody(kind, body, start, cut)
	switch {
	case cut:
		d.lose(start+int64(used), "the trace is cut short, or a chunk is shorter than it claims")
	case problem != "":
		d.lose(start+int64(used), problem)
	default:
		d.offset = start + int64(length)
	}
	return true, err
}

func (d *decoder) readFileHeader(data []byte) error {
	if major := int32At(data[8:]); major != 1 && d.offset == 0 {
		return fmt.Errorf("this TuningFork trace is of version %d, and only version 1 is known", major)
	}
	if d.offset > 0 {
		d.notices.Add(model.NoticeAt(d.offset, "the feed starts again here; it is taken to have the same clock and feedlets"))
	}
	d.offset += fileHeaderSize
	return nil
}

// readBody returns how much of a chunk made sense and, if not all, why.
func (d *decoder) readBody(kind int32, body []byte, offset int64, cut bool) (used int, problem string, err error) {
	if kind == chunkEvents {
		return d.readEvents(body, offset)
	}
	read := d.metadataReader(kind, offset)
	if read == nil {
		if cut {
			return 0, "", nil
		}
		return len(body), "", nil
	}
	// Text never holds the magic, so it can only be the start of the next chunk.
	own, _, overlong := bytes.Cut(body, []byte(chunkMagic))
	f := &fields{rest: own}
	read(f)
	if f.short || overlong {
		problem = "a chunk of definitions is damaged"
	}
	return len(own) - len(f.rest), problem, d.checkLimits()
}
