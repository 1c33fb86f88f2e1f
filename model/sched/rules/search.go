package rules

import (
	"context"
	"slices"

	"fermata/model"
	"fermata/model/ordering"
)

// What may be replayed, in pages of about a thousand events.
const (
	wholePages  = 200 // a range up to this size is read whole
	calmPages   = 800 // and up to this size if it has few waits, which are what takes the time
	calmWaits   = 20_000
	signPages   = 64 // for the stretches that one kind of sign points to
	marginPages = 4  // on each side of a stretch
	samples     = 4  // stretches that no sign points to
	samplePages = 12 // in each of them
)

// search replays the parts of a scope that its rules ask for.
type search struct {
	scope
	excerpts []*excerpt
	read     bool
}

func waitsOf(s *model.Signs) *model.Tally { return &s.Waits }

func (r *search) isSmall() bool {
	known := r.Known()
	pages := r.Process.History.Pages(known)
	waits := r.counted(waitsOf, known.To) - r.counted(waitsOf, known.From)
	return pages <= wholePages || pages <= calmPages && waits <= calmWaits
}

// likelyExcerpts returns all of a small range. Of a large one it returns the longest idle times, the longest runs and
// some samples.
func (r *search) likelyExcerpts(ctx context.Context) (_ []*excerpt, err error) {
	if !r.read {
		r.read = true
		r.excerpts, err = r.readExcerpts(ctx, r.likelyWindows())
	}
	return r.excerpts, err
}

func (r *search) likelyWindows() []model.Range {
	known := r.Known()
	history := r.Process.History
	if known.Length() == 0 {
		return nil
	}
	if r.isSmall() {
		return []model.Range{history.Widen(known, 4*marginPages, 2*marginPages)}
	}
	windows := slices.Concat(r.around(r.idle(known, r.Limits.Time(stallLength))), r.around(r.longRuns()))
	for i := range model.Time(samples) {
		sample := r.sampleAt(known.From + known.Length()/(2*samples)*(2*i+1))
		if sample.Length() >= 2*r.Limits.Time(stallLength) { // or it could not hold a long wait
			windows = append(windows, sample)
		}
	}
	return windows
}

func (r *search) sampleAt(at model.Time) model.Range {
	window := r.Process.History.Widen(model.Range{From: at, To: at}, 0, samplePages)
	return window.Clip(model.Range{From: at, To: r.Range.To})
}

func (r *search) longRuns() (runs []model.Range) {
	for _, signs := range r.Process.Signs {
		for _, run := range signs.LongRuns.Between(0, signs.LongRuns.Len()) {
			if r.unstopped(run.Clip(r.Range)) >= r.Limits.Time(hogLength) {
				runs = append(runs, run)
			}
		}
	}
	return runs
}

// around returns windows about the longest of some stretches, as far as the budget goes.
func (r *search) around(stretches []model.Range) (windows []model.Range) {
	const mostTries = 32
	history := r.Process.History
	budget := max(signPages, history.Pages(r.Range)/100) + 2*r.Process.Processors
	slices.SortStableFunc(stretches, longestFirst)
	for _, stretch := range stretches[:min(len(stretches), mostTries)] {
		window := history.Widen(stretch, marginPages, marginPages)
		pages := history.Pages(window)
		if pages <= budget {
			windows = append(windows, window)
			budget -= pages
		}
	}
	return windows
}

func (r *search) readExcerpts(ctx context.Context, windows []model.Range) (excerpts []*excerpt, _ error) {
	for _, window := range ordering.Union(windows) {
		part, err := readExcerpt(ctx, r.scope, window.Clip(model.Range{To: r.Process.CompleteUntil + 1}))
		if err != nil {
			return nil, err
		}
		excerpts = append(excerpts, part)
	}
	return excerpts, nil
}
