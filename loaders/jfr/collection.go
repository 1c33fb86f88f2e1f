package jfr

import (
	"cmp"
	"slices"
	"strings"

	"fermata/loaders/hotspot"
	"fermata/model"
)

// collection is the events of one GC ID, in order of time.
type collection struct {
	// Of the event that tells of it as a whole. They are zero if the recording ended before it did.
	timing
	name, cause string

	id     int32
	events [gcKinds][]*gcEvent
	count  int // of those
}

// text returns the name in the first event of a kind.
func (c *collection) text(kind gcKind) string {
	if len(c.events[kind]) > 0 {
		return c.events[kind][0].name
	}
	return ""
}

// number returns one of the numbers in the first event of a kind, or unknown.
func (c *collection) number(kind gcKind, after bool, index int) float32 {
	for _, e := range c.events[kind] {
		if e.after == after {
			return e.numbers[index]
		}
	}
	return hotspot.Unknown()
}

// sizes takes a kind whose first numbers are what is used, and the capacity.
func (c *collection) sizes(kind gcKind) hotspot.Sizes {
	return hotspot.Sizes{
		Before: c.number(kind, false, 0), After: c.number(kind, true, 0), Capacity: c.number(kind, true, 1),
	}
}

// collectorOf goes by the name of a collection, or of a generation's collector.
func collectorOf(name string) hotspot.Collector {
	switch {
	case strings.HasPrefix(name, "G1"):
		return hotspot.G1
	case strings.HasPrefix(name, "Parallel"):
		return hotspot.Parallel
	case name == "ParNew", name == "ConcurrentMarkSweep":
		return hotspot.CMS
	case name == "DefNew":
		return hotspot.Serial
	case strings.HasPrefix(name, "Z"):
		return hotspot.ZGC
	case strings.HasPrefix(name, "Shenandoah"):
		return hotspot.Shenandoah
	}
	return ""
}

// cycleName is what a log calls a concurrent collection. It is "" for one that is a single pause.
func (c *collection) cycleName() string {
	switch name := c.name; {
	case name == "G1Old" && len(c.events[gcPause]) == 0 && len(c.events[gcConcurrent]) > 0 && !c.marks():
		return "Undo Cycle"
	case name == "G1Old", name == "ConcurrentMarkSweep":
		return "Mark Cycle"
	case name == "ZGC Minor":
		return "Minor Collection"
	case name == "ZGC Major":
		return "Major Collection"
	case collectorOf(name) == hotspot.ZGC:
		return "Garbage Collection"
	case collectorOf(name) == hotspot.Shenandoah:
		return "GC Cycle"
	}
	return ""
}

func (c *collection) marks() bool {
	marksRoots := func(e *gcEvent) bool { return strings.Contains(e.name, "Roots") }
	return slices.ContainsFunc(c.events[gcConcurrent], marksRoots)
}

// generationAt returns the generation of what generational ZGC did at an instant, and else "".
func (c *collection) generationAt(at int64) string {
	if !strings.HasPrefix(c.name, "ZGC ") {
		return ""
	}
	if slices.ContainsFunc(c.events[gcOldPart], func(old *gcEvent) bool { return old.from <= at && at <= old.end() }) {
		return hotspot.GenerationOld
	}
	return hotspot.GenerationYoung
}

// bareName drops the options that follow the name of a pause or a phase.
func bareName(name string) string {
	name, _, _ = strings.Cut(name, "(")
	return strings.TrimSpace(name)
}

// classOf names the nth pause of a collection as a log does. Most are recorded as just "GC Pause".
func (c *collection) classOf(pause *gcEvent, nth int) hotspot.Class {
	class := hotspot.Class{Collector: collectorOf(c.name)}
	name := strings.TrimPrefix(bareName(pause.name), "Pause ")
	unnamed := pause.name == "GC Pause" || pause.name == ""
	switch kind := c.name; {
	case name == "Full", kind == "G1Full", kind == "SerialOld", kind == "ParallelOld", kind == "PSMarkSweep":
		class.SetStage(hotspot.StageFull)
	case name == "Degenerated GC":
		class.SetStage(hotspot.StageDegenerated)
	case kind == "ConcurrentMarkSweep" && nth == 0 && !strings.Contains(name, "Remark"):
		class.SetStage(hotspot.StageCMSInitialMark)
	case kind == "ConcurrentMarkSweep", name == "Remark", name == "GC remark", kind == "G1Old" && unnamed && nth == 0:
		class.SetStage(hotspot.StageRemark)
	case name == "Cleanup", kind == "G1Old":
		class.SetStage(hotspot.StageCleanup)
	case kind == "G1New", kind == "DefNew", kind == "ParNew", kind == "ParallelScavenge":
		class.SetStage(hotspot.YoungStage(c.text(gcVariant)))
	default:
		class.Name = strings.TrimSpace(c.generationAt(pause.from) + " " + name)
	}
	if class.Category != hotspot.CategoryOther && class.Category != hotspot.CategoryCleanup {
		class.Cause, class.Failure = c.cause, c.text(gcFailure)
	}
	return class
}

// pause puts together all that is known of a pause but its class and its place.
func (c *collection) pause(e *gcEvent, sized bool) hotspot.Pause {
	p := hotspot.Pause{ID: c.id, Heap: hotspot.NoSizes(), Phases: c.phasesOf(e)}
	if !sized {
		return p
	}
	p.Heap, p.Detail = c.sizes(gcHeap), new(hotspot.NewDetail())
	d := p.Detail
	d.User, d.System, d.Real = c.number(gcCPU, false, 0), c.number(gcCPU, false, 1), c.number(gcCPU, false, 2)
	d.Spaces[hotspot.SpaceMeta] = c.sizes(gcMetaspace)
	eden, survivors, old := c.sizes(gcYoung), hotspot.NoSizes(), hotspot.NoSizes()
	survivors.Before, survivors.After = c.number(gcYoung, false, 2), c.number(gcYoung, true, 2)
	old.Before = max(p.Heap.Before-eden.Before-survivors.Before, 0)
	old.After = max(p.Heap.After-eden.After-survivors.After, 0)
	d.Spaces[hotspot.SpaceEden], d.Spaces[hotspot.SpaceSurvivor], d.Spaces[hotspot.SpaceOld] = eden, survivors, old
	if threshold := c.number(gcThreshold, false, 0); threshold <= hotspot.MaxAge+1 {
		d.Threshold = uint8(threshold)
	}
	for _, phase := range p.Phases {
		d.Workers = max(d.Workers, uint16(len(phase.Workers)))
	}
	for _, row := range c.events[gcAge] {
		if age := row.numbers[0]; age >= 1 && age <= hotspot.MaxAge && row.numbers[1] > 0 {
			p.Ages = append(p.Ages, make([]float32, max(int(age)-len(p.Ages), 0))...)
			p.Ages[int(age)-1] = row.numbers[1]
		}
	}
	return p
}

func (c *collection) phasesOf(pause *gcEvent) []hotspot.Phase {
	phases := c.evacuationOf(pause)
	depth := -1
	for _, e := range c.events[gcPhase] {
		if e.from >= pause.from && e.from <= pause.end() {
			depth = min(int(e.depth), depth+1) // its parent may be under a threshold
			phases = append(phases, phaseNamed(strings.TrimSpace(e.name), depth, model.Time(e.length)))
		}
	}
	return phases
}

func phaseNamed(name string, depth int, length model.Time) hotspot.Phase {
	return hotspot.Phase{Name: name, Role: hotspot.RoleOf(name), Depth: depth, Length: length}
}

// evacuationOf gives the phase in which G1's workers copy, which has no event of its own, with its steps.
func (c *collection) evacuationOf(pause *gcEvent) []hotspot.Phase {
	steps, workers := workerSteps(), 0
	var times [len(steps)][]float64
	from, to := pause.end(), pause.from
	for _, e := range c.events[gcWorkerPhase] {
		if e.from < pause.from || e.from > pause.end() {
			continue
		}
		from, to, workers = min(from, e.from), max(to, e.end()), max(workers, len(e.numbers))
		own := append(times[e.depth], make([]float64, max(len(e.numbers)-len(times[e.depth]), 0))...)
		for worker, ms := range e.numbers {
			own[worker] += float64(ms)
		}
		times[e.depth] = own
	}
	if workers == 0 {
		return nil
	}
	phases := []hotspot.Phase{phaseNamed("Evacuate Collection Set", 0, model.Time(to-from))}
	for i, own := range times {
		if own == nil {
			continue
		}
		var total float64
		for _, ms := range own {
			total += ms
		}
		mean := total / float64(workers)
		phase := phaseNamed(steps[i].logged, 1, model.Time(min(mean*float64(model.Millisecond), float64(to-from))))
		phase.OfWorkers, phase.Workers = true, own
		phase.Least, phase.Mean, phase.Most = float32(slices.Min(own)), float32(mean), float32(slices.Max(own))
		phases = append(phases, phase)
	}
	return phases
}

// safepoint is the events of one safepoint ID.
type safepoint struct {
	id        int32 // counts the JVM's safepoints, recorded or not; zero if unknown
	from, to  int64
	reach     int64 // or -1
	operation *gcEvent
}

// groupGC sorts a run's events into collections, safepoints and stalls, each in order of time.
func groupGC(events []gcEvent) (collections []*collection, safepoints []*safepoint, stalls []*gcEvent) {
	sorted := make([]*gcEvent, len(events))
	for i := range events {
		sorted[i] = &events[i]
	}
	slices.SortFunc(sorted, func(a, b *gcEvent) int {
		if a.from != b.from {
			return cmp.Compare(a.from, b.from)
		}
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.depth, b.depth), cmp.Compare(b.length, a.length))
	})
	collectionOf := map[int32]*collection{}
	var stop *safepoint
	for _, e := range sorted {
		switch e.kind {
		case gcStall:
			stalls = append(stalls, e)
		case gcStopping, gcOperation, gcRestarting:
			isSame := stop != nil && e.kind != gcStopping && (e.id == stop.id && e.id != 0 || e.from < stop.to)
			if !isSame {
				stop = &safepoint{id: e.id, from: e.from, reach: -1}
				safepoints = append(safepoints, stop)
			}
			stop.add(e)
		default:
			c := collectionOf[e.id]
			if c == nil || c.count == maxCollectionEvents {
				c = &collection{id: e.id}
				collectionOf[e.id] = c
				collections = append(collections, c)
			}
			if e.kind == gcCollection {
				c.timing, c.name, c.cause = e.timing, e.name, e.cause
			}
			c.events[e.kind] = append(c.events[e.kind], e)
			c.count++
		}
	}
	return collections, safepoints, stalls
}

// maxCollectionEvents bounds the scans of one collection's events. A real one has a few hundred at most.
const maxCollectionEvents = 2000

func (s *safepoint) add(e *gcEvent) {
	s.to = max(s.to, e.end())
	switch {
	case e.kind == gcStopping:
		s.reach = e.length
	case e.kind == gcOperation && (s.operation == nil || e.length > s.operation.length):
		s.operation = e
	}
}
