package tuningfork

import (
	"context"
	"fmt"
	"math/bits"
	"slices"

	"fermata/loaders/decode"
	"fermata/model"
	"fermata/model/heapmap"
)

const (
	pageAction   = "Page Action"
	pagesPerTile = 32 // with pages of 4 KiB, the tile of Jikes RVM's own GCSpy drivers
	heldStream   = heapmap.KindStream + 1

	minPageSize, maxPageSize = 1 << 9, 1 << 24
	maxHeapSpaces            = 250
	// An event may touch this many tiles on average, after an allowance. Real ones touch one or two.
	tilesPerEvent, tileAllowance = 32, 4 << 20
)

// pageMap is a sink that replays Jikes RVM's page events into a heap map. A snapshot closes each stretch of events
// that do the same to one space, and at least each millisecond.
type pageMap struct {
	builder heapmap.Builder
	layout  *heapLayout
	owners  []tableString // the spaces that have a kind of tile
	space   *heapmap.SpaceWriter
	held    []uint32 // for each tile, a bit for each page

	stretch       pageStretch
	from, latest  model.Time // of the stretch
	feedlet       int32
	shared        bool
	credit, wrong int
}

type pageStretch struct {
	kind    int32 // zero when no stretch is open
	release bool
}

func newPageMap() *pageMap { return &pageMap{credit: tileAllowance} }

func (m *pageMap) orderMatters() bool { return m.shared }

func (m *pageMap) start(layout *heapLayout, feedlet int32) {
	m.owners = layout.spaces[:min(len(layout.spaces), maxHeapSpaces)]
	classes := []heapmap.TileClass{{Name: "free", Free: true}}
	for i, space := range m.owners {
		classes = append(classes, heapmap.TileClass{Name: decode.Name(space.text), Tone: model.Category(i)})
	}
	size := layout.pageSize * pagesPerTile
	m.layout = layout
	m.feedlet = feedlet
	m.held = make([]uint32, (layout.end-layout.start)/size+1)
	m.space = m.builder.AddSpace(&heapmap.Space{
		Name: "Heap", Noun: "block", Main: true, Tiles: len(m.held), Fill: heldStream,
		Base: uint64(layout.start), TileBytes: uint64(size),
		Streams: []heapmap.Stream{
			heapmap.KindStream: {Name: "space", Classes: classes},
			heldStream:         {Name: "held", Tone: model.ToneConcurrent, Unit: model.UnitBytes, Max: int32(size), Percent: true},
		},
	})
}

func (m *pageMap) take(f *feed, kind *eventType, e *cursor) {
	if kind.name != pageAction || kind.counts[ints] < 4 {
		return
	}
	if m.space == nil {
		m.start(f.heap, e.feedlet)
	}
	layout := m.layout
	attribute := func(i int) uint32 { return uint32(f.integer(kind, e.data(), i)) }
	owner := slices.IndexFunc(m.owners, func(s tableString) bool { return uint32(s.index) == attribute(0) })
	address, pages := attribute(1), attribute(2)
	m.shared = m.shared || e.feedlet != m.feedlet
	m.credit += tilesPerEvent
	inHeap := layout.start <= address && address <= layout.end && pages <= (layout.end-address)/layout.pageSize
	if owner < 0 || !inHeap || int(pages/pagesPerTile) > m.credit {
		m.wrong++
		return
	}
	stretch := pageStretch{int32(owner + 1), attribute(3) != 0}
	if stretch != m.stretch || e.time-m.from >= model.Millisecond {
		m.flush()
		m.stretch, m.from = stretch, e.time
	}
	m.latest, m.credit = e.time, m.credit-int(pages/pagesPerTile)
	m.apply((address-layout.start)/layout.pageSize, pages)
}

func (m *pageMap) apply(page, pages uint32) {
	for pages > 0 {
		tile, count := int(page/pagesPerTile), min(pages, pagesPerTile-page%pagesPerTile)
		mask := (uint32(1)<<count - 1) << (page % pagesPerTile)
		if m.stretch.release {
			m.held[tile] &^= mask
		} else {
			m.held[tile] |= mask
			m.space.Set(heapmap.KindStream, tile, m.stretch.kind)
		}
		if m.held[tile] == 0 {
			m.space.Set(heapmap.KindStream, tile, 0)
		}
		m.space.Set(heldStream, tile, int32(bits.OnesCount32(m.held[tile]))*int32(m.layout.pageSize))
		page, pages = page+count, pages-count
	}
}

func (m *pageMap) flush() {
	if m.stretch.kind == 0 {
		return
	}
	verb := "Acquire for "
	if m.stretch.release {
		verb = "Release from "
	}
	m.builder.Commit(m.latest, verb+decode.Name(m.layout.spaces[m.stretch.kind-1].text))
	m.stretch = pageStretch{}
}

// addHeapMap gives a trace of Jikes RVM its map. Unlike spans and lanes, a map cannot wait until it is asked for.
func (d *decoder) addHeapMap(f *feed, trace *model.Trace) {
	if f.heap == nil || f.heap.pageSize < minPageSize || f.heap.pageSize > maxPageSize || f.heap.start >= f.heap.end {
		return
	}
	err := d.published.pageMap.use(context.Background(), f, func(m *pageMap) {
		if d.finished {
			m.flush()
		}
		trace.HeapMap = m.builder.Snapshot()
		if m.wrong > 0 {
			message := fmt.Sprintf("%s page events fit no space of the heap or are implausibly large, and are left out of the heap map",
				model.Count(m.wrong))
			trace.Notices = append(trace.Notices, model.Notice{Message: message})
		}
	})
	if err != nil {
		trace.Notices = append(trace.Notices, model.Notice{Message: "the heap map cannot be read: " + err.Error()})
	}
}
