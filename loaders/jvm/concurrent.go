package jvm

import (
	"cmp"
	"slices"
	"strings"

	"fermata/model"
)

// work is concurrent work that has begun.
type work struct {
	name    string
	id      int32
	reading model.Time // at its start
}

// maxBegun is more work than is ever under way at once.
const maxBegun = 16

// rounding is how far a stamp may be from the truth.
const rounding = model.Millisecond

// timed takes a token that is an interval of its own: concurrent work, a safepoint, a stall or a report on them.
func (b *builder) timed(t *token) {
	if d := &b.draft; t.kind == tokenSafepoint && (d.closed || d.nested && !d.legacy) || d.closed && known(t.sizes.after) && t.kind == tokenConcurrent {
		b.finish()
	}
	if t.kind != tokenBegun && b.isAbsurd(t.length, t.line) {
		return
	}
	if b.observe(t) {
		b.record(t)
	} else if r := b.state.rewind; !b.state.replaying && len(r.held) < maxHeld {
		r.held = append(r.held, *t)
	}
}

func (b *builder) record(t *token) {
	r, s := b.run, &b.state
	r.clock.advance(&t.stamp)
	reading, stamped := r.clock.reading(&t.stamp)
	if s.replaying && (stamped && reading < r.clock.latest || !stamped && t.id != noID && t.id < s.lastID) {
		return
	}
	if !stamped {
		reading = r.clock.latest
	}
	if t.id != noID && t.kind != tokenReport {
		b.noteID(t.id, t.line)
	}
	switch t.kind {
	case tokenBegun:
		b.begun(t, reading)
	case tokenConcurrent:
		if !s.work.heard(t, reading, stamped && t.traits&isLegacy == 0) {
			b.concurrentWork(t, reading)
		}
	case tokenSafepoint:
		if !s.stops.heard(t, reading, stamped && t.word != nil) || s.unreported.To > 0 {
			b.safepoint(t, reading)
		}
	case tokenStall:
		if !s.suffering.stalls.heard(t, reading, false) {
			b.stall(t, reading)
		}
	case tokenReport:
		b.report(t, reading)
	}
}

// echoes recognises lines that come again, from a second output or an overlapping copy.
type echoes struct {
	recent [8]echo
	count  int
	latest model.Time
}

type echo struct {
	length model.Time
	id     int32
	reach  float32
	word   *word
	stamp  stamp
}

// heard reports whether t repeats a recent token or, among lines that are sure to come in order, lies in the past.
func (e *echoes) heard(t *token, reading model.Time, ordered bool) bool {
	if ordered && reading < e.latest-2*rounding {
		return true
	}
	for i := range min(e.count, len(e.recent)) {
		if old := &e.recent[i]; old.length == t.length && old.id == t.id && old.isSameLine(t) {
			return true
		}
	}
	e.recent[e.count%len(e.recent)], e.count, e.latest = echo{t.length, t.id, t.sizes.before, t.word, t.stamp}, e.count+1, max(e.latest, reading)
	return false
}

func (a *echo) isSameLine(b *token) bool {
	shared := a.stamp.has & b.stamp.has
	if a.word != b.word && (a.word == nil || b.word == nil || a.word.text != b.word.text) ||
		shared&hasUptime != 0 && a.stamp.uptime != b.stamp.uptime || shared&hasWall != 0 && a.stamp.wall != b.stamp.wall {
		return false
	}
	if b.kind != tokenSafepoint {
		return a.id != noID || shared != 0
	}
	// Two lengths in nanoseconds do not both repeat by chance. Coarser ones need a stamp as well.
	return a.reach == b.sizes.before && (a.word != nil || shared != 0)
}

// ending places what ends at a reading of the clock. What lies before the run's start is cut off.
func (b *builder) ending(reading, length model.Time, legacy bool) model.Range {
	to := b.now()
	if b.run.clock.running {
		to = b.fix(reading, legacy)
	}
	return model.Range{From: max(to-length, b.run.From), To: to}
}

func (b *builder) begun(t *token, reading model.Time) {
	b.run.noteCollector(t.word.collector)
	s := &b.state
	if strings.HasSuffix(t.word.name, "-abort") {
		b.endLegacyCycle(b.ending(reading, 0, true).To, "Mark Cycle, aborted")
	}
	if t.word.collector == zgc || t.traits&stampedAtStart != 0 {
		if len(s.begun) == maxBegun {
			s.begun = slices.Delete(s.begun, 0, 1)
		}
		s.begun = append(s.begun, work{t.word.name, t.id, reading})
	}
}

func (b *builder) concurrentWork(t *token, reading model.Time) {
	r, s := b.run, &b.state
	r.noteCollector(t.word.collector)
	length, began, announced := t.length, model.Time(0), false
	s.begun = slices.DeleteFunc(s.begun, func(w work) bool {
		if w.id != t.id || w.name != t.word.name {
			return false
		}
		began, announced = w.reading, true
		return true
	})
	switch {
	case length < 0 && announced:
		length = max(reading-began, 0)
	case t.traits&stampedAtStart != 0 && !announced && r.clock.running:
		reading += length
		r.clock.latest = max(r.clock.latest, reading)
	}
	span := b.ending(reading, max(length, 0), t.traits&isLegacy != 0)
	var traits traits
	if n := b.pauses.Len(); r.collector == shenandoah && n > 0 && strings.HasSuffix(b.pauses.KindAt(n-1).Name, "Final Mark") {
		traits = beforeEvacuation
	}
	c := b.classOfWord(t.word, traits)
	if c.category != categoryConcurrent { // its name is damaged
		c = b.classOf("Other", 0)
	}
	if length >= 0 {
		b.appendWork(c, span, length)
		b.followShenandoahCycle(c, t.id, span)
	}
	if known(t.sizes.after) {
		b.concurrentSizes(t, c, span)
	}
}

// workKind is how a class of concurrent work is listed.
type workKind struct {
	name    string
	isCycle bool
	row     int // the second takes what overlaps the first
	id      model.KindID
	listed  bool // it has an id
}

func workKindOf(c *class) workKind {
	name := strings.Replace(withGeneration(c.Name), "Concurrent ", "", 1)
	if rest, legacy := strings.CutPrefix(c.Name[strings.IndexAny(c.Name, " -")+1:], "concurrent-"); legacy && rest != "" {
		name = strings.ReplaceAll(strings.TrimSuffix(rest, "-end"), "-", " ")
	}
	if name = model.Capitalised(name); name == "Cycle" {
		name = "Mark Cycle"
	}
	kind := workKind{name: name, isCycle: strings.Contains(name, " Cycle") || strings.HasSuffix(name, " Collection")}
	if name == "Mark From Roots" || name == "Minor Collection" || strings.HasPrefix(c.Name, "O: ") {
		kind.row = 1
	}
	return kind
}

func (b *builder) appendWork(c *class, span model.Range, length model.Time) {
	kind, list := &b.workKinds[c.index], &b.concurrent
	if !kind.listed {
		*kind = workKindOf(c)
	}
	if kind.isCycle {
		list = &b.cycles
	}
	if !kind.listed {
		kind.id, kind.listed = list.intern(model.Kind{Name: kind.name, Cause: c.Cause, Tone: model.ToneConcurrent}), true
	}
	row := &list[kind.row]
	if kind.name == "Preclean" && list[1].Len() > 0 {
		row = &list[1] // in G1 it is part of Mark
	}
	// Closer than stamps can tell, work follows what came before it. It still ends when it did.
	span.From = max(span.From, min(row.End(), span.To))
	row.Append(model.Interval{Range: span, Kind: kind.id, Ref: int64(length - span.Length())})
}

// concurrentSizes keeps the effect on the heap of the work of ZGC and Shenandoah.
func (b *builder) concurrentSizes(t *token, c *class, span model.Range) {
	if b.draft.placed != nil {
		b.finish()
	}
	heap := t.sizes
	capacity := cmp.Or(b.state.heap.cycle.capacity, float32(b.run.heapLimit))
	if !known(heap.capacity) && capacity > 0 {
		heap.capacity = capacity
	}
	if b.afterGC.digest.Len() > 0 && c.collector == zgc && b.afterGC.end > span.From+2*rounding {
		heap.before = unknown() // minor collections have come and gone since
	}
	b.run.collections++
	b.state.pauseEnd = max(b.state.pauseEnd, span.To)
	span = model.Range{From: min(max(span.From, b.used.end), b.state.pauseEnd), To: b.state.pauseEnd} // samples must be in order
	l := &b.collections
	l.open(c)
	l.workStarts.Append(int64(span.From))
	l.workEnds.Append(int64(span.To))
	allocated, freed := b.turnover(c, heap)
	l.workFreed.Append(packSize(freed))
	b.plotSizes(span, c, heap, nil)
	l.fill(span.From, heap, allocated, mention{stretch{t.offset, t.offset + int64(t.size)}, t.id, b.run.clock.latest})
}

// followLegacyCycle pieces together G1's marking cycles, which have no line of their own in a legacy log.
func (b *builder) followLegacyCycle(c *class, pause model.Range) {
	switch {
	case !b.draft.legacy || c.collector != g1:
	case c.startsMarking:
		b.state.markingFrom = pause.To
	case c.category == categoryCleanup:
		b.endLegacyCycle(pause.To, "Mark Cycle")
	}
}

func (b *builder) endLegacyCycle(at model.Time, name string) {
	if from := b.state.markingFrom; from >= 0 {
		span := model.Range{From: from, To: max(at, from)}
		b.appendWork(b.classOf(name, 0), span, span.Length())
	}
	b.state.markingFrom = -1
}
