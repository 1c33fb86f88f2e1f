package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// pathLanes is as many lanes as fit beside the usual tracks.
const pathLanes = 10

// Leg is a stretch of a path that lies on one thread's lane.
type Leg struct {
	Range
	Track string
}

// Path is a chain of wake-ups, in order of time.
type Path []Leg

// Lanes returns one ID that asks for the lanes on which the path spends most time, or "" if it is empty.
func (p Path) Lanes() string {
	if len(p) == 0 {
		return ""
	}
	times := map[string]Time{p[len(p)-1].Track: Forever} // it ends on the thread that it is about
	for _, leg := range p {
		times[leg.Track] += leg.Length()
	}
	tracks := slices.SortedFunc(maps.Keys(times), func(a, b string) int {
		return cmp.Or(cmp.Compare(times[b], times[a]), cmp.Compare(a, b))
	})
	tracks = tracks[:min(len(tracks), pathLanes)]
	slices.Sort(tracks)
	return ThreadsTrack + ":" + strings.ReplaceAll(strings.Join(tracks, "+"), ThreadsTrack+":", "")
}

// Shift returns a copy that is later by an offset.
func (p Path) Shift(offset Time) Path {
	shifted := slices.Clone(p)
	for i := range shifted {
		shifted[i].Range = shifted[i].Shift(offset)
	}
	return shifted
}
