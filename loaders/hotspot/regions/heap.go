package regions

import (
	"iter"
	"math/bits"

	"fermata/model"
	"fermata/model/heapmap"
)

// The streams after the kinds.
const (
	fillStream = heapmap.KindStream + 1 + iota
	liveStream
	chosenStream
	stateStream
	rememberedStream
	ageStream
	streamCount
)

func describe(base uint64, size int32) *heapmap.Space {
	return &heapmap.Space{
		Name: "Heap", Noun: "region", Main: true, Tiles: heapmap.MaxTiles, Fill: fillStream, Base: base,
		TileBytes: uint64(size),
		Streams: []heapmap.Stream{
			heapmap.KindStream: {Name: "kind", Classes: []heapmap.TileClass{
				free:      {Name: "free", Free: true},
				eden:      {Name: "eden", Tone: model.ToneEden},
				survivor:  {Name: "survivor", Tone: model.ToneSurvivor},
				old:       {Name: "old", Tone: model.ToneOld},
				humongous: {Name: "humongous", Tone: model.ToneHumongous},
				archive:   {Name: "archive", Tone: model.ToneMuted},
			}},
			fillStream: {Name: "fill", Tone: model.ToneConcurrent, Unit: model.UnitBytes, Max: size, Percent: true},
			liveStream: {Name: "live bytes", Tone: model.ToneLive, Unit: model.UnitBytes, Max: size},
			chosenStream: {Name: "collection set", Classes: []heapmap.TileClass{
				{Name: "outside", Tone: model.ToneOld}, {Name: "in the set", Tone: model.ToneGC},
			}},
			stateStream: {Name: "remembered set", Classes: []heapmap.TileClass{
				{Name: "untracked", Tone: model.ToneOld}, {Name: "updating", Tone: model.ToneRemark},
				{Name: "complete", Tone: model.ToneEden},
			}},
			rememberedStream: {Name: "remembered set size", Tone: model.ToneSafepoint, Unit: model.UnitBytes},
			ageStream:        {Name: "pauses survived", Tone: model.ToneMixed, Unit: model.UnitCount, Age: true},
		},
	}
}

// tileSet holds a bit for each tile.
type tileSet []uint64

func (s tileSet) has(tile int) bool { return tile/64 < len(s) && s[tile/64]>>(tile%64)&1 != 0 }

func (s *tileSet) add(tile int) {
	for tile/64 >= len(*s) {
		*s = append(*s, 0)
	}
	(*s)[tile/64] |= 1 << (tile % 64)
}

func (s tileSet) remove(tile int) {
	if tile/64 < len(s) {
		s[tile/64] &^= 1 << (tile % 64)
	}
}

// without yields the members that are not in other. They may be removed on the way.
func (s tileSet) without(other tileSet) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			if i < len(other) {
				word &^= other[i]
			}
			for ; word != 0; word &= word - 1 {
				if !yield(64*i + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// heap is the regions as they stand, by address.
type heap struct {
	builder               heapmap.Builder
	space                 *heapmap.SpaceWriter // nil until a record has told where the heap lies
	base                  uint64
	size                  int32
	reach, spent, records int // tiles that have room; such tiles paid for; records located

	committed  tileSet
	count      int     // of the committed
	listed     tileSet // by the table being read
	evacuating tileSet // in the collection set, and not yet freed or kept
	measured   tileSet // with live bytes
	openEden   int     // the eden region being filled, if it is eden
}

const (
	largestLegacyRegion = 32 << 20 // the first guess, for a log of JDK 8 that begins in the middle of a run
	// Making room for tiles and moving them may cost this much for each record, after an allowance. A real log comes
	// nowhere near it, and one of scattered addresses cannot make each of its lines cost a million tiles.
	tilesPerRecord = 256
	tileAllowance  = 2 * heapmap.MaxTiles
)

// locate returns a record's tile, or false if it lies too far away to be of this heap.
func (h *heap) locate(r *Record) (int, bool) {
	size := r.size
	if size == 0 {
		size = h.size
		if size == 0 || r.bottom&uint64(size-1) != 0 {
			size = int32(min(r.bottom&-r.bottom, largestLegacyRegion))
		}
	}
	shift, base := bits.TrailingZeros32(uint32(size)), h.base
	switch {
	case r.index != unknown:
		base = r.bottom - uint64(r.index)<<shift
		if base > r.bottom {
			return 0, false
		}
	case size != h.size:
		base = r.bottom
	case r.bottom < base: // eden grows downwards, so leave room for more
		base = r.bottom - min(uint64(len(h.committed))*32, r.bottom>>shift)<<shift
	}
	tile := (r.bottom - base) >> shift
	h.records++
	if tile >= heapmap.MaxTiles {
		return 0, false
	}
	if moves := base != h.base || size != h.size; moves || int(tile) >= h.reach {
		cost := max(int(tile)+1-h.reach, 0)
		if moves {
			cost = int(tile) + 2*h.reach + int(min((h.base-base)>>shift, heapmap.MaxTiles))*min(h.count, 1)
		}
		if h.spent+cost > tileAllowance+tilesPerRecord*h.records {
			return 0, false
		}
		h.spent += cost
		if moves {
			h.move(base, size)
		}
		h.reach = max(h.reach, int(tile)+1)
	}
	return int(tile), true
}

// move renumbers the regions from a new base, keeping those that still fit.
func (h *heap) move(base uint64, size int32) {
	if h.space == nil {
		h.space = h.builder.AddSpace(describe(base, size))
		h.base = base
		h.size = size
		return
	}
	type region struct {
		tile       int
		marks      int32
		evacuating bool
		values     [streamCount]int32
	}
	var kept []region
	for tile := range h.committed.without(nil) {
		moved := (h.base + uint64(tile)*uint64(h.size) - base) / uint64(size)
		if size == h.size && moved < heapmap.MaxTiles {
			r := region{tile: int(moved), marks: h.space.Marks(tile), evacuating: h.evacuating.has(tile)}
			for stream := range r.values {
				r.values[stream] = h.space.Get(stream, tile)
			}
			kept = append(kept, r)
		}
	}
	h.clear()
	h.base, h.size = base, size
	h.space.Describe(describe(base, size))
	for _, r := range kept {
		h.setKind(r.tile, kind(r.values[heapmap.KindStream]), 0)
		for stream, value := range r.values {
			h.space.Set(stream, r.tile, value)
		}
		h.space.Mark(r.tile, r.marks)
		if r.evacuating {
			h.evacuating.add(r.tile)
		}
		h.measured.add(r.tile)
		h.reach = r.tile + 1
	}
}

func (h *heap) clear() {
	if h.space != nil {
		h.space.Clear()
	}
	h.committed = nil
	h.listed = nil
	h.evacuating = nil
	h.measured = nil
	h.count = 0
	h.reach = 0
}

func (h *heap) kindOf(tile int) kind {
	if value := h.space.Get(heapmap.KindStream, tile); value != unknown {
		return kind(value)
	}
	return noKind
}

// setKind starts a region's life anew if its kind changes, unless it has only been kept in place as old.
// Born is the number of pauses that will have ended by the time it is first seen. A region of noKind is uncommitted.
func (h *heap) setKind(tile int, to kind, born int32) {
	marks := int32(0)
	if to == continuation {
		to, marks = humongous, heapmap.TileJoined
	}
	h.space.Mark(tile, marks)
	from := h.kindOf(tile)
	if from == to {
		return
	}
	h.evacuating.remove(tile)
	if to == old && (from == eden || from == survivor) {
		h.space.Set(heapmap.KindStream, tile, int32(old))
		return
	}
	values := [streamCount]int32{int32(to), unknown, unknown, unknown, unknown, unknown, born}
	switch to {
	case noKind:
		values[heapmap.KindStream] = unknown
		values[ageStream] = unknown
		h.committed.remove(tile)
		h.count--
	case free:
		values[fillStream] = 0
		values[ageStream] = unknown
	default:
	}
	if from == noKind {
		h.committed.add(tile)
		h.count++
	}
	for stream, value := range values {
		h.space.Set(stream, tile, value)
	}
}

func (h *heap) setFill(tile int, used int32) {
	if used != unknown && h.committed.has(tile) {
		h.space.Set(fillStream, tile, min(used, h.size))
	}
}

func (h *heap) setChosen(tile int, chosen bool) {
	if value := int32(0); h.kindOf(tile) != free {
		if chosen {
			value = 1
		}
		h.space.Set(chosenStream, tile, value)
	}
}

func (h *heap) setState(tile int, state remembered) {
	if state != stateUnknown && h.kindOf(tile) != free {
		h.space.Set(stateStream, tile, int32(state-untracked))
	}
}

// sweep gives a kind to the committed regions that a table has left out.
func (h *heap) sweep(to kind) {
	for tile := range h.committed.without(h.listed) {
		h.setKind(tile, to, 0)
	}
}

// freeEvacuated ends an evacuation. JDK 11 and earlier print nothing for the regions that it has emptied.
func (h *heap) freeEvacuated() {
	for tile := range h.evacuating.without(nil) {
		h.setKind(tile, free, 0)
	}
	clear(h.evacuating)
}

// forgetLiveness drops what marking found, which a compaction has made untrue.
func (h *heap) forgetLiveness() {
	for tile := range h.measured.without(nil) {
		h.space.Set(liveStream, tile, unknown)
		h.space.Set(rememberedStream, tile, unknown)
	}
	clear(h.measured)
}
