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
	within model.Range
	timers []timerTotal // up to the last that has had an event
}

type timerTotal struct {
	ordering.Pairer // its owners are feedlets
	total           model.SpanTotal
}

// pair returns the start that the event ends, if any.
func (t *timerTotals) pair(kind *eventType, e *cursor) *ordering.OpenStart {
	for int(kind.timer) >= len(t.timers) {
		t.timers = append(t.timers, timerTotal{})
	}
	timer := &t.timers[kind.timer]
	if kind.role == roleStart {
		timer.Start(e.time, e.feedlet, nil)
		return nil
	}
	start := timer.Stop(e.time, e.feedlet, kind.local)
	if start != nil && t.within.Contains(start.Time) {
		length := e.time - start.Time
		timer.total.Add(model.SpanTotal{Count: 1, Total: length, Max: length})
	}
	return start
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
		part := &parts[i]
		part.within = r
		workers.Go(func() error {
			for cursors := range queue {
				err := f.merge(ctx, cursors, timerEvents, func(kind *eventType, e *cursor) { part.pair(kind, e) })
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	return parts, workers.Wait()
}

// sumTimers takes the feedlets one by one, which is right unless a timer is handed from one to another.
// If one may have been, it starts again and takes them together.
func (f *feed) sumTimers(ctx context.Context, r model.Range) (timerSums, error) {
	parts, err := f.sumInGroups(ctx, r, 1)
	if err == nil && handedOver(parts...) {
		parts, err = f.sumInGroups(ctx, r, len(f.feedlets))
	}
	return f.sumsByName(parts...), err
}

// handedOver reports whether a stop may belong to a start in another feedlet, of all that the parts have seen.
func handedOver(parts ...timerTotals) bool {
	strayed, feedlets := map[int]bool{}, map[int]int{}
	for _, part := range parts {
		for timer := range part.timers {
			strayed[timer] = strayed[timer] || part.timers[timer].Strayed
			feedlets[timer] += part.timers[timer].Owners()
			if strayed[timer] && feedlets[timer] > 1 {
				return true
			}
		}
	}
	return false
}

// Totals implements model.SpanReader.
func (f *feed) Totals(ctx context.Context, r model.Range) (map[string]model.SpanTotal, error) {
	switch {
	case r == model.Everything():
		sums, err := f.whole.Get(ctx)
		return sums.spans, err
	case f.spans.IsBuilt():
		spans, err := f.spans.Get(ctx)
		return analysis.TotalsByName(spans, r), err
	}
	sums, err := f.sumTimers(ctx, r)
	return sums.spans, err
}

// sumWhole takes the sums from the lanes if those are in use, since they pair the same events.
func (f *feed) sumWhole(ctx context.Context) (sums timerSums, err error) {
	if !f.lanes.bars.used.Load() {
		return f.sumTimers(ctx, model.Everything())
	}
	err = f.lanes.bars.use(ctx, f, func(l *lanes) { sums = f.sumsByName(l.timerTotals) })
	return sums, err
}

// timerSums is by the names of timers, and leaves out those with nothing to count.
type timerSums struct {
	spans              map[string]model.SpanTotal
	unclosed, unopened map[string]int // the starts and the stops that have no partner
}

func (f *feed) sumsByName(parts ...timerTotals) timerSums {
	sums := timerSums{map[string]model.SpanTotal{}, map[string]int{}, map[string]int{}}
	for _, part := range parts {
		for i, timer := range part.timers {
			name := f.types.timers[i].name
			if timer.total.Count > 0 {
				timer.total.Add(sums.spans[name])
				sums.spans[name] = timer.total
			}
			if timer.Unclosed > 0 {
				sums.unclosed[name] += timer.Unclosed
			}
			if timer.Unopened > 0 {
				sums.unopened[name] += timer.Unopened
			}
		}
	}
	return sums
}
