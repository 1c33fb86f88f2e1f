package ghc

import (
	"bytes"
	"context"
	"math"
	"strings"

	"fermata/loaders/eventlog"
	"fermata/model"
)

// spanEdge is a user event that starts or stops a span.
type spanEdge struct {
	name     []byte
	number   uint64 // an instance of the name or, for OpenTelemetry, a serial number that needs no name
	starts   bool
	isSerial bool
}

// parseSpanEdge understands the conventions of ghc-events-analyze and of opentelemetry-haskell.
func parseSpanEdge(id eventlog.ID, payload []byte) (edge spanEdge, isSpan bool) {
	opens := func(prefix string) (found bool) {
		found = len(payload) >= len(prefix) && string(payload[:len(prefix)]) == prefix
		if found {
			edge.name = payload[len(prefix):]
		}
		return found
	}
	switch {
	case id == eventlog.UserBinaryMsg:
		kind, serial, name := splitTelemetry(payload)
		return spanEdge{name, serial, kind == otBegin, true}, kind == otBegin || kind == otEnd
	case opens("START "):
		edge.starts = true
	case opens("STOP "):
	case opens("ot2 begin span "):
		edge.starts, edge.isSerial = true, true
	case opens("ot2 end span "):
		edge.isSerial = true
	default:
		return edge, false
	}
	number, name, numbered := leadingNumber(edge.name)
	if numbered && (name != nil || edge.isSerial) {
		edge.name, edge.number = bytes.TrimLeft(name, " "), number
	}
	return edge, numbered || !edge.isSerial
}

// leadingNumber reads a first word that is a whole number. The rest is nil if no space follows it.
func leadingNumber(text []byte) (number uint64, rest []byte, found bool) {
	sign := uint64(1)
	if len(text) > 0 && text[0] == '-' {
		sign, text = math.MaxUint64, text[1:]
	}
	for i, b := range text {
		digit := uint64(b - '0')
		if digit > 9 || number > (math.MaxUint64-digit)/10 {
			return sign * number, text[i+1:], b == ' ' && i > 0
		}
		number = number*10 + digit
	}
	return sign * number, nil, len(text) > 0
}

type spanKey struct {
	process int32
	name    int32 // -1 for a serial number
	number  uint64
}

// openSet finds the open spans by key. Most close before many more have started, and never reach the map.
type openSet struct {
	recent [256]openSpan
	older  map[spanKey]*model.PendingSpan
}

type openSpan struct {
	key  spanKey
	span *model.PendingSpan // nil while none is open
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

// pairing pairs starts with stops across all the threads of a process. Repeated starts nest, and only the outermost
// counts. A span's Ref is the stream on which it started, below the distance from that to the one on which it ended.
type pairing struct {
	spans   *model.Intervals
	numbers map[string]int32 // of the names
	names   []spanName
	recent  int32 // the name that was last looked up
	open    openSet
	moved   map[*model.PendingSpan]int32 // that distance, of the closed spans in the queue for which it is not zero
	queue   model.SpanQueue              // an open span's To is minus its depth
}

func startStream(span model.Interval) int32 { return int32(span.Ref) }
func endStream(span model.Interval) int32   { return startStream(span) + int32(span.Ref>>32) }

type spanName struct {
	text string
	kind model.KindID // plus one; zero until a span of this name has closed
}

func (s *snapshot) pairSpans(ctx context.Context) (*model.Intervals, error) {
	p := pairing{spans: &model.Intervals{}, numbers: map[string]int32{}, open: openSet{older: map[spanKey]*model.PendingSpan{}}}
	p.moved = map[*model.PendingSpan]int32{}
	p.queue.Emit = p.addClosed
	err := s.replay(ctx, s.streams, model.Everything(), classSpan, func(e *event, payload fields) error {
		if edge, isSpan := parseSpanEdge(e.kind(), payload); isSpan {
			p.take(edge, e, s.owners[e.stream].index)
		}
		return nil
	})
	p.open, p.numbers = openSet{}, nil
	p.queue.Flush()
	return p.spans, err
}

func (p *pairing) number(text []byte) int32 {
	if len(p.names) == 0 || p.names[p.recent].text != string(text) {
		var known bool
		p.recent, known = p.numbers[string(text)]
		if !known {
			p.recent = int32(len(p.names))
			p.names = append(p.names, spanName{text: string(text)})
			p.numbers[p.names[p.recent].text] = p.recent
		}
	}
	return p.recent
}

func (p *pairing) take(edge spanEdge, e *event, process int) {
	name := p.number(edge.name)
	key := spanKey{int32(process), name, edge.number}
	if edge.isSerial {
		key.name = -1
	}
	open := p.open.slot(key)
	switch span := open.span; {
	case edge.starts && (span == nil || edge.isSerial):
		open.span = p.queue.Open(e.time, name, e.stream)
	case span == nil:
	case edge.starts:
		span.To--
	case span.To < -1:
		span.To++
	default:
		span.To = e.time
		open.span = nil
		if e.stream != span.Owner {
			p.moved[span] = e.stream - span.Owner
		}
	}
}

func (p *pairing) addClosed(spans []model.PendingSpan) {
	for i := range spans {
		if spans[i].To >= 0 {
			p.add(&spans[i])
		}
	}
}

func (p *pairing) add(span *model.PendingSpan) {
	name := &p.names[span.Name]
	if name.kind == 0 {
		text := strings.Map(func(r rune) rune { return r }, name.text) // invalid bytes print alike, so they are summed alike
		p.spans.Kinds = append(p.spans.Kinds, model.Kind{Name: text, Tone: model.Category(len(p.spans.Kinds))})
		name.kind = model.KindID(len(p.spans.Kinds))
	}
	ref := int64(p.moved[span])<<32 | int64(span.Owner)
	delete(p.moved, span)
	p.spans.Append(model.Interval{Range: span.Range, Kind: name.kind - 1, Ref: ref})
}
