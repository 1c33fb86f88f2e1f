package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"fermata/loaders/decode"
	"fermata/model"
)

const (
	sampleSize    = 1 << 20
	sampleOverlap = 16 << 10 // so that a line which one sample cuts is whole in the next
	// maxPreamble is how much other output may come before the first line of a text log.
	maxPreamble = 256 << 20
)

// ErrArchive is the answer of detection to an archive, whose logs it would recognise and read in the wrong order.
var ErrArchive = errors.New("it is an archive")

const binaryFile = "it is a binary file, and not a trace"

// Formats is what can be read, in the order in which it is tried. This package knows no format but through it.
type Formats []decode.Format

// refuse gives the reason that an input is no trace, and lists what would be one.
func (f Formats) refuse(reason string) error {
	const packings = "plain, compressed with gzip, zstd, xz or bzip2, or in a tar or zip file"
	var names []string
	for _, format := range f {
		names = append(names, format.Description)
	}
	return fmt.Errorf("%s. Fermata opens: %s; %s", reason, strings.Join(names, "; "), packings)
}

// detector searches an input that may be growing for something that a format recognises.
type detector struct {
	formats          Formats
	offset, searched int64 // the start of the current sample, and the end of what has been seen
	found            *decode.Format
	among            bool // the input is one of many files that were not named
	binary           bool // what has been seen of its first sample is not text
}

// look searches on up to size. It returns nil if nothing is recognised so far.
func (d *detector) look(ctx context.Context, input io.ReaderAt, size int64) (*decode.Format, error) {
	var sample []byte
	for d.found == nil && d.searched < size {
		if d.searched >= maxPreamble {
			return nil, d.formats.refuse("there is no trace in its first 256 MiB")
		}
		if d.binary && d.searched == sampleSize {
			return nil, d.formats.refuse(binaryFile)
		}
		if d.searched-d.offset == sampleSize {
			d.offset = d.searched - sampleOverlap
		}
		var err error
		sample, err = model.AppendAt(sample[:0], input, d.offset, min(size-d.offset, sampleSize))
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		d.searched = d.offset + int64(len(sample))
		if d.offset == 0 {
			if archiveOf(sample) != bare {
				return nil, ErrArchive
			}
			d.binary = isBinary(sample)
		}
		d.found = d.recognise(sample)
	}
	return d.found, nil
}

// readOn reads a stream into start, up to a limit, until it shows its format or that it has none.
func (d *detector) readOn(plain io.Reader, start *bytes.Buffer, limit int) (ended bool, err error) {
	for size := bufferSize; size <= limit; size = min(4*size, size+sampleSize) {
		_, err := io.CopyN(start, plain, int64(size-start.Len()))
		format, refusal := d.look(context.Background(), bytes.NewReader(start.Bytes()), int64(start.Len()))
		switch {
		case errors.Is(err, io.EOF):
			return true, nil
		case err != nil, format != nil, refusal != nil:
			return false, err
		}
	}
	return false, nil
}

func (d *detector) recognise(sample []byte) *decode.Format {
	for i, format := range d.formats {
		if format.Text && d.binary || !format.Text && d.offset > 0 {
			continue
		}
		if format.Detect(sample) || !d.among && format.DetectAlone != nil && format.DetectAlone(sample) {
			return &d.formats[i]
		}
	}
	return nil
}

// Detect searches on for the format, up to size. It returns nil while bytes still to come may tell.
func (in *Input) Detect(ctx context.Context, size int64, ended bool) (*decode.Format, error) {
	format, err := in.search.look(ctx, in, size)
	switch {
	case format != nil || err != nil || !ended:
		return format, err
	case size == 0:
		return nil, in.search.formats.refuse("it is empty")
	case in.search.binary:
		return nil, in.search.formats.refuse(binaryFile)
	}
	return nil, in.search.formats.refuse("it is not a trace")
}

// isBinary tells a file that may hold some log text from a log that has a hole or some bad bytes.
func isBinary(sample []byte) bool {
	// These can be nearly all text: flight recordings, heap dumps, classes, programs and cores, databases.
	for _, magic := range []string{
		"JAVA PROFILE 1.", "\xca\xfe\xba\xbe", "\x7fELF", "\xcf\xfa\xed\xfe", "MZ\x90\x00", "MDMP",
		"SQLite format 3\x00",
	} {
		if bytes.HasPrefix(sample, []byte(magic)) {
			return true
		}
	}
	// One byte in ten of compressed data is a control character, and more of other binary data.
	const headSize, fewControls, bytesPerControl = 512, 32, 50
	if controls, _ := countControls(sample[:min(len(sample), headSize)]); controls == 0 {
		return false
	}
	controls, total := countControls(sample)
	return controls > fewControls && controls*bytesPerControl > total
}

// countControls counts the bytes that no text has, and all bytes. A run of NULs is one of each.
func countControls(data []byte) (controls, total int) {
	const escape = 0x1b
	for i, c := range data {
		if c == 0 && i > 0 && data[i-1] == 0 {
			continue
		}
		total++
		if c < '\a' || c > '\r' && c < ' ' && c != escape {
			controls++
		}
	}
	return controls, total
}
