package ghc

import (
	"context"
	"fmt"

	"fermata/loaders/eventlog"
	"fermata/model"
)

// maxThreads bounds the threads that one replay follows, at about 130 bytes each.
const maxThreads = 4_000_000

// thread is what a replay knows of one thread.
type thread struct {
	id           threadID
	first, since model.Time                // when it was first seen, and when its state began
	times        [stateFinished]model.Time // inside the range that is measured
	runs         uint32
	index        int32  // in scheduler.threads
	stream       int32  // of its latest event
	hint         uint32 // who ends the wait if the wake-up does not say: a black hole's owner, or an early waker
	parent       uint32 // the thread that created it, if that was seen
	state        threadState
	role         role
}

func (t *thread) total() (total model.Time) {
	for _, time := range &t.times {
		total += time
	}
	return total
}

// scheduler follows threads from state to state, through the events of all capabilities in order of time.
type scheduler struct {
	*snapshot
	measured model.Range
	only     map[threadID]bool // if set, other threads are passed over
	// onLeave, if set, hears of each state as it ends, with the thread that ended it or zero.
	onLeave func(t *thread, until model.Time, waker threadID)

	from    model.Time
	threads []*thread
	dense   []*thread // by id, which the runtime counts up from 1
	sparse  map[threadID]*thread
	spare   []thread

	calm   model.Range // a stretch between two stops, which saves most searches for them
	calmIn *process
}

// follow replays r and ends the states that are still open at its end.
func (m *scheduler) follow(ctx context.Context, streams []*stream, r model.Range) error {
	m.sparse, m.from = map[threadID]*thread{}, r.From
	if err := m.replay(ctx, streams, r, classThread, m.visit); err != nil {
		return err
	}
	for _, t := range m.threads {
		if p := m.owners[t.stream]; t.state != stateFinished { // any capability may have changed it after its last event
			m.move(t, max(min(r.To, p.extent.To, p.completeUntil), t.since), t.state, 0)
		}
	}
	return nil
}

func (m *scheduler) visit(e *event, payload fields) error {
	run := m.streams[e.stream].run
	id := threadKey(run, threadOf(payload))
	if m.only != nil && !m.only[id] {
		return nil
	}
	t := m.find(id)
	if t == nil {
		if len(m.threads) == maxThreads {
			return fmt.Errorf("%w: there are more than %s threads; cut a shorter range out of the log", model.ErrTooLarge, model.Count(maxThreads))
		}
		t = m.add(id, e)
	}
	switch e.kind() {
	case eventlog.CreateThread, eventlog.ThreadRunnable:
		if t.state == stateUnknown {
			t.since = e.time
		}
		if t.state != stateRunning && t.state != stateRunnable {
			m.move(t, e.time, stateRunnable, 0)
		}
	case eventlog.RunThread:
		m.move(t, e.time, stateRunning, 0)
		if t.stream = e.stream; m.measured.Contains(e.time) {
			t.runs++
		}
	case eventlog.StopThread:
		m.stop(t, e, payload)
	case eventlog.ThreadWakeup:
		m.wake(t, e, run)
	}
	return nil
}

func (m *scheduler) stop(t *thread, e *event, payload fields) {
	if t.state == stateRunning && t.stream != e.stream {
		return // a coarse clock has tied this with the next run, on another capability
	}
	const ownerOffset = 6
	hint := t.hint
	if e.status.is(eventlog.BlockedOnBlackHole) {
		hint = threadOf(payload[ownerOffset:])
	}
	m.move(t, e.time, e.status.state(), 0)
	t.hint = hint
}

// wake ends a wait at its first wake-up. One across capabilities is logged again, by no thread, where it arrives.
func (m *scheduler) wake(t *thread, e *event, run int) {
	waker := e.running
	switch {
	case t.state == stateRunning && waker != t.id.number():
		t.hint = waker // it has joined a queue and is yet to log its stop
	case t.state.waits() && t.state != stateForeign:
		if waker == 0 {
			waker = t.hint
		}
		var id threadID
		if waker != 0 {
			id = threadKey(run, waker)
		}
		// The threaded runtime sleeps and waits for I/O on an MVar, which one of its managers fills.
		if by := m.roleOf(id); by != roleProgram && (t.state == stateMVar || t.state == stateUnknown) {
			t.state = [...]threadState{roleTimers: stateSleeping, roleIO: stateIO}[by]
		}
		m.move(t, e.time, stateRunnable, id)
	}
}

func (m *scheduler) roleOf(id threadID) role {
	if t := m.find(id); t != nil {
		return t.role
	}
	return m.roles[id]
}

func (m *scheduler) move(t *thread, at model.Time, next threadState, waker threadID) {
	if t.state < stateFinished {
		spent := model.Range{From: max(t.since, m.measured.From), To: min(at, m.measured.To)}
		t.times[t.state] += spent.Length()
		if t.state == stateRunnable && spent.Length() > 0 {
			stopped := m.stoppedIn(m.owners[t.stream], spent)
			t.times[stateRunnable] -= stopped
			t.times[stateStopped] += stopped
		}
	}
	if m.onLeave != nil {
		m.onLeave(t, at, waker)
	}
	t.state, t.since, t.hint = next, at, 0
}

// stoppedIn returns how much of r the process was stopped for.
func (m *scheduler) stoppedIn(p *process, r model.Range) model.Time {
	if p == m.calmIn && r.From >= m.calm.From && r.To <= m.calm.To {
		return 0
	}
	stops := &p.stops.List
	if p != m.calmIn || r.To > m.calm.To {
		_, next := stops.Starting(r)
		m.calmIn, m.calm = p, model.Everything()
		if next > 0 {
			m.calm.From = stops.At(next - 1).To
		}
		if next < stops.Len() {
			m.calm.To = stops.StartAt(next)
		}
	}
	return stops.Covered(r)
}

func (m *scheduler) find(id threadID) *thread {
	if id < threadID(len(m.dense)) && m.dense[id] != nil {
		return m.dense[id]
	}
	return m.sparse[id]
}

func (m *scheduler) add(id threadID, e *event) *thread {
	if len(m.spare) == 0 {
		m.spare = make([]thread, min(len(m.threads)+16, 4096))
	}
	t := &m.spare[0]
	*t = thread{id: id, first: e.time, since: e.time, index: int32(len(m.threads)), stream: e.stream, state: stateUnknown, role: m.roles[id]}
	if e.kind() == eventlog.CreateThread {
		t.parent = e.running
	} else if e.kind() == eventlog.ThreadWakeup {
		t.since = max(m.from, m.runs[id.run()].start) // it has been waiting since before the replay
	}
	m.spare, m.threads = m.spare[1:], append(m.threads, t)
	if id >= threadID(1<<16+8*len(m.threads)) {
		m.sparse[id] = t
		return t
	}
	for threadID(len(m.dense)) <= id {
		m.dense = append(m.dense, nil)
	}
	m.dense[id] = t
	return t
}
