// Package model holds a trace as compact, indexed summaries that know no file format.
//
// Every container here is append-only and has one writer. Copying one by value gives a snapshot: the writer
// only touches memory past the copied length, so readers need no locks. Raw events stay in the file.
package model

import "math"

// Time is an instant on a trace's axis, or a length of time, in nanoseconds. The axis starts at zero.
type Time int64

// Units of Time.
const (
	Microsecond Time = 1000
	Millisecond      = 1000 * Microsecond
	Second           = 1000 * Millisecond
	Minute           = 60 * Second
	Hour             = 60 * Minute
)

// Forever lies past every instant of a trace (73 years), with room to add and subtract without overflow.
// Loaders treat later stamps as damage.
const Forever Time = math.MaxInt64 / 4

// Seconds converts t for use in rates.
func (t Time) Seconds() float64 { return float64(t) / float64(Second) }

// Range is the half-open interval [From, To).
type Range struct{ From, To Time }

// Everything is the range that stands for "no selection". Unlike a trace's extent, it holds the last instant too.
func Everything() Range { return Range{0, Forever} }

// Length is never negative.
func (r Range) Length() Time { return max(r.To-r.From, 0) }

// Contains reports whether t lies in r.
func (r Range) Contains(t Time) bool { return r.From <= t && t < r.To }

// Clip returns the part of r inside bounds, which may be empty.
func (r Range) Clip(bounds Range) Range {
	from := min(max(r.From, bounds.From), bounds.To)
	return Range{from, max(min(r.To, bounds.To), from)}
}

// Shift moves r later by offset.
func (r Range) Shift(offset Time) Range { return Range{r.From + offset, r.To + offset} }
