package sched

import (
	"context"

	"fermata/model"
)

// ExplainRange divides a range's length by what the program as a whole was doing. It was stopped during a stop, running
// while any of its threads ran, and runnable while one was only ready to. The rest goes to the thread with which the
// program went on: as blocked if that thread then released one that had waited all along, and else as its own wait.
//
// A trace that has only waits never shows a thread to run. There the program was blocked while any thread was, failing
// that in I/O while any was, and else unknown.
func ExplainRange(ctx context.Context, trace *model.Trace, r model.Range) (*Breakdown, error) {
	r = r.Clip(trace.Extent())
	l, x, err := newLedger(ctx, trace, r)
	if err != nil {
		return nil, err
	}
	stops := trace.Stops
	if stops == nil {
		stops = new(model.Stops)
	}
	_, err = l.addStops(ctx, stops, r)
	if err != nil {
		return nil, err
	}
	pacing := Part{State: model.ThreadStopped, Time: stops.Pacing(r), Cause: Cause{Detail: "waiting for memory: pacing"}}
	if x == nil || r.Length() == 0 {
		return l.close(pacing), nil
	}
	outside := func(part model.Range) model.Time { return part.Length() - stops.List.Covered(part) }
	active := r.Clip(x.active())
	running := outside(active)
	var blocked model.Time
	for _, g := range x.gapsIn(r) {
		inside := g.Clip(r)
		running -= outside(inside.Clip(active))
		l.addGap(g, inside, outside(inside))
		if g.waiter != 0 {
			blocked += inside.Length()
		}
	}
	if blocked > r.Length()/100 {
		err = l.followLongestBlock(ctx, x)
	}
	if err != nil || x.WaitsOnly {
		return l.close(pacing), err
	}
	starved, err := x.starvedIn(ctx, active)
	if err != nil {
		return nil, err
	}
	busiest, err := x.busiest(ctx, r)
	runnable := Part{State: model.ThreadRunnable, Time: starved, Cause: Cause{Detail: "threads were ready, and none ran"}}
	return l.close(pacing, runnable, Part{State: model.ThreadRunning, Time: running - starved, Cause: busiest}), err
}

func (l *ledger) addGap(g gap, inside model.Range, time model.Time) {
	culprit := step{Period: Period{Range: inside, Thread: g.culprit, Reason: g.reason, Stack: g.stack}}
	switch {
	case g.reason < model.ReasonRunning: // the program had not begun, or was not seen
	case g.waiter == 0:
		l.add(g.reason, culprit, true, inside, time)
	case l.threads.Reasons[g.reason].Contends(): // the wait is the waiter's, and what the culprit did is not known
		culprit.Reason = model.ReasonFinished
		l.add(g.reason, culprit, false, inside, time)
	default:
		l.add(model.ReasonUnseen, culprit, false, inside, time)
	}
}

func (l *ledger) followLongestBlock(ctx context.Context, x *index) error {
	g := x.longestBlock(l.whole)
	if g.waiter == 0 {
		return nil
	}
	c := newChain(x)
	wait, _, err := c.before(ctx, g.waiter, model.Range{From: max(g.From, l.whole.From), To: g.released})
	if err != nil || !c.leadsOn(wait) {
		return err
	}
	wait.To = min(wait.To, l.whole.To)
	if wait.Length() == 0 {
		return nil
	}
	_, err = l.follow(ctx, c, wait)
	return err
}

// active is the time up to when the program was last known to have something to do.
func (x *index) active() model.Range {
	last := x.checkpoints[len(x.checkpoints)-1].activity
	r := model.Range{To: last.since}
	if last.doing() != resting {
		for _, p := range x.Processes {
			r.To = max(r.To, min(p.Extent.To, p.CompleteUntil))
		}
	}
	return r
}

func (x *index) starvedIn(ctx context.Context, r model.Range) (model.Time, error) {
	before, err := x.starvedBefore(ctx, r.From)
	if err != nil {
		return 0, err
	}
	after, err := x.starvedBefore(ctx, r.To)
	return after - before, err
}

func (x *index) starvedBefore(ctx context.Context, at model.Time) (model.Time, error) {
	s, err := x.slice(ctx, x.sliceAt(at-1))
	if err != nil {
		return 0, err
	}
	total := x.checkpoints[s.number].activity.starved
	for _, r := range s.starved {
		r.To = min(r.To, at)
		total += r.Length() - x.Processes[0].Stops.List.Covered(r)
	}
	return total, nil
}

// busiest names the one of the program's threads that ran longest in r.
func (x *index) busiest(ctx context.Context, r model.Range) (Cause, error) {
	s, err := x.selection(ctx, r)
	if err != nil {
		return Cause{}, err
	}
	var best model.ThreadID
	var most, all model.Time
	for _, life := range s.alive {
		l := x.life(life)
		if l.internal {
			continue
		}
		ran := s.total(life, int(model.ReasonRunning))
		all += ran
		if ran > most {
			best, most = l.id, ran
		}
	}
	if best == 0 {
		return Cause{}, nil
	}
	detail := x.Phrase(best, r.From) + " ran most: " + model.Share(most, all).String() + " of the work"
	return Cause{Culprit: x.Name(best, r.From), Detail: detail, track: x.Track(best)}, nil
}
