package source

import (
	"bufio"
	"bytes"
	"compress/bzip2"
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
	maxLayers  = 8 // of compression and archives
	// Compressed input may grow to freeExpansion plus maxRatio times its size. Real logs grow 5 to 30 times.
	freeExpansion = 256 << 20
	maxRatio      = 250
	// NULs that are skipped take no room, so this many count as one byte.
	nulsPerByte = 32
	// A zstd frame is given the memory that it asks for, up to these.
	maxWindow, maxInnerWindow = 512 << 20, 128 << 20
	utf8Mark                  = "\xef\xbb\xbf"
)

var (
	errExpands = fmt.Errorf("it expands to over %d times its size, which no real trace does; "+
		"the rest is not read", maxRatio)
	errTooDeep = fmt.Errorf("it is packed more than %d times over", maxLayers)
)

// wrapping is what stands between some bytes and the trace in them.
type wrapping string

const (
	bare      wrapping = ""
	utf16Text wrapping = "UTF-16"
	gzipped   wrapping = "gzip"
	zstandard wrapping = "zstd"
	xzipped   wrapping = "xz"
	bzipped   wrapping = "bzip2"
	zipped    wrapping = "zip"
	tarred    wrapping = "tar"
)

// wrappingOf tells the wrappings that hold one stream. Archives are left to archiveOf.
func wrappingOf(head []byte) wrapping {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case starts("\xff\xfe"), starts("\xfe\xff"):
		return utf16Text
	case starts("\x1f\x8b"):
		return gzipped
	case starts("\x28\xb5\x2f\xfd"), starts("\x50\x2a\x4d\x18"): // pzstd opens with a skippable frame
		return zstandard
	case starts("\xfd7zXZ\x00"):
		return xzipped
	case starts("BZh") && (bytes.Contains(head, []byte("1AY&SY")) || bytes.Contains(head, []byte("\x17rE8P\x90"))):
		return bzipped // its first block, or the end of an empty stream
	}
	return bare
}

// explain words a failure to undo the wrapping. What came before it is still worth reading.
func (w wrapping) explain(err error) error {
	switch {
	case w == bare:
		return err
	case errors.Is(err, zstd.ErrWindowSizeExceeded):
		return errors.New("the zstd data asks for too much memory, or is damaged; unpack it first")
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return fmt.Errorf("the %s data is cut short; what followed is lost", w)
	}
	return fmt.Errorf("the %s data is damaged (%w); what followed is lost, and what came before may be wrong", w, err)
}

// expansionLimit keeps every layer in proportion to the stored bytes. Inner layers need that too, since they can go on
// for ever and yield nothing. The files of a source share one, or it would be no limit.
type expansionLimit struct {
	stored atomic.Int64
	used   [maxLayers + 1]int64 // by depth
	// fixed says that stored is known beforehand, since what is read has been decompressed once already.
	fixed bool
}

// credit counts stored bytes.
func (a *expansionLimit) credit(stored int64) {
	if !a.fixed {
		a.stored.Add(stored)
	}
}

// layer is an input with some of its wrappings undone. At depth 0 it is the bytes as they are stored.
type layer struct {
	reader         io.Reader
	kind           wrapping // what reader undoes
	outer          *layer
	depth          int
	expansionLimit *expansionLimit
	count          atomic.Int64 // of the bytes read, for other goroutines to see
	hole           atomic.Bool  // its plain bytes began with NULs
	err            error        // what ended it
}

// open starts on stored bytes.
func (a *expansionLimit) open(stored io.Reader) *layer {
	return &layer{reader: stored, expansionLimit: a}
}

// inner is the layer that reader makes of this one.
func (l *layer) inner(kind wrapping, reader io.Reader) *layer {
	inner := &layer{reader: reader, kind: kind, outer: l, depth: l.depth + 1, expansionLimit: l.expansionLimit}
	if inner.depth > maxLayers {
		inner.err = errTooDeep
	}
	return inner
}

func (l *layer) Read(p []byte) (int, error) {
	a := l.expansionLimit
	if l.err == nil && l.depth > 0 && a.used[l.depth] > freeExpansion+maxRatio*a.stored.Load() {
		l.err = errExpands
	}
	if l.err != nil {
		return 0, l.err
	}
	n, err := l.reader.Read(p)
	l.count.Add(int64(n))
	a.used[l.depth] += int64(n)
	if l.depth == 0 {
		a.credit(int64(n))
	}
	l.err = err
	if err != nil && err != io.EOF { //nolint:errorlint // readers return io.EOF itself
		l.err = l.outer.explainFailure(l.kind, err)
	}
	return n, l.err
}

// explainFailure explains a failure to unwrap this layer. Its own failure comes first, since a library may hide that.
func (l *layer) explainFailure(kind wrapping, err error) error {
	if l != nil && l.err != nil && !errors.Is(l.err, io.EOF) {
		return l.err
	}
	return kind.explain(err)
}

// plainReader is an input without compression, byte order mark or leading hole.
type plainReader struct {
	*bufio.Reader
	layer *layer // the innermost, which Reader draws on
}

// unwrap undoes compression and text encoding. It waits for no more input than it needs to tell them.
func (l *layer) unwrap() (plainReader, error) {
	for current := l; ; {
		plain := plainReader{bufio.NewReaderSize(current, bufferSize), current}
		head, _ := plain.Peek(sniffSize) // a layer repeats its error to the next reader
		kind := wrappingOf(head)
		if kind == bare {
			l.hole.Store(isHole(head))
			plain.skipPadding(head)
			return plain, nil
		}
		reader, err := peel(kind, plain.Reader, current.depth)
		if err != nil {
			return plain, current.explainFailure(kind, err)
		}
		current = current.inner(kind, reader)
	}
}

func peel(kind wrapping, input *bufio.Reader, depth int) (io.Reader, error) {
	switch kind {
	case gzipped:
		return gzip.NewReader(input)
	case zstandard:
		window := uint64(maxWindow)
		if depth > 0 {
			window = maxInnerWindow
		}
		// This decoder starts no goroutine, and so needs no closing.
		return zstd.NewReader(input, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window))
	case xzipped:
		return newXZReader(input)
	case bzipped:
		return bzip2.NewReader(input), nil
	default:
		return transform.NewReader(input, unicode.BOMOverride(transform.Nop)), nil
	}
}

// copyPlain writes the plain bytes of a layer, and says why they end early or may be wrong.
func copyPlain(out io.Writer, raw *layer) error {
	plain, err := raw.unwrap()
	if err != nil {
		return err
	}
	_, err = plain.WriteTo(out)
	return err
}

// isHole recognises the NULs that are left when a log is truncated under a writer that keeps its place.
func isHole(head []byte) bool { return leadingNULs(head) >= sniffSize }

func leadingNULs(data []byte) int {
	if bytes.Count(data, []byte{0}) == len(data) {
		return len(data) // many times faster than trimming
	}
	return len(data) - len(bytes.TrimLeft(data, "\x00"))
}

func (p plainReader) skipPadding(head []byte) {
	if bytes.HasPrefix(head, []byte(utf8Mark)) {
		_, _ = p.Discard(len(utf8Mark)) // already in the buffer
		return
	}
	for inHole := isHole(head); inHole; {
		_, _ = p.Peek(1) // fills the buffer
		data, _ := p.Peek(p.Buffered())
		skipped, _ := p.Discard(leadingNULs(data))
		inHole = skipped > 0 && skipped == len(data)
		// An archive's entry draws on the layer around it byte for byte, so that has paid for the hole as well.
		refund := int64(skipped - skipped/nulsPerByte)
		p.layer.expansionLimit.used[p.layer.depth] -= refund
		if p.layer.kind == tarred {
			outer := &p.layer.expansionLimit.used[p.layer.depth-1]
			*outer = max(*outer-refund, 0)
		}
	}
}
