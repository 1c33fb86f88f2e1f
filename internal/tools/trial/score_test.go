package main

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"
)

func TestJudge(t *testing.T) {
	planted := trialCase{Finding: []string{"hog", "stall"}, Culprit: `\b{thread}\b`, Cure: "^-A", Never: "^-M"}
	right := finding{ID: "stall", Severity: "warning", Culprit: "thread 7", Flags: []string{"-A8m"}}
	but := func(change func(*finding)) []finding {
		f := right
		change(&f)
		return []finding{f}
	}
	note := finding{ID: "heap-growth", Severity: "info"}
	tests := []struct {
		name     string
		c        trialCase
		findings []finding
		want     string
	}{
		{"right", planted, []finding{right, note}, ""},
		{"silent", planted, nil, "no finding, want hog or stall"},
		{"second", planted, []finding{note, right}, "heap-growth leads, want hog or stall"},
		{"mild", planted, but(func(f *finding) { f.Severity = "info" }), "stall is only info"},
		{"culprit", planted, but(func(f *finding) { f.Culprit = "thread 17" }), `culprit "thread 17", want \b7\b`},
		{"no cure", planted, but(func(f *finding) { f.Flags = nil }), "flags [], want ^-A"},
		{"forbidden", planted, but(func(f *finding) { f.Flags = []string{"-A8m", "-M1g"} }),
			"flags [-A8m -M1g], want no ^-M"},
		{"advice", trialCase{Finding: []string{"stall"}, Advice: "copy"}, []finding{right}, "the advice lacks copy"},
		{"healthy", trialCase{}, []finding{note}, ""},
		{"false alarm", trialCase{}, []finding{note, right}, "false alarm: stall"},
	}
	for _, test := range tests {
		got := judge(test.c, stats{Findings: test.findings}, "7")
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestJudgeCure(t *testing.T) {
	lead := finding{ID: "full-gc", Severity: "critical", Flags: []string{"-Xmx1g"}}
	const complaint = "Option UseConcMarkSweepGC was deprecated in version 9.0"
	tests := []struct {
		name, before, after string
		findings            []finding
		want                string
	}{
		{"cured", "", "", nil, ""},
		{"remains", "", "", []finding{{ID: "hog"}, lead}, "full-gc remains under [-Xmx1g]"},
		{"deprecated", "", "VM warning: " + complaint, nil, "the runtime complains: " + complaint},
		{"the case's own flag", complaint, complaint, nil, ""},
	}
	for _, test := range tests {
		got := judgeCure(lead, stats{Findings: test.findings}, test.before, test.after)
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestBar(t *testing.T) {
	right := result{trialCase: trialCase{Finding: []string{"hog"}}}
	wrong, spoilt, failedCure := right, right, right
	wrong.miss = "no finding"
	spoilt.miss, spoilt.spoiled = "no finding", "load"
	failedCure.cure = &cure{miss: "remains"}
	predicted := func(collections int) result {
		r := right
		r.lead.Expected = &outcome{Collections: collections}
		r.cure = &cure{measured: &outcome{Collections: 100}}
		return r
	}
	many := func(n int, r, last result) []result { return append(slices.Repeat([]result{r}, n), last) }
	tests := []struct {
		name    string
		results []result
		want    bool
	}{
		{"19 causes of 20", many(19, right, wrong), true},
		{"18 causes of 19", many(18, right, wrong), false},
		{"one false alarm", many(99, result{}, result{miss: "false alarm"}), false},
		{"one failed cure", many(99, predicted(100), failedCure), false},
		{"9 predictions of 10", many(9, predicted(130), predicted(131)), true},
		{"8 predictions of 9", many(8, predicted(70), predicted(69)), false},
		{"a spoiled run is no miss", []result{right, spoilt}, true},
		{"nothing judged", []result{{skipped: "ghc"}, spoilt}, false},
	}
	for _, test := range tests {
		s := scoreSets(test.results)[0]
		if s.meetsBar() != test.want {
			t.Errorf("%s: got %v, want %v, from %+v", test.name, s.meetsBar(), test.want, s)
		}
	}
}

func TestSetsAreScoredApart(t *testing.T) {
	scores := scoreSets([]result{
		{trialCase: trialCase{set: "practice"}},
		{trialCase: trialCase{set: "held-out"}, miss: "false alarm"},
	})
	if len(scores) != 2 || !scores[0].meetsBar() || scores[1].meetsBar() {
		t.Errorf("got %+v, want a pass for practice and a failure for held-out", scores)
	}
}

func TestAccounts(t *testing.T) {
	stops, err := listStops(`100000000: cap 0: requesting parallel GC
470000000: cap 0: starting GC
475000000: cap 0: finished GC
476000000: cap 1: finished GC
900000000: cap 1: requesting sequential GC
1025000000: cap 1: finished GC`)
	if err != nil {
		t.Fatal(err)
	}
	tests := []struct {
		name string
		got  account
	}{
		{"ghc", ghc{}.account(recording{output: stops + "Total   time    1.900s  (  2.000s elapsed)"})},
		{"unified", jvm{}.account(recording{output: `
[0.5s][info][safepoint] Safepoint "ThreadDump", At safepoint: 370000000 ns, Total: 375000000 ns
[0.9s][info][safepoint] Safepoint "Cleanup", At safepoint: 120000000 ns, Total: 125000000 ns
uptime: 2000 ms`})},
		{"legacy", jvm{}.account(recording{output: "uptime: 2000 ms", content: `
0.5: Total time for which application threads were stopped: 0.3750000 seconds, Stopping threads took: 0.1 seconds
0.9: Total time for which application threads were stopped: 0.1250000 seconds, Stopping threads took: 0.1 seconds`})},
	}
	for _, test := range tests {
		if math.Abs(test.got.share-0.25) > 1e-9 || test.got.longest != 375*time.Millisecond {
			t.Errorf("%s: got %+v, want a share of 0.25 and 375ms", test.name, test.got)
		}
	}
}

func TestEveryCaseHasItsProgram(t *testing.T) {
	tr := trial{sources: filepath.Join("..", "..", "..", "testdata", "trial")}
	cases, err := loadCases(tr.sources, "", regexp.MustCompile(""))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		found, err := filepath.Glob(filepath.Join(tr.folders(c).source, c.Program+".*"))
		if err != nil || len(found) != 1 {
			t.Errorf("%s: got sources %v and error %v, want one source", c.id(), found, err)
		}
	}
}

func TestMisspeltKeyIsRefused(t *testing.T) {
	file := filepath.Join(t.TempDir(), "cases.toml")
	err := os.WriteFile(file, []byte("[[case]]\nname = 'a'\nculprot = 'b'\n"), 0o644)
	if err != nil {
		t.Fatal(err)
	}
	cases, err := readCases(file)
	if err == nil {
		t.Errorf("got %+v, want an error", cases)
	}
}
