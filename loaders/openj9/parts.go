package openj9

import (
	"cmp"
	"io"
	"math"
	"slices"

	"fermata/loaders/decode"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// part is what the two ends of a file say of it.
type part struct {
	index           int
	size            int64
	starts          bool // it has the start of a JVM
	first, last     model.Time
	firstID, lastID int64
}

func readPart(index int, file *io.SectionReader) (part, error) {
	p := part{index: index, size: file.Size(), first: math.MaxInt64, firstID: absent, lastID: absent}
	var s scanner
	read := func(offset int64) error {
		data, err := scan.ReadAt(file, nil, offset, min(pieceSize, p.size-offset))
		s.scan(data, offset)
		s.tags = slices.DeleteFunc(s.tags, func(t tag) bool { return t.stamp == 0 && t.element != initialized })
		return err
	}
	// The program's own output may come before the first tag and after the last.
	for offset := int64(0); offset < p.size && len(s.tags) == 0; offset += pieceSize {
		if err := read(offset); err != nil {
			return p, err
		}
	}
	for _, t := range s.tags {
		p.starts = p.starts || t.element == initialized && t.id <= 1
		if t.stamp != 0 {
			p.first, p.firstID = t.stamp, t.id
		}
		if t.element != initialized { // a header may be a copy of the first file's
			break
		}
	}
	for end := p.size; end > 0 && p.last == 0; end -= pieceSize {
		if err := read(max(end-pieceSize, 0)); err != nil {
			return p, err
		}
		if n := len(s.tags); n > 0 {
			p.last, p.lastID = s.tags[n-1].stamp, s.tags[n-1].id
		}
	}
	return p, nil
}

// inOrder goes by stamps alone, since the numbers of files wrap, and a restart takes any that is free.
func inOrder(files []*io.SectionReader) ([]part, error) {
	parts := make([]part, len(files))
	for i, file := range files {
		var err error
		parts[i], err = readPart(i, file)
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(parts, func(a, b part) int {
		return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(a.firstID, b.firstID), cmp.Compare(a.last, b.last))
	})
	return parts, nil
}

// join leaves gaps and copies to the decoder, which tells them by the ids.
func join(files []*io.SectionReader) ([]decode.Share, error) {
	parts, err := inOrder(files)
	var shares []decode.Share
	for _, p := range parts {
		shares = append(shares, decode.Share{Part: p.index, Size: p.size})
	}
	return shares, err
}

// separate joins the files of a rotated set, those that carry on from each other, and the restarts of a service.
func separate(logs []decode.Log) ([][]int, error) {
	files := make([]*io.SectionReader, len(logs))
	for i, log := range logs {
		files[i] = log.SectionReader
	}
	parts, err := inOrder(files)
	var groups [][]int
	var latest []part // of each group
	for _, p := range parts {
		log := logs[p.index]
		group := -1
		for _, belongs := range []func(part) bool{
			p.continues,
			func(earlier part) bool { return logs[earlier.index].Set == log.Set },
			func(earlier part) bool { return logs[earlier.index].Series == log.Series && earlier.last <= p.first },
		} {
			if group < 0 {
				group = slices.IndexFunc(latest, belongs)
			}
		}
		if group < 0 {
			group = len(groups)
			groups, latest = append(groups, nil), append(latest, p)
		}
		groups[group], latest[group] = append(groups[group], p.index), p
	}
	return groups, err
}

func (p part) continues(earlier part) bool {
	step := p.firstID - earlier.lastID
	return !p.starts && earlier.lastID > 1 && step >= 1 && step <= 2 && earlier.last <= p.first
}

// holdsEnds never finds an exit, since a JVM closes a file alike when it moves on to the next.
func holdsEnds(log *io.SectionReader) (start, exit bool) {
	p, err := readPart(0, log)
	return err == nil && p.starts, false
}
