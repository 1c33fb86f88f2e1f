package jvm

import (
	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// safepoint takes a stop of all threads. If it holds pauses it is the collector's, and adds only its edges to them.
func (s *runState) safepoint(t *scan.Token, reading model.Time, sawUnified bool) {
	r := s.run
	operation, pauses := t.Word, s.unreported
	if operation == nil {
		operation = s.operation
	}
	if r.Collections == 0 && !r.HasStart && t.Word == nil && !r.fixed {
		r.legacy = operation == nil
	}
	s.operation = nil
	s.unreported = model.Range{}
	if r.clock.running {
		s.run.fix(reading-t.Length, t.Word == nil && !sawUnified && !r.HasStart)
	}
	span := s.run.ending(reading, t.Length, false)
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
		held = s.PausesWithin(span.To-t.Length, t.Length)
	}
	stop := hotspot.Safepoint{Reach: reach, Pauses: held}
	if operation != nil {
		stop.Operation = operation.Name
		stop.ForGC = operation.IsCollectorOperation
		r.NoteCollector(operation.Collector)
	}
	switch {
	case held > 0:
		pauses.From = s.Pauses.StartAt(s.Pauses.Len() - held)
		span.From = startAround(s.Writer, pauses, span.To-t.Length, t.Length, reach, stamped)
	case r.clock.running:
		span.From = max(span.From, min(s.Safepoints[stop.Row()].End(), span.To))
	default:
		span.From = s.run.now()
	}
	span.From = max(span.From, r.From)
	span.To = min(span.From+t.Length, model.Forever)
	stop.Range = span
	s.AddSafepoint(stop)
}

// startAround places a safepoint around its pauses, given where its own line would have it start.
func startAround(w *hotspot.Writer, pauses model.Range, logged, length, reach model.Time, stamped bool) model.Time {
	// The pauses' own stamps place it better than its rounded end does, unless much lies between reaching it and them.
	from := pauses.From - max(reach, 0)
	if stamped && logged < from-2*hotspot.Rounding || !stamped && reach < 0 {
		from = max(logged, w.Safepoints[hotspot.RowCollector].End(), w.Safepoints[hotspot.RowOtherStops].End())
	}
	return min(max(from, pauses.To-length), pauses.From)
}

// maxStallingThreads bounds the threads whose last stall is remembered. Past it, all are forgotten.
const maxStallingThreads = 1 << 16

func (s *runState) stall(t *scan.Token, reading model.Time) {
	r := s.run
	thread := t.Word.Name
	span := s.run.ending(reading, t.Length, false)
	if !r.clock.running {
		span = model.Range{From: span.To, To: span.To + t.Length}
		s.pauseEnd = span.To
	}
	// A thread waits for one thing at a time, whatever the rounded stamps say.
	if overlap := s.stallEnds[thread] - span.From; overlap > 0 && overlap <= 2*hotspot.Rounding {
		span = span.Shift(overlap)
	}
	if s.stallEnds == nil || len(s.stallEnds) == maxStallingThreads {
		s.stallEnds = map[string]model.Time{}
	}
	s.stallEnds[thread] = span.To
	s.AddStall(hotspot.Stall{Range: span, FullLength: t.Length, Thread: thread, Reason: hotspot.StallReason(t.Indent)})
}
