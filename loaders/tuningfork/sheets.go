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

// visit reads the pages that overlap r, except those that whole accepts, and gives each event in r to one.
func (f *feed) visit(ctx context.Context, r model.Range, whole func(model.Page) bool, one func(*model.Event)) error {
	skip := func(page model.Page) bool {
		return page.Last < r.From || page.Earliest >= r.To || r.Contains(page.Earliest) && r.Contains(page.Last) && whole(page)
	}
	return f.events.Scan(ctx, skip, func(e *model.Event) {
		if r.Contains(e.Time) {
			one(e)
		}
	})
}

func (f *feed) eventsByFeedlet(ctx context.Context, r model.Range) ([]int64, error) {
	counts := make([]int64, len(f.feedlets))
	whole := func(page model.Page) bool {
		counts[page.Stream] += int64(page.Count)
		return true
	}
	return counts, f.visit(ctx, r, whole, func(e *model.Event) { counts[e.Stream]++ })
}

// newTable makes a table whose rows are computed on demand.
func newTable(headings []model.Heading, length int, row func(int) []model.Value) *model.Table {
	return &model.Table{Headings: headings, Len: length, Cell: func(i, column int) model.Value { return row(i)[column] }}
}

func (f *feed) feedletTable(ctx context.Context, r model.Range) (*model.Table, error) {
	counts, err := f.eventsByFeedlet(ctx, r)
	headings := []model.Heading{
		{Title: "Feedlet"}, {Title: "Number", Unit: model.UnitID}, {Title: "Events", Unit: model.UnitCount},
		{Title: "OS thread"}, {Title: "Description"},
	}
	table := newTable(headings, len(counts), func(i int) []model.Value {
		owner := f.feedlets[i]
		return []model.Value{
			model.Text(owner.title()), model.UnitID.Of(float64(owner.id)), model.Count(counts[i]),
			model.Text(owner.tid), model.Text(owner.description),
		}
	})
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
	counts := make([]int64, len(f.types.list))
	err := f.visit(ctx, r, func(model.Page) bool { return false }, func(e *model.Event) { counts[e.Type]++ })
	headings := []model.Heading{
		{Title: "Event type"}, {Title: "Events", Unit: model.UnitCount}, {Title: "Attributes"}, {Title: "Description"},
	}
	return newTable(headings, len(counts), func(i int) []model.Value {
		kind := f.types.list[i]
		var names []string
		for _, attribute := range kind.attributes {
			names = append(names, attribute.name)
		}
		attributes := model.Text(strings.Join(names, ", "))
		return []model.Value{model.Text(kind.name), model.Count(counts[i]), attributes, model.Text(kind.description)}
	}), err
}

// attributeTable lists the attributes that can be charted.
func (f *feed) attributeTable(context.Context, model.Range) (*model.Table, error) {
	type place struct{ kind, attribute int32 }
	var places []place
	for _, kind := range f.types.list {
		for i := range kind.numbers() {
			places = append(places, place{kind.index, int32(i)})
		}
	}
	at := func(row int) (string, attribute) {
		kind := f.types.list[places[row].kind]
		return kind.name, kind.attributes[places[row].attribute]
	}
	headings := []model.Heading{{Title: "Event type"}, {Title: "Numeric attribute"}, {Title: "Description"}}
	table := newTable(headings, len(places), func(row int) []model.Value {
		kind, attribute := at(row)
		return []model.Value{model.Text(kind), model.Text(attribute.name), model.Text(attribute.description)}
	})
	table.Track = func(row int) string {
		kind, attribute := at(row)
		return valueID(kind + "." + attribute.name)
	}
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
	return newTable([]model.Heading{{Title: "Property"}, {Title: "Value"}}, len(rows), func(i int) []model.Value {
		return []model.Value{model.Text(rows[i].key), model.Text(rows[i].value)}
	}), nil
}

func (f *feed) stringTable(context.Context, model.Range) (*model.Table, error) {
	return newTable([]model.Heading{{Title: "Index", Unit: model.UnitID}, {Title: "Text"}}, len(f.table), func(i int) []model.Value {
		return []model.Value{model.UnitID.Of(float64(f.table[i].index)), model.Text(f.table[i].text)}
	}), nil
}
