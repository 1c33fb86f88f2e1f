package gotrace

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/exp/trace"

	"fermata/model"
)

// Goroutines that compute for long lose nothing by taking turns. A short job that waits behind them does.
const (
	shortJob  = 2 * model.Millisecond
	longQueue = 10 * model.Millisecond
)

// burst is a goroutine's time from its creation or wake-up to its next wait.
type burst struct {
	from, since model.Time // since is when the present state began
	ran, queued model.Time
	waker       model.ThreadID
}

// timeBurst hears of a goroutine's next state, and keeps the short jobs that queued for long.
func (b *builder) timeBurst(g *goroutine, to trace.GoState, waker model.ThreadID) {
	now := &g.burst
	switch g.state {
	case trace.GoRunnable:
		now.queued += b.now - now.since
	case trace.GoRunning, trace.GoSyscall:
		now.ran += b.now - now.since
	default:
		*now = burst{from: b.now, waker: waker}
	}
	now.since = b.now
	over := to == trace.GoWaiting || to == trace.GoNotExist
	if over && now.queued >= longQueue && now.ran <= shortJob && !g.internal {
		b.delays.append(timing{model.Range{From: now.from, To: b.now}, uint32(now.waker), g.thread})
	}
}

// findQueue speaks when short jobs are runnable for long while every P is taken.
func (s *snapshot) findQueue(r model.Range, percent float64) *model.Finding {
	const fewestJobs, mostJobs, sampled = 5, 1 << 16, 64
	count := s.delays.sum(r).Count
	if count < fewestJobs {
		return nil
	}
	var jobs []timing
	seen := 0
	s.delays.each(r, func(job timing) {
		if seen%(count/mostJobs+1) == 0 {
			jobs = append(jobs, job)
		}
		seen++
	}, nil)

	holders := map[string]model.Time{}
	var offered model.Time
	for i := 0; i < len(jobs); i += len(jobs)/sampled + 1 {
		offered += s.chargeHolders(holders, jobs[i].Range)
	}
	culprit, held := largest(holders)
	if held < offered/2 {
		return nil
	}
	// Whoever feeds the busy goroutines, or collects their results, is in no hurry.
	jobs = slices.DeleteFunc(jobs, func(job timing) bool {
		return s.family(job.thread) == culprit || job.key != 0 && s.family(model.ThreadID(job.key)) == culprit
	})
	victims := map[string]model.Time{}
	var waits []model.Interval
	for _, job := range jobs {
		victims[s.family(job.thread)] += job.Length()
		waits = append(waits, model.Interval{Range: job.Range})
	}
	list := model.NewIntervals([]model.Kind{{}}, waits)
	covered := list.Covered(r)
	if len(jobs) < fewestJobs || float64(covered) < percent/100*float64(r.Length()) {
		return nil
	}
	victim, _ := largest(victims)
	longest := list.At(list.Longest(0, list.Len()))
	return &model.Finding{
		Severity: model.Warning, Evidence: longest.Range, Track: "activity", Cost: covered, Culprit: culprit,
		Explains: []string{"hog", "slow-io"},
		Headline: fmt.Sprintf("Goroutines with little to do waited about %s for a P, and up to %s, while %s kept the Ps",
			list.Sum(0, list.Len())/model.Time(list.Len()), longest.Length(), model.Quoted(culprit)),
		Detail: fmt.Sprintf("They were mostly %s, and some were waiting for %s of the time. Go has no priorities: "+
			"each busy goroutine in the queue gets 10 ms first. Run fewer of %s at once than GOMAXPROCS, which is %d.",
			model.Quoted(victim), model.Share(covered, r.Length()), model.Quoted(culprit), s.procsAt(longest.From)),
	}
}

func (s *snapshot) family(thread model.ThreadID) string { return s.threads.Name(thread, model.Forever) }

func (s *snapshot) procsAt(at model.Time) int {
	if procs := s.maxProcs.At(at); procs > 0 {
		return int(procs)
	}
	return len(s.lanes)
}

// chargeHolders adds up who ran on the Ps from the start of r, and returns the time that it looked at.
func (s *snapshot) chargeHolders(holders map[string]model.Time, r model.Range) (offered model.Time) {
	const mostSegments = 256
	for _, lane := range s.lanes[:min(s.procsAt(r.From), len(s.lanes))] {
		seen := 0
		for segment := range lane.Segments(r.From) {
			if segment.From >= r.To || seen == mostSegments {
				break
			}
			seen++
			length := segment.Clip(r).Length()
			offered += length
			if segment.State == procRunning {
				holders[s.family(model.ThreadID(segment.Tag))] += length
			}
		}
	}
	return offered
}

func largest(times map[string]model.Time) (name string, time model.Time) {
	if len(times) > 0 {
		byTime := func(a, b string) int { return cmp.Compare(times[a], times[b]) }
		name = slices.MaxFunc(slices.Sorted(maps.Keys(times)), byTime)
	}
	return name, times[name]
}
