// Package heapview draws a heap's tiles: at one moment, around a pause, and over time.
package heapview

import (
	"context"
	"image"

	"fermata/model"
	"fermata/model/heapmap"
	"fermata/timeline/scenes"
)

// Stream is what a picture shows: one stream of values of one space of a heap.
type Stream struct {
	heap          *heapmap.Map
	clock         scenes.TimeFormat
	colours       *scenes.Colours
	space, stream int
	tiles         []int32 // those that ever exist, in order
}

// NewStream takes the indexes of a space and of one of its streams.
func NewStream(heap *heapmap.Map, space, stream int, clock scenes.TimeFormat, colours *scenes.Colours) *Stream {
	return &Stream{heap, clock, colours, space, stream, heap.Extent(space)}
}

// Hit is the tile under the pointer. The zero value is nothing.
type Hit struct {
	Tip     []string
	Place   *model.Range                                    // the moment of a row of a history
	History func(ctx context.Context) (*model.Table, error) // of the tile
}

// Prober tells what lies at a pixel of a painted picture.
type Prober func(at image.Point) Hit

func noHit(image.Point) Hit { return Hit{} }
