package ghc

import (
	"context"
	"fmt"

	"fermata/model"
	"fermata/model/sched"
)

// steps is into how many parts a rule divides its range. Each costs a search on every capability.
func (p *process) steps() model.Time { return model.Time(min(max(2000/max(len(p.caps), 1), 1), 200)) }

// sequentialStretch returns the longest time in which about one capability ran while others could have.
func (s study) sequentialStretch() (longest model.Range) {
	const fewestSteps = 32
	r, p := s.Known(), s.process
	steps := max(p.steps(), fewestSteps)
	if len(p.caps) < 2 || len(p.caps) > mostCaps || r.Length() < steps {
		return longest
	}
	var stretch model.Range
	for i := range steps {
		step := model.Range{From: r.From + r.Length()/steps*i, To: r.From + r.Length()/steps*(i+1)}
		u, outside := p.usage(step), float64(step.Length()-p.stops.Lost(step))
		switch running := float64(u.running()); {
		case outside < 0.2*float64(step.Length()):
			continue // a collection neither ends a stretch nor adds to it
		case running < 0.7*outside || running > 1.15*outside || u.available() < 2*step.Length():
			stretch = model.Range{}
			continue
		case stretch.Length() == 0:
			stretch.From = step.From
		}
		if stretch.To = step.To; stretch.Length() > longest.Length() {
			longest = stretch
		}
	}
	return longest
}

func findSequential(ctx context.Context, s study) (*model.Finding, error) {
	stretch := s.sequentialStretch()
	ran := stretch.Length() - s.process.stops.Lost(stretch)
	if ran == 0 || ran < s.milliseconds("sequential_ms", 50) || s.Share(ran) < s.fraction("sequential_percent", 25) {
		return nil, nil
	}
	inside, err := s.InnermostSpan(ctx, 0, stretch)
	if inside != "" {
		inside = ", in the span " + model.Quoted(inside)
	}
	caps := len(s.process.caps)
	return &model.Finding{
		ID: "sequential", Severity: model.Info, Evidence: stretch, Track: "activity", Cost: ran - ran/model.Time(caps),
		Headline: fmt.Sprintf("On average only one of %d capabilities ran, for %s on end (%s)%s", caps, stretch.Length(), s.Portion(stretch.Length()), inside),
		Detail: "More cores cannot shorten this part. Divide its work among threads or sparks, and make sure that each of them " +
			"evaluates its result instead of handing back a thunk. If the program is sequential by design, run it without -N.",
	}, err
}

func findUneven(_ context.Context, s study) (*model.Finding, error) {
	r, p := s.Known(), s.process
	if len(p.caps) < 2 || r.Length() < s.milliseconds("uneven_ms", 50) {
		return nil, nil
	}
	sequential := s.sequentialStretch() // which has a finding of its own
	length := r.Length() - sequential.Length() - (p.stops.Lost(r) - p.stops.Lost(sequential))
	var busiest, idlest *stream
	most, least, sum, count := model.Time(-1), model.Forever, model.Time(0), 0
	for _, c := range p.caps {
		u := p.usageOf(c, r)
		if u.available() < r.Length()/10*9 {
			continue // added late, or disabled
		}
		running := u.running() - p.usageOf(c, sequential).running()
		if running > most {
			busiest, most = c, running
		}
		if running < least {
			idlest, least = c, running
		}
		sum, count = sum+running, count+1
	}
	parallel := float64(sum) > 1.15*float64(most)
	if !parallel || length < r.Length()/3 || most < length/2 || float64(least) >= s.fraction("uneven_percent", 25)*float64(most) {
		return nil, nil
	}
	return &model.Finding{
		ID: "uneven-capabilities", Severity: model.Info, Evidence: r, Track: idlest.trackID(), Cost: most - sum/model.Time(count),
		Headline: fmt.Sprintf("The capabilities were unevenly loaded: %s ran for %s and %s for %s", busiest.title(), most, idlest.title(), least),
		Detail: "The run lasts as long as its busiest capability. Cut the work into more and smaller pieces than there are " +
			"capabilities, and check that forkOn or +RTS -qm does not tie threads to a few of them.",
	}, nil
}

// findBlackHoles looks for threads that queue for one thunk while capabilities stand idle. One thread that waits for the
// result of a spark is normal. A large log is sampled.
func findBlackHoles(ctx context.Context, s study) (*model.Finding, error) {
	const samples, wholePages = 8, 200
	r, p := s.Known(), s.process
	var stops int64
	for _, c := range p.caps {
		stops += c.blackHoles
	}
	if stops < 2 || len(p.caps) < 2 || len(p.caps) > mostCaps {
		return nil, nil
	}
	u := p.mutatorUsage(r)
	if u.idle < u.available()/4 {
		return nil, nil
	}
	windows := []model.Range{r}
	if s.countPages(p.caps, r) > wholePages {
		windows = nil
		for i := range model.Time(samples) {
			at := r.From + r.Length()/(2*samples)*(2*i+1)
			windows = append(windows, s.widen(p.caps, model.Range{From: at, To: at}, 0, max(len(p.caps), 8)).Clip(model.Range{From: at, To: r.To}))
		}
	}
	var waiters float64 // on average
	var longest sched.Period
	for _, window := range windows {
		var blocked model.Time
		err := sched.Periods(ctx, s.Threads, s.Process.History, window, func(wait sched.Period) {
			if wait.Reason != waitBlackHole {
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
	cost := model.Time(min(waiters*float64(r.Length()), float64(u.idle)) / float64(len(p.caps)))
	if longest.Length() == 0 || waiters < s.limit("black_hole_waiters", 1.5) || cost < 10*model.Millisecond {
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
		Headline: fmt.Sprintf("On average %.1f threads were blocked on black holes%s, while the capabilities were idle %s of the time outside GC",
			waiters, about, model.Share(u.idle, u.available())),
		Detail: fmt.Sprintf("They needed a thunk that another thread was evaluating; %s waited %s%s. Evaluate shared values before "+
			"sharing them. With atomicModifyIORef' each update waits for the one before: use an MVar or TVar, or give each thread its own.",
			s.Threads.Phrase(longest.Thread, longest.From), longest.Length(), owner),
	}, nil
}
