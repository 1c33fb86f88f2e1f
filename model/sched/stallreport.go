package sched

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"fermata/model"
)

const stallAdvice = "If it holds a lock while it sleeps or waits for I/O, move that wait out of the lock; " +
	"if it hands out the work, have it work ahead."

func reportStalls(ctx context.Context, s Scope, list stallList, expected model.Time) (*model.Finding, error) {
	threads := s.Threads
	worst := slices.MaxFunc(list.stalls, func(a, b stall) int { return cmp.Compare(a.Length(), b.Length()) })
	sortWaiters(threads, worst.waits)
	culprit := threads.Phrase(worst.by, worst.at)

	times := model.Counted(len(list.stalls), "time")
	switch len(list.stalls) {
	case 1:
		times = "once"
	case 2:
		times = "twice"
	}
	length := expected.String()
	if expected > list.cost() {
		times = "at least " + times
		length = "about " + length
	}
	headline := fmt.Sprintf("%s %s, for %s (%s), while %s waited for %s",
		whatStalled(s), times, length, s.Portion(expected), waiterNames(threads, worst.waits, 2), culprit)

	detail := fmt.Sprintf("In the longest stall, of %s, %s, until %s ended the wait. ",
		worst.Length(), waiterStates(threads, worst.waits), culprit)
	span, err := s.InnermostSpan(ctx, worst.by, worst.Range)
	if span != "" {
		detail += "It was inside the span " + model.Quoted(span) + ". "
	}
	if worst.stack != 0 {
		detail += "It was waiting in " + stackText(threads.Stacks, worst.stack) + ". "
	}
	return &model.Finding{
		ID: "stall", Severity: s.Severity(expected, 0.15), Headline: headline, Detail: detail + stallAdvice,
		Evidence: worst.Range, Track: threads.Track(worst.by), Cost: expected,
	}, err
}

func whatStalled(s Scope) string {
	noun := s.Threads.ProcessorNoun
	switch s.Process.Processors {
	case 0:
		return "Work was held up"
	case 1:
		return "The only " + noun + " sat idle"
	case 2:
		return "Both " + english.PluralWord(2, noun, "") + " sat idle"
	}
	return "All " + model.Counted(s.Process.Processors, noun) + " sat idle"
}

// sortWaiters groups waits by their reason, and puts first those that say most: a known reason, a labelled thread.
func sortWaiters(threads *model.Threads, waits []*wait) {
	reasonRank := func(w *wait) int {
		if w.reason == model.ReasonUnseen {
			return len(threads.Reasons)
		}
		return int(w.reason)
	}
	labelRank := func(w *wait) int {
		if threads.Label(w.thread.id, w.From) == "" {
			return 1
		}
		return 0
	}
	slices.SortFunc(waits, func(a, b *wait) int {
		return cmp.Or(reasonRank(a)-reasonRank(b), labelRank(a)-labelRank(b), cmp.Compare(a.thread.id, b.thread.id))
	})
}

// waiterNames lists the first few waiters: “worker-1”, “worker-2” and 6 other threads.
func waiterNames(threads *model.Threads, waits []*wait, named int) string {
	var names []string
	for _, w := range waits[:min(len(waits), named)] {
		names = append(names, threads.Phrase(w.thread.id, w.From))
	}
	if len(waits) > named {
		names = append(names, model.Counted(len(waits)-named, "other "+threads.Noun))
	}
	return english.WordSeries(names, "and")
}

// waiterStates says what sorted waits were for.
func waiterStates(threads *model.Threads, waits []*wait) string {
	const named = 8
	var parts []string
	for len(waits) > 0 {
		reason := waits[0].reason
		count := 1
		for count < len(waits) && waits[count].reason == reason {
			count++
		}
		verb := english.PluralWord(count, " was ", " were ")
		parts = append(parts, waiterNames(threads, waits[:count], named)+verb+threads.Reasons[reason].Name)
		waits = waits[count:]
	}
	return strings.Join(parts, ", and ")
}
