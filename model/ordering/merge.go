// Package ordering puts things in order: it merges lists and ranges, finds percentiles, pairs starts with stops, and
// numbers and compares names.
package ordering

import (
	"iter"
	"math"

	"fermata/model"
)

// MergeHead is the next item of one of several sorted lists.
type MergeHead struct {
	Time model.Time
	List int
}

func (h MergeHead) before(other MergeHead) bool {
	return h.Time < other.Time || h.Time == other.Time && h.List < other.List
}

// Merge tells which of several sorted lists has the earliest item. Ties go to the list with the lower number.
//
// It is a binary heap. It does not use container/heap, whose calls through an interface double the cost of an event.
type Merge struct{ heads []MergeHead }

// NewMerge takes over the first item of each list that is not empty.
func NewMerge(heads []MergeHead) *Merge {
	m := &Merge{heads}
	for i := len(heads)/2 - 1; i >= 0; i-- {
		m.siftDown(i)
	}
	return m
}

// Len returns the number of lists that still have items.
func (m *Merge) Len() int { return len(m.heads) }

// First returns the list whose turn it is. Items come in bursts, so the turn lasts for all its items up to and
// including limit. The caller ends it with Advance or Remove.
func (m *Merge) First() (list int, limit model.Time) {
	list, limit = m.heads[0].List, math.MaxInt64
	for _, other := range m.heads[1:min(len(m.heads), 3)] {
		if other.List < list {
			other.Time--
		}
		limit = min(limit, other.Time)
	}
	return list, limit
}

// Advance gives the time of the first list's next item.
func (m *Merge) Advance(next model.Time) {
	m.heads[0].Time = next
	m.siftDown(0)
}

// Remove says that the first list has no more items.
func (m *Merge) Remove() {
	last := len(m.heads) - 1
	m.heads[0] = m.heads[last]
	m.heads = m.heads[:last]
	m.siftDown(0)
}

func (m *Merge) siftDown(i int) {
	heads := m.heads
	for child := 2*i + 1; child < len(heads); child = 2*i + 1 {
		if child+1 < len(heads) && heads[child+1].before(heads[child]) {
			child++
		}
		if !heads[child].before(heads[i]) {
			return
		}
		heads[i], heads[child] = heads[child], heads[i]
		i = child
	}
}

// InOrder merges sorted lists of the given lengths, yielding each item's list and index.
// It asks for the time of each item once, and only after yielding the one before it in its list.
func InOrder(lengths []int, timeOf func(list, at int) model.Time) iter.Seq2[int, int] {
	return func(yield func(list, at int) bool) {
		var heads []MergeHead
		for list, length := range lengths {
			if length > 0 {
				heads = append(heads, MergeHead{timeOf(list, 0), list})
			}
		}
		taken := make([]int, len(lengths))
		for merge := NewMerge(heads); merge.Len() > 0; {
			list, limit := merge.First()
			for at := taken[list]; ; {
				if !yield(list, at) {
					return
				}
				at++
				if at == lengths[list] {
					merge.Remove()
					break
				}
				if next := timeOf(list, at); next > limit {
					taken[list] = at
					merge.Advance(next)
					break
				}
			}
		}
	}
}
