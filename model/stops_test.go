package model

import (
	"math/rand/v2"
	"testing"
)

const stopTestLength = 2000

// randomIntervals may overlap one another.
func randomIntervals(random *rand.Rand, name string) *Intervals {
	items := make([]Interval, random.IntN(40))
	for i := range items {
		items[i].From = Time(random.IntN(stopTestLength - 100))
		items[i].To = items[i].From + Time(random.IntN(100))
	}
	return NewIntervals([]Kind{{Name: name}}, items)
}

func covers(list *Intervals, t Time) bool {
	for i := range list.Len() {
		if list.At(i).Contains(t) {
			return true
		}
	}
	return false
}

func TestOverlapsCountOnce(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		pauses, stalls := randomIntervals(random, "pause"), randomIntervals(random, "stall")
		stops := StopsOf(pauses).WithStalls(stalls)
		within := Range{Time(random.IntN(1000)), 1000 + Time(random.IntN(1000))}
		var want StopParts
		var wantLost Time
		for at := range Time(stopTestLength) {
			switch {
			case covers(pauses, at):
				want.GC++
			case covers(stalls, at):
				want.Allocation++
			default:
				continue
			}
			if within.Contains(at) {
				wantLost++
			}
		}
		if got := stops.Parts(Everything()); got != want {
			t.Fatalf("seed %d: got parts %+v, want %+v", seed, got, want)
		}
		if got := stops.Lost(within); got != wantLost {
			t.Fatalf("seed %d: got %d lost in %v, want %d", seed, got, within, wantLost)
		}
		if got := stops.PartsWithin(within).Total(); got != wantLost {
			t.Fatalf("seed %d: the parts within %v add up to %d, want %d", seed, within, got, wantLost)
		}
		if stops.List.Overlaps() {
			t.Fatalf("seed %d: stops overlap", seed)
		}
	}
}

func TestACutStopGoesThroughItsPartsInOrder(t *testing.T) {
	var stops Stops
	stops.Append(100, StopParts{Sync: 50, GC: 20, Other: 10}, stops.List.Intern(Kind{}), 0)
	for within, want := range map[Range]StopParts{
		{0, 130}:   {Sync: 30},
		{140, 175}: {Sync: 10, GC: 20, Other: 5},
		{175, 900}: {Other: 5},
	} {
		if got := stops.PartsWithin(within); got != want {
			t.Errorf("%v: got %+v, want %+v", within, got, want)
		}
	}
}

func TestPacingCountsInTotalsOnly(t *testing.T) {
	var stops Stops
	stops.Append(0, StopParts{GC: 200}, stops.List.Intern(Kind{}), 0)
	stops.AddPacing(Range{0, 1000}, 400)
	stops.AddPacing(Range{1000, 1100}, 5000) // more than there was time for
	for within, want := range map[Range]Time{{0, 200}: 200, {200, 600}: 200, {0, 1000}: 600, {0, 9000}: 700} {
		if got := stops.Lost(within); got != want {
			t.Errorf("%v: got %d lost, want %d", within, got, want)
		}
	}
	if got, want := stops.Parts(Everything()), (StopParts{GC: 200, Allocation: 500}); got != want || stops.Len() != 1 {
		t.Errorf("got %+v in %d stops, want %+v in one", got, stops.Len(), want)
	}
}
