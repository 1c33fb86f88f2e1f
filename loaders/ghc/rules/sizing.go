package rules

import (
	"fmt"
	"math"

	"fermata/model"
)

const (
	// From sharedArea on, GHC 8.2 and later cut the allocation areas into chunks that any capability may take.
	sharedArea = 16 * mebibyte
	chunkSize  = 4 * mebibyte
	// mostNursery bounds the allocation areas together, and mostOldFloor the -O that is advised. Past it, -F is.
	mostNursery  = 1024 * mebibyte
	mostOldFloor = 1024 * mebibyte
	// slowCopying is the most nanoseconds that a copied byte is taken to cost. The rest of a pause is a fixed cost.
	slowCopying = 5
)

// sizes is a setting of the collector.
type sizes struct {
	area      float64 // -A
	oldFloor  float64 // -O: the old generation is left alone below it
	oldFactor float64 // -F: and until it is this many times the live data
	limit     float64 // -M, or zero
}

// outcome is what the recorded work should cost with some sizes.
type outcome struct {
	sizes
	collections int
	time        model.Time // of those that allocation brings about
}

// sizer works out what other sizes would have done to the recorded collections.
type sizer struct {
	*facts
	caps     float64
	now      sizes
	between  float64 // bytes allocated from one collection to the next
	meanLive float64
}

func newSizer(f *facts, caps int) sizer {
	z := sizer{facts: f, caps: float64(max(caps, 1))}
	z.now = sizes{float64(f.AllocationArea), f.option("-O", mebibyte), f.option("-F", 2), float64(f.MaxHeap)}
	z.between = f.allocated / float64(max(f.all.Count-f.by[CauseExit].Count, 1))
	if z.now.area == 0 {
		z.now.area = max(z.between/z.caps, blockSize)
	}
	if z.between == 0 {
		z.between = z.now.area
	}
	for _, m := range f.majors {
		z.meanLive += m.live / float64(len(f.majors))
	}
	return z
}

func (z sizer) shares(area float64) bool {
	return z.caps > 1 && (z.option("-n", 0) > 0 || area >= sharedArea && z.AtLeast(8, 2))
}

// rarer is how many times more can be allocated between collections with another allocation area.
func (z sizer) rarer(area float64) float64 {
	switch {
	case area == z.now.area:
		return 1
	case z.between > 1.2*z.caps*z.now.area: // -H has been lending the nursery memory
		return max(z.caps*area/z.between, 1)
	case z.shares(area) && !z.shares(z.now.area):
		return max((z.caps*area-(z.caps-1)*chunkSize/2)/z.between, 1)
	}
	return area / z.now.area
}

// predict counts the collections by allocation alone, since a major one only takes the place of a minor one.
func (z sizer) predict(with sizes) outcome {
	rarer := z.rarer(with.area)
	count := math.Floor(float64(z.young.Count+z.old.Count) / rarer)
	youngTime, promotion := z.predictYoung(rarer)
	oldTime := z.predictOld(with, promotion)
	oldTime = min(oldTime, count*float64(z.old.Longest))
	others := z.all.Count - z.young.Count - z.old.Count
	sync := float64(z.young.sync+z.old.sync) / rarer
	return outcome{with, int(count) + others, model.Time(youngTime + oldTime + sync)}
}

// predictYoung also returns how much is promoted, as a share of what was. Where little survives a collection, that is
// the few things in use at any moment. Where much does, it grows with the nursery, up to all that is alive.
// Data that lasts is copied twice before it is old, whatever the nursery.
func (z sizer) predictYoung(rarer float64) (time, promotion float64) {
	if z.young.copied == 0 || rarer == 1 {
		return float64(z.young.Total) / rarer, 1 / rarer
	}
	// Programs have phases, so it goes by the collections that do the copying and not by the average one.
	each := z.young.squares / z.young.copied
	count := z.young.copied / each
	grown := each * math.Pow(rarer, min(0.4+3*each/z.between, 1))
	if len(z.majors) > 1 {
		grown = min(grown, max(each, (z.meanLive+z.peakLive)/2))
	}
	var lasting float64
	if len(z.majors) > 0 {
		lasting = min(2*(z.peakLive-z.majors[0].live), z.young.copied/2)
	}
	promotion = max(grown*count/rarer, lasting) / z.young.copied
	copying := min(float64(z.young.Total), slowCopying*z.young.copied)
	return copying*promotion + (float64(z.young.Total)-copying)/rarer, promotion
}

// predictOld fills the old generation again, and collects it whenever it passes its new bound.
func (z sizer) predictOld(with sizes, promotion float64) (time float64) {
	if with == z.now || len(z.majors) == 0 {
		return float64(z.old.Total)
	}
	before := z.majors[0].live
	held, bound := before, max(with.oldFactor*before, with.oldFloor)
	for _, m := range z.majors[1:] {
		if m.Cause <= CauseNursery {
			promoted := max(z.now.oldFactor*before, z.now.oldFloor) - before
			if z.nearLimit(before) {
				promoted = min(promoted, z.young.copied/2/float64(len(z.majors)))
			}
			held += max(promoted*promotion, m.live-before)
		}
		if m.Cause <= CauseNursery && held >= bound {
			time += float64(m.Length())
		}
		if m.Cause > CauseNursery || held >= bound {
			held, bound = m.live, max(with.oldFactor*m.live, with.oldFloor)
		}
		before = m.live
	}
	return time
}

// roomierOld leaves the old generation room for some times its live data.
func (z sizer) roomierOld() sizes {
	with := z.now
	with.oldFactor = max(with.oldFactor, 2)
	floor := max(powerOfTwo(3*z.peakLive), 32*mebibyte)
	switch {
	case z.nearLimit(z.peakLive):
		with.limit = powerOfTwo(5 * z.peakLive)
	case z.Generations == 1, z.Nonmoving: // its major pauses are hardly longer than the minor ones
	case floor <= mostOldFloor && floor > z.now.oldFloor && (with.limit == 0 || floor <= with.limit/3):
		with.oldFloor = floor
	case floor <= z.now.oldFloor && 4*z.now.oldFloor <= mostOldFloor && with.limit == 0:
		with.oldFloor = powerOfTwo(4 * z.now.oldFloor)
	case with.limit == 0 && z.now.oldFactor < 4:
		with.oldFactor = 4
	}
	return with
}

// choose returns the least memory that brings the collections down to a tolerable share, or near the best there is.
func (z sizer) choose(tolerable float64) outcome {
	with := z.now
	if z.share(z.old.Total) > tolerable/2 {
		with = z.roomierOld()
	}
	most := min(max(256*mebibyte, z.caps*sharedArea, powerOfTwo(2*z.peakLive)), mostNursery)
	raised := with.limit != z.now.limit
	if with.limit > 0 && !raised {
		most = min(most, with.limit/4)
	}
	options := []outcome{z.predict(with)}
	least := min(sharedArea, powerOfTwo(most/z.caps)/2)
	for with.area = max(powerOfTwo(2*with.area), least); with.area*z.caps <= most; with.area *= 2 {
		if raised {
			with.limit = max(with.limit, powerOfTwo(4*with.area*z.caps))
		}
		options = append(options, z.predict(with))
	}
	best := options[len(options)-1]
	for _, option := range options {
		areaAlone := z.now
		areaAlone.area = option.area
		if simpler := z.predict(areaAlone); !raised && z.young.Total > z.old.Total && z.shareWith(simpler) <= tolerable {
			return simpler
		}
		if z.shareWith(option) <= tolerable || option.time <= best.time+best.time/6 {
			return option
		}
	}
	return best
}

// shareWith is the share of the working time, which shrinks too, that the collections should take.
func (z sizer) shareWith(o outcome) float64 {
	rest := max(z.busy-z.allocating(), 1)
	return float64(o.time) / float64(rest+o.time)
}

func (z sizer) flags(with sizes) (flags []string) {
	if with.area != z.now.area {
		flags = append(flags, sizeFlag("-A", with.area))
	}
	if with.oldFloor != z.now.oldFloor {
		flags = append(flags, sizeFlag("-O", with.oldFloor))
	}
	if with.oldFactor != z.now.oldFactor {
		flags = append(flags, fmt.Sprintf("-F%g", with.oldFactor))
	}
	if with.limit != z.now.limit {
		flags = append(flags, sizeFlag("-M", with.limit))
	}
	return flags
}
