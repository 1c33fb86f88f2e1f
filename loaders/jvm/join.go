package jvm

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"time"

	"fermata/loaders/decode"
	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// join orders the parts of a rotated log by their dates, or else by which carries on from which. Names and times of
// files say nothing, since numbers wrap and a restart leaves stale files. Long overlaps are left to precheck.
func join(files []*io.SectionReader) ([]decode.Share, error) {
	var parts, blank []*part
	dated := true
	for i, file := range files {
		p, err := readPart(i, file)
		switch {
		case err != nil:
			return nil, err
		case p.first.Has == 0 && p.highestID == hotspot.NoID:
			blank = append(blank, p)
		default:
			parts = append(parts, p)
			dated = dated && p.first.Has&scan.HasDate != 0
		}
	}
	slices.SortStableFunc(parts, func(a, b *part) int {
		// Detailed logs write whole files within one millisecond, or one pause.
		byWall := dated || a.first.Has&b.first.Has&scan.HasUptime == 0
		return cmp.Or(compareStamps(a.first, b.first, byWall), compareStamps(a.last, b.last, byWall),
			cmp.Compare(a.highestID, b.highestID), cmp.Compare(a.lowestID, b.lowestID))
	})
	parts = withoutCopies(parts)
	if !dated {
		parts = chain(parts)
	}
	for i := 1; i < len(parts); i++ {
		parts[i].Seam = parts[i].seamWith(parts[i-1])
	}
	parts = append(parts, blank...)
	var shares []decode.Share
	for i, p := range parts {
		if i+1 < len(parts) {
			p.stopAt(parts[i+1])
		}
		shares = append(shares, p.Share)
	}
	return shares, nil
}

// withoutCopies leaves out each part that lies wholly within its neighbour. If it holds the JVM's start, the decoder
// would take it for another run.
func withoutCopies(sorted []*part) (kept []*part) {
	for _, p := range sorted {
		n := len(kept)
		switch {
		case n > 0 && kept[n-1].liesWithin(p):
			kept[n-1] = p
		case n == 0 || !p.liesWithin(kept[n-1]):
			kept = append(kept, p)
		}
	}
	return kept
}

func (p *part) liesWithin(other *part) bool {
	return p.Size <= other.Size && compareStamps(p.first, other.first, true) >= 0 &&
		compareStamps(p.last, other.last, true) <= 0 && p.highestID <= other.highestID && p.repeats(other)
}

// stopAt ends p where the next part begins, if that repeats its last bytes. Package precheck goes by whole lines with
// stamps or ids, and a short overlap may hold none.
func (p *part) stopAt(next *part) {
	shared := p.sharedWith(next)
	switch {
	case shared > 0:
		p.Size -= shared
		next.Seam = decode.SeamExact
	case p.endsCut && !next.beginsWhole && next.Seam != decode.SeamBroken && !next.repeats(p):
		// A few bytes match by chance, so there is no telling how the two halves of the line fit.
		next.Seam = decode.SeamCut
	}
}

// sharedWith returns how many of p's last bytes another part begins with. A part that cannot be read fails, with its
// error, when it is loaded.
func (p *part) sharedWith(next *part) int64 {
	const fewest, most = 12, 64 << 10
	size := max(min(p.Size-1, next.Size, most), 0)
	tail, tailErr := scan.ReadAt(p.file, nil, p.Size-size, size)
	head, headErr := scan.ReadAt(next.file, nil, 0, size)
	if tailErr != nil || headErr != nil {
		return 0
	}
	for ; len(tail) >= fewest; tail = tail[1:] {
		if bytes.HasPrefix(head, tail) {
			return int64(len(tail))
		}
	}
	return 0
}

// seamWith says whether anything can be missing between the part before p and p, of which the builder would not tell.
func (p *part) seamWith(earlier *part) decode.Seam {
	const layout, slowest = time.DateTime, 10 * time.Second
	saved, savedErr := time.Parse(layout, earlier.noted)
	created, createdErr := time.Parse(layout, p.created)
	wasRotated := savedErr == nil && createdErr == nil && earlier.noted != earlier.created
	ids := p.firstID - earlier.highestID
	switch {
	case p.starts, earlier.exits, p.first.Uptime < earlier.last.Uptime-10*hotspot.Rounding:
		return decode.SeamSound // another run
	case wasRotated && created.Sub(saved) > slowest:
		return decode.SeamBroken
	case p.first.Uptime-earlier.last.Uptime <= hotspot.Rounding && p.first.Has&scan.HasUptime != 0:
		return decode.SeamSound
	case p.firstID == hotspot.NoID, earlier.highestID == hotspot.NoID, ids > 1 && ids <= maxIDStep:
		return decode.SeamUnknown
	}
	return decode.SeamSound
}

// holdsEnds reports whether a log holds the start and the exit of a JVM.
func holdsEnds(log *io.SectionReader) (start, exit bool) {
	p, err := readPart(0, log)
	if err != nil {
		return false, false
	}
	return p.starts || p.lowestID == 0, p.exits
}

func compareStamps(a, b scan.Stamp, byWall bool) int {
	if byWall && a.Has&b.Has&scan.HasWall != 0 {
		return cmp.Compare(a.Wall, b.Wall)
	}
	return cmp.Compare(a.Uptime, b.Uptime)
}

// chain groups parts, sorted by uptime, into runs. Without dates the order of runs is unknown, except that one whose
// start has been rotated away is likely to be the older.
func chain(parts []*part) []*part {
	markShort(parts)
	var chains [][]*part
	for _, p := range parts {
		best, bestGap := -1, model.Forever
		for i, chain := range chains {
			if gap, follows := p.follows(chain[len(chain)-1]); follows && gap < bestGap {
				best, bestGap = i, gap
			}
		}
		if best < 0 {
			chains = append(chains, []*part{p})
		} else {
			p.exits = p.exits || chains[best][len(chains[best])-1].exits
			chains[best] = append(chains[best], p)
		}
	}
	slices.SortStableFunc(chains, func(a, b []*part) int {
		switch {
		case a[0].starts == b[0].starts:
			return cmp.Compare(a[0].Part, b[0].Part)
		case b[0].starts:
			return -1
		}
		return 1
	})
	return slices.Concat(chains...)
}

// markShort finds the parts that were a JVM's last, going by the size that the others share.
func markShort(parts []*part) {
	var full, peers int64
	for _, p := range parts {
		full = max(full, p.Size)
	}
	for _, p := range parts {
		if p.Size >= full-full/20 {
			peers++
		}
	}
	for _, p := range parts {
		p.short = peers >= 2 && p.Size < full-full/5
	}
}

// follows reports whether p can carry on from an earlier part, and how badly it fits.
func (p *part) follows(earlier *part) (misfit model.Time, can bool) {
	gap, ids := p.first.Uptime-earlier.last.Uptime, int32(0)
	if p.firstID != hotspot.NoID && earlier.lastID != hotspot.NoID {
		ids = p.firstID - earlier.lastID
	}
	switch {
	case p.starts, earlier.exits && p.signature != nil, p.created != "" && p.created < earlier.noted:
		return 0, false
	case gap < -10*hotspot.Rounding || ids < -maxIDStep:
		return 0, p.repeats(earlier) || earlier.sharedWith(p) > 0
	case ids > maxIDStep:
		return model.Forever/2 + gap, !earlier.short // else the parts between them are missing
	}
	return max(gap, -gap), true
}
