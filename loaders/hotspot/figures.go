package hotspot

import (
	"math"

	"fermata/model"
	"fermata/model/analysis"
)

// RuntimeStats is the "jvm" object of stats --json. What the log does not record is left out.
type RuntimeStats struct {
	Collector          Collector          `json:"collector,omitempty"`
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

func (*RuntimeStats) Key() string { return "jvm" }

func (f *RuntimeStats) Sections() []model.Section { return f.sections }

// summarise makes one pass over the collections of a range.
func (v *View) summarise(r model.Range) (*memory, *evacuation) {
	m, e := v.NewMemory(r), &evacuation{}
	for i := range v.Runs {
		isG1 := v.Runs[i].Collector == G1
		for c := range v.In(r.Clip(v.RunRange(i))) {
			m.Add(c)
			if isG1 && e.count(c) && c.Detail.phaseCount > 0 {
				parts, present := v.ByRole(c)
				e.divide(c.Length, &parts, present)
			}
		}
	}
	return m, e
}

func (v *View) figures(r model.Range) *RuntimeStats {
	run := v.lastRun(r)
	if run.Collections == 0 {
		run = v.MainRun()
	}
	f := &RuntimeStats{Collector: run.Collector, Version: run.fact(FactVersion)}
	m, e := v.summarise(r)
	whole := func(x float64) *int64 {
		if math.IsNaN(x) {
			return nil
		}
		return new(int64(min(x, LongestTime)))
	}
	f.PeakHeap = whole(m.peak)
	f.PeakAfterGC = whole(m.afterGC.Peak())
	f.Allocated = whole(m.Allocated.Total())
	f.Promoted = whole(m.promoted.Total())
	f.AllocatedIsBound = f.Allocated != nil && v.Holds&HoldsHiddenAllocation != 0
	f.AllocatedIsRough = f.Allocated != nil && v.Holds&HoldsCopiedAllocation != 0
	f.PromotedIsBound = f.Promoted != nil && m.hidesPromotion
	cycles := model.Section{Title: "Concurrent cycles"}
	if share := v.concurrentShare(r); !math.IsNaN(share) {
		f.ConcurrentShare = &share
		cycles.Add("Running beside the program", model.UnitShare.Of(share).With("of the time"))
	}
	heap := m.summary()
	heap.Add("Live set", v.headlineMemory(r).Live)
	sections := []model.Section{cycles, v.stallSection(r, f), heap, m.cpuSection(), v.safepointSection(r, f)}
	if run.Collector == G1 || e.young+e.mixed > 0 {
		block := e.block()
		f.EvacuationFailures = &e.failed
		f.Evacuation = block.figures()
		section := block.section("Evacuation, as TraceGen0Time counts it")
		if e.failed > 0 {
			section.Add("Failed, and not timed above", model.Count(e.failed))
		}
		sections = append(sections, section)
	}
	if own := &run.Gen0; len(own.Rows) > 0 && r.From <= run.From && r.To >= run.To {
		sections = append(sections, own.section("The JVM's own TraceGen0Time"))
		if !own.Rows[0].isFull { // TraceGen1Time alone
			f.TraceGen0Time = own.figures()
		}
	}
	f.sections = Filled(sections...)
	return f
}

func (g *Gen0Block) figures() *evacuationFigures {
	e := &evacuationFigures{Young: g.Young, Mixed: g.Mixed, Parts: map[string]partFigures{}}
	for _, row := range g.Rows {
		switch {
		case row.isFull:
		case !row.isPauses:
			e.Parts[row.Name] = partFigures{row.Total, row.Mean}
		case row.Count > 0:
			e.Count = row.Count
			e.Mean = &row.Mean
			e.Deviation = &row.Deviation
			e.Max = &row.Most
		}
	}
	return e
}

func (v *View) safepointSection(r model.Range, f *RuntimeStats) model.Section {
	section := model.Section{Title: "Safepoints"}
	if v.Safepoints.Len() == 0 {
		return section
	}
	s := &safepointFigures{}
	var reach analysis.Moments
	for row := range v.Safepoints {
		list := &v.Safepoints[row]
		i, j := list.Starting(r)
		s.Count += j - i
		s.Total += list.Sum(i, j)
		if row == RowOtherStops {
			s.NotGC, s.NotGCTotal = j-i, list.Sum(i, j)
		}
		for _, stop := range list.In(r) {
			if stop.Ref >= 0 {
				reach.Add(float64(stop.Ref))
			}
		}
	}
	f.Safepoints = s
	if reach.Count > 0 {
		s.MaxReach = new(model.Time(reach.Most))
	}
	section.Add("All, GC included", model.Duration(s.Total).With("in "+model.Count(s.Count).String()))
	section.Add("Not for GC", model.Duration(s.NotGCTotal).With("in "+model.Count(s.NotGC).String()))
	section.Add("Reaching them", model.UnitDuration.Of(reach.Total()))
	section.Add("Longest to reach", model.UnitDuration.Of(reach.Peak()))
	return section
}
