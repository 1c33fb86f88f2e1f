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

func eventOf(t *scan.Token, stamp *scan.Stamp) event {
	const mix = 0x9e3779b97f4a7c15
	hash := (uint64(t.Length) ^ uint64(t.ID)<<40) * mix
	hash = (hash>>7 ^ uint64(math.Float32bits(t.Sizes.Before))<<32 ^ uint64(math.Float32bits(t.Sizes.After))) * mix
	hash ^= uint64(t.Kind)<<8 | uint64(t.Indent)
	if t.Word != nil {
		hash ^= uint64(t.Word.Hash) << 16
	}
	hash = (hash ^ hash>>29) * mix
	return event{hash: hash, uptime: stamp.Uptime, wall: stamp.Wall, offset: t.Offset, size: t.Size}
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
	forgotten int64 // no event after this offset has been forgotten
}

// ring is a hash table of the latest events, which are numbered from 1 and overwrite the oldest.
type ring struct {
	events []event
	chains []int32 // the number of the newest event, by hash
	count  int32
}

const leastRing = 2048

func (h *history) ringOf(hash uint64) *ring {
	n := bits.TrailingZeros16(uint16(hash>>24) | 1<<15)
	r := &h.rings[n]
	if r.chains == nil {
		r.chains = make([]int32, leastRing<<bits.Len(uint(h.depth>>n/leastRing)))
	}
	return r
}

func (r *ring) chainOf(hash uint64) *int32 { return &r.chains[int(hash>>40)&(len(r.chains)-1)] }

// at returns the event with a number, or nil if it is not held.
func (r *ring) at(number int32) *event {
	if number <= 0 || int(r.count-number) >= len(r.chains) {
		return nil
	}
	return &r.events[int(number-1)&(len(r.chains)-1)]
}

func (h *history) add(e *event) {
	r := h.ringOf(e.hash)
	if len(r.events) < len(r.chains) {
		r.events = append(r.events, event{})
	}
	h.count++
	r.count++
	slot, chain := r.at(r.count), r.chainOf(e.hash)
	h.forgotten = max(h.forgotten, slot.offset)
	*slot = *e
	slot.previous = *chain
	*chain = r.count
}

// find returns the newest event that has a hash and passes a test, or nil.
func (h *history) find(hash uint64, test func(*event) bool) *event {
	r := h.ringOf(hash)
	for e := r.at(*r.chainOf(hash)); e != nil; e = r.at(e.previous) {
		if e.hash == hash && test(e) {
			return e
		}
	}
	return nil
}
