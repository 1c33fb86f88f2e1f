package holdups

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"fermata/model"
	"fermata/model/profile"
)

const idSlowIO = "slow-io"

var (
	ioLength = model.Threshold{Name: "slow_io_ms", Default: 100}
	ioShare  = model.Threshold{Name: "slow_io_percent", Default: 5}
)

// request is a span with the waits of its thread that lie inside it.
type request struct {
	model.Range
	name  string
	waits []wait
}

// inSpans groups waits, given in order of their ends, by the innermost span around each. A span that lasts for most
// of the trace, such as a session, is no request.
func (s *scope) inSpans(ctx context.Context, waits []wait) ([]*request, error) {
	if s.trace.Spans == nil || s.threads.SpanThread == nil {
		return nil, nil
	}
	byThread := map[model.ThreadID][]wait{}
	for _, w := range waits {
		byThread[w.Thread] = append(byThread[w.Thread], w)
	}
	innermost := map[wait]*request{}
	err := s.trace.EachSpan(ctx, s.r, func(name string, span model.Interval) {
		if span.Length() < shortestWait || span.Length() > s.trace.Watched().Length()/2 {
			return
		}
		var around *request
		for _, w := range endingAfter(byThread[s.threads.SpanThread(span)], span.From) {
			if w.To > span.To {
				break
			}
			if known := innermost[w]; w.From >= span.From && (known == nil || span.Length() < known.Length()) {
				around = cmp.Or(around, &request{Range: span.Range, name: name})
				innermost[w] = around
			}
		}
	})
	var requests []*request
	for _, w := range waits {
		around := innermost[w]
		if around == nil {
			continue
		}
		if around.waits == nil {
			requests = append(requests, around)
		}
		around.waits = append(around.waits, w)
	}
	return requests, err
}

// call is the waits of one function for I/O of one sort.
type call struct {
	waits []wait
	cost  model.Time
}

// calls returns those that pass the thresholds, the costliest first.
func (s *scope) calls(waits []wait) []*call {
	type key struct {
		function string
		reason   model.ReasonID
	}
	byKey := map[key]*call{}
	for _, w := range waits {
		k := key{s.caller(w).FullName(), w.Reason}
		if byKey[k] == nil {
			byKey[k] = &call{}
		}
		byKey[k].waits = append(byKey[k].waits, w)
	}
	maps.DeleteFunc(byKey, func(_ key, c *call) bool {
		ranges := make([]model.Range, len(c.waits))
		for i, w := range c.waits {
			ranges[i] = w.Range
		}
		c.cost = s.covered(ranges)
		return !s.matters(c.cost, c.longest().Range, ioLength, ioShare)
	})
	return slices.SortedFunc(maps.Values(byKey), func(a, b *call) int {
		return cmp.Or(cmp.Compare(b.cost, a.cost), cmp.Compare(a.waits[0].To, b.waits[0].To))
	})
}

func (c *call) longest() wait {
	return slices.MaxFunc(c.waits, func(a, b wait) int { return cmp.Compare(a.Length(), b.Length()) })
}

// findSlowIO looks for a peer or a disk that makes requests slow.
func (s *scope) findSlowIO(ctx context.Context) (*model.Finding, error) {
	var waits []wait
	for _, w := range endingAfter(s.others, s.r.From) {
		if w.From < s.r.To && s.threads.Reasons[w.Reason].State == model.ThreadIO {
			waits = append(waits, w)
		}
	}
	if len(s.calls(waits)) == 0 { // which spares the reading of spans
		return nil, nil
	}
	if s.trace.Spans == nil {
		return s.findSlowCall(waits), nil
	}
	requests, err := s.inSpans(ctx, waits)
	if err != nil {
		return nil, err
	}
	var slow []wait
	around := map[wait]*request{}
	for _, req := range requests {
		var waited model.Time
		for _, w := range req.waits {
			waited += s.lost(w.Range)
			around[w] = req
		}
		if waited >= s.limits.Time(ioLength) && waited >= req.Clip(s.r).Length()/3 {
			slow = append(slow, req.waits...)
		}
	}
	calls := s.calls(slow)
	if len(calls) == 0 {
		return nil, nil
	}
	return s.reportSlowRequests(calls[0], around), nil
}

func (s *scope) reportSlowRequests(c *call, around map[wait]*request) *model.Finding {
	longest := c.longest()
	worst := around[longest]
	held := map[*request]bool{}
	for _, w := range c.waits {
		held[around[w]] = true
	}
	finding, doing := s.reportCall(c)
	finding.Evidence = worst.Range
	finding.Headline = fmt.Sprintf("%s held up %s, for up to %s at once", model.Capitalised(doing),
		model.Counted(len(held), model.Quoted(worst.name)+" span"), longest.Length())
	finding.Detail += " The time goes at the other end: look there, " +
		"or set a timeout, cache the answer or make fewer calls."
	return finding
}

// findSlowCall is for a trace with no spans, where a call that is slow and a wait for work look alike. It passes over
// what plainly waits for work: a read from a client, and a thread that does little else.
func (s *scope) findSlowCall(waits []wait) *model.Finding {
	waited := map[model.ThreadID]model.Time{}
	for _, w := range waits {
		waited[w.Thread] += w.Clip(s.r).Length()
	}
	calls := s.calls(slices.DeleteFunc(waits, func(w wait) bool {
		isIdle := waited[w.Thread] > s.r.Length()/4*3
		return isIdle || w.Length() < s.limits.Time(ioLength) || !isService(s.target(w))
	}))
	if len(calls) == 0 {
		return nil
	}
	finding, doing := s.reportCall(calls[0])
	finding.Severity = model.Info
	finding.Headline = fmt.Sprintf("%s took up to %s at once", model.Capitalised(doing), finding.Evidence.Length())
	finding.Detail += " The trace has no spans, so it cannot tell whether a request was waiting. " +
		"Mark requests as spans to know."
	return finding
}

// isService reports whether a target is a file, or a port under those that systems give to clients.
func isService(target model.Target) bool {
	const firstClientPort = 32768
	port, err := strconv.Atoi(target.Name[strings.LastIndexByte(target.Name, ':')+1:])
	return target.Name != "" && (err != nil || port < firstClientPort)
}

// reportCall starts a finding, and words the call: "reading a socket (db:5432) in Shop.charge (line 12)".
func (s *scope) reportCall(c *call) (finding *model.Finding, doing string) {
	var places profile.Callers
	targets := map[string]model.Time{}
	var total model.Time
	for _, w := range c.waits {
		places.Add(s.caller(w), int64(w.Length()))
		targets[s.target(w).Name] += w.Length()
		total += w.Clip(s.r).Length()
	}
	place, _ := places.Heaviest()
	longest := c.longest()
	names := profile.HeaviestFirst(targets)
	doing = s.threads.Reasons[longest.Reason].Name
	if len(names) > 1 {
		doing += fmt.Sprintf(" (%s and %s)", names[0], model.Counted(len(names)-1, "other"))
	} else if names[0] != "" {
		doing += " (" + names[0] + ")"
	}
	return &model.Finding{
		ID: idSlowIO, Severity: model.Warning, Cost: c.cost, Evidence: longest.Range,
		Track: s.threads.Track(longest.Thread), Culprit: cmp.Or(place.FullName(), names[0]),
		Detail: fmt.Sprintf("It waited %s, for %s in all. Some %s was waiting there for %s of the time.",
			model.Counted(len(c.waits), "time"), total, s.threads.Noun, model.Share(c.cost, s.r.Length())),
	}, doing + in(place)
}
