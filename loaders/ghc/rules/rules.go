// Package rules holds the findings that are particular to GHC: its collector, its heap, sparks and parallelism.
// It reads a process through the Process interface, and knows nothing of eventlogs.
package rules

import (
	"context"
	"iter"

	"fermata/loaders/ghc/heapprofile"
	"fermata/loaders/ghc/sparks"
	"fermata/model"
	"fermata/model/sched"
)

// MostCaps bounds the capabilities of a process for the rules that go through all of them many times.
const MostCaps = 1024

// Process is what the rules read of one process, beyond what model.Process tells.
type Process interface {
	Runtime() Runtime
	Capabilities() []Capability
	// MutatorUsage sums the capabilities but leaves out the stops, during which one can look idle though it has work.
	MutatorUsage(r model.Range) Usage
	Collections(r model.Range) iter.Seq[Collection]
	ParallelWork(r model.Range) ParallelWork
	// LiveData also returns the ID of the track that shows it.
	LiveData() (bytes *model.Series, track string)
	// HeapProfile returns nil if none was recorded.
	HeapProfile() *model.Lazy[*heapprofile.Profile]
	// BlackHoles returns how often a thread blocked on one, and the reason that such waits have.
	BlackHoles() (count int64, reason model.ReasonID)
	Sparks() sparks.Process
}

// Runtime is how a process was set up.
type Runtime struct {
	AllocationArea, MaxHeap uint64 // zero if unknown
	AtLeast                 func(major, minor int) bool
	HasFlag                 func(prefix string) bool
}

// Capability is one capability of a process.
type Capability interface {
	Title() string
	Track() string
	Usage(r model.Range) Usage
	// RunAt returns the thread that was running at a time, and since when.
	RunAt(at model.Time) (thread model.ThreadID, since model.Time, running bool)
}

// Usage is how capabilities spent their time. Available is the time for which they were known and enabled.
type Usage struct{ Running, Idle, Available model.Time }

func (u *Usage) add(other Usage) {
	u.Running += other.Running
	u.Idle += other.Idle
	u.Available += other.Available
}

// Collection is one garbage collection.
type Collection struct {
	model.Range
	Sync    model.Time // from the request until all capabilities had stopped
	Copied  uint64
	Threads int
	Major   bool
}

// ParallelWork sums the collections that ran on several threads.
type ParallelWork struct {
	Time    model.Time
	Threads int
	Balance float64 // 0 when one thread did all the copying, 1 when all did the same, NaN without such collections
}

// scope is what a rule looks at: one process during a range.
type scope struct {
	sched.Scope
	ghc  Process
	caps []Capability
}

// For returns the rules over some processes, which are in the order of threads.Processes.
func For(threads *model.Threads, processes []Process) []model.Rule {
	type check = func(context.Context, scope) (*model.Finding, error)
	rule := func(id string, find check, thresholds ...model.Threshold) model.Rule {
		inProcess := func(ctx context.Context, s sched.Scope) (*model.Finding, error) {
			p := processes[s.Index]
			return find(ctx, scope{Scope: s, ghc: p, caps: p.Capabilities()})
		}
		return model.Rule{ID: id, Thresholds: thresholds, Check: sched.EachProcess(threads, inProcess)}
	}
	return []model.Rule{
		rule("sequential", findSequential, sequentialLength, sequentialShare),
		rule("uneven-capabilities", findUneven, unevenLength, unevenShare),
		rule("black-hole", findBlackHoles, blackHoleWaiters),
		rule("spark-waste", findSparkWaste, sparkCount, sparkSize, sparkWaste),
		rule("gc-overhead", findGCOverhead, gcOverhead),
		rule("gc-imbalance", findGCImbalance, gcBalance),
		rule("gc-sync", findSlowSync, gcSync),
		rule("heap-growth", findHeapGrowth, heapGrowth),
	}
}

// steps is into how many parts a rule divides its range. Each costs a search on every capability.
func (s scope) steps() model.Time { return model.Time(min(max(2000/max(len(s.caps), 1), 1), 200)) }

func (s scope) usage(r model.Range) (sum Usage) {
	for _, c := range s.caps {
		sum.add(c.Usage(r))
	}
	return sum
}
