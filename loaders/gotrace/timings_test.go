package gotrace

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"fermata/model"
)

func TestTimingsAgreeWithAPlainScan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var list timings
	var plain []timing
	const count = 5*timingsInBlock + 100
	for i := range count {
		end := model.Time(10 * (i + 1))
		length := model.Time(random.IntN(10))
		if random.IntN(1000) == 0 {
			length = model.Time(random.IntN(int(end)))
		}
		item := timing{model.Range{From: end - length, To: end}, random.Uint32N(4), model.ThreadID(i)}
		list.append(item)
		plain = append(plain, item)
	}
	for range 200 {
		r := model.Range{From: model.Time(random.IntN(10 * count)), To: model.Time(random.IntN(11 * count))}
		want := map[uint32]model.SpanTotal{}
		for _, item := range plain {
			if total := want[item.key]; r.Contains(item.From) {
				total.Add(item.total())
				want[item.key] = total
			}
		}
		if got := list.totals(r); !maps.Equal(got, want) {
			t.Fatalf("in %v: got %v, want %v", r, got, want)
		}
	}
	var got []timing
	if err := list.inOrder(t.Context(), func(item timing) { got = append(got, item) }); err != nil {
		t.Fatal(err)
	}
	sorted := slices.IsSortedFunc(got, func(a, b timing) int { return cmp.Compare(a.From, b.From) })
	slices.SortFunc(got, func(a, b timing) int { return cmp.Compare(a.To, b.To) })
	if !sorted || !slices.Equal(got, plain) {
		t.Errorf("got %d timings, sorted: %v; want the %d that were added, sorted", len(got), sorted, count)
	}
}
