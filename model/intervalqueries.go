package model

import "iter"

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
	group, from, to, sign := i/intervalGroup, i-i%intervalGroup, i, Time(1)
	if i-from > intervalGroup/2 && group+1 < s.sums.Len() { // the next group is nearer
		group, from, to, sign = group+1, i, from+intervalGroup, -1
	}
	var room [intervalGroup]Time
	var between Time
	Unpack(&s.lengths, from, room[:to-from])
	for _, length := range room[:to-from] {
		between += length
	}
	return s.sums.At(group) + sign*between
}

// Longest returns the index of the first of the longest members from i up to j, or -1 if there is none.
func (s *Intervals) Longest(i, j int) int {
	switch {
	case i >= j:
		return -1
	case i+1 == j:
		return i
	}
	first, last := i/intervalGroup, (j-1)/intervalGroup
	if first == last {
		longest, _ := s.longestInGroup(i, j, -1, -1)
		return longest
	}
	// The whole groups go first, since their longest mostly rules out the two ragged ones.
	longest, length := -1, Time(-1)
	if first+1 < last {
		longest, length = s.longestOf(s.greatest.Greatest(first+1, last))
	}
	if earlier, own := s.longestInGroup(i, (first+1)*intervalGroup, -1, length-1); earlier >= 0 {
		longest, length = earlier, own
	}
	longest, _ = s.longestInGroup(last*intervalGroup, j, longest, length)
	return longest
}

func (s *Intervals) longestOf(group int) (index int, length Time) {
	if group == s.greatest.Len() {
		return group*intervalGroup + int(s.last.longestAt), s.last.greatest
	}
	return group*intervalGroup + int(s.longestAt.At(group)), s.greatest.At(group)
}

// longestInGroup returns the longest member from i up to j, which lie in one group, if it beats the longest so far.
func (s *Intervals) longestInGroup(i, j, longest int, toBeat Time) (int, Time) {
	index, greatest := s.longestOf(i / intervalGroup)
	if greatest > toBeat && i <= index && index < j {
		return index, greatest
	}
	for ; i < j && toBeat < greatest; i++ {
		if length := s.LengthAt(i); length > toBeat {
			longest, toBeat = i, length
		}
	}
	return longest, toBeat
}

// NextAsLong returns the first member from i up to j that has at least a length, or j.
func (s *Intervals) NextAsLong(i, j int, length Time) int {
	for ; i < j; i++ {
		if i%intervalGroup == 0 {
			i = intervalGroup * s.greatest.Next(i/intervalGroup, j/intervalGroup, length)
		}
		if i < j && s.LengthAt(i) >= length {
			return i
		}
	}
	return j
}

// LongerThan yields the indexes of the members that belong to r and are longer than a limit.
func (s *Intervals) LongerThan(limit Time, r Range) iter.Seq[int] {
	return func(yield func(int) bool) {
		i, j := s.Starting(r)
		for i < j {
			i = s.NextAsLong(i, j, limit+1)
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
			s.open(s.NextStart(0, t), t, yield)
		}
	}
}

func (s *Intervals) open(before int, t Time, yield func(int) bool) {
	if !s.overlaps {
		if before > 0 && s.StartAt(before-1)+s.LengthAt(before-1) > t {
			yield(before - 1)
		}
		return
	}
	var starts, lengths [intervalGroup]Time
	for group := 0; group*intervalGroup < before; group++ {
		group = s.ends.Next(group, before/intervalGroup, t+1)
		first := group * intervalGroup
		n := min(before-first, intervalGroup)
		Unpack(&s.starts, first, starts[:n])
		Unpack(&s.lengths, first, lengths[:n])
		for k := range n {
			if starts[k]+lengths[k] > t && !yield(first+k) {
				return
			}
		}
	}
}

// Columns fills longest[c] with the index of the longest member that touches the time from edges[c] to edges[c+1],
// or -1. Members are found by their starts, so even one of no length is never missed.
func (s *Intervals) Columns(edges []Time, longest []int) {
	group := Search(&s.firsts, edges[0])
	SearchEach(&s.firsts, edges[1:], longest)
	passed := 0 // members that start before the column
	for c, nextGroup := range longest {
		index, known := s.longestBySummaries(group, nextGroup)
		if !known {
			first := s.NextStart(max(passed, (group-1)*intervalGroup), edges[c])
			passed = s.NextStart(first, edges[c+1])
			index = s.longestTouching(edges[c], first, s.NextStart(passed, edges[c]+1))
		}
		longest[c], group = index, nextGroup
	}
}

// longestBySummaries answers for a wide column, in which the groups from i up to j start, if it need not unpack any.
// That is so when a group that lies wholly inside has a member as long as any in the two that cross its edges.
func (s *Intervals) longestBySummaries(i, j int) (index int, known bool) {
	if i+1 >= j || s.overlaps {
		return -1, false
	}
	index, length := s.longestOf(s.greatest.Greatest(i, j-1))
	_, left := s.longestOf(max(i-1, 0))
	_, right := s.longestOf(j - 1)
	return index, length >= max(left, right)
}

// longestTouching adds the members that are open at an edge to those from first up to next, which start after it.
func (s *Intervals) longestTouching(edge Time, first, next int) int {
	// A later member that is at least as long as the first open one is open too, so the rest need no visit.
	s.open(first, edge, func(i int) bool {
		first = i
		return false
	})
	return s.Longest(first, next)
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
