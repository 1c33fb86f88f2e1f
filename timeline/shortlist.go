package timeline

import (
	"cmp"
	"slices"

	"fermata/model"
	"fermata/timeline/scenes"
)

// shortlisted is how many of a group's lanes show at once, unless more are asked for.
const shortlisted = 5

// candidate is an optional lane, as it is in a view.
type candidate struct {
	*scenes.Track
	weight float64
	works  bool       // it does more than wait
	life   model.Time // in the view
}

// weigh says how much a lane matters in a view. Work counts for most, since a whole pool may wait for one worker.
// A sleep counts for least, but it counts: the sleeper may hold the lock.
func weigh(track *scenes.Track, visible model.Range) candidate {
	const waiting, sleeping = 1e-2, 1e-6
	shape, own := track.Shape.(model.Band), visible.Shift(-track.Offset)
	c := candidate{Track: track, life: shape.Lane.Extent().Clip(own).Length()}
	for state, total := range shape.Lane.Totals(own) {
		switch style := shape.Style.States[state]; {
		case !style.Thin:
			c.weight += float64(total)
			c.works = c.works || total > 0
		case style.Tone != model.ToneMuted:
			c.weight += waiting * float64(total)
		default:
			c.weight += sleeping * float64(total)
		}
	}
	return c
}

// shortlist keeps, of the optional lanes among some tracks, the few that matter most in a view.
func shortlist(tracks []scenes.Track, visible model.Range) []scenes.Track {
	var candidates []candidate
	for i, track := range tracks {
		if track.Optional && isLane(track) {
			candidates = append(candidates, weigh(&tracks[i], visible))
		}
	}
	asked := len(tracks) - len(candidates)
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return c.weight == 0 })
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.weight, a.weight) })
	anyLasts := slices.ContainsFunc(candidates, func(c candidate) bool { return c.life >= visible.Length()/1000 })
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool {
		looksEmpty := anyLasts && c.life < visible.Length()/1000
		// Lanes that are asked for tell a story, such as a path of wake-ups, to which idle ones add nothing.
		return looksEmpty || asked > 1 && !c.works
	})

	// The first of a few families go to the front, since a thread that holds up a pool is seldom busy. One that lives
	// for too little of the view to be seen gets no such help.
	var first, rest []*scenes.Track
	seen := map[string]bool{}
	for _, c := range candidates {
		if seen[c.Family] || len(first) == shortlisted-1 || c.life < visible.Length()/100 {
			rest = append(rest, c.Track)
			continue
		}
		seen[c.Family] = true
		first = append(first, c.Track)
	}
	chosen := append(first, rest...)[:min(len(candidates), max(shortlisted-asked, 0))]
	var kept []scenes.Track
	for i, track := range tracks {
		if !track.Optional || slices.Contains(chosen, &tracks[i]) {
			kept = append(kept, track)
		}
	}
	return kept
}
