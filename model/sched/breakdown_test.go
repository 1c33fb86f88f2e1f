package sched_test

import (
	"fmt"
	"strings"
	"testing"

	"fermata/model"
	"fermata/model/sched"
)

func breakdownText(b *sched.Breakdown) string {
	var text strings.Builder
	for _, part := range b.Parts {
		fmt.Fprintf(&text, "%s %s %s [%s]; ", part.State, part.Time, part.Culprit, part.Code)
	}
	for _, stay := range b.Path {
		fmt.Fprintf(&text, "> %s ", stay.Thread)
	}
	return text.String()
}

// explainToy explains a span between two threads, which are numbered in the order in which they appear.
func explainToy(t *testing.T, text string, start, end model.ThreadID, from, to model.Time) string {
	t.Helper()
	trace := readToy(t, text)
	trace.Threads.SpanThread = func(model.Interval) model.ThreadID { return start }
	trace.Threads.SpanEndThread = func(model.Interval) model.ThreadID { return end }
	breakdown, err := sched.ExplainSpan(t.Context(), trace, model.Interval{Range: model.Range{From: from * ms, To: to * ms}})
	check(t, err)
	return breakdownText(breakdown)
}

func TestAWaitIsBlamedOnWhoHeldTheLockAndNotOnWhoPassedItOn(t *testing.T) {
	contains(t, explainToy(t, exactTrace, 3, 3, 5, 70),
		"blocked 50",
		"flusher [write ← flush ← main]; running 15", "> worker-2 > flusher > worker-1 > worker-2")
}

const pipeline = `0 front run - -
0 middle lock take -
0 back lock take -
10 middle run - front
11 front lock reply -
12 back run - middle
13 middle lock take -
15 back disk query -
55 back run - -
56 middle run - back
57 back lock take -
58 front run - middle
70 front exit - -`

func TestAWaitIsFollowedDownAPipeline(t *testing.T) {
	contains(t, explainToy(t, pipeline, 1, 1, 5, 60), "blocked 47", "back [query]; running 8",
		"> front > middle > back > middle > front")
}

func TestASpanThatChangesThreadsFollowsTheWork(t *testing.T) {
	contains(t, explainToy(t, pipeline, 1, 3, 5, 56), "io 40", "back [query]; running 5", "> front > middle > back")
}

func TestARangeGoesToTheThreadWithWhichTheProgramWentOn(t *testing.T) {
	breakdown, err := sched.ExplainRange(t.Context(), readToy(t, exactTrace), model.Range{From: 2 * ms, To: 70 * ms})
	check(t, err)
	contains(t, breakdownText(breakdown), "blocked 48", "flusher [write ← flush ← main]; running 20")
}
