package rules

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"fermata/model"
)

var (
	stmRetries = model.Threshold{Name: "stm_retries", Default: 10}
	stmShare   = model.Threshold{Name: "stm_percent", Default: 10}
)

const (
	fewestRetries = 2000
	// switchCost stands for what a trace does not time: waking a thread, and switching to it.
	switchCost = model.Microsecond / 2
	// crowd is how many times stm_retries is too many even for the workers of a queue.
	crowd = 3
)

// retries sums the wake-ups of transactions in some excerpts.
type retries struct {
	waits, futile, commits int
	byRivals               int // futile wake-ups that came from a thread that retries too
	inOrder, outOfOrder    int // herds in which the first to run got through, and in which a later one did
	wasted, ran            model.Time
	threads                []*thread
}

// findContention looks for transactions that wake in herds only to block again.
func findContention(ctx context.Context, r *search) (*model.Finding, error) {
	known := r.Known()
	before := func(at model.Time) int {
		return r.counted(func(s *model.Signs) *model.Tally { return &s.Retries }, at)
	}
	total := before(known.To) - before(known.From)
	if total < fewestRetries {
		return nil, nil
	}
	part := func(sixteenths int) model.Time {
		return reaching(known, before(known.From)+total*sixteenths/16, before)
	}
	excerpts, err := r.readExcerpts(ctx, []model.Range{r.sampleAt(part(2)), r.sampleAt(part(7)), r.sampleAt(part(12))})
	if err != nil {
		return nil, err
	}
	var sum retries
	for _, part := range excerpts {
		sum.add(part)
	}
	if sum.futile == 0 {
		return nil, nil
	}
	scale := float64(total) / float64(sum.waits)
	futile := int(float64(sum.futile) * scale)
	cost := model.Time(float64(sum.wasted) * scale)
	perCommit := float64(sum.futile) / float64(sum.commits)
	// Threads that only another wakes may be the idle workers of a queue, if any of them will do.
	rivals := sum.byRivals > sum.futile/2 || sum.outOfOrder > max(sum.inOrder, 4)
	least := r.Limits.Share(stmShare)
	if rivals {
		least /= 10
	}
	if perCommit < r.Limits.Of(stmRetries) || futile < fewestRetries || float64(sum.wasted) < least*float64(sum.ran) {
		return nil, nil
	}
	blamed := r.largestGroup(sum.threads)
	storm := model.Range{From: part(1), To: part(15)}
	finding := &model.Finding{
		ID: "stm-contention", Severity: r.Severity(cost, 0.5), Culprit: blamed.culprit,
		Evidence: storm, Track: r.Threads.Track(blamed.members[0].id), Cost: cost,
		Explains: []string{"gc-overhead", "gc-imbalance", "sequential", "uneven-capabilities"},
		During:   storm,
		Headline: fmt.Sprintf("Transactions of %ss %s woke only to retry about %s times, %.0f times for each that "+
			"got through", r.Threads.Noun, blamed.phrase, model.Count(futile), perCommit),
		Detail: "A commit wakes every transaction that has read what it wrote. Give each waiter a variable of its own " +
			"and write only to the one that can go on, or let them queue for an MVar, which wakes one at a time.",
	}
	if !rivals {
		finding.Detail += " If each of them is meant to read every message, as in a broadcast, this is no fault."
	}
	if !rivals && perCommit < crowd*r.Limits.Of(stmRetries) {
		finding.Severity, finding.Explains = model.Info, nil
		finding.Detail = "Idle workers that share a queue look the same, and do little harm. " + finding.Detail
	}
	return finding, nil
}

func (sum *retries) add(e *excerpt) {
	retried := map[*thread]int{}
	var futile []*wait
	var useful, mostRetried int
	for _, s := range e.waits {
		if !e.Threads.Reasons[s.reason].Retries || !e.Range.Contains(s.From) {
			continue
		}
		woken := s.prev
		if woken.prev == nil && !woken.thread.created {
			continue // its wake-up came before the excerpt
		}
		sum.waits++
		wasRetrying := e.Threads.Reasons[woken.reason].Retries || woken.reason == model.ReasonUnseen && woken.prev != nil
		if !wasRetrying || !e.onlyRetried(woken) {
			useful++
			continue
		}
		if retried[s.thread] == 0 {
			sum.threads = append(sum.threads, s.thread)
		}
		retried[s.thread]++
		mostRetried = max(mostRetried, retried[s.thread])
		futile = append(futile, woken)
	}
	rivals := map[*thread]bool{}
	herds := map[*wait]bool{} // by what woke them
	for _, s := range futile {
		sum.wasted += s.ran + switchCost
		if s.waker == nil {
			continue
		}
		herds[s.waker] = true
		waker := s.waker.thread
		if _, judged := rivals[waker]; !judged {
			rivals[waker] = retried[waker] > 0 || e.areAlike(waker, s.thread)
		}
		if rivals[waker] {
			sum.byRivals++
		}
	}
	for waker := range herds {
		sum.addHerd(waker.woke)
	}
	sum.futile += len(futile)
	// A quick transaction that gets through can look futile too, but it takes a commit to wake a thread again.
	sum.commits += max(useful, mostRetried)
	sum.ran += e.ran + model.Time(len(futile))*switchCost
}

// onlyRetried also holds of a transaction that takes a while to find that it must wait, if that is far less than the
// one that woke it took for its turn. At a barrier, all take about as long.
func (e *excerpt) onlyRetried(s *wait) bool {
	if s.didNothing() {
		return true
	}
	isBrief := s.waker != nil && s.ran < s.waker.ran/4 && len(s.woke) == 0 && !s.forked
	return isBrief && e.Threads.Reasons[s.waker.reason].Retries && len(s.waker.woke) > 1
}

func (sum *retries) addHerd(woken []*wait) {
	herd := slices.Clone(woken)
	slices.SortFunc(herd, func(a, b *wait) int { return cmp.Compare(a.firstRun, b.firstRun) })
	winner := slices.IndexFunc(herd, func(s *wait) bool { return !s.didNothing() || s.ends() })
	const race = 2 // threads, which start at much the same time on several processors
	if winner > race {
		sum.outOfOrder++
	} else if winner >= 0 {
		sum.inOrder++
	}
}
