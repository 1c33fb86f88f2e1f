package analysis

import (
	"iter"
	"math/bits"
	"slices"
	"sync"

	"fermata/model"
)

const (
	// sortedChunkSize is how many members of a list are sorted together, which takes about a millisecond.
	sortedChunkSize = 1 << placeBits
	placeBits       = 16
	// shortRun is the most lengths that are visited one by one. Every member may have a kind, and so a run, of its own.
	shortRun = 8
)

// sortedChunk is sorted when it is first asked for. Its members never change, so all snapshots share it.
type sortedChunk struct {
	once    sync.Once
	from    int // the index of its first member
	heads   []runHead
	lengths model.Packed      // run by run
	sums    map[int32]runSums // of the runs that are not short, by their first lengths
}

// runHead is all that is kept of a short run besides its lengths.
type runHead struct {
	kind    model.KindID
	first   uint16 // in the chunk's lengths
	longest uint16 // among the chunk's members
}

type runSums struct {
	total   model.Time // nested spans can add up to more than a Time holds, so it stops at Forever
	mean    float64    // which is right even then
	squares float64    // the sum of the squared distances from the mean
}

// SortedRun is the lengths of some members of one kind, in rising order.
type SortedRun struct {
	Kind    model.KindID
	Longest uint32 // the index of the first of its longest members

	chunk        *sortedChunk
	first, count int32
}

func (c *sortedChunk) run(number int) SortedRun {
	head, end := c.heads[number], int32(c.lengths.Len())
	if number+1 < len(c.heads) {
		end = int32(c.heads[number+1].first)
	}
	first := int32(head.first)
	return SortedRun{head.kind, uint32(c.from) + uint32(head.longest), c, first, end - first}
}

// Len returns the number of lengths, which is at least one.
func (r SortedRun) Len() int { return int(r.count) }

// At returns length i.
func (r SortedRun) At(i int) model.Time { return model.Time(r.chunk.lengths.At(int(r.first) + i)) }

// Max returns the last length.
func (r SortedRun) Max() model.Time { return r.At(r.Len() - 1) }

// Total returns the sum of the lengths, or Forever if that is less.
func (r SortedRun) Total() model.Time { return r.sums().total }

func (r SortedRun) sums() runSums {
	if r.count > shortRun {
		return r.chunk.sums[r.first]
	}
	var room [shortRun]model.Time
	lengths := room[:r.count]
	for i := range lengths {
		lengths[i] = r.At(i)
	}
	return sumUp(lengths)
}

func sumUp[T ~int64](lengths []T) (sums runSums) {
	for _, length := range lengths {
		sums.total = min(sums.total+model.Time(length), model.Forever)
		sums.mean += float64(length)
	}
	sums.mean /= float64(len(lengths))
	for _, length := range lengths {
		distance := float64(length) - sums.mean
		sums.squares += distance * distance
	}
	return sums
}

// Sorted yields the lengths of the members that start in r, as one run for each kind in each chunk of the list.
// Whole chunks are sorted once and kept, in about a byte a member, so only the two ends of a range are visited again.
func Sorted(list *model.Intervals, r model.Range) iter.Seq[SortedRun] {
	return func(yield func(SortedRun) bool) {
		for _, chunk := range sortedChunks(list, r) {
			for number := range chunk.heads {
				if !yield(chunk.run(number)) {
					return
				}
			}
		}
	}
}

func sortedChunks(list *model.Intervals, r model.Range) (chunks []*sortedChunk) {
	var sorter chunkSorter
	for from, end := list.Starting(r); from < end; {
		to := min(from-from%sortedChunkSize+sortedChunkSize, end)
		chunk := &sortedChunk{from: from}
		if to-from == sortedChunkSize {
			kept, _ := list.Memo().LoadOrStore(from, chunk)
			chunk = kept.(*sortedChunk)
		}
		chunk.once.Do(func() { sorter.sort(chunk, list, to) })
		chunks = append(chunks, chunk)
		from = to
	}
	return chunks
}

// chunkSorter is the room in which chunks are sorted.
type chunkSorter struct {
	lengths []model.Time
	keys    []int64 // a member's kind, above its place in the chunk; then its length
	scratch []int64
}

func (c *chunkSorter) sort(chunk *sortedChunk, list *model.Intervals, to int) {
	from := chunk.from
	c.lengths = slices.Grow(c.lengths[:0], to-from)
	c.keys = slices.Grow(c.keys[:0], to-from)
	for len(c.keys) < to-from {
		_, lengths, kinds := list.Stretch(from+len(c.keys), to)
		c.lengths = append(c.lengths, lengths...)
		for _, kind := range kinds {
			c.keys = append(c.keys, int64(kind)<<placeBits|int64(len(c.keys)))
		}
	}
	radixSort(c.keys, &c.scratch, placeBits)

	kinds := 1
	for k, key := range c.keys[1:] {
		if key>>placeBits != c.keys[k]>>placeBits {
			kinds++
		}
	}
	chunk.heads = make([]runHead, 0, kinds)
	chunk.sums = map[int32]runSums{}
	for keys := c.keys; len(keys) > 0; {
		kind := keys[0] >> placeBits
		head := runHead{kind: model.KindID(kind), first: uint16(chunk.lengths.Len())}
		count, longest := 0, model.Time(-1)
		for ; count < len(keys) && keys[count]>>placeBits == kind; count++ {
			place := uint16(keys[count])
			keys[count] = int64(c.lengths[place])
			if c.lengths[place] > longest {
				longest = c.lengths[place]
				head.longest = place
			}
		}
		radixSort(keys[:count], &c.scratch, 0)
		chunk.add(head, keys[:count])
		keys = keys[count:]
	}
}

func (c *sortedChunk) add(head runHead, sorted []int64) {
	c.heads = append(c.heads, head)
	for _, length := range sorted {
		c.lengths.Append(length)
	}
	if len(sorted) > shortRun {
		c.sums[int32(head.first)] = sumUp(sorted)
	}
}

// radixSort sorts values that are not negative. Those that are equal but for their lowest bits must be in order already.
func radixSort(values []int64, scratch *[]int64, lowestBits int) {
	const digitBits = 11
	if len(values) < 256 {
		slices.Sort(values)
		return
	}
	least, most := values[0], values[0]
	for _, value := range values {
		least = min(least, value)
		most = max(most, value)
	}
	least = least >> lowestBits << lowestBits
	*scratch = slices.Grow((*scratch)[:0], len(values))
	from, to := values, (*scratch)[:len(values)]
	for shift := lowestBits; shift < bits.Len64(uint64(most-least)); shift += digitBits {
		digit := func(value int64) int64 { return (value - least) >> (shift & 63) & (1<<digitBits - 1) }
		var places [1 << digitBits]int32
		for _, value := range from {
			places[digit(value)]++
		}
		var passed int32
		for d, count := range places {
			places[d] = passed
			passed += count
		}
		for _, value := range from {
			to[places[digit(value)]] = value
			places[digit(value)]++
		}
		from, to = to, from
	}
	copy(values, from)
}
