package rules

import (
	"fmt"
	"slices"

	"fermata/loaders/hotspot"
	"fermata/model"
)

var metaspaceCollections = model.Threshold{Name: "metaspace_collections", Default: 6}

func explicitGC(f *facts) *model.Finding {
	asked := &f.explicit
	calls := asked.full
	if calls == 0 {
		return nil
	}
	cause := asked.Worst.Class.Cause
	finding := asked.finding(idExplicitGC, fmt.Sprintf("%s forced %s, taking %s", cause,
		model.Counted(calls, "Full GC"), asked.Total))
	finding.Culprit = cause
	finding.Explains = f.overheadOf(asked.Total)
	isHabit := calls >= 3 && (!f.Timed || float64(asked.Total) >= 0.01*float64(f.busy.length))
	if !isHabit && asked.Longest < f.longStop()/2 && f.share(asked.Total) < f.limits.Share(fullGCPercent) {
		finding.Severity, finding.Explains = model.Info, nil
	}
	if finding.Severity == model.Info {
		finding.Detail = "The program or a library asked for it. At this cost it does no harm."
		return finding
	}
	if !asked.Worst.Class.SystemGC {
		finding.Detail = "A tool or an agent asked for this, as jcmd GC.run does. No flag stops that: find the tool."
		return finding
	}
	period := asked.span.Length() / model.Time(max(calls-1, 1))
	isHourly := f.Timed && calls > 1 && (period-model.Hour).Seconds() > -60 && (period-model.Hour).Seconds() < 60
	advice := "The flag makes each call a concurrent cycle, which still frees direct buffers."
	finding.Flags = f.flag(concurrentExplicit, "")
	if finding.Flags == nil {
		advice = "The flag makes the JVM ignore the calls, although direct buffers rely on them to be freed."
		finding.Flags = f.flag(ignoreExplicit, "")
		finding.Expected = f.forecastWithout(asked)
	} else if !f.isConcurrent() {
		finding.Expected = f.forecastConcurrentCalls()
	}
	finding.Detail = sentences("The program or a library asked for this.",
		When(isHourly, "They come every hour, as those of RMI do."),
		"Remove the call if you can.", When(finding.Flags != nil, advice))
	return finding
}

// classFacts is how the space for classes was used.
type classFacts struct {
	peak, loaded float64 // loaded counts what was unloaded again
	firstKept    float64
	lastKept     float64
}

func (f *facts) measureClasses() (m classFacts) {
	for _, c := range f.sampled {
		space := c.Detail.Spaces[hotspot.SpaceMeta]
		if !hotspot.Known(space.Before) {
			continue
		}
		m.peak = max(m.peak, float64(space.Before))
		m.loaded += max(float64(space.Before)-m.lastKept, 0)
		m.lastKept = float64(space.After)
		if m.firstKept == 0 {
			m.firstKept = m.lastKept
		}
	}
	return m
}

func metaspacePressure(f *facts) *model.Finding {
	forced := &f.metaspace
	full := forced.full
	// Most programs pass the first few thresholds while they load their classes.
	if forced.Count == 0 || f.run.OpenJ9 || float64(forced.Count) < f.limits.Of(metaspaceCollections) && full < 2 &&
		forced.Longest <= f.longStop() {
		return nil
	}
	space, start, limit := "Metaspace", metaspaceStart, metaspaceLimit
	threshold, given := f.run.FlagValue("MetaspaceSize"), f.run.FlagValue("MaxMetaspaceSize")
	if f.hasPermanentGeneration(&forced.Worst) {
		space, start, limit = "The permanent generation", permanentStart, permanentLimit
		threshold, given = f.run.FlagValue("PermSize"), f.run.FlagValue("MaxPermSize")
	}
	finding := forced.finding(idMetaspace, fmt.Sprintf("%s filled up and forced %s%s", space,
		model.Counted(forced.Count, "collection"), When(forced.Total > 0, ", taking "+forced.Total.String())))
	finding.Evidence = forced.span
	finding.Explains = f.overheadOf(forced.Total)
	if forced.Count > f.young.count { // the other pauses of the marking cycles that they start name no cause
		finding.Explains = []string{idOverhead, idImbalance}
	}
	if full == 0 && forced.Count < 20 && f.share(forced.Total) < 0.01 {
		finding.Severity, finding.Explains = model.Info, nil
	}
	classes := f.measureClasses()
	if classes.peak == 0 {
		classes.loaded = float64(forced.Count) * 4 * mebibyte // the least that the JVM loads between two collections
	}
	wanted := roundUp(max(2*classes.peak, min(3*classes.loaded, gibibyte), 256*mebibyte, 2*threshold))
	ranOut := slices.ContainsFunc(forced.kinds, func(c *hotspot.Class) bool { return c.LastResort })
	if given >= 2*classes.peak && classes.loaded < 1.5*classes.peak && !ranOut {
		wanted = min(wanted, given) // the limit is not at fault
	}
	finding.Culprit = f.name(start)
	finding.Flags = f.flag(start, inFlag(wanted))
	isGrowing := classes.lastKept > 1.5*classes.firstKept && classes.loaded < 1.5*classes.peak
	// A unified log does not give the flags, and only a limit keeps the threshold from rising.
	seemsCapped := !f.run.KnowsFlags() && (!isGrowing || ranOut || full > 0 && f.uses(hotspot.G1))
	if given > 0 && given < wanted || given == 0 && (seemsCapped || start == permanentStart) {
		most := 2 * wanted
		if classes.peak == 0 {
			most = max(most, 2*gibibyte) // so as not to lower it
		}
		finding.Flags = append(finding.Flags, f.flag(limit, inFlag(most))...)
		if given > 0 && given < 2*classes.peak || ranOut {
			finding.Culprit = f.name(limit)
		}
	}
	if room := f.run.FlagValue("CompressedClassSpaceSize"); room > 0 && room < wanted/2 {
		finding.Flags = append(finding.Flags, f.flag(classSpaceLimit, inFlag(min(wanted, gibibyte)))...)
	}
	finding.Expected = f.forecastWithout(forced)
	isChurning := classes.peak > 0 && classes.loaded > 2*classes.peak
	finding.Detail = sentences("The JVM collects each time that its classes pass a threshold, however empty the "+
		"heap is.",
		When(classes.peak > 0, "They reached "+size(classes.peak)+When(given > 0, ", of at most "+size(given))+"."),
		either(isChurning, "Most are unloaded again, so something keeps making classes that it could reuse.",
			"If they never stop growing, class loaders are leaking."))
	return finding
}
