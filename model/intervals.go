package model

import (
	"cmp"
	"iter"
	"slices"
	"sync"
)

// Kind is what a set of intervals have in common.
type Kind struct {
	Name    string // "Young", "Gen 1", or a span's name
	Cause   string
	Failure string // such as "evacuation failed"; empty when all went well
	Tone    Tone
	Full    bool // a Full GC, or a collection of the oldest generation
	NoPause bool // of a stop: it holds no pause, as with a thread dump or a wait for memory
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
// An interval belongs to the range in which it starts, so that the counts of adjacent ranges add up. Members are packed
// into about five bytes each. Every group of 128 has a summary, so a query unpacks only the groups at its two ends.
type Intervals struct {
	Kinds []Kind
	// PauseColumns, in a list of pauses, is what the format adds to the table of every pause. A row is a pause's index.
	PauseColumns []TableColumn

	starts, lengths, kinds Packed
	refs                   Packed // ends with the last that is not zero

	firsts    Column[Time]  // the start of each group
	sums      Column[Time]  // the total length before each group
	greatest  Pyramid[Time] // the greatest length in each complete group
	longestAt Column[uint8] // the place in the group of the first member that has it
	ends      Pyramid[Time] // the latest end in each complete group
	last      groupSummary
	memo      *sync.Map

	used     Column[KindID] // the kinds that have members
	isUsed   []uint64       // a bit for each kind; the writer's alone
	failed   Column[Time]   // starts of the members with a Failure
	total    Time
	latest   Time // start
	reach    Time // latest end of all
	overlaps bool
	interned map[Kind]KindID // the writer's alone
}

const intervalGroup = 128

// groupSummary is that of the group that is being filled.
type groupSummary struct {
	greatest, end Time
	longestAt     uint8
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
	n, length := s.starts.Len(), item.Length()
	if n > 0 {
		item.From = max(item.From, s.latest)
		s.overlaps = s.overlaps || item.From < s.reach
	}
	end := item.From + length
	place := uint8(uint(n) % intervalGroup)
	if place == 0 {
		s.firsts.Append(item.From)
		s.sums.Append(s.total)
		s.last = groupSummary{greatest: length, end: end}
	}
	s.starts.Append(int64(item.From))
	s.lengths.Append(int64(length))
	s.kinds.Append(int64(item.Kind))
	s.use(item.Kind)
	if item.Ref != 0 {
		for s.refs.Len() < n {
			s.refs.Append(0)
		}
		s.refs.Append(item.Ref)
	}
	if int(item.Kind) < len(s.Kinds) && s.Kinds[item.Kind].Failure != "" {
		s.failed.Append(item.From)
	}
	s.total += length
	s.latest = item.From
	s.reach = max(s.reach, end)
	s.last.end = max(s.last.end, end)
	if length > s.last.greatest {
		s.last.greatest, s.last.longestAt = length, place
	}
	if place == intervalGroup-1 {
		s.closeGroup()
	}
}

func (s *Intervals) use(kind KindID) {
	word, bit := int(kind/64), uint64(1)<<(kind%64)
	for word >= len(s.isUsed) {
		s.isUsed = append(s.isUsed, 0)
	}
	if s.isUsed[word]&bit == 0 {
		s.isUsed[word] |= bit
		s.used.Append(kind)
	}
}

// UsedKinds holds the kinds that have members. Lists may share Kinds, so that can have more.
func (s *Intervals) UsedKinds() *Column[KindID] { return &s.used }

func (s *Intervals) closeGroup() {
	s.greatest.Append(s.last.greatest)
	s.longestAt.Append(s.last.longestAt)
	s.ends.Append(s.last.end)
	if s.memo == nil {
		s.memo = new(sync.Map)
	}
}

// Memo is where package analysis keeps what it has worked out about stretches of a long list. Members never change,
// so all snapshots share it.
func (s *Intervals) Memo() *sync.Map { return s.memo }

// Len returns the number of members; a nil list has none.
func (s *Intervals) Len() int {
	if s == nil {
		return 0
	}
	return s.starts.Len()
}

// At returns member i.
func (s *Intervals) At(i int) Interval {
	from, ref := s.StartAt(i), int64(0)
	if i < s.refs.Len() {
		ref = s.refs.At(i)
	}
	return Interval{Range{from, from + s.LengthAt(i)}, KindID(s.kinds.At(i)), ref}
}

// StartAt returns the start of member i.
func (s *Intervals) StartAt(i int) Time { return Time(s.starts.At(i)) }

// LengthAt returns the length of member i.
func (s *Intervals) LengthAt(i int) Time { return Time(s.lengths.At(i)) }

// KindAt returns the kind of member i.
func (s *Intervals) KindAt(i int) *Kind { return &s.Kinds[s.kinds.At(i)] }

// Stretch returns the members from i up to j or the end of i's group, whichever is first, for passes over millions.
// The slices have one length. It is inlined, so they cost no allocation unless the caller lets them escape.
func (s *Intervals) Stretch(i, j int) (starts, lengths []Time, kinds []KindID) {
	return s.unpack(new(unpackedGroup), i, j)
}

type unpackedGroup struct {
	starts, lengths [intervalGroup]Time
	kinds           [intervalGroup]KindID
}

func (s *Intervals) unpack(room *unpackedGroup, i, j int) (starts, lengths []Time, kinds []KindID) {
	n := min(j-i, intervalGroup-i%intervalGroup)
	Unpack(&s.starts, i, room.starts[:n])
	Unpack(&s.lengths, i, room.lengths[:n])
	Unpack(&s.kinds, i, room.kinds[:n])
	return room.starts[:n], room.lengths[:n], room.kinds[:n]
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
	i = s.NextStart(0, r.From)
	return i, s.NextStart(i, r.To)
}

// NextStart returns the first member, from one on, that starts at t or later. The nearer that is, the less it costs.
func (s *Intervals) NextStart(from int, t Time) int {
	if from >= s.Len() || s.StartAt(from) >= t {
		return from
	}
	group := Gallop(&s.firsts, from/intervalGroup+1, t) - 1
	return s.starts.search(max(from, group*intervalGroup), min((group+1)*intervalGroup, s.Len()), int64(t))
}

// NextStarts sets found[i] to NextStart(0, targets[i]), for targets that never go back. Like SearchEach, it takes a
// batch of searches in step.
func (s *Intervals) NextStarts(targets []Time, found []int) {
	const batch = 32
	SearchEach(&s.firsts, targets, found)
	for from := 0; from < len(targets) && s.Len() > 0; from += batch {
		wanted := targets[from:min(from+batch, len(targets))]
		places := found[from:][:len(wanted)]
		for k, group := range places {
			places[k] = max((group-1)*intervalGroup+1, 0) // the first of the group before is known to be earlier
		}
		for step := intervalGroup / 2; step > 0; step /= 2 {
			for k, t := range wanted {
				next := min(places[k]+step, s.Len())
				isEarlier := int((s.StartAt(next-1) - t) >> 63)
				places[k] += (next - places[k]) & isEarlier
			}
		}
	}
}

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
