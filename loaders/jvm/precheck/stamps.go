package precheck

import (
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// reading is what one or more lines in a row say of one clock.
type reading struct {
	value       model.Time
	first, last int64 // the offsets of those lines
}

// stampWatch follows the uptimes or the dates of a run, to find a stamp that strays from its neighbours on both sides.
// A JVM that was idle, or has restarted, goes on from the stamp that jumped; after a damaged one it goes on as before.
type stampWatch struct {
	trusted    reading // the latest that is trusted
	count      int     // of those
	outlier    reading
	erased     reading // the latest that is known to be damaged
	hasOutlier bool
	adjacent   bool // nothing else has been read since the outlier
}

// AbsurdTime is longer than any pause, and how far a stamp with a neighbour on one side only must stray.
const AbsurdTime = 365 * 24 * model.Hour

// LiesFarBefore reports whether two readings are further out of order than threads or a pause of some length explain.
func LiesFarBefore(early, late, longest model.Time, isUptime bool) bool {
	gap := late - early
	return gap > 50*model.Millisecond && (isUptime && gap > late/2 || gap > 5*model.Second+longest)
}

// see takes the next stamp, and returns an earlier one if that is now known to be damaged.
func (w *stampWatch) see(value model.Time, offset int64, longest model.Time, isUptime bool) (damaged reading, found bool) {
	far := func(early, late model.Time) bool {
		return late-early > longest && LiesFarBefore(early, late, longest, isUptime)
	}
	if w.hasOutlier {
		trusted, outlier := w.trusted.value, w.outlier.value
		switch {
		case value == outlier && w.adjacent:
			w.outlier.last = offset
			return damaged, false
		case far(value, trusted):
		case value <= trusted && outlier > trusted: // a copy would bring the outlier again
			w.adjacent = false
			return damaged, false
		case outlier > trusted:
			found = far(value, outlier)
		default: // the second event of a new run can come later than the last of a very short one
			found = value >= trusted && (w.count >= 4 || outlier >= StartUpTime)
		}
		damaged, w.hasOutlier = w.outlier, false
		if !found {
			damaged = w.trusted
			found = w.count == 1 && outlier-trusted > AbsurdTime
			w.trusted, w.count = w.outlier, w.count+1
		}
	}
	switch now := (reading{value, offset, offset}); {
	case far(w.trusted.value, value) || far(value, w.trusted.value):
		w.outlier = now
		w.hasOutlier = true
		w.adjacent = true
	case value > w.trusted.value:
		w.trusted, w.count = now, w.count+1
	}
	return damaged, found
}

// stampKey is a damaged stamp on the first line that has it.
type stampKey struct {
	offset int64
	value  model.Time
}

// checkStamp erases the parts of a token's stamp that are known to be damaged, and watches the others.
func (c *Checker) checkStamp(t *scan.Token) {
	if (t.Kind == scan.TokenClose || t.Kind == scan.TokenEnd) && t.Length <= AbsurdTime {
		c.longest = max(c.longest, t.Length)
	}
	hasOwnTime := t.Kind >= scan.TokenHead && t.Kind <= scan.TokenStart || t.Kind == scan.TokenRegions
	if !hasOwnTime || t.Stamp.Has&scan.MayBeGlued != 0 {
		return
	}
	if t.Stamp.Has&scan.HasUptime != 0 {
		c.watch(&c.uptime, t, scan.HasUptime, t.Stamp.Uptime)
	}
	if t.Stamp.Has&scan.HasWall != 0 {
		c.watch(&c.wall, t, scan.HasWall|scan.HasDate, t.Stamp.Wall)
	}
}

func (c *Checker) watch(w *stampWatch, t *scan.Token, parts scan.StampParts, value model.Time) {
	c.stamped = true
	if len(c.damaged) > 0 {
		if damaged, found := c.damaged[stampKey{t.Offset, value}]; found {
			w.erased = damaged
		}
		if w.erased != (reading{}) && w.erased.value == value && w.erased.first <= t.Offset && t.Offset <= w.erased.last {
			t.Stamp.Has &^= parts
			t.Traits |= scan.LostStamp
			return
		}
	}
	if damaged, found := w.see(value, t.Offset, c.longest, parts == scan.HasUptime); found {
		c.markDamaged(damaged)
	}
}

// endRun takes the offset at which a run ends. Its last stamp is damaged if it is absurd.
func (c *Checker) endRun(offset int64) {
	c.catchUp(offset)
	for _, w := range []*stampWatch{&c.uptime, &c.wall} {
		if jump := w.outlier.value - w.trusted.value; w.hasOutlier && w.count > 0 && max(jump, -jump) > AbsurdTime {
			c.markDamaged(w.outlier)
		}
		*w = stampWatch{}
	}
	c.longest = 0
}

func (c *Checker) markDamaged(damaged reading) {
	key := stampKey{damaged.first, damaged.value}
	if _, known := c.damaged[key]; !known {
		c.damaged[key] = damaged
		c.noteFault(damaged.first)
	}
}

// DoubtsStamp reports whether the latest stamp may yet turn out to be damaged.
func (c *Checker) DoubtsStamp() bool { return c.uptime.hasOutlier || c.wall.hasOutlier }

// StartUpTime is an uptime so early that a log which begins there is taken to hold the JVM's start.
const StartUpTime = 10 * model.Second
