// Package sparks tells what became of a Haskell program's sparks, in tables and charts and by phase of the program.
package sparks

import (
	"math"
	"sort"

	"fermata/model"
)

// Counts is what became of sparks. Created counts those that entered the pool.
type Counts struct {
	Created    uint64 `json:"created"`
	Converted  uint64 `json:"converted"`
	Overflowed uint64 `json:"overflowed"`
	Dud        uint64 `json:"dud"`
	Collected  uint64 `json:"gcd"`
	Fizzled    uint64 `json:"fizzled"`
}

func (c Counts) combine(other Counts, by func(a, b uint64) uint64) Counts {
	return Counts{
		by(c.Created, other.Created), by(c.Converted, other.Converted), by(c.Overflowed, other.Overflowed),
		by(c.Dud, other.Dud), by(c.Collected, other.Collected), by(c.Fizzled, other.Fizzled),
	}
}

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	*c = c.combine(other, func(a, b uint64) uint64 { return a + b })
}

func (c Counts) since(earlier Counts) Counts {
	return c.combine(earlier, func(a, b uint64) uint64 { return a - min(a, b) })
}

// Total counts every spark that was made.
func (c Counts) Total() uint64 { return c.Created + c.Dud + c.Overflowed }

// Wasted counts those that came to nothing.
func (c Counts) Wasted() uint64 { return c.Overflowed + c.Dud + c.Collected + c.Fizzled }

func headings(first ...model.Heading) []model.Heading {
	for _, title := range []string{"Total", "Converted", "Overflowed", "Dud", "GC'd", "Fizzled"} {
		first = append(first, model.Heading{Title: title, Unit: model.UnitCount})
	}
	return first
}

func (c Counts) cells(first ...model.Value) []model.Value {
	for _, n := range []uint64{c.Total(), c.Converted, c.Overflowed, c.Dud, c.Collected, c.Fizzled} {
		first = append(first, model.Count(n))
	}
	return first
}

// Section lists the counts, which may be nil.
func (c *Counts) Section() model.Section {
	section := model.Section{Title: "Sparks"}
	if c != nil && *c != (Counts{}) {
		for i, heading := range headings() {
			section.Add(heading.Title, c.cells()[i])
		}
	}
	return section
}

// sample is a capability's running totals, which changed at some time in its range.
type sample struct {
	model.Range
	Counts
	remaining uint64
}

// History keeps the samples that differ from the one before. A copy is a snapshot.
type History struct {
	samples  model.Column[sample]
	latest   model.Time
	baseline Counts // the totals that were reached before the log began
}

// NewHistory begins at the start of a run.
func NewHistory(start model.Time) History { return History{latest: start} }

// Add takes in a capability's running totals, and the size of its pool.
func (h *History) Add(at model.Time, totals Counts, remaining uint64) {
	next := sample{model.Range{From: h.latest, To: max(at, h.latest)}, totals, remaining}
	h.latest = next.To
	if last := h.before(h.samples.Len()); totals != last.Counts || remaining != last.remaining {
		h.samples.Append(next)
	}
}

// DiscountFirst takes the first sample to hold what happened before the log began, if it is the run's first.
func (h *History) DiscountFirst(runStart model.Time) {
	if h.samples.Len() > 0 && h.samples.At(0).From == runStart {
		h.baseline = h.samples.At(0).Counts
	}
}

func (h *History) before(i int) sample {
	if i == 0 {
		return sample{Counts: h.baseline}
	}
	return h.samples.At(i - 1)
}

// search returns the first sample that was reported at or after t.
func (h *History) search(t model.Time) int {
	return sort.Search(h.samples.Len(), func(i int) bool { return h.samples.At(i).To >= t })
}

// In counts what was reported during r, so that neighbouring ranges add up exactly.
func (h *History) In(r model.Range) Counts {
	i := h.search(r.From)
	j := max(i, h.search(r.To))
	return h.before(j).since(h.before(i).Counts)
}

// Capability is what is known of one capability's sparks.
type Capability struct {
	Title, Track string
	History      *History
	Running      func(r model.Range) model.Time // for how much of r it ran threads
}

// by estimates the totals at t. They are sampled only at collections, so a change is spread over the time that
// the capability ran between two samples.
func (s Capability) by(t model.Time) Counts {
	i := s.History.search(t)
	counts := s.History.before(i).Counts
	if i == s.History.samples.Len() {
		return counts
	}
	next := s.History.samples.At(i)
	part := s.Running(model.Range{From: next.From, To: t})
	whole := s.Running(next.Range)
	if whole == 0 {
		return counts
	}
	return counts.combine(next.since(counts), func(base, change uint64) uint64 {
		return base + uint64(math.Round(float64(change)*float64(part)/float64(whole)))
	})
}

// During estimates what became of sparks in r.
func (p Process) During(r model.Range) (sum Counts) {
	for _, c := range p.Caps {
		sum.Add(c.by(r.To).since(c.by(r.From)))
	}
	return sum
}
