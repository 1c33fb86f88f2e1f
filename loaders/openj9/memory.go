package openj9

import (
	"math"

	"fermata/loaders/hotspot"
)

// space is a part of the heap, in bytes. What the log does not give is unknown.
type space struct{ used, size float32 }

func spaceOf(t *tag) space {
	if t.free == absent || t.total < t.free {
		return space{hotspot.Unknown(), hotspot.Unknown()}
	}
	return space{float32(t.total - t.free), float32(t.total)}
}

// occupancy is the heap at one end of a pause.
type occupancy struct {
	heap, young, old space
	// reserve is the empty half of the nursery, into which the next scavenge will copy. Newer logs count it as used.
	reserve float32
}

func noOccupancy() occupancy {
	none := space{hotspot.Unknown(), hotspot.Unknown()}
	return occupancy{heap: none, young: none, old: none}
}

func (o *occupancy) used() float32 { return max(o.heap.used-o.reserve, 0) }

func (o *occupancy) usedByYoung() float32 { return max(o.young.used-o.reserve, 0) }

// usedByOld is, with the balanced policy, all that is not in eden.
func (o *occupancy) usedByOld() float32 {
	if hotspot.Known(o.old.used) {
		return o.old.used
	}
	return max(o.heap.used-o.young.used, 0)
}

func (d *draft) noteMemory(t *tag) {
	o := d.filling
	switch {
	case o == nil:
	case t.element == memInfo && hotspot.Known(o.heap.used):
		d.filling = nil // it is the heap in between, as just before a compaction
	case t.element == memInfo:
		o.heap = spaceOf(t)
	case t.word == "nursery" || t.word == "eden":
		o.young = spaceOf(t)
	case t.word == "tenure":
		o.old = spaceOf(t)
	case t.word == "survivor" && t.free == 0 && t.total != absent:
		o.reserve = float32(t.total)
	}
}

// detail takes how much the pause before has left in the nursery, which the log does not tell from what came since.
func (d *draft) detail(survivors float32) hotspot.Detail {
	detail := hotspot.NewDetail()
	before, after := &d.before, &d.after
	spaces := &detail.Spaces
	spaces[hotspot.SpaceOld] = hotspot.Sizes{
		Before: before.usedByOld(), After: after.usedByOld(), Capacity: after.old.size,
	}
	if young := before.usedByYoung(); hotspot.Known(young + after.young.used) {
		survivors = min(survivors, young)
		spaces[hotspot.SpaceEden] = hotspot.Sizes{Before: young - survivors, Capacity: after.young.size}
		spaces[hotspot.SpaceSurvivor] = hotspot.Sizes{Before: survivors, After: after.usedByYoung()}
	}
	if d.real > 0 {
		detail.User = float32(d.user.Seconds())
		detail.System = float32(d.system.Seconds())
		detail.Real = float32(d.real.Seconds())
	}
	detail.Workers = uint16(min(d.workers, math.MaxUint16))
	return detail
}
