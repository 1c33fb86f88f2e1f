package model

import "sort"

// ProfileFeature is the Feature of the Hint that says how to record a Profile.
const ProfileFeature = "Flame graph"

// CPUProfile is the ID of the profile of running time.
const CPUProfile = "cpu"

// Profile charges something to call stacks, such as running time, waiting time or allocated bytes.
type Profile struct {
	ID      string // by which a user picks it: "cpu", "allocation"
	Measure string // what a weight is, in lower case: "time", "bytes allocated"
	Unit    Unit   // of a weight
	Samples *Lazy[*StackSamples]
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
}

// StackTotal sums the samples of one stack.
type StackTotal struct{ Count, Weight int64 }

// ByStack sums the samples in r. The result is indexed by StackID.
func (s *StackSamples) ByStack(r Range) []StackTotal {
	search := func(t Time) int {
		return sort.Search(s.Len(), func(i int) bool { return s.At(i).Time >= t })
	}
	totals := make([]StackTotal, s.Stacks.Len())
	for _, sample := range s.Between(search(r.From), search(r.To)) {
		totals[sample.Stack].Count++
		totals[sample.Stack].Weight += sample.Weight
	}
	return totals
}
