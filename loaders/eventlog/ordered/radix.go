package ordered

import (
	"math"
	"math/bits"
	"slices"
)

type key struct {
	time uint64
	item uint32
}

const maxDigitBits = 12

// sortKeys sorts stably by time, by radix. The times of a slice differ only in their low bits, so that takes two or
// three passes, however many capabilities there are and however they interleave. It returns both buffers, sorted first.
func sortKeys(keys, spare []key) (sorted, free []key) {
	earliest, latest := uint64(math.MaxUint64), uint64(0)
	for _, k := range keys {
		earliest, latest = min(earliest, k.time), max(latest, k.time)
	}
	if earliest >= latest {
		return keys, spare
	}
	width := bits.Len64(latest - earliest)
	passes := (width + maxDigitBits - 1) / maxDigitBits
	digitBits := (width + passes - 1) / passes
	mask := uint64(1<<digitBits-1) & (1<<maxDigitBits - 1)
	spare = slices.Grow(spare[:0], len(keys))[:len(keys)]
	for shift := 0; shift < width; shift += digitBits {
		var places [1 << maxDigitBits]uint32
		for _, k := range keys {
			places[(k.time-earliest)>>(shift&63)&mask]++
		}
		var before uint32
		for digit, count := range places[:mask+1] {
			places[digit], before = before, before+count
		}
		for _, k := range keys {
			place := &places[(k.time-earliest)>>(shift&63)&mask]
			spare[*place] = k
			*place++
		}
		keys, spare = spare, keys
	}
	return keys, spare
}
