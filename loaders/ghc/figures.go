package ghc

import (
	"math"

	"fermata/loaders/eventlog"
	"fermata/loaders/ghc/rts"
	"fermata/loaders/ghc/sparks"
	"fermata/model"
)

// maxGenerations bounds the rows of a summary. The runtime's default is 2.
const maxGenerations = 64

// figures is a summary while it is added up.
type figures struct {
	rts.RuntimeStats
	work  parallelWork
	usage usage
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

func runtimeStats(g *program, r model.Range) *rts.RuntimeStats {
	f := &figures{}
	var allocated, copied, returned uint64
	var sparked sparks.Counts
	var tasks int
	for _, p := range g.processes {
		counted := p.counted(r)
		allocated += p.allocatedIn(counted)
		copied += f.addCollections(p, r, g.has(eventlog.GCStatsGHC))
		f.usage.add(p.usage(r))
		f.Allocating += p.allocatingTime(counted)
		f.Sync += p.stops.PartsWithin(r).Sync
		f.Census += p.censuses.Covered(r)
		own := r.Clip(p.recorded)
		f.Partial = f.Partial || p.completeUntil < own.To-own.Length()/100
		for _, st := range p.streams {
			returned += f.addSamples(st, r)
			sparked.Add(st.sparks.In(counted))
			if !st.isCap() {
				tasks += model.Search(&p.history.tasks, r.To)
				f.Concurrent = append(f.Concurrent, p.history.nonmoving.Sections(r)...)
			}
		}
	}
	f.Capabilities = recorded(len(g.caps) > 0, g.capabilities())
	f.Allocated = recorded(g.has(eventlog.HeapAllocated), allocated)
	f.Copied = recorded(g.has(eventlog.GCStatsGHC), copied)
	f.Returned = recorded(g.has(eventlog.MemReturn), returned)
	f.WorkBalance = recorded(!math.IsNaN(f.work.balance()), f.work.balance())
	f.Sparks = recorded(g.has(eventlog.SparkCounters), sparked)
	f.Tasks = recorded(g.has(eventlog.TaskCreate), tasks)
	f.Running = recorded(g.has(eventlog.RunThread), f.usage.running())
	f.Idle = recorded(g.has(eventlog.RunThread) && g.recordsCollections(), f.usage.idle)
	f.Usage = rts.Usage{
		Collecting: f.usage.busy[capCollecting-1], Waiting: f.usage.busy[capWaiting-1], Census: f.usage.busy[capOther-1],
		Disabled: f.usage.disabled, Available: f.usage.available(),
	}
	return &f.RuntimeStats
}

func recorded[T any](known bool, value T) *T {
	if !known {
		return nil
	}
	return &value
}

func (f *figures) addCollections(p *process, r model.Range, hasStats bool) (copied uint64) {
	grow := func(number int) *rts.Generation {
		for len(f.Generations) <= min(number, maxGenerations-1) {
			f.Generations = append(f.Generations, rts.Generation{})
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
			g.Max, g.Longest = c.Length(), c.Range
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
		f.ResidencySamples++
	}
	for _, size := range s.samples[gaugeHeap].Between(samplesIn(&s.samples[gaugeHeap], r)) {
		raise(&f.MaxHeap, size.bytes)
	}
	for _, part := range s.samples[gaugeReturned].Between(samplesIn(&s.samples[gaugeReturned], r)) {
		returned += part.bytes
	}
	return returned
}
