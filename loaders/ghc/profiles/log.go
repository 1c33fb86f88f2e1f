// Package profiles reads the profiles in an eventlog: the heap's, the time profile, and ticky and perf counters.
package profiles

import (
	"context"

	"fermata/loaders/eventlog"
	"fermata/model"
)

// Event is an event with its place on the trace's axis. Its payload lasts for the visit.
type Event struct {
	eventlog.Event
	At       model.Time
	Run      int
	RunStart model.Time
}

// Log is the events of one kind of profile.
type Log struct {
	// Replay visits them all, in order of time.
	Replay func(ctx context.Context, visit func(Event)) error
	End    model.Time
}

// defined is a number that a run gives to something: a cost centre, an info table, a counter.
type defined struct {
	run    int
	number uint64
}
