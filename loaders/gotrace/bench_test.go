package gotrace_test

import (
	"bytes"
	"os"
	"testing"

	"golang.org/x/exp/trace"

	"fermata/internal/events"
	"fermata/loaders/gotrace"
)

// BenchmarkOpen sets a load beside the library's bare read of the same trace.
func BenchmarkOpen(b *testing.B) {
	path := os.Getenv("FERMATA_BENCH_GO")
	if path == "" {
		b.Skip("needs a Go trace: set FERMATA_BENCH_GO")
	}
	data := must(os.ReadFile(path))
	b.Run("the library alone", func(b *testing.B) {
		for b.Loop() {
			reader := must(trace.NewReader(bytes.NewReader(data)))
			for err := error(nil); err == nil; {
				_, err = reader.ReadEvent()
			}
		}
	})
	b.Run("Fermata", func(b *testing.B) {
		for b.Loop() {
			must(gotrace.Format().Bytes(b.Context(), data))
		}
	})
}

// BenchmarkSearch reads every generation again.
func BenchmarkSearch(b *testing.B) {
	path := os.Getenv("FERMATA_BENCH_GO")
	if path == "" {
		b.Skip("needs a Go trace: set FERMATA_BENCH_GO")
	}
	data := must(os.ReadFile(path))
	for b.Loop() {
		b.StopTimer()
		loaded := must(gotrace.Format().Bytes(b.Context(), data))
		b.StartTimer()
		must(events.Search(b.Context(), loaded, events.Query{Text: "no such text"}, nil))
	}
}
