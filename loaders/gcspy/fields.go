package gcspy

import (
	"bytes"
	"encoding/binary"
	"slices"

	"fermata/loaders/decode"
	"fermata/model/heapmap"
)

// fields adds GCSpy's strings and arrays.
type fields struct{ decode.Fields }

func fieldsOf(message []byte) *fields { return &fields{decode.Fields{Rest: message}} }

// text takes a string that ends in a NUL.
func (f *fields) text() string {
	text := string(f.Take(bytes.IndexByte(f.Rest, 0)))
	f.Take(1)
	return text
}

func (f *fields) name() string { return decode.Name(f.text()) }

// array is integers as they were sent.
type array struct {
	data  []byte
	width int
}

// array takes a count and that many integers.
func (f *fields) array(width int) array { return array{f.Take(f.Int32() * width), width} }

// values decodes into a buffer that is used again. None of them is heapmap.NoValue.
func (a array) values(buffer []int32) []int32 {
	n, data := len(a.data)/max(a.width, 1), a.data
	buffer = slices.Grow(buffer[:0], n)[:n]
	switch a.width {
	case 1:
		for i, b := range data {
			buffer[i] = int32(int8(b))
		}
	case 2:
		for i := range buffer {
			buffer[i] = int32(int16(binary.BigEndian.Uint16(data[2*i : 2*i+2])))
		}
	default:
		for i := range buffer {
			buffer[i] = max(int32(binary.BigEndian.Uint32(data[4*i:4*i+4])), heapmap.NoValue+1)
		}
	}
	return buffer
}
