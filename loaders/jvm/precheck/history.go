package precheck

import (
	"math"
	"math/bits"

	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// event is what is remembered of a token that has a duration or a time of its own.
type event struct {
	hash         uint64     // of what it says, apart from its decorators
	uptime, wall model.Time // 0 if it has none
	offset       int64      // of its line, which is size bytes long
	size         int32
	previous     int32 // the number of the one before it in its chain, or 0
}

func (e *event) set(t *scan.Token, stamp *scan.Stamp) {
	const mix = 0x9e3779b97f4a7c15
	hash := (uint64(t.Length) ^ uint64(t.ID)<<40) * mix
	hash = (hash>>7 ^ uint64(math.Float32bits(t.Sizes.Before))<<32 ^ uint64(math.Float32bits(t.Sizes.After))) * mix
	hash ^= uint64(t.Kind)<<8 | uint64(t.Indent)
	if t.Word != nil {
		hash ^= uint64(t.Word.Hash) << 16
	}
	e.hash = (hash ^ hash>>29) * mix
	e.uptime, e.wall = stamp.Uptime, stamp.Wall
	e.offset, e.size = t.Offset, t.Size
}

// since returns how much later than another an event is, if the two share a clock. Dates tell runs apart as well.
func (e *event) since(other *event) (gap model.Time, timed bool) {
	switch {
	case e.wall != 0 && other.wall != 0:
		return e.wall - other.wall, true
	case e.uptime != 0 && other.uptime != 0:
		return e.uptime - other.uptime, true
	}
	return 0, false
}

// follows reports whether an event is on the line after another.
func (e *event) follows(other *event) bool { return e.offset == other.offset+int64(other.size) }

// history remembers all of the latest events, and ever fewer of the older ones. Their hashes divide the events among
// rings of one size. Ring n gets one event in 2ⁿ⁺¹, and so forgets that much more slowly: a copy of any length is
// noticed within its first thousandth or so.
type history struct {
	rings     [16]ring
	depth     int   // how many events it must hold without a gap, if that is more than usual
	count     int   // of all that were added
	furthest  event // in time
	forgotten int64 // no event after this offset has been forgotten
}

// ring holds the latest events, which are numbered from 1 and overwrite the oldest.
type ring struct {
	events      []event
	size, count int32
	chains      []int32 // the number of the newest event, by hash
	chained     int32   // that of the newest in any chain
}

func (h *history) ringOf(hash uint64) *ring {
	const least = 2048
	n := bits.TrailingZeros16(uint16(hash>>24) | 1<<15)
	r := &h.rings[n]
	if r.size == 0 {
		r.size = least << bits.Len(uint(h.depth>>n/least))
	}
	return r
}

func (r *ring) at(number int32) *event { return &r.events[(number-1)&(r.size-1)] }

func (h *history) add(e *event) {
	r := h.ringOf(e.hash)
	if held := int32(len(r.events)); held == r.count && held < r.size {
		r.events = append(r.events, make([]event, min(max(7*held, 32), r.size-held))...)
	}
	h.count++
	r.count++
	slot := r.at(r.count)
	h.forgotten = max(h.forgotten, slot.offset)
	*slot = *e
	if gap, timed := e.since(&h.furthest); gap > 0 || !timed {
		h.furthest = *e
	}
}

// find returns the newest event that says the same as e and passes a test, or nil.
func (h *history) find(e *event, test func(*event) bool) *event {
	r := h.ringOf(e.hash)
	// In a sound log each event is as late as any before it, so only the last few can have its stamp.
	gap, timed := e.since(&h.furthest)
	inOrder := timed && gap >= 0
	number, reach := r.count, int32(4)
	if !inOrder {
		number, reach = r.newestLike(e), r.size
	}
	for number > max(r.count-reach, 0) {
		old := r.at(number)
		if old.hash == e.hash && test(old) {
			return old
		}
		number--
		if !inOrder {
			number = old.previous
		}
	}
	return nil
}

// newestLike brings the chains up to date, and returns the start of that which would hold an event.
func (r *ring) newestLike(e *event) int32 {
	if r.chains == nil {
		r.chains = make([]int32, r.size)
	}
	chainOf := func(e *event) *int32 { return &r.chains[int32(e.hash>>40)&(r.size-1)] }
	for r.chained = max(r.chained, r.count-r.size); r.chained < r.count; r.chained++ {
		next := r.at(r.chained + 1)
		next.previous = *chainOf(next)
		*chainOf(next) = r.chained + 1
	}
	return *chainOf(e)
}
