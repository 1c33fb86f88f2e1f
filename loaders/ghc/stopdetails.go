package ghc

import (
	"context"

	"fermata/loaders/eventlog"
	"fermata/loaders/ghc/rules"
	"fermata/model"
)

// stopDetails describes stops for the inspector.
type stopDetails struct {
	program *program
	threads *model.Threads
}

// describe tells who asked for a stop, and who was last to come to it.
func (s stopDetails) describe(_ context.Context, stop model.Interval) ([]model.Section, error) {
	section := model.Section{Title: "Stopping the program"}
	if stop.Ref < 0 {
		section.Add("Asked for by", model.Text("the non-moving collector"))
		p := s.program.processes[-1-stop.Ref]
		wait := model.Range{From: stop.From, To: stop.From + p.stops.PartsWithin(stop.Range).Sync}
		s.addLastToStop(&section, p, nil, wait)
		return []model.Section{section}, nil
	}
	leader, c := leaders(s.program.streams).slowestToStart(stop)
	wait := model.Range{From: max(c.From-c.sync, stop.From), To: c.From}
	section.Add("Asked for by", model.Text(leader.title()))
	run, known := leader.runBefore(c.From - c.sync)
	if known {
		section.Facts = append(section.Facts, s.runFact("After running", leader, run))
	}
	s.addLastToStop(&section, leader.process, leader, wait)
	return []model.Section{section}, nil
}

// slowestToStart returns the collection in a stop that had the longest wait, with its leader. Most stops hold only one.
func (l leaders) slowestToStart(stop model.Interval) (leader *stream, slowest *collection) {
	leader, at := l.find(stop)
	slowest = leader.collection(at)
	for s, c := range leader.process.collectionsIn(stop.Range) {
		if c.sync > slowest.sync {
			leader, slowest = s, c
		}
	}
	return leader, slowest
}

// runBefore returns the run that ended just before t.
func (s *stream) runBefore(t model.Time) (model.Segment, bool) {
	span, known := s.lane.At(t - 1)
	if known && span.State == capIdle && span.Length() < promptly {
		span, known = s.lane.At(span.From - 1)
	}
	return span, known && span.State == capRunning
}

func (s stopDetails) runFact(name string, c *stream, run model.Segment) model.Fact {
	thread := threadKey(c.run, run.Tag)
	text := s.threads.Name(thread, run.To)
	return model.Fact{Name: name, Value: model.Text(text), Place: &run.Range, Track: s.threads.Track(thread)}
}

// addLastToStop names the thread that ran through most of a wait, or else the capability that was late by itself.
func (s stopDetails) addLastToStop(section *model.Section, p *process, leader *stream, wait model.Range) {
	if wait.Length() == 0 || leader != nil && len(p.caps) < 2 && p.completeUntil >= wait.To {
		return
	}
	const name = "Last to stop"
	detail := func(name string, value model.Value) {
		section.Facts = append(section.Facts, model.Fact{Name: name, Value: value, Depth: 1})
	}
	c, run := p.longestRun(wait)
	ranOn := run.Clip(wait).Length()
	switch {
	case c != nil && ranOn >= wait.Length()/2:
		last := s.runFact(name, c, run)
		last.Key = model.KeyLastToStop
		section.Facts = append(section.Facts, last)
		detail("On", model.Text(c.title()))
		detail("Ran on for", model.Duration(ranOn))
		if ranOn >= rules.LongWait {
			detail("Doing", model.Text("an unsafe foreign call or a loop that does not allocate, unless it had no core"))
		}
		if run.Reason != 0 {
			detail("Then", model.Text(status(run.Reason).String()))
		}
	case !s.program.has(eventlog.RunThread) || p.completeUntil < wait.To:
		section.Add(name, model.Text("not recorded"))
	default:
		last := model.Fact{Name: name, Key: model.KeyLastToStop, Value: model.Text(p.lastToJoin(leader, wait))}
		section.Facts = append(section.Facts, last)
		detail("Doing", model.Text("no thread was running for most of the wait: the capability itself was late"))
	}
}

// lastToJoin names the capability that came last to a parallel collection. None joins a sequential one.
func (p *process) lastToJoin(leader *stream, wait model.Range) string {
	name, latest := "a capability", wait.From+wait.Length()/2
	for _, c := range p.caps {
		span, known := c.lane.At(wait.To - 1)
		if c != leader && known && span.State == capWaiting && span.From >= latest {
			name, latest = c.title(), span.From
		}
	}
	return name
}
