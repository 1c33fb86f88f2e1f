package sched

import (
	"cmp"
	"context"
	"slices"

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

func (c *counter) add(r model.Range, periods int32) {
	c.edge(r.From, periods)
	c.edge(r.To, -periods)
}

func (c *counter) edge(at model.Time, sign int32) {
	step := min(int(at>>c.shift), len(c.opened)-1)
	c.opened[step] += sign
	c.excess[step] += model.Time(sign) * (at - model.Time(step)<<c.shift)
}

// series has the mean in each step but the last, which the end of the trace cuts short.
func (c *counter) series(add func(*model.Series, model.Time, float64)) *model.Series {
	series := new(model.Series)
	var open int32
	for step := range len(c.opened) - 1 {
		open += c.opened[step]
		add(series, model.Time(step)<<c.shift, float64(open)-float64(c.excess[step])/float64(int64(1)<<c.shift))
	}
	return series
}

func (c *counter) note() string { return "means of " + (model.Time(1) << c.shift).String() }

// countTracks charts how many of the program's threads are alive, runnable and blocked: all, or those of a label or
// family.
func (x *index) countTracks(ctx context.Context, query string) ([]model.Track, error) {
	alive, runnable, blocked := newCounter(x.End), newCounter(x.End), newCounter(x.End)
	stops := stopFinder{threads: x.Threads}
	count := func(t *thread, left *Period, _ model.ReasonID) {
		if t.internal || left.Length() == 0 {
			return
		}
		alive.add(left.Range, 1)
		if x.Reasons[left.Reason].State == model.ThreadBlocked {
			blocked.add(left.Range, 1)
		}
		if left.Reason != model.ReasonRunnable {
			return
		}
		runnable.add(left.Range, 1)
		if stops.held(t.process, left.Reason, left.Range) > 0 {
			eachStop(&x.Processes[t.process], left.Range, func(stop model.Range) { runnable.add(stop, -1) })
		}
	}
	track := model.Track{ID: countsTrack, Title: model.Capitalised(x.Noun) + " counts", Note: alive.note()}
	var ids []model.ThreadID
	var err error
	if query != "" {
		track.ID, track.Title = countsTrack+":"+query, unquoted(query)
		ids, err = x.labelled(ctx, track.Title)
	}
	if err == nil {
		err = x.follow(ctx, ids, count)
	}
	if err != nil {
		return nil, err
	}
	set := (*model.Series).Set
	layers := []model.Layer{
		{Name: "alive", Tone: model.ToneMuted, Style: model.Area, Series: alive.series(set)},
		{Name: "blocked", Tone: model.ToneBlocked, Series: blocked.series(set)},
	}
	if !x.WaitsOnly {
		layers = append(layers, model.Layer{Name: "runnable", Tone: model.ToneRunnable, Series: runnable.series(set)})
	}
	track.Shape = model.Chart{Unit: model.UnitCount, Layers: layers}
	return []model.Track{track}, nil
}

// familyTracks stacks the threads that are alive by family. The families that lived longest in all have a layer each.
func (x *index) familyTracks(context.Context, string) ([]model.Track, error) {
	families := x.groupings[byFamily]()
	lived := make([]float64, families.count)
	var examples []int32 // a life of each family
	for number, family := range families.groupOf {
		if l := x.life(int32(number)); !l.internal {
			if lived[family] == 0 {
				examples = append(examples, int32(number))
			}
			lived[family] += float64(max(l.Length(), 1))
		}
	}
	if len(examples) == 0 {
		return nil, nil
	}
	slices.SortStableFunc(examples, func(a, b int32) int {
		return cmp.Compare(lived[families.groupOf[b]], lived[families.groupOf[a]])
	})
	layerOf := make([]int, families.count)
	for rank, example := range examples {
		layerOf[families.groupOf[example]] = min(rank, shownFamilies)
	}
	layers := make([]model.Layer, min(len(examples), shownFamilies+1))
	below := newCounter(x.End) // a stacked layer is its top edge
	for i := range layers {
		for number, family := range families.groupOf {
			if l := x.life(int32(number)); layerOf[family] == i && !l.internal {
				below.add(l.Range, 1)
			}
		}
		layers[i] = model.Layer{Name: x.groupName(examples[i], byFamily), Tone: model.Category(i), Style: model.Stacked}
		if i == shownFamilies {
			layers[i].Name, layers[i].Tone = "others", model.ToneOthers
		}
		layers[i].Series = below.series((*model.Series).Append)
	}
	chart := model.Chart{Unit: model.UnitCount, Layers: layers}
	return []model.Track{{ID: familiesTrack, Title: "Alive, by family", Note: below.note(), Shape: chart}}, nil
}
