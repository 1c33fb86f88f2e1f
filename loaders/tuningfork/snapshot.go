package tuningfork

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"fermata/model"
)

// feed is an immutable view of what has been read.
type feed struct {
	codec
	feedlets   []feedlet
	typeSpaces []string
	properties []property
	table      []tableString
	heap       *heapLayout
	pages      model.Column[page]
	events     *model.Events // its pages are the same ones, placed on the axis
	backwards  bool

	spans   *model.Lazy[*model.Intervals]
	whole   *model.Lazy[timerSums]
	named   sync.Map // of lazy spans, by their names
	samples *model.Lazy[[]namedSeries]
	lanes   laneSinks
	values  *growing[*values]
}

// published is what one snapshot leaves for the next to go on with.
type published struct {
	clock   clock
	names   []string // of the types
	pages   model.Column[model.Page]
	markers model.Column[model.Time]
	labels  []string // of the markers
	lanes   laneSinks
	values  *growing[*values]
	pageMap *growing[*pageMap]
}

func newPublished() published {
	return published{
		pageMap: newGrowing(otherEvents, newPageMap),
		lanes:   newLaneSinks(nil),
		values:  newGrowing(pointEvents, func() *values { return &values{byType: map[int32]*value{}} }),
	}
}

func (d *decoder) publish() {
	p := &d.published
	if now := d.clock(); now != p.clock {
		p.clock = now
		p.pages = model.Column[model.Page]{}
		p.markers = model.Column[model.Time]{}
		p.labels = nil
	}
	for _, kind := range d.types.list[len(p.names):] {
		p.names = append(p.names, kind.name)
	}
	for _, raw := range d.pages.Between(p.pages.Len(), d.pages.Len()) {
		p.pages.Append(model.Page{
			Offset: raw.offset, Size: raw.size, Count: raw.count, Stream: raw.feedlet, Checksum: raw.checksum,
			Earliest: p.clock.time(raw.earliest), Last: p.clock.time(raw.last),
		})
	}
	byTick := func(a, b bookmark) int { return cmp.Compare(a.tick, b.tick) }
	if !slices.IsSortedFunc(d.bookmarks[max(len(p.labels)-1, 0):], byTick) {
		slices.SortStableFunc(d.bookmarks, byTick)
		p.markers, p.labels = model.Column[model.Time]{}, nil
	}
	for _, mark := range d.bookmarks[len(p.labels):] {
		p.markers.Append(p.clock.time(mark.tick))
		p.labels = append(p.labels, mark.text)
	}
}

func (d *decoder) view() *feed {
	d.publish()
	p := &d.published
	isJikes := slices.ContainsFunc(d.typeSpaces, func(space string) bool { return strings.HasPrefix(space, jikesSpace+" ") })
	f := &feed{
		codec:    codec{types: d.sharedTypes(), clock: p.clock, unsigned: isJikes},
		feedlets: slices.Clone(d.feedlets), typeSpaces: d.typeSpaces, properties: d.properties, table: d.table, heap: d.heap,
		pages: d.pages, backwards: d.backwards > 0, lanes: p.lanes, values: p.values,
	}
	f.events = &model.Events{Title: "Events", StreamNoun: "Feedlet", Types: p.names, Pages: p.pages, Input: d.input, Codec: f.codec}
	for _, owner := range f.feedlets {
		f.events.Streams = append(f.events.Streams, owner.title())
	}
	f.spans = model.NewLazy(func(ctx context.Context) (*model.Intervals, error) {
		return f.readSpans(ctx, func(string) bool { return true })
	})
	f.whole = model.NewLazy(f.sumWhole)
	f.samples = model.NewLazy(f.readValues)
	return f
}

func (d *decoder) Snapshot() *model.Trace {
	f := d.view()
	labels, duration := d.published.labels, f.clock.time(d.last)
	trace := &model.Trace{
		Format:     "tuningfork",
		Runtime:    []string{"TuningFork", model.Counted(len(f.feedlets), "feedlet")},
		Duration:   duration,
		Runs:       []model.Run{{Range: model.Range{To: duration}}},
		EventCount: d.eventCount,
		Notices:    d.notices.List(),
		Markers:    &model.Markers{Times: d.published.markers, Name: func(i int) string { return labels[i] }},
		Events:     f.events,
		TrackSources: []model.TrackSource{
			{ID: "feedlets", Title: "Feedlets", Auto: true, Build: f.buildLanes},
			{ID: "values", Title: "Values", Auto: true, Build: f.buildValues},
		},
		Sheets:       f.sheets(),
		RuntimeStats: f.figures,
	}
	if d.eventCount > 0 {
		trace.Tracks = []model.Track{d.rate.track(f.clock, d.last)}
	}
	if len(f.types.timers) > 0 {
		trace.SpansDrawn = true
		trace.SpanReader = f
		trace.Spans = f.spans
	}
	f.offerFigures(trace)
	d.addHeapMap(f, trace)
	return trace
}
