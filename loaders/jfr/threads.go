package jfr

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"sync"

	"fermata/model"
	"fermata/model/sched"
	"fermata/model/sched/threadlog"
)

const (
	reasonUnknown = model.FirstOwnReason + iota
	reasonMonitor
	reasonLock
	reasonNotify
	reasonPark
	reasonSleep
	reasonSocketRead
	reasonSocketWrite
	reasonFileRead
	reasonFileWrite
)

func reasons() []model.Reason {
	return []model.Reason{
		{State: model.ThreadUnknown, Name: "running, or in a wait that was not recorded", Heading: "Unknown"},
		{State: model.ThreadBlocked, Name: "blocked on a monitor", Heading: "Monitor", Owned: true},
		{State: model.ThreadBlocked, Name: "parked for a lock", Heading: "Lock", Lock: true},
		{State: model.ThreadBlocked, Name: "in Object.wait", Heading: "Object.wait", Unexplained: true},
		{State: model.ThreadBlocked, Name: "parked", Heading: "Parked", Unexplained: true},
		{State: model.ThreadSleeping, Name: "sleeping", Heading: "Sleeping"},
		{State: model.ThreadIO, Name: "reading a socket", Heading: "Socket read"},
		{State: model.ThreadIO, Name: "writing to a socket", Heading: "Socket write"},
		{State: model.ThreadIO, Name: "reading a file", Heading: "File read"},
		{State: model.ThreadIO, Name: "writing a file", Heading: "File write"},
	}
}

// waitEvents are the types of event behind the reasons, with their names for people.
func waitEvents() [][2]string {
	return [][2]string{
		{"jdk.JavaMonitorEnter", "Waits for monitors"}, {"jdk.JavaMonitorWait", "Object.wait"},
		{"jdk.ThreadPark", "Parks"}, {"jdk.ThreadSleep", "Sleeps"},
		{"jdk.SocketRead", "Socket reads"}, {"jdk.SocketWrite", "Socket writes"},
		{"jdk.FileRead", "File reads"}, {"jdk.FileWrite", "File writes"},
	}
}

// placedWait is a wait on the axis.
type placedWait struct {
	sched.Period
	target model.TargetID
}

// placeWaits sorts the waits by thread and time. Of a wait within another, such as the park of a virtual thread in a
// read, the outer one says more.
func (s *snapshot) placeWaits() []placedWait {
	waits := make([]placedWait, 0, s.waitCount)
	for i := range s.runs {
		r := &s.runs[i]
		for _, w := range r.waits {
			period := sched.Period{
				Range: r.span(w.timing), Thread: model.ThreadID(w.thread), Waker: model.ThreadID(w.other),
				Stack: w.stack, Reason: w.reason,
			}
			waits = append(waits, placedWait{period, w.target})
		}
	}
	slices.SortFunc(waits, func(a, b placedWait) int {
		return cmp.Or(cmp.Compare(a.Thread, b.Thread), cmp.Compare(a.From, b.From), cmp.Compare(b.To, a.To))
	})
	var before placedWait
	return slices.DeleteFunc(waits, func(w placedWait) bool {
		if w.Thread == 0 || w.Length() == 0 || w.Thread == before.Thread && w.To <= before.To {
			return true
		}
		before = w
		return false
	})
}

func (s *snapshot) waitedOn(thread model.ThreadID, at model.Time) model.Target {
	waits := s.placedWaits()
	i := sort.Search(len(waits), func(i int) bool {
		return waits[i].Thread > thread || waits[i].Thread == thread && waits[i].To > at
	})
	if i == len(waits) || waits[i].Thread != thread || waits[i].From > at {
		return model.Target{}
	}
	return s.targets[waits[i].target]
}

// lives returns the start and the end of each Java thread. A thread lives as long as its run unless an event says not.
func (s *snapshot) lives() []model.Transition {
	lives := make([]model.Range, len(s.threads))
	for id, t := range s.threads {
		lives[id] = s.runs[t.run].recorded()
	}
	for i := range s.runs {
		for _, e := range s.runs[i].lives {
			if at := s.runs[i].span(timing{from: e.at}).From; e.ends {
				lives[e.thread].To = at
			} else {
				lives[e.thread].From = at
			}
		}
	}
	for _, w := range s.placedWaits() {
		life := &lives[w.Thread]
		life.From, life.To = min(life.From, w.From), max(life.To, w.To)
	}
	var changes []model.Transition
	for id, life := range lives {
		if s.threads[id].number > 0 && life.Length() > 0 {
			changes = append(changes,
				model.Transition{Time: life.From, Thread: model.ThreadID(id), Reason: reasonUnknown},
				model.Transition{Time: life.To, Thread: model.ThreadID(id), Reason: model.ReasonFinished})
		}
	}
	return changes
}

func (s *snapshot) logThreads(extent model.Range) *model.Process {
	log := threadlog.New(reasons()...)
	for id := 1; id < len(s.threads); id++ {
		log.Thread(uint64(id)) // so that its IDs are ours
	}
	waits := make([]sched.Period, len(s.placedWaits()))
	for i, w := range s.placedWaits() {
		waits[i] = w.Period
	}
	log.AppendWaits(waits, reasonUnknown, s.lives()...)
	return &log.Snapshot(extent, nil, nil).Processes[0]
}

// lazyHistory puts off sorting the waits, which most snapshots of a load are never asked for.
type lazyHistory func() *model.Process

func (h lazyHistory) Replay(ctx context.Context, r model.Range, visit func(*model.Transition) error) error {
	return h().History.Replay(ctx, r, visit)
}

func (h lazyHistory) Pages(r model.Range) int { return h().History.Pages(r) }

func (h lazyHistory) Widen(r model.Range, before, after int) model.Range {
	return h().History.Widen(r, before, after)
}

// cheapWaits is as many as are laid out in some tens of milliseconds.
const cheapWaits = 100_000

func (s *snapshot) describeThreads(trace *model.Trace, extent model.Range) *model.Threads {
	history := lazyHistory(sync.OnceValue(func() *model.Process { return s.logThreads(extent) }))
	threads := &model.Threads{
		ThreadNames: s, Noun: "thread", ProcessorNoun: "processor", Reasons: model.Reasons(reasons()...),
		End: extent.To, Stacks: s.stacks, Labelled: true, WaitsOnly: true, WaitedOn: s.waitedOn,
		Internal: map[model.ThreadID]model.ReasonID{},
		Processes: []model.Process{{
			Extent: extent, Recorded: extent, RunStart: extent.From, CompleteUntil: extent.To,
			Stops: cmp.Or(trace.Stops, new(model.Stops)), History: history,
			Idle: func(r model.Range) []model.Range { return history().Idle(r) },
		}},
	}
	for id, t := range s.threads {
		if t.internal {
			threads.Internal[model.ThreadID(id)] = model.ReasonUnseen
		}
	}
	recorded, shortest := false, model.Time(0)
	for _, kind := range waitEvents() {
		if c := s.coverage(kind[0]); c.enabled {
			recorded, shortest = true, max(shortest, c.threshold)
		}
	}
	if s.waitCount > 0 || recorded {
		threads.History, threads.ShowLanes = history, s.waitCount > 0 && s.waitCount <= cheapWaits
	}
	if shortest > 0 {
		threads.Note = "waits from " + shortest.String()
	}
	return threads
}

// Label implements model.ThreadNames.
func (s *snapshot) Label(thread model.ThreadID, _ model.Time) string { return s.threads[thread].name }

// Number implements model.ThreadNames. It is Java's ID or, for a thread that has none, the system's.
func (s *snapshot) Number(thread model.ThreadID) (number uint64, run int) {
	t := &s.threads[thread]
	return uint64(max(t.number, -t.number)), int(t.run)
}

// Find implements model.ThreadNames.
func (s *snapshot) Find(number uint64, run int) (model.ThreadID, bool) {
	find := func(number int64) int {
		return slices.IndexFunc(s.threads, func(t thread) bool { return t.number == number && int(t.run) == run })
	}
	id := find(int64(number))
	if id < 0 {
		id = find(-int64(number))
	}
	return model.ThreadID(id), id > 0
}
