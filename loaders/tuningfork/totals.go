package tuningfork

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"fermata/model"
)

// tally sums up the spans that start in a range, and keeps none of them.
type tally struct {
	pairer
	within model.Range
	totals []model.SpanTotal // by timer
}

func (f *feed) addUp(ctx context.Context, t *tally, cursors []*cursor) error {
	return f.merge(ctx, cursors, timerEvents, func(kind *eventType, e *cursor) {
		if kind.role == roleStart {
			t.start(kind, e, 0)
		} else if start := t.stop(kind, e, f.types); start != nil && t.within.Contains(start.time) {
			t.totals[kind.timer].Add(model.SpanTotal{Count: 1, Total: e.time - start.time, Max: e.time - start.time})
		}
	})
}

// tallies takes the feedlets one by one, on all cores, which is right unless a timer is handed from one to another.
// If one may have been, it starts again and takes them together.
func (f *feed) tallies(ctx context.Context, r model.Range) ([]*tally, error) {
	newTally := func() *tally { return &tally{within: r, totals: make([]model.SpanTotal, len(f.types.timers))} }
	cursors := f.cursors(0, timerEvents)
	queue := make(chan []*cursor, len(cursors))
	for alone := range slices.Chunk(cursors, 1) {
		queue <- alone
	}
	close(queue)
	var workers errgroup.Group
	parts := make([]*tally, min(runtime.GOMAXPROCS(0), len(cursors)))
	var pairers []*pairer
	for i := range parts {
		parts[i] = newTally()
		pairers = append(pairers, &parts[i].pairer)
		workers.Go(func() error {
			for alone := range queue {
				if err := f.addUp(ctx, parts[i], alone); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := workers.Wait(); err != nil || !handedOver(pairers...) {
		return parts, err
	}
	whole := newTally()
	return []*tally{whole}, f.addUp(ctx, whole, f.cursors(0, timerEvents))
}

// Totals implements model.SpanReader.
func (f *feed) Totals(ctx context.Context, r model.Range) (map[string]model.SpanTotal, error) {
	count := f.whole.Get
	if r != model.Everything() {
		count = func(ctx context.Context) ([]*tally, error) { return f.tallies(ctx, r) }
	}
	parts, err := count(ctx)
	totals := map[string]model.SpanTotal{}
	for _, part := range parts {
		for i, total := range part.totals {
			if name := f.types.timers[i].name; total.Count > 0 {
				total.Add(totals[name])
				totals[name] = total
			}
		}
	}
	return totals, err
}
