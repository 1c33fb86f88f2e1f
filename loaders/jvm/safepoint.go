package jvm

import "fermata/model"

// The rows of safepoints.
const (
	rowCollector = iota
	rowOtherStops
)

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
	if t.stamp.has == 0 && pauses.To > 0 {
		span.To = pauses.To
	}
	row, kind := rowOtherStops, model.Kind{Name: "Other stop", Tone: model.ToneSafepoint}
	holdsPause := pauses.To > 0 && pauses.To >= span.To-t.length-2*rounding && b.pauses.LengthAt(b.pauses.Len()-1) <= t.length+rounding
	if operation != nil {
		kind.Cause = operation.name
		r.noteCollector(operation.collector)
	}
	if holdsPause || operation != nil && operation.isCollectorOperation {
		row, kind.Name, kind.Tone = rowCollector, "GC safepoint", model.ToneGCWait
	}
	switch {
	case holdsPause && pauses.Length() <= t.length+2*rounding:
		// The pauses' own stamps place it better than its rounded end does.
		span.From = pauses.From - max(reach, 0)
	case holdsPause:
		span.From = pauses.To - t.length
	case r.clock.running:
		span.From = max(span.From, min(b.safepoints[row].End(), span.To))
	default:
		span.From, s.pauseEnd = span.To, span.To+t.length
	}
	span.From = max(span.From, r.From)
	span.To = min(span.From+t.length, model.Forever)
	r.To = max(r.To, span.To)
	b.safepoints[row].Append(model.Interval{Range: span, Kind: b.safepoints.intern(kind), Ref: int64(reach)})
}
