package holdups

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"fermata/model"
	"fermata/model/profile"
	"fermata/model/sched"
)

var (
	lockLength = model.Threshold{Name: "lock_wait_ms", Default: 100}
	lockShare  = model.Threshold{Name: "lock_wait_percent", Default: 5}
)

// handOver is the most time from the end of a holder's own wait until the next thread has its lock.
const handOver = 10 * model.Millisecond

// hold is a time for which one thread had a lock that another was waiting for.
type hold struct {
	model.Range
	holder model.ThreadID // zero if it is not known
	own    wait           // what the holder itself waited for during most of it, if anything
}

// queue is the waits for the locks of one class.
type queue struct {
	lock  string
	waits []wait
	holds []hold
	cost  model.Time
}

// findStall looks for the lock that held threads up for longest.
func (s *scope) findStall(ctx context.Context) (*model.Finding, error) {
	var worst *model.Finding
	for _, q := range s.queues() {
		if len(q.holds) == 0 || !s.matters(q.cost, s.longestHold(q.holds).Range, lockLength, lockShare) {
			continue
		}
		finding, err := s.reportStall(ctx, q)
		if err != nil {
			return nil, err
		}
		if finding != nil && finding.Severity != model.Info {
			return finding, nil
		}
		worst = cmp.Or(worst, finding)
	}
	return worst, nil
}

// queues returns the costliest first. The last owner that a wait names is often a fellow waiter who went just ahead
// of it, so that owner is charged only with the time since the lock last changed hands.
func (s *scope) queues() []*queue {
	byLock := map[[2]string]*queue{}
	handedOver := map[model.Target]model.Time{}
	for _, w := range endingAfter(s.locks, s.r.From) {
		if w.From >= s.r.To || s.loadsClass(w) {
			continue
		}
		target := s.target(w)
		key := [2]string{target.Name}
		if !s.threads.Reasons[w.Reason].Owned { // such locks are all of one class
			key[1] = s.caller(w).FullName()
		}
		if byLock[key] == nil {
			byLock[key] = &queue{lock: target.Name}
		}
		q := byLock[key]
		q.waits = append(q.waits, w)
		held := model.Range{From: max(w.From, handedOver[target]), To: w.To}
		handedOver[target] = w.To
		if s.lost(held) > 0 {
			q.holds = append(q.holds, s.holdOf(held, w))
		}
	}
	for _, q := range byLock {
		ranges := make([]model.Range, len(q.holds))
		for i, h := range q.holds {
			ranges[i] = h.Range
		}
		q.cost = s.covered(ranges)
	}
	return slices.SortedFunc(maps.Values(byLock), func(a, b *queue) int {
		return cmp.Or(cmp.Compare(b.cost, a.cost), cmp.Compare(a.waits[0].To, b.waits[0].To))
	})
}

// loadsClass tells the locks at which every JVM's threads meet while it starts.
func (s *scope) loadsClass(w wait) bool {
	frames := s.threads.Stacks.At(w.Stack)
	return len(frames) > 0 && strings.Contains(s.threads.Stacks.Frames.At(int(frames[len(frames)-1])).Name, ".loadClass")
}

func (s *scope) holdOf(held model.Range, w wait) hold {
	h := hold{Range: held, holder: w.Waker}
	fills := func(own wait) bool { return own.Clip(held).Length() > held.Length()/2 }
	if h.holder != 0 {
		for _, own := range endingAfter(s.byThread[h.holder], held.From) {
			if own.From >= held.To {
				break
			}
			if own.Clip(held).Length() > h.own.Clip(held).Length() {
				h.own = own
			}
		}
		if h.own.Clip(held).Length() < held.Length()/4 {
			h.own = wait{}
		}
		return h
	}
	// A lock that names no owner was most likely held by the thread whose sleep or I/O ended just before it came free.
	for _, own := range endingAfter(s.others, held.To-handOver) {
		if own.To > held.To {
			break
		}
		if fills(own) {
			h.holder, h.own = own.Thread, own
		}
	}
	return h
}

func (s *scope) longestHold(holds []hold) hold {
	return slices.MaxFunc(holds, func(a, b hold) int { return cmp.Compare(s.lost(a.Range), s.lost(b.Range)) })
}

// conduct is what the holders of a lock did meanwhile.
type conduct struct {
	holder   string // a thread, or a family that takes turns; empty if none is known
	single   bool
	evidence hold
	place    model.Frame
	reason   model.Reason // zero if they were running
}

func (s *scope) conductOf(ctx context.Context, q *queue) (c conduct, err error) {
	byName, byFamily := map[string]model.Time{}, map[string]model.Time{}
	var all, waited model.Time
	var places profile.Callers
	for _, h := range q.holds {
		length := s.lost(h.Range)
		all += length
		if h.holder != 0 {
			byName[s.name(h.holder)] += length
			byFamily[sched.Family(s.name(h.holder))] += length
		}
		if h.own.Length() > 0 {
			waited += length
			places.Add(s.caller(h.own), int64(length))
		}
	}
	holds := q.holds
	if names := profile.HeaviestFirst(byName); len(names) > 0 {
		c.holder, c.single = names[0], byName[names[0]] > all/2
		if !c.single {
			c.holder = profile.HeaviestFirst(byFamily)[0]
		}
		if !c.single && byFamily[c.holder] < all/2 {
			c.holder = ""
		}
	}
	if waited > all/2 {
		c.place, _ = places.Heaviest()
		holds = slices.DeleteFunc(slices.Clone(holds), func(h hold) bool {
			return h.own.Length() == 0 || c.place.Name != "" && s.caller(h.own).Name != c.place.Name
		})
		c.evidence = s.longestHold(holds)
		c.reason = s.threads.Reasons[c.evidence.own.Reason]
		return c, nil
	}
	c.evidence = s.longestHold(holds)
	c.place, err = s.runningIn(ctx, holds)
	return c, err
}

// runningIn goes by the samples that were taken of the holders while they held the lock.
func (s *scope) runningIn(ctx context.Context, holds []hold) (model.Frame, error) {
	i := slices.Index(profile.IDs(s.trace), model.CPUProfile)
	if i < 0 {
		return model.Frame{}, nil
	}
	samples, err := s.trace.Profiles[i].Samples.Get(ctx)
	if err != nil {
		return model.Frame{}, err
	}
	var places profile.Callers
	for _, h := range holds {
		for sample := range samples.In(h.Range) {
			if sample.Thread == h.holder {
				places.Add(samples.Stacks.Caller(sample.Stack), 1)
			}
		}
	}
	place, _ := places.Heaviest()
	return place, nil
}

// takesTurnsToIdle tells a pool whose threads queue to be the one that waits for work or for a client. That one is
// parked or, in a call that leaves no event such as accept, neither waits nor runs.
func (s *scope) takesTurnsToIdle(q *queue, c conduct) bool {
	longest := c.evidence
	if longest.holder == 0 {
		return false
	}
	isFellow := func(w wait) bool { return w.Thread == longest.holder }
	if !slices.ContainsFunc(q.waits, isFellow) && c.single {
		return false
	}
	if c.reason.Waits() {
		return c.reason.Unexplained
	}
	if !slices.Contains(profile.IDs(s.trace), model.CPUProfile) {
		return false
	}
	return c.place.Name == "" && q.cost > s.r.Length()/2
}

func (s *scope) reportStall(ctx context.Context, q *queue) (*model.Finding, error) {
	c, err := s.conductOf(ctx, q)
	if err != nil {
		return nil, err
	}
	inSpans, err := s.inSpans(ctx, q.waits)
	if err != nil || len(inSpans) == 0 && s.takesTurnsToIdle(q, c) {
		return nil, err
	}
	waiters := map[model.ThreadID]bool{}
	var places profile.Callers
	var total model.Time
	for _, w := range q.waits {
		waiters[w.Thread] = true
		places.Add(s.caller(w), int64(w.Length()))
		total += w.Clip(s.r).Length()
	}
	queuesAt, _ := places.Heaviest()
	finding := &model.Finding{
		ID: "stall", Severity: model.Warning, Cost: q.cost, Evidence: c.evidence.Range, Track: model.ThreadsTrack,
		Culprit: cmp.Or(c.place.FullName(), queuesAt.FullName(), c.holder),
		Headline: fmt.Sprintf("%s queued for a lock%s for %s (%s of the time)%s",
			model.Counted(len(waiters), s.threads.Noun), in(queuesAt), q.cost, model.Share(q.cost, s.r.Length()), c),
		Detail: fmt.Sprintf("They waited %s, for %s in all, on %s. %s", model.Counted(len(q.waits), "time"), total,
			cmp.Or(q.lock, "one lock"), c.advice()),
	}
	if c.single {
		finding.Culprit = c.holder
	}
	if c.evidence.holder != 0 {
		finding.Track = s.threads.Track(c.evidence.holder)
	}
	if c.holder != "" && !s.threads.Reasons[q.waits[0].Reason].Owned {
		finding.Detail += " This lock records no owner: the holder is the thread whose own wait ended as it came free."
	}
	if c.reason.State == model.ThreadIO {
		finding.Explains = []string{idSlowIO}
		finding.During = c.evidence.Range
	}
	if len(waiters) == 1 && len(inSpans) == 0 { // a lone thread in the background may well have time to spare
		finding.Severity = model.Info
	}
	return finding, nil
}

// String ends a headline.
func (c conduct) String() string {
	switch {
	case c.holder == "":
		return ""
	case c.reason.Waits():
		return fmt.Sprintf(": %s held it while %s%s", model.Quoted(c.holder), c.reason.Name, in(c.place))
	case c.place.Name != "":
		return fmt.Sprintf(": %s held it while running%s", model.Quoted(c.holder), in(c.place))
	}
	return fmt.Sprintf(": %s held it", model.Quoted(c.holder))
}

func (c conduct) advice() string {
	switch {
	case c.reason.Waits():
		return "Do the slow part outside the lock, and take the lock only to store the result."
	case c.place.Name != "":
		return "The work under the lock is done by one thread at a time. Do less of it there, or split the lock."
	}
	return "The recording does not show what its holder did meanwhile. Hold it for less time, or split it."
}
