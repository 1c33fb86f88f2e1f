// Package eventlogtest makes and reads GHC eventlogs in memory, for tests.
package eventlogtest

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
)

// Event makes an event whose fields are all numbers, and panics if they do not suit its type.
func Event(id eventlog.ID, capability uint16, time uint64, numbers ...uint64) eventlog.Event {
	values := make([]eventlog.Value, len(numbers))
	for i, number := range numbers {
		values[i].Number = number
	}
	return With(id, capability, time, values...)
}

// With makes an event from any values, and panics if they do not suit its type.
func With(id eventlog.ID, capability uint16, time uint64, values ...eventlog.Value) eventlog.Event {
	event, err := eventlog.NewEvent(id, capability, time, values...)
	if err != nil {
		panic(err)
	}
	return event
}

// Log writes events under the standard header.
func Log(t testing.TB, events ...eventlog.Event) []byte {
	t.Helper()
	return LogWith(t, eventlog.StandardHeader(), events...)
}

// LogWith writes events under any header.
func LogWith(t testing.TB, header *eventlog.Header, events ...eventlog.Event) []byte {
	t.Helper()
	var log bytes.Buffer
	writer := eventlog.NewWriter(&log, header)
	for _, event := range events {
		check(t, writer.Write(event))
	}
	check(t, writer.Close())
	return log.Bytes()
}

// Events reads all of a log's events in the order of the file.
func Events(t testing.TB, log []byte) (events []eventlog.Event) {
	t.Helper()
	reader := eventlog.NewReader(bytes.NewReader(log))
	for reader.Next() {
		event := reader.Event()
		event.Payload = slices.Clone(event.Payload)
		events = append(events, event)
	}
	check(t, reader.Err())
	return events
}

// Same reports whether two events are equal.
func Same(a, b eventlog.Event) bool {
	return a.ID == b.ID && a.Cap == b.Cap && a.Time == b.Time && bytes.Equal(a.Payload, b.Payload)
}

// Index scans a log.
func Index(t testing.TB, log []byte) *ordered.Log {
	t.Helper()
	index, err := ordered.Scan(t.Context(), bytes.NewReader(log), int64(len(log)))
	check(t, err)
	return index
}

// Recorded returns a log from testdata/toolkit: "unruly" or "profiled".
func Recorded(t testing.TB, name string) []byte {
	t.Helper()
	reader, err := gzip.NewReader(bytes.NewReader(corpus.Read(t, corpus.Testdata("toolkit/"+name+".eventlog.gz"))))
	check(t, err)
	log, err := io.ReadAll(reader)
	check(t, err)
	return log
}

// EachInCorpus runs a subtest for every log of the corpus.
func EachInCorpus(t *testing.T, test func(t *testing.T, path string, log []byte)) {
	t.Helper()
	paths, _ := filepath.Glob(corpus.Path(t, "eventlog/*/*.eventlog"))
	if len(paths) == 0 {
		t.Fatal("the corpus has no eventlogs")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, path, corpus.Read(t, path)) })
	}
}

// Peer returns what the ghc-events command prints for a log, and skips the test if that is not installed.
func Peer(t testing.TB, log []byte, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath("ghc-events"); err != nil {
		t.Skip("needs ghc-events")
	}
	path := filepath.Join(t.TempDir(), "peer.eventlog")
	check(t, os.WriteFile(path, log, 0o600))
	peer := exec.Command("ghc-events", append(args, path)...)
	peer.Env = append(os.Environ(), "LC_ALL=C.UTF-8")
	output, err := peer.CombinedOutput()
	if err != nil {
		t.Fatalf("ghc-events %v: %v\n%.500s", args, err, output)
	}
	return string(output)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
