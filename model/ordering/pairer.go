package ordering

import "fermata/model"

// Pairer matches the starts and stops of one sort of span, which come in order of time. Each has an owner, such as a
// thread. A stop ends the latest open start of its own owner or, failing that, the latest of any.
// The zero value is ready to use, and each step takes constant time.
type Pairer struct {
	Unclosed int  // starts that are still open
	Unopened int  // stops that found no start
	Strayed  bool // some stop has looked beyond its owner

	starts  []OpenStart // the first stands for none
	free    []int32     // unused indexes of starts
	latest  int32
	byOwner map[int32]*int32 // the latest start of each owner
	recent  [16]cachedOwner  // saves the map's lookup while there are few owners
}

// OpenStart is a start that waits for its stop.
type OpenStart struct {
	Time  model.Time
	Span  *PendingSpan // as given to Start
	Owner int32

	earlier, later int32 // links in the list of all open starts
	earlierOfOwner int32
}

type cachedOwner struct {
	owner  int32
	latest *int32
}

// Owners returns how many owners it has seen.
func (p *Pairer) Owners() int { return len(p.byOwner) }

func (p *Pairer) latestOf(owner int32) *int32 {
	cached := &p.recent[uint(owner)%uint(len(p.recent))]
	if cached.latest == nil || cached.owner != owner {
		p.lookUp(cached, owner)
	}
	return cached.latest
}

func (p *Pairer) lookUp(cached *cachedOwner, owner int32) {
	if p.byOwner == nil {
		p.byOwner = map[int32]*int32{}
		p.starts = make([]OpenStart, 1)
	}
	if p.byOwner[owner] == nil {
		p.byOwner[owner] = new(int32)
	}
	*cached = cachedOwner{owner, p.byOwner[owner]}
}

// Start opens a span. Its place in a SpanQueue may be nil.
func (p *Pairer) Start(t model.Time, owner int32, span *PendingSpan) {
	own := p.latestOf(owner)
	if len(p.free) == 0 {
		p.free = append(p.free, int32(len(p.starts)))
		p.starts = append(p.starts, OpenStart{})
	}
	slot := p.free[len(p.free)-1]
	p.free = p.free[:len(p.free)-1]

	start := &p.starts[slot]
	start.Time, start.Span, start.Owner = t, span, owner
	start.earlier, start.later, start.earlierOfOwner = p.latest, 0, *own
	p.starts[p.latest].later = slot
	p.latest = slot
	*own = slot
	p.Unclosed++
}

// Stop returns the start that it ends, which is valid until the next call, or nil. A local stop looks only at its owner.
func (p *Pairer) Stop(t model.Time, owner int32, local bool) *OpenStart {
	own := p.latestOf(owner)
	if *own == 0 && !local {
		p.Strayed = true
		if p.latest != 0 {
			own = p.latestOf(p.starts[p.latest].Owner)
		}
	}
	slot := *own
	start := &p.starts[slot]
	if slot == 0 || start.Time > t {
		p.Unopened++
		return nil
	}
	*own = start.earlierOfOwner
	p.starts[start.earlier].later = start.later
	if start.later == 0 {
		p.latest = start.earlier
	} else {
		p.starts[start.later].earlier = start.earlier
	}
	p.Unclosed--
	p.free = append(p.free, slot)
	return start
}
