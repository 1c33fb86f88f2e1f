package edit_test

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	logs "fermata/internal/testkit/eventlogtest"
	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/edit"
	"fermata/loaders/eventlog/inspect"
)

const global = eventlog.NoCap

func merge(t testing.TB, options edit.MergeOptions, parts ...[]byte) []byte {
	t.Helper()
	var inputs []edit.Input
	for i, part := range parts {
		inputs = append(inputs, edit.Input{Name: fmt.Sprint(i), Log: logs.Index(t, part)})
	}
	var merged bytes.Buffer
	if _, err := edit.Merge(t.Context(), &merged, inputs, options); err != nil {
		t.Fatal(err)
	}
	return merged.Bytes()
}

func outcome(t *testing.T, log []byte) (worst inspect.Outcome) {
	t.Helper()
	verdicts, err := inspect.Validate(t.Context(), logs.Index(t, log), inspect.Machines())
	if err != nil {
		t.Fatal(err)
	}
	for _, verdict := range verdicts {
		if worst = max(worst, verdict.Outcome); verdict.Outcome == inspect.Invalid {
			t.Log(verdict)
		}
	}
	return worst
}

// wantLines checks the events of a log in the order of time.
func wantLines(t *testing.T, log []byte, want ...string) {
	t.Helper()
	events := logs.Events(t, log)
	slices.SortStableFunc(events, func(a, b eventlog.Event) int { return cmp.Compare(a.Time, b.Time) })
	var got []string
	for _, e := range events {
		got = append(got, strings.Replace(fmt.Sprintf("%d c%d %s", e.Time, e.Cap, e), " c65535", "", 1))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func process(t *testing.T, wallNanos uint64) []byte {
	return logs.Log(t,
		logs.Event(eventlog.CapsetCreate, global, 1, 0, 2), logs.Event(eventlog.CapsetAssignCap, global, 2, 0, 1),
		logs.Event(eventlog.WallClockTime, global, 3, 1, 50, wallNanos+3), logs.Event(eventlog.TaskCreate, global, 4, 0xA0, 1, 77),
		logs.With(eventlog.ProfSampleCostCentre, global, 5, eventlog.Value{Number: 1}, eventlog.Value{},
			eventlog.Value{Stack: []uint32{2, 1}}),
		logs.Event(eventlog.HeapBioProfSampleBegin, global, 9, 0, 6),
		logs.Event(eventlog.StopThread, 1, 6, 3, uint64(eventlog.BlockedOnBlackHole), 2),
		logs.Event(eventlog.StopThread, 1, 7, 3, uint64(eventlog.StackOverflow), 1024), logs.Event(eventlog.HeapLive, 1, 8, 0, 64))
}

func TestMergeRenumbersAndAlignsByWallClock(t *testing.T) {
	wantLines(t, merge(t, edit.MergeOptions{}, process(t, 100), process(t, 0)),
		"1 created capset 2 of type CapsetOsProcess", "2 assigned cap 3 to capset 2",
		"3 capset 3: wall clock time 50s 3ns (unix epoch)", "4 task 0xa1 created on cap 3 with OS kernel thread 78",
		"5 cap no 3, prof sample 0, cost centre stack 5, 4", "6 c3 stopping thread 6 (blocked on black hole owned by thread 5)",
		"7 c3 stopping thread 6 (stack overflow, size 1024)", "8 c3 live data in heap capset 2: 64 bytes",
		"9 start heap prof sample 0 at time 6",
		"101 created capset 0 of type CapsetOsProcess", "102 assigned cap 1 to capset 0",
		"103 capset 1: wall clock time 50s 103ns (unix epoch)", "104 task 0xa0 created on cap 1 with OS kernel thread 77",
		"105 cap no 1, prof sample 0, cost centre stack 2, 1", "106 c1 stopping thread 3 (blocked on black hole owned by thread 2)",
		"107 c1 stopping thread 3 (stack overflow, size 1024)", "108 c1 live data in heap capset 0: 64 bytes",
		"109 start heap prof sample 0 at time 106")
	if last := logs.Index(t, merge(t, edit.MergeOptions{AlignStarts: true}, process(t, 100), process(t, 0))).Runs[0].Last; last != 9 {
		t.Errorf("with the starts aligned, the log ends at %d; want 9", last)
	}
}

func TestPerfEventsJoinTheirTasksCapabilities(t *testing.T) {
	program := logs.Log(t, logs.Event(eventlog.TaskCreate, global, 10, 0xA0, 0, 77),
		logs.Event(eventlog.TaskMigrate, global, 20, 0xA0, 0, 1), logs.Event(eventlog.TaskDelete, global, 30, 0xA0))
	perf := logs.Log(t, logs.Event(eventlog.PerfTracepoint, global, 5, 1, 77), logs.Event(eventlog.PerfTracepoint, global, 15, 1, 77),
		logs.Event(eventlog.PerfCounter, global, 25, 2, 77, 9), logs.Event(eventlog.PerfTracepoint, global, 26, 1, 88),
		logs.Event(eventlog.PerfTracepoint, global, 35, 1, 77))
	for _, parts := range [][][]byte{{program, perf}, {perf, program}} {
		wantLines(t, merge(t, edit.MergeOptions{}, parts...),
			"5 perf event tracepoint 1 reached in OS thread 77", "10 task 0xa0 created on cap 0 with OS kernel thread 77",
			"15 c0 perf event tracepoint 1 reached in OS thread 77", "20 task 0xa0 migrated from cap 0 to cap 1",
			"25 c1 perf event counter 2 incremented by 10 in OS thread 77", "26 perf event tracepoint 1 reached in OS thread 88",
			"30 task 0xa0 deleted", "35 perf event tracepoint 1 reached in OS thread 77")
	}
}

func TestMergeWidensOlderLayouts(t *testing.T) {
	ghc782 := eventlog.NewHeader([]eventlog.EventType{
		{ID: eventlog.StopThread, Size: 6}, {ID: eventlog.GCStatsGHC, Size: 50}, {ID: eventlog.NonmovingHeapCensus, Size: 13},
		{ID: eventlog.UserMarker, Size: eventlog.Variable}, {ID: 250, Size: 1},
	})
	old := logs.LogWith(t, ghc782, logs.Event(eventlog.StopThread, global, 1, 1, 13),
		logs.Event(eventlog.GCStatsGHC, global, 2, 0, 0, 900, 0, 0, 2, 600, 900),
		eventlog.Event{ID: eventlog.NonmovingHeapCensus, Cap: global, Time: 3, Payload: append([]byte{9}, make([]byte, 12)...)},
		eventlog.Event{ID: 250, Cap: global, Time: 4, Payload: []byte{1}})
	current := logs.LogWith(t, eventlog.NewHeader(append(eventlog.StandardHeader().Types, eventlog.EventType{ID: 250, Size: 2})),
		logs.Event(eventlog.StopThread, global, 5, 1, 12, 0), logs.Event(eventlog.GCStatsGHC, global, 6, 0, 0, 0, 0, 0, 1, 0, 0, 0),
		logs.Event(eventlog.NonmovingHeapCensus, global, 7, 24, 0, 0, 0),
		eventlog.Event{ID: 250, Cap: global, Time: 8, Payload: []byte{2, 3}})
	events := logs.Events(t, merge(t, edit.MergeOptions{}, old, current))
	got := fmt.Sprintf("%s %d %d %v %s %v", events[0], events[1].Number("par_balanced"), events[2].Number("block_size"),
		events[3].Payload, events[4], events[7].Payload)
	if want := "stopping thread 1 (blocked in STM retry) 450 512 [1] stopping thread 2 (blocked in STM retry) [2 3]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestMergesOfMergesAreValidAndWhole(t *testing.T) {
	unruly, profiled := logs.Recorded(t, "unruly"), logs.Recorded(t, "profiled")
	pair := merge(t, edit.MergeOptions{}, unruly, profiled)
	all := merge(t, edit.MergeOptions{}, pair, unruly, pair)
	if got := outcome(t, all); got != inspect.Valid {
		t.Errorf("the merged log is %s; want %s", got, inspect.Valid)
	}
	want := 3*len(logs.Events(t, unruly)) + 2*len(logs.Events(t, profiled))
	if got := len(logs.Events(t, all)); got != want {
		t.Errorf("got %d events, want %d", got, want)
	}
	if got := strings.Count(logs.Peer(t, all, "inc"), "\n"); got != want {
		t.Errorf("ghc-events reads %d events, want %d", got, want)
	}
	for _, machine := range []string{"threadrun", "threadpool", "tasks"} {
		if verdict := logs.Peer(t, all, "validate", machine); !strings.HasPrefix(verdict, "Valid") {
			t.Errorf("ghc-events validate %s: %.300s; want Valid", machine, verdict)
		}
	}
}

func TestEveryCorpusLogMergesWithOurs(t *testing.T) {
	ours := logs.Recorded(t, "unruly")
	count := len(logs.Events(t, ours))
	logs.EachInCorpus(t, func(t *testing.T, _ string, log []byte) {
		merged := merge(t, edit.MergeOptions{Environment: true}, log, ours)
		if got, want := outcome(t, merged), outcome(t, log); got != want {
			t.Errorf("the merged log is %s, and the original %s", got, want)
		}
		if got, want := len(logs.Events(t, merged)), count+len(logs.Events(t, log)); got < want || got > want+6 {
			t.Errorf("got %d events, want %d and perhaps a process and a note", got, want)
		}
	})
}

func TestACutShortLogStaysIncompleteAndGetsAProcess(t *testing.T) {
	killed := logs.Log(t, logs.Event(eventlog.RunThread, 1, 5, 9))
	merged := merge(t, edit.MergeOptions{}, killed[:len(killed)-2])
	wantLines(t, merged, "0 created capset 0 of type CapsetOsProcess", "0 assigned cap 1 to capset 0",
		"0 fermata: some events were missing from the log that this one was made from", "5 c1 running thread 9")
	if got := outcome(t, merged); got != inspect.Incomplete {
		t.Errorf("the merged log is %s; want %s", got, inspect.Incomplete)
	}
}

func TestMergeRefusesNumbersThatDoNotFit(t *testing.T) {
	for _, event := range []eventlog.Event{logs.Event(eventlog.GCEnd, 40_000, 1), logs.Event(eventlog.RunThread, 0, 1, 3<<30)} {
		input := edit.Input{Log: logs.Index(t, logs.Log(t, event))}
		if _, err := edit.Merge(t.Context(), new(bytes.Buffer), []edit.Input{input, input}, edit.MergeOptions{}); err == nil {
			t.Errorf("merged two of %q on cap %d", event, event.Cap)
		}
	}
}

func TestEnvironmentIsKeptOnlyWhenAsked(t *testing.T) {
	log := logs.Log(t, logs.With(eventlog.ProgramEnv, global, 5, eventlog.Value{}, eventlog.Value{Strings: []string{"KEY=hunter2"}}),
		logs.Event(eventlog.GCEnd, 0, 50))
	for _, asked := range []bool{false, true} {
		for name, written := range map[string][]byte{
			"merge": merge(t, edit.MergeOptions{Environment: asked}, log, log), "cut around": cut(t, log, 0, 10, asked),
			"cut after": cut(t, log, 10, 60, asked),
		} {
			if bytes.Contains(written, []byte("hunter2")) != asked {
				t.Errorf("%s, asked %v; want the secret only if asked", name, asked)
			}
		}
	}
}
