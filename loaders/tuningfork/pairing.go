package tuningfork

import "fermata/model"

// openStart is a start that waits for its stop. It is in two lists: its timer's, and its timer's within its feedlet.
type openStart struct {
	time         model.Time
	ticket       int // the caller's own
	feedlet      int32
	earlier      int32 // in the timer's list; 0 is none
	later        int32
	earlierOfOwn int32
}

// timerState is the open starts of one timer.
type timerState struct {
	latest   int32
	own      map[int32]*int32 // the latest of each feedlet
	recent   [16]ownEntry     // saves the map's lookup while few feedlets have the timer
	unclosed int
	unopened int
	sought   bool // a stop has looked beyond its feedlet
}

type ownEntry struct {
	feedlet int32
	latest  *int32
}

func (t *timerState) ownLatest(feedlet int32) *int32 {
	entry := &t.recent[uint(feedlet)%uint(len(t.recent))]
	if entry.latest == nil || entry.feedlet != feedlet {
		t.lookUp(entry, feedlet)
	}
	return entry.latest
}

func (t *timerState) lookUp(entry *ownEntry, feedlet int32) {
	if t.own == nil {
		t.own = map[int32]*int32{}
	}
	if t.own[feedlet] == nil {
		t.own[feedlet] = new(int32)
	}
	*entry = ownEntry{feedlet, t.own[feedlet]}
}

// pairer matches a stop with the latest open start of its own feedlet or else, unless the timer is local, of any.
type pairer struct {
	timers []timerState
	starts []openStart // the first is a placeholder for none
	free   []int32
}

func (p *pairer) timer(index int32) *timerState {
	for int(index) >= len(p.timers) {
		p.timers = append(p.timers, timerState{})
	}
	return &p.timers[index]
}

func (p *pairer) start(kind *eventType, e *cursor, ticket int) {
	for len(p.free) == 0 {
		if p.starts = append(p.starts, openStart{}); len(p.starts) > 1 {
			p.free = append(p.free, int32(len(p.starts)-1))
		}
	}
	slot := p.free[len(p.free)-1]
	p.free = p.free[:len(p.free)-1]

	t := p.timer(kind.timer)
	own := t.ownLatest(e.feedlet)
	start := &p.starts[slot]
	start.time, start.ticket, start.feedlet = e.time, ticket, e.feedlet
	start.earlier, start.later, start.earlierOfOwn = t.latest, 0, *own
	p.starts[t.latest].later = slot
	t.latest, *own = slot, slot
	t.unclosed++
}

// stop returns the start that it closes, which is valid until the next call, or nil.
func (p *pairer) stop(kind *eventType, e *cursor, types *typeTable) *openStart {
	t := p.timer(kind.timer)
	own := t.ownLatest(e.feedlet)
	if *own == 0 && !types.timers[kind.timer].local {
		if t.sought = true; t.latest != 0 {
			own = t.ownLatest(p.starts[t.latest].feedlet)
		}
	}
	slot := *own
	if slot == 0 || p.starts[slot].time > e.time {
		t.unopened++
		return nil
	}
	start := &p.starts[slot]
	*own, p.starts[start.earlier].later = start.earlierOfOwn, start.later
	if start.later == 0 {
		t.latest = start.earlier
	} else {
		p.starts[start.later].earlier = start.earlier
	}
	t.unclosed--
	p.free = append(p.free, slot)
	return start
}

func (p *pairer) orderMatters() bool { return handedOver(p) }

// handedOver reports whether a stop may belong to a start in another feedlet, of all that the pairers have seen.
func handedOver(pairers ...*pairer) bool {
	sought, feedlets := map[int]bool{}, map[int]int{}
	for _, p := range pairers {
		for i := range p.timers {
			sought[i], feedlets[i] = sought[i] || p.timers[i].sought, feedlets[i]+len(p.timers[i].own)
			if sought[i] && feedlets[i] > 1 {
				return true
			}
		}
	}
	return false
}
