package ghc

import (
	"sync"

	"fermata/loaders/eventlog"
	"fermata/loaders/ghc/rules"
	"fermata/model"
)

// causeOf tells why the runtime collected. The log does not say, but the scheduler has only five reasons, and all but
// performGC leave a mark.
func (p *process) causeOf(leader *stream, c *collection) rules.Cause {
	major := p.isMajor(c)
	switch {
	case major && p.censuses.Len() > 0 && p.censuses.Covered(c.Range) > 0 && !p.atExit(c):
		return rules.CauseCensus
	case c.after.is(eventlog.HeapOverflow):
		return rules.CauseNursery
	case p.atExit(c):
		return rules.CauseExit
	case !c.hasStats || !p.threadsRan || c.From > p.completeUntil:
		return rules.CauseUnknown
	case major && p.wasIdle(leader, c):
		return rules.CauseIdle
	case c.after == 0 && !major:
		return rules.CauseUnknown // the log begins here
	}
	return rules.CauseExplicit
}

// atExit cannot count on the capabilities' deletion, which the runtime skips while a foreign call is still out.
func (p *process) atExit(c *collection) bool {
	const shutdown = 200 * model.Millisecond
	endsSoon := p.completeUntil == model.Forever && p.extent.To-c.To < shutdown
	return c.From == p.lastCollection && (p.history.exited || endsSoon && p.threadsRan && !c.after.is(eventlog.ForeignCall))
}

// wasIdle allows for the runtime's timer thread, which is woken to start an idle collection. A thread that calls
// performGC after a sleep looks the same, until it comes back from that call.
func (p *process) wasIdle(leader *stream, c *collection) bool {
	asked := c.From - c.sync
	before := model.Range{From: asked - max(min(p.idleDelay, 300*model.Millisecond), promptly), To: asked}
	rested := leader.lane.Totals(before)[capRunning-1] <= before.Length()/2
	// The runtime goes by its scheduler, and so takes a long loop that does not allocate for idleness too.
	middle, _ := leader.lane.At(before.From + before.Length()/2)
	return (rested || middle.Length() > before.Length()/4*3) && p.caller(c.Range) == 0
}

// caller returns the thread that was in a foreign call, as performGC is, from just before a collection until just after.
// The search is long, and every selection asks again, so the answer is kept.
func (p *process) caller(collection model.Range) model.ThreadID {
	find := sync.OnceValue(func() model.ThreadID { return p.findCaller(collection) })
	kept, _ := p.callers.LoadOrStore(collection, find)
	return kept.(func() model.ThreadID)()
}

func (p *process) findCaller(collection model.Range) model.ThreadID {
	const near = 50 * model.Millisecond
	calling := map[uint32]model.Time{}
	for _, c := range p.caps {
		for run := range c.lane.Segments(max(collection.From-near, c.lane.Extent().From)) {
			if run.From >= collection.From {
				break
			}
			if run.State == capRunning && status(run.Reason).is(eventlog.ForeignCall) {
				calling[run.Tag] = max(calling[run.Tag], run.To)
			}
		}
	}
	var caller model.ThreadID
	var latest model.Time
	for _, c := range p.caps {
		for run := range c.lane.Segments(collection.To) {
			if run.From >= collection.To+near {
				break
			}
			thread := threadKey(c.run, run.Tag)
			_, isManager := p.managers[thread]
			if run.State == capRunning && calling[run.Tag] > latest && !isManager {
				caller, latest = thread, calling[run.Tag]
			}
		}
	}
	return caller
}
