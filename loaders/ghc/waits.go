package ghc

import (
	"cmp"
	"context"
	"slices"

	"fermata/model"
)

// realWork is the running time past which a woken thread did more than find that it had to wait again.
const realWork = 200 * model.Microsecond

// wait is the one of a thread's waits that overlaps a range the most.
type wait struct {
	model.Range
	thread  *thread
	state   threadState
	overlap model.Time
	waker   threadID
	ranOn   model.Time // after the wait
	wokeOne bool       // after the wait
}

// waitGraph tells who waited for whom during a range.
type waitGraph struct {
	scheduler
	waits []wait // by thread index
}

// waitsIn studies r, knowing only the events of the window around it.
func (s *snapshot) waitsIn(ctx context.Context, streams []*stream, r, window model.Range) (*waitGraph, error) {
	g := &waitGraph{scheduler: scheduler{snapshot: s, measured: r}}
	g.onLeave = g.leave
	return g, g.follow(ctx, streams, window)
}

func (g *waitGraph) of(t *thread) *wait {
	for len(g.waits) <= int(t.index) {
		g.waits = append(g.waits, wait{})
	}
	return &g.waits[t.index]
}

func (g *waitGraph) leave(t *thread, until model.Time, waker threadID) {
	if t.state == stateRunning {
		g.of(t).ranOn += until - t.since
	}
	if !t.state.waits() {
		return
	}
	if by := g.find(waker); by != nil && waker != 0 && t.role == roleProgram {
		g.of(by).wokeOne = true
	}
	whole := model.Range{From: t.since, To: until}
	if overlap := whole.Clip(g.measured).Length(); overlap > g.of(t).overlap {
		*g.of(t) = wait{Range: whole, thread: t, state: t.state, overlap: overlap, waker: waker}
	}
}

// long returns the waits of the program's threads that take at least the given time out of the range, longest first.
func (g *waitGraph) long(least model.Time) []*wait {
	var waits []*wait
	for i := range g.waits {
		if w := &g.waits[i]; w.thread != nil && w.thread.role == roleProgram && w.overlap >= least {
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
