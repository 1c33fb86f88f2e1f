package rules_test

import (
	"context"
	"strings"
	"testing"

	"fermata/internal/testkit/eventlogtest"
	"fermata/loaders/eventlog"
	"fermata/loaders/ghc"
	"fermata/model"
	"fermata/model/sched/rules"
)

// countedHistory counts the transitions that are replayed.
type countedHistory struct {
	model.ThreadHistory
	count *int
}

func (h countedHistory) Replay(ctx context.Context, r model.Range, visit func(*model.Transition) error) error {
	return h.ThreadHistory.Replay(ctx, r, func(change *model.Transition) error {
		*h.count++
		return visit(change)
	})
}

// relay is a log of nine threads that wake each other in a ring. Now and then the first sleeps for
// 300 ms during its turn, while the others wait.
func relay(t *testing.T, turns uint64) *model.Threads {
	t.Helper()
	const threads, turnsPerSleep = 9, 9 * 200
	var events []eventlog.Event
	var now uint64
	add := func(id eventlog.ID, after model.Time, fields ...uint64) {
		now += uint64(after)
		events = append(events, eventlogtest.Event(id, 0, now, fields...))
	}
	for thread := range uint64(threads) {
		add(eventlog.CreateThread, 1, thread+1)
	}
	for turn := range turns {
		thread := turn%threads + 1
		add(eventlog.RunThread, 1, thread)
		if turn%turnsPerSleep == turnsPerSleep-threads {
			add(eventlog.StopThread, 1, thread, uint64(eventlog.ForeignCall), 0)
			add(eventlog.RunThread, 300*model.Millisecond, thread)
		}
		add(eventlog.ThreadWakeup, 100*model.Microsecond, thread%threads+1, 0)
		add(eventlog.StopThread, 1, thread, uint64(eventlog.BlockedOnMVar), 0)
	}
	trace, err := ghc.Format().Bytes(t.Context(), eventlogtest.Log(t, events...))
	check(t, err)
	return trace.Threads
}

func judge(t *testing.T, threads *model.Threads) []model.Finding {
	t.Helper()
	found, err := rules.For(threads)[0].Check(t.Context(), model.Everything(), nil)
	check(t, err)
	return found
}

func TestALongerLogIsNotReplayedForLonger(t *testing.T) {
	replayed := func(turns uint64) (count int) {
		threads := relay(t, turns)
		threads.Processes[0].History = countedHistory{threads.Processes[0].History, &count}
		judge(t, threads)
		return count
	}
	short, long := replayed(100_000), replayed(400_000)
	if short == 0 || long > short*3/2 {
		t.Errorf("got %d transitions, and %d in a log four times as long; want about as many", short, long)
	}
}

func TestWhatWasNotSearchedForStallsIsTold(t *testing.T) {
	for turns, want := range map[uint64]bool{1_500: false, 400_000: true} {
		threads := relay(t, turns)
		threads.Processes[0].Idle = nil // as if other threads were busy during each sleep
		found, err := rules.For(threads)[0].Check(t.Context(), model.Everything(), model.Thresholds{"stall_waiters": 99})
		check(t, err)
		got := len(found) == 1 && found[0].ID == "stall-unchecked"
		if got != want {
			t.Errorf("after %d turns: got %v, want a remark on what was not searched: %v", turns, found, want)
		}
	}
}

// sharedLabels gives all workers one label, as goroutines have that started in one function.
type sharedLabels struct{ model.ThreadNames }

func (n sharedLabels) Label(thread model.ThreadID, at model.Time) string {
	family, _, _ := strings.Cut(n.ThreadNames.Label(thread, at), "-")
	return family
}

func TestASharedLabelIsNamedOnce(t *testing.T) {
	threads := load(t, recording("stall-sleep")).Threads
	threads.ThreadNames = sharedLabels{threads.ThreadNames}
	found := judge(t, threads)
	const want = ": “worker” and 3 other threads waited"
	if len(found) == 0 || !strings.Contains(found[0].Headline, want) {
		t.Errorf("got %v, want a headline with %q", found, want)
	}
}

// oneLabel gives every thread the same label, as goroutines of one function have.
type oneLabel struct{ model.ThreadNames }

func (oneLabel) Label(model.ThreadID, model.Time) string { return "handler" }

func TestAHolderIsToldApartFromWaitersOfItsLabel(t *testing.T) {
	threads := load(t, recording("stall-sleep")).Threads
	threads.ThreadNames = oneLabel{threads.ThreadNames}
	found := judge(t, threads)
	const want = "waited for “handler” (thread "
	if len(found) == 0 || !strings.Contains(found[0].Headline, want) {
		t.Errorf("got %v, want a headline with %q", found, want)
	}
}
