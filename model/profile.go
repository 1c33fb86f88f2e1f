package model

import (
	"context"
	"iter"
	"sort"
)

// CPUProfile is the ID of the profile of running time.
const CPUProfile = "cpu"

// Profile charges something to call stacks, such as running time, waiting time or allocated bytes.
type Profile struct {
	ID      string // by which a user picks it: "cpu", "allocation"
	Measure string // what a weight is, in lower case: "time", "bytes allocated"
	Unit    Unit   // of a weight
	Samples *Lazy[*StackSamples]
	// Totals, if set, sums the samples in r from an index, by StackID. The stacks are those of the trace's Threads.
	Totals func(ctx context.Context, r Range) ([]SampleTotal, error)
	// ThreadWeights, if set, sums them by thread in the same way.
	ThreadWeights func(ctx context.Context, r Range) (map[ThreadID]int64, error)
}

// SampleTotal is the number of some samples, and their weight.
type SampleTotal struct{ Count, Weight int64 }

// Add takes in more samples.
func (t *SampleTotal) Add(more SampleTotal) {
	t.Count += more.Count
	t.Weight += more.Weight
}

// Sample charges a weight to a stack.
type Sample struct {
	Time   Time
	Thread ThreadID // zero if it is not known
	Weight int64
	Stack  StackID
	Class  TargetID // of the object, in a profile of memory
}

// StackSamples is the content of a profile. A copy is a snapshot.
type StackSamples struct {
	Column[Sample] // in order of time
	Stacks         *Stacks
	Classes        []Target // by Sample.Class; nil if no sample has one
	Period         int64    // the weight of every sample, if they are taken at a fixed interval
	Lasting        bool     // a weight is a length of time, from the sample's time on
}

// In yields the samples in r. Of one that lasts, it yields the part in r.
func (s *StackSamples) In(r Range) iter.Seq[Sample] {
	search := func(t Time) int {
		return sort.Search(s.Len(), func(i int) bool { return s.At(i).Time >= t })
	}
	first := 0
	if !s.Lasting {
		first = search(r.From)
	}
	return func(yield func(Sample) bool) {
		for _, sample := range s.Between(first, search(r.To)) {
			if s.Lasting {
				part := Range{sample.Time, sample.Time + Time(sample.Weight)}.Clip(r)
				if part.Length() == 0 {
					continue
				}
				sample.Time, sample.Weight = part.From, int64(part.Length())
			}
			if !yield(sample) {
				return
			}
		}
	}
}
