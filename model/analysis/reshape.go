package analysis

import (
	"context"
	"slices"
	"strings"

	"fermata/model"
)

// Reshaping makes an enriched copy of a trace that is read in a way that the user asked for.
type Reshaping func(context.Context, *model.Trace) (*model.Trace, error)

// Reshapings lists the steps that make spans from pairs of event types, and then pauses from the spans of some names.
// A step that does not fit a trace fails, and the rest can still be taken.
func Reshapings(pairs [][2]string, pauses []string) (steps []Reshaping) {
	for _, pair := range pairs {
		steps = append(steps, func(ctx context.Context, trace *model.Trace) (*model.Trace, error) {
			return WithPair(ctx, trace, pair[0], pair[1])
		})
	}
	if len(pauses) > 0 {
		steps = append(steps, func(ctx context.Context, trace *model.Trace) (*model.Trace, error) {
			return WithPauses(ctx, trace, pauses)
		})
	}
	return steps
}

// WithPauses returns an enriched copy of a trace in which the spans of the given names, and nothing else, are the
// pauses.
func WithPauses(ctx context.Context, trace *model.Trace, names []string) (*model.Trace, error) {
	pauses, err := SpansNamed(ctx, trace, names...)
	if err != nil {
		return nil, err
	}
	changed := *trace
	changed.Pauses, changed.DescribePause = pauses, nil
	changed.Stops, changed.DescribeStop = nil, nil
	track := model.Track{ID: "pauses", Title: "Pauses", Note: strings.Join(names, ", "), Shape: model.Pauses{Intervals: pauses}}
	changed.Tracks = slices.Clone(trace.Tracks)
	if at := slices.IndexFunc(trace.Tracks, func(t model.Track) bool { return t.ID == track.ID }); at >= 0 {
		changed.Tracks[at] = track
	} else {
		changed.Tracks = slices.Insert(changed.Tracks, 0, track)
	}
	return Enrich(&changed), nil
}
