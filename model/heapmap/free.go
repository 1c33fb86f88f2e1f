package heapmap

import "math/bits"

const wordsPerBlock = 32

// freeTiles holds a bit for each free tile. It sums up each block of words, so that finding the longest run after a
// change reads the blocks that changed and one summary for each of the rest.
type freeTiles struct{ blocks []freeBlock }

type freeBlock struct {
	freeRuns
	stale bool
	words *[wordsPerBlock]uint64
}

// freeRuns describes a stretch of tiles by its free ones: all of them, and those in a row at either end and anywhere.
type freeRuns struct{ tiles, free, leading, trailing, longest int }

// join extends r by the stretch that follows it.
func (r *freeRuns) join(next *freeRuns) {
	r.longest = max(r.longest, next.longest, r.trailing+next.leading)
	if r.free == r.tiles {
		r.leading += next.leading
	}
	if next.free < next.tiles {
		r.trailing = 0
	}
	r.tiles += next.tiles
	r.free += next.free
	r.trailing += next.trailing
}

func runsOfWord(word uint64) freeRuns {
	runs := freeRuns{64, bits.OnesCount64(word), bits.TrailingZeros64(^word), bits.LeadingZeros64(^word), 0}
	for word != 0 {
		word >>= bits.TrailingZeros64(word)
		ones := bits.TrailingZeros64(^word)
		word, runs.longest = word>>ones, max(runs.longest, ones)
	}
	return runs
}

func (f *freeTiles) set(tile int, free bool) {
	index, bit := tile/64/wordsPerBlock, uint64(1)<<(tile%64)
	for len(f.blocks) <= index {
		f.blocks = append(f.blocks, freeBlock{stale: true, words: new([wordsPerBlock]uint64)})
	}
	block := &f.blocks[index]
	if word := &block.words[tile/64%wordsPerBlock]; *word&bit != 0 != free {
		*word, block.stale = *word^bit, true
	}
}

func (f *freeTiles) runs() (all freeRuns) {
	for i := range f.blocks {
		block := &f.blocks[i]
		if block.stale {
			block.freeRuns, block.stale = freeRuns{}, false
			for _, word := range block.words {
				block.join(new(runsOfWord(word)))
			}
		}
		all.join(&block.freeRuns)
	}
	return all
}
