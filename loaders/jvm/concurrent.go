package jvm

import (
	"cmp"
	"slices"
	"strings"

	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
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

// timed takes a token that is an interval of its own: concurrent work, a safepoint, a stall or a report on them.
func (b *builder) timed(t *scan.Token) {
	if d := &b.draft; t.Kind == scan.TokenSafepoint && (d.closed || d.nested && !d.legacy) || d.closed && hotspot.Known(t.Sizes.After) && t.Kind == scan.TokenConcurrent {
		b.finish()
	}
	if t.Kind != scan.TokenBegun && b.isAbsurd(t.Length, t.Line) {
		return
	}
	if b.observe(t) {
		b.record(t)
	} else if r := b.state.rewind; !b.state.replaying && len(r.held) < maxHeld {
		r.held = append(r.held, *t)
	}
}

func (b *builder) record(t *scan.Token) {
	r, s := b.run, &b.state
	r.clock.advance(&t.Stamp)
	reading, stamped := r.clock.reading(&t.Stamp)
	if s.replaying && (stamped && reading < r.clock.latest || !stamped && t.ID != hotspot.NoID && t.ID < s.lastID) {
		return
	}
	if !stamped {
		reading = r.clock.latest
	}
	if t.ID != hotspot.NoID && t.Kind != scan.TokenReport {
		b.noteID(t.ID, t.Line)
	}
	switch t.Kind {
	case scan.TokenBegun:
		b.begun(t, reading)
	case scan.TokenConcurrent:
		if !s.work.repeats(t, reading, stamped && t.Traits&scan.IsLegacy == 0) {
			b.concurrentWork(t, reading)
		}
	case scan.TokenSafepoint:
		if !s.stops.repeats(t, reading, stamped && t.Word != nil) || s.unreported.To > 0 {
			b.safepoint(t, reading)
		}
	case scan.TokenStall:
		if !s.memoryWaits.stalls.repeats(t, reading, false) {
			b.stall(t, reading)
		}
	case scan.TokenReport:
		b.report(t, reading)
	}
}

// recentLines recognises lines that come again, from a second output or an overlapping copy.
type recentLines struct {
	recent [8]recentLine
	count  int
	latest model.Time
}

type recentLine struct {
	length model.Time
	id     int32
	reach  float32
	word   *scan.Word
	stamp  scan.Stamp
}

// repeats reports whether t repeats a recent token or, among lines that are sure to come in order, lies in the past.
func (e *recentLines) repeats(t *scan.Token, reading model.Time, ordered bool) bool {
	if ordered && reading < e.latest-2*hotspot.Rounding {
		return true
	}
	for i := range min(e.count, len(e.recent)) {
		if old := &e.recent[i]; old.length == t.Length && old.id == t.ID && old.isSameLine(t) {
			return true
		}
	}
	e.recent[e.count%len(e.recent)], e.count, e.latest = recentLine{t.Length, t.ID, t.Sizes.Before, t.Word, t.Stamp}, e.count+1, max(e.latest, reading)
	return false
}

func (a *recentLine) isSameLine(b *scan.Token) bool {
	shared := a.stamp.Has & b.Stamp.Has
	if a.word != b.Word && (a.word == nil || b.Word == nil || a.word.Text != b.Word.Text) ||
		shared&scan.HasUptime != 0 && a.stamp.Uptime != b.Stamp.Uptime || shared&scan.HasWall != 0 && a.stamp.Wall != b.Stamp.Wall {
		return false
	}
	if b.Kind != scan.TokenSafepoint {
		return a.id != hotspot.NoID || shared != 0
	}
	// Two lengths in nanoseconds do not both repeat by chance. Coarser ones need a stamp as well.
	return a.reach == b.Sizes.Before && (a.word != nil || shared != 0)
}

// ending places what ends at a reading of the clock. What lies before the run's start is cut off.
func (b *builder) ending(reading, length model.Time, legacy bool) model.Range {
	to := b.now()
	if b.run.clock.running {
		to = b.fix(reading, legacy)
	}
	return model.Range{From: max(to-length, b.run.From), To: to}
}

func (b *builder) begun(t *scan.Token, reading model.Time) {
	b.run.NoteCollector(t.Word.Collector)
	s := &b.state
	if strings.HasSuffix(t.Word.Name, "-abort") {
		b.endLegacyCycle(b.ending(reading, 0, true).To, "Mark Cycle, aborted")
	}
	if t.Word.Collector == hotspot.ZGC || t.Traits&scan.StampedAtStart != 0 {
		if len(s.begun) == maxBegun {
			s.begun = slices.Delete(s.begun, 0, 1)
		}
		s.begun = append(s.begun, work{t.Word.Name, t.ID, reading})
	}
}

func (b *builder) concurrentWork(t *scan.Token, reading model.Time) {
	r, s := b.run, &b.state
	r.NoteCollector(t.Word.Collector)
	length, began, announced := t.Length, model.Time(0), false
	s.begun = slices.DeleteFunc(s.begun, func(w work) bool {
		if w.id != t.ID || w.name != t.Word.Name {
			return false
		}
		began, announced = w.reading, true
		return true
	})
	switch {
	case length < 0 && announced:
		length = max(reading-began, 0)
	case t.Traits&scan.StampedAtStart != 0 && !announced && r.clock.running:
		reading += length
		r.clock.latest = max(r.clock.latest, reading)
	}
	span := b.ending(reading, max(length, 0), t.Traits&scan.IsLegacy != 0)
	var traits scan.Traits
	if n := b.Pauses.Len(); r.Collector == hotspot.Shenandoah && n > 0 && strings.HasSuffix(b.Pauses.KindAt(n-1).Name, "Final Mark") {
		traits = scan.BeforeEvacuation
	}
	c := b.classifier.classOf(t.Word.Name, traits)
	if c.Category != hotspot.CategoryConcurrent { // its name is damaged
		c = b.classifier.classOf("Other", 0)
	}
	if length >= 0 {
		b.appendWork(c, span, length)
		b.followShenandoahCycle(c, t.ID, span)
	}
	if hotspot.Known(t.Sizes.After) {
		b.concurrentSizes(t, c, span)
	}
}

// workKind is how a class of concurrent work is listed.
type workKind struct {
	hotspot.WorkKind
	isPreclean bool
}

func workKindOf(w *hotspot.Writer, c *hotspot.Class) *workKind {
	name := strings.Replace(withGeneration(c.Name), "Concurrent ", "", 1)
	if rest, legacy := strings.CutPrefix(c.Name[strings.IndexAny(c.Name, " -")+1:], "concurrent-"); legacy && rest != "" {
		name = strings.ReplaceAll(strings.TrimSuffix(rest, "-end"), "-", " ")
	}
	if name = model.Capitalised(name); name == "Cycle" {
		name = "Mark Cycle"
	}
	isCycle := strings.Contains(name, " Cycle") || strings.HasSuffix(name, " Collection")
	kind := &workKind{w.InternWork(name, c.Cause, isCycle), name == "Preclean"}
	kind.Nested = name == "Mark From Roots" || name == "Minor Collection" || strings.HasPrefix(c.Name, "O: ")
	return kind
}

func (b *builder) appendWork(c *hotspot.Class, span model.Range, length model.Time) {
	kind := b.workKinds[c]
	if kind == nil {
		kind = workKindOf(&b.Writer, c)
		b.workKinds[c] = kind
	}
	if kind.isPreclean && b.Concurrent[1].Len() > 0 {
		kind.Nested = true // in G1 it is part of Mark
	}
	b.AddWork(kind.WorkKind, span, length)
}

// concurrentSizes keeps the effect on the heap of the work of ZGC and Shenandoah.
func (b *builder) concurrentSizes(t *scan.Token, c *hotspot.Class, span model.Range) {
	if b.draft.placed != nil {
		b.finish()
	}
	heap := t.Sizes
	capacity := cmp.Or(b.state.cycle.capacity, float32(b.run.HeapLimit))
	if !hotspot.Known(heap.Capacity) && capacity > 0 {
		heap.Capacity = capacity
	}
	if c.Collector == hotspot.ZGC && b.CollectedSince(span.From+2*hotspot.Rounding) {
		heap.Before = hotspot.Unknown() // minor collections have come and gone since
	}
	b.state.pauseEnd = max(b.state.pauseEnd, span.To)
	span.To = b.state.pauseEnd
	allocated, freed := b.turnover(c, heap)
	b.AddConcurrentCollection(hotspot.ConcurrentCollection{
		Range: span, Class: c, ID: t.ID, Heap: heap, Allocated: allocated, Freed: freed,
	})
	start := b.SpanAt(b.Collections.Len() - 1).From
	b.mentions.add(stretch{t.Offset, t.Offset + int64(t.Size)}, start-b.run.clock.latest)
}

// followLegacyCycle pieces together G1's marking cycles, which have no line of their own in a legacy log.
func (b *builder) followLegacyCycle(c *hotspot.Class, pause model.Range) {
	switch {
	case !b.draft.legacy || c.Collector != hotspot.G1:
	case c.StartsMarking:
		b.state.markingFrom = pause.To
	case c.Category == hotspot.CategoryCleanup:
		b.endLegacyCycle(pause.To, "Mark Cycle")
	}
}

func (b *builder) endLegacyCycle(at model.Time, name string) {
	if from := b.state.markingFrom; from >= 0 {
		span := model.Range{From: from, To: max(at, from)}
		b.appendWork(b.classifier.classOf(name, 0), span, span.Length())
	}
	b.state.markingFrom = -1
}
