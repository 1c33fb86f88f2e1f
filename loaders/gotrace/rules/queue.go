package rules

import (
	"fmt"
	"slices"

	"fermata/model"
	"fermata/model/profile"
	"fermata/model/sched"
)

// findQueue speaks when short jobs are runnable for long while every P is taken.
func (f *Facts) findQueue(r model.Range, percent float64) *model.Finding {
	const fewestJobs, mostJobs, sampled = 5, 1 << 16, 64
	count := 0
	for range f.Delays.In(r) {
		count++
	}
	var jobs []sched.Period
	seen := 0
	for job := range f.Delays.In(r) {
		if seen%(count/mostJobs+1) == 0 {
			jobs = append(jobs, job)
		}
		seen++
	}
	holders := map[string]model.Time{}
	var offered model.Time
	for i := 0; i < len(jobs); i += len(jobs)/sampled + 1 {
		offered += f.chargeHolders(holders, jobs[i].Range)
	}
	if len(holders) == 0 {
		return nil
	}
	culprit := profile.HeaviestFirst(holders)[0]
	if holders[culprit] < offered/2 {
		return nil
	}
	// Whoever feeds the busy goroutines, or collects their results, is in no hurry.
	jobs = slices.DeleteFunc(jobs, func(job sched.Period) bool {
		return f.family(job.Thread) == culprit || job.Waker != 0 && f.family(job.Waker) == culprit
	})
	victims := map[string]model.Time{}
	var waits []model.Interval
	for _, job := range jobs {
		victims[f.family(job.Thread)] += job.Length()
		waits = append(waits, model.Interval{Range: job.Range})
	}
	list := model.NewIntervals([]model.Kind{{}}, waits)
	covered := list.Covered(r)
	if len(jobs) < fewestJobs || float64(covered) < percent/100*float64(r.Length()) {
		return nil
	}
	victim := profile.HeaviestFirst(victims)[0]
	longest := list.At(list.Longest(0, list.Len()))
	return &model.Finding{
		Severity: model.Warning, Evidence: longest.Range, Track: "activity", Cost: covered, Culprit: culprit,
		Explains: []string{"hog", "slow-io"},
		Headline: fmt.Sprintf("Goroutines with little to do waited about %s for a P, and up to %s, while %s kept the Ps",
			list.Sum(0, list.Len())/model.Time(list.Len()), longest.Length(), model.Quoted(culprit)),
		Detail: fmt.Sprintf("They were mostly %s, and some were waiting for %s of the time. Go has no priorities: "+
			"each busy goroutine in the queue gets 10 ms first. Run fewer of %s at once than GOMAXPROCS, which is %d.",
			model.Quoted(victim), model.Share(covered, r.Length()), model.Quoted(culprit), f.ProcsAt(longest.From)),
	}
}

func (f *Facts) family(thread model.ThreadID) string {
	return f.Trace.Threads.Name(thread, model.Forever)
}

// chargeHolders adds up who ran on the Ps from the start of r, and returns the time that it looked at.
func (f *Facts) chargeHolders(holders map[string]model.Time, r model.Range) (offered model.Time) {
	const mostSegments = 256
	for _, lane := range f.Lanes[:min(f.ProcsAt(r.From), len(f.Lanes))] {
		seen := 0
		for segment := range lane.Segments(r.From) {
			if segment.From >= r.To || seen == mostSegments {
				break
			}
			seen++
			length := segment.Clip(r).Length()
			offered += length
			if segment.State == Running {
				holders[f.family(model.ThreadID(segment.Tag))] += length
			}
		}
	}
	return offered
}
