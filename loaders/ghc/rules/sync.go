package rules

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"fermata/model"
)

var (
	gcSync       = model.Threshold{Name: "gc_sync_percent", Default: 15}
	gcSyncLength = model.Threshold{Name: "gc_sync_ms", Default: 50}
)

// LongWait is a wait for the capabilities that ordinary code, which checks at every 4 KiB it allocates, does not cause.
const LongWait = model.Millisecond

// wait is a long time from a request for a collection until all capabilities had stopped.
type wait struct {
	model.Range
	run   Run        // that took the most of it
	ranOn model.Time // for how much of it
}

// holder is a thread that collections waited for.
type holder = model.Delays[wait]

func (s scope) longWaits() (waits []wait) {
	stops, r := s.Process.Stops, s.Range
	for i := range stops.List.Open(r.From) {
		r.From = stops.List.StartAt(i)
	}
	for i := range stops.List.LongerThan(LongWait, r) {
		from, sync := stops.List.StartAt(i), stops.PartsAt(i).Sync
		w := wait{Range: model.Range{From: from, To: from + sync}}
		if sync < LongWait || w.To <= s.Range.From || w.To > s.Process.CompleteUntil {
			continue
		}
		run, found := s.ghc.LongestRun(w.Range)
		if found {
			w.run, w.ranOn = run, run.Clip(w.Range).Length()
		}
		waits = append(waits, w)
	}
	return waits
}

// machineDelay is how long the system keeps a capability from a core, going by the waits that no running thread
// accounts for. One such wait alone may be an accident.
func machineDelay(waits []wait) model.Time {
	var longest, second model.Time
	for _, w := range waits {
		delay := w.Length() - w.ranOn
		longest, second = max(longest, delay), max(second, min(longest, delay))
	}
	return second
}

// holders returns the threads that held collections up by what they did, the costliest first. A thread without a core
// looks the same in the log, but the system delays any thread, and only for about as long as it delays the runtime.
func (s scope) holders(waits []wait) []*holder {
	delay := machineDelay(waits)
	standsOut := max(s.Limits.Time(gcSyncLength), 3*delay)
	every, long := map[model.ThreadID]*holder{}, map[model.ThreadID]*holder{}
	note := func(in map[model.ThreadID]*holder, w wait) {
		if in[w.run.Thread] == nil {
			in[w.run.Thread] = &holder{}
		}
		in[w.run.Thread].Add(w, w.ranOn)
	}
	var total model.Time
	for _, w := range waits {
		total += w.Length()
		if w.ranOn >= w.Length()/2 {
			note(every, w)
		}
		if w.ranOn >= standsOut {
			note(long, w)
		}
	}
	for thread, h := range every {
		alone := h.Total >= total/5*4 && h.Total/model.Time(h.Count) >= max(delay, 2*LongWait)
		if alone && s.muchSync(h.Total) {
			long[thread] = h
		}
	}
	return slices.SortedFunc(maps.Values(long), func(a, b *holder) int {
		return cmp.Or(cmp.Compare(b.Total, a.Total), cmp.Compare(a.Worst.From, b.Worst.From))
	})
}

func (s scope) muchSync(total model.Time) bool {
	return total >= leastGCTime && s.facts().share(total) >= s.Limits.Share(gcSync)
}

func findSlowSync(ctx context.Context, s scope) (*model.Finding, error) {
	if len(s.caps) < 2 || len(s.caps) > MostCaps {
		return nil, nil
	}
	waits := s.longWaits()
	holders := s.holders(waits)
	var total, held model.Time
	for _, w := range waits {
		total += w.Clip(s.Range).Length()
	}
	for _, h := range holders {
		held += h.Total
	}
	switch {
	case len(holders) > 0 && (held >= total/3 || holders[0].Longest >= 4*s.Limits.Time(gcSyncLength)):
		return s.blameHolders(ctx, holders)
	case s.muchSync(total) && (s.Share(total) >= s.Limits.Share(gcSync) || total >= leastBurst):
		return s.blameMachine(waits, total), nil
	}
	return nil, nil
}

func mostlySync(stop model.Stop) bool { return stop.Parts.Sync > stop.Length()/2 }

func (s scope) blameHolders(ctx context.Context, holders []*holder) (*model.Finding, error) {
	const listed = 3
	first := holders[0]
	worst := first.Worst
	var cost model.Time
	var others []string
	for i, h := range holders {
		cost += h.Total
		if i > 0 && i <= listed {
			others = append(others, fmt.Sprintf("%s (at worst %s)", s.Threads.Phrase(h.Worst.run.Thread, h.Worst.To), h.Longest))
		}
	}
	name := s.Threads.Phrase(worst.run.Thread, worst.To)
	finding := &model.Finding{
		ID: "gc-sync", Severity: s.facts().severity(cost), Evidence: worst.Range, Track: worst.run.On.Track(), Cost: cost,
		Culprit: s.Threads.Name(worst.run.Thread, worst.To), Caused: mostlySync,
		Explains: []string{"sequential", "uneven-capabilities"},
		Headline: fmt.Sprintf("The whole program waited %s for %s to stop for a collection", worst.ranOn, name),
		Detail: fmt.Sprintf("A collection cannot start until every capability has stopped, and %s kept running on %s. "+
			"A loop that does not allocate cannot be stopped, nor can an unsafe foreign call: compile the loop with "+
			"-fno-omit-yields, or make the call safe.", name, worst.run.On.Title()),
	}
	if first.Count > 1 {
		finding.Headline = fmt.Sprintf("The whole program waited %s for %s to stop for a collection: %s in all, at worst %s",
			model.Counted(first.Count, "time"), name, first.Total, worst.ranOn)
	}
	if len(holders) > 1 {
		next := holders[1]
		finding.Headline += fmt.Sprintf("; and %s for %s", next.Total, s.Threads.Phrase(next.Worst.run.Thread, next.Worst.To))
	}
	inside, err := s.InnermostSpan(ctx, worst.run.Thread, worst.Range)
	if inside != "" {
		finding.Detail += " It was in the span " + model.Quoted(inside) + "."
	}
	if others != nil {
		finding.Detail += " Collections also waited for " + english.WordSeries(others, "and") + "."
	}
	return finding, err
}

// blameMachine is a remark: the program has no fault.
func (s scope) blameMachine(waits []wait, total model.Time) *model.Finding {
	worst := slices.MaxFunc(waits, func(a, b wait) int { return cmp.Compare(a.Length(), b.Length()) })
	finding := &model.Finding{
		ID: "gc-sync", Severity: model.Info, Evidence: worst.Range, Track: "activity", Cost: total,
		Culprit: "the machine", Caused: mostlySync,
		Headline: fmt.Sprintf("Collections waited %s (%s) for capabilities to get a core, at worst %s",
			total, s.portion(s.facts(), total), worst.Length()),
		Detail: fmt.Sprintf("A collection cannot start until every capability has stopped. No thread stands out as slow "+
			"to stop, so the delay is most likely the system's: the machine was overloaded, or has fewer than %d free "+
			"cores. Set +RTS -N to the cores that are free.", len(s.caps)),
	}
	if s.ghc.ParallelWork(s.Range).Threads > 1 {
		finding.Detail += " A collection on one thread does not need the idle capabilities to wake."
		finding.Flags = []string{"-qg"}
	}
	return finding
}
