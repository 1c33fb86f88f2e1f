package jvm

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data := corpus.Read(t, path)
	if !strings.HasSuffix(path, ".gz") {
		return data
	}
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(reader)
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func load[T string | []byte](t testing.TB, log T) *model.Trace {
	t.Helper()
	if !scan.Detect([]byte(log)) {
		t.Fatal("not detected as a GC log")
	}
	trace, err := Format().Bytes(t.Context(), []byte(log))
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

// totals is what every reading of one log must agree on.
type totals struct {
	count, full, failed int
	total, longest      model.Time
}

func totalsOf(trace *model.Trace) (sum totals) {
	for i := range trace.Pauses.Len() {
		length := trace.Pauses.LengthAt(i)
		kind := trace.Pauses.KindAt(i)
		sum.count++
		sum.total += length
		sum.longest = max(sum.longest, length)
		if kind.Full {
			sum.full++
		}
		if kind.Failure != "" {
			sum.failed++
		}
	}
	return sum
}

func figuresOf(t testing.TB, trace *model.Trace) *hotspot.RuntimeStats {
	t.Helper()
	f, err := trace.RuntimeStats(t.Context(), model.Everything())
	if err != nil {
		t.Fatal(err)
	}
	return f.(*hotspot.RuntimeStats)
}

func findingsOf(t testing.TB, trace *model.Trace) map[string]model.Finding {
	t.Helper()
	byID := map[string]model.Finding{}
	for _, rule := range trace.Rules {
		findings, err := rule.Check(t.Context(), model.Everything(), nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, finding := range findings {
			byID[finding.ID] = finding
		}
	}
	return byID
}

// recording returns one of the logs that testdata/record/jvm.sh makes.
func recording(t testing.TB, name string) string {
	t.Helper()
	return string(readFile(t, corpus.Testdata("jvm/"+name+".log.gz")))
}

// eachLine rewrites a log line by line. The result of rewrite has its own line end.
func eachLine(log string, rewrite func(i int, line string) string) string {
	var result strings.Builder
	for i, line := range strings.Split(strings.TrimSuffix(log, "\n"), "\n") {
		result.WriteString(rewrite(i, line))
	}
	return result.String()
}

func noticesOf(trace *model.Trace) string {
	var all []string
	for _, notice := range trace.Notices {
		all = append(all, notice.String())
	}
	return strings.Join(all, "\n")
}

func shapeOf[S model.Shape](t testing.TB, trace *model.Trace, id string) (shape S) {
	t.Helper()
	for _, track := range trace.Tracks {
		if track.ID == id {
			return track.Shape.(S)
		}
	}
	t.Fatalf("no track %q", id)
	return shape
}

// details returns the inspector's facts about pause i, by "Section/Name".
func details(t testing.TB, trace *model.Trace, i int) map[string]string {
	t.Helper()
	sections, err := trace.DescribePause(t.Context(), trace.Pauses.At(i))
	if err != nil {
		t.Fatal(err)
	}
	facts := map[string]string{}
	for _, section := range sections {
		for _, fact := range section.Facts {
			facts[section.Title+"/"+fact.Name] = fact.Value.String()
		}
	}
	return facts
}

// events decodes the whole raw log.
func events(t testing.TB, trace *model.Trace) (all []model.Event) {
	t.Helper()
	for _, page := range trace.Events.Pages.Between(0, trace.Events.Pages.Len()) {
		data, err := trace.Events.Read(page, nil)
		if err != nil {
			t.Fatal(err)
		}
		first := len(all)
		all = trace.Events.Codec.Decode(all, page, data)
		if len(all)-first != int(page.Count) {
			t.Fatalf("a page of %d lines decodes to %d; want as many", page.Count, len(all)-first)
		}
	}
	return all
}

// render calls everything in a trace that is computed on demand, and returns all the text that comes of it.
func render(t testing.TB, trace *model.Trace) string {
	t.Helper()
	var text strings.Builder
	addSections := func(sections []model.Section, err error) {
		if err != nil {
			t.Fatal(err)
		}
		for _, section := range sections {
			fmt.Fprintln(&text, section.Title, section.Lines)
			for _, fact := range section.Facts {
				fmt.Fprintln(&text, fact.Depth, fact.Name, fact.Value)
			}
		}
	}
	figures := figuresOf(t, trace)
	if err := json.NewEncoder(&text).Encode(figures); err != nil {
		t.Fatal(err)
	}
	addSections(figures.Sections(), nil)
	fmt.Fprintln(&text, trace.Duration, trace.Runs, trace.Untimed, trace.Flags, trace.Runtime, trace.Hints,
		findingsOf(t, trace))
	for _, sheet := range trace.Sheets {
		if sheet.Facts != nil {
			addSections(sheet.Facts(t.Context(), model.Everything()))
			continue
		}
		table, err := sheet.Table(t.Context(), model.Everything())
		if err != nil {
			t.Fatal(err)
		}
		for row := range table.Len {
			for column := range table.Headings {
				fmt.Fprint(&text, table.Cell(row, column), "|")
			}
			text.WriteByte('\n')
		}
	}
	for _, source := range trace.TrackSources {
		if _, err := source.Build(t.Context(), ""); err != nil {
			t.Fatal(err)
		}
	}
	for i := range trace.Pauses.Len() {
		fmt.Fprintln(&text, trace.Pauses.At(i), *trace.Pauses.KindAt(i))
		if i < 8 || i == trace.Pauses.Len()-1 {
			addSections(trace.DescribePause(t.Context(), trace.Pauses.At(i)))
		}
	}
	return text.String()
}
