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
	threads []*sliceThread
	byID    map[model.ThreadID]*sliceThread // the latest
	runs    []run                           // in the order of their ends
	starved []model.Range                   // when threads were ready, and none ran
}

// sliceThread is one life within a slice.
type sliceThread struct {
	*life
	number  int32        // of the life
	before  *crossing    // nil if the life begins in the slice
	earlier *sliceThread // of the same ID
	parent  model.ThreadID
	process int32
	periods []Period
	goesOn  bool // the last of them lasts past the slice
}

// run is a thread's time on a processor.
type run struct {
	model.Range
	thread    model.ThreadID
	processor int32
}

// slice replays a slice, unless it was asked for lately.
func (x *index) slice(ctx context.Context, number int) (*slice, error) {
	x.sliceMutex.Lock()
	defer x.sliceMutex.Unlock()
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

func (x *index) replaySlice(ctx context.Context, number int) (*slice, error) {
	start, end := &x.checkpoints[number], &x.checkpoints[number+1]
	s := &slice{Range: model.Range{From: start.at, To: end.at}, number: number, byID: map[model.ThreadID]*sliceThread{}}
	k := newTracker(x.Threads, s.From)
	program := newProgramWatch(k, start.activity)
	program.starved = &s.starved
	for _, c := range start.crossings {
		s.addThread(k.follow(c.threadState), x, c.life).before = c
	}
	// A thread that was first seen in a wake-up is in every checkpoint before that, so its life is passed over here.
	k.admits = func(first *model.Transition) bool { return first.Kind != model.Wake }
	born := start.born
	k.onAdd = func(t *thread, first *model.Transition) {
		for x.life(born).id != t.id || x.life(born).From != first.Time {
			born++
		}
		s.addThread(t, x, born)
		born++
	}
	k.onLeave = func(t *thread, left *Period, next model.ReasonID) {
		if left.Length() > 0 || left.Reason == model.ReasonRunning {
			s.addPeriod(t, left)
		}
		program.leave(t, left, next)
	}
	err := x.History.Replay(ctx, s.Range, func(change *model.Transition) error {
		if change.Time < s.From { // a log resumes at points of its own
			return nil
		}
		return k.apply(change)
	})
	if err != nil {
		return nil, err
	}
	program.noteStarved(min(s.To, x.End))
	for _, c := range end.crossings {
		if t := k.find(c.id); t != nil {
			s.addPeriod(t, c.whole)
			s.threads[t.life].goesOn = true
		}
	}
	return s, nil
}

// addThread makes the life of t its place in the slice.
func (s *slice) addThread(t *thread, x *index, life int32) *sliceThread {
	added := &sliceThread{life: x.life(life), number: life, earlier: s.byID[t.id], parent: t.parent, process: t.process}
	t.life = int32(len(s.threads))
	s.threads = append(s.threads, added)
	s.byID[t.id] = added
	return added
}

func (s *slice) addPeriod(t *thread, period *Period) {
	own := s.threads[t.life]
	own.periods = append(own.periods, *period)
	if period.Reason == model.ReasonRunning {
		s.runs = append(s.runs, run{period.Range, t.id, t.processor})
	}
}

// threadAt returns the life of a thread that is alive at an instant or has finished by then, or else nil.
func (s *slice) threadAt(id model.ThreadID, at model.Time) *sliceThread {
	found := s.byID[id]
	for found != nil && found.From > at {
		found = found.earlier
	}
	return found
}

// periodAt returns the period that holds an instant.
func (s *sliceThread) periodAt(at model.Time) (Period, bool) {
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
