package jfr_test

import (
	"os"
	"slices"
	"testing"

	"fermata/internal/events"
	"fermata/internal/testkit/corpus"
	"fermata/model"
	"fermata/timeline/figure"
)

// benchmarkPath is the recording that FERMATA_JFR names, or a small one.
func benchmarkPath() string {
	if path := os.Getenv("FERMATA_JFR"); path != "" {
		return path
	}
	return corpus.Testdata("jfr/g1.jfr.gz")
}

func BenchmarkLoad(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		findings(b, load(b, benchmarkPath()))
	}
}

func BenchmarkSearch(b *testing.B) {
	trace := load(b, benchmarkPath())
	for b.Loop() {
		must(events.Search(b.Context(), trace, events.Query{Text: "no such text"}, nil))
	}
}

func BenchmarkSpans(b *testing.B) {
	trace := load(b, benchmarkPath())
	if trace.SpanReader == nil {
		b.Skip("the recording has no spans")
	}
	var names []string
	for name := range must(trace.SpanReader.Totals(b.Context(), model.Everything())) {
		names = append(names, name)
	}
	for b.Loop() {
		must(trace.SpanReader.Named(b.Context(), names))
	}
}

// BenchmarkFlame builds the flame graph of a tenth of the recording, and of all of it.
func BenchmarkFlame(b *testing.B) {
	trace := load(b, benchmarkPath())
	views := figure.Views()
	flame := views[slices.IndexFunc(views, func(view figure.View) bool { return view.Name == "flame" })]
	for name, r := range map[string]model.Range{
		"tenth": {From: trace.Duration / 2, To: trace.Duration / 10 * 6}, "all": model.Everything(),
	} {
		subject := figure.Subject{Trace: trace, Range: r, Set: map[string]string{"profile": "waits"}}
		b.Run(name, func(b *testing.B) {
			must(flame.Build(b.Context(), subject))
			for b.Loop() {
				must(flame.Build(b.Context(), subject))
			}
		})
	}
}
