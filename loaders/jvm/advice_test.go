package jvm

import (
	"context"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"fermata/internal/testkit/corpus"
	"fermata/model"
	"fermata/model/analysis"
)

// flagOwners lists the collectors that know a flag. The others are for all.
var flagOwners = map[string]string{
	"G1": "G1", "InitiatingHeapOccupancyPercent": "G1", "MaxGCPauseMillis": "G1", "CMS": "CMS",
	"Shenandoah":            "Shenandoah",
	"UseAdaptiveSizePolicy": "Parallel", "InvokesConcurrent": "G1 CMS Shenandoah",
}

var sizeFlag = regexp.MustCompile(`^(-Xm[xsn]|-XX:\w+=)(\d+)([mg]?)$`)

// contradictions holds the verdicts' flags against the figures of the log, and against each other.
func contradictions(t *testing.T, trace *model.Trace) (found []string) {
	collector := string(figuresOf(t, trace).Collector)
	memory := trace.Memory(model.Everything())
	values := map[string]float64{}
	object := func(applies bool, flag, why string) {
		if applies {
			found = append(found, flag+" "+why)
		}
	}
	isLeak, isLate := false, false
	for _, verdict := range verdictsOf(t, trace, model.Everything()) {
		isLeak = isLeak || verdict.ID == "heap-growth" && verdict.Severity != model.Info
		isLate = isLate || verdict.ID == "late-marking" && len(verdict.Symptoms) > 0
		if expected := verdict.Expected; expected != nil {
			object(expected.GCShare > expected.GCShareNow || expected.Collections < 0, verdict.ID, "forecasts harm")
		}
		object(verdict.Culprit == "-Xmx" && len(verdict.Flags) > 0 && !strings.HasPrefix(verdict.Flags[0], "-Xmx"),
			verdict.ID, "blames -Xmx and leaves it")
		object(regexp.MustCompile(`NaN|Inf\b|%!`).MatchString(verdict.Headline+adviceOf(verdict.Finding)),
			verdict.ID, "is garbled")
		for _, flag := range verdict.Flags {
			object(slices.Contains(trace.Flags, flag), flag, "is on")
			for part, owners := range flagOwners {
				object(strings.Contains(flag, part) && !slices.Contains(strings.Fields(owners), collector), flag,
					"is not for "+collector)
			}
			if parts := sizeFlag.FindStringSubmatch(flag); parts != nil {
				value, _ := strconv.ParseFloat(parts[2], 64)
				value *= map[string]float64{"": 1, "m": 1 << 20, "g": 1 << 30}[parts[3]]
				object(values[parts[1]] != 0 && values[parts[1]] != value, flag, "is at odds with another verdict")
				values[parts[1]] = value
			}
		}
	}
	limit := memory.Limit.Number
	if larger := values["-Xmx"]; larger > 0 {
		object(isLeak, "-Xmx", "is no cure for a leak")
		object(larger <= limit || larger < memory.Live.Number*1.5, "-Xmx", "is too small")
		object(memory.Peak.Number < limit/2, "-Xmx", "is for a heap that has room")
		limit = larger
	}
	for _, flag := range trace.Flags {
		parts := sizeFlag.FindStringSubmatch(flag)
		if parts != nil && strings.Contains(flag, "Occupancy") && isLate {
			given, _ := strconv.ParseFloat(parts[2], 64)
			object(values[parts[1]] > given, parts[1], "is raised, although marking starts too late")
		}
	}
	object(limit > 0 && values["-Xms"] > limit, "-Xms", "is above the limit")
	object(limit > 0 && values["-Xmn"] > 0.7*limit, "-Xmn", "leaves no old generation")
	return found
}

func checkAdvice(t *testing.T, paths []string) {
	if len(paths) == 0 {
		t.Fatal("got no logs, want some")
	}
	for _, path := range paths {
		trace, err := Format().Bytes(t.Context(), readFile(t, path))
		if err != nil {
			t.Fatal(err)
		}
		if found := contradictions(t, trace); len(found) > 0 {
			t.Errorf("%s: got %q, want no contradiction", filepath.Base(path), found)
		}
	}
}

func TestAdviceAgreesWithTheRecordings(t *testing.T) {
	for _, pattern := range []string{"jvm/*.log.gz", "jvm/reported/*.log.gz", "jvm/trial/*.log.gz", "jvm/forecast/*"} {
		paths, _ := filepath.Glob(corpus.Testdata(pattern)) // the patterns are well formed
		checkAdvice(t, paths)
	}
}

func TestAdviceAgreesWithTheCorpus(t *testing.T) {
	var paths []string
	for _, row := range strings.Split(strings.TrimSpace(string(corpus.Read(t, corpus.Path(t, "jvm/expected.tsv")))),
		"\n")[1:] {
		name, _, _ := strings.Cut(row, "\t")
		paths = append(paths, corpus.Path(t, "jvm/"+name))
	}
	checkAdvice(t, paths)
}

func TestAContradictionIsNoticed(t *testing.T) {
	trace := load(t, recording(t, "calm-parallel"))
	wrong := model.Finding{ID: "full-gc", Flags: []string{"-Xmx1m", "-XX:G1HeapRegionSize=2m"}}
	trace.Rules = []model.Rule{{Check: func(context.Context, model.Range, model.Thresholds) ([]model.Finding, error) {
		return []model.Finding{wrong}, nil
	}}}
	got := contradictions(t, trace)
	for _, want := range []string{"-Xmx is too small", "-XX:G1HeapRegionSize=2m is not for Parallel"} {
		if !slices.Contains(got, want) {
			t.Errorf("got %q, want %q among them", got, want)
		}
	}
}

// Each program was run again with these flags, and the JVM logged so many pauses.
func TestForecastsAreWithinThirtyPercent(t *testing.T) {
	for _, cured := range []struct {
		name, flags string
		pauses      int
	}{
		{"metaspace-g1", "-XX:MetaspaceSize=256m", 7},
		{"timer-g1", "-XX:+ExplicitGCInvokesConcurrent", 40},
		{"timer-g1-plain", "-XX:+ExplicitGCInvokesConcurrent", 14},
		{"timer-serial-plain", "-XX:+DisableExplicitGC", 3},
		{"late-free-eden", "-XX:InitiatingHeapOccupancyPercent=55 -XX:-G1UseAdaptiveIHOP", 73},
		{"late-fixed-eden", "-XX:InitiatingHeapOccupancyPercent=35 -XX:-G1UseAdaptiveIHOP", 98},
		{"small-heap-parallel", "-Xmx448m -Xms448m -Xmn224m -XX:-UseAdaptiveSizePolicy", 2},
		{"small-eden-g1-plain", "-Xmn640m", 2},
	} {
		lead := verdictsOf(t, load(t, recording(t, "forecast/"+cured.name)), model.Everything())[0]
		if strings.Join(lead.Flags, " ") != cured.flags || lead.Expected == nil ||
			math.Abs(float64(lead.Expected.Collections-cured.pauses)) > 0.3*float64(cured.pauses) {
			t.Errorf("%s: got %q, want %s for about %d collections", cured.name, lead.Cure(), cured.flags, cured.pauses)
		}
	}
}

func TestTheTrueCauseLeads(t *testing.T) {
	for _, want := range []struct{ name, id, advice string }{
		{"reported/heap-still-growing-from-xms", "gc-overhead", "Try -Xms"},
		{"reported/metaspace-called-promotion-failure", "metaspace", "-XX:MaxMetaspaceSize=512m"},
		{"reported/overhead-from-system-gc", "explicit-gc", "System.gc()"},
		{"reported/permgen-full-gc-blamed-on-heap", "metaspace", "-XX:PermSize="},
		{"reported/shenandoah-told-to-use-concurrent-collector", "allocation-stall", "Try -Xmx"},
		{"trial/fragmentation-holes", "fragmentation", "the largest free chunk, of 2.89 MiB"},
		{"trial/growth-broken-keys", "heap-growth", "a leak"},
		{"trial/growth-idle-serial", "heap-growth", "a leak"},
		{"trial/growth-listeners", "heap-growth", "a leak"},
		{"trial/metaspace-cycles-plain", "metaspace", "Try -XX:MetaspaceSize="},
		{"trial/operation-thread-dump", "vm-operation", "ThreadDump"},
		{"trial/overhead-start-serial", "gc-overhead", "Try -Xms"},
		{"trial/small-heap-parallel", "full-gc", "Try -Xmx384m -Xms384m -Xmn192m"},
	} {
		verdicts := verdictsOf(t, load(t, recording(t, want.name)), model.Everything())
		if len(verdicts) != 1 || verdicts[0].ID != want.id || !strings.Contains(adviceOf(verdicts[0].Finding),
			want.advice) {
			t.Errorf("%s: got %+v, want only %s, with %q", want.name, verdicts, want.id, want.advice)
		}
	}
}

// The logs are of the H2 database loading, indexing and updating a table in a heap of 128 MiB, or of 64 MiB.
func TestAJobThatGrowsInPhasesIsToldToEnlargeItsHeap(t *testing.T) {
	for _, name := range []string{"trial/h2-load-cms", "trial/h2-load-zgc", "trial/h2-tight-cms"} {
		trace := load(t, recording(t, name))
		lead := verdictsOf(t, trace, model.Everything())[0]
		if !strings.HasPrefix(lead.Cure(), "Try -Xmx") {
			t.Errorf("%s: got %s with %q, want a larger heap", name, lead.ID, lead.Cure())
		}
		if got := findingsOf(t, trace)["heap-growth"].Severity; got != model.Info {
			t.Errorf("%s: got heap-growth as %q, want info", name, got)
		}
	}
}

func TestSteepGrowthInAShortLogIsNoAllClear(t *testing.T) {
	log, _, _ := strings.Cut(recording(t, "trial/growth-broken-keys"), "[2.736s]")
	got := verdictsOf(t, load(t, log), model.Everything())
	if len(got) != 1 || got[0].ID != "heap-growth" || got[0].Severity != model.Info {
		t.Errorf("got %+v, want only heap-growth, as info", got)
	}
}

func TestAShortLogThatIsHalfPausesIsNoAllClear(t *testing.T) {
	got := verdictsOf(t, load(t, recording(t, "trial/overhead-brief")), model.Everything())
	if len(got) != 1 || got[0].ID != "gc-overhead" || got[0].Severity != model.Info {
		t.Errorf("got %+v, want only gc-overhead, as info", got)
	}
}

func TestBriefPacingInARoomyHeapAsksForNoMoreMemory(t *testing.T) {
	got := findingsOf(t, load(t, recording(t, "trial/pacing-brief")))["allocation-stall"]
	if got.ID == "" || got.Severity != model.Info || got.Flags != nil {
		t.Errorf("got %+v, want allocation-stall as info, with no flags", got)
	}
}

// Flood ran in both heaps. With the pacer off, it was no longer held back in the larger, and degenerated in the smaller.
func TestThePacerIsBlamedOnlyIfTheHeapHadRoom(t *testing.T) {
	roomy := findingsOf(t, load(t, recording(t, "trial/pacing-roomy")))["allocation-stall"]
	want := []string{"-XX:+UnlockExperimentalVMOptions", "-XX:-ShenandoahPacing"}
	if roomy.Culprit != "Shenandoah's pacer" || !slices.Equal(roomy.Flags, want) {
		t.Errorf("with room to spare: got %+v, want the pacer and %v", roomy, want)
	}
	tight := findingsOf(t, load(t, recording(t, "trial/pacing-tight")))["allocation-stall"]
	if tight.Culprit != "-Xmx" || strings.Contains(tight.Detail, "used up") {
		t.Errorf("in a tight heap: got %+v, want -Xmx, and no claim that memory ran out", tight)
	}
}

// Flood ran with a fixed threshold of 40%. Every second cycle began late only because the one before had just ended.
func TestCyclesThatTheProgramOutrunsDoNotStartTooLate(t *testing.T) {
	got := findingsOf(t, load(t, recording(t, "trial/marking-outrun")))["late-marking"]
	if !strings.HasPrefix(got.Headline, "Marking ends too late") || got.Flags != nil {
		t.Errorf("got %+v, want that marking ends too late, and no threshold", got)
	}
}

func TestAForecastThatCountsPacingSaysSo(t *testing.T) {
	trace := load(t, knownFault(t, "h2-shenandoah"))
	got := findingsOf(t, trace)["allocation-stall"]
	if got.Expected == nil {
		t.Fatalf("got %+v, want a forecast", got)
	}
	want := model.UnitShare.Of(got.Expected.GCShareNow).String()
	if !strings.Contains(got.Headline+got.Detail, want) {
		t.Errorf("got %q, want the forecast's %s in it", got.Headline+got.Detail, want)
	}
}

func TestVerdictsOnRealServices(t *testing.T) {
	verdicts := func(name string) []analysis.Verdict {
		return verdictsOf(t, load(t, string(readFile(t, corpus.Path(t, "jvm/"+name)))), model.Everything())
	}
	for _, got := range verdicts("g1/gctoolkit/rotating_directory/gc.log.0") {
		if got.ID == "pause-target" && got.Culprit != "Object Copy" {
			t.Errorf("got the culprit %q, want Object Copy and not the phase that holds it", got.Culprit)
		}
		if got.ID == "heap-growth" {
			t.Errorf("got %q, want no leak in a heap that falls back to where it began", got.Headline)
		}
	}
	for _, got := range verdicts("other/gctoolkit/gc.log.gz") {
		if got.ID == "full-gc" {
			t.Errorf("got %q, want the one starved Full GC to be put down to the machine", got.Cure())
		}
	}
}

func TestTheLiveSetIsKnownOrABound(t *testing.T) {
	for name, want := range map[string]string{"trial/small-heap-parallel": "46 MiB",
		"trial/healthy-cache-lru": "28 MiB or less"} {
		trace := load(t, recording(t, name))
		if got := trace.Memory(model.Everything()).Live.String(); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestEveryPauseHasItsHeapAndCPU(t *testing.T) {
	trace := load(t, "1.000: [GC (Allocation Failure) [PSYoungGen: 2048K->0K(4096K)] 3072K->1024K(8192K), 0.0200000 secs] "+
		"[Times: user=0.03 sys=0.01, real=0.02 secs]\n")
	var got []string
	for _, column := range trace.Pauses.PauseColumns {
		got = append(got, column.Title+" "+column.Cell(0).String())
	}
	if want := []string{"Heap before 3 MiB", "Heap after 1 MiB", "CPU 40 ms"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
