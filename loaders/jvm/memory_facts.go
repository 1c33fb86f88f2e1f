package jvm

import (
	"context"
	"math"

	"fermata/model"
)

// effect is what the collections of one sort achieve.
type effect struct {
	after, freed moments
	paused       model.Time // by those whose effect is known
}

func (e *effect) add(c *collection) {
	if known(c.freed) {
		e.after.add(float64(c.heap.after))
		e.freed.add(float64(c.freed))
		e.paused += c.length
	}
}

// course is how the collections of one sort follow each other within runs.
type course struct {
	old, rise, interval moments
	trend               trend
	last                collection // with no class at the start of a run
}

func (s *course) add(c *collection) {
	if s.last.class != nil {
		s.interval.add(float64(c.from - s.last.from))
		s.rise.add(float64(c.heap.after - s.last.heap.after))
	}
	if s.last = *c; c.detail != nil {
		s.old.add(float64(c.detail.tenured().after))
	}
	s.trend.add(c.from, float64(c.heap.after))
}

// tenured is the old generation with its humongous objects.
func (d *detail) tenured() sizes {
	old, humongous := d.spaces[spaceOld], d.spaces[spaceHumongous]
	if known(humongous.after) {
		old.before, old.after = old.before+humongous.before, old.after+humongous.after
	}
	return old
}

// memoryFacts is the page of everything about the heap.
func (v *view) memoryFacts(_ context.Context, r model.Range) ([]model.Section, error) {
	m := v.newMemory(r)
	var minorEffect, fullEffect effect
	var minor, full, all course
	var peaks [spaceMeta + 1]moments
	var young, youngRoom, tenured, tenuredRoom, promoted, initiating, marked, markedOld moments
	for i := range v.runs {
		minor.last.class, full.last.class, all.last.class = nil, nil, nil
		lastOld := math.NaN()
		for c := range v.in(r.Clip(v.runRange(i))) {
			m.add(c)
			promoted.add(float64(c.promoted()))
			if c.class.category != categoryConcurrent {
				all.add(c)
			}
			switch {
			case c.class.Full:
				full.add(c)
				fullEffect.add(c)
			case c.leavesLiveData():
				minor.add(c)
				minorEffect.add(c)
			case c.heap.after < c.heap.before:
				minorEffect.add(c)
			}
			if d := c.detail; d != nil && known(d.spaces[spaceOld].after) {
				for space, sizes := range d.spaces {
					peaks[space].add(float64(max(sizes.before, sizes.after)))
				}
				young.add(float64(d.spaces[spaceEden].before + d.spaces[spaceSurvivor].before))
				youngRoom.add(float64(max(d.youngCapacity(), d.spaces[spaceEden].before+d.spaces[spaceSurvivor].before)))
				tenured.add(float64(max(d.tenured().before, d.tenured().after)))
				tenuredRoom.add(float64(max(c.heap.capacity-d.youngCapacity(), d.tenured().before, d.tenured().after)))
				lastOld = float64(d.tenured().after)
			}
			if c.class.startsMarking {
				initiating.add(float64(c.heap.after / c.heap.capacity))
			}
			if c.class.category == categoryCleanup || c.class.category == categoryConcurrent && c.leavesLiveData() {
				marked.add(float64(c.heap.after))
				markedOld.add(max(lastOld-float64(c.heap.before-c.heap.after), 0))
			}
		}
	}
	spaces := model.Section{Title: "Peaks"}
	spaces.Add("Young generation", outOf(young.peak(), youngRoom.peak()))
	spaces.Add("Old generation", outOf(tenured.peak(), tenuredRoom.peak()))
	for _, space := range []space{spaceEden, spaceSurvivor, spaceHumongous, spaceMeta} {
		spaces.Add(model.Capitalised(space.String()), model.Bytes(peaks[space].peak()))
	}
	spaces.Add("Promoted by one pause", model.Bytes(promoted.peak()))
	spaces.Add("Promoted, mean", promoted.spread(model.UnitBytes))

	marking := model.Section{Title: "Concurrent cycles"}
	marking.Add("Heap in use at their start", initiating.spread(model.UnitShare))
	marking.Add("At most", model.UnitShare.Of(initiating.peak()))
	marking.Add("Heap after them", marked.spread(model.UnitBytes))
	marking.Add("Peak after them", model.Bytes(marked.peak()))
	marking.Add("Old generation's peak after them", model.Bytes(markedOld.peak()))

	intervals := model.Section{Title: "All pauses"}
	v.addIntervals(&intervals, &all)
	return filledSections(m.summary(), spaces, v.effectSection("Collections other than Full", m, &minorEffect, &minor),
		v.effectSection("Full GCs", m, &fullEffect, &full), marking, intervals), nil
}

func (v *view) effectSection(title string, m *memory, e *effect, s *course) model.Section {
	section := model.Section{Title: title}
	if e.freed.count == 0 {
		return section
	}
	section.Add("Heap after", e.after.spread(model.UnitBytes))
	section.Add("Peak after", model.Bytes(e.after.peak()))
	section.Add("Old generation's peak after", model.Bytes(s.old.peak()))
	section.Add("Rise from one to the next", model.Bytes(s.rise.mean()))
	if v.timed {
		section.Add("Trend of the heap after", model.UnitByteRate.Of(s.trend.slope()))
	}
	section.Add("Freed", m.turnover(max(e.freed.sum, 0)))
	section.Add("Share of all that was freed", model.Share(min(e.freed.sum, m.freed.value()), m.freed.value()))
	section.Add("Freed by each", e.freed.spread(model.UnitBytes))
	if e.paused > 0 {
		section.Add("Freed in a second of pause", model.Bytes(e.freed.sum/e.paused.Seconds()))
	}
	v.addIntervals(&section, s)
	return section
}

func (v *view) addIntervals(section *model.Section, s *course) {
	if v.timed && s.interval.count > 0 {
		section.Add("Interval", s.interval.spread(model.UnitDuration))
		section.Add("Shortest interval", model.UnitDuration.Of(s.interval.least))
		section.Add("Longest interval", model.UnitDuration.Of(s.interval.most))
	}
}
