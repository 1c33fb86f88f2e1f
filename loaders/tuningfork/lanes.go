package tuningfork

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"fermata/model"
)

const (
	maxRows       = 16
	shownFeedlets = 16
	// maxLanes bounds the lanes that are built together, since even an empty one takes kilobytes.
	maxLanes = 1024
)

// lane is the rows of one feedlet. A span takes the lowest row that has room when it stops, which puts it above the
// spans inside it and keeps every row in order.
type lane struct {
	rows    []*row
	undrawn int
}

// row has only the kinds that it uses.
type row struct {
	model.Intervals
	recent [256]knownKind // spares nearly every search for a kind
}

type knownKind struct {
	of *eventType
	id model.KindID
}

// lanes is a sink.
type lanes struct {
	timerTotals
	only      []int32 // the feedlets to keep, sorted; nil is all
	byFeedlet []*lane
}

// laneSinks keeps the bars of timers apart from the ticks of other events, so that each has a core.
type laneSinks struct{ bars, ticks *growing[*lanes] }

func newLaneSinks(only []int32) laneSinks {
	fresh := func() *lanes { return &lanes{timerTotals: timerTotals{within: model.Everything()}, only: only} }
	return laneSinks{newGrowing(timerEvents, fresh), newGrowing(instantEvents, fresh)}
}

// lane returns nil for a feedlet that is not kept.
func (l *lanes) lane(feedlet int32) *lane {
	slot := int(feedlet)
	if l.only != nil {
		var kept bool
		slot, kept = slices.BinarySearch(l.only, feedlet)
		if !kept {
			return nil
		}
	}
	for slot >= len(l.byFeedlet) {
		l.byFeedlet = append(l.byFeedlet, new(lane))
	}
	return l.byFeedlet[slot]
}

func (l *lanes) take(_ *feed, kind *eventType, e *cursor) {
	from, feedlet, rows := e.time, e.feedlet, 1
	if kind.role == roleStart || kind.role == roleStop {
		start := l.pair(kind, e)
		if start == nil {
			return
		}
		from, feedlet, rows = start.Time, start.Owner, maxRows
	}
	if row := l.lane(feedlet).rowFor(from, rows); row != nil {
		known := &row.recent[uint8(kind.index)]
		if known.of != kind {
			*known = knownKind{kind, row.Intern(kind.drawn)}
		}
		row.Append(model.Interval{Range: model.Range{From: from, To: e.time}, Kind: known.id})
	}
}

func (l *lanes) orderMatters() bool { return handedOver(l.timerTotals) }

func (l *lane) rowFor(start model.Time, limit int) *row {
	if l == nil {
		return nil
	}
	for _, row := range l.rows {
		if row.End() <= start {
			return row
		}
	}
	if len(l.rows) == limit {
		l.undrawn++
		return nil
	}
	l.rows = append(l.rows, new(row))
	return l.rows[len(l.rows)-1]
}

// snapshots copies the lanes of some feedlets.
func (l *lanes) snapshots(feedlets []int32) []laneSnapshot {
	copies := make([]laneSnapshot, len(feedlets))
	for i, feedlet := range feedlets {
		copies[i].undrawn = l.lane(feedlet).undrawn
		for _, row := range slices.Backward(l.lane(feedlet).rows) {
			copies[i].rows = append(copies[i].rows, new(row.Intervals))
		}
	}
	return copies
}

type laneSnapshot struct {
	rows    []*model.Intervals // the top one first
	undrawn int
}

// rowOf returns the row that holds all the spans of some names and no others, if there is one.
func (l *lanes) rowOf(names []string, totals map[string]model.SpanTotal) *model.Intervals {
	count := 0
	for _, name := range names {
		count += totals[name].Count
	}
	isOther := func(kind model.Kind) bool { return !slices.Contains(names, kind.Name) }
	for _, lane := range l.byFeedlet {
		for _, row := range lane.rows {
			if row.Len() == count && !slices.ContainsFunc(row.Kinds, isOther) {
				return new(row.Intervals)
			}
		}
	}
	return nil
}

func laneID(owner feedlet) string { return "feedlets:" + strconv.Itoa(int(owner.id)) }

// buildLanes answers "feedlets" with the busiest, and "feedlets:X" with those whose name or number is X.
func (f *feed) buildLanes(ctx context.Context, query string) (tracks []model.Track, err error) {
	chosen, sinks := f.chooseFeedlets(query), f.lanes
	if len(chosen) == 0 && query != "" {
		return nil, fmt.Errorf("no feedlet has the name or number %q", query)
	}
	if len(f.feedlets) > maxLanes {
		sinks = newLaneSinks(chosen)
	}
	var bars, ticks []laneSnapshot
	var both errgroup.Group
	both.Go(func() error {
		return sinks.bars.use(ctx, f, func(l *lanes) { bars = l.snapshots(chosen) })
	})
	both.Go(func() error {
		return sinks.ticks.use(ctx, f, func(l *lanes) { ticks = l.snapshots(chosen) })
	})
	if err := both.Wait(); err != nil {
		return nil, err
	}
	for i, feedlet := range chosen {
		owner := f.feedlets[feedlet]
		track := model.Track{ID: laneID(owner), Title: owner.title(), Note: owner.description}
		track.Shape = model.Bars{Rows: append(bars[i].rows, ticks[i].rows...)}
		if undrawn := bars[i].undrawn + ticks[i].undrawn; undrawn > 0 {
			track.Note = model.Count(undrawn).String() + " not drawn"
		}
		tracks = append(tracks, track)
	}
	return tracks, nil
}

func (f *feed) chooseFeedlets(query string) (chosen []int32) {
	limit := maxLanes
	if query == "" {
		limit = shownFeedlets
	}
	for i, owner := range f.feedlets {
		if query == "" || query == owner.name || query == strconv.Itoa(int(owner.id)) {
			chosen = append(chosen, int32(i))
		}
	}
	slices.SortFunc(chosen, func(a, b int32) int {
		return cmp.Or(cmp.Compare(f.feedlets[b].events, f.feedlets[a].events), cmp.Compare(a, b))
	})
	return slices.Sorted(slices.Values(chosen[:min(len(chosen), limit)]))
}
