package analysis

import (
	"strings"
	"testing"

	"fermata/model"
)

// slowToStop is a minute in which a pause of 1 ms took six seconds to begin.
func slowToStop() *model.Trace {
	const from, sync = 10 * model.Second, 6 * model.Second
	kind := model.Kind{Name: "Young"}
	pause := model.Interval{Range: model.Range{From: from + sync, To: from + sync + model.Millisecond}}
	stops := &model.Stops{}
	stops.Append(from, model.StopParts{Sync: sync, GC: model.Millisecond}, stops.List.Intern(kind), 0)
	pauses := model.NewIntervals([]model.Kind{kind}, []model.Interval{pause})
	return Enrich(&model.Trace{Duration: model.Minute, Pauses: pauses, Stops: stops})
}

func TestFiguresGoByStops(t *testing.T) {
	trace := slowToStop()
	if got, _ := Throughput(trace, model.Everything()); got < 0.899 || got > 0.9 {
		t.Errorf("got a throughput of %v, want just under 0.9", got)
	}
	curve, err := MMU(t.Context(), trace, model.Everything(), []model.Time{5 * model.Second})
	if err != nil || curve[0].Utilisation != 0 {
		t.Errorf("got an MMU of %v (%v), want 0", curve, err)
	}
	findings, err := Findings(t.Context(), trace, model.Everything(), nil)
	if err != nil || len(findings) != 1 || !strings.Contains(findings[0].Headline, "6 s was sync") {
		t.Errorf("got findings %v (%v), want one that names 6 s of sync", findings, err)
	}
	lengths, err := Intervals(t.Context(), trace, "pauses")
	if err != nil || lengths.LengthAt(0) != model.Millisecond {
		t.Errorf("got a pause of %s (%v), want 1 ms", lengths.LengthAt(0), err)
	}
}

func TestTimeInAppFollowsTheZoom(t *testing.T) {
	tracks, err := Tracks(t.Context(), slowToStop(), "utilisation")
	if err != nil {
		t.Fatal(err)
	}
	chart := tracks[0].Shape.(model.Chart)
	for view, want := range map[model.Range]float64{
		{From: 11 * model.Second, To: 12 * model.Second}: 0,
		{From: 20 * model.Second, To: 21 * model.Second}: 1,
		{From: 0, To: 100 * model.Microsecond}:           1,
	} {
		series := chart.InView(view).Layers[0].Series
		for _, at := range []model.Time{view.From, view.From + view.Length()/3, view.To} {
			if got := series.At(at); got != want {
				t.Errorf("at %s of %v: got %v, want %v", at, view, got, want)
			}
		}
	}
}

func TestPacingMakesTheMMUABound(t *testing.T) {
	trace := slowToStop()
	trace.Stops.AddPacing(model.Range{From: 30 * model.Second, To: 50 * model.Second}, 18*model.Second)
	curve, err := MMU(t.Context(), trace, model.Everything(), []model.Time{20 * model.Second, model.Minute})
	if err != nil {
		t.Fatal(err)
	}
	if got := curve[0].Value().String(); got != "10.0% or less" {
		t.Errorf("got %s for 20 s, want 10.0%% or less", got)
	}
	if got := curve[1].Value().String(); got != "60.0%" {
		t.Errorf("got %s for the whole, want 60.0%%", got)
	}
}

func TestThroughputIsABoundIfStopsMayBeMissing(t *testing.T) {
	stops := &model.Intervals{Kinds: []model.Kind{{Name: "Young"}}}
	stops.Append(model.Interval{Range: model.Range{From: model.Second, To: 2 * model.Second}})
	for _, test := range []struct {
		notice model.Notice
		want   string
	}{
		{model.Notice{Message: "other output", Harmless: true}, "90.0%"},
		{model.Notice{Message: "a late start", MissingBefore: new(model.Time(0))}, "90.0%"},
		{model.Notice{Message: "a part is missing"}, "90.0% or less"},
	} {
		trace := Enrich(&model.Trace{Duration: 10 * model.Second, Pauses: stops, Notices: []model.Notice{test.notice}})
		if got, _ := ThroughputValue(trace, model.Everything()); got.String() != test.want {
			t.Errorf("with %s: got %s, want %s", test.notice.Message, got, test.want)
		}
		whole, err := MMU(t.Context(), trace, model.Everything(), []model.Time{trace.Duration})
		if err != nil {
			t.Fatal(err)
		}
		if got := whole[0].Value(); got.String() != test.want {
			t.Errorf("with %s: got an MMU of %s, want %s", test.notice.Message, got, test.want)
		}
	}
}
