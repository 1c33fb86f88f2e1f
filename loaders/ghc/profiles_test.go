package ghc

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"fermata/loaders/eventlog"
	"fermata/model"
	"fermata/model/bands"
)

func firstRow(table *model.Table) string {
	row, _, _ := strings.Cut(tableText(table), "\n")
	return row
}

func TestProfilesOfARealRun(t *testing.T) {
	trace := load(t, recording(t, "profiled"))
	profile, err := trace.Profiles[0].Samples.Get(t.Context())
	check(t, err)
	equal(t, "interval", model.Time(profile.Period), ms)
	counts := map[string]int{}
	for _, sample := range profile.Between(0, profile.Len()) {
		var path []string
		for _, frame := range profile.Stacks.At(sample.Stack) {
			path = append(path, profile.Stacks.Frames.At(int(frame)).Name)
		}
		counts[strings.Join(path, ">")]++
	}
	if counts["MAIN>main>collatz"] < profile.Len()/5 {
		t.Errorf("collatz has few of the samples: %v; want a fifth", counts)
	}
	mentions(t, firstRow(table(t, trace, "heap-profile", model.Everything())), "Band=table/main.kept/main;", "Source=Profiled.hs:6:")
	equal(t, "breakdown", track(t, trace, "heap-profile").Note, "by cost centre")
}

func TestHeapProfileNamesInfoTablesAndStacksItsBands(t *testing.T) {
	b := newLog(nil).on(global)
	for census := range model.Time(2) {
		b.add(100+100*census, eventlog.HeapProfSampleBegin, uint64(0))
		for band := range uint64(bands.Charted + 2) {
			b.add(100+100*census, eventlog.HeapProfSampleString, uint8(0), (band+1)*uint64(census+1), fmt.Sprintf("0x%x\x00", band))
		}
	}
	trace := load(t, b.add(300, eventlog.IPE, uint64(bands.Charted+1), "sat_info\x0015\x00Int\x00go\x00Main\x00Main.hs:3\x00").bytes())
	mentions(t, firstRow(table(t, trace, "heap-profile", model.Everything())), "Band=Main.go :: Int;",
		"Mean=18 B; Peak=24 B; Last=24 B; Growth=12 B; Source=sat_info at Main.hs:3")
	layers := track(t, trace, "heap-profile").Shape.(model.Chart).Layers
	equal(t, "top of the stack", fmt.Sprintln(layers[bands.Charted].Name, layers[bands.Charted].Series.At(200)), "other bands 156\n")
}

func TestProfilesOfTheCorpus(t *testing.T) {
	for _, c := range []struct{ name, sheet, want string }{
		{"sleep.h", "heap-profile", "Band=GHC.IO.Handle.FD.CAF;"},
		{"sleep.hm", "heap-profile", "Band=GHC.IO.Handle.FD;"},
		{"sleep.hy", "heap-profile", "Band=ARR_WORDS;"},
		{"biographical-samples", "heap-profile", "Band=INHERENT_USE;"},
		{"ticky-json", "ticky", ":Main.main"},
		{"nonmoving-gc-census-T23340", "census", "Block size=16 B;"},
	} {
		mentions(t, tableText(table(t, load(t, fromCorpus(t, "ghc-events/"+c.name)), c.sheet, model.Everything())), c.want)
	}
	phases := track(t, load(t, fromCorpus(t, "ghc-events/nonmoving-gc")), "nonmoving").Shape.(model.Bars).Rows
	const mark, sync = 0, 1
	equal(t, "synchronisation", phases[sync].At(0).Range, model.Range{From: 30210049, To: 35203888})
	equal(t, "rounds of marking", phases[mark].Len(), 4)
}

func TestNonmovingCollectorOfARealRun(t *testing.T) {
	trace := load(t, recording(t, "nonmoving"))
	mentions(t, sectionText(summary(t, trace, model.Everything()).Sections()), "Concurrent mark=",
		"Post-mark synchronisation=", "Concurrent sweep=")
	mentions(t, tableText(table(t, trace, "census", model.Everything())), "Block size=64 B;")
}

func TestCountersSumTheSamplesOfARange(t *testing.T) {
	trace := load(t, newLog(nil).on(global).
		add(10, eventlog.TickyCounterSample, [4]uint64{5, 1, 8, 0}).add(20, eventlog.TickyCounterSample, [4]uint64{5, 2, 16, 4}).
		add(30, eventlog.TickyCounterDef, uint64(5), uint16(1), "I\x00go\x00").
		add(31, eventlog.PerfName, 1, "cycles").add(32, eventlog.PerfCounter, 1, uint64(9), uint64(99)).add(33,
		eventlog.PerfCounter, 1, uint64(9), uint64(9)).bytes())
	equal(t, "ticky", firstRow(table(t, trace, "ticky", model.Everything())), "Name=go; Entries=3; Alloc=24; Alloc'd=4; Arguments=I; ")
	mentions(t, firstRow(table(t, trace, "ticky", model.Range{To: 15})), "Name=go; Entries=1;")
	equal(t, "perf", firstRow(table(t, trace, "perf", model.Everything())), "Name=cycles; Samples=2; Count=110; ")
}

func TestMemoryReturn(t *testing.T) {
	trace := load(t, newLog(nil).on(0).add(10, eventlog.GCStart).add(15, eventlog.MemReturn, 0, 9, 6, 3).stats(22, 1,
		1).add(20, eventlog.GCEnd).
		add(23, eventlog.BlocksSize, 0, uint64(4096)).bytes())
	equal(t, "returned", *summary(t, trace, model.Everything()).Returned, 3<<20)
	layers := track(t, trace, "memory").Shape.(model.Chart).Layers
	needed := layers[slices.IndexFunc(layers, func(l model.Layer) bool { return l.Name == "needed" })]
	equal(t, "needed", needed.Series.At(30), 6<<20)
}

func TestSparkSizesLeaveOutCollections(t *testing.T) {
	trace := load(t, newLog(nil).on(0).add(0, eventlog.RunThread, 4).add(10, eventlog.SparkSteal, uint16(1)).add(50, eventlog.SparkRun).
		stop(250, 4, eventlog.HeapOverflow).run(9000, 9300, 4, eventlog.ThreadFinished).bytes())
	equal(t, "sizes", tableText(table(t, trace, "spark-sizes", model.Everything())),
		`Size=0 s to 100 ns; Sparks=1; Time=40 ns; Share of time=7.4%; 
Size=100 ns to 1 µs; Sparks=1; Time=500 ns; Share of time=92.6%; 
`)
	real := load(t, recording(t, "spark-sizes"))
	runs := track(t, real, "spark-runs").Shape.(model.Bars).Rows
	var count int
	for _, row := range runs {
		count += row.Len()
	}
	equal(t, "one run for each converted spark", uint64(count), summary(t, real, model.Everything()).Sparks.Converted)
}

func TestSparkRatesAddUpToTheCounters(t *testing.T) {
	trace := load(t, recording(t, "tiny-sparks"))
	layers := track(t, trace, "spark-creation").Shape.(model.Chart).Layers
	top, area := layers[len(layers)-1].Series, 0.0
	for i := range top.Len() - 1 {
		from, rate := top.Sample(i)
		to, _ := top.Sample(i + 1)
		area += rate * (to - from).Seconds()
	}
	near(t, "sparks", area, float64(summary(t, trace, model.Everything()).Sparks.Total()), 1)
}
