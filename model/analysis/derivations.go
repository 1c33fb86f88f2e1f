package analysis

import (
	"context"
	"slices"
	"strings"

	"fermata/model"
)

// maxOffered keeps a menu of layers or names short.
const maxOffered = 40

// Derivation is a track that can be made from another.
type Derivation struct{ Title, ID string }

// DerivedID returns the ID of the track that an expression makes.
func DerivedID(expression string) string { return derivePrefix + expression }

// Expression returns what stands for a track in a derived one.
func Expression(trackID string) string {
	if text, derived := strings.CutPrefix(trackID, derivePrefix); derived {
		return text
	}
	if name, isSpans := strings.CutPrefix(trackID, "spans:"); isSpans {
		return "spans:" + quotedIfNeeded(unquoted(name))
	}
	return quotedIfNeeded(trackID)
}

// StreamOf is the Expression for what a track draws. The pause chart draws whole stops.
func StreamOf(trace *model.Trace, trackID string) string {
	if trackID == PausesTrack && StopsDiffer(trace) {
		return "stops"
	}
	return Expression(trackID)
}

// Derivations suggests, at no cost, tracks to derive from one, for its menu. Any other takes DerivedID.
func Derivations(trace *model.Trace, track model.Track) []Derivation {
	var offers []Derivation
	x, window := StreamOf(trace, track.ID), DefaultWindow(trace.Duration)
	fill := strings.NewReplacer("X", x, "W", model.FormatDuration(window))
	offer := func(title, pattern string) {
		offers = append(offers, Derivation{title, derivePrefix + fill.Replace(pattern)})
	}
	timed := !trace.Untimed
	withPauses := timed && trace.Pauses.Len() > 0 && track.ID != "pauses" && strings.Count(x, "snip(") == 2*strings.Count(x, "unsnip(")
	switch shape := track.Shape.(type) {
	case model.Chart:
		if timed {
			offer("Smoothed over "+window.String(), "smooth(X, W)")
			offer("Rate of change", "rate(X)")
			offer("Rate of growth", "smooth(rate(growth(X)), W)")
		}
		offer("Running sum", "sum(X)")
		if withPauses {
			offer("Rate of growth outside pauses", "unsnip(smooth(rate(snip(growth(X), pauses)), W))")
			offer("Rate of its sum outside pauses", "unsnip(smooth(rate(snip(sum(X), pauses)), W))")
			offer("With pauses cut out of time", "snip(X, pauses)")
		}
		for _, layer := range shape.Layers[:min(len(shape.Layers), 6)] {
			if len(shape.Layers) > 1 {
				offers = append(offers, Derivation{"Only " + layer.Name, derivePrefix + x + "/" + quotedIfNeeded(layer.Name)})
			}
		}
	case model.Pauses, model.Bars, model.Band, model.Activity:
		offer("Lengths", "durations(X)")
		offer("Running total of lengths", "sum(durations(X))")
		if pauses, are := shape.(model.Pauses); are && pauses.Intervals.Len() > 1 {
			list := pauses.Intervals
			limit := DefaultWindow(15 * list.LengthAt(list.Longest(0, list.Len())))
			offer("Only those over "+limit.String(), "filter(X, >"+model.FormatDuration(limit)+")")
		}
		if timed {
			offer("Time between them", "complement(X)")
			offer("Share outside them, over "+window.String(), "utilisation(X, W)")
		}
		if withPauses {
			offer("Overlap with pauses", "intersection(X, pauses)")
			offer("Joined with pauses", "union(X, pauses)")
			offer("Lengths without pauses", "unsnip(durations(snip(X, pauses)))")
		}
	}
	return offers
}

// Measurable lists the expressions for a trace's own lists of intervals, the most telling first.
func Measurable(ctx context.Context, trace *model.Trace) ([]string, error) {
	var lists []string
	if trace.Stops.Len() > 0 && StopsDiffer(trace) {
		lists = append(lists, "stops")
	}
	if trace.Pauses.Len() > 0 {
		lists = append(lists, "pauses")
	}
	spans, err := Spans(ctx, trace)
	if spans.Len() > 0 {
		lists = append(lists, "spans")
		if names := firstNames(spans, maxOffered); len(names) > 1 {
			for _, name := range names {
				lists = append(lists, "spans:"+quotedIfNeeded(name))
			}
		}
	}
	for _, id := range otherLists(trace) {
		if len(lists) < 2*maxOffered && !slices.Contains(lists, id) {
			lists = append(lists, id)
		}
	}
	return lists, err
}

// HasIntervals tells, at no cost, whether Measurable may find anything.
func HasIntervals(trace *model.Trace) bool {
	return trace.Stops.Len() > 0 || trace.Spans != nil || len(otherLists(trace)) > 0
}

func otherLists(trace *model.Trace) (ids []string) {
	for _, track := range trace.Tracks {
		if lists := track.Intervals(); len(lists) > 0 && lists[0].Len() > 0 && track.ID != PausesTrack {
			ids = append(ids, Expression(track.ID))
		}
	}
	for _, source := range trace.TrackSources {
		if source.Measurable {
			ids = append(ids, source.ID)
		}
	}
	return ids
}
