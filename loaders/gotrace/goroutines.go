package gotrace

import (
	"cmp"

	"golang.org/x/exp/trace"

	"fermata/model"
	"fermata/model/sched"
)

// What a goroutine can be doing, beside running and being runnable.
const (
	reasonLock = model.FirstOwnReason + iota
	reasonReceive
	reasonSend
	reasonSelect
	reasonIdle
	reasonCond
	reasonWaitGroup
	reasonForever
	reasonNetwork
	reasonResponse
	reasonSyscall
	reasonSleep
	reasonAssist
	reasonRuntime
	reasonOther
	reasonLost
)

func reasons() []model.Reason {
	return []model.Reason{
		{State: model.ThreadBlocked, Name: "blocked on a lock", Heading: "Lock", Lock: true},
		{State: model.ThreadBlocked, Name: "receiving from a channel", Heading: "Receive"},
		{State: model.ThreadBlocked, Name: "sending to a channel", Heading: "Send"},
		{State: model.ThreadBlocked, Name: "blocked in a select", Heading: "Select"},
		{State: model.ThreadBlocked, Name: "idle in a select", Heading: "Idle", Unexplained: true},
		{State: model.ThreadBlocked, Name: "waiting on a sync.Cond", Heading: "Cond"},
		{State: model.ThreadBlocked, Name: "waiting for a sync.WaitGroup", Heading: "WaitGroup"},
		{State: model.ThreadBlocked, Name: "blocked for ever", Heading: "For ever", Unexplained: true},
		{State: model.ThreadIO, Name: "waiting for the network", Heading: "Network"},
		{State: model.ThreadIO, Name: "waiting for an HTTP response", Heading: "HTTP"},
		{State: model.ThreadIO, Name: "in a system call", Heading: "System call"},
		{State: model.ThreadSleeping, Name: "sleeping", Heading: "Sleep"},
		{State: model.ThreadStopped, Name: "in mark assist", Heading: "Assist"},
		{State: model.ThreadStopped, Name: "held by the runtime", Heading: "Runtime"},
		{State: model.ThreadBlocked, Name: "waiting", Heading: "Other", Unexplained: true},
		{State: model.ThreadUnknown, Name: "in a part of the trace that is lost", Heading: "Lost"},
	}
}

// waitReason goes by the runtime's word for a wait. The stack tells more where that is vague, or missing.
func waitReason(word string, where *stack) model.ReasonID {
	switch word {
	case "select":
		return cmp.Or(where.wait, reasonSelect)
	case "sync":
		return cmp.Or(where.wait, reasonLock)
	}
	return cmp.Or(waitShownBy(word), where.wait, reasonOther)
}

// waitShownBy takes the runtime's word for a wait, or a function that a goroutine is in. It returns zero for others.
func waitShownBy(name string) model.ReasonID {
	switch name {
	case "chan receive", "runtime.chanrecv1", "runtime.chanrecv2":
		return reasonReceive
	case "chan send", "runtime.chansend1":
		return reasonSend
	case "forever", "runtime.block":
		return reasonForever
	case "sync.(*Mutex).Lock", "sync.(*RWMutex).Lock", "sync.(*RWMutex).RLock":
		return reasonLock
	case "sync.(*WaitGroup).Wait":
		return reasonWaitGroup
	case "sync.(*Cond).Wait":
		return reasonCond
	case "network", "internal/poll.runtime_pollWait":
		return reasonNetwork
	case "net/http.(*persistConn).roundTrip", "net/http.(*http2ClientConn).roundTrip":
		return reasonResponse // other goroutines do the reading for it
	case "GC mark assist wait for work":
		return reasonAssist
	case "preempted", "wait until GC ends", "GC weak to strong wait",
		"runtime.gcStart", "runtime.gcMarkDone", "runtime.stopTheWorld", "runtime.stopTheWorldGC":
		return reasonRuntime
	case "sleep", "time.Sleep":
		return reasonSleep
	}
	return 0
}

// goroutine is the state of a live goroutine.
type goroutine struct {
	id     trace.GoID
	thread model.ThreadID
	state  trace.GoState
	reason model.ReasonID // as the log has it
	proc   *proc          // that it holds, if any

	named    bool
	internal bool
	work     activity // what the runtime has it do, if it is one of the collector's
	burst    burst
	assist   *sched.Period
	stopping bool  // it has stopped the world
	regions  []int // the numbers of their spans
}

func (b *builder) goroutine(id trace.GoID) *goroutine {
	g := b.goroutines[id]
	if g == nil {
		g = &goroutine{id: id, thread: b.log.Thread(uint64(id))}
		b.goroutines[id] = g
	}
	return g
}

// actor returns the goroutine that an event happened on.
func (b *builder) actor(e *trace.Event) *goroutine {
	g := b.goroutine(e.Goroutine())
	if !g.named { // or its stack need not be looked up
		b.name(g, b.stacks.of(e.Stack()))
	}
	return g
}

// name labels a goroutine with the function that it started in. If that only runs a function of the program's, as
// sync.WaitGroup.Go does, a later stack gives the better name.
func (b *builder) name(g *goroutine, from *stack) {
	if g.named || from.start == "" {
		return
	}
	g.named = !isLauncher(from.start)
	if g.named {
		b.log.SetLabel(g.thread, 0, from.start)
	} else {
		b.log.SetLabel(g.thread, -1, from.start) // so that the better name holds from the start
	}
	if isInternal(from.start) {
		g.internal = true
		b.log.SetInternal(g.thread)
	}
	if from.start == "runtime.bgsweep" || from.start == "runtime.bgscavenge" {
		g.work = activityBackground
	}
}

func (b *builder) transition(e *trace.Event) {
	change := e.StateTransition()
	if change.Resource.Kind == trace.ResourceProc {
		if _, to := change.Proc(); to != trace.ProcRunning {
			b.release(b.proc(change.Resource.Proc()))
		}
		return
	}
	from, to := change.Goroutine()
	g := b.goroutine(change.Resource.Goroutine())
	where := b.stacks.of(change.Stack)
	b.name(g, where)
	if to == g.state {
		return // each generation tells every state again
	}
	next := model.Transition{}
	switch to {
	case trace.GoRunning:
		next.Reason = model.ReasonRunning
	case trace.GoRunnable:
		next.Reason = model.ReasonRunnable
	case trace.GoWaiting:
		next.Reason, next.Stack = waitReason(change.Reason, where), where.id
	case trace.GoSyscall:
		next.Reason, next.Stack = reasonSyscall, where.id
	default:
		next.Reason = model.ReasonFinished
	}
	// A timer or the network is no waker: the scheduler does their wake-ups on no goroutine.
	if e.Goroutine() > 0 && (from == trace.GoNotExist || from == trace.GoWaiting && to == trace.GoRunnable) {
		next.Waker = b.actor(e).thread
	}
	if from == trace.GoNotExist {
		b.births.Append(b.now)
		b.log.Append(model.Transition{Time: b.now, Thread: g.thread, Kind: model.Create, Waker: next.Waker})
		g.reason = model.ReasonRunnable
	} else if g.reason == model.ReasonUnseen {
		b.discover(g, next)
	}
	b.timeBurst(g, to, next.Waker)
	b.setState(g, to)
	b.report(g, next)
	if to == trace.GoRunning {
		b.occupy(b.proc(e.Proc()), g)
	}
}

// discover takes in a goroutine that is older than the trace. The tracer tells its state when that is about to change,
// or else at the end of the generation.
func (b *builder) discover(g *goroutine, state model.Transition) {
	b.older++
	if b.generations.Len() == 0 && state.Reason != model.ReasonRunning {
		b.log.AppendInitial(g.thread, state.Reason, state.Stack)
		g.reason = state.Reason
	}
}

func (b *builder) setState(g *goroutine, to trace.GoState) {
	g.state = to
	if to.Executing() {
		b.paint(g.proc)
	} else {
		b.release(g.proc)
	}
	if to == trace.GoNotExist {
		b.ends.Append(b.now)
		delete(b.goroutines, g.id)
	}
}

// report puts a change in the log. A goroutine counts as stopped for all of an assist, whether it works or waits in it.
func (b *builder) report(g *goroutine, change model.Transition) {
	switch {
	case change.Reason == model.ReasonFinished:
	case g.assist != nil:
		change = model.Transition{Reason: reasonAssist, Stack: g.assist.Stack}
	case g.stopping:
		change = model.Transition{Reason: reasonRuntime}
	}
	if change.Reason == g.reason {
		return
	}
	g.reason = change.Reason
	change.Time, change.Thread = b.now, g.thread
	b.log.Append(change)
}

// Goroutines that compute for long lose nothing by taking turns. A short job that waits behind them does.
const (
	shortJob  = 2 * model.Millisecond
	longQueue = 10 * model.Millisecond
)

// burst is a goroutine's time from its creation or wake-up to its next wait.
type burst struct {
	from, since model.Time // since is when the present state began
	ran, queued model.Time
	waker       model.ThreadID
}

// timeBurst hears of a goroutine's next state, and keeps the short jobs that queued for long.
func (b *builder) timeBurst(g *goroutine, to trace.GoState, waker model.ThreadID) {
	now := &g.burst
	switch g.state {
	case trace.GoRunnable:
		now.queued += b.now - now.since
	case trace.GoRunning, trace.GoSyscall:
		now.ran += b.now - now.since
	default:
		*now = burst{from: b.now, waker: waker}
	}
	now.since = b.now
	over := to == trace.GoWaiting || to == trace.GoNotExist
	if over && now.queued >= longQueue && now.ran <= shortJob && !g.internal {
		b.Delays.Add(sched.Period{Range: model.Range{From: now.from, To: b.now}, Thread: g.thread, Waker: now.waker})
	}
}
