package hotspot

import (
	"context"
	"slices"
	"sort"
	"strconv"

	"fermata/model"
	"fermata/model/heapmap"
)

// View is a snapshot of a Writer, with all that describes it in the model's terms. Any goroutine may read it.
type View struct {
	store
	Runs  []Run
	Timed bool // the times between collections are real
	// ReadCloseup tells of a pause, by its index among the collections. It gives the stored phases, unless a format
	// that can tell more replaces it before calling Trace.
	ReadCloseup func(index int) (*Closeup, error)

	stallList, AllocationStalls *model.Intervals
	Stops                       *model.Stops // nil if it is not known when the program stood still
	heapMap                     *heapmap.Map
	start                       model.Time // nothing is recorded before it
}

// View takes a snapshot. Timed is false if only the order and the lengths of the collections are known.
func (w *Writer) View(timed bool) *View {
	v := &View{store: w.store, Timed: timed, heapMap: w.Regions.Snapshot()}
	for _, run := range w.allRuns {
		v.Runs = append(v.Runs, *run)
	}
	v.ReadCloseup = v.storedCloseup
	v.stallList = v.sortedStalls(ForAllocation, ForRelocation)
	v.AllocationStalls = v.sortedStalls(ForAllocation)
	v.Stops = v.stopsOf(&w.world)
	return v
}

// Trace gives the tracks, sheets and figures. The format adds its name, rules, hints, notices and events.
func (v *View) Trace() *model.Trace {
	last := v.MainRun()
	trace := &model.Trace{
		Duration: v.Extent().To, Untimed: !v.Timed, Flags: last.flags, PauseTarget: last.PauseTarget, HeapMap: v.heapMap,
		Tracks: v.tracks(), TrackSources: v.trackSources(), Sheets: v.sheets(),
		RuntimeStats:  func(_ context.Context, r model.Range) (model.RuntimeStats, error) { return v.figures(r), nil },
		DescribePause: v.describePause, Stops: v.Stops, DescribeStop: v.describeStop,
		Memory: v.headlineMemory, Start: v.start,
	}
	if v.Stops != nil {
		trace.Duration = max(trace.Duration, v.Stops.List.End())
	}
	if !v.HidesPauses() {
		v.Pauses.PauseColumns = v.pauseColumns()
		trace.Pauses = &v.Pauses
	}
	for _, run := range v.Runs {
		trace.Runs = append(trace.Runs, model.Run{Range: run.Range, Uptime: run.Uptime, Wall: run.Wall})
	}
	if last.Collector != "" {
		trace.Runtime = append(trace.Runtime, string(last.Collector))
	}
	if release := last.Release(); release > 0 {
		trace.Runtime = append(trace.Runtime, "JDK "+strconv.Itoa(release))
	}
	return trace
}

// MainRun is the last run in which anything was collected.
func (v *View) MainRun() *Run {
	for i := range slices.Backward(v.Runs) {
		if v.Runs[i].Collections > 0 {
			return &v.Runs[i]
		}
	}
	return &v.Runs[len(v.Runs)-1]
}

// HidesPauses reports whether there were pauses that the log leaves out, as plain -Xlog:gc does with ZGC, and
// -Xlog:safepoint with any collector.
func (v *View) HidesPauses() bool {
	if v.Collections.Len() == 0 {
		return v.Safepoints.Len() > 0 && v.Holds&HoldsStart == 0
	}
	return v.Pauses.Len() == 0 && v.MainRun().Collector == ZGC
}

func (v *View) hasSizes() bool { return v.heap.Len()+v.used.digest.Len() > 0 }

func (v *View) tracks() []model.Track {
	var tracks []model.Track
	add := func(wanted bool, track model.Track) {
		if wanted {
			tracks = append(tracks, track)
		}
	}
	add(!v.HidesPauses(), model.Track{ID: "pauses", Title: "Pauses", Shape: model.Pauses{Intervals: &v.Pauses}})
	add(v.phases.Len() > 0, model.Track{ID: "phases", Title: "Phases", Shape: v.phaseCloseup()})
	add(v.Holds&HoldsWorkerTimes != 0, model.Track{
		ID: "workers", Title: "GC workers", Note: "order assumed", Shape: v.workerCloseup(),
	})
	work := func(id, title string, list *rows) model.Track {
		return model.Track{ID: id, Title: title, Shape: model.Bars{Rows: list.Filled()}, Inspect: describeWork}
	}
	if v.Cycles.Len() > 0 {
		phases := work("concurrent-phases", "Concurrent phases", &v.Concurrent)
		phases.Hidden = true
		add(true, work("concurrent", "Concurrent cycles", &v.Cycles))
		add(v.Concurrent.Len() > 0, phases)
	} else {
		add(v.Concurrent.Len() > 0, work("concurrent", "Concurrent phases", &v.Concurrent))
	}
	add(v.Safepoints.Len() > 0, model.Track{
		ID: "safepoints", Title: "Safepoints", Shape: model.Bars{Rows: v.Safepoints.Filled()}, Inspect: v.describeSafepoint,
		Hidden: !v.HidesPauses(), // the chart of the stops has them
	})
	add(v.Stalls.Len() > 0, model.Track{
		ID: "stalls", Title: "Allocation stalls", Shape: model.Pauses{Intervals: v.stallList}, Inspect: v.describeStall,
	})
	add(v.hasSizes(), model.Track{ID: "heap", Title: "Heap", Shape: v.heapChart()})
	return tracks
}

func (v *View) heapChart() model.Chart {
	chart := model.Chart{Unit: model.UnitBytes, Major: true}
	add := func(name string, tone model.Tone, style model.LayerStyle, series *model.Series) {
		if series.Extremes(0, series.Len()).Known {
			chart.Layers = append(chart.Layers, model.Layer{Name: name, Tone: tone, Style: style, Series: series})
		}
	}
	for layer, space := range stackedSpaces() {
		if space != SpaceHumongous || v.Holds&holdsHumongous != 0 {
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

// RunAt returns the run in progress at an instant.
func (v *View) RunAt(t model.Time) *Run {
	return &v.Runs[max(sort.Search(len(v.Runs), func(i int) bool { return v.Runs[i].From > t })-1, 0)]
}

// RunRange is the part of the axis that belongs to a run. The last one's holds the last instant too.
func (v *View) RunRange(i int) model.Range {
	if i == len(v.Runs)-1 {
		return model.Range{From: v.Runs[i].From, To: model.Forever}
	}
	return v.Runs[i].Range
}

// lastRun returns the last run that r touches.
func (v *View) lastRun(r model.Range) *Run { return v.RunAt(max(r.To-1, r.From)) }

func (v *View) Extent() model.Range { return model.Range{From: v.start, To: v.Runs[len(v.Runs)-1].To} }
