package figure

import (
	"image"
	"path/filepath"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/loaders"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline"
	"fermata/timeline/paint"
	"fermata/timeline/paint/painttest"
	"fermata/timeline/scenes"
)

// TestRealTraces draws every figure, track and suggested track of real logs, and looks for labels in each other's way.
func TestRealTraces(t *testing.T) {
	picture := painttest.New(image.Point{}, paint.Light(), 1)
	drawn := 0
	for _, pattern := range []string{"eventlog/*/*.eventlog", "jvm/*/*/*.*", "tuningfork/*.trace"} {
		paths, err := filepath.Glob(corpus.Path(t, pattern))
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) {
				session := loaders.Open(loaders.File(path), loaders.Options{})
				t.Cleanup(func() { _ = session.Close() })
				trace, err := session.Load(t.Context())
				if err != nil {
					t.Skip("not a trace:", err)
				}
				drawn++
				drawFigures(t, picture, analysis.Enrich(trace))
				drawTracks(t, picture, analysis.Enrich(trace))
			})
		}
	}
	if drawn < 50 {
		t.Errorf("only %d traces were drawn; want at least 50", drawn)
	}
}

func drawFigures(t *testing.T, picture *painttest.Picture, trace *model.Trace) {
	for _, view := range Views() {
		if !view.Applies(trace) {
			continue
		}
		f := built(t, view, Subject{Trace: trace, Range: model.Everything(), At: trace.Duration})
		for _, size := range []image.Point{{900, 170}, {700, 400}} {
			picture.Clear(size)
			f.Paint(picture.Canvas, picture.Image.Rect)
			if err := picture.CheckLabels(); err != nil || !picture.Touched.In(picture.Image.Rect) {
				t.Errorf("%s at %v paints %v: %v", view.Name, size, picture.Touched, err)
			}
		}
	}
}

func drawTracks(t *testing.T, picture *painttest.Picture, trace *model.Trace) {
	var suggested scenes.Picks
	for _, track := range trace.Tracks {
		for _, derivation := range analysis.Derivations(trace, track) {
			suggested.Only = append(suggested.Only, derivation.ID)
		}
	}
	for _, picks := range []scenes.Picks{{}, suggested} {
		scene, err := scenes.Build(t.Context(), scenes.Spec{Inputs: []scenes.Input{{Trace: trace, Picks: picks}}})
		if err != nil {
			t.Fatal(err)
		}
		extent := scene.Extent()
		for _, r := range []model.Range{extent, timeline.Zoom(extent, extent, extent.To/2, 0.01)} {
			picture.Clear(image.Pt(800, 600))
			new(timeline.Renderer).Paint(picture.Canvas, picture.Image.Rect.Max, scene, timeline.View{Range: r})
			if err := picture.CheckLabels(); err != nil {
				t.Errorf("the timeline of %v: %v", r, err)
			}
		}
	}
}
