package analysis

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"fermata/model"
)

func seriesOf(linear bool, timesAndValues ...float64) *model.Series {
	series := &model.Series{Linear: linear}
	for pair := range slices.Chunk(timesAndValues, 2) {
		series.Append(model.Time(pair[0]), pair[1])
	}
	return series
}

func chart(id string, unit model.Unit, series *model.Series) model.Track {
	return model.Track{ID: id, Title: id, Shape: model.Chart{Unit: unit, Layers: []model.Layer{{Name: id, Series: series}}}}
}

// tinyCodec reads events of three bytes: time, type and thread.
type tinyCodec struct{ model.EventCodec }

func (tinyCodec) Decode(events []model.Event, _ model.Page, data []byte) []model.Event {
	for e := range slices.Chunk(data, 3) {
		events = append(events, model.Event{Time: model.Time(e[0]), Type: int32(e[1]), Thread: int64(e[2])})
	}
	return events
}

func (tinyCodec) Describe(text []byte, event model.Event) []byte {
	return fmt.Appendf(text, "oversize=1, size=%d", 10*event.Thread)
}

// streamTrace lasts 100 ns.
func streamTrace() *model.Trace {
	var stack model.Stack
	stack.Append(0, 5, 1)
	stack.Append(50, 6, 3)
	layers := []model.Layer{{Name: "old", Style: model.Stacked, Series: stack.Top(0, false)},
		{Name: "a/b", Style: model.Stacked, Series: stack.Top(1, false)}}
	lane := model.NewLane(0)
	lane.Append(30, model.Phase{State: 1})
	lane.Append(100, model.Phase{})
	data := []byte{50, 1, 1, 10, 0, 1, 20, 0, 2, 60, 1, 3, 70, 1, 1, 80, 0, 1}
	events := &model.Events{Types: []string{"begin", "end"}, Input: bytes.NewReader(data), Codec: tinyCodec{}}
	events.Pages.Append(model.Page{Size: int32(len(data)), Count: 6, Checksum: model.Checksum(data)})
	return Enrich(&model.Trace{
		Duration: 100, Pauses: listOf("GC", span(20, 30), span(60, 80)), Events: events,
		Spans: model.Ready(joined([]*model.Intervals{listOf("get", span(10, 40), span(35, 50)), listOf("put, slow", span(70, 90))})),
		Tracks: []model.Track{
			chart("saw", model.UnitBytes, seriesOf(true, 0, 0, 20, 40, 30, 10, 60, 70)),
			chart("steps", model.UnitBytes, seriesOf(false, 10, 1, 40, 4, 50, math.NaN(), 90, 2)),
			{ID: "heap", Shape: model.Chart{Unit: model.UnitBytes, Layers: layers}},
			{ID: "cap0", Shape: model.Band{Lane: &lane,
				Style: &model.LaneStyle{Idle: "idle", States: [4]model.StateStyle{{Name: "running"}}}}},
		},
	})
}

func (s stream) String() string {
	var parts []string
	for i := range s.size() {
		if s.list != nil {
			parts = append(parts, fmt.Sprintf("%d-%d", s.list.At(i).From, s.list.At(i).To))
		} else {
			at, value := s.series.Sample(i)
			parts = append(parts, fmt.Sprintf("%d:%.4g", at, value))
		}
	}
	return strings.Join(parts, " ")
}

func workedOut() map[string]string {
	return map[string]string{
		"heap":                                   "0:6 50:9",
		"heap/a/b":                               "0:1 50:3",
		"cap0":                                   "0-30",
		"cap0/idle":                              "30-100",
		`spans/"put, slow"`:                      "70-90",
		"filter(spans, >15ns, <=30ns)":           "10-40 70-90",
		"filter(spans, ~PUT)":                    "70-90",
		"filter(spans, !=get)":                   "70-90",
		"filter(steps, >1B)":                     "10:NaN 40:4 50:NaN 90:2",
		"when(saw, >=30)":                        "15-23 40-60",
		"when(steps, <3)":                        "10-40 90-100",
		" union( pauses , spans:get ) ":          "10-50 60-80",
		"intersection(pauses, spans)":            "20-30 70-80",
		"complement(pauses)":                     "0-20 30-60 80-100",
		"difference(spans, pauses)":              "10-20 30-50 80-90",
		"difference(heap, steps)":                "0:NaN 10:5 40:2 50:NaN 90:7",
		"difference(saw, heap)":                  "0:-6 20:34 30:4 50:44 50:41 60:61",
		"durations(spans)":                       "40:30 50:15 90:20",
		"sum(steps)":                             "0:0 10:1 40:5 90:7",
		"growth(saw)":                            "0:0 20:40 30:40 60:100",
		"rate(saw)":                              "0:2e+09 20:-3e+09 30:2e+09 60:NaN",
		"rate(sum(durations(pauses)))":           "0:0.3333 30:0.4 80:NaN",
		"shift(pauses, -25ns)":                   "0-5 35-55",
		"shift(heap, 5ns)":                       "5:6 55:9",
		"snip(spans, pauses)":                    "10-30 25-40 50-60",
		"complement(snip(spans, pauses))":        "0-10 40-50 60-70",
		"unsnip(snip(spans, pauses))":            "10-40 35-50 80-90",
		"unsnip(rate(snip(growth(saw),pauses)))": "0:2e+09 30:2e+09 80:NaN",
		"events(begin)":                          "10:1 20:1 80:1",
		"events(end, size)":                      "50:10 60:30 70:10",
	}
}

func TestExpressions(t *testing.T) {
	for text, want := range workedOut() {
		if got, err := evaluate(t.Context(), streamTrace(), text); err != nil || got.String() != want {
			t.Errorf("%s = %v, %v; want %s", text, got, err, want)
		}
	}
}

func TestMistakesAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "expected a track",
		"sum(saw":                           `expected "," or ")" after "sum(saw"`,
		"sum(saw))":                         "expected the end",
		`sum("saw)`:                         "closing quote",
		"total(saw)":                        "use filter, when",
		"sum(sow)":                          "this trace has pauses, saw, steps",
		"heap/young":                        `it has "old", "a/b"`,
		"spans:post":                        `"put, slow"`,
		"sum(pauses)":                       "durations(…)",
		"complement(saw)":                   "when(…)",
		"smooth(saw)":                       "smooth(SAMPLES, WINDOW): wrong number",
		"smooth(saw, 5)":                    "with a unit",
		"smooth(saw, 0s)":                   "longer than zero",
		"filter(pauses, 5ms)":               "not a test",
		"filter(saw, >lots)":                "not a size",
		"difference(saw, rate(saw))":        "different units",
		"union(spans, snip(spans, pauses))": "snipped differently",
		"events(end, weight)":               "which read like",
		strings.Repeat("sum(", 40):          "nested at most",
		strings.Repeat("sum(", 4000):        "bytes long",
	} {
		if _, err := Tracks(t.Context(), streamTrace(), "derive:"+text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30s gives %v, want %q", text, err, want)
		}
	}
}

func TestSetOperatorsAndSmoothingMatchAScan(t *testing.T) {
	for seed := range 100 {
		random := rand.New(rand.NewPCG(uint64(seed), 4))
		a, b, steps := randomList(random, random.IntN(30), 200, 15), randomList(random, 1+random.IntN(30), 200, 15), &model.Series{}
		for at := model.Time(0); at < 200; at += model.Time(random.IntN(20)) {
			steps.Append(at, random.Float64())
		}
		trace := &model.Trace{Duration: 200, Pauses: a, Spans: model.Ready(b),
			Tracks: []model.Track{chart("steps", model.UnitNumber, steps)}}
		inA, inB := inside(a, 200), inside(b, 200)
		for text, rule := range map[string]func(a, b bool) bool{
			"union(pauses, spans)":                            func(a, b bool) bool { return a || b },
			"intersection(pauses, spans)":                     func(a, b bool) bool { return a && b },
			"difference(pauses, spans)":                       func(a, b bool) bool { return a && !b },
			"complement(spans)":                               func(_, b bool) bool { return !b },
			"difference(unsnip(snip(spans, pauses)), pauses)": func(a, b bool) bool { return b && !a },
		} {
			for at, got := range inside(must(Intervals(t.Context(), trace, text)), 200) {
				if got != rule(inA[at], inB[at]) {
					t.Fatalf("seed %d: %s is wrong at %d", seed, text, at)
				}
			}
		}
		smooth := must(evaluate(t.Context(), trace, "smooth(steps, 21ns)")).series
		for at := model.Time(10); at < 190; at++ {
			sum := 0.0
			for t := at - 10; t < at+11; t++ {
				sum += steps.At(t)
			}
			if got := smooth.At(at); !(math.Abs(got-sum/21) < 1e-9) {
				t.Fatalf("seed %d: smoothed to %v at %d, want %v", seed, got, at, sum/21)
			}
		}
	}
}

// A program that allocates 1,000 bytes in each millisecond that it runs, and is stopped half the time.
func TestTheMutatorsOwnAllocationRate(t *testing.T) {
	sizes, pauses := &model.Series{}, listOf("GC")
	for at := model.Time(0); at < 1000*ms; at += 20 * ms {
		for i := range model.Time(10) {
			sizes.Append(at+(i+1)*ms, 1000)
		}
		pauses.Append(model.Interval{Range: span(at+10*ms, at+20*ms)})
	}
	trace := Enrich(&model.Trace{Duration: 1000 * ms, Pauses: pauses, Tracks: []model.Track{chart("allocated", model.UnitBytes, sizes)}})
	for text, want := range map[string]float64{
		"smooth(rate(sum(allocated)), 100ms)":                       5e5,
		"unsnip(smooth(rate(snip(sum(allocated), pauses)), 100ms))": 1e6,
	} {
		shape := must(Tracks(t.Context(), trace, "derive:"+text))[0].Shape.(model.Chart)
		for at := 100 * ms; at < 900*ms; at += 7 * ms {
			if got := shape.Layers[0].Series.At(at); !(math.Abs(got/want-1) < 1e-9) || shape.Unit != model.UnitByteRate {
				t.Fatalf("%s is %v at %v, want %v", text, got, at, want)
			}
		}
	}
}

func TestEverySuggestionBuilds(t *testing.T) {
	trace := streamTrace()
	tracks := slices.Concat(trace.Tracks, must(Tracks(t.Context(), trace, `spans:"put, slow"`)),
		must(Tracks(t.Context(), trace, "utilisation")))
	for range 2 {
		var derived []model.Track
		for _, track := range tracks {
			for _, offer := range Derivations(trace, track) {
				built, err := Tracks(t.Context(), trace, offer.ID)
				if err != nil || built[0].ID != offer.ID || len(SplitIDs("a,"+offer.ID+",b")) != 3 {
					t.Fatalf("%s: %v", offer.ID, err)
				}
				derived = append(derived, built...)
			}
		}
		if tracks = derived; len(derived) < 30 {
			t.Fatalf("only %d suggestions; want at least 30", len(derived))
		}
	}
}

func TestWithPair(t *testing.T) {
	for types, want := range map[[2]string]string{{"begin", "end"}: "10-50 20-60", {"end", "end"}: "50-70"} {
		paired := must(WithPair(t.Context(), streamTrace(), types[0], types[1]))
		paired = must(WithPair(t.Context(), paired, types[0], types[1]))
		if got := must(evaluate(t.Context(), paired, "spans:"+PairName(types[0], types[1]))); got.String() != want {
			t.Errorf("%v pair as %v, want %s", types, got, want)
		}
	}
	paired := must(WithPair(t.Context(), streamTrace(), "begin", "end"))
	if len(paired.Notices) != 1 || !strings.HasPrefix(paired.Notices[0].Message, "2 events") ||
		must(Spans(t.Context(), paired)).Len() != 5 {
		t.Errorf("notices are %v; want one about 2 events, and 5 spans", paired.Notices)
	}
	if _, err := WithPair(t.Context(), streamTrace(), "begin", "stop"); err == nil {
		t.Error("got an unknown type paired, want an error")
	}
}

func FuzzExpression(f *testing.F) {
	for text := range workedOut() {
		f.Add(text)
	}
	f.Add("smooth(shift(utilisation(shift(pauses, 600000h), 600000h), -600000h), 600000h)")
	trace := streamTrace()
	f.Fuzz(func(t *testing.T, text string) {
		SplitIDs(text)
		if tracks, err := Tracks(t.Context(), trace, "derive:"+text); err == nil {
			Derivations(trace, tracks[0])
		}
		if quoted, err := parseExpression(quotedIfNeeded(text)); text != "" && len(text) < 500 && (err != nil || quoted.word != text) {
			t.Errorf("%q reads back as %q, %v", text, quoted.word, err)
		}
	})
}

func TestTheManualListsEveryOperator(t *testing.T) {
	manual := string(must(os.ReadFile("../../docs/streams.md")))
	for _, operator := range Operators() {
		if line := "| `" + operator.Usage() + "` | " + operator.Summary + " |"; !strings.Contains(manual, line) {
			t.Errorf("the manual lacks %s", line)
		}
	}
}
