package jvm

import (
	"sort"

	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// Where two outputs go to one stream, a line comes again with other decorators, so package precheck cannot find it by
// its bytes. This file finds such a line by what it says.

// recentLines recognises lines that come again, from a second output or an overlapping copy.
type recentLines struct {
	recent [8]recentLine
	count  int
	latest model.Time
}

type recentLine struct {
	length model.Time
	id     int32
	reach  float32
	word   *scan.Word
	stamp  scan.Stamp
}

// repeats reports whether t repeats a recent token or, among lines that are sure to come in order, lies in the past.
func (e *recentLines) repeats(t *scan.Token, reading model.Time, ordered bool) bool {
	if ordered && reading < e.latest-2*hotspot.Rounding {
		return true
	}
	for i := range min(e.count, len(e.recent)) {
		if old := &e.recent[i]; old.length == t.Length && old.id == t.ID && old.isSameLine(t) {
			return true
		}
	}
	e.recent[e.count%len(e.recent)] = recentLine{t.Length, t.ID, t.Sizes.Before, t.Word, t.Stamp}
	e.count++
	e.latest = max(e.latest, reading)
	return false
}

func (a *recentLine) isSameLine(b *scan.Token) bool {
	shared := a.stamp.Has & b.Stamp.Has
	if a.word != b.Word && (a.word == nil || b.Word == nil || a.word.Text != b.Word.Text) ||
		shared&scan.HasUptime != 0 && a.stamp.Uptime != b.Stamp.Uptime ||
		shared&scan.HasWall != 0 && a.stamp.Wall != b.Stamp.Wall {
		return false
	}
	if b.Kind != scan.TokenSafepoint {
		return a.id != hotspot.NoID || shared != 0
	}
	// Two lengths in nanoseconds do not both repeat by chance. Coarser ones need a stamp as well.
	return a.reach == b.Sizes.Before && (a.word != nil || shared != 0)
}

// original finds the pause of this run that the draft repeats, by id, kind, duration, time and sizes, or returns -1.
func (b *builder) original(c *hotspot.Class) int {
	d := &b.reader.draft
	r := b.run
	count := b.Collections.Len()
	reading, stamped := r.clock.reading(&d.stamp)
	if r.Collections == 0 || d.id > b.state.lastID || !stamped && (d.id == hotspot.NoID || d.id == 0 && b.state.lastID > 1) {
		return -1
	}
	// Two outputs stamp the same line a little apart. A legacy log has one output, and no ids to tell neighbours by.
	slack := 2 * hotspot.Rounding
	if d.legacy {
		slack = 0
	}
	first := count - r.Collections
	near := count - 1
	heap := d.spaces[hotspot.SpaceHeap]
	start := d.start(reading)
	if !d.legacy && b.IdAt(near) == d.id && b.ClassAt(near) == c {
		old := b.Collection(near)
		if old.Length == d.length && (old.Heap.After == heap.After || !hotspot.Known(heap.After)) {
			return near // whichever clocks the two outputs use
		}
	}
	switch {
	case stamped && start > b.state.latestStart+slack:
		return -1
	case stamped:
		near = b.firstLogged(start - 2*hotspot.Rounding)
	case hotspot.Known(heap.After): // ids are nearly in order
		near = first + sort.Search(r.Collections, func(i int) bool { return b.IdAt(first+i) >= d.id-maxSkippedIDs })
	}
	for i := near; i < min(count, near+8*maxSkippedIDs); i++ {
		if b.SpanAt(i).Length() != d.length || b.IdAt(i) != d.id {
			continue
		}
		old, gap := b.Collection(i), b.loggedAt(i)-start
		// G1 gives the sizes of a legacy Full GC twice, rounded differently. Where a copy begins among the details of
		// the latest pause, that has got the sizes of another.
		sameSizes := d.legacy && (c.Full || stamped && d.length > hotspot.Rounding && i == count-1) ||
			!hotspot.Known(heap.After+old.Heap.After) || old.Heap.Before == heap.Before && old.Heap.After == heap.After
		// ZGC can repeat a pause within a cycle, so one without sizes must repeat the last or be part of a longer copy.
		inOrder := hotspot.Known(heap.After) || d.legacy || i == count-1 || b.state.replaying ||
			stamped && start < b.state.latestStart-slack
		// A young pause that held a Full GC has become one.
		sameKind := (old.Class.Name == c.Name || old.Class.Full && !d.legacy) && old.Class.Cause == c.Cause
		if sameKind && sameSizes && inOrder && (!stamped || max(gap, -gap) <= slack) {
			return i
		}
	}
	return -1
}

// firstLogged returns the run's first collection whose logged start is at or after a reading. It looks from the end,
// since nearly every search is for a pause that has the same stamp as the one before.
func (b *builder) firstLogged(reading model.Time) int {
	count, back := b.Collections.Len(), 1
	for back < b.run.Collections && b.loggedAt(count-back) >= reading {
		back *= 4
	}
	back = min(back, b.run.Collections)
	return count - back + sort.Search(back, func(i int) bool { return b.loggedAt(count-back+i) >= reading })
}

// loggedAt is the start of collection i on its run's clock.
func (b *builder) loggedAt(i int) model.Time {
	return b.SpanAt(i).From - model.Time(b.mentions.lag.At(i))
}
