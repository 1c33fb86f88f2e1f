package ghc

import (
	"iter"

	"fermata/model"
)

// head is the next item of one of several sorted lists.
type head struct {
	time     model.Time
	list, at int
}

func (h head) before(other head) bool {
	return h.time < other.time || h.time == other.time && h.list < other.list
}

// inOrder merges sorted lists of the given lengths, yielding each item's list and index. Ties go to the earlier list.
// It asks for the time of each item once, and only after yielding the one before it in its list.
func inOrder(lengths []int, timeOf func(list, at int) model.Time) iter.Seq2[int, int] {
	return func(yield func(list, at int) bool) {
		var heads []head
		for list, length := range lengths {
			if length > 0 {
				heads = append(heads, head{timeOf(list, 0), list, 0})
			}
		}
		for i := len(heads)/2 - 1; i >= 0; i-- {
			sink(heads, i)
		}
		var rival model.Time // no other list has anything earlier
		for len(heads) > 0 {
			top := &heads[0]
			if !yield(top.list, top.at) {
				return
			}
			if top.at++; top.at < lengths[top.list] {
				top.time = timeOf(top.list, top.at)
				if top.time < rival { // items come in bursts from one list
					continue
				}
			} else {
				*top, heads = heads[len(heads)-1], heads[:len(heads)-1]
			}
			sink(heads, 0)
			rival = model.Forever
			for i := 1; i < min(len(heads), 3); i++ {
				rival = min(rival, heads[i].time)
			}
		}
	}
}

// sink restores a binary heap. It stands in for container/heap, whose calls through an interface cost more than all
// the rest of a replay.
func sink(heads []head, i int) {
	for child := 2*i + 1; child < len(heads); i, child = child, 2*child+1 {
		if child+1 < len(heads) && heads[child+1].before(heads[child]) {
			child++
		}
		if !heads[child].before(heads[i]) {
			return
		}
		heads[i], heads[child] = heads[child], heads[i]
	}
}

// merged yields the items of one column of each stream in order of time, with the stream and the item's index in it.
func merged[T any](streams []*stream, column func(*stream) *model.Column[T], timeOf func(T) model.Time) iter.Seq2[*stream, int] {
	return func(yield func(*stream, int) bool) {
		columns, lengths := make([]*model.Column[T], len(streams)), make([]int, len(streams))
		for i, s := range streams {
			columns[i] = column(s)
			lengths[i] = columns[i].Len()
		}
		for list, at := range inOrder(lengths, func(list, at int) model.Time { return timeOf(columns[list].At(at)) }) {
			if !yield(streams[list], at) {
				return
			}
		}
	}
}
