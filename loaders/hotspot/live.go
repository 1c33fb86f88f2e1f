package hotspot

import (
	"slices"

	"fermata/model"
	"fermata/model/analysis"
)

// heapTotals sums up a block of collections, so that a long range need not be read one by one.
type heapTotals struct {
	allocated      float64
	peak, capacity float32
}

// add passes over what is unknown.
func (t *heapTotals) add(more heapTotals) {
	if more.allocated > 0 {
		t.allocated += more.allocated
	}
	if more.peak > t.peak {
		t.peak = more.peak
	}
	if more.capacity > t.capacity {
		t.capacity = more.capacity
	}
}

// totalsOf sums up the collections from i up to end. Without sizes, it is sure to give only what was allocated.
func (l *collectionColumns) totalsOf(i, end int, sizes bool) (sum heapTotals) {
	for i < end {
		if block := i / model.PackedBlock; i%model.PackedBlock == 0 && i+model.PackedBlock <= end &&
			block < l.totals.Len() {
			sum.add(l.totals.At(block))
			i += model.PackedBlock
			continue
		}
		sum.add(heapTotals{allocated: float64(unpackSize(l.allocated.At(i)))})
		if sizes {
			sum.add(heapTotals{peak: unpackSize(l.before.At(i)), capacity: unpackSize(l.capacity.At(i))})
			sum.add(heapTotals{peak: unpackSize(l.after.At(i))})
		}
		i++
	}
	return sum
}

// Allocated is how much the collections from i up to end found newly allocated.
func (s *store) Allocated(i, end int) float64 { return s.Collections.totalsOf(i, end, false).allocated }

// LargestCapacity is the most that the heap had taken in r, or 0.
func (s *store) LargestCapacity(r model.Range) float64 {
	return float64(s.Collections.totalsOf(s.Search(r.From), s.Search(r.To), true).capacity)
}

// PeakUse is the most of the heap that was in use in r, or 0.
func (s *store) PeakUse(r model.Range) float64 {
	return float64(s.Collections.totalsOf(s.Search(r.From), s.Search(r.To), true).peak)
}

// mostFloors bounds the work on a long log. Full GCs are never left out.
const mostFloors = 512

// Floors returns collections of r after which little garbage is left: those that cover the whole heap, and the first
// chance to see what a concurrent cycle has freed. After any other the heap holds garbage that nothing has looked at.
func (v *View) Floors(r model.Range) []Collection {
	var floors []Collection
	first, end := v.Search(r.From), v.Search(r.To)
	hasSweeps := v.lastRun(r).Collector == CMS
	mayEnd := func(c *Class) bool {
		isRemark := c.Category == CategoryOther && !c.StartsMarking
		return c.ReclaimsOld() && c.Stage != StageMinorCycle || hasSweeps && isRemark
	}
	next := first
	for c := range v.Where(r, mayEnd) {
		if c.Index < next && !c.Class.Full {
			continue
		}
		if floor, found := v.floorAfter(c, end); found && Known(floor.Heap.After) {
			floor.Heap.After = v.withoutFloatingGarbage(&floor)
			floors = append(floors, floor)
			next = floor.Index + 1 + (end-first)/mostFloors
		}
	}
	return floors
}

// withoutFloatingGarbage prefers what the marking of ZGC found alive. The heap after one of its cycles also holds all
// that was allocated meanwhile.
func (v *View) withoutFloatingGarbage(c *Collection) float32 {
	if c.Class.Collector == ZGC {
		cycle := v.SpanAt(c.Index)
		cycle.To += Rounding
		if i, j := v.live.Within(cycle); i < j {
			_, marked := v.live.Sample(j - 1)
			if marked > 0 {
				return min(c.Heap.After, float32(marked))
			}
		}
	}
	return c.Heap.After
}

func (v *View) floorAfter(c *Collection, end int) (floor Collection, found bool) {
	category := c.Class.Category
	if category != CategoryMixed && category != CategoryCleanup && category != CategoryOther {
		return *c, c.LeavesLiveData()
	}
	next := c.Index + 1
	for next < end && v.ClassAt(next).Category == CategoryOther {
		next++
	}
	if next == end || v.ClassAt(next).Category != CategoryYoung {
		return floor, false
	}
	switch category {
	case CategoryMixed:
		return *c, true
	case CategoryOther:
		return v.lowestAfterSweep(next, end), true
	}
	// Before JDK 9 nothing tells whether mixed pauses are to come.
	isLast := v.ClassAt(next).Stage != StagePrepareMixed
	if v.RunAt(c.From).Predates(9) {
		isLast = next+1 < end && v.ClassAt(next+1).Category == CategoryYoung
	}
	return v.Collection(next), isLast
}

// lowestAfterSweep follows young pauses for as long as the sweep of CMS keeps making the heap smaller.
func (v *View) lowestAfterSweep(i, end int) Collection {
	const longestSweep = 32 // in pauses
	lowest := v.Collection(i)
	for next := i + 1; next < min(i+longestSweep, end) && v.ClassAt(next).Category == CategoryYoung; next++ {
		if c := v.Collection(next); c.Heap.After < lowest.Heap.After {
			lowest = c
		}
	}
	return lowest
}

// LiveSet is how much the program kept alive, at its highest lasting level.
type LiveSet struct {
	Bytes   float64 // 0 if the log gives no sizes
	IsBound bool    // some of it may be garbage that nothing has looked at
}

// LiveSet estimates the live set of r from its floors.
func (v *View) LiveSet(r model.Range, floors []Collection) LiveSet {
	first, end := v.Search(r.From), v.Search(r.To)
	if len(floors) == 0 || floors[len(floors)-1].Index < first+(end-first)/3 {
		if latest := v.lowestOfLast(first, end); latest > 0 {
			return LiveSet{max(latest, v.levelOf(floors)), true}
		}
	}
	// After a concurrent cycle the heap also holds what was allocated meanwhile, unless ZGC's marking told them apart.
	isRough := func(c Collection) bool {
		return c.Class.Category == CategoryDegenerated ||
			c.Class.Category == CategoryConcurrent && (c.Class.Collector != ZGC || v.live.Len() == 0)
	}
	isFull := func(c Collection) bool { return c.Class.Full }
	return LiveSet{v.levelOf(floors), slices.ContainsFunc(floors, isRough) && !slices.ContainsFunc(floors, isFull)}
}

// levelOf trusts Full GCs, which leave no garbage. Past the last of them it goes by the lower quartile of each
// quarter of the floors, which one odd collection does not move.
func (v *View) levelOf(floors []Collection) (level float64) {
	var rough []float32
	for _, c := range floors {
		rough = append(rough, c.Heap.After)
		if c.Class.Full {
			level = max(level, float64(c.Heap.After))
			rough = rough[:0]
		}
	}
	if level > 0 && len(rough) < len(floors)*2/3 {
		return level
	}
	for quarter := range slices.Chunk(rough, max(len(rough)/4, 3)) {
		slices.Sort(quarter)
		level = max(level, float64(quarter[len(quarter)/4]))
	}
	return level
}

// lowestOfLast is the least that one of the last few collections left, or 0.
func (v *View) lowestOfLast(first, end int) float64 {
	var left analysis.Moments
	for i := max(end-min(8, 1+(end-first)/8), first); i < end; i++ {
		if c := v.Collection(i); c.LeavesLiveData() {
			left.Add(float64(c.Heap.After))
		}
	}
	return left.Least
}

// headlineMemory gives Trace.Memory. The live set and the limit are those of the last run in r that collected.
func (v *View) headlineMemory(r model.Range) (memory model.Memory) {
	first, end := v.Search(r.From), v.Search(r.To)
	run := v.lastRun(r)
	if first < end {
		run = v.RunAt(v.Collection(end - 1).From)
	}
	if run.HeapLimit > 0 {
		memory.Limit = model.Bytes(run.HeapLimit)
	}
	totals := v.Collections.totalsOf(first, end, true)
	if totals.peak == 0 {
		return memory
	}
	memory.Peak = bytesOf(totals.peak)
	if seconds := r.Clip(v.Extent()).Length().Seconds(); v.Timed && seconds > 0 && totals.allocated > 0 {
		memory.AllocationRate = model.UnitByteRate.Of(totals.allocated / seconds).With(v.allocationCaveat())
	}
	ofRun := r.Clip(model.Range{From: run.From, To: model.Forever})
	if live := v.LiveSet(ofRun, v.Floors(ofRun)); live.Bytes > 0 {
		memory.Live = model.Bytes(live.Bytes)
		memory.LiveIsBound = live.IsBound
		if live.IsBound {
			memory.Live.Text = model.OrLess
		}
	}
	return memory
}
