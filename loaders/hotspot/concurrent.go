package hotspot

import (
	"math"

	"fermata/model"
)

// concurrentShare returns the share of r in which a concurrent cycle was under way, or NaN if the log does not tell.
func (v *View) concurrentShare(r model.Range) float64 {
	list := &v.Cycles
	if list.Len() == 0 {
		list = &v.Concurrent
	}
	r = r.Clip(v.Extent())
	if list.Len() == 0 || !v.Timed || r.Length() == 0 {
		return math.NaN()
	}
	covered := list[0].Covered(r) + list[1].Covered(r)
	if list[1].Len() > 0 {
		first, end := list[0].Starting(r)
		for i := max(first-1, 0); i < end; i++ {
			covered -= list[1].Covered(list[0].At(i).Clip(r))
		}
	}
	return float64(covered) / float64(r.Length())
}

// WorkKind is a kind of concurrent work, from Writer.InternWork.
type WorkKind struct {
	Nested bool // it runs during other work of its track, and so has the second row
	rows   *rows
	id     model.KindID
}

// InternWork names a concurrent cycle, or a phase of one.
func (w *Writer) InternWork(name, cause string, isCycle bool) WorkKind {
	list := &w.Concurrent
	if isCycle {
		list = &w.Cycles
	}
	return WorkKind{rows: list, id: list.intern(model.Kind{Name: name, Cause: cause, Tone: model.ToneConcurrent})}
}

// AddWork adds a concurrent cycle or phase. Its length is more than its span's if it began before the recording.
func (w *Writer) AddWork(kind WorkKind, span model.Range, length model.Time) {
	row := &kind.rows[0]
	if kind.Nested {
		row = &kind.rows[1]
	}
	// Closer than stamps can tell, work follows what came before it. It still ends when it did.
	span.From = max(span.From, min(row.End(), span.To))
	row.Append(model.Interval{Range: span, Kind: kind.id, Ref: int64(length - span.Length())})
	w.current.To = max(w.current.To, span.To)
}

// ConcurrentCollection is concurrent work after which the heap's size is known, as in ZGC and Shenandoah.
type ConcurrentCollection struct {
	model.Range
	Class *Class // of CategoryConcurrent
	ID    int32
	Heap  Sizes
	// The program runs on meanwhile, so the sizes show only the difference between these two.
	Allocated, Freed float32
}

// AddConcurrentCollection keeps the effect on the heap of work that AddWork has shown.
func (w *Writer) AddConcurrentCollection(c ConcurrentCollection) {
	c.From = min(max(c.From, w.used.end), c.To) // samples must be in order
	w.current.Collections++
	w.Collections.add(c.Class, c.ID)
	w.Collections.workStarts.Append(int64(c.From))
	w.Collections.workEnds.Append(int64(c.To))
	w.Collections.workFreed.Append(packSize(c.Freed))
	w.Collections.allocated.SetLast(packSize(c.Allocated))
	w.SetHeap(c.Heap)
	w.plotSizes(c.Range, c.Class, c.Heap, nil)
}
