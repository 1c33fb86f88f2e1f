package ghc

import (
	"iter"

	"fermata/loaders/eventlog"
	"fermata/loaders/ghc/rules"
	"fermata/loaders/ghc/sparks"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/bands"
)

func rulesFor(g *program, threads *model.Threads, profile *model.Lazy[*bands.HeapProfile], all *sparks.Sparks) []model.Rule {
	views := make([]rules.Process, len(g.processes))
	for i, p := range g.processes {
		views[i] = processView{p, profile, all.Processes[i]}
	}
	return rules.For(threads, views)
}

// processView implements rules.Process.
type processView struct {
	*process
	heapProfile *model.Lazy[*bands.HeapProfile]
	sparks      sparks.Process
}

func (p processView) LiveData() (*model.Series, string)            { return p.heap.live, p.trackID("heap") }
func (p processView) HeapProfile() *model.Lazy[*bands.HeapProfile] { return p.heapProfile }
func (p processView) Sparks() sparks.Process                       { return p.sparks }
func (p processView) MutatorUsage(r model.Range) rules.Usage       { return p.mutatorUsage(r).view() }

func (p processView) Runtime() rules.Runtime                   { return p.setup() }
func (p processView) HeapSize() *model.Series                  { return p.heap.size }
func (p processView) Allocated(r model.Range) uint64           { return p.allocatedIn(p.counted(r)) }
func (p processView) Caller(c rules.Collection) model.ThreadID { return p.caller(c.Range) }

func (p processView) Episodes(r model.Range, stops *model.Stops) []model.Range {
	work := analysis.Work{Pauses: &p.stops.List, Stops: stops}
	if p.threadsRan {
		work.Lanes = lanesOf(p.caps)
	}
	return work.Episodes(r.Clip(model.Range{To: p.extent.To + 1}))
}

// Woken counts the runs of the runtime's managers, and gives up after a bounded search.
func (p processView) Woken(r model.Range, times int) bool {
	const mostSegments = 20_000
	for _, c := range p.caps {
		seen := 0
		for run := range c.lane.Segments(r.From) {
			seen++
			if run.From >= r.To || times <= 0 || seen > mostSegments {
				break
			}
			_, isManager := p.managers[threadKey(c.run, run.Tag)]
			if isManager && status(run.Reason).is(eventlog.ForeignCall) && run.State == capRunning {
				times--
			}
		}
	}
	return times <= 0
}

func (p processView) LongestRun(r model.Range) (rules.Run, bool) {
	on, run := p.longestRun(r)
	if on == nil {
		return rules.Run{}, false
	}
	return rules.Run{Range: run.Range, Thread: threadKey(on.run, run.Tag), On: capabilityView{on}}, true
}

func (p processView) Capabilities() []rules.Capability {
	caps := make([]rules.Capability, len(p.caps))
	for i, c := range p.caps {
		caps[i] = capabilityView{c}
	}
	return caps
}

func (p processView) Collections(r model.Range) iter.Seq[rules.Collection] {
	return func(yield func(rules.Collection) bool) {
		for leader, c := range p.collectionsIn(r) {
			view := rules.Collection{
				Range: c.Range, Sync: c.sync, Copied: c.copied, Slop: c.slop, Threads: int(c.threads),
				Major: p.isMajor(c), Cause: p.causeOf(leader, c),
			}
			if !yield(view) {
				return
			}
		}
	}
}

func (p processView) ParallelWork(r model.Range) rules.ParallelWork {
	var work parallelWork
	for _, c := range p.collectionsIn(r) {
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
type capabilityView struct{ *stream }

func (c capabilityView) Title() string                   { return c.title() }
func (c capabilityView) Track() string                   { return c.trackID() }
func (c capabilityView) Usage(r model.Range) rules.Usage { return c.usage(r).view() }

func (u usage) view() rules.Usage {
	return rules.Usage{Running: u.running(), Idle: u.idle, Available: u.available()}
}
