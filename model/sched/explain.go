package sched

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"fermata/model"
)

const (
	listedWaits = 5
	listedSpans = 8
)

// Explain says who waited for whom during r, and which spans were open.
func Explain(ctx context.Context, threads *model.Threads, r model.Range) ([]model.Section, error) {
	r = r.Clip(model.Range{To: threads.End})
	if r.Length() == 0 {
		return nil, nil
	}
	var sections []model.Section
	if threads.History != nil {
		x, err := viewOf(threads).index.Get(ctx)
		if err != nil {
			return nil, err
		}
		tally, err := x.tally(ctx, r)
		if err != nil {
			return nil, err
		}
		waits, err := x.longestWaits(ctx, r)
		if err != nil {
			return nil, err
		}
		counts := tally.mostly()
		if gap := x.longestBlock(r); gap.Clip(r).Length() >= r.Length()/2 && gap.waiter != 0 {
			counts.Facts = append(counts.Facts, wakerFact(threads, "Wait ended by", gap.culprit, gap.released))
		}
		sections = append(sections, counts, waitSection(threads, waits))
	}
	if threads.Spans != nil {
		spans, err := threads.Spans.Get(ctx)
		if err != nil {
			return nil, err
		}
		sections = append(sections, openSpans(spans, r))
	}
	return slices.DeleteFunc(sections, func(section model.Section) bool { return len(section.Facts) == 0 }), nil
}

// mostly counts the program's threads by the state in which they spent most of the range.
func (t *tally) mostly() model.Section {
	section := model.Section{Title: "Threads, by what they mostly did"}
	counts := make([]int, len(t.Reasons))
	for _, l := range t.lives {
		if !l.internal {
			counts[t.mainReason(l)]++
		}
	}
	for reason, count := range counts {
		if count > 0 && model.ReasonID(reason) != model.ReasonFinished {
			section.Add(model.Capitalised(t.Reasons[reason].Name), model.Count(count))
		}
	}
	return section
}

// longWaits keeps the waits that overlap a range most, longest first, and one for each thread.
type longWaits struct {
	within model.Range
	waits  []Period
}

// wants is a quick test of whether a wait is long enough to matter.
func (l *longWaits) wants(overlap model.Time) bool {
	return len(l.waits) < listedWaits || overlap > l.waits[listedWaits-1].Clip(l.within).Length()
}

func (l *longWaits) add(wait Period) {
	overlap := wait.Clip(l.within).Length()
	at := len(l.waits)
	for at > 0 && l.waits[at-1].Clip(l.within).Length() < overlap {
		at--
	}
	same := func(other Period) bool { return other.Thread == wait.Thread }
	if overlap == 0 || at == listedWaits || slices.ContainsFunc(l.waits[:at], same) {
		return
	}
	l.waits = slices.Insert(slices.DeleteFunc(l.waits, same), at, wait)
	l.waits = l.waits[:min(len(l.waits), listedWaits)]
}

// longestWaits reads the slices at the ends of r. For those between, the checkpoints have all that matters.
func (x *index) longestWaits(ctx context.Context, r model.Range) ([]Period, error) {
	long := longWaits{within: r}
	first, last := x.sliceAt(r.From), x.sliceAt(r.To-1)
	for _, point := range x.checkpoints[first+1 : max(last, first+1)] {
		for _, wait := range point.longWaits {
			long.add(wait)
		}
		for _, c := range point.crossings {
			if !c.internal && x.Reasons[c.whole.Reason].Waits() {
				long.add(*c.whole)
			}
		}
	}
	for _, i := range []int{first, last} {
		s, err := x.slice(ctx, i)
		if err != nil {
			return nil, err
		}
		for _, stint := range s.stints {
			for _, period := range stint.periods {
				if !stint.life.internal && x.Reasons[period.Reason].Waits() {
					long.add(period)
				}
			}
		}
	}
	return long.waits, nil
}

func waitSection(threads *model.Threads, waits []Period) model.Section {
	section := model.Section{Title: "Longest waits"}
	for _, w := range waits {
		waiter := model.Fact{
			Name: threads.Name(w.Thread, w.From), Value: model.Duration(w.Length()),
			Place: new(w.Range), Track: threads.Track(w.Thread),
		}
		cause := model.Fact{Name: "State", Value: model.Text(threads.Reasons[w.Reason].Name)}
		if w.Waker != 0 && threads.Reasons[w.Reason].Contends() {
			cause = wakerFact(threads, "Ended by", w.Waker, w.To)
		}
		cause.Depth = 1
		section.Facts = append(section.Facts, waiter, cause)
		if target := waitedOn(threads, w.Thread, w.From); target.Name != "" {
			section.Facts = append(section.Facts, model.Fact{Name: "On", Value: model.Text(target.String()), Depth: 1})
		}
		if w.Stack != 0 {
			where := model.Fact{Name: "In", Value: model.Text(stackText(threads.Stacks, w.Stack)), Depth: 1}
			section.Facts = append(section.Facts, where)
		}
	}
	return section
}

// openSpans counts by name the spans that were open in the middle of r. Each fact leads to the longest of them.
func openSpans(spans *model.Intervals, r model.Range) model.Section {
	counts := map[model.KindID]int{}
	longest := map[model.KindID]model.Range{}
	for i := range spans.Open(r.From + r.Length()/2) {
		span := spans.At(i)
		counts[span.Kind]++
		if span.Length() > longest[span.Kind].Length() {
			longest[span.Kind] = span.Range
		}
	}
	kinds := slices.SortedFunc(maps.Keys(counts), func(a, b model.KindID) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
	section := model.Section{Title: "Open spans"}
	for _, kind := range kinds[:min(len(kinds), listedSpans)] {
		section.Facts = append(section.Facts, model.Fact{
			Name: spans.Kinds[kind].Name, Value: model.Count(counts[kind]), Place: new(longest[kind]), Track: "spans",
		})
	}
	return section
}
