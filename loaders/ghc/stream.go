package ghc

import (
	"iter"
	"slices"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
	"fermata/loaders/ghc/sparks"
	"fermata/model"
	"fermata/model/ordering"
	"fermata/model/sched/threadlog"
)

// The states of a capability.
const (
	capIdle model.State = iota
	capRunning
	capCollecting
	capWaiting // for a collection to start or end
	capOther   // a heap census, or in Eden receiving messages
)

// Reasons of a capability's spans, above those that are a thread's stop status.
const (
	reasonSync       = model.MaxReason - iota // waiting for the other capabilities to stop
	reasonUnrecorded                          // events are missing
	reasonFinishing                           // the leader's work after the last of the copying
	reasonCensus                              // a heap census
	reasonUnknown                             // a status that no known runtime writes
)

// stream holds what the events of one capability, or the global ones, add up to. A copy is a snapshot.
type stream struct {
	index   int32
	run     int
	number  uint16
	zero    model.Time // of its run's clock, on the axis
	created model.Time
	reach   model.Time // its latest event
	pages   ordered.Pages
	process *process // known only in a snapshot

	lane       model.Lane
	started    bool        // the lane has a start
	phase      model.Phase // since the lane's end
	since      model.Time  // when that phase began
	collecting bool
	copied     bool // it has worked in this collection
	idleness   threadlog.Idleness
	signs      model.Signs
	blackHoles int64

	collector
	sparks sparks.History
}

func newStream(index, run int, number uint16, start model.Time) *stream {
	return &stream{
		index: int32(index), run: run, number: number, zero: start, created: start, reach: start, since: start,
		lane: model.NewLane(start), sparks: sparks.NewHistory(start),
	}
}

func (s *stream) isCap() bool { return s.number != eventlog.NoCap }

// openBlock starts the lane when the first buffer with any of its states was opened: it is unknown before that. A cut
// log opens with blocks of earlier counters.
func (s *stream) openBlock(block *ordered.Block, pages []ordered.ScannedPage) {
	s.statsDeclared = block.Header.Declares(eventlog.GCStatsGHC)
	changes := ordered.TypesOf(eventlog.RunThread, eventlog.StopThread, eventlog.RequestSeqGC, eventlog.RequestParGC,
		eventlog.GCStart, eventlog.EdenStartReceive)
	hasChanges := func(page ordered.ScannedPage) bool { return page.Types.Meets(changes) }
	if !s.started && slices.ContainsFunc(pages, hasChanges) {
		s.lane, s.started = model.NewLane(s.zero+model.Time(min(block.Opened, pages[0].Earliest))), true
	}
}

// enter ends the present phase.
func (s *stream) enter(t model.Time, next model.Phase) {
	s.lane.Append(t, s.phase)
	if s.phase.State == capIdle && s.phase.Reason != reasonUnrecorded {
		s.idleness.Add(model.Range{From: s.since, To: t})
	}
	s.phase, s.since = next, max(t, s.since)
}

func (s *stream) runThread(t model.Time, thread uint32) {
	s.enter(t, model.Phase{State: capRunning, Tag: thread})
	s.collecting, s.requested = false, false
	s.resume(t)
	s.stopAwaitingStats()
}

// stopThread ends the run whatever thread the event names. Both the run and the idle time after it carry the status.
func (s *stream) stopThread(t model.Time, why status) {
	switch eventlog.StopStatus(why) {
	case eventlog.BlockedOnBlackHole:
		s.blackHoles++
	case eventlog.BlockedOnSTM:
		s.signs.Retries.Add(t)
	case eventlog.ThreadFinished:
		s.signs.AddEnd(t, model.ThreadID(s.phase.Tag))
	}
	if s.phase.State == capRunning {
		s.signs.AddRun(model.Range{From: s.since, To: t})
		s.preempted = why.is(eventlog.HeapOverflow) || why.is(eventlog.ThreadYielding)
		if !s.preempted {
			s.signs.Waits.Add(t)
		}
		s.preemptedAt, s.lastStop = t, why
		s.phase.Reason = uint8(why)
		s.enter(t, model.Phase{Reason: uint8(why)})
	}
}

// note takes in an event that concerns this stream alone, and reports whether it was one.
func (s *stream) note(t model.Time, id eventlog.ID, payload fields) bool {
	switch id {
	case eventlog.RequestSeqGC, eventlog.RequestParGC:
		if s.phase.State == capIdle {
			s.enter(t, model.Phase{State: capWaiting, Reason: reasonSync})
		}
	case eventlog.GCStart:
		s.enter(t, model.Phase{State: capWaiting})
		s.collecting, s.copied = true, false
	case eventlog.GCWork:
		if s.collecting && s.requested && !s.copied {
			s.phase.State = capCollecting // the leader was setting the collection up
		}
		s.copied = true
		s.collect(t, capCollecting)
	case eventlog.GCIdle, eventlog.GCDone:
		s.collect(t, capWaiting)
	case eventlog.GCEnd:
		if s.collecting && s.phase.State == capWaiting && s.copied && (s.requested || s.current.hasStats) {
			s.phase = model.Phase{State: capCollecting, Reason: reasonFinishing} // the leader waits for nobody
		}
		s.collect(t, capIdle)
		s.collecting = false
	case eventlog.EdenStartReceive:
		s.enter(t, model.Phase{State: capOther})
	case eventlog.EdenEndReceive:
		if s.phase.State == capOther {
			s.enter(t, model.Phase{})
		}
	case eventlog.CreateThread:
		s.signs.Created.Add(t)
		return true
	case eventlog.SparkCounters:
		s.addSparkCounters(t, payload)
	default:
		return s.collector.note(t, id, payload)
	}
	s.collector.note(t, id, payload)
	return true
}

func (s *stream) collect(t model.Time, state model.State) {
	if s.collecting && s.phase.State != state {
		s.enter(t, model.Phase{State: state})
	}
}

// interrupt ends whatever was going on at the last event, since the events that follow it are missing.
func (s *stream) interrupt() {
	if s.started {
		s.enter(s.reach, model.Phase{Reason: reasonUnrecorded})
	}
	s.collecting = false
	s.resume(s.reach)
	s.collector.interrupt()
}

// finish carries the lane to its end. A capability that wrote nothing was idle only if the log is whole.
func (s *stream) finish(end model.Time, whole bool) {
	s.collector.interrupt()
	if !s.started && whole {
		s.lane, s.started = model.NewLane(s.created), true
	}
	if s.started {
		s.enter(max(end, s.reach), model.Phase{})
		s.idleness.Flush()
	}
}

// merged yields the items of one column of each stream in order of time, with the stream and the item's index in it.
func merged[T any](streams []*stream, column func(*stream) *model.Column[T], timeOf func(T) model.Time) iter.Seq2[*stream, int] {
	return func(yield func(*stream, int) bool) {
		columns, lengths := make([]*model.Column[T], len(streams)), make([]int, len(streams))
		for i, s := range streams {
			columns[i] = column(s)
			lengths[i] = columns[i].Len()
		}
		for list, at := range ordering.InOrder(lengths, func(list, at int) model.Time { return timeOf(columns[list].At(at)) }) {
			if !yield(streams[list], at) {
				return
			}
		}
	}
}
