package gcspy

import (
	"bytes"
	"encoding/binary"
)

// fields takes big-endian values off the front of a message. After the first that does not fit, all are zero.
type fields struct {
	rest  []byte
	short bool
}

func (f *fields) take(n int) []byte {
	if f.short = f.short || n < 0 || n > len(f.rest); f.short {
		return nil
	}
	taken := f.rest[:n]
	f.rest = f.rest[n:]
	return taken
}

// signed takes an integer of 1, 2 or 4 bytes.
func (f *fields) signed(width int) int {
	if data := f.take(width); !f.short {
		return int(signed(data, width))
	}
	return 0
}

func signed(data []byte, width int) int32 {
	switch width {
	case 1:
		return int32(int8(data[0]))
	case 2:
		return int32(int16(binary.BigEndian.Uint16(data)))
	}
	return int32(binary.BigEndian.Uint32(data))
}

func (f *fields) i8() int  { return f.signed(1) }
func (f *fields) i16() int { return f.signed(2) }
func (f *fields) i32() int { return f.signed(4) }

// text takes a string that ends in a NUL.
func (f *fields) text() string {
	text := string(f.take(bytes.IndexByte(f.rest, 0)))
	f.take(1)
	return text
}

// array is integers as they were sent.
type array struct {
	data  []byte
	width int
}

// array takes a count and that many integers.
func (f *fields) array(width int) array { return array{f.take(f.i32() * width), width} }

// values decodes into a buffer that is used again.
func (a array) values(buffer []int32) []int32 {
	buffer = buffer[:0]
	for data := a.data; len(data) > 0; data = data[a.width:] {
		buffer = append(buffer, signed(data, a.width))
	}
	return buffer
}
