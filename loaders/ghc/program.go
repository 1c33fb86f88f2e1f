package ghc

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"fermata/model"
)

// program is what has been read so far, joined into processes. Nothing changes it, so it can be used anywhere.
type program struct {
	contents
	streams   []*stream
	caps      []*stream // process by process
	runs      []*runHistory
	processes []*process
	managers  map[model.ThreadID]model.ReasonID
	log       reader // of all the streams
	joinedLists
}

// joinedLists holds what takes a pass over every collection.
type joinedLists struct {
	pauses       *model.Intervals
	stops        *model.Stops
	processStops []*model.Stops
	heaps        []heapSeries // by process
}

// memo keeps a value from one snapshot to the next, for as long as a count of what it is made from stays the same.
type memo[T any] struct {
	count int
	made  bool
	value T
}

func (m *memo[T]) get(count int, build func() T) T {
	if !m.made || m.count != count {
		*m = memo[T]{count, true, build()}
	}
	return m.value
}

// program copies the streams and the runs, and joins them.
func (d *decoder) program() *program {
	g := &program{contents: d.contents, streams: make([]*stream, len(d.streams)), managers: maps.Clone(d.managers)}
	g.log = reader{g.streams, g.streams}
	changes := len(d.runs)
	if d.finished {
		changes++
	}
	for i, s := range d.streams {
		g.streams[i] = new(*s)
		changes += s.resumes.Len() + s.collections.Len() + s.unrequested.Len()
		changes += s.samples[gaugeHeap].Len() + s.samples[gaugeLive].Len()
	}
	for _, r := range d.runs {
		g.addRun(r)
		changes += r.definitions + r.nonmoving.Syncs().Len()
	}
	g.joinedLists = d.lists.get(changes, g.joinLists)
	for i, p := range g.processes {
		p.stops, p.heap = g.processStops[i], g.heaps[i]
		p.hasSiblings = len(g.processes) > 1
	}
	return g
}

func (g *program) addRun(r *run) {
	history := new(r.runHistory)
	streams := make([]*stream, 0, len(r.streams))
	for _, s := range r.streams {
		streams = append(streams, g.streams[s.index])
	}
	g.runs = append(g.runs, history)
	for _, p := range processesOf(r, history, streams) {
		p.index, p.managers = len(g.processes), g.managers
		p.completeUntil = p.findCompleteUntil(g.finished && !history.damaged)
		p.title = cmp.Or(p.program(), fmt.Sprintf("Process %d", p.index+1))
		if p.pid != 0 {
			p.title += fmt.Sprintf(" (pid %d)", p.pid)
		}
		g.processes = append(g.processes, p)
		g.caps = append(g.caps, p.caps...)
	}
}

func (g *program) joinLists() (lists joinedLists) {
	var beside sync.WaitGroup
	beside.Go(func() {
		for _, p := range g.processes {
			lists.processStops = append(lists.processStops, p.findStops())
		}
		lists.stops = joinStops(lists.processStops)
	})
	lists.pauses = leaders(g.streams).pauses()
	for _, p := range g.processes {
		lists.heaps = append(lists.heaps, p.heapSeries(g.finished && p.extent.To < g.end))
	}
	beside.Wait()
	return lists
}

// capabilities counts those of the run that has the most.
func (g *program) capabilities() int {
	counts := make([]int, len(g.runs)+1)
	for _, c := range g.caps {
		counts[c.run]++
	}
	return slices.Max(counts)
}
