package timeline

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline/paint"
	"fermata/timeline/scenes"
)

// pausing makes a trace with a pause of some length every second of its bursts.
func pausing(length model.Time, bursts ...model.Range) *model.Trace {
	list := &model.Intervals{Kinds: []model.Kind{{Name: "Young", Tone: model.ToneYoung}}}
	for _, burst := range bursts {
		for at := burst.From; at < burst.To; at += model.Second {
			list.Append(model.Interval{Range: model.Range{From: at, To: at + length}})
		}
	}
	track := model.Track{ID: analysis.PausesTrack, Title: "Pauses", Shape: model.Pauses{Intervals: list}}
	end := bursts[len(bursts)-1].To
	trace := &model.Trace{Name: "gc.log", Duration: end, EventCount: 9, Pauses: list, Tracks: []model.Track{track}}
	return analysis.Enrich(trace)
}

func minutes(from, to model.Time) model.Range {
	return model.Range{From: from * model.Minute, To: to * model.Minute}
}

func built(t testing.TB, traces ...*model.Trace) *scenes.Scene {
	var spec scenes.Spec
	for _, trace := range traces {
		spec.Inputs = append(spec.Inputs, scenes.Input{Trace: trace})
	}
	scene, err := scenes.Build(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	return scene
}

func laidOut(scene *scenes.Scene, view View) *Frame {
	palette, _ := paint.PaletteNamed("light")
	size := image.Pt(1000, 600)
	raster := &paint.Raster{Image: image.NewRGBA(image.Rectangle{Max: size})}
	canvas := &paint.Canvas{Palette: palette, Scale: 1, Surface: raster}
	return new(Renderer).Paint(canvas, size, scene, view)
}

func TestHowTimesAreTold(t *testing.T) {
	berlin, _ := time.LoadLocation("Europe/Berlin")
	night := time.Date(2024, 3, 31, 1, 30, 0, 0, berlin) // summer time begins at two
	for _, c := range []struct {
		clock      scenes.Clock
		start      time.Time
		length, at model.Time
		want       string
	}{
		{scenes.Auto, night, 2 * model.Hour, model.Minute, "01:31:00.000"},
		{scenes.Auto, night, 2 * model.Hour, model.Hour, "03:30:00.000"},
		{scenes.Auto, night, 30 * model.Hour, model.Minute, "2024-03-31 01:31:00.000"},
		{scenes.Auto, night, 5 * model.Second, model.Second, "1.000000 s"},
		{scenes.Wall, night, 5 * model.Second, model.Second, "01:30:01.000000"},
		{scenes.Wall, time.Time{}, 2 * model.Hour, model.Second, "1.000000 s"},
		{scenes.Elapsed, night, 2 * model.Hour, model.Second, "1.000000 s"},
	} {
		trace := &model.Trace{Duration: c.length, Runs: []model.Run{{Range: model.Range{To: c.length}, Wall: c.start}}}
		got := scenes.TimeFormat{Clock: c.clock, Part: scenes.Part{Trace: trace}}.Format(model.Instant(c.at))
		if got != c.want {
			t.Errorf("%s of %s by %s: got %q, want %q", c.at, c.length, c.clock, got, c.want)
		}
		if read, err := analysis.ParseInstant(trace, got); read != c.at || err != nil {
			t.Errorf("%q read back: got %s, %v, want %s", got, read, err, c.at)
		}
	}
}

func TestWhichStretchesAreEmpty(t *testing.T) {
	const ms = model.Millisecond
	after := func(from, to model.Time) model.Range {
		return model.Range{From: from*model.Minute - model.Second + ms, To: to * model.Minute}
	}
	withTimers := pausing(ms, minutes(0, 10), minutes(500, 510))
	withTimers.SpansDrawn = true
	for name, c := range map[string]struct {
		traces []*model.Trace
		want   []model.Range
	}{
		"steady":       {[]*model.Trace{pausing(ms, minutes(0, 60))}, nil},
		"a few pauses": {[]*model.Trace{pausing(ms, model.Range{To: 8 * model.Second})}, nil},
		"lanes unread": {[]*model.Trace{withTimers}, nil},
		"a night": {
			[]*model.Trace{pausing(ms, minutes(0, 10), minutes(500, 510))},
			[]model.Range{after(10, 500)},
		},
		"another works": {
			[]*model.Trace{pausing(ms, minutes(0, 1), minutes(59, 60)), pausing(ms, minutes(0, 60))},
			nil,
		},
		"an hour and a month": {
			[]*model.Trace{pausing(ms, minutes(0, 1), minutes(60, 61), minutes(43200, 43201))},
			[]model.Range{after(1, 60), after(61, 43200)},
		},
	} {
		var got []model.Range
		if gaps := built(t, c.traces...).Gaps; gaps != nil {
			got = gaps.Ranges
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestSkippingGivesTheRoomToWhatHappened(t *testing.T) {
	scene := built(t, pausing(model.Millisecond, minutes(0, 10), minutes(500, 510)))
	axis := laidOut(scene, View{Range: scene.Extent(), SkipEmpty: true}).Axis
	if left, right := axis.Span(minutes(0, 10)); (right-left)*100 < (axis.Right-axis.Left)*48 {
		t.Errorf("the first burst got %d of %d columns, want nearly half", right-left, axis.Right-axis.Left)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		at := model.Time(random.Int64N(int64(axis.To)))
		if x := axis.X(at); at < axis.TimeAt(x)-model.Microsecond || at > axis.TimeAt(x+1)+model.Microsecond {
			t.Fatalf("got the column from %d to %d, want one that holds %d", axis.TimeAt(x), axis.TimeAt(x+1), at)
		}
	}
}

func TestAFleetHasOneRowEachOnOneScale(t *testing.T) {
	healthy, sick := pausing(40*model.Millisecond, minutes(0, 1)), pausing(400*model.Millisecond, minutes(0, 1))
	sick.Tracks[0].Title = "Stops"
	scene := built(t, healthy, sick, healthy)
	rows := laidOut(scene, View{Range: scene.Extent()}).rows
	if len(rows) != 3 {
		t.Fatalf("got %d rows, want 3", len(rows))
	}
	for i, r := range rows {
		if r.ceiling != float64(400*model.Millisecond) || (r.odd != "") != (i == 1) {
			t.Errorf("row %d: got a scale to %g and odd %q, want 400 ms, and only the second odd", i, r.ceiling, r.odd)
		}
	}
	var got []string
	for _, r := range laidOut(scene.Arranged([]scenes.Arrangement{{}, {Open: true}}), View{Range: scene.Extent()}).rows {
		got = append(got, r.ID)
	}
	if want := []string{fleetRowID, fleetRowID, analysis.PausesTrack, fleetRowID}; !slices.Equal(got, want) {
		t.Errorf("with the second open: got %v, want %v", got, want)
	}
}
