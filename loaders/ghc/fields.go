package ghc

import (
	"bytes"
	"encoding/binary"
	"slices"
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

// threadOf reads the thread that a scheduler event starts with.
func threadOf(payload []byte) uint32 {
	if len(payload) < 4 {
		return 0
	}
	return binary.BigEndian.Uint32(payload)
}

// extend adds an item, all of whose fields are to be set where it lies. In the hot loops that is much
// faster than copying one in, which makes the processor wait to read back the small fields that it has just written.
func extend[T any](items []T) ([]T, *T) {
	if len(items) == cap(items) {
		items = slices.Grow(items, 1)
	}
	items = items[:len(items)+1]
	return items, &items[len(items)-1]
}

// text reads up to a NUL byte or the end.
func (f *fields) text() string {
	text, rest, _ := bytes.Cut(*f, []byte{0})
	*f = rest
	return string(text)
}
