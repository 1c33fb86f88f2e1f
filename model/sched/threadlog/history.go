package threadlog

import (
	"context"
	"sort"

	"fermata/model"
)

const pageTransitions = 1024

// The fields of a transition that a history keeps.
const (
	timeField = iota
	threadField
	wakerField
	ownerField
	stackField
	kindField
	reasonField
	fieldCount
)

type fields [fieldCount]int64

func (f *fields) unpack(change *model.Transition) {
	change.Time = model.Time(f[timeField])
	change.Thread = model.ThreadID(f[threadField])
	change.Waker = model.ThreadID(f[wakerField])
	change.Owner = model.ThreadID(f[ownerField])
	change.Stack = model.StackID(f[stackField])
	change.Kind = model.TransitionKind(f[kindField])
	change.Reason = model.ReasonID(f[reasonField])
}

// history is the model.ThreadHistory of a Log, in a few bytes for each transition. A copy is a snapshot.
type history struct {
	columns [fieldCount]model.Packed
	resumes model.Column[resumePoint]
	initial model.Column[initialState]
}

// resumePoint is where a replay can start.
type resumePoint struct {
	next   int   // the transition after it
	latest []int // the last before it of each live thread, in order; ^i stands for initial state i
}

// initialState is a thread's state at time zero.
type initialState struct {
	model.Transition
	missedBy int // so many resume points were made before it was known
}

func (h *history) len() int { return h.columns[timeField].Len() }

func (h *history) time(i int) model.Time { return model.Time(h.columns[timeField].At(i)) }

// search returns the first transition at or after a time.
func (h *history) search(at model.Time) int {
	return sort.Search(h.len(), func(i int) bool { return h.time(i) >= at })
}

func (h *history) append(change *model.Transition) {
	h.columns[timeField].Append(int64(change.Time))
	h.columns[threadField].Append(int64(change.Thread))
	h.columns[wakerField].Append(int64(change.Waker))
	h.columns[ownerField].Append(int64(change.Owner))
	h.columns[stackField].Append(int64(change.Stack))
	h.columns[kindField].Append(int64(change.Kind))
	h.columns[reasonField].Append(int64(change.Reason))
}

// state returns a transition that puts its thread in the state that an entry of a resume point stands for.
func (h *history) state(i int) (change model.Transition) {
	if i < 0 {
		return h.initial.At(^i).Transition
	}
	var f fields
	for field := range f {
		f[field] = h.columns[field].At(i)
	}
	f.unpack(&change)
	if change.Kind != model.Create {
		change.Waker = 0 // of a wait that the replay will not see
	}
	return change
}

// resumeBefore returns the last resume point up to a transition, with the initial states that it missed.
func (h *history) resumeBefore(transition int) (point resumePoint) {
	count := sort.Search(h.resumes.Len(), func(i int) bool { return h.resumes.At(i).next > transition })
	for i, state := range h.initial.Between(0, h.initial.Len()) {
		if state.missedBy >= count {
			point.latest = append(point.latest, ^i)
		}
	}
	if count > 0 {
		kept := h.resumes.At(count - 1)
		point = resumePoint{kept.next, append(point.latest, kept.latest...)}
	}
	return point
}

// Replay starts at the last resume point before r.
func (h *history) Replay(ctx context.Context, r model.Range, visit func(*model.Transition) error) error {
	point := h.resumeBefore(h.search(r.From))
	var change model.Transition
	for _, i := range point.latest {
		change = h.state(i)
		if err := visit(&change); err != nil {
			return err
		}
	}
	var block [fieldCount][model.PackedBlock]int64
	var f fields
	for i, end := point.next, h.search(r.To); i < end && ctx.Err() == nil; {
		for field := range block {
			h.columns[field].Unpack(i, &block[field])
		}
		for at := i % model.PackedBlock; at < model.PackedBlock && i < end; at, i = at+1, i+1 {
			for field := range f {
				f[field] = block[field][at]
			}
			f.unpack(&change)
			if err := visit(&change); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// pagesIn returns the pages, from i up to j, that may hold transitions in r or the states at its start.
func (h *history) pagesIn(r model.Range) (i, j int) {
	return (h.search(r.From) - 1) / pageTransitions, (h.search(r.To) + pageTransitions - 1) / pageTransitions
}

func (h *history) Pages(r model.Range) int {
	i, j := h.pagesIn(r)
	return max(j-i, 0)
}

func (h *history) Widen(r model.Range, before, after int) model.Range {
	i, j := h.pagesIn(r)
	wide := model.Everything()
	if first := (i - before) * pageTransitions; first > 0 {
		wide.From = min(h.time(first), r.From)
	}
	if end := (j + after) * pageTransitions; end < h.len() {
		wide.To = max(h.time(end), r.To)
	}
	return wide
}
