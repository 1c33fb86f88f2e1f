package ghc

import (
	"cmp"
	"context"
	"slices"

	"fermata/model"
)

// realWork is the running time past which a woken thread did more than find that it had to wait again.
const realWork = 200 * model.Microsecond

// longSleep is more than a nap between two polls.
const longSleep = 10 * model.Millisecond

// wait is the one of a thread's waits that overlaps a range the most.
type wait struct {
	model.Range
	thread  *thread
	state   threadState
	overlap model.Time
	waker   threadID
	ranOn   model.Time // after the wait
	wokeOne bool       // after the wait
	before  past       // the thread's, as the wait began
	latest  past       // the thread's, as far as the replay has come
}

// past is what a thread's earlier waits tell about the next.
type past struct {
	resumed  model.Time  // from its last wait that was more than a quick call
	slept    model.Time  // the end of its last wait for time or I/O
	released model.Time  // from its last long wait for another thread
	feeder   *thread     // the root of that release, until it resumes from a wait of its own
	fed      model.Time  // when the root acted
	woke     model.Time  // when it last woke another thread
	worked   model.Time  // how long it has run since then
	naps     model.Range // its latest waits for time or I/O, since it last woke a thread
	lastNap  model.Time  // the length of the last of them
}

// waitGraph tells who waited for whom during a range.
type waitGraph struct {
	scheduler
	waits     []*wait // by thread index
	joinsNaps bool    // a thread's short waits for time or I/O count as one
}

// waitsIn studies r, knowing only the events of the window around it.
func (s *snapshot) waitsIn(ctx context.Context, streams []*stream, r, window model.Range, joinsNaps bool) (*waitGraph, error) {
	g := &waitGraph{scheduler: scheduler{snapshot: s, measured: r}, joinsNaps: joinsNaps}
	g.onLeave = g.leave
	return g, g.follow(ctx, streams, window)
}

func (g *waitGraph) of(t *thread) *wait {
	for len(g.waits) <= int(t.index) {
		g.waits = append(g.waits, new(wait))
	}
	return g.waits[t.index]
}

func (g *waitGraph) leave(t *thread, until model.Time, waker threadID) {
	own := g.of(t)
	if t.state == stateRunning {
		own.ranOn += until - t.since
		own.latest.worked += until - max(t.since, own.latest.woke)
		if feeder := own.latest.feeder; feeder != nil && !g.joinsNaps && g.of(feeder).latest.resumed > own.latest.fed {
			own.latest.feeder = nil
		}
	}
	if !t.state.waits() {
		return
	}
	whole := model.Range{From: t.since, To: until}
	if g.joinsNaps && !t.state.contends() {
		whole = own.latest.join(whole, g.measured.From)
	}
	if overlap := whole.Clip(g.measured).Length(); overlap > own.overlap {
		before := own.latest
		if own.overlap > 0 && own.From == whole.From {
			before = own.before
		}
		*own = wait{Range: whole, thread: t, state: t.state, overlap: overlap, waker: waker, before: before, latest: own.latest}
	}
	switch by := g.find(waker); {
	case t.role != roleProgram:
	case by != nil && waker != 0 && by.role == roleProgram:
		giver := g.of(by)
		giver.wokeOne, giver.latest.woke, giver.latest.worked, giver.latest.naps = true, until, 0, model.Range{}
		own.latest.release(whole, by, giver.latest)
	case t.state == stateSleeping || whole.Length() >= shortestRest:
		own.latest.resumed, own.latest.slept = until, until
	}
}

// join makes one wait of a run of them for time or I/O, as when a thread polls or makes one slow call after another.
// A long sleep that was over when the lull began is no part of that.
func (p *past) join(nap model.Range, lull model.Time) model.Range {
	if p.naps.To == 0 || p.lastNap > longSleep && p.naps.To < lull+longestStir {
		p.naps.From = nap.From
	}
	p.naps.To, p.lastNap = nap.To, nap.Length()
	return p.naps
}

// release takes in a wait that another thread ended. That one may only be passing on work that it was given.
func (p *past) release(wait model.Range, by *thread, waker past) {
	if p.resumed = wait.To; wait.Length() < shortestRest {
		return
	}
	p.released, p.feeder, p.fed = wait.To, by, wait.To
	if waker.feeder != nil && waker.slept < waker.fed {
		p.feeder, p.fed = waker.feeder, waker.fed
	}
}

// long returns the waits of the program's threads that take at least the given time out of the range, longest first.
func (g *waitGraph) long(least model.Time) []*wait {
	var waits []*wait
	for _, w := range g.waits {
		if w.thread != nil && w.thread.role == roleProgram && w.overlap >= least {
			waits = append(waits, w)
		}
	}
	slices.SortStableFunc(waits, func(a, b *wait) int { return cmp.Compare(b.overlap, a.overlap) })
	return waits
}

// progressed reports whether the thread had something to do once its wait was over.
func (w *wait) progressed() bool {
	return w.wokeOne || w.ranOn >= realWork || w.thread.state == stateFinished
}

// ranDry reports whether the thread had simply used up the work that the sleeper gave it before going to sleep.
func (w *wait) ranDry(sleeper *wait) bool {
	if sleeper.thread == nil || w.before.feeder != sleeper.thread {
		return false
	}
	// On a busy machine, a producer is kept from its sleep by those that it has woken.
	heldUp := sleeper.before.slept <= w.before.fed && sleeper.before.worked < model.Millisecond
	return heldUp || sleeper.From-w.before.fed < max(model.Millisecond, w.From-sleeper.From)
}

// pollsForWork reports whether the thread began to nap as soon as it had woken others, as a producer does.
func (w *wait) pollsForWork() bool { return w.before.woke > 0 && w.From-w.before.woke < longSleep }

// cutOff reports whether the thread was getting on by itself when the sleeper woke, and had to stop as soon as that
// went back to sleep. It is what a lock looks like.
func (w *wait) cutOff(sleeper *wait) bool {
	woke := sleeper.before.slept
	return woke > max(w.before.released, w.thread.first) && w.From >= woke && w.From-sleeper.From < w.Length()/4
}

// queuedBehind reports whether the thread was already waiting when the sleeper's own long wait ended, and went to
// sleep in its turn. It is what a lock looks like when everyone sleeps in it.
func (w *wait) queuedBehind(sleeper *wait) bool {
	got := sleeper.before.released
	return w.From+shortestRest <= got && got == sleeper.before.resumed && w.ranOn < w.Length()/4 && w.thread.state.waits()
}

// ancestors returns the threads that created one, directly or not, as far as they were seen.
func (g *waitGraph) ancestors(t *thread) map[*thread]bool {
	found := map[*thread]bool{}
	for t.parent != 0 {
		if t = g.find(threadKey(t.id.run(), t.parent)); t == nil || found[t] {
			break
		}
		found[t] = true
	}
	return found
}

// release is a thread's ending of some waits, directly or through the threads that it woke.
type release struct {
	by    threadID
	at    model.Time
	waits []*wait
}

// mainRelease finds the thread that ended most of the given waits. A lock passes from waiter to waiter, so each wait is
// traced back through the wakers that were themselves among the waiters.
func (g *waitGraph) mainRelease(waits []*wait) (main release) {
	ended := slices.DeleteFunc(slices.Clone(waits), func(w *wait) bool { return w.waker == 0 || g.roleOf(w.waker) != roleProgram })
	slices.SortStableFunc(ended, func(a, b *wait) int { return cmp.Compare(a.To, b.To) })
	roots := map[threadID]*release{} // by waiter, and by the thread at the root
	for _, w := range ended {
		root := roots[w.waker]
		if root == nil {
			root = &release{by: w.waker, at: w.To}
			roots[w.waker] = root
		}
		root.waits, roots[w.thread.id] = append(root.waits, w), root
		if len(root.waits) > len(main.waits) {
			main = *root
		}
	}
	return main
}
