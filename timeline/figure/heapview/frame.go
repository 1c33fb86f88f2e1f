package heapview

import (
	"context"
	"fmt"
	"sync"

	"fermata/model"
	"fermata/model/heapmap"
)

// frame is one space at one snapshot.
type frame struct {
	*Stream
	snapshot int
	layout   *heapmap.Space
	scale    tileScale

	kinds, values, wholes, fills, marks []int32
	shades                              []tileShade // in the order of Stream.tiles
	counts                              [256]int    // of each shade
	table                               func() [][]int32
}

func (c *Stream) frame(snapshot int) *frame {
	space := c.heap.Space(c.space, snapshot)
	read := func(stream int) []int32 { return c.heap.Values(c.space, stream, snapshot) }
	f := &frame{
		Stream: c, snapshot: snapshot, layout: space, scale: c.scaleAt(snapshot),
		kinds: read(heapmap.KindStream), marks: c.heap.Marks(c.space, snapshot),
	}
	f.values = f.kinds
	if c.stream != heapmap.KindStream {
		f.values = read(c.stream)
	}
	if f.scale.stream.Whole != 0 {
		f.wholes = read(f.scale.stream.Whole)
	}
	if space.Fill != 0 {
		f.fills = read(space.Fill)
	}
	f.scale.cover(f.kinds, f.values)
	f.table = sync.OnceValue(func() [][]int32 {
		table := make([][]int32, len(space.Streams))
		for stream := range table {
			table[stream] = read(stream)
		}
		return table
	})
	return f
}

// shadeTiles fixes the tiles' looks, once the scale is settled.
func (f *frame) shadeTiles() {
	f.shades = make([]tileShade, len(f.tiles))
	for slot, tile := range f.tiles {
		shade := f.scale.shade(f.kinds, f.values, f.wholes, int(tile))
		f.shades[slot] = shade
		f.counts[shade]++
	}
}

// fill returns how full a tile is, from 0 to 1. One whose fill is not known counts as full.
func (f *frame) fill(tile int) float64 {
	value := heapmap.TileValue(f.fills, tile)
	if value == heapmap.NoValue {
		return 1
	}
	return min(float64(value)/float64(f.layout.Streams[f.layout.Fill].Max), 1)
}

func (f *frame) marked(tile int, mark int32) bool {
	return heapmap.TileValue(f.marks, tile)&mark != 0
}

// differs reports whether a tile is not as it was in an earlier frame. Only growing older does not count.
func (f *frame) differs(earlier *frame, tile int) bool {
	differ := func(a, b []int32) bool { return heapmap.TileValue(a, tile) != heapmap.TileValue(b, tile) }
	if differ(f.kinds, earlier.kinds) {
		return true
	}
	if f.scale.stream.Age {
		return heapmap.TileValue(f.values, tile) < heapmap.TileValue(earlier.values, tile)
	}
	knownFills := heapmap.TileValue(f.fills, tile) != heapmap.NoValue && heapmap.TileValue(earlier.fills, tile) != heapmap.NoValue
	return differ(f.values, earlier.values) || f.stream == heapmap.KindStream && knownFills && differ(f.fills, earlier.fills)
}

// total sums a stream of numbers over the tiles in use, unless the source gave its own sum.
func (f *frame) total() (name string, value model.Value) {
	stream := f.scale.stream
	var sum, whole, most int64
	for slot, tile := range f.tiles {
		if f.shades[slot] >= shadeHollow {
			value := int64(f.values[tile])
			sum, most = sum+value, max(most, value)
			if stream.Whole != 0 {
				whole += int64(f.wholes[tile])
			}
		}
	}
	if stream.Whole == 0 {
		whole = int64(stream.Max) * int64(len(f.tiles)-f.counts[shadeAbsent]-f.counts[shadeBlank])
	}
	reported := f.heap.Reported(f.space, f.stream, f.snapshot)
	if len(reported) > 0 {
		sum = int64(reported[0])
	}
	if len(reported) > 1 {
		whole = int64(reported[1])
	}
	switch {
	case stream.Age:
		return "most", stream.Unit.Of(float64(most))
	case stream.Percent && whole > 0:
		return "total", stream.Unit.Of(float64(sum)).With("(" + model.Share(sum, whole).String() + ")")
	}
	return "total", stream.Unit.Of(float64(sum))
}

func (f *frame) when() string {
	at := f.heap.Time(f.snapshot)
	if at < model.Second {
		return f.clock.Label(at, 100*model.Microsecond)
	}
	return f.clock.Label(at, model.Millisecond)
}

// hit describes a tile, and offers its history.
func (f *frame) hit(tile int) Hit {
	space, table := f.layout, f.table()
	hit := Hit{Tip: []string{space.Title(tile)}, History: func(ctx context.Context) (*model.Table, error) {
		return f.heap.TileHistory(ctx, f.space, tile)
	}}
	if address := space.Address(tile); address != "" {
		hit.Tip = append(hit.Tip, model.Printable(address))
	}
	if heapmap.TileValue(f.kinds, tile) == heapmap.NoValue {
		hit.Tip = append(hit.Tip, "not part of the heap at this moment")
	}
	for i := range space.Streams {
		stream := &space.Streams[i]
		value := stream.Value(heapmap.TileValue(table[i], tile), heapmap.TileValue(table[stream.Whole], tile))
		if value != (model.Value{}) {
			hit.Tip = append(hit.Tip, model.Printable(stream.Name)+"\t"+value.String())
		}
	}
	first, last := tile, tile
	for first > 0 && f.marked(first, heapmap.TileJoined) {
		first--
	}
	for f.marked(last+1, heapmap.TileJoined) {
		last++
	}
	if first < last {
		hit.Tip = append(hit.Tip, fmt.Sprintf("one run of %s %ss, %d to %d", model.Count(last-first+1), space.Noun, first, last))
	}
	return hit
}
