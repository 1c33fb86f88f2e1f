package rules

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"fermata/loaders/ghc/sparks"
	"fermata/model"
)

var (
	sparkCount = model.Threshold{Name: "spark_count", Default: 500}
	sparkWaste = model.Threshold{Name: "spark_waste_percent", Default: 50}
	sparkSize  = model.Threshold{Name: "spark_size_us", Default: 5}
)

// sparkingUsage covers the parts of r in which sparks were made, to within a step.
func (s scope) sparkingUsage(r model.Range) (sum Usage) {
	steps := s.steps()
	for i := range steps {
		step := model.Range{From: r.From + r.Length()/steps*i, To: r.From + r.Length()/steps*(i+1)}
		if s.ghc.Sparks().During(step).Total() > 0 {
			sum.add(s.ghc.MutatorUsage(step))
		}
	}
	return sum
}

// findSparkWaste speaks only when the sparks cost something. A good divide-and-conquer program also lets most of its
// sparks fizzle, but it keeps every capability busy and makes few of them.
func findSparkWaste(ctx context.Context, s scope) (*model.Finding, error) {
	all := s.ghc.Sparks().During(s.Range)
	if all.Total() == 0 || float64(all.Total()) < s.Limits.Of(sparkCount) {
		return nil, nil
	}
	u := s.sparkingUsage(s.Range)
	settled := float64(all.Wasted() + all.Converted)
	each := u.Running / model.Time(min(all.Total(), uint64(model.Forever)))
	wasteful := settled > 0 && float64(all.Wasted()) >= s.Limits.Share(sparkWaste)*settled
	size := float64(each) / s.Limits.Of(sparkSize) / float64(model.Microsecond)
	// An idle capability does get to a large spark in time, unless the system holds it back.
	starved := u.Running > 0 && u.Idle >= u.Available/3 && size < 10 || len(s.caps) == 1
	tiny := u.Running > 0 && all.Total() >= 10_000 && size < 1
	overflowing := all.Overflowed >= all.Total()/10
	if !tiny && !overflowing && (!wasteful || !starved) {
		return nil, nil
	}
	phases, err := s.ghc.Sparks().Phases(ctx, s.Range)
	if err != nil {
		return nil, err
	}
	finding := &model.Finding{ID: "spark-waste", Severity: model.Warning, Evidence: s.Range, Track: "spark-conversion"}
	finding.Headline = fmt.Sprintf("Of %s sparks, %s converted while %s",
		model.Count(all.Total()), model.Count(all.Converted), fates(all))
	if !wasteful && !overflowing {
		finding.Headline = fmt.Sprintf("%s sparks were too small, with %s of running time for each", model.Count(all.Total()), each)
	}
	if len(phases) > 0 && phases[0].Wasted() > 0 && phases[0].Wasted() >= all.Wasted()/4 {
		worst := phases[0]
		finding.Headline += fmt.Sprintf("; about %s of the waste is in the phase %s",
			model.Share(min(worst.Wasted(), all.Wasted()), all.Wasted()), model.Quoted(worst.Name))
		finding.Evidence, all, finding.Detail = worst.Worst, worst.Counts, otherWastefulPhases(phases)
	}
	finding.Detail = sparkAdvice(all, tiny, len(s.caps)) + finding.Detail
	// Idle capabilities are what the sparks were for; without any, the waste is the work of making them.
	const sparkCost = 20 // nanoseconds, roughly
	finding.Cost = min(u.Idle+model.Time(min(all.Total(), 1<<40))*sparkCost, u.Available) / model.Time(len(s.caps))
	return finding, nil
}

func fates(c sparks.Counts) string {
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

func sparkAdvice(c sparks.Counts, tiny bool, caps int) string {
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
		return "Nothing referred to these sparks' results, so they were collected. " +
			"Use the very value that was sparked, as Strategies do."
	}
	return "These values were already evaluated when they were sparked. Look for a bang pattern or seq that forces them first."
}

func otherWastefulPhases(phases []*sparks.Phase) string {
	const listed = 3
	var others []string
	for _, phase := range phases[min(len(phases), 1):min(len(phases), 1+listed)] {
		if phase.Wasted() >= max(phases[0].Wasted()/200, 100) {
			others = append(others, fmt.Sprintf("%s (about %s)", model.Quoted(phase.Name), model.Count(phase.Wasted())))
		}
	}
	if others == nil {
		return ""
	}
	return " Sparks were also wasted in " + english.WordSeries(others, "and") + "."
}
