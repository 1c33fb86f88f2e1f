package loaders

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"fermata/loaders/decode"
)

const (
	sampleSize    = 1 << 20
	sampleOverlap = 16 << 10 // so that a line which one sample cuts is whole in the next
	// maxPreamble is how much other output may come before the first line of a text log.
	maxPreamble = 256 << 20
)

// ErrUnknownFormat is matched by the error for input that is empty or in no format that Fermata opens.
var ErrUnknownFormat = errors.New("unknown format")

type unknownFormat string

func (unknownFormat) Is(target error) bool { return target == ErrUnknownFormat }

func (reason unknownFormat) Error() string {
	var names []string
	for _, format := range formats() {
		names = append(names, format.Description)
	}
	return fmt.Sprintf("%s. Fermata opens: %s; plain, or compressed with gzip, zstd or zip", string(reason), strings.Join(names, "; "))
}

// detector searches an input that may be growing for something that a format recognises.
type detector struct {
	offset, searched int64 // the start of the current sample, and the end of what has been seen
	sample           []byte
	found            *decode.Format
	among            bool // the input is one of many files that were not named
}

// look searches on up to size. It returns nil if nothing is recognised so far.
func (d *detector) look(input io.ReaderAt, size int64) (*decode.Format, error) {
	for d.found == nil && d.searched < size {
		if d.searched >= maxPreamble {
			return nil, unknownFormat("there is no trace in its first 256 MiB")
		}
		if d.searched-d.offset == sampleSize {
			d.offset = d.searched - sampleOverlap
		}
		length := int(min(size-d.offset, sampleSize))
		d.sample = slices.Grow(d.sample[:0], length)[:length]
		if n, err := input.ReadAt(d.sample, d.offset); n < length {
			return nil, err
		}
		d.searched = d.offset + int64(length)
		if d.offset == 0 && isTar(d.sample) {
			return nil, unknownFormat("this is a tar archive; unpack it and open the folder")
		}
		d.found = d.recognise()
	}
	return d.found, nil
}

func (d *detector) recognise() *decode.Format {
	for _, text := range []bool{false, true} {
		for _, format := range formats() {
			if format.Text != text || !text && d.offset > 0 {
				continue
			}
			if format.Detect(d.sample) || !d.among && format.DetectAlone != nil && format.DetectAlone(d.sample) {
				return &format
			}
		}
	}
	return nil
}

// isTar matters because the logs in an archive would be recognised, and then read in the wrong order.
func isTar(sample []byte) bool {
	const magicOffset = 257
	magic := sample[min(magicOffset, len(sample)):]
	return bytes.HasPrefix(magic, []byte("ustar\x0000")) || bytes.HasPrefix(magic, []byte("ustar  \x00"))
}
