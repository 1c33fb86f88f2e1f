package jfr_test

import (
	"context"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/loaders"
	"fermata/loaders/jfr"
	"fermata/model"
	"fermata/model/analysis"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t testing.TB, source loaders.Source, options loaders.Options) *model.Trace {
	t.Helper()
	session := loaders.Open(source, options)
	t.Cleanup(func() { _ = session.Close() })
	trace, err := session.Load(context.Background())
	if err != nil {
		t.Fatal(err)
	}
	return analysis.Enrich(trace)
}

func load(t testing.TB, path string) *model.Trace {
	t.Helper()
	return open(t, loaders.File(path), loaders.Options{})
}

// shop loads a recording of testdata/workloads/Shop.java.
func shop(t testing.TB, name string) *model.Trace {
	t.Helper()
	return load(t, corpus.Testdata("jfr/"+name+".jfr.gz"))
}

func shopBytes(t testing.TB, name string) []byte {
	t.Helper()
	return corpus.Gunzip(t, corpus.Testdata("jfr/"+name+".jfr.gz"))
}

func fromBytes(data []byte) (*model.Trace, error) {
	return jfr.Format().Bytes(context.Background(), data)
}

// figuresOf gives figures as stats --json does.
func figuresOf(figures model.RuntimeStats) (fields map[string]any) {
	if err := json.Unmarshal(must(json.Marshal(figures)), &fields); err != nil {
		panic(err)
	}
	return fields
}

func TestTheCorpusGivesTheJDKsAnswers(t *testing.T) {
	lines := strings.Split(strings.TrimSpace(string(corpus.Read(t, corpus.Path(t, "jfr/expected.tsv")))), "\n")
	for _, line := range lines[1:] {
		row := strings.Split(line, "\t")
		t.Run(row[0], func(t *testing.T) {
			trace := load(t, corpus.Path(t, "jfr/"+row[0]))
			var pauses analysis.Stats
			if trace.Pauses != nil {
				pauses = analysis.Measure(trace.Pauses, model.Everything())
			}
			own := figuresOf(must(trace.RuntimeStats(t.Context(), model.Everything())))
			for i, got := range []float64{
				float64(trace.EventCount), float64(pauses.Count),
				float64(pauses.Total) / 1e6, float64(pauses.Max) / 1e6,
				own["execution_samples"].(float64), own["monitor_enters"].(float64),
			} {
				if want := must(strconv.ParseFloat(row[3+i], 64)); math.Abs(got-want) > 0.01 {
					t.Errorf("%s is %v, want %v", strings.Split(lines[0], "\t")[3+i], got, want)
				}
			}
			if losses := model.Losses(trace.Notices); len(losses) > 0 {
				t.Errorf("got the notices %v, want none", losses)
			}
			useAll(t, trace)
		})
	}
}

func TestNoPauseEventsIsNotNoPauses(t *testing.T) {
	for _, name := range []string{"collections-without-pauses.jfr", "async-profiler-wall.jfr.gz"} {
		trace := load(t, corpus.Path(t, "jfr/"+name))
		if trace.Pauses != nil || trace.Hints[0].Feature != model.PausesFeature {
			t.Errorf("%s has %d pauses and the hints %v, want no list and a hint",
				name, trace.Pauses.Len(), trace.Hints)
		}
	}
	if found := findings(t, load(t, corpus.Path(t, "jfr/collections-without-pauses.jfr"))); found["full-gc"].ID == "" {
		t.Errorf("got the findings %v, want its Full GCs", found)
	}
}

func TestJVMsInOneFileAreRuns(t *testing.T) {
	for name, want := range map[string]int{
		"two-jvms-concatenated.jfr": 2, "two-chunks-many-metadata.jfr": 1, "jdk21-datadog-mixed.jfr.gz": 1,
	} {
		if got := load(t, corpus.Path(t, "jfr/"+name)).Runs; len(got) != want {
			t.Errorf("%s has the runs %v, want %d", name, got, want)
		}
	}
}

func TestVersion09IsRefused(t *testing.T) {
	_, err := fromBytes(corpus.Gunzip(t, corpus.Path(t, "jfr/unsupported/jdk8-format-0.9.jfr")))
	if err == nil || !strings.Contains(err.Error(), "version 0.9") {
		t.Errorf("got %v, want an error that names the version", err)
	}
}

func findings(t testing.TB, trace *model.Trace) map[string]model.Finding {
	t.Helper()
	byID := map[string]model.Finding{}
	for _, finding := range must(analysis.Findings(t.Context(), trace, model.Everything(), nil)) {
		byID[finding.ID] = finding
	}
	return byID
}

// useAll asks a trace for all that it offers, and returns the text of it.
func useAll(t testing.TB, trace *model.Trace) string {
	t.Helper()
	ctx, all := t.Context(), model.Everything()
	var text strings.Builder
	write := func(sections []model.Section) {
		for _, section := range sections {
			for _, fact := range section.Facts {
				text.WriteString(fact.Name + " " + fact.Value.String() + "\n")
			}
		}
	}
	text.WriteString(strings.Join(trace.Flags, " "))
	write(must(trace.RuntimeStats(ctx, all)).Sections())
	findings(t, trace)
	for _, sheet := range trace.Sheets {
		if sheet.Facts != nil {
			write(must(sheet.Facts(ctx, all)))
			continue
		}
		table := must(sheet.Table(ctx, all))
		for cell := range min(table.Len, 200) * len(table.Headings) {
			text.WriteString(table.Cell(cell/len(table.Headings), cell%len(table.Headings)).String() + "\n")
		}
	}
	for _, profile := range trace.Profiles {
		must(profile.Samples.Get(ctx))
	}
	if trace.Threads.History != nil {
		must(threadLanes(trace, "all"))
	}
	var listed int64
	for _, page := range trace.Events.Pages.Between(0, trace.Events.Pages.Len()) {
		for _, event := range trace.Events.Codec.Decode(nil, page, must(trace.Events.Read(page, nil))) {
			if event.Time < page.Earliest || event.Time > page.Last {
				t.Fatalf("an event at %v is in a page from %v to %v", event.Time, page.Earliest, page.Last)
			}
			text.Write(append(trace.Events.Codec.Describe(nil, event), '\n'))
			listed++
		}
	}
	if listed != trace.EventCount {
		t.Errorf("%d events are listed, want %d", listed, trace.EventCount)
	}
	return text.String()
}

func threadLanes(trace *model.Trace, query string) ([]model.Track, error) {
	for _, source := range trace.TrackSources {
		if source.ID == model.ThreadsTrack {
			return source.Build(context.Background(), query)
		}
	}
	return nil, nil
}
