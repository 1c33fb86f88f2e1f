package hotspot

import (
	"context"
	"math"

	"fermata/model"
	"fermata/model/analysis"
)

// effect is what the collections of one sort achieve.
type effect struct {
	after, freed analysis.Moments
	paused       model.Time // by those whose effect is known
}

func (e *effect) add(c *Collection) {
	if Known(c.freed) {
		e.after.Add(float64(c.Heap.After))
		e.freed.Add(float64(c.freed))
		e.paused += c.Length
	}
}

// sequenceStats is how the collections of one sort follow each other within runs.
type sequenceStats struct {
	old, rise, interval analysis.Moments
	trend               analysis.Trend
	last                Collection // with no class at the start of a run
}

func (s *sequenceStats) add(c *Collection) {
	if s.last.Class != nil {
		s.interval.Add(float64(c.From - s.last.From))
		s.rise.Add(float64(c.Heap.After - s.last.Heap.After))
	}
	s.last = *c
	s.old.Add(float64(c.Detail.tenured().After))
	s.trend.Add(c.From, float64(c.Heap.After))
}

// tenured is the old generation with its humongous objects.
func (d *Detail) tenured() Sizes {
	old := d.Spaces[SpaceOld]
	humongous := d.Spaces[SpaceHumongous]
	if Known(humongous.After) {
		old.Before += humongous.Before
		old.After += humongous.After
	}
	return old
}

// memoryFacts is the page of everything about the heap.
func (v *View) memoryFacts(_ context.Context, r model.Range) ([]model.Section, error) {
	m := v.NewMemory(r)
	var minorEffect, fullEffect effect
	var minor, full, all sequenceStats
	var peaks [SpaceMeta + 1]analysis.Moments
	var young, youngRoom, tenured, tenuredRoom, initiating, marked, markedOld analysis.Moments
	for i := range v.Runs {
		minor.last.Class = nil
		full.last.Class = nil
		all.last.Class = nil
		lastOld := math.NaN()
		for c := range v.In(r.Clip(v.RunRange(i))) {
			m.Add(c)
			if c.Class.Category != CategoryConcurrent {
				all.add(c)
			}
			switch {
			case c.Class.Full:
				full.add(c)
				fullEffect.add(c)
			case c.LeavesLiveData():
				minor.add(c)
				minorEffect.add(c)
			case c.Heap.After < c.Heap.Before:
				minorEffect.add(c)
			}
			if d := c.Detail; Known(d.Spaces[SpaceOld].After) {
				for space, sizes := range d.Spaces {
					peaks[space].Add(float64(max(sizes.Before, sizes.After)))
				}
				young.Add(float64(d.Spaces[SpaceEden].Before + d.Spaces[SpaceSurvivor].Before))
				youngRoom.Add(float64(max(d.youngCapacity(), d.Spaces[SpaceEden].Before+d.Spaces[SpaceSurvivor].Before)))
				tenured.Add(float64(max(d.tenured().Before, d.tenured().After)))
				tenuredRoom.Add(float64(max(c.Heap.Capacity-d.youngCapacity(), d.tenured().Before, d.tenured().After)))
				lastOld = float64(d.tenured().After)
			}
			if c.Class.StartsMarking {
				initiating.Add(float64(c.Heap.After / c.Heap.Capacity))
			}
			if c.Class.Category == CategoryCleanup || c.Class.Category == CategoryConcurrent && c.LeavesLiveData() {
				marked.Add(float64(c.Heap.After))
				markedOld.Add(max(lastOld-float64(c.Heap.Before-c.Heap.After), 0))
			}
		}
	}
	spaces := model.Section{Title: "Peaks"}
	spaces.Add("Young generation", outOf(young.Peak(), youngRoom.Peak()))
	spaces.Add("Old generation", outOf(tenured.Peak(), tenuredRoom.Peak()))
	for _, space := range []Space{SpaceEden, SpaceSurvivor, SpaceHumongous, SpaceMeta} {
		spaces.Add(model.Capitalised(space.String()), model.Bytes(peaks[space].Peak()))
	}
	spaces.Add("Promoted by one pause", model.Bytes(m.promoted.Peak()))
	spaces.Add("Promoted, mean", m.promoted.Spread(model.UnitBytes))

	marking := model.Section{Title: "Concurrent cycles"}
	marking.Add("Heap in use at their start", initiating.Spread(model.UnitShare))
	marking.Add("At most", model.UnitShare.Of(initiating.Peak()))
	marking.Add("Heap after them", marked.Spread(model.UnitBytes))
	marking.Add("Peak after them", model.Bytes(marked.Peak()))
	marking.Add("Old generation's peak after them", model.Bytes(markedOld.Peak()))

	intervals := model.Section{Title: "All pauses"}
	v.addIntervals(&intervals, &all)
	return Filled(m.summary(), spaces, v.effectSection("Collections other than Full", m, &minorEffect, &minor),
		v.effectSection("Full GCs", m, &fullEffect, &full), marking, intervals), nil
}

func (v *View) effectSection(title string, m *memory, e *effect, s *sequenceStats) model.Section {
	section := model.Section{Title: title}
	if e.freed.Count == 0 {
		return section
	}
	section.Add("Heap after", e.after.Spread(model.UnitBytes))
	section.Add("Peak after", model.Bytes(e.after.Peak()))
	section.Add("Old generation's peak after", model.Bytes(s.old.Peak()))
	section.Add("Rise from one to the next", model.Bytes(s.rise.Mean()))
	if v.Timed {
		section.Add("Trend of the heap after", model.UnitByteRate.Of(s.trend.Slope()))
	}
	section.Add("Freed", m.turnover(max(e.freed.Sum, 0)))
	section.Add("Share of all that was freed", model.Share(min(e.freed.Sum, m.Freed.Total()), m.Freed.Total()))
	section.Add("Freed by each", e.freed.Spread(model.UnitBytes))
	if e.paused > 0 {
		section.Add("Freed in a second of pause", model.Bytes(e.freed.Sum/e.paused.Seconds()))
	}
	v.addIntervals(&section, s)
	return section
}

func (v *View) addIntervals(section *model.Section, s *sequenceStats) {
	if v.Timed && s.interval.Count > 0 {
		section.Add("Interval", s.interval.Spread(model.UnitDuration))
		section.Add("Shortest interval", model.UnitDuration.Of(s.interval.Least))
		section.Add("Longest interval", model.UnitDuration.Of(s.interval.Most))
	}
}
