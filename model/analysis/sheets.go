package analysis

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"fermata/model"
	"fermata/model/sched"
	"fermata/model/table"
)

func hasCauses(list *model.Intervals) bool {
	return slices.ContainsFunc(list.Kinds, func(kind model.Kind) bool { return kind.Cause != "" })
}

// memberColumns describes members one by one; index gives the member of each row.
func memberColumns(trace *model.Trace, list *model.Intervals, noun string, index func(row int) int) []model.TableColumn {
	kind := func(row int) *model.Kind { return list.KindAt(index(row)) }
	start := model.NumberColumn("Start", model.UnitInstant, func(row int) model.Time { return list.At(index(row)).From })
	if trace.Untimed {
		start = model.NumberColumn("Number", model.UnitID, func(row int) int { return index(row) + 1 })
	}
	columns := []model.TableColumn{
		start,
		model.TimeColumn("Length", func(row int) model.Time { return list.LengthAt(index(row)) }),
		model.TextColumn(noun, func(row int) string { return kind(row).Name }),
	}
	if hasCauses(list) {
		columns = append(columns, model.TextColumn("Cause", func(row int) string { return kind(row).Cause }))
	}
	if list.Failures().Len() > 0 {
		columns = append(columns, model.TextColumn("Failure", func(row int) string { return kind(row).Failure }))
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
		columns = append(columns, model.TimeColumn("GC inside", func(row int) model.Time { return trace.Stops.Lost(place(row)) }))
	}
	if parts != nil {
		columns = append(columns, partColumns(parts, index)...)
	}
	listed := model.TableOf(count, columns, place)
	listed.LongestFirst = true
	return listed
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
	return count, table.Rank(count, func(from int, floor model.Time) (table.Ranked, bool) {
		for at := list.NextAsLong(max(from, i), j, floor); at < j; at = list.NextAsLong(at+1, j, floor) {
			if test == nil || test(list.At(at)) {
				return table.Ranked{Time: list.LengthAt(at), Index: at}, true
			}
		}
		return table.Ranked{}, false
	})
}

// partColumns has the thread of each span, and the time that it spent in each state.
func partColumns(parts *sched.SpanParts, index func(row int) int) []model.TableColumn {
	columns := []model.TableColumn{model.TextColumn("Thread", func(row int) string { return parts.Thread(index(row)) })}
	for _, state := range parts.States() {
		cell := func(row int) model.Value { return parts.Time(index(row), state) }
		columns = append(columns, model.ValueColumn(state.Title(), model.UnitDuration, cell))
	}
	return columns
}

// groupTable has a row of statistics for each group, which leads to its longest member.
func groupTable(list *model.Intervals, groups *Groups, noun string, afterTotal ...model.TableColumn) *model.Table {
	columns := slices.Concat([]model.TableColumn{
		model.TextColumn(noun, groups.Name),
		model.NumberColumn("Count", model.UnitCount, groups.Count).Keyed(model.KeyCount),
		model.TimeColumn("Total", groups.Total).Keyed(model.KeyTotal),
	}, afterTotal, []model.TableColumn{
		model.TimeColumn("Mean", func(row int) model.Time { return groups.Stats(row).Mean }),
		{Heading: model.Heading{Title: "Deviation", Unit: model.UnitDuration, Key: model.KeyDetail}, Cell: func(row int) model.Value {
			if groups.Count(row) < 2 {
				return model.Value{}
			}
			return model.Duration(groups.Stats(row).Deviation)
		}},
		model.TimeColumn("Min", func(row int) model.Time { return groups.Stats(row).Min }).Keyed(model.KeyDetail),
		model.TimeColumn("Median", func(row int) model.Time { return groups.Stats(row).P50 }),
		model.TimeColumn("p75", func(row int) model.Time { return groups.Stats(row).P75 }).Keyed(model.KeyDetail),
		model.TimeColumn("p90", func(row int) model.Time { return groups.Stats(row).P90 }).Keyed(model.KeyDetail),
		model.TimeColumn("p95", func(row int) model.Time { return groups.Stats(row).P95 }).Keyed(model.KeyDetail),
		model.TimeColumn("p99", func(row int) model.Time { return groups.Stats(row).P99 }).Keyed(model.KeyMain),
		model.TimeColumn("p99.9", func(row int) model.Time { return groups.Stats(row).P999 }).Keyed(model.KeyDetail),
		model.TimeColumn("Max", func(row int) model.Time { return groups.Stats(row).Max }).Keyed(model.KeyMax),
	})
	return model.TableOf(groups.Len, columns, func(row int) model.Range { return list.At(groups.Stats(row).Longest).Range })
}

// ByCause groups intervals by their cause, which becomes the group's name.
func ByCause(kind model.Kind) model.Kind {
	return model.Kind{Name: cmp.Or(kind.Cause, "no cause given")}
}

// groupSheet completes a sheet with a row for each group of a list's members, and its share of their time.
func groupSheet(sheet model.Sheet, list *model.Intervals, noun string, key func(model.Kind) model.Kind) model.Sheet {
	sheet.Table = func(_ context.Context, r model.Range) (*model.Table, error) {
		groups, total := MeasureGroups(list, r, key), list.Sum(list.Starting(r))
		share := model.TableColumn{Heading: model.Heading{Title: "Share", Unit: model.UnitShare}}
		share.Cell = func(row int) model.Value { return model.Share(groups.Total(row), total) }
		return groupTable(list, groups, noun, share), nil
	}
	return sheet
}

func pauseSheets(trace *model.Trace) []model.Sheet {
	pauses := trace.Pauses
	byKind := model.Sheet{ID: "pauses-by-kind", Tab: model.TabPauses, Title: "By kind", ComparedBy: "kind"}
	sheets := []model.Sheet{groupSheet(byKind, pauses, "Kind", ByName)}
	if hasCauses(pauses) {
		byCause := model.Sheet{ID: "pauses-by-cause", Tab: model.TabPauses, Title: "By cause", ComparedBy: "cause"}
		sheets = append(sheets, groupSheet(byCause, pauses, "Cause", ByCause))
	}
	every := model.Sheet{ID: "pauses", Tab: model.TabPauses, Title: "Every pause"}
	return append(sheets, memberSheet(every, trace, pauses, pauses.PauseColumns))
}

// memberSheet completes a sheet with a row for each member of a list, in order. More columns go by a member's index.
func memberSheet(sheet model.Sheet, trace *model.Trace, list *model.Intervals, more []model.TableColumn) model.Sheet {
	sheet.Table = func(_ context.Context, r model.Range) (*model.Table, error) {
		i, j := list.Starting(r)
		columns := memberColumns(trace, list, "Kind", func(row int) int { return i + row })
		for _, own := range more {
			cell := func(row int) model.Value { return own.Cell(i + row) }
			columns = append(columns, model.TableColumn{Heading: own.Heading, Cell: cell})
		}
		return model.TableOf(j-i, columns, func(row int) model.Range { return list.At(i + row).Range }), nil
	}
	return sheet
}

func spanSheets(trace *model.Trace) []model.Sheet {
	stopped := model.NewLazy(func(ctx context.Context) (*model.Intervals, error) { return stoppedInSpans(ctx, trace) })
	byName := func(ctx context.Context, r model.Range) (*model.Table, error) {
		spans, err := Spans(ctx, trace)
		if err != nil {
			return nil, err
		}
		groups := MeasureGroups(spans, r, ByName)
		var extra []model.TableColumn
		if trace.Stops != nil {
			times, err := stopped.Get(ctx)
			if err != nil {
				return nil, err
			}
			inside := make([]model.Time, len(groups.totals))
			for run := range Sorted(times, r) {
				inside[groups.groupOf[run.Kind]] += run.Total()
			}
			extra = append(extra, model.TimeColumn("GC inside", func(row int) model.Time { return inside[groups.at(row)] }))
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
		{ID: "spans-by-name", Tab: model.TabSpans, Title: "By name", ComparedBy: "name", Table: byName},
		{ID: "spans", Tab: model.TabSpans, Title: "Every span", Table: every},
	}
}

// stoppedInSpans has a member for each span that a stop touches: its start, its kind, and the stopped time in it.
func stoppedInSpans(ctx context.Context, trace *model.Trace) (*model.Intervals, error) {
	spans, err := Spans(ctx, trace)
	stopped := newCover(&trace.Stops.List, model.Everything())
	times, next := &model.Intervals{}, 0
	for i := range spans.Len() {
		span := spans.At(i)
		before := stopped.upTo(span.From, &next)
		inside := stopped.upTo(span.To, new(next)) - before + trace.Stops.Pacing(span.Range)
		if inside > 0 {
			times.Append(model.Interval{Range: model.Range{From: span.From, To: span.From + inside}, Kind: span.Kind})
		}
	}
	return times, err
}

func markerSheet(markers *model.Markers) model.Sheet {
	table := func(_ context.Context, r model.Range) (*model.Table, error) {
		first := model.Search(&markers.Times, r.From)
		at := func(row int) model.Time { return markers.Times.At(first + row) }
		columns := []model.TableColumn{
			model.NumberColumn("Time", model.UnitInstant, at),
			model.TextColumn("Marker", func(row int) string { return markers.Name(first + row) }),
		}
		place := func(row int) model.Range { return model.Range{From: at(row), To: at(row)} }
		return model.TableOf(model.Gallop(&markers.Times, first, r.To)-first, columns, place), nil
	}
	return model.Sheet{ID: "markers", Tab: "markers", Title: "Markers", Table: table}
}

// SheetTitle names a sheet away from its tab: "Pauses by cause".
func SheetTitle(sheet model.Sheet) string {
	switch title, tab := strings.ToLower(sheet.Title), strings.ToLower(sheet.Tab.Title()); {
	case strings.HasPrefix(title, "by "), strings.HasPrefix(title, "of "):
		return sheet.Tab.Title() + " " + title[:1] + sheet.Title[1:]
	case title == "":
		return sheet.Tab.Title()
	case strings.Contains(title, strings.TrimSuffix(tab, "s")):
		return sheet.Title
	}
	return sheet.Tab.Title() + ": " + sheet.Title
}
