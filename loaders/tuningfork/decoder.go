// Package tuningfork reads the traces of IBM's TuningFork, from files and from live feeds.
//
// Loading checks every event, on all cores, and keeps only an index of pages. The chunks of different feedlets are not
// in the order of time, and the origin and rate of the clock can come last, so spans, lanes and series are made on
// demand, each from only the pages that hold its events.
package tuningfork

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"fermata/loaders/decode"
	"fermata/model"
)

const maxChunkSize = 64 << 20 // producers write 64 KiB at most

// Format describes TuningFork traces.
func Format() decode.Format {
	return decode.Format{
		Description: "TuningFork traces",
		Detect:      func(sample []byte) bool { return bytes.HasPrefix(sample, []byte(fileMagic)) },
		New:         func(input io.ReaderAt) decode.Decoder { return newDecoder(input) },
	}
}

// decoder goes from chunk to chunk on one goroutine, and alone decides what is sound. The pipeline only works ahead of
// it, reading blocks and scanning what look like pages in them.
type decoder struct {
	input    io.ReaderAt
	size     int64
	pipeline decode.Pipeline[block]
	block    *block // that holds the offset
	overflow window // for what does not fit in a block
	notices  model.Notices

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
	return &decoder{input: input, pipeline: decode.Pipeline[block]{Cores: 8}, metadata: newMetadata(), published: newPublished()}
}

// read returns at least n bytes from the current offset, or all that there are.
func (d *decoder) read(n int) ([]byte, error) {
	end := min(d.offset+int64(n), d.size)
	if d.block.holds(d.offset, end) {
		return d.block.from(d.offset), nil
	}
	if !d.overflow.holds(d.offset, end) {
		// Twice what is needed, so that a run of lying lengths does not read the same bytes over and over.
		d.overflow.start(d.offset)
		if err := d.overflow.extend(d.input, min(end+int64(n), d.size)); err != nil {
			return nil, err
		}
	}
	return d.overflow.from(d.offset), nil
}

func (d *decoder) Advance(ctx context.Context, size int64, last bool) error {
	d.size = size
	next, more := d.offset, true
	err := d.pipeline.Run(ctx, decode.Stages[block]{
		Next: func(b *block) (bool, error) {
			b.start(max(next, d.offset))
			next = min(b.offset+blockSize, size)
			b.end = next
			if d.eventCount > 0 {
				b.scanner.use(d.sharedTypes(), d.anchor)
			}
			return more && !d.stopped && b.offset < size, nil
		},
		Work: func(b *block) error { return b.prepare(d.input, size) },
		Apply: func(b *block) (err error) {
			d.block = b
			for more && !d.stopped && d.offset < b.end && err == nil {
				if d.lostWhy != "" {
					more, err = d.findChunk(last)
				} else {
					more, err = d.readChunk(last)
				}
			}
			return err
		},
	})
	if err != nil || !last {
		return err
	}
	return d.finish()
}

func (d *decoder) finish() error {
	d.pipeline = decode.Pipeline[block]{}
	d.block = nil
	d.overflow = window{}
	d.finished = true
	if d.lostWhy != "" {
		d.endSearch()
	}
	if d.eventCount > 0 && d.frequency == 0 {
		d.notices.Add(model.Notice{Message: "the trace gives no Tick Frequency; a tick is taken to be a nanosecond"})
	}
	if d.clock().time(d.last) >= model.Forever-1 {
		d.notices.Add(model.Notice{Message: "the trace spans over 73 years, so its Tick Frequency or its times are damaged; " +
			"later events are placed at that end"})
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

func (d *decoder) clock() clock { return clock{d.earliest, cmp.Or(d.frequency, int64(model.Second))} }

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
	length, kind := chunkHeader(data)
	if length < 0 || length > maxChunkSize {
		d.lose(d.offset, fmt.Sprintf("a chunk claims a length of %d bytes", length))
		d.offset++
		return true, nil
	}
	cut := d.offset+int64(chunkHeaderSize+length) > d.size
	if cut && !last {
		return false, nil
	}
	data, err = d.read(chunkHeaderSize + length)
	if err != nil {
		return false, err
	}
	body := data[chunkHeaderSize:min(len(data), chunkHeaderSize+length)]
	start := d.offset + chunkHeaderSize
	used, problem, err := d.readBody(kind, body, start)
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

// readBody returns how much of a chunk it has taken in, and what was wrong with the rest.
func (d *decoder) readBody(kind int32, body []byte, offset int64) (used int, problem string, err error) {
	if kind == chunkEvents {
		return d.readEvents(body, offset)
	}
	// Text never holds the magic, so it can only be the start of the next chunk.
	own, _, overlong := bytes.Cut(body, []byte(chunkMagic))
	f := fieldsOf(own)
	if !d.readMetadata(kind, f, offset) {
		return 0, "", nil
	}
	if f.Short || overlong {
		problem = "a chunk of definitions is damaged"
	}
	return len(own) - len(f.Rest), problem, d.checkLimits()
}
