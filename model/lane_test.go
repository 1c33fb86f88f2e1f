package model

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomLane(random *rand.Rand, n int) (*Lane, []Segment) {
	lane := NewLane(Time(random.IntN(1000)))
	var segments []Segment
	packedFrom := random.IntN(n + 1)
	for len(segments) < n {
		if len(segments) == packedFrom {
			lane.Pack()
		}
		length := 1 + Time(random.Int64N(1<<random.IntN(16)))
		if random.IntN(200) == 0 {
			length = []Time{longSpan - 1, longSpan, longSpan + 1, Second}[random.IntN(4)]
		}
		end := lane.Extent().To
		phase := Phase{State(random.IntN(BusyStates + 1)), uint8(random.IntN(MaxReason + 1)), random.Uint32() * uint32(random.IntN(2))}
		if len(segments) >= 2 && random.IntN(2) == 0 { // as a packed group expects
			phase = segments[len(segments)-2].Phase
			phase.Reason = segments[len(segments)-1].Reason
		}
		lane.Append(end, Phase{State: 1}) // of no length, so not kept
		lane.Append(end+length, phase)
		segments = append(segments, Segment{Range{end, end + length}, phase})
	}
	return &lane, segments
}

func plainTotals(segments []Segment, r Range) (totals Totals) {
	for _, segment := range segments {
		if segment.State > 0 {
			totals[segment.State-1] += segment.Clip(r).Length()
		}
	}
	return totals
}

func TestLaneSumsMatchAScan(t *testing.T) {
	for _, n := range awkwardSizes() {
		random := seeded(n)
		lane, segments := randomLane(random, n)
		for range 40 {
			edges := randomEdges(random, lane.Extent().To)
			whole := Range{edges[0], edges[len(edges)-1]}
			if got, want := lane.Totals(whole), plainTotals(segments, whole); got != want {
				t.Fatalf("size %d: Totals(%v) = %v, want %v", n, whole, got, want)
			}
			shares := make([]Shares, len(edges)-1)
			lane.Columns(edges, shares)
			for c, got := range shares {
				column := Range{edges[c], max(edges[c+1], edges[c]+1)}
				for s, total := range plainTotals(segments, column) {
					if want := float64(total) / float64(column.Length()); math.Abs(float64(got[s])-want) > 1e-6*want {
						t.Fatalf("size %d: state %d has %v of %v, want %v", n, s+1, got[s], column, want)
					}
				}
			}
		}
	}
}

func TestLaneGivesBackItsSpans(t *testing.T) {
	for _, n := range awkwardSizes() {
		lane, segments := randomLane(seeded(n), n)
		if !slices.Equal(slices.Collect(lane.Segments(-5)), segments) || lane.Len() != n {
			t.Fatalf("size %d: the segments differ", n)
		}
		for _, want := range segments {
			for _, at := range []Time{want.From, want.To - 1} {
				if got, found := lane.At(at); !found || got != want {
					t.Fatalf("size %d: At(%d) = %v, want %v", n, at, got, want)
				}
			}
		}
		for _, outside := range []Time{lane.Extent().From - 1, lane.Extent().To} {
			if _, found := lane.At(outside); found {
				t.Errorf("size %d: a segment at %d, outside the lane", n, outside)
			}
		}
	}
}
