package jvm

import (
	"sort"

	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// Package precheck takes out repeated text. What is left to this file is an event that is logged again in other bytes,
// as where two outputs with different decorators go to one stream.

// recentLines holds the latest lines that are no part of a pause.
type recentLines struct {
	lines [16]scan.Token
	count int
}

// repeats reports whether a timed token says what a recent one did, or lies between pauses that are coming again.
func (s *runState) repeats(t *scan.Token, reading model.Time, stamped bool) bool {
	isPast := stamped && reading < s.run.clock.latest || !stamped && t.ID != hotspot.NoID && t.ID < s.lastID
	if s.replaying && isPast {
		return true
	}
	if t.Kind == scan.TokenBegun {
		return false
	}
	recent := &s.recent
	for i := range min(recent.count, len(recent.lines)) {
		if old := &recent.lines[i]; old.Length == t.Length && old.ID == t.ID && isSameLine(old, t) {
			return t.Kind != scan.TokenSafepoint || s.unreported.To == 0 // a new pause needs its own safepoint
		}
	}
	recent.lines[recent.count%len(recent.lines)] = *t
	recent.count++
	return false
}

func isSameLine(a, b *scan.Token) bool {
	shared := a.Stamp.Has & b.Stamp.Has
	switch {
	case a.Kind != b.Kind, a.Kind == scan.TokenReport && a.Indent != b.Indent,
		a.Word != b.Word && (a.Word == nil || b.Word == nil || a.Word.Text != b.Word.Text),
		shared&scan.HasUptime != 0 && a.Stamp.Uptime != b.Stamp.Uptime,
		shared&scan.HasWall != 0 && a.Stamp.Wall != b.Stamp.Wall:
		return false
	case a.Kind == scan.TokenSafepoint:
		// Two lengths in nanoseconds do not both repeat by chance. Coarser ones need a stamp as well.
		return a.Sizes.Before == b.Sizes.Before && (a.Word != nil || shared != 0)
	}
	return a.ID != hotspot.NoID || shared != 0
}

// original finds the pause of this run that the draft repeats, by id, kind, duration, time and sizes, or returns -1.
func (p *pauseReader) original(c *hotspot.Class) int {
	b, d := p.builder, &p.draft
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
