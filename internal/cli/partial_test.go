package cli

import (
	"strings"
	"testing"

	"fermata/internal/stats"
	"fermata/internal/testkit/corpus"
)

func TestCheckFailsAPartOfALog(t *testing.T) {
	for _, test := range []struct {
		line   string
		status int
		says   string
	}{
		{"rotated/gc.log --max-full 0", 1, "gc.log.0, gc.log.1. To check it, name all the parts"},
		{"rotated --max-full 0", 1, "1 is over the budget"},
		{"rotated --max-full 1", 0, "ok"},
		{"rotated/gc.log.0 --max-full 9 --from 0s", 1, "name all the parts"},
		{"rotated-start-lost --max-pause 1s", 1, "say so with --from 0s"},
		{"rotated-start-lost --max-pause 1s --to 100ms", 1, "begins at GC(95)"},
		{"rotated-start-lost --max-pause 1s --from 0s", 0, "ok"},
		{"xz-part --max-pause 66ms", 1, "is over the budget of 66 ms"},
		{"xz-part --max-pause 1s", 0, "ok"},
		{"reference.log --max-pause 1s --baseline=", 2, ""},
	} {
		args := strings.Fields("check " + test.line)
		args[1] = corpus.Fault(t, "sources/"+args[1])
		got := invoke(t, args...)
		mustHold(t, got.stdout, test.says)
		if got.status != test.status {
			t.Errorf("%s: got %+v, want exit %d", test.line, got, test.status)
		}
	}
}

func TestCheckSaysHowToLogPauses(t *testing.T) {
	const log = "[0.004s][info][gc] Using The Z Garbage Collector\n" +
		"[0.500s][info][gc] GC(0) Garbage Collection (Warmup) 10M(16%)->4M(6%)\n"
	got := invoke(t, "check", fileOf(t, "gc.log", log), "--max-pause", "1s")
	if got.status != 1 || !strings.Contains(got.stdout, "-Xlog:gc*") || strings.Contains(got.stdout, "--pauses") {
		t.Errorf("got %+v, want exit 1 and the advice -Xlog:gc* alone", got)
	}
}

func TestWhatCouldNotBeReadComesFirst(t *testing.T) {
	const header = "[0.004s][info][gc] Using G1\n"
	for name, data := range map[string]string{
		"gc.log":       header + "[0.500s][info][gc,start] GC(0) Pause Young (Normal) (G1 Evacuation Pause)\n",
		"altered.log":  header + "[0.500s][info][gc]_GC(0)_Pause_Young_(Normal)_24M->4M(256M)_1.250ms\n",
		"cut.eventlog": string(corpus.Read(t, demo("server.eventlog"))[:3500]),
	} {
		path := fileOf(t, name, data)
		text := invoke(t, "stats", path).stdout
		before, _, _ := strings.Cut(text, "Findings")
		mustHold(t, before, "This is not the whole trace")
		if strings.Contains(text, "Nothing stands out") || strings.Contains(text, "100%") {
			t.Errorf("%s: got an all-clear in %s", name, text)
		}
	}
	healthy := fileOf(t, "gc.log", header+"[9.000s][info][gc,heap,exit] Heap\n")
	figures := parsed[stats.Brief](t, succeed(t, "stats", "--json", healthy))
	if !figures.Complete || figures.Pauses == nil || figures.Pauses.Count != 0 {
		t.Errorf("a run with no collection: got %+v, want it complete, with no pauses", figures)
	}
}
