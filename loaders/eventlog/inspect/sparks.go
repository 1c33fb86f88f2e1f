package inspect

import (
	"fmt"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
)

// sparkThreads is the machine "sparks". It follows only the threads that are announced as spark threads.
func (w *world) sparkThreads(item *ordered.Item) string {
	if item.Cap == eventlog.NoCap {
		return offCapability
	}
	thread, current := item.Named, *w.running.of(item.Cap)
	if item.ID == eventlog.SparkRun || item.ID == eventlog.SparkSteal {
		thread = current
	}
	state := w.states.of(thread)
	switch {
	case item.ID == eventlog.CreateSparkThread && *state != uncreated:
		return "spark " + state.describe(thread)
	case item.ID == eventlog.CreateSparkThread:
		*state, w.sparks[thread] = queued, 0
	case item.ID == eventlog.RunThread && current != 0:
		return fmt.Sprintf("cap %d is still running spark thread %d", item.Cap, current)
	case *state == uncreated:
		return ""
	case *state == finished:
		return "spark " + state.describe(thread)
	case item.ID == eventlog.SparkRun || item.ID == eventlog.SparkSteal:
		w.sparks[thread]++
	default: // a spark thread can be pre-empted even before its first spark
		if conflict := w.running.runOrStop(item, *state); conflict != "" {
			return conflict
		}
		*state = running
		if item.ID == eventlog.StopThread {
			*state = stateAfter(item.Status())
		}
	}
	if w.changed != nil {
		w.changed(step{item, uint64(thread), describeSpark(*state, w.sparks[thread]), *state == finished})
	}
	if *state == finished {
		delete(w.sparks, thread)
	}
	return ""
}

// describeSpark is given how many sparks the thread has started.
func describeSpark(state threadState, n int) string {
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
