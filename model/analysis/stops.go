package analysis

import (
	"context"
	"slices"

	"fermata/model"
)

// PausesTrack is the ID of the pause chart, which draws whole stops.
const PausesTrack = "pauses"

const stopsByKindSheet, stopsSheet = "stops-by-kind", "stops"

// maxPausesDescribed keeps the description of a long allocation stall short.
const maxPausesDescribed = 4

// StopsDiffer reports whether a trace's stops tell anything that its pauses do not.
func StopsDiffer(trace *model.Trace) bool {
	return trace.Stops != nil && (trace.Stops.BeyondPauses() || trace.Stops.Len() != trace.Pauses.Len())
}

// StopsArePartial reports whether a trace tells only of waits for memory, and neither of pauses nor of safepoints.
func StopsArePartial(trace *model.Trace) bool {
	if trace.Stops == nil || trace.Pauses != nil {
		return false
	}
	parts := trace.Stops.Parts(model.Everything())
	return parts.Allocation == parts.Total()
}

// pauseChart copies some tracks and points to the pause chart among them, which it adds if there is none.
func pauseChart(tracks []model.Track) ([]model.Track, *model.Track) {
	tracks = slices.Clone(tracks)
	at := slices.IndexFunc(tracks, func(track model.Track) bool { return track.ID == PausesTrack })
	if at < 0 {
		at = 0
		tracks = slices.Insert(tracks, at, model.Track{ID: PausesTrack, Title: "Pauses"})
	}
	return tracks, &tracks[at]
}

// withStopChart makes the pause chart draw the trace's stops.
func withStopChart(trace *model.Trace) []model.Track {
	tracks, chart := pauseChart(trace.Tracks)
	chart.Shape = model.Pauses{Intervals: &trace.Stops.List, Stops: trace.Stops}
	chart.Inspect = func(ctx context.Context, stop model.Interval) ([]model.Section, error) {
		return DescribeStop(ctx, trace, stop)
	}
	if trace.Stops.BeyondPauses() {
		chart.Title = "Stops"
	}
	return tracks
}

// DescribeStop tells a stop's parts, what its runtime knows of it, and then what is known of the pauses in it.
func DescribeStop(ctx context.Context, trace *model.Trace, stop model.Interval) ([]model.Section, error) {
	var sections []model.Section
	if i := trace.Stops.List.Index(stop.Range); i >= 0 {
		parts := trace.Stops.PartsAt(i)
		if parts.GC < parts.Total() {
			sections = append(sections, model.Section{Title: "Parts of the stop", Facts: partFacts(parts, 0, model.Duration)})
		}
	}
	if trace.DescribeStop != nil {
		own, err := trace.DescribeStop(ctx, stop)
		if err != nil {
			return sections, err
		}
		sections = append(sections, own...)
	}
	pauses := pausesIn(trace.Pauses, stop.Range)
	for _, pause := range pauses {
		if len(pauses) > 1 {
			heading := model.Section{Title: KindLabel(trace.Pauses.Kinds[pause.Kind])}
			heading.Add("Pause", model.Duration(pause.Length()))
			sections = append(sections, heading)
		}
		if trace.DescribePause == nil {
			continue
		}
		details, err := trace.DescribePause(ctx, pause)
		sections = append(sections, details...)
		if err != nil {
			return sections, err
		}
	}
	return sections, nil
}

// pausesIn returns the first few pauses that overlap a stop.
func pausesIn(pauses *model.Intervals, stop model.Range) []model.Interval {
	var found []model.Interval
	for i := range pauses.Open(stop.From) {
		// Rounded stamps can make the pause before reach a little way in.
		if pause := pauses.At(i); pause.Clip(stop).Length() > pause.Length()/2 {
			found = append(found, pause)
		}
	}
	for _, pause := range pauses.In(model.Range{From: stop.From, To: max(stop.To, stop.From+1)}) {
		if len(found) >= maxPausesDescribed {
			break
		}
		found = append(found, pause)
	}
	return found
}

// partFacts lists the parts that took any time.
func partFacts(parts model.StopParts, depth int, value func(model.Time) model.Value) []model.Fact {
	var facts []model.Fact
	for _, part := range parts.Named() {
		if part.Time > 0 {
			facts = append(facts, model.Fact{Name: model.Capitalised(part.Name), Value: value(part.Time), Depth: depth})
		}
	}
	return facts
}

func stopSheets(trace *model.Trace) []model.Sheet {
	list := &trace.Stops.List
	var parts []model.TableColumn
	for p, part := range trace.Stops.Parts(model.Everything()).Named() {
		if part.Time > 0 {
			length := func(i int) model.Time { return trace.Stops.PartsAt(i).Named()[p].Time }
			parts = append(parts, model.TimeColumn(model.Capitalised(part.Name), length))
		}
	}
	byKind := model.Sheet{ID: stopsByKindSheet, Tab: "stops", Title: "By kind", ComparedBy: "kind"}
	every := model.Sheet{ID: stopsSheet, Tab: "stops", Title: "Every stop"}
	return []model.Sheet{groupSheet(byKind, list, "Kind", byKindOrOperation), memberSheet(every, trace, list, parts)}
}

// byKindOrOperation keeps apart the stops that hold no pause, such as a thread dump and a heap dump.
func byKindOrOperation(kind model.Kind) model.Kind {
	if kind.NoPause {
		return model.Kind{Name: KindLabel(kind)}
	}
	return ByName(kind)
}
