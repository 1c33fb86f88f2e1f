package ordered

import (
	"math"
	"math/bits"
	"slices"
)

const maxDigitBits = 12

// sort orders the items stably by time, by radix. The times of a slice differ only in their low bits, so that takes
// two or three passes, however many capabilities there are and however they interleave.
//
// A key holds 32 bits of an item's time above its index. Times that differ by more than that take a second round.
func (b *Batch) sort() {
	earliest, latest := uint64(math.MaxUint64), uint64(0)
	for _, time := range b.times {
		earliest, latest = min(earliest, time), max(latest, time)
	}
	width := bits.Len64(latest - min(earliest, latest))
	b.keys = slices.Grow(b.keys[:0], len(b.times))[:len(b.times)]
	b.spare = slices.Grow(b.spare[:0], len(b.times))[:len(b.times)]
	for i, time := range b.times {
		b.keys[i] = (time-earliest)<<32 | uint64(i)
	}
	b.sortKeys(min(width, 32))
	if width <= 32 {
		return
	}
	for i, key := range b.keys {
		b.keys[i] = (b.times[uint32(key)]-earliest)&^math.MaxUint32 | key&math.MaxUint32
	}
	b.sortKeys(width - 32)
}

// sortKeys sorts by the lowest width bits of each key's upper half.
func (b *Batch) sortKeys(width int) {
	passes := max((width+maxDigitBits-1)/maxDigitBits, 1)
	digitBits := (width + passes - 1) / passes
	mask := uint64(1<<digitBits-1) & (1<<maxDigitBits - 1)
	for shift := 32; shift < 32+width; shift += digitBits {
		var places [1 << maxDigitBits]uint32
		keys, sorted := b.keys, b.spare
		for _, key := range keys {
			places[key>>(shift&63)&mask]++
		}
		var before uint32
		for digit, count := range places[:mask+1] {
			places[digit], before = before, before+count
		}
		for _, key := range keys {
			place := &places[key>>(shift&63)&mask]
			sorted[*place] = key
			*place++
		}
		b.keys, b.spare = sorted, keys
	}
}
