package sched

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"fermata/model"
)

const (
	// lookBack is how many pages before a range are searched for threads that were already waiting.
	lookBack    = 1000
	listedWaits = 5
	listedSpans = 8
)

// Explain says who waited for whom during r, and which spans were open. It may be slow.
func Explain(ctx context.Context, threads *model.Threads, r model.Range) ([]model.Section, error) {
	r = r.Clip(model.Range{To: threads.End})
	if r.Length() == 0 {
		return nil, nil
	}
	var sections []model.Section
	if threads.History != nil {
		window := threads.History.Widen(r, lookBack, lookAhead)
		if threads.Resumable {
			window.From = r.From
		}
		g := newWaitGraph(threads, r)
		if err := g.replay(ctx, threads.History, window); err != nil {
			return nil, err
		}
		sections = append(sections, g.threadCounts(), g.longestWaits())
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

// threadCounts counts the program's threads by the state in which they spent most of the range.
func (g *waitGraph) threadCounts() model.Section {
	section := model.Section{Title: "Threads, by what they mostly did"}
	counts := make([]int, len(g.Reasons))
	for _, t := range g.threads {
		if most := slices.Max(t.times); !t.internal && most > 0 {
			counts[slices.Index(t.times, most)]++
		}
	}
	for reason, count := range counts {
		if count > 0 {
			section.Add(model.Capitalised(g.Reasons[reason].Name), model.Count(count))
		}
	}
	if main := g.mainRelease(g.long(g.measured.Length() / 2)); main.by != 0 {
		section.Facts = append(section.Facts, wakerFact(g.Threads, "Wait ended by", main.by, main.at))
	}
	if g.from > 0 && !g.Resumable && len(section.Facts) > 0 {
		section.Add("Counts threads seen since", model.Instant(g.from))
	}
	return section
}

func (g *waitGraph) longestWaits() model.Section {
	section := model.Section{Title: "Longest waits"}
	waits := g.long(1)
	for _, w := range waits[:min(len(waits), listedWaits)] {
		waiter := model.Fact{
			Name: g.Name(w.thread.id, w.From), Value: model.Duration(w.Length()),
			Place: new(w.Range), Track: g.Track(w.thread.id),
		}
		cause := model.Fact{Name: "State", Value: model.Text(g.Reasons[w.reason].Name)}
		if w.waker != 0 && g.Reasons[w.reason].Contends() {
			cause = wakerFact(g.Threads, "Ended by", w.waker, w.To)
		}
		cause.Depth = 1
		section.Facts = append(section.Facts, waiter, cause)
		if target := waitedOn(g.Threads, w.thread.id, w.From); target.Name != "" {
			section.Facts = append(section.Facts, model.Fact{Name: "On", Value: model.Text(target.String()), Depth: 1})
		}
		if w.stack != 0 {
			where := model.Fact{Name: "In", Value: model.Text(stackText(g.Stacks, w.stack)), Depth: 1}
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
