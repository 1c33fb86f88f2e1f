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

// SearchEach sets found[i] to Search(times, targets[i]), for one or more targets that never go back.
func SearchEach(times *Column[Time], targets []Time, found []int) {
	const batch, longestWalk = 64, 32
	low := Search(times, targets[0])
	for from := 0; from < len(targets); from += batch {
		wanted := targets[from:min(from+batch, len(targets))]
		places := found[from:][:len(wanted)]
		high := Gallop(times, low, wanted[len(wanted)-1])
		left := high - low + 1
		for k, t := range wanted {
			for left < batch*longestWalk && low < high && times.At(low) < t {
				low++
			}
			places[k] = low
		}
		if left >= batch*longestWalk {
			bisectInStep(times, wanted, places, left)
		}
		low = high
	}
}

// bisectInStep moves each place to its answer, which is one of so many from it on. A search in a large column mostly
// waits for memory, and in step the searches wait together.
func bisectInStep(times *Column[Time], targets []Time, places []int, left int) {
	for ; left > 1; left -= left / 2 {
		half := left / 2
		for k, t := range targets {
			isEarlier := int((times.At(places[k]+half-1) - t) >> 63) // all ones or none: a branch would wait
			places[k] += half & isEarlier
		}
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
