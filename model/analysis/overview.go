package analysis

import (
	"slices"

	"fermata/model"
)

// The keys of the overview's sections and figures, by which a comparison lines up two traces.
const (
	keyTime = model.FirstOwnKey + iota
	keyStops
	keyPauses
	keyLength
	keyThroughput
	keyStopped
	keyP99
	keyMedian
	keyMean
	keyInterval
)

// Throughput returns the share of r that lies outside all stops, or false if the trace cannot tell.
func Throughput(trace *model.Trace, r model.Range) (float64, bool) {
	r = r.Clip(trace.Extent())
	if trace.Stops == nil || trace.Untimed || r.Length() == 0 || IsUnread(trace) {
		return 0, false
	}
	return 1 - float64(trace.Stops.Lost(r))/float64(r.Length()), true
}

// ThroughputValue gives the Throughput for people. It is marked as a bound if the trace may lack stops.
func ThroughputValue(trace *model.Trace, r model.Range) (model.Value, bool) {
	share, known := Throughput(trace, r)
	if !known {
		return model.Value{}, false
	}
	throughput := model.UnitShare.Of(share)
	if StopsArePartial(trace) || trace.StopThreshold > 0 || HasHoles(trace) {
		return throughput.With(model.OrLess), true
	}
	return throughput, true
}

// Overview gives the figures of a range that do not depend on the format.
func Overview(trace *model.Trace, r model.Range) []model.Section {
	return OverviewWith(trace, r, StopsDiffer(trace))
}

// Brief is the Overview for a narrow pane: the time, the stops and the heap.
func Brief(trace *model.Trace, r model.Range) []model.Section {
	sections := Overview(trace, r)
	memory := memorySection(trace, r)
	if len(memory.Facts) == 0 {
		return sections
	}
	return slices.Insert(sections, min(2, len(sections)), memory)
}

// OverviewWith is the Overview with or without its section on stops, so that two traces can be given the same.
func OverviewWith(trace *model.Trace, r model.Range, withStops bool) []model.Section {
	sections := []model.Section{timeSection(trace, r)}
	if withStops && trace.Stops != nil {
		sections = append(sections, stopSection(trace, r))
	}
	if trace.Pauses != nil {
		sections = append(sections, pauseSection(trace, r))
	}
	return slices.DeleteFunc(sections, func(section model.Section) bool { return len(section.Facts) == 0 })
}

func add(section *model.Section, key model.Key, name string, value model.Value) {
	section.Facts = append(section.Facts, model.Fact{Name: name, Key: key, Value: value})
}

func timeSection(trace *model.Trace, r model.Range) model.Section {
	section := model.Section{Title: "Time", Key: keyTime}
	if trace.Untimed {
		return section
	}
	r = r.Clip(trace.Extent())
	add(&section, keyLength, "Length", model.Duration(r.Length()))
	for _, track := range trace.Tracks {
		if activity, is := track.Shape.(model.Activity); is {
			addShares(&section, trace, activity, r)
			return section // throughput would count idle time as productive
		}
	}
	if throughput, known := ThroughputValue(trace, r); known {
		add(&section, keyThroughput, "Throughput", throughput)
		addStopped(&section, trace.Stops, r)
	}
	return section
}

// addStopped gives the share of r that the program was held back for, and what that went on.
func addStopped(section *model.Section, stops *model.Stops, r model.Range) {
	share := func(part model.Time) model.Value { return model.Share(part, r.Length()) }
	add(section, keyStopped, "Stopped", share(stops.Lost(r)))
	if stops.BeyondPauses() {
		section.Facts = append(section.Facts, partFacts(stops.PartsWithin(r), 1, share)...)
	}
}

// addShares divides up the time for which the lanes are known: what is unknown is never counted as idle.
// The lanes' own states of collection give way to the stops, so that there is one share for GC.
func addShares(section *model.Section, trace *model.Trace, activity model.Activity, r model.Range) {
	var known float64
	var busy [model.BusyStates]float64
	for _, lane := range activity.Lanes {
		known += float64(r.Clip(lane.Extent()).Length())
		for s, total := range lane.Totals(r) {
			busy[s] += float64(total)
		}
	}
	idle := known
	throughput, hasStops := Throughput(trace, r)
	for s, state := range activity.Style.States {
		if hasStops && state.Stopped {
			continue
		}
		if state.Name != "" && (busy[s] > 0 || s == 0) {
			section.Add(model.Capitalised(state.Name), model.Share(busy[s], known))
		}
		idle -= busy[s]
	}
	if hasStops {
		addStopped(section, trace.Stops, r)
		idle -= (1 - throughput) * known
	}
	if activity.Style.Idle != "" {
		section.Add(model.Capitalised(activity.Style.Idle), model.Share(max(idle, 0), known))
	}
}

func stopSection(trace *model.Trace, r model.Range) model.Section {
	section := model.Section{Title: "Stops", Key: keyStops}
	stats := Measure(&trace.Stops.List, r)
	parts := trace.Stops.Parts(r)
	add(&section, model.KeyCount, "Count", model.Count(stats.Count))
	if parts.Total() > 0 {
		add(&section, model.KeyTotal, "Total", model.Duration(parts.Total()))
	}
	if pacing := trace.Stops.Pacing(r); pacing > 0 {
		section.Facts = append(section.Facts, model.Fact{Name: "Of it, pacing", Value: model.Duration(pacing), Depth: 1})
	}
	addLengths(&section, &trace.Stops.List, stats)
	return section
}

func pauseSection(trace *model.Trace, r model.Range) model.Section {
	section := model.Section{Title: "Pauses", Key: keyPauses}
	stats := Measure(trace.Pauses, r)
	add(&section, model.KeyCount, "Count", model.Count(stats.Count))
	if stats.Count == 0 {
		return section
	}
	if stats.Full > 0 {
		add(&section, model.KeyFull, "Full", model.Count(stats.Full))
	}
	add(&section, model.KeyTotal, "Total", model.Duration(stats.Total))
	addLengths(&section, trace.Pauses, stats)
	if stats.Count == 1 {
		return section
	}
	add(&section, keyMean, "Mean", model.Duration(stats.Mean).With("± "+stats.Deviation.String()))
	if length := r.Clip(trace.Extent()).Length(); !trace.Untimed && length > 0 {
		add(&section, keyInterval, "One every", model.Duration(length/model.Time(stats.Count)))
	}
	return section
}

func addLengths(section *model.Section, list *model.Intervals, stats Stats) {
	if stats.Count == 0 {
		return
	}
	longest := list.At(stats.Longest).Range
	fact := model.Fact{Name: "Longest", Key: model.KeyMax, Value: model.Duration(stats.Max), Place: &longest}
	section.Facts = append(section.Facts, fact)
	if stats.Count > 1 {
		add(section, keyP99, "99th percentile", model.Duration(stats.P99))
		add(section, keyMedian, "Median", model.Duration(stats.P50))
	}
}

func memorySection(trace *model.Trace, r model.Range) model.Section {
	section := model.Section{Title: "Heap"}
	if trace.Memory == nil {
		return section
	}
	memory := trace.Memory(r)
	section.Add("Peak", memory.Peak)
	section.Add("Limit", memory.Limit)
	section.Add("Live set", memory.Live)
	section.Add("Allocation rate", memory.AllocationRate)
	return section
}
