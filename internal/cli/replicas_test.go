package cli

import (
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
)

func TestExportsGiveTheFiguresOfTheCleanLog(t *testing.T) {
	figures := func(name string) string {
		return strings.ReplaceAll(succeed(t, "stats", corpus.Fault(t, "sources/"+name)), name, "")
	}
	want := figures("reference.log")
	mustHold(t, want, "49.0%")
	for _, name := range []string{"loki.jsonl", "splunk.csv", "cloudwatch.json", "ansi-lines.log", "newest-first.log"} {
		if got := figures(name); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
		}
	}
	full := succeed(t, "stats", "--table", "pauses", corpus.Fault(t, "sources/grep-colour.log"))
	if got := strings.Count(full, "G1 Compaction Pause"); got != 3 {
		t.Errorf("with grep's colours: got %d Full GCs, want 3", got)
	}
}

func TestReplicasInOneStream(t *testing.T) {
	compose := corpus.Testdata("jvm/compose-3-replicas.log")
	piped := invokeWithInput(t, string(corpus.Read(t, compose)), "stats", "--json", "-")
	records := strings.Split(strings.TrimSpace(piped.stdout), "\n")
	mustHold(t, piped.stdout, "api-1 in standard input", "api-2 in standard input", "api-3 in standard input")
	if got := strings.Count(piped.stdout, `"pauses":{"count":34,`); got != 3 || len(records) != 3 {
		t.Errorf("got %d traces, and %d counts of 34 pauses; want 3 of each", len(records), got)
	}
	if one := succeed(t, "stats", compose, "--replica", "api-2"); strings.Count(one, "api-") != 1 {
		t.Errorf("got\n%s\nwant only api-2", one)
	}
	mustHold(t, succeed(t, "compare", compose, "--replica", "api-1", "--replica", "api-3"), "api-1", "api-3")
	mustHold(t, succeed(t, "compare", compose), "None of the 3 traces stands out", "api-2")
	mustHold(t, invoke(t, "stats", compose, "--replica", "web").stderr, "no replica is called web")
}

func TestTwoPodsInOneStream(t *testing.T) {
	pods := corpus.Fault(t, "sources/pods-unified.log")
	mustHold(t, succeed(t, "stats", "--json", pods), `"pauses":{"count":94,`, `"pauses":{"count":58,`)
	if got := invoke(t, "check", pods, "--max-full", "2"); got.status != 1 {
		t.Errorf("with 3 Full GCs in one pod, check gave %+v, want status 1", got)
	}
}
