package jvm

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// summaryOf gives the count, the Full GCs, and the total and the longest in milliseconds.
func summaryOf(trace *model.Trace) string {
	sum := totalsOf(trace)
	return fmt.Sprintf("%d %d %.3f %.3f", sum.count, sum.full, sum.total.Seconds()*1000, sum.longest.Seconds()*1000)
}

// isNear compares two summaries, allowing for how the last digit was rounded.
func isNear(got, want string) bool {
	return slices.EqualFunc(strings.Fields(got), strings.Fields(want), func(a, b string) bool {
		x, _ := strconv.ParseFloat(a, 64)
		y, err := strconv.ParseFloat(b, 64)
		return err == nil && math.Abs(x-y) < 0.002
	})
}

func TestReportedLogs(t *testing.T) {
	table := string(corpus.Read(t, corpus.Testdata("jvm/reported/expected.tsv")))
	for _, row := range strings.Split(strings.TrimSpace(table), "\n")[1:] {
		name, want, _ := strings.Cut(strings.ReplaceAll(row, "\t", " "), " ")
		t.Run(name, func(t *testing.T) {
			log := readFile(t, corpus.Testdata("jvm/reported/"+name+".gz"))
			if !scan.Detect(log) && !scan.DetectAlone(log) {
				t.Fatal("not detected as a GC log")
			}
			trace, err := Format().Bytes(t.Context(), log)
			if err != nil {
				t.Fatal(err)
			}
			if got := summaryOf(trace); !isNear(got, want) || len(trace.Notices) > 0 {
				t.Errorf("got %s with notices %q, want %s and none", got, noticesOf(trace), want)
			}
		})
	}
}

func TestOpenings(t *testing.T) {
	const young = "[GC (Allocation Failure)  9M->6M(64M), 0.0020000 secs]\n"
	for _, c := range []struct{ name, log, want, notice string }{
		{"output glued to a head", "1.000: [GChello\n 9M->6M(64M), 0.0020000 secs]\n", "1 0 2.000 2.000", ""},
		{"output in a head with no stamp", "[GC hello\n 9M->6M(64M), 0.0020000 secs]\n", "1 0 2.000 2.000", ""},
		{
			"a thread named like a head", "[GC monitor] up\n[GC stats: used=5, max=7]\n" + young, "1 0 2.000 2.000",
			"not the JVM's",
		},
		{
			"ids are no prefix",
			"1.000: #0: " + young + "2.000: #1: [GC (CMS Final Remark) 2.000: #2: " + young + " 6M(64M), 0.0050000 secs]\n",
			"2 0 7.000 5.000", "",
		},
		{"a build tool's prefix", "[info] " + young, "1 0 2.000 2.000", ""},
		{
			"a scavenge in a remark with no cause",
			"1.000: [GC 1.000: [GC  9M->6M(64M), 0.0020000 secs]\n 6M(64M), 0.0050000 secs]\n", "1 0 5.000 5.000", "",
		},
		{
			"a cut head is no remark",
			"1.000: [GC \n2.000: [GC  9M->6M(64M), 0.0020000 secs]\n3.000: " + young, "2 0 4.000 2.000", "has no end",
		},
		{
			"a native image with stamps",
			"[120 msec: Incremental GC (CollectOnAllocation) 900K->90K, 0.0020000 secs]\n" +
				"[340 msec: Full GC (CollectOnAllocation) 900K->80K, 0.0050000 secs]\n", "2 1 7.000 5.000", "",
		},
		{
			"a native image without the word Pause",
			"[0.120s] GC(0) Incremental GC (Collect on allocation) 9.00M->1.00M 2.000ms\n" +
				"[0.340s] GC(1) Full GC (Collect on allocation) 9.00M->0.50M 5.000ms\n", "2 1 7.000 5.000", "",
		},
	} {
		trace := load(t, c.log)
		got, notices := summaryOf(trace), noticesOf(trace)
		if got != c.want || !strings.Contains(notices, c.notice) || c.notice == "" && notices != "" {
			t.Errorf("%s: got %s with notices %q, want %s with %q", c.name, got, notices, c.want, c.notice)
		}
	}
}

func TestAgesBehindAPrefix(t *testing.T) {
	trace := load(t, readFile(t, corpus.Testdata("jvm/reported/prefixed-legacy-loses-ages.log.gz")))
	if !slices.ContainsFunc(trace.Sheets, func(sheet model.Sheet) bool { return sheet.ID == "ages" }) {
		t.Error("got no table of ages, want one")
	}
}

func TestShenandoahFullGCStartsAtItsStartLine(t *testing.T) {
	trace := load(t, readFile(t, corpus.Testdata("jvm/reported/shenandoah8-full-start-line.log.gz")))
	want := 13473*model.Millisecond + 182327*model.Microsecond
	if got := trace.Pauses.End(); got != want {
		t.Errorf("the Full GC ends at %d, want %d", got, want)
	}
}

func TestThreadDumpIsNoLog(t *testing.T) {
	summary := readFile(t, corpus.Testdata("jvm/reported/heap-summary-only.log.gz"))
	if scan.DetectAlone(append([]byte("Full thread dump OpenJDK 64-Bit Server VM:\n\n"), summary...)) {
		t.Error("got a GC log with no collection, want none")
	}
}
