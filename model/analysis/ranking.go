package analysis

import (
	"cmp"
	"slices"
	"sync"

	"fermata/model"
)

// rankedAtOnce is how many rows are put in order before any is asked for. Few readers go further.
const rankedAtOnce = 4096

// ranked is a thing's index, and the time by which it is ranked.
type ranked struct {
	time  model.Time
	index int
}

// contender returns the first thing from an index on whose time is at least floor.
type contender func(from int, floor model.Time) (thing ranked, found bool)

// rank returns the index of the thing in each row: the greatest time first, and of equals the earlier.
func rank(count int, next contender) func(row int) int {
	head := greatest(min(count, rankedAtOnce), count, next)
	all := sync.OnceValue(func() []ranked { return greatest(count, count, next) })
	return func(row int) int {
		if row < len(head) {
			return head[row].index
		}
		return all()[row].index
	}
}

// greatest raises the floor as it goes, so that most things are passed over when few are wanted.
func greatest(wanted, count int, next contender) []ranked {
	kept := make([]ranked, 0, min(2*wanted, count))
	floor := -model.Forever
	for thing, found := next(0, floor); found; thing, found = next(thing.index+1, floor) {
		if len(kept) == cap(kept) {
			slices.SortFunc(kept, greaterFirst)
			kept = kept[:wanted]
			floor = kept[wanted-1].time + 1
		}
		kept = append(kept, thing)
	}
	slices.SortFunc(kept, greaterFirst)
	return kept[:wanted]
}

func greaterFirst(a, b ranked) int {
	if a.time != b.time {
		return cmp.Compare(b.time, a.time)
	}
	return a.index - b.index
}
