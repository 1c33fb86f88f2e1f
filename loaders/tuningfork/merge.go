package tuningfork

import (
	"context"

	"fermata/model"
)

// event is one event on its way to a sink.
type event struct {
	time    model.Time
	kind    *eventType
	data    []byte // valid during the call only
	feedlet int32
}

// cursor walks the pages of one feedlet.
type cursor struct {
	time    model.Time // of the first event in data
	feedlet int32
	data    []byte
	buffer  []byte
	pages   []int32 // still to be read
}

func (c *cursor) before(other *cursor) bool {
	return c.time < other.time || c.time == other.time && c.feedlet < other.feedlet
}

// merge gives take the events of the pages from first on that hold any of the roles. Each feedlet keeps its own
// order, and between feedlets the earliest event goes first. A feedlet's page is read only when its turn has come.
func (f *feed) merge(ctx context.Context, first int, roles role, take func(*event)) error {
	heap := f.cursors(first, roles)
	var e event
	for len(heap) > 0 {
		top := heap[0]
		if len(top.data) == 0 {
			if err := f.nextPage(ctx, top); err != nil {
				return err
			}
		} else {
			e.time, e.feedlet, e.kind = top.time, top.feedlet, f.types.byID(int32At(top.data[8:]))
			size := e.kind.size(top.data)
			e.data, top.data = top.data[:size], top.data[size:]
			if e.kind.role&roles != 0 {
				take(&e)
			}
		}
		switch {
		case len(top.data) > 0:
			top.time = f.clock.time(int64At(top.data))
		case len(top.pages) > 0:
			top.time = f.events.Pages.At(int(top.pages[0])).Earliest
		default:
			heap[0], heap = heap[len(heap)-1], heap[:len(heap)-1]
			top.buffer = nil
		}
		siftDown(heap, 0)
	}
	return nil
}

// cursors returns a heap, with the earliest first.
func (f *feed) cursors(first int, roles role) []*cursor {
	var heap []*cursor
	byFeedlet := map[int32]*cursor{}
	for i, p := range f.pages.Between(first, f.pages.Len()) {
		if p.roles&roles == 0 {
			continue
		}
		c := byFeedlet[p.feedlet]
		if c == nil {
			c = &cursor{time: f.clock.time(p.earliest), feedlet: p.feedlet}
			byFeedlet[p.feedlet], heap = c, append(heap, c)
		}
		c.pages = append(c.pages, int32(i))
	}
	for i := len(heap) / 2; i >= 0; i-- {
		siftDown(heap, i)
	}
	return heap
}

func (f *feed) nextPage(ctx context.Context, c *cursor) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	c.buffer, err = f.events.Read(f.events.Pages.At(int(c.pages[0])), c.buffer)
	c.data, c.pages = c.buffer, c.pages[1:]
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
	take(*feed, *event)
	// orderMatters reports whether events of different feedlets have met in a way that depends on their order.
	orderMatters() bool
}

// growing keeps a sink from one snapshot to the next, so that a live trace costs only its new pages. Those are
// merged among themselves but not with the old ones, so it starts afresh when that could make a difference.
type growing[S sink] struct {
	roles role
	fresh func() S

	turn    chan struct{} // a lock that can be given up waiting for
	sink    S
	clock   clock // zero when there is no sink
	pages   int
	reach   model.Time // the latest time taken
	crossed bool       // some page has come after later events of another batch
}

func newGrowing[S sink](roles role, fresh func() S) *growing[S] {
	return &growing[S]{roles: roles, fresh: fresh, turn: make(chan struct{}, 1)}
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
		if p.roles&g.roles != 0 {
			g.crossed = g.crossed || f.clock.time(p.earliest) <= reach
			g.reach = max(g.reach, f.clock.time(p.last))
		}
	}
	g.pages = f.pages.Len()
	sink := g.sink
	return f.merge(ctx, first, g.roles, func(e *event) { sink.take(f, e) })
}
