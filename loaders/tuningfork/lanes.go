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
	rows    []*model.Intervals
	undrawn int
}

// lanes is a sink. All its rows share one list of kinds.
type lanes struct {
	timerTotals
	only      []int32 // the feedlets to keep, sorted; nil is all
	byFeedlet []*lane
	kinds     []model.Kind
	kindOf    []model.KindID // by event type, plus one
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

func (l *lanes) kind(f *feed, t *eventType) model.KindID {
	if int(t.index) >= len(l.kindOf) {
		l.kindOf = append(l.kindOf, make([]model.KindID, len(f.types.list)-len(l.kindOf))...)
	}
	if l.kindOf[t.index] == 0 {
		kind := model.Kind{Name: t.subject, Tone: model.ToneMuted}
		switch t.role {
		case roleStop:
			kind = timerKind(f.types, t.timer)
		case rolePoint:
			kind.Name, kind.Cause = "Sample", t.subject
		case roleBookmark:
			kind.Tone = model.ToneMarker
		}
		l.kinds = append(l.kinds, kind)
		l.kindOf[t.index] = model.KindID(len(l.kinds))
	}
	return l.kindOf[t.index] - 1
}

func (l *lanes) take(f *feed, kind *eventType, e *cursor) {
	from, feedlet, rows := e.time, e.feedlet, 1
	if kind.role == roleStart || kind.role == roleStop {
		start := l.pair(kind, e)
		if start == nil {
			return
		}
		from, feedlet, rows = start.Time, start.Owner, maxRows
	}
	if row := l.lane(feedlet).rowFor(from, rows); row != nil {
		id := l.kind(f, kind)
		if int(id) >= len(row.Kinds) {
			row.Kinds = l.kinds
		}
		row.Append(model.Interval{Range: model.Range{From: from, To: e.time}, Kind: id})
	}
}

func (l *lanes) orderMatters() bool { return handedOver(l.pairs) }

func (l *lane) rowFor(start model.Time, limit int) *model.Intervals {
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
	l.rows = append(l.rows, new(model.Intervals))
	return l.rows[len(l.rows)-1]
}

// snapshots copies the lanes of some feedlets, with their top rows first.
func (l *lanes) snapshots(feedlets []int32) []lane {
	copies := make([]lane, len(feedlets))
	for i, feedlet := range feedlets {
		own := l.lane(feedlet)
		copies[i].undrawn = own.undrawn
		for _, row := range slices.Backward(own.rows) {
			row := *row
			row.Kinds = l.kinds
			copies[i].rows = append(copies[i].rows, &row)
		}
	}
	return copies
}

func laneTrack(owner feedlet, bars, ticks lane) model.Track {
	if len(bars.rows) > 0 && len(ticks.rows) > 0 {
		bars.rows[0].Kinds = slices.Concat(bars.rows[0].Kinds, ticks.rows[0].Kinds) // the legend goes by the first row
	}
	shape := model.Bars{Rows: append(bars.rows, ticks.rows...)}
	track := model.Track{ID: laneID(owner), Title: owner.title(), Note: owner.description, Shape: shape}
	if undrawn := bars.undrawn + ticks.undrawn; undrawn > 0 {
		track.Note = model.Count(undrawn).String() + " not drawn"
	}
	return track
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
	var bars, ticks []lane
	var both errgroup.Group
	both.Go(func() error { return sinks.bars.use(ctx, f, func(l *lanes) { bars = l.snapshots(chosen) }) })
	both.Go(func() error { return sinks.ticks.use(ctx, f, func(l *lanes) { ticks = l.snapshots(chosen) }) })
	if err := both.Wait(); err != nil {
		return nil, err
	}
	for i, feedlet := range chosen {
		tracks = append(tracks, laneTrack(f.feedlets[feedlet], bars[i], ticks[i]))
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
