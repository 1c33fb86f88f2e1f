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

func waitedOn(threads *model.Threads, thread model.ThreadID, at model.Time) model.Target {
	if threads.WaitedOn == nil {
		return model.Target{}
	}
	return threads.WaitedOn(thread, at)
}

// site is what the waits in a row of a table have in common.
type site struct {
	reason model.ReasonID
	stack  model.StackID
	target model.Target
}

func (v *view) waitSheet() model.Sheet {
	siteOf := func(wait Period) site { return site{reason: wait.Reason, stack: wait.Stack} }
	name := func(s site) string { return stackText(v.Stacks, s.stack) }
	return model.Sheet{ID: "waits", Tab: model.TabThreads, Title: "Waits by stack", Table: v.waitTable("Stack", siteOf, name)}
}

// targetSheet goes by a lock's class and not its address, which changes when a collection moves it.
func (v *view) targetSheet() model.Sheet {
	siteOf := func(wait Period) site {
		return site{reason: wait.Reason, target: model.Target{Name: v.WaitedOn(wait.Thread, wait.From).Name}}
	}
	table := v.waitTable("Waited on", siteOf, func(s site) string { return s.target.Name })
	return model.Sheet{ID: "waits-by-target", Tab: model.TabThreads, Title: "Waits by lock, peer or file", Table: table}
}

type waitSum struct {
	site
	count   int
	total   model.Time
	longest Period
}

// sumWaits returns the sites that took longest first.
func (v *view) sumWaits(ctx context.Context, r model.Range, siteOf func(Period) site) ([]*waitSum, error) {
	var sums []*waitSum
	bySite := map[site]*waitSum{}
	err := v.eachWait(ctx, r, func(wait Period) {
		key := siteOf(wait)
		sum := bySite[key]
		if sum == nil {
			sum = &waitSum{site: key}
			bySite[key] = sum
			sums = append(sums, sum)
		}
		sum.count++
		sum.total += wait.Length()
		if wait.Length() > sum.longest.Length() {
			sum.longest = wait
		}
	})
	slices.SortStableFunc(sums, func(a, b *waitSum) int { return cmp.Compare(b.total, a.total) })
	return sums, err
}

// waitTable sums the waits by their sites. Each row leads to its longest wait.
func (v *view) waitTable(
	heading string, siteOf func(Period) site, name func(site) string,
) func(context.Context, model.Range) (*model.Table, error) {
	return func(ctx context.Context, r model.Range) (*model.Table, error) {
		sums, err := v.sumWaits(ctx, r, siteOf)
		if err != nil {
			return nil, err
		}
		rows := make([]model.Row, len(sums))
		for i, sum := range sums {
			rows[i] = model.Row{Place: sum.longest.Range, Cells: []model.Value{
				model.Text(name(sum.site)), model.Text(v.Reasons[sum.reason].Name),
				model.Count(sum.count), model.Duration(sum.total), model.Duration(sum.longest.Length()),
			}}
		}
		table := model.NewTable([]model.Heading{
			{Title: heading}, {Title: "State"}, {Title: "Waits", Unit: model.UnitCount},
			{Title: "Total", Unit: model.UnitDuration}, {Title: "Longest", Unit: model.UnitDuration},
		}, rows)
		table.Track = func(row int) string { return v.Track(sums[row].longest.Thread) }
		return table, nil
	}
}

// waitProfile has a sample for each wait. A range gets the part of it that lies inside.
func (v *view) waitProfile() model.Profile {
	build := func(ctx context.Context) (*model.StackSamples, error) {
		var waits []model.Sample
		err := v.eachWait(ctx, model.Everything(), func(wait Period) {
			weight := int64(wait.Length())
			waits = append(waits, model.Sample{Time: wait.From, Thread: wait.Thread, Weight: weight, Stack: wait.Stack})
		})
		slices.SortFunc(waits, func(a, b model.Sample) int { return cmp.Compare(a.Time, b.Time) })
		samples := &model.StackSamples{Stacks: v.Stacks, Lasting: true}
		for _, sample := range waits {
			samples.Append(sample)
		}
		return samples, err
	}
	return model.Profile{ID: "waits", Measure: "time waited", Unit: model.UnitDuration, Samples: model.NewLazy(build)}
}
