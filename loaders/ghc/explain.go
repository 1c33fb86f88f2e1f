package ghc

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"fermata/model"
)

const (
	// Explain looks this many pages back for threads that were already waiting, and this many on for who wakes them.
	explainBefore, explainAfter = 1000, 64
	listedWaits, listedSpans    = 5, 8
)

// explain says who waited for whom during r, and which spans were open.
func (s *snapshot) explain(ctx context.Context, r model.Range) ([]model.Section, error) {
	if r = r.Clip(model.Range{To: s.end}); r.Length() == 0 {
		return nil, nil
	}
	window := s.widen(s.streams, r, explainBefore, explainAfter)
	g, err := s.waitsIn(ctx, s.streams, r, window, false)
	if err != nil {
		return nil, err
	}
	open, err := s.openSpans(ctx, r)
	if err != nil {
		return nil, err
	}
	sections := []model.Section{s.threadCounts(g, window), s.longestWaits(g), open}
	return slices.DeleteFunc(sections, func(section model.Section) bool { return len(section.Facts) == 0 }), nil
}

// threadCounts counts the program's threads by the state in which they spent most of the range.
func (s *snapshot) threadCounts(g *waitGraph, window model.Range) model.Section {
	section := model.Section{Title: "Threads, by what they mostly did"}
	var counts [stateFinished]int
	for _, t := range g.threads {
		if most := slices.Max(t.times[:]); t.role == roleProgram && most > 0 {
			counts[slices.Index(t.times[:], most)]++
		}
	}
	for state, count := range counts {
		if count > 0 {
			section.Add(model.Capitalised(threadState(state).String()), model.Count(count))
		}
	}
	if main := g.mainRelease(g.long(g.measured.Length() / 2)); main.by != 0 {
		section.Facts = append(section.Facts, s.wakerFact("Wait ended by", main.by, main.at))
	}
	if window.From > 0 && len(section.Facts) > 0 {
		section.Add("Counts threads seen since", model.Instant(window.From))
	}
	return section
}

func (s *snapshot) longestWaits(g *waitGraph) model.Section {
	section := model.Section{Title: "Longest waits"}
	waits := g.long(1)
	for _, w := range waits[:min(len(waits), listedWaits)] {
		section.Facts = append(section.Facts, model.Fact{
			Name: s.labelIndex().name(w.thread.id, w.From), Value: model.Duration(w.Length()), Place: new(w.Range), Track: w.thread.id.track(),
		})
		fact := model.Fact{Name: "State", Value: model.Text(w.state.String())}
		if w.waker != 0 && w.state.contends() {
			fact = s.wakerFact("Ended by", w.waker, w.To)
		}
		fact.Depth = 1
		section.Facts = append(section.Facts, fact)
	}
	return section
}

// openSpans counts by name the spans that were open in the middle of r. Each fact leads to the longest of them.
func (s *snapshot) openSpans(ctx context.Context, r model.Range) (model.Section, error) {
	section := model.Section{Title: "Open spans"}
	spans, err := s.spans.Get(ctx)
	if err != nil {
		return section, err
	}
	counts, longest := map[model.KindID]int{}, map[model.KindID]model.Range{}
	for i := range spans.Open(r.From + r.Length()/2) {
		span := spans.At(i)
		if counts[span.Kind]++; span.Length() > longest[span.Kind].Length() {
			longest[span.Kind] = span.Range
		}
	}
	kinds := slices.SortedFunc(maps.Keys(counts), func(a, b model.KindID) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
	for _, kind := range kinds[:min(len(kinds), listedSpans)] {
		section.Facts = append(section.Facts, model.Fact{Name: spans.Kinds[kind].Name, Value: model.Count(counts[kind]), Place: new(longest[kind]), Track: "spans"})
	}
	return section, nil
}
