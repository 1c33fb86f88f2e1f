package scenes

import (
	"cmp"
	"context"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/compare"
)

// assess gives the standings of the inputs. One that is still being read is not judged, nor are others held against it.
func (s Spec) assess(ctx context.Context) compare.Fleet {
	var sides []compare.Side
	var due []*Input
	for i := range s.Inputs {
		if input := &s.Inputs[i]; input.standing == nil && !input.Quick {
			sides = append(sides, compare.Side{Trace: input.shaped, Range: model.Everything()})
			due = append(due, input)
		}
	}
	fresh, cancelled := compare.AssessAll(ctx, sides, s.Thresholds)
	if cancelled == nil {
		for i, input := range due {
			fresh[i].Odd = ""
			input.standing = &fresh[i]
		}
	}
	standings := make([]compare.Standing, len(s.Inputs))
	for i, input := range s.Inputs {
		standings[i] = compare.Standing{Name: input.shaped.Name, Doubtful: true, Silence: "It is still being read."}
		if input.standing != nil {
			standings[i] = *input.standing
		}
	}
	return compare.NewFleet(standings)
}

// CanLead reports whether a track can be the one that a fleet's rows show.
func CanLead(track model.Track) bool {
	switch track.Shape.(type) {
	case model.Pauses, model.Chart, model.Activity:
		return true
	}
	return false
}

// LeadingTrack is the ID of the track that the compact rows show.
func (s *Scene) LeadingTrack() string { return cmp.Or(s.FleetTrack, analysis.PausesTrack) }

// IsShut reports whether a trace shows only its compact row, and the tracks that are pinned.
func (s *Scene) IsShut(part int) bool { return s.Compact && !s.Arrangement(part).Open }
