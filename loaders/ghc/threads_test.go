package ghc

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"fermata/loaders/eventlog"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/sched"
)

// handOver has "taker" wait for "giver" on another capability, and "giver" sleep until the timer manager wakes it.
func handOver() []byte {
	return newLog(nil).
		on(0).add(1, eventlog.CreateThread, 1).add(1, eventlog.ThreadLabel, 1, "taker").run(10, 20, 1, eventlog.BlockedOnMVar).
		add(75, eventlog.ThreadWakeup, 1, uint16(0)).run(80, 100, 1, eventlog.ThreadFinished).
		on(1).add(1, eventlog.ThreadLabel, 2, "giver").add(1, eventlog.ThreadLabel, 3, "TimerManager").run(5, 15, 2,
		eventlog.BlockedOnMVar).
		add(50, eventlog.RunThread, 3).add(52, eventlog.ThreadWakeup, 2, uint16(1)).stop(55, 3, eventlog.ForeignCall).
		add(60, eventlog.RunThread, 2).add(70, eventlog.ThreadWakeup, 1, uint16(0)).stop(90, 2, eventlog.ThreadFinished).bytes()
}

func TestThreadTable(t *testing.T) {
	trace := load(t, handOver())
	equal(t, "whole", tableText(table(t, trace, "threads", model.Everything())),
		`Thread=2; Label=giver; Running=40 ns; Runnable=8 ns; MVar=0 s; Sleeping=37 ns; Foreign call=0 s; Runs=2; Created=; Finished=0 µs; 
Thread=1; Label=taker; Running=30 ns; Runnable=19 ns; MVar=50 ns; Sleeping=0 s; Foreign call=0 s; Runs=2; Created=0 µs; Finished=0 µs; 
Thread=3; Label=TimerManager; Running=5 ns; Runnable=0 s; MVar=0 s; Sleeping=0 s; Foreign call=45 ns; Runs=1; Created=; Finished=; 
`)
	equal(t, "part", tableText(table(t, trace, "threads-by-label", model.Range{From: 18, To: 30})),
		`Label=taker; Threads=1; Running=2 ns; Runnable=0 s; MVar=10 ns; Sleeping=0 s; Runs=0; Created=0; Finished=0; Still alive=1; 
Label=giver; Threads=1; Running=0 s; Runnable=0 s; MVar=0 s; Sleeping=12 ns; Runs=0; Created=0; Finished=0; Still alive=1; 
`)
}

func TestAWaitLeadsToTheThreadThatEndedIt(t *testing.T) {
	trace := load(t, handOver())
	taker := track(t, trace, table(t, trace, "threads", model.Everything()).Track(1))
	equal(t, "lane", laneText(taker.Shape.(model.Band)),
		"1-10 runnable\n10-20 running\n20-70 blocked on an MVar, ended by giver\n70-80 runnable\n80-100 running\n")
	sections, err := taker.Inspect(t.Context(), model.Interval{Range: model.Range{From: 20, To: 70}})
	check(t, err)
	ender := sections[0].Facts[2]
	equal(t, "ender", fmt.Sprint(ender.Value, *ender.Place, ender.Track), "giver {60 ns 90 ns}threads:#2")
	equal(t, "by label", track(t, trace, "threads:giver").ID, "threads:#2")
	for _, missing := range []string{"threads:#9", "threads:nobody"} {
		_, err = analysis.Tracks(t.Context(), trace, missing)
		equal(t, "an error for "+missing, err != nil, true)
	}
}

func TestExplainsTheServersStall(t *testing.T) {
	threads := load(t, fromCorpus(t, "recorded/Server")).Threads
	sections, err := sched.Explain(t.Context(), threads, model.Range{From: 136 * ms, To: 174 * ms})
	check(t, err)
	mentions(t, sectionText(sections), "Blocked on an MVar=8\n", "Blocked in STM=1\n", "Sleeping=1\n",
		"Wait ended by=janitor <cache&evict>\n", "request=8\n", "evict=1\n")
}

func TestReplayEqualsASortOfAllEvents(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for seed := range uint64(4) {
		trace := load(t, busyLog(seed, 2+int(seed), 6000))
		s := trace.Events.Codec.(*codec)
		types := threadTypes()
		all := slices.DeleteFunc(allEvents(t, trace.Events), func(e model.Event) bool { return !types.Has(s.ids[e.Type]) })
		slices.SortStableFunc(all, func(a, b model.Event) int { return cmp.Compare(a.Time, b.Time) })
		from := model.Time(random.Int64N(int64(trace.Duration / 2)))
		for _, r := range []model.Range{model.Everything(), {From: from, To: from + trace.Duration/3}} {
			want := slices.DeleteFunc(slices.Clone(all), func(e model.Event) bool { return !r.Contains(e.Time) })
			check(t, s.program.log.replay(t.Context(), r, types, func(e event) error {
				if len(want) == 0 || want[0].Time != e.at || want[0].Stream != e.stream.index || !bytes.Equal(want[0].Data, e.Payload) {
					return fmt.Errorf("got %+v, want %+v", *e.Item, want[:min(len(want), 1)])
				}
				want = want[1:]
				return nil
			}))
			equal(t, "events left out", len(want), 0)
		}
	}
}

func TestThreadsRunAsLongAsTheCapabilities(t *testing.T) {
	trace := load(t, recording(t, "lock"))
	for _, r := range []model.Range{model.Everything(), {From: 30 * ms, To: 90 * ms}} {
		var sum float64
		threads := table(t, trace, "threads", r)
		for row := range threads.Len {
			sum += threads.Cell(row, 2).Number
		}
		equal(t, "running time", model.Time(sum), *summary(t, trace, r).Running)
	}
}

func matching(t *testing.T, trace *model.Trace, text string) []model.Event {
	t.Helper()
	matches := trace.Events.Codec.Matcher(func(candidate []byte) bool { return bytes.Contains(candidate, []byte(text)) })
	return slices.DeleteFunc(allEvents(t, trace.Events), func(e model.Event) bool { return !matches(&e) })
}

func TestMatcherEqualsAPlainSearch(t *testing.T) {
	trace := load(t, recording(t, "lock"))
	for _, text := range []string{"flusher", "MVar", "thread 1", "on cap 1", "START", "bytes"} {
		want := slices.DeleteFunc(allEvents(t, trace.Events), func(e model.Event) bool {
			return !bytes.Contains(append(trace.Events.Codec.Describe(nil, e), "\n"+trace.Events.ThreadName(e.Thread)...), []byte(text))
		})
		if got := matching(t, trace, text); len(got) != len(want) || len(want) == 0 {
			t.Errorf("%q: %d matches, want %d", text, len(got), len(want))
		}
	}
}
