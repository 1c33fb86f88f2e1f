package profile_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"fermata/model"
	"fermata/model/profile"
)

// randomSamples has recursive stacks of four methods with three lines each.
func randomSamples(seed uint64) *model.StackSamples {
	random := rand.New(rand.NewPCG(seed, 0))
	var table model.StackBuilder
	samples := &model.StackSamples{}
	for at := range 500 {
		frames := make([]int32, random.IntN(6))
		for i := range frames {
			name, line := "m"+strconv.Itoa(random.IntN(4)), "line "+strconv.Itoa(random.IntN(3))
			frames[i] = table.Frame(model.Frame{Name: name, Location: line})
		}
		samples.Append(model.Sample{Time: model.Time(at), Weight: 1 + random.Int64N(9), Stack: table.Stack(frames...)})
	}
	samples.Stacks = table.Snapshot()
	return samples
}

func traceOf(samples *model.StackSamples) *model.Trace {
	return &model.Trace{Profiles: []model.Profile{{ID: "cpu", Unit: model.UnitCount, Samples: model.Ready(samples)}}}
}

func sum(t *testing.T, samples *model.StackSamples, r model.Range) *profile.Sums {
	t.Helper()
	trace := traceOf(samples)
	sums, err := profile.Sum(t.Context(), trace, trace.Profiles[0], r, profile.Filter{})
	if err != nil {
		t.Fatal(err)
	}
	return sums
}

// scan visits the methods and the weight of each sample in r.
func scan(samples *model.StackSamples, r model.Range, visit func(names []string, weight int64)) {
	for _, sample := range samples.Between(0, samples.Len()) {
		var names []string
		for _, frame := range samples.Stacks.At(sample.Stack) {
			names = append(names, samples.Stacks.Frames.At(int(frame)).Name)
		}
		if r.Contains(sample.Time) {
			visit(names, sample.Weight)
		}
	}
}

func TestTreeOfTwoSidesAgreesWithAScan(t *testing.T) {
	r := model.Range{From: 100, To: 400}
	sides := []*model.StackSamples{randomSamples(1), randomSamples(2)}
	for _, inverted := range []bool{false, true} {
		tree := profile.NewTree([]*profile.Sums{sum(t, sides[0], r), sum(t, sides[1], r)}, inverted)
		tree.Grow(tree.Root, 0)
		for side, samples := range sides {
			got, want := map[string]int64{}, map[string]int64{}
			scan(samples, r, func(names []string, weight int64) {
				if inverted {
					slices.Reverse(names)
				}
				for depth := range names {
					want[strings.Join(names[:depth+1], ";")] += weight
				}
			})
			for calls := slices.Clone(tree.Root.Children); len(calls) > 0; calls = append(calls[1:], calls[0].Children...) {
				if weight := calls[0].Totals[side].Weight; weight > 0 {
					got[calls[0].Path()] = weight
				}
			}
			if !maps.Equal(got, want) {
				t.Errorf("side %d, inverted %v: got %v, want %v", side, inverted, got, want)
			}
		}
	}
}

func TestMethodsCountRecursionOnce(t *testing.T) {
	samples := randomSamples(3)
	want := map[string][2]float64{}
	scan(samples, model.Everything(), func(names []string, weight int64) {
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			own := want[name]
			if name == names[len(names)-1] {
				own[0] += float64(weight)
			}
			own[1] += float64(weight)
			want[name] = own
		}
	})
	table, err := profile.Sheets(traceOf(samples))[0].Table(t.Context(), model.Everything())
	if err != nil {
		t.Fatal(err)
	}
	got := map[string][2]float64{}
	for row := range table.Len {
		got[table.Cell(row, 0).Text] = [2]float64{table.Cell(row, 1).Number, table.Cell(row, 3).Number}
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestARangeGetsItsPartOfAWait(t *testing.T) {
	samples := &model.StackSamples{Stacks: new(model.Stacks), Lasting: true}
	samples.Append(model.Sample{Time: 0, Weight: 100})
	samples.Append(model.Sample{Time: 10, Weight: 5})
	samples.Append(model.Sample{Time: 50, Weight: 100})
	got, want := sum(t, samples, model.Range{From: 20, To: 60}).Total, model.SampleTotal{Count: 2, Weight: 50}
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
