package ordered

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"

	"fermata/loaders/eventlog"
	"fermata/model"
)

// MaxSegments is how many headers a log may have.
const MaxSegments = 10_000

// ErrNotEventlog reports input that does not start as an eventlog does.
var ErrNotEventlog = errors.New("it is not a GHC eventlog")

// Segment is what lies between one header and the next.
type Segment struct {
	Header *eventlog.Header
	Types  Types
	Last   uint64 // the time of its latest event, leaving out impossible ones
	// Partial is set if events are missing: it is cut short or damaged, or starts in a program that is already running.
	Partial bool

	pages Pages
	first *Page // that has events of the program
}

// Pages yields the pages in the order of the file.
func (s *Segment) Pages() iter.Seq[*Page] { return s.pages.Between(0, s.pages.Len()) }

// Log is the index of a file.
type Log struct {
	Segments []*Segment // at least one
	Notices  []model.Notice
	Runs     []*Run // which share out the segments
}

// Scan reads a whole log once. Damage is no error: it leaves notices.
func Scan(ctx context.Context, input io.ReaderAt, size int64) (*Log, error) {
	var log Log
	var notices model.Notices
	scanner := NewScanner(input, Types{}, Types{})
	scanner.pipeline.Cores = Cores
	current := -1
	err := scanner.Advance(ctx, size, true, func(b *Scanned) error {
		if b.Segment >= MaxSegments {
			return fmt.Errorf("it has more than %d headers", MaxSegments)
		}
		if b.Segment != current {
			current = b.Segment
			log.Segments = append(log.Segments, &Segment{Header: b.Header})
		}
		log.Segments[len(log.Segments)-1].add(b, &notices)
		return nil
	})
	switch {
	case size == 0:
		return nil, errors.New("it is empty")
	case errors.Is(err, eventlog.ErrHeader):
		return nil, ErrNotEventlog
	case err != nil:
		return nil, err
	case len(log.Segments) == 0:
		log.Segments = []*Segment{{Header: scanner.splitter.Header()}}
	}
	var start [1]byte
	if _, err := input.ReadAt(start[:], 0); err != nil {
		return nil, err
	}
	// GHC 9.0 puts a block marker before the header when logging is turned on in a running program.
	log.Segments[0].Partial = log.Segments[0].Partial || start[0] == 0
	log.Notices = notices.List()
	return &log, log.findRuns(ctx)
}

func (s *Segment) add(b *Scanned, notices *model.Notices) {
	notice, found := b.Impossible("found")
	if b.Damage != 0 {
		notice, found = model.NoticeAt(b.Offset, b.Problem()), true
	}
	if found {
		s.Partial = true
		notices.Add(notice)
	}
	for i := range b.Pages {
		page := &b.Pages[i]
		s.pages.Append(page.Page)
		s.Types = s.Types.Union(*page.Types)
		if page.Stray {
			continue
		}
		s.Last = max(s.Last, page.Latest)
		if s.first == nil {
			s.first = new(page.Page)
		}
	}
}
