// Package profile sums the samples of any format's profiles: by stack, by method and as a tree of calls.
//
// A format's frames have lines. Here one method is one frame, and its lines are a detail of it.
package profile

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"fermata/model"
	"fermata/model/sched"
)

// Filter limits a profile to some of its samples. The zero value keeps them all.
type Filter struct {
	Thread string // a thread's name, or that of its family: "worker-N"
	Span   string // the name of the spans that the sample's thread was in
}

// String follows a noun, with a space in front: " of worker-N inside request". The zero value gives nothing.
func (f Filter) String() (words string) {
	if f.Thread != "" {
		words += " of " + f.Thread
	}
	if f.Span != "" {
		words += " inside " + f.Span
	}
	return words
}

// Sums is a profile's samples in a range.
type Sums struct {
	model.Profile
	Filter  Filter
	Stacks  *model.Stacks
	Period  int64
	ByStack []model.SampleTotal // indexed by StackID
	Total   model.SampleTotal
}

// IDs lists the profiles of a trace, the usual one first.
func IDs(trace *model.Trace) []string {
	ids := make([]string, len(trace.Profiles))
	for i, p := range trace.Profiles {
		ids[i] = p.ID
	}
	return ids
}

// Find returns the profile with an ID, or the usual one if the ID is empty.
func Find(trace *model.Trace, id string) (model.Profile, error) {
	for _, p := range trace.Profiles {
		if id == "" || p.ID == id {
			return p, nil
		}
	}
	if len(trace.Profiles) == 0 {
		return model.Profile{}, fmt.Errorf("%s has no time profile. %s", trace.Name, trace.Advice(model.ProfileFeature))
	}
	return model.Profile{}, fmt.Errorf("%s has no profile %q: it has %s", trace.Name, id, strings.Join(IDs(trace), ", "))
}

// Sum adds up the samples in r that pass a filter.
func Sum(ctx context.Context, trace *model.Trace, p model.Profile, r model.Range, filter Filter) (*Sums, error) {
	if p.Totals != nil && filter == (Filter{}) {
		byStack, err := p.Totals(ctx, r)
		sums := &Sums{Profile: p, Stacks: trace.Threads.Stacks, ByStack: byStack}
		for _, total := range byStack {
			sums.Total.Add(total)
		}
		return sums, err
	}
	samples, err := p.Samples.Get(ctx)
	if err != nil {
		return nil, err
	}
	sums := &Sums{Profile: p, Filter: filter, Stacks: samples.Stacks, Period: samples.Period}
	sums.ByStack = make([]model.SampleTotal, samples.Stacks.Len())
	add := func(sample model.Sample) {
		one := model.SampleTotal{Count: 1, Weight: sample.Weight}
		sums.ByStack[sample.Stack].Add(one)
		sums.Total.Add(one)
	}
	if filter == (Filter{}) {
		for sample := range samples.In(r) {
			add(sample)
		}
		return sums, nil
	}
	if trace.Threads == nil {
		return sums, nil
	}
	byThread := map[model.ThreadID][]model.Sample{}
	for sample := range samples.In(r) {
		byThread[sample.Thread] = append(byThread[sample.Thread], sample)
	}
	maps.DeleteFunc(byThread, func(thread model.ThreadID, _ []model.Sample) bool {
		return thread == 0 || !filter.takes(trace.Threads.Name(thread, model.Forever))
	})
	if filter.Span != "" {
		return sums, eachInSpans(ctx, trace, r, filter.Span, byThread, add)
	}
	for _, own := range byThread {
		for _, sample := range own {
			add(sample)
		}
	}
	return sums, nil
}

func (f Filter) takes(thread string) bool {
	return f.Thread == "" || f.Thread == thread || f.Thread == sched.Family(thread)
}

// eachInSpans visits each sample once if its thread was in a span of some name, however those nest.
func eachInSpans(ctx context.Context, trace *model.Trace, r model.Range, name string,
	byThread map[model.ThreadID][]model.Sample, visit func(model.Sample),
) error {
	if trace.Threads.SpanThread == nil {
		return nil
	}
	const visited = -1
	return trace.EachSpan(ctx, r, func(spanName string, span model.Interval) {
		if spanName != name {
			return
		}
		own := byThread[trace.Threads.SpanThread(span)]
		i := sort.Search(len(own), func(i int) bool { return own[i].Time >= span.From })
		for ; i < len(own) && own[i].Time < span.To; i++ {
			if own[i].Weight != visited {
				visit(own[i])
				own[i].Weight = visited
			}
		}
	})
}

// Threads lists what Filter.Thread can be for the samples in r, the heaviest first. A family precedes its members.
func Threads(ctx context.Context, trace *model.Trace, p model.Profile, r model.Range) ([]string, error) {
	if trace.Threads == nil {
		return nil, nil
	}
	byThread, err := weighThreads(ctx, p, r)
	if err != nil {
		return nil, err
	}
	delete(byThread, 0)
	weights := map[string]int64{}
	for thread, weight := range byThread {
		weights[trace.Threads.Name(thread, model.Forever)] += weight
	}
	members := map[string]int{}
	families := map[string]int64{}
	for name, weight := range weights {
		family := sched.Family(name)
		members[family]++
		families[family] += weight
	}
	for family, weight := range families {
		if members[family] > 1 {
			weights[family] = weight
		}
	}
	return HeaviestFirst(weights), nil
}

func weighThreads(ctx context.Context, p model.Profile, r model.Range) (map[model.ThreadID]int64, error) {
	if p.ThreadWeights != nil {
		return p.ThreadWeights(ctx, r)
	}
	samples, err := p.Samples.Get(ctx)
	if err != nil {
		return nil, err
	}
	weights := map[model.ThreadID]int64{}
	for sample := range samples.In(r) {
		weights[sample.Thread] += sample.Weight
	}
	return weights, nil
}

// HeaviestFirst sorts some names by their weights.
func HeaviestFirst[W ~int64](weights map[string]W) []string {
	return slices.SortedFunc(maps.Keys(weights), func(a, b string) int {
		return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(a, b))
	})
}

// Value is a weight in the profile's unit.
func (s *Sums) Value(weight int64) model.Value { return s.Unit.Of(float64(weight)) }

// Culprit returns the program's own method under which most weight lies, at its heaviest line, with that weight.
func (s *Sums) Culprit() (model.Frame, int64) {
	var callers Callers
	for stack, sum := range s.ByStack {
		if sum.Count > 0 {
			callers.Add(s.Stacks.Caller(model.StackID(stack)), sum.Weight)
		}
	}
	return callers.Heaviest()
}

// Callers weighs places in the program. The zero value is empty.
type Callers struct {
	lines map[model.Frame]model.SpanTotal
}

// Charge is what is put down to a method.
type Charge struct {
	model.Frame // at its heaviest line
	model.SpanTotal
}

// Add charges a weight to a frame, unless that is unknown.
func (c *Callers) Add(frame model.Frame, weight int64) {
	if frame.Name != "" {
		c.AddTimes(frame, model.SpanTotal{Total: model.Time(weight)})
	}
}

// AddTimes charges some times to a frame.
func (c *Callers) AddTimes(frame model.Frame, times model.SpanTotal) {
	if c.lines == nil {
		c.lines = map[model.Frame]model.SpanTotal{}
	}
	times.Add(c.lines[frame])
	c.lines[frame] = times
}

// ByMethod adds up the lines of each method, and puts the heaviest first.
func (c *Callers) ByMethod() (charges []Charge) {
	heavierLine := func(a, b model.Frame) int {
		if by := cmp.Compare(c.lines[b].Total, c.lines[a].Total); by != 0 {
			return by
		}
		return cmp.Compare(a.Place(), b.Place())
	}
	places := map[string]int{}
	for _, frame := range slices.SortedFunc(maps.Keys(c.lines), heavierLine) {
		if _, seen := places[frame.FullName()]; !seen {
			places[frame.FullName()] = len(charges)
			charges = append(charges, Charge{Frame: frame})
		}
		charges[places[frame.FullName()]].Add(c.lines[frame])
	}
	slices.SortStableFunc(charges, func(a, b Charge) int { return cmp.Compare(b.Total, a.Total) })
	return charges
}

// Heaviest returns the heaviest method at its heaviest line, with the weight of all its lines.
func (c *Callers) Heaviest() (model.Frame, int64) {
	if len(c.lines) == 0 {
		return model.Frame{}, 0
	}
	first := c.ByMethod()[0]
	return first.Frame, int64(first.Total)
}
