package jfr

import (
	"cmp"
	"maps"
	"net"
	"strconv"
	"strings"

	"fermata/loaders/decode"
	"fermata/loaders/jfr/wire"
	"fermata/model"
)

// timing is in nanoseconds, from 1970.
type timing struct{ from, length int64 }

func (t timing) end() int64 { return t.from + t.length }

// event is an event whose constants can be looked up.
type event struct {
	wire.Value
	timing
	thread model.ThreadID // that it is about
}

// handler adds an event to a piece's records.
type handler func(*piece, *event)

// records is what is kept of the events of a piece, or of a run.
type records struct {
	waits   []wait
	lives   []lifeEvent
	samples [sampleKinds][]sample
	loads   []cpuLoad
	facts   facts
	losses  []int64 // the bytes that the JVM dropped
	gc      []gcEvent
	regions []regionEvent
}

// reset empties the lists, and keeps the room of the long ones.
func (r *records) reset() {
	samples := r.samples
	for kind := range samples {
		samples[kind] = samples[kind][:0]
	}
	*r = records{waits: r.waits[:0], gc: r.gc[:0], samples: samples}
}

// wait is a time in which a thread could not go on.
type wait struct {
	timing
	thread int32
	other  int32 // the monitor's last owner, or the notifier
	stack  model.StackID
	target model.TargetID
	reason model.ReasonID
}

// lifeEvent is the start or the end of a thread.
type lifeEvent struct {
	at              int64
	thread          int32
	hasParent, ends bool
}

type sampleKind uint8

const (
	executionSample sampleKind = iota
	sleepingSample             // an execution sample of a profiler that goes by the wall clock
	datadogSample
	nativeSample
	wallSample
	cpuTimeSample
	allocationSample
	bufferSample // an allocation that took a new buffer, or did not fit in one
	oldObjectSample
	gcCall
	sampleKinds
)

type sample struct {
	at, weight int64
	thread     int32
	stack      model.StackID
	class      model.TargetID
}

// cpuLoad holds shares of all the machine's processors.
type cpuLoad struct {
	at                    int64
	user, system, machine float64
}

// handlers says what is kept of each type of event. The types that it lacks are only listed.
func handlers() map[string]handler {
	all := threadHandlers()
	maps.Copy(all, sampleHandlers())
	maps.Copy(all, factHandlers())
	maps.Copy(all, gcHandlers())
	return all
}

func threadHandlers() map[string]handler {
	onMonitor := func(reason model.ReasonID, other string) handler {
		return func(p *piece, e *event) {
			p.addWait(e, reason, p.object(e, "monitorClass")).other = int32(p.thread(e.Get(other)))
		}
	}
	on := func(reason model.ReasonID, target func(*event) model.Target) handler {
		return func(p *piece, e *event) { p.addWait(e, reason, target(e)) }
	}
	life := func(ends bool) handler { return func(p *piece, e *event) { p.addLifeEvent(e, ends) } }
	return map[string]handler{
		"jdk.JavaMonitorEnter":   onMonitor(reasonMonitor, "previousOwner"),
		"jdk.JavaMonitorWait":    onMonitor(reasonNotify, "notifier"),
		"jdk.ThreadPark":         (*piece).park,
		"jdk.ThreadSleep":        func(p *piece, e *event) { p.addWait(e, reasonSleep, model.Target{}) },
		"jdk.SocketRead":         on(reasonSocketRead, peer),
		"jdk.SocketWrite":        on(reasonSocketWrite, peer),
		"jdk.FileRead":           on(reasonFileRead, file),
		"jdk.FileWrite":          on(reasonFileWrite, file),
		"jdk.FileForce":          on(reasonFileWrite, file),
		"jdk.ThreadStart":        life(false),
		"jdk.VirtualThreadStart": life(false),
		"jdk.ThreadEnd":          life(true),
		"jdk.VirtualThreadEnd":   life(true),
	}
}

func sampleHandlers() map[string]handler {
	counted := func(kind sampleKind) handler { return func(p *piece, e *event) { p.addSample(e, kind, 1, "") } }
	wall := func(count string) handler {
		return func(p *piece, e *event) { p.addSample(e, wallSample, max(e.Get(count).Int(), 1), "") }
	}
	allocation := func(kind sampleKind, size string) handler {
		return func(p *piece, e *event) { p.addSample(e, kind, e.Get(size).Int(), p.class(e.Get("objectClass"))) }
	}
	cpuTime := func(p *piece, e *event) { p.addSample(e, cpuTimeSample, e.Get("samplingPeriod").Nanos(), "") }
	return map[string]handler{
		"jdk.ExecutionSample":             (*piece).executionSample,
		"datadog.ExecutionSample":         counted(datadogSample),
		"jdk.SystemGC":                    counted(gcCall),
		"jdk.NativeMethodSample":          counted(nativeSample),
		"datadog.MethodSample":            wall("weight"),
		"profiler.WallClockSample":        wall("samples"),
		"jdk.CPUTimeSample":               cpuTime,
		"jdk.ObjectAllocationSample":      allocation(allocationSample, "weight"),
		"jdk.ObjectAllocationInNewTLAB":   allocation(bufferSample, "tlabSize"),
		"jdk.ObjectAllocationOutsideTLAB": allocation(bufferSample, "allocationSize"),
		"jdk.OldObjectSample":             (*piece).oldObject,
		"jdk.CPULoad":                     (*piece).cpuLoad,
	}
}

func (p *piece) addWait(e *event, reason model.ReasonID, target model.Target) *wait {
	w := wait{timing: e.timing, thread: int32(e.thread), reason: reason}
	w.stack, w.target = p.stack(e.Get("stackTrace")), p.target(target)
	p.waits = append(p.waits, w)
	return &p.waits[len(p.waits)-1]
}

func (p *piece) object(e *event, classField string) model.Target {
	return model.Target{Name: p.class(e.Get(classField)), Address: uint64(e.Get("address").Int())}
}

// park tells a thread that queues for a lock from one that waits for work, which parks on a condition or a queue.
func (p *piece) park(e *event) {
	target, reason := p.object(e, "parkedClass"), reasonPark
	lock, inLocks := strings.CutPrefix(target.Name, "java.util.concurrent.locks.")
	if inLocks && (strings.HasPrefix(lock, "Reentrant") || strings.HasPrefix(lock, "StampedLock")) {
		reason = reasonLock
	}
	p.addWait(e, reason, target)
}

func peer(e *event) model.Target {
	host := decode.Name(cmp.Or(e.Get("host").Text(), e.Get("address").Text()))
	if port := e.Get("port").Int(); port > 0 {
		host = net.JoinHostPort(host, strconv.FormatInt(port, 10))
	}
	return model.Target{Name: host}
}

func file(e *event) model.Target { return model.Target{Name: decode.Name(e.Get("path").Text())} }

func (p *piece) addLifeEvent(e *event, ends bool) {
	subject := cmp.Or(p.thread(e.Get("thread")), e.thread)
	p.lives = append(p.lives, lifeEvent{e.from, int32(subject), p.thread(e.Get("parentThread")) != 0, ends})
}

// maxWeight keeps the sum of damaged weights from overflowing.
const maxWeight = 1 << 44

func (p *piece) addSample(e *event, kind sampleKind, weight int64, class string) {
	s := sample{at: e.from, weight: min(max(weight, 0), maxWeight), thread: int32(e.thread)}
	s.stack = p.stack(e.Get("stackTrace"))
	if class != "" {
		s.class = p.target(model.Target{Name: class})
	}
	p.samples[kind] = append(p.samples[kind], s)
}

func (p *piece) executionSample(e *event) {
	kind := executionSample
	if e.Get("state").Text() == "STATE_SLEEPING" {
		kind = sleepingSample
	}
	p.addSample(e, kind, 1, "")
}

// oldObject counts objects and not their sizes, since the JVM picks them at even steps of allocation.
func (p *piece) oldObject(e *event) {
	e.from = cmp.Or(e.Get("allocationTime").Nanos(), e.from)
	p.addSample(e, oldObjectSample, 1, p.class(e.Get("object").Get("type")))
}

func (p *piece) cpuLoad(e *event) {
	share := func(name string) float64 { return min(max(e.Get(name).Float(), 0), 1) }
	p.loads = append(p.loads, cpuLoad{e.from, share("jvmUser"), share("jvmSystem"), share("machineTotal")})
}
