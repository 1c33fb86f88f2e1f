package tuningfork

import (
	"context"
	"maps"
	"slices"

	"fermata/model"
)

// listedFeedlets keeps the summary short; the table of feedlets has them all.
const listedFeedlets = 32

// summary is "tuningfork" in stats --json. The leftovers of timers are those of the whole trace, whatever the range.
type summary struct {
	TickFrequency int64            `json:"tick_frequency"`
	Feedlets      []feedletSummary `json:"feedlets"`
	Unclosed      map[string]int   `json:"unclosed_starts"`
	Unopened      map[string]int   `json:"unmatched_stops"`
}

type feedletSummary struct {
	Name   string `json:"name"`
	Events int    `json:"events"`
}

func (f *feed) figures(ctx context.Context, r model.Range) (model.RuntimeStats, error) {
	counts, err := f.countEvents(ctx, r)
	if err != nil {
		return nil, err
	}
	s := summary{TickFrequency: f.clock.frequency, Feedlets: make([]feedletSummary, len(f.feedlets))}
	for i, count := range counts.byFeedlet {
		s.Feedlets[i] = feedletSummary{f.feedlets[i].title(), count}
	}
	sums, err := f.whole.Get(ctx)
	s.Unclosed, s.Unopened = sums.unclosed, sums.unopened
	return s, err
}

func (summary) Key() string { return "tuningfork" }

func (s summary) Sections() []model.Section {
	feedlets := model.Section{Title: "Events by feedlet"}
	for _, owner := range s.Feedlets[:min(len(s.Feedlets), listedFeedlets)] {
		feedlets.Add(owner.Name, model.Count(owner.Events))
	}
	if more := len(s.Feedlets) - listedFeedlets; more > 0 {
		feedlets.Add("Feedlets not listed", model.Count(more))
	}
	leftovers := model.Section{Title: "Timer events with no partner, in the whole trace"}
	for _, name := range slices.Sorted(maps.Keys(s.Unclosed)) {
		leftovers.Add(name, model.Count(s.Unclosed[name]).With("never stopped"))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Unopened)) {
		leftovers.Add(name, model.Count(s.Unopened[name]).With("never started"))
	}
	if len(leftovers.Facts) == 0 {
		return []model.Section{feedlets}
	}
	return []model.Section{feedlets, leftovers}
}
