package bands

import (
	"context"
	"math"
	"slices"

	"fermata/model"
)

// Charted is how many bands have a colour of their own on the timeline.
const Charted = model.Categories - 2

// TrackID is that of the profile's track.
const TrackID = "heap-profile"

// OthersName is for the bands that a chart gathers as one.
const OthersName = "other bands"

// TrackSource offers a profile's chart, in a trace that lasts until end.
func TrackSource(profile *model.Lazy[*HeapProfile], end model.Time, auto bool) model.TrackSource {
	source := model.TrackSource{ID: TrackID, Title: "Heap profile", Auto: auto, After: "heap"}
	source.Build = func(ctx context.Context, _ string) ([]model.Track, error) {
		h, err := profile.Get(ctx)
		if err != nil || len(h.Times) == 0 {
			return nil, err
		}
		return []model.Track{{ID: source.ID, Title: source.Title, Note: h.Breakdown, Shape: chart(h, end)}}, nil
	}
	return source
}

// Largest returns the bands that the timeline colours. Each has the category of its place in the list.
func Largest(h *HeapProfile) (largest []int) {
	rows := List(h, model.Everything()).Rows
	for _, row := range rows[:min(len(rows), Charted)] {
		largest = append(largest, row.Band)
	}
	return largest
}

func chart(h *HeapProfile, end model.Time) model.Chart {
	largest := Largest(h)
	var layers []model.Layer
	for i, band := range largest {
		layers = append(layers, model.Layer{Name: h.Bands[band].Name, Tone: model.Category(i)})
	}
	if len(h.Bands) > Charted {
		layers = append(layers, model.Layer{Name: OthersName, Tone: model.ToneOthers})
	}
	var stack model.Stack
	values := make([]float64, len(largest)+1)
	for census, at := range h.Times {
		others := h.Totals[census]
		for i, band := range largest {
			values[i] = h.Sizes[band].At(census)
			others -= values[i]
		}
		values[len(largest)] = others
		stack.Append(at, values...)
	}
	linear := len(h.Times) > 1
	if !linear {
		stack.Append(end, slices.Repeat([]float64{math.NaN()}, len(values))...)
	}
	for i := range layers {
		layers[i].Style, layers[i].Series = model.Stacked, stack.Top(i, linear)
	}
	return model.Chart{Unit: model.UnitBytes, Layers: layers, Major: true}
}
