package hotspot

import (
	"context"
	"strings"

	"fermata/model"
)

// stopsOf lays out all that held the program back. It is done for each snapshot, since the last pauses of a growing
// log may yet turn out to lie in a safepoint. It returns nil if the log does not tell when the program stood still.
func (v *View) stopsOf() *model.Stops {
	if v.HidesPauses() && v.Safepoints.Len()+v.Stalls.Len() == 0 {
		return nil
	}
	stops := v.worldStops().WithStalls(v.stallList)
	if v.Timed {
		for _, report := range v.pacing.Between(0, v.pacing.Len()) {
			stops.AddPacing(report.Range, report.paced)
		}
	}
	return stops
}

// worldStops lists the safepoints, and the pauses that the log gives no safepoint for.
func (v *View) worldStops() *model.Stops {
	if v.Safepoints.Len() == 0 {
		return model.StopsOf(&v.Pauses)
	}
	stops := &model.Stops{}
	pauseKinds := make([]model.KindID, len(v.Pauses.Kinds))
	for id, kind := range v.Pauses.Kinds {
		pauseKinds[id] = stops.List.Intern(kind)
	}
	ownKinds := make([]model.KindID, len(v.Safepoints[0].Kinds))
	for id, kind := range v.Safepoints[0].Kinds {
		own := model.Kind{Name: "Safepoint", Cause: kind.Cause, Tone: model.ToneSafepoint, NoPause: true}
		ownKinds[id] = stops.List.Intern(own)
	}
	nextPause := 0
	addBarePauses := func(end int) {
		for ; nextPause < end; nextPause++ {
			pause := v.Pauses.At(nextPause)
			stops.Append(pause.From, model.StopParts{GC: pause.Length()}, pauseKinds[pause.Kind], 0)
		}
	}
	hidden := v.HidesPauses()
	for i := range v.safepointLog.places.Len() {
		row, safepoint := v.safepointAt(i)
		first := int(v.safepointLog.firstPauses.At(i))
		end := int(v.safepointLog.pauseEnds.At(i))
		addBarePauses(first)
		nextPause = end
		kind := ownKinds[safepoint.Kind]
		var parts model.StopParts
		longest := model.Time(-1)
		for k := first; k < end; k++ {
			pause := v.Pauses.At(k)
			parts.GC += pause.Length()
			if pause.Length() > longest {
				longest, kind = pause.Length(), pauseKinds[pause.Kind]
			}
		}
		rest := max(safepoint.Length()-parts.GC, 0)
		parts.Sync = min(max(TimeToReach(safepoint), 0), rest)
		if hidden && row == RowCollector {
			parts.GC = rest - parts.Sync
		} else {
			parts.Other = rest - parts.Sync
		}
		stops.Append(safepoint.From, parts, kind, int64(i+1))
	}
	addBarePauses(v.Pauses.Len())
	return stops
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
