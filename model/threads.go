package model

import (
	"context"
	"strconv"
	"sync"
)

// ThreadID is a format's own key for a thread. Zero is no thread. Keys that count up from 1 are the fastest, so a
// format whose runtime has large IDs keeps those in a table, as threadlog.Log does.
type ThreadID int64

// ThreadState is what a thread is doing, in terms that fit every runtime.
type ThreadState string

// The states of a thread.
const (
	ThreadRunning  ThreadState = "running"
	ThreadRunnable ThreadState = "runnable"
	ThreadBlocked  ThreadState = "blocked" // until another thread acts
	ThreadIO       ThreadState = "io"
	ThreadSleeping ThreadState = "sleeping"
	ThreadStopped  ThreadState = "stopped" // with the whole process
	ThreadUnknown  ThreadState = "unknown" // the trace does not say, so it may be running
)

// Tone returns the colour of a state.
func (s ThreadState) Tone() Tone {
	switch s {
	case ThreadRunning:
		return ToneRunning
	case ThreadRunnable:
		return ToneRunnable
	case ThreadBlocked:
		return ToneBlocked
	case ThreadIO:
		return ToneYoung
	case ThreadSleeping:
		return ToneMixed
	case ThreadStopped:
		return ToneGC
	}
	return ToneMuted
}

// Title names a state at the head of a column or a line.
func (s ThreadState) Title() string {
	if s == ThreadIO {
		return "I/O"
	}
	return Capitalised(string(s))
}

// Reason is a runtime's own account of a state, such as being blocked on an MVar.
type Reason struct {
	State   ThreadState
	Name    string // ends the sentence "The thread was ...": "blocked on an MVar"
	Heading string // of its column in the thread table: "MVar"

	Owned           bool // a transition into it says which thread holds what is waited for
	Lock            bool // what is waited for is known to be a lock, and not a queue
	Retries         bool // the thread is woken to look whether it can go on, as a transaction is
	Unexplained     bool // blocked, but not known to be waiting for another thread
	Uninterruptible bool // a Wake does not end it
	Provisional     bool // if one of Threads.Internal ends the wait, it takes that thread's reason
}

// Waits reports whether the thread cannot go on by itself.
func (r *Reason) Waits() bool {
	return r.State == ThreadBlocked || r.State == ThreadIO || r.State == ThreadSleeping
}

// Contends reports whether only another thread can end the wait.
func (r *Reason) Contends() bool { return r.State == ThreadBlocked && !r.Unexplained }

// ReasonID is an index into Threads.Reasons, of at most MaxReason.
type ReasonID uint8

// The reasons that every format has. Its own are numbered from FirstOwnReason.
const (
	ReasonUnseen ReasonID = iota // before the first transition that a replay meets
	ReasonFinished
	ReasonRunning
	ReasonRunnable
	ReasonStopped // no format reports it: it is the part of a runnable time that lies in a stop
	FirstOwnReason
)

// Reasons lists the reasons that every format has, followed by a format's own.
func Reasons(own ...Reason) []Reason {
	return append([]Reason{
		ReasonUnseen:   {State: ThreadBlocked, Name: "blocked", Unexplained: true, Provisional: true},
		ReasonFinished: {Name: "finished"},
		ReasonRunning:  {State: ThreadRunning, Name: "running", Heading: "Running"},
		ReasonRunnable: {State: ThreadRunnable, Name: "runnable", Heading: "Runnable"},
		ReasonStopped:  {State: ThreadStopped, Name: "stopped for GC", Heading: "Stopped"},
	}, own...)
}

// TransitionKind says how a transition changes its thread.
type TransitionKind uint8

const (
	// Enter gives the thread the transition's Reason.
	Enter TransitionKind = iota
	// Create makes a new thread runnable.
	Create
	// Wake makes the thread runnable if it is waiting. It suits a runtime that logs wake-ups early, or twice.
	Wake
)

// Transition is a change in what one thread is doing.
type Transition struct {
	Time      Time
	Thread    ThreadID
	Waker     ThreadID // the thread that ended its wait, or that created it
	Owner     ThreadID // for an Owned reason, the thread that holds what it now waits for
	Stack     StackID  // where it now waits
	Process   int32    // an index into Threads.Processes
	Processor int32    // a running thread can be stopped only by the processor that runs it
	Kind      TransitionKind
	Reason    ReasonID
}

// ThreadHistory replays transitions, from a file or from memory. Its costs are counted in pages, of about a thousand
// events each.
type ThreadHistory interface {
	// Replay visits the transitions in r in order of time. The pointer lasts for the visit.
	Replay(ctx context.Context, r Range, visit func(*Transition) error) error
	// Pages returns how many pages touch r.
	Pages(r Range) int
	// Widen stretches r over about so many more pages, before it and after it.
	Widen(r Range, before, after int) Range
}

// ThreadNames relates a format's keys to what the runtime and the program call their threads.
type ThreadNames interface {
	// Label returns a thread's label at a time, or "". Threads that share a label are summed in the tables, so a
	// runtime without labels gives the function that the thread started in.
	Label(thread ThreadID, at Time) string
	// Number returns the runtime's own ID. Runs count from zero, in a log where the IDs start again.
	Number(thread ThreadID) (number uint64, run int)
	// Find is the inverse of Number.
	Find(number uint64, run int) (ThreadID, bool)
}

// Process is a group of threads that share processors and stops.
type Process struct {
	Title         string
	Extent        Range
	Recorded      Range // the part of Extent that the trace covers
	RunStart      Time  // no thread has waited since before it
	CompleteUntil Time  // after it, transitions may be missing
	Processors    int   // zero if the trace does not show them
	Stops         *Stops
	History       ThreadHistory // of its threads alone
	// Idle returns the gaps in r during which next to nothing ran. It may be nil.
	Idle func(r Range) []Range
	// Signs add up over the list. Without them no leak or contention is looked for.
	Signs []*Signs
}

// ThreadsTrack is the ID of the source of thread lanes.
const ThreadsTrack = "threads"

// Threads describes a trace's threads. Package sched makes lanes, tables, waits and findings of it.
type Threads struct {
	ThreadNames
	Noun          string // "thread", "goroutine"
	ProcessorNoun string // "capability"
	Reasons       []Reason
	Processes     []Process
	End           Time

	History ThreadHistory // nil if the trace names threads, but does not record what they do
	Stacks  *Stacks       // nil if waits have none

	// Internal holds the runtime's own threads, which are never to blame. A thread that serves timers or I/O has the
	// reason for which it wakes others, and the rest have ReasonUnseen.
	Internal  map[ThreadID]ReasonID
	Labelled  bool // some threads have labels
	ShowLanes bool // a few lanes are worth showing unasked, and take only some tens of milliseconds to build

	WaitsOnly bool   // the trace records waits and nothing between them, so no thread is ever known to run
	Note      string // what the lanes leave out: "waits from 10 ms"
	HogAdvice string // why a thread of this runtime can keep its processor, and the cure
	// SharedQueue says that any processor may take any runnable thread.
	SharedQueue bool

	// Spans are the format's own. They may be nil, as may each of the functions.
	Spans      *Lazy[*Intervals]
	SpanThread func(span Interval) ThreadID // that started it, or zero
	// SpanEndThread is the thread that ended it, or zero. Without it, a span is taken to stay on one thread.
	SpanEndThread func(span Interval) ThreadID
	SpanProcess   func(span Interval) int // needed only with several processes
	// RunAt returns the stretch for which a thread was running at a time.
	RunAt func(thread ThreadID, at Time) (Range, bool)
	// WaitedOn returns the lock, peer or file of the wait that a thread was in at a time.
	WaitedOn func(thread ThreadID, at Time) Target

	// Index is where package sched keeps what it has worked out, so that every view of these threads shares it.
	Index sync.Map
}

// Numbered names a thread by its number: "thread 12".
func (t *Threads) Numbered(thread ThreadID) string {
	number, _ := t.Number(thread)
	return t.Noun + " " + strconv.FormatUint(number, 10)
}

// Name returns a thread's label at a time, or else its number.
func (t *Threads) Name(thread ThreadID, at Time) string {
	if label := t.Label(thread, at); label != "" {
		return label
	}
	return t.Numbered(thread)
}

// Phrase is Name for use in a sentence, with a label in quotes.
func (t *Threads) Phrase(thread ThreadID, at Time) string {
	if label := t.Label(thread, at); label != "" {
		return Quoted(label)
	}
	return t.Numbered(thread)
}

// Track returns the ID of a thread's lane: "threads:#12", or "threads:#12.2" in the second run.
func (t *Threads) Track(thread ThreadID) string {
	number, run := t.Number(thread)
	id := ThreadsTrack + ":#" + strconv.FormatUint(number, 10)
	if run > 0 {
		id += "." + strconv.Itoa(run+1)
	}
	return id
}

// Quoted sets text from a trace apart in a sentence.
func Quoted(text string) string { return "“" + text + "”" }
