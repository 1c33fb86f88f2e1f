package jvm

import (
	"math"

	"fermata/model"
)

// stackedSpaces are the layers of the heap chart, bottom first.
func stackedSpaces() [4]space { return [...]space{spaceOld, spaceHumongous, spaceSurvivor, spaceEden} }

// heapState is the heap as the last collection left it.
type heapState struct {
	after      float32
	spaces     [spaceMeta + 1]float32
	divided    bool // some collection of this run has told the spaces apart
	undivided  bool // some collection before that has not
	regionSize float32
	cycle      cycleState
}

// divide returns the draft's spaces in bytes.
func (b *builder) divide() (divided [spaceMeta + 1]sizes) {
	d := &b.draft
	copy(divided[:], d.spaces[:])
	heap, young, old := d.spaces[spaceHeap], d.spaces[spaceYoung], &divided[spaceOld]
	eden, survivor := &divided[spaceEden], &divided[spaceSurvivor]
	switch {
	case d.inRegions:
		if archive := d.spaces[spaceArchive]; known(archive.after) {
			old.before, old.after = old.before+archive.before, old.after+archive.after
		}
		size := b.regionSize(divided[:spaceMeta])
		for i, regions := range divided[:spaceMeta] {
			divided[i] = sizes{regions.before * size, regions.after * size, regions.capacity * size}
		}
		return divided
	case known(young.after) && !known(eden.after):
		// A young collection empties eden, so what it leaves are survivors.
		survivor.before, survivor.after = min(b.state.heap.spaces[spaceSurvivor], young.before), young.after
		if d.placed.Full {
			survivor.after = 0
		}
		*eden = sizes{young.before - survivor.before, young.after - survivor.after, young.capacity}
	case !known(eden.after) && known(old.after):
		*eden = sizes{max(heap.before-old.before, 0), max(heap.after-old.after, 0), heap.capacity - old.capacity}
		survivor.before, survivor.after = 0, 0
	}
	if known(young.after) && d.placed.Full && d.legacy && known(old.after) {
		// Where a young pause turned into a Full GC, its own figures are from halfway.
		survivor.after, eden.after = 0, max(heap.after-old.after, 0)
	}
	if !known(old.after) || d.placed.Full && d.legacy && known(young.after) {
		// The figures are rounded, so their differences can come out negative.
		old.before, old.after = max(heap.before-eden.before-survivor.before, 0), max(heap.after-eden.after-survivor.after, 0)
	}
	if !known(old.capacity) {
		old.capacity = heap.capacity - young.capacity
	}
	return divided
}

// regionSize falls back on the power of two that best fits the regions to the heap.
func (b *builder) regionSize(regions []sizes) float32 {
	if b.run.regionSize > 0 {
		return b.run.regionSize
	}
	var count float32
	for _, space := range regions {
		if known(space.before) {
			count += space.before
		}
	}
	// Regions are never more than full, so the largest estimate is the best.
	const least = 1 << 20
	size := max(b.state.heap.regionSize, least)
	if each := b.draft.spaces[spaceHeap].before / count; count > 0 && each > size*math.Sqrt2 {
		size = float32(math.Exp2(math.Round(math.Log2(float64(each)))))
	}
	b.state.heap.regionSize = size
	return size
}

// plot adds the draft's pause to the heap chart, once.
func (b *builder) plot() {
	d := &b.draft
	if d.plotted {
		return
	}
	d.plotted = true
	var divided *[spaceMeta + 1]sizes
	if d.detailed {
		if spaces := b.divide(); known(spaces[spaceOld].after) && known(spaces[spaceEden].after) {
			divided = &spaces
		}
	}
	d.allocated = b.plotSizes(model.Range{From: d.from, To: min(d.from+d.length, model.Forever)}, d.placed, d.spaces[spaceHeap], divided)
}

// plotSizes charts the last collection, and returns how much was allocated since the one before.
func (b *builder) plotSizes(span model.Range, c *class, heap sizes, divided *[spaceMeta + 1]sizes) float32 {
	if !known(heap.after) {
		return unknown()
	}
	h := &b.state.heap
	allocated := max(heap.before-h.after, 0)
	if !known(h.after) && b.run.whole && b.run.collections <= 1 {
		allocated = heap.before
	}
	freed := heap.before - heap.after
	index := b.collections.len() - 1
	switch {
	case divided != nil:
		if h.undivided && !h.divided {
			b.used.add(index, edgeBefore, span, heap.before)
			b.used.interrupt()
		}
		var before [spaceMeta + 1]float32
		for i, space := range divided {
			before[i], h.spaces[i] = space.before, space.after
		}
		h.divided = true
		b.stack(span.From, &before)
		b.stack(span.To, &h.spaces)
	case !h.divided:
		if h.undivided = true; known(heap.before) {
			b.used.add(index, edgeBefore, span, heap.before)
		}
		b.used.add(index, edgeAfter, span, heap.after)
	case freed > 0:
		// Remark and Cleanup give only totals. What has come since is taken to be in eden, and what they free to be old.
		h.spaces[spaceEden] += max(allocated, 0)
		b.stack(span.From, &h.spaces)
		for _, space := range stackedSpaces() {
			if known(h.spaces[space]) {
				h.spaces[space], freed = max(h.spaces[space]-freed, 0), max(freed-h.spaces[space], 0)
			}
		}
		b.stack(span.To, &h.spaces)
	default:
		h.spaces[spaceEden] += max(allocated, 0)
	}
	if (&collection{class: c, heap: heap}).leavesLiveData() {
		b.afterGC.add(index, edgeAfter, span, heap.after)
	}
	if known(heap.capacity) {
		b.capacity.Set(span.From, float64(heap.capacity))
	}
	if c.category != categoryConcurrent {
		h.cycle.reclaimed, h.cycle.evacuated = total{}, total{} // a pause with sizes ends Shenandoah's cycle
	}
	if b.old.Len() > 0 && (c.Full || c.generation == generationGlobal && !c.interim) {
		appendInOrder(&b.live, span.To, heap.after)
	}
	h.after = heap.after
	return allocated
}

func (b *builder) stack(at model.Time, spaces *[spaceMeta + 1]float32) {
	b.heap.Append(at, float64(spaces[spaceOld]), float64(spaces[spaceHumongous]), float64(spaces[spaceSurvivor]), float64(spaces[spaceEden]))
}

// endHeap keeps the chart from joining one run to the next.
func (b *builder) endHeap(at model.Time) {
	gap := math.NaN()
	if b.state.heap.divided {
		b.heap.Append(at, gap, gap, gap, gap)
	}
	b.used.interrupt()
	b.afterGC.interrupt()
	for _, series := range []*model.Series{&b.capacity, &b.old, &b.live} {
		if series.Len() > 0 {
			series.Append(at, gap)
		}
	}
}
