package jvm

import "fermata/model"

// reading is what one or more lines in a row say of one clock.
type reading struct {
	value       model.Time
	first, last int64 // the offsets of those lines
}

// stampWatch follows the uptimes or the dates of a run, to find a stamp that strays from its neighbours on both sides.
// A JVM that was idle, or has restarted, goes on from the stamp that jumped; after a damaged one it goes on as before.
type stampWatch struct {
	part     stampParts // hasUptime or hasWall
	sound    reading    // the latest that is trusted
	count    int        // of those
	doubted  reading
	erased   reading // the latest that is known to be damaged
	doubting bool
	adjacent bool // nothing else has been read since the doubted one
}

// absurdTime is longer than any pause, and how far a stamp must stray if it has a neighbour on one side only.
const absurdTime = 365 * 24 * model.Hour

// liesFarBefore reports whether two readings are further out of order than threads or a pause of some length explain.
func liesFarBefore(early, late, longest model.Time, isUptime bool) bool {
	gap := late - early
	return gap > 50*model.Millisecond && (isUptime && gap > late/2 || gap > 5*model.Second+longest)
}

// see takes the next stamp, and returns an earlier one if that is now known to be damaged.
func (w *stampWatch) see(value model.Time, offset int64, longest model.Time) (stray reading, found bool) {
	far := func(early, late model.Time) bool {
		return late-early > longest && liesFarBefore(early, late, longest, w.part == hasUptime)
	}
	if w.doubting {
		sound, doubted := w.sound.value, w.doubted.value
		switch {
		case value == doubted && w.adjacent:
			w.doubted.last = offset
			return stray, false
		case far(value, sound):
		case value <= sound && doubted > sound: // a copy would bring the doubted one again
			w.adjacent = false
			return stray, false
		case doubted > sound:
			found = far(value, doubted)
		default: // the second event of a new run can come later than the last of a very short one
			found = value >= sound && (w.count >= 4 || doubted >= startUpTime)
		}
		if stray, w.doubting = w.doubted, false; !found {
			stray, found = w.sound, w.count == 1 && doubted-sound > absurdTime
			w.sound, w.count = w.doubted, w.count+1
		}
	}
	switch now := (reading{value, offset, offset}); {
	case far(w.sound.value, value) || far(value, w.sound.value):
		w.doubted, w.doubting, w.adjacent = now, true, true
	case value > w.sound.value:
		w.sound, w.count = now, w.count+1
	}
	return stray, found
}

// end takes the end of the run, and returns its last stamp if that is absurd.
func (w *stampWatch) end() (stray reading, found bool) {
	jump := w.doubted.value - w.sound.value
	stray, found = w.doubted, w.doubting && w.count > 0 && max(jump, -jump) > absurdTime
	*w = stampWatch{part: w.part}
	return stray, found
}
