package figure

import (
	"maps"
	"slices"

	"fermata/model"
	"fermata/timeline"
)

// heapChoice is the space and the stream that a heap view shows.
type heapChoice struct {
	settings
	heap          *model.HeapMap
	clock         timeline.TimeFormat
	space, stream int
	tiles         []int32 // those that ever exist, in order
}

func chooseHeap(subject Subject) (heapChoice, error) {
	heap := subject.Trace.HeapMap
	if heap.Len() == 0 {
		return heapChoice{}, missing(subject.Trace, "heap map", model.HeapMapFeature)
	}
	c := heapChoice{settings: settings{set: subject.Set}, heap: heap, clock: subject.timeFormat()}
	last := heap.Len() - 1
	spaces := make([]string, heap.Spaces())
	for space := range spaces {
		spaces[space] = heap.Space(space, last).Name
	}
	c.space = c.pickIndex("space", "Space", heap.Main(), spaces...)
	description := heap.Space(c.space, last)
	streams := heap.Streams(c.space, last)
	names := streamNames(heap, c.space)
	// The window keeps the stream's name when the space changes.
	for space := range spaces {
		if wanted := subject.Set["stream"]; !slices.Contains(names, wanted) && slices.Contains(streamNames(heap, space), wanted) {
			c.set = maps.Clone(subject.Set)
			delete(c.set, "stream")
		}
	}
	c.stream = streams[c.pickIndex("stream", "Show", max(slices.Index(streams, description.Default), 0), names...)]
	for _, part := range heap.Extent(c.space) {
		c.tiles = slices.Grow(c.tiles, part.To-part.From)
		for tile := part.From; tile < part.To; tile++ {
			c.tiles = append(c.tiles, int32(tile))
		}
	}
	return c, c.err
}

func streamNames(heap *model.HeapMap, space int) (names []string) {
	for _, stream := range heap.Streams(space, heap.Len()-1) {
		names = append(names, heap.Space(space, heap.Len()-1).Streams[stream].Name)
	}
	return names
}

// describe returns the space at a snapshot, and the chosen stream, which a redefined space may not have had yet.
func (c *heapChoice) describe(snapshot int) (*model.HeapSpace, *model.HeapStream) {
	space := c.heap.Space(c.space, snapshot)
	if c.stream < len(space.Streams) {
		return space, &space.Streams[c.stream]
	}
	return space, &c.heap.Space(c.space, c.heap.Len()-1).Streams[c.stream]
}
