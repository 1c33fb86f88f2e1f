package ghc

import (
	"fermata/loaders/ghc/nonmoving"
	"fermata/model"
	"fermata/model/ordering"
)

// promptly is the longest time from a thread's being preempted to a collection that it is taken to wait for. After
// longer it has moved to another capability, and this one is collecting because it is idle.
const promptly = 10 * model.Millisecond

// resumption notes when a capability went back to the program after collections.
type resumption struct {
	resumes     model.Column[model.Time] // the first run after each collection, whoever led it
	suspended   bool                     // no thread has run since a collection
	preempted   bool                     // the last thread to stop could have gone on
	preemptedAt model.Time
	lastStop    status
}

func (x *resumption) resume(t model.Time) {
	if x.suspended {
		x.resumes.Append(t)
	}
	x.suspended, x.preempted = false, false
}

// hasWork reports whether a thread is known to be waiting for the capability at t.
func (x *resumption) hasWork(t model.Time) bool { return x.preempted && t-x.preemptedAt < promptly }

// A stop's Ref is that of its pause. The non-moving collector's synchronisation has no pause, and gives its process.
func syncRef(p *process) int64 { return -1 - int64(p.index) }

// stopDraft is a stop whose end may still move up to the program's next run.
type stopDraft struct {
	from    model.Time
	parts   model.StopParts
	kind    model.KindID
	ref     int64
	awaited bool // a thread was waiting to go on, so the time until one runs is not idle time
}

func (d *stopDraft) end() model.Time { return d.from + d.parts.Total() }

// stopFinder lists one process's stops. It is given collections and synchronisations in order of time.
type stopFinder struct {
	*process
	stops    *model.Stops
	resumed  []int // for each stream, how many of its resumes came before the end of the draft
	nextSync int
	draft    stopDraft
	drafted  bool
	longest  model.Time // of the pauses in the draft
}

// findStops lists the times from a request for a collection until the process ran again.
func (p *process) findStops() *model.Stops {
	f := stopFinder{process: p, stops: &model.Stops{}, resumed: make([]int, len(p.streams))}
	kinds := pauseKinds{list: &f.stops.List}
	for s, at := range ledInOrder(p.streams) {
		c := s.collection(at)
		f.addSyncs(c.From)
		f.addCollection(c, kinds.of(s, c), pauseRef(s, at))
	}
	f.addSyncs(model.Forever)
	f.awaitRun(model.Forever)
	f.flush()
	return f.stops
}

// firstRun returns when any capability next went back to the program, or Forever.
func (f *stopFinder) firstRun(from model.Time) model.Time {
	first := model.Forever
	for i, s := range f.streams {
		for ; f.resumed[i] < s.resumes.Len(); f.resumed[i]++ {
			if run := s.resumes.At(f.resumed[i]); run >= from {
				first = min(first, run)
				break
			}
		}
	}
	return first
}

func (f *stopFinder) addCollection(c *collection, kind model.KindID, ref int64) {
	from := max(c.From-c.sync, f.draft.end())
	start := max(c.From, from)
	parts := model.StopParts{Sync: start - from, GC: max(c.To-start, 0)}
	// Only a log with statistics marks a collection on every capability, and so tells which of them ran first.
	f.add(stopDraft{from: from, parts: parts, kind: kind, ref: ref, awaited: c.awaited && c.hasStats})
}

// addSyncs adds the non-moving collector's synchronisations that were over by t. One that had to let collections go
// first holds the program only from the last of them on.
func (f *stopFinder) addSyncs(t model.Time) {
	syncs := f.history.nonmoving.Syncs()
	for ; f.hasGlobalStream() && f.nextSync < syncs.Len() && syncs.At(f.nextSync).To <= t; f.nextSync++ {
		r := syncs.At(f.nextSync).Range
		r.From = max(r.From, f.draft.end())
		if r.Length() == 0 {
			continue
		}
		_, last := f.longestRun(r)
		wait := max(min(last.To, r.To)-r.From, 0)
		parts := model.StopParts{Sync: wait, Other: r.Length() - wait}
		kind := f.stops.List.Intern(nonmoving.SyncKind())
		f.add(stopDraft{from: r.From, parts: parts, kind: kind, ref: syncRef(f.process)})
	}
}

// add makes a stop part of the draft if the program did not get to run in between, and otherwise starts a new draft.
func (f *stopFinder) add(next stopDraft) {
	if !f.awaitRun(next.from) {
		f.flush()
		f.draft, f.drafted, f.longest = next, true, next.parts.GC
		return
	}
	f.draft.parts = f.draft.parts.Plus(next.parts)
	if next.parts.GC > f.longest {
		f.draft.kind, f.draft.ref, f.longest = next.kind, next.ref, next.parts.GC
	}
}

// awaitRun stretches the draft until the program runs again, and reports whether the next stop came first.
func (f *stopFinder) awaitRun(next model.Time) (stillStopped bool) {
	end := f.draft.end()
	run := f.firstRun(end)
	until := min(run, next)
	// A capability whose events are missing may have run sooner.
	if !f.draft.awaited || until == model.Forever || until > f.completeUntil {
		return false
	}
	f.draft.parts.Other += until - end
	return next < run
}

func (f *stopFinder) flush() {
	if f.drafted {
		f.stops.Append(f.draft.from, f.draft.parts, f.draft.kind, f.draft.ref)
	}
}

// longestRun returns the run of a thread that takes the most of r, and its capability, or nil if no thread ran.
func (p *process) longestRun(r model.Range) (on *stream, longest model.Segment) {
	for _, c := range p.caps {
		for span := range c.lane.Segments(r.From) {
			if span.From >= r.To {
				break
			}
			if span.State == capRunning && span.Clip(r).Length() > longest.Clip(r).Length() {
				on, longest = c, span
			}
		}
	}
	return on, longest
}

// joinStops gives the time in which any process was stopped. Stops that overlap become one, named after the longest.
func joinStops(lists []*model.Stops) *model.Stops {
	if len(lists) == 1 {
		return lists[0]
	}
	lengths := make([]int, len(lists))
	for i, list := range lists {
		lengths[i] = list.Len()
	}
	var merger model.StopMerger
	for i, at := range ordering.InOrder(lengths, func(i, at int) model.Time { return lists[i].List.StartAt(at) }) {
		merger.Add(lists[i], at)
	}
	return merger.Finish()
}
