package jvm

import (
	"math"
	"strings"

	"fermata/model"
)

// memory is the summary of the heap in a range. It is kept light, since it is made for every selection.
type memory struct {
	seconds float64 // the length of the range, or NaN if that is not real
	caveat  string

	used, capacity, afterGC, afterFull peak
	allocated, promoted, freed         total
	hidesPromotion                     bool
	user, system, real                 total
}

func (v *view) newMemory(r model.Range) *memory {
	m := &memory{seconds: math.NaN(), caveat: v.allocationCaveat()}
	if length := r.Clip(v.extent()).Length(); length > 0 && v.timed {
		m.seconds = length.Seconds()
	}
	return m
}

// allocationCaveat is the words that follow an amount allocated or freed, if the log does not give it exactly.
func (s *store) allocationCaveat() string {
	switch {
	case s.holds&holdsHiddenAllocation != 0:
		return "or more"
	case s.holds&holdsCopiedAllocation != 0:
		return "roughly"
	}
	return ""
}

func (m *memory) add(c *collection) {
	m.used.add(c.heap.before)
	m.used.add(c.heap.after)
	m.capacity.add(c.heap.capacity)
	m.allocated.add(c.allocated)
	live := c.leavesLiveData()
	if live {
		m.afterGC.add(c.heap.after)
	}
	if live || c.freed != 0 {
		m.freed.add(c.freed) // what a pause adds, such as the copies of a failed one, is no gain when it is freed again
	}
	if c.class.Full {
		m.afterFull.add(c.heap.after)
	}
	m.hidesPromotion = m.hidesPromotion || c.hidesPromotion()
	if d := c.detail; d != nil {
		m.promoted.add(c.promoted())
		m.user.add(d.user)
		m.system.add(d.system)
		m.real.add(d.real)
	}
}

func (m *memory) withRate(amount float64) model.Value {
	value := model.Bytes(amount)
	if rate := amount / m.seconds; !math.IsNaN(rate) {
		value = value.With("(" + model.UnitByteRate.Format(rate) + ")")
	}
	return value
}

func (m *memory) turnover(amount float64) model.Value {
	value := m.withRate(amount)
	if !math.IsNaN(amount) {
		value.Text = strings.TrimSpace(value.Text + " " + m.caveat)
	}
	return value
}

func outOf(used, capacity float64) model.Value {
	if math.IsNaN(used + capacity) {
		return model.Bytes(used)
	}
	return model.Bytes(used).With("of " + model.UnitBytes.Format(capacity))
}

func (m *memory) summary() model.Section {
	section := model.Section{Title: "Heap"}
	section.Add("Peak", outOf(m.used.value(), m.capacity.value()))
	section.Add("Peak after GC", model.Bytes(m.afterGC.value()))
	section.Add("Peak after Full GC", model.Bytes(m.afterFull.value()))
	section.Add("Allocated", m.turnover(m.allocated.value()))
	promoted := m.withRate(m.promoted.value())
	if m.promoted.seen && m.hidesPromotion {
		promoted.Text = strings.TrimSpace(promoted.Text + " or more")
	}
	section.Add("Promoted", promoted)
	section.Add("Freed", m.turnover(max(m.freed.value(), 0)))
	return section
}

func (m *memory) cpuSection() model.Section {
	section := model.Section{Title: "CPU in pauses, in steps of 10 ms"}
	section.Add("User", seconds(m.user.value()))
	section.Add("System", seconds(m.system.value()))
	section.Add("Real", seconds(m.real.value()))
	return section
}
