package ghc

import (
	"context"
	"iter"
	"sort"

	"fermata/loaders/eventlog/ordered"
	"fermata/model"
)

// event is an event as a replay hands it over. It lasts for the visit.
type event struct {
	*ordered.Item
	at     model.Time // on the axis
	stream *stream
}

// thread returns the ID of a thread of the event's run.
func (e event) thread(number uint32) model.ThreadID { return threadKey(e.stream.run, number) }

// reader reads the events of some streams again.
type reader struct {
	all    []*stream // by index
	chosen []*stream // run by run
}

func (rd reader) only(streams ...*stream) reader { return reader{rd.all, streams} }

// replay visits the events of some types that lie in r, in order of time.
func (rd reader) replay(ctx context.Context, r model.Range, types ordered.Types, visit func(event) error) error {
	return walk(ctx, rd, r, types, nil, func(batch *ordered.Batch, _ *struct{}) error {
		var block *ordered.Block
		var s *stream
		for i := range batch.Len() {
			item := batch.At(i)
			if item.Block != block {
				block, s = item.Block, rd.all[item.Block.Stream]
			}
			if err := visit(event{item, s.zero + model.Time(item.Time), s}); err != nil {
				return err
			}
		}
		return nil
	})
}

func (rd reader) event(item *ordered.Item) event {
	s := rd.all[item.Block.Stream]
	return event{item, s.zero + model.Time(item.Time), s}
}

// walk is [ordered.Walk] over one run after another.
func walk[Result any](ctx context.Context, rd reader, r model.Range, types ordered.Types,
	prepare func(*ordered.Batch, *Result), apply func(*ordered.Batch, *Result) error,
) (err error) {
	for rest := rd.chosen; len(rest) > 0 && err == nil; {
		count := sort.Search(len(rest), func(i int) bool { return rest[i].run > rest[0].run })
		if selection, found := ordered.Within(r, uint64(rest[0].zero), types); found {
			err = ordered.Walk(ctx, pagesIn(rest[:count], r), selection, prepare, apply)
		}
		rest = rest[count:]
	}
	return err
}

func pagesIn(streams []*stream, r model.Range) iter.Seq[*ordered.Page] {
	return func(yield func(*ordered.Page) bool) {
		for _, s := range streams {
			for page := range s.pages.Between(s.pagesIn(r)) {
				if !yield(page) {
					return
				}
			}
		}
	}
}

// page returns one of the stream's pages as the model knows it, with its position for a Context.
func (s *stream) page(at int) model.Page {
	page := s.pages.At(at)
	return model.Page{
		Offset: page.Offset, Size: page.Size, Count: page.Events, Checksum: page.Checksum, Context: int64(at),
		Earliest: s.zero + model.Time(page.Earliest), Last: s.zero + model.Time(page.Latest), Stream: s.index,
	}
}

// pagesIn returns the positions, from i up to j, of the stream's pages that touch r.
func (s *stream) pagesIn(r model.Range) (i, j int) {
	return s.pages.Search(uint64(max(r.From-s.zero, 0)), uint64(max(r.To-s.zero-1, 0)))
}

// Pages returns how many pages touch r.
func (rd reader) Pages(r model.Range) (count int) {
	for _, s := range rd.chosen {
		i, j := s.pagesIn(r)
		count += j - i
	}
	return count
}

// Widen stretches r over about so many more pages, before it and after it.
func (rd reader) Widen(r model.Range, before, after int) model.Range {
	wide := model.Everything()
	for _, s := range rd.chosen {
		i, j := s.pagesIn(r)
		i -= max(before/len(rd.chosen), 1)
		if i > 0 {
			wide.From = max(wide.From, s.zero+model.Time(s.pages.At(i).Earliest))
		}
		j += max(after/len(rd.chosen), 1)
		if j < s.pages.Len() {
			wide.To = min(wide.To, s.zero+model.Time(s.pages.At(j).Earliest))
		}
	}
	return model.Range{From: min(wide.From, r.From), To: max(wide.To, r.To)}
}
