package timeline

import (
	"image"
	"image/color"
	"testing"

	"fermata/model"
	"fermata/timeline/paint"
	"fermata/timeline/scenes"
)

func TestAChartEndsWithItsTraceOnALongerAxis(t *testing.T) {
	heap := &model.Series{}
	heap.Append(0, 100)
	track := model.Track{ID: "heap", Shape: model.Chart{Layers: []model.Layer{{Series: heap, Style: model.Stacked, Tone: model.ToneOld}}}}
	scene := &scenes.Scene{Parts: []scenes.Part{{Trace: &model.Trace{Duration: 1000}}, {Trace: &model.Trace{Duration: 4000}}},
		Tracks: []scenes.Track{{Track: track}}}
	raster, size, palette := &paint.Raster{}, image.Pt(600, 300), paint.Light()
	raster.Resize(size)
	f := new(Renderer).Paint(&paint.Canvas{Surface: raster, Palette: palette, Scale: 1}, size, scene, View{Range: scene.Extent()})
	for at, want := range map[model.Time]bool{900: true, 1100: false} {
		if drawn := raster.Image.RGBAAt(f.Axis.X(at), f.rows[0].area.Max.Y-5) == color.RGBA(palette.Tone(model.ToneOld)); drawn != want {
			t.Errorf("at %s, drawn is %t; want %t", at, drawn, want)
		}
	}
}
