package model

import (
	"math"
	"testing"
)

type sample struct {
	at    Time
	value float64
}

// plainValue is the value at t, from the first n samples and the one after them.
func plainValue(samples []sample, n int, t Time, linear bool) float64 {
	switch {
	case n == 0:
		return math.NaN()
	case !linear || samples[n-1].at == t:
		return samples[n-1].value
	case n == len(samples):
		return math.NaN()
	}
	a, b := samples[n-1], samples[n]
	return a.value + (b.value-a.value)*float64(t-a.at)/float64(b.at-a.at)
}

func TestSeriesMatchesAScan(t *testing.T) {
	for _, n := range awkwardSizes() {
		for variant := range 4 {
			linear, digested := variant%2 == 0, variant >= 2
			random, series := seeded(n), &Series{Linear: linear}
			var samples plainSamples
			var digest Digest
			for at := Time(5); len(samples) < n; at += Time(random.IntN(20)) {
				value := random.NormFloat64()
				if random.IntN(30) == 0 || len(samples)/100 == 7 {
					value = math.NaN()
				}
				series.Append(at, value)
				digest.Append(at, value)
				samples = append(samples, sample{at, value})
			}
			if digested {
				series = digest.Series(samples, linear)
			}
			before := func(t Time) (count int) {
				for count < n && samples[count].at < t {
					count++
				}
				return count
			}
			for range 30 {
				edges := randomEdges(random, Time(10*n))
				columns := make([]Extremes[float64], len(edges)-1)
				series.Columns(edges, columns)
				for c, got := range columns {
					from, to := edges[c], edges[c+1]
					if got, want := series.At(from),
						plainValue(samples, before(from+1), from, linear); plainExtremes(got) != plainExtremes(want) {
						t.Fatalf("size %d: At(%d) = %v, want %v", n, from, got, want)
					}
					values := []float64{plainValue(samples, before(from), from, linear), plainValue(samples, before(to), to, linear)}
					for _, s := range samples[before(from):before(to)] {
						values = append(values, s.value)
					}
					if want := plainExtremes(values...); got != want {
						t.Fatalf("size %d: from %d to %d has %v, want %v", n, from, to, got, want)
					}
				}
			}
		}
	}
}

func TestSetStoresOnlyChangesAndTimeNeverGoesBack(t *testing.T) {
	var series Series
	for _, s := range []sample{{10, 1}, {20, 1}, {30, 2}, {25, 3}} {
		series.Set(s.at, s.value)
	}
	if at, value := series.Sample(2); series.Len() != 3 || at != 30 || value != 3 {
		t.Errorf("%d samples, the last %v at %d; want 3, the last 3 at 30", series.Len(), value, at)
	}
}

func TestStackSumsItsLayers(t *testing.T) {
	var stack Stack
	nan := math.NaN()
	stack.Append(0, 1, 2, 4)
	stack.Append(10, 1, nan, 4)
	stack.Append(20, nan, nan, nan)
	middle, top := stack.Top(1, false), stack.Top(2, false)
	if middle.At(0) != 3 || top.At(0) != 7 || middle.At(10) != 1 || top.At(10) != 5 || !math.IsNaN(top.At(20)) {
		t.Errorf("tops are %v, %v, %v; want 7, 5 and NaN", top.At(0), top.At(10), top.At(20))
	}
}

type plainSamples []sample

func (p plainSamples) Time(i int) Time     { return p[i].at }
func (p plainSamples) Value(i int) float64 { return p[i].value }
