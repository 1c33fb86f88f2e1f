// Package ordered reads an eventlog in the order of time, on several cores and without holding its events.
//
// No window over the stream can sort a log: a quiet capability's only block comes last and spans the whole run. So a
// [Scanner] first divides the file into pages and notes the times and types that each holds. [Walk] then cuts time into
// slices, and reads and sorts only the pages that overlap each slice. [Scan] indexes a whole log at once.
package ordered

import (
	"io"
	"iter"
	"sort"
	"weak"

	"fermata/loaders/eventlog"
	"fermata/model"
)

// A page ends once it has so many events, or so many bytes.
const pageEvents, pageSize = 1024, 64 << 10

// source is what all the pages of a log share.
type source struct {
	input     io.ReaderAt
	excerpted Types
	// Fresh buffers would take most of the time of a short walk. A sync.Pool would hold them through a collection, which
	// for fifty open logs is more memory than their traces take.
	spare chan weak.Pointer[Batch]
}

func (s *source) borrow() *Batch {
	for {
		select {
		case spare := <-s.spare:
			if batch := spare.Value(); batch != nil {
				return batch
			}
		default:
			return new(Batch)
		}
	}
}

func (s *source) giveBack(batch *Batch) {
	select {
	case s.spare <- weak.Make(batch):
	default:
	}
}

// Block is what the pages of one block share.
type Block struct {
	eventlog.Block
	Stream int32 // the scanning caller's own number

	source   *source
	excerpts []byte
}

// Page is a short run of whole events from one block. One of no size stands for the block's marker.
type Page struct {
	Block            *Block
	Types            *Types // of its events
	Offset           int64
	Earliest, Latest uint64
	Size, Events     int32
	Running          uint32 // the thread on the capability at its start, or zero
	Checksum         uint32

	excerptStart, excerptEnd int32 // in the block's excerpts
}

// End returns the offset just past the page.
func (p *Page) End() int64 { return p.Offset + int64(p.Size) }

// Adjoins reports whether next follows the page so closely, as with small blocks, that one read should serve both.
func (p *Page) Adjoins(next *Page) bool { return next.Offset-p.End() <= 256 }

// Read appends to data the file from the start of the first page to the end of the last, and calls visit with a cursor
// over each. It fails if they no longer hold what was scanned.
func Read(data []byte, pages []*Page, visit func(*Page, eventlog.Cursor) error) ([]byte, error) {
	first, start := pages[0], len(data)
	data, err := model.AppendAt(data, first.Block.source.input, first.Offset, pages[len(pages)-1].End()-first.Offset)
	for i := 0; i < len(pages) && err == nil; i++ {
		page := pages[i]
		events := data[start:][page.Offset-first.Offset:][:page.Size]
		if model.Checksum(events) != page.Checksum {
			return data, model.ErrInputChanged
		}
		err = visit(page, page.Block.Header.Cursor(events))
	}
	return data, err
}

// excerpt returns the events that can stand in for the page when only some types are wanted, or nil.
func (p *Page) excerpt(wanted *Types) []byte {
	if p.excerptStart == p.excerptEnd || wanted.Union(p.Block.source.excerpted) != p.Block.source.excerpted {
		return nil
	}
	return p.Block.excerpts[p.excerptStart:p.excerptEnd]
}

// Pages is a list in the order of the file. It is quick to search by time if it is nearly in order of time too, as the
// pages of one capability are. A copy is a snapshot.
type Pages struct {
	pages   model.Column[Page]
	reaches model.Column[uint64] // the latest time up to and including each page
	lag     uint64               // the most by which a page starts before the reach of the one before it
}

// Append adds a page.
func (l *Pages) Append(page Page) {
	var reach uint64
	if l.Len() > 0 {
		reach = l.reaches.Last()
	}
	l.lag = max(l.lag, reach-min(page.Earliest, reach))
	l.reaches.Append(max(reach, page.Latest))
	l.pages.Append(page)
}

// Len returns the number of pages.
func (l *Pages) Len() int { return l.pages.Len() }

// At returns a page, which must not be changed.
func (l *Pages) At(i int) *Page { return &l.pages.Stretch(i, i+1)[0] }

// Search returns the positions, from i up to j, outside which no page has an event between two times, both included.
func (l *Pages) Search(from, through uint64) (i, j int) {
	i = sort.Search(l.Len(), func(i int) bool { return l.reaches.At(i) >= from })
	j = sort.Search(l.Len(), func(j int) bool { return j > 0 && max(l.reaches.At(j-1), l.lag)-l.lag > through })
	for j > i && l.At(j-1).Earliest > through {
		j--
	}
	return i, max(i, j)
}

// Between yields the pages from i up to j.
func (l *Pages) Between(i, j int) iter.Seq[*Page] {
	return func(yield func(*Page) bool) {
		for at := i; at < j && yield(l.At(at)); at++ {
		}
	}
}
