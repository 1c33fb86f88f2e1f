package hp

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/loaders/ghc"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/bands"
)

func recording(t testing.TB, name string) string {
	return string(corpus.Gunzip(t, corpus.Testdata("hp/"+name+".gz")))
}

func load(t testing.TB, text string) *model.Trace {
	t.Helper()
	trace, err := Format().Bytes(t.Context(), []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

func profileOf(t testing.TB, trace *model.Trace) *bands.HeapProfile {
	t.Helper()
	h, err := bands.Of(trace).Get(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return h
}

// sizes spells out every band in every census.
func sizes(h *bands.HeapProfile) string {
	var lines []string
	for i, band := range h.Bands {
		row := make([]float64, len(h.Times))
		h.Sizes[i].AddTo(row, 0)
		lines = append(lines, fmt.Sprintln(band.Name, row))
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

func want[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got: %v\nwant: %v", what, got, want)
	}
}

func TestItAgreesWithTheEventlogOfTheSameRun(t *testing.T) {
	for _, name := range []string{"hc", "hy", "hb", "thunks"} {
		text := recording(t, name+".hp")
		log, err := ghc.Format().Bytes(t.Context(), []byte(recording(t, name+".eventlog")))
		if err != nil {
			t.Fatal(err)
		}
		trace := load(t, text)
		ours, logged := profileOf(t, trace), profileOf(t, log)
		want(t, name+" is detected", Format().Detect([]byte(text)), true)
		want(t, name+" has samples", len(ours.Times) > 1, true)
		want(t, name+" notices", len(trace.Notices), 0)
		want(t, name+" breakdown", ours.Breakdown, logged.Breakdown)
		want(t, name, sizes(ours), sizes(logged))
	}
}

func TestFilesAsPeopleHaveThem(t *testing.T) {
	text := recording(t, "hy.hp")
	clean := profileOf(t, load(t, text))
	for name, variant := range map[string]string{
		"CRLF":           strings.ReplaceAll(text, "\n", "\r\n"),
		"BOM":            "\ufeff" + text,
		"decimal commas": regexp.MustCompile(`(_SAMPLE \d+)\.`).ReplaceAllString(text, "$1,"),
		"spaces":         strings.ReplaceAll(text, "\t", "   "),
		"no last break":  strings.TrimSpace(text),
		"broken JOB":     strings.Replace(text, " 12 ", " 1\n2 ", 1),
	} {
		trace := load(t, variant)
		h := profileOf(t, trace)
		want(t, name+" is detected", Format().Detect([]byte(variant)), true)
		want(t, name, fmt.Sprintln(h.Times, sizes(h), trace.Notices), fmt.Sprintln(clean.Times, sizes(clean), "[]"))
	}
}

const opening = "JOB \"server --password hunter2 +RTS -hc\"\nDATE \"Sat Jan  2 13:17 2027\"\nSAMPLE_UNIT \"seconds\"\n" +
	"VALUE_UNIT \"bytes\"\nBEGIN_SAMPLE 0.1\n(3)a b\t10\n(4)a b\t5\nEND_SAMPLE 0.1\nMARK 0.15\n"

func TestDamageLosesOnlyItsSample(t *testing.T) {
	for rest, notice := range map[string]string{
		"BEGIN_SAMPLE 0.2\n(3)a b\t2":                                   "line 10: the file ends inside this sample",
		"BEGIN_SAMPLE 0.2\n(3)a b\t2\nBEGIN_SAMPLE 0.3\nEND_SAMPLE 0.3": "line 10: this sample has no end",
		"BEGIN_SAMPLE NaN\n(3)a b\t2\nEND_SAMPLE 0.2":                   "line 10: this time cannot be read",
	} {
		trace := load(t, opening+rest)
		want(t, "sizes", sizes(profileOf(t, trace)), "a b #2 [5]\na b [10]\n")
		if got := fmt.Sprint(model.Losses(trace.Notices)); !strings.Contains(got, notice) {
			t.Errorf("got %s, want %s", got, notice)
		}
	}
}

func TestMarksAndTheCommandLine(t *testing.T) {
	trace := load(t, opening)
	want(t, "mark", trace.Markers.Times.At(0), 150*model.Millisecond)
	want(t, "flags", fmt.Sprint(trace.Flags), "[-hc]")
	facts, err := trace.Sheets[len(trace.Sheets)-1].Facts(t.Context(), model.Everything())
	if got := fmt.Sprint(facts); err != nil || strings.Contains(got, "hunter2") || !strings.Contains(got, "server --password") {
		t.Errorf("got %s (%v), want the command without its password", got, err)
	}
}

func TestOnlyTheLeakIsAFinding(t *testing.T) {
	for name, wanted := range map[string]string{"thunks": "heap-growth warning THUNK", "hc": "", "hy": "", "hb": ""} {
		findings, err := analysis.Findings(t.Context(), load(t, recording(t, name+".hp")), model.Everything(), nil)
		got := ""
		for _, finding := range findings {
			family, _, _ := strings.Cut(finding.Culprit, "_")
			got += fmt.Sprint(finding.ID, " ", finding.Severity, " ", family)
		}
		want(t, name, fmt.Sprint(got, err), fmt.Sprint(wanted, nil))
	}
}

// FuzzHP also checks that it makes no difference how the input arrives.
func FuzzHP(f *testing.F) {
	f.Add([]byte(opening+"BEGIN_SAMPLE 0,05\r\npkg-1.0-abc:M.C\t7\r\nEND_SAMPLE 0,05\r\n"), uint16(130))
	f.Add([]byte(recording(f, "hb.hp")), uint16(200))
	f.Fuzz(func(t *testing.T, data []byte, cut uint16) {
		whole := load(t, string(data))
		decoder := Format().New(bytes.NewReader(data))
		_ = decoder.Advance(t.Context(), int64(min(int(cut), len(data))), false) // an error would show below
		early := profileOf(t, decoder.Snapshot())
		before := sizes(early)
		_ = decoder.Advance(t.Context(), int64(len(data)), true)
		parted := decoder.Snapshot()
		want(t, "the early snapshot", sizes(early), before)
		want(t, "sizes", sizes(profileOf(t, parted)), sizes(profileOf(t, whole)))
		want(t, "notices", fmt.Sprint(parted.Notices), fmt.Sprint(whole.Notices))
		for _, sheet := range whole.Sheets[:2] {
			table, err := sheet.Table(t.Context(), model.Everything())
			for cell := 0; err == nil && cell < table.Len*len(table.Headings); cell++ {
				table.Cell(cell%table.Len, cell/table.Len)
			}
		}
		_, err := whole.Rules[0].Check(t.Context(), model.Everything(), nil)
		want(t, "the rule's error", err, nil)
	})
}
