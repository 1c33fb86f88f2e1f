// Package events shows a trace's raw events as one list in time order, and searches them, without holding them.
//
// A place in the list is a Key, not a row number. A screenful is merged from the few pages whose times overlap it, so
// it costs the same anywhere in a hundred million events.
package events

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"sync"

	"fermata/model"
)

// Key orders events: by time, then by their place in the input.
type Key struct {
	Time   model.Time
	Offset int64
}

// KeyOf returns an event's key.
func KeyOf(event model.Event) Key { return Key{event.Time, event.Offset} }

// At returns the key before every event at t.
func At(t model.Time) Key { return Key{t, math.MinInt64} }

// Next returns the least key after k.
func (k Key) Next() Key { return Key{k.Time, k.Offset + 1} }

// Compare is for sorting.
func (k Key) Compare(other Key) int {
	if k.Time != other.Time {
		return cmp.Compare(k.Time, other.Time)
	}
	return cmp.Compare(k.Offset, other.Offset)
}

// entry is a page with at least one listed event. Every key in it lies from first up to end.
type entry struct {
	first, end  Key
	page, count int32
}

func newEntry(page model.Page, index int) entry {
	return entry{Key{page.Earliest, page.Offset}, Key{page.Last, page.Offset + int64(page.Size)}, int32(index), page.Count}
}

const cachedPages = 256

// List is all of a trace's events, or those that a search found. It is safe on any goroutine, and reads the input.
type List struct {
	Events *model.Events
	// Places holds the times of a search's hits, thinned to what an overview can show.
	Places []model.Time

	byFirst, byEnd []entry
	before         []int64                   // events in the entries before each of byFirst, then in all
	ends           model.Pyramid[model.Time] // of byFirst

	mutex   sync.Mutex
	accepts func(*model.Event) bool // nil accepts all
	cache   map[int32][]model.Event
}

// All lists every event.
func All(events *model.Events) *List { return newList(events, entriesOf(events), nil) }

func entriesOf(events *model.Events) []entry {
	entries := make([]entry, 0, events.Pages.Len())
	for i, page := range events.Pages.Between(0, events.Pages.Len()) {
		if page.Count > 0 {
			entries = append(entries, newEntry(page, i))
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return a.first.Compare(b.first) })
	return entries
}

func newList(events *model.Events, byFirst []entry, accepts func(*model.Event) bool) *List {
	l := &List{Events: events, byFirst: byFirst, byEnd: slices.Clone(byFirst), before: make([]int64, len(byFirst)+1), accepts: accepts}
	slices.SortFunc(l.byEnd, func(a, b entry) int { return a.end.Compare(b.end) })
	for i, e := range byFirst {
		l.before[i+1] = l.before[i] + int64(e.count)
		l.ends.Append(e.end.Time)
	}
	return l
}

// Len returns the number of listed events.
func (l *List) Len() int64 { return l.before[len(l.byFirst)] }

// load returns a page's listed events in order, cut in two at a key.
func (l *List) load(e entry, at Key) (before, from []model.Event, err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	events, cached := l.cache[e.page]
	if !cached {
		page := l.Events.Pages.At(int(e.page))
		data, err := l.Events.Read(page, nil)
		if err != nil {
			return nil, nil, err
		}
		events = l.Events.Codec.Decode(make([]model.Event, 0, page.Count), page, data)
		if l.accepts != nil {
			events = slices.DeleteFunc(events, func(event model.Event) bool { return !l.accepts(&event) })
		}
		slices.SortFunc(events, byKey)
		if l.cache == nil || len(l.cache) == cachedPages {
			l.cache = map[int32][]model.Event{}
		}
		l.cache[e.page] = events
	}
	cut := sort.Search(len(events), func(i int) bool { return KeyOf(events[i]).Compare(at) >= 0 })
	return events[:cut], events[cut:], nil
}

func byKey(a, b model.Event) int { return KeyOf(a).Compare(KeyOf(b)) }

// From returns up to n events, starting with the first at or after a key.
func (l *List) From(at Key, n int) ([]model.Event, error) {
	var found []model.Event
	for i := l.nextOpen(0, at.Time); i < len(l.byFirst) && n > 0; i = l.nextOpen(i+1, at.Time) {
		e := l.byFirst[i]
		if len(found) == n && e.first.Compare(KeyOf(found[n-1])) > 0 {
			break
		}
		if e.end.Compare(at) <= 0 {
			continue
		}
		_, events, err := l.load(e, at)
		if err != nil {
			return nil, err
		}
		found = append(found, events[:min(n, len(events))]...)
		slices.SortFunc(found, byKey)
		found = found[:min(n, len(found))]
	}
	return found, nil
}

// nextOpen returns the first entry from i on that has not ended before t.
func (l *List) nextOpen(i int, t model.Time) int { return l.ends.Next(i, len(l.byFirst), t) }

// Before returns, in order, up to n events that come just before a key.
func (l *List) Before(at Key, n int) ([]model.Event, error) {
	var found []model.Event
	for _, e := range slices.Backward(l.byEnd) {
		if n == 0 || len(found) == n && e.end.Compare(KeyOf(found[0])) <= 0 {
			break
		}
		if e.first.Compare(at) >= 0 {
			continue
		}
		events, _, err := l.load(e, at)
		if err != nil {
			return nil, err
		}
		found = append(found, events[max(len(events)-n, 0):]...)
		slices.SortFunc(found, byKey)
		found = found[max(len(found)-n, 0):]
	}
	return found, nil
}

// started returns how many entries of byFirst begin before a key.
func (l *List) started(at Key) int {
	return sort.Search(len(l.byFirst), func(i int) bool { return l.byFirst[i].first.Compare(at) >= 0 })
}

// Rank returns how many listed events come before a key.
func (l *List) Rank(at Key) (int64, error) {
	started := l.started(at)
	rank := l.before[started]
	for i := l.nextOpen(0, at.Time); i < started; i = l.nextOpen(i+1, at.Time) {
		if l.byFirst[i].end.Compare(at) > 0 {
			_, later, err := l.load(l.byFirst[i], at)
			if err != nil {
				return 0, err
			}
			rank -= int64(len(later))
		}
	}
	return rank, nil
}

// Near returns a key with about the given rank, for a scrollbar. It takes each page's events to be evenly spread.
func (l *List) Near(rank int64) Key {
	if rank <= 0 || len(l.byFirst) == 0 {
		return At(-model.Forever)
	}
	low, high := l.byFirst[0].first.Time, l.byEnd[len(l.byEnd)-1].end.Time+1
	for low < high {
		if middle := low + (high-low)/2; l.estimate(middle) < float64(rank) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return At(low)
}

func (l *List) estimate(t model.Time) float64 {
	started := l.started(At(t))
	rank := float64(l.before[started])
	for i := l.nextOpen(0, t); i < started; i = l.nextOpen(i+1, t) {
		e := l.byFirst[i]
		rank -= float64(e.count) * float64(e.end.Time+1-t) / float64(e.end.Time+1-e.first.Time)
	}
	return rank
}

// Neighbour finds the first event from a key on, or with a direction of -1 the last before it. At an end it may wrap
// round. The rank counts from 1, and is 0 if there is no such event.
func (l *List) Neighbour(from Key, direction int, wrap bool) (key Key, rank int64, err error) {
	fetch, again := l.From, At(-model.Forever)
	if direction < 0 {
		fetch, again = l.Before, At(model.Forever)
	}
	found, err := fetch(from, 1)
	if err == nil && len(found) == 0 && wrap {
		found, err = fetch(again, 1)
	}
	if len(found) == 0 {
		return key, 0, err
	}
	rank, err = l.Rank(KeyOf(found[0]))
	return KeyOf(found[0]), rank + 1, err
}
