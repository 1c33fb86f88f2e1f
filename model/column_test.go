package model

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"sync"
	"testing"
)

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 1)) }

// awkwardSizes lie on both sides of every boundary of a block, a level and a chunk.
func awkwardSizes() []int {
	return []int{0, 1, 2, 15, 16, 17, 33, 255, 256, 257, chunkSize - 1, chunkSize, chunkSize + 1, 3*chunkSize + 5}
}

// randomStretch favours short stretches as much as long ones.
func randomStretch(random *rand.Rand, n int) (i, j int) {
	i = random.IntN(n + 1)
	return i, min(i+random.IntN(1+n>>random.IntN(12)), n)
}

// randomEdges are the edges of columns, some of them narrower than a nanosecond.
func randomEdges(random *rand.Rand, end Time) []Time {
	edges := []Time{Time(random.Int64N(int64(end)+20)) - 10}
	widest := 2 + int64(end)>>random.IntN(24)/8
	for range 12 {
		edges = append(edges, edges[len(edges)-1]+Time(random.Int64N(widest)))
	}
	return edges
}

func TestColumnMatchesASlice(t *testing.T) {
	for _, n := range awkwardSizes() {
		random := seeded(n)
		var column Column[Time]
		var plain []Time
		for at := Time(0); len(plain) < n; at += Time(random.IntN(3)) {
			column.Append(at)
			plain = append(plain, at)
		}
		if column.Len() != n || n > 0 && column.Last() != plain[n-1] {
			t.Fatalf("size %d: wrong length or last item", n)
		}
		for range 100 {
			i, j := randomStretch(random, n)
			var got []Time
			for at, item := range column.Between(i, j) {
				if item != column.At(at) {
					t.Fatalf("size %d: Between and At differ at %d", n, at)
				}
				got = append(got, item)
			}
			if !slices.Equal(got, plain[i:j]) {
				t.Fatalf("size %d: Between(%d, %d) differs", n, i, j)
			}
			target := Time(random.IntN(n+5) - 2)
			want := sort.Search(n, func(k int) bool { return plain[k] >= target })
			if Search(&column, target) != want || Gallop(&column, random.IntN(want+1), target) != want {
				t.Fatalf("size %d: searching for %d does not give %d", n, target, want)
			}
		}
	}
}

func TestSnapshotsIgnoreLaterWrites(t *testing.T) {
	var lane Lane
	var series Series
	list := Intervals{Kinds: []Kind{{}}}
	var readers sync.WaitGroup
	for n := 1; n <= 3*chunkSize; n++ {
		lane.Append(Time(10*n), Phase{State: 1, Tag: uint32(n)})
		series.Append(Time(10*n), float64(n))
		list.Append(Interval{Range: Range{Time(10 * n), Time(10*n + 3)}})
		if n%97 != 0 && n > 40 {
			continue
		}
		lane, series, list := lane, series, list
		readers.Go(func() {
			last, _ := lane.At(Time(10*n - 1))
			if lane.Totals(Everything())[0] != Time(10*n) || last.Tag != uint32(n) ||
				series.Extremes(0, series.Len()).Max != float64(n) || list.Covered(Everything()) != Time(3*n) {
				t.Errorf("the snapshot of %d items changed", n)
			}
		})
	}
	readers.Wait()
}

func plainExtremes(values ...float64) Extremes[float64] {
	values = slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	if len(values) == 0 {
		return Extremes[float64]{}
	}
	return Extremes[float64]{slices.Min(values), slices.Max(values), true}
}

func TestPyramidMatchesAScan(t *testing.T) {
	for _, n := range append(awkwardSizes(), 70_000) {
		random := seeded(n)
		var pyramid Pyramid[float64]
		plain := make([]float64, n)
		for i := range plain {
			if plain[i] = random.NormFloat64(); i/300%7 == 3 || random.IntN(20) == 0 {
				plain[i] = math.NaN()
			}
			pyramid.Append(plain[i])
		}
		for range 300 {
			i, j := randomStretch(random, n)
			if got, want := pyramid.Extremes(i, j), plainExtremes(plain[i:j]...); got != want {
				t.Fatalf("size %d: Extremes(%d, %d) = %v, want %v", n, i, j, got, want)
			}
			floor, want := 5*random.Float64(), i
			for want < j && (math.IsNaN(plain[want]) || plain[want] < floor) {
				want++
			}
			if got := pyramid.Next(i, j, floor); got != want {
				t.Fatalf("size %d: Next(%d, %d, %v) = %d, want %d", n, i, j, floor, got, want)
			}
		}
	}
}
