package jvm

import (
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/model"
)

// openings counts what opens like a pause, with no help from the scanner.
type openings struct{ legacy, harmless, unified *regexp.Regexp }

func newOpenings() openings {
	return openings{
		legacy:   regexp.MustCompile(`\[(GC|Full GC|Incremental GC|Pause )`),
		harmless: regexp.MustCompile(`\[GC (concurrent-|ref-proc|Worker)|\[Pause [^\]\n]*, start\]|\[GC[^\[\],>\n]*\]`),
		unified:  regexp.MustCompile(`GC\(\d+\) (?:[yYO]: )?Pause [A-Za-z]+(?: [A-Z][a-z]+)*`),
	}
}

func (o openings) count(lines []string) int {
	legacy, unified := 0, map[string]bool{} // a unified pause has a start line and an end line
	for _, line := range lines {
		if strings.Contains(line, "[GC") || strings.Contains(line, " GC ") || strings.Contains(line, "Pause ") {
			legacy += len(o.legacy.FindAllString(line, -1)) - len(o.harmless.FindAllString(line, -1))
			for _, name := range o.unified.FindAllString(line, -1) {
				unified[name] = true
			}
		}
	}
	return legacy + len(unified)
}

// reshape changes a line or joins it to the one before, and returns the new lines.
func reshape(random *rand.Rand, lines []string, i int) []string {
	lines = slices.Clone(lines)
	line := lines[i]
	at := random.IntN(len(line) + 1)
	words := strings.Split(line, " ")
	word := random.IntN(len(words))
	output := []string{"Xyzzy", "TLAB: gc thread: 0x7f [id: 3]\n", "hello\n", "[main] INFO up\n", "] ", "(", "12"}
	switch random.IntN(8) {
	case 0:
		words[word] = "Xyzzy"
		lines[i] = strings.Join(words, " ")
	case 1:
		lines[i] = line[:at] + output[random.IntN(len(output))] + line[at:]
	case 2:
		words[word] += output[random.IntN(len(output))]
		lines[i] = strings.Join(words, " ")
	case 3:
		lines[i] = line[:at]
	case 4:
		lines[i] = line[at:]
	case 5:
		before, rest, _ := strings.Cut(line, " (")
		_, after, _ := strings.Cut(rest, ")")
		lines[i] = before + after
	case 6:
		prefixes := []string{"[info] ", "  ", "app | ", "[12:00:01] ", "Total time: ", "[1.000s][info][gc] "}
		lines[i] = prefixes[random.IntN(len(prefixes))] + line
	case 7:
		if i > 0 {
			lines[i] = lines[i-1][:random.IntN(len(lines[i-1])+1)] + line
			lines[i-1] = ""
		}
	}
	return strings.Split(strings.Join(lines, "\n"), "\n")
}

// countOrWarning loads lines, and reports whether the user is told that something is lost.
func countOrWarning(t *testing.T, lines []string) (pauses int, warned bool) {
	trace, err := Format().Bytes(t.Context(), []byte(strings.Join(lines, "\n")+"\n"))
	if err != nil {
		return 0, true
	}
	for _, replica := range append(trace.Others, trace) {
		pauses += replica.Pauses.Len()
		warned = warned || slices.ContainsFunc(replica.Notices, func(n model.Notice) bool { return !n.Harmless })
	}
	return pauses, warned
}

// soundStart returns the first lines of a log, cut where each opening is one pause and there is no warning.
func soundStart(t *testing.T, o openings, log []byte) []string {
	lines := strings.Split(string(log[:min(len(log), 24<<10)]), "\n")
	for end := min(len(lines)-1, 120); end > 0; end -= 1 + end/16 {
		pauses, warned := countOrWarning(t, lines[:end])
		if !warned && pauses > 0 && pauses == o.count(lines[:end]) {
			return lines[:end]
		}
	}
	return nil
}

func checkReshaped(t *testing.T, folder string) {
	o, tried := newOpenings(), 0
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		lines := soundStart(t, o, readFile(t, path))
		var targets []int
		for i := range lines {
			if o.count(lines[i:i+1]) > 0 {
				targets = append(targets, i)
			}
		}
		random := rand.New(rand.NewPCG(1, uint64(len(entry.Name())+len(lines))))
		for range min(len(targets)*5, 20) {
			i := targets[random.IntN(len(targets))]
			reshaped := reshape(random, lines, i)
			tried++
			got, warned := countOrWarning(t, reshaped)
			if want := o.count(reshaped); got < want && !warned {
				t.Errorf("%s: got %d pauses and no warning, want %d, with\n%s", entry.Name(), got, want,
					strings.Join(reshaped[i:min(i+2, len(reshaped))], "\n"))
			}
		}
		return nil
	})
	if err != nil || tried < 500 {
		t.Errorf("got %d reshaped logs and error %v, want at least 500 and none", tried, err)
	}
	t.Logf("%d reshaped logs", tried)
}

func TestNoPauseVanishesSilently(t *testing.T) {
	t.Run("testdata", func(t *testing.T) { checkReshaped(t, corpus.Testdata("jvm")) })
	t.Run("corpus", func(t *testing.T) { checkReshaped(t, corpus.Path(t, "jvm")) })
}
