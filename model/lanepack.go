package model

import (
	"encoding/binary"
	"math/bits"
)

const (
	packedGroupSize = 128
	slabSize        = 32 << 10
	phaseMask       = 1<<lengthShift - 1
	reasonMask      = MaxReason << reasonShift

	// The orders of the exponential-Golomb codes. A busy processor switches threads every few hundred nanoseconds, and
	// among threads whose numbers are close.
	lengthOrder = 7
	tagOrder    = 3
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

// packedGroups keeps full groups as streams of bits, in which a run and the idle time after it take about 4 bytes
// and not 12. A copy is a snapshot.
//
// A segment is a bit that says whether its phase is the expected one, the phase if it is not, and its length. The tags
// follow the group's last segment, each as its distance from the one before.
type packedGroups struct {
	slabs [][]byte
	used  int // of the last slab
	open  groupBuffer
}

// expectedPhase has states alternate, and reasons stay.
func expectedPhase(earlier, last uint32) uint32 {
	return earlier&(phaseMask&^reasonMask) | last&reasonMask
}

// golomb returns a value's code in two parts: zeros up to a one, which tell the size, and the value's own bits.
func golomb(value uint64, order uint) (zeros uint, own uint64) {
	value += 1 << order
	zeros = uint(bits.Len64(value)) - 1 - order
	return zeros, value &^ (1 << (zeros + order))
}

// seal packs the open group and empties it. It returns where the group lies.
func (p *packedGroups) seal() (slab, offset uint32) {
	const worst = packedGroupSize*14 + 16 // bytes
	var data [worst]byte
	var pending uint64
	var at uint
	put := func(value uint64, width uint) {
		pending |= value << (at % 8)
		binary.LittleEndian.PutUint64(data[at/8:], pending)
		pending >>= (at%8 + width) &^ 7
		at += width
	}
	put(uint64(p.open.filled), 8)
	var earlier, last uint32
	for _, segment := range p.open.segments[:p.open.filled] {
		zeros, own := golomb(uint64(segment>>lengthShift), lengthOrder)
		code, width := (own<<1|1)<<zeros<<1, 2*zeros+lengthOrder+2
		if phase := segment & phaseMask; phase != expectedPhase(earlier, last) {
			code, width = code<<lengthShift|uint64(phase)<<1|1, width+lengthShift
		}
		put(code, width)
		earlier, last = last, segment
	}
	var before uint32
	for _, tag := range p.open.tags[:p.open.tagged] {
		step := int32(tag - before)
		zeros, own := golomb(uint64(uint32(step<<1^step>>31)), tagOrder)
		put(1<<zeros, zeros+1)
		put(own, zeros+tagOrder)
		before = tag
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
	peek := func(at uint) uint64 { return binary.LittleEndian.Uint64(data[at/8:]) >> (at % 8) }
	segments := into.segments[:data[0]]
	var earlier, last uint32
	var elapsed Time
	at, tagged := uint(8), 0
	for i := range segments {
		if elapsed > need {
			into.filled = i
			return elapsed
		}
		code, phase := peek(at), expectedPhase(earlier, last)
		if code&1 != 0 {
			phase = uint32(code>>1) & phaseMask
			code, at = code>>lengthShift, at+lengthShift
		}
		zeros := uint(bits.TrailingZeros64(code>>1)) % 32
		top := uint32(1) << ((zeros + lengthOrder) % 32)
		length := top + uint32(code>>(zeros+2))&(top-1) - 1<<lengthOrder
		at += 2*zeros + lengthOrder + 2
		earlier, last = last, length<<lengthShift|phase
		segments[i] = last
		elapsed += Time(length)
		tagged += int(phase / taggedBit)
	}
	into.filled = len(segments)
	var tag uint32
	for i := 0; i < tagged && need == Forever; i++ {
		zeros := uint(bits.TrailingZeros64(peek(at)))
		top := uint64(1) << (zeros + tagOrder)
		step := uint32(top + peek(at+zeros+1)&(top-1) - 1<<tagOrder)
		at += 2*zeros + tagOrder + 1
		tag += step>>1 ^ -(step & 1)
		into.tags[i] = tag
	}
	return Forever
}
