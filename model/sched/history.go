package sched

import (
	"context"
	"encoding/binary"
	"slices"
	"sort"

	"fermata/model"
)

const pageTransitions = 1024

// history is the model.ThreadHistory of a Log. A copy is a snapshot.
//
// A transition takes a few bytes, as varints. Some pages begin with a checkpoint: the state of every live thread, from
// which a replay can start. Checkpoints are far enough apart to add no more than a quarter to the transitions.
type history struct {
	pages           model.Column[page]
	open            page
	count           int // of the transitions in the open page
	sinceCheckpoint int
	end             model.Time
	initial         model.Column[initialState]
}

// initialState is a thread's state at time zero.
type initialState struct {
	model.Transition
	missedBy int // the last page whose checkpoint was made before it was known
}

type page struct {
	start      model.Time
	data       []byte
	checkpoint []byte
	resumeAt   int // the latest page that has a checkpoint, or else the first
}

// A transition begins with a byte that holds its reason and these flags.
const (
	flagCreate = (model.MaxReason + 1) << iota
	flagWaker
	flagPlace // it has a stack, an owner or both
)

func encode(data []byte, change *model.Transition, previous model.Time) []byte {
	head := byte(change.Reason)
	if change.Kind == model.Create {
		head |= flagCreate
	}
	if change.Waker != 0 {
		head |= flagWaker
	}
	if change.Stack != 0 || change.Owner != 0 {
		head |= flagPlace
	}
	data = append(data, head)
	data = binary.AppendUvarint(data, uint64(change.Time-previous))
	data = binary.AppendUvarint(data, uint64(change.Thread))
	if head&flagWaker != 0 {
		data = binary.AppendUvarint(data, uint64(change.Waker))
	}
	if head&flagPlace != 0 {
		data = binary.AppendUvarint(data, uint64(change.Stack))
		data = binary.AppendUvarint(data, uint64(change.Owner))
	}
	return data
}

// decode visits the transitions in data that come before until. The first one's time is counted from start.
func decode(data []byte, start, until model.Time, visit func(*model.Transition) error) error {
	next := func() uint64 {
		value, size := binary.Uvarint(data)
		data = data[size:]
		return value
	}
	change := new(model.Transition)
	for at := start; len(data) > 0; {
		head := data[0]
		data = data[1:]
		at += model.Time(next())
		if at >= until {
			break
		}
		*change = model.Transition{Time: at, Thread: model.ThreadID(next()), Reason: model.ReasonID(head & model.MaxReason)}
		if head&flagCreate != 0 {
			change.Kind = model.Create
		}
		if head&flagWaker != 0 {
			change.Waker = model.ThreadID(next())
		}
		if head&flagPlace != 0 {
			change.Stack = model.StackID(next())
			change.Owner = model.ThreadID(next())
		}
		if err := visit(change); err != nil {
			return err
		}
	}
	return nil
}

func (h *history) append(change *model.Transition) {
	if h.count == 0 {
		h.open.start = change.Time
		h.end = change.Time
	}
	h.open.data = encode(h.open.data, change, h.end)
	h.end = change.Time
	h.count++
	h.sinceCheckpoint++
	if h.count == pageTransitions {
		full := h.open
		full.data = slices.Clone(full.data) // without room to spare
		h.pages.Append(full)
		h.open = page{data: make([]byte, 0, len(full.data)*5/4), resumeAt: full.resumeAt}
		h.count = 0
	}
}

func (h *history) wantsCheckpoint(liveThreads int) bool {
	return h.count == 0 && h.sinceCheckpoint >= 4*max(liveThreads, pageTransitions)
}

// addCheckpoint gives the open page, which is still empty, the states of the live threads.
func (h *history) addCheckpoint(states []model.Transition) {
	sort.SliceStable(states, func(i, j int) bool { return states[i].Time < states[j].Time })
	var previous model.Time
	for i := range states {
		h.open.checkpoint = encode(h.open.checkpoint, &states[i], previous)
		previous = states[i].Time
	}
	h.open.resumeAt = h.pages.Len()
	h.sinceCheckpoint = 0
}

func (h *history) len() int { return h.pages.Len() + min(h.count, 1) }

func (h *history) page(i int) page {
	if i == h.pages.Len() {
		return h.open
	}
	return h.pages.At(i)
}

// pagesIn returns the pages, from i up to j, that may hold transitions in r or the states at its start.
func (h *history) pagesIn(r model.Range) (i, j int) {
	search := func(t model.Time) int {
		return sort.Search(h.len(), func(i int) bool { return h.page(i).start >= t })
	}
	return max(search(r.From)-1, 0), search(r.To)
}

// Replay starts at the last checkpoint before r.
func (h *history) Replay(ctx context.Context, r model.Range, visit func(*model.Transition) error) error {
	first, end := h.pagesIn(r)
	first = h.page(first).resumeAt
	for _, state := range h.initial.Between(0, h.initial.Len()) {
		if state.missedBy < first {
			continue
		}
		if err := visit(&state.Transition); err != nil {
			return err
		}
	}
	if err := decode(h.page(first).checkpoint, 0, r.To, visit); err != nil {
		return err
	}
	for i := first; i < end; i++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		p := h.page(i)
		if err := decode(p.data, p.start, r.To, visit); err != nil {
			return err
		}
	}
	return nil
}

func (h *history) Pages(r model.Range) int {
	i, j := h.pagesIn(r)
	return max(j-i, 0)
}

func (h *history) Widen(r model.Range, before, after int) model.Range {
	i, j := h.pagesIn(r)
	wide := model.Everything()
	if i-before > 0 {
		wide.From = min(h.page(i-before).start, r.From)
	}
	if j+after < h.len() {
		wide.To = max(h.page(j+after).start, r.To)
	}
	return wide
}
