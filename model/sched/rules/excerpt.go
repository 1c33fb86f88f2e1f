package rules

import (
	"cmp"
	"context"
	"slices"

	"fermata/model"
	"fermata/model/sched"
)

const (
	// negligible is the length under which a wait or a run holds nobody up.
	negligible = model.Millisecond
	// realWork is the running time past which a woken thread did more than find that it had to wait again.
	realWork = 50 * model.Microsecond
)

// excerpt is what the threads of a process did in one window, and who woke whom.
type excerpt struct {
	scope
	window  model.Range
	threads []*thread
	byID    map[model.ThreadID]*thread
	waits   []*wait         // in the order in which they ended, without each thread's empty first one
	runs    map[int32][]run // by processor, in order
	delays  []delay
	ran     model.Time
	over    bool // the replay has ended, so the states that are left have no end in it
	spare   []wait
}

// thread is what an excerpt shows of one thread.
type thread struct {
	id         model.ThreadID
	parent     *thread    // nil if its creation was not seen, or was the runtime's doing
	born       model.Time // or first seen
	created    bool
	finished   bool
	internal   bool
	last       *wait
	processor  int32
	longestRun model.Time

	calls, waits bool // it has made foreign calls; it has waited otherwise
}

// wait is a time for which a thread waited, with what it did from then until its next wait. Each thread starts with
// an empty one.
type wait struct {
	model.Range // of the wait
	thread      *thread
	prev, next  *wait
	waker       *wait
	woke        []*wait
	since       model.Time // when the wait began, if futile wake-ups are passed over
	ran         model.Time
	firstRun    model.Time // when it was first given a processor
	lastRun     model.Time
	stack       model.StackID
	reason      model.ReasonID
	forked      bool // it created a thread
	open        bool // the wait outlasts the excerpt
	own         bool // it was for time, for I/O or for a call, and so no lock held it up
	call        bool // it was for a thread that this one had just set to work, or for any while it kept a lock
	futile      bool // another thread woke it, and all that it did was block again
}

// run is a time for which a thread kept a processor.
type run struct {
	model.Range
	thread *thread
	inCall bool
}

// delay is a time for which a thread could have run.
type delay struct {
	model.Range
	during     *wait
	processors [2]int32 // where it ran before and after
}

func readExcerpt(ctx context.Context, s scope, window model.Range) (*excerpt, error) {
	window.From = max(window.From, s.Process.Recorded.From)
	e := &excerpt{scope: s, window: window, byID: map[model.ThreadID]*thread{}, runs: map[int32][]run{}}
	err := sched.Periods(ctx, s.Threads, tappedHistory{s.Process.History, e}, window, e.add)
	if err != nil {
		return nil, err
	}
	e.findManagers()
	for _, one := range e.waits {
		e.classify(one)
	}
	for _, one := range e.waits {
		one.markFutile()
	}
	return e, nil
}

// tappedHistory lets an excerpt see the transitions, which tell of parents and processors as periods do not.
type tappedHistory struct {
	model.ThreadHistory
	excerpt *excerpt
}

func (w tappedHistory) Replay(ctx context.Context, r model.Range, visit func(*model.Transition) error) error {
	defer func() { w.excerpt.over = true }()
	return w.ThreadHistory.Replay(ctx, r, func(change *model.Transition) error {
		delays := len(w.excerpt.delays)
		err := visit(change)
		w.excerpt.see(change, w.excerpt.delays[delays:])
		return err
	})
}

// see takes in a transition, with the delay that it ended, if any.
func (e *excerpt) see(change *model.Transition, ended []delay) {
	switch {
	case change.Kind == model.Create:
		t := e.thread(change.Thread, change.Time)
		if t.created || t.last.ran > 0 {
			return
		}
		t.created = true
		t.processor = change.Processor
		t.parent = e.byID[change.Waker]
		if t.parent != nil {
			t.parent.last.forked = true
		}
	case change.Kind == model.Wake:
	case change.Reason == model.ReasonFinished:
		e.thread(change.Thread, change.Time).finished = true
	case change.Reason == model.ReasonRunning:
		e.thread(change.Thread, change.Time).processor = change.Processor
		for i := range ended {
			ended[i].processors[1] = change.Processor
		}
	}
}

func (e *excerpt) thread(id model.ThreadID, seen model.Time) *thread {
	t := e.byID[id]
	if t == nil {
		t = &thread{id: id, born: seen}
		_, t.internal = e.Threads.Internal[id]
		e.newWait(t, model.Range{From: seen, To: seen})
		e.byID[id] = t
		e.threads = append(e.threads, t)
	}
	return t
}

func (e *excerpt) newWait(t *thread, during model.Range) *wait {
	if len(e.spare) == 0 {
		e.spare = make([]wait, 256)
	}
	s := &e.spare[0]
	e.spare = e.spare[1:]
	*s = wait{Range: during, thread: t, prev: t.last, since: during.From, lastRun: during.To}
	if t.last != nil {
		t.last.next = s
	}
	t.last = s
	return s
}

func (e *excerpt) add(p sched.Period) {
	t := e.thread(p.Thread, p.From)
	reason := &e.Threads.Reasons[p.Reason]
	switch {
	case p.Reason == model.ReasonRunning || reason.State == model.ThreadUnknown:
		e.addRun(t, p)
	case p.Reason == model.ReasonRunnable && p.Length() >= negligible:
		e.delays = append(e.delays, delay{Range: p.Range, during: t.last, processors: [2]int32{t.processor, t.processor}})
	case reason.Uninterruptible && p.Length() < negligible && !e.over:
		t.calls = true
		t.last.ran += p.Length()
	case p.Reason == model.ReasonUnseen && p.Length() == 0:
	case reason.Waits():
		e.addWait(t, p)
	}
}

func (e *excerpt) addRun(t *thread, p sched.Period) {
	t.last.ran += p.Length()
	t.last.firstRun = cmp.Or(t.last.firstRun, p.From)
	t.last.lastRun = p.From
	t.longestRun = max(t.longestRun, p.Length())
	e.ran += p.Length()
	if p.Reason == model.ReasonRunning && p.Length() >= realWork {
		e.runs[t.processor] = append(e.runs[t.processor], run{Range: p.Range, thread: t})
	}
}

func (e *excerpt) addWait(t *thread, p sched.Period) {
	if e.Threads.Reasons[p.Reason].Uninterruptible {
		t.calls = true
	} else {
		t.waits = true
	}
	s := e.newWait(t, p.Range)
	s.reason, s.stack, s.open = p.Reason, p.Stack, e.over
	if p.Waker != 0 && p.Waker != t.id {
		s.waker = e.thread(p.Waker, p.To).last
		s.waker.woke = append(s.waker.woke, s)
	}
	e.waits = append(e.waits, s)
}

// findManagers tells the runtime's own threads in a log that began too late to name them: they were there before it,
// and wait only in foreign calls.
func (e *excerpt) findManagers() {
	if len(e.Threads.Internal) > 0 {
		return
	}
	for _, t := range e.threads {
		t.internal = !t.created && t.calls && !t.waits
	}
}

func (e *excerpt) classify(s *wait) {
	reason := &e.Threads.Reasons[s.reason]
	switch {
	case s.open:
	case reason.State != model.ThreadBlocked:
		s.own = true
	case s.waker == nil: // an exception ended it, as from a time limit
		s.own = reason.Provisional && s.reason != model.ReasonUnseen
	case s.waker.thread.internal || s.waker.thread.isRuntimeHelper():
		s.own = true
	default:
		child := s.waker.thread
		joins := child.parent == s.thread && child.finished && child.born >= s.prev.To
		s.call = joins || s.awaitsAnswer() || e.keptLock(s)
		s.own = s.call
	}
}

// keptLock reports whether a thread came out of a wait for something else and freed a declared lock, for which another
// thread had begun to queue during that wait.
func (e *excerpt) keptLock(s *wait) bool {
	queued := func(w *wait) bool {
		return e.Threads.Reasons[w.reason].Lock && w.From >= s.From && s.To-w.From >= shortestHold
	}
	return !e.Threads.Reasons[s.reason].Lock && slices.ContainsFunc(s.woke, queued)
}

// awaitsAnswer reports whether the thread woke an idle one, which slept or waited for I/O and then woke it in return,
// and whether it then went on to wake a third.
func (s *wait) awaitsAnswer() bool {
	const longIdle = 10 * negligible
	asked := s.waker
	for i := 0; asked.own && i < lookBack; i++ {
		asked = asked.prev
	}
	answers := asked != s.waker && asked.waker == s.prev && asked.Length() >= longIdle
	return answers && len(s.woke) > 0 && s.woke[0].thread != asked.thread
}

// isRuntimeHelper reports whether the runtime started the thread to do one thing for it, such as to end a time limit.
func (t *thread) isRuntimeHelper() bool { return t.parent != nil && t.parent.internal }

// markFutile needs every wait to be classified, since it looks at the next.
func (s *wait) markFutile() {
	if s.prev.futile {
		s.since = s.prev.since
	}
	blocksAgain := s.next != nil && !s.next.own && (s.next.reason == s.reason || s.reason == model.ReasonUnseen)
	s.futile = s.contended() && s.didNothing() && blocksAgain
}

func (s *wait) didNothing() bool { return s.ran < realWork && len(s.woke) == 0 && !s.forked }

// contended reports whether another of the program's threads ended the wait.
func (s *wait) contended() bool { return s.waker != nil && !s.own && !s.thread.internal }

// ends reports whether the thread finished after this wait, with no other in between.
func (s *wait) ends() bool { return s.next == nil && s.thread.finished }
