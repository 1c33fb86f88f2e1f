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
	const id = "utilisation"
	title := "Time in app"
	if HasHoles(trace) {
		title += ", at most"
	}
	zoomed := func(view model.Range) []model.Layer {
		window := DefaultWindow(view.Length())
		return utilisationLayers(utilisationInView(trace.Stops, trace.Extent(), view, window))
	}
	build := func(ctx context.Context, query string) ([]model.Track, error) {
		if query == "" {
			chart := model.Chart{Unit: model.UnitShare, Layers: zoomed(trace.Extent()), Zoomed: zoomed}
			return []model.Track{{ID: id, Title: title, Note: "follows the zoom", Shape: chart}}, nil
		}
		window, err := model.ParseDuration(query)
		if err != nil {
			return nil, err
		}
		if window <= 0 {
			return nil, errors.New("utilisation needs a window longer than zero, such as utilisation:100ms")
		}
		series := utilisationSeries(trace.Stops, trace.Extent(), window)
		chart := model.Chart{Unit: model.UnitShare, Layers: utilisationLayers(series)}
		return []model.Track{{ID: id + ":" + query, Title: title, Note: window.String() + " window", Shape: chart}}, ctx.Err()
	}
	// Lanes show the same thing in more detail.
	hasLanes := slices.ContainsFunc(trace.Tracks, func(track model.Track) bool { _, is := track.Shape.(model.Band); return is })
	return model.TrackSource{ID: id, Title: title, Auto: !hasLanes && trace.Stops.Len() > 1, Build: build}
}

func utilisationLayers(series *model.Series) []model.Layer {
	return []model.Layer{{Name: "utilisation", Tone: model.ToneRunning, Style: model.Area, Series: series}}
}

// utilisationInView slides a window through a view in tenths of its length, at a cost that does not grow with the
// number of stops. The steps lie on a fixed grid, so that the curve holds still while the view is panned.
func utilisationInView(stops *model.Stops, bounds, view model.Range, window model.Time) *model.Series {
	const stepsInWindow, batch = 10, 256
	series := &model.Series{Linear: true}
	step := max(window/stepsInWindow, 1)
	reach := stepsInWindow / 2 * step
	first := view.From - view.From%step - reach
	lost := make([]model.Time, (view.To+reach-first+step-1)/step+1) // before each step
	onAllCores((len(lost)+batch-1)/batch, func(job int) {
		for i := job * batch; i < min((job+1)*batch, len(lost)); i++ {
			lost[i] = stops.LostBefore(first + model.Time(i)*step)
		}
	})
	for i := range len(lost) - stepsInWindow {
		from := first + model.Time(i)*step
		recorded := model.Range{From: from, To: from + 2*reach}.Clip(bounds)
		if centre := from + reach; centre > bounds.From-step && centre < bounds.To+step && recorded.Length() > 0 {
			share := float64(lost[i+stepsInWindow]-lost[i]) / float64(recorded.Length())
			series.Append(min(max(centre, bounds.From), bounds.To), max(1-share, 0))
		}
	}
	return series
}

// utilisationSeries gives, for the window centred on each instant, the share that lies outside all stops. That is
// a straight line except where an end of the window crosses an end of a stop, so those samples make it exact.
func utilisationSeries(stops *model.Stops, bounds model.Range, window model.Time) *model.Series {
	series := &model.Series{Linear: true}
	window = min(window, bounds.Length())
	if window == 0 {
		return series
	}
	paused := newCover(&stops.List, bounds)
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
		lost += stops.Pacing(model.Range{From: from, To: from + window})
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
