package jfr

import (
	"io"
	"slices"
	"sort"
	"sync"

	"fermata/loaders/jfr/wire"
	"fermata/model"
)

// cachedChunks is enough for a search on many cores to pass from one chunk to the next.
const cachedChunks = 4

// chunkCache keeps the constants of the chunks whose events were last described.
type chunkCache struct {
	input  io.ReaderAt
	mutex  sync.Mutex
	recent []loadedChunk // the latest is last
}

type loadedChunk struct {
	of    *chunk
	whole *wire.Chunk
}

// get returns a chunk with its constants or, if they can no longer be read, without.
func (c *chunkCache) get(wanted *chunk) *wire.Chunk {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, loaded := range c.recent {
		if loaded.of == wanted {
			return loaded.whole
		}
	}
	whole, err := wanted.Reload(c.input)
	if err != nil {
		return wanted.Chunk
	}
	c.recent = append(slices.Clone(c.recent[max(len(c.recent)+1-cachedChunks, 0):]), loadedChunk{wanted, whole})
	return whole
}

func (s *snapshot) listEvents() *model.Events {
	events := &model.Events{Title: "Events", Streams: []string{""}, Input: s.input, Codec: s}
	for _, t := range s.types {
		events.Types = append(events.Types, t.name)
	}
	for _, p := range s.pages.Between(0, s.pages.Len()) {
		r := &s.runs[s.chunks[p.Context].run]
		p.Earliest, p.Last = r.place(int64(p.Earliest)), r.place(int64(p.Last))
		events.Pages.Append(p.Page)
	}
	names := sync.OnceValue(func() map[int64]string {
		names := make(map[int64]string, len(s.threads))
		for _, t := range s.threads {
			names[t.listed] = t.name
		}
		return names
	})
	events.ThreadName = func(listed int64) string { return names()[listed] }
	return events
}

// Decode implements model.EventCodec. An event's Data is its record and all after it in its page.
func (s *snapshot) Decode(events []model.Event, page model.Page, data []byte) []model.Event {
	c := s.chunks[page.Context]
	r := &s.runs[c.run]
	for e := range c.Events(data) {
		start, _ := c.Times(e.Type, e.Body)
		events = append(events, model.Event{
			Time: r.place(start), Offset: page.Offset + int64(e.At), Type: c.types[e.Type.Index],
			Thread: s.threads[c.threads[e.Thread()]].listed, Data: data[e.At:],
		})
	}
	return events
}

func (s *snapshot) chunkAt(offset int64) *chunk {
	return s.chunks[max(sort.Search(len(s.chunks), func(i int) bool { return s.chunks[i].offset > offset })-1, 0)]
}

func firstEvent(whole *wire.Chunk, data []byte) wire.Value {
	for e := range whole.Events(data) {
		return whole.Value(e.Type, e.Body)
	}
	return wire.Value{}
}

// Describe implements model.EventCodec.
func (s *snapshot) Describe(text []byte, e model.Event) []byte {
	c := s.chunkAt(e.Offset)
	d := newDescriber(s.secrets, s.loaded.get(c))
	return d.line(text, firstEvent(d.chunk, e.Data))
}

// Matcher implements model.EventCodec.
func (s *snapshot) Matcher(contains func([]byte) bool) func(*model.Event) bool {
	if contains(nil) {
		return func(*model.Event) bool { return true }
	}
	var current *chunk
	var d *describer
	var text []byte
	named := map[int64]bool{}
	return func(e *model.Event) bool {
		matches, known := named[e.Thread]
		if !known {
			matches = contains([]byte(s.events.ThreadName(e.Thread)))
			named[e.Thread] = matches
		}
		if matches {
			return true
		}
		if c := s.chunkAt(e.Offset); c != current {
			current, d = c, newDescriber(s.secrets, s.loaded.get(c))
		}
		text = d.line(text[:0], firstEvent(d.chunk, e.Data))
		return contains(text)
	}
}

// eventAt reads the event at an offset again.
func (s *snapshot) eventAt(offset int64) (*describer, wire.Value, error) {
	after := sort.Search(s.pages.Len(), func(i int) bool { return s.pages.At(i).Offset > offset })
	if after == 0 {
		return nil, wire.Value{}, model.ErrInputChanged
	}
	page := s.events.Pages.At(after - 1)
	data, err := s.events.Read(page, nil)
	if err != nil {
		return nil, wire.Value{}, err
	}
	d := newDescriber(s.secrets, s.loaded.get(s.chunks[page.Context]))
	return d, firstEvent(d.chunk, data[min(offset-page.Offset, int64(len(data))):]), nil
}
