package ghc

import (
	"encoding/binary"
	"maps"
	"slices"
	"sort"
	"strconv"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
	"fermata/model"
	"fermata/model/sched/threadlog"
)

// codec implements model.EventCodec. The types are those that occur, in order of ID.
type codec struct {
	program *program
	labels  func() threadlog.Labels
	events  *model.Events
	ids     []eventlog.ID // by type
	types   []int32       // by ID
}

func newCodec(g *program, threads *model.Threads, labels func() threadlog.Labels) *codec {
	c := &codec{program: g, labels: labels}
	occurring := map[eventlog.ID]bool{}
	for i, segment := range g.segments {
		if i > 0 && segment.Header == g.segments[i-1].Header {
			continue
		}
		for _, declared := range segment.Header.Types {
			if g.types.Has(declared.ID) {
				occurring[declared.ID] = true
			}
		}
	}
	c.events = &model.Events{Title: "Events", StreamNoun: "Capability", Pages: g.pages, Input: g.input, Codec: c}
	c.events.ThreadName = func(thread int64) string { return threads.Label(model.ThreadID(thread), model.Forever) }
	c.ids = slices.Sorted(maps.Keys(occurring))
	for i, id := range c.ids {
		c.types = append(c.types, make([]int32, int(id)+1-len(c.types))...)
		c.types[id] = int32(i)
		c.events.Types = append(c.events.Types, id.Name())
	}
	for _, s := range g.streams {
		c.events.Streams = append(c.events.Streams, s.title())
	}
	return c
}

// Decode implements model.EventCodec.
func (c *codec) Decode(events []model.Event, page model.Page, data []byte) []model.Event {
	s := c.program.streams[page.Stream]
	indexed := s.pages.At(int(page.Context))
	running := indexed.Running
	cursor := indexed.Block.Header.Cursor(data)
	events = slices.Grow(events, int(page.Count))
	for cursor.Next() {
		events = events[:len(events)+1]
		e := &events[len(events)-1] // filled in place, which is much faster than copying one in
		e.Time, e.Offset = s.zero+model.Time(cursor.Time), page.Offset+int64(cursor.Offset())
		e.Stream, e.Type, e.Data = page.Stream, c.types[cursor.ID], cursor.Payload()
		named := cursor.Thread()
		thread := named
		if named == 0 {
			thread = running
		}
		e.Thread = int64(threadKey(s.run, thread))
		running = ordered.RunningAfter(running, cursor.ID, named)
	}
	return events
}

// Describe implements model.EventCodec.
func (c *codec) Describe(text []byte, e model.Event) []byte {
	if c.ids[e.Type] == eventlog.UserBinaryMsg { // the printer follows ghc-events, which shows most bytes as dots
		return strconv.AppendQuote(append(text, "binary message "...), string(e.Data))
	}
	segments := c.program.segments
	segment := sort.Search(len(segments), func(i int) bool { return segments[i].Offset > e.Offset }) - 1
	printer := eventlog.Printer{Header: segments[segment].Header, Environment: c.program.secrets.Reveal}
	return printer.AppendText(text, eventlog.Event{ID: c.ids[e.Type], Payload: e.Data})
}

// matchKey holds all that a short event's text and thread depend on.
type matchKey struct {
	head   uint64 // the payload's first and middle words
	thread int64
	rest   uint64 // its last word, its length and its type
}

type match struct {
	matchKey
	known, matches bool
}

// Matcher implements model.EventCodec. Most of a log is a few thousand short events over and over, so it remembers
// its answers and formats only what it has not seen lately.
func (c *codec) Matcher(contains func(text []byte) bool) func(*model.Event) bool {
	const matchBits, shortPayload = 13, 12
	recent := new([1 << matchBits]match)
	var text []byte
	judge := func(e *model.Event) bool {
		text = c.Describe(text[:0], *e)
		if contains(text) {
			return true
		}
		for label := range c.labels().Of(model.ThreadID(e.Thread)) {
			text = append(text[:0], label.Text...)
			if contains(text) {
				return true
			}
		}
		return false
	}
	return func(e *model.Event) bool {
		if len(e.Data) > shortPayload {
			return judge(e)
		}
		key := matchKey{thread: e.Thread, rest: uint64(e.Type)<<40 | uint64(len(e.Data))<<32}
		if n := len(e.Data); n >= 4 { // three words that may overlap cover every length from 4 to 12
			key.head = uint64(binary.BigEndian.Uint32(e.Data))<<32 | uint64(binary.BigEndian.Uint32(e.Data[(n-4)/2:]))
			key.rest |= uint64(binary.BigEndian.Uint32(e.Data[n-4:]))
		} else {
			for _, b := range e.Data {
				key.head = key.head<<8 | uint64(b)
			}
		}
		const golden = 0x9E3779B97F4A7C15
		v := &recent[((key.head*golden>>29^key.rest)*golden+uint64(key.thread))*golden>>(64-matchBits)]
		if !v.known || v.matchKey != key {
			*v = match{key, true, judge(e)}
		}
		return v.matches
	}
}
