// Package compare sets traces beside one another: two in detail, or a fleet by a few figures each.
package compare

import (
	"context"
	"hash/maphash"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/ordering"
)

// Side is one of two things to compare: a run, or a range of one. Its trace has been through Enrich.
type Side struct {
	Trace *model.Trace
	Range model.Range // or model.Everything()
}

// OfBoth asks two sides the same thing at the same time.
func OfBoth[T any](sides [2]Side, ask func(Side) (T, error)) (answers [2]T, err error) {
	var both errgroup.Group
	for s, side := range sides {
		both.Go(func() (err error) {
			answers[s], err = ask(side)
			return err
		})
	}
	err = both.Wait()
	return answers, err
}

// Comparison is one table of differences.
type Comparison struct {
	ID    string // "figures", "mmu", "flags", or the ID of the sheet that it compares
	Title string
	Table *model.Table
	Keys  []string // of the columns in compare --json, on which scripts depend
}

// Tables sets two sides next to each other: their figures, their utilisation, every sheet that has ComparedBy,
// and the flags that changed. Tables with no rows are left out. What only one side records is blank on the other.
func Tables(ctx context.Context, before, after Side) ([]Comparison, error) {
	sides := [2]Side{before, after}
	figures, err := compareFigures(ctx, sides)
	if err != nil {
		return nil, err
	}
	utilisation, err := compareUtilisation(ctx, sides)
	if err != nil {
		return nil, err
	}
	sheets, err := compareSheets(ctx, sides)
	if err != nil {
		return nil, err
	}
	flags := compareFlags(before.Trace, after.Trace)
	all := slices.Concat(
		[]Comparison{
			{"figures", "Figures", figures, []string{"section", "figure", "before", "after", "change"}},
			{"mmu", "Minimum mutator utilisation", utilisation, []string{"window_ns", "before", "after", "change"}},
		},
		sheets,
		[]Comparison{{"flags", "Changed flags", flags, []string{"flag", "before", "after"}}},
	)
	return slices.DeleteFunc(all, func(c Comparison) bool { return c.Table.Len == 0 }), nil
}

// Change is how much a figure grew, relative to what it was. It is blank where that has no meaning.
func Change(before, after model.Value) model.Value {
	switch {
	case before.Unit != after.Unit, before.Unit == model.UnitText, before.Unit == model.UnitID, before.Unit == model.UnitInstant:
		return model.Value{}
	case before.Number == after.Number:
		return model.UnitChange.Of(0)
	case before.Number <= 0:
		return model.Value{}
	}
	return model.UnitChange.Of(after.Number/before.Number - 1)
}

func changeHeadings(unit model.Unit, names ...string) []model.Heading {
	var headings []model.Heading
	for _, name := range names {
		headings = append(headings, model.Heading{Title: name})
	}
	return append(headings,
		model.Heading{Title: "Before", Unit: unit, Key: model.KeyBefore},
		model.Heading{Title: "After", Unit: unit, Key: model.KeyAfter},
		model.Heading{Title: "Change", Unit: model.UnitChange})
}

// matching lines up the named things of two sides. Each side keeps its order, and a name that occurs several times
// is matched by occurrence.
type matching[T any] struct {
	rows   []*matched[T]
	names  ordering.Numbering
	seed   maphash.Seed
	latest [][2]*matched[T] // by name: the row that each side took last, or else the first
}

type matched[T any] struct {
	name  string
	sides [2]T
	has   [2]bool
	next  *matched[T] // of the same name
}

func (m *matching[T]) add(side int, name string, value T) *matched[T] {
	if len(m.rows) == 0 {
		m.seed = maphash.MakeSeed()
	}
	same := func(number int32) bool { return m.latest[number][0].name == name }
	number, isNew := m.names.Number(maphash.String(m.seed, name), same)
	if isNew {
		first := m.newRow(name)
		m.latest = append(m.latest, [2]*matched[T]{first, first})
	}
	row := m.latest[number][side]
	if row.has[side] {
		if row.next == nil {
			row.next = m.newRow(name)
		}
		row = row.next
		m.latest[number][side] = row
	}
	row.sides[side], row.has[side] = value, true
	return row
}

func (m *matching[T]) newRow(name string) *matched[T] {
	row := &matched[T]{name: name}
	m.rows = append(m.rows, row)
	return row
}

func compareFigures(ctx context.Context, sides [2]Side) (*model.Table, error) {
	withStops := analysis.StopsDiffer(sides[0].Trace) || analysis.StopsDiffer(sides[1].Trace)
	summaries, err := OfBoth(sides, func(side Side) ([]model.Section, error) {
		own, err := analysis.RuntimeSummary(ctx, side.Trace, side.Range)
		return append(analysis.OverviewWith(side.Trace, side.Range, withStops), own...), err
	})
	if err != nil {
		return nil, err
	}
	var sections matching[[]model.Fact]
	for s, summary := range summaries {
		for _, section := range summary {
			sections.add(s, section.Title, section.Facts)
		}
	}
	var rows []model.Row
	for _, section := range sections.rows {
		var facts matching[model.Fact]
		for s, list := range section.sides {
			var path []string
			for _, fact := range list {
				path = append(path[:min(fact.Depth, len(path))], fact.Name)
				if fact.Value == (model.Value{}) {
					continue
				}
				if fact.Value.Unit != model.UnitText {
					fact.Value.Text = "" // words after the numbers would keep them from lining up
				}
				facts.add(s, strings.Join(path[max(len(path)-2, 0):], ": "), fact)
			}
		}
		for _, fact := range facts.rows {
			isFull := fact.sides[0].Key == model.KeyFull || fact.sides[1].Key == model.KeyFull
			for s, side := range sides { // a summary is silent when there was no full collection
				if isFull && !fact.has[s] && side.Trace.Pauses != nil && side.Trace.Format == sides[1-s].Trace.Format {
					fact.sides[s].Value = model.Count(0)
				}
			}
			before, after := fact.sides[0].Value, fact.sides[1].Value
			cells := []model.Value{model.Text(section.name), model.Text(fact.name), before, after, Change(before, after)}
			rows = append(rows, model.Row{Cells: cells})
		}
	}
	return model.NewTable(changeHeadings(model.UnitNumber, "Section", "Figure"), rows), nil
}

func compareUtilisation(ctx context.Context, sides [2]Side) (*model.Table, error) {
	headings := changeHeadings(model.UnitShare, "Window")
	headings[0].Unit = model.UnitDuration
	shortest := model.Forever
	for _, side := range sides {
		if _, known := analysis.Throughput(side.Trace, side.Range); !known {
			return model.NewTable(headings, nil), nil
		}
		shortest = min(shortest, side.Range.Clip(side.Trace.Extent()).Length())
	}
	var windows []model.Time
	for window := model.Millisecond; window <= min(shortest, 100*model.Second); window *= 10 {
		windows = append(windows, window)
	}
	curves, err := OfBoth(sides, func(side Side) ([]analysis.Utilisation, error) {
		return analysis.MMU(ctx, side.Trace, side.Range, windows)
	})
	if err != nil {
		return nil, err
	}
	rows := make([]model.Row, len(windows))
	for i, window := range windows {
		before, after := curves[0][i].Value(), curves[1][i].Value()
		rows[i].Cells = []model.Value{model.Duration(window), before, after, Change(before, after)}
	}
	return model.NewTable(headings, rows), nil
}
