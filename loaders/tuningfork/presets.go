package tuningfork

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"fermata/model"
)

const maxFigures, maxFigureStreams = 256, 256

// offerFigures adds the figures that the trace defines in its properties, with those of their streams that exist.
// A figure of timers is a preset of its view. A time series, or a figure of values alone, is a set of tracks.
func (f *feed) offerFigures(trace *model.Trace) {
	views := map[string]string{"Oscilloscope": "oscilloscope", "Histogram": "histogram", "Pie Chart": "pie"}
	isTimer, isValue := map[string]bool{}, map[string]bool{}
	for _, kind := range f.types.list {
		switch kind.role {
		case roleStop:
			isTimer[kind.subject] = true
		case rolePoint:
			isValue[kind.subject] = true
		}
	}
	offered, trackSets := map[property]bool{}, 0
	for _, property := range f.properties {
		rest, isFigure := strings.CutPrefix(property.key, figurePrefix)
		if !isFigure || offered[property] || len(offered) == maxFigures {
			continue
		}
		offered[property] = true // a feed that starts again repeats them
		var timers, values []string
		for name := range strings.SplitSeq(property.value, ",") {
			if len(timers)+len(values) == maxFigureStreams {
				break
			}
			if isTimer[name] {
				timers = append(timers, name)
			} else if isValue[name] {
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
		strip, err := f.Named(ctx, []string{name})
		if err != nil {
			return nil, err
		}
		tracks = append(tracks, model.Track{Title: name, Shape: model.Bars{Rows: strip.Rows(maxRows)}})
	}
	return tracks, nil
}
