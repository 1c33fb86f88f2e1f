package ghc

import (
	"context"

	"fermata/loaders/ghc/spans"
	"fermata/model"
)

// listedNotes bounds the tags and events that are shown for one span.
const listedNotes = 64

func (s *snapshot) pairSpans(ctx context.Context) (*model.Intervals, error) {
	pairing := spans.NewPairing()
	err := s.replay(ctx, s.streams, model.Everything(), classSpan, func(e *event, payload fields) error {
		if edge, isSpan := spans.ParseEdge(e.kind(), payload); isSpan {
			pairing.Take(edge, e.time, e.stream, s.owners[e.stream].index)
		}
		return nil
	})
	return pairing.Finish(), err
}

// describeSpan tells which thread started a span and inside which other, and what OpenTelemetry adds to it.
func (s *snapshot) describeSpan(ctx context.Context, span model.Interval) ([]model.Section, error) {
	all, err := s.spans.Get(ctx)
	if err != nil {
		return nil, err
	}
	opening, message, err := s.spanOpening(ctx, span)
	if err != nil {
		return nil, err
	}
	origin := model.Section{Title: "Started"}
	if !opening.IsSerial && message != "" {
		origin.Add("As", model.Text(message))
	}
	origin.Add("On", model.Text(s.streams[spans.StartStream(span)].title()))
	if thread := s.spanThread(span); thread != 0 {
		origin.Facts = append(origin.Facts, model.Fact{Name: "By",
			Value: model.Text(s.threads.Name(thread, span.From)), Track: s.threads.Track(thread)})
		parent := -1
		for i := range all.Open(span.From) {
			if s.spanThread(all.At(i)) == thread {
				parent = i
			}
		}
		if parent >= 0 {
			origin.Facts = append(origin.Facts, model.Fact{Name: "Inside",
				Value: model.Text(all.KindAt(parent).Name), Place: new(all.At(parent).Range)})
		}
	}
	notes, err := s.spanNotes(ctx, span, opening)
	if len(notes.Facts) == 0 {
		return []model.Section{origin}, err
	}
	return []model.Section{origin, notes}, err
}

// spanOpening reads the event that started a span. Its message has the instance, which the span's name leaves out.
func (s *snapshot) spanOpening(ctx context.Context, span model.Interval) (opening spans.Edge, message string, err error) {
	instant := model.Range{From: span.From, To: span.From + 1}
	err = s.replay(ctx, s.streams[spans.StartStream(span):][:1], instant, classSpan, func(e *event, payload fields) error {
		if edge, isSpan := spans.ParseEdge(e.kind(), payload); isSpan && edge.Starts {
			opening, message = edge, string(payload)
		}
		return nil
	})
	return opening, message, err
}

// spanNotes reads the messages during a span. Only one with a serial number can have any.
func (s *snapshot) spanNotes(ctx context.Context, span model.Interval, opening spans.Edge) (model.Section, error) {
	section := model.Section{Title: "OpenTelemetry"}
	if !opening.IsSerial {
		return section, nil
	}
	err := s.replay(ctx, s.owners[spans.StartStream(span)].streams, model.Range{From: span.From, To: span.To + 1}, classMessage,
		func(e *event, payload fields) error {
			note := spans.ParseNote(e.kind(), payload)
			if name, known := note.Name(); known && note.Serial == opening.Number && len(section.Facts) < listedNotes {
				section.Facts = append(section.Facts, model.Fact{Name: name, Value: model.Text(note.Value),
					Place: &model.Range{From: e.time, To: e.time}})
			}
			return nil
		})
	return section, err
}

func startStream(span model.Interval) int32 { return spans.StartStream(span) }
func endStream(span model.Interval) int32   { return spans.EndStream(span) }
