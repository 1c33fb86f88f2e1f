package jvm

import (
	"sort"

	"fermata/model"
)

// rewind is a doubt: the stamps have fallen far back. That is a new run, a copy of what was read already, or a clock
// that was set. Only the next pause can tell, so what comes before it is held.
type rewind struct {
	offset int64
	first  stamp
	held   []token
}

const (
	maxHeld = 1 << 16
	maxRuns = 100_000
	// startUpTime is an uptime so early that a log which begins there is taken to hold the JVM's start.
	startUpTime = 10 * model.Second
)

func (b *builder) startRun(offset int64) {
	var from model.Time
	if len(b.runs) > 0 {
		from = b.now()
		b.endShenandoahCycle()
		b.endHeap(from)
		b.heapMap.driver.EndRun(from)
	}
	b.runs = append(b.runs, run{Range: model.Range{From: from, To: from}, offset: offset})
	b.run = &b.runs[len(b.runs)-1]
	b.state = runState{pauseEnd: from, lastID: noID, lastEvacuationID: noID, markingFrom: -1, heap: heapState{after: unknown()}}
}

// restart begins a new run, and gives it what was held.
func (b *builder) restart(offset int64) {
	r := b.state.rewind
	if r == nil || b.state.replaying {
		b.startRun(offset)
		return
	}
	b.startRun(r.offset)
	b.run.clock.advance(&r.first)
	b.release(r)
}

func (b *builder) release(r *rewind) {
	for i := range r.held {
		b.record(&r.held[i])
	}
}

// now is the end of the axis so far.
func (b *builder) now() model.Time {
	if r := b.run; r.clock.running {
		r.settleOrigin(r.clock.first)
		r.To = max(r.To, r.place(r.clock.latest))
	}
	return b.run.To
}

// hasFallen reports whether a stamp lies further back than interleaving explains.
func (b *builder) hasFallen(s *stamp) bool {
	c := &b.run.clock
	reading, met := c.reading(s)
	return met && liesFarBefore(reading, c.latest, b.state.longest, c.isUptime)
}

// observe moves the clock to a token's stamp, and reports whether the token is sure to belong to the current run.
func (b *builder) observe(t *token) bool {
	if t.traits&lostStamp != 0 && t.line != b.strayLine {
		b.strayLine = t.line
		b.notice(t.line, "a time stamp is far from those around it, so it is ignored and the line's place in time is a guess")
	}
	if t.stamp.has&mayBeGlued != 0 {
		t.stamp.uptime = withoutGluedDigits(t.stamp.uptime, b.run.clock.latest)
	}
	if t.stamp.pid != 0 {
		if b.state.pid != 0 && b.state.pid != t.stamp.pid {
			b.finish()
			b.restart(t.offset)
		}
		b.state.pid = t.stamp.pid
	}
	if t.stamp.has == 0 {
		return b.state.rewind == nil
	}
	if b.hasFallen(&t.stamp) {
		if b.state.rewind == nil {
			b.state.rewind = &rewind{offset: t.offset, first: t.stamp}
		}
		return false
	}
	if r := b.state.rewind; r != nil {
		// The stamps have caught up without a pause. Either one was damaged, or a new run has outlived the old.
		if !b.state.replaying && len(r.held) >= 3 && r.first.has&hasUptime != 0 && r.first.uptime < startUpTime {
			b.finish()
			b.restart(r.offset)
		} else if b.state.rewind = nil; !b.state.replaying {
			b.release(r)
		}
	}
	b.state.trailing = stamp{}
	b.run.clock.advance(&t.stamp)
	return true
}

// withoutGluedDigits drops leading digits for as long as what is left is not in the past.
func withoutGluedDigits(uptime, latest model.Time) model.Time {
	for unit := 10 * model.Second; unit <= uptime && unit < longestTime; unit *= 10 {
		if uptime%unit >= latest {
			return uptime % unit
		}
	}
	return uptime
}

// tick takes the time of a line that is no event. A date alone may be that of the next run, hours later.
func (b *builder) tick(t *token) {
	switch {
	case t.stamp.has&hasUptime != 0 || !b.run.clock.running || t.traits&lostStamp != 0:
		b.observe(t)
	case !b.run.clock.isUptime:
		b.state.trailing = t.stamp
	}
}

// settleRun decides which run the draft's pause belongs to, given that it is not a copy.
func (b *builder) settleRun(c *class) {
	d, s := &b.draft, &b.state
	numbered := d.id != noID && s.lastID != noID
	renumbered := numbered && (c.evacuates() || c.Full) && (d.id < s.lastEvacuationID-1 || d.id == 0 && s.lastEvacuationID >= 0)
	// A part of another JVM's log would hardly take up the uptime just where this one left it.
	goesOn := d.stamp.has&hasUptime != 0 && d.stamp.uptime-s.latestStart < min(startUpTime, s.latestStart/4)
	switch r := s.rewind; {
	case renumbered && d.id > 0 && r == nil && goesOn:
		b.notice(d.line, "GC(%d) follows GC(%d) while the uptime goes on, so one of these ids is damaged", d.id, s.lastEvacuationID)
		s.lastID, s.lastEvacuationID = d.id, d.id
	case renumbered, b.run.collections > 0 && d.legacy != b.run.legacy:
		b.restart(d.offset)
	case r == nil || !b.hasFallen(&d.stamp):
	case numbered && d.id >= s.lastID-1 && d.id-s.lastID <= maxSkippedIDs, d.stamp.has&hasUptime == 0:
		b.notices.Add(model.Notice{Message: "the clock was set back here; the time between two events is unknown", Line: d.line})
		s.rewind = nil
		b.run.clock.align(&r.first, b.run.clock.latest)
		b.release(r)
	default:
		b.restart(d.offset)
	}
	b.state.replaying = false
	b.run.clock.advance(&d.stamp)
}

// maxSkippedIDs is how many ids a whole log may leave out in a row, for collections that were called off.
const maxSkippedIDs = 8

func (b *builder) noteID(id int32, line int64) {
	if id == noID {
		return
	}
	if last := b.state.lastID; last != noID && id-last > maxSkippedIDs {
		b.notice(line, "GC(%d) to GC(%d) are missing, so counts and totals are a lower bound", last+1, id-1)
	}
	if !b.run.numbered || id < b.run.lowestID {
		b.run.numbered, b.run.lowestID = true, id
	}
	b.run.whole = b.run.whole || id == 0
	b.state.lastID = max(b.state.lastID, id)
}

// original finds the pause of this run that the draft repeats, by id, kind, duration, time and sizes, or returns -1.
func (b *builder) original(c *class) int {
	d, r, count := &b.draft, b.run, b.collections.len()
	reading, stamped := r.clock.reading(&d.stamp)
	if r.collections == 0 || d.id > b.state.lastID || !stamped && (d.id == noID || d.id == 0 && b.state.lastID > 1) {
		return -1
	}
	// Two outputs stamp the same line a little apart. A legacy log has one output, and no ids to tell neighbours by.
	slack := 2 * rounding
	if d.legacy {
		slack = 0
	}
	first, near, heap, start := count-r.collections, count-1, d.spaces[spaceHeap], d.start(reading)
	if !d.legacy && b.idAt(near) == d.id && b.classAt(near) == c {
		if old := b.collection(near); old.length == d.length && (old.heap.after == heap.after || !known(heap.after)) {
			return near // whichever clocks the two outputs use
		}
	}
	switch {
	case stamped && start > b.state.latestStart+slack:
		return -1
	case stamped:
		near = b.firstLogged(start - 2*rounding)
	case known(heap.after): // ids are nearly in order
		near = first + sort.Search(r.collections, func(i int) bool { return b.idAt(first+i) >= d.id-maxSkippedIDs })
	}
	for i := near; i < min(count, near+8*maxSkippedIDs); i++ {
		if b.spanAt(i).Length() != d.length || b.idAt(i) != d.id {
			continue
		}
		old, gap := b.collection(i), b.loggedAt(i)-start
		// G1 gives the sizes of a legacy Full GC twice, rounded differently. Where a copy begins among the details of
		// the latest pause, that has got the sizes of another.
		sameSizes := d.legacy && (c.Full || stamped && d.length > rounding && i == count-1) || !known(heap.after+old.heap.after) || old.heap.before == heap.before && old.heap.after == heap.after
		// ZGC can repeat a pause within a cycle, so one without sizes must repeat the last or be part of a longer copy.
		inOrder := known(heap.after) || d.legacy || i == count-1 || b.state.replaying || stamped && start < b.state.latestStart-slack
		// A young pause that held a Full GC has become one.
		sameKind := (old.class.Name == c.Name || old.class.Full && !d.legacy) && old.class.Cause == c.Cause
		if sameKind && sameSizes && inOrder && (!stamped || max(gap, -gap) <= slack) {
			return i
		}
	}
	return -1
}

// firstLogged returns the run's first collection whose logged start is at or after a reading. It looks from the end,
// since nearly every search is for a pause that has the same stamp as the one before.
func (b *builder) firstLogged(reading model.Time) int {
	count, back := b.collections.len(), 1
	for back < b.run.collections && b.loggedAt(count-back) >= reading {
		back *= 4
	}
	back = min(back, b.run.collections)
	return count - back + sort.Search(back, func(i int) bool { return b.loggedAt(count-back+i) >= reading })
}
