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
	part       scan.StampParts // HasUptime or HasWall
	trusted    reading         // the latest that is trusted
	count      int             // of those
	outlier    reading
	erased     reading // the latest that is known to be damaged
	HasOutlier bool
	adjacent   bool // nothing else has been read since the outlier
}

// AbsurdTime is longer than any pause, and how far a stamp must damaged if it has a neighbour on one side only.
const AbsurdTime = 365 * 24 * model.Hour

// LiesFarBefore reports whether two readings are further out of order than threads or a pause of some length explain.
func LiesFarBefore(early, late, longest model.Time, isUptime bool) bool {
	gap := late - early
	return gap > 50*model.Millisecond && (isUptime && gap > late/2 || gap > 5*model.Second+longest)
}

// see takes the next stamp, and returns an earlier one if that is now known to be damaged.
func (w *stampWatch) see(value model.Time, offset int64, longest model.Time) (damaged reading, found bool) {
	far := func(early, late model.Time) bool {
		return late-early > longest && LiesFarBefore(early, late, longest, w.part == scan.HasUptime)
	}
	if w.HasOutlier {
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
		damaged, w.HasOutlier = w.outlier, false
		if !found {
			damaged = w.trusted
			found = w.count == 1 && outlier-trusted > AbsurdTime
			w.trusted, w.count = w.outlier, w.count+1
		}
	}
	switch now := (reading{value, offset, offset}); {
	case far(w.trusted.value, value) || far(value, w.trusted.value):
		w.outlier = now
		w.HasOutlier = true
		w.adjacent = true
	case value > w.trusted.value:
		w.trusted, w.count = now, w.count+1
	}
	return damaged, found
}

// end takes the end of the run, and returns its last stamp if that is absurd.
func (w *stampWatch) end() (damaged reading, found bool) {
	jump := w.outlier.value - w.trusted.value
	damaged = w.outlier
	found = w.HasOutlier && w.count > 0 && max(jump, -jump) > AbsurdTime
	*w = stampWatch{part: w.part}
	return damaged, found
}

// StartUpTime is an uptime so early that a log which begins there is taken to hold the JVM's start.
const StartUpTime = 10 * model.Second
