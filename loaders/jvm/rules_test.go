package jvm

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"fermata/loaders/hotspot"
	"fermata/model"
	"fermata/model/analysis"
)

func TestHealthyProgramsHaveNoFindings(t *testing.T) {
	for _, name := range []string{"calm-g1", "calm-8", "calm-parallel", "calm-zgc", "cache-g1", "cache-serial"} {
		if findings := findingsOf(t, load(t, recording(t, name))); len(findings) > 0 {
			t.Errorf("%s: got %v; want no finding", name, findings)
		}
	}
}

// Each program has a problem planted, and was recorded again with the flag or change that the finding advises.
func TestAdviceCuresPlantedProblems(t *testing.T) {
	for _, planted := range []struct{ name, id, advice string }{
		{"tight", "full-gc", "-Xmx, which is 64 MiB"},
		{"tight", "evacuation-failure", "-Xmx"},
		{"explicit", "explicit-gc", "-XX:+ExplicitGCInvokesConcurrent"},
		{"humongous", "humongous", "-XX:G1HeapRegionSize=2m"},
		{"classes", "metaspace", "-XX:MetaspaceSize"},
		{"late", "late-marking", "-XX:InitiatingHeapOccupancyPercent"},
		{"promotion", "early-promotion", "-Xmn"},
		{"overhead", "gc-overhead", "make them rarer"},
		{"target", "pause-target", "raise the target"},
		{"list", "gc-imbalance", "Use arrays"},
		{"loop", "slow-safepoint", "-XX:+UseCountedLoopSafepoints"},
		{"stall", "allocation-stall", "-Xmx"},
		{"failure", "promotion-failure", "-Xmx"},
		{"hoard", "heap-growth", "a cache with no bound"},
		{"blocked", "cpu-starvation", "-Xlog:async"},
	} {
		trace := load(t, recording(t, planted.name))
		before, found := findingsOf(t, trace)[planted.id]
		if !found || !strings.Contains(before.Detail, planted.advice) ||
			before.Cost <= 0 && planted.id != "heap-growth" || before.Evidence.Clip(trace.Extent()).Length() == 0 {
			t.Errorf("%s: %s is %+v; want a warning with a cost and evidence", planted.name, planted.id, before)
		}
		after, remains := findingsOf(t, load(t, recording(t, planted.name+"-cured")))[planted.id]
		if remains && (planted.id != "gc-overhead" || after.Cost > before.Cost/2) {
			t.Errorf("%s: %s is not cured: %+v, from %+v; want it gone, or the overhead halved",
				planted.name, planted.id, after, before)
		}
	}
}

func TestStarvedCollector(t *testing.T) {
	if _, found := findingsOf(t, load(t, recording(t, "starved")))["cpu-starvation"]; !found {
		t.Error("got no finding, want cpu-starvation")
	}
}

func TestACacheThatHasFilledIsNoLeak(t *testing.T) {
	// The run is short, which alone would keep the rule silent.
	findings, _ := analysis.Findings(t.Context(), load(t, recording(t, "warm")), model.Everything(),
		model.Thresholds{"heap_growth_ms": 0})
	if slices.ContainsFunc(findings, func(f model.Finding) bool { return f.ID == "heap-growth" }) {
		t.Errorf("got %v, want no heap-growth", findings)
	}
}

func TestLeaksAreFoundWithEveryLog(t *testing.T) {
	for _, name := range []string{
		"8-g1", "8-g1-plain", "11-g1", "17-g1", "21-g1", "25-g1", "8-cms", "11-cms", "8-serial", "25-serial", "25-parallel",
	} {
		findings := findingsOf(t, load(t, recording(t, name)))
		ids := []string{"heap-growth", "explicit-gc", "full-gc"}
		if dialects()[name] == hotspot.G1 {
			ids = append(ids, "evacuation-failure", "humongous")
		}
		for _, id := range ids {
			if _, found := findings[id]; !found {
				t.Errorf("%s: got %v, want %s", name, findings, id)
			}
		}
	}
	for _, name := range []string{"tight", "explicit", "late", "promotion", "humongous"} {
		if finding, found := findingsOf(t, load(t, recording(t, name)))["heap-growth"]; found {
			t.Errorf("%s does not leak, but: %s", name, finding.Headline)
		}
	}
}

func TestPromotionFailure(t *testing.T) {
	for _, name := range []string{"8-serial", "8-cms", "11-serial"} {
		if _, found := findingsOf(t, load(t, recording(t, name)))["promotion-failure"]; !found {
			t.Errorf("%s: got no finding, want promotion-failure", name)
		}
	}
}

func TestAdviceFitsTheJVM(t *testing.T) {
	advice := func(name, id string) string { return findingsOf(t, load(t, recording(t, name)))[id].Detail }
	text := advice("8-serial", "explicit-gc")
	if strings.Contains(text, "InvokesConcurrent") || !strings.Contains(text, "DisableExplicitGC") {
		t.Errorf("Serial has no concurrent cycle: %s; want only DisableExplicitGC advised", text)
	}
	if !strings.Contains(advice("8-g1", "full-gc"), "one thread") ||
		strings.Contains(advice("21-g1", "full-gc"), "one thread") {
		t.Error("only old JDKs compact on one thread")
	}
	fixedYoung := load(t, "CommandLine flags: -XX:MaxNewSize=67108864 -XX:NewSize=67108864 -XX:+UseG1GC\n"+
		recording(t, "list"))
	if !strings.Contains(findingsOf(t, fixedYoung)["gc-overhead"].Detail, "drop -Xmn") ||
		strings.Contains(advice("8-g1", "gc-overhead"), "-Xmn") {
		t.Error("-Xmn is to be dropped only where it is set")
	}
}

func TestThresholdsCanBeSet(t *testing.T) {
	for _, rule := range load(t, recording(t, "loop")).Rules {
		findings, _ := rule.Check(t.Context(), model.Everything(), model.Thresholds{"safepoint_reach_ms": 1e6})
		if len(findings) > 0 {
			t.Errorf("got %v; want no finding", findings)
		}
	}
}

func TestAPauseWithinItsTargetIsNotLong(t *testing.T) {
	for target, want := range map[int]bool{50: true, 500: false} {
		trace := load(t, fmt.Sprintf("CommandLine flags: -XX:MaxGCPauseMillis=%d -XX:+UseG1GC\n", target)+
			"1.000: [GC pause (G1 Evacuation Pause) (young) 9M->6M(64M), 0.3000000 secs]\n")
		findings, _ := analysis.Findings(t.Context(), trace, model.Everything(), nil)
		if slices.ContainsFunc(findings, func(f model.Finding) bool { return f.ID == "long-pause" }) != want {
			t.Errorf("with a target of %d ms: %v; want the opposite for long-pause", target, findings)
		}
	}
}

func TestALeakThatIsFirstMarkedLateIsFound(t *testing.T) {
	for limit, want := range map[int]bool{80: true, 110: false} {
		log := "[0.010s] Using G1\n"
		for i := range 6 {
			log += fmt.Sprintf("[%d.000s] GC(%d) Pause Young (Mixed) (G1 Evacuation Pause) 70M->%dM(%dM) 1.000ms\n",
				25+i, 2*i, 44+4*i, limit)
			log += fmt.Sprintf("[%d.500s] GC(%d) Pause Young (Normal) (G1 Evacuation Pause) 70M->%dM(%dM) 1.000ms\n",
				25+i, 2*i+1, 46+4*i, limit)
		}
		if _, found := findingsOf(t, load(t, log))["heap-growth"]; found != want {
			t.Errorf("in a heap of %d MiB: found is %v; want the opposite", limit, found)
		}
	}
}
