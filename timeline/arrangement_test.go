package timeline

import (
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"fermata/model"
	"fermata/timeline/paint"
	"fermata/timeline/paint/painttest"
	"fermata/timeline/scenes"
)

func draw(scene *scenes.Scene, a scenes.Arrangement, view View, size image.Point) (*Frame, *painttest.Picture) {
	if view.Range.Length() == 0 {
		view.Range = scene.Extent()
	}
	picture := painttest.New(size, paint.Light(), 1)
	return new(Renderer).Paint(picture.Canvas, size, scene.Arranged([]scenes.Arrangement{a}), view), picture
}

func wantRows(t *testing.T, f *Frame, want string) {
	t.Helper()
	var ids []string
	for _, r := range f.rows {
		ids = append(ids, r.ID)
	}
	if got := strings.Join(ids, " "); got != want {
		t.Errorf("got the rows %q, want %q", got, want)
	}
}

func says(picture *painttest.Picture, text string) bool {
	return slices.ContainsFunc(picture.Labels, func(label painttest.Label) bool { return label.Text == text })
}

// threadTrace has eight lanes in a group, of which number i only works during second i, and then a pause chart.
func threadTrace(optional bool) *model.Trace {
	trace, style := &model.Trace{Duration: 9 * model.Second}, capabilityStyle()
	for i := range model.Time(8) {
		lane := model.NewLane(i * model.Second)
		lane.Append(i*model.Second+(i+1)*model.Second/10, model.Phase{State: 1})
		trace.Tracks = append(trace.Tracks, model.Track{
			ID: fmt.Sprint("t", int(i)), Title: fmt.Sprint("a-rather-long-name-for-worker-", int(i)), Group: "Threads",
			Optional: optional, Shape: model.Band{Lane: &lane, Style: style},
		})
	}
	trace.Tracks = append(trace.Tracks, model.Track{ID: "pauses", Shape: model.Pauses{Intervals: &model.Intervals{}}})
	return trace
}

func TestOptionalLanesAreThoseThatMatterInTheView(t *testing.T) {
	scene, size := sceneOf(t, threadTrace(true)), image.Pt(800, 500)
	f, picture := draw(scene, scenes.Arrangement{}, View{}, size)
	wantRows(t, f, "t3 t4 t5 t6 t7 pauses")
	if !slices.ContainsFunc(picture.Labels, func(label painttest.Label) bool {
		return strings.HasPrefix(label.Text, "a-rath") && strings.HasSuffix(label.Text, "worker-7")
	}) {
		t.Errorf("got the labels %v, want both ends of a long name", picture.Labels)
	}
	f, _ = draw(scene, scenes.Arrangement{Pinned: []string{"t7"}}, View{Range: model.Range{To: 2 * model.Second}}, size)
	wantRows(t, f, "t7 t0 t1 pauses")
	scene.Tracks[0].Family = "janitor"
	f, _ = draw(scene, scenes.Arrangement{}, View{}, size)
	wantRows(t, f, "t0 t4 t5 t6 t7 pauses")
}

func TestATrackNeitherLeavesNorSplitsAGroup(t *testing.T) {
	scene, size := sceneOf(t, threadTrace(false)), image.Pt(800, 600)
	f, _ := draw(scene, scenes.Arrangement{}, View{}, size)
	for _, c := range []struct {
		id      string
		control Control
		y       int
		want    string
	}{
		{"t1", MoveTrack, size.Y, "t0 t2 t3 t4 t5 t6 t7 t1 pauses"},
		{"t0", MoveGroup, size.Y, "pauses t0 t1 t2 t3 t4 t5 t6 t7"},
		{"pauses", MoveTrack, areaOf(f, "t1").Min.Y, "pauses t0 t1 t2 t3 t4 t5 t6 t7"},
	} {
		h, _ := f.HandleOf(0, c.id)
		h.Control = c.control
		drop, _ := f.DropAt(h, c.y)
		moved, _ := draw(scene, drop.Arrangement, View{}, size)
		wantRows(t, moved, c.want)
	}
}

func TestAPinnedTrackStaysWhileTheOthersScroll(t *testing.T) {
	scene, size := sceneOf(t, busyTrace(30, 50, model.Millisecond)), image.Pt(800, 400)
	a := scenes.Arrangement{}.TogglePin("pauses")
	before, still := draw(scene, a, View{}, size)
	after, scrolled := draw(scene, a, View{Scroll: 150}, size)
	end := still.Image.PixOffset(0, areaOf(before, "pauses").Max.Y)
	if before.rows[0].ID != "pauses" || !slices.Equal(still.Image.Pix[:end], scrolled.Image.Pix[:end]) {
		t.Error("scrolling changed the pinned track")
	}
	if got := areaOf(before, "cap9").Min.Y - areaOf(after, "cap9").Min.Y; got != 150 {
		t.Errorf("the others moved by %d, want 150", got)
	}
}

// skewedTrace has a Full GC of 30 s after every 250 pauses of 560 ms.
func skewedTrace() *model.Trace {
	list := &model.Intervals{Kinds: []model.Kind{{Name: "Young", Tone: model.ToneYoung}, {Name: "Full", Tone: model.ToneFull}}}
	for i := range model.Time(2000) {
		member := model.Interval{Range: model.Range{From: i * model.Minute, To: i*model.Minute + 560*model.Millisecond}}
		if i%250 == 249 {
			member.To, member.Kind = member.From+30*model.Second, 1
		}
		list.Append(member)
	}
	return &model.Trace{Duration: list.End(), Tracks: []model.Track{{ID: "pauses", Shape: model.Pauses{Intervals: list}}}}
}

func TestAFewLongPausesDoNotFlattenTheRest(t *testing.T) {
	scene := sceneOf(t, skewedTrace())
	young := func(a scenes.Arrangement, r model.Range) (share float64, log bool) {
		f, picture := draw(scene, a, View{Range: r}, image.Pt(900, 300))
		area := areaOf(f, "pauses")
		top := picture.Pixels(area, picture.Canvas.Tone(model.ToneYoung))[0]
		if hit := f.Probe(top); hit.Swatches[0] != model.ToneYoung || hit.Item.Length() != 560*model.Millisecond {
			t.Errorf("hovering on a young pause gives %+v; want its swatch and 560 ms", hit)
		}
		return float64(area.Max.Y-top.Y) / float64(area.Dy()), says(picture, "log scale")
	}
	whole, log := young(scenes.Arrangement{}, model.Range{})
	if whole < 0.2 || !log {
		t.Errorf("got a height of %.2f, log %v; want over 0.2 on a labelled log scale", whole, log)
	}
	if panned, _ := young(scenes.Arrangement{}, model.Range{To: model.Hour}); panned != whole {
		t.Errorf("away from the long pauses the height is %.2f, want %.2f still", panned, whole)
	}
	if got, log := young(scenes.Arrangement{Scale: scenes.LinearScale}, model.Range{}); got > 0.05 || log {
		t.Errorf("got a height of %.2f, log %v; want a flat linear scale", got, log)
	}
	if got, log := young(scenes.Arrangement{}.ToggleEntry(scenes.Legend{ID: "pauses"}, "Full"), model.Range{}); got < 0.9 || log {
		t.Errorf("without the long pauses the height is %.2f, log %v; want the whole of a linear scale", got, log)
	}
}

func TestStackedLayersSettleWhenOneIsHidden(t *testing.T) {
	var stack model.Stack
	stack.Append(0, 90, 7, 3)
	shape := model.Chart{Unit: model.UnitCount}
	for i, name := range []string{"a", "b", "c"} {
		layer := model.Layer{Name: name, Tone: model.Category(i), Style: model.Stacked, Series: stack.Top(i, false)}
		shape.Layers = append(shape.Layers, layer)
	}
	scene := sceneOf(t, &model.Trace{Duration: 1000, Tracks: []model.Track{{ID: "chart", Shape: shape}}})
	f, picture := draw(scene, scenes.Arrangement{}.ToggleEntry(scenes.Legend{ID: "chart"}, "a"), View{}, image.Pt(600, 300))
	if got, want := f.Probe(areaOf(f, "chart").Min).Tip[1:], []string{"c\t3", "b\t7"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if !says(picture, "10") || says(picture, "100") || !says(picture, "a") {
		t.Errorf("got the labels %v, want a scale up to 10 and the hidden entry", picture.Labels)
	}
}

// namesTrace has one span of each of n names, each longer than the one before, and a name that has none.
func namesTrace(n int) *model.Trace {
	list := &model.Intervals{Kinds: []model.Kind{{Name: "never ran"}}}
	for i := range n {
		kind := list.Intern(model.Kind{Name: fmt.Sprint("request number ", i), Tone: model.Category(i)})
		list.Append(model.Interval{Range: model.Range{From: list.End(), To: list.End() + model.Time(i+1)}, Kind: kind})
	}
	return &model.Trace{Duration: 1e9, Tracks: []model.Track{{Shape: model.Bars{Rows: []*model.Intervals{list}}}}}
}

func TestANarrowPictureDropsNoEntry(t *testing.T) {
	for names, others := range map[int]string{40: "", 1000: "other names (984)"} {
		scene := sceneOf(t, namesTrace(names))
		view := View{Range: scene.Extent(), Squeeze: true}
		size := Measure(painttest.New(image.Point{}, paint.Light(), 1).Canvas, scene, view, 500)
		f, picture := draw(scene, scenes.Arrangement{}, view, size)
		for i := map[int]int{1000: 984}[names]; i < names; i++ {
			if name := fmt.Sprint("request number ", i); !says(picture, name) {
				t.Errorf("the legend of %d names lacks %q", names, name)
			}
		}
		if others != "" && !says(picture, others) || says(picture, "never ran") {
			t.Errorf("got the labels %v, want %q, and no name without a span", picture.Labels, others)
		}
		tones := map[model.Tone]bool{}
		for _, key := range f.rows[0].legend.Keys {
			tones[key.Tone] = true
		}
		if got, want := len(tones), len(f.rows[0].legend.Keys); got != want {
			t.Errorf("got %d colours, want %d", got, want)
		}
		if err := picture.CheckLabels(); err != nil {
			t.Error(err)
		}
	}
}

func TestHidingTheOtherNamesLeavesTheNamed(t *testing.T) {
	trace := namesTrace(100)
	list := trace.Tracks[0].Intervals()[0]
	trace.Duration = list.End()
	scene, size := sceneOf(t, trace), image.Pt(1200, 400)
	var renderer Renderer
	picture := painttest.New(size, paint.Light(), 1)
	view := View{Range: scene.Extent(), Pointed: Pointed{Control: LegendEntry, Entry: scenes.OtherKinds}}
	legend := renderer.Paint(picture.Canvas, size, scene, view).Handles()[0].Legend
	hidden := scenes.Arrangement{}.ToggleEntry(legend, scenes.OtherKinds)
	f := renderer.Paint(picture.Canvas, size, scene.Arranged([]scenes.Arrangement{hidden}), view)
	for i, want := range map[int]bool{20: false, 99: true} {
		at := image.Pt(f.Axis.X(list.StartAt(i)+5), f.rows[0].area.Min.Y+3)
		drawn := picture.Image.RGBAAt(at.X, at.Y) == color.RGBA(picture.Canvas.Tone(scene.Colours().OfKind(list.KindAt(i).Name)))
		if found := f.Probe(at).Item != nil; drawn != want || found != want {
			t.Errorf("span %d: got drawn %t and found %t, want %t", i, drawn, found, want)
		}
	}
}

func TestASubsetAgreesWithACopy(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for round := range 60 {
		list, plain := &model.Intervals{Kinds: make([]model.Kind, 3)}, &model.Intervals{Kinds: make([]model.Kind, 3)}
		mask, at := []model.Time{-1, model.Time(-random.IntN(2)), 0}, model.Time(0)
		for range 1 + random.IntN(9000) {
			length := model.Time(random.IntN(1 << random.IntN(14)))
			member := model.Interval{Range: model.Range{From: at, To: at + length}}
			member.Kind = model.KindID(random.IntN(3) * random.IntN(2))
			list.Append(member)
			if mask[member.Kind] == 0 {
				plain.Append(member)
			}
			at += model.Time(random.IntN(9)) + length*model.Time(round%2) // in even rounds they overlap
		}
		shown := newSubset(list, mask, nil)
		for range 20 {
			view := randomView(random, model.Range{To: at + 50}, ShortestView)
			edges, got, want := newAxis(view, 0, 40, nil).edges(0), make([]int, 40), make([]int, 40)
			shown.Columns(edges, got)
			plain.Columns(edges, want)
			for c := range got {
				if got[c] < 0 != (want[c] < 0) || got[c] >= 0 && shown.LengthAt(got[c]) != plain.LengthAt(want[c]) {
					t.Fatalf("round %d, column %d of %v: got member %d, want one like %d of the copy", round, c, view, got[c], want[c])
				}
			}
			if got, want := shown.Sum(list.Starting(view)), plain.Sum(plain.Starting(view)); got != want {
				t.Fatalf("round %d, %v: got a total of %d, want %d", round, view, got, want)
			}
		}
	}
}

func TestStripsOnAllCoresPaintWhatOnePassDoes(t *testing.T) {
	random, scene := rand.New(rand.NewPCG(6, 6)), sceneOf(t, busyTrace(12, 500, model.Millisecond))
	for round := range 24 {
		size := image.Pt(700, 250+random.IntN(500))
		view := View{Range: randomView(random, scene.Extent(), model.Millisecond), Scroll: 200 * random.Float64()}
		a := scenes.Arrangement{Pinned: []string{"heap"}[:round%2]}
		_, want := draw(scene, a, view, size)
		got := &paint.Raster{}
		got.Resize(size)
		canvas := &paint.Canvas{Surface: got, Palette: paint.Light(), Scale: 1}
		new(Renderer).Paint(canvas, size, scene.Arranged([]scenes.Arrangement{a}), view)
		for i := range got.Image.Pix {
			if got.Image.Pix[i] != want.Image.Pix[i] {
				t.Fatalf("round %d: got %d, want %d at %d, %d", round, got.Image.Pix[i], want.Image.Pix[i], i/4%size.X, i/4/size.X)
			}
		}
	}
}

func TestAPlaceholderHasNoRow(t *testing.T) {
	trace := skewedTrace()
	fetch := func(r model.Range) ([]model.Mark, bool) {
		if r.Length() > model.Second {
			return nil, false
		}
		return []model.Mark{{Range: r, Name: "copy"}}, true
	}
	trace.Tracks = append(trace.Tracks, model.Track{ID: "phases", Shape: model.Closeup{Rows: []string{""}, Fetch: fetch}})
	f, _ := draw(sceneOf(t, trace), scenes.Arrangement{}, View{}, image.Pt(600, 300))
	wantRows(t, f, "pauses")
	f, _ = draw(sceneOf(t, trace), scenes.Arrangement{}, View{Range: model.Range{To: model.Second}}, image.Pt(600, 300))
	wantRows(t, f, "pauses phases")
}
