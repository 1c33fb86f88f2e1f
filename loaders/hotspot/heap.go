package hotspot

import (
	"math"

	"fermata/model"
)

// stackedSpaces are the layers of the heap chart, bottom first.
func stackedSpaces() [4]Space { return [...]Space{SpaceOld, SpaceHumongous, SpaceSurvivor, SpaceEden} }

// heapState is the heap as the last collection left it.
type heapState struct {
	after     float32
	spaces    [SpaceMeta + 1]float32
	divided   bool // some collection of this run has told the spaces apart
	undivided bool // some collection before that has not
}

// plotSizes charts the last collection, and returns how much was allocated since the one before.
func (w *Writer) plotSizes(span model.Range, c *Class, heap Sizes, divided *Spaces) float32 {
	if !Known(heap.After) {
		return Unknown()
	}
	h := &w.latestHeap
	allocated := max(heap.Before-h.after, 0)
	if !Known(h.after) && w.current.HasStart && w.current.Collections <= 1 {
		allocated = heap.Before
	}
	freed := heap.Before - heap.After
	index := w.Collections.Len() - 1
	switch {
	case divided != nil:
		if h.undivided && !h.divided {
			w.used.add(index, edgeBefore, span, heap.Before)
			w.used.interrupt()
		}
		var before [SpaceMeta + 1]float32
		for i, space := range divided {
			before[i] = space.Before
			h.spaces[i] = space.After
		}
		h.divided = true
		w.stack(span.From, &before)
		w.stack(span.To, &h.spaces)
	case !h.divided:
		h.undivided = true
		if Known(heap.Before) {
			w.used.add(index, edgeBefore, span, heap.Before)
		}
		w.used.add(index, edgeAfter, span, heap.After)
	case freed > 0:
		// Remark and Cleanup give only totals. What has come since is taken to be in eden, and what they free to be old.
		h.spaces[SpaceEden] += max(allocated, 0)
		w.stack(span.From, &h.spaces)
		for _, space := range stackedSpaces() {
			if Known(h.spaces[space]) {
				h.spaces[space], freed = max(h.spaces[space]-freed, 0), max(freed-h.spaces[space], 0)
			}
		}
		w.stack(span.To, &h.spaces)
	default:
		h.spaces[SpaceEden] += max(allocated, 0)
	}
	if (&Collection{Class: c, Heap: heap}).LeavesLiveData() {
		w.afterGC.add(index, edgeAfter, span, heap.After)
	}
	if Known(heap.Capacity) {
		w.capacity.Set(span.From, float64(heap.Capacity))
	}

	if w.old.Len() > 0 && (c.Full || c.Generation == GenerationGlobal && !c.Interim) {
		appendInOrder(&w.live, span.To, heap.After)
	}
	h.after = heap.After
	return allocated
}

func (w *Writer) stack(at model.Time, spaces *[SpaceMeta + 1]float32) {
	w.heap.Append(at, float64(spaces[SpaceOld]), float64(spaces[SpaceHumongous]), float64(spaces[SpaceSurvivor]),
		float64(spaces[SpaceEden]))
}

// endHeap keeps the chart from joining one run to the next.
func (w *Writer) endHeap(at model.Time) {
	gap := math.NaN()
	if w.latestHeap.divided {
		w.heap.Append(at, gap, gap, gap, gap)
	}
	w.used.interrupt()
	w.afterGC.interrupt()
	for _, series := range []*model.Series{&w.capacity, &w.old, &w.live} {
		if series.Len() > 0 {
			series.Append(at, gap)
		}
	}
}

// HeapAfter is what the run's latest collection left in the heap, or unknown.
func (w *Writer) HeapAfter() float32 { return w.latestHeap.after }

// SpaceAfter is what the run's latest collection left in a space, or 0.
func (w *Writer) SpaceAfter(s Space) float32 { return w.latestHeap.spaces[s] }

// CollectedSince reports whether a collection that left only live data has ended after an instant.
func (w *Writer) CollectedSince(t model.Time) bool {
	return w.afterGC.digest.Len() > 0 && w.afterGC.end > t
}

// SampleOld charts the old generation of a collector that does not give it with its pauses.
func (w *Writer) SampleOld(at model.Time, size float32) { appendInOrder(&w.old, at, size) }

// SampleLive charts the live data that a marking has found.
func (w *Writer) SampleLive(at model.Time, size float32) { appendInOrder(&w.live, at, size) }

// appendInOrder drops a sample that comes too late for its series.
func appendInOrder(series *model.Series, at model.Time, size float32) {
	if n := series.Len(); n > 0 {
		if last, _ := series.Sample(n - 1); at < last {
			return
		}
	}
	series.Append(at, float64(size))
}
