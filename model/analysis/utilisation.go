package analysis

import (
	"context"
	"errors"
	"slices"

	"fermata/model"
)

// DefaultWindow is a round window of which a few tens to a few hundreds fit in a length of time.
func DefaultWindow(length model.Time) model.Time {
	window := model.Time(1)
	for window <= length/300 {
		window *= 10
	}
	return window
}

func utilisationSource(trace *model.Trace) model.TrackSource {
	build := func(ctx context.Context, query string) (tracks []model.Track, err error) {
		id, window := "utilisation", DefaultWindow(trace.Duration)
		if query != "" {
			id += ":" + query
			if window, err = ParseDuration(query); err != nil {
				return nil, err
			}
		}
		if window <= 0 {
			return nil, errors.New("utilisation needs a window longer than zero, such as utilisation:100ms")
		}
		series := utilisationSeries(trace.Pauses, trace.Extent(), window)
		layer := model.Layer{Name: "utilisation", Tone: model.ToneRunning, Style: model.Area, Series: series}
		chart := model.Chart{Unit: model.UnitShare, Layers: []model.Layer{layer}}
		return []model.Track{{ID: id, Title: "Time in app", Note: window.String() + " window", Shape: chart}}, ctx.Err()
	}
	// Lanes show the same thing in more detail. Past mostPauses, building it would hold up every new snapshot.
	const mostPauses = 200_000
	hasLanes := slices.ContainsFunc(trace.Tracks, func(track model.Track) bool { _, is := track.Shape.(model.Band); return is })
	auto := !hasLanes && trace.Pauses.Len() > 1 && trace.Pauses.Len() <= mostPauses
	return model.TrackSource{ID: "utilisation", Title: "Time in app", Auto: auto, Build: build}
}

// utilisationSeries gives, for the window centred on each instant, the share that lies outside all intervals. That is
// a straight line except where an end of the window crosses an end of an interval, so those samples make it exact.
func utilisationSeries(list *model.Intervals, bounds model.Range, window model.Time) *model.Series {
	series := &model.Series{Linear: true}
	if window = min(window, bounds.Length()); window == 0 {
		return series
	}
	paused := newCover(list, bounds)
	edge := func(e int) model.Time {
		switch {
		case e/2 >= len(paused.starts):
			return 2 * model.Forever
		case e%2 == 0:
			return paused.starts[e/2]
		}
		return paused.at(e / 2).To
	}
	var left, right, leftNext, rightNext int
	for from, last := bounds.From, bounds.To-window; ; from = min(edge(left), edge(right)-window, last) {
		lost := paused.upTo(from+window, &rightNext) - paused.upTo(from, &leftNext)
		series.Append(from+window/2, 1-float64(lost)/float64(window))
		if from == last {
			return series
		}
		for edge(left) <= from {
			left++
		}
		for edge(right) <= from+window {
			right++
		}
	}
}
