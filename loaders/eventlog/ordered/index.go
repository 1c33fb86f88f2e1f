// Package ordered reads an eventlog in the order of time, on several cores and in memory that does not grow with the log.
//
// No window over the stream can sort a log: a quiet capability's only block comes last and spans the whole run. So
// [Scan] first divides the file into pages and notes the times that each holds. [Walk] then cuts time into slices, and
// reads and sorts only the pages that overlap each slice.
package ordered

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"

	"fermata/loaders/decode"
	"fermata/loaders/eventlog"
	"fermata/model"
)

const (
	pageSize = 16 << 10
	// Cores is as many as are worth their memory: with more, the stage that runs in order sets the pace.
	Cores = 6
	// MaxSegments is how many headers a log may have.
	MaxSegments = 10_000
)

// ErrNotEventlog reports input that does not start as an eventlog does.
var ErrNotEventlog = errors.New("it is not a GHC eventlog")

// Page is a short run of whole events from one block. It is kept small, since a log can have a block for every event.
type Page struct {
	Offset           int64
	Earliest, Latest uint64 // of its events, and of the marker before it
	Opened, Flushed  uint64 // of its block
	Size, Events     int32
	Running          uint32 // the thread on the capability at its start, or zero
	blockSize        int32
	types            int32 // in the segment's typeSets
	Cap              uint16
	StartsBlock      bool
	marked           bool // the block's marker stands just before it
}

func (p *Page) block() eventlog.Block {
	return eventlog.Block{Size: int64(p.blockSize), Cap: p.Cap, Opened: p.Opened, Flushed: p.Flushed}
}

// Segment is what lies between one header and the next.
type Segment struct {
	Header      *eventlog.Header
	Types       Types
	First, Last uint64 // the times of its earliest and latest events, leaving out impossible ones
	Events      int64
	// Partial is set if events are missing: it is cut short or damaged, or starts in a program that is already running.
	Partial bool

	input    io.ReaderAt
	pages    model.Column[Page]
	typeSets []Types
}

// Pages yields the pages in the order of the file. They must not be changed.
func (s *Segment) Pages() iter.Seq[*Page] {
	return func(yield func(*Page) bool) {
		for i := 0; i < s.pages.Len() && yield(&s.pages.Stretch(i, i+1)[0]); i++ {
		}
	}
}

// TypesOn returns the types of the events on one of the pages.
func (s *Segment) TypesOn(page *Page) *Types { return &s.typeSets[page.types] }

// Log is the index of a file.
type Log struct {
	Segments []*Segment // at least one
	Notices  []model.Notice
	Runs     []*Run // which share out the segments
}

// scanJob is some blocks in a row, and what is in them.
type scanJob struct {
	eventlog.Batch
	pages []scannedPage
}

// scannedPage is a page or, if its block says so, damage.
type scannedPage struct {
	Page
	block       *eventlog.Block
	occurring   Types
	first, last uint64
	running     uint32
	switches    bool // it runs or stops a thread, and running is the outcome
}

// Scan reads a whole log once. Damage is no error: it leaves notices.
func Scan(ctx context.Context, input io.ReaderAt, size int64) (*Log, error) {
	splitter := eventlog.NewSplitter(input, size)
	s := scan{input: input, segment: -1}
	err := (&decode.Pipeline[scanJob]{Cores: Cores}).Run(ctx, decode.Stages[scanJob]{
		Next: func(job *scanJob) (bool, error) {
			more := job.Fill(splitter)
			if more && splitter.Segments() > MaxSegments {
				return false, fmt.Errorf("it has more than %d headers", MaxSegments)
			}
			return more, splitter.Err()
		},
		Work:  func(job *scanJob) error { return job.read(input) },
		Apply: s.add,
	})
	switch {
	case size == 0:
		return nil, errors.New("it is empty")
	case errors.Is(err, eventlog.ErrHeader):
		return nil, ErrNotEventlog
	case err != nil:
		return nil, err
	case len(s.log.Segments) == 0:
		s.log.Segments = []*Segment{{Header: splitter.Header(), input: input}}
	}
	var start [1]byte
	if _, err := input.ReadAt(start[:], 0); err != nil {
		return nil, err
	}
	// GHC 9.0 puts a block marker before the header when logging is turned on in a running program.
	s.log.Segments[0].Partial = s.log.Segments[0].Partial || start[0] == 0
	s.log.Notices = s.notices.List()
	return &s.log, s.log.findRuns(ctx)
}

func (job *scanJob) read(input io.ReaderAt) error {
	if err := job.Read(input); err != nil {
		return err
	}
	job.pages = job.pages[:0]
	for i := range job.Blocks {
		if block := &job.Blocks[i]; block.Damage != 0 {
			job.pages = append(job.pages, scannedPage{block: block})
		} else {
			job.divide(block)
		}
	}
	return nil
}

func (job *scanJob) divide(block *eventlog.Block) {
	cursor := job.Cursor(block)
	for start, more := 0, true; more; {
		page := scannedPage{block: block, first: math.MaxUint64, Page: Page{
			Offset: block.Offset + int64(start), Opened: block.Opened, Flushed: block.Flushed, Cap: block.Cap,
			blockSize: int32(block.Size), StartsBlock: start == 0, marked: start == 0 && block.Marked,
		}}
		end, lastSwitch := start, eventlog.Event{}
		for end-start < pageSize {
			more = cursor.Next()
			if !more {
				break
			}
			end = cursor.End()
			page.first = min(page.first, cursor.Time)
			page.last = max(page.last, cursor.Time)
			page.occurring.Add(cursor.ID)
			page.Events++
			if cursor.ID == eventlog.RunThread || cursor.ID == eventlog.StopThread {
				lastSwitch.ID = cursor.ID
				lastSwitch.Payload = cursor.Payload()
			}
		}
		page.switches = lastSwitch.ID != 0
		if page.switches {
			page.running = RunningAfter(0, lastSwitch.ID, lastSwitch.Thread())
		}
		page.Size = int32(end - start)
		page.Earliest = page.first
		page.Latest = page.last
		if page.marked {
			page.Earliest = min(page.first, block.Opened)
			page.Latest = max(page.last, block.Opened)
			page.occurring.Add(eventlog.BlockMarker)
		}
		if page.Events > 0 || page.marked {
			job.pages = append(job.pages, page)
		}
		start = end
	}
	if rest, damaged := block.Unread(&cursor); damaged {
		job.pages = append(job.pages, scannedPage{block: new(rest)})
	}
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

// scan joins the jobs' results in the order of the file.
type scan struct {
	input   io.ReaderAt
	log     Log
	notices model.Notices
	segment int
	running map[uint16]uint32
	sets    map[Types]int32 // the index of each of the segment's typeSets
}

func (s *scan) add(job *scanJob) error {
	for i := range job.pages {
		page := &job.pages[i]
		block := page.block
		if block.Segment != s.segment {
			s.segment = block.Segment
			s.running = map[uint16]uint32{}
			s.sets = map[Types]int32{}
			s.log.Segments = append(s.log.Segments, &Segment{Header: block.Header, input: s.input})
		}
		segment := s.log.Segments[len(s.log.Segments)-1]
		if block.Damage != 0 {
			segment.Partial = true
			s.notices.Add(model.NoticeAt(block.Offset, block.Problem()))
			delete(s.running, block.Cap)
			continue
		}
		page.Running = s.running[block.Cap]
		if page.switches {
			s.running[block.Cap] = page.running
		}
		if block.Impossible(page.last) {
			segment.Partial, page.last = true, block.Flushed
			s.notices.Add(model.NoticeAt(page.Offset, "some events near here have impossible times"))
		}
		if segment.Events == 0 && page.Events > 0 {
			segment.First = page.first
		}
		segment.First = min(segment.First, page.first)
		segment.Last = max(segment.Last, page.last)
		segment.Events += int64(page.Events)
		var known bool
		page.types, known = s.sets[page.occurring]
		if !known {
			page.types = int32(len(segment.typeSets))
			s.sets[page.occurring] = page.types
			segment.typeSets = append(segment.typeSets, page.occurring)
			segment.Types = segment.Types.Union(page.occurring)
		}
		segment.pages.Append(page.Page)
	}
	return nil
}

// End returns the offset just past the page.
func (p *Page) End() int64 { return p.Offset + int64(p.Size) }

// Adjoins reports whether next follows the page so closely, as with small blocks, that one read should serve both.
func (p *Page) Adjoins(next *Page) bool { return next.Offset-p.End() <= 256 }

// Append appends the file from the start of one page to the end of the same or a later one.
func (s *Segment) Append(data []byte, first, last *Page) ([]byte, error) {
	return model.AppendAt(data, s.input, first.Offset, last.End()-first.Offset)
}
