// Package scenes turns what the user has asked to see into a scene: traces on one axis, with their tracks, colours and
// clock, and the user's arrangement of them. It knows nothing of pixels.
package scenes

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/compare"
)

// Part is one trace of a scene, and where its axis starts on the scene's.
type Part struct {
	Trace  *model.Trace
	Offset model.Time
}

// Own puts a range of the scene's axis on the trace's. Everything stays everything.
func (p Part) Own(r model.Range) model.Range {
	if r == model.Everything() {
		return r
	}
	return r.Shift(-p.Offset).Clip(model.Everything())
}

// Track is a track of one of a scene's parts. Its Offset includes the part's.
type Track struct {
	model.Track
	Part int
	// UnderTrace says that its Group is only the name of its trace, among several, and no group of its loader's.
	UnderTrace bool
}

// Scene is what the timeline shows: tracks of one or more traces on one axis. It does not change once made.
type Scene struct {
	Parts  []Part
	Tracks []Track
	// Arrangements has one for each part, or none. They are applied as a frame is laid out.
	Arrangements []Arrangement

	Gaps *Gaps // nil if no long stretch is empty
	// Fleet has a standing for each part, if there are enough of them. Compact then gives each part one row, which
	// shows its track with the ID FleetTrack, or else its stops.
	Fleet      compare.Fleet
	Compact    bool
	FleetTrack string

	colours *Colours // nil unless Build made the scene
}

// Extent is the whole axis.
func (s *Scene) Extent() model.Range {
	extent := model.Range{From: model.Forever, To: 1}
	for _, part := range s.Parts {
		own := part.Trace.Extent().Shift(part.Offset)
		extent = model.Range{From: min(extent.From, own.From), To: max(extent.To, own.To)}
	}
	extent.From = min(extent.From, extent.To-1)
	return extent
}

// Alone returns the scene of one part, on its own axis and in the same colours.
func (s *Scene) Alone(part int) *Scene {
	alone := &Scene{Parts: []Part{{Trace: s.Parts[part].Trace}}, colours: s.Colours()}
	alone.Gaps = FindGaps(alone.Parts)
	alone.Arrangements = []Arrangement{s.Arrangement(part)}
	for _, track := range s.Tracks {
		if track.Part == part {
			track.Part, track.Offset = 0, track.Offset-s.Parts[part].Offset
			alone.Tracks = append(alone.Tracks, track)
		}
	}
	return alone
}

// WithTracks returns a scene of one part with some more of its tracks. Those that it had keep their colours.
func (s *Scene) WithTracks(tracks []model.Track) *Scene {
	wider := *s
	wider.Tracks, wider.colours = slices.Clone(s.Tracks), s.Colours().Clone()
	for _, track := range tracks {
		wider.colours.claimTrack(track, s.Parts[0].Trace)
		at := slices.IndexFunc(wider.Tracks, func(other Track) bool { return other.ID == track.ID })
		if at < 0 {
			wider.Tracks = append(wider.Tracks, Track{Track: track})
		} else {
			wider.Tracks[at].Optional = track.Optional
		}
	}
	return &wider
}

// EndOf is where a track's trace ends, in the track's own time.
func (s *Scene) EndOf(track Track) model.Time {
	part := s.Parts[track.Part]
	return part.Offset + part.Trace.Duration - track.Offset
}

// Alignment says how several traces are put on one axis. The zero value is AlignAuto.
type Alignment string

// The alignments.
const (
	AlignAuto  Alignment = "auto" // by wall clock if the traces overlap on it, else by start
	AlignWall  Alignment = "wall"
	AlignStart Alignment = "start"
)

// Align places traces on one axis that starts at zero, each moved on by its offset.
func Align(traces []*model.Trace, alignment Alignment, offsets []model.Time) ([]Part, error) {
	parts := make([]Part, len(traces))
	for i, trace := range traces {
		parts[i].Trace = trace
	}
	var err error
	switch alignment {
	case "", AlignAuto, AlignWall:
		err = alignByWall(parts, alignment != AlignWall)
	case AlignStart:
	default:
		err = fmt.Errorf("unknown alignment %q: use auto, wall or start", alignment)
	}
	first := model.Forever
	for i := range parts {
		if i < len(offsets) {
			parts[i].Offset += offsets[i]
		}
		first = min(first, parts[i].Offset)
	}
	for i := range parts {
		parts[i].Offset -= first
	}
	return parts, err
}

func alignByWall(parts []Part, onlyIfOverlapping bool) error {
	if len(parts) < 2 {
		return nil
	}
	origin, _ := parts[0].Trace.WallAt(0)
	offsets := make([]model.Time, len(parts))
	latestStart, earliestEnd := -model.Forever, model.Forever
	for i, part := range parts {
		wall, known := part.Trace.WallAt(0)
		offsets[i] = model.Time(wall.Sub(origin))
		switch usable := known && offsets[i] > -model.Forever/2 && offsets[i] < model.Forever/2; {
		case !usable && onlyIfOverlapping:
			return nil
		case !usable:
			return fmt.Errorf("%s has no wall clock to align by", part.Trace.Name)
		}
		latestStart = max(latestStart, offsets[i])
		earliestEnd = min(earliestEnd, offsets[i]+part.Trace.Duration)
	}
	if !onlyIfOverlapping || latestStart <= earliestEnd {
		for i := range parts {
			parts[i].Offset = offsets[i]
		}
	}
	return nil
}

// Picks is the user's choice of one trace's tracks, by ID.
type Picks struct {
	Only   []string // if set, these in this order, in place of the trace's usual tracks
	Shown  []string // besides those: hidden, pinned and derived tracks
	Hidden []string
	// Quick leaves out what takes time to build, for a first picture.
	Quick bool
}

// add appends the tracks of a part. Among several parts, each has groups of its own.
func (s *Scene) add(index int, tracks []model.Track) {
	part := s.Parts[index]
	for _, track := range tracks {
		track.Offset += part.Offset
		underTrace := len(s.Parts) > 1 && track.Group == ""
		if underTrace {
			track.Group = part.Trace.Name
		} else if len(s.Parts) > 1 {
			track.Group = part.Trace.Name + " · " + track.Group
		}
		s.Tracks = append(s.Tracks, Track{track, index, underTrace})
	}
}

// pick only adds tracks unasked to a trace that is alone: several traces must fit on one screen.
func pick(ctx context.Context, trace *model.Trace, picks Picks, alone bool) ([]model.Track, []failure) {
	var tracks []model.Track
	wanted := slices.Clone(picks.Only)
	if len(picks.Only) == 0 {
		for _, track := range trace.Tracks {
			if !track.Hidden || slices.Contains(picks.Shown, track.ID) {
				tracks = append(tracks, track)
			}
		}
		for _, source := range trace.TrackSources {
			if source.Auto && alone && !slices.Contains(picks.Hidden, source.ID) {
				wanted = append(wanted, source.ID)
			}
		}
	}
	var failures []failure
	if !picks.Quick {
		below := map[string]string{} // by TrackSource.After: the track last put there
		wanted = append(wanted, picks.Shown...)
		built, errs := buildAll(ctx, trace, wanted)
		for i, id := range wanted {
			if errs[i] != nil {
				failures = append(failures, failure{track: id, err: errs[i]})
			}
			after := anchorOf(trace, id)
			for _, track := range built[i] {
				tracks = insert(tracks, track, cmp.Or(below[after], after), len(picks.Only) == 0)
				if after != "" {
					below[after] = track.ID
				}
			}
		}
	}
	hidden := func(track model.Track) bool { return slices.Contains(picks.Hidden, track.ID) }
	return slices.DeleteFunc(tracks, hidden), failures
}

// buildAll builds the tracks of two IDs at a time, since one seldom keeps every core busy.
func buildAll(ctx context.Context, trace *model.Trace, ids []string) ([][]model.Track, []error) {
	built, errs := make([][]model.Track, len(ids)), make([]error, len(ids))
	var builders errgroup.Group
	builders.SetLimit(2)
	for i, id := range ids {
		builders.Go(func() error {
			built[i], errs[i] = analysis.Tracks(ctx, trace, id)
			return nil
		})
	}
	_ = builders.Wait() // each has its own error
	return built, errs
}

// anchorOf gives the ID of the track below which those of a source belong, if there is one.
func anchorOf(trace *model.Trace, id string) string {
	id, _, _ = strings.Cut(id, ":")
	for _, source := range trace.TrackSources {
		if source.ID == id {
			return source.After
		}
	}
	return ""
}

// insert adds a track once. With nearAnchor, that is after its anchor and the others of its group; otherwise it is last.
func insert(tracks []model.Track, track model.Track, anchor string, nearAnchor bool) []model.Track {
	at := len(tracks)
	for i, other := range tracks {
		if other.ID == track.ID {
			tracks[i].Optional = other.Optional && track.Optional // one that is asked for by name always shows
			return tracks
		}
		if nearAnchor && (other.ID == anchor || track.Group != "" && other.Group == track.Group) {
			at = i + 1
		}
	}
	return slices.Insert(tracks, at, track)
}
