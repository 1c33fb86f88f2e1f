package jvm

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"fermata/model"
)

// stall is a wait of one thread for ZGC to free memory.
type stall struct {
	model.Range
	logged model.Time // its length, some of which may lie before the log's start
	thread string
	reason stallReason
}

// stallReason is also the id of a stall's kind.
type stallReason uint8

const (
	forAllocation stallReason = iota
	forRelocation             // the thread needs an object that ZGC has no room to move
)

// pacingReport is the delay that Shenandoah put on its most paced thread, somewhere in a stretch of time.
type pacingReport struct {
	model.Range
	paced model.Time
}

// suffering is what the builder remembers of the threads that wait for memory.
type suffering struct {
	stalls    echoes
	stallEnds map[string]model.Time // by thread
	mostPaced model.Time            // in the report that is being read
}

const (
	// maxStallingThreads bounds the threads whose last stall is remembered. Past it, all are forgotten.
	maxStallingThreads = 1 << 16
	maxThreadsNamed    = 8
)

func (b *builder) stall(t *token, reading model.Time) {
	r, s := b.run, &b.state.suffering
	thread := t.word.name
	span := b.ending(reading, t.length, false)
	if !r.clock.running {
		span = model.Range{From: span.To, To: span.To + t.length}
		b.state.pauseEnd = span.To
	}
	// A thread waits for one thing at a time, whatever the rounded stamps say.
	if overlap := s.stallEnds[thread] - span.From; overlap > 0 && overlap <= 2*rounding {
		span = span.Shift(overlap)
	}
	if s.stallEnds == nil || len(s.stallEnds) == maxStallingThreads {
		s.stallEnds = map[string]model.Time{}
	}
	s.stallEnds[thread] = span.To
	r.To = max(r.To, span.To)
	b.stalls.Append(stall{span, t.length, thread, stallReason(t.indent)})
}

// endPacingReport takes the line that follows those of the threads, and says how long a time they speak of.
func (b *builder) endPacingReport(window, reading model.Time) {
	s := &b.state.suffering
	if s.mostPaced > 0 {
		b.pacing.Append(pacingReport{b.ending(reading, window, false), s.mostPaced})
	}
	s.mostPaced = 0
}

// sortedStalls lists the stalls by their starts, whereas the log has them by their ends. Ref is an index into stalls.
func (s *store) sortedStalls(reasons ...stallReason) *model.Intervals {
	var items []model.Interval
	for i, stall := range s.stalls.Between(0, s.stalls.Len()) {
		if slices.Contains(reasons, stall.reason) {
			items = append(items, model.Interval{Range: stall.Range, Kind: model.KindID(stall.reason), Ref: int64(i)})
		}
	}
	return model.NewIntervals([]model.Kind{
		forAllocation: {Name: "Allocation stall", Tone: model.ToneBlocked},
		forRelocation: {Name: "Relocation stall", Tone: model.ToneBlocked},
	}, items)
}

func (v *view) describeStall(_ context.Context, item model.Interval) ([]model.Section, error) {
	stall := v.stalls.At(int(item.Ref))
	section := model.Section{Title: "As logged"}
	section.Add("Thread", model.Text(v.secrets.Line(stall.thread)))
	if stall.logged != stall.Length() {
		section.Add("Length", model.Duration(stall.logged))
	}
	return filledSections(section), nil
}

// describeStalledThreads names the threads that waited longest in the stalls that start in r.
func (v *view) describeStalledThreads(r model.Range) model.Section {
	waited := map[string]model.Time{}
	for _, item := range v.stallList.In(r) {
		waited[v.stalls.At(int(item.Ref)).thread] += item.Length()
	}
	threads := slices.SortedFunc(maps.Keys(waited), func(a, b string) int {
		return cmp.Or(cmp.Compare(waited[b], waited[a]), cmp.Compare(a, b))
	})
	section := model.Section{Title: "Threads that waited for memory"}
	for _, thread := range threads[:min(len(threads), maxThreadsNamed)] {
		section.Add(v.secrets.Line(thread), model.Duration(waited[thread]))
	}
	if more := len(threads) - maxThreadsNamed; more > 0 {
		section.Add("More threads", model.Count(more))
	}
	return section
}

// stallFigures adds up the waits of all threads, so its total can exceed the time that the program lost.
type stallFigures struct {
	Count int        `json:"count"`
	Total model.Time `json:"total_ns"`
	Max   model.Time `json:"max_ns"`
}

func (v *view) stallSection(r model.Range, f *figures) model.Section {
	section := model.Section{Title: "Waiting for memory"}
	if i, j := v.allocationStalls.Starting(r); i < j {
		longest := v.allocationStalls.LengthAt(v.allocationStalls.Longest(i, j))
		f.Stalls = &stallFigures{Count: j - i, Total: v.allocationStalls.Sum(i, j), Max: longest}
		section.Add("Allocation stalls, all threads", model.Duration(f.Stalls.Total).With("in "+model.Count(j-i).String()))
		section.Add("Longest stall", model.Duration(longest))
	}
	if v.stops == nil {
		return section
	}
	if paced := v.stops.Pacing(r.Clip(v.extent())); paced > 0 {
		f.Paced = &paced
		section.Add("Pacing of the most paced thread", model.Duration(paced))
	}
	return section
}
