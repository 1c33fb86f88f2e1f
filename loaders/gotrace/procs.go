package gotrace

import (
	"golang.org/x/exp/trace"

	"fermata/loaders/gotrace/rules"
	"fermata/model"
)

func procStates() [model.BusyStates]model.StateStyle {
	return [...]model.StateStyle{
		{Name: "running", Tone: model.ToneRunning},
		{Name: "GC workers", Tone: model.ToneGC},
		{Name: "mark assist", Tone: model.ToneFull},
		{Name: "GC in spare time", Tone: model.ToneGCWait},
	}
}

// activity is the reason of a segment in a P's lane. Its tag is the goroutine's thread.
type activity uint8

const (
	activityProgram activity = iota
	activitySyscall
	activityAssist
	activityStop
	activitySweep
	activityDedicated
	activityFractional
	activityIdleMark
	activityBackground
)

func (a activity) state() model.State {
	switch a {
	case activityProgram, activitySyscall, activitySweep: // sweeping is a part of allocating, whatever GOGC is
		return rules.Running
	case activityAssist:
		return rules.Assisting
	case activityIdleMark, activityBackground:
		return rules.Spare
	case activityStop:
		return 0 // that time is in the stops
	}
	return rules.Collecting
}

func (a activity) String() string {
	return [...]string{
		"running", "system call", "mark assist", "stopping the world", "sweeping",
		"GC worker", "GC worker (fractional)", "GC worker (idle)", "background sweeping",
	}[a]
}

// proc is a P: the right to run Go code.
type proc struct {
	lane     model.Lane
	phase    model.Phase // since the end of the lane
	running  *goroutine
	sweeping bool
}

// proc returns nil for no P, and for the made-up ones on which old traces put timers and the network.
func (b *builder) proc(id trace.ProcID) *proc {
	if id < 0 || id >= maxProcs {
		return nil
	}
	for len(b.procs) <= int(id) {
		b.procs = append(b.procs, new(proc))
	}
	return b.procs[id]
}

func (b *builder) occupy(p *proc, g *goroutine) {
	if p == nil || p.running == g {
		return
	}
	b.release(p)
	b.release(g.proc)
	p.running, g.proc = g, p
	b.paint(p)
}

func (b *builder) release(p *proc) {
	if p != nil && p.running != nil {
		p.running.proc = nil
		p.running = nil
		b.paint(p)
	}
}

// paint starts a new segment if what a P does has changed.
func (b *builder) paint(p *proc) {
	if p == nil {
		return
	}
	var phase model.Phase
	if p.running != nil {
		doing := p.activity()
		phase = model.Phase{State: doing.state(), Reason: uint8(doing), Tag: uint32(p.running.thread)}
	}
	if phase != p.phase {
		p.lane.Append(b.now, p.phase)
		p.phase = phase
	}
}

func (p *proc) activity() activity {
	switch g := p.running; {
	case g.stopping:
		return activityStop
	case g.assist != nil:
		return activityAssist
	case g.work != activityProgram:
		return g.work
	case p.sweeping:
		return activitySweep
	case g.state == trace.GoSyscall:
		return activitySyscall
	}
	return activityProgram
}

// label hears that a goroutine runs as one of the collector's workers.
func (b *builder) label(label trace.Label) {
	g := b.goroutine(label.Resource.Goroutine())
	switch label.Label {
	case "GC (dedicated)":
		g.work = activityDedicated
	case "GC (fractional)":
		g.work = activityFractional
	case "GC (idle)":
		g.work = activityIdleMark
	default:
		return
	}
	b.name(g, &stack{start: "runtime.gcBgMarkWorker"})
	if p := g.proc; p != nil && p.phase.State == rules.Running {
		p.phase.State, p.phase.Reason = g.work.state(), uint8(g.work) // the label follows the start that it is about
	}
	b.paint(g.proc)
}
