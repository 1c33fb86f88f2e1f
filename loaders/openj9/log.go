package openj9

import (
	"io"
	"sort"
	"strings"

	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// log is a snapshot. It reads its lines again for the list of events and for close-ups.
type log struct {
	*hotspot.View
	records   model.Column[record]
	summaries model.Column[summary]
	events    *model.Events
}

// The types of lines.
const (
	lineDetail = iota
	linePause
	lineConcurrent
	lineJVM
	lineOutput
)

func (l *log) index(input io.ReaderAt, pages []model.Page) {
	l.events = &model.Events{
		Title: "Log", Streams: []string{"log"}, Input: input, Codec: l,
		Types: []string{
			lineDetail: "detail", linePause: "pause", lineConcurrent: "concurrent", lineJVM: "jvm", lineOutput: "output",
		},
	}
	for _, page := range pages {
		if page.Count > 0 {
			page.Earliest = l.timeAt(page.Offset)
			page.Last = l.timeAt(page.Offset + int64(page.Size))
			l.events.Pages.Append(page)
		}
	}
}

// timeAt puts the lines of a pause or a summary at its time, and any other at the end of the one before.
func (l *log) timeAt(offset int64) (at model.Time) {
	begun := sort.Search(l.records.Len(), func(i int) bool { return l.records.At(i).from > offset })
	if begun > 0 {
		pause := l.Pauses.At(begun - 1)
		at = pause.To
		if offset < l.records.At(begun-1).to {
			at = pause.From
		}
	}
	begun = sort.Search(l.summaries.Len(), func(i int) bool { return l.summaries.At(i).offset > offset })
	if begun > 0 {
		at = max(at, l.summaries.At(begun-1).end)
	}
	return at
}

// Decode implements model.EventCodec.
func (l *log) Decode(events []model.Event, page model.Page, data []byte) []model.Event {
	var reader scan.LineReader
	first := len(events)
	for reader.Reset(data); reader.Next(); {
		if len(reader.Text) > 0 {
			event := reader.Event(page, events[first:])
			event.Time, event.Type = l.timeAt(page.Offset+int64(reader.From)), typeOf(reader.Text)
			events = append(events, event)
		}
	}
	return events
}

func typeOf(line []byte) int32 {
	name, rest := nextTag(line)
	switch elementOf(name) {
	case root, initialized, initializedEnd, attribute, vmArg:
		return lineJVM
	case exclusiveStart, exclusiveEnd, oldFailure, oldSystem:
		return linePause
	case kickoff, concurrentStart, concurrentEnd, oldConcurrent:
		return lineConcurrent
	}
	if !scan.Ends(rest, ">") {
		return lineOutput
	}
	return lineDetail
}

// Describe implements model.EventCodec.
func (l *log) Describe(text []byte, event model.Event) []byte {
	return append(text, l.withoutSecrets(string(event.Data))...)
}

// withoutSecrets treats all that follows the start of a <vmarg> as one argument, so that no part of a value is left.
func (l *log) withoutSecrets(line string) string {
	const opening, closing = `<vmarg name="`, `" />`
	before, argument, isArgument := strings.Cut(line, opening)
	if !isArgument {
		return l.Secrets.Line(line)
	}
	argument, isClosed := strings.CutSuffix(argument, closing)
	shown := l.Secrets.Line(before+opening) + l.Secrets.Arguments([]string{argument})[0]
	if isClosed {
		shown += closing
	}
	return shown
}

// Matcher implements model.EventCodec.
func (l *log) Matcher(contains func(text []byte) bool) func(event *model.Event) bool {
	return func(event *model.Event) bool { return contains(event.Data) && contains(l.Describe(nil, *event)) }
}

// closeups adds a pause's own lines to the phases that are stored.
func (l *log) closeups(stored func(int) (*hotspot.Closeup, error)) func(int) (*hotspot.Closeup, error) {
	const mostLines = 500
	return func(index int) (*hotspot.Closeup, error) {
		closeup, err := stored(index)
		if err != nil {
			return nil, err
		}
		text, err := l.events.ReadBetween(l.records.At(index).from, l.records.At(index).to)
		var reader scan.LineReader
		for reader.Reset(text); reader.Next(); {
			switch {
			case len(reader.Text) == 0:
			case typeOf(reader.Text) == lineOutput || len(closeup.Lines) == mostLines:
				closeup.LinesLeftOut++
			default:
				closeup.Lines = append(closeup.Lines, model.Printable(l.withoutSecrets(string(reader.Text))))
			}
		}
		return closeup, err
	}
}
