package bands

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"fermata/model"
)

func TestHeapProfilesAgreeWithAPlainScan(t *testing.T) {
	const censuses, count = 40, 9
	random := rand.New(rand.NewPCG(1, 2))
	var plain [count][censuses]float64
	var builder HeapProfileBuilder
	bands := make([]HeapBand, count)
	for _, census := range random.Perm(censuses) {
		builder.BeginCensus(model.Time(census))
		for range 8 {
			band, bytes := random.IntN(count), 1+random.Uint64N(1000)
			builder.Add(band, bytes)
			plain[band][census] += float64(bytes)
			bands[band].Module = strconv.Itoa(band % 2)
		}
	}
	h := builder.Snapshot("", bands, nil)
	for range 500 {
		band, i := random.IntN(count), random.IntN(censuses)
		j := i + 1 + random.IntN(censuses-i)
		var sum float64
		for _, size := range plain[band][i:j] {
			sum += size
		}
		peak, at := h.Sizes[band].Peak(i, j)
		got := [...]float64{h.Sizes[band].Sum(i, j), peak, plain[band][at]}
		if want := [...]float64{sum, slices.Max(plain[band][i:j]), peak}; got != want {
			t.Fatalf("band %d from %d to %d: got %v, want %v", band, i, j, got, want)
		}
	}
	grouped, err := Grouped(t.Context(), model.Ready(h), ByModule)
	if err != nil {
		t.Fatal(err)
	}
	for census := range censuses {
		want := plain[1][census] + plain[3][census] + plain[5][census] + plain[7][census]
		if got := grouped.Sizes[1].At(census); got != want {
			t.Errorf("the odd bands in census %d: got %v, want %v", census, got, want)
		}
	}
}

func TestOnlyACollapseAtTheEndIsTheExit(t *testing.T) {
	level := slices.Repeat([]float64{800}, 100)
	for _, c := range []struct {
		totals []float64
		want   int
	}{
		{[]float64{1, 2, 3, 4}, 4},
		{[]float64{1, 50, 100, 2}, 3},
		{[]float64{10, 20, 30, 40, 100, 70, 30}, 5},
		{[]float64{100, 1}, 2},
		{slices.Concat(level, []float64{193, 212, 257, 251, 1, 1}), 100},
		{slices.Concat(level, slices.Repeat([]float64{10}, 50)), 150},
	} {
		if got := (&HeapProfile{Totals: c.totals}).BeforeExit(); got != c.want {
			t.Errorf("%v: got %d, want %d", c.totals, got, c.want)
		}
	}
}

func TestABandsPeakAgreesWithAScan(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	var band BandSizes
	sizes := make([]float64, 700)
	for census := range sizes {
		for range random.IntN(3) {
			bytes := 1 + random.IntN(40)
			band.add(census, uint64(bytes))
			sizes[census] += float64(bytes)
		}
	}
	for range 2000 {
		i := random.IntN(len(sizes))
		j := i + 1 + random.IntN(len(sizes)-i)
		want := slices.Max(sizes[i:j])
		wantAt := i + slices.Index(sizes[i:j], want)
		if got, at := band.Peak(i, j); got != want || at != wantAt {
			t.Fatalf("from %d to %d: got %v at %d, want %v at %d", i, j, got, at, want, wantAt)
		}
	}
}
