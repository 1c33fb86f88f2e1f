package sched

import (
	"cmp"
	"slices"

	"fermata/model"
)

// What a section lists at most.
const (
	listedCauses = 4 // of each state
	listedStays  = 10
)

// cause words an entry, given its longest stretch.
func (l *ledger) cause(key entryKey, r model.Range) Cause {
	threads := l.threads
	cause := Cause{
		Culprit: threads.Name(key.thread, r.From), Code: l.code(key.doing, key.stack, r), track: threads.Track(key.thread),
	}
	reason := threads.Reasons[key.reason]
	who := threads.Phrase(key.thread, r.From)
	activity := l.activity(key.doing.reason, key.target)
	switch {
	case key.doing.reason == model.ReasonFinished:
		cause.Detail = l.activity(key.reason, key.target) + ", until " + who + " let go"
	case !key.own && key.reason == model.ReasonUnseen:
		cause.Detail = "waiting for " + who + ", which was " + activity
	case !key.own:
		cause.Detail = reason.Name + ", while " + who + " was " + activity
	case reason.State == model.ThreadRunnable:
		return Cause{Detail: "waiting for a " + threads.ProcessorNoun}
	default:
		cause.Detail = who + " was " + activity
		if key.target != "" || reason.State == model.ThreadUnknown {
			cause.Detail = activity
		}
		if reason.State == model.ThreadBlocked || key.target != "" { // a thread is not to blame for its own block
			cause.Culprit = key.target
		}
	}
	return cause
}

func (l *ledger) activity(reason model.ReasonID, target string) string {
	if target == "" {
		return l.threads.Reasons[reason].Name
	}
	return l.threads.Reasons[reason].Name + " (" + target + ")"
}

// code names where a thread waited or, failing that, where most of its samples in r were taken.
func (l *ledger) code(d doing, stack model.StackID, r model.Range) string {
	if stack != 0 {
		return stackText(l.threads.Stacks, stack)
	}
	state := l.threads.Reasons[d.reason].State
	if l.samples == nil || state != model.ThreadRunning && state != model.ThreadUnknown {
		return ""
	}
	counts := map[model.StackID]int{}
	for sample := range l.samples.In(r) {
		if sample.Thread != d.thread {
			continue
		}
		counts[sample.Stack]++
		if counts[sample.Stack] > counts[stack] {
			stack = sample.Stack
		}
	}
	return stackText(l.samples.Stacks, stack)
}

func (l *ledger) stays() (stays []Stay, leftOut int) {
	l.path.keepLongest()
	legs := l.path.legs
	ownOnly := len(legs) == 1 && legs[0].Range == l.whole && !l.followed
	if ownOnly {
		return nil, 0
	}
	names := map[model.ThreadID]string{}
	for _, leg := range slices.Backward(legs) {
		id := leg.shares[0].longest.Thread
		names[id] = l.threads.Name(id, leg.From)
	}
	tellApart(l.threads, names)
	for _, leg := range legs {
		most := leg.shares.largest()
		s := most.longest
		detail := l.activity(s.Reason, waitedOn(l.threads, s.Thread, s.From).Name)
		if most.total < leg.Length()/10*9 {
			detail = "mostly " + detail
		}
		stays = append(stays, Stay{
			From: leg.From, To: leg.To, Thread: names[s.Thread], State: l.threads.Reasons[s.Reason].State,
			Detail: detail, Code: l.code(doing{s.Thread, s.Reason}, s.Stack, s.Range), track: l.threads.Track(s.Thread),
		})
	}
	return stays, l.path.dropped
}

// Legs places the path on the threads' lanes.
func (b *Breakdown) Legs() model.Path {
	legs := make(model.Path, len(b.Path))
	for i, stay := range b.Path {
		legs[i] = model.Leg{Range: model.Range{From: stay.From, To: stay.To}, Track: stay.track}
	}
	return legs
}

// Sections lays out the states, the longest first and each with its main causes, and then the path.
func (b *Breakdown) Sections() []model.Section {
	if len(b.Parts) == 0 {
		return nil
	}
	section := model.Section{Title: "Where the time went"}
	totals := map[model.ThreadState]model.Time{}
	for _, part := range b.Parts {
		totals[part.State] += part.Time
	}
	order := states()
	slices.SortStableFunc(order[:], func(a, b model.ThreadState) int { return cmp.Compare(totals[b], totals[a]) })
	for _, state := range order[:len(totals)] {
		share := model.Share(totals[state], b.To-b.From).String()
		section.Facts = append(section.Facts, model.Fact{
			Name: state.Title(), Key: model.KeyPart, Tone: state.Tone(),
			Value: model.Duration(totals[state]).With("(" + share + ")"),
		})
		section.Facts = append(section.Facts, b.causeFacts(state)...)
	}
	if len(b.Path) == 0 {
		return []model.Section{section}
	}
	return []model.Section{section, b.pathSection()}
}

// causeFacts leaves out the causes that took under a hundredth of the whole.
func (b *Breakdown) causeFacts(state model.ThreadState) (facts []model.Fact) {
	var listed int
	var others model.Time
	for _, part := range b.Parts {
		if part.State != state {
			continue
		}
		if listed == listedCauses || part.Time < (b.To-b.From)/100 {
			others += part.Time
			continue
		}
		listed++
		fact := model.Fact{Name: part.Detail, Value: model.Duration(part.Time), Depth: 1, Track: part.track}
		if part.place.Length() > 0 {
			fact.Place = &part.place
		}
		facts = append(facts, fact)
		facts = appendCode(facts, part.Code, 2)
	}
	if listed > 0 && others > 0 {
		facts = append(facts, model.Fact{Name: "other causes", Value: model.Duration(others), Depth: 1})
	}
	return facts
}

func appendCode(facts []model.Fact, code string, depth int) []model.Fact {
	if code == "" {
		return facts
	}
	return append(facts, model.Fact{Name: "in", Value: model.Text(code), Depth: depth})
}

func (b *Breakdown) pathSection() model.Section {
	section := model.Section{Title: "Path of wake-ups", Path: b.Legs()}
	if b.Thread == "" {
		section.Title += " in the longest block"
	}
	shortest := (b.Path[len(b.Path)-1].To - b.Path[0].From) / 1000
	listed := slices.DeleteFunc(slices.Clone(b.Path), func(stay Stay) bool { return stay.To-stay.From < shortest })
	slices.SortStableFunc(listed, func(a, b Stay) int { return cmp.Compare(b.To-b.From, a.To-a.From) })
	listed = listed[:min(len(listed), listedStays)]
	slices.SortFunc(listed, func(a, b Stay) int { return cmp.Compare(a.From, b.From) })
	for _, stay := range listed {
		place := model.Range{From: stay.From, To: stay.To}
		section.Facts = append(section.Facts, model.Fact{
			Name: stay.Thread + ", " + stay.Detail, Value: model.Duration(place.Length()), Place: &place, Track: stay.track,
		})
		section.Facts = appendCode(section.Facts, stay.Code, 1)
	}
	if more := len(b.Path) + b.LeftOut - len(listed); more > 0 {
		section.Lines = []string{"and " + model.Counted(more, "shorter step")}
	}
	return section
}
