package ghc

import (
	"bytes"
	"context"
	"encoding/binary"
	"strconv"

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
func parseSpanEdge(id eventlog.ID, payload []byte) (spanEdge, bool) {
	if id == eventlog.UserBinaryMsg {
		const begin, end = 1, 2
		body, found := bytes.CutPrefix(payload, []byte("OT\x03"))
		if !found || len(body) < 9 || body[0] != begin && body[0] != end {
			return spanEdge{}, false
		}
		return spanEdge{body[9:], binary.LittleEndian.Uint64(body[1:]), body[0] == begin, true}, true
	}
	for _, form := range [...]struct {
		prefix           string
		starts, isSerial bool
	}{{"START ", true, false}, {"STOP ", false, false}, {"ot2 begin span ", true, true}, {"ot2 end span ", false, true}} {
		if len(payload) < len(form.prefix) || string(payload[:len(form.prefix)]) != form.prefix {
			continue
		}
		edge := spanEdge{name: payload[len(form.prefix):], starts: form.starts, isSerial: form.isSerial}
		digits, name, named := bytes.Cut(edge.name, []byte{' '})
		number, numbered := decimal(digits)
		if numbered && (named || form.isSerial) {
			edge.name, edge.number = name, number
		}
		return edge, numbered || !form.isSerial
	}
	return spanEdge{}, false
}

func decimal(digits []byte) (uint64, bool) {
	if len(digits) == 0 || digits[0] < '0' || digits[0] > '9' {
		return 0, false // the common case, for which ParseUint would allocate an error
	}
	n, err := strconv.ParseUint(string(digits), 10, 64)
	return n, err == nil
}

type spanKey struct {
	process int32
	name    int32 // -1 for a serial number
	number  uint64
}

type openSpan struct{ item, depth int }

// unclosed is the end of a span that has not stopped.
const unclosed = -1

// pairing pairs starts with stops across all the threads of a process. Repeated starts nest, and only the outermost
// counts. A span's Ref is the stream on which it started.
type pairing struct {
	spans   *model.Intervals
	numbers map[string]int32 // of the names
	names   []spanName
	open    map[spanKey]openSpan
	queue   []model.Interval // in order of start, from the first that is still open; Kind is the name's number
	passed  int              // items that have left the queue
}

type spanName struct {
	text string
	kind model.KindID // plus one; zero until a span of this name has closed
}

func (s *snapshot) pairSpans(ctx context.Context) (*model.Intervals, error) {
	p := pairing{spans: &model.Intervals{}, numbers: map[string]int32{}, open: map[spanKey]openSpan{}}
	err := s.replay(ctx, s.streams, model.Everything(), classSpan, func(e *event, payload fields) error {
		if edge, isSpan := parseSpanEdge(e.kind(), payload); isSpan {
			p.take(edge, e, s.owners[e.stream].index)
		}
		return nil
	})
	for _, item := range p.queue {
		if item.To != unclosed {
			p.add(item)
		}
	}
	return p.spans, err
}

func (p *pairing) take(edge spanEdge, e *event, process int) {
	name, known := p.numbers[string(edge.name)]
	if !known {
		name, p.names = int32(len(p.names)), append(p.names, spanName{text: string(edge.name)})
		p.numbers[p.names[name].text] = name
	}
	key := spanKey{int32(process), name, edge.number}
	if edge.isSerial {
		key.name = -1
	}
	switch span, isOpen := p.open[key]; {
	case edge.starts && (!isOpen || edge.isSerial):
		p.open[key] = openSpan{p.passed + len(p.queue), 1}
		p.queue = append(p.queue, model.Interval{Range: model.Range{From: e.time, To: unclosed}, Kind: model.KindID(name), Ref: int64(e.stream)})
	case edge.starts:
		p.open[key] = openSpan{span.item, span.depth + 1}
	case span.depth > 1:
		p.open[key] = openSpan{span.item, span.depth - 1}
	case isOpen:
		p.queue[span.item-p.passed].To = e.time
		delete(p.open, key)
		p.drain()
	}
}

// drain moves the closed spans at the front of the queue into the list, which is more compact.
func (p *pairing) drain() {
	closed := 0
	for ; closed < len(p.queue) && p.queue[closed].To != unclosed; closed++ {
		p.add(p.queue[closed])
	}
	if p.passed += closed; closed == len(p.queue) {
		p.queue = p.queue[:0]
	} else {
		p.queue = p.queue[closed:]
	}
}

func (p *pairing) add(item model.Interval) {
	name := &p.names[item.Kind]
	if name.kind == 0 {
		p.spans.Kinds = append(p.spans.Kinds, model.Kind{Name: name.text, Tone: model.Category(len(p.spans.Kinds))})
		name.kind = model.KindID(len(p.spans.Kinds))
	}
	item.Kind = name.kind - 1
	p.spans.Append(item)
}

// spanThread returns the thread that started a span, or zero.
func (s *snapshot) spanThread(span model.Interval) threadID {
	st := s.streams[span.Ref]
	if run, known := st.lane.At(span.From); known && run.Tag != 0 {
		return threadKey(st.run, run.Tag)
	}
	return 0
}
