package jvm

import (
	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// safepoint takes a stop of all threads. If it holds pauses it is the collector's, and adds only its edges to them.
func (b *builder) safepoint(t *scan.Token, reading model.Time) {
	r := b.run
	operation, pauses := t.Word, b.unreported
	if operation == nil {
		operation = b.operation
	}
	if r.Collections == 0 && !r.HasStart && t.Word == nil && !r.fixed {
		r.legacy = operation == nil
	}
	b.operation = nil
	b.unreported = model.Range{}
	if r.clock.running {
		r.fix(reading-t.Length, t.Word == nil && !b.sawUnified && !r.HasStart)
	}
	span := r.ending(reading, t.Length, false)
	reach := model.Time(-1)
	if hotspot.Known(t.Sizes.Before) {
		reach = min(model.Time(min(t.Sizes.Before, hotspot.LongestTime)), t.Length)
	}
	stamped := t.Stamp.Has != 0

	if !stamped && pauses.To > 0 {
		span.To = pauses.To
	}
	held := 0
	if pauses.To > 0 {
		held = b.PausesWithin(span.To-t.Length, t.Length)
	}
	stop := hotspot.Safepoint{Reach: reach, Pauses: held}
	if operation != nil {
		stop.Operation = operation.Name
		stop.ForGC = operation.IsCollectorOperation
		r.NoteCollector(operation.Collector)
	}
	switch {
	case held > 0:
		pauses.From = b.Pauses.StartAt(b.Pauses.Len() - held)
		span.From = b.startAround(pauses, span.To-t.Length, t.Length, reach, stamped)
	case r.clock.running:
		span.From = max(span.From, min(b.Safepoints[stop.Row()].End(), span.To))
	default:
		span.From = r.now()
	}
	span.From = max(span.From, r.From)
	span.To = min(span.From+t.Length, model.Forever)
	stop.Range = span
	b.AddSafepoint(stop)
}

// startAround places a safepoint around its pauses, given where its own line would have it start.
func (b *builder) startAround(pauses model.Range, logged, length, reach model.Time, stamped bool) model.Time {
	// The pauses' own stamps place it better than its rounded end does, unless much lies between reaching it and them.
	from := pauses.From - max(reach, 0)
	if stamped && logged < from-2*hotspot.Rounding || !stamped && reach < 0 {
		from = max(logged, b.Safepoints[hotspot.RowCollector].End(), b.Safepoints[hotspot.RowOtherStops].End())
	}
	return min(max(from, pauses.To-length), pauses.From)
}

// maxStallingThreads bounds the threads whose last stall is remembered. Past it, all are forgotten.
const maxStallingThreads = 1 << 16

func (b *builder) stall(t *scan.Token, reading model.Time) {
	r := b.run
	thread := t.Word.Name
	span := r.ending(reading, t.Length, false)
	if !r.clock.running {
		span = model.Range{From: span.To, To: span.To + t.Length}
		b.pauseEnd = span.To
	}
	// A thread waits for one thing at a time, whatever the rounded stamps say.
	if overlap := b.stallEnds[thread] - span.From; overlap > 0 && overlap <= 2*hotspot.Rounding {
		span = span.Shift(overlap)
	}
	if b.stallEnds == nil || len(b.stallEnds) == maxStallingThreads {
		b.stallEnds = map[string]model.Time{}
	}
	b.stallEnds[thread] = span.To
	b.AddStall(hotspot.Stall{Range: span, FullLength: t.Length, Thread: thread, Reason: hotspot.StallReason(t.Indent)})
}
