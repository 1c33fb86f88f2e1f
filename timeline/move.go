package timeline

import (
	"slices"

	"fermata/timeline/scenes"
)

// Drop is a place to which a track or a group can move.
type Drop struct {
	Y           int // where that is in the frame
	Arrangement scenes.Arrangement
}

// block is the rows from first up to end, which move as one.
type block struct{ first, end int }

// underHeading reports whether a row is in a group that its loader made.
func (r *row) underHeading() bool { return r.Group != "" && !r.UnderTrace && !r.folded }

// peers returns the blocks among which a handle moves, and which of them it holds. A track stays in its group and its
// trace, a pinned one among those that are pinned, and no group is split.
func (f *Frame) peers(h Handle) (blocks []block, own int) {
	at := f.indexOf(h.Track.Part, h.Track.ID)
	if at < 0 {
		return nil, 0
	}
	held := &f.rows[at]
	inside := held.underHeading() && h.Control != MoveGroup
	for i := range f.rows {
		r := &f.rows[i]
		if r.compact || held.compact {
			continue
		}
		if r.Part != held.Part || r.pinned != held.pinned || inside && !slices.Contains(held.group, r.ID) {
			continue
		}
		if !inside && r.underHeading() && !r.opens {
			blocks[len(blocks)-1].end++
		} else {
			blocks = append(blocks, block{i, i + 1})
		}
		if i == at {
			own = len(blocks) - 1
		}
	}
	return blocks, own
}

// idsOf lists a block's tracks. With whole set, those of its group that have no row are among them.
func (f *Frame) idsOf(b block, whole bool) []string {
	r := &f.rows[b.first]
	if r.folded || whole && r.underHeading() {
		return r.group
	}
	return []string{r.ID}
}

// dropOn moves a handle's block past another, and all between them.
func (f *Frame) dropOn(h Handle, blocks []block, own, target int) Drop {
	whole := h.Control == MoveGroup || !f.rows[blocks[own].first].underHeading()
	ids, others := f.idsOf(blocks[own], whole), f.idsOf(blocks[target], whole)
	if target > own {
		y := f.rows[blocks[target].end-1].area.Max.Y
		return Drop{y, f.Scene.Moved(h.Track.Part, ids, others[len(others)-1], true)}
	}
	return Drop{f.rows[blocks[target].first].top, f.Scene.Moved(h.Track.Part, ids, others[0], false)}
}

// DropAt returns where a handle lands if it is let go at a height. It fails if that is where it is.
func (f *Frame) DropAt(h Handle, y int) (Drop, bool) {
	blocks, own := f.peers(h)
	target := own
	for i, b := range blocks {
		middle := (f.rows[b.first].top + f.rows[b.end-1].area.Max.Y) / 2
		if i < target && y < middle || i > own && y > middle {
			target = i
		}
	}
	if target == own {
		return Drop{}, false
	}
	return f.dropOn(h, blocks, own, target), true
}

// Step returns the place one up, at -1, or one down, at 1. From the end of its group, a track takes the group along.
func (f *Frame) Step(h Handle, direction int) (Drop, bool) {
	for _, control := range []Control{MoveTrack, MoveGroup} {
		h.Control = control
		blocks, own := f.peers(h)
		if target := own + direction; len(blocks) > 0 && target >= 0 && target < len(blocks) {
			return f.dropOn(h, blocks, own, target), true
		}
	}
	return Drop{}, false
}
