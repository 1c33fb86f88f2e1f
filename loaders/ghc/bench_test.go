package ghc

import (
	"bytes"
	"os"
	"runtime"
	"testing"

	"fermata/internal/headroom"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/sched"
)

// benchmarkInput opens the log named by FERMATA_BENCH_EVENTLOG.
func benchmarkInput(b *testing.B) (*os.File, int64) {
	b.Helper()
	path := os.Getenv("FERMATA_BENCH_EVENTLOG")
	if path == "" {
		b.Skip("needs a large log: set FERMATA_BENCH_EVENTLOG")
	}
	file, err := os.Open(path)
	check(b, err)
	b.Cleanup(func() { check(b, file.Close()) })
	info, err := file.Stat()
	check(b, err)
	b.ReportAllocs()
	return file, info.Size()
}

func benchmarkDecoder(b *testing.B) *decoder {
	b.Helper()
	file, size := benchmarkInput(b)
	d := newDecoder(file)
	check(b, d.Advance(b.Context(), size, true))
	return d
}

func BenchmarkLoad(b *testing.B) {
	file, size := benchmarkInput(b)
	b.SetBytes(size)
	for b.Loop() {
		d := newDecoder(file)
		check(b, d.Advance(b.Context(), size, true))
		d.Snapshot()
	}
}

// repeated is a file that is joined to itself without end, which reads as one run after another.
type repeated struct {
	file *os.File
	size int64
}

func (r repeated) ReadAt(data []byte, offset int64) (read int, err error) {
	for read < len(data) && err == nil {
		at := (offset + int64(read)) % r.size
		var n int
		n, err = r.file.ReadAt(data[read:min(int64(len(data)), int64(read)+r.size-at)], at)
		read += n
	}
	return read, err
}

// BenchmarkTwentyGigabytes needs no more disk than the log that it repeats.
func BenchmarkTwentyGigabytes(b *testing.B) {
	headroom.Limit() // as the program does
	file, size := benchmarkInput(b)
	total := (20e9/size + 1) * size
	b.SetBytes(total)
	for b.Loop() {
		d := newDecoder(repeated{file, size})
		check(b, d.Advance(b.Context(), total, true))
		trace := d.Snapshot()
		findings(b, analysis.Enrich(trace))
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.Sys)/(1<<20), "MiB")
		b.ReportMetric(float64(total)/1e9, "GB")
		runtime.KeepAlive(trace)
	}
}

func BenchmarkFigures(b *testing.B) {
	trace := benchmarkDecoder(b).Snapshot()
	for b.Loop() {
		_, err := trace.RuntimeStats(b.Context(), model.Range{From: trace.Duration / 10, To: trace.Duration})
		check(b, err)
	}
}

func BenchmarkFindings(b *testing.B) {
	d := benchmarkDecoder(b)
	for b.Loop() {
		findings(b, analysis.Enrich(d.Snapshot()))
	}
}

func BenchmarkThreadTable(b *testing.B) {
	d := benchmarkDecoder(b)
	for b.Loop() {
		table(b, analysis.Enrich(d.Snapshot()), "threads", model.Everything())
	}
}

func BenchmarkExplain(b *testing.B) {
	trace := benchmarkDecoder(b).Snapshot()
	for b.Loop() {
		_, err := sched.Explain(b.Context(), trace.Threads, model.Range{From: trace.Duration / 2, To: trace.Duration/2 + model.Millisecond})
		check(b, err)
	}
}

// BenchmarkSelection moves both ends of a wide selection, once the threads have their index.
func BenchmarkSelection(b *testing.B) {
	trace := analysis.Enrich(benchmarkDecoder(b).Snapshot())
	table(b, trace, "threads-by-family", model.Everything())
	selection := func(n int) model.Range {
		shift := trace.Duration / 997 * model.Time(n*7%97)
		return model.Range{From: trace.Duration/20 + shift, To: trace.Duration/20*17 + shift}
	}
	for _, id := range []string{"threads", "threads-by-family", "spans", "spans-by-name"} {
		b.Run(id, func(b *testing.B) {
			for n := 0; b.Loop(); n++ {
				table(b, trace, id, selection(n))
			}
		})
	}
	b.Run("inspector", func(b *testing.B) {
		for n := 0; b.Loop(); n++ {
			_, err := sched.ExplainRange(b.Context(), trace, selection(n))
			check(b, err)
			_, err = sched.Explain(b.Context(), trace.Threads, selection(n))
			check(b, err)
		}
	})
}

// BenchmarkMatch searches the whole log on one core.
func BenchmarkMatch(b *testing.B) {
	index := benchmarkDecoder(b).Snapshot().Events
	var events []model.Event
	var data []byte
	for b.Loop() {
		matches := index.Codec.Matcher(func(text []byte) bool { return bytes.Contains(text, []byte("no such text")) })
		for _, page := range index.Pages.Between(0, index.Pages.Len()) {
			var err error
			data, err = index.Read(page, data)
			check(b, err)
			events = index.Codec.Decode(events[:0], page, data)
			for i := range events {
				if matches(&events[i]) {
					b.Fatal("an event matches")
				}
			}
		}
	}
}
