package tuningfork

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/ordering"
)

// timerTotals pairs the events of timers, and sums up the spans that start in a range. It keeps none of them.
type timerTotals struct {
	within  model.Range
	pairs   pairers
	byTimer []model.SpanTotal
}

// pair returns the start that the event ends, if any.
func (t *timerTotals) pair(kind *eventType, e *cursor) *ordering.OpenStart {
	if kind.role == roleStart {
		t.pairs.of(kind.timer).Start(e.time, e.feedlet, nil)
		return nil
	}
	start := t.pairs.of(kind.timer).Stop(e.time, e.feedlet, kind.local)
	if start != nil && t.within.Contains(start.Time) {
		for int(kind.timer) >= len(t.byTimer) {
			t.byTimer = append(t.byTimer, model.SpanTotal{})
		}
		length := e.time - start.Time
		t.byTimer[kind.timer].Add(model.SpanTotal{Count: 1, Total: length, Max: length})
	}
	return start
}

// addUp merges each group of cursors that it can get from a queue.
func (f *feed) addUp(ctx context.Context, r model.Range, queue <-chan []*cursor, t *timerTotals) error {
	t.within = r
	for cursors := range queue {
		err := f.merge(ctx, cursors, timerEvents, func(kind *eventType, e *cursor) { t.pair(kind, e) })
		if err != nil {
			return err
		}
	}
	return nil
}

// sumInGroups takes so many feedlets together, on all cores.
func (f *feed) sumInGroups(ctx context.Context, r model.Range, groupSize int) ([]timerTotals, error) {
	queue := make(chan []*cursor, len(f.feedlets))
	for group := range slices.Chunk(f.cursors(0, timerEvents), groupSize) {
		queue <- group
	}
	close(queue)
	var workers errgroup.Group
	parts := make([]timerTotals, min(runtime.GOMAXPROCS(0), len(queue)))
	for i := range parts {
		workers.Go(func() error { return f.addUp(ctx, r, queue, &parts[i]) })
	}
	return parts, workers.Wait()
}

// sumTimers takes the feedlets one by one, which is right unless a timer is handed from one to another.
// If one may have been, it starts again and takes them together.
func (f *feed) sumTimers(ctx context.Context, r model.Range) ([]timerTotals, error) {
	parts, err := f.sumInGroups(ctx, r, 1)
	var seen []pairers
	for _, part := range parts {
		seen = append(seen, part.pairs)
	}
	if err != nil || !handedOver(seen...) {
		return parts, err
	}
	return f.sumInGroups(ctx, r, len(f.feedlets))
}

// Totals implements model.SpanReader.
func (f *feed) Totals(ctx context.Context, r model.Range) (map[string]model.SpanTotal, error) {
	switch {
	case r == model.Everything():
		return f.whole.Get(ctx)
	case f.spans.IsBuilt():
		spans, err := f.spans.Get(ctx)
		return analysis.TotalsByName(spans, r), err
	}
	return f.readTotals(ctx, r)
}

func (f *feed) readTotals(ctx context.Context, r model.Range) (map[string]model.SpanTotal, error) {
	parts, err := f.sumTimers(ctx, r)
	return f.totalsByName(parts...), err
}

// wholeTotals takes them from the lanes if those are in use, since they pair the same events.
func (f *feed) wholeTotals(ctx context.Context) (totals map[string]model.SpanTotal, err error) {
	if !f.lanes.bars.used.Load() {
		return f.readTotals(ctx, model.Everything())
	}
	err = f.lanes.bars.use(ctx, f, func(l *lanes) { totals = f.totalsByName(l.timerTotals) })
	return totals, err
}

func (f *feed) totalsByName(parts ...timerTotals) map[string]model.SpanTotal {
	totals := map[string]model.SpanTotal{}
	for _, part := range parts {
		for i, total := range part.byTimer {
			if name := f.types.timers[i].name; total.Count > 0 {
				total.Add(totals[name])
				totals[name] = total
			}
		}
	}
	return totals
}
