package tuningfork

import (
	"context"
	"fmt"
	"math"
	"strings"

	"fermata/model"
)

func (f *feed) sheets() []model.Sheet {
	sheets := []model.Sheet{
		{ID: "feedlets", Tab: "feed", Title: "Feedlets", Table: f.feedletTable},
		{ID: "values", Tab: "feed", Title: "Values", Table: f.valueTable},
		{ID: "event-types", Tab: "feed", Title: "Event types", Table: f.typeTable},
		{ID: "attributes", Tab: "feed", Title: "Attributes", Table: f.attributeTable},
		{ID: "properties", Tab: "feed", Title: "Properties", About: true, Table: f.propertyTable},
	}
	if len(f.table) > 0 {
		sheets = append(sheets, model.Sheet{ID: "strings", Tab: "feed", Title: "String table", Table: f.stringTable})
	}
	return sheets
}

// eventCounts is the number of events in a range.
type eventCounts struct{ byFeedlet, byType []int }

// countEvents reads only the pages that an end of r cuts.
func (f *feed) countEvents(ctx context.Context, r model.Range) (eventCounts, error) {
	counts := eventCounts{make([]int, len(f.feedlets)), make([]int, len(f.types.list))}
	isWhole := func(page model.Page) bool { return r.Contains(page.Earliest) && r.Contains(page.Last) }
	for i, page := range f.events.Pages.Between(0, f.pages.Len()) {
		if !isWhole(page) {
			continue
		}
		counts.byFeedlet[page.Stream] += int(page.Count)
		for _, own := range f.pages.At(i).types {
			counts.byType[own.kind.index] += own.count
		}
	}
	skip := func(page model.Page) bool { return page.Last < r.From || page.Earliest >= r.To || isWhole(page) }
	return counts, f.events.Scan(ctx, skip, func(e *model.Event) {
		if r.Contains(e.Time) {
			counts.byFeedlet[e.Stream]++
			counts.byType[e.Type]++
		}
	})
}

func (f *feed) feedletTable(ctx context.Context, r model.Range) (*model.Table, error) {
	counts, err := f.countEvents(ctx, r)
	table := model.TableOf(len(f.feedlets), []model.TableColumn{
		model.TextColumn("Feedlet", func(i int) string { return f.feedlets[i].title() }),
		model.NumberColumn("Number", model.UnitID, func(i int) int { return int(f.feedlets[i].id) }),
		model.NumberColumn("Events", model.UnitCount, func(i int) int { return counts.byFeedlet[i] }),
		model.TextColumn("OS thread", func(i int) string { return f.feedlets[i].tid }),
		model.TextColumn("Description", func(i int) string { return f.feedlets[i].description }),
	}, nil)
	table.Track = func(i int) string { return laneID(f.feedlets[i]) }
	return table, err
}

func (f *feed) valueTable(ctx context.Context, r model.Range) (*model.Table, error) {
	all, err := f.samples.Get(ctx)
	headings := []model.Heading{{Title: "Value"}, {Title: "Samples", Unit: model.UnitCount}}
	for _, title := range []string{"Min", "Mean", "Max", "Sum"} {
		headings = append(headings, model.Heading{Title: title, Unit: model.UnitNumber})
	}
	var rows []model.Row
	for _, value := range all {
		i, j := value.series.Within(r)
		sum, finite := 0.0, 0.0
		for at := i; at < j; at++ {
			if _, sample := value.series.Sample(at); !math.IsNaN(sample) {
				sum, finite = sum+sample, finite+1
			}
		}
		cells := make([]model.Value, len(headings))
		cells[0], cells[1] = model.Text(value.name), model.Count(j-i)
		if extremes := value.series.Extremes(i, j); extremes.Known {
			for k, number := range []float64{extremes.Min, sum / finite, extremes.Max, sum} {
				cells[2+k] = model.UnitNumber.Of(number)
			}
		}
		rows = append(rows, model.Row{Cells: cells})
	}
	table := model.NewTable(headings, rows)
	table.Track = func(i int) string { return valueID(all[i].name) }
	return table, err
}

func (f *feed) typeTable(ctx context.Context, r model.Range) (*model.Table, error) {
	counts, err := f.countEvents(ctx, r)
	types := f.types.list
	attributes := func(i int) string {
		var names []string
		for _, attribute := range types[i].attributes {
			names = append(names, attribute.name)
		}
		return strings.Join(names, ", ")
	}
	return model.TableOf(len(types), []model.TableColumn{
		model.TextColumn("Event type", func(i int) string { return types[i].name }),
		model.NumberColumn("Events", model.UnitCount, func(i int) int { return counts.byType[i] }),
		model.TextColumn("Attributes", attributes),
		model.TextColumn("Description", func(i int) string { return types[i].description }),
	}, nil), err
}

// attributeTable lists the attributes that can be charted.
func (f *feed) attributeTable(context.Context, model.Range) (*model.Table, error) {
	type typedAttribute struct {
		kind *eventType
		*attribute
	}
	var rows []typedAttribute
	for _, kind := range f.types.list {
		for i := range kind.numbers() {
			rows = append(rows, typedAttribute{kind, &kind.attributes[i]})
		}
	}
	table := model.TableOf(len(rows), []model.TableColumn{
		model.TextColumn("Event type", func(i int) string { return rows[i].kind.name }),
		model.TextColumn("Numeric attribute", func(i int) string { return rows[i].name }),
		model.TextColumn("Description", func(i int) string { return rows[i].description }),
	}, nil)
	table.Track = func(i int) string { return valueID(rows[i].kind.name + "." + rows[i].name) }
	return table, nil
}

func (f *feed) propertyTable(context.Context, model.Range) (*model.Table, error) {
	var rows []property
	for _, space := range f.typeSpaces {
		rows = append(rows, property{"Event type space", space})
	}
	if heap := f.heap; heap != nil {
		rows = append(rows, property{"Heap", fmt.Sprintf("%#x to %#x, in pages of %d bytes", heap.start, heap.end, heap.pageSize)})
		for _, space := range heap.spaces {
			rows = append(rows, property{fmt.Sprintf("Heap space %d", space.index), space.text})
		}
	}
	rows = append(rows, f.properties...)
	return model.TableOf(len(rows), []model.TableColumn{
		model.TextColumn("Property", func(i int) string { return rows[i].key }),
		model.TextColumn("Value", func(i int) string { return rows[i].value }),
	}, nil), nil
}

func (f *feed) stringTable(context.Context, model.Range) (*model.Table, error) {
	return model.TableOf(len(f.table), []model.TableColumn{
		model.NumberColumn("Index", model.UnitID, func(i int) int { return int(f.table[i].index) }),
		model.TextColumn("Text", func(i int) string { return f.table[i].text }),
	}, nil), nil
}
