package rules

import (
	"context"
	"fmt"

	"fermata/model"
	"fermata/model/sched"
)

var (
	sequentialLength = model.Threshold{Name: "sequential_ms", Default: 50}
	sequentialShare  = model.Threshold{Name: "sequential_percent", Default: 25}
	unevenLength     = model.Threshold{Name: "uneven_ms", Default: 50}
	unevenShare      = model.Threshold{Name: "uneven_percent", Default: 25}
	blackHoleWaiters = model.Threshold{Name: "black_hole_waiters", Default: 1.5}
)

// sequentialStretch returns the longest time in which about one capability ran while others could have.
func (s scope) sequentialStretch() (longest model.Range) {
	const fewestSteps = 32
	r := s.Known()
	steps := max(s.steps(), fewestSteps)
	if len(s.caps) < 2 || len(s.caps) > MostCaps || r.Length() < steps {
		return longest
	}
	var stretch model.Range
	for i := range steps {
		step := model.Range{From: r.From + r.Length()/steps*i, To: r.From + r.Length()/steps*(i+1)}
		u, outside := s.usage(step), float64(step.Length()-s.Process.Stops.Lost(step))
		switch running := float64(u.Running); {
		case outside < 0.2*float64(step.Length()):
			continue // a collection neither ends a stretch nor adds to it
		case running < 0.7*outside || running > 1.15*outside || u.Available < 2*step.Length():
			stretch = model.Range{}
			continue
		case stretch.Length() == 0:
			stretch.From = step.From
		}
		stretch.To = step.To
		if stretch.Length() > longest.Length() {
			longest = stretch
		}
	}
	return longest
}

func findSequential(ctx context.Context, s scope) (*model.Finding, error) {
	stretch := s.sequentialStretch()
	ran := stretch.Length() - s.Process.Stops.Lost(stretch)
	if ran == 0 || ran < s.Limits.Time(sequentialLength) || s.Share(ran) < s.Limits.Share(sequentialShare) {
		return nil, nil
	}
	inside, err := s.InnermostSpan(ctx, 0, stretch)
	if inside != "" {
		inside = ", in the span " + model.Quoted(inside)
	}
	caps := len(s.caps)
	return &model.Finding{
		ID: "sequential", Severity: model.Info, Evidence: stretch, Track: "activity", Cost: ran - ran/model.Time(caps),
		Headline: fmt.Sprintf("On average only one of %d capabilities ran, for %s on end (%s)%s", caps,
			stretch.Length(), s.Portion(stretch.Length()), inside),
		Detail: "More cores cannot shorten this part. Divide its work among threads or sparks, and make sure that each of them " +
			"evaluates its result instead of handing back a thunk. If the program is sequential by design, run it without -N.",
	}, err
}

func findUneven(_ context.Context, s scope) (*model.Finding, error) {
	r := s.Known()
	if len(s.caps) < 2 || r.Length() < s.Limits.Time(unevenLength) {
		return nil, nil
	}
	sequential := s.sequentialStretch() // which has a finding of its own
	length := r.Length() - sequential.Length() - (s.Process.Stops.Lost(r) - s.Process.Stops.Lost(sequential))
	var busiest, idlest Capability
	most, least, sum, count := model.Time(-1), model.Forever, model.Time(0), 0
	for _, c := range s.caps {
		u := c.Usage(r)
		if u.Available < r.Length()/10*9 {
			continue // added late, or disabled
		}
		running := u.Running - c.Usage(sequential).Running
		if running > most {
			busiest, most = c, running
		}
		if running < least {
			idlest, least = c, running
		}
		sum, count = sum+running, count+1
	}
	parallel := float64(sum) > 1.15*float64(most)
	if !parallel || length < r.Length()/3 || most < length/2 || float64(least) >= s.Limits.Share(unevenShare)*float64(most) {
		return nil, nil
	}
	return &model.Finding{
		ID: "uneven-capabilities", Severity: model.Info, Evidence: r, Track: idlest.Track(), Cost: most - sum/model.Time(count),
		Headline: fmt.Sprintf("The capabilities were unevenly loaded: %s ran for %s and %s for %s", busiest.Title(),
			most, idlest.Title(), least),
		Detail: "The run lasts as long as its busiest capability. Cut the work into more and smaller pieces than there are " +
			"capabilities, and check that forkOn or +RTS -qm does not tie threads to a few of them.",
	}, nil
}

// findBlackHoles looks for threads that queue for one thunk while capabilities stand idle. One thread that waits for the
// result of a spark is normal. A large log is sampled.
func findBlackHoles(ctx context.Context, s scope) (*model.Finding, error) {
	const samples, wholePages = 4, 64
	r := s.Known()
	stops, onBlackHole := s.ghc.BlackHoles()
	if stops < 2 || len(s.caps) < 2 || len(s.caps) > MostCaps {
		return nil, nil
	}
	u := s.ghc.MutatorUsage(r)
	if u.Idle < u.Available/4 {
		return nil, nil
	}
	windows := []model.Range{r}
	if s.Process.History.Pages(r) > wholePages {
		windows = nil
		for i := range model.Time(samples) {
			at := r.From + r.Length()/(2*samples)*(2*i+1)
			windows = append(windows, s.Process.History.Widen(model.Range{From: at, To: at}, 0,
				max(len(s.caps), 8)).Clip(model.Range{From: at, To: r.To}))
		}
	}
	var waiters float64 // on average
	var longest sched.Period
	for _, window := range windows {
		var blocked model.Time
		err := sched.Periods(ctx, s.Threads, s.Process.History, window, func(wait sched.Period) {
			if wait.Reason != onBlackHole {
				return
			}
			blocked += wait.Length()
			if wait.Length() > longest.Length() {
				longest = wait
			}
		})
		if err != nil {
			return nil, err
		}
		waiters += float64(blocked) / float64(max(window.Length(), 1)) / float64(len(windows))
	}
	cost := model.Time(min(waiters*float64(r.Length()), float64(u.Idle)) / float64(len(s.caps)))
	if longest.Length() == 0 || waiters < s.Limits.Of(blackHoleWaiters) || cost < 10*model.Millisecond {
		return nil, nil
	}
	owner, about := "", ""
	if longest.Waker != 0 {
		owner = " for " + s.Threads.Phrase(longest.Waker, longest.To)
	}
	if len(windows) > 1 {
		about = ", by samples of the log"
	}
	return &model.Finding{
		ID: "black-hole", Severity: model.Warning, Evidence: longest.Range, Track: s.Threads.Track(longest.Thread), Cost: cost,
		Headline: fmt.Sprintf("On average %.1f threads were blocked on black holes%s, while the capabilities were "+
			"idle %s of the time outside GC",
			waiters, about, model.Share(u.Idle, u.Available)),
		Detail: fmt.Sprintf("They needed a thunk that another thread was evaluating; %s waited %s%s. "+
			"Evaluate shared values before sharing them. With atomicModifyIORef' each update waits for the one before: "+
			"use an MVar or TVar, or give each thread its own.",
			s.Threads.Phrase(longest.Thread, longest.From), longest.Length(), owner),
	}, nil
}
