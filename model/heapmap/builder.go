package heapmap

import (
	"slices"

	"fermata/model"
)

// MaxTiles is the most tiles in a space. G1 aims for 2,048 regions, and a 16 TiB heap of 32 MiB regions has half this.
const MaxTiles = 1 << 20

// Builder is how a driver writes a Map: it changes tiles, and then takes a snapshot. The zero value is empty.
type Builder struct {
	heap    Map
	spaces  []*SpaceWriter
	changed []*logWriter
	nameIDs map[string]int32
	waiting []waitingSnapshot
	ended   int32 // pauses
}

// waitingSnapshot has been captured, and has no time yet.
type waitingSnapshot struct {
	free, longestFree int
	pauses            int32
}

// SpaceWriter changes the tiles of one space.
type SpaceWriter struct {
	builder     *Builder
	index       int
	life        spaceLife
	description *Space
	note        string
	streams     []*logWriter
	summaries   []*logWriter
	marks       *logWriter
	free        freeTiles
	existed     []bool // by tile
	sorted      int    // how many of life.tiles are in order, and may be in a snapshot
}

// AddSpace starts a space whose tiles do not exist until they are given a kind.
func (b *Builder) AddSpace(description *Space) *SpaceWriter {
	w := &SpaceWriter{builder: b, index: len(b.spaces), marks: &logWriter{builder: b}}
	b.spaces = append(b.spaces, w)
	w.Describe(description)
	return w
}

// Describe replaces the description from the next snapshot on. Values stay, but for those past the last tile.
func (w *SpaceWriter) Describe(description *Space) {
	b := w.builder
	w.description = description
	w.life.descriptions.Append(dated[*Space]{b.Captured(), description})
	if description.Main && !b.spaces[b.heap.main].description.Main {
		b.heap.main = w.index
	}
	for len(w.streams) < len(description.Streams) {
		w.streams = append(w.streams, &logWriter{builder: b})
		w.summaries = append(w.summaries, &logWriter{builder: b})
	}
	w.cut(description.Tiles)
}

// Clear forgets every value of the space.
func (w *SpaceWriter) Clear() {
	w.cut(0)
	for _, summary := range w.summaries {
		summary.shorten(0)
	}
}

func (w *SpaceWriter) cut(tiles int) {
	for tile := tiles; tile < len(w.streams[KindStream].values); tile++ {
		w.Set(KindStream, tile, NoValue)
	}
	for _, stream := range w.streams {
		stream.shorten(tiles)
	}
	w.marks.shorten(tiles)
}

// Get returns a tile's present value.
func (w *SpaceWriter) Get(stream, tile int) int32 { return TileValue(w.streams[stream].values, tile) }

// Set changes a value of a tile within the description. A stream of ages takes Builder.PausesEnded for "new".
func (w *SpaceWriter) Set(stream, tile int, value int32) {
	if w.Get(stream, tile) != value {
		w.change(stream, tile, value)
	}
}

func (w *SpaceWriter) change(stream, tile int, value int32) {
	w.streams[stream].set(tile, value)
	if stream != KindStream {
		return
	}
	for len(w.existed) <= tile {
		w.existed = append(w.existed, false)
	}
	if value != NoValue && !w.existed[tile] {
		w.existed[tile] = true
		w.life.tiles = append(w.life.tiles, int32(tile))
	}
	w.life.kinds |= 1 << uint32(value)
	class := w.description.Streams[KindStream].Class(value)
	w.free.set(tile, class != nil && class.Free)
}

// SetAll replaces a stream other than the kinds. Tiles past the end of values have none.
func (w *SpaceWriter) SetAll(stream int, values []int32) {
	w.streams[stream].setAll(values[:min(len(values), w.description.Tiles)])
}

// Report records the source's own summary of a stream; see Map.Reported.
func (w *SpaceWriter) Report(stream int, summary []int32) { w.summaries[stream].setAll(summary) }

// Marks returns a tile's present TileJoined and TileSeparated bits.
func (w *SpaceWriter) Marks(tile int) int32 { return max(TileValue(w.marks.values, tile), 0) }

// Mark sets a tile's TileJoined and TileSeparated bits.
func (w *SpaceWriter) Mark(tile int, marks int32) {
	if w.Marks(tile) != marks {
		w.marks.set(tile, marks)
	}
}

// Note records what the source says about the space.
func (w *SpaceWriter) Note(text string) {
	if text != w.note {
		w.note = text
		w.life.notes.Append(dated[string]{w.builder.Captured(), text})
	}
}

// Changed reports whether any value has been set since the last snapshot.
func (b *Builder) Changed() bool { return len(b.changed) > 0 }

// Captured returns the number of snapshots, which is the index of the next.
func (b *Builder) Captured() int { return b.heap.Len() + len(b.waiting) }

// PausesEnded counts the calls of EndPause.
func (b *Builder) PausesEnded() int32 { return b.ended }

// EndPause makes every tile one pause older.
func (b *Builder) EndPause() { b.ended++ }

// Pair says that two snapshots, both stamped, lie on either side of a pause.
func (b *Builder) Pair(pause Pause) { b.heap.pauses.Append(pause) }

// Commit takes a snapshot at a named event.
func (b *Builder) Commit(t model.Time, event string) {
	b.Capture()
	b.Stamp(t, event)
}

// Capture takes a snapshot, of at least one space, that readers will see once Stamp has placed it. A log may tell when
// a pause began, and of what sort it was, only at its end.
func (b *Builder) Capture() {
	for _, log := range b.changed {
		log.record(b.Captured())
	}
	runs := b.spaces[b.heap.main].free.runs()
	b.changed = b.changed[:0]
	b.waiting = append(b.waiting, waitingSnapshot{runs.free, runs.longest, b.ended})
}

// Stamp places and names the oldest captured snapshot. One that is no later than the last is moved just past it.
func (b *Builder) Stamp(t model.Time, event string) {
	heap, snapshot := &b.heap, b.waiting[0]
	b.waiting = slices.Delete(b.waiting, 0, 1)
	t = max(t, 0)
	if heap.Len() > 0 {
		t = max(t, heap.times.Last()+1)
	}
	name, known := b.nameIDs[event]
	if !known {
		if b.nameIDs == nil {
			b.nameIDs = map[string]int32{}
		}
		name = int32(heap.names.Len())
		b.nameIDs[event] = name
		heap.names.Append(event)
	}
	heap.times.Append(t)
	heap.snapshots.Append(heapSnapshot{name, snapshot.pauses})
	heap.Free.Set(t, float64(snapshot.free))
	heap.LongestFree.Set(t, float64(snapshot.longestFree))
}

// Snapshot returns the map so far, or nil if it has no snapshot.
func (b *Builder) Snapshot() *Map {
	if b.heap.Len() == 0 {
		return nil
	}
	heap := b.heap
	for _, w := range b.spaces {
		if w.sorted < len(w.life.tiles) {
			w.life.tiles = slices.Sorted(slices.Values(w.life.tiles))
			w.sorted = len(w.life.tiles)
		}
		life := w.life
		life.marks = w.marks.changeLog
		for i := range w.streams {
			life.streams = append(life.streams, w.streams[i].changeLog)
			life.summaries = append(life.summaries, w.summaries[i].changeLog)
		}
		heap.spaces = append(heap.spaces, life)
	}
	return &heap
}
