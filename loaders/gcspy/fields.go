package gcspy

import (
	"bytes"

	"fermata/loaders/decode"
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

// values decodes into a buffer that is used again.
func (a array) values(buffer []int32) []int32 {
	buffer = buffer[:0]
	for data := a.data; len(data) > 0; data = data[a.width:] {
		buffer = append(buffer, decode.Signed(data, a.width))
	}
	return buffer
}
