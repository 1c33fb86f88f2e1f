package inspect

import (
	"fmt"
	"slices"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
)

type threadState uint8

const (
	uncreated threadState = iota
	queued
	running
	blocked
	foreign
	finished
)

func (s threadState) String() string {
	return [...]string{"not created", "queued", "running", "blocked", "in a foreign call", "finished"}[s]
}

func (s threadState) describe(thread uint32) string {
	return fmt.Sprintf("thread %d %s", thread, [...]string{
		"has not been created", "exists and is waiting to run", "is running",
		"exists and is blocked", "is in a foreign call", "has finished",
	}[s])
}

const (
	statesPerPage = 64
	offCapability = "the event is not on any capability"
)

// threadStates takes about a byte for each thread, since runtimes number them in sequence.
type threadStates struct {
	pages  map[uint32]*statePage
	recent [64]*statePage
}

type statePage struct {
	number uint32
	states [statesPerPage]threadState
}

func (t *threadStates) of(thread uint32) *threadState {
	number := thread / statesPerPage
	recent := &t.recent[number%uint32(len(t.recent))]
	if *recent == nil || (*recent).number != number {
		if t.pages[number] == nil {
			t.pages[number] = &statePage{number: number}
		}
		*recent = t.pages[number]
	}
	return &(*recent).states[thread%statesPerPage]
}

// runningThreads holds the thread that each capability is running, or zero.
type runningThreads []uint32

func (o *runningThreads) of(capability uint16) *uint32 {
	if missing := int(capability) + 1 - len(*o); missing > 0 {
		*o = append(*o, make([]uint32, missing)...)
	}
	return &(*o)[capability]
}

// runOrStop takes in a run or a stop, given the state of its thread.
func (o *runningThreads) runOrStop(item *ordered.Item, state threadState) (conflict string) {
	if item.Cap == eventlog.NoCap {
		return offCapability
	}
	switch current := o.of(item.Cap); {
	case item.ID == eventlog.StopThread && *current == item.Named:
		*current = 0
	case state == running:
		return fmt.Sprintf("thread %d is already running on cap %d", item.Named, slices.Index(*o, item.Named))
	case *current != 0:
		return fmt.Sprintf("cap %d is still running thread %d", item.Cap, *current)
	case item.ID == eventlog.StopThread:
		return fmt.Sprintf("thread %d is not running, and cap %d is idle", item.Named, item.Cap)
	default:
		*current = item.Named
	}
	return ""
}

// threadRuns is the machine "threadrun".
func (w *world) threadRuns(item *ordered.Item) string {
	state := w.states.of(item.Named)
	if conflict := w.running.runOrStop(item, *state); conflict != "" {
		return conflict
	}
	*state = queued
	if item.ID == eventlog.RunThread {
		*state = running
	}
	if w.changed != nil && *state == running {
		w.changed(step{item, uint64(item.Named), fmt.Sprintf("running on cap %d", item.Cap), false})
	} else if w.changed != nil {
		w.changed(step{item, uint64(item.Named), "not running", true})
	}
	return ""
}

// threadLives is the machine "threads".
func (w *world) threadLives(item *ordered.Item) string {
	state := w.states.of(item.Named)
	var next threadState
	switch {
	case item.Cap == eventlog.NoCap:
		return offCapability
	case (item.ID == eventlog.CreateThread) != (*state == uncreated):
		return state.describe(item.Named)
	case item.ID == eventlog.CreateThread:
		next = queued
	case item.ID == eventlog.ThreadWakeup:
		// The runtime logs a wake-up before it looks at the thread, which may be running or even finished by then.
		if *state != blocked || !arrives(item) {
			return ""
		}
		next = queued
	case *state == finished && !w.finishesTwice:
		return state.describe(item.Named)
	default:
		if conflict := w.running.runOrStop(item, *state); conflict != "" {
			return conflict
		}
		next = running
		if item.ID == eventlog.StopThread {
			next = stateAfter(item.Status())
		}
	}
	*state = next
	if w.changed != nil {
		w.changed(step{item, uint64(item.Named), next.String(), next == finished})
	}
	return ""
}

// arrives reports whether a wake-up takes effect. One that crosses capabilities is logged on both, and counts on the
// thread's own.
func arrives(wakeup *ordered.Item) bool {
	const capField = 1
	return eventlog.ThreadWakeup.Layout().Number(wakeup.Payload, capField) == uint64(wakeup.Cap)
}

func stateAfter(status eventlog.StopStatus) threadState {
	switch {
	case status.Runnable():
		return queued
	case status == eventlog.ForeignCall:
		return foreign
	case status == eventlog.ThreadFinished:
		return finished
	}
	return blocked
}

// threadPool is the machine "threadpool".
func (w *world) threadPool(item *ordered.Item) string {
	if item.ID == eventlog.StopThread && item.Status() != eventlog.ThreadFinished {
		return ""
	}
	state, now := w.states.of(item.Named), "alive"
	switch {
	case item.ID == eventlog.CreateThread && *state == queued:
		return fmt.Sprintf("thread %d already exists", item.Named)
	case item.ID == eventlog.CreateThread:
		*state = queued
	case *state == finished && item.ID == eventlog.StopThread && w.finishesTwice:
		return ""
	case *state != queued:
		return state.describe(item.Named)
	case item.ID == eventlog.StopThread:
		*state, now = finished, finished.String()
	}
	if w.changed != nil {
		w.changed(step{item, uint64(item.Named), now, *state == finished})
	}
	return ""
}
