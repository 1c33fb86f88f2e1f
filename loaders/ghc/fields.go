package ghc

import (
	"bytes"
	"encoding/binary"
)

// fields reads a payload from the front. What a short payload lacks reads as zero, as older layouts end early.
type fields []byte

func (f *fields) u16() (n uint16) {
	if len(*f) >= 2 {
		n, *f = binary.BigEndian.Uint16(*f), (*f)[2:]
	}
	return n
}

func (f *fields) u32() (n uint32) {
	if len(*f) >= 4 {
		n, *f = binary.BigEndian.Uint32(*f), (*f)[4:]
	}
	return n
}

func (f *fields) u64() (n uint64) {
	if len(*f) >= 8 {
		n, *f = binary.BigEndian.Uint64(*f), (*f)[8:]
	}
	return n
}

// text reads up to a NUL byte or the end.
func (f *fields) text() string {
	text, rest, _ := bytes.Cut(*f, []byte{0})
	*f = rest
	return string(text)
}
