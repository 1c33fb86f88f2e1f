package edit

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
)

var (
	// settings describe the process from the time at which they are written.
	settings = ordered.TypesOf(eventlog.Startup, eventlog.Version, eventlog.ProgramInvocation, eventlog.CapsetCreate,
		eventlog.CapsetDelete, eventlog.CapsetAssignCap, eventlog.CapsetRemoveCap, eventlog.RTSIdentifier,
		eventlog.ProgramArgs, eventlog.ProgramEnv, eventlog.OSProcessPID, eventlog.OSProcessPPID, eventlog.WallClockTime,
		eventlog.CapCreate, eventlog.CapDelete, eventlog.CapDisable, eventlog.CapEnable, eventlog.HeapInfoGHC,
		eventlog.CreateMachine, eventlog.CreateProcess, eventlog.HeapProfBegin, eventlog.ProfBegin)
	// lasting are the settings that hold from the start, though the runtime takes a moment to write them.
	lasting = ordered.TypesOf(eventlog.RTSIdentifier, eventlog.ProgramArgs, eventlog.HeapInfoGHC)
	// names give a number its meaning at all times. Some are only written at exit.
	names = ordered.TypesOf(eventlog.InternString, eventlog.PerfName, eventlog.HeapProfCostCentre, eventlog.IPE,
		eventlog.TickyCounterDef)
	lives = ordered.TypesOf(eventlog.CreateThread, eventlog.CreateSparkThread, eventlog.ThreadLabel, eventlog.RunThread,
		eventlog.StopThread, eventlog.ThreadWakeup, eventlog.MigrateThread, eventlog.AssignThreadToProcess,
		eventlog.TaskCreate, eventlog.TaskMigrate, eventlog.TaskDelete, eventlog.HeapAllocated, eventlog.SparkCounters,
		eventlog.RequestSeqGC, eventlog.RequestParGC, eventlog.GCStart)
)

// opening is what a cut needs from outside its range.
type opening struct {
	partial          bool
	fromStart        bool // the log has the creation of a capability, so its running totals begin at zero
	threads          map[uint32]*thread
	tasks            map[uint64]*task
	running          map[uint16]uint32
	requests         map[uint16]eventlog.ID    // for collections that are yet to start, by capability
	born, relabelled threadSet                 // in the range
	late             map[uint32]*thread        // born in it and first labelled after it
	totals           map[uint32]eventlog.Event // the last running totals before it, by capability and type
}

// thread is one that is alive at the start of the range, or that the range names.
type thread struct {
	capability uint16
	blocked    eventlog.StopStatus // or zero if it can run
	spark      bool
	labels     []eventlog.Event // its latest label, and its Eden process
}

// threadSet takes about two bits for each thread, since runtimes number them in sequence.
type threadSet map[uint32]uint64

func (s threadSet) add(id uint32)      { s[id/64] |= 1 << (id % 64) }
func (s threadSet) has(id uint32) bool { return s[id/64]&(1<<(id%64)) != 0 }

type task struct{ capability, kernelThread uint64 }

// readOpening writes the definitions as it meets them, since there can be very many.
func (c *cutter) readOpening(ctx context.Context, run *ordered.Run) (*opening, error) {
	o := &opening{
		partial: run.Partial(), threads: map[uint32]*thread{}, tasks: map[uint64]*task{}, running: map[uint16]uint32{},
		requests: map[uint16]eventlog.ID{}, born: threadSet{}, relabelled: threadSet{}, late: map[uint32]*thread{},
		totals: map[uint32]eventlog.Event{},
	}
	definitions := ordered.Select(settings.Union(names))
	err := run.Each(ctx, definitions, func(item *ordered.Item) {
		o.fromStart = o.fromStart || item.ID == eventlog.CapCreate
		if item.Time < c.span.From || item.Time > c.span.Through && (names.Has(item.ID) || lasting.Has(item.ID)) {
			event := item.Event
			event.Time = min(event.Time, c.span.Through)
			c.write(event)
		}
	})
	if err != nil {
		return nil, err
	}
	err = run.Each(ctx, ordered.Selection{Through: c.span.Through, Types: lives}, func(item *ordered.Item) {
		if item.Time < c.span.From {
			o.before(item)
		} else {
			o.during(item)
		}
	})
	if err != nil {
		return nil, err
	}
	// A thread is often labelled some time after it has begun to work.
	return o, run.Each(ctx, ordered.Select(ordered.TypesOf(eventlog.ThreadLabel)), func(item *ordered.Item) {
		if item.Time <= c.span.Through || o.relabelled.has(item.Named) {
			return
		}
		known := cmp.Or(o.threads[item.Named], o.late[item.Named])
		if known == nil && o.born.has(item.Named) {
			known = new(thread)
			o.late[item.Named] = known
		}
		if known != nil && len(known.labels) == 0 {
			item.Time = c.span.Through
			known.label(item.Event)
		}
	})
}

func (t *thread) label(e eventlog.Event) {
	e.Payload = slices.Clone(e.Payload)
	t.labels = append(slices.DeleteFunc(t.labels, func(old eventlog.Event) bool { return old.ID == e.ID }), e)
}

func (o *opening) before(item *ordered.Item) {
	switch item.ID {
	case eventlog.TaskCreate:
		o.tasks[item.Number("task")] = &task{item.Number("cap"), item.Number("kernel_thread")}
	case eventlog.TaskMigrate:
		if moved := o.tasks[item.Number("task")]; moved != nil {
			moved.capability = item.Number("new_cap")
		}
	case eventlog.TaskDelete:
		delete(o.tasks, item.Number("task"))
	case eventlog.HeapAllocated, eventlog.SparkCounters:
		key, total := totalKey(item.Event), item.Event
		total.Payload = append(o.totals[key].Payload[:0], total.Payload...)
		o.totals[key] = total
	case eventlog.RequestSeqGC, eventlog.RequestParGC:
		o.requests[item.Cap] = item.ID
	case eventlog.GCStart:
		delete(o.requests, item.Cap)
	case eventlog.MigrateThread:
	case eventlog.ThreadWakeup:
		if woken := o.threads[item.Named]; woken != nil && woken.blocked != eventlog.ForeignCall {
			woken.blocked = 0
		}
	case eventlog.StopThread:
		delete(o.running, item.Cap)
		if status := item.Status(); status == eventlog.ThreadFinished {
			delete(o.threads, item.Named)
		} else if !status.Runnable() {
			o.thread(item).blocked = status
		}
	case eventlog.RunThread:
		running := o.thread(item)
		o.running[item.Cap] = item.Named
		running.capability = item.Cap
		running.blocked = 0
	case eventlog.CreateSparkThread:
		o.thread(item).spark = true
	case eventlog.CreateThread:
		o.thread(item)
	default:
		o.thread(item).label(item.Event)
	}
}

func (o *opening) during(item *ordered.Item) {
	switch {
	case item.Named == 0:
	case item.ID == eventlog.CreateThread:
		o.born.add(item.Named)
	case !o.born.has(item.Named) && o.threads[item.Named] == nil:
		// One that has finished can still be woken.
		if unknown := o.thread(item); item.ID == eventlog.ThreadWakeup && !o.partial {
			unknown.blocked = eventlog.ThreadFinished
		}
	}
	if item.ID == eventlog.ThreadLabel {
		o.relabelled.add(item.Named)
	}
}

func (o *opening) thread(item *ordered.Item) *thread {
	if o.threads[item.Named] == nil {
		o.threads[item.Named] = &thread{capability: item.Cap}
	}
	return o.threads[item.Named]
}

// writeOpening relies on ties in time keeping the order of the file.
func (c *cutter) writeOpening(o *opening) {
	start := c.span.From
	for _, key := range slices.Sorted(maps.Keys(o.totals)) {
		c.write(o.totals[key])
	}
	c.err = cmp.Or(c.err, c.Flush()) // in one block with what follows, their times would say that the record starts earlier
	for _, id := range slices.Sorted(maps.Keys(o.tasks)) {
		c.invent(eventlog.TaskCreate, eventlog.NoCap, start, id, o.tasks[id].capability, o.tasks[id].kernelThread)
	}
	places := make([]uint64, 0, len(o.threads)) // by capability, so that each takes one block
	for id, alive := range o.threads {
		places = append(places, uint64(alive.capability)<<32|uint64(id))
	}
	slices.Sort(places)
	for _, place := range places {
		id := uint32(place)
		alive := o.threads[id]
		if c.to.Declares(eventlog.CreateThread) {
			c.invent(eventlog.CreateThread, alive.capability, start, uint64(id))
		}
		if alive.spark {
			c.invent(eventlog.CreateSparkThread, alive.capability, start, uint64(id))
		}
		for _, label := range alive.labels {
			label.Cap, label.Time = alive.capability, start
			c.write(label)
		}
		if alive.blocked != 0 && c.to.Declares(eventlog.RunThread) { // only a stop can say what a thread waits for
			c.invent(eventlog.RunThread, alive.capability, start, uint64(id))
			c.invent(eventlog.StopThread, alive.capability, start, uint64(id), uint64(alive.blocked), 0)
		}
	}
	for _, capability := range slices.Sorted(maps.Keys(o.running)) {
		c.lane(capability).running = o.running[capability]
		c.invent(eventlog.RunThread, capability, start, uint64(o.running[capability]))
	}
	// In a log too old for statistics, only the request tells which capability leads a collection.
	for _, capability := range slices.Sorted(maps.Keys(o.requests)) {
		c.invent(o.requests[capability], capability, start)
	}
	for _, id := range slices.Sorted(maps.Keys(o.late)) {
		for _, label := range o.late[id].labels {
			label.Cap = eventlog.NoCap
			c.write(label)
		}
	}
}

// stopThreads ends the runs that go on past the range, which viewers would otherwise drop.
func (c *cutter) stopThreads() {
	for _, capability := range slices.Sorted(maps.Keys(c.lanes)) {
		if running := c.lanes[capability].running; running != 0 && c.to.Declares(eventlog.StopThread) {
			c.invent(eventlog.StopThread, capability, c.span.Through, uint64(running), uint64(eventlog.ThreadYielding), 0)
		}
	}
}
