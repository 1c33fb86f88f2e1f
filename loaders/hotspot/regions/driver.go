package regions

import (
	"fermata/model"
	"fermata/model/heapmap"
)

// NoCollection is the GC id of a line that has none.
const NoCollection = -1

// NoTime is the time of a line that has no stamp.
const NoTime model.Time = -1

// Driver replays records into a heap map. The zero value is ready.
//
// Each pause that the log describes gives a snapshot at its start and one at its end. Between pauses, allocations
// give snapshots of their own, each of at least one region in 128 so that a large heap can still be stepped through.
type Driver struct {
	heap
	pause     collection
	table     table
	waiting   allocations
	replaying bool       // the log has events, so the heap is known at all times
	seenPause bool       // the log has pause lines, so records alone need not end a pause
	latest    model.Time // of any record
	lastRows  int        // in the last region table

	previous   Record
	previousID int32
	misfit     bool // of the record being applied
}

// collection is what has been read of the pause in progress.
type collection struct {
	active   bool
	id       int32
	from, to model.Time // of its records
	tables   int
	captured bool // the heap as it was before the pause has been captured
	changed  bool // by an event or a second table
	liveness bool
	ended    bool // by JDK 8's marker
}

// allocations are the changes between pauses that are not in a snapshot yet.
type allocations struct {
	count int
	time  model.Time
	name  string
}

// The names of snapshots between pauses.
const (
	allocationEvent = "Allocation"
	humongousEvent  = "Humongous allocation"
	resizeEvent     = "Heap resized"
)

// StartsAgain reports whether a record commits a region that is committed already, as a new JVM does.
func (d *Driver) StartsAgain(r *Record) bool {
	if r.action != commit || d.size == 0 || r.size != d.size || *r == d.previous {
		return false
	}
	tile := (r.bottom - d.base) / uint64(d.size)
	return tile < heapmap.MaxTiles && d.committed.has(int(tile))
}

// Apply takes the next record, with the time and the GC id of its line. It reports whether the record's address
// fits the heap.
func (d *Driver) Apply(r *Record, t model.Time, id int32) bool {
	if r.action == ignored || *r == d.previous && id == d.previousID { // a JVM can be told to log twice to one place
		return true
	}
	d.previous = *r
	d.previousID = id
	d.misfit = false
	if r.legacy {
		t = NoTime // any stamp on its line is another event's
	}
	inPause := d.belongsToPause(r, id)
	if d.pause.active && d.endsPause(r, id, inPause) {
		d.endUnnamedPause()
	}
	if d.waiting.count > 0 {
		d.settle(r, t, inPause)
	}
	d.latest = max(d.latest, t)
	if inPause {
		if !d.pause.active {
			d.pause = collection{active: true, id: id, from: d.latest}
		}
		d.pause.to = d.latest
	}
	if r.action < commit {
		d.applyTable(r)
	} else {
		d.applyEvent(r, t, inPause)
	}
	return !d.misfit
}

func (d *Driver) belongsToPause(r *Record, id int32) bool {
	switch r.action {
	case commit, activate, uncommit, retire:
		return id != NoCollection || r.legacy && d.pause.active && !d.pause.ended
	case allocate:
		return id != NoCollection || r.legacy && (r.kind == survivor || r.kind == old)
	default:
		return true
	}
}

// endsPause reports whether a record shows the pause to be over although its last line has not come.
func (d *Driver) endsPause(r *Record, id int32, inPause bool) bool {
	if inPause {
		return id != d.pause.id || d.pause.ended && (r.action == startCollection || !d.seenPause)
	}
	return r.action == allocate
}

// settle takes a snapshot of the waiting allocations if they are complete without r.
func (d *Driver) settle(r *Record, t model.Time, inPause bool) {
	large := r.action == allocate && !inPause && r.kind == humongous
	switch {
	case d.waiting.time == NoTime || r.action == allocate && r.kind == continuation:
	case large, d.waiting.name == humongousEvent, t > d.waiting.time && d.waiting.count > d.count/128:
		d.flush()
	}
}

func (d *Driver) flush() {
	if d.waiting.count > 0 && d.builder.Changed() {
		d.builder.Commit(d.waiting.time, d.waiting.name)
	}
	d.waiting = allocations{}
}

// wait counts a change between pauses.
func (d *Driver) wait(t model.Time, name string) {
	if !d.pause.active {
		if d.waiting.count == 0 || name != resizeEvent {
			d.waiting.name = name
		}
		d.waiting.count++
		d.waiting.time = t
	}
}

// beginChange comes before the pause's first change to the heap.
func (d *Driver) beginChange() {
	d.endTable()
	if !d.pause.changed && d.count > 0 {
		d.builder.Capture()
		d.pause.captured = true
	}
	d.pause.changed = true
	d.waiting = allocations{}
}

// born is the age stream's value for a region that is first seen now.
func (d *Driver) born() int32 {
	if d.pause.changed {
		return d.builder.PausesEnded() + 1
	}
	return d.builder.PausesEnded()
}

// EndPause takes the line that ends any pause, whether or not records came with it.
func (d *Driver) EndPause(pause model.Range, kind *model.Kind) {
	d.seenPause = true
	if d.space != nil {
		d.endPause(pause, kind.Name, kind.Full)
	}
}

func (d *Driver) endUnnamedPause() {
	d.endPause(model.Range{From: d.pause.from, To: d.pause.to}, "collection", false)
}

func (d *Driver) endPause(pause model.Range, name string, full bool) {
	d.endTable()
	if d.space == nil {
		d.pause = collection{}
		return
	}
	if d.replaying {
		if !d.pause.active && d.waiting.time != NoTime && d.waiting.time < pause.From {
			d.flush()
		}
		d.beginChange() // a pause with no events is known to have changed nothing
		d.freeEvacuated()
	}
	if full {
		d.forgetLiveness()
	}
	d.builder.EndPause()
	p := d.pause
	d.pause = collection{}
	d.latest = max(d.latest, pause.To)
	switch {
	case p.captured:
		d.builder.Stamp(pause.From, "Before "+name)
		d.builder.Commit(pause.To, "After "+name)
		d.builder.Pair(heapmap.Pause{Before: d.builder.Captured() - 2, After: d.builder.Captured() - 1})
	case p.changed || p.tables > 0:
		d.builder.Commit(pause.To, "After "+name)
	case p.liveness:
		d.builder.Commit(pause.To, "Liveness at "+name)
	default:
		return
	}
	d.waiting = allocations{}
}

// EndRun takes the end of a JVM's output. What is left of a pause that was cut short gives no snapshot.
func (d *Driver) EndRun(end model.Time) {
	// A log without pause lines has no other sign of a whole table than its length.
	whole := d.pause.tables == 2 && d.table.rows >= d.lastRows ||
		d.pause.tables == 0 && (d.pause.changed || d.pause.liveness && !d.table.open)
	switch {
	case !d.pause.active:
		if d.waiting.time == NoTime {
			d.waiting.time = max(end, d.latest)
		}
		d.flush()
	case whole && !d.seenPause && d.builder.PausesEnded() > 0:
		d.endUnnamedPause()
	case d.pause.captured:
		d.builder.Stamp(d.pause.from, "Before collection")
	}
	d.clear()
	d.size = 0
	*d = Driver{heap: d.heap, latest: d.latest}
}

// Snapshot returns the map so far, or nil if the log has given none.
func (d *Driver) Snapshot() *heapmap.Map { return d.builder.Snapshot() }
