package sched

import (
	"cmp"
	"context"
	"slices"

	"fermata/model"
)

const listedWaits = 5

// sliceWaits is the waits of the program's threads that end in a slice. Those that also begin in it are summed up.
type sliceWaits struct {
	crossed []*Period
	longest []Period
	sums    []waitSum
}

// waitCollector makes the sliceWaits of an index.
type waitCollector struct {
	threads *model.Threads
	crossed []*Period
	long    longWaits
	sums    waitSums
}

func (c *waitCollector) add(wait *Period) {
	if len(c.long) < listedWaits || wait.Length() > c.long[listedWaits-1].Length() { // few are
		c.long.add(wait, model.Everything())
	}
	if wait.Stack != 0 && wait.Length() > 0 {
		c.sums.add(sumOf(c.threads, wait))
	}
}

func (c *waitCollector) flush() sliceWaits {
	waits := sliceWaits{c.crossed, c.long, c.sums.list}
	*c = waitCollector{threads: c.threads}
	return waits
}

// eachWait visits, once each, at least the waits that overlap r: one by one, or in the summary of a slice inside r.
func (x *index) eachWait(ctx context.Context, r model.Range, one func(*Period), summary func(sliceWaits)) error {
	first, last := x.sliceAt(r.From), x.sliceAt(r.To-1)
	for number := first; number <= last; number++ {
		if first < number && number < last {
			for _, wait := range x.checkpoints[number].waits.crossed {
				one(wait)
			}
			summary(x.checkpoints[number].waits)
			continue
		}
		s, err := x.slice(ctx, number)
		if err != nil {
			return err
		}
		for _, own := range s.threads {
			periods := own.periods
			if own.goesOn && number < last {
				periods = periods[:len(periods)-1] // a later slice has it
			}
			for i := range periods {
				if !own.internal && x.Reasons[periods[i].Reason].Waits() {
					one(&periods[i])
				}
			}
		}
	}
	return nil
}

// longWaits keeps the waits that overlap a range most, longest first, and one for each thread.
type longWaits []Period

func (l *longWaits) add(wait *Period, r model.Range) {
	waits, overlap := *l, wait.Clip(r).Length()
	at := len(waits)
	for at > 0 && waits[at-1].Clip(r).Length() < overlap {
		at--
	}
	same := func(other Period) bool { return other.Thread == wait.Thread }
	if overlap == 0 || at == listedWaits || slices.ContainsFunc(waits[:at], same) {
		return
	}
	waits = slices.Insert(slices.DeleteFunc(waits, same), at, *wait)
	*l = waits[:min(len(waits), listedWaits)]
}

func (x *index) longestWaits(ctx context.Context, r model.Range) (long longWaits, _ error) {
	err := x.eachWait(ctx, r, func(wait *Period) { long.add(wait, r) }, func(waits sliceWaits) {
		for i := range waits.longest {
			long.add(&waits.longest[i], r)
		}
	})
	return long, err
}

// site is what the waits in a row of a table have in common.
type site struct {
	reason model.ReasonID
	stack  model.StackID
	target string // a lock's class and not its address, which changes when a collection moves it
}

type waitSum struct {
	site
	count   int
	total   model.Time
	longest model.Range
	waiter  model.ThreadID // in the longest
}

func sumOf(threads *model.Threads, wait *Period) waitSum {
	at := site{wait.Reason, wait.Stack, waitedOn(threads, wait.Thread, wait.From).Name}
	return waitSum{at, 1, wait.Length(), wait.Range, wait.Thread}
}

func waitedOn(threads *model.Threads, thread model.ThreadID, at model.Time) model.Target {
	if threads.WaitedOn == nil {
		return model.Target{}
	}
	return threads.WaitedOn(thread, at)
}

// waitSums adds up waits by their sites.
type waitSums struct {
	list   []waitSum
	places map[site]int // in list
}

func (s *waitSums) add(more waitSum) {
	place, known := s.places[more.site]
	if !known {
		if s.places == nil {
			s.places = map[site]int{}
		}
		s.places[more.site] = len(s.list)
		s.list = append(s.list, more)
		return
	}
	sum := &s.list[place]
	sum.count += more.count
	sum.total += more.total
	if more.longest.Length() > sum.longest.Length() {
		sum.longest, sum.waiter = more.longest, more.waiter
	}
}

// sumWaits visits sums that together hold the parts in r of the waits that have a stack.
func (x *index) sumWaits(ctx context.Context, r model.Range, visit func(waitSum)) error {
	return x.eachWait(ctx, r, func(whole *Period) {
		wait := *whole
		wait.Range = wait.Clip(r)
		if wait.Stack != 0 && wait.Length() > 0 {
			visit(sumOf(x.Threads, &wait))
		}
	}, func(waits sliceWaits) {
		for _, sum := range waits.sums {
			visit(sum)
		}
	})
}

func (x *index) stackTable(ctx context.Context, r model.Range) (*model.Table, error) {
	key := func(s site) site { return site{reason: s.reason, stack: s.stack} }
	return x.waitTable(ctx, r, "Stack", key, func(s site) string { return stackText(x.Stacks, s.stack) })
}

func (x *index) targetTable(ctx context.Context, r model.Range) (*model.Table, error) {
	key := func(s site) site { return site{reason: s.reason, target: s.target} }
	return x.waitTable(ctx, r, "Waited on", key, func(s site) string { return s.target })
}

// waitTable puts first the sites that took longest. Each row leads to its longest wait.
func (x *index) waitTable(
	ctx context.Context, r model.Range, heading string, key func(site) site, name func(site) string,
) (*model.Table, error) {
	var sums waitSums
	err := x.sumWaits(ctx, r, func(sum waitSum) {
		sum.site = key(sum.site)
		sums.add(sum)
	})
	list := sums.list
	slices.SortFunc(list, func(a, b waitSum) int {
		return cmp.Or(cmp.Compare(b.total, a.total), cmp.Compare(a.longest.To, b.longest.To), int(a.waiter-b.waiter))
	})
	return &model.Table{
		Len: len(list),
		Headings: []model.Heading{
			{Title: heading}, {Title: "State"}, {Title: "Waits", Unit: model.UnitCount},
			{Title: "Total", Unit: model.UnitDuration}, {Title: "Longest", Unit: model.UnitDuration},
		},
		Cell: func(row, column int) model.Value {
			sum := list[row]
			return [...]model.Value{
				model.Text(name(sum.site)), model.Text(x.Reasons[sum.reason].Name),
				model.Count(sum.count), model.Duration(sum.total), model.Duration(sum.longest.Length()),
			}[column]
		},
		Place: func(row int) model.Range { return list[row].longest },
		Track: func(row int) string { return x.Track(list[row].waiter) },
	}, err
}

// waitProfile has a sample for each wait. A range gets the part of it that lies inside.
func waitProfile(threads *model.Threads) model.Profile {
	build := func(ctx context.Context) (*model.StackSamples, error) {
		var waits []Period
		err := Periods(ctx, threads, threads.History, model.Everything(), func(wait Period) {
			_, internal := threads.Internal[wait.Thread]
			if wait.Stack != 0 && wait.Length() > 0 && threads.Reasons[wait.Reason].Waits() && !internal {
				waits = append(waits, wait)
			}
		})
		samples := Samples(threads.Stacks, waits)
		samples.Lasting = true
		return samples, err
	}
	return model.Profile{
		ID: "waits", Measure: "time waited", Unit: model.UnitDuration, Samples: model.NewLazy(build),
		Totals: ask(threads, (*index).waitsByStack), ThreadWeights: ask(threads, (*index).waitsByThread),
	}
}

func (x *index) waitsByStack(ctx context.Context, r model.Range) ([]model.SampleTotal, error) {
	totals := make([]model.SampleTotal, x.Stacks.Len())
	err := x.sumWaits(ctx, r, func(sum waitSum) {
		totals[sum.stack].Add(model.SampleTotal{Count: int64(sum.count), Weight: int64(sum.total)})
	})
	return totals, err
}

// waitsByThread also counts the waits that have no stack.
func (x *index) waitsByThread(ctx context.Context, r model.Range) (map[model.ThreadID]int64, error) {
	s, err := x.selection(ctx, r)
	if err != nil {
		return nil, err
	}
	weights := map[model.ThreadID]int64{}
	for _, life := range s.alive {
		for column, reason := range x.Reasons {
			if time := s.total(life, column); time > 0 && reason.Waits() && !x.life(life).internal {
				weights[x.life(life).id] += int64(time)
			}
		}
	}
	return weights, nil
}

// Samples makes a sample of each period, which weighs its length. It sorts the periods.
func Samples(stacks *model.Stacks, periods []Period) *model.StackSamples {
	slices.SortFunc(periods, func(a, b Period) int { return cmp.Compare(a.From, b.From) })
	samples := &model.StackSamples{Stacks: stacks}
	for _, p := range periods {
		samples.Append(model.Sample{Time: p.From, Thread: p.Thread, Weight: int64(p.Length()), Stack: p.Stack})
	}
	return samples
}
