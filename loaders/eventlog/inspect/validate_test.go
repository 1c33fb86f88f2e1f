package inspect

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fermata/internal/testkit/corpus"
	logs "fermata/internal/testkit/eventlogtest"
	"fermata/loaders/eventlog"
)

func create(capability uint16, time, thread uint64) eventlog.Event {
	return logs.Event(eventlog.CreateThread, capability, time, thread)
}

func run(capability uint16, time, thread uint64) eventlog.Event {
	return logs.Event(eventlog.RunThread, capability, time, thread)
}

func stop(capability uint16, time, thread uint64, status eventlog.StopStatus) eventlog.Event {
	return logs.Event(eventlog.StopThread, capability, time, thread, uint64(status), 0)
}

// healthyEvents leaves thread 1 finished, spark thread 2 running on cap 1, thread 3 queued and task 0xa alive.
func healthyEvents() []eventlog.Event {
	return []eventlog.Event{
		create(0, 2, 1), run(0, 3, 1), logs.Event(eventlog.ThreadWakeup, 0, 4, 1, 0), stop(0, 5, 1, eventlog.BlockedOnMVar),
		logs.Event(eventlog.ThreadWakeup, 0, 7, 1, 0), run(0, 8, 1), stop(0, 12, 1, eventlog.ThreadFinished),
		logs.Event(eventlog.ThreadWakeup, 0, 13, 1, 0), create(0, 14, 3),
		create(1, 15, 2), logs.Event(eventlog.CreateSparkThread, 1, 16, 2), run(1, 17, 2), stop(1, 18, 2, eventlog.ThreadYielding),
		run(1, 19, 2), logs.Event(eventlog.SparkRun, 1, 20), logs.Event(eventlog.SparkSteal, 1, 23, 0),
		logs.Event(eventlog.TaskCreate, global, 1, 0xA, 0, 77), logs.Event(eventlog.TaskMigrate, global, 9, 0xA, 1, 0),
	}
}

// objections lists the machines that find a log invalid, and the state that the first gives.
func objections(t *testing.T, log []byte) (machines, state string) {
	t.Helper()
	verdicts, err := Validate(t.Context(), logs.Index(t, log), Machines())
	if err != nil {
		t.Fatal(err)
	}
	for _, verdict := range slices.Backward(verdicts) {
		if verdict.Outcome == Invalid {
			machines, state = verdict.Machine+" "+machines, verdict.State
		}
	}
	return strings.TrimSpace(machines), state
}

func TestViolations(t *testing.T) {
	for _, c := range []struct {
		event           eventlog.Event
		machines, state string
	}{
		{run(0, 50, 3), "", ""},
		{run(0, 50, 9), "threads", "thread 9 has not been created"},
		{run(0, 50, 1), "threads", "thread 1 has finished"},
		{run(0, 50, 2), "threads threadrun sparks", "thread 2 is already running on cap 1"},
		{run(1, 50, 3), "threads threadrun sparks", "cap 1 is still running thread 2"},
		{run(global, 50, 3), "threads threadrun sparks", "the event is not on any capability"},
		{stop(0, 50, 3, eventlog.ThreadYielding), "threads threadrun", "thread 3 is not running, and cap 0 is idle"},
		{create(0, 50, 3), "threads threadpool", "thread 3 exists and is waiting to run"},
		{logs.Event(eventlog.ThreadWakeup, 0, 50, 9, 0), "threads", "thread 9 has not been created"},
		{logs.Event(eventlog.MigrateThread, 0, 50, 1, 1), "threadpool", "thread 1 has finished"},
		{logs.Event(eventlog.CreateSparkThread, 0, 50, 2), "sparks", "spark thread 2 is running"},
		{logs.Event(eventlog.TaskCreate, global, 50, 0xA, 0, 78), "tasks taskpool", "task 0xa already exists"},
		{logs.Event(eventlog.TaskCreate, global, 50, 0xB, 0, 77), "tasks", "kernel thread 77 already belongs to task 0xa"},
		{logs.Event(eventlog.TaskDelete, global, 50, 0xB), "tasks taskpool", "task 0xb does not exist"},
	} {
		if machines, state := objections(t, logs.Log(t, append(healthyEvents(), c.event)...)); machines != c.machines || state != c.state {
			t.Errorf("%q on cap %d: %q object with %q, want %q with %q", c.event, c.event.Cap, machines, state, c.machines, c.state)
		}
	}
}

func TestTiesAcrossCapabilitiesMayComeInEitherOrder(t *testing.T) {
	for handover, want := range map[uint64]string{1000: "", 1001: "threads threadrun"} {
		log := logs.Log(t, run(0, 1000, 1), stop(0, 1000, 1, eventlog.ThreadFinished),
			create(1, 10, 1), run(1, 20, 1), stop(1, handover, 1, eventlog.ThreadYielding))
		if got, _ := objections(t, log); got != want {
			t.Errorf("with the stop at %d, %q object, want %q", handover, got, want)
		}
	}
}

func TestOnlyARuntimeWithoutThreadsFinishesAThreadTwice(t *testing.T) {
	for runtime, want := range map[string]string{"GHC-9.0.2 rts_l": "", "GHC-9.0.2 rts_thr_l": "threads threadpool"} {
		log := logs.Log(t, append(healthyEvents(), run(0, 50, 1), stop(0, 51, 1, eventlog.ThreadFinished),
			logs.With(eventlog.RTSIdentifier, global, 1, eventlog.Value{}, eventlog.Value{Text: runtime}))...)
		if got, _ := objections(t, log); got != want {
			t.Errorf("%s: %q object, want %q", runtime, got, want)
		}
	}
}

func TestSimulateAndProfile(t *testing.T) {
	log := logs.Index(t, logs.Log(t, append(healthyEvents(), run(0, 50, 1))...))
	threads, sparks := Machines()[0], Machines()[5]
	var steps, stays, sparkStays strings.Builder
	verdict, err := Simulate(t.Context(), &steps, log, threads)
	if err != nil || !strings.HasPrefix(steps.String(),
		"Trace:\n2: cap 0: creating thread 1 => thread 1: queued\n3: cap 0: running thread 1 => thread 1: running\n") {
		t.Errorf("%v:\n%s; want thread 1 to be queued and then running", err, &steps)
	}
	wantText(t, verdict.String(), "threads     invalid at 50 ns\n  event: 50: cap 0: running thread 1\n  state: thread 1 has finished")
	if _, err := Profile(t.Context(), &stays, log, threads); err != nil {
		t.Fatal(err)
	}
	const heading = "thread\tstate\tentered_ns\tduration_ns\n"
	wantText(t, stays.String(), heading+"1\tqueued\t2\t1\n1\trunning\t3\t2\n1\tblocked\t5\t2\n1\tqueued\t7\t1\n1\trunning\t8\t4\n"+
		"2\tqueued\t15\t2\n2\trunning\t17\t1\n2\tqueued\t18\t1\n\n")
	if _, err := Profile(t.Context(), &sparkStays, log, sparks); err != nil {
		t.Fatal(err)
	}
	wantText(t, sparkStays.String(), heading+"2\tcreated\t16\t1\n2\tlooking for a spark\t17\t1\n2\tcreated\t18\t1\n"+
		"2\tlooking for a spark\t19\t1\n2\trunning spark 1\t20\t3\n\n")
}

func wantHealthy(t *testing.T, log []byte) {
	t.Helper()
	if machines, state := objections(t, log); machines != "" {
		t.Errorf("%s object: %s", machines, state)
	}
}

func TestRecordedLogsAreHealthy(t *testing.T) {
	wantHealthy(t, logs.Recorded(t, "unruly"))
	wantHealthy(t, logs.Recorded(t, "profiled"))
	t.Run("corpus", func(t *testing.T) {
		logs.EachInCorpus(t, func(t *testing.T, _ string, log []byte) { wantHealthy(t, log) })
	})
}

func TestFreshLogsAreHealthy(t *testing.T) {
	if _, err := exec.LookPath("ghc"); err != nil || testing.Short() {
		t.Skip("needs ghc, and time to compile with it")
	}
	dir := t.TempDir()
	program, path := filepath.Join(dir, "Mixed"), filepath.Join(dir, "fresh.eventlog")
	build := exec.Command("ghc", "-v0", "-threaded", "-eventlog", "-rtsopts", "-outputdir", dir,
		corpus.Testdata("workloads/Mixed.hs"), "-o", program)
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, options := range []string{"-N1 -l", "-N2 -lf", "-N4 -l", "-N4 -lf -qg -C0.001"} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		output, err := exec.CommandContext(ctx, program,
			append([]string{"2", "+RTS", "-ol" + path}, strings.Fields(options)...)...).CombinedOutput()
		cancel()
		log, _ := os.ReadFile(path)
		if err != nil {
			t.Fatalf("%s: %v\n%s", options, err, output)
		}
		wantHealthy(t, log)
	}
}
