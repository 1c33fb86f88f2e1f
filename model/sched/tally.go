package sched

import (
	"context"
	"slices"

	"fermata/model"
)

// tally is the threads that are alive in a range, with their totals in it. Those that lie wholly inside have theirs in
// the index. For the rest it is the difference between their running totals at the two ends.
type tally struct {
	*index
	within model.Range
	lives  []*life
	cut    map[*life]totals

	// These are filled by rank.
	weights []model.Time // of each of the lives
	spent   []bool       // which of the totals any of them has
}

func (x *index) tally(ctx context.Context, r model.Range) (*tally, error) {
	atStart, err := x.totalsAt(ctx, r.From)
	if err != nil {
		return nil, err
	}
	t := &tally{index: x, within: r}
	t.cut, err = x.totalsAt(ctx, r.To)
	if err != nil {
		return nil, err
	}
	for l, before := range atStart {
		own := t.totalsOf(l, x.newTotals())
		*before.process() = 0
		for i := range own {
			own[i] -= before[i]
		}
		t.cut[l] = own
	}
	touches := func(l *life) bool { return r.Contains(l.From) || l.From < r.From && l.To > r.From }
	count := 0
	for l := range x.eachLife {
		if touches(l) {
			count++
		}
	}
	t.lives = make([]*life, 0, count)
	for l := range x.eachLife {
		if touches(l) {
			t.lives = append(t.lives, l)
		}
	}
	return t, nil
}

// totalsAt returns the running totals of the lives that an instant cuts in two.
func (x *index) totalsAt(ctx context.Context, at model.Time) (map[*life]totals, error) {
	cut := map[*life]totals{}
	if at <= 0 || at > x.End {
		return cut, ctx.Err()
	}
	s, err := x.slice(ctx, x.sliceAt(at-1))
	if err != nil {
		return nil, err
	}
	k := tracker{Threads: x.Threads, unstoppedIn: -1}
	for _, stint := range s.stints {
		if stint.life.From >= at || stint.life.To < at {
			continue
		}
		own := x.newTotals()
		if stint.before != nil {
			x.totals.read(stint.before.totals, own)
		}
		*own.process() = model.Time(stint.process)
		for _, period := range stint.periods {
			if period.From >= at {
				break
			}
			if period.Reason == model.ReasonRunning && period.From >= s.From {
				*own.runs()++
			}
			if period.Reason >= model.ReasonRunning {
				k.spend(own, period.Reason, stint.process, model.Range{From: period.From, To: min(period.To, at)})
			}
		}
		cut[stint.life] = own
	}
	return cut, nil
}

// totalsOf returns a life's totals in the range. It may fill scratch to do so.
func (t *tally) totalsOf(l *life, scratch totals) totals {
	if !t.holds(l) && t.cut[l] != nil {
		return t.cut[l]
	}
	t.totals.read(l.totals, scratch)
	return scratch
}

func (t *tally) holds(l *life) bool { return l.From >= t.within.From && l.To < t.within.To }

func (t *tally) mainReason(l *life) model.ReasonID {
	if t.holds(l) {
		return l.reason
	}
	return mainReason(t.totalsOf(l, t.newTotals()).times())
}

// rank puts first the threads that ran longest or, in a trace that has only waits, were held up longest.
func (t *tally) rank() {
	t.weights = make([]model.Time, len(t.lives))
	scratch := t.newTotals()
	t.spent = make([]bool, len(scratch))
	for i, l := range t.lives {
		own := t.totalsOf(l, scratch)
		t.weights[i] = t.weight(l, own)
		for place, total := range own {
			t.spent[place] = t.spent[place] || total != 0
		}
	}
	sortByWeight(t.lives, t.weights)
}

// sortByWeight puts the heaviest first, and leaves equals in their order. It is a radix sort, since comparing would
// take most of the time of a selection that has many threads.
func sortByWeight(lives []*life, weights []model.Time) {
	const digitBits = 11
	const digits = 1 << digitBits
	if len(lives) == 0 {
		return
	}
	most := slices.Max(weights)
	otherLives, otherWeights := make([]*life, len(lives)), make([]model.Time, len(lives))
	for shift := 0; most>>shift > 0; shift += digitBits {
		var next [digits]int
		digit := func(weight model.Time) int { return int((most-weight)>>shift) & (digits - 1) }
		for _, weight := range weights {
			next[digit(weight)]++
		}
		before := 0
		for i, count := range next {
			next[i] = before
			before += count
		}
		for i, weight := range weights {
			to := &next[digit(weight)]
			otherLives[*to], otherWeights[*to] = lives[i], weight
			*to++
		}
		copy(lives, otherLives)
		copy(weights, otherWeights)
	}
}

func (t *tally) weight(l *life, own totals) (total model.Time) {
	if !t.WaitsOnly || l.internal {
		return own[model.ReasonRunning]
	}
	for reason, time := range own.times() {
		if t.Reasons[reason].Contends() || t.Reasons[reason].State == model.ThreadIO {
			total += time
		}
	}
	return total
}

// census counts some lives by how they stand to the range.
type census struct{ created, finished, alive int }

func (t *tally) census(lives []*life) (c census) {
	for _, l := range lives {
		if l.created && t.within.Contains(l.From) {
			c.created++
		}
		if l.finished && l.To < t.within.To {
			c.finished++
		} else {
			c.alive++
		}
	}
	return c
}
