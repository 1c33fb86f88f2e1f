package figure

import (
	"image"
	"image/color"
	"math"
	"path/filepath"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/loaders"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/heapmap"
	"fermata/timeline"
	"fermata/timeline/paint"
	"fermata/timeline/paint/painttest"
	"fermata/timeline/scenes"
)

// leastDistance is about five times the least difference that the eye can see.
const leastDistance = 12

func lab(c color.NRGBA) (l, a, b float64) {
	linear := func(channel uint8) float64 {
		if channel <= 10 {
			return float64(channel) / 255 / 12.92
		}
		return math.Pow((float64(channel)/255+0.055)/1.055, 2.4)
	}
	red, green, blue := linear(c.R), linear(c.G), linear(c.B)
	curve := func(t float64) float64 {
		if t <= 0.008856 {
			return 7.787*t + 16.0/116
		}
		return math.Cbrt(t)
	}
	x := curve((0.4124*red + 0.3576*green + 0.1805*blue) / 0.9505)
	y := curve(0.2126*red + 0.7152*green + 0.0722*blue)
	z := curve((0.0193*red + 0.1192*green + 0.9505*blue) / 1.089)
	return 116*y - 16, 500 * (x - y), 200 * (y - z)
}

// distance is the CIE94 colour difference, weighted by the mean chroma.
func distance(p, q color.NRGBA) float64 {
	l1, a1, b1 := lab(p)
	l2, a2, b2 := lab(q)
	c1, c2 := math.Hypot(a1, b1), math.Hypot(a2, b2)
	chroma := (c1 + c2) / 2
	hue := math.Sqrt(max(math.Pow(math.Hypot(a1-a2, b1-b2), 2)-(c1-c2)*(c1-c2), 0))
	return math.Hypot(l1-l2, math.Hypot((c1-c2)/(1+0.045*chroma), hue/(1+0.015*chroma)))
}

func wantApart(t *testing.T, keys map[string]model.Tone) {
	t.Helper()
	for _, palette := range []*paint.Palette{paint.Light(), paint.Dark()} {
		for a, toneA := range keys {
			for b, toneB := range keys {
				if got := distance(palette.Tone(toneA), palette.Tone(toneB)); a < b && got < leastDistance {
					t.Errorf("in %s, %q and %q are %.1f apart, want %d", palette.Name, a, b, got, leastDistance)
				}
			}
		}
	}
}

func TestAnyTwoTonesCanBeToldApart(t *testing.T) {
	tones := map[string]model.Tone{}
	for tone := range int(model.Spare(model.DistinctSpares)) {
		tones["tone "+model.Count(tone).String()] = model.Tone(tone)
	}
	wantApart(t, tones)
	for _, palette := range []*paint.Palette{paint.Light(), paint.Dark()} {
		for a := range model.Tone(model.Tones) {
			for b := range a {
				if got := distance(palette.Tone(a), palette.Tone(b)); got < leastDistance*2/3 {
					t.Errorf("in %s, tones %d and %d are %.1f apart, want %d", palette.Name, a, b, got, leastDistance*2/3)
				}
			}
		}
	}
}

func TestAFigureHasTheColoursOfATimelineOfSeveralTraces(t *testing.T) {
	other := pausesAt(100, model.Range{From: 5, To: 9})
	other.Pauses.Kinds[0].Tone = model.ToneYoung
	gc := collectorTrace(100, model.Millisecond)
	scene, err := scenes.Build(t.Context(), scenes.Spec{Inputs: []scenes.Input{{Trace: other}, {Trace: gc}}})
	if err != nil {
		t.Fatal(err)
	}
	subject := Subject{Trace: gc, Range: model.Everything(), Colours: scene.Colours()}
	for _, c := range built(t, viewNamed("histogram"), subject).(*panels).parts[0].(*histogram).sides[0].categories {
		if want := scene.Colours().OfKind(c.name); c.tone != want || c.tone == model.ToneYoung {
			t.Errorf("%s: got tone %d, want %d, and not the one that the other trace took", c.name, c.tone, want)
		}
	}
}

func TestColoursOfRecordedTraces(t *testing.T) {
	checkColours(t, corpus.Testdata("ghc/*.eventlog.gz"), corpus.Testdata("jvm/*.log.gz"), corpus.Testdata("regions/*"))
}

func TestColoursOfTheCorpus(t *testing.T) {
	checkColours(t, corpus.Path(t, "eventlog/*/*.eventlog"), corpus.Path(t, "jvm/*/*/*.*"), corpus.Path(t, "tuningfork/*.trace"))
}

func checkColours(t *testing.T, patterns ...string) {
	compared := 0
	picture := painttest.New(image.Pt(600, 300), paint.Light(), 1)
	for _, pattern := range patterns {
		paths, err := filepath.Glob(pattern)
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
				trace = analysis.Enrich(trace)
				drawn := timelineTones(t, picture, trace)
				wantApart(t, drawn)
				compared += compareFigures(t, trace, drawn)
			})
		}
	}
	if compared < 100 {
		t.Errorf("only %d colours of figures were compared; want at least 100", compared)
	}
}

// timelineTones gathers the entries of all the usual tracks' legends.
func timelineTones(t *testing.T, picture *painttest.Picture, trace *model.Trace) map[string]model.Tone {
	scene, err := scenes.Build(t.Context(), scenes.Spec{Inputs: []scenes.Input{{Trace: trace}}})
	if err != nil {
		t.Fatal(err)
	}
	picture.Clear(picture.Image.Rect.Max)
	frame := new(timeline.Renderer).Paint(picture.Canvas, picture.Image.Rect.Max, scene, timeline.View{Range: scene.Extent()})
	tones := map[string]model.Tone{}
	for _, handle := range frame.Handles() {
		for _, key := range handle.Legend.Keys {
			if tone, seen := tones[key.Name]; seen && tone != key.Tone {
				t.Errorf("%q has the tones %d and %d", key.Name, tone, key.Tone)
			}
			tones[key.Name] = key.Tone
		}
	}
	return tones
}

// compareFigures holds the categories of histograms and pies, and the heap map's kinds, against the timeline.
func compareFigures(t *testing.T, trace *model.Trace, drawn map[string]model.Tone) (compared int) {
	compare := func(figure, name string, got model.Tone) {
		if want, known := drawn[name]; known {
			compared++
			if got != want {
				t.Errorf("%q has tone %d in the %s, want the timeline's %d", name, got, figure, want)
			}
		}
	}
	if trace.Stops.Len() > 0 {
		for _, r := range []model.Range{model.Everything(), {From: trace.Duration / 2, To: trace.Duration}} {
			f, err := viewNamed("histogram").Build(t.Context(), Subject{Trace: trace, Range: r})
			if err != nil {
				t.Fatal(err)
			}
			tones := map[string]model.Tone{}
			for _, c := range f.(*panels).parts[0].(*histogram).sides[0].categories {
				compare("histogram", c.name, c.tone)
				tones[c.name] = c.tone
			}
			wantApart(t, tones)
		}
	}
	if heap := heapmap.Of(trace); heap.Len() > 0 && heap.Space(0, 0) != nil {
		for _, class := range heap.Space(0, 0).Streams[0].Classes {
			compare("heap map", class.Name, class.Tone)
		}
	}
	return compared
}
