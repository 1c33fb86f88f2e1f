package ordering

import (
	"slices"

	"fermata/model"
)

// secondOffset lies past the end of any input. It keeps the offsets of two joined lists apart.
const secondOffset = 1 << 56

// JoinEvents makes one list of two that have one stream each, and gives those streams names.
// The first is moved later by shift, and has no threads.
func JoinEvents(first, second *model.Events, shift model.Time, names [2]string) *model.Events {
	parts := joinedEvents{
		{Events: first, shift: shift},
		{Events: second, offset: secondOffset, firstType: int32(len(first.Types))},
	}
	joined := &model.Events{
		Title: second.Title, StreamNoun: "Source", Streams: names[:], Types: slices.Concat(first.Types, second.Types),
		ThreadName: second.ThreadName, Codec: parts,
		Fetch: func(buffer []byte, page model.Page) ([]byte, error) {
			part := &parts[page.Stream]
			data, err := part.Read(part.ownPage(page), nil)
			return append(buffer, data...), err
		},
	}
	for stream, part := range parts {
		for _, page := range part.Pages.Between(0, part.Pages.Len()) {
			page.Stream = int32(stream)
			page.Offset += part.offset
			page.Earliest += part.shift
			page.Last += part.shift
			joined.Pages.Append(page)
		}
	}
	return joined
}

// joinedEvents is a codec that hands each stream to its own.
type joinedEvents []eventsPart

type eventsPart struct {
	*model.Events
	shift     model.Time
	offset    int64
	firstType int32
}

func (p *eventsPart) ownPage(page model.Page) model.Page {
	page.Stream = 0
	page.Offset -= p.offset
	page.Earliest -= p.shift
	page.Last -= p.shift
	return page
}

func (p *eventsPart) ownEvent(event model.Event) model.Event {
	event.Stream = 0
	event.Offset -= p.offset
	event.Time -= p.shift
	event.Type -= p.firstType
	return event
}

func (j joinedEvents) Decode(events []model.Event, page model.Page, data []byte) []model.Event {
	part, first := &j[page.Stream], len(events)
	events = part.Codec.Decode(events, part.ownPage(page), data)
	for i := first; i < len(events); i++ {
		event := &events[i]
		event.Stream = page.Stream
		event.Offset += part.offset
		event.Time += part.shift
		event.Type += part.firstType
	}
	return events
}

func (j joinedEvents) Describe(text []byte, event model.Event) []byte {
	part := &j[event.Stream]
	return part.Codec.Describe(text, part.ownEvent(event))
}

func (j joinedEvents) Matcher(contains func([]byte) bool) func(*model.Event) bool {
	var matchers []func(*model.Event) bool
	for _, part := range j {
		matchers = append(matchers, part.Codec.Matcher(contains))
	}
	var own model.Event
	return func(event *model.Event) bool {
		own = j[event.Stream].ownEvent(*event)
		return matchers[event.Stream](&own)
	}
}
