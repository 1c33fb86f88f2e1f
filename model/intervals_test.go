package model

import (
	"math/rand/v2"
	"slices"
	"sort"
	"testing"
)

// eachList runs a check on lists of awkward sizes, with and without overlaps. Some members have no length.
func eachList(check func(random *rand.Rand, list *Intervals, plain []Interval)) {
	for _, n := range awkwardSizes() {
		for _, overlapping := range []bool{false, true} {
			random := seeded(n)
			var plain []Interval
			for at := Time(0); len(plain) < n; at += Time(random.IntN(3) * random.IntN(20)) {
				member := Interval{Range{at, at + Time(random.IntN(12))}, KindID(random.IntN(2)), int64(len(plain))}
				if !overlapping {
					at = member.To
				} else if random.IntN(50) == 0 {
					member.To += Time(random.IntN(4000))
				}
				plain = append(plain, member)
			}
			check(random, NewIntervals([]Kind{{Name: "a"}, {Name: "b", Failure: "failed"}}, slices.Clone(plain)), plain)
		}
	}
}

func TestIntervalRangesMatchAScan(t *testing.T) {
	eachList(func(random *rand.Rand, list *Intervals, plain []Interval) {
		for range 60 {
			edges := randomEdges(random, list.End())
			r := Range{edges[0], edges[random.IntN(len(edges))]}
			var members []Interval
			var open []int
			var total, covered Time
			longest, reach := -1, r.From
			for i, member := range plain {
				if r.Contains(member.From) {
					members, total = append(members, member), total+member.Length()
					if longest < 0 || member.Length() > plain[longest].Length() {
						longest = i
					}
				}
				if member.From < r.From && r.From < member.To {
					open = append(open, i)
				}
				covered += Range{max(member.From, reach), min(member.To, r.To)}.Length()
				reach = max(reach, member.To)
			}
			var got []Interval
			for _, member := range list.In(r) {
				got = append(got, member)
			}
			i, j := list.Starting(r)
			for what, right := range map[string]bool{
				"In": slices.Equal(got, members), "Sum": list.Sum(i, j) == total, "Longest": list.Longest(i, j) == longest,
				"Open": slices.Equal(slices.Collect(list.Open(r.From)), open), "Covered": list.Covered(r) == covered,
			} {
				if !right {
					t.Fatalf("size %d, overlaps %v: %s is wrong for %v", len(plain), list.Overlaps(), what, r)
				}
			}
		}
	})
}

func TestNextStartsAgreesWithNextStart(t *testing.T) {
	eachList(func(random *rand.Rand, list *Intervals, plain []Interval) {
		edges := randomEdges(random, list.End())
		found := make([]int, len(edges))
		list.NextStarts(edges, found)
		for k, edge := range edges {
			want := sort.Search(len(plain), func(i int) bool { return plain[i].From >= edge })
			if alone := list.NextStart(0, edge); found[k] != want || alone != want {
				t.Fatalf("size %d, at %d: got %d together and %d alone, want %d", len(plain), edge, found[k], alone, want)
			}
		}
	})
}

func TestIntervalColumnsHoldTheLongest(t *testing.T) {
	eachList(func(random *rand.Rand, list *Intervals, plain []Interval) {
		for range 40 {
			edges := randomEdges(random, list.End())
			longest := make([]int, len(edges)-1)
			list.Columns(edges, longest)
			for c, index := range longest {
				column, got, want := Range{edges[c], max(edges[c+1], edges[c]+1)}, Time(-1), Time(-1)
				for i, member := range plain {
					if column.Contains(member.From) || member.Contains(column.From) {
						if want = max(want, member.Length()); i == index {
							got = member.Length()
						}
					}
				}
				if got != want || (index < 0) != (want < 0) {
					t.Fatalf("size %d: the longest in %v is %d, want %d", len(plain), column, got, want)
				}
			}
		}
	})
}

func TestRowsKeepEveryMemberApart(t *testing.T) {
	eachList(func(_ *rand.Rand, list *Intervals, plain []Interval) {
		const limit = 4
		rows, seen := list.Rows(limit), 0
		for number, row := range rows {
			if number >= limit || number < limit-1 && row.Overlaps() {
				t.Fatalf("size %d: row %d is past the limit or has overlaps", len(plain), number)
			}
			for _, member := range row.In(Everything()) {
				if seen++; member != plain[member.Ref] {
					t.Fatalf("size %d: %v changed", len(plain), member)
				}
			}
		}
		if seen != len(plain) {
			t.Fatalf("%d of %d members are in rows", seen, len(plain))
		}
	})
}

func TestANilListIsEmpty(t *testing.T) {
	var list *Intervals
	if i, j := list.Starting(Everything()); i != j || list.Covered(Everything()) != 0 || slices.Collect(list.Open(5)) != nil {
		t.Error("a nil list has members")
	}
}
