package ordering

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"fermata/model"
)

func TestInOrderMatchesAStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		lists := make([][]model.Time, random.IntN(9))
		var lengths []int
		var got, want [][2]int
		for list := range lists {
			for at := range random.IntN(12) {
				lists[list] = append(lists[list], model.Time(random.IntN(20)))
				want = append(want, [2]int{list, at})
			}
			slices.Sort(lists[list])
			lengths = append(lengths, len(lists[list]))
		}
		slices.SortStableFunc(want, func(a, b [2]int) int { return cmp.Compare(lists[a[0]][a[1]], lists[b[0]][b[1]]) })
		for list, at := range InOrder(lengths, func(list, at int) model.Time { return lists[list][at] }) {
			got = append(got, [2]int{list, at})
		}
		if !slices.Equal(got, want) {
			t.Fatalf("merging %v: got %v, want %v", lists, got, want)
		}
	}
}
