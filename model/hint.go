package model

import "cmp"

// Hint names a feature that the trace has no data for, and how to record it.
type Hint struct {
	Feature Feature
	Advice  string
}

func (h Hint) String() string { return h.Feature.Title() + ": " + h.Advice }

// Feature is a kind of data that a trace may lack. Those that code asks about have a key, which is never shown. Any
// other is simply its title.
type Feature string

// The features that have keys.
const (
	PausesFeature      Feature = "pauses"
	ProfileFeature     Feature = "profile"
	HeapProfileFeature Feature = "heap-profile"
	HeapMapFeature     Feature = "heap-map"
)

// Title is what the feature is called.
func (f Feature) Title() string {
	titles := map[Feature]string{
		PausesFeature: "Pauses", ProfileFeature: "Flame graph",
		HeapProfileFeature: "Heap profile", HeapMapFeature: "Heap map",
	}
	return cmp.Or(titles[f], string(f))
}

// Advice says how to record a feature that the trace lacks. It is empty if its runtime has none to give.
func (t *Trace) Advice(feature Feature) string {
	for _, hint := range t.Hints {
		if hint.Feature == feature {
			return hint.Advice
		}
	}
	return ""
}
