// Package compare sets traces beside one another: two in detail, or a fleet by a few figures each.
package compare

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"fermata/model"
	"fermata/model/analysis"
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

// lineUp pairs the things of two sides that have one key. A pair has nil for a side that lacks the thing.
// Each side keeps its order, and a key that occurs several times is paired by occurrence.
func lineUp[T any, K comparable](sides [2][]T, key func(*T) K) [][2]*T {
	pairs := make([][2]*T, len(sides[0]))
	// The pairs that still lack their second thing form a chain for each key. They are counted from 1.
	first := make(map[K]int32, len(pairs))
	next := make([]int32, len(pairs))
	for i := range slices.Backward(pairs) {
		pairs[i][0] = &sides[0][i]
		k := key(pairs[i][0])
		next[i] = first[k]
		first[k] = int32(i + 1)
	}
	for i := range sides[1] {
		thing := &sides[1][i]
		k := key(thing)
		if at := first[k]; at > 0 {
			pairs[at-1][1] = thing
			first[k] = next[at-1]
		} else {
			pairs = append(pairs, [2]*T{nil, thing})
		}
	}
	return pairs
}

// orZero gives the things of a pair, with the zero value for one that is missing.
func orZero[T any](pair [2]*T) (before, after T) {
	return *cmp.Or(pair[0], new(T)), *cmp.Or(pair[1], new(T))
}

// identity is what sections and facts are lined up by: the key, which the overview's figures have. Lanes' states, the
// parts of a stop and a runtime's own figures have only a name, which one piece of code gives to both sides.
type identity struct {
	key  model.Key
	name string
}

func identify(key model.Key, name string) identity {
	if key == model.NoKey {
		return identity{name: name}
	}
	return identity{key: key}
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
	var rows []model.Row
	for _, sections := range lineUp(summaries, func(s *model.Section) identity { return identify(s.Key, s.Title) }) {
		title := cmp.Or(sections[1], sections[0]).Title
		lists := [2][]model.Fact{flatFacts(sections[0]), flatFacts(sections[1])}
		for _, facts := range lineUp(lists, func(f *model.Fact) identity { return identify(f.Key, f.Name) }) {
			either := cmp.Or(facts[1], facts[0])
			for s, side := range sides { // a summary is silent when there was no full collection
				isSilent := either.Key == model.KeyFull && facts[s] == nil
				if isSilent && side.Trace.Pauses != nil && side.Trace.Format == sides[1-s].Trace.Format {
					facts[s] = &model.Fact{Value: model.Count(0)}
				}
			}
			before, after := orZero(facts)
			rows = append(rows, model.Row{Cells: []model.Value{
				model.Text(title), model.Text(either.Name), before.Value, after.Value, Change(before.Value, after.Value),
			}})
		}
	}
	return model.NewTable(changeHeadings(model.UnitNumber, "Section", "Figure"), rows), nil
}

// flatFacts lists the facts of a section, which may be nil, that have a value. Each is named after its parent too.
func flatFacts(section *model.Section) (flat []model.Fact) {
	if section == nil {
		return nil
	}
	var path []string
	for _, fact := range section.Facts {
		path = append(path[:min(fact.Depth, len(path))], fact.Name)
		if fact.Value == (model.Value{}) {
			continue
		}
		if fact.Value.Unit != model.UnitText {
			fact.Value.Text = boundIn(fact.Value.Text) // other words would keep the numbers from lining up
		}
		fact.Name = strings.Join(path[max(len(path)-2, 0):], ": ")
		flat = append(flat, fact)
	}
	return flat
}

// boundIn returns those of the words after a number that mark it as a bound, if any do.
func boundIn(words string) string {
	for _, mark := range []string{model.OrLess, model.OrMore} {
		if strings.Contains(words, mark) {
			return mark
		}
	}
	return ""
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
