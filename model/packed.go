package model

import (
	"encoding/binary"
	"math/bits"
	"sort"
)

// PackedBlock is how many values of a Packed share a base and a width.
const PackedBlock = 256

// Packed is a column of integers that takes only the bits in which neighbours differ: none for a constant or an even
// rise, and a byte for a count.
// Any value is found in constant time. The zero value is empty, and a copy is a snapshot.
type Packed struct {
	blocks Column[packedBlock]
	slabs  [][]byte // hold the bits of the blocks end to end, since allocating each would round it up by a tenth
	used   int      // of the last slab
	filled int
	open   [PackedBlock]int64 // a copy has its own, so the writer can change and reuse it
}

// packedBlock holds value k as (value - base - k*slope) >> shift, in width bits.
type packedBlock struct {
	base, slope  int64
	slab         uint32
	offset       uint16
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
		p.pack(&block)
	}
	p.blocks.Append(block)
}

// pack overwrites the open values.
func (p *Packed) pack(b *packedBlock) {
	values := &p.open
	least, most, differing := b.base, b.base, int64(0)
	for _, value := range values {
		least = min(least, value)
		most = max(most, value)
		differing |= value ^ b.base
	}
	shift := uint(bits.TrailingZeros64(uint64(differing))) % 64
	var slope int64
	if least == values[0] && most == values[PackedBlock-1] { // rising values, such as times, stay near a line
		slope = int64(uint64(most-least)/(PackedBlock-1)) >> shift << shift
		most = least
		for k := range values {
			values[k] -= int64(k) * slope
			least = min(least, values[k])
			most = max(most, values[k])
		}
	}
	width := uint(bits.Len64(uint64(most-least) >> shift))
	if width > 56 { // with the bits before it in its first byte, it would not fit one load
		width = 64
	}
	size := PackedBlock/8*int(width) + 8 // with room to read eight bytes at any value
	if len(p.slabs) == 0 || p.used+size > len(p.slabs[len(p.slabs)-1]) {
		p.slabs, p.used = append(p.slabs, make([]byte, min(size*(len(p.slabs)/4+1), slabSize))), 0
	}
	*b = packedBlock{least, slope, uint32(len(p.slabs) - 1), uint16(p.used), uint8(width), uint8(shift)}
	data := p.slabs[b.slab][p.used:]
	p.used += size
	var pending uint64 // the bits that are not yet written
	var written, filled uint
	for _, value := range values {
		own := uint64(value-least) >> shift
		pending |= own << (filled % 64)
		filled += width
		if filled >= 64 {
			binary.LittleEndian.PutUint64(data[written:], pending)
			written += 8
			filled -= 64
			pending = own >> (width - filled)
		}
	}
}

func maskedAt(data []byte, bit uint, mask uint64) int64 {
	return int64(binary.LittleEndian.Uint64(data[bit/8:bit/8+8]) >> (bit % 8) & mask)
}

// At returns value i.
func (p *Packed) At(i int) int64 {
	if uint(i)/PackedBlock == uint(p.blocks.length) {
		return p.open[uint(i)%PackedBlock]
	}
	b, k := p.block(i), uint(i)%PackedBlock
	value := b.base + int64(k)*b.slope
	if b.width == 0 {
		return value
	}
	return value + maskedAt(p.slabs[b.slab], 8*uint(b.offset)+k*uint(b.width), 1<<b.width-1)<<(b.shift%64)
}

func (p *Packed) block(i int) *packedBlock {
	n := uint(i) / PackedBlock
	return &p.blocks.chunks[n>>chunkBits][n&(chunkSize-1)]
}

// search returns the first index from i up to j whose value is at least floor, or j. Those values must be sorted.
func (p *Packed) search(i, j int, floor int64) int {
	return i + sort.Search(j-i, func(k int) bool { return p.At(i+k) >= floor })
}

// Unpack puts the whole block of value i in values, where that value is at i%PackedBlock.
func (p *Packed) Unpack(i int, values *[PackedBlock]int64) { Unpack(p, i-i%PackedBlock, values[:]) }

// Unpack fills values with those of a column from i on, much faster than At would.
func Unpack[T ~int64 | ~uint32](p *Packed, i int, values []T) {
	for len(values) > 0 {
		first := uint(i) % PackedBlock
		part := values[:min(len(values), PackedBlock-int(first))]
		if i/PackedBlock == p.blocks.length {
			for k := range part {
				part[k] = T(p.open[first+uint(k)])
			}
		} else {
			unpackBlock(p, p.block(i), first, part)
		}
		i, values = i+len(part), values[len(part):]
	}
}

func unpackBlock[T ~int64 | ~uint32](p *Packed, b *packedBlock, first uint, values []T) {
	line, slope := b.base+int64(first)*b.slope, b.slope
	if b.width == 0 {
		for k := range values {
			values[k] = T(line)
			line += slope
		}
		return
	}
	data, shift := p.slabs[b.slab][b.offset:], b.shift%64
	width, mask := uint(b.width), uint64(1)<<b.width-1
	bit := first * width
	for k := range values {
		values[k] = T(line + maskedAt(data, bit, mask)<<shift)
		line += slope
		bit += width
	}
}
