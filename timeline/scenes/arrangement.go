package scenes

import (
	"cmp"
	"maps"
	"slices"

	"fermata/timeline/paint"
)

// Scale is how a pause chart turns lengths into heights. The zero value leaves the choice to the lengths.
type Scale string

// The scales.
const (
	LinearScale Scale = "linear"
	LogScale    Scale = "log"
)

// Arrangement is how the user has laid out one trace's tracks, by their IDs. It is stored, so a change of its shape
// is a change of the stored format. Its methods return changed copies, since a frame may still be reading the old one.
type Arrangement struct {
	Order    []string           `json:"order,omitempty"`  // a track that is missing follows the one it usually does
	Pinned   []string           `json:"pinned,omitempty"` // they stay at the top while the others scroll
	Folded   []string           `json:"folded,omitempty"` // a group is folded if any of its tracks is here
	Enlarged []string           `json:"enlarged,omitempty"`
	Heights  map[string]float64 `json:"heights,omitempty"` // in layout units
	Scale    Scale              `json:"scale,omitempty"`   // of the pause charts
	// Muted holds the names of the hidden entries of each legend.
	Muted map[string][]string `json:"muted,omitempty"`
	// Open shows the tracks of a trace in a fleet. It is not stored, so that a fleet always starts compact.
	Open bool `json:"-"`
}

// The limits of a height that the user sets, in layout units.
const (
	lowestTrack  = 12
	tallestTrack = 1200
)

// switched returns a copy of a set with some members in it, or out of it.
func switched(set []string, on bool, members ...string) []string {
	set = slices.DeleteFunc(slices.Clone(set), func(member string) bool { return slices.Contains(members, member) })
	if on {
		return append(set, members...)
	}
	return set
}

// TogglePin pins a track to the top, or puts it back in its place.
func (a Arrangement) TogglePin(id string) Arrangement {
	a.Pinned = switched(a.Pinned, !slices.Contains(a.Pinned, id), id)
	return a
}

// ToggleFold folds the group of the given tracks, or opens it.
func (a Arrangement) ToggleFold(group []string) Arrangement {
	a.Folded = switched(a.Folded, !a.Folds(group), group...)
	return a
}

// Folds reports whether the group of the given tracks is folded.
func (a Arrangement) Folds(group []string) bool {
	return slices.ContainsFunc(a.Folded, func(id string) bool { return slices.Contains(group, id) })
}

// ToggleFullHeight gives a track all the height that it can use, even if the others must scroll, or takes that back.
func (a Arrangement) ToggleFullHeight(id string) Arrangement {
	on := !slices.Contains(a.Enlarged, id)
	a = a.WithUsualHeight(id)
	a.Enlarged = switched(a.Enlarged, on, id)
	return a
}

// WithUsualHeight leaves a track's height to the layout.
func (a Arrangement) WithUsualHeight(id string) Arrangement {
	a.Enlarged = switched(a.Enlarged, false, id)
	a.Heights = maps.Collect(maps.All(a.Heights))
	delete(a.Heights, id)
	return a
}

// WithHeight sets the height of a track's plot.
func (a Arrangement) WithHeight(id string, height float64) Arrangement {
	a = a.WithUsualHeight(id)
	a.Heights[id] = ConfineHeight(height)
	return a
}

// ConfineHeight keeps a height within its limits.
func ConfineHeight(height float64) float64 { return min(max(height, lowestTrack), tallestTrack) }

// ToggleEntry hides an entry of a legend, or shows it again.
func (a Arrangement) ToggleEntry(legend Legend, name string) Arrangement {
	muted := a.Muted[legend.ID]
	return a.withMuted(legend, switched(muted, !slices.Contains(muted, name), name))
}

// Isolate hides every other entry of a legend. If that is so already, it shows them all.
func (a Arrangement) Isolate(legend Legend, name string) Arrangement {
	others := switched(legend.Names(), false, name)
	muted := a.Muted[legend.ID]
	if !slices.Contains(muted, name) && len(switched(others, false, muted...)) == 0 {
		return a.ShowAll(legend)
	}
	return a.withMuted(legend, others)
}

// ShowAll shows every entry of a legend.
func (a Arrangement) ShowAll(legend Legend) Arrangement { return a.withMuted(legend, nil) }

func (a Arrangement) withMuted(legend Legend, names []string) Arrangement {
	a.Muted = maps.Collect(maps.All(a.Muted))
	a.Muted[legend.ID] = names
	if len(names) == 0 {
		delete(a.Muted, legend.ID)
	}
	return a
}

// Arrangement returns that of one part.
func (s *Scene) Arrangement(part int) Arrangement {
	if part < len(s.Arrangements) {
		return s.Arrangements[part]
	}
	return Arrangement{}
}

// Arranged returns the scene with other arrangements, one for each part. It builds nothing.
func (s *Scene) Arranged(arrangements []Arrangement) *Scene {
	arranged := *s
	arranged.Arrangements = arrangements
	return &arranged
}

// InOrder returns the tracks as the user has ordered them. Each part's stay together.
func (s *Scene) InOrder() []Track {
	if !slices.ContainsFunc(s.Arrangements, func(a Arrangement) bool { return len(a.Order) > 0 }) {
		return s.Tracks
	}
	type ranked struct {
		*Track
		rank int
	}
	ranks := make([]map[string]int, len(s.Parts)) // from 1
	for part := range ranks {
		order := s.Arrangement(part).Order
		ranks[part] = make(map[string]int, len(order))
		for i, id := range order {
			ranks[part][id] = i + 1
		}
	}
	list := make([]ranked, len(s.Tracks))
	for i := range s.Tracks {
		track := &s.Tracks[i]
		list[i] = ranked{track, ranks[track.Part][track.ID]}
		if list[i].rank == 0 && i > 0 && list[i-1].Part == track.Part {
			list[i].rank = list[i-1].rank
		}
	}
	slices.SortStableFunc(list, func(a, b ranked) int { return cmp.Or(a.Part-b.Part, a.rank-b.rank) })
	tracks := make([]Track, len(list))
	for i := range list {
		tracks[i] = *list[i].Track
	}
	return tracks
}

// Moved returns a part's arrangement with some tracks put just before another, or just after it.
func (s *Scene) Moved(part int, ids []string, beside string, after bool) Arrangement {
	var order []string
	for _, track := range s.InOrder() {
		if track.Part == part && !slices.Contains(ids, track.ID) {
			order = append(order, track.ID)
		}
	}
	a := s.Arrangement(part)
	at := slices.Index(order, beside)
	if at < 0 {
		return a
	}
	if after {
		at++
	}
	a.Order = slices.Insert(order, at, ids...)
	return a
}

// Legend names a track's legend and its entries.
type Legend struct {
	ID   string
	Keys []paint.Key
}

// Names lists the entries.
func (l Legend) Names() []string {
	names := make([]string, len(l.Keys))
	for i, key := range l.Keys {
		names[i] = key.Name
	}
	return names
}
