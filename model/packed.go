package model

import (
	"encoding/binary"
	"math/bits"
)

// PackedBlock is how many values of a Packed share a base and a width.
const PackedBlock = 256

// Packed is a column of integers that takes only the bits in which neighbours differ: none for a constant, and a byte
// for a count. Any value is found in constant time. The zero value is empty, and a copy is a snapshot.
type Packed struct {
	blocks Column[packedBlock]
	filled int
	open   [PackedBlock]int64 // a copy has its own, so the writer can change and reuse it
}

// packedBlock holds each value as (value-base)>>shift, in width bits.
type packedBlock struct {
	data         []byte // with room to read eight bytes at any value
	base         int64
	width, shift uint8
}

// Len returns the number of values.
func (p *Packed) Len() int { return p.blocks.length*PackedBlock + p.filled }

// Append adds a value.
func (p *Packed) Append(value int64) {
	if p.filled == PackedBlock {
		p.seal()
	}
	p.open[p.filled] = value
	p.filled++
}

// SetLast changes the last value. Snapshots keep the one that they had.
func (p *Packed) SetLast(value int64) { p.open[p.filled-1] = value }

func (p *Packed) seal() {
	block := packedBlock{base: p.open[0]}
	p.filled = 0
	if [PackedBlock - 1]int64(p.open[:]) != [PackedBlock - 1]int64(p.open[1:]) {
		block.pack(&p.open)
	}
	p.blocks.Append(block)
}

func (b *packedBlock) pack(values *[PackedBlock]int64) {
	least, most, differing := b.base, b.base, int64(0)
	for _, value := range values {
		least = min(least, value)
		most = max(most, value)
		differing |= value ^ b.base
	}
	shift := uint(bits.TrailingZeros64(uint64(differing))) % 64
	width := uint(bits.Len64(uint64(most-least) >> shift))
	if width > 56 { // with the bits before it in its first byte, it would not fit one load
		width = 64
	}
	data := make([]byte, PackedBlock/8*width+8)
	var pending uint64
	for i, value := range values {
		bit := uint(i) * width
		pending |= uint64(value-least) >> shift << (bit % 8)
		binary.LittleEndian.PutUint64(data[bit/8:], pending)
		pending >>= (bit%8 + width) &^ 7
	}
	*b = packedBlock{data, least, uint8(width), uint8(shift)}
}

// unpack reads the value at a bit.
func unpack(data []byte, bit uint, mask uint64, shift uint8) int64 {
	return int64(binary.LittleEndian.Uint64(data[bit/8:bit/8+8]) >> (bit % 8) & mask << (shift % 64))
}

// At returns value i.
func (p *Packed) At(i int) int64 {
	if i/PackedBlock == p.blocks.length {
		return p.open[i%PackedBlock]
	}
	b := p.block(i)
	if b.width == 0 {
		return b.base
	}
	return b.base + unpack(b.data, uint(i)%PackedBlock*uint(b.width), 1<<b.width-1, b.shift)
}

func (p *Packed) block(i int) *packedBlock {
	return &p.blocks.chunks[i/PackedBlock>>chunkBits][i/PackedBlock&(chunkSize-1)]
}

// Unpack puts the whole block of value i in values, where that value is at i%PackedBlock.
func (p *Packed) Unpack(i int, values *[PackedBlock]int64) {
	if i/PackedBlock == p.blocks.length {
		*values = p.open
		return
	}
	b := p.block(i)
	data := b.data
	base := b.base
	width := uint(b.width)
	mask := uint64(1)<<b.width - 1
	shift := b.shift
	if width == 0 {
		for k := range values {
			values[k] = base
		}
		return
	}
	for k := range values {
		values[k] = base + unpack(data, uint(k)*width, mask, shift)
	}
}
