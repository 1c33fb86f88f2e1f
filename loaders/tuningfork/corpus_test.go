package tuningfork

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/model"
	"fermata/model/analysis"
)

// expectation is what the program that wrote a corpus trace recorded about it.
type expectation struct {
	Frequency  int64            `json:"tick_frequency"`
	Events     int64            `json:"event_count"`
	First      int64            `json:"first_tick"`
	Last       int64            `json:"last_tick"`
	Feedlets   []string         `json:"feedlets"`
	PerFeedlet map[string]int64 `json:"events_per_feedlet"`
	PerType    map[string]int64 `json:"events_per_type"`
	Timers     map[string]struct {
		Count int
		Max   int64 `json:"max_ticks"`
		Min   int64 `json:"min_ticks"`
		Total int64 `json:"total_ticks"`
	}
	Values    map[string]struct{ Count, Min, Max, Sum float64 }
	Strings   map[string]string   `json:"string_table"`
	Unclosed  map[string]int      `json:"unclosed_starts"`
	Mixed     [][]json.RawMessage `json:"first_Mixed_events__tick_feedlet_i0_i1_l0AsText_d0_s0_s1"`
	MMU       map[string]float64  `json:"mmu_of_GC_Quantum_by_window_ticks"`
	PageSize  uint32              `json:"page_size"`
	HeapStart uint32              `json:"heap_start"`
	HeapEnd   uint32              `json:"heap_end"`
}

func (e expectation) time(ticks int64) model.Time { return model.Time(ticks * (1e9 / e.Frequency)) }

func fromCorpus(t *testing.T, name string) (*model.Trace, expectation) {
	t.Helper()
	var want expectation
	if err := json.Unmarshal(corpus.Read(t, corpus.Path(t, "tuningfork/"+name+".expected.json")), &want); err != nil {
		t.Fatal(err)
	}
	return load(t, corpus.Read(t, corpus.Path(t, "tuningfork/"+name+".trace"))), want
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func countsIn(rows map[string][]model.Value, column int) map[string]int64 {
	counts := map[string]int64{}
	for name, row := range rows {
		counts[name] = int64(row[column].Number)
	}
	return counts
}

func TestCorpusMatchesItsWriters(t *testing.T) {
	for _, name := range []string{"metronome", "attributes", "jikes"} {
		t.Run(name, func(t *testing.T) {
			trace, want := fromCorpus(t, name)
			equal(t, "notices", len(trace.Notices), 0)
			equal(t, "events", trace.EventCount, want.Events)
			equal(t, "duration", trace.Duration, want.time(want.Last-want.First))
			equal(t, "feedlets", trace.Events.Streams, want.Feedlets)
			equal(t, "events by feedlet", countsIn(sheet(t, trace, "feedlets"), 2), want.PerFeedlet)
			equal(t, "events by type", countsIn(sheet(t, trace, "event-types"), 1), want.PerType)

			totals := must(analysis.SpanTotals(t.Context(), trace, model.Everything()))
			equal(t, "timers", len(totals), len(want.Timers))
			for name, timer := range want.Timers {
				equal(t, name, totals[name], model.SpanTotal{Count: timer.Count, Total: want.time(timer.Total), Max: want.time(timer.Max)})
				shortest := model.Forever
				for _, span := range must(analysis.SpansNamed(t.Context(), trace, name)).In(model.Everything()) {
					shortest = min(shortest, span.Length())
				}
				equal(t, "shortest "+name, shortest, want.time(timer.Min))
			}
			values := sheet(t, trace, "values")
			equal(t, "values", len(values), len(want.Values))
			for name, value := range want.Values {
				row := values[name]
				equal(t, name, []float64{row[1].Number, row[2].Number, row[4].Number, row[5].Number},
					[]float64{value.Count, value.Min, value.Max, value.Sum})
			}
			figures := must(trace.RuntimeStats(t.Context(), model.Everything())).(summary)
			equal(t, "frequency", figures.TickFrequency, want.Frequency)
			equal(t, "unclosed", fmt.Sprint(figures.Unclosed), fmt.Sprint(want.Unclosed))
		})
	}
}

func TestCorpusAttributesAndStrings(t *testing.T) {
	trace, want := fromCorpus(t, "attributes")
	table := map[string]string{}
	for index, row := range sheet(t, trace, "strings") {
		table[index] = row[1].Text
	}
	equal(t, "string table", table, want.Strings)

	mixed := slices.DeleteFunc(allEvents(t, trace), func(e model.Event) bool { return trace.Events.Types[e.Type] != "Mixed" })
	names := strings.Split(sheet(t, trace, "event-types")["Mixed"][2].Text, ", ")
	for i, raw := range want.Mixed {
		var tick, first, second int64
		var double float64
		var feedlet, long, text, other string
		for column, target := range []any{&tick, &feedlet, &first, &second, &long, &double, &text, &other} {
			if err := json.Unmarshal(raw[column], target); err != nil {
				t.Fatal(err)
			}
		}
		equal(t, "time", mixed[i].Time, want.time(tick-want.First))
		equal(t, "feedlet", trace.Events.Streams[mixed[i].Stream], feedlet)
		equal(t, "attributes", string(trace.Events.Codec.Describe(nil, mixed[i])),
			fmt.Sprintf(`%s = %d, %s = %d, %s = %s, %s = %g, %s = "%s", %s = "%s"`,
				names[0], first, names[1], second, names[2], long, names[3], double, names[4], text, names[5], other))
	}
}

func TestCorpusUtilisationAndPresets(t *testing.T) {
	trace, want := fromCorpus(t, "metronome")
	paused := must(analysis.WithPauses(t.Context(), trace, []string{"GC Quantum"}))
	for ticks, utilisation := range want.MMU {
		window := want.time(must(strconv.ParseInt(ticks, 10, 64)))
		least := must(analysis.MMU(t.Context(), paused, model.Everything(), []model.Time{window}))[0].Utilisation
		if math.Abs(least-utilisation) > 1e-9 {
			t.Errorf("least utilisation over %v: got %v, want %v", window, least, utilisation)
		}
	}
	equal(t, "presets", fmt.Sprint(trace.Presets),
		"[{oscilloscope Beats [GC Quantum Audio Task]} {histogram Pauses [GC Quantum]} {pie Phases [Phase Roots Phase Mark Phase Sweep]}]")
	series := must(analysis.Tracks(t.Context(), trace, "figure1"))
	equal(t, "time series", []string{series[0].Group, series[0].Title, series[1].Title}, []string{"Heap", "Heap Used MB", "GC Cycle"})
	equal(t, "cycles", must(analysis.Tracks(t.Context(), trace, series[1].ID))[0].Shape.(model.Bars).Rows[0].Len(), 10)
	equal(t, "markers", trace.Markers.Times.Len(), 1)
}

func TestCorpusJikesAddressesAreUnsigned(t *testing.T) {
	trace, want := fromCorpus(t, "jikes")
	layout := fmt.Sprintf("%#x to %#x, in pages of %d bytes", want.HeapStart, want.HeapEnd, want.PageSize)
	equal(t, "heap", sheet(t, trace, "properties")["Heap"][1].Text, layout)
	addresses := seriesOf(t, trace, "values:Page Action.Start Address")
	if e := addresses.Extremes(0, addresses.Len()); e.Min < float64(want.HeapStart) || e.Max > float64(want.HeapEnd) {
		t.Errorf("addresses run from %v to %v, outside the heap", e.Min, e.Max)
	}
}
