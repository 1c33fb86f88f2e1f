package model

// Remote steers the program behind a live source. Requests take effect at the program's next event.
// Its methods are safe on any goroutine. Those that return an error write to the connection, and may wait for it.
type Remote interface {
	Pause() error
	Step() error // runs a paused program up to its next event
	Resume() error
	// Paused reports whether the program has said that it has stopped, and has not been resumed since.
	Paused() bool
	// Filters returns a copy of the filters in force, one for each event.
	Filters() []EventFilter
	// SetFilters takes what Filters returned, changed.
	SetFilters([]EventFilter) error
}

// EventFilter says what a live source does at one of its events.
type EventFilter struct {
	Name    string
	Count   int  // how often it has happened, sent or not; only for reading
	Enabled bool // send a snapshot
	Period  int  // send only every Nth; at least 1
	Delay   Time // wait this long afterwards, for slow motion
	Pause   bool // stop afterwards
}
