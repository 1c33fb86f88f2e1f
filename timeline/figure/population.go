package figure

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/timeline/paint"
	"fermata/timeline/scenes"
)

const stopsList = "stops"

// population is the intervals that a figure is about: the members of a list from first up to end.
// A preset may leave some kinds out, which saves copying the rest.
type population struct {
	Subject
	name       string // as chosen: "pauses", "spans:request"
	list       *model.Intervals
	first, end int
	leftOut    []bool               // by kind
	runs       []analysis.SortedRun // of the members that are not left out
	count      int                  // of those members

	categories []category // the largest total first
	categoryOf []int32    // by kind
}

type category struct {
	name    string
	tone    model.Tone
	count   int
	total   model.Time
	gathers int // how many small ones it stands for, if several
}

// chooseList offers the choice of intervals: the trace's presets for a view, then its own lists. With single set, it
// prefers spans of one name to all spans together.
func (s *request) chooseList(ctx context.Context, view string, single bool) (string, error) {
	trace := s.Trace
	var options []string
	for _, preset := range trace.Presets {
		if preset.View == view {
			options = append(options, preset.Title)
		}
	}
	lists, err := analysis.Measurable(ctx, trace)
	if err != nil {
		return "", err
	}
	switch {
	case trace.Stops.Len() > 0:
		if s.Other != nil && analysis.StopsDiffer(s.Other.Trace) && lists[0] != stopsList {
			lists = slices.Insert(lists, 0, stopsList)
		}
		options = slices.Insert(append(options, lists[1:]...), 0, lists[0])
	case single && len(lists) > 1 && lists[0] == "spans" && strings.HasPrefix(lists[1], "spans:"):
		name, err := likeliestPauses(ctx, trace)
		if err != nil {
			return "", err
		}
		likeliest := analysis.Expression("spans:" + name)
		options = append(append(options, likeliest), slices.DeleteFunc(lists, func(id string) bool { return id == likeliest })...)
	default:
		options = append(options, lists...)
	}
	if len(options) == 0 {
		return "", errors.New("this trace has no pauses or spans")
	}
	return s.free("of", "Of", options...), nil
}

// likeliestPauses returns the commonest name of spans, among those that sound like pauses if any do.
func likeliestPauses(ctx context.Context, trace *model.Trace) (string, error) {
	totals, err := analysis.SpanTotals(ctx, trace, model.Everything())
	names := slices.Sorted(maps.Keys(totals))
	isPause := func(name string) bool {
		return strings.Contains(name, "GC") || strings.Contains(strings.ToLower(name), "pause")
	}
	if slices.ContainsFunc(names, isPause) {
		names = slices.DeleteFunc(names, func(name string) bool { return !isPause(name) })
	}
	if err != nil || len(names) == 0 {
		return "", err
	}
	return slices.MaxFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(totals[a].Count, totals[b].Count), cmp.Compare(totals[a].Total, totals[b].Total))
	}), nil
}

func newPopulation(ctx context.Context, subject Subject, view, name string) (_ *population, err error) {
	p := &population{Subject: subject, name: name}
	presets := subject.Trace.Presets
	preset := slices.IndexFunc(presets, func(p model.Preset) bool { return p.View == view && p.Title == name })
	if preset >= 0 {
		p.list, err = analysis.Spans(ctx, subject.Trace)
	} else {
		p.list, err = analysis.Intervals(ctx, subject.Trace, name)
	}
	if err != nil {
		return nil, err
	}
	p.first, p.end = p.list.Starting(subject.Range)
	p.leftOut = make([]bool, len(p.list.Kinds))
	for id, kind := range p.list.Kinds {
		p.leftOut[id] = preset >= 0 && !slices.Contains(presets[preset].Spans, kind.Name)
	}
	for run := range analysis.Sorted(p.list, p.Range) {
		if !p.leftOut[run.Kind] {
			p.runs = append(p.runs, run)
			p.count += run.Len()
		}
	}
	return p, nil
}

// populations returns the chosen intervals of the subject, and of its other if it has one. They share their colours,
// so that a name has the same in both.
func (s *request) populations(ctx context.Context, view string, single bool) ([]*population, error) {
	name, err := s.chooseList(ctx, view, single)
	if err != nil {
		return nil, err
	}
	var all []*population
	colours := s.colours()
	for _, side := range s.sides() {
		side.Colours = colours
		p, err := newPopulation(ctx, side, view, name)
		if err != nil {
			return nil, err
		}
		colours.ClaimKinds(p.list)
		all = append(all, p)
	}
	return all, nil
}

// chooseGrouping offers to split by cause where there are causes.
func (s *request) chooseGrouping(list *model.Intervals) (byCause bool) {
	if !slices.ContainsFunc(list.Kinds, func(kind model.Kind) bool { return kind.Cause != "" }) {
		return false
	}
	return s.pick("by", "By", "kind", "cause") == "cause"
}

// extent is the part of the subject's range that the trace covers.
func (p *population) extent() model.Range { return p.Range.Clip(p.Trace.Extent()) }

// noun names the members, for a caption.
func (p *population) noun() string {
	if name, isSpans := strings.CutPrefix(p.name, "spans:"); isSpans {
		return strings.Trim(name, `"`) + " spans"
	}
	if p.name == stopsList || p.name == "pauses" || p.name == "spans" {
		return p.name
	}
	return "intervals in " + p.name
}

// classify sorts the members into at most limit categories, of which the last may gather the smallest.
func (p *population) classify(byCause bool, limit int) {
	key := analysis.ByName
	if byCause {
		key = analysis.ByCause
	}
	keys, groupOf := analysis.Classify(p.list, key)
	groups := make([]category, len(keys))
	for _, run := range p.runs {
		group := &groups[groupOf[run.Kind]]
		group.count += run.Len()
		group.total = min(group.total+run.Total(), model.Forever)
	}
	var order []int
	for g := range groups {
		if byCause && g < scenes.NamedKinds { // causes have no tones of their own
			p.Colours.Claim(keys[g].Name, model.Category(g))
		}
		groups[g].name = keys[g].Name
		if groups[g].count > 0 {
			order = append(order, g)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(groups[b].total, groups[a].total) })
	places := make([]int32, len(groups))
	for rank, g := range order {
		if rank < limit {
			p.categories = append(p.categories, groups[g])
		} else {
			p.categories[limit-1] = merged(p.categories[limit-1], groups[g])
		}
		places[g] = int32(min(rank, limit-1))
	}
	p.categoryOf = make([]int32, len(groupOf))
	for kind, g := range groupOf {
		p.categoryOf[kind] = places[g]
	}
	for i := range min(len(p.categories), maxColours) {
		p.categories[i].claimTone(p.Colours, i)
	}
}

func merged(a, b category) category {
	gathers := 1
	if a.count > 0 {
		gathers += max(a.gathers, 1)
	}
	return category{"Others", model.ToneOthers, a.count + b.count, min(a.total+b.total, model.Forever), gathers}
}

// claimTone gives a category the tone of its name. A name that has none yet gets a free one, by its place.
func (c *category) claimTone(colours *scenes.Colours, place int) {
	if c.gathers == 0 {
		c.tone = colours.Claim(c.name, model.Category(place))
	}
}

func (p *population) keys() []paint.Key {
	keys := make([]paint.Key, len(p.categories))
	for i, c := range p.categories {
		keys[i] = paint.Key{Name: c.name, Tone: c.tone, Count: c.gathers}
	}
	return keys
}

// members lists those that pass a test, for a Hit.
func (p *population) members(test func(model.Interval) bool) func(context.Context) (*model.Table, error) {
	return func(context.Context) (*model.Table, error) {
		isListed := func(member model.Interval) bool { return !p.leftOut[member.Kind] && test(member) }
		return analysis.Members(p.Trace, p.list, p.Range, isListed), nil
	}
}
