package figure

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"fermata/model"
	"fermata/model/bands"
	"fermata/timeline/paint"
)

// bandTrace has bands that are the smaller the later they come. Only the last grows.
func bandTrace(count, censuses int) *model.Trace {
	var builder bands.HeapProfileBuilder
	all := make([]bands.HeapBand, count)
	for band := range all {
		all[band] = bands.HeapBand{Name: fmt.Sprint("b", band), Module: fmt.Sprint("M", band%2)}
	}
	for census := range censuses {
		builder.BeginCensus(model.Time(census) * model.Second)
		for band := range count - 1 {
			builder.Add(band, uint64(100*(count-band)))
		}
		builder.Add(count-1, uint64(census+1))
	}
	profile := builder.Snapshot("", all, map[bands.Grouping]string{bands.ByType: "Run with -hy."})
	return &model.Trace{Duration: model.Time(censuses) * model.Second, HeapProfile: bands.Held(model.Ready(profile))}
}

func TestChoicesDecideWhichBandsArePlotted(t *testing.T) {
	trace := bandTrace(12, 5)
	for want, set := range map[string]choices{
		"b0 1200, b1 1100, b2 1000, b3 900, b4 800, other bands 2705": {"top": "5"},
		"b10 200, b11 5, other bands 7500":                            {"top": "0", "plot": "b11;b10"},
		"b7 500, other bands 7205":                                    {"top": "0", "pick": "b7"},
		"b3 900, b11 5":                                               {"only": "b11;b3"},
		"other bands 5405":                                            {"top": "0", "hide": "b0;b1"},
		"b1 1100, b10 200, b11 5":                                     {"filter": "B1"},
		"b11 5, b1 1100, b10 200":                                     {"filter": "b1", "by": "growth"},
		"M0 4200, M1 3505":                                            {"group": "module"},
		"b0 1200":                                                     {"top": "0", "plot": "b0", "chart": "lines"},
	} {
		var got []string
		for _, layer := range built(t, viewNamed(BandsView), whole(trace, set)).(*Bands).layers {
			got = append(got, fmt.Sprint(layer.name, " ", layer.sizes[4]))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%v: got %v, want %s", set, got, want)
		}
	}
}

func TestBandsSayWhatIsMissing(t *testing.T) {
	for want, set := range map[string]choices{"Run with -hy.": {"group": "type"}, `no band is called "b"`: {"hide": "b"}} {
		_, err := buildBands(t.Context(), whole(bandTrace(3, 3), set))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %s", set, err, want)
		}
	}
}

func TestNoTwoBandsShareAColour(t *testing.T) {
	plot := "b30;b31;b32;b33;b48;b49;b50;b66;b67;b68;b69;b70"
	chart := built(t, viewNamed(BandsView), whole(bandTrace(80, 3), choices{"top": "20", "plot": plot, "hide": "b0"}))
	tones := map[model.Tone]bool{}
	for _, layer := range chart.(*Bands).layers {
		tones[layer.tone] = true
	}
	second, _ := chart.(*Bands).Tone("b1")
	if len(tones) != mostLayers+1 || second != model.Category(1) {
		t.Errorf("got %d colours and %d for b1, want %d and the timeline's", len(tones), second, mostLayers+1)
	}
}

func paintBands(figure Figure, canvas *paint.Canvas) Prober {
	return figure.Paint(canvas, image.Rect(0, 0, 1200, 500))
}

func bandCanvas() *paint.Canvas {
	raster := &paint.Raster{}
	raster.Resize(image.Pt(1200, 500))
	return &paint.Canvas{Surface: raster, Palette: paint.Light(), Scale: 1}
}

func TestEachChartPutsItsBandsAtTheirHeights(t *testing.T) {
	// The bands have 400 and 300 bytes, and one grows from 1 byte to 2,000.
	for chart, want := range map[string]string{stackedChart: "", normalisedChart: "b1", lineChart: "b0"} {
		figure := built(t, viewNamed(BandsView), whole(bandTrace(4, 2000), choices{"chart": chart, "hide": "b2"}))
		hit := paintBands(figure, bandCanvas())(image.Pt(90, 100))
		if got := hit.Set[PickKey]; got != want {
			t.Errorf("%s, at the top left: got %q, want %q", chart, got, want)
		}
	}
}

func BenchmarkBands(b *testing.B) {
	trace := bandTrace(10_000, 1000)
	for name, set := range map[string]choices{
		"stacked": nil, "lines": {"chart": "lines"}, "by-peak": {"by": "peak"}, "by-growth": {"by": "growth"},
		"filtered": {"filter": "1"}, "grouped": {"group": "module"},
	} {
		var figure Figure
		b.Run(name+"/build", func(b *testing.B) {
			for b.Loop() {
				figure, _ = buildBands(b.Context(), whole(trace, set))
			}
		})
		b.Run(name+"/paint", func(b *testing.B) {
			canvas := bandCanvas()
			for b.Loop() {
				paintBands(figure, canvas)
			}
		})
	}
}
