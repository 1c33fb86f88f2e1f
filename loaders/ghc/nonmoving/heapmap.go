package nonmoving

import (
	"slices"

	"fermata/model"
	"fermata/model/heapmap"
)

const (
	segmentSize    = 32 << 10
	maxSizeClasses = 64 // GHC has at most 23
	// Past this many segments, several share a tile. So they do if censuses come so thick that they outrun the
	// allowance, which keeps the work in proportion to the log.
	maxSegmentTiles                 = 1 << 15
	tilesPerClass, segmentAllowance = 256, 4 << 20

	segmentStateStream = heapmap.KindStream + 1
	segmentLiveStream  = heapmap.KindStream + 2
)

// SegmentMap turns the censuses of the non-moving collector into a heap map. A census only counts segments, so their
// tiles are laid out by size class and have no addresses.
type SegmentMap struct {
	builder heapmap.Builder
	space   *heapmap.SpaceWriter
	sizes   []uint64 // of the blocks of each kind
	tiles   int
	spent   int

	run, taken int      // the next entry to take
	entries    int      // taken in all
	open       []census // a census that may have more classes to come
	largest    uint64   // the size with which the last census ended
}

// CatchUp takes the entries that have been read since the last call, and returns the map so far or nil.
func (m *SegmentMap) CatchUp(runs []*Work, finished bool) *heapmap.Map {
	for ; m.run < len(runs); m.run, m.taken = m.run+1, 0 {
		list := &runs[m.run].censuses
		for ; m.taken < list.Len(); m.taken++ {
			m.take(list.At(m.taken))
		}
		if m.run == len(runs)-1 {
			break
		}
	}
	if finished {
		m.commit()
	}
	if heap := m.builder.Snapshot(); heap != nil && len(heap.Extent(0)) > 0 {
		return heap
	}
	return nil
}

// take relies on each census listing its classes from small to large.
func (m *SegmentMap) take(entry census) {
	if len(m.open) > 0 && entry.blockSize <= m.open[len(m.open)-1].blockSize || len(m.open) == maxSizeClasses {
		m.commit()
	}
	m.open = append(m.open, entry)
	m.entries++
	if entry.blockSize == m.largest {
		m.commit()
	}
}

func (m *SegmentMap) describe() *heapmap.Space {
	var kinds []heapmap.TileClass
	for i, size := range m.sizes {
		kinds = append(kinds, heapmap.TileClass{Name: model.Bytes(size).String(), Tone: model.Category(i)})
	}
	return &heapmap.Space{Name: "Non-moving heap", Noun: "segment", Main: true, Tiles: heapmap.MaxTiles, Streams: []heapmap.Stream{
		heapmap.KindStream: {Name: "size class", Classes: kinds},
		segmentStateStream: {Name: "state", Classes: []heapmap.TileClass{
			{Name: "filled", Tone: model.ToneOld}, {Name: "active", Tone: model.ToneEden},
		}},
		segmentLiveStream: {Name: "live bytes, class average", Tone: model.ToneLive, Unit: model.UnitBytes, Max: segmentSize},
	}}
}

func (m *SegmentMap) kindOf(size uint64) int32 {
	if !slices.Contains(m.sizes, size) && len(m.sizes) < maxSizeClasses {
		m.sizes = append(m.sizes, size)
		m.space.Describe(m.describe())
	}
	return int32(slices.Index(m.sizes, size))
}

func (m *SegmentMap) commit() {
	if len(m.open) == 0 {
		return
	}
	if m.space == nil {
		m.space = m.builder.AddSpace(m.describe())
	}
	segments := 0
	for _, class := range m.open {
		segments += int(class.active) + int(class.filled)
	}
	room := min(max(segmentAllowance+tilesPerClass*m.entries-m.spent, 1), maxSegmentTiles)
	share, note := max((segments+room-1)/room, 1), ""
	if share > 1 {
		note = "each tile stands for " + model.Count(share).String() + " segments"
	}
	tile := 0
	for _, class := range m.open {
		tile = m.lay(class, tile, share)
	}
	for unused := tile; unused < m.tiles; unused++ {
		m.set(unused, heapmap.NoValue, heapmap.NoValue, heapmap.NoValue)
	}
	last := m.open[len(m.open)-1]
	m.space.Note(note)
	m.builder.Commit(last.time, "Census")
	m.open, m.largest, m.tiles, m.spent = m.open[:0], last.blockSize, tile, m.spent+tile
}

// lay sets out one class from a tile on, and returns the next.
func (m *SegmentMap) lay(class census, tile, share int) int {
	kind, segments := m.kindOf(class.blockSize), int(class.active)+int(class.filled)
	if segments == 0 || kind < 0 {
		return tile
	}
	live := int32(min(class.blockSize*uint64(class.live)/uint64(segments), segmentSize))
	for state, count := range [...]uint32{class.filled, class.active} {
		for range (int(count) + share - 1) / share {
			m.set(tile, kind, int32(state), live)
			tile++
		}
	}
	return tile
}

func (m *SegmentMap) set(tile int, kind, state, live int32) {
	m.space.Set(heapmap.KindStream, tile, kind)
	m.space.Set(segmentStateStream, tile, state)
	m.space.Set(segmentLiveStream, tile, live)
}
