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
	Window      model.Time  `json:"window_ns"`
	Utilisation float64     `json:"utilisation"`
	Worst       model.Range `json:"-"` // a window in which it was that low
}

// MMU returns the exact minimum mutator utilisation in r for each window length. A window longer than r is r itself.
func MMU(ctx context.Context, trace *model.Trace, r model.Range, windows []model.Time) ([]Utilisation, error) {
	r = r.Clip(trace.Extent())
	switch {
	case trace.Pauses == nil:
		return nil, ErrNoPauses
	case trace.Untimed:
		return nil, ErrUntimed
	case r.Length() == 0:
		return nil, errors.New("the range holds no time of this trace")
	}
	paused := newCover(trace.Pauses, r)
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
			worst, lost := paused.fullest(r, min(window, r.Length()))
			results[i] = Utilisation{window, 1 - float64(lost)/float64(worst.Length()), worst}
			return nil
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	return results, nil
}

// fullest finds the window of a given length within bounds that holds the most covered time.
//
// A window that starts in a gap loses nothing by sliding right, and one that starts in a stretch loses nothing by
// sliding left. So the answer starts where a stretch does, or is the last window of all. After each candidate the
// search leaps to the first window whose end has taken in enough to beat the best so far.
func (c *cover) fullest(bounds model.Range, window model.Time) (model.Range, model.Time) {
	last := bounds.To - window
	start, most := last, c.within(model.Range{From: last, To: bounds.To})
	next, enough := 0, 0
	for i := 0; i < len(c.starts) && c.starts[i] <= last && most < window; {
		if held := c.upTo(c.starts[i]+window, &next) - c.before[i]; held > most {
			start, most = c.starts[i], held
		}
		needed := c.before[i+1] + most + 1
		if enough = model.GallopIn(c.before, enough, needed); enough == len(c.before) {
			break
		}
		i = model.GallopIn(c.starts, i+1, c.starts[enough-1]+needed-c.before[enough-1]-window)
	}
	return model.Range{From: start, To: start + window}, most
}
