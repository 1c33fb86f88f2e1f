package cli

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
)

func TestAHeapProfileOnTheCommandLine(t *testing.T) {
	input := corpus.Testdata("hp/thunks.hp.gz")
	mustHold(t, succeed(t, "stats", input), "“THUNK_2_0” grew most", "Most live data")
	mustHold(t, succeed(t, "stats", input, "--json"), `"ghc-hp"`, `"heap_profile"`, `"growth_bytes"`)
	mustHold(t, succeed(t, "stats", input, "--table", "heap-profile-by-module"), "GHC.Num.Integer ", "█")
	mustHold(t, succeed(t, "stats", input, "--table", "heap-profile-by-type"), "-hy")

	picture, report := filepath.Join(t.TempDir(), "heap.svg"), filepath.Join(t.TempDir(), "heap.html")
	succeed(t, "export", input, "--view", "heap-profile", "--set", "chart=normalised", "--set", "hide=STACK", "-o", picture)
	mustHold(t, string(corpus.Read(t, picture)), "THUNK_2_0", "1 hidden", "100%")
	succeed(t, "report", input, "-o", report)
	mustHold(t, string(corpus.Read(t, report)), "THUNK_2_0")
}

func TestAFindingSaysOverWhichTimeABandGrew(t *testing.T) {
	mustHold(t, succeed(t, "stats", corpus.Testdata("hp/thunks.eventlog.gz")), "by 28.1 MiB between ")
	input := corpus.Testdata("hp/thunks.hp.gz")
	text := succeed(t, "stats", input)
	mustHold(t, text, "by 28.1 MiB between 7.79 ms and 117 ms")
	evidence := strings.Fields(regexp.MustCompile(`--from \S+ --to \S+`).FindString(text))
	args := append([]string{"stats", input, "--table", "heap-profile", "--filter", "THUNK_2_0"}, evidence...)
	mustHold(t, succeed(t, args...), "28.1 MiB")
}

func TestABandHasTheTimelinesColourInAFigureOnItsOwn(t *testing.T) {
	// Spans take the colours that bands would get in a trace without any.
	log := filepath.Join(t.TempDir(), "both.eventlog")
	succeed(t, "merge", "--align-starts", "-o", log, corpus.Testdata("hp/thunks.eventlog.gz"), demo("server.eventlog"))
	swatch := regexp.MustCompile(`<path fill="(#\w+)".*\n.*>THUNK_2_0<`)
	colourIn := func(view string) string {
		found := swatch.FindStringSubmatch(produced(t, "x.svg", "export", log, "--view", view))
		if found == nil {
			t.Fatalf("--view %s has no legend entry for THUNK_2_0", view)
		}
		return found[1]
	}
	got, want := colourIn("heap-profile"), colourIn("timeline")
	if got != want {
		t.Errorf("THUNK_2_0 is %s in the figure, want %s as on the timeline", got, want)
	}
}

func TestTheOverviewOfAHeapProfileShowsItsTotal(t *testing.T) {
	picture := exported(t, corpus.Testdata("hp/thunks.hp.gz"), "--width", "800", "--theme", "light")
	filled := func(x int) (count int) {
		for y := range 70 { // the overview's outline stands on row 66
			if picture.At(x, y) == picture.At(x, 65) {
				count++
			}
		}
		return count
	}
	early, late := filled(300), filled(740)
	if late < early+10 {
		t.Errorf("the outline is %d pixels high early on and %d late; want it to grow by 10 or more", early, late)
	}
}
