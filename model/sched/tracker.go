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

// maxThreads bounds the threads that are alive at once, at about 300 bytes each.
const maxThreads = 4_000_000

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
	k := newTracker(threads, r.From)
	k.onLeave = func(_ *thread, left *Period, _ model.ReasonID) { visit(*left) }
	return k.replay(ctx, history, r)
}

// threadState is all that a replay needs in order to go on with a thread.
type threadState struct {
	id     model.ThreadID
	since  model.Time // when its state began
	parent model.ThreadID
	// likelyWaker ends the wait if the wake-up names no thread. It is an owner, or a waker that came early.
	likelyWaker model.ThreadID

	life      int32 // in the index's lives
	process   int32
	processor int32
	stack     model.StackID
	reason    model.ReasonID
	internal  bool // it is one of the runtime's own
}

// thread is a thread that a replay is following.
type thread struct {
	threadState
	place int // in tracker.threads

	// These are used while an index is built.
	totals   []model.Time
	crossing *crossing // if its state is in a checkpoint
	spans    threadSpans
}

// tracker follows the threads that are alive from state to state.
type tracker struct {
	*model.Threads
	// admits, if set, says whether to follow a thread from a transition on.
	admits func(first *model.Transition) bool
	// onLeave hears of each state as it ends, and of the next. The other two may be nil.
	onLeave  func(t *thread, left *Period, next model.ReasonID)
	onAdd    func(t *thread, first *model.Transition)
	onFinish func(t *thread)

	from    model.Time
	threads []*thread
	slots   []*thread                  // by the low bits of their IDs, which is far faster than a map
	crowded map[model.ThreadID]*thread // those whose slot was taken
	ended   map[model.ThreadID]uint64  // a bit for each thread that has finished, by its ID over 64
	spare   []*thread
	left    Period
}

func newTracker(threads *model.Threads, from model.Time) *tracker {
	k := &tracker{Threads: threads, from: from, ended: map[model.ThreadID]uint64{}}
	k.makeSlots(1 << 8)
	return k
}

// replay follows the transitions in r, and ends the states that are still open at its end.
func (k *tracker) replay(ctx context.Context, history model.ThreadHistory, r model.Range) error {
	if err := history.Replay(ctx, r, k.apply); err != nil {
		return err
	}
	k.end(r.To)
	return nil
}

func (k *tracker) end(at model.Time) {
	for _, t := range k.threads {
		p := &k.Processes[t.process]
		k.move(t, max(min(at, p.Extent.To, p.CompleteUntil), t.since), t.reason, 0)
	}
}

func (k *tracker) apply(change *model.Transition) error {
	t := k.find(change.Thread)
	if t == nil {
		tooLate := change.Kind == model.Wake && k.ended[change.Thread/64]&(1<<(change.Thread%64)) != 0
		if tooLate || k.admits != nil && !k.admits(change) {
			return nil
		}
		if len(k.threads) == maxThreads {
			return fmt.Errorf("%w: there are more than %s threads; cut a shorter range out of the log",
				model.ErrTooLarge, model.Count(maxThreads))
		}
		t = k.add(change)
	}
	switch {
	case change.Kind == model.Create:
		k.create(t, change)
	case change.Kind == model.Wake:
		k.wake(t, change)
	case change.Reason == model.ReasonRunning:
		k.move(t, change.Time, model.ReasonRunning, change.Waker)
		t.process = change.Process
		t.processor = change.Processor
	default:
		k.stop(t, change)
	}
	if t.reason == model.ReasonFinished {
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
	k.left.From, k.left.To = t.since, at
	k.left.Thread, k.left.Waker = t.id, waker
	k.left.Stack, k.left.Reason = t.stack, t.reason
	k.onLeave(t, &k.left, next)
	t.reason = next
	t.since = at
	t.likelyWaker = 0
	t.stack = 0
}

func (k *tracker) slot(id model.ThreadID) **thread { return &k.slots[int(id)&(len(k.slots)-1)] }

func (k *tracker) find(id model.ThreadID) *thread {
	if t := *k.slot(id); t != nil && t.id == id {
		return t
	}
	return k.crowded[id]
}

// makeSlots takes a power of two.
func (k *tracker) makeSlots(count int) {
	k.slots, k.crowded = make([]*thread, count), map[model.ThreadID]*thread{}
	for _, t := range k.threads {
		k.seat(t)
	}
}

func (k *tracker) seat(t *thread) {
	if slot := k.slot(t.id); *slot == nil {
		*slot = t
	} else {
		k.crowded[t.id] = t
	}
}

// add starts to follow a thread at its first transition.
func (k *tracker) add(first *model.Transition) *thread {
	state := threadState{id: first.Thread, since: first.Time, process: first.Process}
	_, state.internal = k.Internal[state.id]
	if first.Kind == model.Create {
		state.parent = first.Waker
	}
	if first.Kind == model.Wake { // it has been waiting since before the replay
		state.since = max(k.from, k.Processes[state.process].RunStart)
	}
	t := k.follow(state)
	if k.onAdd != nil {
		k.onAdd(t, first)
	}
	return t
}

func (k *tracker) follow(state threadState) *thread {
	if len(k.spare) == 0 {
		k.spare = append(k.spare, new(thread))
	}
	t := k.spare[len(k.spare)-1]
	k.spare = k.spare[:len(k.spare)-1]
	clear(t.totals)
	*t = thread{threadState: state, place: len(k.threads), totals: t.totals}
	k.threads = append(k.threads, t)
	k.seat(t)
	if len(k.threads) > len(k.slots)/4 {
		k.makeSlots(2 * len(k.slots))
	}
	return t
}

func (k *tracker) forget(t *thread) {
	if k.onFinish != nil {
		k.onFinish(t)
	}
	k.ended[t.id/64] |= 1 << (t.id % 64)
	last := k.threads[len(k.threads)-1]
	last.place = t.place
	k.threads[t.place] = last
	k.threads = k.threads[:len(k.threads)-1]
	if slot := k.slot(t.id); *slot == t {
		*slot = nil
	} else {
		delete(k.crowded, t.id)
	}
	k.spare = append(k.spare, t)
}
