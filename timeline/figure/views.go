package figure

import (
	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/heapmap"
)

// Views lists every view, in the order of their tabs.
func Views() []View {
	return []View{
		{
			Name: "histogram", Title: "Histogram",
			Overlays: true, Applies: analysis.HasIntervals, Build: ofPanels(buildHistogram),
		},
		{Name: "mmu", Title: "Utilisation", Overlays: true, Applies: hasTimedStops, Build: ofPanels(buildMMU)},
		{Name: "oscilloscope", Title: "Oscilloscope", Applies: hasTimedIntervals, Build: ofPanels(buildOscilloscope)},
		{Name: "pie", Title: "Pie", Applies: analysis.HasIntervals, Build: ofPanels(buildPie)},
		{
			Name: "flame", Title: "Flame graph", Tab: model.TabProfiles, Feature: model.ProfileFeature,
			Overlays: true, Applies: hasProfile, Build: ofPanels(buildFlame),
		}, {
			Name: "heap", Title: "Heap map", Tab: model.TabHeapMap, Feature: model.HeapMapFeature,
			FollowsCursor: true, Single: true, Applies: hasHeapMap, Build: buildHeap,
		}, {
			Name: "heap-history", Title: "Heap history", Tab: model.TabHeapMap, Feature: model.HeapMapFeature,
			Single: true, Applies: hasHeapMap, Build: buildHeapHistory,
		}, {
			Name: BandsView, Title: "Heap profile", Tab: model.TabHeapProfile, Feature: model.HeapProfileFeature,
			Single: true, Applies: hasHeapProfile, Build: buildBands,
		},
	}
}

func hasTimedStops(trace *model.Trace) bool {
	return !trace.Untimed && (trace.Stops.Len() > 0 || trace.Stops == nil && trace.Spans != nil)
}

func hasTimedIntervals(trace *model.Trace) bool {
	return !trace.Untimed && analysis.HasIntervals(trace)
}
func hasProfile(trace *model.Trace) bool { return len(trace.Profiles) > 0 }
func hasHeapMap(trace *model.Trace) bool { return heapmap.Of(trace).Len() > 0 }
