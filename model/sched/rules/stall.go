package rules

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"fermata/model"
)

var (
	stallLength  = model.Threshold{Name: "stall_ms", Default: 10}
	stallShare   = model.Threshold{Name: "stall_percent", Default: 5}
	stallWaiters = model.Threshold{Name: "stall_waiters", Default: 2}
)

const (
	// manyHolds is how many holds under stall_ms it takes for them to count.
	manyHolds = 16
	// noticeable is how many times stall_ms a hold takes to count whatever its share.
	noticeable = 20
	// longIdle is more than the time between the requests of a program that is in use.
	longIdle = 200 * model.Millisecond
)

// findStall looks for a lock that is held across a sleep or I/O.
func findStall(ctx context.Context, r *search) (*model.Finding, error) {
	if r.Threads.WaitsOnly && r.Threads.Stacks != nil { // package holdups reads their locks
		return nil, nil
	}
	excerpts, err := r.likelyExcerpts(ctx)
	if err != nil {
		return nil, err
	}
	var holds []*hold
	for _, part := range excerpts {
		holds = append(holds, part.holds()...)
	}
	locks, doubted, gates := sortHolds(holds)
	waiters := int(r.Limits.Of(stallWaiters))
	if stalls := r.weighty(locks, waiters-1); stalls != nil {
		return r.reportStalls(ctx, stalls, true)
	}
	gates = slices.DeleteFunc(gates, func(h *hold) bool { return !r.isNoticeable(h) })
	if stalls := r.weighty(slices.Concat(doubted, gates), waiters); stalls != nil {
		return r.reportStalls(ctx, stalls, false)
	}
	return r.reportUnread(), nil
}

// reportUnread keeps silence from passing for an all-clear. The longest idle times lead to a stall wherever it is, but
// one beside busy threads is looked for only in the samples.
func (r *search) reportUnread() *model.Finding {
	known := r.Known()
	var unread model.Delays[model.Range]
	from := known.From
	for _, part := range append(slices.Clip(r.excerpts), &excerpt{window: model.Range{From: known.To, To: known.To}}) {
		gap := model.Range{From: from, To: part.window.From}
		waits := r.counted(waitsOf, gap.To) - r.counted(waitsOf, gap.From)
		if waits > 0 && gap.Length()/noticeable >= r.Limits.Time(stallLength) {
			unread.Add(gap, gap.Length())
		}
		from = part.window.To
	}
	if unread.Count == 0 {
		return nil
	}
	return &model.Finding{
		ID: "stall-unchecked", Severity: model.Info, Evidence: unread.Worst, Track: model.ThreadsTrack,
		Headline: fmt.Sprintf("No stall was found, but so large a trace is searched only in part, and %s was left out",
			r.Portion(unread.Total)),
		Detail: "This is no sign of a problem. The search goes to the longest times in which the processors were idle, " +
			"and can miss a lock that is held while other threads keep them busy. If a request was slow, choose a " +
			"range around it: about 200,000 events are searched whole.",
	}
}

// sortHolds judges each holder by all of its holds, since now and then a producer's will look like a lock by chance.
// The doubted are those of a thread that as often looks like a producer. Gates are the only holds of their threads,
// where nothing tells. A lock that the trace declares needs no vote: its holder may hand out work at other times.
func sortHolds(holds []*hold) (locks, doubted, gates []*hold) {
	votes := map[model.ThreadID][holdKinds]int{}
	for _, h := range holds {
		count := votes[h.holder().id]
		count[h.kind]++
		votes[h.holder().id] = count
	}
	for _, h := range holds {
		count := votes[h.holder().id]
		untold := count[unclear] + count[turn] + count[either]
		mayBeLock := count[lock] >= 2*count[feed] && 4*count[lock] > untold && h.kind != feed
		switch {
		case h.declared, mayBeLock && count[lock] > count[either]:
			locks = append(locks, h)
		case mayBeLock, count[either] > count[feed] && h.kind == either && h.gathers():
			doubted = append(doubted, h)
		case count == [holdKinds]int{unclear: 1}, count == [holdKinds]int{either: 1}:
			gates = append(gates, h)
		}
	}
	if len(locks) > 0 && areConsumers(locks, holds) {
		return nil, nil, nil
	}
	return locks, doubted, gates
}

// areConsumers reports whether the waiters far more often waited about as long for work, as from several producers.
// It does not hold against a trace that says what is a lock.
func areConsumers(locks, all []*hold) bool {
	longest := longestHold(locks)
	feeds := 0
	for _, h := range all {
		shared := slices.ContainsFunc(h.waiters, func(w *wait) bool { return longest.waiting[w.thread] })
		if shared && h.kind != lock && h.holder() != longest.holder() && h.Length() >= longest.Length()/3 {
			feeds++
		}
	}
	return !longest.declared && feeds >= 3*len(locks)
}

// weighty returns the holds that pass the thresholds, or nil.
func (r *search) weighty(holds []*hold, waiters int) []*hold {
	shortest := r.Limits.Time(stallLength)
	holds = slices.DeleteFunc(holds, func(h *hold) bool {
		return len(h.waiters) < waiters || h.Clip(r.Range).Length() == 0
	})
	if len(holds) < manyHolds {
		holds = slices.DeleteFunc(holds, func(h *hold) bool { return h.Length() < shortest })
	}
	if len(holds) == 0 {
		return nil
	}
	cost := r.stallCost(holds)
	least := r.Limits.Share(stallShare)
	if r.Share(cost) >= least || r.isNoticeable(longestHold(holds)) {
		return holds
	}
	// An idle head or tail must not hide it.
	worked := r.Range.Length() - covered(r.idle(r.Known(), longIdle))
	if worked > cost && float64(cost) >= least*float64(worked) {
		return holds
	}
	return nil
}

func (s scope) isNoticeable(h *hold) bool { return h.Length()/noticeable >= s.Limits.Time(stallLength) }

func longestHold(holds []*hold) *hold {
	return slices.MaxFunc(holds, func(a, b *hold) int { return cmp.Compare(a.Length(), b.Length()) })
}

func (r *search) timeHeld(holds []*hold) (once, summed model.Time) {
	ranges := make([]model.Range, len(holds))
	for i, h := range holds {
		ranges[i] = h.Clip(r.Range)
		summed += ranges[i].Length()
	}
	return covered(ranges), summed
}

// stallCost is the time for which the holds lasted. If there are many, and in most of the stretches that were read,
// the rest of the range is taken to be alike.
func (r *search) stallCost(holds []*hold) model.Time {
	cost, _ := r.timeHeld(holds)
	var read model.Time
	hits := 0
	for _, part := range r.excerpts {
		read += part.window.Clip(r.Range).Length()
		if slices.ContainsFunc(holds, func(h *hold) bool { return part.window.Contains(h.From) }) {
			hits++
		}
	}
	if r.isSmall() || hits < samples || hits <= len(r.excerpts)*3/4 {
		return cost
	}
	// The stretches were chosen for their idle times, so they overstate the share.
	alike := model.Time(float64(cost) / float64(read) * float64(r.Range.Length()))
	return max(cost, min(alike, covered(r.idle(r.Known(), 0))))
}

func (r *search) reportStalls(ctx context.Context, holds []*hold, certain bool) (*model.Finding, error) {
	worst := longestHold(holdsOfWorstHolder(holds))
	holder := worst.holder().id
	culprit := r.Threads.Phrase(holder, worst.To)
	if slices.ContainsFunc(worst.waiters, func(w *wait) bool { return r.Threads.Phrase(w.thread.id, w.From) == culprit }) {
		culprit += " (" + r.Threads.Numbered(holder) + ")" // or it would seem to wait for itself
	}
	name := r.Threads.Name(holder, worst.To)
	if stack := worst.last.stack; stack != 0 && r.Threads.Stacks.Caller(stack).FullName() != name {
		name += r.place(stack)
	}
	cost := r.stallCost(holds)
	once, summed := r.timeHeld(holds)
	count, length := times(len(holds)), cost.String()
	if !r.isSmall() {
		count = "at least " + count
	}
	if cost > once {
		length = "about " + length
	}
	finding := &model.Finding{
		ID: "stall", Severity: r.Severity(cost, 0.15), Culprit: name,
		Evidence: worst.Range, Track: r.Threads.Track(holder), Cost: cost,
		Explains: []string{"sequential", "uneven-capabilities", "stm-contention", "black-hole", "slow-io"},
		Headline: fmt.Sprintf("Work was held up %s, for %s (%s): %s waited for %s, which was %s%s", count, length,
			r.Portion(cost), r.waiterNames(worst.waiters, 2), culprit, r.ownWait(worst.last), r.place(worst.last.stack)),
		Detail: fmt.Sprintf("In its longest stall, of %s, %s, until %s ended the wait. ",
			worst.Length(), r.waiterStates(worst.waiters), culprit),
	}
	span, err := r.InnermostSpan(ctx, holder, worst.Range)
	if span != "" {
		finding.Detail += "It was inside the span " + model.Quoted(span) + ". "
	}
	switch {
	case !certain:
		finding.Severity, finding.Explains = model.Info, nil
		finding.Detail += "A lock and a wait for work look alike here; a longer recording may tell. " +
			"If it holds a lock, move its wait out of the lock."
	case summed > once*3/2:
		finding.Severity, finding.Explains = model.Info, nil
		finding.Detail += "Several threads had their turn at once, as with a semaphore or a pool of connections. " +
			"If that limit is not meant, raise it."
	default:
		finding.Detail += "It seems to hold a lock meanwhile. Do the slow part outside the lock, and take the lock " +
			"only to store the result."
	}
	return finding, err
}

func holdsOfWorstHolder(holds []*hold) []*hold {
	totals := map[model.ThreadID]model.Time{}
	worst := holds[0].holder().id
	for _, h := range holds {
		totals[h.holder().id] += h.Length()
		if totals[h.holder().id] > totals[worst] {
			worst = h.holder().id
		}
	}
	return slices.DeleteFunc(slices.Clone(holds), func(h *hold) bool { return h.holder().id != worst })
}

// ownWait words a wait that was not for a lock, though the runtime may have used one for it.
func (s scope) ownWait(w *wait) string {
	reason := s.Threads.Reasons[w.reason]
	switch {
	case reason.State != model.ThreadBlocked:
		return reason.Name
	case !w.call:
		return "sleeping or waiting for I/O"
	}
	return "waiting for " + s.Threads.Phrase(w.waker.thread.id, w.To)
}

// waiterNames lists a few waiters, those with labels first: “worker-1”, “worker-2” and 6 other threads.
func (s scope) waiterNames(waits []*wait, named int) string {
	rank := func(w *wait) int {
		if s.Threads.Label(w.thread.id, w.From) == "" {
			return 1
		}
		return 0
	}
	waits = slices.SortedFunc(slices.Values(waits), func(a, b *wait) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.thread.id, b.thread.id))
	})
	waits = slices.CompactFunc(waits, func(a, b *wait) bool { return a.thread == b.thread })
	var names []string
	for _, w := range waits {
		name := s.Threads.Phrase(w.thread.id, w.From)
		if len(names) < named && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(waits) > len(names) {
		names = append(names, model.Counted(len(waits)-len(names), "other "+s.Threads.Noun))
	}
	return english.WordSeries(names, "and")
}

// waiterStates says what the waits were for.
func (s scope) waiterStates(waits []*wait) string {
	const named = 8
	byReason := make([][]*wait, len(s.Threads.Reasons))
	for _, w := range waits {
		byReason[w.reason] = append(byReason[w.reason], w)
	}
	var parts []string
	for reason, alike := range byReason {
		if len(alike) > 0 {
			state := s.Threads.Reasons[reason].Name + s.place(alike[0].stack)
			parts = append(parts, s.waiterNames(alike, named)+english.PluralWord(len(alike), " was ", " were ")+state)
		}
	}
	return strings.Join(parts, ", and ")
}
