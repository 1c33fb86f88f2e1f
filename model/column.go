package model

import (
	"iter"
	"sort"
)

const (
	chunkBits = 12
	chunkSize = 1 << chunkBits
)

// Column is an append-only list that grows in fixed chunks, so nothing large is ever copied.
// The zero value is empty, and a copy is a snapshot.
type Column[T any] struct {
	chunks [][]T
	tail   []T // the filled part of the last chunk
	length int
}

// Len returns the number of items.
func (c *Column[T]) Len() int { return c.length }

// At returns item i.
func (c *Column[T]) At(i int) T { return c.chunks[i>>chunkBits][i&(chunkSize-1)] }

// Last returns the last item of a column that is not empty.
func (c *Column[T]) Last() T { return c.tail[len(c.tail)-1] }

// Append adds an item.
func (c *Column[T]) Append(item T) {
	if len(c.tail) == cap(c.tail) {
		c.grow()
	}
	c.tail = append(c.tail, item)
	c.length++
}

func (c *Column[T]) grow() {
	if c.length >= chunkSize {
		chunk := make([]T, chunkSize)
		c.chunks = append(c.chunks, chunk)
		c.tail = chunk[:0]
		return
	}
	// The first chunk doubles, so that thousands of short columns stay small. Snapshots keep the old table.
	chunk := make([]T, max(4, 2*c.length))
	copy(chunk, c.tail)
	c.chunks, c.tail = [][]T{chunk}, chunk[:c.length]
}

// Stretch returns the items from i up to j or the end of i's chunk, whichever is first. It must not be changed.
func (c *Column[T]) Stretch(i, j int) []T {
	chunk := c.chunks[i>>chunkBits][i&(chunkSize-1):]
	return chunk[:min(len(chunk), j-i)]
}

// Between yields the items from i up to j with their indexes.
func (c *Column[T]) Between(i, j int) iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		for at := i; at < j; {
			for _, item := range c.Stretch(at, j) {
				if !yield(at, item) {
					return
				}
				at++
			}
		}
	}
}

// Search returns the first index in a sorted column whose time is at least t.
func Search(times *Column[Time], t Time) int {
	return sort.Search(times.length, func(i int) bool { return times.At(i) >= t })
}

// SearchEach sets found[i] to Search(times, targets[i]), for targets that never go back. A search in a large column
// mostly waits for memory, so the searches of a batch go in step, and wait together.
func SearchEach(times *Column[Time], targets []Time, found []int) {
	const batch = 32
	low := 0
	for from := 0; from < len(targets); from += batch {
		wanted := targets[from:min(from+batch, len(targets))]
		places := found[from:][:len(wanted)]
		low = Gallop(times, low, wanted[0])
		high := Gallop(times, low, wanted[len(wanted)-1])
		for k := range places {
			places[k] = low
		}
		for left := high - low + 1; left > 1; left -= left / 2 {
			half := left / 2
			for k, t := range wanted {
				isEarlier := int((times.At(places[k]+half-1) - t) >> 63) // all ones or none: a branch would wait
				places[k] += half & isEarlier
			}
		}
		low = high
	}
}

// Gallop is Search for an answer known to be at or after from, and likely to be near it.
func Gallop(times *Column[Time], from int, t Time) int {
	if from >= times.length {
		return times.length
	}
	near := times.Stretch(from, times.length)
	if near[len(near)-1] < t {
		return Search(times, t)
	}
	return from + GallopIn(near, 0, t)
}

// GallopIn returns the first index at or after from whose time is at least t, at a cost that grows with the distance.
func GallopIn(times []Time, from int, t Time) int {
	low, high := from, from
	for step := 1; high < len(times) && times[high] < t; step *= 2 {
		low, high = high+1, high+step
	}
	for high = min(high, len(times)); low < high; {
		if middle := (low + high) / 2; times[middle] < t {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}
