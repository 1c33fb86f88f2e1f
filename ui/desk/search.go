package desk

import (
	"context"

	"fermata/internal/events"
	"fermata/model"
	"fermata/timeline"
	"fermata/ui/task"
)

// Search is the query over the active trace's events, and what it has found.
type Search struct {
	Query   events.Query
	Hits    *events.List // nil with no query, or before the first results
	Done    float64      // from 0 to 1
	Current *events.Key  // the event that the cursor was put on
	Rank    int64        // of Current among the hits, from 1; 0 if it was not stepped to
	Failure error        // why the search ended early

	searched       *model.Events
	work, stepping task.Latest
	pendingStep    int // a step that waits for the first hits
}

func (s *Search) clear() {
	s.work.Cancel()
	s.stepping.Cancel()
	*s = Search{work: s.work, stepping: s.stepping}
}

// Find starts a search, or with an empty query ends it.
func (d *Desk) Find(query events.Query) {
	if query == d.Search.Query {
		return
	}
	d.Search.clear()
	d.Search.Query, d.View.Hits = query, nil
	d.searchAgain()
	d.host.OnChange(Hits | Viewport)
}

// searchAgain brings the hits up to date with the active trace.
func (d *Desk) searchAgain() {
	s := &d.Search
	if s.Query == (events.Query{}) {
		return
	}
	s.work.Run(func() task.Job {
		if d.Scene == nil || d.Subject().Trace.Events == nil || d.Subject().Trace.Events == s.searched {
			return nil
		}
		subject := d.Subject()
		query := s.Query
		first := s.Hits == nil
		s.searched = subject.Trace.Events
		return func(ctx context.Context) func() {
			hits, err := events.Search(ctx, subject.Trace, query, func(hits *events.List, done float64) {
				d.host.Loop.Post(func() {
					if first && ctx.Err() == nil {
						d.found(subject, hits, done)
					}
				})
			})
			if err != nil {
				return func() { d.searchFailed(err) }
			}
			return func() { d.found(subject, hits, 1) }
		}
	})
}

func (d *Desk) searchFailed(err error) {
	d.Search.Failure, d.Search.pendingStep = err, 0
	d.host.Tell(err.Error())
	d.host.OnChange(Hits)
}

func (d *Desk) found(subject Subject, hits *events.List, done float64) {
	s := &d.Search
	s.Failure = nil
	s.Hits = hits
	s.Done = done
	d.View.Hits = make([]model.Time, len(hits.Places))
	for i, t := range hits.Places {
		d.View.Hits[i] = t + subject.Part.Offset
	}
	d.host.OnChange(Hits | Viewport)
	if pendingStep := s.pendingStep; pendingStep != 0 {
		s.pendingStep = 0
		d.StepHit(pendingStep)
	}
}

// StepHit puts the cursor on the next hit, or with -1 the one before. It wraps round at the ends.
func (d *Desk) StepHit(direction int) {
	s := &d.Search
	if s.Hits == nil {
		s.pendingStep = direction
		return
	}
	s.stepping.Run(func() task.Job {
		if s.Hits == nil {
			return nil
		}
		hits := s.Hits
		from := events.At(-model.Forever)
		whole := s.Done == 1
		switch {
		case s.Current != nil && direction > 0:
			from = s.Current.Next()
		case s.Current != nil:
			from = *s.Current
		case d.Overlay.Cursor != nil:
			from = events.At(d.Moment())
		}
		return func(context.Context) func() {
			key, rank, err := hits.Neighbour(from, direction, whole)
			return func() {
				switch {
				case err != nil:
					d.host.Tell(err.Error())
				case rank > 0:
					d.PointAtEvent(key, rank, timeline.Hit{})
				case !whole:
					s.pendingStep = direction
				}
			}
		}
	})
}

// PointAtEvent puts the cursor on one event of the active trace.
func (d *Desk) PointAtEvent(key events.Key, rank int64, hit timeline.Hit) {
	t := key.Time + d.Subject().Part.Offset
	d.point(&t, hit)
	d.Search.Current, d.Search.Rank = &key, rank
	d.host.OnChange(Cursor)
	d.Reveal(t)
}
