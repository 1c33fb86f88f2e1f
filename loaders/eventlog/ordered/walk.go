package ordered

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"fermata/loaders/decode"
	"fermata/loaders/eventlog"
)

const (
	// sliceSize is how many bytes of new pages a slice of time takes in, at least.
	sliceSize = 256 << 10
	// MaxOverlap bounds the bytes of the pages that span any one instant. A runtime leaves a page per capability.
	MaxOverlap = 32 << 20
)

// Selection picks events by what the index knows, so that pages without any are not read.
type Selection struct {
	From, Through uint64 // both are included
	Types         Types
	Pages         []*Page // some of the segment's, in its order; nil for all
}

// Select picks the events of some types at all times.
func Select(types Types) Selection { return Selection{Through: math.MaxUint64, Types: types} }

// Item is an event with its threads.
type Item struct {
	eventlog.Event
	Named   uint32 // the thread that it names, or zero
	Running uint32 // the thread that was on its capability just before, or zero
}

// position orders pages, and through its page each event.
type position struct {
	time   uint64
	offset int64
}

func (p position) compare(other position) int {
	if p.time != other.time {
		return cmp.Compare(p.time, other.time)
	}
	return cmp.Compare(p.offset, other.offset)
}

// place differs for every page. Offset does not: events outside any block can follow an empty one.
func (p *Page) place() int64 {
	if p.marked {
		return p.Offset - 1
	}
	return p.Offset
}

func (p *Page) start() position { return position{p.Earliest, p.place()} }
func (p *Page) end() position   { return position{p.Latest, p.place()} }

// Batch is the events of one slice of time, sorted by time and then by their place in the file.
type Batch struct {
	from, to    position
	pages       []*Page
	data        []byte
	items       []Item
	times       []uint64 // of the items, packed for sorting
	keys, spare []uint64
}

// Len returns the number of events.
func (b *Batch) Len() int { return len(b.keys) }

// At returns an event, which lasts as long as the batch.
func (b *Batch) At(i int) *Item { return &b.items[uint32(b.keys[i])] }

// Walk passes the selected events through two stages. Prepare, if not nil, runs on any goroutine and may fill a
// Result. Apply runs in order on the caller's. Batches and Results are used again once Apply has returned.
func Walk[Result any](ctx context.Context, segment *Segment, selection Selection,
	prepare func(*Batch, *Result), apply func(*Batch, *Result) error,
) error {
	type job struct {
		Batch
		result Result
	}
	slicer := newSlicer(segment, selection)
	return (&decode.Pipeline[job]{Cores: Cores}).Run(ctx, decode.Stages[job]{
		Next: func(j *job) (bool, error) { return slicer.next(&j.Batch) },
		Work: func(j *job) error {
			err := j.load(segment, &selection)
			if err == nil && prepare != nil {
				prepare(&j.Batch, &j.result)
			}
			return err
		},
		Apply: func(j *job) error { return apply(&j.Batch, &j.result) },
	})
}

// Each visits the selected events in order. An event's payload lasts only until visit returns.
func (s *Segment) Each(ctx context.Context, selection Selection, visit func(*Item)) error {
	return Walk(ctx, s, selection, nil, func(batch *Batch, _ *struct{}) error {
		for i := range batch.Len() {
			visit(batch.At(i))
		}
		return nil
	})
}

// slicer cuts time where pages start.
type slicer struct {
	waiting []*Page // by start
	open    []*Page // those of the last slice
}

func newSlicer(segment *Segment, selection Selection) *slicer {
	pages := segment.Pages()
	if selection.Pages != nil {
		pages = slices.Values(selection.Pages)
	}
	var s slicer
	for page := range pages {
		if page.Latest >= selection.From && page.Earliest <= selection.Through && segment.TypesOn(page).Meets(selection.Types) {
			s.waiting = append(s.waiting, page)
		}
	}
	slices.SortFunc(s.waiting, func(a, b *Page) int { return a.start().compare(b.start()) })
	return &s
}

func (s *slicer) next(batch *Batch) (bool, error) {
	if len(s.waiting) == 0 {
		return false, nil
	}
	batch.from = s.waiting[0].start()
	batch.to = position{math.MaxUint64, math.MaxInt64}
	s.open = slices.DeleteFunc(s.open, func(page *Page) bool { return page.end().compare(batch.from) < 0 })
	carried := 0
	for _, page := range s.open {
		carried += page.cost()
	}
	if carried > MaxOverlap {
		return false, fmt.Errorf("its times are too far out of order to sort: over %d MiB of events overlap", MaxOverlap>>20)
	}
	// Taking in as much as is read again keeps the whole walk linear.
	for fresh := 0; fresh < max(sliceSize, carried) && len(s.waiting) > 0; s.waiting = s.waiting[1:] {
		s.open = append(s.open, s.waiting[0])
		fresh += s.waiting[0].cost()
	}
	if len(s.waiting) > 0 {
		batch.to = s.waiting[0].start()
	}
	batch.pages = append(batch.pages[:0], s.open...)
	return true, nil
}

// cost counts the marker too, so that empty blocks fill a slice.
func (p *Page) cost() int { return int(p.Size) + 24 }

func (b *Batch) load(segment *Segment, selection *Selection) (err error) {
	slices.SortFunc(b.pages, func(a, b *Page) int { return cmp.Compare(a.place(), b.place()) })
	size, most := 0, 0
	for _, page := range b.pages {
		size, most = size+page.cost(), most+int(page.Events)+1
	}
	b.data = slices.Grow(b.data[:0], size)
	b.items = slices.Grow(b.items[:0], most)
	b.times = slices.Grow(b.times[:0], most)
	for rest := b.pages; len(rest) > 0; {
		count, start := 1, len(b.data)
		for count < len(rest) && rest[count-1].Adjoins(rest[count]) {
			count++
		}
		if b.data, err = segment.Append(b.data, rest[0], rest[count-1]); err != nil {
			return err
		}
		for _, page := range rest[:count] {
			b.gather(page, segment.Header.Cursor(b.data[start:][page.Offset-rest[0].Offset:][:page.Size]), selection)
		}
		rest = rest[count:]
	}
	b.sort()
	return nil
}

// gather adds those of a page's events that are in the slice and the selection.
func (b *Batch) gather(page *Page, cursor eventlog.Cursor, selection *Selection) {
	from, through := b.from.time, b.to.time
	if page.place() < b.from.offset {
		from++ // the page ends in this slice or later, so this cannot overflow
	}
	if page.place() >= b.to.offset {
		through-- // and it starts before the slice ends
	}
	from = max(from, selection.From)
	through = min(through, selection.Through)

	running := page.Running
	if page.marked && selection.Types.Has(eventlog.BlockMarker) && from <= page.Opened && page.Opened <= through {
		b.times = append(b.times, page.Opened)
		b.items = append(b.items, Item{Event: page.block().Marker()})
	}
	for left := page.Events; left > 0 && cursor.Next(); left-- { // the file may have changed since it was counted
		named := cursor.Thread()
		if from <= cursor.Time && cursor.Time <= through && selection.Types.Has(cursor.ID) {
			b.times = append(b.times, cursor.Time)
			// Filled in place, this takes a third of the time of copying a finished Item.
			b.items = b.items[:len(b.items)+1]
			item := &b.items[len(b.items)-1]
			item.ID = cursor.ID
			item.Cap = page.Cap
			item.Time = cursor.Time
			item.Payload = cursor.Payload()
			item.Named, item.Running = named, running
		}
		running = RunningAfter(running, cursor.ID, named)
	}
}
