package jvm

import (
	"cmp"
	"fmt"

	"fermata/model"
)

func gcOverhead(q inquiry) *model.Finding {
	if q.hidesPauses() {
		return nil
	}
	elapsed, paused := q.elapsed(), q.stops.PartsWithin(q.r.Clip(q.extent())).GC
	i, j := q.pauses.Starting(q.r)
	share, least := min(float64(paused)/float64(elapsed), 1), q.share("gc_overhead_percent", 10)
	if elapsed == 0 || j-i < 5 || paused < 100*model.Millisecond || share < least {
		return nil
	}
	const slices = 10
	whole, worst, most := q.r.Clip(q.extent()), model.Range{}, model.Time(-1)
	for slice := range model.Time(slices) {
		part := model.Range{To: elapsed / slices}.Shift(whole.From + elapsed/slices*slice)
		if covered := q.pauses.Covered(part); covered > most {
			worst, most = part, covered
		}
	}
	severity, run := model.Warning, q.runAt(worst.From)
	if share > 3*least {
		severity = model.Critical
	}
	return &model.Finding{
		ID: "gc-overhead", Severity: severity, Evidence: worst, Track: "pauses", Cost: paused,
		Headline: fmt.Sprintf("GC pauses took %s of the time, in %s", percent(share), model.Counted(j-i, "pause")),
		Detail: sentences("Collections come as often as eden fills, and cost as much as survives. Allocate less, or make them rarer:",
			when(run.fixesYoungSize(), "drop -Xmn, which fixes the size of eden, and"), run.largerHeap()+"."),
	}
}

func missedPauseTarget(q inquiry) *model.Finding {
	const defaultTarget = 200 * model.Millisecond
	var s suspects
	var target model.Time
	all, spent := 0, make([]float64, len(q.paths))
	for i := range q.runs {
		// With gc* the JVM names its target whenever it misses it.
		if run := &q.runs[i]; run.collector != g1 || run.pauseTarget == 0 && !run.legacy && q.holds&holdsSpaces != 0 {
			continue
		}
		goal := cmp.Or(q.runs[i].pauseTarget, defaultTarget)
		if len(q.runs) == 1 && q.longest() <= goal {
			return nil
		}
		for c := range q.where(q.r.Clip(q.runRange(i)), (*class).evacuates) {
			if all++; c.length > goal {
				s.add(c)
				target = goal
				for _, sample := range q.phasesOf(c) {
					spent[sample.path] += float64(sample.length)
				}
			}
		}
	}
	if s.count < 2 || float64(s.count) < q.share("missed_target_percent", 5)*float64(all) {
		return nil
	}
	run := q.runAt(s.worst.from)
	headline := fmt.Sprintf("%s of %s overran the %starget of %s",
		model.Count(s.count), model.Counted(all, "evacuation pause"), when(run.pauseTarget == 0, "default "), target)
	advice := "Log the phases to see why: " + when(run.legacy, "-XX:+PrintGCDetails.") + when(!run.legacy, "-Xlog:gc+phases=debug.")
	if blamed := q.blame(spent); blamed != 0 {
		headline += fmt.Sprintf("; %s took %s of them", q.paths[blamed].name, percent(min(spent[blamed]/float64(s.total), 1)))
		advice = cmp.Or(adviceOn(q.paths[blamed]), when(q.holds&holdsWorkerTimes == 0, advice))
	}
	return s.finding("pause-target", model.Warning, headline, "G1 sizes its collections to meet -XX:MaxGCPauseMillis, and could not.", advice,
		when(run.fixesYoungSize(), "-Xmn or -XX:NewRatio keeps it from shrinking eden: drop them."))
}

// blame goes down the tree of phases for as long as one part has a fair share of its parent.
func (s *store) blame(spent []float64) (blamed pathID) {
	for {
		var largest pathID
		for id, path := range s.paths {
			if id > 0 && path.parent == blamed && spent[id] > spent[largest] {
				largest = pathID(id)
			}
		}
		if largest == 0 || spent[largest] < spent[blamed]/3 {
			return blamed
		}
		blamed = largest
	}
}

func adviceOn(phase phasePath) string {
	switch {
	case phase.role == roleObjectCopy:
		return "Too much survives each pause. Let eden be smaller (-XX:G1NewSizePercent, an experimental option), or raise the target."
	case phase.role == roleUpdateRS || phase.role == roleScanRS:
		return "Many references from old objects change. A larger -XX:G1HeapRegionSize or a lower -XX:G1RSetUpdatingPauseTimePercent moves work out of the pause."
	case phase.role == roleTermination:
		return "Workers wait for one another: look for a long linked list, or for more workers than CPUs."
	case phase.role == roleExtRoots || phase.name == "Thread Roots":
		return "There are many roots: thousands of threads, deep stacks or many classes."
	case phase.role == roleRootRegionWait:
		return "The pause waited for the marking threads to scan the survivors: raise -XX:ConcGCThreads."
	case containsAny(phase.name, "Ref Proc", "Reference", "Notify"):
		return "Many weak, soft or finalizable objects die. Use fewer, and before JDK 11 add -XX:+ParallelRefProcEnabled."
	}
	return ""
}

// workerImbalance measures Termination, which is the time that workers spend looking for work that others hold.
func workerImbalance(q inquiry) *model.Finding {
	if q.holds&holdsWorkerTimes == 0 {
		return nil
	}
	const shortest = 10 * model.Millisecond // below this, waking the workers is most of the work
	var s suspects
	var idle, parallel float64
	least := q.share("worker_idle_percent", 35)
	for c := range q.in(q.r) {
		if c.length >= shortest && c.class.evacuates() {
			if parts, _ := q.byRole(c); parts[roleTermination] > least*float64(c.length) {
				s.add(c)
				idle, parallel = idle+parts[roleTermination], parallel+parts[roleParallel]
			}
		}
	}
	if s.count < 5 || s.total < q.paused()/3 || parallel == 0 {
		return nil
	}
	finding := s.finding("gc-imbalance", model.Warning, fmt.Sprintf("GC workers stood idle for %s of their time in %s", percent(min(idle/parallel, 1)), model.Counted(s.count, "pause")),
		"One worker holds work that cannot be shared, as with a long linked list, or is kept off its CPU.",
		"Use arrays or trees for large structures, and keep -XX:ParallelGCThreads within the CPUs that the JVM really gets.")
	finding.Track, finding.Cost = "workers", model.Time(idle)
	return finding
}

// cpuStarvation finds pauses in which the JVM was mostly not running at all.
func cpuStarvation(q inquiry) *model.Finding {
	var s suspects
	var real, busy float64
	shortest := q.length("starved_pause_ms", 50)
	if q.holds&holdsCPU == 0 || q.longest() < shortest {
		return nil
	}
	for c := range q.in(q.r) {
		if c.length >= shortest && c.detail != nil {
			const step = 0.01
			if d := c.detail; float32(c.length.Seconds()) > 2*(d.user+d.system+step) {
				s.add(c)
				real, busy = real+c.length.Seconds(), busy+float64(d.user+d.system)
			}
		}
	}
	if s.count == 0 || s.total < q.paused()/10 || s.count < 3 && s.total < model.Second {
		return nil
	}
	finding := s.finding("cpu-starvation", model.Warning, fmt.Sprintf("%s took %s but used only %s of CPU", model.Counted(s.count, "pause"), s.total, seconds(busy)),
		"The collector was waiting, not working, so tuning it will not help. Look for a CPU quota or busy neighbours, swapping, or a slow disk under the log",
		when(q.runAt(s.worst.from).release() >= 17, "(-Xlog:async takes the disk out of the pause)"))
	finding.Detail, finding.Cost = finding.Detail+".", model.Time((real-busy)*float64(model.Second))
	return finding
}

func slowSafepoints(q inquiry) *model.Finding {
	var worst model.Interval
	var total model.Time
	count, least := 0, q.length("safepoint_reach_ms", 50)
	for _, row := range q.safepoints.filled() {
		i, j := row.Starting(q.r)
		if i == j || row.LengthAt(row.Longest(i, j)) < least {
			continue
		}
		for _, stop := range row.In(q.r) {
			if timeToReach(stop) >= least {
				if count, total = count+1, total+timeToReach(stop); count == 1 || stop.Ref > worst.Ref {
					worst = stop
				}
			}
		}
	}
	if count == 0 || count == 1 && total < 4*least {
		return nil
	}
	run := q.runAt(worst.From)
	return &model.Finding{
		ID: "slow-safepoint", Severity: model.Warning, Evidence: worst.Range, Track: "safepoints", Cost: total,
		Headline: fmt.Sprintf("Threads took up to %s to stop for %s, %s in all", timeToReach(worst), model.Counted(count, "safepoint"), total),
		Detail: sentences("All other threads wait for the last, and the wait is in no pause figure. It is in a long counted loop or a large array copy, or off its CPU.",
			when((run.legacy || run.collector == serial || run.collector == parallel) && !run.hasFlag("UseCountedLoopSafepoints"), "-XX:+UseCountedLoopSafepoints lets such loops stop."),
			"-XX:+SafepointTimeout -XX:SafepointTimeoutDelay=50 names the thread."),
	}
}
