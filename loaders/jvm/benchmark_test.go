package jvm

import (
	"os"
	"path/filepath"
	"testing"
)

// BenchmarkLoad reads the logs that the pattern in FERMATA_BENCH_LOGS matches.
func BenchmarkLoad(b *testing.B) {
	paths, _ := filepath.Glob(os.Getenv("FERMATA_BENCH_LOGS"))
	if len(paths) == 0 {
		b.Skip("needs large GC logs: set FERMATA_BENCH_LOGS to a pattern")
	}
	for _, path := range paths {
		b.Run(filepath.Base(path), func(b *testing.B) {
			data := readFile(b, path)
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				load(b, data)
			}
		})
		trace := load(b, readFile(b, path))
		b.Run(filepath.Base(path)+"/findings", func(b *testing.B) {
			for b.Loop() {
				findingsOf(b, trace)
			}
		})
		b.Run(filepath.Base(path)+"/figures", func(b *testing.B) {
			for b.Loop() {
				figuresOf(b, trace)
			}
		})
	}
}
