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

func (b *builder) beginWork(t *scan.Token, reading model.Time) {
	b.run.NoteCollector(t.Word.Collector)
	if strings.HasSuffix(t.Word.Name, "-abort") {
		b.endLegacyCycle(b.run.ending(reading, 0, true).To, "Mark Cycle, aborted")
	}
	if t.Word.Collector == hotspot.ZGC || t.Traits&scan.StampedAtStart != 0 {
		if len(b.begun) == maxBegun {
			b.begun = slices.Delete(b.begun, 0, 1)
		}
		b.begun = append(b.begun, work{t.Word.Name, t.ID, reading})
	}
}

func (b *builder) endWork(t *scan.Token, reading model.Time) {
	r := b.run
	r.NoteCollector(t.Word.Collector)
	length := t.Length
	began := model.Time(0)
	announced := false
	b.begun = slices.DeleteFunc(b.begun, func(w work) bool {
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
	span := r.ending(reading, max(length, 0), t.Traits&scan.IsLegacy != 0)
	var traits scan.Traits
	if r.Collector == hotspot.Shenandoah && b.LatestStage() == hotspot.StageFinalMark {
		traits = scan.BeforeEvacuation
	}
	c := b.classifier.classOf(t.Word.Name, traits)
	if c.Category != hotspot.CategoryConcurrent { // its name is damaged
		c = b.classifier.classOf("Other", 0)
	}
	if length >= 0 {
		b.addWork(c, span, length)
		b.followShenandoahCycle(c, t.ID, span)
	}
	if hotspot.Known(t.Sizes.After) {
		b.addSizes(t, c, span)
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
	kind.Nested = name == "Mark From Roots" || c.Stage == hotspot.StageMinorCycle || strings.HasPrefix(c.Name, "O: ")
	return kind
}

// addSizes keeps the effect on the heap of the work of ZGC and Shenandoah.
func (b *builder) addSizes(t *scan.Token, c *hotspot.Class, span model.Range) {
	if b.reader.draft.placed != nil {
		b.reader.finish()
	}
	b.mentions.add(stretch{t.Offset, t.Offset + int64(t.Size)})
	heap := t.Sizes
	capacity := cmp.Or(b.cycle.capacity, float32(b.run.HeapLimit))
	if !hotspot.Known(heap.Capacity) && capacity > 0 {
		heap.Capacity = capacity
	}
	if c.Collector == hotspot.ZGC && b.CollectedSince(span.From+2*hotspot.Rounding) {
		heap.Before = hotspot.Unknown() // minor collections have come and gone since
	}
	b.pauseEnd = max(b.pauseEnd, span.To)
	span.To = b.pauseEnd
	allocated, freed := b.turnover(c, heap)
	b.AddConcurrentCollection(hotspot.ConcurrentCollection{
		Range: span, Class: c, ID: t.ID, Heap: heap, Allocated: allocated, Freed: freed,
	})
}

// addWork lists concurrent work under the name that its class comes down to.
func (b *builder) addWork(c *hotspot.Class, span model.Range, length model.Time) {
	kind := b.classifier.work[c]
	if kind == nil {
		kind = workKindOf(&b.Writer, c)
		b.classifier.work[c] = kind
	}
	if kind.isPreclean && b.Concurrent[1].Len() > 0 {
		kind.Nested = true // in G1 it is part of Mark
	}
	b.AddWork(kind.WorkKind, span, length)
}
