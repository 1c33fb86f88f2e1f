package analysis

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"fermata/model"
)

// Reasons why a trace has no utilisation.
var (
	ErrNoPauses = errors.New("this trace does not say what a pause is: name the spans that count as pauses (--pauses NAME)")
	ErrUntimed  = errors.New("this log has no time stamps, so the time between its pauses is unknown")
)

// Utilisation is the least share of any window of one length that was left to the program.
type Utilisation struct {
	Window      model.Time `json:"window_ns"`
	Utilisation float64    `json:"utilisation"`
	// UpperBound says that some window may have been worse: the program was paced at unknown moments, or events are missing.
	UpperBound bool        `json:"upper_bound,omitempty"`
	Worst      model.Range `json:"-"` // a window in which it was that low
}

// Value gives the share for people.
func (u Utilisation) Value() model.Value {
	share := model.UnitShare.Of(u.Utilisation)
	if u.UpperBound && u.Utilisation > 0 {
		return share.With(model.OrLess)
	}
	return share
}

// MMU returns the minimum mutator utilisation in r for each window length. A window longer than r is r itself.
func MMU(ctx context.Context, trace *model.Trace, r model.Range, windows []model.Time) ([]Utilisation, error) {
	r = r.Clip(trace.Extent())
	switch {
	case trace.Stops == nil:
		return nil, ErrNoPauses
	case trace.Untimed:
		return nil, ErrUntimed
	case r.Length() == 0:
		return nil, errors.New("the range holds no time of this trace")
	}
	searches := make([]windowSearch, len(windows))
	for i, window := range windows {
		if window <= 0 {
			return nil, fmt.Errorf("a window of %s has no utilisation: give a positive length", window)
		}
		last := model.Range{From: r.To - min(window, r.Length()), To: r.To}
		searches[i] = windowSearch{fullest: last, most: trace.Stops.List.Covered(last)}
	}
	if err := searchParts(ctx, &trace.Stops.List, r, searches); err != nil {
		return nil, err
	}
	results := make([]Utilisation, len(windows))
	onAllCores(len(windows), func(i int) {
		worst := worstWithPacing(trace.Stops, r, searches[i].fullest)
		results[i] = Utilisation{
			Window: windows[i], Utilisation: 1 - float64(trace.Stops.Lost(worst))/float64(worst.Length()), Worst: worst,
			UpperBound: HasHoles(trace) || (windows[i] < r.Length() && trace.Stops.Pacing(r) > 0),
		}
	})
	return results, nil
}

func onAllCores(jobs int, do func(job int)) {
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(jobs, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for job := int(taken.Add(1)); job <= jobs; job = int(taken.Add(1)) {
				do(job - 1)
			}
		})
	}
	workers.Wait()
}

// worstWithPacing looks for a window that is worse than the worst by stops alone, among those that start where a
// report of pacing does.
func worstWithPacing(stops *model.Stops, bounds, worst model.Range) model.Range {
	most, window := stops.Lost(worst), worst.Length()
	for _, report := range stops.PacingReports().In(bounds) {
		from := min(report.From, bounds.To-window)
		candidate := model.Range{From: from, To: from + window}
		if lost := stops.Lost(candidate); lost > most {
			worst, most = candidate, lost
		}
	}
	return worst
}

// windowSearch looks for the window of one length that holds the most stopped time.
//
// A window that starts in a gap loses nothing by sliding right, and one that starts in a stop loses nothing by
// sliding left. So the answer starts where a stop does, or is the last window of all, with which a search begins.
type windowSearch struct {
	fullest model.Range
	most    model.Time
	ends    model.Range // of the windows that are to be tried next
}

// searchParts tries the windows that start in one part of the stops and end in another, pair by pair, so that only two
// parts are ever unpacked. A pair that does not hold enough to beat a search's best is passed over.
func searchParts(ctx context.Context, stops *model.Intervals, bounds model.Range, searches []windowSearch) error {
	parts := equalParts(stops, bounds)
	var first, second cover
	for i, part := range parts {
		first.fill(stops, part)
		for _, later := range parts[i:] {
			if err := ctx.Err(); err != nil {
				return err
			}
			due, ends := dueSearches(stops, part, later, searches)
			last, between := &first, model.Time(0)
			if later != part && len(due) > 0 {
				second.fill(stops, ends)
				last, between = &second, stops.Covered(model.Range{From: part.From, To: ends.From})
			}
			onAllCores(len(due), func(k int) { due[k].slide(&first, last, between) })
		}
	}
	return nil
}

// equalParts cuts bounds into a few ranges with about as many stops each.
func equalParts(stops *model.Intervals, bounds model.Range) (parts []model.Range) {
	const count = 12
	i, j := stops.Starting(bounds)
	step := (j-i)/count + 1
	for i += step; i < j; i += step {
		parts = append(parts, model.Range{From: bounds.From, To: stops.StartAt(i)})
		bounds.From = stops.StartAt(i)
	}
	return append(parts, bounds)
}

// dueSearches returns the searches that may gain by a window from one part to a later, and where all those windows end.
func dueSearches(stops *model.Intervals, part, later model.Range, all []windowSearch) ([]*windowSearch, model.Range) {
	var due []*windowSearch
	ends := model.Range{From: later.To, To: later.From}
	for i := range all {
		s := &all[i]
		window := s.fullest.Length()
		s.ends = part.Shift(window).Clip(later)
		touched := model.Range{From: s.ends.From - window, To: s.ends.To}
		if s.ends.Length() > 0 && min(stops.Covered(touched), window) > s.most {
			due = append(due, s)
			ends = model.Range{From: min(ends.From, s.ends.From), To: max(ends.To, s.ends.To)}
		}
	}
	return due, ends
}

// slide tries the windows that start in one cover and end in another. Between the starts of the two lies so much
// stopped time. After a window that falls well short, it leaps to the first whose end has taken in enough to win.
func (s *windowSearch) slide(first, last *cover, between model.Time) {
	const worthALeap = 4 // stops
	window, most := s.fullest.Length(), s.most
	tried := first.starts[:model.GallopIn(first.starts, 0, s.ends.To-window)]
	starts, before := last.starts, last.before
	next := model.GallopIn(starts, 0, s.ends.From) // the first stop that starts after the window
	for i := model.GallopIn(tried, 0, s.ends.From-window); i < len(tried); i++ {
		end := tried[i] + window
		for next < len(starts) && starts[next] < end {
			next++
		}
		held := between - first.before[i]
		if next > 0 {
			held += min(before[next-1]+end-starts[next-1], before[next])
		}
		if held > most {
			most = held
			s.fullest, s.most = model.Range{From: tried[i], To: end}, held
		}
		needed := first.before[i+1] + most + 1 - between
		if before[min(next+worthALeap, len(starts))] >= needed {
			continue
		}
		enough := model.GallopIn(before, next, needed)
		if enough == len(before) {
			return
		}
		i = model.GallopIn(tried, i+1, starts[enough-1]+needed-before[enough-1]-window) - 1
		next = enough - 1
	}
}
