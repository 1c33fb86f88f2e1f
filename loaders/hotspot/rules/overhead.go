package rules

import (
	"fmt"

	"fermata/loaders/hotspot"
	"fermata/model"
	"fermata/model/analysis"
)

var (
	gcOverheadPercent = model.Threshold{Name: "gc_overhead_percent", Default: 10}
	promotionPercent  = model.Threshold{Name: "promotion_percent", Default: 30}
)

// leastToJudge is the lost time below which a share of the run says little, since any start-up can cost that much.
const leastToJudge = 100 * model.Millisecond

// stretch is the part of a run by which the cost of its collections is judged.
type stretch struct {
	model.Range
	length       model.Time // without its idle gaps
	paused, lost model.Time
	pauses       int
}

func (s stretch) share() float64 { return min(float64(s.paused)/float64(max(s.length, 1)), 1) }

// stretchOf joins parts of the run, and tells what share of its allocation they hold.
func (f *facts) stretchOf(parts ...model.Range) (s stretch, work float64) {
	for _, part := range parts {
		i, j := f.Pauses.Starting(part)
		if s.length == 0 {
			s.From = part.From
		}
		s.To = part.To
		s.length += part.Length()
		s.paused += f.Stops.PartsWithin(part).GC
		s.lost += f.Stops.Lost(part)
		s.pauses += j - i
		work += f.Allocated(f.Search(part.From), f.Search(part.To+1))
	}
	return s, work / max(f.allocated, 1)
}

// busiest leaves out idle time, and calm time too if much went wrong in the rest. A burst at start-up is not enough.
func (f *facts) busiest() stretch {
	if f.elapsed == 0 || f.Stops == nil {
		return stretch{}
	}
	r := f.r.Clip(f.Extent())
	busy, _ := f.stretchOf(r)
	const fewestPauses = 10
	if busy.pauses < fewestPauses {
		return busy
	}
	var episodes []model.Range
	for _, episode := range (analysis.Work{Pauses: &f.Pauses, Stops: f.Stops}).Episodes(r) {
		if i, j := f.Pauses.Starting(episode); j-i >= fewestPauses {
			episodes = append(episodes, episode)
		}
	}
	if working, work := f.stretchOf(episodes...); work >= 0.8 && working.length < busy.length*4/5 {
		busy = working
	}
	least := f.limits.Share(gcOverheadPercent)
	if busy.share() >= least {
		return busy
	}
	worst, work := f.stretchOf(analysis.WorstStretch(f.Stops, r, least))
	isLarge := work >= 0.4 || worst.paused >= 10*model.Second && worst.pauses >= 2*fewestPauses
	if isLarge && worst.pauses >= fewestPauses && worst.lost > model.Time(1.5*least*float64(worst.length)) {
		return worst
	}
	return busy
}

// criticalOverhead is a multiple of the tolerable share of the time.
const criticalOverhead = 3

// pausesTake reports whether there are enough pauses to speak of, and they take a multiple of the tolerable share.
func (f *facts) pausesTake(multiple float64) bool {
	return !f.HidesPauses() && f.busy.pauses >= 5 && f.busy.share() >= multiple*f.limits.Share(gcOverheadPercent)
}

func (f *facts) hasOverhead() bool { return f.pausesTake(1) && f.busy.paused >= leastToJudge }

// gcOverhead is the verdict where eden or the starting heap is too small. Most other causes explain it.
func gcOverhead(f *facts) *model.Finding {
	isGrowing := f.reason == stillSmall && f.fullGCsMatter()
	busy := f.busy
	finding := &model.Finding{
		ID: idOverhead, Severity: model.Warning, Evidence: busy.Range, Track: "pauses", Cost: busy.paused,
		Headline: fmt.Sprintf("GC pauses took %s of the time", percent(busy.share())),
	}
	switch {
	case !f.pausesTake(1) && !isGrowing:
		return nil
	case !f.hasOverhead() && !isGrowing: // a short log that is full of pauses must not pass for a healthy one
		finding.Severity = model.Info
		finding.Headline += fmt.Sprintf(", but only %s in all", busy.paused)
		finding.Detail = "That is too little to judge by, since a program that starts up collects often. " +
			"Record a longer run."
		return finding
	case f.pausesTake(criticalOverhead):
		finding.Severity = model.Critical
	}
	finding.Headline += When(busy.length < f.elapsed, " for "+busy.length.String()) + ", in " +
		model.Counted(busy.pauses, "pause")
	finding.Explains = []string{idEarlyPromotion}
	if f.reason == stillSmall || f.reason == oldGarbage {
		finding.Explains = append(finding.Explains, idFullGC, idPromotionFailure)
	}
	switch {
	case isGrowing && !f.hasOverhead():
		finding.Headline = "The heap starts too small: growing it took " + f.countFull(stillSmall)
		finding.Evidence, finding.Cost = f.fullFor[stillSmall].span, f.full.Total
		finding.Detail = f.startLarger(finding)
	case f.isConcurrent():
		finding.Detail = "This collector's own pauses should be very short. Look at their phases, and at the " +
			"load on the machine."
	case f.reason == stillSmall:
		finding.Detail = f.startLarger(finding)
	case f.hasOneSpace():
		finding.Detail = "Collections come as often as the heap fills, and cost as much as is live. " + f.makeRoom(finding)
	default:
		finding.Detail = "Collections come as often as eden fills, and cost as much as survives. " +
			f.enlargeEden(finding)
	}
	return finding
}

// enlargeEden cures young pauses that come too often, within the present heap if it has room. It returns the advice.
func (f *facts) enlargeEden(finding *model.Finding) string {
	if f.young.eden == 0 || f.hasOneSpace() {
		return "The log gives too few sizes to advise on."
	}
	limit := f.likelyLimit()
	plan, fits := f.largerEden(limit)
	if !fits {
		return f.enlargeHeapForEden(finding)
	}
	eden := fmt.Sprintf("Eden holds only %s, in a heap of up to %s.", size(f.young.eden), size(f.limit))
	startsSmall := f.initialCapacity() < limit/2 && (f.capacity < limit/2 || f.initialCapacity() < f.capacity/4)
	plan = f.sizesOf(plan.heap, plan.young)
	switch {
	case startsSmall && !f.young.isFixed:
		finding.Culprit = f.name(initialHeap)
		eden += " It starts at " + size(f.initialCapacity()) + "."
	case plan.young > 0:
		finding.Culprit = f.name(youngSize)
	default:
		finding.Culprit = f.name(pauseGoal)
		return eden + " G1 keeps it small to meet its pause target: raise " + finding.Culprit + ", or allocate less."
	}
	return sentences(eden, f.cure(finding, plan, limit))
}

func (f *facts) enlargeHeapForEden(finding *model.Finding) string {
	least := 2.5 * f.young.usualEden
	plan := f.choose(least, max(1.5*least, min(4*f.limit, gibibyte)), func(young float64) sizes {
		heap := f.affordable(max(young+3*f.live.Bytes, 2*young, 1.5*f.limit))
		return f.sizesOf(heap, min(roundUp(young), roundDown(heap/2)))
	})
	if plan.heap < 1.15*f.limit {
		return "Neither the heap nor the machine has room for a larger eden: allocate less, or keep less alive."
	}
	finding.Culprit = f.name(maxHeap)
	return sentences("Eden holds", size(f.young.usualEden)+", and a heap of", size(f.limit),
		"has no room for a much larger one.", f.cure(finding, plan, f.limit))
}

// earlyPromotion looks for much promotion that does not last.
func earlyPromotion(f *facts) *model.Finding {
	least := f.limits.Share(promotionPercent)
	if f.Holds&hotspot.HoldsSpaces == 0 || f.young.count < 10 || f.young.promoted < least/2*f.young.eden {
		return nil
	}
	var collected, promoted, largest float64
	for c := range f.Where(f.r, isOrdinaryYoung) {
		if hotspot.Known(c.Promoted()) && hotspot.Known(c.Detail.Spaces[hotspot.SpaceEden].Before) {
			collected += float64(c.Detail.Spaces[hotspot.SpaceEden].Before)
			promoted += float64(c.Promoted())
			largest = max(largest, float64(c.Detail.Spaces[hotspot.SpaceOld].After))
		}
	}
	// More than the old generation has ever held, several times over, cannot have lived long.
	if promoted < least*collected || promoted <= 3*largest {
		return nil
	}
	finding := &model.Finding{
		ID: idEarlyPromotion, Severity: model.Warning, Evidence: f.r.Clip(f.Extent()), Track: "promotion",
		Cost: f.paused / 2,
		Headline: fmt.Sprintf("Young pauses promoted %s, which is %s of what they found in eden",
			size(promoted), percent(min(promoted/collected, 1))),
	}
	if f.Timed && f.busy.share() < f.limits.Share(gcOverheadPercent)/2 {
		finding.Severity = model.Info
	}
	finding.Detail = "Most of it died soon afterwards in the old generation, where it costs far more to collect."
	_, fits := f.largerEden(f.limit)
	if fits && f.reason != markedLate {
		finding.Detail += " A larger eden gives it longer to die. " + f.enlargeEden(finding)
	}
	return finding
}
