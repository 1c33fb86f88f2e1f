package model

import (
	"encoding/binary"
	"math"
	"math/bits"
)

const (
	packedGroupSize = 128
	slabSize        = 32 << 10
	phaseMask       = 1<<lengthShift - 1
	reasonMask      = MaxReason << reasonShift

	// The orders of the exponential-Golomb codes. A busy processor switches threads every few hundred nanoseconds,
	// among threads whose numbers are close, and is idle in between for nearly the same time each.
	busyOrder = 7
	idleOrder = 4
	tagOrder  = 3
)

// groupBuffer holds the segments of one group, and the tags of those that have one.
type groupBuffer struct {
	segments, tags [packedGroupSize]uint32
	filled, tagged int
}

func (b *groupBuffer) add(segment, tag uint32) {
	b.segments[b.filled], b.tags[b.tagged] = segment, tag
	b.filled++
	if tag != 0 {
		b.tagged++
	}
}

// packedGroups keeps full groups as streams of bits, in which a run and the idle time after it take about 3 bytes
// and not 12. A copy is a snapshot.
//
// A group opens with its size and its shortest idle time, from which its idle times count.
// A segment is a bit that says whether its phase is the expected one, the phase if it is not, and its length. The tags
// follow the group's last segment, each as such a bit and, if it is not the expected one, its distance from the last.
type packedGroups struct {
	slabs [][]byte
	used  int // of the last slab
	open  groupBuffer
}

// expectedPhase has states alternate, and reasons stay.
func expectedPhase(earlier, last uint32) uint32 {
	return earlier&(phaseMask&^reasonMask) | last&reasonMask
}

// lengthCode returns what the length of a segment counts from, and the order of its code.
func lengthCode(phase, leastIdle uint32) (base uint32, order uint) {
	if phase&stateMask == 0 {
		return leastIdle, idleOrder
	}
	return 0, busyOrder
}

// successors expects a tag to be followed by the one that followed it before, since threads take turns.
type successors [64]uint32

// golomb returns a value's code in two parts: zeros up to a one, which tell the size, and the value's own bits.
func golomb(value uint64, order uint) (zeros uint, own uint64) {
	value += 1 << (order % 64)
	zeros = uint(bits.Len64(value)) - 1 - order
	return zeros, value &^ (1 << ((zeros + order) % 64))
}

// seal packs the open group and empties it. It returns where the group lies.
func (p *packedGroups) seal() (slab, offset uint32) {
	const worst = packedGroupSize*15 + 16 // bytes
	var data [worst]byte
	var pending uint64
	var at uint
	put := func(value uint64, width uint) {
		pending |= value << (at % 8)
		binary.LittleEndian.PutUint64(data[at/8:], pending)
		pending >>= (at%8 + width) &^ 7 % 64
		at += width
	}
	segments := p.open.segments[:p.open.filled]
	leastIdle := uint32(math.MaxUint16)
	for _, segment := range segments {
		if segment&stateMask == 0 {
			leastIdle = min(leastIdle, segment>>lengthShift)
		}
	}
	put(uint64(len(segments))|uint64(leastIdle)<<8, 24)
	var earlier, last uint32
	for _, segment := range segments {
		base, order := lengthCode(segment, leastIdle)
		zeros, own := golomb(uint64(segment>>lengthShift-base), order)
		code, width := (own<<1|1)<<(zeros%32)<<1, 2*zeros+order+2
		if phase := segment & phaseMask; phase != expectedPhase(earlier, last) {
			code, width = code<<lengthShift|uint64(phase)<<1|1, width+lengthShift
		}
		put(code, width)
		earlier, last = last, segment
	}
	var before uint32
	var next successors
	for _, tag := range p.open.tags[:p.open.tagged] {
		expected := &next[before%uint32(len(next))]
		if tag == *expected {
			put(1, 1)
		} else {
			step := int32(tag - before)
			zeros, own := golomb(uint64(uint32(step<<1^step>>31)), tagOrder)
			put(2<<zeros, zeros+2)
			put(own, zeros+tagOrder)
		}
		*expected, before = tag, tag
	}
	p.open.filled, p.open.tagged = 0, 0

	size := int(at/8) + 8 // a reader takes eight bytes at a time
	if len(p.slabs) == 0 || p.used+size > slabSize {
		p.slabs, p.used = append(p.slabs, make([]byte, slabSize)), 0
	}
	slab, offset = uint32(len(p.slabs)-1), uint32(p.used)
	p.used += copy(p.slabs[slab][offset:], data[:size])
	return slab, offset
}

// unpack reads a group until its segments last longer than need. It returns how long they last, or Forever if it has
// come to the group's end. It reads the tags only if need is Forever.
func (p *packedGroups) unpack(slab, offset uint32, need Time, into *groupBuffer) Time {
	data := p.slabs[slab][offset:]
	segments := into.segments[:data[0]]
	leastIdle := uint32(binary.LittleEndian.Uint16(data[1:]))
	var earlier, last uint32
	var elapsed Time
	at, tagged := uint(24), 0
	for i := range segments {
		if elapsed > need {
			into.filled = i
			return elapsed
		}
		code, phase := bitsAt(data, at), expectedPhase(earlier, last)
		if code&1 != 0 {
			phase = uint32(code>>1) & phaseMask
			code, at = code>>lengthShift, at+lengthShift
		}
		zeros := uint(bits.TrailingZeros64(code>>1)) % 32
		base, order := lengthCode(phase, leastIdle)
		top := uint32(1) << ((zeros + order) % 32)
		length := base + top + uint32(code>>(zeros+2))&(top-1) - 1<<(order%32)
		at += 2*zeros + order + 2
		earlier, last = last, length<<lengthShift|phase
		segments[i] = last
		elapsed += Time(length)
		tagged += int(phase / taggedBit)
	}
	into.filled = len(segments)
	if need == Forever {
		unpackTags(data, at, into.tags[:tagged])
	}
	return Forever
}

func unpackTags(data []byte, at uint, tags []uint32) {
	var before uint32
	var next successors
	for i := range tags {
		expected := &next[before%uint32(len(next))]
		zeros := uint(bits.TrailingZeros64(bitsAt(data, at)))
		at += zeros + 1
		if zeros > 0 {
			width := zeros - 1 + tagOrder
			step := uint32(1<<width + bitsAt(data, at)&(1<<width-1) - 1<<tagOrder)
			*expected = before + (step>>1 ^ -(step & 1))
			at += width
		}
		tags[i], before = *expected, *expected
	}
}

// bitsAt returns at least 56 bits.
func bitsAt(data []byte, at uint) uint64 { return binary.LittleEndian.Uint64(data[at/8:]) >> (at % 8) }
