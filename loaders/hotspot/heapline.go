package hotspot

import (
	"math"

	"fermata/model"
)

// heapLine is a series of the heap's total. Its samples point into the columns, which has their times and sizes.
type heapLine struct {
	digest model.Digest
	// points holds 4 * (the collection - the sample>>pace) + the edge, which mostly stays within a few bits.
	points model.Packed
	pace   int        // 1 if a collection has two samples
	last   int        // the collection of the last sample
	end    model.Time // and its end
}

// edge says which sample of a collection is meant.
type edge int64

const (
	edgeBefore edge = iota
	edgeAfter
	edgeGap // no value, at its end
)

func (h *heapLine) add(collection int, which edge, span model.Range, size float32) {
	h.points.Append(4*int64(collection-h.digest.Len()>>h.pace) + int64(which))
	h.last, h.end = collection, span.To
	if which == edgeBefore {
		span.To = span.From
	}
	h.digest.Append(span.To, float64(size))
}

// interrupt keeps the last sample from being joined to the next.
func (h *heapLine) interrupt() {
	if h.digest.Len() > 0 {
		h.add(h.last, edgeGap, model.Range{To: h.end}, Unknown())
	}
}

func (h *heapLine) series(s *store) *model.Series {
	return h.digest.Series(heapSamples{s, h}, true)
}

type heapSamples struct {
	*store
	line *heapLine
}

func (h heapSamples) point(i int) (collection int, which edge) {
	point := h.line.points.At(i)
	return int(point>>2) + i>>h.line.pace, edge(point & 3)
}

func (h heapSamples) Time(i int) model.Time {
	collection, which := h.point(i)
	if which == edgeBefore {
		return h.SpanAt(collection).From
	}
	return h.SpanAt(collection).To
}

func (h heapSamples) Value(i int) float64 {
	switch collection, which := h.point(i); which {
	case edgeBefore:
		return float64(unpackSize(h.Collections.before.At(collection)))
	case edgeAfter:
		return float64(unpackSize(h.Collections.after.At(collection)))
	default:
		return math.NaN()
	}
}
