package hotspot

import (
	"cmp"
	"math"
	"strings"

	"fermata/model"
	"fermata/model/analysis"
)

// memory is the summary of the heap in a range. It is kept light, since it is made for every selection.
type memory struct {
	seconds float64 // the length of the range, or NaN if that is not real
	caveat  string

	peak, capacity             float64 // the most of each, or NaN
	afterGC, afterFull         analysis.Moments
	Allocated, promoted, Freed analysis.Moments
	hidesPromotion             bool
	user, system, real         analysis.Moments
}

func (v *View) NewMemory(r model.Range) *memory {
	m := &memory{seconds: math.NaN(), caveat: v.allocationCaveat(), peak: math.NaN()}
	totals := v.Collections.totalsOf(v.Search(r.From), v.Search(r.To), true)
	m.capacity = cmp.Or(float64(totals.capacity), math.NaN())
	if totals.peak+totals.capacity > 0 { // a small heap can be logged as 0M
		m.peak = float64(totals.peak)
	}
	if length := r.Clip(v.Extent()).Length(); length > 0 && v.Timed {
		m.seconds = length.Seconds()
	}
	return m
}

// allocationCaveat is the words that follow an amount allocated or freed, if the log does not give it exactly.
func (s *store) allocationCaveat() string {
	switch {
	case s.Holds&HoldsHiddenAllocation != 0:
		return model.OrMore
	case s.Holds&HoldsCopiedAllocation != 0:
		return "roughly"
	}
	return ""
}

func (m *memory) Add(c *Collection) {
	m.Allocated.Add(float64(c.allocated))
	live := c.LeavesLiveData()
	if live {
		m.afterGC.Add(float64(c.Heap.After))
	}
	if live || c.freed != 0 {
		// What a pause adds, such as the copies of a failed one, is no gain when it is freed again.
		m.Freed.Add(float64(c.freed))
	}
	if c.Class.Full {
		m.afterFull.Add(float64(c.Heap.After))
	}
	m.hidesPromotion = m.hidesPromotion || c.hidesPromotion()
	if d := c.Detail; d.isGiven {
		m.promoted.Add(float64(c.Promoted()))
		m.user.Add(float64(d.User))
		m.system.Add(float64(d.System))
		m.real.Add(float64(d.Real))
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
	section.Add("Peak", outOf(m.peak, m.capacity))
	section.Add("Peak after GC", model.Bytes(m.afterGC.Peak()))
	section.Add("Peak after Full GC", model.Bytes(m.afterFull.Peak()))
	section.Add("Allocated", m.turnover(m.Allocated.Total()))
	promoted := m.withRate(m.promoted.Total())
	if m.promoted.Count > 0 && m.hidesPromotion {
		promoted.Text = strings.TrimSpace(promoted.Text + " " + model.OrMore)
	}
	section.Add("Promoted", promoted)
	section.Add("Freed", m.turnover(max(m.Freed.Total(), 0)))
	return section
}

func (m *memory) cpuSection() model.Section {
	section := model.Section{Title: "CPU in pauses, in steps of 10 ms"}
	section.Add("User", Seconds(m.user.Total()))
	section.Add("System", Seconds(m.system.Total()))
	section.Add("Real", Seconds(m.real.Total()))
	return section
}
