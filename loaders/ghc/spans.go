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
	kind    int32 // -1 for a serial number
	number  uint64
}

type openSpan struct{ item, depth int }

// pairSpans pairs starts with stops across all the threads of a process. Repeated starts nest, and only the outermost
// counts. A span's Ref is the stream on which it started.
func (s *snapshot) pairSpans(ctx context.Context) (*model.Intervals, error) {
	const unclosed = -1
	var names []string
	var items []model.Interval
	kinds, open := map[string]int32{}, map[spanKey]openSpan{}
	err := s.replay(ctx, s.streams, model.Everything(), classSpan, func(e *event, payload fields) error {
		edge, isSpan := parseSpanEdge(e.kind(), payload)
		if !isSpan {
			return nil
		}
		kind, known := kinds[string(edge.name)]
		if !known {
			kind, names = int32(len(names)), append(names, string(edge.name))
			kinds[names[kind]] = kind
		}
		key := spanKey{int32(s.owners[e.stream].index), kind, edge.number}
		if edge.isSerial {
			key.kind = -1
		}
		switch span, isOpen := open[key]; {
		case edge.starts && (!isOpen || edge.isSerial):
			open[key] = openSpan{len(items), 1}
			items = append(items, model.Interval{Range: model.Range{From: e.time, To: unclosed}, Kind: model.KindID(kind), Ref: int64(e.stream)})
		case edge.starts:
			open[key] = openSpan{span.item, span.depth + 1}
		case span.depth > 1:
			open[key] = openSpan{span.item, span.depth - 1}
		case isOpen:
			items[span.item].To = e.time
			delete(open, key)
		}
		return nil
	})
	spans := &model.Intervals{}
	used := make([]model.KindID, len(names)) // plus one
	for _, item := range items {
		if item.To == unclosed {
			continue
		}
		if used[item.Kind] == 0 {
			spans.Kinds = append(spans.Kinds, model.Kind{Name: names[item.Kind], Tone: model.Category(len(spans.Kinds))})
			used[item.Kind] = model.KindID(len(spans.Kinds))
		}
		item.Kind = used[item.Kind] - 1
		spans.Append(item)
	}
	return spans, err
}

// spanThread returns the thread that started a span, or zero.
func (s *snapshot) spanThread(span model.Interval) threadID {
	st := s.streams[span.Ref]
	if run, known := st.lane.At(span.From); known && run.Tag != 0 {
		return threadKey(st.run, run.Tag)
	}
	return 0
}
