package loaders

import (
	"errors"
	"io"
	"os"
	"sort"
	"sync/atomic"
)

// tape reads several inputs as one. Only the last may grow. Readers take no locks.
type tape struct{ splices atomic.Pointer[[]splice] }

type splice struct {
	offset int64
	input  io.ReaderAt
}

// add ends the last input at offset and goes on with another.
func (t *tape) add(offset int64, input io.ReaderAt) {
	splices := append(t.list(), splice{offset, input})
	t.splices.Store(&splices)
}

func (t *tape) list() []splice {
	if splices := t.splices.Load(); splices != nil {
		return *splices
	}
	return nil
}

func (t *tape) ReadAt(p []byte, offset int64) (int, error) {
	splices := t.list()
	i := sort.Search(len(splices), func(i int) bool { return splices[i].offset > offset }) - 1
	if i < 0 {
		return 0, io.EOF
	}
	read := 0
	for ; read < len(p); i++ {
		at, want := offset+int64(read), p[read:]
		if i+1 < len(splices) {
			want = want[:min(int64(len(want)), splices[i+1].offset-at)]
		}
		n, err := splices[i].input.ReadAt(want, at-splices[i].offset)
		if read += n; n < len(want) {
			if errors.Is(err, os.ErrClosed) {
				err = io.EOF // to a snapshot that has outlived its input, the file has changed
			}
			return read, err
		}
	}
	return read, nil
}
