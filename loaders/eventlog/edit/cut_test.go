package edit_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	logs "fermata/internal/testkit/eventlogtest"
	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/edit"
	"fermata/loaders/eventlog/inspect"
	"fermata/model"
)

func cut(t *testing.T, log []byte, from, to uint64, environment bool) []byte {
	t.Helper()
	var out bytes.Buffer
	r := model.Range{From: model.Time(from), To: model.Time(to)}
	if err := edit.Cut(t.Context(), &out, logs.Index(t, log), r, edit.CutOptions{Environment: environment}); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func label(time, thread uint64, text string) eventlog.Event {
	return logs.With(eventlog.ThreadLabel, 0, time, eventlog.Value{Number: thread}, eventlog.Value{Text: text})
}

func TestCutBringsWhatItsRangeReliesOn(t *testing.T) {
	log := logs.Log(t,
		logs.Event(eventlog.CreateThread, 0, 2, 1), label(3, 1, "gone"), logs.Event(eventlog.RunThread, 0, 4, 1),
		logs.Event(eventlog.StopThread, 0, 5, 1, uint64(eventlog.ThreadFinished), 0),
		logs.Event(eventlog.CreateThread, 0, 6, 2), label(7, 2, "old"), label(8, 2, "wörker"), logs.Event(eventlog.RunThread, 0, 9, 2),
		logs.Event(eventlog.HeapAllocated, 0, 10, 0, 100), logs.Event(eventlog.HeapAllocated, 0, 11, 0, 200),
		logs.Event(eventlog.CreateThread, 0, 25, 3), label(40, 3, "late"), logs.Event(eventlog.CreateThread, 0, 41, 4),
		label(42, 4, "unborn"),
		logs.Event(eventlog.CapCreate, global, 1, 0), logs.Event(eventlog.TaskCreate, global, 2, 0xA0, 0, 77),
		logs.With(eventlog.TickyCounterDef, global, 50, eventlog.Value{Number: 8}, eventlog.Value{}, eventlog.Value{},
			eventlog.Value{Text: "f"}),
		logs.Event(eventlog.CapDelete, global, 51, 0))
	wantLines(t, cut(t, log, 20, 30, false),
		"1 created cap 0", "11 c0 allocated on heap capset 0: 200 total bytes till now",
		"20 task 0xa0 created on cap 0 with OS kernel thread 77",
		"20 c0 creating thread 2", `20 c0 thread 2 has label "wörker"`, "20 c0 running thread 2", "25 c0 creating thread 3",
		"29 ticky counter definition 8, arity: 0, def kinds: , name: f, itbl: 0", `29 thread 3 has label "late"`,
		"29 c0 stopping thread 2 (thread yielding)", "29 fermata: the cut ends here")
}

func TestCutFromZeroKeepsTheWallClockAndWhatThreadsWaitFor(t *testing.T) {
	log := logs.Log(t, logs.Event(eventlog.WallClockTime, global, 1, 1, 50, 999_999_990),
		logs.Event(eventlog.CreateThread, 0, 2, 1), logs.Event(eventlog.RunThread, 0, 4, 1),
		logs.Event(eventlog.StopThread, 0, 5, 1, uint64(eventlog.BlockedOnSTM), 0), logs.Event(eventlog.RunThread, 0, 25, 1))
	var out bytes.Buffer
	if err := edit.Cut(t.Context(), &out, logs.Index(t, log), model.Range{From: 21, To: 30}, edit.CutOptions{FromZero: true}); err != nil {
		t.Fatal(err)
	}
	wantLines(t, out.Bytes(), "0 capset 1: wall clock time 51s 10ns (unix epoch)", "0 c0 creating thread 1", "0 c0 running thread 1",
		"0 c0 stopping thread 1 (blocked in STM retry)", "4 c0 running thread 1")
}

func TestABiographicalCensusGoesByItsOwnTime(t *testing.T) {
	census := func(written, taken uint64) []eventlog.Event {
		return []eventlog.Event{logs.Event(eventlog.HeapBioProfSampleBegin, global, written, 0, taken),
			logs.With(eventlog.HeapProfSampleString, global, written+1, eventlog.Value{}, eventlog.Value{Number: taken},
				eventlog.Value{Text: "VOID"}),
			logs.Event(eventlog.HeapProfSampleEnd, global, written+2, 0)}
	}
	wantLines(t, cut(t, logs.Log(t, slices.Concat(census(90, 10), census(93, 25), census(96, 40))...), 20, 30, false),
		"29 start heap prof sample 0 at time 25", "29 heap prof sample 0, residency 25, label VOID", "29 end prof sample 0",
		"29 fermata: the cut ends here")
}

// collections lists the start and end of each collection that has statistics and starts in a range.
func collections(events []eventlog.Event, from, to uint64) (found []uint64) {
	starts, led := map[uint16]uint64{}, map[uint16]bool{}
	for _, e := range events {
		switch e.ID {
		case eventlog.GCStart:
			starts[e.Cap] = e.Time
		case eventlog.GCStatsGHC:
			led[e.Cap] = true
		case eventlog.GCEnd:
			if led[e.Cap] && from <= starts[e.Cap] && starts[e.Cap] < to {
				found = append(found, starts[e.Cap], e.Time)
			}
			led[e.Cap] = false
		}
	}
	slices.Sort(found)
	return found
}

func checkRandomCuts(t *testing.T, log []byte, rounds int) {
	random := rand.New(rand.NewPCG(7, 8))
	events, original := logs.Events(t, log), outcome(t, log)
	for range min(rounds, len(events)) {
		a, b := events[random.IntN(len(events))].Time, events[random.IntN(len(events))].Time
		from, to := min(a, b), max(a, b)+1
		part := cut(t, log, from, to, false)
		if got := outcome(t, part); got != original {
			t.Fatalf("from %d to %d the cut is %s; want %s", from, to, got, original)
		}
		kept := logs.Events(t, part)
		if !slices.Equal(collections(kept, 0, 1<<62), collections(events, from, to)) {
			t.Fatalf("from %d to %d the collections differ", from, to)
		}
		// Those that depend on a collection or census from outside the range are left out, and so is the environment.
		dependent := []eventlog.ID{eventlog.GCStatsGHC, eventlog.HeapProfSampleCostCentre, eventlog.HeapProfSampleString,
			eventlog.HeapProfSampleEnd, eventlog.HeapBioProfSampleBegin, eventlog.ProgramEnv}
		for _, e := range events {
			if e.Time < from || e.Time >= to || slices.Contains(dependent, e.ID) {
				continue
			}
			at := slices.IndexFunc(kept, func(k eventlog.Event) bool { return logs.Same(k, e) })
			if at < 0 {
				t.Fatalf("from %d to %d, %q at %d is missing or out of place", from, to, e, e.Time)
			}
			kept = kept[at+1:]
		}
	}
}

func TestAnyCutIsValidAndKeepsItsRange(t *testing.T) {
	for _, name := range []string{"unruly", "profiled"} {
		t.Run(name, func(t *testing.T) { checkRandomCuts(t, logs.Recorded(t, name), 40) })
	}
	t.Run("corpus", func(t *testing.T) {
		logs.EachInCorpus(t, func(t *testing.T, _ string, log []byte) { checkRandomCuts(t, log, 4) })
	})
}

func TestGHCEventsAcceptsACut(t *testing.T) {
	log := logs.Recorded(t, "profiled")
	last := logs.Index(t, log).Runs[0].Last
	part := cut(t, log, last/3, last/2, false)
	if got, want := strings.Count(logs.Peer(t, part, "inc"), "\n"), len(logs.Events(t, part)); got != want {
		t.Errorf("ghc-events reads %d events of %d", got, want)
	}
	for _, machine := range []string{"threadrun", "threadpool", "tasks"} {
		if verdict := logs.Peer(t, part, "validate", machine); !strings.HasPrefix(verdict, "Valid") {
			t.Errorf("ghc-events validate %s: %.300s; want Valid", machine, verdict)
		}
	}
}

func TestCutCountsOnThroughJoinedLogs(t *testing.T) {
	run := logs.Log(t, logs.Event(eventlog.RequestSeqGC, 0, 10), logs.Event(eventlog.RequestParGC, 0, 100))
	joined := slices.Concat(run, run)
	wantLines(t, cut(t, joined, 105, 150, false), "10 c0 requesting sequential GC", "49 fermata: the cut ends here")
	if got := outcome(t, cut(t, joined, 50, 150, false)); got != inspect.Valid {
		t.Errorf("a cut across both is %s; want %s", got, inspect.Valid)
	}
	if err := edit.Cutter(bytes.NewReader(joined), int64(len(joined)))(t.Context(), new(bytes.Buffer),
		model.Range{From: 300, To: 400}); err == nil {
		t.Error("cutting a range past the end: got no error, want one")
	}
}
