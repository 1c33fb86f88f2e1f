package analysis

import (
	"cmp"
	"math"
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
	for at := range model.Time(70 * table.RankedAtOnce) {
		name := strconv.Itoa(random.IntN([]int{3, 3 * table.RankedAtOnce}[at%2]))
		kind := list.Intern(model.Kind{Name: name, Full: random.IntN(2) == 0})
		length := random.Int64N(500) + int64(seed)*int64(at)
		list.Append(model.Interval{Range: span(at, at+model.Time(length)), Kind: kind})
	}
	return list
}

func plainStats(lengths []model.Time) Stats {
	slices.Sort(lengths)
	n := len(lengths)
	rank := func(percent float64) model.Time { return lengths[int(math.Ceil(percent*float64(n)/100-1e-9))-1] }
	s := Stats{Count: n, Min: lengths[0], Max: lengths[n-1]}
	s.P50, s.P75, s.P90, s.P95, s.P99, s.P999 = rank(50), rank(75), rank(90), rank(95), rank(99), rank(99.9)
	for _, length := range lengths {
		s.Total += length
	}
	mean, squares := float64(s.Total)/float64(n), 0.0
	for _, length := range lengths {
		squares += (float64(length) - mean) * (float64(length) - mean)
	}
	s.Mean = model.Time(math.Round(mean))
	s.Deviation = model.Time(math.Round(math.Sqrt(squares / float64(max(n-1, 1)))))
	return s
}

// roundedAlike lets a mean or a deviation that lies on a half be rounded either way.
func roundedAlike(got Stats, want *Stats) {
	if max(got.Mean-want.Mean, want.Mean-got.Mean, got.Deviation-want.Deviation, want.Deviation-got.Deviation) <= 1 {
		want.Mean, want.Deviation = got.Mean, got.Deviation
	}
}

func TestGroupsMatchAScan(t *testing.T) {
	for seed := range uint64(2) {
		list, r := crowdedList(seed), span(1000, 69*table.RankedAtOnce)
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
			want := plainStats(byName[groups.Name(row)])
			delete(byName, groups.Name(row))
			got := *groups.Stats(row)
			want.Full, want.Longest = got.Full, got.Longest
			roundedAlike(got, &want)
			if got != want || list.LengthAt(got.Longest) != want.Max {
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
