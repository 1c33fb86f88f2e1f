package model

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
