package sched

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"fermata/model"
)

const listedSpans = 8

// Explain says who waited for whom during r, and which spans were open.
func Explain(ctx context.Context, threads *model.Threads, r model.Range) ([]model.Section, error) {
	r = r.Clip(model.Range{To: threads.End})
	if r.Length() == 0 {
		return nil, nil
	}
	var sections []model.Section
	if threads.History != nil {
		x, err := indexOf(ctx, threads)
		if err != nil {
			return nil, err
		}
		selected, err := x.selection(ctx, r)
		if err != nil {
			return nil, err
		}
		waits, err := x.longestWaits(ctx, r)
		if err != nil {
			return nil, err
		}
		counts := selected.countSection()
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

func (s *selection) countSection() model.Section {
	section := model.Section{Title: "Threads, by what they mostly did"}
	for reason, count := range s.mostly {
		if count > 0 && model.ReasonID(reason) != model.ReasonFinished {
			section.Add(model.Capitalised(s.Reasons[reason].Name), model.Count(count))
		}
	}
	return section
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

// stackText names the innermost few frames of a stack: "Lock ← Cache.get ← main".
func stackText(stacks *model.Stacks, stack model.StackID) string {
	const named = 4
	frames := stacks.At(stack)
	var names []string
	for _, index := range slices.Backward(frames[max(len(frames)-named, 0):]) {
		names = append(names, stacks.Frames.At(int(index)).FullName())
	}
	return strings.Join(names, " ← ")
}
