package analysis

import (
	"slices"

	"fermata/model"
	"fermata/model/heapmap"
	"fermata/model/profile"
	"fermata/model/profile/holdups"
	"fermata/model/sched"
	"fermata/model/sched/rules"
)

// Enrich returns a copy of a trace with the sheets, track sources and rules that every format gets. It computes nothing
// until they are used. Enriching again replaces them, so a changed copy of a trace can be brought up to date.
func Enrich(trace *model.Trace) *model.Trace {
	rich := new(*trace)
	var first, last []model.Sheet
	var sources []model.TrackSource
	if rich.Pauses != nil && rich.Stops == nil {
		rich.Stops = model.StopsOf(rich.Pauses)
	}
	if rich.Stops != nil {
		rich.Tracks = withStopChart(rich)
	}
	if StopsDiffer(rich) {
		first = stopSheets(rich)
	}
	if rich.Pauses != nil {
		first = append(first, pauseSheets(rich)...)
	}
	threads := sched.PartsOf(rich.Threads)
	first = append(first, threads.Sheets...)
	sources = append(sources, threads.TrackSources...)
	ruleID := func(rule model.Rule) string { return rule.ID }
	threadRules := append(rules.For(rich.Threads), holdups.For(rich)...)
	rich.Rules = slices.Concat(threadRules, without(trace.Rules, threadRules, ruleID))
	profileID := func(p model.Profile) string { return p.ID }
	rich.Profiles = append(without(trace.Profiles, threads.Profiles, profileID), threads.Profiles...)
	if rich.Spans != nil {
		last, sources = spanSheets(rich), append(sources, spanSource(rich))
	}
	last = append(last, profile.Sheets(rich)...)
	if rich.Markers != nil && rich.Markers.Times.Len() > 0 {
		last = append(last, markerSheet(rich.Markers))
	}
	if rich.Stops != nil && !rich.Untimed {
		sources = append(sources, utilisationSource(rich))
	}
	if heapmap.Of(rich).Len() > 0 {
		rich.Tracks, last = withFragmentation(rich.Tracks, heapmap.Of(rich)), append(last, tileSheets(heapmap.Of(rich))...)
	}
	sources = append(sources, deriveSource(rich))
	outdated := []model.Sheet{{ID: stopsByKindSheet}, {ID: stopsSheet}} // of stops that other pauses have replaced
	sheetID := func(sheet model.Sheet) string { return sheet.ID }
	rich.Sheets = slices.Concat(first, without(trace.Sheets, slices.Concat(first, last, outdated), sheetID), last)
	rich.TrackSources = append(without(trace.TrackSources, sources, func(s model.TrackSource) string { return s.ID }), sources...)
	return rich
}

// without copies the items whose IDs are not among those of the others.
func without[T any](items, others []T, id func(T) string) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		return slices.ContainsFunc(others, func(other T) bool { return id(other) == id(item) })
	})
}
