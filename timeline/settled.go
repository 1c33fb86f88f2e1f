package timeline

import (
	"math"
	"slices"

	"fermata/model"
)

// shownLayers returns a chart's layers without the hidden ones. Stacked layers settle into the holes that those leave.
func (l look) shownLayers(layers []model.Layer) (shown []model.Layer) {
	var holes []hole
	var floor *model.Series // the top edge of the last stacked layer
	for _, layer := range layers {
		hidden := l.hides(layer.Name)
		if layer.Style == model.Stacked {
			top, last := layer.Series, len(holes)-1
			switch {
			case hidden && last >= 0 && holes[last].top == floor:
				holes[last].top = top
			case hidden:
				holes = append(holes, hole{floor, top})
			case last >= 0:
				layer.Series = l.cache.stacks.get(top, l, settled{top, slices.Clone(holes)}.series)
			}
			floor = top
		}
		if !hidden {
			shown = append(shown, layer)
		}
	}
	return shown
}

// hole is where some hidden layers were in a stack. Its floor is nil at the bottom.
type hole struct{ floor, top *model.Series }

// settled is the top edge of a layer, less the holes below it. It holds no samples of its own.
type settled struct {
	top   *model.Series
	holes []hole
}

func (s settled) series() *model.Series {
	var digest model.Digest
	for i := range s.top.Len() {
		digest.Append(s.sample(i))
	}
	return digest.Series(s, s.top.Linear)
}

func (s settled) sample(i int) (model.Time, float64) {
	at, value := s.top.Sample(i)
	for _, hole := range s.holes {
		value -= edgeAt(hole.top, i, at) - edgeAt(hole.floor, i, at)
	}
	return at, value
}

// Time implements model.Samples.
func (s settled) Time(i int) model.Time {
	at, _ := s.top.Sample(i)
	return at
}

// Value implements model.Samples.
func (s settled) Value(i int) float64 {
	_, value := s.sample(i)
	return value
}

// edgeAt reads an edge at an instant, by its sample i if that is there: one instant may have two samples.
// An edge with no value lies on the ground.
func edgeAt(edge *model.Series, i int, at model.Time) float64 {
	if edge == nil || edge.Len() == 0 {
		return 0
	}
	own, value := edge.Sample(min(i, edge.Len()-1))
	if own != at {
		value = edge.At(at)
	}
	if math.IsNaN(value) {
		return 0
	}
	return value
}
