package gotrace

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/exp/trace"

	"fermata/model"
)

// The library cannot start inside a generation, so a page is not a part of the file. Its Offset counts events, and its
// Context is its generation, which is read again and kept as a listing when one of its pages is wanted.
const eventsInPage = 1024

func (b *builder) countEvent() {
	if b.page.Count == 0 {
		b.page = model.Page{Offset: b.eventCount, Earliest: b.now, Context: int64(b.generations.Len())}
	}
	b.page.Count++
	b.page.Last = b.now
	b.eventCount++
	if b.page.Count == eventsInPage {
		b.closePage()
	}
}

func (b *builder) closePage() {
	if b.page.Count > 0 {
		b.page.Size = b.page.Count
		b.pages.Append(b.page)
		b.page.Count = 0
	}
}

// listing is the events of a generation, in about six bytes each.
type listing struct {
	offset                                   int64 // of the generation
	times, goroutines, procs, texts, numbers model.Packed
	table                                    []eventText // by texts
}

// eventText is what many events have in common.
type eventText struct {
	kind     trace.EventKind
	numbered bool // the event's number goes between before and after
	before   string
	after    string
}

// eventGist is an eventText before it is put into words.
type eventGist struct {
	kind     trace.EventKind
	resource trace.ResourceKind
	from, to uint8
	name     string
	stack    trace.Stack
}

// listCache keeps the listings that were last used: enough for a search to pass from one to the next.
type listCache struct {
	mutex  sync.Mutex
	recent [2]*listing
}

func (s *snapshot) listing(g generation) (*listing, error) {
	cache := s.listed
	cache.mutex.Lock()
	defer cache.mutex.Unlock()
	for _, l := range cache.recent {
		if l != nil && l.offset == g.offset {
			return l, nil
		}
	}
	l := &listing{offset: g.offset}
	known := map[eventGist]int{}
	now := g.floor
	checksum, err := g.read(context.Background(), s.input, func(e *trace.Event) error {
		gist, number := gistOf(e)
		index, seen := known[gist]
		if !seen {
			index = len(l.table)
			known[gist] = index
			l.table = append(l.table, gist.text())
		}
		now = max(now, model.Time(e.Time()-s.origin))
		l.times.Append(int64(now))
		l.goroutines.Append(int64(max(e.Goroutine(), 0)))
		l.procs.Append(int64(e.Proc()))
		l.texts.Append(int64(index))
		l.numbers.Append(number)
		return nil
	})
	if _, damaged := errors.AsType[damageError](err); err != nil && !damaged {
		return nil, err
	}
	if checksum != g.checksum || int64(l.times.Len()) < g.events {
		return nil, model.ErrInputChanged
	}
	cache.recent = [...]*listing{l, cache.recent[0]}
	return l, nil
}

func gistOf(e *trace.Event) (gist eventGist, number int64) {
	gist = eventGist{kind: e.Kind(), stack: e.Stack()}
	switch gist.kind {
	case trace.EventStateTransition:
		change := e.StateTransition()
		gist.resource, gist.name = change.Resource.Kind, change.Reason
		if gist.resource == trace.ResourceProc {
			from, to := change.Proc()
			gist.from, gist.to, number = uint8(from), uint8(to), int64(change.Resource.Proc())
		} else {
			from, to := change.Goroutine()
			gist.from, gist.to, number = uint8(from), uint8(to), int64(change.Resource.Goroutine())
		}
	case trace.EventMetric:
		metric := e.Metric()
		gist.name, number = metric.Name, int64(metric.Value.Uint64())
	case trace.EventRangeBegin, trace.EventRangeActive, trace.EventRangeEnd:
		gist.name = e.Range().Name
	case trace.EventTaskBegin, trace.EventTaskEnd:
		task := e.Task()
		gist.name, number = task.Type, int64(task.ID)
	case trace.EventRegionBegin, trace.EventRegionEnd:
		gist.name = e.Region().Type
	case trace.EventLabel:
		gist.name = e.Label().Label
	case trace.EventLog:
		gist.name = logText(e.Log())
	}
	return gist, number
}

func (g eventGist) text() eventText {
	text := eventText{kind: g.kind, numbered: true}
	switch {
	case g.resource == trace.ResourceProc:
		text.before = "P "
		text.after = strings.ToLower(fmt.Sprintf(": %s → %s", trace.ProcState(g.from), trace.ProcState(g.to)))
	case g.resource == trace.ResourceGoroutine:
		text.before = "goroutine "
		text.after = strings.ToLower(fmt.Sprintf(": %s → %s", trace.GoState(g.from), trace.GoState(g.to)))
		if g.name != "" {
			text.after += " (" + g.name + ")"
		}
	case g.kind == trace.EventMetric:
		text.before = g.name + " = "
	case g.kind == trace.EventTaskBegin || g.kind == trace.EventTaskEnd:
		text.before, text.after = "task ", " "+g.name
	default:
		text.before, text.numbered = g.name, false
	}
	const named = 4
	var functions []string
	for frame := range g.stack.Frames() {
		functions = append(functions, frame.Func)
	}
	for len(functions) > 1 && strings.HasPrefix(functions[1], "runtime.") && g.kind != trace.EventStackSample {
		functions = functions[1:]
	}
	if len(functions) > 0 {
		text.after += " in " + strings.Join(functions[:min(len(functions), named)], " ← ")
	}
	text.before, text.after = model.Printable(text.before), model.Printable(text.after)
	return text
}

// eventHeader is the size of an event's time, goroutine, type and length, which come before its text in a page.
const eventHeader = 8 + 8 + 1 + 4

func (s *snapshot) fetchPage(data []byte, page model.Page) ([]byte, error) {
	g := s.generations.At(int(page.Context))
	l, err := s.listing(g)
	if err != nil {
		return nil, err
	}
	first := int(page.Offset - g.firstEvent)
	for i := first; i < first+int(page.Count); i++ {
		text := &l.table[l.texts.At(i)]
		data = binary.LittleEndian.AppendUint64(data, uint64(l.times.At(i)))
		data = binary.LittleEndian.AppendUint64(data, uint64(l.goroutines.At(i)))
		data = append(data, byte(text.kind-trace.EventSync), 0, 0, 0, 0)
		start := len(data)
		if p := l.procs.At(i); p >= 0 {
			data = strconv.AppendInt(append(data, "[P "...), p, 10)
			data = append(data, "] "...)
		}
		data = append(data, text.before...)
		if text.numbered {
			data = strconv.AppendInt(data, l.numbers.At(i), 10)
		}
		data = append(data, text.after...)
		binary.LittleEndian.PutUint32(data[start-4:], uint32(len(data)-start))
	}
	return data, nil
}

// codec reads the pages of fetchPage. An event's Data is its text.
type codec struct{ label func(goroutine int64) string }

func (codec) Decode(events []model.Event, page model.Page, data []byte) []model.Event {
	events = slices.Grow(events, int(page.Count))
	for offset := page.Offset; len(data) > 0; offset++ {
		end := eventHeader + int(binary.LittleEndian.Uint32(data[17:]))
		events = append(events, model.Event{
			Time: model.Time(binary.LittleEndian.Uint64(data)), Thread: int64(binary.LittleEndian.Uint64(data[8:])),
			Type: int32(data[16]), Offset: offset, Data: data[eventHeader:end],
		})
		data = data[end:]
	}
	return events
}

func (codec) Describe(text []byte, event model.Event) []byte { return append(text, event.Data...) }

func (c codec) Matcher(contains func([]byte) bool) func(*model.Event) bool {
	last, named := int64(0), false
	return func(event *model.Event) bool {
		if event.Thread != last {
			last, named = event.Thread, contains([]byte(c.label(event.Thread)))
		}
		return named || contains(event.Data)
	}
}

func (s *snapshot) events() *model.Events {
	label := func(goroutine int64) string {
		thread, _ := s.threads.Find(uint64(goroutine), 0)
		return s.threads.Label(thread, model.Forever)
	}
	events := &model.Events{
		Title: "Events", Streams: []string{""}, Pages: s.pages, Fetch: s.fetchPage, Codec: codec{label}, ThreadName: label,
	}
	for kind := trace.EventSync; kind <= trace.EventExperimental; kind++ {
		events.Types = append(events.Types, kind.String())
	}
	return events
}
