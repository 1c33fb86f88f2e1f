package jvm

import (
	"bytes"
	"cmp"
	"io"
	"slices"

	"fermata/model"
)

// part is what the two ends of one file of a rotated set say of its place.
type part struct {
	index           int
	file            *io.SectionReader
	first, last     stamp
	firstID, lastID int32
	starts          bool   // it holds the JVM's start
	signature       []byte // the line of its first pause
}

// join orders the parts of a rotated log by their dates, or else by which carries on from which. Names and times of
// files say nothing, since numbers wrap and a restart leaves stale files. A copy of the front of another is left out.
func join(files []*io.SectionReader) ([]int, error) {
	var parts, blank []*part
	dated := true
	for i, file := range files {
		p, err := readPart(i, file)
		switch {
		case err != nil:
			return nil, err
		case p.first.has == 0 && p.firstID == noID:
			blank = append(blank, p)
		default:
			parts, dated = append(parts, p), dated && p.first.has&hasDate != 0
		}
	}
	slices.SortStableFunc(parts, func(a, b *part) int {
		if dated || a.first.has&b.first.has == hasWall {
			return cmp.Or(cmp.Compare(a.first.wall, b.first.wall), cmp.Compare(a.firstID, b.firstID), cmp.Compare(b.file.Size(), a.file.Size()))
		}
		return cmp.Or(cmp.Compare(a.first.uptime, b.first.uptime), cmp.Compare(a.firstID, b.firstID), cmp.Compare(b.file.Size(), a.file.Size()))
	})
	parts = slices.CompactFunc(parts, func(a, b *part) bool {
		return a.signature != nil && a.first == b.first && bytes.Equal(a.signature, b.signature)
	})
	if !dated {
		parts = chain(parts)
	}
	var order []int
	for _, p := range append(parts, blank...) {
		order = append(order, p.index)
	}
	return order, nil
}

func readPart(index int, file *io.SectionReader) (*part, error) {
	p := &part{index: index, file: file, firstID: noID, lastID: noID}
	var s scanner
	var data []byte
	var err error
	rotated := false
	for offset := int64(0); offset < file.Size() && p.signature == nil; offset += pieceSize {
		if data, err = readAt(file, data, offset, min(pieceSize, file.Size()-offset)); err != nil {
			return nil, err
		}
		s.scan(data, 0)
		for i := 0; i < len(s.tokens) && p.signature == nil; i++ {
			t := &s.tokens[i]
			rotated = rotated || t.kind == tokenRotation
			p.starts = p.starts || t.kind == tokenStart && !rotated
			if p.first.has == 0 && t.kind <= tokenStart {
				p.first = t.stamp
			}
			if p.firstID == noID && t.kind <= tokenEnd {
				p.firstID = t.id
			}
			if t.kind == tokenEnd || t.kind == tokenHead && t.traits&isLegacy != 0 {
				p.signature = bytes.Clone(trimEnd(data[t.offset:][:t.size]))
			}
		}
	}
	offset := max(file.Size()-pieceSize, 0)
	if data, err = readAt(file, data, offset, file.Size()-offset); err != nil {
		return nil, err
	}
	s.scan(data, 0)
	for i := range s.tokens {
		if t := &s.tokens[i]; t.kind <= tokenStart {
			if t.stamp.has != 0 {
				p.last = t.stamp
			}
			if t.kind <= tokenEnd && t.id != noID {
				p.lastID = t.id
			}
		}
	}
	return p, nil
}

// chain groups parts, sorted by uptime, into runs. Without dates the order of runs is unknown, except that one whose
// start has been rotated away is likely to be the older.
func chain(parts []*part) []*part {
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
			chains[best] = append(chains[best], p)
		}
	}
	slices.SortStableFunc(chains, func(a, b []*part) int {
		switch {
		case a[0].starts == b[0].starts:
			return cmp.Compare(a[0].index, b[0].index)
		case b[0].starts:
			return -1
		}
		return 1
	})
	return slices.Concat(chains...)
}

// follows reports whether p can carry on from an earlier part, and how badly it fits.
func (p *part) follows(earlier *part) (misfit model.Time, can bool) {
	gap, ids := p.first.uptime-earlier.last.uptime, p.firstID-earlier.lastID
	switch {
	case p.starts:
		return 0, false
	case gap < -10*rounding || ids < -maxSkippedIDs:
		return 0, p.signature != nil && holds(earlier.file, p.signature)
	case ids > maxSkippedIDs:
		return model.Forever/2 + gap, true
	}
	return max(gap, -gap), true
}

// holds reports whether a file has a line. One that cannot be read fails again, with its error, when it is loaded.
func holds(file *io.SectionReader, line []byte) bool {
	buffer := make([]byte, pieceSize+len(line))
	for offset := int64(0); offset < file.Size(); offset += pieceSize {
		if n, _ := file.ReadAt(buffer, offset); bytes.Contains(buffer[:n], line) {
			return true
		}
	}
	return false
}
