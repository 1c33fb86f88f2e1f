package timeline

import (
	"image"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"fermata/loaders"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline/paint"
	"fermata/timeline/scenes"
)

// BenchmarkFrame paints 1920x1080 frames of the trace named by FERMATA_BENCH_FILE, each at a new place and zoom.
func BenchmarkFrame(b *testing.B) {
	path := os.Getenv("FERMATA_BENCH_FILE")
	if path == "" {
		b.Skip("needs a trace: set FERMATA_BENCH_FILE")
	}
	session := loaders.Open(loaders.File(path), loaders.Options{})
	b.Cleanup(func() { _ = session.Close() })
	trace, err := session.Load(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	benchmarkFrames(b, sceneOf(b, analysis.Enrich(trace)))
}

// BenchmarkFrameOf64Lanes does the same for a made-up trace of 19 million spans.
func BenchmarkFrameOf64Lanes(b *testing.B) {
	benchmarkFrames(b, sceneOf(b, busyTrace(64, 100_000, model.Millisecond)))
}

func benchmarkFrames(b *testing.B, scene *scenes.Scene) {
	size, random := image.Pt(1920, 1080), rand.New(rand.NewPCG(1, 1))
	var renderer Renderer
	raster := &paint.Raster{}
	raster.Resize(size)
	canvas := &paint.Canvas{Surface: raster, Palette: paint.Dark(), Scale: 1}
	renderer.Paint(canvas, size, scene, View{Range: scene.Extent()})
	var milliseconds []float64
	b.ReportAllocs()
	for b.Loop() {
		view := View{Range: randomView(random, scene.Extent(), 100*model.Microsecond)}
		start := time.Now()
		renderer.Paint(canvas, size, scene, view)
		milliseconds = append(milliseconds, time.Since(start).Seconds()*1000)
	}
	slices.Sort(milliseconds)
	b.ReportMetric(milliseconds[len(milliseconds)/2], "median-ms")
	b.ReportMetric(milliseconds[len(milliseconds)*99/100], "p99-ms")
}

// BenchmarkFrameOfDeepSpans does the same for spans that are nested a million deep.
func BenchmarkFrameOfDeepSpans(b *testing.B) {
	spans := &model.Intervals{Kinds: []model.Kind{{Name: "call", Tone: model.ToneSpan}}}
	for at := model.Time(0); at < model.Second; at += model.Microsecond {
		spans.Append(model.Interval{Range: model.Range{From: at, To: 2*model.Second - at}})
	}
	benchmarkFrames(b, sceneOf(b, analysis.Enrich(&model.Trace{Duration: 2 * model.Second, Spans: model.Ready(spans)})))
}
