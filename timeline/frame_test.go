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

func benchmarkTrace(b *testing.B, variable string) *model.Trace {
	path := os.Getenv(variable)
	if path == "" {
		b.Skip("needs a trace: set " + variable)
	}
	session := loaders.Open(loaders.File(path), loaders.Options{})
	b.Cleanup(func() { _ = session.Close() })
	trace, err := session.Load(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	return analysis.Enrich(trace)
}

// BenchmarkFrame paints 1920x1080 frames of the trace named by FERMATA_BENCH_FILE, each at a new place and zoom.
func BenchmarkFrame(b *testing.B) {
	benchmarkFrames(b, sceneOf(b, benchmarkTrace(b, "FERMATA_BENCH_FILE")), 1)
}

// BenchmarkFrameAt4K does the same at 3840x2160, with everything twice the size.
func BenchmarkFrameAt4K(b *testing.B) {
	benchmarkFrames(b, sceneOf(b, benchmarkTrace(b, "FERMATA_BENCH_FILE")), 2)
}

// BenchmarkHidingAnEntry paints the whole axis just after a click on each entry of each legend, on which the pointer
// has rested for 0.3 s.
func BenchmarkHidingAnEntry(b *testing.B) {
	scene, paintFrame := sceneOf(b, benchmarkTrace(b, "FERMATA_BENCH_FILE")), framePainter(1)
	whole := View{Range: scene.Extent()}
	f, _ := paintFrame(scene, whole)
	var milliseconds []float64
	for _, h := range f.Handles() {
		for _, name := range h.Legend.Names()[:min(len(h.Legend.Keys), 6)] {
			if isLane(h.Track) {
				break // hiding a state takes no pass over the data
			}
			h.Control, h.Entry = LegendEntry, name
			whole.Pointed = h.Pointed()
			paintFrame(scene, whole)
			time.Sleep(300 * time.Millisecond)
			_, took := paintFrame(scene.Arranged([]scenes.Arrangement{scene.Arrangement(0).ToggleEntry(h.Legend, name)}), whole)
			milliseconds = append(milliseconds, took)
		}
	}
	for b.Loop() {
		paintFrame(scene, View{Range: scene.Extent()})
	}
	reportPercentiles(b, milliseconds)
}

// framePainter returns a function that paints a screen, and tells how many milliseconds that took.
func framePainter(scale int) func(*scenes.Scene, View) (*Frame, float64) {
	size, renderer, raster := image.Pt(1920, 1080).Mul(scale), &Renderer{}, &paint.Raster{}
	raster.Resize(size)
	canvas := &paint.Canvas{Surface: raster, Palette: paint.Dark(), Scale: float64(scale)}
	return func(scene *scenes.Scene, view View) (*Frame, float64) {
		start := time.Now()
		f := renderer.Paint(canvas, size, scene, view)
		return f, time.Since(start).Seconds() * 1000
	}
}

func benchmarkFrames(b *testing.B, scene *scenes.Scene, scale int) {
	random, paintFrame := rand.New(rand.NewPCG(1, 1)), framePainter(scale)
	paintFrame(scene, View{Range: scene.Extent()})
	var milliseconds []float64
	b.ReportAllocs()
	for b.Loop() {
		_, took := paintFrame(scene, View{Range: randomView(random, scene.Extent(), 100*model.Microsecond)})
		milliseconds = append(milliseconds, took)
	}
	reportPercentiles(b, milliseconds)
}

func reportPercentiles(b *testing.B, milliseconds []float64) {
	slices.Sort(milliseconds)
	if len(milliseconds) > 0 {
		b.ReportMetric(milliseconds[len(milliseconds)/2], "median-ms")
		b.ReportMetric(milliseconds[len(milliseconds)*99/100], "p99-ms")
	}
}

// BenchmarkFrameOf64Lanes paints a made-up trace of 19 million spans.
func BenchmarkFrameOf64Lanes(b *testing.B) {
	benchmarkFrames(b, sceneOf(b, busyTrace(64, 100_000, model.Millisecond)), 1)
}

// BenchmarkFrameOfAFleet paints the whole axis of 100 logs, each of ten hours with a pause every second.
func BenchmarkFrameOfAFleet(b *testing.B) {
	var traces []*model.Trace
	for i := range model.Time(100) {
		traces = append(traces, pausing((20+i)*model.Millisecond, minutes(0, 600)))
	}
	scene, paintFrame := built(b, traces...), framePainter(1)
	var milliseconds []float64
	for b.Loop() {
		_, took := paintFrame(scene, View{Range: scene.Extent()})
		milliseconds = append(milliseconds, took)
	}
	reportPercentiles(b, milliseconds)
}

// BenchmarkFrameOfDeepSpans does the same for spans that are nested a million deep.
func BenchmarkFrameOfDeepSpans(b *testing.B) {
	spans := &model.Intervals{Kinds: []model.Kind{{Name: "call", Tone: model.ToneSpan}}}
	for at := model.Time(0); at < model.Second; at += model.Microsecond {
		spans.Append(model.Interval{Range: model.Range{From: at, To: 2*model.Second - at}})
	}
	benchmarkFrames(b, sceneOf(b, analysis.Enrich(&model.Trace{Duration: 2 * model.Second, Spans: model.Ready(spans)})), 1)
}
