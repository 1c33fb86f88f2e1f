package ghc

import (
	"encoding/binary"
	"maps"
	"slices"
	"sort"
	"strconv"

	"fermata/loaders/eventlog"
	"fermata/model"
	"fermata/model/sched"
)

// codec implements model.EventCodec. The types are those that occur, in order of ID.
type codec struct {
	*snapshot
	ids         []eventlog.ID // by type
	types       []int32       // by ID
	namesThread []bool        // by type: the payload starts with a thread
}

func (s *snapshot) eventIndex(oddTypes map[eventlog.ID]bool) *model.Events {
	c := &codec{snapshot: s}
	for id, count := range &s.counts {
		if count > 0 {
			c.ids = append(c.ids, eventlog.ID(id))
		}
	}
	c.ids = append(c.ids, slices.Sorted(maps.Keys(oddTypes))...)
	events := &model.Events{Title: "Events", StreamNoun: "Capability", Pages: s.pages, Input: s.input, Codec: c}
	for i, id := range c.ids {
		c.types = append(c.types, make([]int32, int(id)+1-len(c.types))...)
		c.types[id] = int32(i)
		layout := id.Layout()
		c.namesThread = append(c.namesThread, layout != nil && len(layout.Fields) > 0 && layout.Fields[0].Role == eventlog.RoleThread)
		events.Types = append(events.Types, id.Name())
	}
	for _, st := range s.streams {
		events.Streams = append(events.Streams, st.title())
	}
	events.ThreadName = func(thread int64) string { return s.threads.Label(model.ThreadID(thread), model.Forever) }
	return events
}

// Decode implements model.EventCodec.
func (c *codec) Decode(events []model.Event, page model.Page, data []byte) []model.Event {
	info := c.infos.At(int(page.Context))
	segment, run, running := c.segments[info.segment], c.streams[page.Stream].run, info.running
	cursor := segment.header.Cursor(data)
	for cursor.Next() {
		var e *model.Event
		events, e = extend(events)
		e.Time, e.Offset = model.Time(cursor.Time)+segment.shift, page.Offset+int64(cursor.Offset())
		e.Stream, e.Type, e.Data = page.Stream, c.types[cursor.ID], cursor.Payload()
		thread := running
		if c.namesThread[e.Type] {
			thread = threadOf(e.Data)
		}
		e.Thread = 0
		if thread != 0 {
			e.Thread = int64(threadKey(run, thread))
		}
		switch cursor.ID {
		case eventlog.RunThread:
			running = thread
		case eventlog.StopThread:
			running = 0
		}
	}
	return events
}

// Describe implements model.EventCodec.
func (c *codec) Describe(text []byte, e model.Event) []byte {
	if c.ids[e.Type] == eventlog.UserBinaryMsg { // the printer follows ghc-events, which shows most bytes as dots
		return strconv.AppendQuote(append(text, "binary message "...), string(e.Data))
	}
	segment := sort.Search(len(c.segments), func(i int) bool { return c.segments[i].offset > e.Offset }) - 1
	printer := eventlog.Printer{Header: c.segments[segment].header, Environment: c.secrets.Reveal}
	return printer.AppendText(text, eventlog.Event{ID: c.ids[e.Type], Payload: e.Data})
}

// verdictKey holds all that a short event's text and thread depend on.
type verdictKey struct {
	head   uint64 // the payload's first and middle words
	thread int64
	rest   uint64 // its last word, its length and its type
}

type verdict struct {
	verdictKey
	known, matches bool
}

// Matcher implements model.EventCodec. Most of a log is a few thousand short events over and over, so it remembers
// verdicts and formats only what it has not seen lately.
func (c *codec) Matcher(contains func(text []byte) bool) func(*model.Event) bool {
	const verdictBits, shortPayload = 13, 12
	verdicts := new([1 << verdictBits]verdict)
	var text []byte
	judge := func(e *model.Event) bool {
		text = c.Describe(text[:0], *e)
		if contains(text) {
			return true
		}
		return slices.ContainsFunc(c.labels().Of(model.ThreadID(e.Thread)), func(l sched.Label) bool {
			text = append(text[:0], l.Text...)
			return contains(text)
		})
	}
	return func(e *model.Event) bool {
		if len(e.Data) > shortPayload {
			return judge(e)
		}
		key := verdictKey{thread: e.Thread, rest: uint64(e.Type)<<40 | uint64(len(e.Data))<<32}
		if n := len(e.Data); n >= 4 { // three words that may overlap cover every length from 4 to 12
			key.head = uint64(binary.BigEndian.Uint32(e.Data))<<32 | uint64(binary.BigEndian.Uint32(e.Data[(n-4)/2:]))
			key.rest |= uint64(binary.BigEndian.Uint32(e.Data[n-4:]))
		} else {
			for _, b := range e.Data {
				key.head = key.head<<8 | uint64(b)
			}
		}
		const golden = 0x9E3779B97F4A7C15
		v := &verdicts[((key.head*golden>>29^key.rest)*golden+uint64(key.thread))*golden>>(64-verdictBits)]
		if !v.known || v.verdictKey != key {
			*v = verdict{key, true, judge(e)}
		}
		return v.matches
	}
}
