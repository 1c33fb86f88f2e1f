package timeline

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline/paint"
	"fermata/timeline/paint/painttest"
	"fermata/timeline/scenes"
)

func capabilityStyle() *model.LaneStyle {
	return &model.LaneStyle{
		Idle: "idle",
		States: [model.BusyStates]model.StateStyle{{Name: "running", Tone: model.ToneRunning},
			{Name: "GC", Tone: model.ToneGC, Strip: true}},
		Label: func(span model.Segment) string { return fmt.Sprint("worker ", span.Tag) },
	}
}

// busyTrace has a track of every shape. Its lanes run, collect and idle at random, in rounds of about the given length.
func busyTrace(lanes, rounds int, round model.Time) *model.Trace {
	random, style := rand.New(rand.NewPCG(1, 1)), capabilityStyle()
	trace := &model.Trace{Name: "busy", Pauses: &model.Intervals{},
		Markers: &model.Markers{Name: func(i int) string { return fmt.Sprint("marker number ", i) }}}
	activity, spans, heap := model.Activity{Style: style}, &model.Intervals{}, &model.Series{Linear: true}
	for range lanes {
		activity.Lanes = append(activity.Lanes, new(model.NewLane(0)))
	}
	part := func(length model.Time) model.Time { return 1 + model.Time(random.Float64()*float64(length)) }
	for i := range rounds {
		from := trace.Duration
		pause := model.Range{From: from + part(round)}
		pause.To = pause.From + part(round/4)
		for _, lane := range activity.Lanes {
			lane.Append(from+part(pause.From-from-1), model.Phase{State: 1, Tag: uint32(i + 1)})
			lane.Append(pause.From, model.Phase{})
			lane.Append(pause.To, model.Phase{State: 2})
		}
		trace.Pauses.Append(model.Interval{Range: pause, Kind: trace.Pauses.Intern(model.Kind{Name: "Young", Tone: model.ToneYoung})})
		spans.Append(model.Interval{Range: model.Range{From: from, To: from + part(2*round)},
			Kind: spans.Intern(model.Kind{Name: "request", Tone: model.ToneSpan})})
		heap.Append(pause.From, 1e8*random.Float64())
		if trace.Duration = pause.To; random.IntN(rounds) < 9 {
			trace.Markers.Times.Append(from)
		}
	}
	trace.Spans, trace.Runs = model.Ready(spans), []model.Run{{Range: trace.Extent(), Wall: time.Unix(1.7e9, 0).UTC()}}
	trace.Tracks = []model.Track{{ID: "activity", Title: "Activity", Shape: activity}}
	for i, lane := range activity.Lanes {
		trace.Tracks = append(trace.Tracks, model.Track{ID: fmt.Sprint("cap", i), Title: fmt.Sprint("Capability ", i),
			Shape: model.Band{Lane: lane, Style: style}})
	}
	trace.Tracks = append(trace.Tracks,
		model.Track{ID: "pauses", Title: "Pauses", Shape: model.Pauses{Intervals: trace.Pauses}},
		model.Track{ID: "heap", Title: "A heap with a rather long name", Note: "and a note", Shape: model.Chart{
			Unit: model.UnitBytes, Major: true, Layers: []model.Layer{{Name: "heap", Style: model.Area, Tone: model.ToneOld, Series: heap}},
		}})
	return analysis.Enrich(trace)
}

func sceneOf(t testing.TB, trace *model.Trace) *scenes.Scene {
	t.Helper()
	scene, err := scenes.Build(t.Context(), scenes.Spec{Inputs: []scenes.Input{{Trace: trace}}})
	if err != nil {
		t.Fatal(err)
	}
	return scene
}

func areaOf(f *Frame, id string) image.Rectangle {
	return f.rows[slices.IndexFunc(f.rows, func(r row) bool { return r.ID == id })].area
}

// randomView is as likely to be at any order of zoom as at any other, down to the given length.
func randomView(random *rand.Rand, extent model.Range, shortest model.Time) model.Range {
	factor := math.Pow(float64(shortest)/float64(extent.Length()), random.Float64())
	return Zoom(extent, extent, model.Time(random.Int64N(int64(extent.To))), factor)
}

func TestANanosecondPauseShowsAtEveryZoom(t *testing.T) {
	const month = 720 * model.Hour
	for _, at := range []model.Time{0, month/3 + 1, month - 1} {
		lane, pauses := model.NewLane(0), &model.Intervals{Kinds: []model.Kind{{Name: "Young", Tone: model.ToneYoung}}}
		lane.Append(at, model.Phase{State: 1})
		lane.Append(at+1, model.Phase{State: 2})
		lane.Append(month, model.Phase{State: 1})
		pauses.Append(model.Interval{Range: model.Range{From: at, To: at + 1}})
		scene := sceneOf(t, &model.Trace{Duration: month, Tracks: []model.Track{
			{ID: "lane", Shape: model.Band{Lane: &lane, Style: capabilityStyle()}}, {ID: "pauses", Shape: model.Pauses{Intervals: pauses}},
		}})
		var renderer Renderer
		picture := painttest.New(image.Pt(700, 260), paint.Light(), 1)
		for view := scene.Extent(); view.Length() > ShortestView; view = Zoom(view, scene.Extent(), at, 0.37) {
			f := renderer.Paint(picture.Canvas, picture.Image.Rect.Max, scene, View{Range: view})
			bar := picture.Pixels(areaOf(f, "pauses"), picture.Canvas.Tone(model.ToneYoung))
			if len(bar) == 0 || len(picture.Pixels(areaOf(f, "lane"), picture.Canvas.Tone(model.ToneGC))) == 0 {
				t.Fatalf("the pause at %d is lost in %v", at, view)
			}
			if item := f.Probe(bar[0]).Item; item == nil || item.Range != pauses.At(0).Range {
				t.Fatalf("a click on the pause at %d in %v finds %v", at, view, item)
			}
		}
	}
}

func TestHeightIsTheShareOfTime(t *testing.T) {
	lanes := []*model.Lane{new(model.NewLane(0)), new(model.NewLane(0))}
	for at := model.Time(0); at < 1e7; at += 100 {
		lanes[0].Append(at+30, model.Phase{State: 1})
		lanes[0].Append(at+80, model.Phase{State: 2})
		lanes[0].Append(at+100, model.Phase{})
	}
	lanes[1].Append(1e7, model.Phase{State: 1})
	style := capabilityStyle()
	scene := sceneOf(t, &model.Trace{Duration: 1e7,
		Tracks: []model.Track{{ID: "activity", Shape: model.Activity{Lanes: lanes, Style: style}}}})
	picture := painttest.New(image.Pt(700, 400), paint.Dark(), 1)
	f := new(Renderer).Paint(picture.Canvas, picture.Image.Rect.Max, scene, View{Range: scene.Extent()})
	area := areaOf(f, "activity")
	for tone, want := range map[model.Tone]float64{model.ToneRunning: 0.65, model.ToneGC: 0.25} {
		if got := float64(len(picture.Pixels(area, picture.Canvas.Tone(tone)))) / float64(area.Dx()*area.Dy()); math.Abs(got-want) > 0.01 {
			t.Errorf("a share of %v fills %v", want, got)
		}
	}
	if tip := f.Probe(area.Min.Add(image.Pt(99, 9))).Tip; !slices.Contains(tip, "running\t1.30 of 2") {
		t.Errorf("hovering says %q; want 1.30 of 2 running", tip)
	}
}

func TestAPeakOfOneSampleReachesTheTop(t *testing.T) {
	series := &model.Series{}
	for at := range model.Time(200_000) {
		if series.Append(at, 1); at == 123_456 {
			series.Append(at, 100)
		}
	}
	layers := []model.Layer{{Tone: model.ToneLive, Series: series}}
	scene := sceneOf(t, &model.Trace{Duration: 200_000,
		Tracks: []model.Track{{ID: "chart", Shape: model.Chart{Unit: model.UnitCount, Layers: layers}}}})
	picture := painttest.New(image.Pt(700, 300), paint.Light(), 1)
	f := new(Renderer).Paint(picture.Canvas, picture.Image.Rect.Max, scene, View{Range: scene.Extent()})
	area := areaOf(f, "chart")
	if top := picture.Pixels(area, picture.Canvas.Tone(model.ToneLive))[0]; top != image.Pt(f.Axis.X(123_456), area.Min.Y) {
		t.Errorf("the highest pixel is %v in %v; want it at the top, in the column of the peak", top, area)
	}
}

func TestLabelsNeverOverlap(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, round := range []model.Time{model.Microsecond, model.Hour} {
		scene := sceneOf(t, busyTrace(6, 2000, round))
		for _, scale := range []float64{1, 1.5, 2} {
			var renderer Renderer
			picture := painttest.New(image.Point{}, paint.Light(), scale)
			for range 60 {
				size := image.Pt(picture.Canvas.Px(500+900*random.Float64()), picture.Canvas.Px(220+600*random.Float64()))
				view := View{
					Range: randomView(random, scene.Extent(), ShortestView), Scroll: 300 * random.Float64(), Squeeze: random.IntN(4) == 0,
					Clock:     []scenes.Clock{scenes.Elapsed, scenes.Wall}[random.IntN(2)],
					Bookmarks: []Bookmark{{scene.Extent().To / 2, "here"}},
				}
				picture.Clear(size)
				renderer.Paint(picture.Canvas, size, scene, view)
				if err := picture.CheckLabels(); err != nil {
					t.Errorf("%v at scale %v, squeezed %v: %v", size, scale, view.Squeeze, err)
				}
			}
		}
	}
}

func TestSqueezedLanesAreNamedAsOftenAsThereIsRoom(t *testing.T) {
	scene := sceneOf(t, busyTrace(64, 10, model.Millisecond))
	for height := 450; height < 1100; height += 50 {
		_, picture := draw(scene, scenes.Arrangement{}, View{Squeeze: true}, image.Pt(800, height))
		if err := picture.CheckLabels(); err != nil {
			t.Errorf("at a height of %d: %v", height, err)
		}
		names := slices.DeleteFunc(picture.Labels, func(l painttest.Label) bool { return !strings.HasPrefix(l.Text, "Capa") })
		if len(names) < 12 {
			t.Errorf("at a height of %d: got %d names, want 12 or more", height, len(names))
		}
	}
}

func TestAFrameOwesNothingToTheOneBefore(t *testing.T) {
	random, scene, size := rand.New(rand.NewPCG(3, 3)), sceneOf(t, busyTrace(3, 5000, model.Millisecond)), image.Pt(640, 480)
	var renderer Renderer
	reused, fresh := painttest.New(size, paint.Dark(), 1), painttest.New(size, paint.Dark(), 1)
	view := View{Range: scene.Extent()}
	for i := range 30 {
		if view.Range = view.Range.Shift(view.Range.Length() / 7); i%3 == 0 {
			view.Range = randomView(random, scene.Extent(), ShortestView)
		}
		fresh.Clear(size)
		renderer.Paint(reused.Canvas, size, scene, view)
		new(Renderer).Paint(fresh.Canvas, size, scene, view)
		if !slices.Equal(reused.Image.Pix, fresh.Image.Pix) {
			t.Fatalf("frame %d of %v differs from a first frame", i, view.Range)
		}
	}
}

func TestProbingFindsWhatIsDrawn(t *testing.T) {
	trace := busyTrace(2, 100, model.Millisecond)
	scene, err := scenes.Build(t.Context(), scenes.Spec{Inputs: []scenes.Input{{Trace: trace}}})
	scene.Parts[0].Offset = model.Second
	for i := range scene.Tracks {
		scene.Tracks[i].Offset += model.Second
	}
	if err != nil {
		t.Fatal(err)
	}
	pause := trace.Pauses.At(50).Shift(model.Second)
	picture := painttest.New(image.Pt(1000, 700), paint.Light(), 1)
	f := new(Renderer).Paint(picture.Canvas, picture.Image.Rect.Max, scene, View{Range: Around(pause, scene.Extent(), 1)})
	for id, want := range map[string]string{"pauses": "Young ", "cap1": "GC "} {
		at := image.Pt(f.Axis.X(pause.From+pause.Length()/2), areaOf(f, id).Max.Y-2)
		hit := f.Probe(at)
		if hit.Item == nil || hit.Item.Range != pause || hit.Item.Track != id || !strings.HasPrefix(hit.Tip[0], want) {
			t.Fatalf("%s gives %v, %q; want %v and %q", id, hit.Item, hit.Tip, pause, want)
		}
		if track, _ := f.TrackAt(at.Y); track.ID != id || f.ZoneAt(at) != InPlot || f.ZoneAt(image.Pt(5, at.Y)) != InNames {
			t.Errorf("%s is not where it was drawn", id)
		}
	}
}

func TestExtremesDoNotPanic(t *testing.T) {
	wild := &model.Series{Linear: true}
	for i, value := range []float64{math.Inf(1), -math.MaxFloat64, math.NaN(), math.MaxFloat64, 5e-324, math.Inf(-1), 0} {
		wild.Append(model.Time(i), value)
	}
	hollow := &model.Trace{Duration: 7, Tracks: []model.Track{
		{ID: "a", Shape: model.Activity{Style: capabilityStyle()}},
		{ID: "b", Shape: model.Band{Lane: &model.Lane{}, Style: capabilityStyle()}},
		{ID: "c", Shape: model.Pauses{Intervals: &model.Intervals{}}}, {ID: "d", Shape: model.Bars{}}, {ID: "e", Shape: model.Closeup{}},
		{ID: "f", Title: strings.Repeat("\x00é ", 9000),
			Shape: model.Chart{Unit: model.UnitBytes, Layers: []model.Layer{{Series: wild}, {Series: wild, Style: model.Stacked}}}},
	}}
	var renderer Renderer
	picture := painttest.New(image.Point{}, paint.Mono(), 1)
	for _, trace := range []*model.Trace{{}, {Untimed: true}, hollow, busyTrace(1, 2, model.Forever/4), busyTrace(300, 3, 4)} {
		scene := sceneOf(t, trace)
		end := scene.Extent().To
		for _, size := range []image.Point{{0, 0}, {1, 1}, {15, 900}, {40, 40}, {5000, 3}, {600, 400}} {
			for _, r := range []model.Range{{}, scene.Extent(), {From: end - 1, To: end}, {From: -end, To: 1}, model.Everything()} {
				picture.Clear(size)
				f := renderer.Paint(picture.Canvas, size, scene, View{Range: r, Scroll: 1e9, Clock: scenes.Wall, Squeeze: r.From < 0})
				for i := range 64 {
					if item := f.Probe(image.Pt(size.X*(i%8)/7, size.Y*(i/8)/7)).Item; item != nil && item.To < item.From {
						t.Fatalf("probing %v found %v", r, item)
					}
				}
			}
		}
	}
}

func TestAxisAndZoomAgree(t *testing.T) {
	random, extent := rand.New(rand.NewPCG(4, 4)), model.Range{To: 720 * model.Hour}
	for range 3000 {
		view := randomView(random, extent, ShortestView)
		axis := newAxis(view, 100, 101+random.IntN(3000), nil)
		at := view.From + model.Time(random.Int64N(int64(view.Length())))
		if x := axis.X(at); axis.TimeAt(x) > at || axis.TimeAt(x+1) < at {
			t.Fatalf("%d is not in its column of %+v", at, axis)
		}
		if zoomed := Zoom(view, extent, at, 0.5); zoomed.Clip(view) != zoomed || at < zoomed.From || at > zoomed.To ||
			zoomed.Length() < ShortestView {
			t.Fatalf("zooming %v about %d gives %v", view, at, zoomed)
		}
	}
}
