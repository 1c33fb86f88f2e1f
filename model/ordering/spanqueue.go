package ordering

import (
	"slices"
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
// A closed span may be moved, so the pointer that Open gives is of no use after that.
type SpanQueue struct {
	// Emit is given each chunk in turn, and may keep it. After Flush, some of the spans may still be open.
	Emit func([]PendingSpan)

	full   []waitingChunk
	last   []PendingSpan
	closed int       // how many at the front of the first full chunk
	spare  sync.Pool // of *spanChunk
}

const (
	chunkSize = 4096
	// plainChunks is how many of the latest chunks wait as they are. Earlier ones are packed into a third of the room.
	plainChunks = 256
)

type spanChunk = [chunkSize]PendingSpan

// waitingChunk has its spans or, once all are closed, perhaps their starts, lengths, names and owners instead.
type waitingChunk struct {
	spans  []PendingSpan
	packed *[4]model.Packed
}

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
	q.full = append(q.full, waitingChunk{spans: q.last})
	if len(q.full) > plainChunks {
		q.pack(&q.full[len(q.full)-plainChunks])
	}
	q.last = q.newChunk()[:0]
	for len(q.full) > 0 {
		for _, span := range q.full[0].spans[q.closed:] {
			if span.To < 0 {
				return
			}
			q.closed++
		}
		q.emitFirst()
	}
}

func (q *SpanQueue) newChunk() []PendingSpan {
	if chunk, spare := q.spare.Get().(*spanChunk); spare {
		return chunk[:]
	}
	return make([]PendingSpan, chunkSize)
}

func (q *SpanQueue) pack(c *waitingChunk) {
	if slices.ContainsFunc(c.spans, func(span PendingSpan) bool { return span.To < 0 }) {
		return
	}
	c.packed = new([4]model.Packed)
	for _, span := range c.spans {
		c.packed[0].Append(int64(span.From))
		c.packed[1].Append(int64(span.To - span.From))
		c.packed[2].Append(int64(span.Name))
		c.packed[3].Append(int64(span.Owner))
	}
	q.Recycle(c.spans)
	c.spans = nil
}

func (q *SpanQueue) emitFirst() {
	spans := q.full[0].spans
	if packed := q.full[0].packed; packed != nil {
		spans = q.newChunk()
		for i := range spans {
			from := model.Time(packed[0].At(i))
			to := from + model.Time(packed[1].At(i))
			spans[i] = PendingSpan{model.Range{From: from, To: to}, int32(packed[2].At(i)), int32(packed[3].At(i))}
		}
	}
	q.Emit(spans)
	q.full[0] = waitingChunk{}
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
