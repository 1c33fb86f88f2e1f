package jvm

import (
	"math"

	"fermata/loaders/hotspot"
)

// divide works out the draft's spaces in bytes, unless that has been done since their sizes were read.
func (p *pauseReader) divide() {
	d, r := &p.draft, p.builder.run
	if d.divided {
		return
	}
	d.divided = true
	divided := &d.detail.Spaces
	copy(divided[:], d.spaces[:])
	heap := d.spaces[hotspot.SpaceHeap]
	young := d.spaces[hotspot.SpaceYoung]
	old := &divided[hotspot.SpaceOld]
	eden := &divided[hotspot.SpaceEden]
	survivor := &divided[hotspot.SpaceSurvivor]
	switch {
	case d.inRegions:
		if archive := d.spaces[hotspot.SpaceArchive]; hotspot.Known(archive.After) {
			old.Before += archive.Before
			old.After += archive.After
		}
		size := r.sizeOfRegions(divided[:hotspot.SpaceMeta], heap.Before)
		for i, regions := range divided[:hotspot.SpaceMeta] {
			divided[i] = hotspot.Sizes{
				Before: regions.Before * size, After: regions.After * size, Capacity: regions.Capacity * size,
			}
		}
		return
	case hotspot.Known(young.After) && !hotspot.Known(eden.After):
		// A young collection empties eden, so what it leaves are survivors.
		survivor.Before = min(p.builder.SpaceAfter(hotspot.SpaceSurvivor), young.Before)
		survivor.After = young.After
		if d.placed.Full {
			survivor.After = 0
		}
		*eden = hotspot.Sizes{
			Before: young.Before - survivor.Before, After: young.After - survivor.After, Capacity: young.Capacity,
		}
	case !hotspot.Known(eden.After) && hotspot.Known(old.After):
		*eden = hotspot.Sizes{
			Before: max(heap.Before-old.Before, 0), After: max(heap.After-old.After, 0),
			Capacity: heap.Capacity - old.Capacity,
		}
		survivor.Before, survivor.After = 0, 0
	}
	if hotspot.Known(young.After) && d.placed.Full && d.legacy && hotspot.Known(old.After) {
		// Where a young pause turned into a Full GC, its own figures are from halfway.
		survivor.After = 0
		eden.After = max(heap.After-old.After, 0)
	}
	if !hotspot.Known(old.After) || d.placed.Full && d.legacy && hotspot.Known(young.After) {
		// The figures are rounded, so their differences can come out negative.
		old.Before = max(heap.Before-eden.Before-survivor.Before, 0)
		old.After = max(heap.After-eden.After-survivor.After, 0)
	}
	if !hotspot.Known(old.Capacity) {
		old.Capacity = heap.Capacity - young.Capacity
	}
}

// sizeOfRegions falls back on the power of two that best fits the regions to the heap.
func (r *run) sizeOfRegions(regions []hotspot.Sizes, used float32) float32 {
	if r.RegionSize > 0 {
		return r.RegionSize
	}
	var count float32
	for _, space := range regions {
		if hotspot.Known(space.Before) {
			count += space.Before
		}
	}
	// Regions are never more than full, so the largest estimate is the best.
	const least = 1 << 20
	size := max(r.regionEstimate, least)
	if each := used / count; count > 0 && each > size*math.Sqrt2 {
		size = float32(math.Exp2(math.Round(math.Log2(float64(each)))))
	}
	r.regionEstimate = size
	return size
}
