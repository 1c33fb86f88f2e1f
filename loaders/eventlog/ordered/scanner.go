package ordered

import (
	"context"
	"fmt"
	"io"
	"iter"
	"weak"

	"fermata/loaders/decode"
	"fermata/loaders/eventlog"
	"fermata/model"
)

const (
	// Cores is as many as are worth their memory: with more, the stage that runs in order sets the pace.
	Cores = 6
	// LatestTime leaves room on a trace's axis for a run to follow others. An event after it is impossible.
	LatestTime = uint64(model.Forever/2) - 1
	// A job takes small blocks up to so many bytes, or so many blocks.
	jobSize, jobBlocks = 1 << 20, 4096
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
	shared := &source{input: input, excerpted: excerpted, spare: make(chan weak.Pointer[Batch], 2*Cores)}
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
		Next: func(job *scanJob) (bool, error) { return job.fill(s.splitter), nil },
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
	after := before
	if id == eventlog.RunThread { // a switch would compile to branches, which are often mispredicted here
		after = named
	}
	if id == eventlog.StopThread {
		after = 0
	}
	return after
}
