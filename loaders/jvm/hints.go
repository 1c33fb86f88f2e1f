package jvm

import (
	"fermata/loaders/hotspot"
	"fermata/model"
)

// hints name the flags that would add what the log lacks.
func hints(v *hotspot.View) []model.Hint {
	var hints []model.Hint
	r := v.MainRun()
	add := func(lacking bool, feature model.Feature, unified, legacy string) {
		flag := "-Xlog:" + unified
		if r.Predates(9) {
			flag = legacy
		}
		if lacking {
			hints = append(hints, model.Hint{Feature: feature, Advice: "Run with " + flag})
		}
	}
	add(v.HidesPauses(), model.PausesFeature, "gc*", "-XX:+PrintGCDetails")
	if v.Collections.Len() == 0 {
		return hints
	}
	generational := r.Collector != hotspot.ZGC && r.Collector != hotspot.Shenandoah
	add(!v.Timed, "Times and rates", "gc*:file=gc.log:time,uptime,level,tags",
		"-XX:+PrintGCTimeStamps -XX:+PrintGCDateStamps")
	add(generational && v.Holds&hotspot.HoldsSpaces == 0, "Heap by generation, phases and CPU times", "gc*",
		"-XX:+PrintGCDetails")
	add(v.Holds&(hotspot.HoldsHiddenAllocation|hotspot.HoldsCopiedAllocation) != 0, "Exact allocation", "gc*",
		"-XX:+PrintGCDetails")
	add(v.Safepoints.Len() == 0, "Safepoints", "safepoint", "-XX:+PrintGCApplicationStoppedTime")
	add(generational && r.Collector != hotspot.Parallel && v.Ages.Len() == 0, "Tenuring ages", "gc+age=trace",
		"-XX:+PrintTenuringDistribution")
	add(r.Collector == hotspot.G1 && v.Holds&hotspot.HoldsWorkerTimes == 0, "GC workers", "gc+phases*=trace", finestFlags)
	add(r.Collector == hotspot.G1 && v.Holds&hotspot.HoldsRegions == 0, model.HeapMapFeature,
		"gc+heap+region=trace"+orRun, "-XX:+UnlockDiagnosticVMOptions -XX:+G1PrintHeapRegions"+orRun)
	return hints
}

const orRun = ", or through fermata run --heap-map"

const finestFlags = "-XX:+UnlockExperimentalVMOptions -XX:G1LogLevel=finest"
