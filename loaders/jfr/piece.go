package jfr

import (
	"math"
	"strings"

	"fermata/loaders/jfr/wire"
	"fermata/loaders/secret"
	"fermata/model"
)

// piece reads one segment. The threads, stacks, targets and types of its records have numbers of its own, which
// recording.add turns into those of the trace.
type piece struct {
	secrets secret.Policy
	segment wire.Segment
	chunk   *wire.Chunk
	framing []wire.Problem // found on the way to the segment

	metadata *wire.Metadata // that uses is for
	uses     []use          // by Type.Index
	held     []byte         // the events that have handlers, until their constants are known
	heldEnds []heldEvent

	problems []wire.Problem
	counts   []int64 // by Type.Index
	pages    []page
	instants []instant
	strays   int   // events whose times cannot be right
	earliest int64 // the start of any span
	latest   int64 // the end of any event
	constants
	records
	workerPhases map[[2]int64]int // by collection and step, an index into gc
}

// use says what becomes of the events of a type. All are in the list.
type use struct {
	own    bool // the program's own: a span or a marker
	handle handler
}

type heldEvent struct {
	of  *wire.Type
	end int // in piece.held
}

// page is a run of events, with times in nanoseconds since 1970.
type page struct {
	offset         int64
	earliest, last int64
	spans          []spanSum
	size, count    int32
	chunk          int32
	checksum       uint32
}

// spanSum adds up the program's own events of one type in a page.
type spanSum struct {
	model.SpanTotal
	of int32
}

// instant is one of the program's own events that has no length.
type instant struct {
	at, offset int64
	of         int32
}

// maxInstants is how many markers a trace has at most. The rest are still in the list of events.
const maxInstants = 200_000

func isOwn(t *wire.Type) bool {
	writer, _, _ := strings.Cut(t.Name, ".")
	return t.Event && writer != "jdk" && writer != "profiler" && writer != "datadog"
}

func (p *piece) read(reader *wire.Reader) (err error) {
	p.held, p.heldEnds = p.held[:0], p.heldEnds[:0]
	p.counts, p.pages, p.instants = nil, p.pages[:0], p.instants[:0]
	p.strays, p.earliest, p.latest = 0, math.MaxInt64, 0
	p.reset()
	p.problems, err = reader.Read(p.chunk, p.segment, p.index)
	if err != nil || p.chunk.Metadata == nil {
		return err
	}

	p.constants, p.workerPhases = newConstants(p.chunk, p.stacks), map[[2]int64]int{}
	var e event
	start := 0
	for _, held := range p.heldEnds {
		body := p.held[start:held.end]
		e.Value = p.chunk.Value(held.of, body)
		e.from, e.length = p.chunk.Times(held.of, body)
		e.thread = threadAmong(p.threadIDs, wire.Event{Type: held.of, Body: body})
		p.uses[held.of.Index].handle(p, &e)
		start = held.end
	}
	p.readStacks()
	if p.segment.Finished() { // it may wait a while for its turn
		p.chunk, p.recent = p.chunk.Outline(), nil
	}
	return nil
}

func (p *piece) learnTypes() {
	p.counts = make([]int64, len(p.chunk.Types))
	if p.metadata == p.chunk.Metadata {
		return
	}
	p.metadata, p.uses = p.chunk.Metadata, make([]use, len(p.chunk.Types))
	for i, t := range p.chunk.Types {
		p.uses[i] = use{isOwn(t), handlerOf(t.Name)}
	}
}

// index makes a page of a run of events. It is all that is done for most of them.
func (p *piece) index(offset int64, run []byte) {
	if p.counts == nil {
		p.learnTypes()
	}
	made := page{offset: offset, size: int32(len(run)), checksum: model.Checksum(run), earliest: math.MaxInt64}
	for e := range p.chunk.Events(run) {
		start, length := p.chunk.Times(e.Type, e.Body)
		made.count++
		made.earliest, made.last = min(made.earliest, start), max(made.last, start)
		p.counts[e.Type.Index]++
		sound := p.chunk.Covers(start + length)
		if sound {
			p.latest = max(p.latest, start+length)
		}
		switch use := &p.uses[e.Type.Index]; {
		case !use.own && use.handle == nil:
		case !sound && e.Type.Name != "jdk.OldObjectSample": // which may have the time of its allocation
			p.strays++
		case use.own:
			made.addSpan(int32(e.Type.Index), model.Time(length))
			p.earliest = min(p.earliest, start)
			if length == 0 && len(p.instants) <= maxInstants {
				p.instants = append(p.instants, instant{start, offset + int64(e.At), int32(e.Type.Index)})
			}
		default:
			p.held = append(p.held, e.Body...)
			p.heldEnds = append(p.heldEnds, heldEvent{e.Type, len(p.held)})
		}
	}
	p.pages = append(p.pages, made)
}

func (p *page) addSpan(of int32, length model.Time) {
	one := model.SpanTotal{Count: 1, Total: length, Max: length}
	for i := range p.spans {
		if p.spans[i].of == of {
			p.spans[i].Add(one)
			return
		}
	}
	p.spans = append(p.spans, spanSum{one, of})
}
