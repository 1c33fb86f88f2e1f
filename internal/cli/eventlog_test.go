package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
	logs "fermata/internal/testkit/eventlogtest"
	"fermata/loaders/eventlog"
)

func unrulyLog() string { return corpus.Testdata("toolkit/unruly.eventlog.gz") }

type eventlogFigures struct {
	Pauses, Stops struct {
		Count   int
		TotalNS int64 `json:"total_ns"`
	}
	GHC struct {
		Capabilities int
		Allocated    int64 `json:"allocated_bytes"`
	}
	Throughput float64
}

func eventlogFiguresOf(t *testing.T, args ...string) (figures eventlogFigures) {
	t.Helper()
	if err := json.Unmarshal([]byte(succeed(t, append([]string{"stats", "--json"}, args...)...)), &figures); err != nil {
		t.Fatal(err)
	}
	return figures
}

func TestShowReadsCompressedFilesAndStandardInput(t *testing.T) {
	want := succeed(t, "show", unrulyLog())
	mustHold(t, want, "Event Types:", "cap 0: running thread 1")
	if got := invokeWithInput(t, string(logs.Recorded(t, "unruly")), "show", "-"); got.stdout != want {
		t.Errorf("standard input gives other text: %s\ngot %s\nwant %s", got.stderr, got.stdout, want)
	}
	mustHold(t, succeed(t, "show", "caps", unrulyLog(), "--cap", "1", "--type", "gc_start", "--pretty-time"),
		"Just 1 0s", "us: cap 1: starting GC")
	mustHold(t, succeed(t, "inc", unrulyLog(), "--grep", "^created cap 2", "--json"), `"type":"CAP_CREATE"`)
}

func TestEventlogCommandsRefuseWhatTheyCannotUse(t *testing.T) {
	other, out := corpus.Testdata("regions/leak17.log.gz"), filepath.Join(t.TempDir(), "out.eventlog")
	for complaint, args := range map[string][]string{
		"not a GHC eventlog":   {"show", other},
		"is not a GHC":         {"inc", other},
		"caps or threads":      {"show", "tasks", unrulyLog()},
		"no type of event":     {"show", "--type", "banana", unrulyLog()},
		"missing closing":      {"show", "--grep", "(", unrulyLog()},
		"not one of":           {"validate", "fibres", unrulyLog()},
		"threads, sparks":      {"profile", "tasks", unrulyLog()},
		"needs -o":             {"merge", unrulyLog(), unrulyLog()},
		"may be meant as an":   {"merge", unrulyLog(), unrulyLog(), unrulyLog()},
		"it is an input":       {"merge", "-o", unrulyLog(), unrulyLog(), unrulyLog()},
		"the range starts at ": {"cut", unrulyLog(), "-o", out, "--from", "1h"},
	} {
		if got := invoke(t, args...); got.status != 2 || got.stdout != "" || !strings.Contains(got.stderr, complaint) {
			t.Errorf("%q exited %d: %s; want status 2 and %q", args, got.status, got.stderr, complaint)
		}
	}
	if _, err := os.Stat(out); err == nil {
		t.Error("got a file from a refused cut, want none")
	}
}

func TestValidateExitsOneOnlyForAViolation(t *testing.T) {
	mustHold(t, succeed(t, "validate", unrulyLog()), "sparks valid", "The log is valid.")
	broken := string(logs.Log(t, logs.Event(eventlog.RunThread, 0, 1500, 7)))
	for _, command := range []string{"validate", "simulate", "profile"} {
		got := invokeWithInput(t, broken, command, "threads", "-")
		if mustHold(t, got.stdout, "1500: cap 0: running thread 7", "thread 7 has not been created"); got.status != 1 {
			t.Errorf("%s exited %d; want 1", command, got.status)
		}
	}
	got := invokeWithInput(t, broken[:len(broken)-2], "validate", "-")
	if mustHold(t, got.stdout+got.stderr, "The log is incomplete.", "no end marker"); got.status != 0 {
		t.Errorf("a cut log exited %d; want 0", got.status)
	}
}

func TestMergeAndCutKeepTheFigures(t *testing.T) {
	dir := t.TempDir()
	merged, part := filepath.Join(dir, "merged.eventlog"), filepath.Join(dir, "part.eventlog")
	succeed(t, "merge", merged, unrulyLog(), unrulyLog())
	one, two := eventlogFiguresOf(t, unrulyLog()), eventlogFiguresOf(t, merged)
	if one.Pauses.Count == 0 || two.Pauses.Count != 2*one.Pauses.Count || two.GHC.Capabilities != 2*one.GHC.Capabilities {
		t.Errorf("one log has %+v, and two %+v; want twice the pauses and capabilities", one, two)
	}
	want := eventlogFiguresOf(t, merged, "--from", "5ms", "--to", "25ms")
	for _, counting := range []string{"--from-zero=false", "--from-zero"} {
		succeed(t, "cut", merged, "-o", part, "--from", "5ms", "--to", "25ms", counting)
		got := eventlogFiguresOf(t, part)
		sameThroughput := math.Abs(got.Throughput-want.Throughput) < 1e-6
		if got.Pauses != want.Pauses || got.Stops != want.Stops || want.Pauses.Count == 0 || !sameThroughput {
			t.Errorf("%s: the cut has %+v, and its range %+v", counting, got, want)
		}
	}
}

func TestACutCountsOnlyItsOwnAllocation(t *testing.T) {
	part := filepath.Join(t.TempDir(), "part.eventlog")
	succeed(t, "cut", unrulyLog(), "-o", part, "--from", "10ms", "--to", "25ms")
	got, want := eventlogFiguresOf(t, part), eventlogFiguresOf(t, unrulyLog(), "--from", "10ms", "--to", "25ms")
	if got.GHC.Allocated != want.GHC.Allocated || want.GHC.Allocated == 0 {
		t.Errorf("the cut allocates %d bytes, and its range %d", got.GHC.Allocated, want.GHC.Allocated)
	}
}

func TestMergeKeepsThePausesOfALogWithoutStatistics(t *testing.T) {
	old, merged := corpus.Path(t, "eventlog/ghc-events/testlog.eventlog"), filepath.Join(t.TempDir(), "merged.eventlog")
	succeed(t, "merge", "--align-starts", "-o", merged, old, unrulyLog())
	if got, want := eventlogFiguresOf(t, merged).Pauses.Count,
		eventlogFiguresOf(t, old).Pauses.Count+eventlogFiguresOf(t, unrulyLog()).Pauses.Count; got != want {
		t.Errorf("got %d pauses, want %d", got, want)
	}
}

func TestIncFollowsAGrowingFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "live.eventlog")
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	output, stdout := io.Pipe()
	status := make(chan int)
	go func() {
		program := Program{Stdout: stdout, Stderr: new(bytes.Buffer)}
		result := program.Run(ctx, []string{"inc", "force", path, "--type", "user_msg"})
		_ = stdout.Close()
		status <- result
	}()
	writer, lines := eventlog.NewWriter(file, eventlog.StandardHeader()), bufio.NewScanner(output)
	for _, text := range []string{"the first message", "the second message"} {
		err := cmp.Or(writer.Write(logs.With(eventlog.UserMsg, 0, 5, eventlog.Value{Text: text})), writer.Flush())
		if err != nil {
			t.Fatal(err)
		}
		if !lines.Scan() || lines.Text() != "5: cap 0: "+text {
			t.Fatalf("got %q, want %q", lines.Text(), text)
		}
	}
	interrupt()
	if got := <-status; got != 0 {
		t.Errorf("got status %d, want 0: an interrupt is how following ends", got)
	}
}
