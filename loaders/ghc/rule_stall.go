package ghc

import (
	"cmp"
	"context"
	"slices"

	"fermata/model"
)

// stall is a time when every capability was idle and the program had work that one thread held up.
type stall struct {
	model.Range
	release
	fed  bool // no stall after all: the waiters had finished what that thread gave them, and got more
	lock bool // the order of events is that of a lock
}

// inquiry examines the gaps of one list.
type inquiry struct {
	study
	gaps    []model.Range
	waiters int  // the fewest that make a stall
	lulls   bool // the gaps are lulls, in which a thread may nap many times
}

// stallSurvey is what was found in some gaps.
type stallSurvey struct {
	stalls []stall
	unseen model.Time // the gaps that were not examined are taken to be like those that were
}

func (v stallSurvey) cost() (total model.Time) {
	for _, found := range v.stalls {
		total += found.Length()
	}
	return total
}

// findStall tells a stall from a program that has nothing to do: when a stall ends, one thread sets waiters
// going, and they get on with work that they had before.
func findStall(ctx context.Context, s study) (*model.Finding, error) {
	if len(s.process.caps) > mostCaps {
		return nil, nil
	}
	gaps := common(s.process.caps, s.known(), func(c *stream) *model.Column[model.Range] { return &c.rests })
	lulls := common(s.process.caps, s.known(), func(c *stream) *model.Column[model.Range] { return &c.lulls })
	idle := max(overlap(gaps, s.r), overlap(lulls, s.r))
	shortest, least, waiters := s.milliseconds("stall_ms", 10), s.fraction("stall_percent", 5), int(s.limit("stall_waiters", 2))
	if s.share(idle) < least {
		return nil, nil
	}
	if s.share(idle) > 0.9 {
		waiters++ // a timer that drives a short pipeline looks the same
	}
	held, err := inquiry{s, lulls, waiters, true}.surveyLongest(ctx, brokenLulls(lulls, gaps, shortest))
	if err != nil {
		return nil, err
	}
	long, short := divideGaps(gaps, held.stalls, shortest)
	single, err := inquiry{s, gaps, waiters, false}.surveyLongest(ctx, long)
	if err != nil {
		return nil, err
	}
	brief, err := inquiry{s, gaps, waiters, false}.sampleShort(ctx, short)
	if err != nil {
		return nil, err
	}
	// The lulls that were not examined are made of gaps, which must not count twice.
	all := stallSurvey{slices.Concat(held.stalls, single.stalls, brief.stalls), max(held.unseen, single.unseen+brief.unseen)}
	expected := min(all.cost()+all.unseen, max(idle, all.cost()))
	if len(all.stalls) == 0 || s.share(expected) < least {
		return nil, nil
	}
	return s.reportStalls(ctx, all.stalls, all.cost(), expected)
}

// brokenLulls picks the long lulls that are more than one gap.
func brokenLulls(lulls, gaps []model.Range, shortest model.Time) (picked []int) {
	for k, lull := range lulls {
		i, j := within(len(gaps), lull, func(i int) model.Time { return gaps[i].From })
		if lull.Length() >= shortest && !slices.ContainsFunc(gaps[i:j], func(gap model.Range) bool { return gap.Length() > lull.Length()/10*9 }) {
			picked = append(picked, k)
		}
	}
	return picked
}

// divideGaps picks by their length the gaps that are not part of a known stall.
func divideGaps(gaps []model.Range, known []stall, shortest model.Time) (long, short []int) {
	covered := make([]bool, len(gaps))
	for _, found := range known {
		for i, j := within(len(gaps), found.Range, func(i int) model.Time { return gaps[i].From }); i < j; i++ {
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

// surveyLongest examines the longest of the picked gaps, as far as a small share of the log allows.
func (s inquiry) surveyLongest(ctx context.Context, picked []int) (v stallSurvey, _ error) {
	slices.SortStableFunc(picked, func(a, b int) int { return cmp.Compare(s.gaps[b].Length(), s.gaps[a].Length()) })
	var examined, left model.Time
	budget := max(1000, s.pages.Len()/25)
	for _, i := range picked {
		if budget <= 0 {
			left += s.gaps[i].Length()
			continue
		}
		found, pages, err := s.examine(ctx, i)
		if err != nil {
			return v, err
		}
		if found != nil {
			v.stalls = append(v.stalls, *found)
		}
		examined, budget = examined+s.gaps[i].Length(), budget-pages
	}
	// A lull is weaker evidence than a gap: one alone may be a producer's first.
	if v.stalls = withoutProducers(v.stalls); s.lulls && len(v.stalls) == 1 && !v.stalls[0].lock {
		v.stalls = nil
	}
	v.unseen = model.Time(float64(left) * float64(v.cost()) / float64(max(examined, 1)))
	return v, nil
}

// sampleShort looks for a lock that is taken over and over. One short gap says little, so there have to be many, and
// half of those that are sampled have to look like a lock.
func (s inquiry) sampleShort(ctx context.Context, picked []int) (v stallSurvey, _ error) {
	const samples = 16
	var examined, all model.Time
	for _, i := range picked {
		all += s.gaps[i].Length()
	}
	if len(picked) < samples || s.share(all) < s.fraction("stall_percent", 5) {
		return v, nil
	}
	for k := range samples {
		i := picked[(2*k+1)*len(picked)/(2*samples)]
		found, _, err := s.examine(ctx, i)
		if err != nil {
			return v, err
		}
		if examined += s.gaps[i].Length(); found != nil && found.lock && !found.fed {
			v.stalls = append(v.stalls, *found)
		}
		if misses := k + 1 - len(v.stalls); misses > samples/2 {
			return stallSurvey{}, nil
		}
	}
	v.unseen = model.Time(float64(all-examined) * float64(v.cost()) / float64(examined))
	return v, nil
}

// examine replays the events around one gap, from the last to the next, and also returns how many pages that took.
func (s inquiry) examine(ctx context.Context, i int) (*stall, int, error) {
	const mostPagesBack, mostPagesInside = 64, 256
	gap, caps := s.gaps[i], s.process.caps
	if s.countPages(caps, gap) > mostPagesInside+2*len(caps) {
		return nil, 1, nil // far too much happens for a program that is held up
	}
	window := s.widen(caps, gap, len(caps), 2*len(caps))
	if i > 0 && s.countPages(caps, model.Range{From: s.gaps[i-1].From, To: gap.From}) <= mostPagesBack {
		window.From = min(window.From, s.gaps[i-1].From)
	}
	if i+1 < len(s.gaps) {
		window.To = min(window.To, s.gaps[i+1].From+1)
	}
	g, err := s.waitsIn(ctx, caps, gap, window, s.lulls)
	if err != nil {
		return nil, 0, err
	}
	return g.judge(s.waiters), max(s.countPages(caps, window), 1), nil
}

// judge returns the stall in the graph's range, one that is marked as fed, or nil.
func (g *waitGraph) judge(waiters int) *stall {
	throughout := g.measured.Length()
	if g.joinsNaps { // the threads stop and start within a lull's edges
		throughout -= throughout / 5
	}
	found := &stall{Range: g.measured, release: g.mainRelease(g.long(throughout))}
	culprit := g.find(found.by)
	// A culprit that was ready to run was held back by the system, not by the program.
	if culprit == nil || g.of(culprit).overlap < g.measured.Length()/2 || g.joinsNaps && g.of(culprit).state.contends() {
		return nil
	}
	if culprit.state == stateFinished { // those who started it were waiting for its result
		joiners := g.ancestors(culprit)
		found.waits = slices.DeleteFunc(found.waits, func(w *wait) bool { return joiners[w.thread] })
	}
	sleeper := g.of(culprit)
	var progressed, dry int
	for _, w := range found.waits {
		if w.ranDry(sleeper) {
			dry++
		}
		if w.progressed() {
			progressed++
		}
	}
	if found.lock = slices.ContainsFunc(found.waits, func(w *wait) bool { return w.cutOff(sleeper) }); found.lock {
		waiters--
	}
	if len(found.waits) == 1 && found.waits[0].queuedBehind(sleeper) {
		found.lock = true
		return found
	}
	found.fed = dry > len(found.waits)/2 || g.joinsNaps && sleeper.pollsForWork()
	// One job wakes a whole pool of workers that wait in STM, but few of them get anywhere.
	if !found.fed && progressed < max(waiters, len(found.waits)/2+1) {
		return nil
	}
	return found
}

// withoutProducers leaves out the threads that mostly hand out work. Their first gap, before they have handed out any,
// cannot be told from a stall.
func withoutProducers(stalls []stall) []stall {
	lead := map[threadID]int{}
	for _, found := range stalls {
		if found.fed {
			lead[found.by]--
		} else {
			lead[found.by]++
		}
	}
	return slices.DeleteFunc(stalls, func(found stall) bool { return found.fed || lead[found.by] <= 0 })
}
