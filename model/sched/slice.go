package sched

import (
	"context"
	"slices"
	"sort"

	"fermata/model"
)

// keptSlices covers both ends of a selection, and a span or two.
const keptSlices = 4

// slice is all that happened between two checkpoints. Its periods are whole, so they may reach outside it.
type slice struct {
	model.Range
	number  int
	stints  []*stint
	byID    map[model.ThreadID]*stint // the latest
	runs    []run                     // in the order of their ends
	starved []model.Range             // when threads were ready, and none ran
}

// stint is one life within a slice.
type stint struct {
	life    *life
	before  *crossing // nil if the life begins in the slice
	earlier *stint    // of the same ID
	parent  model.ThreadID
	process int32
	periods []Period
}

// run is a thread's time on a processor.
type run struct {
	model.Range
	thread    model.ThreadID
	processor int32
}

// slice replays a slice, unless it was asked for lately.
func (x *index) slice(ctx context.Context, number int) (*slice, error) {
	x.recentMutex.Lock()
	defer x.recentMutex.Unlock()
	at := slices.IndexFunc(x.recent, func(s *slice) bool { return s.number == number })
	if at >= 0 {
		s := x.recent[at]
		x.recent = append(slices.Delete(x.recent, at, at+1), s)
		return s, ctx.Err()
	}
	s, err := x.replaySlice(ctx, number)
	if err != nil {
		return nil, err
	}
	if len(x.recent) == keptSlices {
		x.recent = slices.Delete(x.recent, 0, 1)
	}
	x.recent = append(x.recent, s)
	return s, nil
}

// slicer replays a slice. It is the keeper of its tracker, in which a thread's life is its place among the stints.
type slicer struct {
	tracker
	x       *index
	s       *slice
	born    int32
	program programWatch
}

func (x *index) replaySlice(ctx context.Context, number int) (*slice, error) {
	start, end := &x.checkpoints[number], &x.checkpoints[number+1]
	s := &slice{Range: model.Range{From: start.at, To: end.at}, number: number, byID: map[model.ThreadID]*stint{}}
	k := &slicer{tracker: tracker{Threads: x.Threads}, x: x, s: s, born: start.born}
	k.keeper = k
	k.program = newProgramWatch(&k.tracker, start.activity)
	k.program.starved = &s.starved
	k.begin(s.From)
	for _, c := range start.crossings {
		t := k.allocate()
		times := t.times
		*t = c.thread
		t.times = times
		k.follow(t)
		k.addStint(t, x.life(c.life)).before = c
	}
	err := x.History.Replay(ctx, s.Range, func(change *model.Transition) error {
		if change.Time < s.From { // the history has checkpoints of its own
			return nil
		}
		return k.apply(change)
	})
	if err != nil {
		return nil, err
	}
	k.program.noteStarved(min(s.To, x.End))
	for _, c := range end.crossings {
		if t := k.find(c.id); t != nil {
			k.addPeriod(t, *c.whole)
		}
	}
	return s, nil
}

// admits passes over wake-ups: a thread that was first seen in one is in every checkpoint before it.
func (k *slicer) admits(first *model.Transition) bool { return first.Kind != model.Wake }

func (k *slicer) added(t *thread, first *model.Transition) {
	for l := k.x.life(k.born); l.id != t.id || l.From != first.Time; l = k.x.life(k.born) {
		k.born++ // past such a thread
	}
	k.addStint(t, k.x.life(k.born))
	k.born++
}

func (k *slicer) addStint(t *thread, l *life) *stint {
	added := &stint{life: l, earlier: k.s.byID[t.id], parent: t.parent, process: t.process}
	t.life = int32(len(k.s.stints))
	k.s.stints = append(k.s.stints, added)
	k.s.byID[t.id] = added
	return added
}

func (k *slicer) moved(t *thread, until model.Time, next model.ReasonID, waker model.ThreadID) {
	if until > t.since || t.reason == model.ReasonRunning {
		k.addPeriod(t, t.period(until, waker))
	}
	k.program.moved(t, until, next, waker)
}

func (k *slicer) addPeriod(t *thread, period Period) {
	own := k.s.stints[t.life]
	own.periods = append(own.periods, period)
	if period.Reason == model.ReasonRunning {
		k.s.runs = append(k.s.runs, run{period.Range, t.id, t.processor})
	}
}

func (k *slicer) finished(*thread) {}

// stintAt returns the stint of a thread that is alive at an instant or has finished by then, or else nil.
func (s *slice) stintAt(id model.ThreadID, at model.Time) *stint {
	found := s.byID[id]
	for found != nil && found.life.From > at {
		found = found.earlier
	}
	return found
}

// periodAt returns the period that holds an instant.
func (s *stint) periodAt(at model.Time) (Period, bool) {
	i := sort.Search(len(s.periods), func(i int) bool { return s.periods[i].To > at })
	if i == len(s.periods) || s.periods[i].From > at {
		return Period{}, false
	}
	return s.periods[i], true
}

// hog returns the thread that ran for most of another's wait for a processor, on the one that it then got, or zero.
func (s *slice) hog(wait Period) model.ThreadID {
	first := sort.Search(len(s.runs), func(i int) bool { return s.runs[i].To > wait.From })
	next := slices.IndexFunc(s.runs[first:], func(r run) bool { return r.thread == wait.Thread && r.From >= wait.To })
	if next < 0 {
		return 0
	}
	processor := s.runs[first+next].processor
	for _, r := range s.runs[first : first+next] {
		if r.processor == processor && r.To <= wait.To && r.Clip(wait.Range).Length() > wait.Length()/2 {
			return r.thread
		}
	}
	return 0
}
