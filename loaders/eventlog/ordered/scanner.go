package ordered

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"

	"fermata/loaders/decode"
	"fermata/loaders/eventlog"
	"fermata/model"
)

const (
	// Cores is as many as are worth their memory: with more, the stage that runs in order sets the pace.
	Cores = 6
	// LatestTime leaves room on a trace's axis for a run to follow others. An event after it is impossible.
	LatestTime = uint64(model.Forever/2) - 1
	// A page's excerpt stays in memory if it takes no more than one part in so many, and no more than so many bytes.
	excerptShare, largestExcerpt = 8, 4 << 10
)

// Scanner divides a log, which may still be growing, into pages.
type Scanner struct {
	uses     [256]use // by type, as in Types
	source   *source
	splitter *eventlog.Splitter
	pipeline decode.Pipeline[scanJob]
	segment  int
	running  map[uint16]uint32 // by capability
	typeSets map[Types]*Types
}

// use is what a scanner does with the events of a type.
type use uint8

const (
	stepUse use = 1 << iota
	excerptUse
	switchUse // it runs or stops a thread
)

// NewScanner returns a scanner that also hands over the events of the stepped types, which saves reading them again.
//
// A page that has few events of the excerpted types keeps those in memory: a label on every page would otherwise cost a
// second reading of the whole file. A walk that selects only such types does not know which thread is running.
func NewScanner(input io.ReaderAt, stepped, excerpted Types) *Scanner {
	shared := &source{input: input, excerpted: excerpted}
	shared.batches.New = func() any { return new(Batch) }
	s := &Scanner{
		source: shared, splitter: eventlog.NewSplitter(input, 0),
		running: map[uint16]uint32{}, typeSets: map[Types]*Types{},
	}
	switches := TypesOf(eventlog.RunThread, eventlog.StopThread)
	for use, types := range map[use]Types{stepUse: stepped, excerptUse: excerpted, switchUse: switches} {
		for id := range s.uses {
			if types.Has(eventlog.ID(id)) {
				s.uses[id] |= use
			}
		}
	}
	return s
}

// Scanned is a block with its pages, or damage. Only the Block and the Pages may be kept.
type Scanned struct {
	*Block
	Pages []ScannedPage

	data         []byte
	limit        uint64 // events after it have to be judged
	impossible   int    // events
	impossibleAt int64
	judged       int  // where the last run of late events ends
	misread      bool // that run is damage
}

// ScannedPage is a page, with its events of the stepped types.
type ScannedPage struct {
	Page
	Steps []Step
	// Stray pages hold no events of the program, but a block marker or an event with an impossible time.
	Stray bool

	occurring  Types
	lastSwitch int // where in the block its last run or stop of a thread starts, or -1
}

// Step is an event in the order of the file. Most are runs and stops, which carry their fields in place of where their
// payload is: the block's bytes are in another core's cache.
type Step struct {
	Time       uint64
	atOrThread uint32
	sizeOrWhy  uint16
	ID         eventlog.ID
}

// Thread returns the thread of a run or a stop.
func (s *Step) Thread() uint32 { return s.atOrThread }

// Status returns the status of one of the block's stops, or zero.
func (b *Scanned) Status(step *Step) eventlog.StopStatus { return b.Header.StopStatus(step.sizeOrWhy) }

// Payload returns the payload of one of the block's steps that is neither a run nor a stop.
func (b *Scanned) Payload(step *Step) []byte { return b.data[step.atOrThread:][:step.sizeOrWhy] }

// Items yields the block's marker, if it has one, and all its events. Each lasts until the next.
func (b *Scanned) Items() iter.Seq[*Item] {
	return func(yield func(*Item) bool) {
		item := &Item{Event: b.Marker(), Block: b.Block}
		if len(b.Pages) == 0 || b.Marked && !yield(item) {
			return
		}
		item.Running = b.Pages[0].Running
		for cursor := b.Header.Cursor(b.data); cursor.Next(); {
			item.Event, item.Named = cursor.Event(b.Cap), cursor.Thread()
			if !yield(item) {
				return
			}
			item.Running = RunningAfter(item.Running, item.ID, item.Named)
		}
	}
}

// Impossible returns a notice if some of the block's events have impossible times.
func (b *Scanned) Impossible(verb string) (notice model.Notice, found bool) {
	if b.impossible == 0 {
		return notice, false
	}
	return model.NoticeAt(b.impossibleAt, fmt.Sprintf("%s %d events with impossible times", verb, b.impossible)), true
}

// Advance visits, in the order of the file, the blocks among the first size bytes that it has not visited yet. Until
// the size is the last, it holds back an incomplete block.
func (s *Scanner) Advance(ctx context.Context, size int64, last bool, visit func(*Scanned) error) error {
	s.splitter.Grow(size, last)
	err := s.pipeline.Run(ctx, decode.Stages[scanJob]{
		Next: func(job *scanJob) (bool, error) { return job.Fill(s.splitter), nil },
		Work: func(job *scanJob) error { return job.scan(s) },
		Apply: func(job *scanJob) error {
			for i := range job.scanned {
				s.link(&job.scanned[i])
				if err := visit(&job.scanned[i]); err != nil {
					return err
				}
			}
			return nil
		},
	})
	if last {
		s.pipeline = decode.Pipeline[scanJob]{}
	}
	if err != nil {
		return err
	}
	return s.splitter.Err()
}

// link fills in what depends on the blocks before.
func (s *Scanner) link(b *Scanned) {
	if b.Segment != s.segment {
		s.segment = b.Segment
		clear(s.running)
	}
	running := s.running[b.Cap]
	if b.Damage != 0 {
		running = 0
	}
	for i := range b.Pages {
		page := &b.Pages[i]
		page.Running = running
		if page.lastSwitch >= 0 {
			cursor := b.Header.Cursor(b.data[page.lastSwitch:])
			cursor.Next()
			running = RunningAfter(running, cursor.ID, cursor.Thread())
		}
		page.Types = s.typeSets[page.occurring]
		if page.Types == nil {
			page.Types = new(page.occurring)
			s.typeSets[page.occurring] = page.Types
		}
	}
	s.running[b.Cap] = running
}

// RunningAfter returns the thread on a capability after an event there that names the given thread.
func RunningAfter(before uint32, id eventlog.ID, named uint32) uint32 {
	switch id {
	case eventlog.RunThread:
		return named
	case eventlog.StopThread:
		return 0
	}
	return before
}

// scanJob is a worker's job, which is some neighbouring blocks, and its results.
type scanJob struct {
	eventlog.Batch
	scanned  []Scanned
	pages    []ScannedPage
	steps    []Step
	excerpts []byte // of the block in hand
}

func (job *scanJob) scan(s *Scanner) error {
	// A large log gets at once all that it will need, since buffers that grow by steps leave as much again behind.
	const runtimeBlock, usualStep = 2 << 20, 14 // bytes of the log
	size := job.Size()
	if size >= eventlog.BatchSize {
		size = max(size, eventlog.BatchSize+runtimeBlock)
	}
	job.Data = withRoom(job.Data, size)
	job.steps = withRoom(job.steps, size/usualStep)
	job.scanned, job.pages = job.scanned[:0], job.pages[:0]
	if err := job.Read(s.source.input); err != nil {
		return err
	}
	for _, block := range job.Blocks {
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
	b := Scanned{Block: &Block{Block: block, source: s.source}, data: job.Events(&block)}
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
		own := steps[len(job.steps):]
		job.pages = append(job.pages, ScannedPage{Page: page, Steps: own, occurring: typesIn(&seen), lastSwitch: lastSwitch})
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
