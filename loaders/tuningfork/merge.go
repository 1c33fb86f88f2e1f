package tuningfork

import (
	"context"
	"maps"
	"slices"

	"fermata/model"
	"fermata/model/ordering"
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

// merge gives take the events of the wanted classes that lie ahead of the cursors, which it uses up. Each feedlet keeps
// its own order, and between feedlets the earliest event goes first. A page is read only when its turn has come.
func (f *feed) merge(ctx context.Context, cursors []*cursor, wanted classes, take func(*eventType, *cursor)) error {
	heads := make([]ordering.MergeHead, len(cursors))
	for i, c := range cursors {
		heads[i] = ordering.MergeHead{Time: c.time, List: i}
	}
	types, clock := f.types, f.clock
	for merge := ordering.NewMerge(heads); merge.Len() > 0; {
		first, limit := merge.First()
		c := cursors[first]
		if c.at == len(c.page) {
			if err := f.nextPage(ctx, c); err != nil {
				return err
			}
		}
		for data := c.data(); len(data) > 0; {
			kind := types.byID(int32At(data[8:]))
			if kind.class&wanted != 0 {
				c.time = clock.time(int64At(data))
				if c.time > limit {
					break
				}
				take(kind, c)
			}
			size := kind.size(data)
			data = data[size:]
			c.at += size
		}
		switch {
		case c.at < len(c.page):
			merge.Advance(c.time)
		case len(c.pages) > 0:
			merge.Advance(f.events.Pages.At(int(c.pages[0])).Earliest)
		default:
			c.page = nil
			merge.Remove()
		}
	}
	return nil
}

// cursors returns one for each feedlet that has wanted events in the pages from first on, in order of feedlet.
func (f *feed) cursors(first int, wanted classes) []*cursor {
	byFeedlet := map[int32]*cursor{}
	for i, p := range f.pages.Between(first, f.pages.Len()) {
		if !p.holds(wanted) {
			continue
		}
		c := byFeedlet[p.feedlet]
		if c == nil {
			c = &cursor{time: f.clock.time(p.earliest), feedlet: p.feedlet}
			byFeedlet[p.feedlet] = c
		}
		c.pages = append(c.pages, int32(i))
	}
	return slices.SortedFunc(maps.Values(byFeedlet), func(a, b *cursor) int { return int(a.feedlet - b.feedlet) })
}

func (f *feed) nextPage(ctx context.Context, c *cursor) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	c.page, err = f.events.Read(f.events.Pages.At(int(c.pages[0])), c.page)
	c.at, c.pages = 0, c.pages[1:]
	return err
}
