package figure

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fermata/model"
)

func hasHeapMap(trace *model.Trace) bool { return trace.HeapMap.Len() > 0 }

// heapChoice is the space and the stream that a heap view shows.
type heapChoice struct {
	heap          *model.HeapMap
	space, stream int
	tiles         []int32 // those that ever exist, in order
	choices       []Choice
}

func chooseHeap(subject Subject) (heapChoice, error) {
	heap := subject.Trace.HeapMap
	if heap.Len() == 0 {
		for _, hint := range subject.Trace.Hints {
			if hint.Feature == model.HeapMapFeature {
				return heapChoice{}, errors.New("this trace has no heap map. " + hint.Advice)
			}
		}
		return heapChoice{}, errors.New("this trace has no heap map")
	}
	c, last := heapChoice{heap: heap}, heap.Len()-1
	spaces := make([]string, heap.Spaces())
	for space := range spaces {
		spaces[space] = heap.Space(space, last).Name
	}
	var err error
	if c.space, err = c.offer(subject, "space", "Space", spaces, heap.Main()); err != nil {
		return c, err
	}
	description, streams := heap.Space(c.space, last), heap.Streams(c.space, last)
	names := streamNames(heap, c.space)
	// The window keeps the stream's name when the space changes.
	for space := range spaces {
		if wanted := subject.Set["stream"]; !slices.Contains(names, wanted) && slices.Contains(streamNames(heap, space), wanted) {
			subject.Set = nil
		}
	}
	picked, err := c.offer(subject, "stream", "Show", names, max(slices.Index(streams, description.Default), 0))
	c.stream = streams[picked]
	for _, part := range heap.Extent(c.space) {
		c.tiles = slices.Grow(c.tiles, part.To-part.From)
		for tile := part.From; tile < part.To; tile++ {
			c.tiles = append(c.tiles, int32(tile))
		}
	}
	return c, err
}

func streamNames(heap *model.HeapMap, space int) (names []string) {
	for _, stream := range heap.Streams(space, heap.Len()-1) {
		names = append(names, heap.Space(space, heap.Len()-1).Streams[stream].Name)
	}
	return names
}

// offer adds a choice, unless there is nothing to choose between, and returns the option in force.
func (c *heapChoice) offer(subject Subject, key, title string, options []string, picked int) (int, error) {
	seen := map[string]bool{}
	for i, option := range options {
		if seen[option] || option == "" {
			options[i] = strings.TrimSpace(option + " #" + strconv.Itoa(i))
		}
		seen[option] = true
	}
	if wanted := subject.Set[key]; wanted != "" {
		if picked = slices.Index(options, wanted); picked < 0 {
			return 0, fmt.Errorf("no %s %q: choose from %s", key, wanted, model.Printable(strings.Join(options, ", ")))
		}
	}
	if len(options) > 1 {
		c.choices = append(c.choices, Choice{Key: key, Title: title, Value: options[picked], Options: options})
	}
	return picked, nil
}

// Choices implements Figure.
func (c *heapChoice) Choices() []Choice { return c.choices }

// describe returns the space at a snapshot, and the chosen stream, which a redefined space may not have had yet.
func (c *heapChoice) describe(snapshot int) (*model.HeapSpace, *model.HeapStream) {
	space := c.heap.Space(c.space, snapshot)
	if c.stream < len(space.Streams) {
		return space, &space.Streams[c.stream]
	}
	return space, &c.heap.Space(c.space, c.heap.Len()-1).Streams[c.stream]
}
