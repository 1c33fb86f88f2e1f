package sparks

import (
	"cmp"
	"context"
	"slices"

	"fermata/model"
)

// Phase sums the sparks of the spans, or the stretches between markers, that have one name.
type Phase struct {
	Counts
	Name       string
	Worst      model.Range // the one of them that wasted most
	worstWaste uint64
}

// Process is what is known of one process's sparks, and of the phases of its program.
type Process struct {
	Caps    []Capability
	Extent  model.Range
	Counted func(r model.Range) model.Range // the range whose samples tell of r
	Spans   *model.Lazy[*model.Intervals]
	Owns    func(span model.Interval) bool
	Markers *model.Markers
}

// Phases divides r by the program's spans or, failing that, by its markers. The most wasteful phase comes first.
func (p Process) Phases(ctx context.Context, r model.Range) ([]*Phase, error) {
	spans, err := p.Spans.Get(ctx)
	if err != nil {
		return nil, err
	}
	whole := p.During(r)
	phases := p.sumPhases(p.longSpans(spans, r))
	if len(phases) == 0 || phases[0].Wasted() < whole.Wasted()/4 {
		if marked := p.sumPhases(p.markedStretches(r.Clip(p.Extent))); len(marked) > 0 {
			phases = marked
		}
	}
	return phases, nil
}

type namedRange struct {
	model.Range
	name string
}

// mostPhases bounds the stretches that are measured, each of which costs a search on every capability.
func (p Process) mostPhases() int { return max(8000/max(len(p.Caps), 1), 8) }

// longSpans returns the spans in r, or as many of the longest as can be measured. Of spans of one name that overlap,
// each counts from the end of the one before.
func (p Process) longSpans(spans *model.Intervals, r model.Range) (stretches []namedRange) {
	i, j := spans.Starting(r)
	var shortest model.Time
	if j-i > p.mostPhases() {
		shortest = spans.Sum(i, j) / model.Time(p.mostPhases())
	}
	reach := map[model.KindID]model.Time{}
	for ; i < j && len(stretches) < p.mostPhases(); i++ {
		if spans.LengthAt(i) < shortest {
			continue
		}
		if span := spans.At(i); p.Owns(span) && span.To > reach[span.Kind] {
			rest := model.Range{From: max(reach[span.Kind], r.From), To: r.To}
			stretches = append(stretches, namedRange{span.Clip(rest), spans.KindAt(i).Name})
			reach[span.Kind] = span.To
		}
	}
	return stretches
}

func (p Process) markedStretches(r model.Range) (stretches []namedRange) {
	const most = 1000
	times := &p.Markers.Times
	i, j := max(model.Search(times, r.From+1)-1, 0), model.Search(times, r.To)
	if j-i > most {
		return nil
	}
	for ; i < j; i++ {
		stretch := model.Range{From: times.At(i), To: r.To}
		if i+1 < j {
			stretch.To = times.At(i + 1)
		}
		stretches = append(stretches, namedRange{stretch.Clip(r), p.Markers.Name(i)})
	}
	return stretches
}

func (p Process) sumPhases(stretches []namedRange) (phases []*Phase) {
	byName := map[string]*Phase{}
	for _, stretch := range stretches[:min(len(stretches), p.mostPhases())] {
		phase := byName[stretch.name]
		if phase == nil {
			phase = &Phase{Name: stretch.name, Worst: stretch.Range}
			byName[stretch.name] = phase
			phases = append(phases, phase)
		}
		counts := p.During(stretch.Range)
		phase.Add(counts)
		if counts.Wasted() > phase.worstWaste {
			phase.Worst, phase.worstWaste = stretch.Range, counts.Wasted()
		}
	}
	slices.SortStableFunc(phases, func(a, b *Phase) int { return cmp.Compare(b.Wasted(), a.Wasted()) })
	return phases
}
