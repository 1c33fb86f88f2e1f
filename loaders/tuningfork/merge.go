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
			if top.time = clock.time(int64At(data)); !top.before(rival) {
				break
			}
			kind := types.byID(int32At(data[8:]))
			if kind.class&wanted != 0 {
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

// sink builds something from merged events.
type sink interface {
	take(*feed, *eventType, *cursor)
	// orderMatters reports whether events of different feedlets have met in a way that depends on their order.
	orderMatters() bool
}

// growing keeps a sink from one snapshot to the next, so that a live trace costs only its new pages. Those are
// merged among themselves but not with the old ones, so it starts afresh when that could make a difference.
type growing[S sink] struct {
	wanted classes
	fresh  func() S

	turn    chan struct{} // a lock that can be given up waiting for
	sink    S
	clock   clock // zero when there is no sink
	pages   int
	reach   model.Time // the latest time taken
	crossed bool       // some page has come after later events of another batch
}

func newGrowing[S sink](wanted classes, fresh func() S) *growing[S] {
	return &growing[S]{wanted: wanted, fresh: fresh, turn: make(chan struct{}, 1)}
}

// use brings the sink level with a snapshot, and lends it to read.
func (g *growing[S]) use(ctx context.Context, f *feed, read func(S)) error {
	select {
	case g.turn <- struct{}{}:
		defer func() { <-g.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if g.clock != f.clock || g.pages > f.pages.Len() {
		g.reset(f)
	}
	err := g.catchUp(ctx, f)
	if err == nil && g.crossed && g.sink.orderMatters() {
		g.reset(f)
		err = g.catchUp(ctx, f)
	}
	if err != nil {
		g.clock = clock{}
		return err
	}
	read(g.sink)
	return nil
}

func (g *growing[S]) reset(f *feed) {
	g.sink, g.clock, g.pages, g.reach, g.crossed = g.fresh(), f.clock, 0, -1, false
}

func (g *growing[S]) catchUp(ctx context.Context, f *feed) error {
	first, reach := g.pages, g.reach
	for _, p := range f.pages.Between(first, f.pages.Len()) {
		if p.classes&g.wanted != 0 {
			g.crossed = g.crossed || f.clock.time(p.earliest) <= reach
			g.reach = max(g.reach, f.clock.time(p.last))
		}
	}
	g.pages = f.pages.Len()
	sink := g.sink
	return f.merge(ctx, f.cursors(first, g.wanted), g.wanted, func(kind *eventType, e *cursor) { sink.take(f, kind, e) })
}
