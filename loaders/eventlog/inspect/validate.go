package inspect

import (
	"context"
	"fmt"

	"fermata/loaders/eventlog"
	"fermata/loaders/eventlog/ordered"
	"fermata/model"
)

// Outcome is what a machine makes of a log. A later one is worse.
type Outcome int

// The outcomes.
const (
	Valid      Outcome = iota
	Incomplete         // events are missing, and nothing is wrong that they could not explain
	Invalid
)

func (o Outcome) String() string { return [...]string{"valid", "incomplete", "invalid"}[o] }

// Verdict is the result of one machine.
type Verdict struct {
	Machine string
	Outcome Outcome
	Events  int64 // that the machine looked at

	// The first event that broke the rules, if any did, with its time and the state that it conflicts with.
	Event, State string
	Time         model.Time
}

// String is safe for a terminal. It takes several lines if there is a conflict.
func (v Verdict) String() string {
	head := fmt.Sprintf("%-10s  %s", v.Machine, v.Outcome)
	switch {
	case v.Events == 0:
		return head + ", no events to check"
	case v.Event == "":
		return fmt.Sprintf("%s, %s events checked", head, model.Count(v.Events))
	case v.Outcome == Incomplete:
		return fmt.Sprintf("%s, checked up to %s, where missing events break the sequence:\n  event: %s\n  state: %s",
			head, v.Time, v.Event, v.State)
	}
	return fmt.Sprintf("%s at %s\n  event: %s\n  state: %s", head, v.Time, v.Event, v.State)
}

// Validate runs machines over a log, all in one pass.
func Validate(ctx context.Context, log *ordered.Log, machines []Machine) ([]Verdict, error) {
	return validate(ctx, log, machines, nil, func() error { return nil })
}

// validate tells changed of each step, unless that is nil, and calls flush between batches of events.
func validate(
	ctx context.Context, log *ordered.Log, machines []Machine, changed func(step), flush func() error,
) ([]Verdict, error) {
	verdicts := make([]Verdict, len(machines))
	for _, segment := range log.Segments {
		finishesTwice, err := lacksThreads(ctx, segment)
		if err != nil {
			return nil, err
		}
		checkers := make([]checker, len(machines))
		for i, machine := range machines {
			verdicts[i].Machine = machine.Name
			checkers[i] = checker{
				world: newWorld(finishesTwice, changed), step: machine.step, types: machine.typesIn(segment),
				failed: verdicts[i].Outcome == Invalid,
			}
		}
		if err := check(ctx, segment, checkers, flush); err != nil {
			return nil, err
		}
		for i := range checkers {
			verdicts[i].include(segment, &checkers[i])
		}
	}
	return verdicts, nil
}

func check(ctx context.Context, segment *ordered.Segment, checkers []checker, flush func() error) error {
	var types ordered.Types
	var takers [256][]*checker // by type of event
	for i := range checkers {
		types = types.Union(checkers[i].types)
		for id := range takers {
			if checkers[i].types.Has(eventlog.ID(id)) {
				takers[id] = append(takers[id], &checkers[i])
			}
		}
	}
	return ordered.Walk(ctx, segment.Pages(), ordered.Select(types), nil, func(batch *ordered.Batch, _ *struct{}) error {
		for i := range batch.Len() {
			item := batch.At(i)
			for _, c := range takers[item.ID] {
				if !c.failed {
					c.take(item)
				}
			}
		}
		return flush()
	})
}

func (v *Verdict) include(segment *ordered.Segment, c *checker) {
	v.Events += c.events
	outcome := Valid
	if segment.Partial {
		outcome = Incomplete
	} else if len(c.waiting) > 0 {
		outcome = Invalid
	}
	if len(c.waiting) > 0 && (v.Event == "" || outcome > v.Outcome) {
		event := c.waiting[0].Event
		v.Event = string(appendEvent(nil, eventlog.Printer{Header: segment.Header}, event, false))
		v.State = c.conflict
		v.Time = model.Time(min(event.Time, uint64(model.Forever)))
	}
	v.Outcome = max(v.Outcome, outcome)
}
