package rules

import (
	"iter"
	"sort"

	"fermata/model"
	"fermata/model/profile"
	"fermata/model/sched"
)

// The IDs of tracks that findings lead to.
const (
	CyclesTrack = "concurrent"
	HeapTrack   = "heap"
)

// The states of a P's lane.
const (
	Running model.State = iota + 1
	Collecting
	Assisting
	Spare // the collector uses time that nothing else wants
)

// Facts is what the rules go by. A copy is a snapshot.
type Facts struct {
	Marking  model.Intervals     // the concurrent phase of each finished cycle
	Cycles   model.Column[Cycle] // one for each of Marking
	Live     model.Series
	MaxProcs model.Series
	Assists  Periods
	Delays   Periods // of short jobs that waited long for a P, from their wake-up to their next wait

	// These are set in a snapshot.
	Trace      *model.Trace
	Lanes      []*model.Lane // by P; the tag of a segment is its goroutine's thread
	Allocated  func(model.Range) float64
	SpansEnded func(model.Range) int
	Caller     func(model.StackID) model.Frame
}

// Cycle is a finished collection. Sizes are in bytes.
type Cycle struct {
	End       model.Time
	Live      float64 // what it marked
	Goal      float64 // that it set for the next
	Allocated float64 // since the start of the trace
	Floating  float64 // allocated while it marked, all of which counts as live
	Trigger   model.StackID
	Explicit  bool // the program asked for it
}

// ProcsAt returns GOMAXPROCS.
func (f *Facts) ProcsAt(at model.Time) int {
	if procs := f.MaxProcs.At(at); procs > 0 {
		return int(procs)
	}
	return len(f.Lanes)
}

// Periods is a list in order of their ends.
type Periods struct {
	model.Column[sched.Period]
	longest model.Time
}

// Add appends one.
func (p *Periods) Add(period sched.Period) {
	p.Append(period)
	p.longest = max(p.longest, period.Length())
}

// In yields those that start in r.
func (p *Periods) In(r model.Range) iter.Seq[sched.Period] {
	first := sort.Search(p.Len(), func(i int) bool { return p.At(i).To >= r.From })
	end := sort.Search(p.Len(), func(i int) bool { return p.At(i).To-p.longest >= r.To })
	return func(yield func(sched.Period) bool) {
		for _, period := range p.Between(first, end) {
			if r.Contains(period.From) && !yield(period) {
				return
			}
		}
	}
}

// Total adds up those that start in r.
func (p *Periods) Total(r model.Range) (total model.Time) {
	for period := range p.In(r) {
		total += period.Length()
	}
	return total
}

// ByCaller sums periods by the function that they were in, and puts the longest first.
func (f *Facts) ByCaller(periods iter.Seq[sched.Period]) []profile.Charge {
	byStack := make([]model.SpanTotal, f.Trace.Threads.Stacks.Len())
	for period := range periods {
		byStack[period.Stack].Add(model.SpanTotal{Count: 1, Total: period.Length(), Max: period.Length()})
	}
	var callers profile.Callers
	for stack, total := range byStack {
		if total.Count > 0 {
			callers.AddTimes(f.Caller(model.StackID(stack)), total)
		}
	}
	return callers.ByMethod()
}
