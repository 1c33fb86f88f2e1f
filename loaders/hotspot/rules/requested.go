package rules

import (
	"fmt"
	"math"
	"slices"

	"fermata/loaders/hotspot"
	"fermata/model"
)

var metaspaceCollections = model.Threshold{Name: "metaspace_collections", Default: 6}

// fullAmong counts the Full GCs of a tally.
func (f *facts) fullAmong(t *tally) int {
	return f.Count(f.r, func(c *hotspot.Class) bool { return c.Full && slices.Contains(t.kinds, c) })
}

// forecastWithout counts the pauses that are left when some no longer happen. Each of them emptied eden early.
func (f *facts) forecastWithout(t *tally) *model.Forecast {
	eden := f.young.usualEden
	if d := t.worst.Detail; eden == 0 && d != nil && f.hasFixedGenerations() {
		eden = float64(d.Spaces[hotspot.SpaceEden].Capacity)
	}
	least := float64(f.young.count)
	if eden == 0 || math.IsNaN(eden) {
		eden = 0.27 * f.capacity
		if f.run.Collector == hotspot.G1 && f.allocated > 0.05*f.capacity {
			least = 1 + math.Floor(f.allocated/eden) // its first eden is a twentieth of the heap
		}
	}
	if eden == 0 || f.isConcurrent() {
		return nil
	}
	young := max(math.Floor(f.allocated/eden), least)
	return f.forecast(young+float64(f.full.count),
		model.Time(young)*max(f.young.mean, model.Millisecond)+f.full.total)
}

func explicitGC(f *facts) *model.Finding {
	asked := &f.explicit
	calls := f.fullAmong(asked)
	if calls == 0 {
		return nil
	}
	cause := asked.worst.Class.Cause
	finding := asked.finding(idExplicitGC, fmt.Sprintf("%s forced %s, taking %s", cause,
		model.Counted(calls, "Full GC"), asked.total))
	finding.Culprit = cause
	finding.Explains = f.overheadOf(asked.total)
	isHabit := calls >= 3 && (!f.Timed || float64(asked.total) >= 0.01*float64(f.busy.length))
	if !isHabit && asked.worst.Length < f.longStop()/2 && f.share(asked.total) < f.limits.Share(fullGCPercent) {
		finding.Severity, finding.Explains = model.Info, nil
	}
	if finding.Severity == model.Info {
		finding.Detail = "The program or a library asked for it. At this cost it does no harm."
		return finding
	}
	if !hotspot.ContainsAny(cause, hotspot.CauseSystemGC) {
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
		const pausesOfCycle = 3
		i, j := f.Pauses.Starting(f.r)
		cycles := min(model.Time(calls)*(f.young.length+2*model.Millisecond), asked.total/10)
		finding.Expected = f.forecast(float64(j-i-asked.count+pausesOfCycle*calls), f.paused-asked.total+cycles)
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
	f.sample(func(c *hotspot.Collection) {
		if c.Detail == nil || !hotspot.Known(c.Detail.Spaces[hotspot.SpaceMeta].Before) {
			return
		}
		space := c.Detail.Spaces[hotspot.SpaceMeta]
		m.peak = max(m.peak, float64(space.Before))
		m.loaded += max(float64(space.Before)-m.lastKept, 0)
		m.lastKept = float64(space.After)
		if m.firstKept == 0 {
			m.firstKept = m.lastKept
		}
	})
	return m
}

func metaspacePressure(f *facts) *model.Finding {
	forced := &f.metaspace
	full := f.fullAmong(forced)
	// Most programs pass the first few thresholds while they load their classes.
	if forced.count == 0 || f.run.OpenJ9 || float64(forced.count) < f.limits.Of(metaspaceCollections) && full < 2 &&
		forced.worst.Length <= f.longStop() {
		return nil
	}
	space, start, limit := "Metaspace", metaspaceStart, metaspaceLimit
	given := f.run.FlagValue("MaxMetaspaceSize")
	if f.hasPermanentGeneration(&forced.worst) {
		space, start, limit = "The permanent generation", permanentStart, permanentLimit
		given = f.run.FlagValue("MaxPermSize")
	}
	finding := forced.finding(idMetaspace, fmt.Sprintf("%s filled up and forced %s%s", space,
		model.Counted(forced.count, "collection"), When(forced.total > 0, ", taking "+forced.total.String())))
	finding.Evidence = forced.span
	finding.Explains = f.overheadOf(forced.total)
	if full == 0 && forced.count < 20 && f.share(forced.total) < 0.01 {
		finding.Severity, finding.Explains = model.Info, nil
	}
	classes := f.measureClasses()
	wanted := roundUp(max(2*classes.peak, min(3*classes.loaded, gibibyte), 256*mebibyte,
		2*f.run.FlagValue(f.name(start)[len("-XX:"):])))
	finding.Culprit = f.name(start)
	finding.Flags = f.flag(start, inFlag(wanted))
	isGrowing := classes.lastKept > 1.5*classes.firstKept && classes.loaded < 1.5*classes.peak
	// A unified log does not give the flags, and only a limit keeps the threshold from rising.
	seemsCapped := !f.run.KnowsFlags() && (!isGrowing || slices.ContainsFunc(forced.kinds, isLastResort) ||
		full > 0 && f.run.Collector == hotspot.G1)
	if given > 0 && given < wanted || given == 0 && (seemsCapped || start == permanentStart) {
		most := 2 * wanted
		if classes.peak == 0 {
			most = max(most, 2*gibibyte) // so as not to lower it
		}
		finding.Flags = append(finding.Flags, f.flag(limit, inFlag(most))...)
		if given > 0 && given < 2*classes.peak {
			finding.Culprit = f.name(limit)
		}
	}
	if room := f.run.FlagValue("CompressedClassSpaceSize"); room > 0 && room < wanted/2 {
		finding.Flags = append(finding.Flags, f.flag(classSpaceLimit, inFlag(min(wanted, gibibyte)))...)
	}
	finding.Expected = f.forecastWithout(forced)
	finding.Detail = sentences("The JVM collects each time that its classes pass a threshold, however empty the "+
		"heap is.",
		When(classes.peak > 0, "They reached "+size(classes.peak)+When(given > 0, ", of at most "+size(given))+"."),
		When(classes.loaded > 2*classes.peak,
			"Most are unloaded again, so something keeps making classes that it could reuse."),
		When(classes.loaded <= 2*classes.peak, "If they never stop growing, class loaders are leaking."))
	return finding
}

func isLastResort(c *hotspot.Class) bool {
	return hotspot.ContainsAny(c.Cause, "Last ditch", "Clear Soft")
}
