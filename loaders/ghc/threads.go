package ghc

import (
	"context"

	"fermata/loaders/eventlog"
	"fermata/loaders/ghc/rules"
	"fermata/model"
	"fermata/model/sched"
)

// cheapEvents is the size of log that can be replayed in some tens of milliseconds.
const cheapEvents = 1_000_000

const hogAdvice = "GHC switches threads only when one allocates. Compile a tight loop with -fno-omit-yields, " +
	"import a slow C function as safe, and check that +RTS -C has not been raised."

// What a thread can wait for, in the order of threadReasons.
const (
	waitMVar = model.FirstOwnReason + iota
	waitSTM
	waitBlackHole
	waitSleep
	waitIO
	waitForeign
	waitOther
)

func threadReasons() []model.Reason {
	return model.Reasons(
		model.Reason{State: model.ThreadBlocked, Name: "blocked on an MVar", Heading: "MVar", Provisional: true},
		model.Reason{State: model.ThreadBlocked, Name: "blocked in STM", Heading: "STM", Retries: true},
		model.Reason{State: model.ThreadBlocked, Name: "blocked on a black hole", Heading: "Black hole", Owned: true},
		model.Reason{State: model.ThreadSleeping, Name: "sleeping", Heading: "Sleeping"},
		model.Reason{State: model.ThreadIO, Name: "waiting for I/O", Heading: "I/O"},
		model.Reason{State: model.ThreadIO, Name: "in a foreign call", Heading: "Foreign call", Uninterruptible: true},
		model.Reason{State: model.ThreadBlocked, Name: "blocked otherwise", Heading: "Other", Unexplained: true},
	)
}

// reason returns what a thread does after stopping with this status.
func (s status) reason() model.ReasonID {
	switch eventlog.StopStatus(s) {
	case eventlog.HeapOverflow, eventlog.StackOverflow, eventlog.ThreadYielding:
		return model.ReasonRunnable
	case eventlog.ThreadFinished:
		return model.ReasonFinished
	case eventlog.ForeignCall:
		return waitForeign
	case eventlog.BlockedOnMVar, eventlog.BlockedOnMVarRead:
		return waitMVar
	case eventlog.BlockedOnSTM:
		return waitSTM
	case eventlog.BlockedOnBlackHole:
		return waitBlackHole
	case eventlog.BlockedOnDelay:
		return waitSleep
	case eventlog.BlockedOnRead, eventlog.BlockedOnWrite, eventlog.BlockedOnDoProc, eventlog.BlockedOnIOCP:
		return waitIO
	}
	return waitOther
}

func (s *snapshot) describeThreads(managers map[model.ThreadID]model.ReasonID) *model.Threads {
	threads := &model.Threads{
		ThreadNames: threadNames{s.labels}, Noun: "thread", ProcessorNoun: "capability", Reasons: threadReasons(),
		End: s.end, Internal: managers, Labelled: s.has(eventlog.ThreadLabel),
		ShowLanes: s.ownLabels && s.total <= cheapEvents,
		HogAdvice: hogAdvice,
		Spans:     s.spans, SpanThread: s.spanThread, SpanEndThread: s.spanEndThread, RunAt: s.runAt,
		SpanProcess: func(span model.Interval) int { return s.owners[startStream(span)].index },
	}
	if s.classes&classThread != 0 {
		threads.History = threadHistory{s, s.streams}
	}
	for _, p := range s.processes {
		threads.Processes = append(threads.Processes, model.Process{
			Title: p.title, Extent: p.extent, Recorded: p.recorded, RunStart: p.history.start,
			CompleteUntil: p.completeUntil, Processors: len(p.caps), Stops: p.stops,
			History: threadHistory{s, p.caps}, Idle: p.idleTimes, Signs: p.signs(),
		})
	}
	return threads
}

// spanThread returns the thread that started a span, or zero.
func (s *snapshot) spanThread(span model.Interval) model.ThreadID {
	return s.streams[startStream(span)].threadAt(span.From)
}

func (s *snapshot) spanEndThread(span model.Interval) model.ThreadID {
	return s.streams[endStream(span)].threadAt(span.To)
}

func (s *stream) threadAt(at model.Time) model.ThreadID {
	if run, known := s.lane.At(at); known {
		return threadKey(s.run, run.Tag)
	}
	return 0
}

func (s *snapshot) runAt(thread model.ThreadID, at model.Time) (run model.Range, found bool) {
	for _, c := range s.caps {
		span, known := c.lane.At(at)
		if known && threadKey(c.run, span.Tag) == thread {
			run, found = span.Range, true
		}
	}
	return run, found
}

func (p *process) signs() []*model.Signs {
	signs := make([]*model.Signs, len(p.caps))
	for i, c := range p.caps {
		signs[i] = &c.signs
	}
	return signs
}

func (p *process) idleTimes(r model.Range) []model.Range {
	if len(p.caps) > rules.MostCaps {
		return nil
	}
	caps := make([]*sched.Idleness, len(p.caps))
	for i, c := range p.caps {
		caps[i] = &c.idleness
	}
	return sched.AllIdle(caps, r)
}

// threadHistory implements model.ThreadHistory by reading some of the streams again.
type threadHistory struct {
	log     *snapshot
	streams []*stream
}

func (h threadHistory) Pages(r model.Range) int { return h.log.countPages(h.streams, r) }

func (h threadHistory) Widen(r model.Range, before, after int) model.Range {
	return h.log.widen(h.streams, r, before, after)
}

func (h threadHistory) Replay(ctx context.Context, r model.Range, visit func(*model.Transition) error) error {
	const ownerOffset = 6 // in the payload of a stop
	change := new(model.Transition)
	return h.log.replay(ctx, h.streams, r, classThread, func(e *event, payload fields) error {
		run := h.log.streams[e.stream].run
		*change = model.Transition{}
		change.Time = e.time
		change.Thread = threadKey(run, threadOf(payload))
		change.Process = int32(h.log.owners[e.stream].index)
		change.Processor = e.stream
		switch e.kind() {
		case eventlog.RunThread:
			change.Reason = model.ReasonRunning
		case eventlog.StopThread:
			change.Reason = e.status.reason()
			if change.Reason == waitBlackHole {
				change.Owner = threadKey(run, threadOf(payload[ownerOffset:]))
			}
		case eventlog.ThreadWakeup: // one across capabilities is logged again, by no thread, where it arrives
			change.Kind = model.Wake
			change.Waker = threadKey(run, e.running)
		case eventlog.CreateThread:
			change.Kind = model.Create
			change.Waker = threadKey(run, e.running)
		case eventlog.ThreadRunnable:
			change.Kind = model.Create
		}
		return visit(change)
	})
}
