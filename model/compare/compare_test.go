package compare

import (
	"slices"
	"strings"
	"testing"

	"fermata/model"
	"fermata/model/analysis"
)

// pacedRun has a pause every second, of each cause in turn.
func pacedRun(seconds int, length model.Time, flags string, causes ...string) *model.Trace {
	trace := &model.Trace{Duration: model.Time(seconds) * model.Second, Pauses: &model.Intervals{}, Flags: strings.Fields(flags)}
	for i := range seconds {
		at := model.Time(i) * model.Second
		kind := trace.Pauses.Intern(model.Kind{Name: "Young", Cause: causes[i%len(causes)]})
		trace.Pauses.Append(model.Interval{Range: model.Range{From: at, To: at + length}, Kind: kind})
	}
	return analysis.Enrich(trace)
}

// comparedLines prints each row after its table's ID.
func comparedLines(t *testing.T, before, after Side) []string {
	t.Helper()
	comparisons, err := Tables(t.Context(), before, after)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, comparison := range comparisons {
		if got, want := len(comparison.Keys), len(comparison.Table.Headings); got != want {
			t.Errorf("%s: got %d keys, want one for each of %d columns", comparison.ID, got, want)
		}
		for row := range comparison.Table.Len {
			line := comparison.ID
			for column := range comparison.Table.Headings {
				line += "|" + comparison.Table.Cell(row, column).String()
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func TestCompareTwoRuns(t *testing.T) {
	before := pacedRun(10, 10*model.Millisecond, "-Xmx96m -XX:+UseG1GC -XX:-Dedup -XX:Goal=5 -qg", "full eden", "timer")
	after := pacedRun(10, 15*model.Millisecond, "-Xmx1g -XX:+UseG1GC -XX:+Dedup -XX:Goal=7 -A64m", "full eden")
	lines := comparedLines(t, Side{before, model.Everything()}, Side{after, model.Everything()})
	for _, want := range []string{
		"figures|Pauses|Count|10|10|0%",
		"figures|Pauses|Longest|10 ms|15 ms|+50.0%",
		"mmu|100 ms|90.0%|85.0%|-5.6%",
		"pauses-by-cause|full eden|5|10|50 ms|150 ms|+200.0%|10 ms|15 ms",
		"pauses-by-cause|timer|5|0|50 ms|0 s|-100.0%|10 ms|",
		"flags|-Xmx|-Xmx96m|-Xmx1g",
		"flags|-XX:Dedup|-XX:-Dedup|-XX:+Dedup",
		"flags|-XX:Goal|-XX:Goal=5|-XX:Goal=7",
		"flags|-qg|-qg|",
		"flags|-A||-A64m",
	} {
		if !slices.Contains(lines, want) {
			t.Errorf("%s is not among:\n%s", want, strings.Join(lines, "\n"))
		}
	}
	if slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, "UseG1GC") }) {
		t.Errorf("got %q, want no UseG1GC, which did not change", lines)
	}
}

func TestCompareTwoRangesOfOneRun(t *testing.T) {
	trace := pacedRun(10, model.Millisecond, "-N4", "timer")
	lines := comparedLines(t, Side{trace, model.Range{To: 2 * model.Second}},
		Side{trace, model.Range{From: 2 * model.Second, To: model.Forever}})
	if !slices.Contains(lines, "figures|Pauses|Count|2|8|+300.0%") {
		t.Errorf("the counts are not those of the ranges:\n%s", strings.Join(lines, "\n"))
	}
	if slices.ContainsFunc(lines, func(line string) bool {
		return strings.HasPrefix(line, "flags") ||
			strings.HasPrefix(line, "mmu|10 s")
	}) {
		t.Errorf("there are flags, or a window longer than a range:\n%s", strings.Join(lines, "\n"))
	}
}

func TestWhatOneSideDoesNotRecordIsBlankNotZero(t *testing.T) {
	bare := analysis.Enrich(&model.Trace{Duration: model.Second})
	lines := comparedLines(t, Side{bare, model.Everything()}, Side{pacedRun(2, model.Millisecond, "", "timer"), model.Everything()})
	for _, want := range []string{"figures|Pauses|Count||2|", "pauses-by-kind|Young||2||2 ms|||1 ms"} {
		if !slices.Contains(lines, want) {
			t.Errorf("%s is not among:\n%s", want, strings.Join(lines, "\n"))
		}
	}
}

func TestThingsAreLinedUpByKeyAndByOccurrence(t *testing.T) {
	sides := [2][]model.Fact{
		{{Name: "a"}, {Name: "Longest", Key: model.KeyMax}, {Name: "a"}, {Name: "Count", Key: model.KeyCount}},
		{{Name: "Count"}, {Name: "Worst", Key: model.KeyMax}, {Name: "a"}},
	}
	var got []string
	for _, pair := range lineUp(sides, func(f *model.Fact) identity { return identify(f.Key, f.Name) }) {
		before, after := orZero(pair)
		got = append(got, before.Name+"|"+after.Name)
	}
	if want := []string{"a|a", "Longest|Worst", "a|", "Count|", "|Count"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestChange(t *testing.T) {
	for _, test := range []struct {
		before, after model.Value
		want          string
	}{
		{model.Count(0), model.Count(0), "0%"},
		{model.Count(0), model.Count(5), ""},
		{model.Count(2), model.Count(50), "×25"},
		{model.Count(100_000), model.Count(100_001), "≈0%"},
		{model.Count(2), model.Bytes(4), ""},
		{model.Instant(2), model.Instant(4), ""},
	} {
		if got := Change(test.before, test.after).String(); got != test.want {
			t.Errorf("from %s to %s is %q, not %q", test.before, test.after, got, test.want)
		}
	}
}

func TestCompareKeepsTheMarkOfABound(t *testing.T) {
	whole := pacedRun(10, 100*model.Millisecond, "", "full eden")
	holed := pacedRun(10, 100*model.Millisecond, "", "full eden")
	holed.Notices = []model.Notice{{Message: "a part is missing"}}
	lines := comparedLines(t, Side{whole, model.Everything()}, Side{holed, model.Everything()})
	for _, want := range []string{"figures|Time|Throughput|90.0%|90.0% or less|0%", "mmu|1 s|90.0%|90.0% or less|0%"} {
		if !slices.Contains(lines, want) {
			t.Errorf("%s is not among:\n%s", want, strings.Join(lines, "\n"))
		}
	}
}

func TestEveryBoundKeepsItsMarkAndNoOtherWords(t *testing.T) {
	for words, want := range map[string]string{"or less": "or less", "(2 MiB/s) or more": "or more", "(2 MiB/s)": ""} {
		var section model.Section
		section.Add("Size", model.Bytes(1024).With(words))
		if got := flatFacts(&section)[0].Value.Text; got != want {
			t.Errorf("%s: got %q, want %q", words, got, want)
		}
	}
}
