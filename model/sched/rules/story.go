package rules

import (
	"cmp"
	"context"
	"slices"

	"fermata/model"
	"fermata/model/sched"
)

const (
	// moment is the length under which a wait or a run holds nobody up.
	moment = model.Millisecond
	// realWork is the running time past which a woken thread did more than find that it had to wait again.
	realWork = 50 * model.Microsecond
)

// story is what the threads of a process did in one window, and who woke whom.
type story struct {
	scope
	window model.Range
	lives  []*life
	byID   map[model.ThreadID]*life
	spells []*spell        // those that follow a wait, in the order in which the waits ended
	runs   map[int32][]run // by processor, in order
	delays []delay
	ran    model.Time
	over   bool // the replay has ended, so the states that are left have no end in it
	spare  []spell
}

// life is one thread in a story.
type life struct {
	id         model.ThreadID
	parent     *life      // nil if its creation was not seen, or was the runtime's doing
	born       model.Time // or first seen
	created    bool
	finished   bool
	internal   bool
	last       *spell
	processor  int32
	longestRun model.Time

	calls, waits bool // it has made foreign calls; it has waited otherwise
}

// spell is a wait, and what the thread did from then until its next wait. A thread's first spell has an empty wait.
type spell struct {
	model.Range // of the wait
	thread      *life
	prev, next  *spell
	waker       *spell
	woke        []*spell
	since       model.Time // when the wait began, if futile wake-ups are passed over
	ran         model.Time
	firstRun    model.Time // when it was first given a processor
	lastRun     model.Time
	stack       model.StackID
	reason      model.ReasonID
	forked      bool // it created a thread
	open        bool // the wait outlasts the story
	own         bool // it waited for time, for I/O or for a thread that it had just set to work
	call        bool // the last of those, or any other thread while it kept a lock
	futile      bool // another thread woke it, and all that it did was block again
}

// run is a time for which a thread kept a processor.
type run struct {
	model.Range
	thread *life
	inCall bool
}

// delay is a time for which a thread could have run.
type delay struct {
	model.Range
	during     *spell
	processors [2]int32 // where it ran before and after
}

func tell(ctx context.Context, s scope, window model.Range) (*story, error) {
	window.From = max(window.From, s.Process.Recorded.From)
	y := &story{scope: s, window: window, byID: map[model.ThreadID]*life{}, runs: map[int32][]run{}}
	err := sched.Periods(ctx, s.Threads, witness{s.Process.History, y}, window, y.add)
	if err != nil {
		return nil, err
	}
	y.findManagers()
	for _, one := range y.spells {
		y.classify(one)
	}
	for _, one := range y.spells {
		one.markFutile()
	}
	return y, nil
}

// witness lets a story see the transitions, which tell of parents and processors as periods do not.
type witness struct {
	model.ThreadHistory
	story *story
}

func (w witness) Replay(ctx context.Context, r model.Range, visit func(*model.Transition) error) error {
	defer func() { w.story.over = true }()
	return w.ThreadHistory.Replay(ctx, r, func(change *model.Transition) error {
		delays := len(w.story.delays)
		err := visit(change)
		w.story.see(change, w.story.delays[delays:])
		return err
	})
}

// see takes in a transition, with the delay that it ended, if any.
func (y *story) see(change *model.Transition, ended []delay) {
	switch {
	case change.Kind == model.Create:
		t := y.life(change.Thread, change.Time)
		if t.created || t.last.ran > 0 {
			return
		}
		t.created = true
		t.processor = change.Processor
		t.parent = y.byID[change.Waker]
		if t.parent != nil {
			t.parent.last.forked = true
		}
	case change.Kind == model.Wake:
	case change.Reason == model.ReasonFinished:
		y.life(change.Thread, change.Time).finished = true
	case change.Reason == model.ReasonRunning:
		y.life(change.Thread, change.Time).processor = change.Processor
		for i := range ended {
			ended[i].processors[1] = change.Processor
		}
	}
}

func (y *story) life(id model.ThreadID, seen model.Time) *life {
	t := y.byID[id]
	if t == nil {
		t = &life{id: id, born: seen}
		_, t.internal = y.Threads.Internal[id]
		y.newSpell(t, model.Range{From: seen, To: seen})
		y.byID[id] = t
		y.lives = append(y.lives, t)
	}
	return t
}

func (y *story) newSpell(t *life, wait model.Range) *spell {
	if len(y.spare) == 0 {
		y.spare = make([]spell, 256)
	}
	s := &y.spare[0]
	y.spare = y.spare[1:]
	*s = spell{Range: wait, thread: t, prev: t.last, since: wait.From, lastRun: wait.To}
	if t.last != nil {
		t.last.next = s
	}
	t.last = s
	return s
}

func (y *story) add(p sched.Period) {
	t := y.life(p.Thread, p.From)
	reason := &y.Threads.Reasons[p.Reason]
	switch {
	case p.Reason == model.ReasonRunning || reason.State == model.ThreadUnknown:
		y.addRun(t, p)
	case p.Reason == model.ReasonRunnable && p.Length() >= moment:
		y.delays = append(y.delays, delay{Range: p.Range, during: t.last, processors: [2]int32{t.processor, t.processor}})
	case reason.Uninterruptible && p.Length() < moment && !y.over:
		t.calls = true
		t.last.ran += p.Length()
	case p.Reason == model.ReasonUnseen && p.Length() == 0:
	case reason.Waits():
		y.addWait(t, p)
	}
}

func (y *story) addRun(t *life, p sched.Period) {
	t.last.ran += p.Length()
	t.last.firstRun = cmp.Or(t.last.firstRun, p.From)
	t.last.lastRun = p.From
	t.longestRun = max(t.longestRun, p.Length())
	y.ran += p.Length()
	if p.Reason == model.ReasonRunning && p.Length() >= realWork {
		y.runs[t.processor] = append(y.runs[t.processor], run{Range: p.Range, thread: t})
	}
}

func (y *story) addWait(t *life, p sched.Period) {
	if y.Threads.Reasons[p.Reason].Uninterruptible {
		t.calls = true
	} else {
		t.waits = true
	}
	s := y.newSpell(t, p.Range)
	s.reason, s.stack, s.open = p.Reason, p.Stack, y.over
	if p.Waker != 0 && p.Waker != t.id {
		s.waker = y.life(p.Waker, p.To).last
		s.waker.woke = append(s.waker.woke, s)
	}
	y.spells = append(y.spells, s)
}

// findManagers tells the runtime's own threads in a log that began too late to name them: they were there before it,
// and wait only in foreign calls.
func (y *story) findManagers() {
	if len(y.Threads.Internal) > 0 {
		return
	}
	for _, t := range y.lives {
		t.internal = !t.created && t.calls && !t.waits
	}
}

func (y *story) classify(s *spell) {
	reason := &y.Threads.Reasons[s.reason]
	switch {
	case s.open:
	case reason.State != model.ThreadBlocked:
		s.own = true
	case s.waker == nil: // an exception ended it, as from a time limit
		s.own = reason.Provisional && s.reason != model.ReasonUnseen
	case s.waker.thread.internal || s.waker.thread.isErrand():
		s.own = true
	default:
		child := s.waker.thread
		joins := child.parent == s.thread && child.finished && child.born >= s.prev.To
		s.call = joins || s.awaitsAnswer() || y.keptLock(s)
		s.own = s.call
	}
}

// keptLock reports whether a thread came out of a wait for something else and freed a declared lock, for which another
// thread had begun to queue during that wait.
func (y *story) keptLock(s *spell) bool {
	queued := func(w *spell) bool {
		return y.Threads.Reasons[w.reason].Lock && w.From >= s.From && s.To-w.From >= shortestHold
	}
	return !y.Threads.Reasons[s.reason].Lock && slices.ContainsFunc(s.woke, queued)
}

// awaitsAnswer reports whether the thread woke an idle one, which slept or waited for I/O and then woke it in return,
// and whether it then went on to wake a third.
func (s *spell) awaitsAnswer() bool {
	const longIdle = 10 * moment
	asked := s.waker
	for i := 0; asked.own && i < lookBack; i++ {
		asked = asked.prev
	}
	answers := asked != s.waker && asked.waker == s.prev && asked.Length() >= longIdle
	return answers && len(s.woke) > 0 && s.woke[0].thread != asked.thread
}

// isErrand reports whether the runtime started the thread to do one thing for it, such as to end a time limit.
func (t *life) isErrand() bool { return t.parent != nil && t.parent.internal }

// markFutile needs every wait to be classified, since it looks at the next.
func (s *spell) markFutile() {
	if s.prev.futile {
		s.since = s.prev.since
	}
	blocksAgain := s.next != nil && !s.next.own && (s.next.reason == s.reason || s.reason == model.ReasonUnseen)
	s.futile = s.contended() && s.didNothing() && blocksAgain
}

func (s *spell) didNothing() bool { return s.ran < realWork && len(s.woke) == 0 && !s.forked }

// contended reports whether another of the program's threads ended the wait.
func (s *spell) contended() bool { return s.waker != nil && !s.own && !s.thread.internal }

// ends reports whether the thread finished in this spell.
func (s *spell) ends() bool { return s.next == nil && s.thread.finished }
