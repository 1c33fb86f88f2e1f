package ghc

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"fermata/model"
)

// sparkPhase sums the sparks of the spans, or the stretches between markers, that have one name.
type sparkPhase struct {
	sparkCounts
	name       string
	worst      model.Range // the one of them that wasted most
	worstWaste uint64
}

// sparkPhases divides r by the program's spans or, failing that, by its markers. The most wasteful phase comes first.
func (s *snapshot) sparkPhases(ctx context.Context, p *process, r model.Range) ([]*sparkPhase, error) {
	spans, err := s.spans.Get(ctx)
	if err != nil {
		return nil, err
	}
	whole := p.sparksDuring(r)
	phases := p.sumPhases(s.longSpans(spans, p, r))
	if len(phases) == 0 || phases[0].wasted() < whole.wasted()/4 {
		if marked := p.sumPhases(s.markedStretches(r.Clip(p.extent))); len(marked) > 0 {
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
func (p *process) mostPhases() int { return max(8000/max(len(p.caps), 1), 8) }

// longSpans returns the spans in r, or as many of the longest as can be measured. Of spans of one name that overlap,
// each counts from the end of the one before.
func (s *snapshot) longSpans(spans *model.Intervals, p *process, r model.Range) (stretches []namedRange) {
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
		if span := spans.At(i); s.owners[span.Ref] == p && span.To > reach[span.Kind] {
			stretches = append(stretches, namedRange{span.Clip(model.Range{From: max(reach[span.Kind], r.From), To: r.To}), spans.KindAt(i).Name})
			reach[span.Kind] = span.To
		}
	}
	return stretches
}

func (s *snapshot) markedStretches(r model.Range) (stretches []namedRange) {
	const most = 1000
	times := &s.markers.Times
	i, j := max(model.Search(times, r.From+1)-1, 0), model.Search(times, r.To)
	if j-i > most {
		return nil
	}
	for ; i < j; i++ {
		stretch := model.Range{From: times.At(i), To: r.To}
		if i+1 < j {
			stretch.To = times.At(i + 1)
		}
		stretches = append(stretches, namedRange{stretch.Clip(r), s.markers.Name(i)})
	}
	return stretches
}

func (p *process) sumPhases(stretches []namedRange) (phases []*sparkPhase) {
	byName := map[string]*sparkPhase{}
	for _, stretch := range stretches[:min(len(stretches), p.mostPhases())] {
		phase := byName[stretch.name]
		if phase == nil {
			phase = &sparkPhase{name: stretch.name, worst: stretch.Range}
			byName[stretch.name], phases = phase, append(phases, phase)
		}
		counts := p.sparksDuring(stretch.Range)
		phase.add(counts)
		if counts.wasted() > phase.worstWaste {
			phase.worst, phase.worstWaste = stretch.Range, counts.wasted()
		}
	}
	slices.SortStableFunc(phases, func(a, b *sparkPhase) int { return cmp.Compare(b.wasted(), a.wasted()) })
	return phases
}

// sparkingUsage covers the parts of r in which sparks were made, to within a step.
func (p *process) sparkingUsage(r model.Range) (sum usage) {
	steps := p.steps()
	for i := range steps {
		step := model.Range{From: r.From + r.Length()/steps*i, To: r.From + r.Length()/steps*(i+1)}
		if p.sparksDuring(step).total() > 0 {
			sum.add(p.mutatorUsage(step))
		}
	}
	return sum
}

// findSparkWaste speaks only when the sparks cost something. A good divide-and-conquer program also lets most of its
// sparks fizzle, but it keeps every capability busy and makes few of them.
func findSparkWaste(ctx context.Context, s study) (*model.Finding, error) {
	p := s.process
	all := p.sparksDuring(s.Range)
	if all.total() == 0 || float64(all.total()) < s.limit("spark_count", 500) {
		return nil, nil
	}
	u := p.sparkingUsage(s.Range)
	settled := float64(all.wasted() + all.Converted)
	each := u.running() / model.Time(min(all.total(), uint64(model.Forever)))
	wasteful := settled > 0 && float64(all.wasted()) >= s.fraction("spark_waste_percent", 50)*settled
	size := float64(each) / s.limit("spark_size_us", 5) / float64(model.Microsecond)
	// An idle capability does get to a large spark in time, unless the system holds it back.
	starved := u.running() > 0 && u.idle >= u.available()/3 && size < 10 || len(p.caps) == 1
	tiny := u.running() > 0 && all.total() >= 10_000 && size < 1
	overflowing := all.Overflowed >= all.total()/10
	if !tiny && !overflowing && (!wasteful || !starved) {
		return nil, nil
	}
	phases, err := s.sparkPhases(ctx, p, s.Range)
	if err != nil {
		return nil, err
	}
	finding := &model.Finding{ID: "spark-waste", Severity: model.Warning, Evidence: s.Range, Track: "spark-conversion"}
	finding.Headline = fmt.Sprintf("Of %s sparks, %s converted while %s", model.Count(all.total()), model.Count(all.Converted), all.fates())
	if !wasteful && !overflowing {
		finding.Headline = fmt.Sprintf("%s sparks were too small, with %s of running time for each", model.Count(all.total()), each)
	}
	if len(phases) > 0 && phases[0].wasted() > 0 && phases[0].wasted() >= all.wasted()/4 {
		worst := phases[0]
		finding.Headline += fmt.Sprintf("; about %s of the waste is in the phase %s", model.Share(min(worst.wasted(), all.wasted()), all.wasted()), model.Quoted(worst.name))
		finding.Evidence, all, finding.Detail = worst.worst, worst.sparkCounts, otherWastefulPhases(phases)
	}
	finding.Detail = sparkAdvice(all, tiny, len(p.caps)) + finding.Detail
	// Idle capabilities are what the sparks were for; without any, the waste is the work of making them.
	const sparkCost = 20 // nanoseconds, roughly
	finding.Cost = min(u.idle+model.Time(min(all.total(), 1<<40))*sparkCost, u.available()) / model.Time(len(p.caps))
	return finding, nil
}

func (c sparkCounts) fates() string {
	var fates []string
	for _, fate := range []struct {
		count uint64
		name  string
	}{{c.Overflowed, "overflowed"}, {c.Fizzled, "fizzled"}, {c.Collected, "GC'd"}, {c.Dud, "dud"}} {
		if fate.count > 0 {
			fates = append(fates, model.Count(fate.count).String()+" "+fate.name)
		}
	}
	return english.WordSeries(fates, "and")
}

func sparkAdvice(c sparkCounts, tiny bool, caps int) string {
	const fewer = "Make fewer and larger sparks: stop sparking below a threshold of size or depth, or use parListChunk or parBuffer."
	switch most := max(c.Overflowed, c.Fizzled, c.Collected, c.Dud); {
	case caps == 1:
		return "With one capability no other can take a spark. Build with -threaded and run with +RTS -N."
	case most > 0 && most == c.Overflowed:
		return "Sparks came faster than they were taken, so the pool was full and dropped them. " + fewer
	case tiny:
		return "A spark this small costs more to hand over than to evaluate. " + fewer
	case most == c.Fizzled:
		return "The program needed these values before another capability got to them. Give it other work to do first, as in " +
			"a `par` (b `pseq` a + b), and spark larger pieces."
	case most == c.Collected:
		return "Nothing referred to these sparks' results, so they were collected. Use the very value that was sparked, as Strategies do."
	}
	return "These values were already evaluated when they were sparked. Look for a bang pattern or seq that forces them first."
}

func otherWastefulPhases(phases []*sparkPhase) string {
	const listed = 3
	var others []string
	for _, phase := range phases[min(len(phases), 1):min(len(phases), 1+listed)] {
		if phase.wasted() >= max(phases[0].wasted()/200, 100) {
			others = append(others, fmt.Sprintf("%s (about %s)", model.Quoted(phase.name), model.Count(phase.wasted())))
		}
	}
	if others == nil {
		return ""
	}
	return " Sparks were also wasted in " + english.WordSeries(others, "and") + "."
}
