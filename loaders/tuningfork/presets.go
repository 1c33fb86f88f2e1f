package tuningfork

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"fermata/model"
)

// offerFigures adds the figures that the trace defines in its properties, with those of their streams that exist.
// A figure of timers is a preset of its view. A time series, or a figure of values alone, is a set of tracks.
func (f *feed) offerFigures(trace *model.Trace) {
	views := map[string]string{"Oscilloscope": "oscilloscope", "Histogram": "histogram", "Pie Chart": "pie"}
	roles := map[string]role{}
	for _, kind := range f.types.list {
		roles[kind.subject] |= kind.role
	}
	trackSets := 0
	for _, property := range f.properties {
		rest, isFigure := strings.CutPrefix(property.key, figurePrefix)
		if !isFigure {
			continue
		}
		var timers, values []string
		for name := range strings.SplitSeq(property.value, ",") {
			if roles[name]&roleStop != 0 {
				timers = append(timers, name)
			} else if roles[name]&rolePoint != 0 {
				values = append(values, name)
			}
		}
		switch kind, title, _ := strings.Cut(rest, ":"); {
		case views[kind] != "" && len(timers) > 0:
			trace.Presets = append(trace.Presets, model.Preset{View: views[kind], Title: title, Spans: timers})
		case len(timers)+len(values) > 0:
			trackSets++
			id := "figure" + strconv.Itoa(trackSets)
			build := func(ctx context.Context, query string) ([]model.Track, error) {
				tracks, err := f.timeSeries(ctx, values, timers)
				for i := range tracks {
					tracks[i].ID, tracks[i].Group = id+":"+tracks[i].Title, title
				}
				return slices.DeleteFunc(tracks, func(track model.Track) bool { return query != "" && track.Title != query }), err
			}
			trace.TrackSources = append(trace.TrackSources, model.TrackSource{ID: id, Title: title, Build: build})
		}
	}
}

// timeSeries gives each value a chart, and each timer a strip.
func (f *feed) timeSeries(ctx context.Context, values, timers []string) ([]model.Track, error) {
	var tracks []model.Track
	for _, name := range values {
		charts, err := f.buildValues(ctx, name)
		if err != nil {
			return nil, err
		}
		tracks = append(tracks, charts...)
	}
	for _, name := range timers {
		all, err := f.timing.Get(ctx)
		if err != nil {
			return nil, err
		}
		strip := new(model.Intervals)
		for i, span := range all.spans.In(model.Everything()) {
			if kind := all.spans.KindAt(i); kind.Name == name {
				span.Kind = strip.Intern(*kind)
				strip.Append(span)
			}
		}
		tracks = append(tracks, model.Track{Title: name, Shape: model.Bars{Rows: strip.Rows(maxRows)}})
	}
	return tracks, nil
}
