// Package bitcode writes and reads numbers in streams of bits, the lowest bit first.
package bitcode

import (
	"encoding/binary"
	"math/bits"
)

// Slack is how many bytes a stream needs after its end, since it is written and read eight bytes at a time.
const Slack = 8

// Buffer is the room for a stream.
type Buffer [2048]byte

// Writer is passed by value, which keeps it in registers.
type Writer struct {
	buffer  *Buffer
	pending uint64 // the bits of the last byte
	at      uint
}

// NewWriter starts an empty stream.
func NewWriter(buffer *Buffer) Writer { return Writer{buffer: buffer} }

// Bytes returns the stream so far.
func (w Writer) Bytes() []byte { return w.buffer[:(w.at+7)/8] }

// Put writes at most 56 bits.
func (w Writer) Put(value uint64, width uint) Writer {
	w.pending |= value << (w.at % 8)
	binary.LittleEndian.PutUint64(w.buffer[w.at/8:], w.pending)
	w.pending >>= (w.at%8 + width) &^ 7 % 64
	w.at += width
	return w
}

// At returns at least 56 bits.
func At(data []byte, at uint) uint64 { return binary.LittleEndian.Uint64(data[at/8:]) >> (at % 8) }

// PutGolomb writes an exponential-Golomb code: zeros up to a one, which tell the value's size, and then its own bits.
func (w Writer) PutGolomb(value uint64, order uint) Writer {
	value += 1 << (order % 64)
	width := uint(bits.Len64(value)-1) % 64
	zeros := (width - order) % 64
	w = w.Put(1<<zeros, zeros+1)
	return w.Put(value&^(1<<width), width)
}

// GolombAt returns the value of such a code, and the position after it.
func GolombAt(data []byte, at, order uint) (value uint64, next uint) {
	zeros := uint(bits.TrailingZeros64(At(data, at)))
	at += zeros + 1
	width := (zeros + order) % 64
	return 1<<width + At(data, at)&(1<<width-1) - 1<<order, at + width
}

// Distance numbers the steps from one value to another, the shortest first: 0, -1, 1, -2, 2.
func Distance(from, to uint32) uint64 {
	step := int32(to - from)
	return uint64(uint32(step<<1 ^ step>>31))
}

// Moved is the inverse of Distance.
func Moved(from uint32, distance uint64) uint32 { return from + uint32(distance>>1^-(distance&1)) }
