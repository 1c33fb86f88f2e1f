package spans

import (
	"hash/maphash"
	"slices"

	"fermata/loaders/eventlog"
	"fermata/model"
	"fermata/model/ordering"
)

type spanKey struct {
	process int32
	name    int32 // -1 for a serial number
	number  uint64
}

// openSet finds the open spans by key. Most close before many more have started, and never reach the map.
type openSet struct {
	recent [256]openSpan
	older  map[spanKey]*ordering.PendingSpan
}

type openSpan struct {
	key  spanKey
	span *ordering.PendingSpan // nil while none is open
}

// slot returns a key's place, which holds its span or nil and may be changed until the next call.
func (o *openSet) slot(key spanKey) *openSpan {
	slot := &o.recent[(key.number+uint64(key.name)*37)%uint64(len(o.recent))]
	if slot.key == key {
		return slot
	}
	if slot.span != nil {
		o.older[slot.key] = slot.span
	}
	slot.key, slot.span = key, o.older[key]
	if slot.span != nil {
		delete(o.older, key)
	}
	return slot
}

// Pairing pairs starts with stops across all the threads of a process. Repeated starts nest, and only the outermost
// counts. A span's Ref is the stream on which it started, below the distance from that to the one on which it ended.
type Pairing struct {
	spans  *model.Intervals
	names  names
	kindOf []model.KindID // by name, plus one; zero until a span of that name has closed
	kinds  model.KindID
	open   openSet
	moved  map[ordering.PendingSpan]int32 // that distance, of the closed spans in the queue for which it is not zero
	queue  ordering.SpanQueue             // an open span's To is minus its depth
}

// StartStream returns the stream on which a span started.
func StartStream(span model.Interval) int32 { return int32(span.Ref) }

// EndStream returns the stream on which it ended.
func EndStream(span model.Interval) int32 { return StartStream(span) + int32(span.Ref>>32) }

// NewPairing returns one with no spans.
func NewPairing() *Pairing {
	p := &Pairing{spans: &model.Intervals{}, names: names{seed: maphash.MakeSeed()}, moved: map[ordering.PendingSpan]int32{}}
	p.open.older = map[spanKey]*ordering.PendingSpan{}
	p.queue.Emit = p.addClosed
	return p
}

// Finish returns the spans that were closed.
func (p *Pairing) Finish() *model.Intervals {
	p.open, p.names.numbers = openSet{}, ordering.Numbering{}
	p.queue.Flush()
	p.spans.Kinds = make([]model.Kind, p.kinds)
	for name, kind := range p.kindOf {
		if kind > 0 {
			p.spans.Kinds[kind-1] = model.Kind{Name: p.names.valid(name), Tone: model.Category(int(kind - 1))}
		}
	}
	return p.spans
}

// PlacedEdge is an edge with its time and place.
type PlacedEdge struct {
	Edge
	at              model.Time
	stream, process int32
	hash            uint64 // of its name
}

// Append adds a message to some edges if it is one. Unlike Take, it can be called on any goroutine.
func (p *Pairing) Append(edges []PlacedEdge, e *eventlog.Event, at model.Time, stream int32, process int) []PlacedEdge {
	edges = append(edges, PlacedEdge{})
	edge := &edges[len(edges)-1] // filled in place, which is much faster than copying one in
	if !edge.Parse(e.ID, e.Payload) {
		return edges[:len(edges)-1]
	}
	edge.at, edge.stream, edge.process = at, stream, int32(process)
	edge.hash = maphash.Bytes(p.names.seed, edge.name)
	return edges
}

// Take is given the edges in order of time.
func (p *Pairing) Take(edges []PlacedEdge) {
	const together = 256
	for chunk := range slices.Chunk(edges, together) {
		for i := range chunk {
			p.names.numbers.Prefetch(chunk[i].hash)
		}
		for i := range chunk {
			p.take(&chunk[i])
		}
	}
}

func (p *Pairing) take(edge *PlacedEdge) {
	at, stream := edge.at, edge.stream
	name := p.names.number(edge.name, edge.hash)
	key := spanKey{edge.process, name, edge.Number}
	if edge.IsSerial {
		key.name = -1
	}
	open := p.open.slot(key)
	switch span := open.span; {
	case edge.Starts && (span == nil || edge.IsSerial):
		open.span = p.queue.Open(at, name, stream)
	case span == nil:
	case edge.Starts:
		span.To--
	case span.To < -1:
		span.To++
	default:
		span.To = at
		open.span = nil
		if stream != span.Owner {
			p.moved[*span] = stream - span.Owner
		}
	}
}

func (p *Pairing) addClosed(spans []ordering.PendingSpan) {
	for i := range spans {
		if spans[i].To >= 0 {
			p.add(&spans[i])
		}
	}
	p.queue.Recycle(spans)
}

func (p *Pairing) add(span *ordering.PendingSpan) {
	if int(span.Name) >= len(p.kindOf) {
		p.kindOf = append(p.kindOf, make([]model.KindID, span.Name+1)...)
	}
	if p.kindOf[span.Name] == 0 {
		p.kinds++
		p.kindOf[span.Name] = p.kinds
	}
	ref := int64(span.Owner)
	if len(p.moved) > 0 {
		ref |= int64(p.moved[*span]) << 32
		delete(p.moved, *span)
	}
	p.spans.Append(model.Interval{Range: span.Range, Kind: p.kindOf[span.Name] - 1, Ref: ref})
}
