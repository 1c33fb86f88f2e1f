package analysis

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"fermata/model"
)

const ms = model.Millisecond

func span(from, to model.Time) model.Range { return model.Range{From: from, To: to} }

func listOf(name string, ranges ...model.Range) *model.Intervals {
	list := &model.Intervals{Kinds: []model.Kind{{Name: name}}}
	for _, r := range ranges {
		list.Append(model.Interval{Range: r})
	}
	return list
}

// randomList has members of two kinds that start before end. They overlap, touch, and may have no length.
func randomList(random *rand.Rand, n int, end, longest model.Time) *model.Intervals {
	items := make([]model.Interval, n)
	for i := range items {
		from := model.Time(random.Int64N(int64(end)))
		items[i] = model.Interval{Range: span(from, from+model.Time(random.Int64N(int64(longest)+1))), Kind: model.KindID(random.IntN(2))}
	}
	return model.NewIntervals([]model.Kind{{Name: "minor"}, {Name: "major", Cause: "heap full", Full: true}}, items)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestMeasureMatchesSorting(t *testing.T) {
	for seed, n := range []int{1, 2, 3, 17, 100, 101, 1000, 9000, 9001, 9002, 300_000, 300_001} {
		list := randomList(rand.New(rand.NewPCG(uint64(seed), 0)), n, 1000, []model.Time{1e9, 3, 0}[seed%3])
		r := span(model.Time(seed/4*50), 1000)
		var lengths []model.Time
		full := 0
		for _, member := range list.In(r) {
			lengths = append(lengths, member.Length())
			full += int(member.Kind)
		}
		got, want := Measure(list, r), plainStats(lengths)
		want.Full, want.Longest = full, list.Longest(list.Starting(r))
		roundedAlike(got, &want)
		if got != want || list.LengthAt(got.Longest) != want.Max {
			t.Errorf("%d members: got %+v, want %+v", n, got, want)
		}
		groups := MeasureGroups(list, r, func(model.Kind) model.Kind { return model.Kind{} })
		if groups.Len != 1 || *groups.Stats(0) != got {
			t.Errorf("%d members make %d groups, the first %+v, want one, %+v", n, groups.Len, groups.Stats(0), got)
		}
	}
	if got := Measure(listOf("", span(0, 20), span(30, 70), span(80, 140)), model.Everything()); got.Mean != 40 || got.Deviation != 20 {
		t.Errorf("20, 40 and 60 have mean %d and deviation %d; want 40 and 20", got.Mean, got.Deviation)
	}
	if got := Measure(nil, model.Everything()); got != (Stats{Longest: -1}) {
		t.Errorf("nothing measures %+v; want zeros, and no longest", got)
	}
}

func facts(sections []model.Section) (text string) {
	for _, section := range sections {
		for _, fact := range section.Facts {
			text += fact.Name + "=" + fact.Value.String() + "; "
		}
	}
	return text
}

// serviceTrace runs for 100 ms on two lanes, the second known for only half of it.
func serviceTrace() *model.Trace {
	first, second := model.NewLane(0), model.NewLane(0)
	first.Append(60*ms, model.Phase{State: 1})
	first.Append(90*ms, model.Phase{State: 2})
	first.Append(100*ms, model.Phase{})
	second.Append(50*ms, model.Phase{})
	style := &model.LaneStyle{Idle: "idle", States: [model.BusyStates]model.StateStyle{{Name: "running"}, {Name: "GC", Stopped: true}}}
	markers := &model.Markers{Name: func(int) string { return "ready" }}
	markers.Times.Append(5 * ms)
	return Enrich(&model.Trace{
		Duration: 100 * ms, Pauses: listOf("GC", span(60*ms, 70*ms), span(70*ms, 90*ms)), Markers: markers,
		Spans: model.Ready(joined([]*model.Intervals{listOf("get", span(0, 10*ms), span(55*ms, 75*ms)),
			listOf("put (a, b)", span(50*ms, 95*ms))})),
		Tracks: []model.Track{{ID: "activity", Shape: model.Activity{Lanes: []*model.Lane{&first, &second}, Style: style}}},
	})
}

func TestOverview(t *testing.T) {
	trace := serviceTrace()
	got := facts(Overview(trace, model.Everything()))
	for _, want := range []string{"Length=100 ms", "Running=40.0%", "Stopped=30.0%", "Idle=30.0%", "Count=2", "Longest=20 ms"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %s in %s", want, got)
		}
	}
	trace.Untimed = true
	if got := facts(Overview(trace, model.Everything())); strings.Contains(got, "%") || strings.Contains(got, "every") {
		t.Errorf("a trace without stamps has rates: %s", got)
	}
}

func TestSheets(t *testing.T) {
	trace := Enrich(serviceTrace())
	want := map[string]string{
		"pauses-by-kind": "GC|2|30 ms|100%|15 ms|7.07 ms|10 ms|", "pauses": "60.000 ms|10 ms|GC|",
		"spans-by-name": "put (a, b)|1|45 ms|30 ms|45 ms||", "spans": "50.000 ms|45 ms|put (a, b)|30 ms|", "markers": "5.000 ms|ready|",
	}
	if len(trace.Sheets) != len(want) || len(trace.TrackSources) != 3 {
		t.Fatalf("enriching twice gives %d sheets and %d sources; want %d and 3",
			len(trace.Sheets), len(trace.TrackSources), len(want))
	}
	for _, sheet := range trace.Sheets {
		table, row := must(sheet.Table(t.Context(), model.Everything())), ""
		for column := range table.Headings {
			row += table.Cell(0, column).String() + "|"
		}
		if !strings.HasPrefix(row, want[sheet.ID]) || table.Place(0).From == 0 {
			t.Errorf("%s starts with %s; want %s, with a place", sheet.ID, row, want[sheet.ID])
		}
		if table.Track != nil && must(Tracks(t.Context(), trace, SplitIDs(table.Track(0) + ",x")[0]))[0].Title != "put (a, b)" {
			t.Errorf("%s pins the wrong track", sheet.ID)
		}
		if table := must(sheet.Table(t.Context(), span(96*ms, 99*ms))); table.Len != 0 {
			t.Errorf("%s has %d rows in an empty range; want none", sheet.ID, table.Len)
		}
	}
	if got := must(SpanTotals(t.Context(), trace, span(0, 50*ms))); len(got) != 1 ||
		got["get"] != (model.SpanTotal{Count: 1, Total: 10 * ms, Max: 10 * ms}) {
		t.Errorf("totals are %v; want one get of 10 ms", got)
	}
}

func TestWithPauses(t *testing.T) {
	trace := serviceTrace()
	changed := must(WithPauses(t.Context(), trace, []string{"get"}))
	table := must(changed.Sheets[0].Table(t.Context(), model.Everything()))
	if table.Cell(0, 0).Text != "get" || changed.Tracks[0].ID != "pauses" || trace.Pauses.KindAt(0).Name != "GC" ||
		trace.Stops.List.KindAt(0).Name != "GC" {
		t.Errorf("the pauses are %v; want get, and the original trace unchanged", table.Cell(0, 0))
	}
	if _, err := WithPauses(t.Context(), trace, []string{"gte"}); err == nil || !strings.Contains(err.Error(), `"get"`) {
		t.Errorf("a wrong name gives %v; want an error that offers \"get\"", err)
	}
}

func TestFindings(t *testing.T) {
	found := func(trace *model.Trace, limits model.Thresholds) (ids string) {
		findings, err := Findings(t.Context(), Enrich(trace), model.Everything(), limits)
		for _, f := range findings {
			ids += f.ID + ":" + string(f.Severity) + " "
		}
		if err != nil {
			ids += err.Error()
		}
		return ids
	}
	rule := func(id string, cost model.Time, err error) model.Rule {
		return model.Rule{ID: id, Check: func(context.Context, model.Range, model.Thresholds) ([]model.Finding, error) {
			return []model.Finding{{ID: id, Severity: model.Info, Cost: cost}}, err
		}}
	}
	slow := listOf("Full", span(0, 300*ms))
	for want, got := range map[string]string{
		"":                     found(serviceTrace(), nil) + found(&model.Trace{}, nil),
		"long-pause:critical ": found(serviceTrace(), model.Thresholds{"long_pause_ms": 2}),
		"long-pause:warning b:info a:info broken": found(&model.Trace{
			Pauses: slow, Rules: []model.Rule{rule("a", ms, errors.New("broken")), rule("b", 400*ms, nil)},
		}, nil),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestParseInstant(t *testing.T) {
	start := time.Date(2024, 5, 1, 23, 59, 0, 0, time.FixedZone("", 2*3600))
	trace := &model.Trace{Duration: 180 * model.Second, Runs: []model.Run{
		{Range: span(0, 120*model.Second), Wall: start}, {Range: span(120*model.Second, 180*model.Second), Wall: start.Add(time.Hour)},
	}}
	for text, want := range map[string]float64{
		"0": 0, "1.5s": 1.5, "200ms": 0.2, "3h20m": 12000, "2 min 05 s": 125, "250 µs": 0.00025, "0:01:30.5": 90.5,
		"00:00:10": 70, "23:59:02": 2,
		"2024-05-01T21:59:10Z": 10, "2024-05-01T23:59:10.500+0200": 10.5, "2024-05-02 00:59:30": 150,
		"2024-05-02T00:30": 120, "2020-01-01T00:00:00Z": 0,
	} {
		if got, err := ParseInstant(trace, text); err != nil || got.Seconds() != want {
			t.Errorf("%q is %v, %v; want %v s", text, got, err, want)
		}
	}
	for _, text := range []string{"", "5", "soon", "1:2", "2000000h", "2024-05-01T21:59:10Z"} {
		if got, err := ParseInstant(&model.Trace{}, text); err == nil {
			t.Errorf("%q is taken as %v; want an error", text, got)
		}
	}
	for _, length := range []model.Time{1, 1500, ms, 90 * model.Second, 10 * model.Minute, model.Hour, model.Hour + 10*model.Second} {
		if text := model.FormatDuration(length); must(model.ParseDuration(text)) != length {
			t.Errorf("%d is written %q", length, text)
		}
	}
}

func TestPeriod(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	instants := func(at func(i float64) float64) (all []model.Time) {
		for i := range 50_000 {
			all = append(all, model.Time(at(float64(i))))
		}
		slices.SortFunc(all, cmp.Compare)
		return all
	}
	jittered := instants(func(i float64) float64 { return i*1e9/22050 + 900*random.Float64() })
	for want, all := range map[float64][]model.Time{
		1e9 / 22050: slices.DeleteFunc(jittered, func(model.Time) bool { return random.IntN(20) == 0 }),
		3e6:         instants(func(i float64) float64 { return math.Floor(i/2)*3e6 + math.Mod(i, 2)*4e5 }),
		1e6:         instants(func(i float64) float64 { return i*1e6 + math.Floor(i/400)*1234567e3 }),
		0:           instants(func(float64) float64 { return 1e12 * random.Float64() }),
	} {
		got, regular := Period(len(all), func(i int) model.Time { return all[i] })
		if regular != (want > 0) || math.Abs(got-want)*50_000 > want/10 {
			t.Errorf("got %v, %v; want %v", got, regular, want)
		}
	}
}

func BenchmarkOverviewOfAMillion(b *testing.B) {
	trace := &model.Trace{Duration: model.Hour, Pauses: randomList(rand.New(rand.NewPCG(1, 1)), 1_000_000, model.Hour, ms)}
	for b.Loop() {
		Overview(trace, model.Everything())
	}
}

func TestTotalsOfNestedSpansDoNotOverflow(t *testing.T) {
	const length = model.Forever / 2
	stats := Measure(listOf("deep", slices.Repeat([]model.Range{span(0, length)}, 100)...), model.Everything())
	if stats.Total != model.Forever || math.Abs(float64(stats.Mean-length)) > 1e-9*float64(length) {
		t.Errorf("total %d and mean %d, want %d and %d", stats.Total, stats.Mean, model.Forever, length)
	}
}
