package model

import (
	"math/bits"

	"fermata/model/internal/bitcode"
)

const (
	packedGroupSize = 128 // no segment takes 15 bytes, so a group fits a bitcode.Buffer
	slabSize        = 32 << 10
	reasonMask      = MaxReason << reasonShift
	ownReason       = 1 << reasonShift // stands in for a reason that is written further on

	// A length is written as one of 15 classes of size, and then its place in the class.
	classBits = 4
	newShape  = 1<<classBits - 1 // in place of a class

	// The orders of the Golomb codes. Most reasons stay, and threads that take turns have close numbers.
	reasonOrder = 0
	tagOrder    = 4
)

var (
	classWidths = [1 << classBits]uint8{6, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 32 - lengthShift}
	classStarts = [1 << classBits]uint32{0, 1 << 6, 1 << 7, 1 << 8, 1 << 9, 1 << 10, 1 << 11, 1 << 12, 1 << 13,
		1 << 14, 1 << 15, 1 << 16, 1 << 17, 1 << 18, 0}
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

// packedGroups keeps full groups as streams of bits, in which a run and the idle time after it take about 5 bytes
// and not 12. A copy is a snapshot.
//
// A group opens with its size and its segments' lengths, which is all that a sum needs. A segment's shape is its state,
// whether it has a tag, and whether it has a reason of its own or that of the segment before. Shapes alternate, so one
// is written only if it differs from the last but one. Then come the reasons and the tags.
type packedGroups struct {
	slabs [][]byte
	used  int // of the last slab
	open  groupBuffer
}

// seal packs the open group and empties it. It returns where the group lies.
func (p *packedGroups) seal() (slab, offset uint32) {
	data := p.open.write(bitcode.NewWriter(new(bitcode.Buffer))).Bytes()
	p.open.filled, p.open.tagged = 0, 0
	if len(p.slabs) == 0 || p.used+len(data)+bitcode.Slack > slabSize {
		p.slabs, p.used = append(p.slabs, make([]byte, slabSize)), 0
	}
	slab, offset = uint32(len(p.slabs)-1), uint32(p.used)
	p.used += copy(p.slabs[slab][offset:], data)
	return slab, offset
}

func (b *groupBuffer) write(w bitcode.Writer) bitcode.Writer {
	w = w.Put(uint64(b.filled), 8)
	var earlier, last, lastReason uint32
	reasons := make([]uint64, 0, packedGroupSize) // each as its distance from the one before
	for _, segment := range b.segments[:b.filled] {
		shape, reason := segment&(taggedBit|stateMask), segment&reasonMask>>reasonShift
		if shape&taggedBit != 0 || reason != lastReason {
			shape |= ownReason
			reasons = append(reasons, bitcode.Distance(lastReason, reason))
		}
		if shape != earlier {
			w = w.Put(newShape|uint64(shape)<<classBits, classBits+lengthShift)
		}
		length := segment >> lengthShift
		class := min(max(bits.Len32(length)-int(classWidths[0]), 0), newShape-1)
		w = w.Put(uint64(class)|uint64(length-classStarts[class])<<classBits, classBits+uint(classWidths[class]))
		earlier, last, lastReason = last, shape, reason
	}
	for _, distance := range reasons {
		w = w.PutGolomb(distance, reasonOrder)
	}
	earlier, last = 0, 0
	for _, tag := range b.tags[:b.tagged] { // each counts from the nearer of the two before it, and its lowest bit says which
		w = w.PutGolomb(min(bitcode.Distance(last, tag)<<1, bitcode.Distance(earlier, tag)<<1|1), tagOrder)
		earlier, last = last, tag
	}
	return w
}

// unpack reads a group until its segments last longer than need. It returns how long they last, or Forever if it has
// come to the group's end. It reads the reasons and the tags only if need is Forever.
func (p *packedGroups) unpack(slab, offset uint32, need Time, into *groupBuffer) Time {
	data := p.slabs[slab][offset:]
	segments := into.segments[:data[0]]
	var earlier, last uint32
	var elapsed Time
	at := uint(8)
	for i := range segments {
		if elapsed > need {
			into.filled = i
			return elapsed
		}
		code, shape := bitcode.At(data, at), earlier
		if code&newShape == newShape {
			shape = uint32(code>>classBits) & (1<<lengthShift - 1)
			code >>= classBits + lengthShift
			at += classBits + lengthShift
		}
		class := code & newShape
		width := classWidths[class] % 32
		length := classStarts[class] + uint32(code>>classBits)&(1<<width-1)
		at += classBits + uint(width)
		segments[i] = length<<lengthShift | shape
		elapsed += Time(length)
		earlier, last = last, shape
	}
	into.filled = len(segments)
	if need == Forever {
		into.readReasonsAndTags(data, at)
	}
	return Forever
}

func (b *groupBuffer) readReasonsAndTags(data []byte, at uint) {
	var reason, earlier, last, tagged uint32
	var code uint64
	for i, segment := range b.segments[:b.filled] {
		if segment&ownReason != 0 {
			code, at = bitcode.GolombAt(data, at, reasonOrder)
			reason = bitcode.Moved(reason, code)
		}
		b.segments[i] = segment&^ownReason | reason<<reasonShift
		tagged += segment & taggedBit / taggedBit
	}
	for i := range tagged {
		code, at = bitcode.GolombAt(data, at, tagOrder)
		b.tags[i] = bitcode.Moved([...]uint32{last, earlier}[code&1], code>>1)
		earlier, last = last, b.tags[i]
	}
}
