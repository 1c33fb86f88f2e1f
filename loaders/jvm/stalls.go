package jvm

import (
	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// stallState is what the builder remembers of the threads that wait for memory.
type stallState struct {
	stalls    recentLines
	stallEnds map[string]model.Time // by thread
	mostPaced model.Time            // in the report that is being read
}

// maxStallingThreads bounds the threads whose last stall is remembered. Past it, all are forgotten.
const maxStallingThreads = 1 << 16

func (b *builder) stall(t *scan.Token, reading model.Time) {
	r, s := b.run, &b.state.memoryWaits
	thread := t.Word.Name
	span := b.run.ending(reading, t.Length, false)
	if !r.clock.running {
		span = model.Range{From: span.To, To: span.To + t.Length}
		b.state.pauseEnd = span.To
	}
	// A thread waits for one thing at a time, whatever the rounded stamps say.
	if overlap := s.stallEnds[thread] - span.From; overlap > 0 && overlap <= 2*hotspot.Rounding {
		span = span.Shift(overlap)
	}
	if s.stallEnds == nil || len(s.stallEnds) == maxStallingThreads {
		s.stallEnds = map[string]model.Time{}
	}
	s.stallEnds[thread] = span.To
	b.AddStall(hotspot.Stall{Range: span, FullLength: t.Length, Thread: thread, Reason: hotspot.StallReason(t.Indent)})
}

// endPacingReport takes the line that follows those of the threads, and says how long a time they speak of.
func (b *builder) endPacingReport(window, reading model.Time) {
	s := &b.state.memoryWaits
	if s.mostPaced > 0 {
		b.AddPacing(b.run.ending(reading, window, false), s.mostPaced)
	}
	s.mostPaced = 0
}
