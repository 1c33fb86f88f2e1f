package cli

import (
	"bytes"
	"encoding/json"
	"io"
	"net"
	"strings"
	"testing"

	"fermata/internal/stats"
	"fermata/internal/testkit/corpus"
	"fermata/model"
)

// keysOf gives the top level of a JSON object, with each value as it was written.
func keysOf(t *testing.T, object string) map[string]string {
	t.Helper()
	keys := map[string]string{}
	for key, value := range parsed[map[string]json.RawMessage](t, object) {
		keys[key] = string(value)
	}
	return keys
}

func TestStatsJSON(t *testing.T) {
	log := fileOf(t, "gc.log", smallLog)
	for name, test := range map[string]struct {
		args []string
		want map[string]string // an empty value is a key that must be left out
	}{
		"whole": {[]string{log, "--mmu", "100ms,1s"}, map[string]string{
			"format": `"jvm-gc"`, "duration_ns": "10000000000", "runs": "1", "notices": "[]", "throughput": "0.96", "complete": "true",
			"pauses": `{"count":4,"full":1,"total_ns":400000000,"max_ns":300000000,"p50_ns":20000000,"p99_ns":300000000}`,
			"mmu":    `[{"window_ns":100000000,"utilisation":0},{"window_ns":1000000000,"utilisation":0.7}]`,
			"spans":  "", "ghc": "", "heap_map": "", "range": "",
		}},
		"range": {[]string{log, "--from", "2s", "--to", "3s"}, map[string]string{
			"pauses": `{"count":1,"full":0,"total_ns":20000000,"max_ns":20000000,"p50_ns":20000000,"p99_ns":20000000}`,
			"range":  `{"from_ns":2000000000,"to_ns":3000000000}`, "mmu": "",
		}},
		"quiet range": {[]string{log, "--from", "5s", "--to", "6s"},
			map[string]string{"pauses": `{"count":0,"full":0,"total_ns":0}`, "findings": "[]"}},
		"no stamps": {[]string{fileOf(t, "old.log", untimedLog)}, map[string]string{"duration_ns": "", "throughput": ""}},
		"eventlog":  {[]string{demo("server.eventlog")}, map[string]string{"format": `"ghc-eventlog"`, "notices": "[]", "jvm": ""}},
	} {
		got := keysOf(t, invoke(t, append([]string{"stats", "--json"}, test.args...)...).stdout)
		for key, want := range test.want {
			if got[key] != want {
				t.Errorf("%s: %s is %s, not %s", name, key, got[key], want)
			}
		}
	}
	mustHold(t, succeed(t, "stats", "--json", log), `"jvm":{"collector":"G1"`, `"id":"long-pause","severity":"warning"`,
		`"from_ns":3000000000,"to_ns":3300000000`)
	mustHold(t, succeed(t, "stats", "--json", demo("server.eventlog")), `"ghc":{"capabilities":`, `"request":{"count":`)
	mustHold(t, succeed(t, "stats", "--json", demo("leak.log.gz")), `"heap_map":{"snapshots":`)
}

func TestStatsTextLeadsWithFindings(t *testing.T) {
	text := succeed(t, "stats", fileOf(t, "gc.log", smallLog), "--mmu", "1s")
	mustHold(t, text, "[long-pause] [explicit-gc] --from 3s --to 3.3s", "Count 4", "Longest 300 ms", "In any 1 s 70.0%", "Pauses by cause")
	if strings.Index(text, "Findings") > strings.Index(text, "Count") {
		t.Errorf("figures come before findings:\n%s", text)
	}
}

func TestStatsTables(t *testing.T) {
	log := fileOf(t, "gc.log", smallLog)
	mustHold(t, succeed(t, "stats", log, "--table", "pauses", "--sort", "-length", "--limit", "1"), "300 ms Full", "and 3 more")
	rows := strings.Split(succeed(t, "stats", log, "--table", "pauses", "--filter", "young", "--csv"), "\n")
	if len(rows) != 5 || !strings.HasPrefix(rows[1], "1000000000,10000000,") {
		t.Errorf("the rows are %q; want five, with a pause of 10 ms at 1 s first", rows)
	}
	for _, source := range []string{demo("server.eventlog"), demo("leak.log.gz")} {
		_, ids, _ := strings.Cut(succeed(t, "stats", source), "More, with --table")
		for id := range strings.FieldsSeq(strings.ReplaceAll(ids, ",", "")) {
			succeed(t, "stats", source, "--table", id, "--limit", "5", "--csv")
			succeed(t, "stats", source, "--table", id)
		}
	}
}

func TestSpansCanBeThePauses(t *testing.T) {
	plain := parsed[struct{ Spans map[string]model.SpanTotal }](t, succeed(t, "stats", "--json", demo("server.eventlog")))
	got := parsed[stats.Brief](t, succeed(t, "stats", "--json", demo("server.eventlog"), "--pauses", "request")).Pauses
	if want := plain.Spans["request"]; want.Count == 0 || got.Count != want.Count || got.Total != want.Total || got.Full != nil {
		t.Errorf("the spans are %+v, and the pauses %+v", want, got)
	}
}

func TestStatsGoesOnPastAnUnusableSource(t *testing.T) {
	got := invoke(t, "stats", "--json", demo("server.eventlog"), fileOf(t, "notes.txt", "Dear diary\n"), demo("leak.log.gz"))
	if got.status != 2 || strings.Count(got.stdout, "\n") != 2 || !strings.Contains(got.stderr, "notes.txt") {
		t.Errorf("got %+v; want status 2, two lines and a complaint about notes.txt", got)
	}
}

func TestADamagedTraceExitsZeroWithANotice(t *testing.T) {
	whole := corpus.Read(t, demo("server.eventlog"))
	got := invokeWithInput(t, string(whole[:len(whole)/2]), "stats", "--json", "-")
	if figures := parsed[stats.Brief](t, got.stdout); got.status != 0 || figures.Complete || figures.Events == 0 ||
		figures.Notices[0].Offset == nil {
		t.Errorf("got %+v; want status 0, and incomplete figures with the offset of the damage", got)
	}
	mustHold(t, got.stderr, "byte ")
}

func TestASocketIsReadUntilItCloses(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	go func() {
		if peer, err := listener.Accept(); err == nil {
			_, _ = io.Copy(peer, bytes.NewReader([]byte(smallLog)))
			_ = peer.Close()
		}
	}()
	mustHold(t, succeed(t, "stats", "--json", "tcp://"+listener.Addr().String()), `"pauses":{"count":4,`)
}

func TestTextFromATraceCannotDriveATerminal(t *testing.T) {
	hostile := bytes.ReplaceAll(corpus.Read(t, demo("server.eventlog")), []byte("request"), []byte("=\x1b[2J\r\a"))
	for _, args := range [][]string{{"stats", "-"}, {"stats", "-", "--table", "spans", "--csv"},
		{"stats", "-", "--pauses", "x"}, {"compare", "-", "--before", "..1ms"}} {
		got := invokeWithInput(t, string(hostile), args...)
		if all := got.stdout + got.stderr; strings.ContainsAny(all, "\x1b\r\a") || !strings.Contains(all, `\x1b[2J`) ||
			strings.Contains(all, ",=") {
			t.Errorf("%q gave %.500q; want control characters and formulas escaped", args, all)
		}
	}
}

func TestAMisspeltThresholdIsNamed(t *testing.T) {
	t.Setenv("FERMATA_THRESHOLDS_LONG_PAUSE_MS", "50")
	t.Setenv("FERMATA_THRESHOLDS_LONG_PASUE_MS", "50")
	got := invokeWithInput(t, "[1.000s] GC(0) Pause Full (System.gc()) 9M->6M(64M) 2.000ms\n", "stats", "-")
	if got.status != 0 || !strings.Contains(got.stderr, `"long_pasue_ms"`) || strings.Count(got.stderr, "\n") != 1 {
		t.Errorf("got %+v; want status 0 and one warning that names the threshold", got)
	}
}
