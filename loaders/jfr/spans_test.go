package jfr

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"fermata/model"
)

func TestMergedSpansAreSortedWithTheOuterFirst(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	spans := make([]model.Interval, 1000)
	for i := range spans {
		from := model.Time(i%100 + random.IntN(3))
		spans[i] = model.Interval{Range: model.Range{From: from, To: from + model.Time(random.IntN(4))}, Ref: int64(i)}
	}
	want := slices.SortedFunc(slices.Values(spans), func(a, b model.Interval) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(b.To, a.To), cmp.Compare(a.Ref, b.Ref))
	})
	if got := appendSorted(nil, spans); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
