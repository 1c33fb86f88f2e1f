package gcspy

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"

	"fermata/model"
)

const (
	entrySize      = 17 // time, event, elapsed and compensation
	entriesPerPage = 1024
)

// eventLog is the event list. In the input a few bytes of each event lie among kilobytes of tiles, so the list is
// kept in memory, as an input of its own.
type eventLog struct {
	entries []byte
	pages   []model.Page // the full ones
	types   int
}

func (l *eventLog) count() int { return len(l.entries) / entrySize }

func (l *eventLog) lastType() int { return int(l.entries[len(l.entries)-entrySize+8]) }

func (l *eventLog) add(t model.Time, id byte, elapsed, compensation model.Time) {
	l.entries = append(binary.BigEndian.AppendUint64(l.entries, uint64(t)), id)
	l.entries = binary.BigEndian.AppendUint32(l.entries, uint32(elapsed/model.Millisecond))
	l.entries = binary.BigEndian.AppendUint32(l.entries, uint32(compensation/model.Millisecond))
	l.types = max(l.types, int(id)+1)
	if l.count()%entriesPerPage == 0 {
		l.pages = append(l.pages, l.openPage())
	}
}

func (l *eventLog) openPage() model.Page {
	offset := len(l.pages) * entriesPerPage * entrySize
	data := l.entries[offset:]
	return model.Page{
		Offset: int64(offset), Size: int32(len(data)), Count: int32(len(data) / entrySize), Checksum: model.Checksum(data),
		Earliest: entryTime(data), Last: entryTime(data[len(data)-entrySize:]),
	}
}

func entryTime(entry []byte) model.Time { return model.Time(binary.BigEndian.Uint64(entry)) }

func (l *eventLog) events(s *server) *model.Events {
	events := &model.Events{Title: "Events", Streams: []string{""}, Input: bytes.NewReader(l.entries), Codec: eventCodec{}}
	for id := range min(max(l.types, len(s.events)), math.MaxUint8+1) {
		events.Types = append(events.Types, s.eventName(byte(id)))
	}
	for _, page := range l.pages {
		events.Pages.Append(page)
	}
	if l.count()%entriesPerPage != 0 {
		events.Pages.Append(l.openPage())
	}
	return events
}

type eventCodec struct{}

func (eventCodec) Decode(events []model.Event, page model.Page, data []byte) []model.Event {
	for at := 0; at+entrySize <= len(data); at += entrySize {
		entry := data[at : at+entrySize]
		offset := page.Offset + int64(at)
		events = append(events, model.Event{Time: entryTime(entry), Offset: offset, Type: int32(entry[8]), Data: entry[9:]})
	}
	return events
}

func (eventCodec) Describe(text []byte, event model.Event) []byte {
	f := fieldsOf(event.Data)
	return fmt.Appendf(text, "%d ms since the event before, %d ms of it gathering data", f.Int32(), f.Int32())
}

func (c eventCodec) Matcher(contains func([]byte) bool) func(*model.Event) bool {
	var text []byte
	return func(event *model.Event) bool {
		text = c.Describe(text[:0], *event)
		return contains(text)
	}
}
