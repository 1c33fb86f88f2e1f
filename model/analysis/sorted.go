package analysis

import (
	"iter"
	"math/bits"
	"slices"
	"sync"

	"fermata/model"
)

// sortedChunkSize is how many members of a list are sorted together, which takes about a millisecond.
const sortedChunkSize = 1 << 16

// sortedChunk is sorted when it is first asked for. Its members never change, so all snapshots share it.
type sortedChunk struct {
	once sync.Once
	runs []SortedRun
}

// SortedRun is the lengths of some members of one kind, in rising order.
type SortedRun struct {
	Kind    model.KindID
	Longest uint32     // the index of the first of its longest members
	Total   model.Time // nested spans can add up to more than a Time holds, so it stops at Forever
	Mean    float64    // which is right even then
	Squares float64    // the sum of the squared distances from the mean

	lengths      *model.Packed // of the whole chunk
	first, count int32
}

// Len returns the number of lengths, which is at least one.
func (r *SortedRun) Len() int { return int(r.count) }

// At returns length i.
func (r *SortedRun) At(i int) model.Time { return model.Time(r.lengths.At(int(r.first) + i)) }

// Max returns the last length.
func (r *SortedRun) Max() model.Time { return r.At(r.Len() - 1) }

// Sorted yields the lengths of the members that start in r, as one run for each kind in each chunk of the list.
// Whole chunks are sorted once and kept, in about a byte a member, so only the two ends of a range are visited again.
func Sorted(list *model.Intervals, r model.Range) iter.Seq[*SortedRun] {
	return func(yield func(*SortedRun) bool) {
		i, j := list.Starting(r)
		var sorter chunkSorter
		for from := i; from < j; {
			to := min(from-from%sortedChunkSize+sortedChunkSize, j)
			chunk := &sortedChunk{}
			if to-from == sortedChunkSize {
				kept, _ := list.Memo().LoadOrStore(from, chunk)
				chunk = kept.(*sortedChunk)
			}
			chunk.once.Do(func() { chunk.runs = sorter.sort(list, from, to) })
			for k := range chunk.runs {
				if !yield(&chunk.runs[k]) {
					return
				}
			}
			from = to
		}
	}
}

// chunkSorter is the room in which chunks are sorted.
type chunkSorter struct {
	lengths, ofKind []model.Time
	keys            []int64 // a member's kind, above its place in the chunk
	scratch         []model.Time
	keyScratch      []int64
}

func (c *chunkSorter) sort(list *model.Intervals, from, to int) []SortedRun {
	const placeBits = 16
	c.lengths = slices.Grow(c.lengths[:0], to-from)
	c.keys = slices.Grow(c.keys[:0], to-from)
	for len(c.keys) < to-from {
		_, lengths, kinds := list.Stretch(from+len(c.keys), to)
		c.lengths = append(c.lengths, lengths...)
		for _, kind := range kinds {
			c.keys = append(c.keys, int64(kind)<<placeBits|int64(len(c.keys)))
		}
	}
	radixSort(c.keys, &c.keyScratch, placeBits)

	kinds := 1
	for k, key := range c.keys[1:] {
		if key>>placeBits != c.keys[k]>>placeBits {
			kinds++
		}
	}
	runs := make([]SortedRun, 0, kinds)
	packed := new(model.Packed)
	for keys := c.keys; len(keys) > 0; {
		kind := keys[0] >> placeBits
		run := SortedRun{Kind: model.KindID(kind), lengths: packed, first: int32(packed.Len())}
		ofKind, longest := c.ofKind[:0], model.Time(-1)
		for ; len(keys) > 0 && keys[0]>>placeBits == kind; keys = keys[1:] {
			place := int(uint16(keys[0]))
			ofKind = append(ofKind, c.lengths[place])
			if c.lengths[place] > longest {
				longest = c.lengths[place]
				run.Longest = uint32(from + place)
			}
		}
		radixSort(ofKind, &c.scratch, 0)
		run.fill(ofKind)
		runs = append(runs, run)
		c.ofKind = ofKind
	}
	return runs
}

func (r *SortedRun) fill(sorted []model.Time) {
	var total model.Time
	var sum, squares float64
	for _, length := range sorted {
		r.lengths.Append(int64(length))
		total = min(total+length, model.Forever)
		sum += float64(length)
	}
	mean := sum / float64(len(sorted))
	for _, length := range sorted {
		squares += (float64(length) - mean) * (float64(length) - mean)
	}
	r.count = int32(len(sorted))
	r.Total = total
	r.Mean = mean
	r.Squares = squares
}

// radixSort sorts values that are not negative. Those that are equal but for their lowest bits must be in order already.
func radixSort[T ~int64](values []T, scratch *[]T, lowestBits int) {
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
		digit := func(value T) T { return (value - least) >> (shift & 63) & (1<<digitBits - 1) }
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
