package loaders

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	sniffSize  = 16 // enough to tell a wrapping, and less than any trace
	blockSize  = 256 << 10
	bufferSize = 64 << 10
	maxLayers  = 4
	// Compressed input may grow to freeExpansion plus maxRatio times its size. Real logs grow 5 to 30 times.
	freeExpansion = 256 << 20
	maxRatio      = 250
	// A stream may start with freeHole NULs, or as many as deflate could have packed. A file's hole ends with it.
	freeHole  = 8 << 30
	holeRatio = 1100
	// A zstd frame is given the memory that it asks for, up to these.
	maxWindow, maxInnerWindow = 512 << 20, 128 << 20
	utf8Mark                  = "\xef\xbb\xbf"
)

// wrapping is what stands between some bytes and the trace in them.
type wrapping uint8

const (
	bare wrapping = iota
	utf16Text
	gzipped
	zstandard
	zipped
)

func (w wrapping) String() string { return [...]string{"plain", "UTF-16", "gzip", "zstd", "zip"}[w] }

func wrappingOf(head []byte) wrapping {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case starts("\xff\xfe"), starts("\xfe\xff"):
		return utf16Text
	case starts("\x1f\x8b"):
		return gzipped
	case starts("\x28\xb5\x2f\xfd"), starts("\x50\x2a\x4d\x18"): // pzstd opens with a skippable frame
		return zstandard
	case starts(zipEntryMagic):
		return zipped
	}
	return bare
}

// countingReader counts what passes, for other goroutines to see, and remembers its source's failure.
type countingReader struct {
	io.Reader
	count atomic.Int64
	hole  atomic.Bool // what it led to began with NUL bytes
	err   error
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count.Add(int64(n))
	if err != nil && err != io.EOF { //nolint:errorlint // readers return io.EOF itself
		c.err = err
	}
	return n, err
}

// loss says why an input's plain bytes end early or may be wrong. What came before is still worth reading.
type loss struct{ error }

func (l loss) Unwrap() error { return l.error }

// copyPlain undoes compression and text encoding, and drops a leading hole. Trouble with the input is a loss.
func copyPlain(out io.Writer, raw rawBytes) error {
	layers := &unwrapper{raw: raw}
	plain, err := layers.open()
	buffer := raw.scratch.block[:]
	for err == nil {
		var n int
		if n, err = plain.Read(buffer); n > 0 {
			if _, err := out.Write(buffer[:n]); err != nil {
				return err
			}
		}
	}
	switch {
	case raw.stored.err != nil:
		return loss{raw.stored.err}
	case err == io.EOF: //nolint:errorlint // readers return io.EOF itself
		return nil
	case errors.As(err, &loss{}):
		return err
	case errors.Is(err, zstd.ErrWindowSizeExceeded):
		return loss{errors.New("the zstd data asks for too much memory, or is damaged; unpack it first")}
	case errors.Is(err, io.ErrUnexpectedEOF):
		return loss{fmt.Errorf("the %s data is cut short; what followed is lost", layers.innermost)}
	}
	return loss{fmt.Errorf("the %s data is damaged (%w); what followed is lost, and what came before may be wrong", layers.innermost, err)}
}

// rawBytes is an input as it is kept, apart from the compression of a zip entry.
type rawBytes struct {
	io.Reader
	stored *countingReader // what the Reader draws on
	// Its part of freeExpansion and freeHole, which would be no limits if each of many parts had them whole.
	expansion, hole int64
	scratch         *scratch
}

// scratch is the memory that unwrapping takes. Parts that are read one after another share it.
type scratch struct {
	block   [blockSize]byte
	buffers [maxLayers + 1]*bufio.Reader
	zstd    [maxLayers + 1]*zstd.Decoder // they start no goroutines, and so need no closing
}

func rawOf(reader io.Reader) rawBytes { return new(scratch).rawOf(reader) }

func (s *scratch) rawOf(reader io.Reader) rawBytes {
	stored := &countingReader{Reader: reader}
	return rawBytes{stored, stored, freeExpansion, freeHole, s}
}

// layer ends with a loss once it is out of all proportion to the input. Inner layers need that too, since they can
// go on for ever and yield nothing.
type layer struct {
	io.Reader
	raw  rawBytes
	size int64
}

func (l *layer) Read(p []byte) (int, error) {
	if l.size > l.raw.expansion+maxRatio*l.raw.stored.count.Load() {
		// It is kept as the input's failure, since a decompressor may put its own error in its place.
		l.raw.stored.err = fmt.Errorf("it expands to over %d times its size, which no real trace does; the rest is not read", maxRatio)
		return 0, l.raw.stored.err
	}
	n, err := l.Reader.Read(p)
	l.size += int64(n)
	return n, err
}

type unwrapper struct {
	raw       rawBytes
	innermost wrapping
}

func (u *unwrapper) open() (io.Reader, error) {
	reader := u.raw.Reader
	if reader != io.Reader(u.raw.stored) {
		u.innermost = zipped
	}
	for depth, buffered := range u.raw.scratch.buffers {
		bounded := &layer{Reader: reader, raw: u.raw}
		if buffered == nil {
			buffered = bufio.NewReaderSize(nil, bufferSize)
			u.raw.scratch.buffers[depth] = buffered
		}
		buffered.Reset(bounded)
		head, err := buffered.Peek(sniffSize)
		kind := wrappingOf(head)
		switch {
		case kind == bare && err != nil:
			return io.MultiReader(bytes.NewReader(bytes.TrimPrefix(head, []byte(utf8Mark))), failingReader{err}), nil //nolint:nilerr // it comes after the bytes
		case kind == bare:
			u.raw.stored.hole.Store(isHole(head))
			return buffered, bounded.skipPadding(buffered, head)
		}
		u.innermost = kind
		if reader, err = u.peel(kind, buffered, depth); err != nil {
			return nil, err
		}
	}
	return nil, loss{fmt.Errorf("it is compressed more than %d times over", maxLayers)}
}

func (u *unwrapper) peel(kind wrapping, input *bufio.Reader, depth int) (io.Reader, error) {
	switch kind {
	case gzipped:
		return gzip.NewReader(input)
	case zstandard:
		return u.raw.scratch.unzstd(input, depth)
	case zipped:
		return firstEntry(input)
	default:
		return transform.NewReader(input, unicode.BOMOverride(transform.Nop)), nil
	}
}

func (s *scratch) unzstd(input io.Reader, depth int) (_ io.Reader, err error) {
	if s.zstd[depth] != nil {
		return s.zstd[depth], s.zstd[depth].Reset(input)
	}
	window := uint64(maxWindow)
	if depth > 0 {
		window = maxInnerWindow
	}
	s.zstd[depth], err = zstd.NewReader(input, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window))
	return s.zstd[depth], err
}

type failingReader struct{ err error }

func (f failingReader) Read([]byte) (int, error) { return 0, f.err }

// isHole recognises the NULs that are left when a log is truncated under a writer that keeps its place.
func isHole(head []byte) bool { return leadingNULs(head) >= sniffSize }

func leadingNULs(data []byte) int {
	if bytes.Count(data, []byte{0}) == len(data) {
		return len(data) // many times faster than trimming
	}
	return len(data) - len(bytes.TrimLeft(data, "\x00"))
}

// skipPadding reads the layer through input. A hole takes no room, and so has a limit of its own.
func (l *layer) skipPadding(input *bufio.Reader, head []byte) error {
	if bytes.HasPrefix(head, []byte(utf8Mark)) {
		_, err := input.Discard(len(utf8Mark))
		return err
	}
	if !isHole(head) {
		return nil
	}
	for skipped := int64(0); skipped < max(l.raw.hole, holeRatio*l.raw.stored.count.Load()); {
		if _, err := input.Peek(1); err != nil {
			return err
		}
		data, _ := input.Peek(input.Buffered())
		n, _ := input.Discard(leadingNULs(data))
		if l.size -= int64(n); n < len(data) {
			return nil
		}
		skipped += int64(n)
	}
	return loss{errors.New("it starts with more NUL bytes than any truncated log does")}
}
