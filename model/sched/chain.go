package sched

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"fermata/model"
)

// step is a stretch of a chain of wake-ups: what the thread that everything else was waiting for was doing.
type step struct {
	Period  // cut to its part of the chain
	process int32
	hog     model.ThreadID // for a runnable thread, the one that had its processor
}

// chain follows wake-ups back in time. A thread that was blocked was waiting for the one that woke it, which may itself
// have been waiting until just before, as when a lock passes from waiter to waiter or an item down a pipeline.
//
// Time only ever goes back, so each slice is replayed once, and the chain holds one at a time.
type chain struct {
	x       *index
	slice   *slice
	waiters map[model.ThreadID]bool // whose waits are being followed; with a coarse clock, wake-ups can form a ring
}

func newChain(x *index) *chain { return &chain{x: x, waiters: map[model.ThreadID]bool{}} }

// before returns a thread's last step in r. If the thread did not exist yet, its reason is ReasonFinished.
func (c *chain) before(
	ctx context.Context, id model.ThreadID, r model.Range,
) (last step, own *sliceThread, err error) {
	at := r.To - 1
	if c.slice == nil || !c.slice.Contains(at) {
		c.slice, err = c.x.slice(ctx, c.x.sliceAt(at))
		if err != nil {
			return last, nil, err
		}
	}
	last.Range = r.Clip(model.Range{From: c.slice.From, To: r.To})
	last.Thread, last.Reason = id, model.ReasonFinished
	own = c.slice.threadAt(id, at)
	if own == nil {
		return last, nil, nil
	}
	period, known := own.periodAt(at)
	if !known {
		last.From = max(last.From, min(own.To, at))
		return last, own, nil
	}
	last = step{Period: period, process: own.process}
	if period.Reason == model.ReasonRunnable && period.Length() >= shortestHog {
		last.hog = c.slice.hog(period)
	}
	last.Range = period.Clip(r)
	return last, own, nil
}

// shortestHog is a wait for a processor that is longer than it takes to hand one over.
const shortestHog = 100 * model.Microsecond

// leadsOn reports whether a step is a wait that another of the program's threads ended.
func (c *chain) leadsOn(s step) bool {
	if s.Waker == 0 || s.Waker == s.Thread || c.x.Reasons[s.Reason].State != model.ThreadBlocked || c.waiters[s.Waker] {
		return false
	}
	_, internal := c.x.Internal[s.Waker]
	return !internal
}

// follow visits the steps that fill a wait, the latest first.
func (c *chain) follow(ctx context.Context, wait step, visit func(step)) error {
	// Each link is a wait, of which the part that is left is explained by its waker.
	type link struct {
		step
		by model.ThreadID
	}
	links := []link{{wait, wait.Waker}}
	c.waiters[wait.Thread] = true
	for at := wait.To; len(links) > 0; {
		top := &links[len(links)-1]
		if at <= top.From {
			delete(c.waiters, top.Thread)
			links = links[:len(links)-1]
			continue
		}
		last, own, err := c.before(ctx, top.by, model.Range{From: top.From, To: at})
		if err != nil {
			return err
		}
		switch {
		case last.Reason == model.ReasonFinished: // nothing is known of the waker, so the wait stands for itself
			last = top.step
			last.To = at
		case c.leadsOn(last):
			c.waiters[last.Thread] = true
			links = append(links, link{last, last.Waker})
			continue
		case last.From == own.From && own.parent != 0 && !c.waiters[own.parent]:
			top.by = own.parent
		}
		visit(last)
		at = last.From
	}
	return nil
}

// walk visits, the latest first, the steps of the threads that carried a span from one of them to the other. The work
// came to a thread when it was created, or woken by the first thread, or woken from a wait that is older than the span.
func (c *chain) walk(ctx context.Context, start, end model.ThreadID, r model.Range, visit func(step) error) error {
	for id, at := end, r.To; at > r.From; {
		last, own, err := c.before(ctx, id, model.Range{From: r.From, To: at})
		if err != nil {
			return err
		}
		switch {
		case id == start:
		case last.Reason == model.ReasonFinished:
			id = start
			continue
		case c.leadsOn(last) && (last.Waker == start || last.From == r.From):
			c.waiters[id] = true
			id = last.Waker
			continue
		case last.From == own.From && own.parent != 0:
			id = own.parent
		}
		clear(c.waiters)
		err = visit(last)
		if err != nil {
			return err
		}
		at = last.From
	}
	return nil
}

// share is the steps in which one thread did one thing.
type share struct {
	total   model.Time
	longest step
}

// shares is what a thread did, by reason.
type shares []share

func (all shares) with(s step) shares {
	i := slices.IndexFunc(all, func(own share) bool { return own.longest.Reason == s.Reason })
	if i < 0 {
		return append(all, share{s.Length(), s})
	}
	all[i].total += s.Length()
	if s.Length() > all[i].longest.Length() {
		all[i].longest = s
	}
	return all
}

func (all shares) largest() share {
	return slices.MaxFunc(all, func(a, b share) int { return cmp.Compare(a.total, b.total) })
}

func (all shares) total() (total model.Time) {
	for _, own := range all {
		total += own.total
	}
	return total
}

// blame adds up the steps of a wait, to find the thread that it was really for.
type blame map[model.ThreadID]shares

// root returns the longest step of what the thread with the most time mostly did.
func (b blame) root() step {
	most := slices.MaxFunc(slices.Collect(maps.Keys(b)), func(one, other model.ThreadID) int {
		return cmp.Or(cmp.Compare(b[one].total(), b[other].total()), cmp.Compare(one, other))
	})
	return b[most].largest().longest
}

// maxLegs bounds a path. One that is longer keeps its longest legs.
const maxLegs = 200

// leg is a path's stay on one thread.
type leg struct {
	model.Range
	shares shares
}

// path gathers steps, the latest first, into legs.
type path struct {
	legs    []leg
	dropped int
}

func (p *path) add(s step) {
	if n := len(p.legs); n > 0 && p.legs[n-1].shares[0].longest.Thread == s.Thread && p.legs[n-1].From == s.To {
		last := &p.legs[n-1]
		last.From = s.From
		last.shares = last.shares.with(s)
		return
	}
	if len(p.legs) == 4*maxLegs {
		p.keepLongest()
	}
	p.legs = append(p.legs, leg{s.Range, shares{}.with(s)})
}

// keepLongest leaves the legs in order of time.
func (p *path) keepLongest() {
	p.dropped += max(len(p.legs)-maxLegs, 0)
	slices.SortStableFunc(p.legs, func(a, b leg) int { return cmp.Compare(b.Length(), a.Length()) })
	p.legs = p.legs[:min(len(p.legs), maxLegs)]
	slices.SortFunc(p.legs, func(a, b leg) int { return cmp.Compare(a.From, b.From) })
}
