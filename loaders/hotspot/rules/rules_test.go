package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/loaders/jvm"
	"fermata/model"
	"fermata/model/analysis"
)

func load(t *testing.T, path string) *model.Trace {
	t.Helper()
	trace, err := jvm.Format().Bytes(t.Context(), corpus.Gunzip(t, corpus.Testdata(path)))
	if err != nil {
		t.Fatal(err)
	}
	return analysis.Enrich(trace)
}

func findingsIn(t *testing.T, trace *model.Trace, r model.Range) []model.Finding {
	t.Helper()
	findings, err := analysis.Findings(t.Context(), trace, r, nil)
	if err != nil {
		t.Fatal(err)
	}
	return findings
}

// selections lists every stretch of one, two or four tenths of a trace.
func selections(trace *model.Trace) (all []model.Range) {
	tenth := trace.Duration / 10
	for _, length := range []model.Time{tenth, 2 * tenth, 4 * tenth} {
		for from := model.Time(0); from+length <= trace.Duration; from += tenth {
			all = append(all, model.Range{From: from, To: from + length})
		}
	}
	return all
}

func TestASelectionOfTheLeakDemoLeadsWithTheLeak(t *testing.T) {
	trace := load(t, "../assets/demos/leak.log.gz")
	findings := findingsIn(t, trace, model.Range{From: 1600 * model.Millisecond, To: 2500 * model.Millisecond})
	for id, want := range map[string]string{
		"heap-growth": "over the whole run", "full-gc": "2 Full GCs stopped", "late-marking": "1 of 2 Full GCs took",
	} {
		says := func(f model.Finding) bool { return f.ID == id && strings.Contains(f.Headline, want) }
		if !slices.ContainsFunc(findings, says) {
			t.Errorf("got %+v, want %s to say %q", findings, id, want)
		}
	}
	for _, symptom := range findings[1:] {
		if symptom.ExplainedBy != "heap-growth" || symptom.Flags != nil {
			t.Errorf("got %+v, want a symptom of heap-growth, with no flags", symptom)
		}
	}
}

func TestNoSelectionOfALeakAdvisesTuning(t *testing.T) {
	tuning := []string{"full-gc", "late-marking", "gc-overhead", "humongous", "early-promotion", "evacuation-failure"}
	for _, name := range []string{"hoard", "8-g1", "21-g1", "8-cms", "25-serial", "25-parallel"} {
		trace := load(t, "jvm/"+name+".log.gz")
		for _, r := range selections(trace) {
			for _, f := range findingsIn(t, trace, r) {
				if slices.Contains(tuning, f.ID) && f.Flags != nil {
					t.Errorf("%s, %v: got %s with %v, want the leak to explain it", name, r, f.ID, f.Flags)
				}
			}
		}
	}
}

func TestASelectionFindsNoLeakAroundItInARunThatHasNone(t *testing.T) {
	for _, name := range []string{"tight", "late", "promotion", "humongous", "overhead"} {
		trace := load(t, "jvm/"+name+".log.gz")
		for _, r := range selections(trace) {
			for _, f := range findingsIn(t, trace, r) {
				if strings.Contains(f.Headline, "over the whole run") {
					t.Errorf("%s, %v: got %q, want no leak", name, r, f.Headline)
				}
			}
		}
	}
}

func TestThePermanentGenerationIsBlamedOnlyForItsOwnFullGCs(t *testing.T) {
	const line = "%d.000: [Full GC [PSYoungGen: 100K->0K(9000K)] [PSOldGen: %dK->900K(20000K)] %dK->900K(29000K) " +
		"[PSPermGen: %dK->5000K(10000K)], 0.0100000 secs]\n"
	log := fmt.Sprintf(line, 1, 1000, 1100, 9990)
	for second := 2; second < 5; second++ {
		log += fmt.Sprintf(line, second, 19000, 19100, 5000)
	}
	trace, err := jvm.Format().Bytes(t.Context(), []byte(log))
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range findingsIn(t, analysis.Enrich(trace), model.Everything()) {
		if f.ID == "metaspace" {
			t.Errorf("got %q, want nothing of one short collection", f.Headline)
		}
	}
}
