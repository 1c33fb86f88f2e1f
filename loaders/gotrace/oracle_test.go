package gotrace_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	runtimetrace "runtime/trace"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/exp/trace"

	"fermata/loaders"
	"fermata/loaders/gotrace"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/sched"
)

// plainCount is what one straight read of the library's events adds up to.
type plainCount struct {
	cycles, pauses, goroutines int
	assist                     model.Time
	runnable                   model.Time // outside assists and a goroutine's own stop of the world
	schedProfile               model.Time // the waits that end, of goroutines that have run before
}

type plainGoroutine struct {
	runnable, assisting, stopping, hasRun bool
	since, readied, assistFrom            trace.Time
}

func countPlainly(data []byte) (count plainCount) {
	reader := must(trace.NewReader(bytes.NewReader(data)))
	goroutines := map[trace.GoID]*plainGoroutine{}
	var first, now trace.Time
	generation := 0
	advance := func(id trace.GoID) *plainGoroutine {
		if goroutines[id] == nil {
			goroutines[id] = new(plainGoroutine)
		}
		g := goroutines[id]
		if g.runnable && !g.assisting && !g.stopping {
			count.runnable += model.Time(now - g.since)
		}
		g.since = now
		return g
	}
	for {
		e, err := reader.ReadEvent()
		if errors.Is(err, io.EOF) {
			break
		}
		if must(e, err).Kind() == trace.EventSync {
			generation++
			if generation == 1 {
				first = e.Time()
			}
			continue
		}
		now = e.Time()
		switch e.Kind() {
		case trace.EventStateTransition:
			change := e.StateTransition()
			if change.Resource.Kind != trace.ResourceGoroutine {
				continue
			}
			from, to := change.Goroutine()
			g := advance(change.Resource.Goroutine())
			if g.runnable && g.hasRun && to != trace.GoRunnable {
				count.schedProfile += model.Time(now - g.readied)
			}
			if !g.runnable {
				g.readied = now
			}
			if from == trace.GoUndetermined && generation == 1 {
				g.since = first
			}
			g.runnable = to == trace.GoRunnable
			g.hasRun = g.hasRun || to == trace.GoRunning
		case trace.EventRangeBegin, trace.EventRangeActive, trace.EventRangeEnd:
			r, open := e.Range(), e.Kind() != trace.EventRangeEnd
			switch {
			case r.Name == "GC concurrent mark phase" && !open:
				count.cycles++
			case r.Name == "GC mark assist":
				g := advance(r.Scope.Goroutine())
				if !g.assisting {
					g.assistFrom = now
				} else if !open {
					count.assist += model.Time(now - g.assistFrom)
				}
				g.assisting = open
			case strings.HasPrefix(r.Name, "stop-the-world"):
				advance(e.Goroutine()).stopping = open
				if !open && strings.HasSuffix(r.Name, " termination)") {
					count.pauses++
				}
			}
		}
	}
	for id := range goroutines {
		advance(id)
	}
	count.goroutines = len(goroutines)
	return count
}

func runnableTime(t *testing.T, threads *model.Threads) (total model.Time) {
	t.Helper()
	err := sched.Periods(t.Context(), threads, threads.History, model.Everything(), func(wait sched.Period) {
		if wait.Reason == model.ReasonRunnable {
			total += wait.Length()
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return total
}

func checkAgainstPlainCount(t *testing.T, name string, data []byte) {
	t.Helper()
	loaded, want := load(data), countPlainly(data)
	figures := figuresOf(loaded)
	got := []int{int(figures["cycles"]), loaded.Pauses.Len(), int(figures["goroutines"]), int(figures["assist_ns"])}
	if want := []int{want.cycles, want.pauses, want.goroutines, int(want.assist)}; !slices.Equal(got, want) {
		t.Errorf("%s: got %v cycles, pauses, goroutines and ns of assists, want %v", name, got, want)
	}
	near(t, name+" runnable", float64(runnableTime(t, loaded.Threads)), float64(want.runnable), 0.001)
}

func TestFiguresAgreeWithTheLibrarysEvents(t *testing.T) {
	for _, name := range []string{"garbage", "explicit", "growth", "leak", "lock", "queue", "http"} {
		checkAgainstPlainCount(t, name, recording(t, name))
	}
}

// The count that our runnable time is held against gives the figure of go tool trace, under that tool's definition.
func TestRunnableTimeDiffersFromGoToolTraceByDefinition(t *testing.T) {
	for _, name := range []string{"garbage", "leak", "http"} {
		got := countPlainly(recording(t, name)).schedProfile
		near(t, name+" sched profile", float64(got), reported(t, name, "sched"), 0.001)
	}
}

// A snapshot begins at a later generation than the first, with goroutines and tasks under way.
func TestFlightRecorderSnapshot(t *testing.T) {
	recorder := runtimetrace.NewFlightRecorder(runtimetrace.FlightRecorderConfig{MinAge: time.Nanosecond, MaxBytes: 1})
	if err := recorder.Start(); err != nil {
		t.Fatal(err)
	}
	defer recorder.Stop()
	ctx, early := runtimetrace.NewTask(t.Context(), "early")
	runtimetrace.Log(ctx, "", "forgotten")
	for range 4 {
		must(recorder.WriteTo(io.Discard)) // ends a generation
	}
	early.End()
	runtimetrace.WithRegion(ctx, "collect", runtime.GC)
	runtimetrace.Log(ctx, "", "kept")
	var snapshot bytes.Buffer
	must(recorder.WriteTo(&snapshot))

	loaded := load(snapshot.Bytes())
	if len(loaded.Notices) > 0 {
		t.Errorf("got notices %v, want none", loaded.Notices)
	}
	spans := must(analysis.SpanTotals(t.Context(), loaded, model.Everything()))
	if len(spans) != 1 || spans["collect"].Count != 1 {
		t.Errorf("got spans %v, want only one of collect", spans)
	}
	if got := loaded.Markers.Name(0); got != "kept" {
		t.Errorf("got first marker %q, want kept", got)
	}
	checkAgainstPlainCount(t, "snapshot", snapshot.Bytes())
}

func TestTheNextGoIsRefusedByName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trace.out")
	data := bytes.Replace(recording(t, "little"), []byte("go 1.26"), []byte("go 1.27"), 1)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	session := loaders.Open(loaders.File(path), loaders.Options{})
	t.Cleanup(func() { _ = session.Close() })
	const want = "a trace of Go 1.27"
	if _, err := session.Load(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestAPartCanBeDrawnBeforeTheRestIsRead(t *testing.T) {
	data := recording(t, "growth")
	decoder := gotrace.Format().New(bytes.NewReader(data))
	if err := decoder.Advance(t.Context(), int64(len(data)-1), false); err != nil {
		t.Fatal(err)
	}
	part, whole := decoder.Snapshot(), load(data)
	if part == nil || len(part.Tracks) == 0 || part.Duration == 0 || part.Duration >= whole.Duration {
		t.Errorf("got %v, want tracks for a part of %s", part, whole.Duration)
	}
}
