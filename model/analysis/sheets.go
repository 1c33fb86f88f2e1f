package analysis

import (
	"cmp"
	"context"
	"slices"

	"fermata/model"
	"fermata/model/sched"
)

// column is a heading and how to fill it.
type column struct {
	model.Heading
	cell func(row int) model.Value
}

func numberColumn[N int | model.Time](title string, unit model.Unit, cell func(row int) N) column {
	return column{model.Heading{Title: title, Unit: unit}, func(row int) model.Value { return unit.Of(float64(cell(row))) }}
}

func (c column) keyed(key model.Key) column {
	c.Key = key
	return c
}

func textColumn(title string, cell func(row int) string) column {
	return column{model.Heading{Title: title}, func(row int) model.Value { return model.Text(cell(row)) }}
}

func timeColumn(title string, cell func(row int) model.Time) column {
	return numberColumn(title, model.UnitDuration, cell)
}

func newTable(rows int, columns []column, place func(row int) model.Range) *model.Table {
	table := &model.Table{Len: rows, Place: place, Cell: func(row, c int) model.Value { return columns[c].cell(row) }}
	for _, c := range columns {
		table.Headings = append(table.Headings, c.Heading)
	}
	return table
}

func hasCauses(list *model.Intervals) bool {
	return slices.ContainsFunc(list.Kinds, func(kind model.Kind) bool { return kind.Cause != "" })
}

// memberColumns describes members one by one; index gives the member of each row.
func memberColumns(trace *model.Trace, list *model.Intervals, noun string, index func(row int) int) []column {
	kind := func(row int) *model.Kind { return list.KindAt(index(row)) }
	start := numberColumn("Start", model.UnitInstant, func(row int) model.Time { return list.At(index(row)).From })
	if trace.Untimed {
		start = numberColumn("Number", model.UnitID, func(row int) int { return index(row) + 1 })
	}
	columns := []column{
		start,
		timeColumn("Length", func(row int) model.Time { return list.LengthAt(index(row)) }),
		textColumn(noun, func(row int) string { return kind(row).Name }),
	}
	if hasCauses(list) {
		columns = append(columns, textColumn("Cause", func(row int) string { return kind(row).Cause }))
	}
	if list.Failures().Len() > 0 {
		columns = append(columns, textColumn("Failure", func(row int) string { return kind(row).Failure }))
	}
	return columns
}

// Members lists the members of a trace's list that start in r and pass a test, the longest first.
func Members(trace *model.Trace, list *model.Intervals, r model.Range, test func(model.Interval) bool) *model.Table {
	return members(trace, list, r, test, nil)
}

// members also tells where the time of each went, if it is given that.
func members(
	trace *model.Trace, list *model.Intervals, r model.Range, test func(model.Interval) bool, parts *sched.SpanParts,
) *model.Table {
	count, index := longestFirst(list, r, test)
	place := func(row int) model.Range { return list.At(index(row)).Range }
	columns := memberColumns(trace, list, "Name", index)
	if trace.Stops != nil && list != trace.Pauses && list != &trace.Stops.List {
		columns = append(columns, timeColumn("GC inside", func(row int) model.Time { return trace.Stops.Lost(place(row)) }))
	}
	if parts != nil {
		columns = append(columns, partColumns(parts, index)...)
	}
	table := newTable(count, columns, place)
	table.LongestFirst = true
	return table
}

// longestFirst ranks the members that start in r and pass a test, or all of them if that is nil.
func longestFirst(list *model.Intervals, r model.Range, test func(model.Interval) bool) (int, func(row int) int) {
	i, j := list.Starting(r)
	count := j - i
	for at := i; at < j && test != nil; at++ {
		if !test(list.At(at)) {
			count--
		}
	}
	return count, rank(count, func(from int, floor model.Time) (ranked, bool) {
		for at := list.NextAsLong(max(from, i), j, floor); at < j; at = list.NextAsLong(at+1, j, floor) {
			if test == nil || test(list.At(at)) {
				return ranked{list.LengthAt(at), at}, true
			}
		}
		return ranked{}, false
	})
}

// partColumns has the thread of each span, and the time that it spent in each state.
func partColumns(parts *sched.SpanParts, index func(row int) int) []column {
	columns := []column{textColumn("Thread", func(row int) string { return parts.Thread(index(row)) })}
	for _, state := range parts.States() {
		heading := model.Heading{Title: state.Title(), Unit: model.UnitDuration}
		columns = append(columns, column{heading, func(row int) model.Value { return parts.Time(index(row), state) }})
	}
	return columns
}

// groupTable has a row of statistics for each group, which leads to its longest member.
func groupTable(list *model.Intervals, groups *Groups, noun string, afterTotal ...column) *model.Table {
	columns := slices.Concat([]column{
		textColumn(noun, groups.Name),
		numberColumn("Count", model.UnitCount, groups.Count).keyed(model.KeyCount),
		timeColumn("Total", groups.Total).keyed(model.KeyTotal),
	}, afterTotal, []column{
		timeColumn("Mean", func(row int) model.Time { return groups.Stats(row).Mean }),
		{model.Heading{Title: "Deviation", Unit: model.UnitDuration, Key: model.KeyDetail}, func(row int) model.Value {
			if groups.Count(row) < 2 {
				return model.Value{}
			}
			return model.Duration(groups.Stats(row).Deviation)
		}},
		timeColumn("Min", func(row int) model.Time { return groups.Stats(row).Min }).keyed(model.KeyDetail),
		timeColumn("Median", func(row int) model.Time { return groups.Stats(row).P50 }),
		timeColumn("p75", func(row int) model.Time { return groups.Stats(row).P75 }).keyed(model.KeyDetail),
		timeColumn("p90", func(row int) model.Time { return groups.Stats(row).P90 }).keyed(model.KeyDetail),
		timeColumn("p95", func(row int) model.Time { return groups.Stats(row).P95 }).keyed(model.KeyDetail),
		timeColumn("p99", func(row int) model.Time { return groups.Stats(row).P99 }).keyed(model.KeyMain),
		timeColumn("p99.9", func(row int) model.Time { return groups.Stats(row).P999 }).keyed(model.KeyDetail),
		timeColumn("Max", func(row int) model.Time { return list.LengthAt(groups.Longest(row)) }).keyed(model.KeyMax),
	})
	return newTable(groups.Len, columns, func(row int) model.Range { return list.At(groups.Longest(row)).Range })
}

// ByCause groups intervals by their cause, which becomes the group's name.
func ByCause(kind model.Kind) model.Kind {
	return model.Kind{Name: cmp.Or(kind.Cause, "no cause given")}
}

// groupSheet completes a sheet with a row for each group of a list's members, and its share of their time.
func groupSheet(sheet model.Sheet, list *model.Intervals, noun string, key func(model.Kind) model.Kind) model.Sheet {
	sheet.Compared = true
	sheet.Table = func(_ context.Context, r model.Range) (*model.Table, error) {
		groups, total := MeasureGroups(list, r, key), list.Sum(list.Starting(r))
		share := column{Heading: model.Heading{Title: "Share", Unit: model.UnitShare}}
		share.cell = func(row int) model.Value { return model.Share(groups.Total(row), total) }
		return groupTable(list, groups, noun, share), nil
	}
	return sheet
}

func pauseSheets(trace *model.Trace) []model.Sheet {
	pauses := trace.Pauses
	sheets := []model.Sheet{groupSheet(model.Sheet{ID: "pauses-by-kind", Tab: model.TabPauses, Title: "By kind"}, pauses, "Kind", ByName)}
	if hasCauses(pauses) {
		byCause := model.Sheet{ID: "pauses-by-cause", Tab: model.TabPauses, Title: "By cause"}
		sheets = append(sheets, groupSheet(byCause, pauses, "Cause", ByCause))
	}
	every := func(_ context.Context, r model.Range) (*model.Table, error) {
		i, j := pauses.Starting(r)
		columns := memberColumns(trace, pauses, "Kind", func(row int) int { return i + row })
		for _, own := range pauses.PauseColumns {
			columns = append(columns, column{own.Heading, func(row int) model.Value { return own.Cell(i + row) }})
		}
		return newTable(j-i, columns, func(row int) model.Range { return pauses.At(i + row).Range }), nil
	}
	return append(sheets, model.Sheet{ID: "pauses", Tab: model.TabPauses, Title: "Every pause", Table: every})
}

func spanSheets(trace *model.Trace) []model.Sheet {
	byName := func(ctx context.Context, r model.Range) (*model.Table, error) {
		spans, err := Spans(ctx, trace)
		if err != nil {
			return nil, err
		}
		groups := MeasureGroups(spans, r, ByName)
		var extra []column
		if trace.Stops != nil {
			inside := stoppedInside(trace, groups, r)
			extra = append(extra, timeColumn("GC inside", func(row int) model.Time { return inside[groups.at(row)] }))
		}
		table := groupTable(spans, groups, "Name", extra...)
		table.Track = func(row int) string { return "spans:" + quotedIfNeeded(groups.Name(row)) }
		return table, nil
	}
	every := func(ctx context.Context, r model.Range) (*model.Table, error) {
		spans, err := Spans(ctx, trace)
		if err != nil {
			return nil, err
		}
		parts, err := sched.SpanPartsOf(ctx, trace.Threads, spans)
		if err != nil {
			return nil, err
		}
		return members(trace, spans, r, nil, parts), nil
	}
	return []model.Sheet{
		{ID: "spans-by-name", Tab: model.TabSpans, Title: "By name", Compared: true, Table: byName},
		{ID: "spans", Tab: model.TabSpans, Title: "Every span", Table: every},
	}
}

// stoppedInside sums, by group, the stopped time inside the spans that start in r.
func stoppedInside(trace *model.Trace, groups *Groups, r model.Range) []model.Time {
	stopped := newCover(&trace.Stops.List, model.Range{From: r.From, To: model.Forever})
	next := 0
	inside := make([]model.Time, len(groups.sums))
	for _, span := range groups.list.In(r) {
		before := stopped.upTo(span.From, &next)
		after := stopped.upTo(span.To, new(next))
		inside[groups.groupOf[span.Kind]] += after - before + trace.Stops.Pacing(span.Range)
	}
	return inside
}

func markerSheet(markers *model.Markers) model.Sheet {
	table := func(_ context.Context, r model.Range) (*model.Table, error) {
		first := model.Search(&markers.Times, r.From)
		at := func(row int) model.Time { return markers.Times.At(first + row) }
		columns := []column{
			numberColumn("Time", model.UnitInstant, at),
			textColumn("Marker", func(row int) string { return markers.Name(first + row) }),
		}
		place := func(row int) model.Range { return model.Range{From: at(row), To: at(row)} }
		return newTable(model.Gallop(&markers.Times, first, r.To)-first, columns, place), nil
	}
	return model.Sheet{ID: "markers", Tab: "markers", Title: "Markers", Table: table}
}
