package jvm

import (
	"context"
	"math"

	"fermata/model"
)

// memory is what one pass over the collections of a range says of the heap.
type memory struct {
	seconds float64 // the length of the range, or NaN if that is not real

	used, capacity, afterGC moments
	allocated, promoted     moments
	user, system, real      moments
	minor, full             effect
}

// effect is what the collections of one sort achieve.
type effect struct {
	after, freed moments
	paused       model.Time // by those whose effect is known
}

func (e *effect) add(c *collection) {
	if freed := c.heap.before - c.heap.after; known(freed) {
		e.after.add(float64(c.heap.after))
		e.freed.add(float64(max(freed, 0)))
		e.paused += c.length
	}
}

func (v *view) memory(r model.Range) *memory {
	m := &memory{seconds: math.NaN()}
	if length := r.Clip(v.extent()).Length(); length > 0 && v.timed {
		m.seconds = length.Seconds()
	}
	for c := range v.in(r) {
		m.used.add(float64(c.heap.before))
		m.used.add(float64(c.heap.after))
		m.capacity.add(float64(c.heap.capacity))
		m.allocated.add(float64(c.allocated))
		m.promoted.add(float64(c.promoted()))
		if c.leavesLiveData() {
			m.afterGC.add(float64(c.heap.after))
		}
		if c.class.Full {
			m.full.add(c)
		} else if c.leavesLiveData() || c.heap.after < c.heap.before {
			m.minor.add(c)
		}
		if d := c.detail; d != nil && known(d.real) {
			m.user.add(float64(d.user))
			m.system.add(float64(d.system))
			m.real.add(float64(d.real))
		}
	}
	return m
}

func (m *memory) withRate(amount float64) model.Value {
	value := model.Bytes(amount)
	if rate := amount / m.seconds; !math.IsNaN(rate) {
		value = value.With("(" + model.UnitByteRate.Format(rate) + ")")
	}
	return value
}

func outOf(used, capacity float64) model.Value {
	if math.IsNaN(used + capacity) {
		return model.Bytes(used)
	}
	return model.Bytes(used).With("of " + model.UnitBytes.Format(capacity))
}

func (m *memory) freed() float64 {
	if m.minor.freed.count+m.full.freed.count == 0 {
		return math.NaN()
	}
	return m.minor.freed.sum + m.full.freed.sum
}

func (m *memory) summary() model.Section {
	section := model.Section{Title: "Heap"}
	section.Add("Peak", outOf(m.used.peak(), m.capacity.peak()))
	section.Add("Peak after GC", model.Bytes(m.afterGC.peak()))
	section.Add("Peak after Full GC", model.Bytes(m.full.after.peak()))
	section.Add("Allocated", m.withRate(m.allocated.total()))
	section.Add("Promoted", m.withRate(m.promoted.total()))
	section.Add("Freed", m.withRate(m.freed()))
	return section
}

func (m *memory) cpuSection() model.Section {
	section := model.Section{Title: "CPU in pauses, in steps of 10 ms"}
	section.Add("User", seconds(m.user.total()))
	section.Add("System", seconds(m.system.total()))
	section.Add("Real", seconds(m.real.total()))
	return section
}

// course is how the collections of one sort follow each other within runs.
type course struct {
	old, rise, interval moments
	trend               trend
	last                *collection
}

func (s *course) add(c *collection) {
	if s.last != nil {
		s.interval.add(float64(c.from - s.last.from))
		s.rise.add(float64(c.heap.after - s.last.heap.after))
	}
	if s.last = c; c.detail != nil {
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
	m := v.memory(r)
	var minor, full, all course
	var peaks [spaceMeta + 1]moments
	var young, youngRoom, tenured, tenuredRoom, initiating, marked, markedOld moments
	for i := range v.runs {
		minor.last, full.last, all.last = nil, nil, nil
		lastOld := math.NaN()
		for c := range v.in(r.Clip(v.runRange(i))) {
			if c.class.category != categoryConcurrent {
				all.add(c)
			}
			if c.class.Full {
				full.add(c)
			} else if c.leavesLiveData() {
				minor.add(c)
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
	spaces.Add("Promoted by one pause", model.Bytes(m.promoted.peak()))
	spaces.Add("Promoted, mean", m.promoted.spread(model.UnitBytes))

	marking := model.Section{Title: "Concurrent cycles"}
	marking.Add("Heap in use at their start", initiating.spread(model.UnitShare))
	marking.Add("At most", model.UnitShare.Of(initiating.peak()))
	marking.Add("Heap after them", marked.spread(model.UnitBytes))
	marking.Add("Peak after them", model.Bytes(marked.peak()))
	marking.Add("Old generation's peak after them", model.Bytes(markedOld.peak()))

	intervals := model.Section{Title: "All pauses"}
	v.addIntervals(&intervals, &all)
	return filledSections(m.summary(), spaces, v.effectSection("Collections other than Full", m, &m.minor, &minor),
		v.effectSection("Full GCs", m, &m.full, &full), marking, intervals), nil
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
	section.Add("Freed", model.Bytes(e.freed.sum))
	section.Add("Share of all that was freed", model.Share(e.freed.sum, m.freed()))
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
