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
	type entry struct {
		length model.Time
		index  int
	}
	var entries []entry
	for i, member := range list.In(r) {
		if test(member) {
			entries = append(entries, entry{member.Length(), i})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(b.length, a.length), a.index-b.index) })
	place := func(row int) model.Range { return list.At(entries[row].index).Range }
	columns := memberColumns(trace, list, "Name", func(row int) int { return entries[row].index })
	if trace.Stops != nil && list != trace.Pauses && list != &trace.Stops.List {
		columns = append(columns, timeColumn("GC inside", func(row int) model.Time { return trace.Stops.Lost(place(row)) }))
	}
	if parts != nil {
		columns = append(columns, partColumns(parts, func(row int) int { return entries[row].index })...)
	}
	return newTable(len(entries), columns, place)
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
func groupTable(list *model.Intervals, groups []Group, noun string, afterTotal ...column) *model.Table {
	columns := slices.Concat([]column{
		textColumn(noun, func(row int) string { return groups[row].Name }),
		numberColumn("Count", model.UnitCount, func(row int) int { return groups[row].Count }).keyed(model.KeyCount),
		timeColumn("Total", func(row int) model.Time { return groups[row].Total }).keyed(model.KeyTotal),
	}, afterTotal, []column{
		timeColumn("Mean", func(row int) model.Time { return groups[row].Mean }),
		{model.Heading{Title: "Deviation", Unit: model.UnitDuration, Key: model.KeyDetail}, func(row int) model.Value {
			if groups[row].Count < 2 {
				return model.Value{}
			}
			return model.Duration(groups[row].Deviation)
		}},
		timeColumn("Min", func(row int) model.Time { return groups[row].Min }).keyed(model.KeyDetail),
		timeColumn("Median", func(row int) model.Time { return groups[row].P50 }),
		timeColumn("p75", func(row int) model.Time { return groups[row].P75 }).keyed(model.KeyDetail),
		timeColumn("p90", func(row int) model.Time { return groups[row].P90 }).keyed(model.KeyDetail),
		timeColumn("p95", func(row int) model.Time { return groups[row].P95 }).keyed(model.KeyDetail),
		timeColumn("p99", func(row int) model.Time { return groups[row].P99 }).keyed(model.KeyMain),
		timeColumn("p99.9", func(row int) model.Time { return groups[row].P999 }).keyed(model.KeyDetail),
		timeColumn("Max", func(row int) model.Time { return groups[row].Max }).keyed(model.KeyMax),
	})
	return newTable(len(groups), columns, func(row int) model.Range { return list.At(groups[row].Longest).Range })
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
		share.cell = func(row int) model.Value { return model.Share(groups[row].Total, total) }
		return groupTable(list, groups, noun, share), nil
	}
	return sheet
}

func pauseSheets(trace *model.Trace) []model.Sheet {
	pauses := trace.Pauses
	sheets := []model.Sheet{groupSheet(model.Sheet{ID: "pauses-by-kind", Tab: "Pauses", Title: "By kind"}, pauses, "Kind", ByName)}
	if hasCauses(pauses) {
		byCause := model.Sheet{ID: "pauses-by-cause", Tab: "Pauses", Title: "By cause"}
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
	return append(sheets, model.Sheet{ID: "pauses", Tab: "Pauses", Title: "Every pause", Table: every})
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
			inside := stoppedInside(trace, spans, r)
			extra = append(extra, timeColumn("GC inside", func(row int) model.Time { return inside[groups[row].Name] }))
		}
		table := groupTable(spans, groups, "Name", extra...)
		table.Track = func(row int) string { return "spans:" + quotedIfNeeded(groups[row].Name) }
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
		return members(trace, spans, r, func(model.Interval) bool { return true }, parts), nil
	}
	return []model.Sheet{
		{ID: "spans-by-name", Tab: "Spans", Title: "By name", Compared: true, Table: byName},
		{ID: "spans", Tab: "Spans", Title: "Every span", Table: every},
	}
}

// stoppedInside sums, by name, the stopped time inside the spans that start in r.
func stoppedInside(trace *model.Trace, spans *model.Intervals, r model.Range) map[string]model.Time {
	stopped := newCover(&trace.Stops.List, model.Range{From: r.From, To: model.Forever})
	next := 0
	byKind := make([]model.Time, len(spans.Kinds))
	for _, span := range spans.In(r) {
		before := stopped.upTo(span.From, &next)
		byKind[span.Kind] += stopped.upTo(span.To, new(next)) - before + trace.Stops.Pacing(span.Range)
	}
	byName := map[string]model.Time{}
	for id, inside := range byKind {
		byName[spans.Kinds[id].Name] += inside
	}
	return byName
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
	return model.Sheet{ID: "markers", Tab: "Markers", Title: "Markers", Table: table}
}
