package tuningfork

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"fermata/model"
)

const (
	maxRows       = 16
	shownFeedlets = 16
)

// lane is the bars of one feedlet. A span takes the lowest row that has room when it stops, which puts it above the
// spans inside it and keeps every row in order.
type lane struct {
	rows    []*model.Intervals
	marks   model.Intervals // its other events, which have no length
	undrawn int
	events  int
}

// lanes is a sink. All its rows share one list of kinds.
type lanes struct {
	pairer
	byFeedlet []*lane
	kinds     []model.Kind
	kindOf    []model.KindID // by event type, plus one
}

func (l *lanes) lane(feedlet int32) *lane {
	if more := int(feedlet) + 1 - len(l.byFeedlet); more > 0 {
		l.byFeedlet = append(l.byFeedlet, make([]*lane, more)...)
	}
	if l.byFeedlet[feedlet] == nil {
		l.byFeedlet[feedlet] = new(lane)
	}
	return l.byFeedlet[feedlet]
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
	own := l.lane(e.feedlet)
	own.events++
	item, row := model.Interval{Range: model.Range{From: e.time, To: e.time}}, &own.marks
	switch kind.role {
	case roleStart:
		l.start(kind, e, 0)
		return
	case roleStop:
		start := l.stop(kind, e, f.types)
		if start == nil {
			return
		}
		item.From, row = start.time, l.lane(start.feedlet).rowFor(start.time)
	default:
		if row.End() > e.time {
			own.undrawn++
			return
		}
	}
	if row != nil {
		item.Kind = l.kind(f, kind)
		row.Kinds = l.kinds
		row.Append(item)
	}
}

func (l *lane) rowFor(start model.Time) *model.Intervals {
	for _, row := range l.rows {
		if row.End() <= start {
			return row
		}
	}
	if len(l.rows) == maxRows {
		l.undrawn++
		return nil
	}
	l.rows = append(l.rows, new(model.Intervals))
	return l.rows[len(l.rows)-1]
}

// track takes a snapshot of a feedlet's lane.
func (l *lanes) track(f *feed, feedlet int) model.Track {
	owner, own := f.feedlets[feedlet], l.lane(int32(feedlet))
	var bars model.Bars
	for _, row := range slices.Backward(append([]*model.Intervals{&own.marks}, own.rows...)) {
		if row.Len() > 0 {
			bars.Rows = append(bars.Rows, new(*row))
			bars.Rows[len(bars.Rows)-1].Kinds = l.kinds
		}
	}
	track := model.Track{ID: laneID(owner), Title: owner.title(), Note: owner.description, Shape: bars}
	if own.undrawn > 0 {
		track.Note = model.Count(own.undrawn).String() + " not drawn"
	}
	return track
}

func laneID(owner feedlet) string { return "feedlets:" + strconv.Itoa(int(owner.id)) }

// buildLanes answers "feedlets" with the busiest, and "feedlets:X" with those whose name or number is X.
func (f *feed) buildLanes(ctx context.Context, query string) (tracks []model.Track, err error) {
	var chosen []int
	for i, owner := range f.feedlets {
		if query == "" || query == owner.name || "feedlets:"+query == laneID(owner) {
			chosen = append(chosen, i)
		}
	}
	if len(chosen) == 0 && query != "" {
		return nil, fmt.Errorf("no feedlet has the name or number %q", query)
	}
	err = f.lanes.use(ctx, f, func(l *lanes) {
		if query == "" {
			chosen = l.busiest(chosen)
		}
		for _, feedlet := range chosen {
			tracks = append(tracks, l.track(f, feedlet))
		}
	})
	return tracks, err
}

func (l *lanes) busiest(feedlets []int) []int {
	if len(feedlets) <= shownFeedlets {
		return feedlets
	}
	events := func(feedlet int) int {
		if feedlet >= len(l.byFeedlet) || l.byFeedlet[feedlet] == nil {
			return 0
		}
		return l.byFeedlet[feedlet].events
	}
	slices.SortStableFunc(feedlets, func(a, b int) int { return cmp.Compare(events(b), events(a)) })
	return slices.Sorted(slices.Values(feedlets[:shownFeedlets]))
}
