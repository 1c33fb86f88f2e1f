package analysis

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fermata/model"
)

const (
	derivePrefix = "derive:"
	// maxStreamItems bounds the memory that one expression can ask for, summed over its steps.
	maxStreamItems = 40_000_000
)

// stream is what operators take and give: intervals or samples.
type stream struct {
	list   *model.Intervals
	series *model.Series

	name    string // of the track that it comes from
	title   string
	unit    model.Unit
	tone    model.Tone
	tall    bool   // draw the intervals as pauses
	snipped *cover // what has been cut out of its time, if anything
}

func (s stream) size() int {
	if s.series != nil {
		return s.series.Len()
	}
	return s.list.Len()
}

// evaluation is the working out of one expression.
type evaluation struct {
	ctx   context.Context
	trace *model.Trace
	items int
}

func evaluate(ctx context.Context, trace *model.Trace, text string) (stream, error) {
	parsed, err := parseExpression(strings.TrimPrefix(text, derivePrefix))
	if err != nil {
		return stream{}, err
	}
	return (&evaluation{ctx: ctx, trace: trace}).stream(parsed)
}

func (e *evaluation) stream(x expression) (result stream, err error) {
	err = e.ctx.Err()
	if err != nil {
		return result, err
	}
	if x.arguments == nil {
		result, err = e.lookUp(x.word)
		result.title = result.name
	} else {
		result, err = e.apply(x)
	}
	e.items += result.size()
	if e.items > maxStreamItems && err == nil {
		err = fmt.Errorf("this would take more than %s samples and intervals: filter it first", model.Count(maxStreamItems))
	}
	return result, err
}

// extent is the whole of a stream's own time.
func (e *evaluation) extent(s stream) model.Range {
	extent := e.trace.Extent()
	if s.snipped != nil {
		extent.To -= s.snipped.total()
	}
	return extent
}

// lookUp finds TRACK or TRACK/PART, where a part is a layer, a state or a kind.
func (e *evaluation) lookUp(word string) (stream, error) {
	if strings.HasPrefix(word, derivePrefix) {
		return stream{}, fmt.Errorf("leave out %q inside an expression", derivePrefix)
	}
	whole, wholeErr := e.part(word, "")
	if wholeErr == nil {
		return whole, nil
	}
	var noTrack *noTrackError
	for i, c := range word {
		if c == '/' && errors.As(wholeErr, &noTrack) {
			if part, err := e.part(word[:i], word[i+1:]); !errors.As(err, &noTrack) {
				return part, err
			}
		}
	}
	return whole, wholeErr
}

type noTrackError struct{ error }

func (e *evaluation) part(id, part string) (stream, error) {
	var track model.Track
	name, isSpans := strings.CutPrefix(id, "spans:")
	switch {
	case id == "pauses" && e.trace.Pauses == nil, id == "stops" && e.trace.Stops == nil:
		return stream{}, ErrNoPauses
	case id == "stops":
		track = model.Track{Title: "stops", Shape: model.Pauses{Intervals: &e.trace.Stops.List}}
	case id == "pauses":
		track = model.Track{Title: "pauses", Shape: model.Pauses{Intervals: e.trace.Pauses}}
	case id == "spans" && e.trace.Spans != nil:
		spans, err := Spans(e.ctx, e.trace)
		if err != nil {
			return stream{}, err
		}
		track = model.Track{Title: "spans", Shape: model.Bars{Rows: []*model.Intervals{spans}}}
	case isSpans && part == "":
		spans, err := SpansNamed(e.ctx, e.trace, name)
		return stream{list: spans, name: name, tone: model.ToneSpan}, err
	default:
		tracks, err := Tracks(e.ctx, e.trace, id)
		if err != nil {
			return stream{}, &noTrackError{err}
		}
		if len(tracks) != 1 {
			return stream{}, fmt.Errorf("%q stands for %d tracks: name one", id, len(tracks))
		}
		track = tracks[0]
	}
	s, err := shapeStream(track.Shape, part)
	if err != nil {
		return s, fmt.Errorf("%s: %w", id, err)
	}
	s.name = strings.TrimSpace(track.Title + " " + part)
	return s, nil
}

func shapeStream(shape model.Shape, part string) (stream, error) {
	var list *model.Intervals
	switch shape := shape.(type) {
	case model.Chart:
		return layerStream(shape, part)
	case model.Band:
		return laneStream([]*model.Lane{shape.Lane}, shape.Style, part)
	case model.Activity:
		return laneStream(shape.Lanes, shape.Style, part)
	case model.Pauses:
		list = shape.Intervals
	case model.Bars:
		list = joined(shape.Rows)
	default:
		return stream{}, errors.New("nothing can be derived from this track")
	}
	if part != "" {
		if names := Names(list); !slices.Contains(names, part) {
			return stream{}, noPart(part, names)
		}
		list = ofKinds(list, func(kind model.Kind) bool { return kind.Name == part })
	}
	_, tall := shape.(model.Pauses)
	return stream{list: list, tall: tall, tone: model.ToneSpan}, nil
}

func noPart(part string, names []string) error {
	return fmt.Errorf("nothing in it is named %q: it has %s", part, listed(names))
}

// layerStream takes the named layer of a chart. With no name it takes the total of its stack, or else its first layer.
func layerStream(chart model.Chart, part string) (stream, error) {
	var names []string
	chosen := -1
	for i, layer := range chart.Layers {
		names = append(names, layer.Name)
		if part == "" && (i == 0 || layer.Style == model.Stacked) || part != "" && chosen < 0 && layer.Name == part {
			chosen = i
		}
	}
	if chosen < 0 {
		return stream{}, noPart(part, names)
	}
	layer := chart.Layers[chosen]
	s := stream{series: layer.Series, unit: chart.Unit, tone: layer.Tone}
	if part == "" && layer.Style == model.Stacked {
		s.tone = model.ToneLive
	}
	if part != "" && layer.Style == model.Stacked {
		s.series = mapped(layer.Series, func(i int, _ model.Time, _ float64) (model.Time, float64) { return chart.Sample(chosen, i) })
	}
	return s, nil
}

// laneStream takes the spans of lanes in the named state, or in any busy one.
func laneStream(lanes []*model.Lane, style *model.LaneStyle, part string) (stream, error) {
	kinds, names := []model.Kind{{Name: style.Idle}}, []string{style.Idle}
	for _, state := range style.States {
		kinds = append(kinds, model.Kind{Name: state.Name, Tone: state.Tone})
		names = append(names, state.Name)
	}
	wanted := slices.Index(names, part)
	if wanted < 0 && part != "" {
		return stream{}, noPart(part, slices.DeleteFunc(names, func(name string) bool { return name == "" }))
	}
	var items []model.Interval
	for _, lane := range lanes {
		for span := range lane.Segments(0) {
			if part == "" && span.State > 0 || part != "" && int(span.State) == wanted {
				items = append(items, model.Interval{Range: span.Range, Kind: model.KindID(span.State)})
			}
		}
		if len(items) > maxStreamItems/2 {
			return stream{}, errors.New("it has too many spans: take one lane at a time")
		}
	}
	return stream{list: model.NewIntervals(kinds, items), tone: kinds[max(wanted, 1)].Tone}, nil
}

// Intervals evaluates a track ID or an expression that stands for intervals, such as pauses, spans:NAME or cap0/GC.
func Intervals(ctx context.Context, trace *model.Trace, text string) (*model.Intervals, error) {
	s, err := evaluate(ctx, trace, text)
	if err == nil && s.list == nil {
		err = fmt.Errorf("%s holds samples, and intervals are needed here", text)
	}
	return s.list, err
}

func deriveSource(trace *model.Trace) model.TrackSource {
	build := func(ctx context.Context, text string) ([]model.Track, error) {
		s, err := evaluate(ctx, trace, text)
		if err != nil {
			return nil, fmt.Errorf("cannot derive a track: %w", err)
		}
		track := model.Track{ID: derivePrefix + text, Title: s.title, Note: text}
		if s.snipped != nil {
			track.Note = "in snipped time"
		}
		switch {
		case s.series != nil:
			track.Shape = model.Chart{Unit: s.unit, Layers: []model.Layer{{Name: s.title, Tone: s.tone, Series: s.series}}}
		case s.tall:
			track.Shape = model.Pauses{Intervals: s.list}
		default:
			track.Shape = model.Bars{Rows: s.list.Rows(maxSpanRows)}
		}
		if s.list != nil { // keeps the timeline from describing them as pauses, which they may no longer be
			track.Inspect = func(context.Context, model.Interval) ([]model.Section, error) {
				return []model.Section{{Title: "Derived from", Lines: []string{text}}}, nil
			}
		}
		return []model.Track{track}, nil
	}
	return model.TrackSource{ID: "derive", Title: "Derived track", Build: build}
}
