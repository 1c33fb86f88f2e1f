package jvm

import (
	"math"

	"fermata/model"
)

// figures is the "jvm" object of stats --json. What the log does not record is left out.
type figures struct {
	Collector          collector          `json:"collector,omitempty"`
	Version            string             `json:"version,omitempty"`
	EvacuationFailures *int               `json:"evacuation_failures,omitempty"`
	Evacuation         *evacuationFigures `json:"evacuation,omitempty"`
	TraceGen0Time      *evacuationFigures `json:"trace_gen0_time,omitempty"`
	PeakHeap           *int64             `json:"peak_heap_bytes,omitempty"`
	PeakAfterGC        *int64             `json:"peak_after_gc_bytes,omitempty"`
	Allocated          *int64             `json:"allocated_bytes,omitempty"`
	AllocatedIsBound   bool               `json:"allocated_is_lower_bound,omitempty"`
	AllocatedIsRough   bool               `json:"allocated_is_estimate,omitempty"`
	Promoted           *int64             `json:"promoted_bytes,omitempty"`
	PromotedIsBound    bool               `json:"promoted_is_lower_bound,omitempty"`
	Safepoints         *safepointFigures  `json:"safepoints,omitempty"`
	Stalls             *stallFigures      `json:"allocation_stalls,omitempty"`
	Paced              *model.Time        `json:"paced_ns,omitempty"`
	ConcurrentShare    *float64           `json:"concurrent_share,omitempty"`

	sections []model.Section
}

type evacuationFigures struct {
	Count     int                    `json:"count"`
	Young     int                    `json:"young"`
	Mixed     int                    `json:"mixed"`
	Mean      *model.Time            `json:"avg_ns,omitempty"`
	Deviation *model.Time            `json:"stddev_ns,omitempty"`
	Max       *model.Time            `json:"max_ns,omitempty"`
	Parts     map[string]partFigures `json:"parts,omitempty"`
}

type partFigures struct {
	Total model.Time `json:"total_ns"`
	Mean  model.Time `json:"avg_ns"`
}

type safepointFigures struct {
	Count      int         `json:"count"`
	Total      model.Time  `json:"total_ns"`
	NotGC      int         `json:"not_gc"`
	NotGCTotal model.Time  `json:"not_gc_total_ns"`
	MaxReach   *model.Time `json:"max_reach_ns,omitempty"`
}

func (*figures) Key() string                 { return "jvm" }
func (f *figures) Sections() []model.Section { return f.sections }

// summarise makes one pass over the collections of a range.
func (v *view) summarise(r model.Range) (*memory, *evacuation) {
	m, e := v.newMemory(r), &evacuation{}
	for i := range v.runs {
		isG1 := v.runs[i].collector == g1
		for c := range v.in(r.Clip(v.runRange(i))) {
			if m.add(c); isG1 && e.count(c) && c.detail != nil {
				parts, present := v.byRole(c)
				e.divide(c.length, &parts, present)
			}
		}
	}
	return m, e
}

func (v *view) figures(r model.Range) *figures {
	run := v.lastRun(r)
	if run.collections == 0 {
		run = v.mainRun()
	}
	f := &figures{Collector: run.collector, Version: run.fact(factVersion)}
	m, e := v.summarise(r)
	whole := func(x float64) *int64 {
		if math.IsNaN(x) {
			return nil
		}
		return new(int64(min(x, longestTime)))
	}
	f.PeakHeap, f.PeakAfterGC = whole(m.used.value()), whole(m.afterGC.value())
	f.Allocated, f.Promoted = whole(m.allocated.value()), whole(m.promoted.value())
	f.AllocatedIsBound = f.Allocated != nil && v.holds&holdsHiddenAllocation != 0
	f.AllocatedIsRough = f.Allocated != nil && v.holds&holdsCopiedAllocation != 0
	f.PromotedIsBound = f.Promoted != nil && m.hidesPromotion
	cycles := model.Section{Title: "Concurrent cycles"}
	if share := v.concurrentShare(r); !math.IsNaN(share) {
		f.ConcurrentShare = &share
		cycles.Add("Running beside the program", model.UnitShare.Of(share).With("of the time"))
	}
	sections := []model.Section{cycles, v.stallSection(r, f), m.summary(), m.cpuSection(), v.safepointSection(r, f)}
	if run.collector == g1 || e.young+e.mixed > 0 {
		block := e.block()
		f.EvacuationFailures, f.Evacuation = &e.failed, block.figures()
		section := block.section("Evacuation, as TraceGen0Time counts it")
		if e.failed > 0 {
			section.Add("Failed, and not timed above", model.Count(e.failed))
		}
		sections = append(sections, section)
	}
	if own := &run.gen0; len(own.rows) > 0 && r.From <= run.From && r.To >= run.To {
		if sections = append(sections, own.section("The JVM's own TraceGen0Time")); own.rows[0].name != fullGCRow { // TraceGen1Time alone
			f.TraceGen0Time = own.figures()
		}
	}
	f.sections = filledSections(sections...)
	return f
}

func (g *gen0Block) figures() *evacuationFigures {
	e := &evacuationFigures{Young: g.young, Mixed: g.mixed, Parts: map[string]partFigures{}}
	for _, row := range g.rows {
		switch {
		case row.name == fullGCRow:
		case row.name != "Evacuation Pauses" && row.name != "Total":
			e.Parts[row.name] = partFigures{row.total, row.mean}
		case row.count > 0:
			e.Count, e.Mean, e.Deviation, e.Max = row.count, &row.mean, &row.deviation, &row.most
		}
	}
	return e
}

func (v *view) safepointSection(r model.Range, f *figures) model.Section {
	section := model.Section{Title: "Safepoints"}
	if v.safepoints.len() == 0 {
		return section
	}
	s := &safepointFigures{}
	var reach moments
	for row := range v.safepoints {
		list := &v.safepoints[row]
		i, j := list.Starting(r)
		if s.Count, s.Total = s.Count+j-i, s.Total+list.Sum(i, j); row == rowOtherStops {
			s.NotGC, s.NotGCTotal = j-i, list.Sum(i, j)
		}
		for _, stop := range list.In(r) {
			if stop.Ref >= 0 {
				reach.add(float64(stop.Ref))
			}
		}
	}
	if f.Safepoints = s; reach.count > 0 {
		s.MaxReach = new(model.Time(reach.most))
	}
	section.Add("All, GC included", model.Duration(s.Total).With("in "+model.Count(s.Count).String()))
	section.Add("Not for GC", model.Duration(s.NotGCTotal).With("in "+model.Count(s.NotGC).String()))
	section.Add("Reaching them", model.UnitDuration.Of(reach.total()))
	section.Add("Longest to reach", model.UnitDuration.Of(reach.peak()))
	return section
}
