package tuningfork

import (
	"context"

	"fermata/model"
)

// cursor walks the pages of one feedlet. To a sink it is the event that it has come to.
type cursor struct {
	time    model.Time
	feedlet int32
	page    []byte
	at      int     // in page
	pages   []int32 // still to be read
}

// data starts with the event.
func (c *cursor) data() []byte { return c.page[c.at:] }

func (c *cursor) before(other *cursor) bool {
	return c.time < other.time || c.time == other.time && c.feedlet < other.feedlet
}

// merge gives take the events of the wanted classes that lie ahead of the cursors, which it uses up. Each feedlet keeps
// its own order, and between feedlets the earliest event goes first. A page is read only when its turn has come.
func (f *feed) merge(ctx context.Context, heap []*cursor, wanted classes, take func(*eventType, *cursor)) error {
	for i := len(heap) / 2; i >= 0; i-- {
		siftDown(heap, i)
	}
	types, clock := f.types, f.clock
	unrivalled := &cursor{time: model.Forever}
	for len(heap) > 0 {
		top, rival := heap[0], unrivalled
		for _, child := range heap[1:min(len(heap), 3)] {
			if child.before(rival) {
				rival = child
			}
		}
		if top.at == len(top.page) {
			if err := f.nextPage(ctx, top); err != nil {
				return err
			}
		}
		for data := top.data(); len(data) > 0; {
			kind := types.byID(int32At(data[8:]))
			if kind.class&wanted != 0 {
				if top.time = clock.time(int64At(data)); !top.before(rival) {
					break
				}
				take(kind, top)
			}
			size := kind.size(data)
			data, top.at = data[size:], top.at+size
		}
		switch {
		case top.at < len(top.page):
		case len(top.pages) > 0:
			top.time = f.events.Pages.At(int(top.pages[0])).Earliest
		default:
			heap[0], heap, top.page = heap[len(heap)-1], heap[:len(heap)-1], nil
		}
		siftDown(heap, 0)
	}
	return nil
}

// cursors returns one for each feedlet that has wanted events in the pages from first on.
func (f *feed) cursors(first int, wanted classes) (cursors []*cursor) {
	byFeedlet := map[int32]*cursor{}
	for i, p := range f.pages.Between(first, f.pages.Len()) {
		if p.classes&wanted == 0 {
			continue
		}
		c := byFeedlet[p.feedlet]
		if c == nil {
			c = &cursor{time: f.clock.time(p.earliest), feedlet: p.feedlet}
			byFeedlet[p.feedlet], cursors = c, append(cursors, c)
		}
		c.pages = append(c.pages, int32(i))
	}
	return cursors
}

func (f *feed) nextPage(ctx context.Context, c *cursor) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	c.page, err = f.events.Read(f.events.Pages.At(int(c.pages[0])), c.page)
	c.at, c.pages = 0, c.pages[1:]
	return err
}

// siftDown is container/heap's, without the calls through an interface that would double the cost of an event.
func siftDown(heap []*cursor, i int) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].before(heap[child]) {
			child++
		}
		if !heap[child].before(heap[i]) {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}
