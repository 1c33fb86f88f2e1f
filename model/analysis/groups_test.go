package analysis

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"fermata/model"
	"fermata/model/table"
)

// crowdedList has more names than are ranked at once. Some names belong to several kinds, and many lengths are equal.
func crowdedList(seed uint64) *model.Intervals {
	random := rand.New(rand.NewPCG(seed, 0))
	list := &model.Intervals{}
	for at := range model.Time(12 * table.RankedAtOnce) {
		name := strconv.Itoa(random.IntN([]int{3, 3 * table.RankedAtOnce}[at%2]))
		kind := list.Intern(model.Kind{Name: name, Full: random.IntN(2) == 0})
		length := random.Int64N(500) + int64(seed)*int64(at)
		list.Append(model.Interval{Range: span(at, at+model.Time(length)), Kind: kind})
	}
	return list
}

func TestGroupsMatchAScan(t *testing.T) {
	for seed := range uint64(2) {
		list, r := crowdedList(seed), span(1000, 11*table.RankedAtOnce)
		byName := map[string][]model.Time{}
		for i, member := range list.In(r) {
			name := list.KindAt(i).Name
			byName[name] = append(byName[name], member.Length())
		}
		groups := MeasureGroups(list, r, ByName)
		if groups.Len != len(byName) {
			t.Fatalf("got %d groups, want %d", groups.Len, len(byName))
		}
		for row := range groups.Len {
			want := Stats{Longest: groups.Longest(row)}
			want.describe(byName[groups.Name(row)])
			delete(byName, groups.Name(row))
			if got := *groups.Stats(row); got != want || list.LengthAt(got.Longest) != want.Max {
				t.Fatalf("row %d: got %+v, want %+v", row, got, want)
			}
			if row > 0 && groups.Total(row) > groups.Total(row-1) {
				t.Fatalf("row %d has a total of %v, after %v", row, groups.Total(row), groups.Total(row-1))
			}
		}
	}
}

func TestLongestFirstMatchesSorting(t *testing.T) {
	for seed, test := range []func(model.Interval) bool{nil, func(m model.Interval) bool { return m.From%3 == 0 }} {
		list, r := crowdedList(uint64(seed)), span(1000, 11*table.RankedAtOnce)
		var want []int
		for i, member := range list.In(r) {
			if test == nil || test(member) {
				want = append(want, i)
			}
		}
		slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(list.LengthAt(b), list.LengthAt(a)) })
		count, index := longestFirst(list, r, test)
		if count != len(want) {
			t.Fatalf("got %d members, want %d", count, len(want))
		}
		for row := range count {
			if index(row) != want[row] {
				t.Fatalf("row %d: got member %d, want %d", row, index(row), want[row])
			}
		}
	}
}
