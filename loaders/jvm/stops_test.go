package jvm

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"fermata/internal/testkit/corpus"
	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
	"fermata/model"
	"fermata/model/analysis"
)

func knownFault(t *testing.T, name string) string {
	t.Helper()
	decoder, err := zstd.NewReader(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer decoder.Close()
	log, err := decoder.DecodeAll(corpus.Read(t, corpus.Fault(t, "jvm/"+name+".log.zst")), nil)
	if err != nil {
		t.Fatal(err)
	}
	return string(log)
}

func wantNear[T model.Time | float64](t *testing.T, what string, got, want, tolerance T) {
	t.Helper()
	if math.Abs(float64(got-want)) > float64(tolerance) {
		t.Errorf("%s: got %v, want %v ± %v", what, got, want, tolerance)
	}
}

func longestStop(t *testing.T, trace *model.Trace) (stop model.Interval, description string) {
	t.Helper()
	list := &trace.Stops.List
	stop = list.At(list.Longest(0, list.Len()))
	sections, err := analysis.DescribeStop(t.Context(), trace, stop)
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range sections {
		for _, fact := range section.Facts {
			description += fmt.Sprintf("%s: %s\n", fact.Name, fact.Value)
		}
	}
	return stop, description
}

// eachRealLog runs a test on every recording, and on the corpus if that is there.
func eachRealLog(t *testing.T, test func(t *testing.T, log string)) {
	for _, name := range []string{
		"8-g1", "8-cms", "11-g1", "17-g1", "25-g1", "25-serial", "21-zgc", "25-zgc", "25-shenandoah", "loop", "dump",
		"stall", "alloc-17-zgc", "alloc-25-zgc", "alloc-25-shenandoah",
	} {
		t.Run(name, func(t *testing.T) { test(t, recording(t, name)) })
	}
	t.Run("corpus", func(t *testing.T) {
		table := strings.TrimSpace(string(corpus.Read(t, corpus.Path(t, "jvm/expected.tsv"))))
		for _, row := range strings.Split(table, "\n")[1:] {
			name, _, _ := strings.Cut(row, "\t")
			t.Run(name, func(t *testing.T) { test(t, string(readFile(t, corpus.Path(t, "jvm/"+name)))) })
		}
	})
}

func TestStopsHoldEveryPauseAndSafepoint(t *testing.T) {
	stopped := regexp.MustCompile(`were stopped: ([\d.,]+) seconds`)
	total := regexp.MustCompile(`Total: (\d+) ns`)
	eachRealLog(t, func(t *testing.T, log string) {
		trace := load(t, log)
		if trace.Pauses == nil {
			return
		}
		var logged model.Time
		for pattern, unit := range map[*regexp.Regexp]float64{stopped: 1e9, total: 1} {
			for _, match := range pattern.FindAllStringSubmatch(log, -1) {
				length, _ := strconv.ParseFloat(strings.Replace(match[1], ",", ".", 1), 64)
				logged += model.Time(math.Round(length * unit))
			}
		}
		parts := trace.Stops.Parts(model.Everything())
		list := &trace.Stops.List
		wantNear(t, "GC in stops", parts.GC, totalsOf(trace).total, 0)
		for i := range list.Len() {
			if list.At(i).Ref == 0 {
				logged += trace.Stops.PartsAt(i).GC // a pause with no safepoint line
			}
		}
		if parts.Allocation == 0 {
			wantNear(t, "all stops", parts.Total(), logged, hotspot.Rounding)
		}
		for _, pause := range trace.Pauses.In(model.Everything()) {
			around := model.Range{From: pause.From - 3*hotspot.Rounding, To: pause.To + 3*hotspot.Rounding}
			if covered := list.Covered(around); covered < pause.Length() && !trace.Untimed {
				t.Fatalf("got %s of stops around the pause at %s, want %s", covered, pause.From, pause.Length())
			}
		}
	})
}

func TestThreadDumpIsAStop(t *testing.T) {
	log := recording(t, "dump")
	logged, _ := strconv.Atoi(regexp.MustCompile(`"ThreadDump".*Total: (\d+) ns`).FindStringSubmatch(log)[1])
	list := &load(t, log).Stops.List
	for i := range list.Len() {
		if *list.KindAt(i) == (model.Kind{Name: "Safepoint", Cause: "ThreadDump", Tone: model.ToneSafepoint, NoPause: true}) {
			wantNear(t, "the dump", list.LengthAt(i), model.Time(logged), 0)
			return
		}
	}
	t.Errorf("got kinds %v, want a ThreadDump", list.Kinds)
}

func TestSlowThreadIsNamed(t *testing.T) {
	trace, err := Format().Bytes(t.Context(),
		[]byte(`[9.000s][warning][safepoint] # SafepointSynchronize::begin: Threads which did not reach the safepoint:
[9.000s][warning][safepoint] # "summing thread" #1 prio=5 os_prio=0 cpu=4.43ms tid=0x00007f nid=0x2a runnable  [0x0]
[9.700s][info][safepoint] Safepoint "G1CollectForAllocation", Time since last: 5 ns, Reaching safepoint: 7600000000 ns, At safepoint: 100000000 ns, Total: 7700000000 ns
`))
	if err != nil {
		t.Fatal(err)
	}
	want := model.StopParts{Sync: 7600 * model.Millisecond, GC: 100 * model.Millisecond}
	if got := trace.Stops.PartsAt(0); got != want || trace.Pauses != nil {
		t.Errorf("got %+v and pauses %v, want %+v and none", got, trace.Pauses, want)
	}
	if _, got := longestStop(t, trace); !strings.Contains(got, "Last to stop: summing thread") {
		t.Errorf("got %q, want the thread", got)
	}
}

func TestOverlappingStallsCountOnce(t *testing.T) {
	trace := load(t, `[0.005s][info][gc] Using The Z Garbage Collector
[1.000s][info][gc] Allocation Stall (short) 100.000ms
[1.000s][info][gc] Allocation Stall (pool (1)) 300.000ms
[1.000s][info][gc] Allocation Stall (pool (1)) 300.000ms
[1.001s][info][gc] GC(0) Garbage Collection (Allocation Stall) 64M(100%)->12M(19%)
[2.000s][info][gc] Allocation Stall (main) 0.400ms
[2.000s][info][gc] Allocation Stall (main) 0.500ms
[3.000s][info][gc] GC(1) Relocation Stall (ZWorker#0) 9.000ms
`)
	wantNear(t, "lost", trace.Stops.Lost(model.Everything()), 300900*model.Microsecond, 0)
	if _, got := longestStop(t, trace); !strings.Contains(got, "pool (1): 300 ms\nshort: 100 ms") {
		t.Errorf("got %q, want both threads", got)
	}
	if f := figuresOf(t, trace); !f.AllocatedIsBound {
		t.Errorf("got an exact allocation of %d, want a lower bound", *f.Allocated)
	}
}

func TestStallsOfADatabase(t *testing.T) {
	trace := load(t, knownFault(t, "h2-zgc"))
	f := figuresOf(t, trace)
	wantNear(t, "stalls", float64(f.Stalls.Count), 245, 0)
	wantNear(t, "stalled", f.Stalls.Total, 22800*model.Millisecond, 50*model.Millisecond)
	stop, _ := longestStop(t, trace)
	wantNear(t, "the longest stop", stop.Length(), 1702900*model.Microsecond, hotspot.Rounding)
	wantNear(t, "MiB a second", float64(*f.Allocated>>20)/trace.Duration.Seconds(), 124, 10)
}

func TestPacingOfADatabase(t *testing.T) {
	paced := load(t, knownFault(t, "h2-shenandoah")).Stops.Pacing(model.Everything())
	wantNear(t, "paced", paced, 43400*model.Millisecond, 50*model.Millisecond)
}

func TestAllocationMatchesTheJVMsCount(t *testing.T) {
	// Generational ZGC counts whole pages, and begins new ones with each cycle.
	for name, tolerance := range map[string]float64{"17-zgc": 0.04, "25-zgc": 0.1, "25-shenandoah": 0.04} {
		log := recording(t, "alloc-"+name)
		want, _ := strconv.ParseFloat(regexp.MustCompile(`Allocated bytes: (\d+)`).FindStringSubmatch(log)[1], 64)
		wantNear(t, name, float64(*figuresOf(t, load(t, log)).Allocated), want, tolerance*want)
	}
}

func TestNoMoreIsFreedThanThereWas(t *testing.T) {
	eachRealLog(t, func(t *testing.T, log string) {
		d := newDecoder(strings.NewReader(log), scan.PieceSize)
		if err := d.Advance(t.Context(), int64(len(log)), true); err != nil {
			t.Fatal(err)
		}
		v := d.builder.View(true)
		for i := range v.Runs {
			m, there := v.NewMemory(v.RunRange(i)), hotspot.Unknown()
			for c := range v.In(v.RunRange(i)) {
				m.Add(c)
				if !hotspot.Known(there) {
					there = c.Heap.Before
				}
			}
			if most := m.Allocated.Sum + float64(there); m.Freed.Sum > most*1.0001 {
				t.Errorf("run %d: got %.0f bytes freed, want at most %.0f", i, m.Freed.Sum, most)
			}
		}
	})
}

func TestGenerationsAreNotCauses(t *testing.T) {
	trace := load(t, knownFault(t, "generational-shenandoah"))
	for _, kind := range trace.Pauses.Kinds {
		if slices.Contains([]string{"Young", "Old", "Global"}, kind.Cause) {
			t.Errorf("got the cause %q for %s, want none such", kind.Cause, kind.Name)
		}
	}
	var got []string
	for _, kind := range shapeOf[model.Bars](t, trace, "concurrent").Rows[0].Kinds {
		got = append(got, kind.Name)
	}
	slices.Sort(got)
	if want := []string{"Global Cycle", "Old Cycle", "Young Cycle"}; !slices.Equal(got, want) {
		t.Errorf("got cycles %q, want %q", got, want)
	}
}

func TestConcurrentCollectorsChartTheirGenerations(t *testing.T) {
	for _, name := range []string{"alloc-25-zgc", "alloc-25-shenandoah"} {
		var got []string
		for _, layer := range shapeOf[model.Chart](t, load(t, recording(t, name)), "heap").Layers {
			got = append(got, layer.Name)
		}
		if want := []string{"old", "young", "after GC", "live", "capacity"}; !slices.Equal(got, want) {
			t.Errorf("%s: got layers %q, want %q", name, got, want)
		}
	}
}

func TestConcurrentShareCountsOverlapsOnce(t *testing.T) {
	trace := load(t, `[0.005s][info][gc] Using The Z Garbage Collector
[3.000s][info][gc] GC(1) Minor Collection (Allocation Rate) 20M(20%)->10M(10%) 1.000s
[4.000s][info][gc] GC(0) Major Collection (Warmup) 20M(20%)->10M(10%) 3.000s
[10.000s][info][gc] GC(2) Minor Collection (Allocation Rate) 20M(20%)->10M(10%) 1.000s
`)
	wantNear(t, "share", *figuresOf(t, trace).ConcurrentShare, 0.4, 1e-9)
}

func TestCapacityOfZGCIsItsTablesRow(t *testing.T) {
	trace := load(t, corpus.Read(t, corpus.Fault(t, "reported/zgc11-near-the-heap.log")))
	layers := shapeOf[model.Chart](t, trace, "heap").Layers
	wantNear(t, "capacity", layers[len(layers)-1].Series.At(trace.Duration/2), 64<<20, 0)
	if finding, found := findingsOf(t, trace)["heap-growth"]; found {
		t.Errorf("got %q, want no heap-growth", finding.Headline)
	}
}

func TestPhasesOfJDK26(t *testing.T) {
	// In this recording both phases round to nothing, so they are given a length.
	phases := regexp.MustCompile(`(Merge Refinement Table: |Clear Pending Cards .*Avg: )0.00`)
	log := phases.ReplaceAllString(knownFault(t, "jdk26-phases"), "${1}0.01")
	parts := figuresOf(t, load(t, log)).Evacuation.Parts
	for _, name := range []string{"Clear CT", "Update RS"} {
		wantNear(t, name, parts[name].Mean, 10*model.Microsecond, 0)
	}
}
