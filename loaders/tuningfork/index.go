package tuningfork

import (
	"fmt"
	"slices"

	"fermata/model"
	"fermata/model/ordering"
)

// maxDistance is how far a stamp may be from the first: 18 years of nanoseconds. Beyond that it is damage.
const maxDistance = 1 << 59

// page is a run of whole, checked events of one feedlet.
type page struct {
	offset         int64
	earliest, last int64       // ticks
	types          []typeCount // those that it holds
	size, count    int32
	feedlet        int32
	checksum       uint32
}

type typeCount struct {
	kind  *eventType
	count int
}

func (p *page) holds(wanted classes) bool {
	return slices.ContainsFunc(p.types, func(t typeCount) bool { return t.kind.class&wanted != 0 })
}

type bookmark struct {
	tick int64
	text string
}

// index is all that loading keeps of the events.
type index struct {
	pages          model.Column[page]
	bookmarks      []bookmark
	rate           eventRate
	eventCount     int64
	anchor         int64 // a tick near the start, by which to tell absurd ones
	earliest, last int64
	backwards      int64
	firstBackwards int64             // an offset
	ticks          [pageEvents]int64 // room for a scan
	scanner        scanner
}

func (d *decoder) readEvents(body []byte, offset int64) (used int, problem string, err error) {
	if len(body) < eventsPrefixSize {
		return 0, "a chunk of events is too short", nil
	}
	owner := d.feedletIndex(int32At(body))
	d.checkSequence(&d.feedlets[owner], int32At(body[4:]), offset-chunkHeaderSize)
	if d.eventCount == 0 {
		d.anchor = d.medianOfFirstTicks(body[eventsPrefixSize:])
		d.rate.start = d.anchor
	}
	for used = eventsPrefixSize; used < len(body) && problem == ""; {
		size := d.readPage(owner, body[used:], offset+int64(used))
		if size == 0 {
			size, problem = d.passOver(body[used:], offset+int64(used))
		}
		used += size
	}
	return used, problem, d.checkLimits()
}

func (d *decoder) checkSequence(owner *feedlet, sequence int32, offset int64) {
	var message string
	switch missing := int64(sequence) - int64(owner.sequence); {
	case missing > 0 && owner.sequence == 0:
		message = fmt.Sprintf("%s starts at its chunk %d: its earlier events are missing", owner.title(), sequence)
	case missing > 0:
		message = fmt.Sprintf("%d of the chunks of %s are missing; a timer that crosses the gap may be too long", missing, owner.title())
	case missing < 0:
		message = fmt.Sprintf("chunk %d of %s is repeated or out of order", sequence, owner.title())
	}
	if message != "" {
		d.notices.Add(model.NoticeAt(offset, message))
	}
	owner.sequence = sequence + 1
}

// eventAt returns the type and size of the event at the start of data. The size is 0 if there is no whole event.
func (t *typeTable) eventAt(data []byte) (*eventType, int) {
	if len(data) < eventHeaderSize {
		return nil, 0
	}
	kind := t.byID(int32At(data[8:]))
	if kind == nil || int64At(data) == chunkMagicTick {
		return nil, 0
	}
	return kind, kind.size(data)
}

// medianOfFirstTicks is not misled by one damaged stamp.
func (d *decoder) medianOfFirstTicks(data []byte) int64 {
	var ticks []int64
	for _, size := d.types.eventAt(data); size > 0 && len(ticks) < 3; _, size = d.types.eventAt(data) {
		ticks = append(ticks, int64At(data))
		data = data[size:]
	}
	return ordering.Median(ticks)
}

// readPage indexes sound events from the start of data, which is the rest of a chunk, and returns their size.
func (d *decoder) readPage(owner int32, data []byte, offset int64) int {
	found := d.block.scanned(offset, len(data))
	if found == nil {
		found = new(d.scanner.use(&d.types, d.anchor).scan(data, offset, d.ticks[:]))
	}
	if found.count == 0 {
		return 0
	}
	feedlet := &d.feedlets[owner]
	if found.ticks[0] < feedlet.latest {
		found.backwards, found.firstBackwards = found.backwards+1, offset
	}
	if d.backwards == 0 {
		d.firstBackwards = found.firstBackwards
	}
	if d.eventCount == 0 {
		d.earliest, d.last = found.earliest, found.last
	}
	d.earliest = min(d.earliest, found.earliest)
	d.last = max(d.last, found.last)
	d.eventCount += int64(found.count)
	d.backwards += found.backwards
	feedlet.latest = found.ticks[found.count-1]
	feedlet.events += int64(found.count)
	found.feedlet = owner
	d.bookmarks = append(d.bookmarks, found.bookmarks...)
	d.rate.count(found.ticks, found.earliest, found.last)
	d.pages.Append(found.page)
	return int(found.size)
}

// passOver deals with what readPage would not take. Events have no length, so most damage ends the chunk.
func (d *decoder) passOver(data []byte, offset int64) (size int, problem string) {
	kind, size := d.types.eventAt(data)
	switch {
	case size > 0:
		d.notices.Add(model.NoticeAt(offset, "an event is left out because its time is many years from the others"))
		return size, ""
	case kind != nil || len(data) < eventHeaderSize:
		return 0, "an event runs past the end of its chunk"
	case int64At(data) == chunkMagicTick:
		return 0, "a chunk is shorter than it claims"
	}
	return 0, fmt.Sprintf("an event has the undefined type %d, which makes the rest of its chunk unreadable", int32At(data[8:]))
}
