// Package model holds a trace as compact, indexed summaries that know no file format.
//
// Every container here is append-only and has one writer. Copying one by value gives a snapshot: the writer
// only touches memory past the copied length, so readers need no locks. Raw events stay in the file.
package model

import (
	"fmt"
	"math"
	"strings"
	"time"
)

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

// ParseDuration reads a length of time with its units, as typed (1.5s, 3h20m) or as printed (2 min 05 s).
func ParseDuration(text string) (Time, error) {
	length, err := time.ParseDuration(strings.NewReplacer(" ", "", "min", "m").Replace(text))
	if err != nil {
		return 0, fmt.Errorf("%q is not a time: give a number with a unit, such as 1.5s, 200ms or 3h20m", text)
	}
	if t := Time(length); t >= Forever || t <= -Forever {
		return 0, fmt.Errorf("%q is longer than any trace", text)
	}
	return Time(length), nil
}

// FormatDuration writes a length of time exactly, in a form that ParseDuration reads and any keyboard can type.
func FormatDuration(t Time) string {
	return strings.NewReplacer("µ", "u", "h0m0s", "h", "m0s", "m").Replace(time.Duration(t).String())
}
