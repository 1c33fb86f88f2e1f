package timeline

import (
	"math"
	"slices"

	"fermata/model"
)

// shownLayers returns a chart's layers without the hidden ones. Stacked layers settle into the gaps.
func (l look) shownLayers(layers []model.Layer) []model.Layer {
	stacked := slices.DeleteFunc(slices.Clone(layers), func(layer model.Layer) bool { return layer.Style != model.Stacked })
	var shown []model.Layer
	place, gap := -1, false
	for _, layer := range layers {
		isStacked := layer.Style == model.Stacked
		if isStacked {
			place++
		}
		if l.hides(layer.Name) {
			gap = gap || isStacked
			continue
		}
		if isStacked && gap {
			layer.Series = l.sieve.stacks.get(stacked[0].Series, l, func() []*model.Series { return l.restack(stacked) })[place]
		}
		shown = append(shown, layer)
	}
	return shown
}

// restack gives the top edge of each stacked layer that lies above a hidden one, once those are taken out.
func (l look) restack(layers []model.Layer) []*model.Series {
	tops := make([]*model.Series, len(layers))
	var holes []hole
	for i, layer := range layers {
		switch last := len(holes) - 1; {
		case !l.hides(layer.Name) && last >= 0:
			tops[i] = settled{layer.Series, slices.Clone(holes)}.series()
		case !l.hides(layer.Name):
		case i == 0:
			holes = append(holes, hole{top: layer.Series})
		case last >= 0 && holes[last].top == layers[i-1].Series:
			holes[last].top = layer.Series
		default:
			holes = append(holes, hole{layers[i-1].Series, layer.Series})
		}
	}
	return tops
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
