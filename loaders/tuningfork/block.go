package tuningfork

import (
	"bytes"
	"io"
	"math"
	"slices"

	"fermata/model"
)

const (
	blockSize  = 384 << 10
	overhang   = 64<<10 + chunkHeaderSize // how far a block reads on, to finish its last chunk
	pageEvents = 1024
	pageBytes  = 1 << 20
)

// window is a stretch of the input.
type window struct {
	offset int64
	data   []byte
}

func (w *window) start(offset int64) { w.offset, w.data = offset, w.data[:0] }

func (w *window) holds(from, to int64) bool {
	return w.offset <= from && to <= w.offset+int64(len(w.data))
}

func (w *window) from(offset int64) []byte { return w.data[offset-w.offset:] }

// extend reads on up to end.
func (w *window) extend(input io.ReaderAt, end int64) (err error) {
	if from := w.offset + int64(len(w.data)); from < end {
		w.data, err = model.AppendAt(w.data, input, from, end-from)
	}
	return err
}

// block is a piece of the pipeline: the chunks that start in a stretch of the input.
type block struct {
	window
	end     int64
	scanner scanner // zero until the decoder has seen events
	pages   []scannedPage
	passed  int // of the pages, by the decoder
	ticks   []int64
}

// prepare reads the block, and scans whatever has the form of a chunk of events. A wrong guess only wastes time.
func (b *block) prepare(input io.ReaderAt, size int64) error {
	b.pages, b.passed = b.pages[:0], 0
	b.data = slices.Grow(b.data, int(min(b.end+overhang, size)-b.offset))
	if err := b.extend(input, min(b.end+fileHeaderSize, size)); err != nil || b.scanner.types == nil {
		return err
	}
	ticks := slices.Grow(b.ticks[:0], cap(b.data)/eventHeaderSize+pageEvents)
	b.ticks = ticks
	for at := b.offset; at < b.end; {
		skipped := bytes.Index(b.from(at), []byte(chunkMagic))
		at += int64(skipped)
		if skipped < 0 || !b.holds(at, at+chunkHeaderSize) {
			break
		}
		length, kind := chunkHeader(b.from(at))
		end := at + chunkHeaderSize + int64(length)
		if length < 0 || end > min(b.end+overhang, size) {
			break
		}
		if err := b.extend(input, end); err != nil {
			return err
		}
		for at += chunkHeaderSize + eventsPrefixSize; kind == chunkEvents && at < end; {
			found := b.scanner.scan(b.from(at)[:end-at], at, ticks[:pageEvents])
			at += int64(found.size)
			if found.count < pageEvents && at < end {
				break // at damage, or at a type that the decoder may know by then
			}
			b.pages = append(b.pages, found)
			ticks = ticks[found.count:found.count]
		}
		at = end
	}
	return nil
}

// scanned returns the page at an offset, if it was found with the same room up to the end of its chunk.
func (b *block) scanned(offset int64, room int) *scannedPage {
	for ; b.passed < len(b.pages) && b.pages[b.passed].offset <= offset; b.passed++ {
		if found := &b.pages[b.passed]; found.offset == offset && found.room == room {
			return found
		}
	}
	return nil
}

// scannedPage is a page, and what else the index takes from its events.
type scannedPage struct {
	page
	room                      int
	ticks                     []int64
	bookmarks                 []bookmark
	backwards, firstBackwards int64
}

// scanner checks events.
type scanner struct {
	types  *typeTable
	anchor int64
	counts []uint16 // by type; all zero between scans
}

func (s *scanner) use(types *typeTable, anchor int64) *scanner {
	s.types, s.anchor = types, anchor
	s.counts = append(s.counts, make([]uint16, len(types.list)-len(s.counts))...)
	return s
}

// scan takes the sound events at the start of data, up to as many as there is room for in ticks.
func (s *scanner) scan(data []byte, offset int64, ticks []int64) scannedPage {
	found := scannedPage{room: len(data)}
	lowest := max(s.anchor, math.MinInt64+maxDistance) - maxDistance
	reach := uint64(min(s.anchor, math.MaxInt64-maxDistance) + maxDistance - lowest)
	types, counts := s.types, s.counts
	used, count, previous := 0, 0, int64(math.MinInt64)
	for ; count < len(ticks) && used < pageBytes && len(data)-used >= eventHeaderSize; count++ {
		event := data[used:]
		tick, kind := int64At(event), types.byID(int32At(event[8:]))
		if kind == nil || uint64(tick-lowest) > reach || tick == chunkMagicTick {
			break
		}
		size := kind.size(event)
		if size == 0 {
			break
		}
		if tick < previous || kind.role == roleBookmark {
			found.note(kind, event, offset+int64(used), previous)
		}
		if counts[kind.index] == 0 {
			found.types = append(found.types, typeCount{kind: kind})
		}
		counts[kind.index]++
		ticks[count] = tick
		previous = tick
		used += size
	}
	for i, seen := range found.types {
		found.types[i].count = int(counts[seen.kind.index])
		counts[seen.kind.index] = 0
	}
	found.offset = offset
	found.size = int32(used)
	found.count = int32(count)
	found.ticks = ticks[:count]
	found.checksum = model.Checksum(data[:used])
	if found.backwards > 0 {
		found.earliest = slices.Min(found.ticks)
		found.last = slices.Max(found.ticks)
	} else if count > 0 {
		found.earliest, found.last = ticks[0], previous
	}
	return found
}

// note records what is rare: a bookmark, or a step back in time.
func (p *scannedPage) note(kind *eventType, event []byte, offset, previous int64) {
	tick := int64At(event)
	if tick < previous {
		p.backwards++
		if p.backwards == 1 {
			p.firstBackwards = offset
		}
	}
	if kind.role == roleBookmark {
		p.bookmarks = append(p.bookmarks, bookmark{tick, fieldsOf(event[kind.fixedSize:]).text()})
	}
}
