package sched

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"fermata/model"
)

const (
	countsTrack   = "thread-counts"
	familiesTrack = "thread-families"

	// A count is a mean over one of at least so many steps, which is finer than a screen until it is zoomed in thirtyfold.
	countSteps    = 1 << 16
	shownFamilies = 8
)

// counter finds how many periods are open, on average, in each step of time. It takes them in any order, since what a
// wait was for may show only when it ends.
type counter struct {
	shift  int          // a step is this power of two, in nanoseconds
	opened []int32      // less those closed, in each step
	excess []model.Time // by how much counting those from the start of the step overstates it
}

func newCounter(end model.Time) *counter {
	c := &counter{}
	for end>>c.shift >= 2*countSteps {
		c.shift++
	}
	c.opened = make([]int32, end>>c.shift+1)
	c.excess = make([]model.Time, len(c.opened))
	return c
}

func (c *counter) add(r model.Range) {
	c.edge(r.From, 1)
	c.edge(r.To, -1)
}

func (c *counter) edge(at model.Time, sign int32) {
	step := min(int(at>>c.shift), len(c.opened)-1)
	c.opened[step] += sign
	c.excess[step] += model.Time(sign) * (at - model.Time(step)<<c.shift)
}

// means yields the start of each step but the last, which the end of the trace cuts short, and the mean in it.
func (c *counter) means(yield func(model.Time, float64) bool) {
	var open int32
	for step := range len(c.opened) - 1 {
		open += c.opened[step]
		if !yield(model.Time(step)<<c.shift, float64(open)-float64(c.excess[step])/float64(int64(1)<<c.shift)) {
			return
		}
	}
}

func (c *counter) series() *model.Series {
	series := new(model.Series)
	for at, mean := range c.means {
		series.Set(at, mean)
	}
	return series
}

func (c *counter) note() string { return "means of " + (model.Time(1) << c.shift).String() }

// countTracks charts how many of the program's threads are alive, runnable and blocked: all, or those of a label or family.
func (v *view) countTracks(ctx context.Context, query string) ([]model.Track, error) {
	track := model.Track{ID: countsTrack, Title: model.Capitalised(v.Noun) + " counts"}
	k := tracker{Threads: v.Threads}
	if query != "" {
		track.ID += ":" + query
		label, err := strconv.Unquote(query)
		if err != nil {
			label = query
		}
		track.Title = label
		k.only, err = v.labelled(ctx, label)
		if err != nil {
			return nil, err
		}
	}
	alive, runnable, blocked := newCounter(v.End), newCounter(v.End), newCounter(v.End)
	k.onLeave = func(t *thread, until model.Time, _ model.ThreadID) {
		r := model.Range{From: t.since, To: until}
		if t.internal || t.reason == model.ReasonFinished || r.Length() == 0 {
			return
		}
		alive.add(r)
		if t.reason == model.ReasonRunnable {
			runnable.addOutside(r, &v.Processes[t.process].Stops.List, k.stoppedIn(t.process, r) > 0)
		} else if v.Reasons[t.reason].State == model.ThreadBlocked {
			blocked.add(r)
		}
	}
	err := k.replay(ctx, v.History, model.Everything())
	if err != nil {
		return nil, err
	}
	layers := []model.Layer{
		{Name: "alive", Tone: model.ToneMuted, Style: model.Area, Series: alive.series()},
		{Name: "blocked", Tone: model.ToneBlocked, Series: blocked.series()},
	}
	if !v.WaitsOnly {
		layers = append(layers, model.Layer{Name: "runnable", Tone: model.ToneRunnable, Series: runnable.series()})
	}
	track.Note = alive.note()
	track.Shape = model.Chart{Unit: model.UnitCount, Layers: layers}
	return []model.Track{track}, nil
}

// addOutside adds r less any stops in it.
func (c *counter) addOutside(r model.Range, stops *model.Intervals, hasStops bool) {
	c.add(r)
	if !hasStops {
		return
	}
	first, end := stops.Starting(r)
	for i := max(first-1, 0); i < end; i++ {
		stop := stops.At(i).Clip(r)
		c.edge(stop.From, -1)
		c.edge(stop.To, 1)
	}
}

func (v *view) labelled(ctx context.Context, label string) (map[model.ThreadID]bool, error) {
	x, err := v.index.Get(ctx)
	if err != nil {
		return nil, err
	}
	ids := map[model.ThreadID]bool{}
	for l := range x.eachLife {
		if v.answersTo(l, label) {
			ids[l.id] = true
		}
	}
	if len(ids) == 0 {
		return nil, fmt.Errorf("no %s is labelled %q", v.Noun, label)
	}
	return ids, nil
}

// answersTo reports whether a name is a thread's label or its family.
func (v *view) answersTo(l *life, name string) bool {
	label := v.groupName(l, byLabel)
	return label == name || Family(label) == name
}

// familyTracks stacks the threads that are alive by family. The families that lived longest in all have a layer each.
func (v *view) familyTracks(ctx context.Context, _ string) ([]model.Track, error) {
	counts, err := v.groups.Get(ctx)
	if err != nil {
		return nil, err
	}
	x, err := v.index.Get(ctx)
	if err != nil {
		return nil, err
	}
	var lives []*life
	for l := range x.eachLife {
		if !l.internal {
			lives = append(lives, l)
		}
	}
	layerOf, layers := v.familyLayers(lives, counts[byFamily])
	if len(layers) == 0 {
		return nil, nil
	}
	counters := make([]*counter, len(layers))
	for i := range counters {
		counters[i] = newCounter(v.End)
	}
	for _, l := range lives {
		for _, c := range counters[layerOf[l.groups[byFamily]]:] { // a stacked layer is its top edge
			c.add(l.Range)
		}
	}
	for i, c := range counters {
		layers[i].Series = new(model.Series)
		for at, mean := range c.means {
			layers[i].Series.Append(at, mean)
		}
	}
	return []model.Track{{
		ID: familiesTrack, Title: "Alive, by family", Note: counters[0].note(),
		Shape: model.Chart{Unit: model.UnitCount, Layers: layers},
	}}, nil
}

func (v *view) familyLayers(lives []*life, count int32) ([]int, []model.Layer) {
	lived := make([]float64, count)
	example := make([]*life, count)
	var order []int32
	for _, l := range lives {
		number := l.groups[byFamily]
		if example[number] == nil {
			example[number] = l
			order = append(order, number)
		}
		lived[number] += float64(l.Length())
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(lived[b], lived[a]) })
	layerOf := make([]int, count)
	var layers []model.Layer
	for rank, number := range order {
		layerOf[number] = min(rank, shownFamilies)
		if rank < shownFamilies {
			name := v.groupName(example[number], byFamily)
			layers = append(layers, model.Layer{Name: name, Tone: model.Category(rank), Style: model.Stacked})
		}
	}
	if len(order) > shownFamilies {
		layers = append(layers, model.Layer{Name: "others", Tone: model.ToneOthers, Style: model.Stacked})
	}
	return layerOf, layers
}
