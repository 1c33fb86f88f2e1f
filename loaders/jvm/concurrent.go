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
	d := &b.reader.draft
	if t.Kind == scan.TokenSafepoint && (d.closed || d.nested && !d.legacy) ||
		d.closed && hotspot.Known(t.Sizes.After) && t.Kind == scan.TokenConcurrent {
		b.reader.finish()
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

func (b *builder) begun(t *scan.Token, reading model.Time) {
	b.run.NoteCollector(t.Word.Collector)
	s := &b.state
	if strings.HasSuffix(t.Word.Name, "-abort") {
		b.state.cycle.endLegacyCycle(b.run.ending(reading, 0, true).To, "Mark Cycle, aborted")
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
	length := t.Length
	began := model.Time(0)
	announced := false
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
	span := b.run.ending(reading, max(length, 0), t.Traits&scan.IsLegacy != 0)
	var traits scan.Traits
	n := b.Pauses.Len()
	if r.Collector == hotspot.Shenandoah && n > 0 && strings.HasSuffix(b.Pauses.KindAt(n-1).Name, "Final Mark") {
		traits = scan.BeforeEvacuation
	}
	c := b.classifier.classOf(t.Word.Name, traits)
	if c.Category != hotspot.CategoryConcurrent { // its name is damaged
		c = b.classifier.classOf("Other", 0)
	}
	if length >= 0 {
		b.work.add(c, span, length)
		b.state.cycle.followShenandoahCycle(c, t.ID, span)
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
	rest, legacy := strings.CutPrefix(c.Name[strings.IndexAny(c.Name, " -")+1:], "concurrent-")
	if legacy && rest != "" {
		name = strings.ReplaceAll(strings.TrimSuffix(rest, "-end"), "-", " ")
	}
	name = model.Capitalised(name)
	if name == "Cycle" {
		name = "Mark Cycle"
	}
	isCycle := strings.Contains(name, " Cycle") || strings.HasSuffix(name, " Collection")
	kind := &workKind{w.InternWork(name, c.Cause, isCycle), name == "Preclean"}
	kind.Nested = name == "Mark From Roots" || name == "Minor Collection" || strings.HasPrefix(c.Name, "O: ")
	return kind
}

// concurrentSizes keeps the effect on the heap of the work of ZGC and Shenandoah.
func (b *builder) concurrentSizes(t *scan.Token, c *hotspot.Class, span model.Range) {
	if b.reader.draft.placed != nil {
		b.reader.finish()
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
	allocated, freed := b.state.cycle.turnover(c, heap)
	b.AddConcurrentCollection(hotspot.ConcurrentCollection{
		Range: span, Class: c, ID: t.ID, Heap: heap, Allocated: allocated, Freed: freed,
	})
	start := b.SpanAt(b.Collections.Len() - 1).From
	b.mentions.add(stretch{t.Offset, t.Offset + int64(t.Size)}, start-b.run.clock.latest)
}

func (b *builder) report(t *scan.Token, reading model.Time) {
	switch scan.Report(t.Indent) {
	case scan.ReportLateThread:
		b.AddLateThread(t.Word.Name)
	case scan.ReportPaced:
		b.state.memoryWaits.mostPaced = max(b.state.memoryWaits.mostPaced, t.Length)
	case scan.ReportPacingEnd:
		b.endPacingReport(t.Length, reading)
	default:
		b.state.cycle.report(t, reading)
	}
}

// workWriter lists concurrent work under the names that its classes come down to.
type workWriter struct {
	*hotspot.Writer
	classifier *classifier
	kinds      map[*hotspot.Class]*workKind
}

func (w *workWriter) add(c *hotspot.Class, span model.Range, length model.Time) {
	kind := w.kinds[c]
	if kind == nil {
		kind = workKindOf(w.Writer, c)
		w.kinds[c] = kind
	}
	if kind.isPreclean && w.Concurrent[1].Len() > 0 {
		kind.Nested = true // in G1 it is part of Mark
	}
	w.AddWork(kind.WorkKind, span, length)
}
