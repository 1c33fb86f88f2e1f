package ghc

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"fermata/model"
)

func (s study) reportStalls(ctx context.Context, stalls []stall, cost, expected model.Time) (*model.Finding, error) {
	worst := slices.MaxFunc(stalls, func(a, b stall) int { return cmp.Compare(a.Length(), b.Length()) })
	unlabelled := func(w *wait) int { return 1 - min(len(s.labelIndex().all(w.thread.id)), 1) }
	slices.SortFunc(worst.waits, func(a, b *wait) int {
		return cmp.Or(cmp.Compare(a.state, b.state), unlabelled(a)-unlabelled(b), cmp.Compare(a.thread.id, b.thread.id))
	})
	everyone := "All " + model.Counted(len(s.process.caps), "capability")
	if len(s.process.caps) <= 2 {
		everyone = [...]string{1: "The only capability", 2: "Both capabilities"}[len(s.process.caps)]
	}
	times, about := model.Counted(len(stalls), "time"), ""
	if len(stalls) <= 2 {
		times = [...]string{1: "once", 2: "twice"}[len(stalls)]
	}
	if expected > cost {
		times, about = "at least "+times, "about "
	}
	inside, err := s.innermostSpan(ctx, worst.by, worst.Range)
	if inside != "" {
		inside = " It was inside the span " + quoted(inside) + "."
	}
	culprit := s.threadPhrase(worst.by, worst.at)
	return &model.Finding{
		ID: "stall", Severity: s.severity(expected, 0.15), Evidence: worst.Range, Track: worst.by.track(), Cost: expected,
		Headline: fmt.Sprintf("%s sat idle %s, for %s%s (%s), while %s waited for %s",
			everyone, times, about, expected, s.portion(expected), s.waiterNames(worst.waits, 2), culprit),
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
	return english.WordSeries(names, "and")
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
