package rules

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"

	"fermata/model"
	"fermata/model/ordering"
)

var hogLength = model.Threshold{Name: "hog_ms", Default: 80}

// hogging is a time for which one thread kept another from its processor.
type hogging struct {
	model.Range
	hog    *thread
	victim *wait
	late   bool // the victim was asleep, and the timer that would have woken it could not run
	inCall bool // the hog was in a foreign call
}

// findHog looks for a thread that keeps its processor while others are ready to run.
func findHog(ctx context.Context, r *search) (*model.Finding, error) {
	if r.Threads.SharedQueue && r.Process.Processors > 1 {
		return nil, nil // one thread cannot keep the others from them all
	}
	excerpts, err := r.likelyExcerpts(ctx)
	if err != nil || r.Threads.WaitsOnly {
		return nil, err
	}
	byHog := map[model.ThreadID][]hogging{}
	var worst []hogging
	for _, part := range excerpts {
		part.addBlockingCalls()
		for _, h := range slices.Concat(part.starved(), part.wokenLate()) {
			if h.Clip(r.Range).Length() > 0 {
				byHog[h.hog.id] = append(byHog[h.hog.id], h)
			}
		}
	}
	var cost model.Time
	for id, list := range byHog {
		total := covered(hoggedTimes(list))
		if r.isHabit(list) && (total > cost || total == cost && id < worst[0].hog.id) {
			worst, cost = list, total
		}
	}
	if worst == nil {
		return nil, nil
	}
	return r.reportHog(ctx, worst)
}

func hoggedTimes(list []hogging) []model.Range {
	ranges := make([]model.Range, len(list))
	for i, h := range list {
		ranges[i] = h.Range
	}
	return ordering.Union(ranges)
}

// isHabit tells a hog from a thread that a loaded machine left waiting for a core once or twice, which looks the same.
func (s scope) isHabit(list []hogging) bool {
	times := hoggedTimes(list)
	return len(times) >= 3 || slices.MinFunc(times, longestFirst).Length()/2 >= s.Limits.Time(hogLength)
}

// addBlockingCalls counts long foreign calls as runs where the runtime has no thread of its own, and so no way to go on
// during them.
func (e *excerpt) addBlockingCalls() {
	hasManagers := len(e.Threads.Internal) > 0 || slices.ContainsFunc(e.threads, func(t *thread) bool { return t.internal })
	if hasManagers || e.Process.Processors != 1 {
		return
	}
	for _, s := range e.waits {
		if !e.Threads.Reasons[s.reason].Uninterruptible || s.open || s.Length() < e.Limits.Time(hogLength) {
			continue
		}
		runs := e.runs[s.thread.processor]
		i := firstEndingAfter(runs, s.From)
		if i == len(runs) || runs[i].From >= s.To {
			e.runs[s.thread.processor] = slices.Insert(runs, i, run{Range: s.Range, thread: s.thread, inCall: true})
		}
	}
}

func firstEndingAfter(runs []run, at model.Time) int {
	return sort.Search(len(runs), func(i int) bool { return runs[i].To > at })
}

// starved finds the long delays during most of which one thread had the processor.
func (e *excerpt) starved() (found []hogging) {
	limit := e.Limits.Time(hogLength)
	for _, d := range e.delays {
		// A thread that waits for a collection to start is stopped, which another rule explains.
		length := e.unstopped(d.Range)
		if length < limit || length < d.Length()/2 || !e.minds(d.during) {
			continue
		}
		for _, processor := range d.processors {
			h, ran := e.mainRunner(processor, d.Range)
			if ran >= max(limit, length*2/3) && !h.hog.internal {
				h.victim = d.during
				found = append(found, h)
				break
			}
		}
	}
	return found
}

// mainRunner returns the thread that ran for longest on a processor during r, from its first run there to its last.
func (e *excerpt) mainRunner(processor int32, r model.Range) (main hogging, longest model.Time) {
	totals := map[*thread]model.Time{}
	starts := map[*thread]model.Time{}
	runs := e.runs[processor]
	for _, one := range runs[firstEndingAfter(runs, r.From):] {
		if one.From >= r.To {
			break
		}
		part := one.Clip(r)
		if totals[one.thread] == 0 {
			starts[one.thread] = part.From
		}
		totals[one.thread] += e.unstopped(part)
		if totals[one.thread] > longest {
			longest = totals[one.thread]
			main = hogging{Range: model.Range{From: starts[one.thread], To: part.To}, hog: one.thread, inCall: one.inCall}
		}
	}
	return main, longest
}

// minds reports whether a delay mattered to a thread. It does not to one that takes as long turns itself, as in a
// batch, or that only waits for the threads that it started.
func (e *excerpt) minds(s *wait) bool {
	t := s.thread
	if t.internal || t.longestRun >= e.Limits.Time(hogLength) {
		return false
	}
	if s.own && !s.call || s.ran >= 5*negligible {
		return true
	}
	if s.next == nil {
		return t.parent != nil && s.prev == nil || s.waker != nil && s.waker.thread.parent != t
	}
	joins := s.next.waker != nil && s.next.waker.thread.parent == t
	return !joins
}

// wokenLate finds the sleeps and waits for I/O that ended as soon as a long run did. The runtime needs a processor to
// end them, so the trace never shows those threads as runnable.
func (e *excerpt) wokenLate() (found []hogging) {
	limit := e.Limits.Time(hogLength)
	var long []run
	for _, runs := range e.runs {
		for _, one := range runs {
			if e.unstopped(one.Range) >= max(limit, one.Length()/2) && !one.thread.internal {
				long = append(long, one)
			}
		}
	}
	if len(long) == 0 {
		return nil
	}
	slices.SortFunc(long, func(a, b run) int { return cmp.Compare(a.To, b.To) })
	behind := map[*wait]run{}
	usual := map[*thread]model.Time{} // its shortest wait that no long run held up
	var waits []*wait
	var lastOnTime model.Time
	for _, s := range e.waits {
		byRuntime := e.Threads.Reasons[s.reason].State != model.ThreadBlocked || s.waker != nil && !s.call
		if !s.own || s.thread.internal || !byRuntime {
			continue
		}
		i := firstEndingAfter(long, s.To) - 1
		if i >= 0 && e.isBehind(s, long[i]) && lastOnTime < long[i].To-limit {
			behind[s] = long[i]
			waits = append(waits, s)
			continue
		}
		if i < 0 || s.To > long[i].To+long[i].Length()/10 {
			lastOnTime = s.To
		}
		usual[s.thread] = min(cmp.Or(usual[s.thread], s.Length()), s.Length())
	}
	for _, s := range waits {
		one := behind[s]
		held := one.Clip(model.Range{From: s.From + usual[s.thread], To: s.To})
		if usual[s.thread] == 0 {
			held.From += held.Length() / 3 // it may have been due at any time in the run
		}
		if held.Length() >= limit && (usual[s.thread] > 0 || e.Process.Processors == 1) {
			found = append(found, hogging{Range: held, hog: one.thread, victim: s, late: true, inCall: one.inCall})
		}
	}
	return found
}

func (e *excerpt) isBehind(s *wait, one run) bool {
	// With a processor to spare, input that comes just then is chance.
	if e.Process.Processors != 1 && e.Threads.Reasons[s.reason].State == model.ThreadIO {
		return false
	}
	soonAfter := e.unstopped(model.Range{From: one.To, To: s.To}) <= one.Length()/10
	return soonAfter && s.From < one.To && s.thread != one.thread
}

func (r *search) reportHog(ctx context.Context, list []hogging) (*model.Finding, error) {
	threads := r.Threads
	worst := slices.MaxFunc(list, func(a, b hogging) int { return cmp.Compare(a.Length(), b.Length()) })
	hogged := hoggedTimes(list)
	var cost model.Time
	for _, one := range hogged {
		cost += one.Clip(r.Range).Length()
	}
	var victims []*wait
	for _, h := range list {
		victims = append(victims, h.victim)
	}
	victim := threads.Phrase(worst.victim.thread.id, worst.To)
	detail := fmt.Sprintf("At worst, %s was ready to run for %s. ", victim, worst.Length())
	if worst.late {
		detail = fmt.Sprintf("At worst, %s was %s%s for %s, and woke only when that run ended. ", victim,
			r.ownWait(worst.victim), r.place(worst.victim.stack), worst.victim.Length())
	}
	span, err := r.InnermostSpan(ctx, worst.hog.id, worst.Range)
	if span != "" {
		detail += "The hog was inside the span " + model.Quoted(span) + ". "
	}
	return &model.Finding{
		ID: "hog", Severity: r.Severity(cost, 0.15), Culprit: threads.Name(worst.hog.id, worst.To),
		Evidence: worst.Range, Track: threads.Track(worst.hog.id), Cost: cost,
		Explains: []string{"stall", "sequential", "uneven-capabilities"},
		During:   model.Range{From: hogged[0].From, To: hogged[len(hogged)-1].To},
		Headline: fmt.Sprintf("%s kept its %s from %s %s, for %s (%s)",
			model.Capitalised(threads.Phrase(worst.hog.id, worst.To)), threads.ProcessorNoun,
			r.waiterNames(victims, 2), times(len(hogged)), cost, r.Portion(cost)),
		Detail: detail + r.hogAdvice(worst),
	}, err
}

func (s scope) hogAdvice(h hogging) string {
	if h.inCall {
		return "It was in a foreign call, during which this runtime runs no other thread. Link with -threaded."
	}
	return cmp.Or(s.Threads.HogAdvice, "Have it yield, or cut its work into shorter pieces.")
}
