package cli

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
)

// asProgram makes the test binary behave as the program, for tests that need a real process.
const asProgram = "FERMATA_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		ctx, _ := Interruptible(context.Background())
		os.Exit(Program{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}.Run(ctx, os.Args[1:]))
	}
	home, err := os.MkdirTemp("", "fermata-home") // so that the user's own settings play no part
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(home) }()
	for _, name := range []string{"XDG_CONFIG_HOME", "AppData"} {
		_ = os.Setenv(name, home)
	}
	m.Run()
}

// outcome is all that a command line gave.
type outcome struct {
	status         int
	stdout, stderr string
}

func invokeWithInput(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	program := Program{Stdin: strings.NewReader(stdin), Stdout: &stdout, Stderr: &stderr, Metadata: []byte("[Details]\nVersion = '1.2.3'")}
	program.OpenWindow = func(context.Context, WindowRequest) error {
		t.Errorf("%q opened the window", args)
		return nil
	}
	status := program.Run(t.Context(), args)
	return outcome{status, stdout.String(), stderr.String()}
}

func invoke(t *testing.T, args ...string) outcome {
	t.Helper()
	return invokeWithInput(t, "", args...)
}

// succeed returns the output of a command that must exit 0 with nothing on standard error.
func succeed(t *testing.T, args ...string) string {
	t.Helper()
	got := invoke(t, args...)
	if got.status != 0 || got.stderr != "" {
		t.Fatalf("%q exited %d: %s; want status 0 and no complaint", args, got.status, got.stderr)
	}
	return got.stdout
}

// mustHold compares text without regard to how it is spaced and wrapped.
func mustHold(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

func parsed[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in: %s", err, text)
	}
	return value
}

func fileOf(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// demo is the path of a bundled trace, recorded from a real runtime.
func demo(name string) string { return corpus.Testdata("../assets/demos/" + name) }

// smallLog is 10 s long, with pauses of 10, 20, 300 and 70 ms that start at 1, 2, 3 and 9.93 s.
const smallLog = `[0.000s][info][gc] Using G1
[1.010s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 24M->4M(96M) 10.000ms
[2.020s][info][gc] GC(1) Pause Young (Normal) (G1 Evacuation Pause) 24M->4M(96M) 20.000ms
[3.300s][info][gc] GC(2) Pause Full (System.gc()) 24M->4M(96M) 300.000ms
[10.000s][info][gc] GC(3) Pause Young (Normal) (G1 Evacuation Pause) 24M->4M(96M) 70.000ms
`

// untimedLog is what -verbose:gc alone writes.
const untimedLog = `[GC pause (G1 Evacuation Pause) (young) 9609K->6903K(65536K), 0.0030000 secs]
[GC pause (G1 Evacuation Pause) (young) 9609K->6903K(65536K), 0.0050000 secs]
`
