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
	period  float64    // in nanoseconds
	origin  model.Time // of the first strip
	fold    int64      // strips to a row; 0 fits them all
	split   bool       // each category has its own part of a row
	beats   bool       // the period is the members' own
	comment string     // on where the period came from
}

func buildOscilloscope(ctx context.Context, s *request) (parts []panel, err error) {
	populations, err := s.populations(ctx, "oscilloscope", true)
	if err != nil {
		return nil, err
	}
	byCause := s.chooseGrouping(populations[0].list)
	for _, p := range populations {
		if p.Trace.Untimed {
			return nil, analysis.ErrUntimed
		}
		p.classify(byCause, maxColours)
	}
	common, err := s.chooseScope(populations[0])
	if err != nil {
		return nil, err
	}
	for _, p := range populations {
		own := common
		own.population = p
		own.origin = own.firstStrip()
		parts = append(parts, &own)
	}
	return parts, nil
}

// chooseScope offers the period, with multiples of the suggested one, the folding and the layout.
func (s *request) chooseScope(p *population) (chosen scope, err error) {
	name, members := p.commonest()
	period, regular := analysis.Period(members.Len(), func(i int) model.Time { return p.list.StartAt(int(members.At(i))) })
	chosen.comment = "the beat of " + name
	if !regular {
		strips := min(max(p.count/8, 8), 100)
		period = paint.RoundStep(model.UnitDuration, float64(p.extent().Length())/float64(strips))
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

// commonest lists the category with the most members by their indexes, which take far less room than their starts.
func (p *population) commonest() (name string, members *model.Packed) {
	members = new(model.Packed)
	if p.count == 0 {
		return "", members
	}
	most := slices.MaxFunc(p.categories, func(a, b category) int { return cmp.Compare(a.count, b.count) })
	wanted := int32(slices.Index(p.categories, most))
	for i := p.first; i < p.end; {
		_, _, kinds := p.list.Stretch(i, p.end)
		for k, kind := range kinds {
			if p.categoryOf[kind] == wanted && !p.leftOut[kind] {
				members.Append(int64(i + k))
			}
		}
		i += len(kinds)
	}
	return most.name, members
}

// firstStrip puts the first member of a beat a quarter of the way into its strip, so that its column is not cut in two.
func (s *scope) firstStrip() model.Time {
	from, first := s.extent().From, s.first
	if !s.beats || s.count == 0 {
		return from
	}
	for s.leftOut[s.list.At(first).Kind] {
		first++
	}
	since := float64(s.list.StartAt(first)-from) - s.period/4
	return from + model.Time(since-math.Ceil(since/s.period)*s.period)
}
