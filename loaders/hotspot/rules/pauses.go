package rules

import (
	"cmp"
	"fmt"
	"iter"
	"strconv"

	"fermata/loaders/hotspot"
	"fermata/model"
	"fermata/model/analysis"
)

var (
	missedTargetPercent = model.Threshold{Name: "missed_target_percent", Default: 5}
	workerIdlePercent   = model.Threshold{Name: "worker_idle_percent", Default: 35}
)

func (f *facts) longStop() model.Time { return analysis.LongStopLimit(f.run.PauseTarget, f.limits) }

// longerThan yields the pauses above a length.
func (f *facts) longerThan(limit model.Time) iter.Seq[*hotspot.Collection] {
	return func(yield func(*hotspot.Collection) bool) {
		if f.longest <= limit {
			return
		}
		for i := range f.Pauses.LongerThan(limit, f.r) {
			if !yield(new(f.CollectionOfPause(i))) {
				return
			}
		}
	}
}

// slowYoung is the young and mixed pauses that took longer than a limit.
type slowYoung struct {
	group
	spent                []float64 // by phase
	copied, user, system analysis.Moments
}

func (f *facts) youngLongerThan(limit model.Time) *slowYoung {
	slow := &slowYoung{spent: make([]float64, len(f.Paths))}
	for c := range f.longerThan(limit) {
		if !c.Class.Evacuates() || c.Class.Failure != "" {
			continue
		}
		slow.add(c)
		for _, sample := range f.PhasesOf(c) {
			slow.spent[sample.Path] += float64(sample.Length)
		}
		slow.copied.Add(float64(c.Detail.Spaces[hotspot.SpaceSurvivor].After + c.Promoted()))
		slow.user.Add(float64(c.Detail.User))
		slow.system.Add(float64(c.Detail.System))
	}
	return slow
}

// blame names the phase that made the pauses slow, and advises on it.
func (f *facts) blame(finding *model.Finding, slow *slowYoung) string {
	if slow.system.Sum > slow.user.Sum && slow.system.Sum > slow.Total.Seconds()/2 {
		finding.Culprit = "the operating system"
		return "They spent more CPU in the kernel than on collecting: look for swapping, transparent huge pages, " +
			"or a heap that is touched for the first time."
	}
	blamed := slowestPhase(f.View, slow.spent)
	phase := f.Paths[blamed]
	if phase.Role == hotspot.RoleUnaccounted {
		return "Most of the time lay before or after the collection itself, and the log does not say on what. " +
			"Look for a busy machine, a slow disk under the log, or an agent."
	}
	if f.uses(hotspot.G1) && blamed != 0 && slow.spent[blamed] > float64(slow.Total)/5 {
		finding.Culprit = phase.Name
		finding.Headline += fmt.Sprintf("; %s took %s of that time", phase.Name,
			percent(min(slow.spent[blamed]/float64(slow.Total), 1)))
		advice := f.adviceOn(phase)
		if advice != "" {
			return advice
		}
	}
	copied := slow.copied.Mean()
	each := either(slow.Count == 1, "It", "Each")
	const slowCopying = 50 * mebibyte // in a second
	switch rate := copied / (slow.Total.Seconds() / float64(slow.Count)); {
	case f.uses(hotspot.G1) && f.Holds&hotspot.HoldsWorkerTimes == 0:
		return "Log the phases to see why: " +
			either(f.run.Predates(9), "-XX:+PrintGCDetails.", "-Xlog:gc+phases=debug.")
	case f.uses(hotspot.Balanced):
		return "A partial GC takes as long as the survivors of eden, and of the older regions that it picks, take to copy."
	case rate < slowCopying:
		return fmt.Sprintf("%s copied only %s, so the time went on finding it: a large old generation to scan, "+
			"many references or threads, or a busy machine.", each, size(copied))
	case copied > 0:
		return fmt.Sprintf("%s copied %s of survivors. Keep less data in flight, or make the young generation "+
			"smaller if most of that lives long anyway.", each, size(copied))
	}
	return "A young pause takes as long as its survivors take to copy."
}

func missedPauseTarget(f *facts) *model.Finding {
	// With gc* the JVM names its target whenever it misses it.
	if !f.uses(hotspot.G1) || f.run.PauseTarget == 0 && !f.run.Predates(9) &&
		f.Holds&hotspot.HoldsSpaces != 0 {
		return nil
	}
	slow := f.youngLongerThan(f.pauseTarget())
	if slow.Count < 2 {
		return nil
	}
	all := f.Count(f.r, (*hotspot.Class).Evacuates)
	if float64(slow.Count) < f.limits.Share(missedTargetPercent)*float64(all) {
		return nil
	}
	finding := slow.finding(idPauseTarget, fmt.Sprintf("%s of %s overran the %starget of %s", model.Count(slow.Count),
		model.Counted(all, "evacuation pause"), When(f.run.PauseTarget == 0, "default "), f.pauseTarget()))
	finding.Explains = []string{idLongYoung}
	finding.Detail = sentences("G1 sizes its collections to meet "+f.name(pauseGoal)+", and could not.",
		f.blame(finding, slow),
		When(f.run.FixesYoungSize(), "-Xmn or -XX:NewRatio keeps it from shrinking eden: drop them."))
	if f.pauseTarget() < 20*model.Millisecond && slow.Longest < 200*model.Millisecond {
		finding.Flags = f.flag(pauseGoal, strconv.Itoa(int(slow.Longest/(50*model.Millisecond)+1)*50))
	}
	if f.pauseTarget() >= f.longStop() {
		finding.Explains = append(finding.Explains, f.outweighs(slow)...)
	}
	return finding
}

// longYoungPauses speaks of young pauses that a person would notice, which no larger heap makes shorter.
func longYoungPauses(f *facts) *model.Finding {
	slow := f.youngLongerThan(f.longStop())
	isNearTarget := f.pauseTarget() <= f.longStop() && f.pauseTarget() >= f.longStop()/2
	if slow.Count == 0 || isNearTarget && missedPauseTarget(f) != nil {
		return nil
	}
	finding := slow.finding(idLongYoung, fmt.Sprintf("%s of %s took longer than %s: %s on average, and up to %s",
		model.Count(slow.Count), model.Counted(f.Count(f.r, (*hotspot.Class).Evacuates), "young pause"), f.longStop(),
		slow.Total/model.Time(slow.Count), slow.Longest))
	if slow.Count == 1 {
		finding.Headline = "A young pause took " + slow.Total.String() +
			When(f.young.count >= 5, ", where the usual one takes "+f.young.length.String())
	}
	finding.Detail = sentences("Every request in progress waits that long.", f.blame(finding, slow))
	finding.Explains = f.outweighs(slow)
	if f.uses(hotspot.CMS) && finding.Explains != nil {
		finding.Explains = append(finding.Explains, idLongMarking) // its pauses scan the young generation
	}
	return finding
}

// outweighs lists the findings whose cure is a larger eden, if slow young pauses are the greater trouble.
func (f *facts) outweighs(slow *slowYoung) []string {
	if 2*slow.Total > f.paused-f.full.Total && f.reason != stillSmall && !f.hasTinyEden() {
		return []string{idOverhead, idEarlyPromotion}
	}
	return nil
}

// longMarkingPauses speaks of the pauses of a concurrent cycle, which are meant to be short.
func longMarkingPauses(f *facts) *model.Finding {
	var slow group
	for c := range f.longerThan(f.longStop()) {
		if c.Class.Category == hotspot.CategoryOther || c.Class.Category == hotspot.CategoryCleanup {
			slow.add(c)
		}
	}
	if slow.Count == 0 {
		return nil
	}
	finding := slow.finding(idLongMarking,
		fmt.Sprintf("%s of concurrent cycles took longer than %s; the longest, %s, took %s",
			model.Counted(slow.Count, "pause"), f.longStop(), slow.Worst.Class.Name, slow.Longest))
	finding.Culprit = slow.Worst.Class.Name
	advice := "They scan the threads' stacks, clear weak references and unload classes, so look for very many " +
		"of one of these."
	if f.uses(hotspot.CMS) && !slow.Worst.Class.StartsMarking {
		finding.Flags = f.flag(scavengeFirst, "")
	}
	finding.Detail = sentences(advice, When(f.uses(hotspot.CMS), "Under CMS they also scan all of eden."))
	return finding
}

// slowestPhase goes down the tree of phases for as long as one part has a fair share of its parent. The parallel part
// of a pause only holds other phases, so it is never the answer.
func slowestPhase(v *hotspot.View, spent []float64) (blamed hotspot.PathID) {
	for {
		var largest hotspot.PathID
		for id, path := range v.Paths {
			if id > 0 && path.Parent == blamed && spent[id] > spent[largest] {
				largest = hotspot.PathID(id)
			}
		}
		if v.Paths[blamed].Role.IsParallel() && largest == 0 {
			return 0
		}
		if !v.Paths[blamed].Role.IsParallel() && (largest == 0 || spent[largest] < spent[blamed]/3) {
			return blamed
		}
		blamed = largest
	}
}

func (f *facts) adviceOn(phase hotspot.PhasePath) string {
	switch {
	case phase.Role == hotspot.RoleObjectCopy:
		return "Too much survives each pause. Keep less data in flight, or let eden be smaller " +
			"(-XX:G1NewSizePercent, an experimental option)."
	case phase.Role == hotspot.RoleUpdateRS || phase.Role == hotspot.RoleScanRS:
		return "Many references from old objects change. " +
			"A larger -XX:G1HeapRegionSize or a lower -XX:G1RSetUpdatingPauseTimePercent moves work out of the pause."
	case phase.Role == hotspot.RoleTermination:
		return "Workers wait for one another: look for a long linked list, or for more workers than CPUs."
	case phase.Role == hotspot.RoleExtRoots || f.Paths[phase.Parent].Role == hotspot.RoleExtRoots:
		return "There are many roots: thousands of threads, deep stacks or many classes."
	case phase.Role == hotspot.RoleRootRegionWait:
		return "The pause waited for the marking threads to scan the survivors: raise -XX:ConcGCThreads."
	case phase.Role == hotspot.RoleReferences:
		return "Many weak, soft or finalizable objects die. Use fewer" +
			When(f.run.Predates(11) && !f.run.HasFlag("ParallelRefProcEnabled"),
				", or add -XX:+ParallelRefProcEnabled") + "."
	}
	return ""
}

// workerImbalance measures Termination, which is the time that workers spend looking for work that others hold.
func workerImbalance(f *facts) *model.Finding {
	if f.Holds&hotspot.HoldsWorkerTimes == 0 {
		return nil
	}
	const shortest = 10 * model.Millisecond // below this, waking the workers is most of the work
	var uneven group
	var idle, parallel float64
	least := f.limits.Share(workerIdlePercent)
	for c := range f.longerThan(shortest) {
		parts, _ := f.ByRole(c)
		if c.Class.Evacuates() && parts[hotspot.RoleTermination] > least*float64(c.Length) {
			uneven.add(c)
			idle += parts[hotspot.RoleTermination]
			parallel += parts[hotspot.RoleParallel]
		}
	}
	if uneven.Count < 5 || uneven.Total < f.paused/3 || parallel == 0 {
		return nil
	}
	finding := uneven.finding(idImbalance, fmt.Sprintf("GC workers stood idle for %s of their time in %s",
		percent(min(idle/parallel, 1)), model.Counted(uneven.Count, "pause")),
		"One worker holds work that cannot be shared, as with a long linked list, or is kept off its CPU.",
		"Use arrays or trees for large structures, and keep -XX:ParallelGCThreads within the CPUs that the JVM "+
			"really gets.")
	finding.Track = "workers"
	finding.Cost = model.Time(idle)
	finding.Severity = f.gravity(uneven.Longest, uneven.Total)
	return finding
}

// gravity is a warning if a person would notice one of some stops, or if together they cost much.
func (f *facts) gravity(longest, total model.Time) model.Severity {
	if longest > f.longStop() || float64(total) >= 0.05*float64(cmp.Or(f.busy.length, f.elapsed)) {
		return model.Warning
	}
	return model.Info
}
