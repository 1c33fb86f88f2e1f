package figure

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline/paint"
)

// scope wraps time into strips of one period, like lines of text, so that regular work forms columns. Strips are
// folded onto one row when there are more of them than rows.
type scope struct {
	*population
	period  float64 // in nanoseconds
	shown   model.Range
	origin  model.Time // of the first strip
	fold    int64      // strips to a row; 0 fits them all
	split   bool       // each category has its own part of a row
	beats   bool       // the period is the members' own
	comment string     // on where the period came from
}

func buildOscilloscope(ctx context.Context, subject Subject) (Figure, error) {
	f := &panels{settings: settings{set: subject.Set}}
	populations, err := f.populations(ctx, subject, "oscilloscope", true)
	if err != nil {
		return nil, err
	}
	byCause := f.chooseGrouping(populations[0].list)
	for _, p := range populations {
		if p.trace.Untimed {
			return nil, analysis.ErrUntimed
		}
		p.classify(byCause, maxColours)
	}
	common, err := f.chooseScope(populations[0])
	if err != nil {
		return nil, err
	}
	for _, p := range populations {
		s := common
		s.population = p
		s.shown = p.within.Clip(p.trace.Extent())
		s.origin = s.shown.From
		if s.beats && p.count() > 0 {
			s.alignToBeat()
		}
		f.parts, f.labels = append(f.parts, &s), append(f.labels, p.label)
	}
	return f, f.err
}

// chooseScope offers the period, with multiples of the suggested one, the folding and the layout.
func (s *settings) chooseScope(p *population) (chosen scope, err error) {
	name, starts := p.commonest()
	period, regular := analysis.Period(starts)
	chosen.comment = "the beat of " + name
	if !regular {
		strips := min(max(p.count()/8, 8), 100)
		period = paint.RoundStep(model.UnitDuration, float64(p.within.Clip(p.trace.Extent()).Length())/float64(strips))
		chosen.comment = "no regular beat was found"
	}
	options := []string{"auto"}
	for _, factor := range []float64{0.1, 0.5, 1, 2, 5, 10, 100} {
		if multiple := math.Round(period * factor); multiple >= 1 && multiple < float64(model.Forever) {
			options = append(options, model.FormatDuration(model.Time(multiple)))
		}
	}
	if text := s.free("period", "Period", options...); text != "auto" {
		typed, err := model.ParseDuration(text)
		if err != nil || typed <= 0 {
			return chosen, fmt.Errorf("period cannot be %q: use auto or a length such as 2ms", text)
		}
		period, regular, chosen.comment = float64(typed), false, ""
	}
	if text := s.free("fold", "Fold", "auto", "1", "2", "10", "100"); text != "auto" {
		chosen.fold, err = strconv.ParseInt(text, 10, 64)
		if err != nil || chosen.fold < 1 {
			return chosen, fmt.Errorf("fold cannot be %q: use auto or the number of strips to lay on one row", text)
		}
	}
	chosen.period, chosen.beats = period, regular
	if len(p.categories) > 1 {
		chosen.split = s.pick("layout", "Layout", "overlaid", "interleaved") == "interleaved"
	}
	return chosen, nil
}

// commonest returns the starts of the category with the most members.
func (p *population) commonest() (name string, starts *model.Packed) {
	starts = new(model.Packed)
	if p.count() == 0 {
		return "", starts
	}
	most := slices.MaxFunc(p.categories, func(a, b category) int { return cmp.Compare(a.count, b.count) })
	wanted := int32(slices.Index(p.categories, most))
	for i := p.first; i < p.end; {
		all, _, kinds := p.list.Stretch(i, p.end)
		for k, kind := range kinds {
			if p.categoryOf[kind] == wanted && !p.leftOut[kind] {
				starts.Append(int64(all[k]))
			}
		}
		i += len(all)
	}
	return most.name, starts
}

// alignToBeat starts the strips a quarter of a period before the first member, so that its column is not cut in two.
func (s *scope) alignToBeat() {
	first := s.first
	for s.leftOut[s.list.At(first).Kind] {
		first++
	}
	since := float64(s.list.StartAt(first)-s.shown.From) - s.period/4
	s.origin += model.Time(since - math.Ceil(since/s.period)*s.period)
}
