package jvm

import (
	"context"
	"slices"
	"strconv"

	"fermata/model"
)

// view is a snapshot of the store, with all that describes it in the model's terms.
type view struct {
	store
	log      *model.Events
	closeups *closeupCache
	timed    bool

	stallList, allocationStalls *model.Intervals
	stops                       *model.Stops // nil if the log does not tell
}

func (v *view) trace() *model.Trace {
	last := v.mainRun()
	v.stallList = v.sortedStalls(forAllocation, forRelocation)
	v.allocationStalls = v.sortedStalls(forAllocation)
	v.stops = v.stopsOf()
	trace := &model.Trace{
		Format: "jvm-gc", Duration: v.extent().To, Untimed: !v.timed, Flags: last.flags, PauseTarget: last.pauseTarget, Events: v.log,
		Tracks: v.tracks(), TrackSources: v.trackSources(), Sheets: v.sheets(), Rules: v.rules(), Hints: v.hints(),
		Figures:       func(_ context.Context, r model.Range) (model.Figures, error) { return v.figures(r), nil },
		DescribePause: v.describePause, Stops: v.stops, DescribeStop: v.describeStop,
	}
	if v.stops != nil {
		trace.Duration = max(trace.Duration, v.stops.List.End())
	}
	if !v.hidesPauses() {
		trace.Pauses = &v.pauses
	}
	for i := range v.runs {
		trace.Runs = append(trace.Runs, v.runs[i].export())
	}
	if last.collector != "" {
		trace.Runtime = append(trace.Runtime, string(last.collector))
	}
	if release := last.release(); release > 0 {
		trace.Runtime = append(trace.Runtime, "JDK "+strconv.Itoa(release))
	}
	return trace
}

// mainRun is the last run in which anything was collected.
func (v *view) mainRun() *run {
	for i := range slices.Backward(v.runs) {
		if v.runs[i].collections > 0 {
			return &v.runs[i]
		}
	}
	return &v.runs[len(v.runs)-1]
}

// hidesPauses reports whether there were pauses that the log leaves out, as plain -Xlog:gc does with ZGC, and
// -Xlog:safepoint with any collector.
func (v *view) hidesPauses() bool {
	if v.collections.len() == 0 {
		return v.safepoints.len() > 0 && v.holds&holdsStart == 0
	}
	return v.pauses.Len() == 0 && v.mainRun().collector == zgc
}

func (v *view) hasSizes() bool { return v.heap.Len()+v.used.digest.Len() > 0 }

func (v *view) tracks() []model.Track {
	var tracks []model.Track
	add := func(wanted bool, track model.Track) {
		if wanted {
			tracks = append(tracks, track)
		}
	}
	add(!v.hidesPauses(), model.Track{ID: "pauses", Title: "Pauses", Shape: model.Pauses{Intervals: &v.pauses}})
	add(v.phases.Len() > 0, model.Track{ID: "phases", Title: "Phases", Shape: v.phaseCloseup()})
	add(v.holds&holdsWorkerTimes != 0, model.Track{ID: "workers", Title: "GC workers", Note: "order assumed", Shape: v.workerCloseup()})
	work := func(id, title string, list *rows) model.Track {
		return model.Track{ID: id, Title: title, Shape: model.Bars{Rows: list.filled()}, Inspect: describeWork}
	}
	if v.cycles.len() > 0 {
		phases := work("concurrent-phases", "Concurrent phases", &v.concurrent)
		phases.Hidden = true
		add(true, work("concurrent", "Concurrent cycles", &v.cycles))
		add(v.concurrent.len() > 0, phases)
	} else {
		add(v.concurrent.len() > 0, work("concurrent", "Concurrent phases", &v.concurrent))
	}
	add(v.safepoints.len() > 0, model.Track{ID: "safepoints", Title: "Safepoints", Shape: model.Bars{Rows: v.safepoints.filled()}, Inspect: v.describeSafepoint})
	add(v.stalls.Len() > 0, model.Track{ID: "stalls", Title: "Allocation stalls", Shape: model.Pauses{Intervals: v.stallList}, Inspect: v.describeStall})
	add(v.hasSizes(), model.Track{ID: "heap", Title: "Heap", Shape: v.heapChart()})
	return tracks
}

func (v *view) heapChart() model.Chart {
	chart := model.Chart{Unit: model.UnitBytes, Major: true}
	add := func(name string, tone model.Tone, style model.LayerStyle, series *model.Series) {
		if series.Extremes(0, series.Len()).Known {
			chart.Layers = append(chart.Layers, model.Layer{Name: name, Tone: tone, Style: style, Series: series})
		}
	}
	for layer, space := range stackedSpaces() {
		if space != spaceHumongous || v.holds&holdsHumongous != 0 {
			add(space.String(), space.tone(), model.Stacked, v.heap.Top(layer, true))
		}
	}
	if v.old.Len() > 0 {
		v.old.Linear = true
		add("old", model.ToneOld, model.Stacked, &v.old)
		add("young", model.ToneEden, model.Stacked, v.used.series(&v.store))
	} else {
		add("used", model.ToneOld, model.Area, v.used.series(&v.store))
	}
	add("after GC", model.ToneLive, model.Line, v.afterGC.series(&v.store))
	v.live.Linear = v.live.Len() > 1 // a lone sample is held, or it would not show
	add("live", model.ToneHumongous, model.Line, &v.live)
	add("capacity", model.ToneMuted, model.Line, &v.capacity)
	return chart
}

func (s space) String() string {
	return [...]string{spaceEden: "eden", spaceSurvivor: "survivor", spaceOld: "old", spaceHumongous: "humongous", spaceMeta: "metaspace"}[s]
}

func (s space) tone() model.Tone {
	return [...]model.Tone{spaceEden: model.ToneEden, spaceSurvivor: model.ToneSurvivor, spaceOld: model.ToneOld, spaceHumongous: model.ToneHumongous}[s]
}

// hints name the flags that would add what the log lacks.
func (v *view) hints() []model.Hint {
	var hints []model.Hint
	r := v.mainRun()
	add := func(lacking bool, feature, unified, legacy string) {
		flag := "-Xlog:" + unified
		if r.legacy {
			flag = legacy
		}
		if lacking {
			hints = append(hints, model.Hint{Feature: feature, Advice: "Run with " + flag})
		}
	}
	if add(v.hidesPauses(), model.PausesFeature, "gc*", "-XX:+PrintGCDetails"); v.collections.len() == 0 {
		return hints
	}
	generational := r.collector != zgc && r.collector != shenandoah
	add(!v.timed, "Times and rates", "gc*:file=gc.log:time,uptime,level,tags", "-XX:+PrintGCTimeStamps -XX:+PrintGCDateStamps")
	add(generational && v.holds&holdsSpaces == 0, "Heap by generation, phases and CPU times", "gc*", "-XX:+PrintGCDetails")
	add(v.holds&(holdsHiddenAllocation|holdsCopiedAllocation) != 0, "Exact allocation", "gc*", "-XX:+PrintGCDetails")
	add(v.safepoints.len() == 0, "Safepoints", "safepoint", "-XX:+PrintGCApplicationStoppedTime")
	add(generational && r.collector != parallel && v.ages.Len() == 0, "Tenuring ages", "gc+age=trace", "-XX:+PrintTenuringDistribution")
	add(r.collector == g1 && v.holds&holdsWorkerTimes == 0, "GC workers", "gc+phases*=trace", finestFlags)
	add(r.collector == g1 && v.holds&holdsRegions == 0, model.HeapMapFeature,
		"gc+heap+region=trace"+orRun, "-XX:+UnlockDiagnosticVMOptions -XX:+G1PrintHeapRegions"+orRun)
	return hints
}

const orRun = ", or through fermata run --heap-map"

const finestFlags = "-XX:+UnlockExperimentalVMOptions -XX:G1LogLevel=finest"
