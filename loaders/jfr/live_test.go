package jfr_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fermata/loaders"
	"fermata/loaders/jfr/wire"
	"fermata/loaders/secret"
	"fermata/model"
	"fermata/model/analysis"
)

// flushes returns a chunk as it stood after each flush, which ends with a copy of its header.
func flushes(chunk []byte) (states [][]byte) {
	for at := wire.HeaderSize; ; at += wire.HeaderSize {
		next := bytes.Index(chunk[at:], []byte(wire.Magic))
		if next < 0 {
			return states
		}
		at += next
		state := bytes.Clone(chunk[:at+wire.HeaderSize])
		copy(state, chunk[at:at+wire.HeaderSize])
		states = append(states, state)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// flush writes as the JVM does: the data, and then the header.
func flush(t *testing.T, path string, state []byte) {
	t.Helper()
	file := must(os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600))
	must(file.WriteAt(state[wire.HeaderSize:], wire.HeaderSize))
	must(file.WriteAt([]byte("more, which the header does not count yet"), int64(len(state))))
	must(file.WriteAt(state[:wire.HeaderSize], 0))
	check(t, file.Close())
}

func TestFollowingARepository(t *testing.T) {
	parent := t.TempDir()
	folder := filepath.Join(parent, "2027_01_02_12_00_00_77")
	check(t, os.Mkdir(folder, 0o700))
	first := filepath.Join(folder, "2027_01_02_12_00_00.jfr")
	check(t, os.WriteFile(first, nil, 0o600))
	sources := must(loaders.Resolve(t.Context(), []string{parent}, nil))

	updates := make(chan loaders.Update, 1000)
	progress := func(u loaders.Update) { updates <- u }
	session := loaders.Open(sources[0], loaders.Options{Follow: true, Progress: progress})
	defer func() { _ = session.Close() }()
	go func() { _, _ = session.Load(context.Background()) }()
	await := func(events int64) *model.Trace {
		for deadline := time.After(time.Minute); ; {
			select {
			case update := <-updates:
				if update.Finished || update.Restarted {
					t.Fatalf("following ended or restarted: %v", update.Err)
				}
				if update.Trace != nil && update.Trace.EventCount == events {
					return update.Trace
				}
			case <-deadline:
				t.Fatalf("the trace never had %d events", events)
			}
		}
	}

	chunk := shopBytes(t, "flushed")
	states, seen := flushes(chunk), int64(-1)
	if len(states) < 3 {
		t.Fatalf("the recording has %d flushes, want several", len(states))
	}
	for _, state := range states {
		flush(t, first, state)
		if events := must(fromBytes(state)).EventCount; events != seen {
			await(events)
			seen = events
		}
	}
	flush(t, filepath.Join(folder, "2027_01_02_12_00_09.jfr"), chunk)
	want := must(fromBytes(bytes.Repeat(chunk, 2)))
	got := await(want.EventCount)

	unfollowed := open(t, sources[0], loaders.Options{})
	check(t, os.RemoveAll(folder)) // as the JVM does when it exits
	wantText := useAll(t, analysis.Enrich(want))
	for name, trace := range map[string]*model.Trace{"followed": analysis.Enrich(got), "opened": unfollowed} {
		sameText(t, name, useAll(t, trace), wantText)
		if len(trace.Notices) != len(want.Notices) {
			t.Errorf("%s: got the notices %v, want %v", name, trace.Notices, want.Notices)
		}
	}
}

// record runs a program under the Flight Recorder of the JDK on PATH.
func record(t *testing.T, program string, environment string, options ...string) string {
	t.Helper()
	java, err := exec.LookPath("java")
	if err != nil {
		t.Skip("java is not installed")
	}
	folder := t.TempDir()
	check(t, os.WriteFile(filepath.Join(folder, "Main.java"), []byte(program), 0o600))
	options = append(options, "-XX:TieredStopAtLevel=1", "-XX:StartFlightRecording=filename=out.jfr", "Main.java")
	cmd := exec.CommandContext(t.Context(), java, append(options, "--password=hunter-argument")...)
	cmd.Dir, cmd.Env = folder, []string{environment}
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return filepath.Join(folder, "out.jfr")
}

func TestInstantsAreMarkersAndSecretsAreWithheld(t *testing.T) {
	path := record(t, `
		public class Main {
			@jdk.jfr.Name("app.Login") static class Login extends jdk.jfr.Event {
				String user = "ada", password = System.getenv("KEY") + "-field";
			}
			public static void main(String[] args) throws Exception {
				new Login().commit();
				String java = System.getProperty("java.home") + "/bin/java";
				new ProcessBuilder(java, "-version", System.getenv("KEY") + "-child").start().waitFor();
			}
		}`, "KEY=hunter", "-Ddb.url=hunter-property", "-XX:OnError=hunter-flag")
	trace := load(t, path)
	if trace.Spans != nil || trace.Markers == nil || trace.Markers.Times.Len() != 1 {
		t.Fatalf("got the spans %v and the markers %v, want one marker", trace.Spans, trace.Markers)
	}
	wantIn(t, trace.Markers.Name(0), "app.Login", "user ada")
	for line := range strings.Lines(useAll(t, trace)) {
		if strings.Contains(line, "hunter") {
			t.Errorf("got %q, want its secret withheld", line)
		}
	}
	wantIn(t, useAll(t, open(t, loaders.File(path), loaders.Options{Secrets: secret.Policy{Reveal: true}})),
		"KEY hunter", "hunter-property", "hunter-flag", "hunter-argument", "hunter-field")
}
