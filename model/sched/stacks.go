package sched

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"fermata/model"
)

// stackSection lists a stack from its innermost frame.
func stackSection(stacks *model.Stacks, stack model.StackID) model.Section {
	section := model.Section{Title: "Stack"}
	for _, index := range slices.Backward(stacks.At(stack)) {
		frame := stacks.Frames.At(int(index))
		section.Facts = append(section.Facts, model.Fact{Name: frame.FullName(), Value: model.Text(frame.Location)})
	}
	return section
}

// stackText names the innermost few frames of a stack: "Lock ← Cache.get ← main".
func stackText(stacks *model.Stacks, stack model.StackID) string {
	const named = 4
	frames := stacks.At(stack)
	var names []string
	for _, index := range slices.Backward(frames[max(len(frames)-named, 0):]) {
		names = append(names, stacks.Frames.At(int(index)).FullName())
	}
	return strings.Join(names, " ← ")
}

// eachWait visits the parts in r of those waits of the program's threads that have a stack.
func (v *view) eachWait(ctx context.Context, r model.Range, visit func(Period)) error {
	window := model.Range{From: v.replayFrom(r.From), To: r.To}
	return Periods(ctx, v.Threads, v.History, window, func(wait Period) {
		wait.Range = wait.Clip(r)
		if wait.Stack == 0 || wait.Length() == 0 || !v.Reasons[wait.Reason].Waits() {
			return
		}
		if _, internal := v.Internal[wait.Thread]; !internal {
			visit(wait)
		}
	})
}

func (v *view) waitSheet() model.Sheet {
	return model.Sheet{ID: "waits", Tab: "Threads", Title: "Waits by stack", Table: v.waitTable}
}

// waitTable sums the waits by reason and stack. Each row leads to its longest wait.
func (v *view) waitTable(ctx context.Context, r model.Range) (*model.Table, error) {
	type site struct {
		reason model.ReasonID
		stack  model.StackID
	}
	type waitSum struct {
		count   int
		total   model.Time
		longest Period
	}
	var sums []*waitSum
	bySite := map[site]*waitSum{}
	err := v.eachWait(ctx, r, func(wait Period) {
		sum := bySite[site{wait.Reason, wait.Stack}]
		if sum == nil {
			sum = new(waitSum)
			bySite[site{wait.Reason, wait.Stack}] = sum
			sums = append(sums, sum)
		}
		sum.count++
		sum.total += wait.Length()
		if wait.Length() > sum.longest.Length() {
			sum.longest = wait
		}
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(sums, func(a, b *waitSum) int { return cmp.Compare(b.total, a.total) })
	rows := make([]model.Row, len(sums))
	for i, sum := range sums {
		rows[i] = model.Row{Place: sum.longest.Range, Cells: []model.Value{
			model.Text(stackText(v.Stacks, sum.longest.Stack)), model.Text(v.Reasons[sum.longest.Reason].Name),
			model.Count(sum.count), model.Duration(sum.total), model.Duration(sum.longest.Length()),
		}}
	}
	table := model.NewTable([]model.Heading{
		{Title: "Stack"}, {Title: "State"}, {Title: "Waits", Unit: model.UnitCount},
		{Title: "Total", Unit: model.UnitDuration}, {Title: "Longest", Unit: model.UnitDuration},
	}, rows)
	table.Track = func(row int) string { return v.Track(sums[row].longest.Thread) }
	return table, nil
}

// waitProfile has a sample for each wait. Like any interval, a wait belongs to the range in which it starts.
func (v *view) waitProfile() model.Profile {
	build := func(ctx context.Context) (*model.StackSamples, error) {
		var waits []model.Sample
		err := v.eachWait(ctx, model.Everything(), func(wait Period) {
			weight := int64(wait.Length())
			waits = append(waits, model.Sample{Time: wait.From, Thread: wait.Thread, Weight: weight, Stack: wait.Stack})
		})
		slices.SortFunc(waits, func(a, b model.Sample) int { return cmp.Compare(a.Time, b.Time) })
		samples := &model.StackSamples{Stacks: v.Stacks}
		for _, sample := range waits {
			samples.Append(sample)
		}
		return samples, err
	}
	return model.Profile{ID: "waits", Measure: "time waited", Unit: model.UnitDuration, Samples: model.NewLazy(build)}
}
