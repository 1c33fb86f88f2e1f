package hotspot

import (
	"context"
	"slices"
	"strings"

	"fermata/model"
)

// stopsOf lays out all that held the program back. It returns nil if the log does not tell when the program stood still.
func (v *View) stopsOf(world *worldStops) *model.Stops {
	if v.HidesPauses() && v.Safepoints.Len()+v.Stalls.Len() == 0 {
		return nil
	}
	stops := world.catchUp(v).WithStalls(v.stallList)
	if v.Timed {
		for _, report := range v.pacing.Between(0, v.pacing.Len()) {
			stops.AddPacing(report.Range, report.paced)
		}
	}
	return stops
}

// worldStops lists the safepoints, and the pauses that the log gives no safepoint for. It is kept from one snapshot to
// the next, so that a growing log costs only what is new.
type worldStops struct {
	stops                model.Stops
	safepoints, pauses   int            // how many are in it
	pauseKinds, ownKinds []model.KindID // in stops, by the kind of a pause and of a safepoint
	hidesPauses          bool
}

// catchUp returns a snapshot.
func (w *worldStops) catchUp(v *View) *model.Stops {
	if v.Safepoints.Len() == 0 {
		return model.StopsOf(&v.Pauses)
	}
	if !w.stillHolds(v) {
		w.reset(v)
	}
	for ; w.safepoints < v.Safepoints.Len(); w.safepoints++ {
		w.addBarePauses(v, int(v.safepointLog.firstPauses.At(w.safepoints)))
		w.addSafepoint(v)
	}
	w.addBarePauses(v, v.Pauses.Len())
	return new(w.stops)
}

// stillHolds is false if the kinds have changed, or the last pauses have turned out to lie in a safepoint.
func (w *worldStops) stillHolds(v *View) bool {
	isKept := func(id model.KindID, kind model.Kind) bool { return w.stops.List.Kinds[id] == kind }
	if !slices.EqualFunc(w.pauseKinds, v.Pauses.Kinds, isKept) || len(w.ownKinds) != len(v.Safepoints[0].Kinds) {
		return false
	}
	takesBack := w.safepoints < v.Safepoints.Len() && int(v.safepointLog.firstPauses.At(w.safepoints)) < w.pauses
	return !takesBack && w.hidesPauses == v.HidesPauses()
}

func (w *worldStops) reset(v *View) {
	*w = worldStops{hidesPauses: v.HidesPauses()}
	for _, kind := range v.Pauses.Kinds {
		w.pauseKinds = append(w.pauseKinds, w.stops.List.Intern(kind))
	}
	for _, kind := range v.Safepoints[0].Kinds {
		own := model.Kind{Name: "Safepoint", Cause: kind.Cause, Tone: model.ToneSafepoint, NoPause: true}
		w.ownKinds = append(w.ownKinds, w.stops.List.Intern(own))
	}
}

func (w *worldStops) addBarePauses(v *View, end int) {
	for ; w.pauses < end; w.pauses++ {
		pause := v.Pauses.At(w.pauses)
		w.stops.Append(pause.From, model.StopParts{GC: pause.Length()}, w.pauseKinds[pause.Kind], 0)
	}
}

// addSafepoint adds the next one, with the pauses that it holds.
func (w *worldStops) addSafepoint(v *View) {
	row, safepoint := v.safepointAt(w.safepoints)
	kind := w.ownKinds[safepoint.Kind]
	var parts model.StopParts
	longest := model.Time(-1)
	for end := int(v.safepointLog.pauseEnds.At(w.safepoints)); w.pauses < end; w.pauses++ {
		pause := v.Pauses.At(w.pauses)
		parts.GC += pause.Length()
		if pause.Length() > longest {
			longest, kind = pause.Length(), w.pauseKinds[pause.Kind]
		}
	}
	rest := max(safepoint.Length()-parts.GC, 0)
	parts.Sync = min(max(TimeToReach(safepoint), 0), rest)
	if w.hidesPauses && row == RowCollector {
		parts.GC = rest - parts.Sync
	} else {
		parts.Other = rest - parts.Sync
	}
	w.stops.Append(safepoint.From, parts, kind, int64(w.safepoints+1))
}

// describeStop takes a stop whose Ref is its safepoint's place in the log, from 1, or else 0.
func (v *View) describeStop(_ context.Context, stop model.Interval) ([]model.Section, error) {
	section := model.Section{Title: "Safepoint"}
	if stop.Ref > 0 {
		index := int(stop.Ref - 1)
		_, safepoint := v.safepointAt(index)
		if operation := v.Safepoints[0].Kinds[safepoint.Kind].Cause; operation != "" {
			section.Add("Operation", model.Text(operation))
		}
		if reach := TimeToReach(safepoint); reach >= 0 {
			section.Add("Time to reach it", model.Duration(reach))
		}
		if late := v.lateThreadsOf(index); len(late) > 0 {
			last := model.Fact{Name: "Last to stop", Key: model.KeyLastToStop, Value: model.Text(strings.Join(late, ", "))}
			section.Facts = append(section.Facts, last)
		}
	}
	return Filled(section, v.describeStalledThreads(stop.Range)), nil
}
