package rules

import (
	"fmt"
	"math"
	"strings"

	"fermata/loaders/hotspot"
)

// setting is something that a JVM can be told. Its value is its wording for HotSpot, in which %s stands for a value.
type setting string

const (
	maxHeap            setting = "-Xmx%s"
	initialHeap        setting = "-Xms%s"
	youngSize          setting = "-Xmn%s"
	fixedSpaces        setting = "-XX:-UseAdaptiveSizePolicy"
	pauseGoal          setting = "-XX:MaxGCPauseMillis=%s"
	regionSize         setting = "-XX:G1HeapRegionSize=%s"
	markingStart       setting = "-XX:InitiatingHeapOccupancyPercent=%s"
	fixedMarkingStart  setting = "-XX:-G1UseAdaptiveIHOP"
	ignoreExplicit     setting = "-XX:+DisableExplicitGC"
	concurrentExplicit setting = "-XX:+ExplicitGCInvokesConcurrent"
	metaspaceStart     setting = "-XX:MetaspaceSize=%s"
	metaspaceLimit     setting = "-XX:MaxMetaspaceSize=%s"
	classSpaceLimit    setting = "-XX:CompressedClassSpaceSize=%s"
	permanentStart     setting = "-XX:PermSize=%s"
	permanentLimit     setting = "-XX:MaxPermSize=%s"
	scavengeFirst      setting = "-XX:+CMSScavengeBeforeRemark"
	precleanTime       setting = "-XX:CMSMaxAbortablePrecleanTime=%s"
	loopSafepoints     setting = "-XX:+UseCountedLoopSafepoints"
	loopStrips         setting = "-XX:LoopStripMiningIter=%s"
	noPacing           setting = "-XX:+UnlockExperimentalVMOptions -XX:-ShenandoahPacing"
)

// wording returns how a run's JVM spells a setting, or "" if it has no such thing. All that tells one JVM, collector
// or release from another in the matter of flags is here.
func wording(run *hotspot.Run, s setting) string {
	if run.OpenJ9 {
		return openJ9Wording(run, s)
	}
	isG1, isCMS := run.Collector == hotspot.G1, run.Collector == hotspot.CMS
	isShenandoah := run.Collector == hotspot.Shenandoah
	switch s {
	case youngSize:
		return When(run.Collector != hotspot.ZGC && !isShenandoah, string(s))
	case fixedSpaces:
		return When(run.Collector == hotspot.Parallel, string(s))
	case pauseGoal, regionSize:
		return When(isG1, string(s))
	case concurrentExplicit:
		return When(isG1 || isCMS || isShenandoah, string(s))
	case scavengeFirst, precleanTime:
		return When(isCMS, string(s))
	case loopStrips:
		return When(!run.Predates(10), string(s))
	case noPacing:
		return When(isShenandoah && run.Predates(25), string(s)) // deprecated since
	case markingStart:
		if isCMS {
			return "-XX:CMSInitiatingOccupancyFraction=%s"
		}
		if isG1 && run.Release() >= 27 {
			return "-XX:G1IHOP=%s"
		}
		return When(isG1, string(s))
	case fixedMarkingStart:
		if isCMS {
			return "-XX:+UseCMSInitiatingOccupancyOnly"
		}
		return When(isG1 && !run.Predates(9), string(s))
	}
	return string(s)
}

func openJ9Wording(run *hotspot.Run, s setting) string {
	switch s {
	case maxHeap, initialHeap:
		return string(s)
	case youngSize:
		return When(run.Collector == hotspot.Gencon || run.Collector == hotspot.Balanced, string(s))
	case ignoreExplicit:
		return "-Xdisableexplicitgc"
	}
	return ""
}

// name is a setting without its value, for use in a sentence.
func (f *facts) name(s setting) string {
	return strings.TrimSuffix(strings.TrimSuffix(wording(f.run, s), "%s"), "=")
}

// flag words a setting. It gives nothing if the JVM lacks it, or is known to have it already.
func (f *facts) flag(s setting, value string) []string {
	flag := strings.Replace(wording(f.run, s), "%s", value, 1)
	if flag == "" || f.run.HasOption(flag) {
		return nil
	}
	return strings.Fields(flag)
}

const (
	mebibyte = 1 << 20
	gibibyte = 1 << 30
)

// inFlag words a size as flags take it.
func inFlag(bytes float64) string {
	mebibytes := int64(math.Max(bytes/mebibyte, 1))
	if mebibytes%1024 == 0 {
		return fmt.Sprintf("%dg", mebibytes/1024)
	}
	return fmt.Sprintf("%dm", mebibytes)
}

// roundUp and roundDown give sizes that people would write: 4, 5, 6 or 7 times a power of two.
func roundUp(bytes float64) float64 {
	return math.Ceil(bytes/roundingStep(bytes)) * roundingStep(bytes)
}

func roundDown(bytes float64) float64 {
	return math.Floor(bytes/roundingStep(bytes)) * roundingStep(bytes)
}

func roundingStep(bytes float64) float64 {
	return math.Exp2(math.Floor(math.Log2(max(bytes, 8*mebibyte))) - 2)
}
