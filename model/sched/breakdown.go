package sched

import (
	"cmp"
	"context"
	"slices"

	"fermata/model"
)

// Breakdown says where the time of a span or a range went. It is what explain --json prints.
type Breakdown struct {
	From   model.Time `json:"from_ns"`
	To     model.Time `json:"to_ns"`
	Thread string     `json:"thread,omitempty"` // of a span
	Parts  []Part     `json:"parts"`            // longest first; they add up to the length
	// Path is the chain of wake-ups in order of time: of a span, or of a range's longest block. A long one has only its
	// longest stays, and a span that waited for no other thread has none.
	Path    []Stay `json:"path,omitempty"`
	LeftOut int    `json:"stays_left_out,omitempty"`
}

// Part is the time that was spent in one state for one cause.
type Part struct {
	State model.ThreadState `json:"state"`
	Time  model.Time        `json:"ns"`
	Cause
	place model.Range // its longest stretch
}

// Cause is who or what some time is due to.
type Cause struct {
	Culprit string `json:"culprit,omitempty"` // a thread, a peer, a file, or the kind of a collection
	Detail  string `json:"detail,omitempty"`  // a phrase: "blocked on an MVar, while “janitor” was sleeping"
	Code    string `json:"code,omitempty"`    // the innermost frames of the culprit's stack
	track   string
}

// Stay is a path's time on one thread, with what the thread did longest in it.
type Stay struct {
	From   model.Time        `json:"from_ns"`
	To     model.Time        `json:"to_ns"`
	Thread string            `json:"thread"`
	State  model.ThreadState `json:"state"`
	Detail string            `json:"detail"`
	Code   string            `json:"code,omitempty"`
	track  string
}

// namedSync is the share of the whole from which a wait for threads to stop is worth asking who was last.
const namedSync = 1000

// ledger adds up the parts of a breakdown. Until the end they are told apart by numbers, since there may be millions.
type ledger struct {
	trace    *model.Trace
	threads  *model.Threads // nil if what they did is not recorded
	whole    model.Range
	entries  map[entryKey]*entry
	stops    map[stopKey]*Part
	path     path
	followed bool                // the path has left the thread whose time it is
	samples  *model.StackSamples // of running code; may be nil
}

type entryKey struct {
	reason model.ReasonID // of the thread whose time it is
	doing                 // of the culprit
	stack  model.StackID
	target string
	own    bool // the culprit is that same thread
}

// doing is a thread and its reason.
type doing struct {
	thread model.ThreadID
	reason model.ReasonID
}

type entry struct {
	total   model.Time
	longest model.Range
}

type stopKey struct {
	part int
	kind *model.Kind
	last string
}

func newLedger(ctx context.Context, trace *model.Trace, r model.Range) (*ledger, *index, error) {
	l := &ledger{trace: trace, whole: r, entries: map[entryKey]*entry{}, stops: map[stopKey]*Part{}}
	if trace.Threads == nil || trace.Threads.History == nil {
		return l, nil, nil
	}
	l.threads = trace.Threads
	x, err := indexOf(ctx, l.threads)
	for _, profile := range trace.Profiles {
		if profile.ID == model.CPUProfile && err == nil && l.threads.Stacks != nil {
			l.samples, err = profile.Samples.Get(ctx)
		}
	}
	return l, x, err
}

// ExplainSpan divides a span's length by what its thread was doing, and follows its waits to those who caused them.
func ExplainSpan(ctx context.Context, trace *model.Trace, span model.Interval) (*Breakdown, error) {
	l, x, err := newLedger(ctx, trace, span.Range)
	if err != nil {
		return nil, err
	}
	var start, end model.ThreadID
	if x != nil && trace.Spans == x.Spans { // and not spans that the user has paired
		start, end = spanThreads(x.Threads, span)
	}
	if start == 0 {
		_, err = l.addStops(ctx, trace.Stops, span.Range)
		return l.close(), err
	}
	c := newChain(x)
	err = c.walk(ctx, start, end, span.Range, func(s step) error { return l.addStep(ctx, c, s) })
	breakdown := l.close()
	breakdown.Thread = spanThreadName(x.Threads, span)
	return breakdown, err
}

func (l *ledger) addStep(ctx context.Context, c *chain, s step) error {
	if s.Reason == model.ReasonFinished {
		return nil
	}
	if c.leadsOn(s) {
		root, err := l.follow(ctx, c, s)
		if err != nil {
			return err
		}
		l.add(s.Reason, root, root.Thread == s.Thread, s.Range, s.Length())
		return nil
	}
	l.path.add(l.stoppedIfMostly(s))
	length := s.Length()
	if heldByStops(l.threads, s.Reason) {
		stopped, err := l.addStops(ctx, l.threads.Processes[s.process].Stops, s.Range)
		if err != nil {
			return err
		}
		length -= stopped
		if stopped > length { // whoever ran meanwhile was holding up the stop
			s.hog = 0
		}
	}
	if s.hog != 0 {
		l.add(s.Reason, step{Period: Period{Thread: s.hog, Reason: model.ReasonRunning}}, false, s.Range, length)
	} else {
		l.add(s.Reason, s, true, s.Range, length)
	}
	return nil
}

// follow adds the chain behind a wait to the path, and returns the step that is most to blame.
func (l *ledger) follow(ctx context.Context, c *chain, wait step) (step, error) {
	l.followed = true
	blamed := blame{}
	err := c.follow(ctx, wait, func(s step) {
		s = l.stoppedIfMostly(s)
		blamed[s.Thread] = blamed[s.Thread].with(s)
		l.path.add(s)
	})
	if err != nil {
		return step{}, err
	}
	return blamed.root(), nil
}

func (l *ledger) stoppedIfMostly(s step) step {
	stops := &l.threads.Processes[s.process].Stops.List
	if heldByStops(l.threads, s.Reason) && stops.Covered(s.Range) > s.Length()/2 {
		s.Reason = model.ReasonStopped
	}
	return s
}

// add books some time of r, spent for a reason, to a culprit's step.
func (l *ledger) add(reason model.ReasonID, culprit step, own bool, r model.Range, time model.Time) {
	if time <= 0 {
		return
	}
	key := entryKey{reason: reason, doing: doing{culprit.Thread, culprit.Reason}, stack: culprit.Stack, own: own}
	if l.threads.Reasons[culprit.Reason].Waits() {
		key.target = waitedOn(l.threads, culprit.Thread, culprit.From).Name
	}
	e := l.entries[key]
	if e == nil {
		e = new(entry)
		l.entries[key] = e
	}
	e.total += time
	if r.Length() > e.longest.Length() {
		e.longest = r
	}
}

// addStops books the stops in r, which may be nil, by their parts. It returns their total.
func (l *ledger) addStops(ctx context.Context, stops *model.Stops, r model.Range) (total model.Time, err error) {
	const sync = 0 // among the named parts
	if stops == nil {
		return 0, nil
	}
	first, end := stops.List.Starting(r)
	for i := max(first-1, 0); i < end; i++ {
		stop := stops.At(i)
		inside := stop.Clip(r)
		if inside != stop.Range {
			stop.Parts = stops.PartsWithin(inside)
		}
		for p, part := range stop.Parts.Named() {
			if part.Time <= 0 {
				continue
			}
			key := stopKey{part: p, kind: stop.Kind}
			var last model.Fact
			if p == sync && part.Time >= l.whole.Length()/namedSync {
				last, err = l.lastToStop(ctx, stops.List.At(i))
			}
			if err != nil {
				return total, err
			}
			if p == sync {
				key = stopKey{last: last.Value.Text}
			}
			if l.stops[key] == nil {
				l.stops[key] = &Part{State: model.ThreadStopped, Cause: stopCause(part.Name, key.kind, last)}
			}
			own := l.stops[key]
			own.Time += part.Time
			if inside.Length() > own.place.Length() {
				own.place = inside
			}
			total += part.Time
		}
	}
	return total, nil
}

func stopCause(part string, kind *model.Kind, last model.Fact) Cause {
	switch {
	case kind != nil && kind.Cause != "":
		name := kind.Name + " (" + kind.Cause + ")"
		return Cause{Culprit: name, Detail: part + ": " + name}
	case kind != nil:
		return Cause{Culprit: kind.Name, Detail: part + ": " + kind.Name}
	case last.Track != "":
		detail := part + ": " + model.Quoted(last.Value.Text) + " was last to stop"
		return Cause{Culprit: last.Value.Text, Detail: detail, track: last.Track}
	case last.Value.Text != "":
		return Cause{Culprit: last.Value.Text, Detail: part + ": " + last.Value.Text + " was last to stop"}
	}
	return Cause{Detail: part + ": waiting for every thread to stop"}
}

func (l *ledger) lastToStop(ctx context.Context, stop model.Interval) (model.Fact, error) {
	if l.trace.DescribeStop == nil {
		return model.Fact{}, nil
	}
	sections, err := l.trace.DescribeStop(ctx, stop)
	for _, section := range sections {
		for _, fact := range section.Facts {
			if fact.Key == model.KeyLastToStop {
				return fact, err
			}
		}
	}
	return model.Fact{}, err
}

// close words the parts, joins those that read alike, and calls the rest of the time unknown.
func (l *ledger) close(more ...Part) *Breakdown {
	parts := more
	for _, part := range l.stops {
		parts = append(parts, *part)
	}
	for key, e := range l.entries {
		parts = append(parts, Part{l.threads.Reasons[key.reason].State, e.total, l.cause(key, e.longest), e.longest})
	}
	slices.SortFunc(parts, longestFirst)
	left := l.whole.Length()
	joined := map[Part]*Part{}
	join := func(part Part) {
		part.Time = min(part.Time, left) // the stops of processes that ran side by side may overlap
		if part.Time <= 0 {
			return
		}
		left -= part.Time
		key := Part{State: part.State, Cause: Cause{Culprit: part.Culprit, Detail: part.Detail, Code: part.Code}}
		if joined[key] == nil {
			joined[key] = &part
		} else {
			joined[key].Time += part.Time
		}
	}
	for _, part := range parts {
		join(part)
	}
	join(Part{State: model.ThreadUnknown, Time: left, Cause: Cause{Detail: l.unknownDetail()}})

	b := &Breakdown{From: l.whole.From, To: l.whole.To, Parts: []Part{}}
	for _, part := range joined {
		b.Parts = append(b.Parts, *part)
	}
	slices.SortFunc(b.Parts, longestFirst)
	b.Path, b.LeftOut = l.stays()
	return b
}

func longestFirst(a, b Part) int {
	return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.place.From, b.place.From),
		cmp.Compare(a.Detail, b.Detail), cmp.Compare(a.Culprit, b.Culprit), cmp.Compare(a.Code, b.Code))
}

func (l *ledger) unknownDetail() string {
	switch {
	case l.threads == nil:
		return "the trace does not record what threads did"
	case l.threads.WaitsOnly:
		return "running, or in waits that were not recorded"
	}
	return "no thread was recorded"
}
