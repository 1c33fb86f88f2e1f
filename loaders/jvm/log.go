package jvm

import (
	"slices"
	"sort"

	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// logText reads the lines of a snapshot again, for the list of events and for close-ups.
type logText struct {
	view     *hotspot.View
	runs     []run // pointing into the view
	mentions mentions
	events   *model.Events // the lines that are not blank, without their wrappers
	closeups *closeupCache
}

func newLogText(d *decoder, v *hotspot.View) *logText {
	b := d.builder
	l := &logText{view: v, runs: slices.Clone(b.runs), mentions: b.mentions, closeups: d.closeups}
	for i := range l.runs {
		l.runs[i].Run = &v.Runs[i]
	}
	l.events = &model.Events{
		Title:   "Log",
		Streams: []string{"log"},
		Types: []string{
			scan.LineOther: "jvm", scan.LinePause: "pause", scan.LineDetail: "detail",
			scan.LineConcurrent: "concurrent", scan.LineSafepoint: "safepoint",
			scan.LineRegions: "region", scan.LineForeign: "output",
		},
		Pages: b.pages,
		Input: d.input,
		Codec: l,
	}
	return l
}

// Decode keeps the lines in the order of the file: each has its own stamp, or that of the line before, but a pause's
// lines lie within the pause.
func (l *logText) Decode(events []model.Event, page model.Page, data []byte) []model.Event {
	var s scan.Scanner
	s.Reset(data, page.Offset)
	next := sort.Search(l.view.Collections.Len(), func(i int) bool { return l.mentions.textAt(i).end > page.Offset })
	runIndex := max(sort.Search(len(l.runs), func(i int) bool { return l.runs[i].offset > page.Offset })-1, 0)
	at, first := page.Earliest, len(events)
	for s.Reader.Next() {
		text := s.Reader.Text
		offset := page.Offset + int64(s.Reader.From)
		if len(text) == 0 {
			continue
		}
		for runIndex+1 < len(l.runs) && l.runs[runIndex+1].offset <= offset {
			runIndex++
		}
		for next < l.view.Collections.Len() && l.mentions.textAt(next).end <= offset {
			at = max(at, new(l.view.Collection(next)).Span().To)
			next++
		}
		own := s.Line(text)
		run := &l.runs[runIndex]
		stamped := at
		if reading, met := run.clock.reading(&s.Stamp); met && own {
			stamped = min(run.place(reading), run.To)
		}
		if next < l.view.Collections.Len() {
			span := new(l.view.Collection(next)).Span()
			if l.mentions.textAt(next).offset > offset {
				span = model.Range{From: run.From, To: span.From - 1}
			}
			stamped = max(min(stamped, span.To), span.From)
		}
		at = min(max(at, stamped), page.Last)
		event := s.Reader.Event(page, events[first:])
		event.Time, event.Type = at, int32(scan.TypeOf(s.Tokens, own))
		events = append(events, event)
	}
	return events
}

func (l *logText) Describe(text []byte, event model.Event) []byte {
	return append(text, l.view.Secrets.Line(string(event.Data))...)
}

func (l *logText) Matcher(contains func(text []byte) bool) func(event *model.Event) bool {
	return func(event *model.Event) bool { return contains(event.Data) && contains(l.Describe(nil, *event)) }
}

// GCView implements hotspot.Viewer.
func (l *logText) GCView() *hotspot.View { return l.view }
