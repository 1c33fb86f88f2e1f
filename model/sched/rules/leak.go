package rules

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"fermata/model"
)

var leakThreads = model.Threshold{Name: "thread_leak_count", Default: 100}

const (
	// growthSteps is into how many equal steps the growth is divided.
	growthSteps = 20
	// shortestGrowth is the time within which threads are taken to have been started together.
	shortestGrowth = 100 * model.Millisecond
	// heavyLeak is the number of threads whose stacks alone slow collections down.
	heavyLeak = 1000
)

// alive is how many more threads were created than finished before a time.
func (s scope) alive(at model.Time) int {
	created := s.counted(func(s *model.Signs) *model.Tally { return &s.Created }, at)
	return created - s.counted(func(s *model.Signs) *model.Tally { return &s.Finished }, at)
}

// findLeak looks for threads that pile up for as long as the program works. It judges by the whole process, because a
// pool that starts looks like a leak until it stops growing.
func findLeak(ctx context.Context, r *search) (*model.Finding, error) {
	whole := r.beforeExit()
	least := max(int(r.Limits.Of(leakThreads)), growthSteps)
	left := r.alive(whole.To)
	grown := min(r.alive(min(r.Range.To, whole.To))-r.alive(r.Range.From), left)
	if grown < least {
		return nil, nil
	}
	steps := make([]model.Range, growthSteps-1)
	for i := range steps {
		steps[i].From = reaching(whole, left*(2*i+1)/(2*growthSteps), r.alive)
		steps[i].To = reaching(whole, left*(2*i+3)/(2*growthSteps), r.alive)
	}
	growth := model.Range{From: steps[0].From, To: steps[len(steps)-1].To}
	halfway := steps[len(steps)/2].To
	// The few longest steps may be idle gaps, or the time between the starts of two pools.
	slices.SortFunc(steps, longestFirst)
	after := model.Range{From: growth.To, To: whole.To}
	paced := covered(steps[3:])
	workDuring, workAfter := max(r.busy(growth), paced/4), r.busy(after)
	if paced < shortestGrowth || workAfter > 2*workDuring {
		return nil, nil
	}
	leaked, sampled, err := r.neverEnding(ctx, growth)
	if err != nil {
		return nil, err
	}
	// Where only the latest are left, they are at work and would have ended in their turn.
	if len(leaked) == 0 || leaked[len(leaked)/8].born > halfway {
		return nil, nil
	}
	blamed := r.largestGroup(leaked)
	history := r.Process.History
	levelled := workAfter > workDuring/2 || history.Pages(after) > history.Pages(growth)/2+2*r.Process.Processors
	if levelled && !stayBlocked(blamed.members) {
		return nil, nil
	}
	finding := r.reportLeak(blamed, grown*len(blamed.members)/len(leaked), growth.Clip(r.Range))
	if levelled || !isAmidWork(blamed.members, sampled) {
		finding.Severity, finding.Explains = model.Info, nil
		finding.Detail = "A pool or a crowd that was started once looks the same; a longer recording under load " +
			"would tell. " + finding.Detail
	}
	return finding, nil
}

func (s scope) busy(r model.Range) model.Time { return r.Length() - covered(s.idle(r, 0)) }

// beforeExit is the recorded life of the process, up to a collection at its very end. A runtime may end all the threads
// that are left in that one.
func (s scope) beforeExit() model.Range {
	whole := s.Process.Recorded.Clip(model.Range{To: s.Process.CompleteUntil})
	stops := s.Process.Stops
	if stops.Len() == 0 {
		return whole
	}
	last := stops.At(stops.Len() - 1)
	if whole.To-last.To < max(2*shortestGrowth, whole.Length()/10) {
		whole.To = min(whole.To, last.From)
	}
	return whole
}

// neverEnding samples the threads that were created in r and never finish.
func (r *search) neverEnding(ctx context.Context, growth model.Range) (leaked []*thread, _ []*excerpt, _ error) {
	var windows []model.Range
	for i := range model.Time(3) {
		windows = append(windows, r.sampleAt(growth.From+growth.Length()/3*i).Clip(r.beforeExit()))
	}
	excerpts, err := r.readExcerpts(ctx, windows)
	exit := r.beforeExit().To
	ended := map[uint32]bool{}
	for _, part := range excerpts {
		for _, t := range part.threads {
			if t.created && !t.finished && !t.internal && growth.Contains(t.born) {
				leaked = append(leaked, t)
				ended[uint32(t.id)] = false
			}
		}
	}
	for _, signs := range r.Process.Signs {
		for _, id := range signs.Ended.Between(0, signs.Finished.Before(exit)) {
			if _, sampled := ended[id]; sampled {
				ended[id] = true
			}
		}
	}
	slices.SortStableFunc(leaked, func(a, b *thread) int { return cmp.Compare(a.born, b.born) })
	return slices.DeleteFunc(leaked, func(t *thread) bool { return ended[uint32(t.id)] }), excerpts, err
}

// stayBlocked reports whether most of the threads were never woken by another, as the workers of a pool would be.
func stayBlocked(threads []*thread) bool {
	woken := 0
	for _, t := range threads {
		if t.last.prev != nil && t.last.prev.contended() {
			woken++
		}
	}
	return woken < len(threads)/10
}

// isAmidWork tells threads that are started as work comes from those that one loop starts: their parents wait now and
// then, or other threads come and go.
func isAmidWork(threads []*thread, excerpts []*excerpt) bool {
	signs := 0
	for _, part := range excerpts {
		for _, t := range part.threads {
			if t.finished {
				signs++
			}
		}
		for _, s := range part.waits {
			if s.forked {
				signs++
			}
		}
	}
	parent := threads[0].parent
	worksBetween := parent != nil && parent.last.ran > model.Time(len(threads))*realWork
	return signs >= 8 || worksBetween
}

func (r *search) reportLeak(blamed group, count int, growth model.Range) *model.Finding {
	threads := r.Threads
	// The earliest have had the longest to settle.
	typical := blamed.members[len(blamed.members)/8]
	finding := &model.Finding{
		ID: "thread-leak", Severity: model.Warning, Culprit: blamed.culprit,
		Evidence: growth, Track: threads.Track(typical.id), Cost: r.Process.Stops.Lost(growth),
		Explains: []string{"heap-growth"},
		Headline: fmt.Sprintf("About %s %s piled up in %s and never ended%s", model.Counted(count, threads.Noun),
			blamed.phrase, growth.Length(), r.stuck(typical.last)),
		Detail: "Each keeps its stack, and all that it refers to, alive. End it with the work that it belongs to: " +
			"cancel it when that is done, or give its wait a time limit.",
	}
	if count >= heavyLeak {
		finding.Explains = append(finding.Explains, "gc-overhead", "gc-imbalance", "full-gc")
	}
	if typical.parent != nil {
		finding.Detail = fmt.Sprintf("One of them is %s, which %s started. %s", threads.Numbered(typical.id),
			threads.Phrase(typical.parent.id, typical.born), finding.Detail)
	}
	return finding
}

// stuck says where a thread was last seen waiting, if it was.
func (s scope) stuck(last *wait) string {
	reason := s.Threads.Reasons[last.reason]
	// A provisional reason may turn out to be a sleep.
	if !last.open || reason.Provisional && last.stack == 0 {
		return ""
	}
	return "; they are " + reason.Name + s.place(last.stack)
}
