package inspect

import (
	"fmt"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
)

// sparkThreads is the machine "sparks". It follows only the threads that are announced as spark threads.
type sparkThreads struct {
	*observer
	states threadStates
	caps   runningThreads
	live   map[uint32]sparkCount
}

// sparkCount is how many sparks a thread has started.
type sparkCount int

func (m *sparkThreads) step(item *ordered.Item) string {
	if item.Cap == eventlog.NoCap {
		return offCapability
	}
	thread, current := item.Named, *m.caps.of(item.Cap)
	if item.ID == eventlog.SparkRun || item.ID == eventlog.SparkSteal {
		thread = current
	}
	state := m.states.of(thread)
	switch {
	case item.ID == eventlog.CreateSparkThread && *state != uncreated:
		return "spark " + state.describe(thread)
	case item.ID == eventlog.CreateSparkThread:
		*state, m.live[thread] = queued, 0
	case item.ID == eventlog.RunThread && current != 0:
		return fmt.Sprintf("cap %d is still running spark thread %d", item.Cap, current)
	case *state == uncreated:
		return ""
	case *state == finished:
		return "spark " + state.describe(thread)
	case item.ID == eventlog.SparkRun || item.ID == eventlog.SparkSteal:
		m.live[thread]++
	default: // a spark thread can be pre-empted even before its first spark
		if conflict := m.caps.runOrStop(item, *state); conflict != "" {
			return conflict
		}
		*state = running
		if item.ID == eventlog.StopThread {
			*state = stateAfter(item.Status())
		}
	}
	if m.changed != nil {
		m.changed(item, uint64(thread), m.live[thread].describe(*state), *state == finished)
	}
	if *state == finished {
		delete(m.live, thread)
	}
	return ""
}

func (n sparkCount) describe(state threadState) string {
	switch {
	case state == finished:
		return state.String()
	case n == 0 && state == running:
		return "looking for a spark"
	case n == 0:
		return "created"
	case state == running:
		return fmt.Sprintf("running spark %d", n)
	}
	return fmt.Sprintf("paused in spark %d", n)
}
