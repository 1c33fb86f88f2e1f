package sched

import (
	"context"
	"sync"

	"fermata/model"
	"fermata/model/table"
)

// selection is the threads that are alive in a range, with their totals in it. Those that lie wholly inside have theirs
// in the index. For the rest it is the difference between their running totals at the two ends.
type selection struct {
	*index
	within model.Range
	alive  []int32                // the numbers of their lives
	cut    map[int32][]model.Time // the totals of those that an end cuts
	spent  int64                  // the spentReasons of them all
	mostly []int                  // counts the program's own by the reason in which they spent most time
	ranks  func() func(row int) int
}

func (x *index) selection(ctx context.Context, r model.Range) (*selection, error) {
	x.selectionMutex.Lock()
	defer x.selectionMutex.Unlock()
	if x.selected != nil && x.selected.within == r {
		return x.selected, ctx.Err()
	}
	atStart, err := x.totalsAt(ctx, r.From)
	if err != nil {
		return nil, err
	}
	s := &selection{index: x, within: r}
	s.cut, err = x.totalsAt(ctx, r.To)
	if err != nil {
		return nil, err
	}
	for number, before := range atStart {
		if s.cut[number] == nil {
			s.cut[number] = x.totals.row(x.life(number).totals)
		}
		for column, time := range before {
			s.cut[number][column] -= time
		}
	}
	s.alive = make([]int32, 0, x.checkpoints[x.sliceAt(r.To)+1].born-x.checkpoints[x.sliceAt(r.From)].born)
	s.mostly = make([]int, len(x.Reasons))
	for number := range x.born {
		if l := x.life(number); r.Contains(l.From) || l.From < r.From && l.To > r.From {
			s.add(number, l)
		}
	}
	s.ranks = sync.OnceValue(func() func(int) int {
		return rank(len(s.alive), len(s.alive), func(i int) model.Time { return s.weight(s.alive[i]) })
	})
	x.selected = s
	return s, nil
}

func (s *selection) add(number int32, l *life) {
	s.alive = append(s.alive, number)
	reason, spent := l.reason, s.index.spent.At(int(l.totals))
	if totals := s.cutTotals(number); totals != nil {
		reason, spent = mainReason(totals), spentReasons(totals)
	}
	s.spent |= spent
	if !l.internal {
		s.mostly[reason]++
	}
}

// totalsAt returns the running totals of the lives that an instant cuts in two.
func (x *index) totalsAt(ctx context.Context, at model.Time) (map[int32][]model.Time, error) {
	cut := map[int32][]model.Time{}
	if at <= 0 || at > x.End {
		return cut, ctx.Err()
	}
	s, err := x.slice(ctx, x.sliceAt(at-1))
	if err != nil {
		return nil, err
	}
	stops := stopFinder{threads: x.Threads}
	for _, own := range s.threads {
		if own.From >= at || own.To < at {
			continue
		}
		totals := make([]model.Time, len(x.totals))
		if own.before != nil {
			totals = x.totals.row(own.before.totals)
		}
		for _, period := range own.periods {
			if period.From >= at {
				break
			}
			stops.charge(totals, own.process, period.Reason, model.Range{From: period.From, To: min(period.To, at)})
		}
		cut[own.number] = totals
	}
	return cut, nil
}

// cutTotals returns nil for a life that lies wholly in the range.
func (s *selection) cutTotals(number int32) []model.Time {
	if l := s.life(number); l.From >= s.within.From && l.To < s.within.To {
		return nil
	}
	return s.cut[number]
}

// total returns one of a life's totals in the range.
func (s *selection) total(number int32, column int) model.Time {
	if totals := s.cutTotals(number); totals != nil {
		return totals[column]
	}
	return s.totals.at(s.life(number).totals, column)
}

// weight is how long a thread ran or, in a trace that has only waits, was held up.
func (s *selection) weight(number int32) (weight model.Time) {
	if !s.WaitsOnly || s.life(number).internal {
		return s.total(number, int(model.ReasonRunning))
	}
	for column, reason := range s.Reasons {
		if reason.Contends() || reason.State == model.ThreadIO {
			weight += s.total(number, column)
		}
	}
	return weight
}

// ranked returns the life in a row. The heaviest come first.
func (s *selection) ranked(row int) int32 { return s.alive[s.ranks()(row)] }

// rank finds the thing in each of so many rows, the heaviest first. A thing with a negative weight has no row.
func rank(rows, things int, weight func(thing int) model.Time) func(row int) int {
	return table.Rank(rows, func(from int, floor model.Time) (table.Ranked, bool) {
		for thing := from; thing < things; thing++ {
			if own := weight(thing); own >= max(floor, 0) {
				return table.Ranked{Time: own, Index: thing}, true
			}
		}
		return table.Ranked{}, false
	})
}
