package analysis

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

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
	// UpperBound says that the program was also paced at unknown moments, so that some window may have been worse.
	UpperBound bool        `json:"upper_bound,omitempty"`
	Worst      model.Range `json:"-"` // a window in which it was that low
}

// Value gives the share for people.
func (u Utilisation) Value() model.Value {
	share := model.UnitShare.Of(u.Utilisation)
	if u.UpperBound && u.Utilisation > 0 {
		return share.With("or less")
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
	stopped := newCover(&trace.Stops.List, r)
	results := make([]Utilisation, len(windows))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, window := range windows {
		workers.Go(func() error {
			if window <= 0 {
				return fmt.Errorf("a window of %s has no utilisation: give a positive length", window)
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			worst := stopped.fullest(r, min(window, r.Length()))
			worst = worstWithPacing(trace.Stops, r, worst)
			results[i] = Utilisation{
				Window: window, Utilisation: 1 - float64(trace.Stops.Lost(worst))/float64(worst.Length()), Worst: worst,
				UpperBound: window < r.Length() && trace.Stops.Pacing(r) > 0,
			}
			return nil
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	return results, nil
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

// fullest finds the window of a given length within bounds that holds the most covered time.
//
// A window that starts in a gap loses nothing by sliding right, and one that starts in a stretch loses nothing by
// sliding left. So the answer starts where a stretch does, or is the last window of all. After a candidate that falls
// well short, the search leaps to the first window whose end has taken in enough to beat the best so far.
func (c *cover) fullest(bounds model.Range, window model.Time) model.Range {
	const worthALeap = 4 // stretches
	starts, before := c.starts, c.before
	last := bounds.To - window
	start, most := last, c.within(model.Range{From: last, To: bounds.To})
	next := 0 // the first stretch that starts after the window
	for i := 0; i < len(starts) && starts[i] <= last && most < window; i++ {
		end := starts[i] + window
		for next < len(starts) && starts[next] < end {
			next++
		}
		held := min(before[next-1]+end-starts[next-1], before[next]) - before[i]
		if held > most {
			start, most = starts[i], held
		}
		needed := before[i+1] + most + 1
		if before[min(next+worthALeap, len(starts))] >= needed {
			continue
		}
		enough := model.GallopIn(before, next, needed)
		if enough == len(before) {
			break
		}
		i = model.GallopIn(starts, i+1, starts[enough-1]+needed-before[enough-1]-window) - 1
		next = enough - 1
	}
	return model.Range{From: start, To: start + window}
}
