package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fermata/loaders/hotspot"
	"fermata/model"
)

var (
	safepointReachMillis = model.Threshold{Name: "safepoint_reach_ms", Default: 50}
	operationMillis      = model.Threshold{Name: "vm_operation_ms", Default: 50}
)

// delays is the time that one part of some safepoints took.
type delays = model.Delays[model.Range]

func slowSafepoints(f *facts) *model.Finding {
	var slow delays
	least := f.limits.Time(safepointReachMillis)
	for _, row := range f.Safepoints.Filled() {
		for i := range row.LongerThan(least-1, f.r) {
			if safepoint := row.At(i); hotspot.TimeToReach(safepoint) >= least {
				slow.Add(safepoint.Range, hotspot.TimeToReach(safepoint))
			}
		}
	}
	if slow.Count == 0 || slow.Count == 1 && slow.Total < 4*least {
		return nil
	}
	finding := &model.Finding{
		ID: idSlowSafepoint, Severity: f.gravity(slow.Longest, slow.Total), Evidence: slow.Worst,
		Track: "safepoints", Cost: slow.Total,
		Headline: fmt.Sprintf("Threads took up to %s to stop for %s, %s in all", slow.Longest,
			model.Counted(slow.Count, "safepoint"), slow.Total),
		Culprit: strings.Join(f.LateThreadsAt(slow.Worst.From), ", "),
		Caused:  func(stop model.Stop) bool { return 2*stop.Parts.Sync >= stop.Length() },
	}
	const why = "All other threads wait for the last, and the wait is in no pause figure."
	if f.isOverloaded(slow.Total, slow.Worst.Length()) {
		finding.Culprit = "the machine"
		finding.Detail = sentences(why,
			"The collector was kept off its CPUs for as long, so the machine is overloaded, and no flag helps.")
		finding.Explains = []string{idStarvation}
		return finding
	}
	// The other collectors have their compiler put a check into every loop, from JDK 10 on.
	skipsLoops := f.run.Predates(10) || f.hasFixedGenerations()
	if skipsLoops && !f.run.HasFlag("UseCountedLoopSafepoints") {
		finding.Flags = slices.Concat(f.flag(loopSafepoints, ""), f.flag(loopStrips, "1000"))
	}
	finding.Detail = sentences(why,
		either(finding.Flags != nil, "Most likely it is in a long counted loop, which this JVM compiles with no "+
			"check for safepoints. Else", "Most likely"),
		"it is copying or clearing a huge array, or is off its CPU.",
		When(finding.Culprit == "" && !f.run.OpenJ9 && !f.run.HasFlag("SafepointTimeout"),
			"-XX:+SafepointTimeout -XX:SafepointTimeoutDelay=50 names the thread."))
	return finding
}

// slowOperations tells of the operation that cost most among those that stop the program but are no collection.
func slowOperations(f *facts) *model.Finding {
	row := &f.Safepoints[hotspot.RowOtherStops]
	byKind := make([]delays, len(row.Kinds)+1)
	for _, safepoint := range row.In(f.r) {
		byKind[safepoint.Kind].Add(safepoint.Range, safepoint.Length()-max(hotspot.TimeToReach(safepoint), 0))
	}
	inspections := &f.inspections
	byKind[len(row.Kinds)] = delays{
		Count: inspections.full, Total: inspections.Total, Longest: inspections.Longest,
		Worst: inspections.Worst.Span(),
	}
	least := f.limits.Time(operationMillis)
	worst := -1
	for kind, d := range byKind {
		matters := d.Longest >= least || d.Total >= 2*least && f.gravity(0, d.Total) == model.Warning
		if d.Count > 0 && matters && (worst < 0 || d.Total > byKind[worst].Total) {
			worst = kind
		}
	}
	if worst < 0 {
		return nil
	}
	d := byKind[worst]
	finding := &model.Finding{ID: idOperation, Severity: f.gravity(d.Longest, d.Total), Evidence: d.Worst,
		Track: "safepoints", Cost: d.Total}
	if worst == len(row.Kinds) {
		finding.Culprit, finding.Track, finding.Caused = inspections.Worst.Class.Cause, "pauses", inspections.holds
		finding.Explains = f.overheadOf(d.Total)
	} else {
		finding.Culprit = row.Kinds[worst].Cause
		finding.Caused = func(stop model.Stop) bool {
			return stop.Parts.GC == 0 && stop.Kind.Cause == row.Kinds[worst].Cause &&
				stop.Parts.Other >= stop.Parts.Sync
		}
	}
	if d.Longest >= 2*least && d.Count >= 3 && f.share(d.Total) >= 0.01 {
		finding.Severity = model.Warning
	}
	finding.Headline = fmt.Sprintf("%s stopped the program for %s", cmp.Or(finding.Culprit, "Work other than GC"),
		d.Total) +
		When(d.Count > 1, fmt.Sprintf(", in %s of up to %s", model.Counted(d.Count, "safepoint"), d.Longest))
	finding.Detail = sentences("No size of heap or choice of collector changes this.",
		f.adviceOnOperation(finding.Culprit))
	return finding
}

func (f *facts) adviceOnOperation(name string) string {
	switch {
	case name == "" && !f.run.OpenJ9:
		return "The log does not name the operation. " +
			either(f.run.Predates(9), "-XX:+PrintSafepointStatistics does.", "-Xlog:safepoint does.")
	case hotspot.ContainsAny(name, "ThreadDump", "PrintThreads", "StackTrace", "FindDeadlocks"):
		return "Something asks for the stacks or locks of all threads: jstack, Thread.getAllStackTraces, or a " +
			"monitor or profiler. " +
			"It takes longer the more threads there are and the deeper they are. Ask less often, or for fewer frames."
	case hotspot.ContainsAny(name, "Heap", "Histogram"):
		return "Something asks for a heap dump or a class histogram, as jmap and jcmd do. Keep that away from a " +
			"busy server."
	case hotspot.ContainsAny(name, "Bias"):
		return "Biased locks are being revoked, because threads hand locked objects to one another. " +
			"-XX:-UseBiasedLocking ends that."
	case hotspot.ContainsAny(name, "Redefine"):
		return "An agent is rewriting classes that are already loaded."
	case hotspot.ContainsAny(name, "Deoptimize"):
		return "Compiled code is being thrown away, often because classes keep being loaded."
	}
	return "Find what asks for this operation."
}
