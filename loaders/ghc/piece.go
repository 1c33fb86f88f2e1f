package ghc

import (
	"io"
	"math"

	"fermata/loaders/eventlog"
	"fermata/loaders/ghc/spans"
	"fermata/model"
)

const (
	pageEvents = 1024
	pageSize   = 64 << 10
	// latest leaves room on the axis for a run to follow others.
	latest = uint64(model.Forever/2) - 1
)

// piece is a worker's job, which is some neighbouring blocks, and its results.
type piece struct {
	eventlog.Batch
	parts    []part // one for each block
	pages    []draftPage
	steps    []step
	excerpts []byte
	counts   [256]int32
	oddTypes []eventlog.ID
}

// part is one block of a piece.
type part struct {
	eventlog.Block
	firstPage, endPage int
	rest               eventlog.Block // what could not be read
	absurd             int            // events skipped for their times
	absurdOffset       int64
	judged             int  // where the last run of late events ends
	misread            bool // that run is damage
}

// draftPage is a page as far as a worker can know it. Its times are by the log's clock.
type draftPage struct {
	model.Page
	classes                  class
	firstStep, endStep       int
	excerptStart, excerptEnd int
}

// step is an event that loading acts on.
type step struct {
	time model.Time
	at   uint32 // where its payload is in the piece's data
	size uint16
	id   eventlog.ID
}

func (p *piece) decode(input io.ReaderAt) error {
	p.parts = p.parts[:0]
	p.pages = p.pages[:0]
	p.steps = p.steps[:0]
	p.excerpts, p.oddTypes = p.excerpts[:0], p.oddTypes[:0]
	clear(p.counts[:])
	p.reserve(p.Size())
	if err := p.Read(input); err != nil {
		return err
	}
	for i, block := range p.Blocks {
		p.parts = append(p.parts, part{Block: block})
		if block.Damage == 0 {
			p.decodePart(&p.parts[i])
		}
	}
	return nil
}

// reserve takes at once all that a large log will need, since buffers that grow by steps leave as much again behind.
func (p *piece) reserve(size int) {
	const runtimeBlock, usualStep = 2 << 20, 14 // bytes of the log
	if size >= eventlog.BatchSize {
		size = max(size, eventlog.BatchSize+runtimeBlock)
	}
	p.Data = withRoom(p.Data, size)
	p.steps = withRoom(p.steps, size/usualStep)
}

// withRoom empties a buffer and gives it room for n items. slices.Grow would touch all the pages that are never used.
func withRoom[T any](buffer []T, n int) []T {
	if cap(buffer) >= n {
		return buffer[:0]
	}
	return make([]T, 0, max(n, cap(buffer)*3/2))
}

func (p *piece) decodePart(part *part) {
	limit := min(part.Deadline(), latest)
	cursor, base := p.Cursor(&part.Block), p.Start(&part.Block)
	part.firstPage = len(p.pages)
	for p.decodePage(part, &cursor, base, limit) {
	}
	part.endPage = len(p.pages)
	part.rest, _ = part.Unread(&cursor)
}

// isAbsurd judges the time of an event that is later than its block.
func (p *part) isAbsurd(c *eventlog.Cursor) bool {
	if c.Offset() >= p.judged {
		p.judged, p.misread = c.LateRun(p.Deadline())
	}
	return p.misread || c.Time > latest || p.Impossible(c.Time)
}

// excerpt copies the current event unless it is a message that concerns no span, and returns its true class.
func (p *piece) excerpt(c *eventlog.Cursor, of class) class {
	if of&classSpan != 0 {
		if _, isSpan := spans.ParseEdge(c.ID, c.Payload()); !isSpan {
			return of &^ classSpan
		}
	}
	p.excerpts = append(p.excerpts, c.Raw()...)
	return of
}

// decodePage reads up to the end of a page, and reports whether the block may hold more.
func (p *piece) decodePage(part *part, c *eventlog.Cursor, base int, limit uint64) (more bool) {
	page := draftPage{firstStep: len(p.steps), excerptStart: len(p.excerpts)}
	start, end, count := c.End(), c.End(), 0
	earliest, last := uint64(math.MaxUint64), uint64(0)
	steps := p.steps
	for count < pageEvents && end-start < pageSize {
		more = c.Next()
		if !more || c.ID == eventlog.BlockMarker {
			break
		}
		if c.Time > limit && part.isAbsurd(c) {
			part.absurd++
			if part.absurd == 1 {
				part.absurdOffset = part.Offset + int64(c.Offset())
			}
			break
		}
		count, end = count+1, c.End()
		earliest, last = min(earliest, c.Time), max(last, c.Time)
		if int(c.ID) >= len(p.counts) {
			p.oddTypes = append(p.oddTypes, c.ID)
			continue
		}
		p.counts[c.ID]++
		class := classes[c.ID]
		if class&classLoaded != 0 {
			var s *step
			steps, s = extend(steps)
			size := len(c.Payload())
			s.time = model.Time(c.Time)
			s.at = uint32(base + end - size)
			s.size = uint16(size)
			s.id = c.ID
		}
		if class&classExcerpted != 0 && len(p.excerpts)-page.excerptStart <= largestExcerpt {
			class = p.excerpt(c, class)
		}
		page.classes |= class
	}
	p.steps = steps
	if count == 0 {
		return more
	}
	if len(p.excerpts)-page.excerptStart > min((end-start)/excerptShare, largestExcerpt) {
		p.excerpts = p.excerpts[:page.excerptStart]
	}
	page.endStep, page.excerptEnd = len(steps), len(p.excerpts)
	page.Page = model.Page{
		Offset: part.Offset + int64(start), Size: int32(end - start), Count: int32(count),
		Earliest: model.Time(earliest), Last: model.Time(last), Checksum: model.Checksum(p.Data[base+start : base+end]),
	}
	p.pages = append(p.pages, page)
	return more
}
