package rules

import (
	"cmp"
	"fmt"
	"strings"

	"fermata/model"
)

var allocationStallMillis = model.Threshold{Name: "allocation_stall_ms", Default: 10}

// waitsForMemory tells of ZGC and Shenandoah falling behind: stalls, pacing and degenerated collections.
func waitsForMemory(f *facts) *model.Finding {
	finding := &model.Finding{ID: idAllocationStall, Severity: model.Warning, Track: "pauses"}
	var told []string
	if t := &f.degenerated; t.Count > 0 {
		told = append(told, fmt.Sprintf("%s took %s, %s of the pause time",
			model.Counted(t.Count, "degenerated collection"),
			t.Total, percent(float64(t.Total)/float64(max(f.paused, 1)))))
		finding.Evidence = t.Worst.Span()
	}
	least := f.limits.Time(allocationStallMillis)
	stalls := f.AllocationStalls
	if i, j := stalls.Starting(f.r); i < j && stalls.Sum(i, j) >= least {
		worst := stalls.At(stalls.Longest(i, j))
		told = append(told, fmt.Sprintf("threads waited %s for free memory, in %s of up to %s",
			stalls.Sum(i, j), model.Counted(j-i, "stall"), worst.Length()))
		finding.Evidence, finding.Track = worst.Range, "stalls"
	}
	if f.Stops == nil {
		return nil
	}
	whole := f.r.Clip(f.Extent())
	paced := f.Stops.Pacing(whole)
	ranOut := len(told) > 0
	if paced >= least && (ranOut || f.Stops.Pacing(f.busy.Range) >= f.busy.length/20) {
		told = append(told, fmt.Sprintf("a thread was paced for %s, %s of the time", paced, percent(f.share(paced))))
		finding.Evidence = cmp.Or(finding.Evidence, f.busy.Range)
	}
	if len(told) == 0 {
		return nil
	}
	finding.Cost = f.Stops.PartsWithin(whole).Allocation + f.degenerated.Total
	finding.Headline = fmt.Sprintf("%s fell behind the program: %s", cmp.Or(f.run.Collector, "The collector"),
		strings.Join(told, "; "))
	if !ranOut && paced < leastToJudge {
		finding.Severity = model.Info
		finding.Detail = "Memory did not run out, and this is too little pacing to judge by. Record a longer run."
		return finding
	}
	finding.Explains = shortage(idAllocationStall)
	finding.Caused = func(stop model.Stop) bool {
		return f.degenerated.holds(stop) || 2*stop.Parts.Allocation >= stop.Length()
	}
	if f.share(finding.Cost) > 0.3 {
		finding.Severity = model.Critical
	}
	if ranOut {
		finding.Detail = sentences("The program used up the free memory before a concurrent cycle had ended.",
			When(f.live.Bytes > 0 && !f.live.IsBound, model.Capitalised(f.crowding())+"."), f.giveHeadroom(finding))
	} else {
		finding.Detail = f.explainPacing(finding)
	}
	return finding
}

// explainPacing tells a pacer that was too careful from one that kept memory from running out, and returns the advice.
func (f *facts) explainPacing(finding *model.Finding) string {
	const roomy = 0.7 // without pacing, a heap that was this full was measured to peak at 90%
	const purpose = "The pacer slows threads that allocate, so that memory lasts until a concurrent cycle has ended."
	peak := f.PeakUse(f.r)
	if peak == 0 || peak > roomy*f.limit {
		return sentences(purpose, f.giveHeadroom(finding))
	}
	finding.Culprit = "Shenandoah's pacer"
	finding.Headline = fmt.Sprintf("Shenandoah paced a thread for %s, %s of the time, though at most %s of %s was in use",
		finding.Cost, percent(f.share(finding.Cost)), size(peak), size(f.limit))
	finding.Flags = f.flag(noPacing, "")
	return sentences(purpose, "Here there was room to spare, so the program can do without it.",
		When(finding.Flags == nil, "JDK 25 and older turn it off with "+string(noPacing)+", which JDK 25 calls deprecated."))
}

func (f *facts) giveHeadroom(finding *model.Finding) string {
	finding.Culprit = f.name(maxHeap)
	plan, fits := f.headroom()
	if !fits {
		return "Give it a larger heap on a machine with more memory, allocate less, or raise -XX:ConcGCThreads " +
			"if CPUs are idle."
	}
	return sentences("The heap must also hold all that is allocated during a cycle.",
		"If CPUs are idle, more -XX:ConcGCThreads shorten the cycles.", f.cure(finding, plan, f.limit))
}
