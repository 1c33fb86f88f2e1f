package sched

import (
	"cmp"
	"slices"

	"fermata/model"
)

const (
	// realWork is the running time past which a woken thread did more than find that it had to wait again.
	realWork = 200 * model.Microsecond
	// longSleep is more than the sleep between two polls.
	longSleep = 10 * model.Millisecond
)

// wait is the one of a thread's waits that overlaps a range the most.
type wait struct {
	model.Range
	thread  *thread
	reason  model.ReasonID
	stack   model.StackID
	overlap model.Time
	waker   model.ThreadID
	ranOn   model.Time // after the wait
	wokeOne bool       // after the wait
	before  activity   // the thread's, as the wait began
	latest  activity   // the thread's, as far as the replay has come
}

// activity is what a thread's earlier waits tell about the next.
type activity struct {
	resumed  model.Time  // from its last wait that was more than a quick call
	slept    model.Time  // the end of its last wait for time or I/O
	released model.Time  // from its last long wait for another thread
	producer *thread     // the root of that release, until it resumes from a wait of its own
	produced model.Time  // when the root acted
	woke     model.Time  // when it last woke another thread
	worked   model.Time  // how long it has run since then
	polls    model.Range // its latest waits for time or I/O, since it last woke a thread
	lastPoll model.Time  // the length of the last of them
}

// waitGraph tells who waited for whom during a range.
type waitGraph struct {
	tracker
	waits      []*wait // by thread index
	joinsPolls bool    // a thread's short waits for time or I/O count as one
}

// newWaitGraph returns a graph of r, which a replay of a window around r then fills.
func newWaitGraph(threads *model.Threads, r model.Range) *waitGraph {
	g := &waitGraph{tracker: tracker{Threads: threads, measured: r}}
	g.onLeave = g.leave
	return g
}

func (g *waitGraph) of(t *thread) *wait {
	for len(g.waits) <= int(t.index) {
		g.waits = append(g.waits, new(wait))
	}
	return g.waits[t.index]
}

func (g *waitGraph) leave(t *thread, until model.Time, waker model.ThreadID) {
	own := g.of(t)
	reason := &g.Reasons[t.reason]
	if t.reason == model.ReasonRunning || reason.State == model.ThreadUnknown {
		g.addRun(own, model.Range{From: t.since, To: until})
		return
	}
	if !reason.Waits() {
		return
	}
	whole := model.Range{From: t.since, To: until}
	if g.joinsPolls && !reason.Contends() {
		whole = own.latest.joinPoll(whole, g.measured.From)
	}
	if overlap := whole.Clip(g.measured).Length(); overlap > own.overlap {
		before := own.latest
		if own.overlap > 0 && own.From == whole.From {
			before = own.before
		}
		*own = wait{
			Range: whole, thread: t, reason: t.reason, stack: t.stack, overlap: overlap, waker: waker,
			before: before, latest: own.latest,
		}
	}
	switch by := g.find(waker); {
	case t.internal:
	case by != nil && waker != 0 && !by.internal:
		giver := g.of(by)
		giver.wokeOne = true
		giver.latest.woke = until
		giver.latest.worked = 0
		giver.latest.polls = model.Range{}
		own.latest.release(whole, by, giver.latest)
	case reason.State == model.ThreadSleeping || whole.Length() >= shortestGap:
		own.latest.resumed = until
		own.latest.slept = until
	}
}

func (g *waitGraph) addRun(own *wait, run model.Range) {
	own.ranOn += run.To - run.From
	own.latest.worked += run.To - max(run.From, own.latest.woke)
	producer := own.latest.producer
	if producer != nil && !g.joinsPolls && g.of(producer).latest.resumed > own.latest.produced {
		own.latest.producer = nil
	}
}

// joinPoll makes one wait of a run of them for time or I/O, as when a thread polls or makes one slow call after
// another. A long sleep that was over when the gap began is no part of that.
func (a *activity) joinPoll(poll model.Range, gapStart model.Time) model.Range {
	if a.polls.To == 0 || a.lastPoll > longSleep && a.polls.To < gapStart+longestInterruption {
		a.polls.From = poll.From
	}
	a.polls.To = poll.To
	a.lastPoll = poll.Length()
	return a.polls
}

// release takes in a wait that another thread ended. That one may only be passing on work that it was given.
func (a *activity) release(wait model.Range, by *thread, waker activity) {
	a.resumed = wait.To
	if wait.Length() < shortestGap {
		return
	}
	a.released = wait.To
	a.producer, a.produced = by, wait.To
	if waker.producer != nil && waker.slept < waker.produced {
		a.producer, a.produced = waker.producer, waker.produced
	}
}

// long returns the waits of the program's threads that take at least the given time out of the range, longest first.
func (g *waitGraph) long(least model.Time) []*wait {
	var waits []*wait
	for _, w := range g.waits {
		if w.thread != nil && !w.thread.internal && w.overlap >= least {
			waits = append(waits, w)
		}
	}
	slices.SortStableFunc(waits, func(a, b *wait) int { return cmp.Compare(b.overlap, a.overlap) })
	return waits
}

// progressed reports whether the thread had something to do once its wait was over.
func (w *wait) progressed() bool {
	return w.wokeOne || w.ranOn >= realWork || w.thread.reason == model.ReasonFinished
}

// ranOutOfWork reports whether the thread had simply used up what the sleeper gave it before going to sleep.
func (w *wait) ranOutOfWork(sleeper *wait) bool {
	if sleeper.thread == nil || w.before.producer != sleeper.thread {
		return false
	}
	// On a busy machine, a producer is kept from its sleep by those that it has woken.
	heldUp := sleeper.before.slept <= w.before.produced && sleeper.before.worked < model.Millisecond
	return heldUp || sleeper.From-w.before.produced < max(model.Millisecond, w.From-sleeper.From)
}

// pollsForWork reports whether the thread began to poll as soon as it had woken others, as a producer does.
func (w *wait) pollsForWork() bool { return w.before.woke > 0 && w.From-w.before.woke < longSleep }

// cutOff reports whether the thread was getting on by itself when the sleeper woke, and had to stop as soon as that
// went back to sleep. It is what a lock looks like.
func (w *wait) cutOff(sleeper *wait) bool {
	woke := sleeper.before.slept
	return woke > max(w.before.released, w.thread.first) && w.From >= woke && w.From-sleeper.From < w.Length()/4
}

// queuedBehind reports whether a thread was already waiting when the sleeper's own long wait ended, and went to
// sleep in its turn. It is what a lock looks like when everyone sleeps in it.
func (g *waitGraph) queuedBehind(w, sleeper *wait) bool {
	got := sleeper.before.released
	waitsAgain := w.ranOn < w.Length()/4 && g.Reasons[w.thread.reason].Waits()
	return w.From+shortestGap <= got && got == sleeper.before.resumed && waitsAgain
}

// ancestors returns the threads that created one, directly or not, as far as they were seen.
func (g *waitGraph) ancestors(t *thread) map[*thread]bool {
	found := map[*thread]bool{}
	for t.parent != 0 {
		t = g.find(t.parent)
		if t == nil || found[t] {
			break
		}
		found[t] = true
	}
	return found
}

// release is a thread's ending of some waits, directly or through the threads that it woke.
type release struct {
	by    model.ThreadID
	at    model.Time
	waits []*wait
}

// mainRelease finds the thread that ended most of the given waits. A lock passes from waiter to waiter, so each wait is
// traced back through the wakers that were themselves among the waiters.
func (g *waitGraph) mainRelease(waits []*wait) (main release) {
	ended := slices.DeleteFunc(slices.Clone(waits), func(w *wait) bool { return w.waker == 0 || g.isInternal(w.waker) })
	slices.SortStableFunc(ended, func(a, b *wait) int { return cmp.Compare(a.To, b.To) })
	roots := map[model.ThreadID]*release{} // by waiter, and by the thread at the root
	for _, w := range ended {
		root := roots[w.waker]
		if root == nil {
			root = &release{by: w.waker, at: w.To}
			roots[w.waker] = root
		}
		root.waits = append(root.waits, w)
		roots[w.thread.id] = root
		if len(root.waits) > len(main.waits) {
			main = *root
		}
	}
	return main
}
