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
