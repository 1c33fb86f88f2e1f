package ghc

import (
	"context"
	"slices"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
	"fermata/loaders/ghc/rules"
	"fermata/model"
	"fermata/model/sched/threadlog"
)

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

func threadTypes() ordered.Types {
	return ordered.TypesOf(eventlog.CreateThread, eventlog.RunThread, eventlog.StopThread, eventlog.ThreadRunnable,
		eventlog.ThreadWakeup)
}

func describeThreads(g *program, labels func() threadlog.Labels, spans *userSpans) *model.Threads {
	threads := &model.Threads{
		ThreadNames: threadNames{labels}, Noun: "thread", ProcessorNoun: "capability", Reasons: threadReasons(),
		End: g.end, Internal: g.managers, Labelled: g.has(eventlog.ThreadLabel),
		ShowLanes: g.ownLabels && g.isCheap(),
		HogAdvice: hogAdvice,
		Spans:     spans.all, SpanThread: spans.startThread, SpanEndThread: spans.endThread,
		SpanProcess: func(span model.Interval) int { return spans.startStream(span).process.index },
		RunAt:       func(thread model.ThreadID, at model.Time) (model.Range, bool) { return runAt(g.caps, thread, at) },
	}
	if g.types.Meets(threadTypes()) {
		threads.History = threadHistory{g.log}
	}
	for _, p := range g.processes {
		threads.Processes = append(threads.Processes, model.Process{
			Title: p.title, Extent: p.extent, Recorded: p.recorded, RunStart: p.history.start,
			CompleteUntil: p.completeUntil, Processors: len(p.caps), Stops: p.stops,
			History: threadHistory{g.log.only(p.caps...)}, Idle: p.idleTimes, Signs: p.signs(),
		})
	}
	return threads
}

func (s *stream) threadAt(at model.Time) model.ThreadID {
	if run, known := s.lane.At(at); known {
		return threadKey(s.run, run.Tag)
	}
	return 0
}

func runAt(caps []*stream, thread model.ThreadID, at model.Time) (run model.Range, found bool) {
	for _, c := range caps {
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
	caps := make([]*threadlog.Idleness, len(p.caps))
	for i, c := range p.caps {
		caps[i] = &c.idleness
	}
	return threadlog.AllIdle(caps, r)
}

// threadHistory implements model.ThreadHistory by reading some of the streams again.
type threadHistory struct{ reader }

func (h threadHistory) Replay(ctx context.Context, r model.Range, visit func(*model.Transition) error) error {
	// Each batch is converted on the core that read it, which leaves less for the visits, since they cannot share cores.
	convert := func(batch *ordered.Batch, changes *[]model.Transition) {
		*changes = slices.Grow((*changes)[:0], batch.Len())[:batch.Len()]
		for first, entries := range batch.Pages() {
			h.convert(batch, entries, (*changes)[first:])
		}
	}
	inOrder := func(batch *ordered.Batch, changes *[]model.Transition) error {
		for _, i := range batch.Order {
			if err := visit(&(*changes)[i]); err != nil {
				return err
			}
		}
		return nil
	}
	return walk(ctx, h.reader, r, threadTypes(), convert, inOrder)
}

// convert makes a transition of each of some entries of one block, which are of threadTypes.
func (h threadHistory) convert(batch *ordered.Batch, entries []ordered.Entry, changes []model.Transition) {
	const ownerOffset = 6 // in the payload of a stop
	block := batch.Block(&entries[0])
	s := h.all[block.Stream]
	process := int32(s.process.index)
	for i := range entries {
		e, change := &entries[i], &changes[i]
		*change = model.Transition{}
		change.Time = s.zero + model.Time(e.Time)
		change.Thread = threadKey(s.run, e.Named)
		change.Process = process
		change.Processor = s.index
		switch e.ID {
		case eventlog.ThreadWakeup: // one across capabilities is logged again, by no thread, where it arrives
			change.Kind = model.Wake
			change.Waker = threadKey(s.run, e.Running)
		case eventlog.RunThread:
			change.Reason = model.ReasonRunning
		case eventlog.StopThread:
			payload := batch.Payload(e)
			change.Reason = fitted(block.Header.StatusOf(payload)).reason()
			if change.Reason == waitBlackHole {
				change.Owner = threadKey(s.run, threadOf(payload[ownerOffset:]))
			}
		case eventlog.CreateThread:
			change.Kind = model.Create
			change.Waker = threadKey(s.run, e.Running)
		case eventlog.ThreadRunnable:
			change.Kind = model.Create
		}
	}
}
