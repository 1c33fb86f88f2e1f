package jvm

import (
	"strings"

	"fermata/model"
)

// work identifies concurrent work between its start and its end.
type work struct {
	name string
	id   int32
}

// rounding is how far a stamp may be from the truth.
const rounding = model.Millisecond

// timed takes a token that is an interval of its own: concurrent work, a safepoint or a stall.
func (b *builder) timed(t *token) {
	if d := &b.draft; t.kind == tokenSafepoint && (d.closed || d.nested && !d.legacy) || d.closed && known(t.sizes.after) && t.kind == tokenConcurrent {
		b.finish()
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
	if t.id != noID {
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
		kind := b.stalls.Intern(model.Kind{Name: "Allocation stall", Tone: model.ToneBlocked})
		b.stalls.Append(model.Interval{Range: b.ending(reading, t.length, false), Kind: kind, Ref: int64(t.length)})
	}
}

// echoes recognises lines that come again, from a second output or an overlapping copy.
type echoes struct {
	recent [8]token
	count  int
	latest model.Time
}

// heard reports whether t repeats a recent token or, among lines that are sure to come in order, lies in the past.
func (e *echoes) heard(t *token, reading model.Time, ordered bool) bool {
	if ordered && reading < e.latest-2*rounding {
		return true
	}
	for i := range min(e.count, len(e.recent)) {
		if old := &e.recent[i]; old.length == t.length && old.id == t.id && isSameLine(old, t) {
			return true
		}
	}
	e.recent[e.count%len(e.recent)], e.count, e.latest = *t, e.count+1, max(e.latest, reading)
	return false
}

func isSameLine(a, b *token) bool {
	shared := a.stamp.has & b.stamp.has
	if a.word != b.word && (a.word == nil || b.word == nil || a.word.text != b.word.text) ||
		shared&hasUptime != 0 && a.stamp.uptime != b.stamp.uptime || shared&hasWall != 0 && a.stamp.wall != b.stamp.wall {
		return false
	}
	if a.kind != tokenSafepoint {
		return a.id != noID || shared != 0
	}
	// Two lengths in nanoseconds do not both repeat by chance. Coarser ones need a stamp as well.
	return a.sizes.before == b.sizes.before && (a.word != nil || shared != 0)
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
		if s.begun == nil || len(s.begun) > maxKinds {
			s.begun = map[work]model.Time{}
		}
		s.begun[work{t.word.name, t.id}] = reading
	}
}

func (b *builder) concurrentWork(t *token, reading model.Time) {
	r, s := b.run, &b.state
	r.noteCollector(t.word.collector)
	length, key := t.length, work{t.word.name, t.id}
	began, announced := s.begun[key]
	switch delete(s.begun, key); {
	case length < 0 && announced:
		length = max(reading-began, 0)
	case t.traits&stampedAtStart != 0 && !announced && r.clock.running:
		reading += length
		r.clock.latest = max(r.clock.latest, reading)
	}
	span := b.ending(reading, max(length, 0), t.traits&isLegacy != 0)
	var traits traits
	if n := b.pauses.Len(); r.collector == shenandoah && n > 0 && b.pauses.KindAt(n-1).Name == "Final Mark" {
		traits = beforeEvacuation
	}
	c := b.classOfWord(t.word, traits)
	if length >= 0 {
		name, isCycle, row := workName(c.Name)
		list := &b.concurrent
		if isCycle {
			list = &b.cycles
		}
		appendWork(list, row, model.Kind{Name: name, Cause: c.Cause, Tone: model.ToneConcurrent}, span, length)
	}
	if known(t.sizes.after) {
		b.concurrentSizes(t, c, span)
	}
}

// workName tidies the name of concurrent work, and says where it is drawn. The second row takes what overlaps the first.
func workName(logged string) (name string, isCycle bool, row int) {
	if rest, legacy := strings.CutPrefix(logged[strings.IndexAny(logged, " -")+1:], "concurrent-"); legacy && rest != "" {
		name = strings.ReplaceAll(strings.TrimSuffix(rest, "-end"), "-", " ")
	} else {
		name = strings.Replace(withGeneration(logged), "Concurrent ", "", 1)
	}
	if name = model.Capitalised(name); name == "Cycle" {
		name = "Mark Cycle"
	}
	if name == "Mark From Roots" || name == "Minor Collection" || hasAnyPrefix(logged, "O: ") {
		row = 1
	}
	return name, strings.HasSuffix(name, " Cycle") || strings.HasSuffix(name, " Collection"), row
}

func appendWork(list *rows, row int, kind model.Kind, span model.Range, length model.Time) {
	if kind.Name == "Preclean" && list[1].Len() > 0 {
		row = 1 // in G1 it is part of Mark
	}
	if overlap := list[row].End() - span.From; overlap > 0 {
		// Closer than stamps can tell, work follows what came before it. It still ends when it did.
		span.From = min(list[row].End(), span.To)
	}
	list[row].Append(model.Interval{Range: span, Kind: list.intern(kind), Ref: int64(length)})
}

// concurrentSizes keeps the effect on the heap of the work of ZGC and Shenandoah.
func (b *builder) concurrentSizes(t *token, c *class, span model.Range) {
	if b.draft.placed != nil {
		b.finish()
	}
	heap := t.sizes
	if limit := b.run.heapLimit(); !known(heap.capacity) && limit > 0 {
		heap.capacity = float32(limit)
	}
	if n := b.afterGC.Len(); n > 0 && c.collector == zgc {
		if last, _ := b.afterGC.Sample(n - 1); last > span.From+2*rounding {
			heap.before = unknown() // minor collections have come and gone since
		}
	}
	b.run.collections++
	b.state.pauseEnd = max(b.state.pauseEnd, span.To)
	b.collections.Append(collection{
		from: b.state.pauseEnd, logged: b.run.clock.latest, class: c, offset: t.offset, size: t.size, id: t.id, heap: heap, allocated: b.plotSizes(span, c, heap, nil),
	})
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
		appendWork(&b.cycles, 0, model.Kind{Name: name, Tone: model.ToneConcurrent}, span, span.Length())
	}
	b.state.markingFrom = -1
}
