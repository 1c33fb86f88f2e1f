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

	uses []use  // by Type.Index
	held []byte // the records of the events that have handlers, until their constants are known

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

// page is a run of events. Its times are in nanoseconds since 1970, and its Context is the index of its chunk.
type page struct {
	model.Page
	spans []spanSum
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
	p.counts, p.held, p.pages, p.instants = nil, p.held[:0], p.pages[:0], p.instants[:0]
	p.strays, p.earliest, p.latest = 0, math.MaxInt64, 0
	p.reset()
	p.problems, err = reader.Read(p.chunk, p.segment, p.index)
	if err != nil || p.chunk.Metadata == nil {
		return err
	}

	p.constants, p.workerPhases = newConstants(p.chunk, p.stacks), map[[2]int64]int{}
	var e event
	for held := range p.chunk.Events(p.held) {
		e.Value = p.chunk.Value(held.Type, held.Body)
		e.from, e.length = p.chunk.Times(held.Type, held.Body)
		e.thread = p.threadIDs[held.Thread()]
		p.uses[held.Type.Index].handle(p, &e)
	}
	p.readStacks()
	if p.segment.Finished() { // it may wait a while for its turn
		p.chunk, p.recent = p.chunk.Outline(), nil
	}
	return nil
}

func (p *piece) learnTypes() {
	p.counts, p.uses = make([]int64, len(p.chunk.Types)), p.uses[:0]
	byName := handlers()
	for _, t := range p.chunk.Types {
		p.uses = append(p.uses, use{isOwn(t), byName[t.Name]})
	}
}

// index makes a page of a run of events. It is all that is done for most of them.
func (p *piece) index(offset int64, run []byte) {
	if p.counts == nil {
		p.learnTypes()
	}
	made := page{Page: model.Page{Offset: offset, Size: int32(len(run)), Earliest: math.MaxInt64}}
	made.Checksum = model.Checksum(run)
	for e := range p.chunk.Events(run) {
		start, length := p.chunk.Times(e.Type, e.Body)
		made.Count++
		made.Earliest, made.Last = min(made.Earliest, model.Time(start)), max(made.Last, model.Time(start))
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
			p.held = append(p.held, run[e.At:e.End]...)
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
