package rules

import (
	"cmp"
	"fmt"

	"fermata/loaders/hotspot"
	"fermata/model"
)

var (
	gcOverheadPercent    = model.Threshold{Name: "gc_overhead_percent", Default: 10}
	missedTargetPercent  = model.Threshold{Name: "missed_target_percent", Default: 5}
	workerIdlePercent    = model.Threshold{Name: "worker_idle_percent", Default: 35}
	starvedPauseMillis   = model.Threshold{Name: "starved_pause_ms", Default: 50}
	safepointReachMillis = model.Threshold{Name: "safepoint_reach_ms", Default: 50}
)

func gcOverhead(q query) *model.Finding {
	if q.HidesPauses() {
		return nil
	}
	elapsed := q.elapsed()
	paused := q.Stops.PartsWithin(q.r.Clip(q.Extent())).GC
	i, j := q.Pauses.Starting(q.r)
	share := min(float64(paused)/float64(elapsed), 1)
	least := q.limits.Share(gcOverheadPercent)
	if elapsed == 0 || j-i < 5 || paused < 100*model.Millisecond || share < least {
		return nil
	}
	const slices = 10
	whole := q.r.Clip(q.Extent())
	worst := model.Range{}
	most := model.Time(-1)
	for slice := range model.Time(slices) {
		part := model.Range{To: elapsed / slices}.Shift(whole.From + elapsed/slices*slice)
		if covered := q.Pauses.Covered(part); covered > most {
			worst, most = part, covered
		}
	}
	severity, run := model.Warning, q.RunAt(worst.From)
	if share > 3*least {
		severity = model.Critical
	}
	return &model.Finding{
		Severity: severity, Evidence: worst, Track: "pauses", Cost: paused,
		Headline: fmt.Sprintf("GC pauses took %s of the time, in %s", percent(share), model.Counted(j-i, "pause")),
		Detail: sentences("Collections come as often as eden fills, and cost as much as survives. Allocate less, or make them rarer:",
			When(run.FixesYoungSize(), "drop -Xmn, which fixes the size of eden, and"), largerHeap(run)+"."),
	}
}

func missedPauseTarget(q query) *model.Finding {
	const defaultTarget = 200 * model.Millisecond
	var s matches
	var target model.Time
	all, spent := 0, make([]float64, len(q.Paths))
	for i := range q.Runs {
		// With gc* the JVM names its target whenever it misses it.
		if run := &q.Runs[i]; run.Collector != hotspot.G1 ||
			run.PauseTarget == 0 && !run.Predates(9) && q.Holds&hotspot.HoldsSpaces != 0 {
			continue
		}
		goal := cmp.Or(q.Runs[i].PauseTarget, defaultTarget)
		if len(q.Runs) == 1 && q.longest() <= goal {
			return nil
		}
		for c := range q.Where(q.r.Clip(q.RunRange(i)), (*hotspot.Class).Evacuates) {
			all++
			if c.Length > goal {
				s.add(c)
				target = goal
				for _, sample := range q.PhasesOf(c) {
					spent[sample.Path] += float64(sample.Length)
				}
			}
		}
	}
	if s.count < 2 || float64(s.count) < q.limits.Share(missedTargetPercent)*float64(all) {
		return nil
	}
	run := q.RunAt(s.worst.From)
	headline := fmt.Sprintf("%s of %s overran the %starget of %s",
		model.Count(s.count), model.Counted(all, "evacuation pause"), When(run.PauseTarget == 0, "default "), target)
	advice := "Log the phases to see why: " + When(run.Predates(9), "-XX:+PrintGCDetails.") +
		When(!run.Predates(9), "-Xlog:gc+phases=debug.")
	if blamed := blame(q.View, spent); blamed != 0 {
		headline += fmt.Sprintf("; %s took %s of them", q.Paths[blamed].Name, percent(min(spent[blamed]/float64(s.total), 1)))
		advice = cmp.Or(adviceOn(q.Paths[blamed]), When(q.Holds&hotspot.HoldsWorkerTimes == 0, advice))
	}
	return s.finding(model.Warning, headline, "G1 sizes its collections to meet -XX:MaxGCPauseMillis, and could not.", advice,
		When(run.FixesYoungSize(), "-Xmn or -XX:NewRatio keeps it from shrinking eden: drop them."))
}

// blame goes down the tree of phases for as long as one part has a fair share of its parent.
func blame(s *hotspot.View, spent []float64) (blamed hotspot.PathID) {
	for {
		var largest hotspot.PathID
		for id, path := range s.Paths {
			if id > 0 && path.Parent == blamed && spent[id] > spent[largest] {
				largest = hotspot.PathID(id)
			}
		}
		if largest == 0 || spent[largest] < spent[blamed]/3 {
			return blamed
		}
		blamed = largest
	}
}

func adviceOn(phase hotspot.PhasePath) string {
	switch {
	case phase.Role == hotspot.RoleObjectCopy:
		return "Too much survives each pause. Let eden be smaller (-XX:G1NewSizePercent, an experimental option), or raise the target."
	case phase.Role == hotspot.RoleUpdateRS || phase.Role == hotspot.RoleScanRS:
		return "Many references from old objects change. " +
			"A larger -XX:G1HeapRegionSize or a lower -XX:G1RSetUpdatingPauseTimePercent moves work out of the pause."
	case phase.Role == hotspot.RoleTermination:
		return "Workers wait for one another: look for a long linked list, or for more workers than CPUs."
	case phase.Role == hotspot.RoleExtRoots || phase.Name == "Thread Roots":
		return "There are many roots: thousands of threads, deep stacks or many classes."
	case phase.Role == hotspot.RoleRootRegionWait:
		return "The pause waited for the marking threads to scan the survivors: raise -XX:ConcGCThreads."
	case hotspot.ContainsAny(phase.Name, "Ref Proc", "Reference", "Notify"):
		return "Many weak, soft or finalizable objects die. Use fewer, and before JDK 11 add -XX:+ParallelRefProcEnabled."
	}
	return ""
}

// workerImbalance measures Termination, which is the time that workers spend looking for work that others hold.
func workerImbalance(q query) *model.Finding {
	if q.Holds&hotspot.HoldsWorkerTimes == 0 {
		return nil
	}
	const shortest = 10 * model.Millisecond // below this, waking the workers is most of the work
	var s matches
	var idle, parallel float64
	least := q.limits.Share(workerIdlePercent)
	for c := range q.In(q.r) {
		if c.Length >= shortest && c.Class.Evacuates() {
			if parts, _ := q.ByRole(c); parts[hotspot.RoleTermination] > least*float64(c.Length) {
				s.add(c)
				idle += parts[hotspot.RoleTermination]
				parallel += parts[hotspot.RoleParallel]
			}
		}
	}
	if s.count < 5 || s.total < q.paused()/3 || parallel == 0 {
		return nil
	}
	finding := s.finding(model.Warning, fmt.Sprintf("GC workers stood idle for %s of their time in %s",
		percent(min(idle/parallel, 1)), model.Counted(s.count, "pause")),
		"One worker holds work that cannot be shared, as with a long linked list, or is kept off its CPU.",
		"Use arrays or trees for large structures, and keep -XX:ParallelGCThreads within the CPUs that the JVM really gets.")
	finding.Track = "workers"
	finding.Cost = model.Time(idle)
	return finding
}

// cpuStarvation finds pauses in which the JVM was mostly not running at all.
func cpuStarvation(q query) *model.Finding {
	var s matches
	var real, busy float64
	shortest := q.limits.Time(starvedPauseMillis)
	if q.Holds&hotspot.HoldsCPU == 0 || q.longest() < shortest {
		return nil
	}
	for c := range q.In(q.r) {
		if c.Length >= shortest && c.Detail != nil {
			const step = 0.01
			if d := c.Detail; float32(c.Length.Seconds()) > 2*(d.User+d.System+step) {
				s.add(c)
				real += c.Length.Seconds()
				busy += float64(d.User + d.System)
			}
		}
	}
	if s.count == 0 || s.total < q.paused()/10 || s.count < 3 && s.total < model.Second {
		return nil
	}
	finding := s.finding(model.Warning, fmt.Sprintf("%s took %s but used only %s of CPU",
		model.Counted(s.count, "pause"), s.total, hotspot.Seconds(busy)),
		"The collector was waiting, not working, so tuning it will not help. "+
			"Look for a CPU quota or busy neighbours, swapping, or a slow disk under the log",
		When(q.RunAt(s.worst.From).Release() >= 17, "(-Xlog:async takes the disk out of the pause)"))
	finding.Detail += "."
	finding.Cost = model.Time((real - busy) * float64(model.Second))
	return finding
}

func slowSafepoints(q query) *model.Finding {
	var worst model.Interval
	var total model.Time
	count, least := 0, q.limits.Time(safepointReachMillis)
	for _, row := range q.Safepoints.Filled() {
		i, j := row.Starting(q.r)
		if i == j || row.LengthAt(row.Longest(i, j)) < least {
			continue
		}
		for _, stop := range row.In(q.r) {
			if hotspot.TimeToReach(stop) >= least {
				count++
				total += hotspot.TimeToReach(stop)
				if count == 1 || stop.Ref > worst.Ref {
					worst = stop
				}
			}
		}
	}
	if count == 0 || count == 1 && total < 4*least {
		return nil
	}
	run := q.RunAt(worst.From)
	return &model.Finding{
		Severity: model.Warning, Evidence: worst.Range, Track: "safepoints", Cost: total,
		Headline: fmt.Sprintf("Threads took up to %s to stop for %s, %s in all", hotspot.TimeToReach(worst),
			model.Counted(count, "safepoint"), total),
		Detail: sentences("All other threads wait for the last, and the wait is in no pause figure. "+
			"It is in a long counted loop or a large array copy, or off its CPU.",
			When((run.Predates(9) || run.Collector == hotspot.Serial || run.Collector == hotspot.Parallel) &&
				!run.HasFlag("UseCountedLoopSafepoints"), "-XX:+UseCountedLoopSafepoints lets such loops stop."),
			"-XX:+SafepointTimeout -XX:SafepointTimeoutDelay=50 names the thread."),
	}
}
