// Package sched tells what threads did, for any format that describes them with a model.Threads: their lanes, their
// tables, and who waited for whom.
//
// It keeps nothing for each event. Every answer replays the transitions that it needs through a tracker, and an index
// of checkpoints lets it start near them.
package sched

import (
	"context"
	"fmt"

	"fermata/model"
)

// maxThreads bounds the threads that one replay follows, at about 200 bytes each.
const maxThreads = 4_000_000

// thread is what a replay knows of one thread.
type thread struct {
	id     model.ThreadID
	first  model.Time   // when it was first seen
	since  model.Time   // when its state began
	times  []model.Time // by reason, inside the range that is measured
	parent model.ThreadID
	// likelyWaker ends the wait if the wake-up names no thread. It is an owner, or a waker that came early.
	likelyWaker model.ThreadID
	spans       *threadSpans // while an index is built

	runs      uint32
	index     int32 // in tracker.threads
	life      int32 // in the index's lives
	process   int32
	processor int32
	stack     model.StackID
	reason    model.ReasonID
	internal  bool // it is one of the runtime's own
	crosses   bool // its state is in a checkpoint
}

// tracker follows threads from state to state.
type tracker struct {
	*model.Threads
	measured model.Range
	only     map[model.ThreadID]bool // if set, other threads are passed over
	// onLeave, if set, hears of each state as it ends, with the thread that ended it or zero.
	onLeave func(t *thread, until model.Time, waker model.ThreadID)
	// keeper, if set, is in charge of which threads are followed.
	keeper keeper

	from    model.Time
	threads []*thread
	dense   []*thread // by ID
	sparse  map[model.ThreadID]*thread

	// Threads are allocated many at a time.
	spareThreads []thread
	spareTimes   []model.Time
	forgotten    []*thread

	// The latest stretch between two stops, which saves most searches for them.
	unstopped   model.Range
	unstoppedIn int32
}

// keeper lets a tracker hold only the threads that are alive.
type keeper interface {
	// admits says whether to follow a thread from this transition on.
	admits(first *model.Transition) bool
	added(t *thread, first *model.Transition)
	// moved hears of a state as it ends, after onLeave, and of the one that comes next.
	moved(t *thread, until model.Time, next model.ReasonID, waker model.ThreadID)
	// finished is the last that is heard of a thread before it is forgotten.
	finished(t *thread)
}

// replay follows the transitions in r, and ends the states that are still open at its end.
func (k *tracker) replay(ctx context.Context, history model.ThreadHistory, r model.Range) error {
	k.begin(r.From)
	if err := history.Replay(ctx, r, k.apply); err != nil {
		return err
	}
	k.end(r.To)
	return nil
}

func (k *tracker) begin(from model.Time) {
	k.sparse = map[model.ThreadID]*thread{}
	k.from = from
	k.unstoppedIn = -1
}

func (k *tracker) end(at model.Time) {
	for _, t := range k.threads {
		if t.reason == model.ReasonFinished {
			continue
		}
		p := &k.Processes[t.process]
		end := min(at, p.Extent.To, p.CompleteUntil)
		k.move(t, max(end, t.since), t.reason, 0)
	}
}

func (k *tracker) apply(change *model.Transition) error {
	if k.only != nil && !k.only[change.Thread] {
		return nil
	}
	t := k.find(change.Thread)
	if t == nil {
		if k.keeper != nil && !k.keeper.admits(change) {
			return nil
		}
		if len(k.threads) == maxThreads {
			return fmt.Errorf("%w: there are more than %s threads; cut a shorter range out of the log",
				model.ErrTooLarge, model.Count(maxThreads))
		}
		t = k.add(change)
		if k.keeper != nil {
			k.keeper.added(t, change)
		}
	}
	switch {
	case change.Kind == model.Create:
		k.create(t, change)
	case change.Kind == model.Wake:
		k.wake(t, change)
	case change.Reason == model.ReasonRunning:
		k.run(t, change)
	default:
		k.stop(t, change)
	}
	if t.reason == model.ReasonFinished && k.keeper != nil {
		k.keeper.finished(t)
		k.forget(t)
	}
	return nil
}

func (k *tracker) create(t *thread, change *model.Transition) {
	if t.reason == model.ReasonUnseen {
		t.since = change.Time
	}
	if t.reason != model.ReasonRunning && t.reason != model.ReasonRunnable {
		k.move(t, change.Time, model.ReasonRunnable, 0)
	}
}

func (k *tracker) run(t *thread, change *model.Transition) {
	k.move(t, change.Time, model.ReasonRunning, change.Waker)
	t.process = change.Process
	t.processor = change.Processor
	if k.measured.Contains(change.Time) {
		t.runs++
	}
}

func (k *tracker) stop(t *thread, change *model.Transition) {
	if t.reason == model.ReasonRunning && t.processor != change.Processor {
		return // a coarse clock has tied this with the next run, on another processor
	}
	likelyWaker := t.likelyWaker
	if k.Reasons[change.Reason].Owned {
		likelyWaker = change.Owner
	}
	k.move(t, change.Time, change.Reason, change.Waker)
	t.likelyWaker = likelyWaker
	t.stack = change.Stack
}

// wake ends a wait at its first wake-up.
func (k *tracker) wake(t *thread, change *model.Transition) {
	waker := change.Waker
	if t.reason == model.ReasonRunning && waker != t.id {
		t.likelyWaker = waker // it has joined a queue and is yet to log its stop
		return
	}
	reason := &k.Reasons[t.reason]
	if !reason.Waits() || reason.Uninterruptible {
		return
	}
	if waker == 0 {
		waker = t.likelyWaker
	}
	if reason.Provisional && k.isInternal(waker) && k.Internal[waker] != model.ReasonUnseen {
		t.reason = k.Internal[waker]
	}
	k.move(t, change.Time, model.ReasonRunnable, waker)
}

func (k *tracker) isInternal(id model.ThreadID) bool {
	if t := k.find(id); t != nil {
		return t.internal
	}
	_, internal := k.Internal[id]
	return internal
}

func (k *tracker) move(t *thread, at model.Time, next model.ReasonID, waker model.ThreadID) {
	if t.reason >= model.ReasonRunning {
		spent := model.Range{From: max(t.since, k.measured.From), To: min(at, k.measured.To)}
		k.spend(t.times, t.reason, t.process, spent)
	}
	if k.onLeave != nil {
		k.onLeave(t, at, waker)
	}
	if k.keeper != nil {
		k.keeper.moved(t, at, next, waker)
	}
	t.reason = next
	t.since = at
	t.likelyWaker = 0
	t.stack = 0
}

// spend adds r to a thread's times.
func (k *tracker) spend(times []model.Time, reason model.ReasonID, process int32, r model.Range) {
	times[reason] += r.Length()
	if r.Length() > 0 && heldByStops(k.Threads, reason) {
		stopped := k.stoppedIn(process, r)
		times[reason] -= stopped
		times[model.ReasonStopped] += stopped
	}
}

// heldByStops reports whether a thread counts as stopped while its process is. One that runs on is what the stop waits
// for, and one that waits would have done so anyway.
func heldByStops(threads *model.Threads, reason model.ReasonID) bool {
	switch reason {
	case model.ReasonRunning:
		return false
	case model.ReasonRunnable:
		return true
	}
	return threads.Reasons[reason].State == model.ThreadUnknown
}

// stoppedIn returns how much of r a process was stopped for.
func (k *tracker) stoppedIn(process int32, r model.Range) model.Time {
	if process == k.unstoppedIn && r.From >= k.unstopped.From && r.To <= k.unstopped.To {
		return 0
	}
	stops := &k.Processes[process].Stops.List
	if process != k.unstoppedIn || r.To > k.unstopped.To {
		_, next := stops.Starting(r)
		k.unstoppedIn = process
		k.unstopped = model.Everything()
		if next > 0 {
			k.unstopped.From = stops.At(next - 1).To
		}
		if next < stops.Len() {
			k.unstopped.To = stops.StartAt(next)
		}
	}
	return stops.Covered(r)
}

func (k *tracker) find(id model.ThreadID) *thread {
	if id < model.ThreadID(len(k.dense)) && k.dense[id] != nil {
		return k.dense[id]
	}
	return k.sparse[id]
}

// add starts to follow a thread at its first transition.
func (k *tracker) add(first *model.Transition) *thread {
	t := k.allocate()
	t.id = first.Thread
	t.first = first.Time
	t.since = first.Time
	t.process = first.Process
	_, t.internal = k.Internal[t.id]
	if first.Kind == model.Create {
		t.parent = first.Waker
	}
	if first.Kind == model.Wake { // it has been waiting since before the replay
		t.since = max(k.from, k.Processes[t.process].RunStart)
	}
	k.follow(t)
	return t
}

func (k *tracker) follow(t *thread) {
	t.index = int32(len(k.threads))
	k.threads = append(k.threads, t)
	if t.id >= model.ThreadID(1<<16+8*len(k.threads)) {
		k.sparse[t.id] = t
		return
	}
	for model.ThreadID(len(k.dense)) <= t.id {
		k.dense = append(k.dense, nil)
	}
	k.dense[t.id] = t
}

func (k *tracker) forget(t *thread) {
	last := k.threads[len(k.threads)-1]
	last.index = t.index
	k.threads[t.index] = last
	k.threads = k.threads[:len(k.threads)-1]
	if t.id < model.ThreadID(len(k.dense)) {
		k.dense[t.id] = nil
	}
	delete(k.sparse, t.id)
	clear(t.times)
	*t = thread{times: t.times}
	k.forgotten = append(k.forgotten, t)
}

func (k *tracker) allocate() *thread {
	if n := len(k.forgotten); n > 0 {
		t := k.forgotten[n-1]
		k.forgotten = k.forgotten[:n-1]
		return t
	}
	reasons := len(k.Reasons)
	if len(k.spareThreads) == 0 {
		count := min(len(k.threads)+16, 4096)
		k.spareThreads = make([]thread, count)
		k.spareTimes = make([]model.Time, count*reasons)
	}
	t := &k.spareThreads[0]
	t.times = k.spareTimes[:reasons]
	k.spareThreads = k.spareThreads[1:]
	k.spareTimes = k.spareTimes[reasons:]
	return t
}

// Period is a time that a thread spent in one state.
type Period struct {
	model.Range
	Thread model.ThreadID
	Waker  model.ThreadID // the thread that ended it, or zero
	Stack  model.StackID
	Reason model.ReasonID
}

// Periods replays r from one of the threads' histories, and visits each state of each thread as it ends.
func Periods(
	ctx context.Context, threads *model.Threads, history model.ThreadHistory, r model.Range, visit func(Period),
) error {
	k := tracker{Threads: threads}
	k.onLeave = func(t *thread, until model.Time, waker model.ThreadID) {
		visit(t.period(until, waker))
	}
	return k.replay(ctx, history, r)
}

// period describes the state that a thread is leaving.
func (t *thread) period(until model.Time, waker model.ThreadID) Period {
	whole := model.Range{From: t.since, To: until}
	return Period{Range: whole, Thread: t.id, Waker: waker, Stack: t.stack, Reason: t.reason}
}
