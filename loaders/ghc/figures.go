package ghc

import (
	"context"
	"fmt"
	"math"

	"fermata/loaders/eventlog"
	"fermata/loaders/ghc/sparks"
	"fermata/model"
)

// maxGenerations bounds the rows of a summary. The runtime's default is 2.
const maxGenerations = 64

// figures is a summary in the shape of +RTS -s. What the log does not record is nil.
type figures struct {
	Capabilities *int           `json:"capabilities,omitempty"`
	Allocated    *uint64        `json:"allocated_bytes,omitempty"`
	Copied       *uint64        `json:"copied_bytes,omitempty"`
	MaxResidency *uint64        `json:"max_residency_bytes,omitempty"`
	MaxSlop      *uint64        `json:"max_slop_bytes,omitempty"`
	MaxHeap      *uint64        `json:"max_heap_bytes,omitempty"`
	Returned     *uint64        `json:"returned_bytes,omitempty"`
	WorkBalance  *float64       `json:"work_balance,omitempty"`
	Generations  []generation   `json:"generations,omitempty"`
	Sparks       *sparks.Counts `json:"sparks,omitempty"`
	Tasks        *int           `json:"tasks,omitempty"`
	Running      *model.Time    `json:"running_ns,omitempty"` // summed over the capabilities, as is Idle
	Idle         *model.Time    `json:"idle_ns,omitempty"`

	residencySamples int
	allocating       model.Time // what the allocation rate divides by
	census           model.Time
	partial          bool // a capability's events end early, so totals are too low
	sync             model.Time
	work             parallelWork
	usage            usage
	concurrent       []model.Section
}

type generation struct {
	Collections int        `json:"collections"`
	Parallel    int        `json:"parallel"`
	Total       model.Time `json:"total_ns"`
	Max         model.Time `json:"max_ns"`
	longest     model.Range
}

// parallelWork sums what parallel collections copied.
type parallelWork struct {
	time              model.Time
	total, balanced   float64
	oldTotal, busiest float64 // of the collections from before GHC 8.4, which do not give the balanced part
	threads           uint16
}

func (w *parallelWork) add(c *collection) {
	if c.threads <= 1 {
		return
	}
	w.time, w.threads = w.time+c.Length(), max(w.threads, c.threads)
	if c.hasBalance {
		w.total, w.balanced = w.total+float64(c.parTotal), w.balanced+float64(c.parPart)
	} else {
		w.oldTotal, w.busiest = w.oldTotal+float64(c.parTotal), w.busiest+float64(c.parPart)
	}
}

// balance is 0 when one thread did all the copying and 1 when all did the same. It is NaN without parallel work.
func (w *parallelWork) balance() float64 {
	balanced, total := w.balanced, w.total
	if w.busiest > 0 {
		balanced += w.oldTotal * (w.oldTotal/w.busiest - 1) / float64(w.threads-1)
		total += w.oldTotal
	}
	if total == 0 {
		return math.NaN()
	}
	return min(max(balanced/total, 0), 1)
}

func raise(most **uint64, value uint64) {
	if *most == nil {
		*most = new(value)
	}
	**most = max(**most, value)
}

func (s *snapshot) figures(_ context.Context, r model.Range) (model.Figures, error) {
	f := &figures{}
	var allocated, copied, returned uint64
	var sparked sparks.Counts
	var tasks int
	for _, p := range s.processes {
		counted := p.counted(r)
		allocated += p.allocatedIn(counted)
		copied += f.addCollections(p, r, s.has(eventlog.GCStatsGHC))
		f.usage.add(p.usage(r))
		f.allocating += p.allocatingTime(counted)
		f.sync += p.stops.PartsWithin(r).Sync
		f.census += p.censuses.Covered(r)
		own := r.Clip(p.recorded)
		f.partial = f.partial || p.completeUntil < own.To-own.Length()/100
		for _, st := range p.streams {
			returned += f.addSamples(st, r)
			sparked.Add(st.sparks.In(counted))
			if !st.isCap() {
				tasks += model.Search(&p.history.tasks, r.To)
				f.concurrent = append(f.concurrent, p.history.nonmoving.sections(r)...)
			}
		}
	}
	f.Capabilities = recorded(len(s.caps) > 0, s.capabilities())
	f.Allocated = recorded(s.has(eventlog.HeapAllocated), allocated)
	f.Copied = recorded(s.has(eventlog.GCStatsGHC), copied)
	f.Returned = recorded(s.has(eventlog.MemReturn), returned)
	f.WorkBalance = recorded(!math.IsNaN(f.work.balance()), f.work.balance())
	f.Sparks = recorded(s.has(eventlog.SparkCounters), sparked)
	f.Tasks = recorded(s.has(eventlog.TaskCreate), tasks)
	f.Running = recorded(s.has(eventlog.RunThread), f.usage.running())
	f.Idle = recorded(s.has(eventlog.RunThread) && s.recordsCollections(), f.usage.idle)
	return f, nil
}

func recorded[T any](known bool, value T) *T {
	if !known {
		return nil
	}
	return &value
}

func (f *figures) addCollections(p *process, r model.Range, hasStats bool) (copied uint64) {
	grow := func(number int) *generation {
		for len(f.Generations) <= min(number, maxGenerations-1) {
			f.Generations = append(f.Generations, generation{})
		}
		return &f.Generations[min(number, maxGenerations-1)]
	}
	if hasStats {
		grow(p.oldest)
	}
	for _, c := range p.collectionsIn(r) {
		if !c.hasStats {
			continue
		}
		g := grow(int(c.generation))
		g.Collections, g.Total, copied = g.Collections+1, g.Total+c.Length(), copied+c.copied
		if c.Length() > g.Max {
			g.Max, g.longest = c.Length(), c.Range
		}
		if c.threads > 1 {
			g.Parallel++
			f.work.add(c)
		}
		if p.isMajor(c) {
			raise(&f.MaxSlop, c.slop)
		}
	}
	return copied
}

func (f *figures) addSamples(s *stream, r model.Range) (returned uint64) {
	for _, live := range s.samples[gaugeLive].Between(samplesIn(&s.samples[gaugeLive], r)) {
		raise(&f.MaxResidency, live.bytes)
		f.residencySamples++
	}
	for _, size := range s.samples[gaugeHeap].Between(samplesIn(&s.samples[gaugeHeap], r)) {
		raise(&f.MaxHeap, size.bytes)
	}
	for _, part := range s.samples[gaugeReturned].Between(samplesIn(&s.samples[gaugeReturned], r)) {
		returned += part.bytes
	}
	return returned
}

// Key implements model.Figures.
func (*figures) Key() string { return "ghc" }

// Sections implements model.Figures.
func (f *figures) Sections() (sections []model.Section) {
	for _, section := range append([]model.Section{f.memorySection(), f.collectionSection(), f.Sparks.Section(),
		f.timeSection()}, f.concurrent...) {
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

func (f *figures) memorySection() model.Section {
	section := model.Section{Title: "Memory"}
	section.Add("Allocated in the heap", exactBytes(f.Allocated))
	section.Add("Copied during GC", exactBytes(f.Copied))
	section.Add("Maximum residency", exactBytes(f.MaxResidency))
	if f.residencySamples > 0 {
		section.Facts = append(section.Facts, model.Fact{Name: "Samples", Value: model.Count(f.residencySamples), Depth: 1})
	}
	section.Add("Maximum slop", exactBytes(f.MaxSlop))
	if f.MaxHeap != nil {
		section.Add("Largest heap after a GC", model.Bytes(*f.MaxHeap))
	}
	if f.Returned != nil {
		section.Add("Returned to the system", model.Bytes(*f.Returned))
	}
	if f.Allocated != nil && f.allocating > 0 {
		rate := model.UnitByteRate.Of(float64(*f.Allocated) / f.allocating.Seconds())
		section.Add("Allocation rate outside GC", rate)
	}
	if f.partial && len(section.Facts) > 0 {
		section.Title += " (at least: some events are missing)"
	}
	return section
}

func (f *figures) collectionSection() model.Section {
	section := model.Section{Title: "Collections"}
	for number, g := range f.Generations {
		section.Add(fmt.Sprintf("Gen %d", number), model.Count(g.Collections).With(fmt.Sprintf("(%s parallel)", model.Count(g.Parallel))))
		if g.Collections > 0 {
			section.Facts = append(section.Facts,
				model.Fact{Name: "Elapsed", Value: model.Duration(g.Total), Depth: 1},
				model.Fact{Name: "Mean pause", Value: model.Duration(g.Total / model.Time(g.Collections)), Depth: 1},
				model.Fact{Name: "Longest pause", Value: model.Duration(g.Max), Depth: 1, Place: &g.longest})
		}
	}
	if f.WorkBalance != nil {
		section.Add("Parallel GC work balance", model.UnitShare.Of(*f.WorkBalance))
	}
	if f.census > 0 {
		section.Add("Heap censuses, inside pauses", model.Duration(f.census).With("at most"))
	}
	if f.sync > 0 {
		section.Add("Stopping capabilities for GC", model.Duration(f.sync))
	}
	return section
}

func (f *figures) timeSection() model.Section {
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
		section.Add("GC work", model.Duration(f.usage.busy[capCollecting-1]))
		section.Add("GC wait", model.Duration(f.usage.busy[capWaiting-1]))
		if f.census > 0 {
			section.Add("Heap census", model.Duration(f.usage.busy[capOther-1]))
		}
		section.Add("Idle", model.Duration(*f.Idle))
	}
	if f.usage.disabled > 0 {
		section.Add("Disabled", model.Duration(f.usage.disabled))
	}
	section.Add("Productivity", model.Share(*f.Running, f.usage.available()))
	return section
}
