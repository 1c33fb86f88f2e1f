package sched

import (
	"cmp"
	"context"
	"slices"

	"fermata/model"
)

var (
	stallLength  = model.Threshold{Name: "stall_ms", Default: 10}
	stallShare   = model.Threshold{Name: "stall_percent", Default: 5}
	stallWaiters = model.Threshold{Name: "stall_waiters", Default: 2}
)

// Thresholds names the limits that the rules of this package go by.
func Thresholds() []string { return model.ThresholdNames([]model.Rule{stallRule(nil)}) }

func stallRule(threads *model.Threads) model.Rule {
	return model.Rule{
		ID:         "stall",
		Thresholds: []model.Threshold{stallLength, stallShare, stallWaiters},
		Check:      EachProcess(threads, findStall),
	}
}

// stall is a time when nothing ran, and the program had work that one thread held up.
type stall struct {
	model.Range
	release
	stack    model.StackID // where that thread was waiting
	producer bool          // no stall after all: the waiters had finished what that thread gave them, and got more
	lock     bool          // the order of events is that of a lock
}

// gapSearch looks for stalls in one list of gaps.
type gapSearch struct {
	Scope
	gaps       []model.Range
	waiters    int  // the fewest that make a stall
	nearlyIdle bool // a thread may wake many times in each gap
}

// stallList is what was found in some gaps.
type stallList struct {
	stalls []stall
	unseen model.Time // the gaps that were not examined are taken to be like those that were
}

func (l stallList) cost() (total model.Time) {
	for _, found := range l.stalls {
		total += found.Length()
	}
	return total
}

// findStall tells a stall from a program that has nothing to do: when a stall ends, one thread sets waiters
// going, and they get on with work that they had before.
func findStall(ctx context.Context, s Scope) (*model.Finding, error) {
	if s.Process.Idle == nil {
		return nil, nil
	}
	gaps, nearGaps := s.Process.Idle(s.Known())
	idle := max(totalLength(gaps), totalLength(nearGaps))
	if s.Share(idle) < s.Limits.Share(stallShare) {
		return nil, nil
	}
	shortest := s.Limits.Time(stallLength)
	waiters := int(s.Limits.Of(stallWaiters))
	if s.Share(idle) > 0.9 {
		waiters++ // a timer that drives a short pipeline looks the same
	}
	inGaps := gapSearch{Scope: s, gaps: gaps, waiters: waiters}
	inNearGaps := gapSearch{Scope: s, gaps: nearGaps, waiters: waiters, nearlyIdle: true}

	polled, err := inNearGaps.examineLongest(ctx, interrupted(nearGaps, gaps, shortest))
	if err != nil {
		return nil, err
	}
	long, short := divideGaps(gaps, polled.stalls, shortest)
	single, err := inGaps.examineLongest(ctx, long)
	if err != nil {
		return nil, err
	}
	brief, err := inGaps.sampleShort(ctx, short)
	if err != nil {
		return nil, err
	}
	all := stallList{stalls: slices.Concat(polled.stalls, single.stalls, brief.stalls)}
	// The nearly idle times that were not examined are made of gaps, which must not count twice.
	all.unseen = max(polled.unseen, single.unseen+brief.unseen)
	expected := min(all.cost()+all.unseen, max(idle, all.cost()))
	if len(all.stalls) == 0 || s.Share(expected) < s.Limits.Share(stallShare) {
		return nil, nil
	}
	return reportStalls(ctx, s, all, expected)
}

// interrupted picks the long, nearly idle times that are more than one gap.
func interrupted(nearGaps, gaps []model.Range, shortest model.Time) (picked []int) {
	for k, whole := range nearGaps {
		i, j := startingIn(gaps, whole)
		fills := func(gap model.Range) bool { return gap.Length() > whole.Length()/10*9 }
		if whole.Length() >= shortest && !slices.ContainsFunc(gaps[i:j], fills) {
			picked = append(picked, k)
		}
	}
	return picked
}

// divideGaps picks by their length the gaps that are not part of a known stall.
func divideGaps(gaps []model.Range, known []stall, shortest model.Time) (long, short []int) {
	covered := make([]bool, len(gaps))
	for _, found := range known {
		for i, j := startingIn(gaps, found.Range); i < j; i++ {
			covered[i] = true
		}
	}
	for i, gap := range gaps {
		switch {
		case covered[i]:
		case gap.Length() >= shortest:
			long = append(long, i)
		default:
			short = append(short, i)
		}
	}
	return long, short
}

// examineLongest examines the longest of the picked gaps, as far as a small share of the log allows.
func (s gapSearch) examineLongest(ctx context.Context, picked []int) (list stallList, _ error) {
	slices.SortStableFunc(picked, func(a, b int) int { return cmp.Compare(s.gaps[b].Length(), s.gaps[a].Length()) })
	var examined, left model.Time
	budget := max(1000, s.Threads.History.Pages(model.Everything())/25)
	for _, i := range picked {
		if budget <= 0 {
			left += s.gaps[i].Length()
			continue
		}
		found, pages, err := s.examine(ctx, i)
		if err != nil {
			return list, err
		}
		if found != nil {
			list.stalls = append(list.stalls, *found)
		}
		examined += s.gaps[i].Length()
		budget -= pages
	}
	list.stalls = withoutProducers(list.stalls)
	// A nearly idle time is weaker evidence than a gap: one alone may be a producer's first.
	if s.nearlyIdle && len(list.stalls) == 1 && !list.stalls[0].lock {
		list.stalls = nil
	}
	list.unseen = model.Time(float64(left) * float64(list.cost()) / float64(max(examined, 1)))
	return list, nil
}

// sampleShort looks for a lock that is taken over and over. One short gap says little, so there have to be many, and
// half of those that are sampled have to look like a lock.
func (s gapSearch) sampleShort(ctx context.Context, picked []int) (list stallList, _ error) {
	const samples = 16
	var examined, all model.Time
	for _, i := range picked {
		all += s.gaps[i].Length()
	}
	if len(picked) < samples || s.Share(all) < s.Limits.Share(stallShare) {
		return list, nil
	}
	for k := range samples {
		i := picked[(2*k+1)*len(picked)/(2*samples)]
		found, _, err := s.examine(ctx, i)
		if err != nil {
			return list, err
		}
		examined += s.gaps[i].Length()
		if found != nil && found.lock && !found.producer {
			list.stalls = append(list.stalls, *found)
		}
		if misses := k + 1 - len(list.stalls); misses > samples/2 {
			return stallList{}, nil
		}
	}
	list.unseen = model.Time(float64(all-examined) * float64(list.cost()) / float64(examined))
	return list, nil
}

// examine replays the events around one gap, from the last to the next, and also returns how many pages that took.
func (s gapSearch) examine(ctx context.Context, i int) (*stall, int, error) {
	const mostPagesBack, mostPagesInside = 64, 256
	gap := s.gaps[i]
	history := s.Process.History
	processors := max(s.Process.Processors, 1)
	if history.Pages(gap) > mostPagesInside+2*processors {
		return nil, 1, nil // far too much happens for a program that is held up
	}
	window := history.Widen(gap, processors, 2*processors)
	if i > 0 && history.Pages(model.Range{From: s.gaps[i-1].From, To: gap.From}) <= mostPagesBack {
		window.From = min(window.From, s.gaps[i-1].From)
	}
	if i+1 < len(s.gaps) {
		window.To = min(window.To, s.gaps[i+1].From+1)
	}
	g := newWaitGraph(s.Threads, gap)
	g.joinsPolls = s.nearlyIdle
	if err := g.replay(ctx, history, window); err != nil {
		return nil, 0, err
	}
	return g.judge(s.waiters), max(history.Pages(window), 1), nil
}

// judge returns the stall in the graph's range, one that is marked as a producer's, or nil.
func (g *waitGraph) judge(waiters int) *stall {
	throughout := g.measured.Length()
	if g.joinsPolls { // the threads stop and start within the edges of a nearly idle time
		throughout -= throughout / 5
	}
	found := &stall{Range: g.measured, release: g.mainRelease(g.long(throughout))}
	culprit := g.find(found.by)
	if culprit == nil {
		return nil
	}
	sleeper := g.of(culprit)
	// A culprit that was ready to run was held back by the system, not by the program.
	if sleeper.overlap < g.measured.Length()/2 || g.joinsPolls && g.Reasons[sleeper.reason].Contends() {
		return nil
	}
	found.stack = sleeper.stack
	if culprit.reason == model.ReasonFinished { // those who started it were waiting for its result
		joiners := g.ancestors(culprit)
		found.waits = slices.DeleteFunc(found.waits, func(w *wait) bool { return joiners[w.thread] })
	}
	if len(found.waits) == 1 && g.queuedBehind(found.waits[0], sleeper) {
		found.lock = true
		return found
	}
	var progressed, outOfWork int
	for _, w := range found.waits {
		if w.ranOutOfWork(sleeper) {
			outOfWork++
		}
		if w.progressed() {
			progressed++
		}
	}
	found.lock = slices.ContainsFunc(found.waits, func(w *wait) bool { return w.cutOff(sleeper) })
	if found.lock {
		waiters--
	}
	found.producer = outOfWork > len(found.waits)/2 || g.joinsPolls && sleeper.pollsForWork()
	// One job can wake a whole pool of workers, of which few get anywhere.
	if !found.producer && progressed < max(waiters, len(found.waits)/2+1) {
		return nil
	}
	return found
}

// withoutProducers leaves out the threads that mostly hand out work. Their first gap, before they have handed out any,
// cannot be told from a stall.
func withoutProducers(stalls []stall) []stall {
	lead := map[model.ThreadID]int{}
	for _, found := range stalls {
		if found.producer {
			lead[found.by]--
		} else {
			lead[found.by]++
		}
	}
	return slices.DeleteFunc(stalls, func(found stall) bool { return found.producer || lead[found.by] <= 0 })
}
