package analysis

import (
	"context"
	"strings"

	"fermata/model"
)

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
	tracks, chart := pauseChart(trace.Tracks)
	*chart = model.Track{ID: PausesTrack, Title: "Pauses", Note: strings.Join(names, ", ")} // Enrich gives it its shape
	changed.Tracks = tracks
	return Enrich(&changed), nil
}
