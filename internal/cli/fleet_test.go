package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
)

// hourLog is an hour of a JVM's log from 12:00 at +02:00, in which the pause at 12:30 has a length of its own.
func hourLog(halfPastMs int) string {
	var log strings.Builder
	for second := 0; second < 3600; second += 10 {
		ms := 10
		if second == 1800 {
			ms = halfPastMs
		}
		fmt.Fprintf(&log, "[2024-05-01T12:%02d:%02d.000+0200][%d.000s][info][gc] ", second/60, second%60, second+1)
		fmt.Fprintf(&log, "GC(%d) Pause Young (Normal) (G1 Evacuation Pause) 30M->10M(64M) %d.000ms\n", second/10, ms)
	}
	return log.String()
}

func podFolder(t *testing.T, longest ...int) string {
	folder := t.TempDir()
	for i, ms := range longest {
		name := filepath.Join(folder, fmt.Sprintf("pod-%c.log", 'a'+i))
		if err := os.WriteFile(name, []byte(hourLog(ms)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestCompareFindsTheOddOneInAFolder(t *testing.T) {
	mustHold(t, succeed(t, "compare", podFolder(t, 11, 2000, 12)), "Of 3 traces, pod-b.log stands out", "Live set")
	mustHold(t, succeed(t, "compare", podFolder(t, 11, 13, 12)), "None of the 3 traces stands out")
}

func TestCompareGoesOnPastATraceThatItCannotUse(t *testing.T) {
	pods, _ := filepath.Glob(filepath.Join(podFolder(t, 11, 2000, 12), "*"))
	got := invoke(t, slices.Concat([]string{"compare", fileOf(t, "notes.txt", "no trace\n")}, pods)...)
	mustHold(t, got.stdout, "pod-b.log stands out")
	mustHold(t, got.stderr, "notes.txt")
}

func TestCompareJSONOfAFleetIsThatOfStats(t *testing.T) {
	folder := podFolder(t, 11, 2000, 12)
	each := strings.Split(strings.TrimSpace(succeed(t, "stats", folder, "--json")), "\n")
	want := `{"traces":[` + strings.Join(each, ",") + "]}\n"
	if got := succeed(t, "compare", folder, "--json"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTheReportOfAFleetLeadsWithItsTableAndStaysShort(t *testing.T) {
	path := filepath.Join(t.TempDir(), "fleet.html")
	succeed(t, "report", podFolder(t, 11, 12, 13, 11, 2000, 12, 13, 11), "-o", path)
	page := string(corpus.Read(t, path))
	lead, _, _ := strings.Cut(page, "<img")
	mustHold(t, lead, "pod-e.log stands out", `<tr class="odd"><td><a href="#t5">pod-e.log`)
	chapters, full := strings.Count(page, "<article"), strings.Count(page, `-timeline">Timeline</h2>`)
	if chapters != 8 || full != 2 {
		t.Errorf("got %d chapters, %d of them full, want 8 and 2", chapters, full)
	}
}

func TestStatsTellsTheWallClock(t *testing.T) {
	log := fileOf(t, "gc.log", hourLog(2000))
	const when = "When: 2024-05-01 12:29:58.00 to 12:30:00.00 UTC+02:00"
	mustHold(t, succeed(t, "stats", log), when, "--from 29m59s --to 30m1s")
	mustHold(t, succeed(t, "stats", log, "--zone", "America/New_York"), "06:30:00.00 EDT")
	rows := succeed(t, "stats", log, "--zone", "utc", "--from", "10:29:55", "--to", "10:31", "--table", "pauses")
	mustHold(t, rows, "10:29:58.000")
	if got := succeed(t, "stats", log, "--clock", "elapsed"); strings.Contains(got, "When:") {
		t.Errorf("got %s, want no wall clock", got)
	}
}

func TestExactOutputIgnoresTheZone(t *testing.T) {
	log := fileOf(t, "gc.log", hourLog(2000))
	for _, args := range [][]string{{"stats", log, "--json"}, {"stats", log, "--table", "pauses", "--csv"}} {
		want := succeed(t, append(args, "--clock", "elapsed")...)
		if got := succeed(t, append(args, "--zone", "Asia/Tokyo")...); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFiguresAreDrawnByTheClock(t *testing.T) {
	path := filepath.Join(t.TempDir(), "scope.svg")
	succeed(t, "export", fileOf(t, "gc.log", hourLog(10)), "--view", "oscilloscope", "--zone", "utc", "-o", path)
	mustHold(t, string(corpus.Read(t, path)), "10:30:00")
}

func TestExportCanSkipEmptyStretches(t *testing.T) {
	const late = "[2024-05-01T21:00:00.000+0200][32401.000s][info][gc] " +
		"GC(360) Pause Young (Normal) 30M->10M(64M) 9.000ms\n"
	log, path := fileOf(t, "gc.log", hourLog(10)+late), filepath.Join(t.TempDir(), "gc.svg")
	succeed(t, "export", log, "-o", path)
	mustHold(t, string(corpus.Read(t, path)), "8 h 00 min empty")
	succeed(t, "export", log, "-o", path, "--skip-empty")
	mustHold(t, string(corpus.Read(t, path)), "8 h 00 min skipped")
}

func TestShowGivesStampsOnlyWhenAsked(t *testing.T) {
	stamp := regexp.MustCompile(`(?m)^\d{4}-\d\d-\d\dT[\d:.]+\+09:00 \d+: `)
	log := demo("server.eventlog")
	if got := succeed(t, "show", log, "--to", "1ms", "--zone", "Asia/Tokyo"); !stamp.MatchString(got) {
		t.Errorf("got %s, want stamps in Tokyo's time", got)
	}
	t.Setenv("FERMATA_ZONE", "Asia/Tokyo")
	if got := succeed(t, "show", log, "--to", "1ms"); stamp.MatchString(got) {
		t.Errorf("got %s, want the text of ghc-events", got)
	}
}
