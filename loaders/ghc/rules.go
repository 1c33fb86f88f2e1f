package ghc

import (
	"iter"

	"fermata/loaders/ghc/heapprofile"
	"fermata/loaders/ghc/rules"
	"fermata/loaders/ghc/sparks"
	"fermata/model"
)

func (s *snapshot) rules() []model.Rule {
	views := make([]rules.Process, len(s.processes))
	for i, p := range s.processes {
		views[i] = processView{p, s.heaps[i].live, s.heapProfile, s.sparks.Processes[i]}
	}
	return rules.For(s.threads, views)
}

// processView implements rules.Process.
type processView struct {
	*process
	live        *model.Series
	heapProfile *model.Lazy[*heapprofile.Profile]
	sparks      sparks.Process
}

func (p processView) LiveData() (*model.Series, string)              { return p.live, p.trackID("heap") }
func (p processView) HeapProfile() *model.Lazy[*heapprofile.Profile] { return p.heapProfile }
func (p processView) Sparks() sparks.Process                         { return p.sparks }
func (p processView) MutatorUsage(r model.Range) rules.Usage         { return p.mutatorUsage(r).view() }

func (p processView) Runtime() rules.Runtime {
	return rules.Runtime{AllocationArea: p.allocationArea, MaxHeap: p.maxHeap, AtLeast: p.atLeast, HasFlag: p.hasFlag}
}

func (p processView) Capabilities() []rules.Capability {
	caps := make([]rules.Capability, len(p.caps))
	for i, c := range p.caps {
		caps[i] = capabilityView{c, p.process}
	}
	return caps
}

func (p processView) Collections(r model.Range) iter.Seq[rules.Collection] {
	return func(yield func(rules.Collection) bool) {
		for c := range p.collectionsIn(r) {
			view := rules.Collection{Range: c.Range, Sync: c.sync, Copied: c.copied, Threads: int(c.threads), Major: p.isMajor(c)}
			if !yield(view) {
				return
			}
		}
	}
}

func (p processView) ParallelWork(r model.Range) rules.ParallelWork {
	var work parallelWork
	for c := range p.collectionsIn(r) {
		work.add(c)
	}
	return rules.ParallelWork{Time: work.time, Threads: int(work.threads), Balance: work.balance()}
}

func (p processView) BlackHoles() (count int64, reason model.ReasonID) {
	for _, c := range p.caps {
		count += c.blackHoles
	}
	return count, waitBlackHole
}

// capabilityView implements rules.Capability.
type capabilityView struct {
	*stream
	owner *process
}

func (c capabilityView) Title() string                   { return c.title() }
func (c capabilityView) Track() string                   { return c.trackID() }
func (c capabilityView) Usage(r model.Range) rules.Usage { return c.owner.usageOf(c.stream, r).view() }

func (c capabilityView) RunAt(at model.Time) (thread model.ThreadID, since model.Time, running bool) {
	span, known := c.lane.At(at)
	return threadKey(c.run, span.Tag), span.From, known && span.State == capRunning
}

func (u usage) view() rules.Usage {
	return rules.Usage{Running: u.running(), Idle: u.idle, Available: u.available()}
}
