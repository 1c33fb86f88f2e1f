package ghc

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"fermata/model"
)

// stall is a time when every capability was idle and the program had work that one thread held up.
type stall struct {
	model.Range
	release
	fed bool // no stall after all: the waiters had finished what that thread gave them, and got more
}

// findStall tells a stall from a program that has nothing to do: when a stall ends, one thread sets waiters
// going, and they get on with work that they had before.
func findStall(ctx context.Context, s study) (*model.Finding, error) {
	gaps := commonRests(s.process.caps, s.known())
	var idle model.Time
	var long []int
	for i, gap := range gaps {
		if idle += gap.Length(); gap.Length() >= s.milliseconds("stall_ms", 10) {
			long = append(long, i)
		}
	}
	least, waiters := s.fraction("stall_percent", 5), int(s.limit("stall_waiters", 2))
	if s.share(idle) < least {
		return nil, nil
	}
	if s.share(idle) > 0.9 {
		waiters++ // a timer that drives a short pipeline looks the same
	}
	slices.SortStableFunc(long, func(a, b int) int { return cmp.Compare(gaps[b].Length(), gaps[a].Length()) })

	var stalls []stall
	var cost, examined model.Time
	budget := max(1000, s.pages.Len()/25)
	for len(long) > 0 && budget > 0 {
		found, pages, err := s.examine(ctx, gaps, long[0], waiters)
		if err != nil {
			return nil, err
		}
		if found != nil {
			stalls = append(stalls, *found)
		}
		examined, budget, long = examined+gaps[long[0]].Length(), budget-pages, long[1:]
	}
	stalls = withoutProducers(stalls)
	for _, found := range stalls {
		cost += found.Length()
	}
	expected := cost // the gaps that were not examined are taken to be like those that were
	for _, i := range long {
		expected += model.Time(float64(gaps[i].Length()) * float64(cost) / float64(examined))
	}
	if len(stalls) == 0 || s.share(expected) < least {
		return nil, nil
	}
	return s.reportStalls(ctx, stalls, cost, expected)
}

// commonRests returns the times in r when all the capabilities were idle.
func commonRests(caps []*stream, r model.Range) []model.Range {
	if len(caps) == 0 {
		return nil
	}
	gaps := []model.Range{r}
	for _, c := range caps {
		var next []model.Range
		for _, gap := range gaps {
			keep := func(rest model.Range) {
				if rest = rest.Clip(gap); rest.Length() >= shortestRest {
					next = append(next, rest)
				}
			}
			i, _ := within(c.rests.Len(), gap, func(i int) model.Time { return c.rests.At(i).To })
			for ; i < c.rests.Len() && c.rests.At(i).From < gap.To; i++ {
				keep(c.rests.At(i))
			}
		}
		gaps = next
	}
	return gaps
}

// examine replays the events around one gap, from the last to the next, and also returns how many pages that took.
func (s study) examine(ctx context.Context, gaps []model.Range, i, waiters int) (*stall, int, error) {
	const mostPagesBack = 64
	gap, caps := gaps[i], s.process.caps
	window := s.widen(caps, gap, len(caps), 2*len(caps))
	if i > 0 && s.countPages(caps, model.Range{From: gaps[i-1].From, To: gap.From}) <= mostPagesBack {
		window.From = min(window.From, gaps[i-1].From)
	}
	if i+1 < len(gaps) {
		window.To = min(window.To, gaps[i+1].From+1)
	}
	g, err := s.waitsIn(ctx, caps, gap, window)
	if err != nil {
		return nil, 0, err
	}
	return g.judge(waiters), max(s.countPages(caps, window), 1), nil
}

// judge returns the stall in the graph's range, one that is marked as fed, or nil.
func (g *waitGraph) judge(waiters int) *stall {
	found := &stall{Range: g.measured, release: g.mainRelease(g.long(g.measured.Length()))}
	culprit := g.find(found.by)
	// A culprit that was ready to run was held back by the system, not by the program.
	if culprit == nil || g.of(culprit).overlap < g.measured.Length()/2 {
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
	if slices.ContainsFunc(found.waits, func(w *wait) bool { return w.cutOff(sleeper) }) {
		waiters--
	}
	if len(found.waits) == 1 && found.waits[0].queuedBehind(sleeper) {
		return found
	}
	found.fed = dry > len(found.waits)/2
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

func (s study) reportStalls(ctx context.Context, stalls []stall, cost, expected model.Time) (*model.Finding, error) {
	worst := stalls[0]
	unlabelled := func(w *wait) int { return 1 - min(len(s.labelIndex().all(w.thread.id)), 1) }
	slices.SortFunc(worst.waits, func(a, b *wait) int {
		return cmp.Or(cmp.Compare(a.state, b.state), unlabelled(a)-unlabelled(b), cmp.Compare(a.thread.id, b.thread.id))
	})
	everyone := "All " + model.Counted(len(s.process.caps), "capability")
	if len(s.process.caps) <= 2 {
		everyone = [...]string{1: "The only capability", 2: "Both capabilities"}[len(s.process.caps)]
	}
	times, atLeast := model.Counted(len(stalls), "time"), ""
	if len(stalls) <= 2 {
		times = [...]string{1: "once", 2: "twice"}[len(stalls)]
	}
	if expected > cost {
		atLeast = "at least "
	}
	inside, err := s.innermostSpan(ctx, worst.by, worst.Range)
	if inside != "" {
		inside = " It was inside the span " + quoted(inside) + "."
	}
	culprit := s.threadPhrase(worst.by, worst.at)
	return &model.Finding{
		ID: "stall", Severity: s.severity(expected, 0.15), Evidence: worst.Range, Track: worst.by.track(), Cost: expected,
		Headline: fmt.Sprintf("%s sat idle %s%s, for %s (%s), while %s waited for %s",
			everyone, atLeast, times, cost, s.portion(cost), s.waiterNames(worst.waits, 2), culprit),
		Detail: fmt.Sprintf("In the longest stall, of %s, %s, until %s ended the wait.%s If it holds a lock while it sleeps or "+
			"waits for I/O, move that wait out of the lock; if it hands out the work, have it work ahead.",
			worst.Length(), s.waiterStates(worst.waits), culprit, inside),
	}, err
}

func (s study) threadPhrase(id threadID, at model.Time) string {
	if text := s.labelIndex().at(id, at); text != "" {
		return quoted(text)
	}
	return id.String()
}

// waiterNames lists the first few waiters: “worker-1”, “worker-2” and 6 other threads.
func (s study) waiterNames(waits []*wait, named int) string {
	var names []string
	for _, w := range waits[:min(len(waits), named)] {
		names = append(names, s.threadPhrase(w.thread.id, w.From))
	}
	if len(waits) > named {
		names = append(names, model.Counted(len(waits)-named, "other thread"))
	}
	return enumerate(names)
}

func (s study) waiterStates(waits []*wait) string {
	const named = 8
	var byState [stateUnknown + 1][]*wait
	for _, w := range waits {
		byState[w.state] = append(byState[w.state], w)
	}
	var parts []string
	for state, waits := range byState {
		if verb := [...]string{" was ", " were "}; len(waits) > 0 {
			parts = append(parts, s.waiterNames(waits, named)+verb[min(len(waits)-1, 1)]+threadState(state).String())
		}
	}
	return strings.Join(parts, ", and ")
}

func enumerate(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// innermostSpan names the latest span that is open in the middle of r and covers most of it. Given a thread, it has to
// be one that the thread started.
func (s study) innermostSpan(ctx context.Context, thread threadID, r model.Range) (name string, err error) {
	spans, err := s.spans.Get(ctx)
	if err != nil {
		return "", err
	}
	for i := range spans.Open(r.From + r.Length()/2) {
		span := spans.At(i)
		if s.owners[span.Ref] == s.process && span.Clip(r).Length() > r.Length()/2 && (thread == 0 || s.spanThread(span) == thread) {
			name = spans.KindAt(i).Name
		}
	}
	return name, nil
}
