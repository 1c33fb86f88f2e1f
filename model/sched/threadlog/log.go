// Package threadlog keeps what a loader learns of threads: their transitions, their labels, and when nothing ran.
// Package sched answers questions about them.
package threadlog

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"fermata/model"
	"fermata/model/sched"
)

// Log keeps the threads of one process in memory, for a format that cannot replay them from its file. It has one
// writer, and its snapshots can be read on any goroutine.
type Log struct {
	reasons  []model.Reason
	history  history
	ids      map[uint64]model.ThreadID
	numbers  model.Column[uint64] // the runtime's IDs, by ThreadID less one
	labels   LabelLog
	internal map[model.ThreadID]model.ReasonID

	end    model.Time
	latest []latestState    // by ThreadID
	live   []model.ThreadID // may still hold threads that have finished since the last resume point
	resume int              // the transition after that point

	running, blocked int
	idleSince        model.Time
	idleness         Idleness
	signs            model.Signs
}

type latestState struct {
	since  model.Time
	entry  int // as a resume point has it
	reason model.ReasonID
	listed bool // among the live
}

// New takes the format's own reasons, which are numbered from model.FirstOwnReason.
func New(reasons ...model.Reason) *Log {
	return &Log{
		reasons:  model.Reasons(reasons...),
		ids:      map[uint64]model.ThreadID{},
		internal: map[model.ThreadID]model.ReasonID{},
		latest:   make([]latestState, 1),
	}
}

// Thread returns the dense ID of the thread that has a runtime's ID. Every thread in a transition must come from here.
func (l *Log) Thread(number uint64) model.ThreadID {
	id, known := l.ids[number]
	if !known {
		id = model.ThreadID(len(l.latest))
		l.ids[number] = id
		l.numbers.Append(number)
		l.latest = append(l.latest, latestState{})
	}
	return id
}

// SetLabel names a thread from a time on.
func (l *Log) SetLabel(thread model.ThreadID, at model.Time, text string) {
	l.labels.Add(thread, at, []byte(text))
}

// SetInternal marks a thread as one of the runtime's own.
func (l *Log) SetInternal(thread model.ThreadID) { l.internal[thread] = model.ReasonUnseen }

// Append adds the next transition. Its time is raised to that of the one before, if it is earlier. Transitions are
// taken to be exact: a Wake always makes its thread runnable, and Process and Processor are not kept.
func (l *Log) Append(change model.Transition) {
	l.end = max(l.end, change.Time)
	change.Time = l.end
	if change.Kind != model.Enter {
		change.Reason = model.ReasonRunnable
	}
	if change.Kind == model.Wake {
		change.Kind = model.Enter
	}
	// Resume points are far enough apart to add little to the size of the transitions.
	if l.history.len()-l.resume >= 4*max(len(l.live), pageTransitions) {
		l.addResumePoint()
	}
	l.remember(&change, l.history.len())
	l.history.append(&change)
}

// AppendInitial gives the state that a thread has been in since time zero, for a format that tells of it only later.
// It must be the thread's first transition.
func (l *Log) AppendInitial(thread model.ThreadID, reason model.ReasonID, stack model.StackID) {
	change := model.Transition{Thread: thread, Reason: reason, Stack: stack}
	l.remember(&change, ^l.history.initial.Len())
	l.history.initial.Append(initialState{change, l.history.resumes.Len()})
}

func (l *Log) remember(change *model.Transition, entry int) {
	before := &l.latest[change.Thread]
	if !before.listed {
		l.live = append(l.live, change.Thread)
	}
	l.trackIdleness(before.reason, change.Reason)
	l.noteSigns(before, change)
	*before = latestState{change.Time, entry, change.Reason, true}
}

func (l *Log) noteSigns(before *latestState, change *model.Transition) {
	if before.reason == model.ReasonRunning {
		l.signs.AddRun(model.Range{From: before.since, To: change.Time})
	}
	if l.reasons[change.Reason].Waits() {
		l.signs.Waits.Add(change.Time)
	}
	switch {
	case change.Kind == model.Create:
		l.signs.Created.Add(change.Time)
	case change.Reason == model.ReasonFinished:
		l.signs.AddEnd(change.Time, change.Thread)
	case l.reasons[change.Reason].Retries:
		l.signs.Retries.Add(change.Time)
	}
}

func (l *Log) addResumePoint() {
	l.resume = l.history.len()
	point := resumePoint{next: l.resume}
	live := l.live[:0]
	for _, id := range l.live {
		if l.latest[id].reason == model.ReasonFinished {
			l.latest[id].listed = false
			continue
		}
		live = append(live, id)
		point.latest = append(point.latest, l.latest[id].entry)
	}
	l.live = live
	slices.Sort(point.latest)
	l.history.resumes.Append(point)
}

// trackIdleness notes the times when no thread is known to run, and the same threads stay blocked.
func (l *Log) trackIdleness(before, after model.ReasonID) {
	running, blocked := l.running, l.blocked
	if before == model.ReasonRunning {
		running--
	}
	if after == model.ReasonRunning {
		running++
	}
	if l.reasons[before].Contends() {
		blocked--
	}
	if l.reasons[after].Contends() {
		blocked++
	}
	if running == l.running && blocked == l.blocked {
		return
	}
	if l.running == 0 && l.blocked > 0 {
		l.idleness.Add(model.Range{From: l.idleSince, To: l.end})
	}
	l.running, l.blocked = running, blocked
	l.idleSince = l.end
}

// AppendWaits adds the transitions of a format that records whole waits, in any order, and nothing between them.
// After each wait its thread has the reason between, whose state is usually model.ThreadUnknown. Of a thread's waits
// that overlap, each counts from the end of the one before. It sorts waits, which must not begin before the log ends.
// Lives are the transitions with which threads start and finish, if those are known.
func (l *Log) AppendWaits(waits []sched.Period, between model.ReasonID, lives ...model.Transition) {
	slices.SortStableFunc(waits, func(a, b sched.Period) int { return cmp.Compare(a.From, b.From) })
	changes := make([]model.Transition, 0, 2*len(waits)+len(lives))
	finishes := func(change model.Transition) bool { return change.Reason == model.ReasonFinished }
	changes = append(changes, slices.DeleteFunc(slices.Clone(lives), finishes)...)
	reach := make([]model.Time, len(l.latest))
	for _, wait := range waits {
		from := max(wait.From, reach[wait.Thread])
		if wait.To <= from {
			continue
		}
		reach[wait.Thread] = wait.To
		start := model.Transition{Time: from, Thread: wait.Thread, Reason: wait.Reason, Stack: wait.Stack}
		if l.reasons[wait.Reason].Owned {
			start.Owner = wait.Waker
		}
		end := model.Transition{Time: wait.To, Thread: wait.Thread, Reason: between, Waker: wait.Waker}
		changes = append(changes, start, end)
	}
	for _, change := range lives {
		if finishes(change) {
			changes = append(changes, change)
		}
	}
	slices.SortStableFunc(changes, func(a, b model.Transition) int { return cmp.Compare(a.Time, b.Time) })
	for _, change := range changes {
		l.Append(change)
	}
}

// Snapshot describes the threads so far. The format may then set what else it knows, such as Noun, Spans and the
// process's Processors. Stops and stacks may be nil.
func (l *Log) Snapshot(extent model.Range, stops *model.Stops, stacks *model.Stacks) *model.Threads {
	history := new(l.history)
	idleness := new(l.idleness)
	numbers := l.numbers
	names := &logNames{numbers: numbers, labels: sync.OnceValue(new(l.labels).Sort)}
	names.ids = sync.OnceValue(func() map[uint64]model.ThreadID {
		ids := make(map[uint64]model.ThreadID, numbers.Len())
		for i, number := range numbers.Between(0, numbers.Len()) {
			ids[number] = model.ThreadID(i + 1)
		}
		return ids
	})
	process := model.Process{
		Extent: extent, Recorded: extent, RunStart: extent.From, CompleteUntil: extent.To,
		Stops: cmp.Or(stops, new(model.Stops)), History: history, Signs: []*model.Signs{new(l.signs)},
		Idle: func(r model.Range) []model.Range { return AllIdle([]*Idleness{idleness}, r) },
	}
	return &model.Threads{
		ThreadNames: names, Noun: "thread", ProcessorNoun: "processor", Reasons: l.reasons,
		Processes: []model.Process{process}, End: extent.To, History: history, Stacks: stacks,
		Internal: maps.Clone(l.internal), Labelled: l.labels.threads.Len() > 0,
	}
}

// logNames implements model.ThreadNames.
type logNames struct {
	numbers model.Column[uint64]
	labels  func() Labels
	ids     func() map[uint64]model.ThreadID
}

func (n *logNames) Label(thread model.ThreadID, at model.Time) string {
	return n.labels().At(thread, at)
}

func (n *logNames) Number(thread model.ThreadID) (number uint64, run int) {
	if thread == 0 {
		return 0, 0
	}
	return n.numbers.At(int(thread - 1)), 0
}

func (n *logNames) Find(number uint64, run int) (model.ThreadID, bool) {
	id, known := n.ids()[number]
	return id, known && run == 0
}
