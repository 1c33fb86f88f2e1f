package sched

import (
	"sort"

	"fermata/model"
)

// gap is a time in which none of the program's threads could run. In a trace that has only waits, it is one in which
// some thread was held up by a lock or by I/O.
type gap struct {
	model.Range
	culprit  model.ThreadID // the thread with which the program went on
	waiter   model.ThreadID // one that was blocked throughout, until the culprit released it; or zero
	released model.Time
	stack    model.StackID // of the wait that ended it
	reason   model.ReasonID
}

// programActivity counts the program's threads by what they are doing.
type programActivity struct {
	counts  threadActivity // the sum of theirs
	since   model.Time     // when the program as a whole began to do what it does now
	starved model.Time     // so far: the time outside stops in which threads were ready, and none ran
}

// threadActivity is what a thread does for the program. The values are so far apart that a sum holds both counts.
type threadActivity int64

const (
	resting threadActivity = 0
	ready   threadActivity = 1
	working threadActivity = 1 << 32

	// Where nothing is known to run, these two take their place.
	transferring = ready
	contending   = working
)

// doing returns the greatest activity that any thread has.
func (a *programActivity) doing() threadActivity {
	doing := min(a.counts, ready)
	if a.counts >= working {
		doing = working
	}
	return doing
}

// role is what a reason means for the program as a whole.
type role struct {
	activity        threadActivity
	waits, contends bool
}

// programWatch follows what the program as a whole is doing.
type programWatch struct {
	programActivity
	k     *tracker
	stops stopFinder
	roles [model.MaxReason + 1]role
	last  gap // whose culprit may yet release a waiter

	gaps    *model.Column[gap] // these two are filled if they are set
	starved *[]model.Range
}

func newProgramWatch(k *tracker, from programActivity) programWatch {
	w := programWatch{programActivity: from, k: k, stops: stopFinder{threads: k.Threads}}
	for id, reason := range k.Reasons {
		own := role{waits: reason.Waits(), contends: reason.Contends()}
		switch {
		case k.WaitsOnly && own.contends:
			own.activity = contending
		case k.WaitsOnly && reason.State == model.ThreadIO:
			own.activity = transferring
		case k.WaitsOnly || own.waits || model.ReasonID(id) == model.ReasonFinished:
		case reason.State == model.ThreadRunnable:
			own.activity = ready
		default:
			own.activity = working
		}
		w.roles[id] = own
	}
	return w
}

func (w *programWatch) leave(t *thread, period *Period, next model.ReasonID) {
	if t.internal {
		return
	}
	at, waker := period.To, period.Waker
	left := w.roles[t.reason]
	before := w.doing()
	if before == ready {
		w.noteStarved(at)
	}
	w.counts += w.roles[next].activity - left.activity
	after := w.doing()
	switch {
	case w.k.WaitsOnly && before != resting && left.activity == before:
		w.endGap(t, at, waker)
	case !w.k.WaitsOnly && before == resting && after != resting:
		w.endGap(t, at, waker)
	case before != after:
		w.since = at
	}
	if waker == w.last.culprit && waker != 0 && w.last.waiter == 0 && left.contends && t.since <= w.last.From {
		w.last.waiter = t.id
		w.last.released = at
	}
	if t.id == w.last.culprit && w.roles[next].waits && !w.roles[next].contends {
		w.flush() // whatever it does after this wait is another matter
	}
}

// noteStarved brings the count up to an instant.
func (w *programWatch) noteStarved(at model.Time) {
	if w.doing() != ready || w.k.WaitsOnly {
		return
	}
	r := model.Range{From: w.since, To: at}
	w.programActivity.starved += r.Length() - w.stops.held(0, model.ReasonRunnable, r)
	w.since = at
	if w.starved != nil {
		*w.starved = append(*w.starved, r)
	}
}

// endGap takes the thread whose wait is over.
func (w *programWatch) endGap(t *thread, at model.Time, waker model.ThreadID) {
	whole := model.Range{From: w.since, To: at}
	w.since = at
	if whole.Length() == 0 {
		return
	}
	w.flush()
	w.last = gap{Range: whole, culprit: t.id, stack: t.stack, reason: t.reason}
	if w.roles[t.reason].contends && waker != 0 && !w.k.isInternal(waker) {
		w.last.culprit = waker
		w.last.waiter = t.id
		w.last.released = at
	}
}

func (w *programWatch) flush() {
	if w.gaps != nil && w.last.Length() > 0 {
		w.gaps.Append(w.last)
	}
	w.last = gap{}
}

// gapsIn yields the gaps that touch r.
func (x *index) gapsIn(r model.Range) func(yield func(int, gap) bool) {
	first := sort.Search(x.gaps.Len(), func(i int) bool { return x.gaps.At(i).To > r.From })
	end := sort.Search(x.gaps.Len(), func(i int) bool { return x.gaps.At(i).From >= r.To })
	return x.gaps.Between(first, max(first, end))
}

// longestBlock returns the gap with a waiter that takes most of r, or the zero gap.
func (x *index) longestBlock(r model.Range) (longest gap) {
	for _, g := range x.gapsIn(r) {
		if g.waiter != 0 && g.Clip(r).Length() > longest.Clip(r).Length() {
			longest = g
		}
	}
	return longest
}
