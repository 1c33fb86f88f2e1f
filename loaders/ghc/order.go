package ghc

import (
	"iter"

	"fermata/model"
	"fermata/model/ordering"
)

// merged yields the items of one column of each stream in order of time, with the stream and the item's index in it.
func merged[T any](streams []*stream, column func(*stream) *model.Column[T], timeOf func(T) model.Time) iter.Seq2[*stream, int] {
	return func(yield func(*stream, int) bool) {
		columns, lengths := make([]*model.Column[T], len(streams)), make([]int, len(streams))
		for i, s := range streams {
			columns[i] = column(s)
			lengths[i] = columns[i].Len()
		}
		for list, at := range ordering.InOrder(lengths, func(list, at int) model.Time { return timeOf(columns[list].At(at)) }) {
			if !yield(streams[list], at) {
				return
			}
		}
	}
}
