// Package rts sets out the figures of a GHC program as +RTS -s does.
package rts

import (
	"fmt"

	"fermata/loaders/ghc/sparks"
	"fermata/model"
)

// RuntimeStats is a summary in the shape of +RTS -s. What the log does not record is nil.
type RuntimeStats struct {
	Capabilities *int           `json:"capabilities,omitempty"`
	Allocated    *uint64        `json:"allocated_bytes,omitempty"`
	Copied       *uint64        `json:"copied_bytes,omitempty"`
	MaxResidency *uint64        `json:"max_residency_bytes,omitempty"`
	MaxSlop      *uint64        `json:"max_slop_bytes,omitempty"`
	MaxHeap      *uint64        `json:"max_heap_bytes,omitempty"`
	Returned     *uint64        `json:"returned_bytes,omitempty"`
	WorkBalance  *float64       `json:"work_balance,omitempty"`
	Generations  []Generation   `json:"generations,omitempty"`
	Sparks       *sparks.Counts `json:"sparks,omitempty"`
	Tasks        *int           `json:"tasks,omitempty"`
	Running      *model.Time    `json:"running_ns,omitempty"` // summed over the capabilities, as is Idle
	Idle         *model.Time    `json:"idle_ns,omitempty"`

	Shown `json:"-"`
}

// Shown is the figures that people see and the JSON leaves out.
type Shown struct {
	ResidencySamples int
	Allocating       model.Time // what the allocation rate divides by
	Census, Sync     model.Time
	Partial          bool // a capability's events end early, so totals are too low
	Usage            Usage
	Concurrent       []model.Section
}

// Usage is the rest of the capabilities' time, summed over them.
type Usage struct{ Collecting, Waiting, Census, Disabled, Available model.Time }

// Generation sums the collections of one generation.
type Generation struct {
	Collections int         `json:"collections"`
	Parallel    int         `json:"parallel"`
	Total       model.Time  `json:"total_ns"`
	Max         model.Time  `json:"max_ns"`
	Longest     model.Range `json:"-"`
}

// Key implements model.RuntimeStats.
func (*RuntimeStats) Key() string { return "ghc" }

// Sections implements model.RuntimeStats.
func (f *RuntimeStats) Sections() (sections []model.Section) {
	for _, section := range append([]model.Section{f.memorySection(), f.collectionSection(), f.Sparks.Section(),
		f.timeSection()}, f.Concurrent...) {
		if len(section.Facts) > 0 {
			sections = append(sections, section)
		}
	}
	return sections
}

func exactBytes(n *uint64) model.Value {
	if n == nil {
		return model.Value{}
	}
	if *n < 1024 {
		return model.Bytes(*n)
	}
	return model.Bytes(*n).With("(" + model.Count(*n).String() + " bytes)")
}

func (f *RuntimeStats) memorySection() model.Section {
	section := model.Section{Title: "Memory"}
	section.Add("Allocated in the heap", exactBytes(f.Allocated))
	section.Add("Copied during GC", exactBytes(f.Copied))
	section.Add("Maximum residency", exactBytes(f.MaxResidency))
	if f.ResidencySamples > 0 {
		section.Facts = append(section.Facts, model.Fact{Name: "Samples", Value: model.Count(f.ResidencySamples), Depth: 1})
	}
	section.Add("Maximum slop", exactBytes(f.MaxSlop))
	if f.MaxHeap != nil {
		section.Add("Largest heap after a GC", model.Bytes(*f.MaxHeap))
	}
	if f.Returned != nil {
		section.Add("Returned to the system", model.Bytes(*f.Returned))
	}
	if f.Allocated != nil && f.Allocating > 0 {
		rate := model.UnitByteRate.Of(float64(*f.Allocated) / f.Allocating.Seconds())
		section.Add("Allocation rate outside GC", rate)
	}
	if f.Partial && len(section.Facts) > 0 {
		section.Title += " (at least: some events are missing)"
	}
	return section
}

func (f *RuntimeStats) collectionSection() model.Section {
	section := model.Section{Title: "Collections"}
	for number, g := range f.Generations {
		section.Add(fmt.Sprintf("Gen %d", number), model.Count(g.Collections).With(fmt.Sprintf("(%s parallel)", model.Count(g.Parallel))))
		if g.Collections > 0 {
			section.Facts = append(section.Facts,
				model.Fact{Name: "Elapsed", Value: model.Duration(g.Total), Depth: 1},
				model.Fact{Name: "Mean pause", Value: model.Duration(g.Total / model.Time(g.Collections)), Depth: 1},
				model.Fact{Name: "Longest pause", Value: model.Duration(g.Max), Depth: 1, Place: &g.Longest})
		}
	}
	if f.WorkBalance != nil {
		section.Add("Parallel GC work balance", model.UnitShare.Of(*f.WorkBalance))
	}
	if f.Census > 0 {
		section.Add("Heap censuses, inside pauses", model.Duration(f.Census).With("at most"))
	}
	if f.Sync > 0 {
		section.Add("Stopping capabilities for GC", model.Duration(f.Sync))
	}
	return section
}

func (f *RuntimeStats) timeSection() model.Section {
	section := model.Section{Title: "Capability time"}
	if f.Capabilities != nil {
		section.Add("Capabilities", model.Count(*f.Capabilities))
	}
	if f.Tasks != nil {
		section.Add("Tasks", model.Count(*f.Tasks))
	}
	if f.Running == nil {
		return section
	}
	section.Add("Running", model.Duration(*f.Running))
	if f.Idle != nil {
		section.Add("GC work", model.Duration(f.Usage.Collecting))
		section.Add("GC wait", model.Duration(f.Usage.Waiting))
		if f.Census > 0 {
			section.Add("Heap census", model.Duration(f.Usage.Census))
		}
		section.Add("Idle", model.Duration(*f.Idle))
	}
	if f.Usage.Disabled > 0 {
		section.Add("Disabled", model.Duration(f.Usage.Disabled))
	}
	section.Add("Productivity", model.Share(*f.Running, f.Usage.Available))
	return section
}
