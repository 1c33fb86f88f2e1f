package model

import (
	"cmp"
	"iter"
	"slices"
)

// Kind is what a set of intervals have in common.
type Kind struct {
	Name    string // "Young", "Gen 1", or a span's name
	Cause   string
	Failure string // such as "evacuation failed"; empty when all went well
	Tone    Tone
	Full    bool // a Full GC, or a collection of the oldest generation
}

// KindID is an index into Intervals.Kinds.
type KindID uint32

// Interval is a pause, a user span, a concurrent phase or the like.
type Interval struct {
	Range
	Kind KindID
	Ref  int64 // the loader's own way back to the details, such as a file offset
}

// Intervals is a list sorted by start. Its members may overlap or have no length. A copy is a snapshot.
//
// An interval belongs to the range in which it starts, so that the counts of adjacent ranges add up. Every 16 members
// share a running total of length and their latest end: totals take a short scan, and long members are found from afar.
type Intervals struct {
	Kinds []Kind
	// PauseColumns, in a list of pauses, is what the format adds to the table of every pause. A row is a pause's index.
	PauseColumns []TableColumn

	starts   Column[Time]
	lengths  Pyramid[Time]
	kinds    Column[KindID]
	refs     Column[int64] // ends with the last that is not zero
	sums     Column[Time]  // total length before each block
	ends     Pyramid[Time] // latest end in each complete block
	failed   Column[Time]  // starts of the members with a Failure
	total    Time
	reach    Time // latest end of all
	blockEnd Time
	overlaps bool
	interned map[Kind]KindID // the writer's alone
}

// NewIntervals sorts the items, in place and stably, and indexes them.
func NewIntervals(kinds []Kind, items []Interval) *Intervals {
	slices.SortStableFunc(items, func(a, b Interval) int { return cmp.Compare(a.From, b.From) })
	s := &Intervals{Kinds: slices.Clip(kinds)}
	for _, item := range items {
		s.Append(item)
	}
	return s
}

// Intern returns the id of a kind, adding it if it is new.
func (s *Intervals) Intern(kind Kind) KindID {
	id, known := s.interned[kind]
	if !known {
		if s.interned == nil {
			s.interned = map[Kind]KindID{}
		}
		id = KindID(len(s.Kinds))
		s.Kinds = append(s.Kinds, kind)
		s.interned[kind] = id
	}
	return id
}

// Append adds an interval. One that starts before the last is moved up to it. Its kind must be in Kinds before the
// list is read, and already now if it has a Failure.
func (s *Intervals) Append(item Interval) {
	n, length := s.Len(), item.Length()
	if n > 0 {
		item.From = max(item.From, s.starts.Last())
		s.overlaps = s.overlaps || item.From < s.reach
	}
	end := item.From + length
	if n%fanOut == 0 {
		s.sums.Append(s.total)
		s.blockEnd = end
	}
	s.starts.Append(item.From)
	s.lengths.Append(length)
	s.kinds.Append(item.Kind)
	if item.Ref != 0 {
		for s.refs.length < n {
			s.refs.Append(0)
		}
		s.refs.Append(item.Ref)
	}
	if int(item.Kind) < len(s.Kinds) && s.Kinds[item.Kind].Failure != "" {
		s.failed.Append(item.From)
	}
	s.total += length
	s.reach = max(s.reach, end)
	s.blockEnd = max(s.blockEnd, end)
	if n%fanOut == fanOut-1 {
		s.ends.Append(s.blockEnd)
	}
}

// Len returns the number of members; a nil list has none.
func (s *Intervals) Len() int {
	if s == nil {
		return 0
	}
	return s.starts.length
}

// At returns member i.
func (s *Intervals) At(i int) Interval {
	from, ref := s.starts.At(i), int64(0)
	if i < s.refs.length {
		ref = s.refs.At(i)
	}
	return Interval{Range{from, from + s.lengths.At(i)}, s.kinds.At(i), ref}
}

// StartAt returns the start of member i.
func (s *Intervals) StartAt(i int) Time { return s.starts.At(i) }

// LengthAt returns the length of member i.
func (s *Intervals) LengthAt(i int) Time { return s.lengths.At(i) }

// KindAt returns the kind of member i.
func (s *Intervals) KindAt(i int) *Kind { return &s.Kinds[s.kinds.At(i)] }

// Stretch returns the members from i up to j or the end of i's chunk, whichever is first, for passes over millions.
// The slices have one length and must not be changed.
func (s *Intervals) Stretch(i, j int) (starts, lengths []Time, kinds []KindID) {
	return s.starts.Stretch(i, j), s.lengths.values.Stretch(i, j), s.kinds.Stretch(i, j)
}

// End is the latest end of any member.
func (s *Intervals) End() Time { return s.reach }

// Overlaps reports whether any two members overlap.
func (s *Intervals) Overlaps() bool { return s.overlaps }

// Failures holds the starts of the members whose kind has a Failure.
func (s *Intervals) Failures() *Column[Time] { return &s.failed }

// Starting returns the indexes, from i up to j, of the members that belong to r.
func (s *Intervals) Starting(r Range) (i, j int) {
	if s.Len() == 0 {
		return 0, 0
	}
	i = Search(&s.starts, r.From)
	return i, Gallop(&s.starts, i, r.To)
}

// Starts holds the members' starts, for searching.
func (s *Intervals) Starts() *Column[Time] { return &s.starts }

// Index returns the first member that lies exactly on r, or -1.
func (s *Intervals) Index(r Range) int {
	for i, member := range s.In(Range{r.From, r.From + 1}) {
		if member.Range == r {
			return i
		}
	}
	return -1
}

// In yields the members that belong to r, with their indexes.
func (s *Intervals) In(r Range) iter.Seq2[int, Interval] {
	return func(yield func(int, Interval) bool) {
		for i, j := s.Starting(r); i < j && yield(i, s.At(i)); i++ {
		}
	}
}

// Sum returns the total length of the members from i up to j.
func (s *Intervals) Sum(i, j int) Time {
	if i >= j {
		return 0
	}
	return s.sumBefore(j) - s.sumBefore(i)
}

func (s *Intervals) sumBefore(i int) Time {
	if i == s.Len() {
		return s.total
	}
	sum := s.sums.At(i / fanOut)
	for _, length := range s.lengths.values.Stretch(i-i%fanOut, i) {
		sum += length
	}
	return sum
}

// Longest returns the index of the longest member from i up to j, or -1 if there is none.
func (s *Intervals) Longest(i, j int) int { return s.lengths.Greatest(i, j) }

// NextAsLong returns the first member from i up to j that has at least a length, or j.
func (s *Intervals) NextAsLong(i, j int, length Time) int {
	if i >= j {
		return j
	}
	return s.lengths.Next(i, j, length)
}

// LongerThan yields the indexes of the members that belong to r and are longer than a limit.
func (s *Intervals) LongerThan(limit Time, r Range) iter.Seq[int] {
	return func(yield func(int) bool) {
		i, j := s.Starting(r)
		for i < j {
			i = s.lengths.Next(i, j, limit+1)
			if i >= j || !yield(i) {
				return
			}
			i++
		}
	}
}

// Open yields the indexes of the members that started before t and end after it.
func (s *Intervals) Open(t Time) iter.Seq[int] {
	return func(yield func(int) bool) {
		if s.Len() > 0 {
			s.open(Search(&s.starts, t), t, yield)
		}
	}
}

func (s *Intervals) open(before int, t Time, yield func(int) bool) {
	i := 0
	if !s.overlaps {
		i = max(before-1, 0)
	}
	for ; i < before; i++ {
		if s.overlaps && i%fanOut == 0 {
			i = fanOut * s.ends.Next(i/fanOut, before/fanOut, t+1)
			if i >= before {
				return
			}
		}
		if s.starts.At(i)+s.lengths.At(i) > t && !yield(i) {
			return
		}
	}
}

// Columns fills longest[c] with the index of the longest member that touches the time from edges[c] to edges[c+1],
// or -1. Members are found by their starts, so even one of no length is never missed.
func (s *Intervals) Columns(edges []Time, longest []int) {
	first := Search(&s.starts, edges[0])
	SearchEach(&s.starts, edges[1:], longest)
	for c, next := range longest {
		// A later member that is at least as long as the first open one is open too, so the rest need no visit.
		from := first
		s.open(first, edges[c], func(i int) bool {
			from = i
			return false
		})
		first = next
		if edges[c+1] == edges[c] {
			next = Gallop(&s.starts, first, edges[c]+1)
		}
		longest[c] = s.Longest(from, next)
	}
}

// Covered returns how much of r lies inside at least one member.
func (s *Intervals) Covered(r Range) Time {
	if s.Len() == 0 || r.Length() == 0 {
		return 0
	}
	reach := r.From
	for i := range s.Open(r.From) {
		reach = max(reach, s.At(i).To)
	}
	covered := min(reach, r.To) - r.From
	i, j := s.Starting(r)
	if !s.overlaps && i < j {
		return covered + s.Sum(i, j) - max(s.At(j-1).To-r.To, 0)
	}
	for ; i < j; i++ {
		member := s.At(i)
		covered += Range{max(member.From, reach), min(member.To, r.To)}.Length()
		reach = max(reach, member.To)
	}
	return covered
}

// Rows deals the members into rows in which none overlap, each to the first row with room, so that nested members
// lie below their parents. The last of the limit rows takes all that is left. Kinds and refs are kept.
func (s *Intervals) Rows(limit int) []*Intervals {
	if !s.overlaps {
		return []*Intervals{s}
	}
	var rows []*Intervals
	for _, member := range s.In(Range{-Forever, Forever}) {
		row := slices.IndexFunc(rows, func(row *Intervals) bool { return row.reach <= member.From })
		if row < 0 {
			if len(rows) < limit {
				rows = append(rows, &Intervals{Kinds: s.Kinds})
			}
			row = len(rows) - 1
		}
		rows[row].Append(member)
	}
	return rows
}
