package tuningfork

import (
	"context"
	"sync/atomic"

	"fermata/model"
)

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
	used   atomic.Bool // it has been asked for, by any snapshot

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
	g.used.Store(true)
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
	g.sink = g.fresh()
	g.clock = f.clock
	g.pages = 0
	g.reach = -1
	g.crossed = false
}

func (g *growing[S]) catchUp(ctx context.Context, f *feed) error {
	first, reach := g.pages, g.reach
	for _, p := range f.pages.Between(first, f.pages.Len()) {
		if p.holds(g.wanted) {
			g.crossed = g.crossed || f.clock.time(p.earliest) <= reach
			g.reach = max(g.reach, f.clock.time(p.last))
		}
	}
	g.pages = f.pages.Len()
	sink := g.sink
	return f.merge(ctx, f.cursors(first, g.wanted), g.wanted, func(kind *eventType, e *cursor) { sink.take(f, kind, e) })
}
