package model

import (
	"cmp"
	"math"
	"slices"
)

// StopParts divides time that the runtime took from the program by what it went on.
type StopParts struct {
	GC         Time `json:"gc_ns"`         // the collector's own pauses
	Sync       Time `json:"sync_ns"`       // waiting for every thread to stop
	Other      Time `json:"other_ns"`      // other work with the program stopped: a heap census, a thread dump
	Allocation Time `json:"allocation_ns"` // threads held back until there is memory: stalls and pacing
}

// Total adds up the parts.
func (p StopParts) Total() Time { return p.GC + p.Sync + p.Other + p.Allocation }

// Plus adds two sets of parts.
func (p StopParts) Plus(more StopParts) StopParts {
	return StopParts{p.GC + more.GC, p.Sync + more.Sync, p.Other + more.Other, p.Allocation + more.Allocation}
}

// NamedPart is one part of a stop, with the words that people see for it.
type NamedPart struct {
	Name string
	Time Time
}

// Named lists the parts in the order in which a stop goes through them.
func (p StopParts) Named() [4]NamedPart {
	return [...]NamedPart{{"sync", p.Sync}, {"GC", p.GC}, {"other work", p.Other}, {"waiting for memory", p.Allocation}}
}

// Largest returns the part that took the most time.
func (p StopParts) Largest() NamedPart {
	named := p.Named()
	return slices.MaxFunc(named[:], func(a, b NamedPart) int { return cmp.Compare(a.Time, b.Time) })
}

func (p StopParts) minus(less StopParts) StopParts {
	return StopParts{p.GC - less.GC, p.Sync - less.Sync, p.Other - less.Other, p.Allocation - less.Allocation}
}

// last returns the parts of the end of a stop.
func (p StopParts) last(length Time) StopParts {
	for _, part := range []*Time{&p.Allocation, &p.Other, &p.GC, &p.Sync} {
		*part = min(*part, length)
		length -= *part
	}
	return p
}

// Stops lists the stretches in which the runtime held the program back. A pause is what the collector says that it
// took; a stop is what the program suffered, and holds its pauses. A copy is a snapshot.
//
// No two stops overlap. A stop has the kind of its longest pause, or a kind of its own if it holds none.
type Stops struct {
	// List is for reading. Stops are added by Append.
	List Intervals

	totals Column[StopParts] // up to and including each stop; empty if every stop is a bare pause
	pacing Intervals         // the stretches that pacing was reported for
	paced  Column[Time]      // total pacing up to and including each report
}

// Stop is one member of Stops.
type Stop struct {
	Range
	Kind  *Kind
	Parts StopParts
}

// At returns stop i.
func (s *Stops) At(i int) Stop { return Stop{s.List.At(i).Range, s.List.KindAt(i), s.PartsAt(i)} }

// StopsOf makes the stops of a trace that only knows its pauses. Pauses that overlap become one stop.
func StopsOf(pauses *Intervals) *Stops {
	stops := &Stops{List: *pauses}
	if pauses.Overlaps() {
		return stops.merged(&Intervals{})
	}
	return stops
}

// Append adds a stop that lasts as long as its parts together. Its kind must be in List.Kinds. One that would start
// before the last has ended is moved up to that end, since a log's rounded stamps are less exact than its lengths.
func (s *Stops) Append(from Time, parts StopParts, kind KindID, ref int64) {
	from = max(from, s.List.End())
	s.totals.Append(s.partsBefore(s.Len()).Plus(parts))
	s.List.Append(Interval{Range{from, from + parts.Total()}, kind, ref})
}

// AddPacing notes that the program was held back for a total time at unknown moments of r. Reports come in order,
// after the stops that they span. A thread cannot be paced while it is stopped, so the two never add up to more than r.
func (s *Stops) AddPacing(r Range, paced Time) {
	r.From = max(r.From, s.pacing.End())
	paced = min(paced, r.Length()-s.List.Covered(r))
	if paced <= 0 {
		return
	}
	s.paced.Append(s.pacedBefore(s.pacing.Len()) + paced)
	s.pacing.Append(Interval{Range: r, Kind: s.pacing.Intern(Kind{})})
}

// Len returns the number of stops; a nil list has none.
func (s *Stops) Len() int {
	if s == nil {
		return 0
	}
	return s.List.Len()
}

// BeyondPauses reports whether the program lost any time that its pauses do not tell.
func (s *Stops) BeyondPauses() bool {
	all := s.partsBefore(s.Len())
	return all.GC < all.Total() || s.pacing.Len() > 0
}

// PartsAt returns the parts of stop i.
func (s *Stops) PartsAt(i int) StopParts { return s.partsBefore(i + 1).minus(s.partsBefore(i)) }

// Parts adds up the stops that start in r, and the pacing that falls in r.
func (s *Stops) Parts(r Range) StopParts {
	i, j := s.List.Starting(r)
	parts := s.partsBefore(j).minus(s.partsBefore(i))
	parts.Allocation += s.Pacing(r)
	return parts
}

// PartsWithin divides up Lost(r). A stop that an end of r cuts is taken to go through its parts in their order.
func (s *Stops) PartsWithin(r Range) StopParts {
	parts := s.partsUpTo(r.To).minus(s.partsUpTo(r.From))
	parts.Allocation += s.Pacing(r)
	return parts
}

func (s *Stops) partsUpTo(t Time) StopParts {
	started := s.List.NextStart(0, t)
	parts := s.partsBefore(started)
	if started == 0 {
		return parts
	}
	later := s.List.At(started-1).To - t
	if later <= 0 {
		return parts
	}
	return parts.minus(s.PartsAt(started - 1).last(later))
}

func (s *Stops) partsBefore(i int) StopParts {
	switch {
	case i == 0:
		return StopParts{}
	case s.totals.Len() == 0:
		return StopParts{GC: s.List.Sum(0, i)}
	}
	return s.totals.At(i - 1)
}

// Lost returns how much of r the program was held back for.
func (s *Stops) Lost(r Range) Time { return max(s.LostBefore(r.To)-s.LostBefore(r.From), 0) }

// LostBefore returns the time lost from the start of the trace up to t.
func (s *Stops) LostBefore(t Time) Time { return s.partsUpTo(t).Total() + s.pacedUpTo(t) }

// PacingReports holds the stretches for which pacing was reported.
func (s *Stops) PacingReports() *Intervals { return &s.pacing }

// Pacing returns the pacing in r. It has no position, so each report is spread evenly over its time outside stops.
func (s *Stops) Pacing(r Range) Time {
	if s.pacing.Len() == 0 || r.Length() == 0 {
		return 0
	}
	return s.pacedUpTo(r.To) - s.pacedUpTo(r.From)
}

func (s *Stops) pacedUpTo(t Time) Time {
	_, started := s.pacing.Starting(Range{-Forever, t})
	if started == 0 || s.pacing.At(started-1).To <= t {
		return s.pacedBefore(started)
	}
	report := s.pacing.At(started - 1).Range
	passed := Range{report.From, t}
	share := float64(passed.Length()-s.List.Covered(passed)) / float64(max(report.Length()-s.List.Covered(report), 1))
	before := s.pacedBefore(started - 1)
	return before + Time(math.Round(share*float64(s.pacedBefore(started)-before)))
}

func (s *Stops) pacedBefore(report int) Time {
	if report == 0 {
		return 0
	}
	return s.paced.At(report - 1)
}
