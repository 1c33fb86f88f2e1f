package analysis

import (
	"context"

	"fermata/model"
)

// Throughput returns the share of r that lies outside all pauses, or false if the trace cannot tell.
func Throughput(trace *model.Trace, r model.Range) (float64, bool) {
	r = r.Clip(trace.Extent())
	if trace.Pauses == nil || trace.Untimed || r.Length() == 0 {
		return 0, false
	}
	return 1 - float64(trace.Pauses.Covered(r))/float64(r.Length()), true
}

// Overview gives the figures of a range that do not depend on the format.
func Overview(ctx context.Context, trace *model.Trace, r model.Range) ([]model.Section, error) {
	var sections []model.Section
	for _, section := range []model.Section{timeSection(trace, r), pauseSection(trace, r)} {
		if len(section.Facts) > 0 {
			sections = append(sections, section)
		}
	}
	return sections, ctx.Err()
}

func timeSection(trace *model.Trace, r model.Range) model.Section {
	section := model.Section{Title: "Time"}
	if trace.Untimed {
		return section
	}
	r = r.Clip(trace.Extent())
	section.Add("Length", model.Duration(r.Length()))
	for _, track := range trace.Tracks {
		if activity, is := track.Shape.(model.Activity); is {
			addShares(&section, activity, r)
			return section // throughput would count idle time as productive
		}
	}
	if share, known := Throughput(trace, r); known {
		section.Add("Throughput", model.UnitShare.Of(share))
	}
	return section
}

// addShares divides up the time for which the lanes are known: what is unknown is never counted as idle.
func addShares(section *model.Section, activity model.Activity, r model.Range) {
	var known float64
	var busy [model.BusyStates]float64
	for _, lane := range activity.Lanes {
		known += float64(r.Clip(lane.Extent()).Length())
		for s, total := range lane.Totals(r) {
			busy[s] += float64(total)
		}
	}
	idle := known
	for s, state := range activity.Style.States {
		if state.Name != "" && (busy[s] > 0 || s == 0) {
			section.Add(model.Capitalised(state.Name), model.Share(busy[s], known))
		}
		idle -= busy[s]
	}
	if activity.Style.Idle != "" {
		section.Add(model.Capitalised(activity.Style.Idle), model.Share(max(idle, 0), known))
	}
}

const fullFact = "Full"

func pauseSection(trace *model.Trace, r model.Range) model.Section {
	section := model.Section{Title: "Pauses"}
	if trace.Pauses == nil {
		return section
	}
	stats := Measure(trace.Pauses, r)
	section.Add("Count", model.Count(stats.Count))
	if stats.Count == 0 {
		return section
	}
	if stats.Full > 0 {
		section.Add(fullFact, model.Count(stats.Full))
	}
	section.Add("Total", model.Duration(stats.Total))
	longest := trace.Pauses.At(stats.Longest).Range
	section.Facts = append(section.Facts, model.Fact{Name: "Longest", Value: model.Duration(stats.Max), Place: &longest})
	if stats.Count == 1 {
		return section
	}
	section.Add("99th percentile", model.Duration(stats.P99))
	section.Add("Median", model.Duration(stats.P50))
	section.Add("Mean", model.Duration(stats.Mean).With("± "+stats.Deviation.String()))
	if length := r.Clip(trace.Extent()).Length(); !trace.Untimed && length > 0 {
		section.Add("One every", model.Duration(length/model.Time(stats.Count)))
	}
	return section
}
