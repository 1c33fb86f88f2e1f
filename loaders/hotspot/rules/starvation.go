package rules

import (
	"fmt"

	"fermata/loaders/hotspot"
	"fermata/model"
)

var starvedPauseMillis = model.Threshold{Name: "starved_pause_ms", Default: 50}

// starvation is the pauses in which the JVM was mostly not running at all.
type starvation struct {
	group
	cpu model.Time
}

func (f *facts) findStarved() (s starvation) {
	if f.Holds&hotspot.HoldsCPU == 0 {
		return s
	}
	for c := range f.longerThan(f.limits.Time(starvedPauseMillis) - 1) {
		if isStarved(c) {
			s.add(c)
			s.cpu += model.Time(float64(c.Detail.User+c.Detail.System) * float64(model.Second))
		}
	}
	return s
}

func isStarved(c *hotspot.Collection) bool {
	const step = 0.01 // of CPU times, in seconds
	if 2*(c.Detail.Real+step) < float32(c.Length.Seconds()) {
		return false // OpenJ9's CPU times can cover just a small part of a pause
	}
	return float32(c.Length.Seconds()) > 2*(c.Detail.User+c.Detail.System+step)
}

func cpuStarvation(f *facts) *model.Finding {
	s := &f.starved
	if s.Count == 0 || s.Longest <= f.longStop() && (s.Total < f.paused/10 || s.Count < 3) {
		return nil
	}
	finding := s.finding(idStarvation, fmt.Sprintf("%s took %s but used only %s of CPU",
		model.Counted(s.Count, "pause"), s.Total, hotspot.Seconds(s.cpu.Seconds())),
		"For most of that time the collector was waiting, not working, and no flag of its own changes that.",
		"Look for a CPU quota or busy neighbours, swapping, or a slow disk under the log"+
			When(f.run.Release() >= 17 && !f.run.OpenJ9, " (-Xlog:async takes the disk out of the pause)")+".")
	finding.Culprit = "the machine"
	finding.Cost = s.Total - s.cpu
	finding.Severity = f.gravity(s.Longest, s.Total)
	if finding.Severity == model.Info {
		return finding
	}
	// A busy machine slows the program as much as its pauses, and leaves their share as it was. Only pauses that all
	// but stood still explain the overhead, and only if there would be little without them.
	stoodStill := 10*s.cpu < s.Total
	if stoodStill && f.busy.share()*float64(f.paused-finding.Cost) < f.limits.Share(gcOverheadPercent)*float64(f.paused) {
		finding.Explains = f.overheadOf(finding.Cost)
	}
	if 2*s.Total >= f.youngLongerThan(f.longStop()).Total {
		finding.Explains = append(finding.Explains, idLongYoung, idPauseTarget, idImbalance)
	}
	// A larger heap is no cure for one rare Full GC that the machine held up, and makes swapping worse.
	if (stoodStill || !f.hasOverhead()) && 2*f.full.Longest > f.full.Total && isStarved(&f.full.Worst) &&
		!f.marksConcurrently() {
		finding.Explains = append(finding.Explains, idFullGC)
	}
	if marking := longMarkingPauses(f); marking != nil && s.Worst.Span() == marking.Evidence {
		finding.Explains = append(finding.Explains, idLongMarking)
	}
	if slow := slowSafepoints(f); slow != nil && f.isOverloaded(slow.Cost, slow.Evidence.Length()) {
		finding.Explains = append(finding.Explains, idSlowSafepoint)
	}
	return finding
}

// isOverloaded reports whether the collector was kept off its CPUs for about as long as threads took to stop.
func (f *facts) isOverloaded(total, longest model.Time) bool {
	return 2*f.starved.Longest >= longest && 2*f.starved.Total >= total
}
