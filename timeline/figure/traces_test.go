package figure

import (
	"fmt"
	"math"
	"math/rand/v2"

	"fermata/model"
	"fermata/model/analysis"
)

// collectorTrace has pauses of several kinds at irregular times, and one outlier of 300 ms in the middle.
func collectorTrace(n int, typical model.Time) *model.Trace {
	random := rand.New(rand.NewPCG(uint64(n), 2))
	pauses := &model.Intervals{Kinds: []model.Kind{
		{Name: "Young", Cause: "G1 Evacuation Pause", Tone: model.ToneYoung},
		{Name: "Mixed", Cause: "G1 Evacuation Pause", Tone: model.ToneMixed},
		{Name: "Remark", Tone: model.ToneRemark},
		{Name: "Full", Cause: "System.gc()", Tone: model.ToneFull, Full: true},
	}}
	var at model.Time
	for i := range n {
		kind := []model.KindID{0, 0, 0, 0, 0, 0, 1, 1, 2}[random.IntN(9)]
		length := model.Time(float64(typical) * []float64{1, 2.5, 0.3}[kind] * math.Exp(0.3*random.NormFloat64()))
		if i == n/2 {
			kind, length = 3, 300*model.Millisecond
		}
		at += model.Time(8 * float64(typical) * random.ExpFloat64())
		pauses.Append(model.Interval{Range: model.Range{From: at, To: at + length}, Kind: kind})
		at += length
	}
	return analysis.Enrich(&model.Trace{Name: "gc.log", Duration: at + typical, Pauses: pauses})
}

// beatTrace has a task every 2 ms, which is late once, and a few long phases.
func beatTrace(n int) *model.Trace {
	random := rand.New(rand.NewPCG(1, 2))
	kinds := []model.Kind{{Name: "task", Tone: model.Category(0)}, {Name: "phase", Tone: model.Category(1)}}
	var spans []model.Interval
	for i := range n {
		from := model.Time(i)*2*model.Millisecond + 700*model.Microsecond + model.Time(random.IntN(20_000))
		if i == n/2 {
			from += model.Millisecond
		}
		spans = append(spans, model.Interval{Range: model.Range{From: from, To: from + 65*model.Microsecond}})
		if i%(n/4) == 10 {
			spans = append(spans, model.Interval{Range: model.Range{From: from, To: from + 90*model.Millisecond}, Kind: 1})
		}
	}
	markers := &model.Markers{Name: func(int) string { return "warmed up" }}
	markers.Times.Append(model.Time(n) * 700 * model.Microsecond)
	return analysis.Enrich(&model.Trace{
		Name: "beat.trace", Duration: model.Time(n) * 2 * model.Millisecond, Spans: model.Ready(model.NewIntervals(kinds, spans)),
		Markers: markers,
	})
}

// manyNamesTrace has spans of n long names, each rarer than the one before.
func manyNamesTrace(n int) *model.Trace {
	spans := &model.Intervals{}
	for i := range n {
		kind := spans.Intern(model.Kind{Name: fmt.Sprintf("handler <%d> of a service with a long name", i), Tone: model.ToneSpan})
		from := model.Time(i) * model.Second
		spans.Append(model.Interval{Range: model.Range{From: from, To: from + model.Second/model.Time(i+1)}, Kind: kind})
	}
	return analysis.Enrich(&model.Trace{Name: "names", Duration: model.Time(n) * model.Second, Spans: model.Ready(spans)})
}

// profileTrace has 100 samples a millisecond apart: 60 in main;parse;lex, 10 in main;parse, then 30 in main;eval;lex.
func profileTrace() *model.Trace {
	var table model.StackBuilder
	main := table.Frame(model.Frame{Name: "main", Module: "Main"})
	parse := table.Frame(model.Frame{Name: "parse", Module: "Parser"})
	lex := table.Frame(model.Frame{Name: "lex", Module: "Lexer"})
	eval := table.Frame(model.Frame{Name: "eval", Module: "Main"})
	stacks := []model.StackID{table.Stack(main, parse, lex), table.Stack(main, parse), table.Stack(main, eval, lex)}
	samples := &model.StackSamples{Stacks: table.Snapshot(), Period: int64(model.Millisecond)}
	for i, count := range []int{60, 10, 30} {
		for range count {
			at := model.Time(samples.Len()) * model.Millisecond
			samples.Append(model.Sample{Time: at, Weight: samples.Period, Stack: stacks[i]})
		}
	}
	profiles := []model.Profile{{ID: model.CPUProfile, Measure: "time", Unit: model.UnitDuration, Samples: model.Ready(samples)}}
	return analysis.Enrich(&model.Trace{Name: "profile", Duration: 100 * model.Millisecond, Profiles: profiles})
}
