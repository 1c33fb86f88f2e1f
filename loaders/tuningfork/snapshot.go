package tuningfork

import (
	"cmp"
	"context"
	"slices"
	"strings"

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

	timing  *model.Lazy[timing]
	samples *model.Lazy[[]namedSeries]
	lanes   *growing[*lanes]
	values  *growing[*values]
}

// published is what one snapshot leaves for the next to go on with.
type published struct {
	clock   clock
	types   *typeTable
	names   []string // of the types
	pages   model.Column[model.Page]
	markers model.Column[model.Time]
	labels  []string // of the markers
	lanes   *growing[*lanes]
	values  *growing[*values]
	pageMap *growing[*pageMap]
}

func newPublished() published {
	return published{
		pageMap: newGrowing(roleOther, newPageMap),
		lanes:   newGrowing(anyRole, func() *lanes { return new(lanes) }),
		values:  newGrowing(rolePoint, func() *values { return &values{byType: map[int32]*value{}} }),
	}
}

func (d *decoder) publish() {
	p := &d.published
	if now := (clock{d.earliest, cmp.Or(d.frequency, int64(model.Second))}); now != p.clock {
		p.clock, p.pages, p.markers, p.labels = now, model.Column[model.Page]{}, model.Column[model.Time]{}, nil
	}
	if p.types == nil || len(p.types.list) < len(d.types.list) {
		p.types = d.types.snapshot()
		for _, kind := range p.types.list[len(p.names):] {
			p.names = append(p.names, kind.name)
		}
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
		codec:    codec{types: p.types, clock: p.clock, unsigned: isJikes},
		feedlets: slices.Clone(d.feedlets), typeSpaces: d.typeSpaces, properties: d.properties, table: d.table, heap: d.heap,
		pages: d.pages, backwards: d.backwards > 0, lanes: p.lanes, values: p.values,
	}
	f.events = &model.Events{Title: "Events", StreamNoun: "Feedlet", Types: p.names, Pages: p.pages, Input: d.input, Codec: f.codec}
	for _, owner := range f.feedlets {
		f.events.Streams = append(f.events.Streams, owner.title())
	}
	f.timing, f.samples = model.NewLazy(f.pairTimers), model.NewLazy(f.readValues)
	return f
}

func (d *decoder) Snapshot() *model.Trace {
	f := d.view()
	labels, duration := d.published.labels, f.clock.time(d.last)
	trace := &model.Trace{
		Format:     "tuningfork",
		Runtime:    []string{"TuningFork", model.Count(len(f.feedlets)).String() + " feedlets"},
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
		Sheets:  f.sheets(),
		Figures: f.figures,
	}
	if d.eventCount > 0 {
		trace.Tracks = []model.Track{d.rate.track(f.clock, d.last)}
	}
	if len(f.feedlets) == 1 {
		trace.Runtime[1] = "1 feedlet"
	}
	if len(f.types.timers) > 0 {
		trace.SpansDrawn = true
		trace.Spans = model.NewLazy(func(ctx context.Context) (*model.Intervals, error) {
			timers, err := f.timing.Get(ctx)
			return timers.spans, err
		})
	}
	f.offerFigures(trace)
	d.addHeapMap(f, trace)
	return trace
}
