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
	for _, name := range []string{
		"calm-g1", "calm-8", "calm-parallel", "calm-zgc", "cache-g1", "cache-serial", "trial/healthy-cache-lru",
		"trial/healthy-batch-report",
	} {
		if findings := findingsOf(t, load(t, recording(t, name))); len(findings) > 0 {
			t.Errorf("%s: got %v; want no finding", name, findings)
		}
	}
}

func verdictsOf(t testing.TB, trace *model.Trace, r model.Range) []analysis.Verdict {
	t.Helper()
	verdicts, err := analysis.Verdicts(t.Context(), trace, r, nil)
	if err != nil {
		t.Fatal(err)
	}
	return verdicts
}

func adviceOf(f model.Finding) string { return f.Culprit + "\n" + f.Detail + "\n" + f.Cure() }

// Each program has a problem planted, and was recorded again with a flag or change of the kind that is advised.
func TestPlantedCausesLeadAndAreCured(t *testing.T) {
	for _, planted := range []struct{ name, id, advice string }{
		{"tight", "full-gc", "-Xmx"},
		{"explicit", "explicit-gc", "-XX:+ExplicitGCInvokesConcurrent"},
		{"humongous", "humongous", "-XX:G1HeapRegionSize=2m"},
		{"classes", "metaspace", "-XX:MetaspaceSize=256m"},
		{"late", "late-marking", "-XX:InitiatingHeapOccupancyPercent=30"},
		{"promotion", "gc-overhead", "-Xmn"},
		{"overhead", "gc-overhead", "-Xmn160m"},
		{"loop", "slow-safepoint", "-XX:+UseCountedLoopSafepoints"},
		{"stall", "allocation-stall", "-Xmx"},
		{"hoard", "heap-growth", "a cache with no bound"},
		{"blocked", "cpu-starvation", "-Xlog:async"},
	} {
		trace := load(t, recording(t, planted.name))
		lead := verdictsOf(t, trace, model.Everything())[0]
		if lead.ID != planted.id || !strings.Contains(adviceOf(lead.Finding), planted.advice) || lead.Cost <= 0 {
			t.Errorf("%s: got %+v, want %s with a cost and %q", planted.name, lead.Finding, planted.id, planted.advice)
		}
		margin := max(lead.Evidence.Length(), trace.Duration/3)
		around := model.Range{From: lead.Evidence.From - margin, To: lead.Evidence.To + margin}
		if closer := verdictsOf(t, trace, around); len(closer) == 0 || closer[0].ID != planted.id {
			t.Errorf("%s: around its evidence, got %+v, want %s", planted.name, closer, planted.id)
		}
		after, remains := findingsOf(t, load(t, recording(t, planted.name+"-cured")))[planted.id]
		if remains && (planted.id != "gc-overhead" || after.Cost > lead.Cost/2) {
			t.Errorf("%s: got %+v after the cure, want it gone, or the overhead halved", planted.name, after)
		}
	}
}

// These were recorded on a busy machine, or have a leak besides, so another finding leads.
func TestSymptomsAreFoundAndCured(t *testing.T) {
	for name, id := range map[string]string{
		"tight": "evacuation-failure", "promotion": "early-promotion", "target": "pause-target", "list": "gc-imbalance",
		"failure": "promotion-failure",
	} {
		_, before := findingsOf(t, load(t, recording(t, name)))[id]
		_, after := findingsOf(t, load(t, recording(t, name+"-cured")))[id]
		if !before || after {
			t.Errorf("%s: got %s %v before the cure and %v after, want true and false", name, id, before, after)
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
		"8-g1", "8-g1-plain", "11-g1", "17-g1", "21-g1", "25-g1", "8-cms", "11-cms", "8-serial", "25-serial",
		"25-parallel",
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
	advice := func(name, id string) string { return adviceOf(findingsOf(t, load(t, recording(t, name)))[id]) }
	serial := strings.ReplaceAll(recording(t, "explicit"), "Using G1", "Using Serial")
	text := adviceOf(findingsOf(t, load(t, serial))["explicit-gc"])
	if strings.Contains(text, "InvokesConcurrent") || !strings.Contains(text, "DisableExplicitGC") {
		t.Errorf("Serial has no concurrent cycle: %s; want only DisableExplicitGC advised", text)
	}
	if !strings.Contains(advice("8-g1", "full-gc"), "one thread") ||
		strings.Contains(advice("21-g1", "full-gc"), "one thread") {
		t.Error("only old JDKs compact on one thread")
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
