package ordering

import (
	"sync"

	"fermata/model"
)

// PendingSpan is a span in a SpanQueue. It is open while its To is negative.
type PendingSpan struct {
	model.Range
	Name, Owner int32 // the caller's own numbers
}

// SpanQueue puts spans, which are known only when they stop, in the order of their starts.
// One span around a whole program keeps all the others waiting, so it holds them in chunks and lets each go when it can.
type SpanQueue struct {
	// Emit is given each chunk in turn, and may keep it. After Flush, some of the spans may still be open.
	Emit func([]PendingSpan)

	full   [][]PendingSpan
	last   []PendingSpan
	closed int       // how many at the front of the first full chunk
	spare  sync.Pool // of *spanChunk
}

const chunkSize = 4096

type spanChunk = [chunkSize]PendingSpan

// Open adds a span. The caller closes it by setting its To.
func (q *SpanQueue) Open(from model.Time, name, owner int32) *PendingSpan {
	if len(q.last) == cap(q.last) {
		q.nextChunk()
	}
	q.last = q.last[:len(q.last)+1]
	span := &q.last[len(q.last)-1]
	span.From, span.To, span.Name, span.Owner = from, -1, name, owner
	return span
}

func (q *SpanQueue) nextChunk() {
	q.full = append(q.full, q.last)
	chunk, _ := q.spare.Get().(*spanChunk)
	if chunk == nil {
		chunk = new(spanChunk)
	}
	q.last = chunk[:0]
	for len(q.full) > 0 {
		for _, span := range q.full[0][q.closed:] {
			if span.To < 0 {
				return
			}
			q.closed++
		}
		q.emitFirst()
	}
}

func (q *SpanQueue) emitFirst() {
	q.Emit(q.full[0])
	q.full[0] = nil
	q.full = q.full[1:]
	q.closed = 0
}

// Recycle takes back a chunk that Emit was given, on any goroutine.
func (q *SpanQueue) Recycle(chunk []PendingSpan) {
	if len(chunk) == chunkSize {
		q.spare.Put((*spanChunk)(chunk))
	}
}

// Flush emits all that is left, and ends the queue's use.
func (q *SpanQueue) Flush() {
	for len(q.full) > 0 {
		q.emitFirst()
	}
	q.Emit(q.last)
}
