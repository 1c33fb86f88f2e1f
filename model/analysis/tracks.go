// Package analysis computes what can be said of any trace, whatever its format: statistics of pauses and spans,
// utilisation, derived streams, findings and comparisons.
package analysis

import (
	"context"
	"fmt"
	"strings"

	"fermata/model"
)

// Tracks returns the tracks that an ID asks for: one of the trace's own, or what a source builds from "ID:query".
func Tracks(ctx context.Context, trace *model.Trace, id string) ([]model.Track, error) {
	var known []string
	for _, track := range trace.Tracks {
		if track.ID == id {
			return []model.Track{track}, nil
		}
		known = append(known, track.ID)
	}
	name, query, _ := strings.Cut(id, ":")
	for _, source := range trace.TrackSources {
		if source.ID == name {
			return source.Build(ctx, query)
		}
		known = append(known, source.ID)
	}
	return nil, fmt.Errorf("no track %q: this trace has %s", id, strings.Join(known, ", "))
}
