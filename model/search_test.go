package model

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSearchEachAndGreatestAgreeWithScans(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for range 60 {
		var times Column[Time]
		var pyramid Pyramid[Time]
		var starts, values []Time
		variety := 1 << random.IntN(20)
		for at := range random.IntN(1 << random.IntN(16)) {
			starts, values = append(starts, Time(at/3*2)), append(values, Time(random.IntN(variety)))
			times.Append(starts[at])
			pyramid.Append(values[at])
		}
		targets, found := make([]Time, 100), make([]int, 100)
		for i := range targets {
			targets[i] = Time(random.IntN(len(starts)+4) - 2)
		}
		slices.Sort(targets)
		SearchEach(&times, targets, found)
		for k, target := range targets {
			if want, _ := slices.BinarySearch(starts, target); found[k] != want {
				t.Fatalf("searching %d times for %d: got %d, want %d", len(starts), target, found[k], want)
			}
			i, j, want := random.IntN(found[k]+1), found[k], -1
			if i < j {
				want = i + slices.Index(values[i:j], slices.Max(values[i:j]))
			}
			if got := pyramid.Greatest(i, j); got != want {
				t.Fatalf("the greatest from %d to %d: got %d, want %d", i, j, got, want)
			}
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
