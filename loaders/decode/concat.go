package decode

import (
	"errors"
	"io"
	"os"
	"sort"
	"sync/atomic"
)

// Concatenation reads several inputs as one. Only the last may grow. Readers take no locks.
type Concatenation struct{ segments atomic.Pointer[[]segment] }

type segment struct {
	offset int64
	input  io.ReaderAt
}

// Add ends the last input at offset and goes on with another.
func (t *Concatenation) Add(offset int64, input io.ReaderAt) {
	segments := append(t.list(), segment{offset, input})
	t.segments.Store(&segments)
}

func (t *Concatenation) list() []segment {
	if segments := t.segments.Load(); segments != nil {
		return *segments
	}
	return nil
}

func (t *Concatenation) ReadAt(p []byte, offset int64) (int, error) {
	segments := t.list()
	i := sort.Search(len(segments), func(i int) bool { return segments[i].offset > offset }) - 1
	if i < 0 {
		return 0, io.EOF
	}
	read := 0
	for ; read < len(p); i++ {
		at, want := offset+int64(read), p[read:]
		if i+1 < len(segments) {
			want = want[:min(int64(len(want)), segments[i+1].offset-at)]
		}
		n, err := segments[i].input.ReadAt(want, at-segments[i].offset)
		read += n
		if n < len(want) {
			if errors.Is(err, os.ErrClosed) {
				err = io.EOF // to a snapshot that has outlived its input, the file has changed
			}
			return read, err
		}
	}
	return read, nil
}
