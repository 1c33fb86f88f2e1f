package figure

import (
	"context"
	"errors"
	"image"
	"maps"
	"slices"

	"fermata/model"
	"fermata/model/heapmap"
	"fermata/timeline/figure/heapview"
	"fermata/timeline/paint"
)

const maxEventOptions = 40

// heapFigure is a picture of the heap's tiles, with the choices that led to it.
type heapFigure struct {
	request
	paint func(c *paint.Canvas, area image.Rectangle) heapview.Prober
}

// Paint implements Figure.
func (f *heapFigure) Paint(c *paint.Canvas, area image.Rectangle) Prober {
	probe := f.paint(c, area)
	return func(at image.Point) Hit {
		tile := probe(at)
		return Hit{Tip: tile.Tip, Place: tile.Place, Members: tile.History}
	}
}

func buildHeap(_ context.Context, subject Subject) (Figure, error) {
	f := &heapFigure{request: request{Subject: subject}}
	stream, err := f.chooseStream()
	if err != nil {
		return nil, err
	}
	layout := f.pickIndex("layout", "As", int(heapview.Grid), "tiles", "before and after", "profile")
	f.paint = heapview.NewTiles(stream, heapview.Layout(layout), subject.Trace, subject.At).Paint
	return f, f.err
}

func buildHeapHistory(ctx context.Context, subject Subject) (Figure, error) {
	f := &heapFigure{request: request{Subject: subject}}
	stream, err := f.chooseStream()
	if err != nil {
		return nil, err
	}
	snapshots := f.chooseSnapshots(heapmap.Of(subject.Trace), subject.Range)
	if f.err != nil {
		return nil, f.err
	}
	if len(snapshots) == 0 {
		return nil, errors.New("no such snapshot of the heap lies in this range: select a wider one")
	}
	history, err := heapview.NewHistory(ctx, stream, snapshots, subject.Trace.Pauses)
	f.paint = history.Paint
	return f, err
}

func (s *request) chooseStream() (*heapview.Stream, error) {
	heap := heapmap.Of(s.Trace)
	if heap.Len() == 0 {
		return nil, missing(s.Trace, "heap map", model.HeapMapFeature)
	}
	last := heap.Len() - 1
	spaces := make([]string, heap.Spaces())
	for space := range spaces {
		spaces[space] = heap.Space(space, last).Name
	}
	space := s.pickIndex("space", "Space", heap.Main(), spaces...)
	streams, names := heap.Streams(space, last), streamNames(heap, space)
	// The window keeps the stream's name when the space changes.
	wanted := s.Set["stream"]
	for other := range spaces {
		if !slices.Contains(names, wanted) && slices.Contains(streamNames(heap, other), wanted) {
			s.Set = maps.Clone(s.Set)
			delete(s.Set, "stream")
		}
	}
	usual := max(slices.Index(streams, heap.Space(space, last).Default), 0)
	stream := streams[s.pickIndex("stream", "Show", usual, names...)]
	return heapview.NewStream(heap, space, stream, s.timeFormat(), s.colours()), s.err
}

func streamNames(heap *heapmap.Map, space int) (names []string) {
	for _, stream := range heap.Streams(space, heap.Len()-1) {
		names = append(names, heap.Space(space, heap.Len()-1).Streams[stream].Name)
	}
	return names
}

// chooseSnapshots offers all of a range, those after pauses, and those of each sort of event.
func (s *request) chooseSnapshots(heap *heapmap.Map, r model.Range) (snapshots []int) {
	options := []string{"all"}
	pauses, names := heap.Pauses(), heap.Names()
	if pauses.Len() > 0 {
		options = append(options, "after pauses")
	}
	firstName := len(options)
	options = append(options, names.Stretch(0, min(names.Len(), maxEventOptions))...)
	i, j := heap.Within(r)
	var afters []int
	for _, pause := range pauses.Between(0, pauses.Len()) {
		if i <= pause.After && pause.After < j {
			afters = append(afters, pause.After)
		}
	}
	usual := 0
	if len(afters) > 1 {
		usual = 1
	}
	picked := s.pickIndex("events", "Events", usual, options...)
	if picked > 0 && picked < firstName {
		return afters
	}
	for ; i < j; i++ {
		if picked == 0 || heap.Name(i) == names.At(picked-firstName) {
			snapshots = append(snapshots, i)
		}
	}
	return snapshots
}
