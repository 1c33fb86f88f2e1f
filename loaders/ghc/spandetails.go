package ghc

import (
	"context"
	"slices"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
	"fermata/loaders/ghc/spans"
	"fermata/model"
)

// listedNotes bounds the tags and events that are shown for one span.
const listedNotes = 64

func messageTypes() ordered.Types { return ordered.TypesOf(eventlog.UserMsg, eventlog.UserBinaryMsg) }

// userSpans is the spans that the program marked with messages.
type userSpans struct {
	log     reader
	all     *model.Lazy[*model.Intervals]
	threads *model.Threads
}

func newUserSpans(log reader) *userSpans {
	u := &userSpans{log: log}
	u.all = model.NewLazy(u.pair)
	return u
}

func (u *userSpans) pair(ctx context.Context) (*model.Intervals, error) {
	pairing := spans.NewPairing()
	parse := func(batch *ordered.Batch, edges *[]spans.PlacedEdge) {
		*edges = slices.Grow((*edges)[:0], batch.Len())
		for i := range batch.Len() {
			e := u.log.event(batch.At(i))
			*edges = pairing.Append(*edges, &e.Event, e.at, e.stream.index, e.stream.process.index)
		}
	}
	take := func(_ *ordered.Batch, edges *[]spans.PlacedEdge) error {
		pairing.Take(*edges)
		return nil
	}
	err := walk(ctx, u.log, model.Everything(), messageTypes(), parse, take)
	return pairing.Finish(), err
}

func (u *userSpans) startStream(span model.Interval) *stream {
	return u.log.all[spans.StartStream(span)]
}

// startThread returns the thread that started a span, or zero.
func (u *userSpans) startThread(span model.Interval) model.ThreadID {
	return u.startStream(span).threadAt(span.From)
}

func (u *userSpans) endThread(span model.Interval) model.ThreadID {
	return u.log.all[spans.EndStream(span)].threadAt(span.To)
}

// describe tells which thread started a span and inside which other, and what OpenTelemetry adds to it.
func (u *userSpans) describe(ctx context.Context, span model.Interval) ([]model.Section, error) {
	all, err := u.all.Get(ctx)
	if err != nil {
		return nil, err
	}
	opening, message, err := u.opening(ctx, span)
	if err != nil {
		return nil, err
	}
	origin := model.Section{Title: "Started"}
	if !opening.IsSerial && message != "" {
		origin.Add("As", model.Text(message))
	}
	origin.Add("On", model.Text(u.startStream(span).title()))
	if thread := u.startThread(span); thread != 0 {
		origin.Facts = append(origin.Facts, model.Fact{Name: "By",
			Value: model.Text(u.threads.Name(thread, span.From)), Track: u.threads.Track(thread)})
		parent := -1
		for i := range all.Open(span.From) {
			if u.startThread(all.At(i)) == thread {
				parent = i
			}
		}
		if parent >= 0 {
			origin.Facts = append(origin.Facts, model.Fact{Name: "Inside",
				Value: model.Text(all.KindAt(parent).Name), Place: new(all.At(parent).Range)})
		}
	}
	notes, err := u.notes(ctx, span, opening)
	if len(notes.Facts) == 0 {
		return []model.Section{origin}, err
	}
	return []model.Section{origin, notes}, err
}

// opening reads the event that started a span. Its message has the instance, which the span's name leaves out.
func (u *userSpans) opening(ctx context.Context, span model.Interval) (opening spans.Edge, message string, err error) {
	instant := model.Range{From: span.From, To: span.From + 1}
	err = u.log.only(u.startStream(span)).replay(ctx, instant, messageTypes(), func(e event) error {
		var edge spans.Edge
		isSpan := edge.Parse(e.ID, e.Payload)
		if isSpan && edge.Starts {
			opening, message = edge, string(e.Payload)
		}
		return nil
	})
	return opening, message, err
}

// notes reads the messages during a span. Only one with a serial number can have any.
func (u *userSpans) notes(ctx context.Context, span model.Interval, opening spans.Edge) (model.Section, error) {
	section := model.Section{Title: "OpenTelemetry"}
	if !opening.IsSerial {
		return section, nil
	}
	log := u.log.only(u.startStream(span).process.streams...)
	err := log.replay(ctx, model.Range{From: span.From, To: span.To + 1}, messageTypes(), func(e event) error {
		note := spans.ParseNote(e.ID, e.Payload)
		if name, known := note.Name(); known && note.Serial == opening.Number && len(section.Facts) < listedNotes {
			section.Facts = append(section.Facts, model.Fact{Name: name, Value: model.Text(note.Value),
				Place: &model.Range{From: e.at, To: e.at}})
		}
		return nil
	})
	return section, err
}
