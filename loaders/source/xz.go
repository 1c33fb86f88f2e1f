package source

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/ulikunitz/xz"
)

// xzReader insists on the stream's footer. Package xz takes a stream that is cut between blocks for whole.
type xzReader struct {
	*xz.Reader
	last []byte // the last two bytes of the input, before any padding
}

func newXZReader(input io.Reader) (*xzReader, error) {
	x := new(xzReader)
	var err error
	x.Reader, err = xz.NewReader(bufio.NewReader(io.TeeReader(input, x)))
	return x, err
}

// Write sees the input go by.
func (x *xzReader) Write(p []byte) (int, error) {
	content := bytes.TrimRight(p, "\x00")
	x.last = append(x.last, content[max(len(content)-2, 0):]...)
	x.last = x.last[max(len(x.last)-2, 0):]
	return len(p), nil
}

func (x *xzReader) Read(p []byte) (int, error) {
	n, err := x.Reader.Read(p)
	if errors.Is(err, io.EOF) && string(x.last) != "YZ" {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}
