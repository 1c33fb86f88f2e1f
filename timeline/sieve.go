package timeline

import (
	"math"
	"slices"
	"strings"

	"fermata/model"
	"fermata/timeline/scenes"
)

// sieve keeps, from one frame to the next, what takes a pass over a track's data: the data without the entries that
// its legend hides, and the spread of its lengths. Indexed copies keep a frame exact and as quick as any other.
type sieve struct {
	lists   kept[*model.Intervals, *model.Intervals]
	stacks  kept[*model.Series, *model.Stack]
	spreads kept[*model.Intervals, spread]
}

// kept is a cache that forgets what a frame has not used.
type kept[Source comparable, Result any] struct{ now, before map[keptKey[Source]]Result }

type keptKey[Source comparable] struct {
	source Source
	muted  string
}

func (k *kept[Source, Result]) get(source Source, muted []string, build func() Result) Result {
	key := keptKey[Source]{source, strings.Join(muted, "\x00")}
	result, known := k.now[key]
	if !known {
		result, known = k.before[key]
	}
	if !known {
		result = build()
	}
	k.now[key] = result
	return result
}

func (k *kept[Source, Result]) turn() { k.before, k.now = k.now, map[keptKey[Source]]Result{} }

// turn starts a frame.
func (s *sieve) turn() {
	s.lists.turn()
	s.stacks.turn()
	s.spreads.turn()
}

// hiddenKinds tells for each of a list's kinds whether its entry is hidden.
func (l look) hiddenKinds(list *model.Intervals) []bool {
	hidden := make([]bool, len(list.Kinds))
	for i, kind := range list.Kinds {
		other := l.colours.OfKind(kind.Name) == model.ToneOthers
		hidden[i] = l.hides(kind.Name) || other && l.hides(scenes.OtherKinds)
	}
	return hidden
}

// sifted returns lists without their hidden kinds.
func (l look) sifted(lists []*model.Intervals) []*model.Intervals {
	if len(l.muted) == 0 {
		return lists
	}
	lists = slices.Clone(lists)
	for i, list := range lists {
		lists[i] = l.sieve.lists.get(list, l.muted, func() *model.Intervals {
			shown, hidden := &model.Intervals{Kinds: list.Kinds}, l.hiddenKinds(list)
			for _, member := range list.In(model.Range{From: -model.Forever, To: model.Forever}) {
				if !hidden[member.Kind] {
					shown.Append(member)
				}
			}
			return shown
		})
	}
	return lists
}

// shownLayers returns a chart's layers without the hidden ones. Stacked layers settle into the gaps.
func (l look) shownLayers(layers []model.Layer) []model.Layer {
	var shown []model.Layer
	gap := false
	for _, layer := range layers {
		isStacked := layer.Style == model.Stacked
		if l.hides(layer.Name) {
			gap = gap || isStacked
			continue
		}
		if isStacked && gap {
			stack := l.sieve.stacks.get(layer.Series, l.muted, func() *model.Stack { return l.restack(layers, layer.Series) })
			layer.Series = stack.Top(0, layer.Series.Linear)
		}
		shown = append(shown, layer)
	}
	return shown
}

// restack gives the top edge of a stacked layer once the hidden layers below it are taken out.
func (l look) restack(layers []model.Layer, top *model.Series) *model.Stack {
	layers = layers[:slices.IndexFunc(layers, func(layer model.Layer) bool { return layer.Series == top })]
	stack := &model.Stack{}
	for i := range top.Len() {
		at, value := top.Sample(i)
		floor := 0.0
		for _, layer := range layers {
			edge := valueOf(layer.Series, i, at)
			if layer.Style != model.Stacked || math.IsNaN(edge) {
				continue
			}
			if l.hides(layer.Name) {
				value -= edge - floor
			}
			floor = edge
		}
		stack.Append(at, value)
	}
	return stack
}

// valueOf reads a series at an instant, by its sample i if that is there: one instant may have two samples.
func valueOf(series *model.Series, i int, at model.Time) float64 {
	if i < series.Len() {
		if own, value := series.Sample(i); own == at {
			return value
		}
	}
	return series.At(at)
}
