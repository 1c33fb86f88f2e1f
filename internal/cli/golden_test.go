package cli

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
)

var update = flag.Bool("update", false, "rewrite the golden files in testdata/golden")

// goldenRows is how much of a table or listing a golden file spells out. A checksum stands for the rest.
const goldenRows = 6

func goldenInputs() []string {
	return []string{
		"../assets/demos/server.eventlog", "../assets/demos/leak.log.gz",
		"ghc/churn.eventlog.gz", "ghc/leak.eventlog.gz", "ghc/lock.eventlog.gz", "ghc/nonmoving.eventlog.gz",
		"ghc/profiled.eventlog.gz", "ghc/spin.eventlog.gz", "ghc/tiny-sparks.eventlog.gz", "toolkit/unruly.eventlog.gz",
		"jvm/8-cms.log.gz", "jvm/8-g1.log.gz", "jvm/8-parallel.log.gz", "jvm/11-serial-plain.log.gz",
		"jvm/17-g1-trace.log.gz", "jvm/21-zgc.log.gz", "jvm/25-g1.log.gz", "jvm/25-shenandoah.log.gz", "jvm/25-zgc.log.gz",
		"regions/leak21.log.gz",
	}
}

// TestGolden pins what the commands print. After a change that is meant, run it with -update and read the difference.
func TestGolden(t *testing.T) {
	for _, input := range goldenInputs() {
		name := strings.TrimSuffix(filepath.Base(filepath.Dir(input))+"-"+filepath.Base(input), ".gz")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := transcript(t, corpus.Testdata(input))
			path := corpus.Testdata("golden/" + name + ".txt")
			if *update {
				err := os.WriteFile(path, []byte(got), 0o600)
				if err != nil {
					t.Fatal(err)
				}
			}
			sameLines(t, got, string(corpus.Read(t, path)))
		})
	}
}

// transcript runs stats, each of its tables and show on one input.
func transcript(t *testing.T, input string) string {
	var text strings.Builder
	run := func(command string, flags ...string) string {
		got := invoke(t, append([]string{command, input}, flags...)...)
		fmt.Fprintf(&text, "\n$ fermata %s\n", strings.Join(append([]string{command}, flags...), " "))
		return strings.ReplaceAll(got.stderr+got.stdout, input, filepath.Base(input))
	}
	summary := run("stats")
	text.WriteString(summary)
	text.WriteString(run("stats", "--json", "--mmu", "10ms,1s"))
	_, tables, _ := strings.Cut(summary, "More, with --table\n")
	for _, id := range strings.Fields(strings.ReplaceAll(tables, ",", " ")) {
		text.WriteString(abridged(run("stats", "--table", id)))
	}
	if strings.Contains(filepath.Base(input), ".eventlog") {
		text.WriteString(abridged(run("show")))
	}
	return text.String()
}

func abridged(text string) string {
	lines := strings.SplitAfter(text, "\n")
	if len(lines) <= 2*goldenRows {
		return text
	}
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s… %d lines in all, checksum %x\n", strings.Join(lines[:goldenRows], ""), len(lines)-1, sum[:4])
}

// sameLines reports the first line that differs.
func sameLines(t *testing.T, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got+"\n(end)", "\n"), strings.Split(want+"\n(end)", "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("line %d:\n got: %s\nwant: %s\nIf that is meant, run this test with -update.", i+1, gotLines[i], wantLines[i])
		}
	}
}
