package ordered

import (
	"encoding/binary"
	"math"
	"slices"

	"fermata/loaders/eventlog"
	"fermata/model"
)

// scanJob is a worker's job, which is some neighbouring blocks, and its results.
type scanJob struct {
	blocks   []eventlog.Block // only the last can be damage
	size     int64            // of the file, from the first block to the end of the last that is not damage
	data     []byte
	scanned  []Scanned
	pages    []ScannedPage
	steps    []Step
	excerpts []byte // of the block in hand
}

// fill takes a splitter's next blocks, and reports whether there were any.
func (job *scanJob) fill(splitter *eventlog.Splitter) bool {
	job.blocks, job.size = job.blocks[:0], 0
	for len(job.blocks) < jobBlocks && job.size < jobSize {
		block, found := splitter.Next()
		if found {
			job.blocks = append(job.blocks, block)
		}
		if !found || block.Damage != 0 {
			break
		}
		job.size = block.Offset + block.Size - job.blocks[0].Offset
	}
	return len(job.blocks) > 0
}

func (job *scanJob) scan(s *Scanner) (err error) {
	// A large log gets at once all that it will need, since buffers that grow by steps leave as much again behind.
	const runtimeBlock, usualStep = 2 << 20, 14 // bytes of the log
	room := int(job.size)
	if room >= jobSize {
		room = max(room, runtimeBlock)
	}
	job.steps = withRoom(job.steps, room/usualStep)
	job.scanned, job.pages = job.scanned[:0], job.pages[:0]
	job.data, err = model.AppendAt(withRoom(job.data, room), s.source.input, job.blocks[0].Offset, job.size)
	if err != nil {
		return err
	}
	for _, block := range job.blocks {
		damaged := block.Damage != 0
		if !damaged {
			block, damaged = job.divide(s, block)
		}
		if damaged {
			job.scanned = append(job.scanned, Scanned{Block: &Block{Block: block}})
		}
	}
	return nil
}

// withRoom empties a buffer and gives it room for n items. slices.Grow would touch all the memory that is never used.
func withRoom[T any](buffer []T, n int) []T {
	if cap(buffer) >= n {
		return buffer[:0]
	}
	return make([]T, 0, max(n, cap(buffer)*3/2))
}

// divide adds a block with its pages, and returns any rest of it that cannot be read.
func (job *scanJob) divide(s *Scanner, block eventlog.Block) (rest eventlog.Block, damaged bool) {
	b := Scanned{Block: &Block{Block: block, source: s.source}}
	b.data = job.data[block.Offset-job.blocks[0].Offset:][:block.Size]
	b.limit = min(block.Deadline(), LatestTime)
	first := len(job.pages)
	job.excerpts = job.excerpts[:0]
	if block.Marked {
		job.addStray(&b, eventlog.BlockMarker, block.Opened, -1, -1)
	}
	cursor := block.Header.Cursor(b.data)
	for job.addPage(s, &b, &cursor) {
	}
	b.Pages = job.pages[first:]
	b.excerpts = slices.Clone(job.excerpts)
	job.scanned = append(job.scanned, b)
	return block.Unread(&cursor)
}

// addPage reads up to the end of a page, and reports whether the block may hold more.
func (job *scanJob) addPage(s *Scanner, b *Scanned, c *eventlog.Cursor) (more bool) {
	var seen [256]bool
	start, end, count, lastSwitch := c.End(), c.End(), 0, -1
	earliest, latest := uint64(math.MaxUint64), uint64(0)
	steps, excerptStart, stray := job.steps, len(job.excerpts), false
	for count < pageEvents && end-start < pageSize {
		more = c.Next()
		stray = more && (c.ID == eventlog.BlockMarker || c.Time > b.limit && b.isImpossible(c))
		if !more || stray {
			break
		}
		id := uint8(min(c.ID, 255))
		use := s.uses[id]
		if use&switchUse != 0 {
			lastSwitch = end
		}
		count, end = count+1, c.End()
		earliest, latest = min(earliest, c.Time), max(latest, c.Time)
		seen[id] = true
		if use&stepUse != 0 {
			var step *Step
			steps, step = extend(steps)
			step.Time, step.ID = c.Time, c.ID
			switch payload := c.Payload(); {
			case use&switchUse == 0:
				step.atOrThread, step.sizeOrWhy = uint32(end-len(payload)), uint16(len(payload))
			case len(payload) >= 6:
				step.atOrThread, step.sizeOrWhy = binary.BigEndian.Uint32(payload), binary.BigEndian.Uint16(payload[4:])
			case len(payload) >= 4:
				step.atOrThread, step.sizeOrWhy = binary.BigEndian.Uint32(payload), 0
			default:
				step.atOrThread, step.sizeOrWhy = 0, 0
			}
		}
		if use&excerptUse != 0 && len(job.excerpts)-excerptStart <= largestExcerpt {
			job.excerpts = append(job.excerpts, c.Raw()...)
		}
	}
	if len(job.excerpts)-excerptStart > min((end-start)/excerptShare, largestExcerpt) {
		job.excerpts = job.excerpts[:excerptStart]
	}
	if count > 0 {
		page := b.page(start, end)
		page.Earliest, page.Latest, page.Events = earliest, latest, int32(count)
		page.excerptStart, page.excerptEnd = int32(excerptStart), int32(len(job.excerpts))
		job.pages = append(job.pages, ScannedPage{
			Page: page, Steps: steps[len(job.steps):], occurring: typesIn(&seen), lastSwitch: lastSwitch,
		})
	}
	job.steps = steps
	if stray {
		job.addStray(b, c.ID, c.Time, c.Offset(), c.End())
	}
	return more
}

func (job *scanJob) addStray(b *Scanned, id eventlog.ID, time uint64, start, end int) {
	page := b.page(start, end)
	page.Earliest, page.Latest, page.Events = time, time, 1
	stray := ScannedPage{Page: page, Stray: true, occurring: TypesOf(id), lastSwitch: -1}
	if id == eventlog.RunThread || id == eventlog.StopThread {
		stray.lastSwitch = start
	}
	job.pages = append(job.pages, stray)
}

// page covers a stretch of the block. The marker's is empty, and lies a byte before it to have a place of its own.
func (b *Scanned) page(start, end int) Page {
	checksum := model.Checksum(b.data[max(start, 0):max(end, 0)])
	return Page{Block: b.Block, Offset: b.Offset + int64(start), Size: int32(end - start), Checksum: checksum}
}

// isImpossible judges, and counts, an event that is later than its block.
func (b *Scanned) isImpossible(c *eventlog.Cursor) bool {
	if c.Offset() >= b.judged {
		b.judged, b.misread = c.LateRun(b.Deadline())
	}
	if !b.misread && c.Time <= LatestTime && !b.Block.Impossible(c.Time) {
		return false
	}
	if b.impossible == 0 {
		b.impossibleAt = b.Offset + int64(c.Offset())
	}
	b.impossible++
	return true
}

// extend adds an item, all of whose fields are to be set where it lies. In the hot loops that is much faster than
// copying one in, which makes the processor wait to read back the small fields that it has just written.
func extend[T any](items []T) ([]T, *T) {
	if len(items) == cap(items) {
		items = slices.Grow(items, 1)
	}
	items = items[:len(items)+1]
	return items, &items[len(items)-1]
}
