package figure

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/profile"
)

const (
	findNothing = "-"
	unfiltered  = "all"
	sideBySide  = "side-by-side"
	// narrowestCall is the share of the width under which a call would not fill a pixel.
	narrowestCall = 1.0 / 4096
)

// flame is the call tree of a profile's samples, or the difference between two, with the root at the top.
type flame struct {
	*profile.Tree
	subjects []Subject     // of the sides
	zoom     *profile.Call // fills the width
	find     string        // in lower case
	found    [2]int64      // by side, the weight of the stacks with a frame that matches
	folds    bool          // calls that only pass through may be left out for want of room
}

func buildFlame(ctx context.Context, s *request) (parts []panel, err error) {
	sides, err := s.chooseSamples(ctx)
	if err != nil {
		return nil, err
	}
	common := flame{subjects: s.sides()}
	inverted := s.pick("from", "From", "callers", "callees") == "callees"
	zoom := s.free("zoom", "Zoom", profile.RootName)
	if find := s.free("find", "Find", findNothing); find != findNothing {
		common.find = strings.ToLower(find)
	}
	common.folds = s.pick("frames", "Frames", "fit", "every") == "fit"
	together := len(sides)
	if len(sides) > 1 && s.pick("compare", "Compare", "difference", sideBySide) == sideBySide {
		together = 1
	}
	for group := range slices.Chunk(sides, together) {
		graph := common
		graph.Tree = profile.NewTree(group, inverted)
		graph.zoom = graph.Follow(zoom)
		graph.Grow(graph.zoom, graph.zoom.Width*narrowestCall)
		if graph.find != "" {
			graph.found = graph.Found(graph.matches)
		}
		parts = append(parts, &graph)
	}
	return parts, nil
}

// chooseSamples offers the profiles and their filters, and sums each side by what is chosen.
func (s *request) chooseSamples(ctx context.Context) (all []*profile.Sums, err error) {
	var id string
	var filter profile.Filter
	for i, side := range s.sides() {
		if !hasProfile(side.Trace) {
			return nil, missing(side.Trace, "time profile", model.ProfileFeature)
		}
		if i == 0 {
			id = s.pick("profile", "Profile", profile.IDs(s.Trace)...)
		}
		chosen, err := profile.Find(side.Trace, id)
		if err == nil && i == 0 {
			filter, err = s.chooseFilter(ctx, side.Trace, chosen)
		}
		if err != nil {
			return nil, err
		}
		sums, err := profile.Sum(ctx, side.Trace, chosen, side.Range, filter)
		if err != nil {
			return nil, err
		}
		all = append(all, sums)
	}
	return all, nil
}

// chooseFilter offers the threads and spans of the whole trace, so that a choice outlasts a change of selection.
func (s *request) chooseFilter(ctx context.Context, trace *model.Trace, p model.Profile) (profile.Filter, error) {
	var filter profile.Filter
	threads, err := profile.Threads(ctx, trace, p, model.Everything())
	if len(threads) == 0 {
		return filter, err
	}
	limit := func(key, title string, names []string) string {
		const listed = 40
		chosen := s.free(key, title, append([]string{unfiltered}, names[:min(len(names), listed)]...)...)
		if chosen == unfiltered {
			return ""
		}
		return chosen
	}
	filter.Thread = limit("thread", model.Capitalised(trace.Threads.Noun), threads)
	if trace.Spans == nil || trace.Threads.SpanThread == nil {
		return filter, nil
	}
	totals, err := analysis.SpanTotals(ctx, trace, model.Everything())
	lengths := map[string]model.Time{}
	for name, total := range totals {
		lengths[name] = total.Total
	}
	filter.Span = limit("span", "Span", profile.HeaviestFirst(lengths))
	return filter, err
}

func (f *flame) matches(method model.Frame) bool {
	return f.find != "" && strings.Contains(strings.ToLower(method.FullName()), f.find)
}

func (f *flame) compares() bool { return len(f.Sides) > 1 }

// cost words a weight of one side: "12.5% · 40 ms".
func (f *flame) cost(side int, weight int64) string {
	return f.share(side, weight) + " · " + f.Sides[side].Value(weight).String()
}

func (f *flame) share(side int, weight int64) string {
	return model.Share(weight, max(f.Sides[side].Total.Weight, 1)).String()
}

// costs words a weight of each side.
func (f *flame) costs(weights [2]int64) string {
	if f.compares() {
		return f.share(0, weights[0]) + " to " + f.share(1, weights[1])
	}
	return f.cost(0, weights[0])
}

// hit describes a call that is drawn below another, which need not be its parent.
func (f *flame) hit(call, above *profile.Call) Hit {
	section := model.Section{Title: call.Method.Name}
	section.Add("Module", model.Text(call.Method.Module))
	if f.compares() {
		section.Add(f.subjects[0].label(), model.Text(f.cost(0, call.Totals[0].Weight)))
		section.Add(f.subjects[1].label(), model.Text(f.cost(1, call.Totals[1].Weight)))
	} else {
		section.Add("Samples", model.Count(call.Totals[0].Count))
		section.Add("With what is below", model.Text(f.cost(0, call.Totals[0].Weight)))
	}
	section.Add("By itself", model.Text(f.costs(call.Self)))

	lines := model.Section{Title: "Lines"}
	weights, side := f.Lines(call)
	for _, line := range profile.HeaviestFirst(weights) {
		lines.Add(line, model.Text(f.cost(side, weights[line])))
	}
	folded := model.Section{Title: "Reached through"}
	for caller := call.Parent; caller != above; caller = caller.Parent {
		folded.Lines = append(folded.Lines, caller.Method.FullName())
	}
	sections := slices.DeleteFunc([]model.Section{section, lines, folded}, func(s model.Section) bool {
		return len(s.Facts)+len(s.Lines) == 0
	})
	hit := Hit{Tip: []string{section.Title}}
	hit.Details = func(context.Context) ([]model.Section, error) { return sections, nil }
	const linesInTip = 4
	for _, fact := range slices.Concat(section.Facts, lines.Facts[:min(len(lines.Facts), linesInTip)]) {
		hit.Tip = append(hit.Tip, fact.Name+"\t"+fact.Value.String())
	}
	if len(folded.Lines) > 0 {
		hit.Tip = append(hit.Tip, folded.Title+"\t"+model.Counted(len(folded.Lines), "folded frame"))
	}
	if call == f.zoom {
		call = cmp.Or(call.Parent, f.Root)
	}
	hit.Set = map[string]string{"zoom": call.Path()}
	return hit
}
