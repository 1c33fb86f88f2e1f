package jvm

import (
	"slices"
	"sort"

	"fermata/model"
)

// The rows of safepoints.
const (
	rowCollector = iota
	rowOtherStops
)

// safepointLog lists the safepoints in the order of the log.
type safepointLog struct {
	places                 model.Packed // 2 * its index in its row + the row
	firstPauses, pauseEnds model.Packed // it holds the pauses from the one up to the other
}

// lateThread is a thread that was slow to reach a safepoint, given by its place in the safepointLog.
type lateThread struct {
	safepoint int
	name      string
}

// safepoint takes a stop of all threads. If it holds pauses it is the collector's, and adds only its edges to them.
func (b *builder) safepoint(t *token, reading model.Time) {
	r, s := b.run, &b.state
	operation, pauses := t.word, s.unreported
	if operation == nil {
		operation = s.operation
	}
	if r.collections == 0 && !r.whole && t.word == nil && !r.fixed {
		r.legacy = operation == nil
	}
	s.operation, s.unreported = nil, model.Range{}
	if r.clock.running {
		b.fix(reading-t.length, t.word == nil && b.holds&holdsUnified == 0 && !r.whole)
	}
	span, reach := b.ending(reading, t.length, false), model.Time(-1)
	if known(t.sizes.before) {
		reach = min(model.Time(min(t.sizes.before, longestTime)), t.length)
	}
	stamped := t.stamp.has != 0
	end := b.pauses.Len()
	if !stamped && pauses.To > 0 {
		span.To = pauses.To
	}
	first := end
	if pauses.To > 0 {
		first = b.firstPauseIn(span.To-t.length, t.length)
	}
	row, kind := rowOtherStops, model.Kind{Name: "Other stop", Tone: model.ToneSafepoint}
	if operation != nil {
		kind.Cause = operation.name
		r.noteCollector(operation.collector)
	}
	if first < end || operation != nil && operation.isCollectorOperation {
		row, kind.Name, kind.Tone = rowCollector, "GC safepoint", model.ToneGCWait
	}
	switch {
	case first < end:
		held := model.Range{From: b.pauses.StartAt(first), To: pauses.To}
		span.From = b.startAround(held, span.To-t.length, t.length, reach, stamped)
	case r.clock.running:
		span.From = max(span.From, min(b.safepoints[row].End(), span.To))
	default:
		span.From = b.now()
	}
	span.From = max(span.From, r.From)
	span.To = min(span.From+t.length, model.Forever)
	r.To = max(r.To, span.To)
	b.safepointLog.places.Append(int64(b.safepoints[row].Len()*len(b.safepoints) + row))
	b.safepointLog.firstPauses.Append(int64(first))
	b.safepointLog.pauseEnds.Append(int64(end))
	b.safepoints[row].Append(model.Interval{Range: span, Kind: b.safepoints.intern(kind), Ref: int64(reach)})
}

// firstPauseIn returns the first of the latest pauses that fit into a safepoint, and that no earlier one holds.
func (b *builder) firstPauseIn(from, length model.Time) int {
	taken := 0
	if n := b.safepointLog.pauseEnds.Len(); n > 0 {
		taken = int(b.safepointLog.pauseEnds.At(n - 1))
	}
	first, room := b.pauses.Len(), length+rounding
	for ; first > taken; first-- {
		pause := b.pauses.At(first - 1)
		room -= pause.Length()
		if room < 0 || pause.To < from-2*rounding || pause.From < b.run.From {
			break
		}
	}
	return first
}

// startAround places a safepoint around its pauses, given where its own line would have it start.
func (b *builder) startAround(pauses model.Range, logged, length, reach model.Time, stamped bool) model.Time {
	// The pauses' own stamps place it better than its rounded end does, unless much lies between reaching it and them.
	from := pauses.From - max(reach, 0)
	if stamped && logged < from-2*rounding || !stamped && reach < 0 {
		from = max(logged, b.safepoints[rowCollector].End(), b.safepoints[rowOtherStops].End())
	}
	return min(max(from, pauses.To-length), pauses.From)
}

func (s *store) safepointAt(i int) (row int, safepoint model.Interval) {
	place := int(s.safepointLog.places.At(i))
	row = place % len(s.safepoints)
	return row, s.safepoints[row].At(place / len(s.safepoints))
}

// lateThreadsOf names the first few threads that had not reached safepoint i when the JVM lost patience.
func (s *store) lateThreadsOf(i int) []string {
	var names []string
	first := sort.Search(s.lateThreads.Len(), func(k int) bool { return s.lateThreads.At(k).safepoint >= i })
	for _, late := range s.lateThreads.Between(first, min(first+maxThreadsNamed, s.lateThreads.Len())) {
		if late.safepoint == i {
			names = append(names, s.secrets.Line(late.name))
		}
	}
	return slices.Compact(names)
}
