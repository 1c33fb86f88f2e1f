package loaders_test

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/loaders"
	"fermata/model"
)

func storiesOf(t *testing.T, paths ...string) (traces []*model.Trace) {
	t.Helper()
	sources, err := loaders.Resolve(t.Context(), paths, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range sources {
		session := loaders.Open(source, loaders.Options{})
		t.Cleanup(func() { _ = session.Close() })
		trace, err := session.Load(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		traces = append(traces, trace.WithOthers()...)
	}
	return traces
}

func oneTrace(t *testing.T, paths ...string) *model.Trace {
	t.Helper()
	traces := storiesOf(t, paths...)
	if len(traces) != 1 {
		t.Fatalf("got %s, want one trace", loaders.NamesOf(traces))
	}
	return traces[0]
}

func shopPair(name string) (log, recording string) {
	return corpus.Testdata("jfr/" + name + ".log.gz"), corpus.Testdata("jfr/" + name + ".jfr.gz")
}

func shopPairs() []string { return []string{"g1", "g1-11", "parallel", "serial", "zgc", "shenandoah"} }

func TestAJoinedTraceHasThePausesOfItsLogAndTheEventsOfBoth(t *testing.T) {
	for _, name := range shopPairs() {
		t.Run(name, func(t *testing.T) {
			logPath, recordingPath := shopPair(name)
			log, recording := oneTrace(t, logPath), oneTrace(t, recordingPath)
			joined := oneTrace(t, recordingPath, logPath)
			all := model.Everything()
			if got, want := joined.Pauses.Len(), log.Pauses.Len(); got != want {
				t.Errorf("got %d pauses, want %d", got, want)
			}
			if got, want := joined.Stops.Parts(all), log.Stops.Parts(all); got.GC != want.GC || got.Total() < want.Total() {
				t.Errorf("got the stops %+v, want %+v", got, want)
			}
			if got, want := joined.Watched().Length(), recording.Extent().Length(); got != want {
				t.Errorf("threads are known for %v, want %v", got, want)
			}
			got, want := eventTexts(t, joined), append(eventTexts(t, log), eventTexts(t, recording)...)
			if !slices.Equal(got, want) {
				t.Errorf("got %d events, want the same as the %d of both", len(got), len(want))
			}
		})
	}
}

func eventTexts(t *testing.T, trace *model.Trace) (texts []string) {
	t.Helper()
	events := trace.Events
	err := events.Scan(t.Context(), nil, func(e *model.Event) {
		texts = append(texts, events.Types[e.Type]+string(events.Codec.Describe(nil, *e)))
	})
	if err != nil {
		t.Fatal(err)
	}
	return texts
}

func TestTheRecordingFillsInAroundAPartOfTheLog(t *testing.T) {
	for _, name := range shopPairs() {
		t.Run(name, func(t *testing.T) {
			logPath, recordingPath := shopPair(name)
			whole := oneTrace(t, logPath, recordingPath)
			recording := oneTrace(t, recordingPath)
			lines := unzippedLines(t, logPath)
			for _, tenths := range [][2]int{{6, 8}, {7, 10}, {0, 7}} {
				part := filepath.Join(t.TempDir(), "gc.log")
				text := strings.Join(lines[len(lines)*tenths[0]/10:len(lines)*tenths[1]/10], "")
				if err := os.WriteFile(part, []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
				joined := oneTrace(t, part, recordingPath)
				first, end := joined.Pauses.Starting(joined.Watched())
				wantFirst, wantEnd := whole.Pauses.Starting(whole.Watched())
				if tenths[1] < 10 { // a recording lacks the pauses of a cycle that had not ended
					wantFirst, wantEnd = 0, recording.Pauses.Len()
				}
				if end-first != wantEnd-wantFirst {
					t.Errorf("%v: got %d pauses in the recorded time, want %d", tenths, end-first, wantEnd-wantFirst)
				}
				got, want := joined.Stops.Parts(joined.Watched()).GC, whole.Stops.Parts(whole.Watched()).GC
				if slack := want/10 + model.Millisecond; got < want-slack || got > want+slack {
					t.Errorf("%v: stopped for %v to collect, want about %v", tenths, got, want)
				}
				if slices.ContainsFunc(joined.Notices, func(n model.Notice) bool { return n.MissingBefore != nil }) {
					t.Errorf("%v: got %v, want no notice of a missing start", tenths, joined.Notices)
				}
			}
		})
	}
}

func unzippedLines(t *testing.T, path string) []string {
	t.Helper()
	packed, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	reader, err := gzip.NewReader(strings.NewReader(string(packed)))
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return strings.SplitAfter(string(text), "\n")
}

func TestOtherJVMsAreNotJoined(t *testing.T) {
	log, _ := shopPair("g1")
	for _, name := range []string{"g1-11", "parallel", "alloc", "healthy", "leak", "lock", "io"} {
		_, recording := shopPair(name)
		if traces := storiesOf(t, log, recording); len(traces) != 2 {
			t.Errorf("got %s, want two traces", loaders.NamesOf(traces))
		}
	}
}

func TestAJoinedTraceNamesTheCodeThatItsRecordingDoes(t *testing.T) {
	culprits := func(trace *model.Trace) (names []string) {
		for _, rule := range trace.Rules {
			findings, err := rule.Check(t.Context(), model.Everything(), nil)
			if err != nil {
				t.Fatal(err)
			}
			for _, finding := range findings {
				if strings.Contains(finding.Detail+finding.Headline, "Shop.") {
					names = append(names, finding.ID)
				}
			}
		}
		return names
	}
	named := 0
	for _, name := range shopPairs() {
		log, recording := shopPair(name)
		got, want := culprits(oneTrace(t, log, recording)), culprits(oneTrace(t, recording))
		if len(got) == 0 && len(want) > 0 {
			t.Errorf("%s: got no finding that names code, want some like %v", name, want)
		}
		named += len(got)
	}
	if named == 0 {
		t.Error("got no finding that names code, want some")
	}
}
