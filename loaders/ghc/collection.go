package ghc

import (
	"math"
	"sort"

	"fermata/loaders/eventlog"
	"fermata/model"
)

const megablock = 1 << 20

// collection is one garbage collection, as its leading capability saw it.
type collection struct {
	model.Range
	copied, slop     uint64
	parTotal         uint64
	parPart          uint64     // the balanced part of parTotal or, without hasBalance, the busiest thread's
	sync             model.Time // from the request until all capabilities had stopped
	fragmentationKiB uint32
	threads          uint16
	generation       uint16
	hasStats         bool
	hasBalance       bool
	after            status // why the leader's last thread stopped; zero if none has run since the collection before
	awaited          bool   // a thread of the leader was waiting to go on
}

// gauge is a size that the runtime samples around collections.
type gauge int

const (
	gaugeAllocated gauge = iota // a running total for the capability
	gaugeHeap
	gaugeLive
	gaugeBlocks
	gaugeNeeded
	gaugeReturned
	gauges
)

type sample struct {
	time  model.Time
	bytes uint64
}

// samplesIn returns the indexes, from i up to j, of the samples in r.
func samplesIn(samples *model.Column[sample], r model.Range) (i, j int) {
	return within(samples.Len(), r, func(i int) model.Time { return samples.At(i).time })
}

// within finds the items of a sorted list whose times lie in r.
func within(count int, r model.Range, timeOf func(int) model.Time) (i, j int) {
	i = sort.Search(count, func(i int) bool { return timeOf(i) >= r.From })
	return i, max(i, sort.Search(count, func(i int) bool { return timeOf(i) >= r.To }))
}

// collector pairs one capability's collection events in the order of the file. That order matters: the end of a
// collection is stamped before its statistics but written after them. A log that was sorted by time is paired too.
type collector struct {
	collections model.Column[collection]
	// unrequested holds the collections of a log too old for statistics that this capability did not ask for. They
	// count only where no capability ever asks, as in a runtime without threads.
	unrequested model.Column[collection]
	samples     [gauges]model.Column[sample]
	baseline    sample // the allocation total that was reached before the log began
	oldest      uint16 // the highest generation after whose collection live data was measured
	hasOldest   bool
	highest     uint16 // generation collected
	mostThreads uint16 // of any collection; the process has at least as many capabilities

	resumption

	statsDeclared bool
	requested     bool
	request       model.Time
	open          bool // between a start and an end
	unclaimed     bool // current has ended without statistics, which may yet follow
	leading       bool // current was requested here
	current       collection
}

func (c *collector) note(t model.Time, id eventlog.ID, payload fields) bool {
	switch id {
	case eventlog.RequestSeqGC, eventlog.RequestParGC:
		if !c.requested {
			c.requested, c.request = true, t
		}
	case eventlog.GCStart:
		c.start(t)
	case eventlog.GCEnd:
		c.end(t)
	case eventlog.GCStatsGHC:
		c.stats(t, payload)
	case eventlog.HeapAllocated:
		c.sample(gaugeAllocated, t, payload)
		c.suspended = true // the only event that a sequential collection leaves on the other capabilities
	case eventlog.HeapSize:
		c.sample(gaugeHeap, t, payload)
	case eventlog.BlocksSize:
		c.sample(gaugeBlocks, t, payload)
	case eventlog.HeapLive:
		c.sample(gaugeLive, t, payload)
		if c.current.hasStats {
			c.oldest, c.hasOldest = max(c.oldest, c.current.generation), true
		}
	case eventlog.MemReturn:
		payload.u64() // the capset and the present size, which the heap size repeats
		c.record(gaugeNeeded, t, uint64(payload.u32())*megablock)
		c.record(gaugeReturned, t, uint64(payload.u32())*megablock)
	default:
		return false
	}
	return true
}

func (c *collector) sample(which gauge, t model.Time, payload fields) {
	payload.u32() // the capset
	c.record(which, t, payload.u64())
}

func (c *collector) record(which gauge, t model.Time, bytes uint64) {
	samples := &c.samples[which]
	if samples.Len() > 0 {
		if which == gaugeAllocated && samples.Last().bytes == bytes {
			return
		}
		t = max(t, samples.Last().time)
	}
	samples.Append(sample{t, bytes})
}

func (c *collector) start(t model.Time) {
	c.abandon()
	c.current, c.open = collection{Range: model.Range{From: t, To: t}}, true
	if c.requested {
		c.current.sync = max(t-c.request, 0)
	}
	if !c.suspended {
		c.current.after = c.lastStop
	}
	c.current.awaited = c.hasWork(t - c.current.sync)
}

func (c *collector) end(t model.Time) {
	if !c.open {
		return
	}
	c.current.To, c.open = max(t, c.current.From), false
	c.suspended = true
	if c.current.awaited {
		c.preemptedAt = t // the thread also waits for a collection that follows at once
	}
	switch {
	case c.current.hasStats, !c.statsDeclared && c.requested:
		c.commit(&c.collections)
	case c.statsDeclared:
		c.unclaimed, c.leading = true, c.requested
	default:
		c.commit(&c.unrequested)
	}
	c.requested = false
}

func (c *collector) stats(t model.Time, payload fields) {
	if c.current.hasStats || !c.open && !c.unclaimed {
		c.abandon() // every statistics event is a collection, if need be of no length
		c.current = collection{Range: model.Range{From: t, To: t}}
	}
	now := &c.current
	payload.u32() // the capset
	now.hasStats, now.generation, now.copied = true, payload.u16(), payload.u64()
	// Both are differences, which the non-moving collector can take below zero.
	now.slop = uint64(max(int64(payload.u64()), 0))
	now.fragmentationKiB = uint32(min(max(int64(payload.u64()), 0)>>10, math.MaxUint32))
	now.threads, now.parPart, now.parTotal = uint16(min(payload.u32(), math.MaxUint16)), payload.u64(), payload.u64()
	c.highest, c.mostThreads = max(c.highest, now.generation), max(c.mostThreads, now.threads)
	if len(payload) >= 8 {
		now.hasBalance, now.parPart = true, payload.u64()
	}
	if c.open {
		now.To = max(t, now.From)
	} else {
		c.commit(&c.collections)
	}
}

func (c *collector) commit(list *model.Column[collection]) {
	if list.Len() > 0 {
		c.current.Range = c.current.Shift(max(list.Last().From-c.current.From, 0))
	}
	list.Append(c.current)
	c.unclaimed = false
}

// stopAwaitingStats keeps a collection that was led here and got no statistics, as happens to a log too old for them
// once it is merged with a newer one.
func (c *collector) stopAwaitingStats() {
	if c.unclaimed && c.leading {
		c.commit(&c.collections)
	}
	c.unclaimed = false
}

// abandon keeps a collection whose statistics came but whose end did not.
func (c *collector) abandon() {
	if c.open && c.current.hasStats {
		c.commit(&c.collections)
	}
	c.open = false
	c.stopAwaitingStats()
}

func (c *collector) interrupt() {
	c.abandon()
	c.requested = false
}
