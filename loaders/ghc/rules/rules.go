// Package rules holds the findings that are particular to GHC: its collector, its heap, sparks and parallelism.
// It reads a process through the Process interface, and knows nothing of eventlogs.
package rules

import (
	"context"
	"iter"

	"fermata/loaders/ghc/sparks"
	"fermata/model"
	"fermata/model/bands"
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
	// Episodes returns the stretches of r in which the process worked, or was held back by some stops, which may be nil.
	Episodes(r model.Range, stops *model.Stops) []model.Range
	// Woken reports whether timers or I/O woke threads at least some number of times in r.
	Woken(r model.Range, times int) bool
	// LongestRun returns the run that takes the most of r.
	LongestRun(r model.Range) (run Run, found bool)
	// Collections yields those that start in r, in no particular order.
	Collections(r model.Range) iter.Seq[Collection]
	// Caller returns the thread that called performGC for a collection, or zero.
	Caller(c Collection) model.ThreadID
	Allocated(r model.Range) uint64
	ParallelWork(r model.Range) ParallelWork
	// LiveData also returns the ID of the track that shows it.
	LiveData() (bytes *model.Series, track string)
	HeapSize() *model.Series
	// HeapProfile returns nil if none was recorded.
	HeapProfile() *model.Lazy[*bands.HeapProfile]
	// BlackHoles returns how often a thread blocked on one, and the reason that such waits have.
	BlackHoles() (count int64, reason model.ReasonID)
	Sparks() sparks.Process
}

// Capability is one capability of a process.
type Capability interface {
	Title() string
	Track() string
	Usage(r model.Range) Usage
}

// Usage is how capabilities spent their time. Available is the time for which they were known and enabled.
type Usage struct{ Running, Idle, Available model.Time }

func (u *Usage) add(other Usage) {
	u.Running += other.Running
	u.Idle += other.Idle
	u.Available += other.Available
}

// Run is a stretch in which one thread ran.
type Run struct {
	model.Range
	Thread model.ThreadID
	On     Capability
}

// Cause is why the runtime collected.
type Cause uint8

// The causes.
const (
	CauseUnknown  Cause = iota // the log does not say why threads stopped
	CauseNursery               // the allocation area, or the allowance for large objects, was used up
	CauseExplicit              // performGC and its relatives
	CauseIdle
	CauseCensus
	CauseExit
	causes
)

// String is empty for an unknown cause.
func (c Cause) String() string {
	return [...]string{"", "nursery full", "performGC", "idle", "heap census", "exit"}[c]
}

// Collection is one garbage collection.
type Collection struct {
	model.Range
	Sync         model.Time // from the request until all capabilities had stopped
	Copied, Slop uint64
	Threads      int
	Major        bool
	Cause        Cause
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

	known, knownOfWhole *knownFacts
}

// For returns the rules over some processes, which are in the order of threads.Processes.
func For(threads *model.Threads, processes []Process) []model.Rule {
	type check = func(context.Context, scope) (*model.Finding, error)
	known := make([]struct{ latest, whole knownFacts }, len(processes))
	rule := func(id string, find check, thresholds ...model.Threshold) model.Rule {
		inProcess := func(ctx context.Context, s sched.Scope) (*model.Finding, error) {
			p, kept := processes[s.Index], &known[s.Index]
			return find(ctx, scope{Scope: s, ghc: p, caps: p.Capabilities(), known: &kept.latest, knownOfWhole: &kept.whole})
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
		rule("gc-sync", findSlowSync, gcSync, gcSyncLength),
		rule("explicit-gc", findExplicitGC, explicitShare),
		rule(idIdleGC, findUnnoticedStops),
		rule("pinned-memory", findPinnedMemory, pinnedSize),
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
