package rules_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"fermata/internal/testkit/corpus"
	"fermata/loaders/ghc"
	"fermata/model"
	"fermata/model/analysis"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t testing.TB, path string) *model.Trace {
	t.Helper()
	var reader io.Reader = bytes.NewReader(corpus.Read(t, path))
	var err error
	switch filepath.Ext(path) {
	case ".gz":
		reader, err = gzip.NewReader(reader)
	case ".zst":
		reader, err = zstd.NewReader(reader, zstd.WithDecoderConcurrency(1))
	}
	check(t, err)
	data, err := io.ReadAll(reader)
	check(t, err)
	trace, err := ghc.Format().Bytes(t.Context(), data)
	check(t, err)
	return analysis.Enrich(trace)
}

func recording(name string) string { return corpus.Testdata("threads/" + name + ".eventlog.gz") }

func findings(t testing.TB, trace *model.Trace, r model.Range, limits model.Thresholds) []model.Finding {
	t.Helper()
	found, err := analysis.Findings(t.Context(), trace, r, limits)
	check(t, err)
	return found
}

// warnings returns the warnings about threads.
func warnings(t testing.TB, trace *model.Trace, r model.Range, limits model.Thresholds) []model.Finding {
	t.Helper()
	ids := []string{"stall", "hog", "thread-leak", "stm-contention"}
	return slices.DeleteFunc(findings(t, trace, r, limits), func(f model.Finding) bool {
		return f.Severity == model.Info || !slices.Contains(ids, f.ID)
	})
}

// wantVerdict checks the leading finding of the whole trace, and that it holds for its own evidence.
func wantVerdict(t *testing.T, trace *model.Trace, id, culprit string, words ...string) {
	t.Helper()
	all := findings(t, trace, model.Everything(), nil)
	if len(all) == 0 {
		t.Fatalf("got no finding, want %s", id)
	}
	got := all[0]
	if got.ID != id || got.Severity == model.Info || !strings.HasPrefix(got.Culprit, culprit) {
		t.Fatalf("got %s %s by %q: %s; want a warning of %s by %q", got.Severity, got.ID, got.Culprit, got.Headline, id, culprit)
	}
	for _, want := range words {
		if text := got.Headline + " " + got.Detail; !strings.Contains(text, want) {
			t.Errorf("got %q, want it to contain %q", text, want)
		}
	}
	again := warnings(t, trace, got.Evidence, nil)
	if len(again) != 1 || again[0].ID != id {
		t.Errorf("got %v for the evidence, want only %s", again, id)
	}
}

func TestPlantedCausesLeadWithTheirCulprits(t *testing.T) {
	for _, c := range []struct {
		name, id, culprit string
		words             []string
	}{
		{"stall-sleep", "stall", "holder", []string{"twice", "“worker-1”", "which was sleeping", "blocked on an MVar"}},
		{"stall-stm", "stall", "holder", []string{"blocked in STM"}},
		{"stall-semaphore", "stall", "holder", nil},
		{"stall-call", "stall", "holder", []string{"in a foreign call"}},
		{"stall-pipe", "stall", "holder", []string{"waiting for I/O"}},
		{"stall-chatty", "stall", "holder", []string{"twice"}},
		{"stall-child", "stall", "holder", []string{"which was waiting for thread"}},
		{"stall-timeout", "stall", "holder", nil},
		{"stall-actor", "stall", "holder", []string{"which was waiting for “worker-1”"}},
		{"stall-logged", "stall", "holder", nil},
		{"stall-bursts", "stall", "holder", nil},
		{"stall-sparse", "stall", "holder", nil},
		{"stall-arrivals", "stall", "holder", nil},
		{"stall-queued", "stall", "holder", nil},
		{"stall-busy", "stall", "holder", nil},
		{"stall-late", "stall", "holder", nil},
		{"stall-once", "stall", "holder", []string{"once", "“reader”"}},
		{"stall-greedy", "stall", "holder", nil},
		{"stall-one-request", "stall", "holder", nil},
		{"stall-miss", "stall", "worker-", nil},
		{"stall-fed-holder", "stall", "worker-", nil},
		{"loaded-fed-holder-n3", "stall", "worker-", nil},
		{"stall-pair", "stall", "worker-", nil},
		{"stall-stm-convoy", "stall", "worker-", nil},
		{"stall-request-convoy", "stall", "thread ", nil},
		{"hog-loop", "hog", "hog", []string{"“beat” was sleeping", "-fno-omit-yields"}},
		{"hog-worker", "hog", "hog", []string{"“worker” was ready to run"}},
		{"hog-pinned", "hog", "hog", nil},
		{"hog-safe-call", "hog", "hog", []string{"-threaded"}},
		{"trial/stm-replies", "stm-contention", "caller-N", nil},
		{"trial/stm-slow-turns", "stm-contention", "waiter-N", nil},
		{"leak-named", "thread-leak", "watcher-N", nil},
		{"leak-unnamed", "thread-leak", "threads started by acceptor", nil},
		{"leak-tail", "thread-leak", "watcher-N", nil},
		{"leak-tickers", "thread-leak", "watcher-N", nil},
	} {
		t.Run(c.name, func(t *testing.T) { wantVerdict(t, load(t, recording(c.name)), c.id, c.culprit, c.words...) })
	}
}

func TestHealthyTwinsGetNoWarning(t *testing.T) {
	paths, err := filepath.Glob(recording("fine-*"))
	check(t, err)
	if len(paths) < 20 {
		t.Fatalf("got %d recordings, want at least 20", len(paths))
	}
	for _, path := range paths {
		trace := load(t, path)
		half := model.Range{From: trace.Duration / 4, To: trace.Duration / 4 * 3}
		for _, got := range slices.Concat(warnings(t, trace, model.Everything(), nil), warnings(t, trace, half, nil)) {
			t.Errorf("%s: got %q, want no warning", filepath.Base(path), got.Headline)
		}
	}
}

func TestKnownFaults(t *testing.T) {
	fault := func(t *testing.T, name string) *model.Trace {
		return load(t, corpus.Fault(t, "haskell/"+name+".eventlog.zst"))
	}
	wantVerdict(t, load(t, corpus.Testdata("threads/stm-storm.eventlog.zst")), "stm-contention", "client-N")
	wantVerdict(t, fault(t, "hogged-capability"), "hog", "checksum", "219 ms")
	wantVerdict(t, fault(t, "thread-leak"), "thread-leak", "conn-N", "About 6,66")
	for _, name := range []string{"lazy-leak", "late-connect", "late-connect-from-start", "sync-wait", "sync-wait-parallel"} {
		for _, got := range warnings(t, fault(t, name), model.Everything(), nil) {
			t.Errorf("%s: got %q, want no warning about threads", name, got.Headline)
		}
	}
}

func TestThresholdsSilenceTheirRules(t *testing.T) {
	for _, c := range []struct {
		path, threshold string
	}{
		{recording("stall-sleep"), "stall_ms"}, {recording("stall-sleep"), "stall_percent"},
		{recording("stall-sleep"), "stall_waiters"}, {recording("hog-loop"), "hog_ms"},
		{recording("leak-named"), "thread_leak_count"},
		{corpus.Testdata("threads/stm-storm.eventlog.zst"), "stm_retries"},
		{corpus.Testdata("threads/stm-storm.eventlog.zst"), "stm_percent"},
	} {
		if got := warnings(t, load(t, c.path), model.Everything(), model.Thresholds{c.threshold: 5000}); len(got) > 0 {
			t.Errorf("%s: got %q, want no warning", c.threshold, got[0].Headline)
		}
	}
}

func TestWhatLooksAlikeIsARemark(t *testing.T) {
	for name, want := range map[string]string{
		"fine-gate": "look alike", "fine-permits": "semaphore",
		"loaded-gather": "look alike", "loaded-gather-n3": "look alike", "loaded-subscribers-n3": "look alike",
	} {
		got := findings(t, load(t, recording(name)), model.Everything(), nil)
		if len(got) != 1 || got[0].Severity != model.Info || !strings.Contains(got[0].Detail, want) {
			t.Errorf("%s: got %v, want one remark with %q", name, got, want)
		}
	}
}
