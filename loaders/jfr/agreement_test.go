package jfr_test

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/loaders/hotspot"
	"fermata/model"
	"fermata/model/heapmap"
)

func near(got, want, share, slack float64) bool { return math.Abs(got-want) <= share*want+slack }

func gcID(t *testing.T, trace *model.Trace, pause int) string {
	t.Helper()
	_, rest, _ := strings.Cut(textOf(must(trace.DescribePause(t.Context(), trace.Pauses.At(pause)))), "GC id ")
	id, _, _ := strings.Cut(rest, "\n")
	return id
}

// agree holds a recording against the GC log of the same run, which also has the pauses before it and after it.
func agree(t *testing.T, recording, log *model.Trace) {
	t.Helper()
	pauses := recording.Pauses
	first := 0
	for first < log.Pauses.Len() && gcID(t, log, first) != gcID(t, recording, 0) {
		first++
	}
	end := first + pauses.Len()
	if pauses.Len() < 5 || end > log.Pauses.Len() {
		t.Fatalf("got %d pauses, want nearly the log's %d", pauses.Len(), log.Pauses.Len())
	}
	shift := log.Pauses.StartAt(first) - pauses.StartAt(0)
	if first > 0 && log.Pauses.StartAt(first-1)-shift > recording.Start+100*model.Millisecond {
		t.Errorf("the log's pause at %v is not in the recording", log.Pauses.StartAt(first-1))
	}
	if end < log.Pauses.Len() && log.Pauses.StartAt(end)-shift < recording.Duration-100*model.Millisecond {
		t.Errorf("the log's pause at %v is not in the recording", log.Pauses.StartAt(end))
	}
	for i, got := range pauses.In(model.Everything()) {
		want := log.Pauses.At(first + i)
		gotKind, wantKind := *pauses.KindAt(i), *log.Pauses.KindAt(first + i)
		wantKind.Failure, _, _ = strings.Cut(wantKind.Failure, ":") // only a log says why
		if wantKind.Name == "Prepare Mixed" && recording.Runtime[1] == "JDK 11" {
			wantKind.Name = "Young"
		}
		if gotKind != wantKind {
			t.Errorf("pause %d is %+v, want %+v", i, gotKind, wantKind)
		}
		// The log's clock goes on while it writes its lines, and its stamps are in whole milliseconds.
		if !near(float64(got.Length()), float64(want.Length()), 0.05, 300e3) ||
			!near(float64(got.From+shift), float64(want.From), 0, 20e6) {
			t.Errorf("pause %d is %v, want %v", i, got.Shift(shift), want.Range)
		}
	}

	// Both are measured from the second pause, since what came before the first is known only to the log.
	within := func(trace *model.Trace, first int) model.Range {
		return model.Range{From: trace.Pauses.At(first).To, To: trace.Pauses.At(first + pauses.Len() - 1).To}
	}
	ours, theirs := within(recording, 0), within(log, first)
	got := figuresOf(must(recording.RuntimeStats(t.Context(), ours)).(model.MoreRuntimeStats).Beside())
	want := figuresOf(must(log.RuntimeStats(t.Context(), theirs)))
	if !slices.Equal(recording.Runtime[:len(log.Runtime)], log.Runtime) { // a log of JDK 11 has no version
		t.Errorf("the runtime is %v, want %v", recording.Runtime, log.Runtime)
	}
	// A log has whole MiB.
	if key := "peak_after_gc_bytes"; !near(got[key].(float64), want[key].(float64), 0.01, 2<<20) {
		t.Errorf("%s is %v, want %v", key, got[key], want[key])
	}
	for _, key := range []string{"allocated_bytes", "promoted_bytes"} {
		figure, known := got[key].(float64)
		if known && got["allocated_is_lower_bound"] == nil && !near(figure, want[key].(float64), 0.1, 4<<20) {
			t.Errorf("%s is %v, want %v", key, figure, want[key])
		}
	}
	if got["safepoints"] != nil {
		gotStops, wantStops := recording.Stops.Parts(ours), log.Stops.Parts(theirs)
		// Only a log has the time to leave a safepoint. JDK 11 records its cleaning up as part of reaching it.
		if gotStops.Sync < wantStops.Sync*9/10 || gotStops.Other == 0 ||
			!near(float64(gotStops.Total()), float64(wantStops.Total()-wantStops.Allocation), 0.07, 1e6) {
			t.Errorf("the stops are %+v, want %+v", gotStops, wantStops)
		}
	}
}

func TestARecordingAgreesWithTheLogOfItsRun(t *testing.T) {
	for _, name := range []string{"g1", "g1-11", "parallel", "serial", "zgc", "shenandoah"} {
		t.Run(name, func(t *testing.T) {
			agree(t, shop(t, name), load(t, corpus.Testdata("jfr/"+name+".log.gz")))
		})
	}
}

func TestThresholdsThatHideSafepointsAreNamed(t *testing.T) {
	for name, want := range map[string]bool{"serial": true, "parallel": false} {
		got := false
		for _, hint := range shop(t, name).Hints {
			got = got || hint.Feature == "Safepoints under 10 ms"
		}
		if got != want {
			t.Errorf("%s: the hint is given: %v, want %v", name, got, want)
		}
	}
}

func TestRegionsFillTheHeapMap(t *testing.T) {
	trace := shop(t, "g1")
	// These are the last states of the regions in jfr print.
	last := heapmap.Of(trace).Stats(model.Everything())
	wantIn(t, string(must(json.Marshal(last))), `"tiles":32`, `"eden":1`, `"old":14`)
	if got, least := heapmap.Of(trace).Len(), 2*trace.Pauses.Len(); got < least {
		t.Errorf("got %d snapshots, want one on either side of each pause, %d or more", got, least)
	}
}

func TestTheMachinesMemoryIsInBytes(t *testing.T) {
	if got := hotspot.ViewOf(shop(t, "g1")).MainRun().Memory; got < 1<<30 {
		t.Errorf("got %v bytes, want over a GiB", got)
	}
}
