package sched_test

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/profile"
	"fermata/model/sched"
)

// rawHistory is like a file: a replay knows nothing of what came before it, and wake-ups may be early, late or doubled.
type rawHistory []model.Transition

func (h rawHistory) Replay(_ context.Context, r model.Range, visit func(*model.Transition) error) error {
	first, _ := slices.BinarySearchFunc(h, r.From, func(c model.Transition, at model.Time) int {
		return cmp.Compare(c.Time, at)
	})
	for i := first; i < len(h) && h[i].Time < r.To; i++ {
		err := visit(&h[i])
		if err != nil {
			return err
		}
	}
	return nil
}

func (rawHistory) Pages(model.Range) int                     { return 1 }
func (rawHistory) Widen(r model.Range, _, _ int) model.Range { return r }

type numbers struct{}

func (numbers) Label(model.ThreadID, model.Time) string          { return "" }
func (numbers) Number(id model.ThreadID) (uint64, int)           { return uint64(id), 0 }
func (numbers) Find(number uint64, _ int) (model.ThreadID, bool) { return model.ThreadID(number), true }

// randomTrace spans several checkpoints. Thread 1 is a timer, so that what a wait was for shows only at its end.
func randomTrace(random *rand.Rand) *model.Trace {
	const timer, onBox, asleep = 1, model.FirstOwnReason, model.FirstOwnReason + 1
	reasons := []model.ReasonID{model.ReasonRunning, model.ReasonRunning, model.ReasonRunnable, onBox, onBox, asleep}
	live := []model.ThreadID{2, 3, 4, 5}
	next := model.ThreadID(6)
	var history rawHistory
	var spans []model.Interval
	stops := &model.Stops{}
	kind := stops.List.Intern(model.Kind{Name: "Young"})
	var stacks model.StackBuilder
	places := []model.StackID{0}
	for _, name := range []string{"take", "put"} {
		places = append(places, stacks.Stack(stacks.Frame(model.Frame{Name: name})))
	}
	var at model.Time
	for range 70_000 {
		at += model.Time(random.IntN(4))
		place := random.IntN(1 + random.IntN(len(live))) // so that some threads keep a state for long
		change := model.Transition{Time: at, Thread: live[place], Reason: reasons[random.IntN(len(reasons))]}
		switch dice := random.IntN(1000); {
		case dice < 10:
			change = model.Transition{Time: at, Thread: next, Waker: live[place], Kind: model.Create}
			live = slices.Insert(live, 0, next)
			next++
		case dice < 20 && len(live) > 4:
			change.Reason = model.ReasonRunning
			history = append(history, change)
			change.Reason = model.ReasonFinished
			live = slices.Delete(live, place, place+1)
		case dice < 21: // of a thread that has waited since before the trace
			change = model.Transition{Time: at, Thread: next, Waker: timer, Kind: model.Wake}
			live = append(live, next)
			next++
		case dice < 30: // perhaps of one that has finished
			change = model.Transition{Time: at, Thread: 2 + model.ThreadID(random.Int64N(int64(next-2))), Kind: model.Wake}
		case dice < 300:
			change.Kind = model.Wake
			change.Waker = []model.ThreadID{0, timer, live[random.IntN(len(live))]}[random.IntN(3)]
		case dice < 303:
			stops.Append(at, model.StopParts{Sync: 3, GC: 20}, kind, 0)
		case dice < 306:
			r := model.Range{From: at, To: at + model.Time(random.IntN(1<<random.IntN(16)))}
			spans = append(spans, model.Interval{Range: r, Ref: int64(change.Thread)})
		}
		change.Stack = places[len(history)%len(places)]
		history = append(history, change)
	}
	extent := model.Range{To: at + 1}
	threads := &model.Threads{
		ThreadNames: numbers{}, Noun: "thread", End: extent.To, History: history, Stacks: stacks.Snapshot(),
		Reasons: model.Reasons(
			model.Reason{State: model.ThreadBlocked, Name: "blocked on a box", Heading: "Box", Provisional: true},
			model.Reason{State: model.ThreadSleeping, Name: "sleeping", Heading: "Sleeping"}),
		Processes:  []model.Process{{Extent: extent, Recorded: extent, CompleteUntil: extent.To, Stops: stops}},
		Internal:   map[model.ThreadID]model.ReasonID{timer: asleep},
		Spans:      model.Ready(model.NewIntervals([]model.Kind{{Name: "request"}}, spans)),
		SpanThread: func(span model.Interval) model.ThreadID { return model.ThreadID(span.Ref) },
	}
	return analysis.Enrich(&model.Trace{Duration: extent.To, Threads: threads, Stops: stops, Spans: threads.Spans})
}

func plainPeriods(t *testing.T, threads *model.Threads) (periods []sched.Period) {
	t.Helper()
	check(t, sched.Periods(t.Context(), threads, threads.History, model.Everything(), func(p sched.Period) {
		if p.Reason >= model.ReasonRunning {
			periods = append(periods, p)
		}
	}))
	return periods
}

type threadColumn struct {
	thread  model.ThreadID
	heading string
}

func plainTotals(trace *model.Trace, periods []sched.Period, r model.Range) map[threadColumn]float64 {
	totals := map[threadColumn]float64{}
	for _, p := range periods {
		inside := p.Clip(r)
		var stopped model.Time
		if p.Reason == model.ReasonRunnable {
			stopped = trace.Stops.List.Covered(inside)
		}
		if stopped > 0 {
			totals[threadColumn{p.Thread, "Stopped"}] += float64(stopped)
		}
		if inside.Length() > stopped {
			totals[threadColumn{p.Thread, trace.Threads.Reasons[p.Reason].Heading}] += float64(inside.Length() - stopped)
		}
		if p.Reason == model.ReasonRunning && r.Contains(p.From) {
			totals[threadColumn{p.Thread, "Runs"}]++
		}
	}
	return totals
}

func sheetTable(t *testing.T, trace *model.Trace, id string, r model.Range) *model.Table {
	t.Helper()
	i := slices.IndexFunc(trace.Sheets, func(sheet model.Sheet) bool { return sheet.ID == id })
	table, err := trace.Sheets[i].Table(t.Context(), r)
	check(t, err)
	return table
}

func randomRange(random *rand.Rand, trace *model.Trace) model.Range {
	from := model.Time(random.Int64N(int64(trace.Duration)))
	return model.Range{From: from, To: min(from+1+model.Time(random.IntN(1<<(8+random.IntN(10)))), trace.Duration)}
}

func TestATableFromCheckpointsEqualsAPlainReplay(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	trace := randomTrace(random)
	periods := plainPeriods(t, trace.Threads)
	for range 30 {
		r := randomRange(random, trace)
		want := plainTotals(trace, periods, r)
		table := sheetTable(t, trace, "threads", r)
		for row := range table.Len {
			for column, heading := range table.Headings {
				if heading.Unit != model.UnitDuration && heading.Unit != model.UnitCount {
					continue
				}
				key := threadColumn{model.ThreadID(table.Cell(row, 0).Number), heading.Title}
				if got := table.Cell(row, column).Number; got != want[key] {
					t.Fatalf("%v, %v: got %v, want %v", r, key, got, want[key])
				}
				delete(want, key)
			}
		}
		if len(want) > 0 {
			t.Fatalf("%v: got no cells for %v", r, want)
		}
	}
}

func stateTotals(b *sched.Breakdown) map[model.ThreadState]model.Time {
	totals := map[model.ThreadState]model.Time{}
	for _, part := range b.Parts {
		totals[part.State] += part.Time
	}
	return totals
}

func TestASpansColumnsAndItsExplanationEqualAPlainReplay(t *testing.T) {
	trace := randomTrace(rand.New(rand.NewPCG(5, 6)))
	byThread := map[model.ThreadID][]sched.Period{}
	for _, p := range plainPeriods(t, trace.Threads) {
		byThread[p.Thread] = append(byThread[p.Thread], p)
	}
	spans, err := trace.Spans.Get(t.Context())
	check(t, err)
	columns, err := sched.SpanPartsOf(t.Context(), trace.Threads, spans)
	check(t, err)
	for i, span := range spans.In(model.Everything()) {
		thread := model.ThreadID(span.Ref)
		plain := plainTotals(trace, byThread[thread], span.Range)
		breakdown, err := sched.ExplainSpan(t.Context(), trace, span)
		check(t, err)
		explained := stateTotals(breakdown)
		unknown := span.Length()
		for _, reason := range trace.Threads.Reasons[model.ReasonRunning:] {
			want := model.Time(plain[threadColumn{thread, reason.Heading}])
			unknown -= want
			column := model.Time(columns.Time(i, reason.State).Number)
			if explained[reason.State] != want || column != want {
				t.Fatalf("%v, %s: got %d explained and %d in the table, want %d", span, reason.State,
					explained[reason.State], column, want)
			}
		}
		if got := explained[model.ThreadUnknown]; got != unknown {
			t.Fatalf("%v: got %d unknown, want %d", span, got, unknown)
		}
	}
}

func TestARangeAndTheCountsEqualAPlainReplay(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	trace := randomTrace(random)
	running, runnable, blocked := make([]int, trace.Duration), make([]int, trace.Duration), make([]int, trace.Duration)
	for _, p := range plainPeriods(t, trace.Threads) {
		counts := map[model.ReasonID][]int{model.ReasonRunning: running, model.ReasonRunnable: runnable, onLock: blocked}
		for at := p.From; at < p.To && counts[p.Reason] != nil; at++ {
			counts[p.Reason][at]++
		}
	}
	tracks, err := analysis.Tracks(t.Context(), trace, "thread-counts")
	check(t, err)
	series := tracks[0].Shape.(model.Chart).Layers[1].Series
	for range 30 {
		r := randomRange(random, trace)
		want := map[model.ThreadState]model.Time{}
		for at := r.From; at < r.To; at++ {
			switch {
			case trace.Stops.List.Covered(model.Range{From: at, To: at + 1}) > 0:
				want[model.ThreadStopped]++
			case running[at] > 0:
				want[model.ThreadRunning]++
			case runnable[at] > 0:
				want[model.ThreadRunnable]++
			}
		}
		breakdown, err := sched.ExplainRange(t.Context(), trace, r)
		check(t, err)
		got := stateTotals(breakdown)
		for _, state := range []model.ThreadState{model.ThreadStopped, model.ThreadRunning, model.ThreadRunnable} {
			if got[state] != want[state] {
				t.Fatalf("%v, %s: got %d, want %d", r, state, got[state], want[state])
			}
		}
		if got := series.At(r.From); math.Abs(got-float64(blocked[r.From])) > 1e-9 { // a step is a nanosecond here
			t.Fatalf("at %d: got %v blocked, want %d", r.From, got, blocked[r.From])
		}
	}
}

func TestWaitsByStackEqualAPlainReplay(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	trace := randomTrace(random)
	periods := plainPeriods(t, trace.Threads)
	ranges := []model.Range{model.Everything()}
	for range 30 {
		ranges = append(ranges, randomRange(random, trace))
	}
	for _, r := range ranges {
		want := make([]model.SampleTotal, trace.Threads.Stacks.Len())
		for _, p := range periods {
			if length := p.Clip(r).Length(); length > 0 && p.Stack != 0 && trace.Threads.Reasons[p.Reason].Waits() {
				want[p.Stack].Add(model.SampleTotal{Count: 1, Weight: int64(length)})
			}
		}
		got, err := profile.Sum(t.Context(), trace, trace.Profiles[0], r, profile.Filter{})
		check(t, err)
		if !slices.Equal(got.ByStack, want) {
			t.Fatalf("%v: got %v, want %v", r, got.ByStack, want)
		}
	}
}

func TestThreadsAreOfferedByHowLongTheyWaited(t *testing.T) {
	trace := readToy(t, exactTrace)
	got, err := profile.Threads(t.Context(), trace, trace.Profiles[0], model.Range{To: 30 * ms})
	check(t, err)
	if want := []string{"worker-N", "flusher", "worker-1", "worker-2"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
