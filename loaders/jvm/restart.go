package jvm

import (
	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/precheck"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// rewind is a place where the stamps have fallen far back. That is a new run, a copy of what was read already, or a
// clock that was set. Only the next pause can tell, so what comes before it is held.
type rewind struct {
	offset int64
	first  scan.Stamp
	held   []scan.Token
}

const (
	maxHeld = 1 << 16
	maxRuns = 100_000
)

func (b *builder) startRun(offset int64) {
	var from model.Time
	if len(b.runs) > 0 {
		from = b.run.now()
		b.endShenandoahCycle()
	}
	b.runs = append(b.runs, run{Run: b.StartRun(from), offset: offset})
	b.run = &b.runs[len(b.runs)-1]
	b.runState = runState{cycle: newCycleState(), pauseEnd: from, lastID: hotspot.NoID, lastEvacuationID: hotspot.NoID}
}

// restart begins a new run, and gives it what was held.
func (b *builder) restart(offset int64) {
	r := b.rewind
	if r == nil {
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

// observe moves the clock to a token's stamp, and reports whether the token is sure to belong to the current run.
func (b *builder) observe(t *scan.Token) bool {
	if t.Traits&scan.LostStamp != 0 && t.Line != b.lastLostStamp {
		b.lastLostStamp = t.Line
		b.notice(t.Line, "a time stamp is far from those around it, so it is ignored and the line's place in time is a guess")
	}
	if t.Stamp.Has&scan.MayBeGlued != 0 {
		t.Stamp.Uptime = withoutGluedDigits(t.Stamp.Uptime, b.run.clock.latest)
	}
	if t.Stamp.PID != 0 {
		if b.pid != 0 && b.pid != t.Stamp.PID {
			b.reader.finish()
			b.restart(t.Offset)
		}
		b.pid = t.Stamp.PID
	}
	if t.Stamp.Has == 0 {
		return b.rewind == nil
	}
	if b.run.hasFallen(&t.Stamp) {
		if b.rewind == nil {
			b.rewind = &rewind{offset: t.Offset, first: t.Stamp}
		}
		return false
	}
	if r := b.rewind; r != nil {
		// The stamps have caught up without a pause. Either one was damaged, or a new run has outlived the old.
		if len(r.held) >= 3 && r.first.Has&scan.HasUptime != 0 &&
			r.first.Uptime < precheck.StartUpTime {
			b.reader.finish()
			b.restart(r.offset)
		} else {
			b.rewind = nil
			b.release(r)
		}
	}
	b.trailing = scan.Stamp{}
	b.run.clock.advance(&t.Stamp)
	return true
}

// withoutGluedDigits drops leading digits for as long as what is left is not in the past.
func withoutGluedDigits(uptime, latest model.Time) model.Time {
	for unit := 10 * model.Second; unit <= uptime && unit < hotspot.LongestTime; unit *= 10 {
		if uptime%unit >= latest {
			return uptime % unit
		}
	}
	return uptime
}

// tick takes the time of a line that is no event. A date alone may be that of the next run, hours later.
func (b *builder) tick(t *scan.Token) {
	switch {
	case t.Stamp.Has&scan.HasUptime != 0 || !b.run.clock.running || t.Traits&scan.LostStamp != 0:
		b.observe(t)
	case !b.run.clock.isUptime:
		b.trailing = t.Stamp
	}
}

// settleRun decides which run the draft's pause belongs to, given that it is not a copy.
func (b *builder) settleRun(c *hotspot.Class) {
	d := &b.reader.draft
	numbered := d.id != hotspot.NoID && b.lastID != hotspot.NoID
	renumbered := numbered && (c.Evacuates() || c.Full) &&
		(d.id < b.lastEvacuationID-1 || d.id == 0 && b.lastEvacuationID >= 0)
	// A part of another JVM's log would hardly take up the uptime just where this one left it.
	goesOn := d.stamp.Has&scan.HasUptime != 0 && d.stamp.Uptime-b.latestStart < min(precheck.StartUpTime, b.latestStart/4)
	switch r := b.rewind; {
	case renumbered && d.id > 0 && r == nil && goesOn:
		b.notice(d.line, "GC(%d) follows GC(%d) while the uptime goes on, so one of these ids is damaged", d.id,
			b.lastEvacuationID)
		b.lastID, b.lastEvacuationID = d.id, d.id
	case renumbered, b.run.Collections > 0 && d.legacy != b.run.legacy:
		b.restart(d.offset)
	case r == nil || !b.run.hasFallen(&d.stamp):
	case numbered && d.id >= b.lastID-1 && d.id-b.lastID <= maxIDStep, d.stamp.Has&scan.HasUptime == 0:
		b.notices.Add(model.Notice{
			Message: "the clock was set back here; the time between two events is unknown", Line: d.line,
		})
		b.rewind = nil
		b.run.clock.align(&r.first, b.run.clock.latest)
		b.release(r)
	default:
		b.restart(d.offset)
	}
	b.run.clock.advance(&d.stamp)
}

// maxIDStep is the most that a whole log's GC ids rise at once. A collection that is called off leaves its id out;
// no recorded log leaves out two in a row.
const maxIDStep = 3

func (b *builder) noteID(id int32, line int64) {
	if id == hotspot.NoID {
		return
	}
	if last := b.lastID; last != hotspot.NoID && id-last > maxIDStep {
		b.notice(line, "GC(%d) to GC(%d) are missing, so counts and totals are a lower bound", last+1, id-1)
	}
	if !b.run.numbered || id < b.run.lowestID {
		b.run.numbered, b.run.lowestID = true, id
	}
	b.run.HasStart = b.run.HasStart || id == 0
	b.lastID = max(b.lastID, id)
}
