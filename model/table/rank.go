package table

import (
	"cmp"
	"slices"
	"sync"

	"fermata/model"
)

// RankedAtOnce is how many rows are put in order before any is asked for. Few readers go further.
const RankedAtOnce = 4096

// Ranked is a thing's index, and the time by which it is ranked.
type Ranked struct {
	Time  model.Time
	Index int
}

// contender returns the first thing from an index on whose time is at least floor.
type contender func(from int, floor model.Time) (thing Ranked, found bool)

// Rank returns the index of the thing in each row: the greatest time first, and of equals the earlier.
func Rank(count int, next contender) func(row int) int {
	head := greatest(min(count, RankedAtOnce), count, next)
	all := sync.OnceValue(func() []Ranked { return greatest(count, count, next) })
	return func(row int) int {
		if row < len(head) {
			return head[row].Index
		}
		return all()[row].Index
	}
}

// RankBy is Rank for things that have no index to skip by. Their times are in nanoseconds, as a cell holds them.
func RankBy(count int, timeOf func(i int) float64) func(row int) int {
	return Rank(count, func(from int, floor model.Time) (Ranked, bool) {
		for i := from; i < count; i++ {
			if t := model.Time(min(timeOf(i), float64(model.Forever))); t >= floor {
				return Ranked{t, i}, true
			}
		}
		return Ranked{}, false
	})
}

// greatest raises the floor as it goes, so that most things are passed over when few are wanted.
func greatest(wanted, count int, next contender) []Ranked {
	kept := make([]Ranked, 0, min(2*wanted, count))
	floor := -model.Forever
	for thing, found := next(0, floor); found; thing, found = next(thing.Index+1, floor) {
		if len(kept) == cap(kept) {
			slices.SortFunc(kept, greaterFirst)
			kept = kept[:wanted]
			floor = kept[wanted-1].Time + 1
		}
		kept = append(kept, thing)
	}
	slices.SortFunc(kept, greaterFirst)
	return kept[:wanted]
}

func greaterFirst(a, b Ranked) int {
	if a.Time != b.Time {
		return cmp.Compare(b.Time, a.Time)
	}
	return a.Index - b.Index
}
