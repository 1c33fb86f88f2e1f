// Package holdups holds the findings that are read from waits with stacks, for any format: slow-io, and the stall of
// a trace that records nothing but waits.
//
// Idle is not stalled. Pools park and servers read sockets all day, so a wait counts only if it is for a lock, or
// lies inside a span of its thread.
package holdups

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"fermata/model"
	"fermata/model/ordering"
	"fermata/model/sched"
)

// shortestWait is the length under which a wait is not worth keeping.
const shortestWait = model.Millisecond

// For returns the rules that suit a trace.
func For(trace *model.Trace) (rules []model.Rule) {
	threads := trace.Threads
	if threads == nil || threads.History == nil || threads.Stacks == nil {
		return nil
	}
	waits := model.NewLazy(func(ctx context.Context) (*waitList, error) { return listWaits(ctx, threads) })
	add := func(id string, find func(*scope, context.Context) (*model.Finding, error), limits ...model.Threshold) {
		check := func(ctx context.Context, r model.Range, set model.Thresholds) ([]model.Finding, error) {
			list, err := waits.Get(ctx)
			if err != nil {
				return nil, err
			}
			finding, err := find(&scope{list, trace, threads, r.Clip(trace.Watched()), set}, ctx)
			if finding == nil {
				return nil, err
			}
			return []model.Finding{*finding}, err
		}
		rules = append(rules, model.Rule{ID: id, Thresholds: limits, Check: check})
	}
	if threads.WaitsOnly {
		add("locks", (*scope).findStall, lockLength, lockShare)
	}
	if threads.WaitedOn != nil || trace.Spans != nil {
		add(idSlowIO, (*scope).findSlowIO, ioLength, ioShare)
	}
	return rules
}

// Thresholds names the limits that the rules go by.
func Thresholds() []string {
	return []string{lockLength.Name, lockShare.Name, ioLength.Name, ioShare.Name}
}

type wait = sched.Period

// waitList has the waits of the program's threads.
type waitList struct {
	locks  []wait // in order of their ends
	others []wait // likewise
	// byThread has the others too, in order. Those of one thread never overlap.
	byThread map[model.ThreadID][]wait
}

func listWaits(ctx context.Context, threads *model.Threads) (*waitList, error) {
	list := &waitList{byThread: map[model.ThreadID][]wait{}}
	err := sched.Periods(ctx, threads, threads.History, model.Everything(), func(w wait) {
		reason := &threads.Reasons[w.Reason]
		if w.Length() < shortestWait || !reason.Waits() || !threads.WaitsOnly && reason.State != model.ThreadIO {
			return
		}
		if _, internal := threads.Internal[w.Thread]; internal {
			return
		}
		if reason.Contends() {
			list.locks = append(list.locks, w)
			return
		}
		list.byThread[w.Thread] = append(list.byThread[w.Thread], w)
		if !reason.Unexplained {
			list.others = append(list.others, w)
		}
	})
	byEnd := func(a, b wait) int { return cmp.Compare(a.To, b.To) }
	slices.SortStableFunc(list.locks, byEnd)
	slices.SortStableFunc(list.others, byEnd)
	return list, err
}

// endingAfter drops the waits that end by a time, from a list in order of their ends.
func endingAfter(waits []wait, at model.Time) []wait {
	return waits[sort.Search(len(waits), func(i int) bool { return waits[i].To > at }):]
}

// scope is what a rule looks at.
type scope struct {
	*waitList
	trace   *model.Trace
	threads *model.Threads
	r       model.Range
	limits  model.Thresholds
}

// lost is the part of a stretch that is in the range and in no stop, which has findings of its own.
func (s *scope) lost(r model.Range) model.Time {
	r = r.Clip(s.r)
	if s.trace.Stops == nil || r.Length() == 0 {
		return r.Length()
	}
	return max(r.Length()-s.trace.Stops.List.Covered(r), 0)
}

// covered is the time lost in any of some stretches, which it sorts.
func (s *scope) covered(ranges []model.Range) (total model.Time) {
	for _, r := range ordering.Union(ranges) {
		total += s.lost(r)
	}
	return total
}

// matters holds the time that some waits cost, and the worst of them, to a rule's two thresholds.
func (s *scope) matters(cost model.Time, worst model.Range, length, share model.Threshold) bool {
	const noticeable = 5 // times the least length, whatever its share
	least := s.limits.Time(length)
	isCommon := float64(cost) >= s.limits.Share(share)*float64(s.r.Length())
	return cost >= least && (isCommon || s.lost(worst)/noticeable >= least)
}

func (s *scope) target(w wait) model.Target {
	if s.threads.WaitedOn == nil {
		return model.Target{}
	}
	return s.threads.WaitedOn(w.Thread, w.From)
}

func (s *scope) caller(w wait) model.Frame { return s.threads.Stacks.Caller(w.Stack) }

func (s *scope) name(thread model.ThreadID) string { return s.threads.Name(thread, model.Forever) }

// in words a place in the program, with a space in front, if it is known.
func in(frame model.Frame) string {
	if frame.Name == "" {
		return ""
	}
	return " in " + frame.Place()
}
