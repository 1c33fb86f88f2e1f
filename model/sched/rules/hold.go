package rules

import (
	"cmp"
	"slices"

	"fermata/model"
)

// shortestHold is the shortest wait for time or I/O behind which waiters are looked for.
const shortestHold = 2 * model.Millisecond

// holdKind says why threads waited for one that slept. Few traces say what a thread waits for, so it goes by the order
// of events.
type holdKind uint8

const (
	// unclear: nothing that came before tells, as at a starting gate.
	unclear holdKind = iota
	// lock: the waiters were getting on without the holder, and had to stop when it went to sleep.
	lock
	// feed: they had run out of the work that it gave them.
	feed
	// turn: the holder had been waiting too, with them behind it. Many turns in a row are a lock.
	turn
	// either: the waiters had to stop as for a lock, but the holder behaves like the source of their work.
	either
	holdKinds
)

// hold is a time in which a thread slept or waited for I/O, and after which it set others going.
type hold struct {
	model.Range       // from when the first of them had to wait
	first, last *wait // the holder's waits
	waiters     []*wait
	waiting     map[*thread]bool // their threads
	next        *wait            // the waiter whose turn came next, if they take turns
	declared    bool             // the trace says that they waited for a lock
	kind        holdKind
}

func (h *hold) holder() *thread { return h.last.thread }

func (e *excerpt) holds() (holds []*hold) {
	for _, s := range e.waits {
		if !s.own || s.thread.internal || len(s.woke) == 0 {
			continue
		}
		h := &hold{last: s, waiters: e.released(s)}
		if e.keptLock(s) { // others that it woke were waiting for something else
			h.waiters = slices.DeleteFunc(h.waiters, func(w *wait) bool { return !e.Threads.Reasons[w.reason].Lock })
		}
		if len(h.waiters) == 0 {
			continue
		}
		h.waiting = map[*thread]bool{}
		for _, w := range h.waiters {
			h.waiting[w.thread] = true
		}
		h.findStart()
		if h.Length() < shortestHold || e.unstopped(h.Range) < h.Length()/2 {
			continue
		}
		reason := &e.Threads.Reasons[h.waiters[0].reason]
		h.declared = reason.Lock || reason.Owned
		h.next = e.nextInTurn(h)
		h.kind = e.judge(h)
		holds = append(holds, h)
	}
	findConvoys(holds)
	findHandIns(holds)
	return holds
}

// released returns the waits that a thread ended after its own wait s, directly or through those that it woke. Only
// waits that had begun before s was over count. The earliest is first.
func (e *excerpt) released(s *wait) (waiters []*wait) {
	queue := slices.Clone(s.woke)
	for i := 0; i < len(queue); i++ {
		w := queue[i]
		reason := &e.Threads.Reasons[w.reason]
		mayBeLock := reason.Contends() || w.reason == model.ReasonUnseen
		joins := w.waker.ends() && w.waker.thread.parent == w.thread
		if w.contended() && !w.futile && !joins && mayBeLock && w.From < s.To {
			waiters = append(waiters, w)
			queue = append(queue, w.woke...)
		}
	}
	slices.SortStableFunc(waiters, func(a, b *wait) int { return cmp.Compare(a.From, b.From) })
	return waiters
}

// findStart goes back over the holder's waits, as when it polls or makes one slow call after another, to the one in
// which the waiters began to queue. A stray early one does not count.
func (h *hold) findStart() {
	queued := h.waiters[len(h.waiters)/4].From
	h.first = h.last
	for before := h.first.prev; before.To > queued && h.isQuiet(before); before = before.prev {
		if before.own {
			h.first = before
		}
	}
	h.Range = model.Range{From: max(h.first.From, h.waiters[0].From), To: h.last.To}
}

// isQuiet reports whether a wait can lie in the middle of a hold.
func (h *hold) isQuiet(s *wait) bool {
	return s.prev != nil && (s.own || s.Length() < negligible) && h.handOut(s) == 0
}

// handOut returns when the holder last ended a long wait of one of the waiters after s, or else zero.
func (h *hold) handOut(s *wait) (latest model.Time) {
	for _, woken := range s.woke {
		// A worker that takes a job moves the next worker up the queue, which gives that one nothing.
		movesUp := s.contended() && woken.futile
		if h.waiting[woken.thread] && woken.contended() && !movesUp && woken.To-woken.since >= negligible {
			latest = max(latest, woken.To)
		}
	}
	return latest
}

func (e *excerpt) judge(h *hold) holdKind {
	switch {
	case h.declared || h.cameBack():
		return lock
	case e.cutsOff(h):
		if h.polls() || h.isResult() {
			return unclear
		}
		if h.publishes() || h.gathers() {
			return either
		}
		return lock
	case h.next != nil:
		return turn
	case h.lastHandOut() == 0:
		return unclear
	}
	return feed
}

// nextInTurn returns the waiter that the holder itself woke, if that had been waiting since before the holder's turn
// came. Of two alike that take turns, each comes back during the other's.
func (e *excerpt) nextInTurn(h *hold) *wait {
	given := h.first.prev
	if !given.contended() {
		return nil
	}
	for _, w := range h.waiters {
		if w.waker != h.last {
			continue
		}
		if w.since < given.To {
			return w
		}
		if w.prev == given.waker && w.prev.ran >= realWork && e.areAlike(w.thread, h.holder()) {
			return w
		}
	}
	return nil
}

// cameBack reports whether the holder had let the waiters through one by one, and waited for the last of them, who then
// went about its own business. So does a thread that takes a lock again at once.
func (h *hold) cameBack() bool {
	before := h.first.prev
	if !before.contended() || !before.prev.own || len(h.waiters) < 2 {
		return false
	}
	hands := 0
	for s := before.waker; s != before.prev; s = s.waker {
		leaves := s.ends() || s.next != nil && s.next.own
		if !s.contended() || !leaves || s.To < before.prev.To {
			return false
		}
		hands++
	}
	return hands >= 2
}

// lookBack bounds a search through a thread's earlier waits.
const lookBack = 500

// lastHandOut returns when the holder last set one of the waiters going before the hold, or zero.
func (h *hold) lastHandOut() model.Time {
	s := h.first.prev
	for i := 0; s != nil && i < lookBack; i++ {
		if at := h.handOut(s); at != 0 {
			return at
		}
		s = s.prev
	}
	return 0
}

// claim returns when the holder would have asked for a lock, and whether it did so of its own accord.
func (h *hold) claim(handedOut model.Time) (at model.Time, unprompted bool) {
	s := h.first.prev
	var queued model.Time
	ran := s.ran
	for i := 0; s.contended() && i < lookBack && s.To > handedOut; i++ {
		if !h.waiting[s.waker.thread] && s.Length() >= negligible {
			return s.To, false // it was given work
		}
		queued += s.Length()
		s = s.prev
		ran += s.ran
	}
	if s.own && s.To > handedOut {
		return s.To, queued < h.Length()/8
	}
	if s.prev == nil && s.ran < negligible {
		return s.To, false
	}
	// It has not slept since it last woke anyone. Either it was working, or it was waiting for their results.
	if ran > max(queued, shortestHold) {
		return h.first.prev.lastRun, queued == 0
	}
	return s.To, false
}

// cutsOff reports whether most of the waiters had been getting on without the holder, and stopped soon after its claim.
func (e *excerpt) cutsOff(h *hold) bool {
	handedOut := h.lastHandOut()
	claim, unprompted := h.claim(handedOut)
	var cut []*wait
	var longestFree model.Time
	for _, w := range h.waiters {
		free := claim - max(handedOut, e.window.From)
		// Threads that come one by one, each for one job, stand for those that came and went before.
		arrives := w.thread.finished && w.thread.born > claim+h.Length()/10
		if !arrives {
			free = min(free, claim-w.thread.born)
		}
		if w.From >= claim && free >= shortestHold {
			cut = append(cut, w)
			longestFree = max(longestFree, free)
		}
	}
	if len(cut) <= len(h.waiters)/2 {
		return false
	}
	lag := cut[0].From - h.first.From
	if len(h.waiters) == 1 {
		// One thread that waits for results, or for the answer to its request, looks much the same.
		earlier := cut[0].prev
		gathers := earlier.contended() && earlier.Length() >= negligible && earlier.waker.thread != h.holder()
		answered := func(w *wait) bool { return w.contended() && w.Length() >= negligible }
		serves := h.first.prev.ran < shortestHold && slices.ContainsFunc(h.first.prev.woke, answered)
		return unprompted && !gathers && !serves && lag <= min(longestFree, h.last.To-h.first.From)/8
	}
	return lag <= longestFree/3 && lag <= h.Length()
}

// isResult reports whether the holder woke all of the waiters at once from the first wait of their lives, as with a
// result that they share.
func (h *hold) isResult() bool {
	return len(h.waiters) > 1 && !slices.ContainsFunc(h.waiters, func(w *wait) bool {
		return w.waker != h.last || w.prev.prev != nil || !w.thread.created || w.thread.born > h.first.From
	})
}

// publishes reports whether the holder woke all of the waiters at once, after a row of short sleeps. So does a thread
// that sends news in bursts, whose readers fall behind and catch up when it rests.
func (h *hold) publishes() bool {
	handedOut := h.lastHandOut()
	sleeps := 0
	for s := h.last.prev; s.own && s.To > handedOut && sleeps < 3; s = s.prev {
		sleeps++
	}
	atOnce := !slices.ContainsFunc(h.waiters, func(w *wait) bool { return w.waker != h.last })
	return handedOut != 0 && sleeps == 3 && atOnce && h.first.prev.Length() < h.Length()/3
}

// gathers reports whether the holder did little but wait for the waiters, several times in a row, before it slept.
// So does a thread that collects the results of a batch, and rests before it gives out the next.
func (h *hold) gathers() bool {
	var ran, queued model.Time
	results := 0
	s := h.first.prev
	for i := 0; s.contended() && i < lookBack; i++ {
		if s.Length() >= negligible && !h.waiting[s.waker.thread] {
			return false // it was given work
		}
		if s.Length() >= negligible {
			results++
			queued += s.Length()
		}
		ran += s.ran
		s = s.prev
	}
	return results >= 2 && ran < queued/8
}

// findHandIns doubts the holds that are a call to a thread that gathers. The worker that hands in the last result
// seems to ask that thread a question, and to keep the other workers waiting for the answer.
func findHandIns(holds []*hold) {
	gatherers := map[*thread]bool{}
	for _, h := range holds {
		if h.kind == either {
			gatherers[h.holder()] = true
		}
	}
	for _, h := range holds {
		if h.kind == lock && !h.declared && h.last.call && gatherers[h.last.waker.thread] {
			h.kind = either
		}
	}
}

// polls reports whether the hold is only the end of a row of like waits, as of a producer that looks for work.
func (h *hold) polls() bool {
	before := h.first.prev
	if h.first == h.last || h.lastHandOut() == 0 || !before.own || before.reason != h.first.reason {
		return false
	}
	count := model.Time(1)
	for s := h.first; s != h.last; s = s.next {
		count++
	}
	usual := (h.last.To - h.first.From) / count
	sinceHandOut := before.To - h.lastHandOut()
	return before.Length() < usual*3/2 || before.Length() < min(sinceHandOut/2, 4*usual)
}

// findConvoys marks as locks the turns that follow each other. In a pipeline each stage also sleeps and wakes the next,
// but there no thread has a second turn in one row, and none finishes.
func findConvoys(holds []*hold) {
	const fewestTurns = 4
	turns := map[*wait]*hold{} // by the wait for the turn
	for _, h := range holds {
		if h.first.prev.contended() {
			turns[h.first.prev] = h
		}
	}
	seen := map[*hold]bool{}
	for _, start := range holds {
		var row []*hold
		holders := map[*thread]bool{}
		finishing := 0
		for h := start; h != nil && !seen[h] && h.next != nil; h = turns[h.next] {
			seen[h] = true
			row = append(row, h)
			holders[h.holder()] = true
			if h.last.ends() {
				finishing++
			}
		}
		if len(row) >= fewestTurns && (len(holders) < len(row) || finishing > len(row)/2) {
			for _, h := range row {
				h.kind = lock
			}
		}
	}
}
