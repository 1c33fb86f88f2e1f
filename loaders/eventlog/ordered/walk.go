package ordered

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"sort"

	"fermata/loaders/decode"
	"fermata/loaders/eventlog"
	"fermata/model"
	"fermata/model/ordering"
)

const (
	// sliceSize is how many bytes of new pages a slice of time takes in, at least.
	sliceSize = 256 << 10
	// freshShare is how many times as much it takes in as it reads again, up to largeSlice bytes.
	freshShare    = 6
	largeSlice    = 3 << 20
	shortestEvent = 10 // bytes
	// MaxOverlap bounds the bytes of the pages that span any one instant, beyond a page for each capability.
	MaxOverlap = 32 << 20
)

// Selection picks events by what the index knows, so that pages without any are not read.
type Selection struct {
	From, Through uint64 // both are included
	Types         Types
}

// Select picks the events of some types at all times.
func Select(types Types) Selection { return Selection{Through: math.MaxUint64, Types: types} }

// Item is an event with its threads.
type Item struct {
	eventlog.Event
	Block   *Block
	Named   uint32 // the thread that it names, or zero
	Running uint32 // the thread that was on its capability just before, or zero
}

// Status returns why a thread stopped, given a StopThread event.
func (i *Item) Status() eventlog.StopStatus { return i.Block.Header.StatusOf(i.Payload) }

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

func (p *Page) start() position { return position{p.Earliest, p.Offset} }
func (p *Page) end() position   { return position{p.Latest, p.Offset} }

// Entry is an Item as a batch keeps it: in half the room, and with no pointers for the collector to follow.
type Entry struct {
	Time           uint64
	Named, Running uint32
	ID             eventlog.ID

	at, size uint32 // of its payload, in the batch's data
	page     int32
}

// Batch is the events of one slice of time.
type Batch struct {
	Entries []Entry // in the order of the file
	Order   []int32 // of the entries: by time, and then by their place in the file

	from, to        position
	pages           []*Page
	data            []byte
	starts, lengths []int // of the stretches of entries in which time does not go back
	item            Item
	itemPage        int32
}

// Len returns the number of events.
func (b *Batch) Len() int { return len(b.Order) }

// Pages yields the entries of each page that has any, with the index of the first.
func (b *Batch) Pages() iter.Seq2[int, []Entry] {
	return func(yield func(int, []Entry) bool) {
		for first := 0; first < len(b.Entries); {
			rest := b.Entries[first:]
			count := sort.Search(len(rest), func(i int) bool { return rest[i].page > rest[0].page })
			if !yield(first, rest[:count]) {
				return
			}
			first += count
		}
	}
}

// Block returns the block of an entry.
func (b *Batch) Block(e *Entry) *Block { return b.pages[e.page].Block }

// Payload returns the payload of an entry, which lasts as long as the batch.
func (b *Batch) Payload(e *Entry) []byte { return b.data[e.at:][:e.size] }

// At returns the event at a place in the order. It lasts until the next call, and its Cap must not be changed.
func (b *Batch) At(i int) *Item {
	e, item := &b.Entries[b.Order[i]], &b.item
	item.ID, item.Time, item.Payload = e.ID, e.Time, b.Payload(e)
	item.Named, item.Running = e.Named, e.Running
	if e.page != b.itemPage { // events come in bursts from one page
		page := b.pages[e.page]
		item.Block, item.Cap, b.itemPage = page.Block, page.Block.Cap, e.page
		if page.Size == 0 {
			item.Event, b.itemPage = page.Block.Marker(), -1
		}
	}
	return item
}

// Walk passes the selected events of some pages of one run through two stages. Prepare, if not nil, runs on any
// goroutine and may fill a Result. Apply runs in order on the caller's. Batches and Results are used again once Apply
// has returned.
func Walk[Result any](ctx context.Context, pages iter.Seq[*Page], selection Selection,
	prepare func(*Batch, *Result), apply func(*Batch, *Result) error,
) error {
	type job struct {
		*Batch
		result Result
	}
	slicer := newSlicer(pages, &selection)
	if len(slicer.waiting) == 0 {
		return nil
	}
	source := slicer.waiting[0].Block.source
	var borrowed []*Batch
	err := (&decode.Pipeline[job]{Cores: Cores}).Run(ctx, decode.Stages[job]{
		Next: func(j *job) (bool, error) {
			if len(slicer.waiting) == 0 {
				return false, nil
			}
			if j.Batch == nil {
				j.Batch = source.borrow()
				borrowed = append(borrowed, j.Batch)
			}
			return true, slicer.next(j.Batch)
		},
		Work: func(j *job) error {
			err := j.load(&selection)
			if err == nil && prepare != nil {
				prepare(j.Batch, &j.result)
			}
			return err
		},
		Apply: func(j *job) error { return apply(j.Batch, &j.result) },
	})
	for _, batch := range borrowed {
		source.giveBack(batch)
	}
	return err
}

// Each visits the selected events in order. An event's payload lasts only until visit returns.
func Each(ctx context.Context, pages iter.Seq[*Page], selection Selection, visit func(*Item)) error {
	return Walk(ctx, pages, selection, nil, func(batch *Batch, _ *struct{}) error {
		for i := range batch.Len() {
			visit(batch.At(i))
		}
		return nil
	})
}

// slicer cuts time where pages start.
type slicer struct {
	types   *Types
	waiting []*Page // by start
	open    []*Page // those of the last slice
	early   int     // the bytes of the waiting pages that start before the selection, which a first slice takes in besides
}

func newSlicer(pages iter.Seq[*Page], selection *Selection) *slicer {
	s := slicer{types: &selection.Types}
	for page := range pages {
		if page.Latest >= selection.From && page.Earliest <= selection.Through && page.Types.Meets(selection.Types) {
			s.waiting = append(s.waiting, page)
			if page.Earliest < selection.From {
				s.early += page.cost(s.types)
			}
		}
	}
	slices.SortFunc(s.waiting, func(a, b *Page) int { return a.start().compare(b.start()) })
	return &s
}

func (s *slicer) next(batch *Batch) error {
	batch.from = s.waiting[0].start()
	batch.to = position{math.MaxUint64, math.MaxInt64}
	s.open = slices.DeleteFunc(s.open, func(page *Page) bool { return page.end().compare(batch.from) < 0 })
	carried, surplus := 0, 0
	caps := map[uint16]bool{}
	for _, page := range s.open {
		carried += page.cost(s.types)
		if caps[page.Block.Cap] {
			surplus += page.cost(s.types)
		}
		caps[page.Block.Cap] = true
	}
	if surplus > MaxOverlap {
		return fmt.Errorf("its times are too far out of order to sort: over %d MiB of events overlap", MaxOverlap>>20)
	}
	// Taking in several times what is read again keeps the whole walk linear.
	room := max(sliceSize, carried, min(freshShare*carried, largeSlice))
	room += min(s.early, MaxOverlap)
	s.early = 0
	for ; room > 0 && len(s.waiting) > 0; s.waiting = s.waiting[1:] {
		s.open = append(s.open, s.waiting[0])
		room -= s.waiting[0].cost(s.types)
	}
	if len(s.waiting) > 0 {
		batch.to = s.waiting[0].start()
	}
	batch.pages = append(batch.pages[:0], s.open...)
	return nil
}

// cost is the bytes to be read. It counts a marker for each page, so that empty blocks fill a slice.
func (p *Page) cost(wanted *Types) int { return cmp.Or(len(p.excerpt(wanted)), int(p.Size)) + 24 }

func (b *Batch) load(selection *Selection) (err error) {
	slices.SortFunc(b.pages, func(a, b *Page) int { return cmp.Compare(a.Offset, b.Offset) })
	size, most := 0, 0
	for _, page := range b.pages {
		cost := page.cost(&selection.Types)
		size += cost
		most += min(int(page.Events), cost/shortestEvent)
	}
	b.data = withRoom(b.data, size)
	b.Entries = withRoom(b.Entries, most)
	b.starts, b.itemPage = append(b.starts[:0], 0), -1
	for at := 0; at < len(b.pages) && err == nil; {
		first, start := b.pages[at], len(b.data)
		if excerpt := first.excerpt(&selection.Types); excerpt != nil {
			b.data = append(b.data, excerpt...)
			b.gather(at, start, first.Block.Header.Cursor(excerpt), selection)
			at++
			continue
		}
		end := at + 1
		for end < len(b.pages) && b.pages[end-1].Adjoins(b.pages[end]) && b.pages[end].excerpt(&selection.Types) == nil {
			end++
		}
		b.data, err = Read(b.data, b.pages[at:end], func(page *Page, cursor eventlog.Cursor) error {
			b.gather(at, start+int(page.Offset-first.Offset), cursor, selection)
			at++
			return nil
		})
	}
	b.sort()
	return err
}

// gather adds those of a page's events that are in the slice and the selection. The page's bytes start at base.
func (b *Batch) gather(number, base int, cursor eventlog.Cursor, selection *Selection) {
	page := b.pages[number]
	from, through := b.from.time, b.to.time
	if page.Offset < b.from.offset {
		from++ // the page ends in this slice or later, so this cannot overflow
	}
	if page.Offset >= b.to.offset {
		through-- // and it starts before the slice ends
	}
	from = max(from, selection.From)
	through = min(through, selection.Through)

	entries, running, last := b.Entries, page.Running, uint64(0)
	if len(entries) > 0 {
		last = entries[len(entries)-1].Time
	}
	if page.Size == 0 {
		b.starts = append(b.starts, len(entries))
		entries = append(entries, Entry{Time: page.Block.Opened, page: int32(number)})
	}
	wanted := Selection{from, through, selection.Types}
	for cursor.Next() {
		id, time, named, before := cursor.ID, cursor.Time, cursor.Thread(), running
		running = RunningAfter(running, id, named)
		if time < wanted.From || time > wanted.Through || !wanted.Types.Has(id) {
			continue
		}
		payload := cursor.Payload()
		var e *Entry
		entries, e = extend(entries)
		e.Time, e.ID, e.page = time, id, int32(number)
		e.at, e.size = uint32(base+cursor.End()-len(payload)), uint32(len(payload))
		e.Named, e.Running = named, before
		if time < last {
			b.starts = append(b.starts, len(entries)-1)
		}
		last = time
	}
	b.Entries = entries
}

// sort merges the stretches. A capability's events are nearly in order, so those are few and long.
func (b *Batch) sort() {
	entries, starts := b.Entries, append(b.starts, len(b.Entries))
	b.lengths = b.lengths[:0]
	for i, end := range starts[1:] {
		b.lengths = append(b.lengths, end-starts[i])
	}
	// Turning the top bit over keeps the order of times that are too large for an axis.
	timeOf := func(stretch, at int) model.Time { return model.Time(entries[starts[stretch]+at].Time ^ 1<<63) }
	order := withRoom(b.Order, len(entries))
	for stretch, at := range ordering.InOrder(b.lengths, timeOf) {
		order = append(order, int32(starts[stretch]+at))
	}
	b.Order = order
}
