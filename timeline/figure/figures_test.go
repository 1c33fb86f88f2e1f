package figure

import (
	"image"
	"slices"
	"strings"
	"testing"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline/paint"
	"fermata/timeline/paint/painttest"
)

type choices = map[string]string

func whole(trace *model.Trace, set choices) Subject {
	return Subject{Trace: trace, Range: model.Everything(), Set: set}
}

func built(t testing.TB, view View, subject Subject) Figure {
	t.Helper()
	f, err := view.Build(t.Context(), subject)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func painted(t *testing.T, view View, subject Subject) (*painttest.Picture, Prober) {
	t.Helper()
	picture := painttest.New(image.Pt(900, 400), paint.Light(), 1)
	return picture, built(t, view, subject).Paint(picture.Canvas, picture.Image.Rect)
}

// belowLegend finds the pixels of a tone in a picture's plot.
func belowLegend(picture *painttest.Picture, tone model.Tone) []image.Point {
	return picture.Pixels(image.Rect(0, 36, 900, 400), picture.Canvas.Tone(tone))
}

func labelled(t *testing.T, picture *painttest.Picture, text string) image.Point {
	t.Helper()
	label, found := picture.Find(text)
	if !found {
		t.Fatalf("no label holds %q: %v", text, picture.Labels)
	}
	return label.Box.Min.Add(label.Box.Size().Div(2))
}

func pausesAt(duration model.Time, ranges ...model.Range) *model.Trace {
	pauses := &model.Intervals{Kinds: []model.Kind{{Name: "GC", Tone: model.ToneGC}}}
	for _, r := range ranges {
		pauses.Append(model.Interval{Range: r})
	}
	return analysis.Enrich(&model.Trace{Name: "odd", Duration: duration, Pauses: pauses})
}

func TestFiguresStayInsideAndKeepLabelsApart(t *testing.T) {
	gc := collectorTrace(2000, model.Millisecond)
	compared := whole(gc, nil)
	compared.Other = &Subject{Trace: collectorTrace(50, 100*model.Millisecond), Range: model.Everything(),
		Label: strings.Repeat("long ", 40)}
	subjects := []Subject{
		whole(gc, choices{"by": "cause"}), compared, {Trace: gc, Range: model.Range{From: 5, To: 6}},
		whole(gc, choices{"counts": "log", "zoom": "1ms..1001us", "period": "1ns", "fold": "3", "layout": "interleaved"}),
		whole(beatTrace(400), nil), whole(manyNamesTrace(300), choices{"of": "spans", "skip": "7"}), whole(profileTrace(), nil),
		whole(pausesAt(0, model.Range{}), nil), whole(pausesAt(9, model.Range{From: 3, To: 4}), nil),
		whole(pausesAt(model.Forever-1, model.Range{To: 1}, model.Range{From: 9, To: model.Forever - 1}), nil),
	}
	for _, scale := range []float64{1, 2} {
		picture := painttest.New(image.Point{}, paint.Dark(), scale)
		for n, subject := range subjects {
			for _, view := range []View{viewNamed("histogram"), viewNamed("mmu"), viewNamed("oscilloscope"),
				viewNamed("pie"), viewNamed("flame")} {
				if !view.Applies(subject.Trace) || view.Name == "mmu" && subject.Trace.Duration == 0 {
					continue
				}
				f := built(t, view, subject)
				for _, size := range []image.Point{{0, 0}, {50, 30}, {220, 84}, {440, 120}, {900, 170}, {300, 260}, {1920, 700}} {
					area := image.Rectangle{Max: size.Mul(int(scale))}.Add(image.Pt(20, 20))
					picture.Clear(area.Max.Add(image.Pt(20, 20)))
					probe := f.Paint(picture.Canvas, area)
					if err := picture.CheckLabels(); err != nil || !picture.Touched.In(area) {
						t.Errorf("%s of subject %d in %v at scale %v paints %v: %v", view.Name, n, area, scale, picture.Touched, err)
					}
					for i := range 100 {
						probe(image.Pt(picture.Image.Rect.Dx()*(i%10)/9, picture.Image.Rect.Dy()*(i/10)/9))
					}
				}
			}
		}
	}
}

func TestEveryOfferedChoiceBuilds(t *testing.T) {
	for _, trace := range []*model.Trace{collectorTrace(300, model.Millisecond), beatTrace(100), profileTrace()} {
		for _, view := range Views() {
			if !view.Applies(trace) {
				continue
			}
			for _, choice := range built(t, view, whole(trace, nil)).Choices() {
				for _, option := range choice.Options {
					offered := built(t, view, whole(trace, choices{choice.Key: option})).Choices()
					if !slices.ContainsFunc(offered, func(c Choice) bool { return c.Key == choice.Key && c.Value == option }) {
						t.Errorf("%s does not keep %s=%s", view.Name, choice.Key, option)
					}
				}
				if _, err := view.Build(t.Context(), whole(trace, choices{choice.Key: "nonsense"})); err == nil && view.Name != "flame" {
					t.Errorf("%s takes nonsense for %s", view.Name, choice.Key)
				}
			}
		}
	}
}

func TestPresetsAreOfferedFirst(t *testing.T) {
	trace := beatTrace(100)
	trace.Presets = []model.Preset{{View: "histogram", Title: "Phases", Spans: []string{"phase", "never ran"}}}
	picture, _ := painted(t, viewNamed("histogram"), whole(trace, nil))
	labelled(t, picture, "4 intervals in Phases")
}

func TestHistogramBinsMatchAScan(t *testing.T) {
	trace := collectorTrace(3000, model.Millisecond)
	for _, set := range []choices{nil, {"lengths": "linear"}, {"zoom": "p90"}, {"zoom": "700us..2ms", "lengths": "log"}} {
		h, sum := built(t, viewNamed("histogram"), whole(trace, set)).(*panels).parts[0].(*histogram), 0
		for bin := range len(h.edges) + 1 {
			want := 0
			for _, pause := range trace.Pauses.In(model.Everything()) {
				if h.bounds(bin).Contains(pause.Length()) {
					want++
				}
			}
			if sum += want; h.sides[0].total(bin) != want {
				t.Fatalf("%v: bin %d counts %d, want %d", set, bin, h.sides[0].total(bin), want)
			}
		}
		if sum != 3000 {
			t.Errorf("%v: the bins hold %d pauses; want 3000", set, sum)
		}
	}
}

func TestHistogramShowsAndListsALoneOutlier(t *testing.T) {
	trace := collectorTrace(100_000, model.Millisecond)
	for tone, set := range map[model.Tone]choices{model.ToneFull: nil, model.ToneMuted: {"zoom": "0..100ms"}} {
		picture, probe := painted(t, viewNamed("histogram"), whole(trace, set))
		pixels := belowLegend(picture, tone)
		if len(pixels) < 9 {
			t.Fatalf("%v: the outlier has %d pixels; want at least 9", set, len(pixels))
		}
		members, err := probe(pixels[0]).Members(t.Context())
		if err != nil || members.Len != 1 || members.Place(0) != trace.Pauses.At(50_000).Range {
			t.Errorf("%v: its bar lists %+v, %v; want the outlier alone", set, members, err)
		}
		if hit := probe(labelled(t, picture, "max 300 ms")); *hit.Place != members.Place(0) {
			t.Errorf("%v: the maximum leads to %v; want %v", set, hit.Place, members.Place(0))
		}
	}
}

func TestHistogramZoomsFromItsAxis(t *testing.T) {
	trace := collectorTrace(1000, model.Millisecond)
	picture, probe := painted(t, viewNamed("histogram"), whole(trace, nil))
	zoomed := whole(trace, probe(labelled(t, picture, "500 µs")).Set)
	h := built(t, viewNamed("histogram"), zoomed).(*panels).parts[0].(*histogram)
	if h.lengths.Low > 4e5 || h.lengths.High < 6e5 || h.lengths.High > 5e6 {
		t.Errorf("zoomed to %v; want a narrow range around 500 µs", h.lengths)
	}
}

func TestMMULeadsToTheWorstWindow(t *testing.T) {
	const ms = model.Millisecond
	trace := pausesAt(1000*ms, model.Range{From: 100 * ms, To: 110 * ms}, model.Range{From: 500 * ms, To: 510 * ms},
		model.Range{From: 590 * ms, To: 600 * ms})
	picture, probe := painted(t, viewNamed("mmu"), whole(trace, nil))
	labelled(t, picture, "97.0%")
	hit := probe(image.Pt(labelled(t, picture, "100 ms").X, 200))
	if *hit.Place != (model.Range{From: 500 * ms, To: 600 * ms}) || hit.Tip[0] != "80.0% of the worst 100 ms" {
		t.Errorf("got %v at %v; want 80.0%% at 500 to 600 ms", hit.Tip, hit.Place)
	}
}

func TestOscilloscopeMakesAColumnAndShowsTheLateTask(t *testing.T) {
	picture, probe := painted(t, viewNamed("oscilloscope"), whole(beatTrace(20_000), nil))
	labelled(t, picture, "Strips of 2 ms")
	column := belowLegend(picture, model.Category(0))
	left := slices.MinFunc(column, func(a, b image.Point) int { return a.X - b.X }).X
	right := slices.MaxFunc(column, func(a, b image.Point) int { return a.X - b.X }).X
	if right-left > 30 || column[len(column)-1].Y-column[0].Y < 300 {
		t.Errorf("the tasks spread from %d to %d; want a tall column at most 30 wide", left, right)
	}
	late := picture.Pixels(image.Rect(right+30, 36, 900, 400),
		paint.Mix(picture.Canvas.Panel, picture.Canvas.Tone(model.Category(0)), faintest))
	if len(late) == 0 {
		t.Fatal("the late task is not drawn")
	}
	if hit := probe(late[0]); hit.Place == nil || hit.Place.From/model.Millisecond != 20_001 {
		t.Errorf("it leads to %v; want the task at 20.001 s", hit.Place)
	}
}

func TestOscilloscopeWrapsAcrossStrips(t *testing.T) {
	picture, _ := painted(t, viewNamed("oscilloscope"), whole(pausesAt(400, model.Range{From: 75, To: 225}), choices{"period": "100ns"}))
	share := float64(len(belowLegend(picture, model.ToneGC))) / (806 * 330)
	if share < 0.36 || share > 0.39 {
		t.Errorf("a pause of 37.5%% fills %.3f of the plot; want 0.36 to 0.39", share)
	}
}

func TestPieWedgesAreTrueAndOthersOpen(t *testing.T) {
	trace := collectorTrace(2000, model.Millisecond)
	picture, probe := painted(t, viewNamed("pie"), whole(trace, nil))
	groups, drawn := analysis.MeasureGroups(trace.Pauses, model.Everything(), analysis.ByName), 0
	tone := func(row int) model.Tone { return trace.Pauses.KindAt(groups.Stats(row).Longest).Tone }
	for row := range groups.Len {
		drawn += len(belowLegend(picture, tone(row)))
	}
	for row := range groups.Len {
		group, pixels := groups.Stats(row), belowLegend(picture, tone(row))
		if miss := float64(len(pixels))/float64(drawn) - model.Share(group.Total, trace.Pauses.Sum(0, 2000)).Number; miss*miss > 1e-4 {
			t.Errorf("%s is off by %.3f; want at most 0.01", groups.Name(row), miss)
		}
		if members, _ := probe(pixels[len(pixels)/5]).Members(t.Context()); members.Len != group.Count {
			t.Errorf("%s lists %d of %d", groups.Name(row), members.Len, group.Count)
		}
	}
	picture, probe = painted(t, viewNamed("pie"), whole(manyNamesTrace(60), nil))
	picture, _ = painted(t, viewNamed("pie"), whole(manyNamesTrace(60), probe(labelled(t, picture, "Others (50)")).Set))
	if labelled(t, picture, "handler <10>"); slices.ContainsFunc(picture.Labels,
		func(l painttest.Label) bool { return strings.Contains(l.Text, "<9>") }) {
		t.Error("a large wedge is among the others")
	}
}

func TestFlameFollowsSelectionZoomAndSearch(t *testing.T) {
	trace := profileTrace()
	picture, probe := painted(t, viewNamed("flame"), whole(trace, choices{"find": "LEX"}))
	labelled(t, picture, "found in 90.0%")
	hit := probe(labelled(t, picture, "parse"))
	if !slices.Contains(hit.Tip, "By itself\t10.0% · 10 ms") || hit.Set["zoom"] != "Main.main;Parser.parse" {
		t.Fatalf("parse gives %v, %v; want 10 ms by itself, and a zoom to it", hit.Tip, hit.Set)
	}
	picture, probe = painted(t, viewNamed("flame"), whole(trace, hit.Set))
	if _, shown := picture.Find("eval"); shown || probe(labelled(t, picture, "parse")).Set["zoom"] != "Main.main" {
		t.Error("zooming in or out failed")
	}
	picture, _ = painted(t, viewNamed("flame"),
		Subject{Trace: trace, Range: model.Range{From: 50 * model.Millisecond, To: model.Second}, Set: choices{"from": "callees"}})
	if labelled(t, picture, "50 samples"); labelled(t, picture, "80.0% · 40 ms").Y != labelled(t, picture, "lex").Y {
		t.Error("lex is not at the top with 40 of 50 samples")
	}
}

// BenchmarkMillionPauses times building each figure, and painting it at the size of a tab and of a screen.
func BenchmarkMillionPauses(b *testing.B) {
	subject := whole(collectorTrace(1_000_000, model.Millisecond), nil)
	for _, view := range []View{viewNamed("histogram"), viewNamed("mmu"), viewNamed("oscilloscope"), viewNamed("pie")} {
		b.Run(view.Name+"/build", func(b *testing.B) {
			for b.Loop() {
				built(b, view, subject)
			}
		})
		for name, size := range map[string]image.Point{"tab": {1600, 240}, "screen": {1920, 1080}} {
			b.Run(view.Name+"/"+name, func(b *testing.B) {
				f, raster := built(b, view, subject), &paint.Raster{}
				raster.Resize(size)
				canvas := &paint.Canvas{Surface: raster, Palette: paint.Light(), Scale: 1}
				for b.Loop() {
					f.Paint(canvas, raster.Image.Rect)
				}
			})
		}
	}
}

func viewNamed(name string) View {
	views := Views()
	return views[slices.IndexFunc(views, func(view View) bool { return view.Name == name })]
}

func TestFlameTellsTheDifferenceBetweenTwoRanges(t *testing.T) {
	trace := profileTrace()
	const middle = 50 * model.Millisecond
	after := Subject{Trace: trace, Range: model.Range{From: middle, To: model.Second}, Label: "After"}
	before := Subject{Trace: trace, Range: model.Range{To: middle}, Label: "Before", Other: &after}
	picture, probe := painted(t, viewNamed("flame"), before)
	got := probe(labelled(t, picture, "eval")).Tip
	if want := "After\t60.0% · 30 ms"; !slices.Contains(got, want) {
		t.Errorf("got %q, want %q in it", got, want)
	}
}
