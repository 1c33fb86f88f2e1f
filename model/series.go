package model

import "math"

// Series is a value over time. NaN is a gap, such as the time between two runs. A copy is a snapshot.
type Series struct {
	// Linear joins the samples with straight lines. Otherwise each holds until the next, and the last one for good.
	Linear bool

	times    Column[Time]
	values   Pyramid[float64]
	digested *digested // instead of those two, if it is made by a Digest
}

// Len returns the number of samples.
func (s *Series) Len() int {
	if s.digested != nil {
		return s.digested.length
	}
	return s.times.length
}

// Sample returns sample i.
func (s *Series) Sample(i int) (Time, float64) {
	if s.digested != nil {
		return s.digested.Time(i), s.digested.Value(i)
	}
	return s.times.At(i), s.values.At(i)
}

// search returns the first sample, from one on, whose time is at least t.
func (s *Series) search(from int, t Time) int {
	if s.digested != nil {
		return s.digested.search(from, t)
	}
	return Gallop(&s.times, from, t)
}

// Append adds a sample. One stamped before the last is moved up to it.
func (s *Series) Append(t Time, value float64) {
	if s.times.length > 0 {
		t = max(t, s.times.Last())
	}
	s.times.Append(t)
	s.values.Append(value)
}

// Set is Append for a series of steps: it stores only changes.
func (s *Series) Set(t Time, value float64) {
	if n := s.Len(); n == 0 || s.values.At(n-1) != value {
		s.Append(t, value)
	}
}

// Within returns the indexes, from i up to j, of the samples in r.
func (s *Series) Within(r Range) (i, j int) {
	i = s.search(0, r.From)
	return i, s.search(i, r.To)
}

// Extremes covers the samples from i up to j.
func (s *Series) Extremes(i, j int) Extremes[float64] {
	if s.digested != nil {
		return s.digested.between(i, j)
	}
	return s.values.Extremes(i, j)
}

// At returns the value at t, or NaN.
func (s *Series) At(t Time) float64 { return s.valueBefore(s.search(0, t+1), t) }

// valueBefore returns the value at t, which lies between sample next and the one before it.
func (s *Series) valueBefore(next int, t Time) float64 {
	if next == 0 {
		return math.NaN()
	}
	from, value := s.Sample(next - 1)
	if !s.Linear || t == from {
		return value
	}
	if next == s.Len() {
		return math.NaN()
	}
	to, target := s.Sample(next)
	return value + (target-value)*float64(t-from)/float64(to-from)
}

// Columns fills extremes[c] with the least and greatest value from edges[c] to edges[c+1], so no peak is ever lost.
func (s *Series) Columns(edges []Time, extremes []Extremes[float64]) {
	for from := 0; from < len(extremes); from += columnBatch {
		to := min(from+columnBatch, len(extremes))
		s.someColumns(edges[from:to+1], extremes[from:to])
	}
}

// columnBatch is few enough for the stack, so that a frame leaves the collector little to do.
const columnBatch = 256

func (s *Series) someColumns(edges []Time, extremes []Extremes[float64]) {
	places := make([]int, columnBatch+1)[:len(edges)]
	if s.digested != nil {
		s.digested.searchEach(edges, places)
	} else {
		SearchEach(&s.times, edges, places)
	}
	var atEdges [columnBatch + 1]float64
	for c, edge := range edges { // in a loop of their own, the waits for memory overlap
		atEdges[c] = s.valueBefore(places[c], edge)
	}
	for c := range extremes {
		var e Extremes[float64]
		if places[c] < places[c+1] {
			e = s.Extremes(places[c], places[c+1])
		}
		e.Add(atEdges[c])
		e.Add(atEdges[c+1])
		extremes[c] = e
	}
}

// Stack is several series that are drawn one on top of another. Each layer stores its top edge, the sum of itself and
// the layers below, because the extremes of a sum are not the sum of the extremes. The layers share their times.
type Stack struct {
	times Column[Time]
	tops  []Pyramid[float64]
}

// Append adds a sample of every layer, bottom first. A layer with a NaN has no thickness; all NaN is a gap.
func (s *Stack) Append(t Time, values ...float64) {
	if s.tops == nil {
		s.tops = make([]Pyramid[float64], len(values))
	} else {
		t = max(t, s.times.Last())
	}
	s.times.Append(t)
	top := math.NaN()
	for layer, value := range values {
		if math.IsNaN(top) {
			top = value
		} else if !math.IsNaN(value) {
			top += value
		}
		s.tops[layer].Append(top)
	}
}

// Len returns the number of samples.
func (s *Stack) Len() int { return s.times.length }

// Top returns a snapshot of a layer's top edge, for a Layer of style Stacked.
func (s *Stack) Top(layer int, linear bool) *Series {
	if s.tops == nil {
		return &Series{}
	}
	return &Series{Linear: linear, times: s.times, values: s.tops[layer]}
}
