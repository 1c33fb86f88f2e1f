package gcspy

import (
	"fmt"
	"math"

	"fermata/model"
)

const eventsInPage = 1024

// eventLog is the event list and its codec. In the input a few bytes of each event lie among kilobytes of tiles, so the
// list is kept in memory. Its pages have no bytes, and an Offset counts events. A copy is a snapshot.
type eventLog struct {
	model.Column[loggedEvent]
	types int
}

type loggedEvent struct {
	time                  model.Time
	id                    byte
	elapsed, compensation int32 // in milliseconds
}

func (l *eventLog) events(s *server) *model.Events {
	events := &model.Events{Title: "Events", Streams: []string{""}, Codec: new(*l)}
	events.Fetch = func(buffer []byte, _ model.Page) ([]byte, error) { return buffer, nil }
	for id := range min(max(l.types, len(s.events)), math.MaxUint8+1) {
		events.Types = append(events.Types, s.eventName(byte(id)))
	}
	for first := 0; first < l.Len(); first += eventsInPage {
		count := min(l.Len()-first, eventsInPage)
		events.Pages.Append(model.Page{
			Offset: int64(first), Size: int32(count), Count: int32(count),
			Earliest: l.At(first).time, Last: l.At(first + count - 1).time,
		})
	}
	return events
}

func (l *eventLog) Decode(events []model.Event, page model.Page, _ []byte) []model.Event {
	for i, e := range l.Between(int(page.Offset), int(page.Offset)+int(page.Count)) {
		events = append(events, model.Event{Time: e.time, Offset: int64(i), Type: int32(e.id)})
	}
	return events
}

func (l *eventLog) Describe(text []byte, event model.Event) []byte {
	e := l.At(int(event.Offset))
	return fmt.Appendf(text, "%d ms since the event before, %d ms of it gathering data", e.elapsed, e.compensation)
}

func (l *eventLog) Matcher(contains func([]byte) bool) func(*model.Event) bool {
	var text []byte
	return func(event *model.Event) bool {
		text = l.Describe(text[:0], *event)
		return contains(text)
	}
}
