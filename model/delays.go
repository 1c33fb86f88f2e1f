package model

import (
	"cmp"
	"slices"
)

// Delays sums up the things that a finding speaks of, and keeps the one that took longest.
type Delays[T any] struct {
	Count          int
	Total, Longest Time
	Worst          T
}

// Add takes in one more, with the time that it took.
func (d *Delays[T]) Add(item T, length Time) {
	d.Count++
	d.Total += length
	if d.Count == 1 || length > d.Longest {
		d.Longest, d.Worst = length, item
	}
}

// Union sorts ranges, and makes one of those that overlap.
func Union(ranges []Range) (apart []Range) {
	slices.SortFunc(ranges, func(a, b Range) int { return cmp.Compare(a.From, b.From) })
	for _, r := range ranges {
		last := len(apart) - 1
		if last >= 0 && r.From <= apart[last].To {
			apart[last].To = max(apart[last].To, r.To)
		} else {
			apart = append(apart, r)
		}
	}
	return apart
}
