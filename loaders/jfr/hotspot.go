package jfr

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"fermata/loaders/hotspot"
	"fermata/loaders/hotspot/regions"
	"fermata/model"
)

// gcView gives the runs to the code that a GC log goes through too.
func (s *snapshot) gcView() *hotspot.View {
	w := hotspot.NewWriter()
	w.Secrets = s.secrets
	closeups := map[int][]hotspot.Phase{}
	for i := range s.runs {
		r := &s.runs[i]
		t := teller{Writer: w, run: r, threads: s.threads, closeups: closeups}
		t.jvm = w.StartRun(r.start)
		t.describeJVM()
		t.tell()
		t.jvm.To = r.extent().To
		if r.recordsPauses() {
			w.Holds |= hotspot.HoldsStart
		}
	}
	w.End(s.runs[len(s.runs)-1].extent().To)

	view := w.View(true)
	stored := view.ReadCloseup
	view.ReadCloseup = func(index int) (*hotspot.Closeup, error) {
		if phases := closeups[index]; phases != nil {
			return hotspot.NewCloseup(view.SpanAt(index), phases), nil
		}
		return stored(index)
	}
	return view
}

func (r *run) has(kind gcKind) bool {
	return slices.ContainsFunc(r.gc, func(e gcEvent) bool { return e.kind == kind })
}

// recordsPauses is false where there may have been pauses that left no event.
func (r *run) recordsPauses() bool {
	return r.has(gcPause) || r.facts.coverage("jdk.GCPhasePause").enabled && !r.has(gcCollection)
}

// teller tells a hotspot.Writer of one run, in the order of time.
type teller struct {
	*hotspot.Writer
	*run
	jvm      *hotspot.Run
	threads  []thread
	closeups map[int][]hotspot.Phase // of the pauses that have each worker's times, by collection

	steps      hotspot.Schedule
	unheld     []model.Time // the starts of the pauses since the last safepoint
	regionsDue []regionEvent
}

func (t *teller) describeJVM() {
	jvm, f := t.jvm, t.facts
	jvm.Wall = time.Unix(0, t.origin).UTC()
	if started := f.number(aboutJVM, "jvmStartTime"); started > 0 && started <= t.origin {
		jvm.Uptime = model.Time(t.origin - started)
	}
	jvm.NoteCollector(collectorOf(f.get(aboutJVM, "youngCollector")))
	jvm.NoteCollector(collectorOf(f.get(aboutJVM, "oldCollector")))
	jvm.NoteFlags(f.get(aboutJVM, "jvmArguments"))
	jvm.HeapLimit = max(jvm.HeapLimit, float64(f.number(aboutJVM, "maxSize")))
	jvm.RegionSize = float32(max(f.number(aboutFlag, "G1HeapRegionSize"), t.regionSize()))
	if target := model.Time(f.number(aboutJVM, "pauseTarget")); target > 0 && target < model.Hour {
		jvm.PauseTarget = target
	}
	jvm.Memory = float64(f.number(aboutJVM, "totalSize"))
	jvm.AddFact(hotspot.FactVersion, f.version())
	jvm.AddFact("Program", f.get(aboutJVM, "javaArguments"))
	jvm.AddFact("Process", f.get(aboutJVM, "pid"))
	if cpus := cmp.Or(f.number(aboutJVM, "effectiveCpuCount"), f.number(aboutJVM, "hwThreads")); cpus > 0 {
		jvm.AddFact("CPUs", strconv.FormatInt(cpus, 10))
	}
	jvm.AddSize("Memory", jvm.Memory)
	jvm.AddSize("Heap Initial Capacity", float64(f.number(aboutJVM, "initialSize")))
	jvm.AddSize("Heap Max Capacity", float64(f.number(aboutJVM, "maxSize")))
	jvm.AddFact("Parallel Workers", strings.TrimPrefix(f.get(aboutJVM, "parallelGCThreads"), "0"))
}

func (t *teller) tell() {
	collections, safepoints, stalls := groupGC(t.gc)
	hasPauses := t.has(gcPause)
	for _, c := range collections {
		t.jvm.NoteCollector(collectorOf(c.name))
		t.planCollection(c, hasPauses)
	}
	for _, stop := range safepoints {
		t.steps.At(stop.to, func() { t.tellSafepoint(stop) })
	}
	for _, e := range stalls {
		name := t.threads[e.thread].name
		t.AddStall(hotspot.Stall{Range: t.span(e.timing), FullLength: model.Time(e.length), Thread: name})
	}
	t.regionsDue = slices.Clone(t.regions)
	slices.SortStableFunc(t.regionsDue, func(a, b regionEvent) int { return cmp.Compare(a.at, b.at) })
	t.steps.Run()
	t.tellRegions(math.MaxInt64, false)
}

func (t *teller) planCollection(c *collection, hasPauses bool) {
	cycle, pauses := c.cycleName(), c.events[gcPause]
	if !hasPauses && cycle == "" && c.from != 0 {
		pauses = []*gcEvent{{timing: c.timing}} // such a collection is all pause
	}
	sizesTold := false
	for nth, e := range pauses {
		class := c.classOf(e, nth)
		collects := class.Category != hotspot.CategoryOther && class.Category != hotspot.CategoryCleanup
		sized := collects && nth == len(pauses)-1
		sizesTold = sizesTold || sized
		t.steps.At(e.from, func() { t.tellPause(c.pause(e, sized), class, e.timing) })
	}

	var before *gcEvent
	for _, e := range c.events[gcConcurrent] {
		if before != nil && e.end() <= before.end() {
			continue // Shenandoah records the parts of a phase beside it
		}
		before = e
		generation := c.generationAt(e.from)
		name := generation + " " + model.Capitalised(strings.TrimPrefix(bareName(e.name), "Concurrent "))
		t.planWork(e.timing, strings.TrimSpace(name), "", false, generation == hotspot.GenerationOld)
	}
	if cycle == "" || sizesTold && len(pauses) == 1 {
		return
	}
	collector, cause := collectorOf(c.name), ""
	if collector == hotspot.ZGC {
		cause = c.cause
	}
	isMinor := c.name == "ZGC Minor"
	t.planWork(c.timing, cycle, cause, true, isMinor)
	if !sizesTold && (collector == hotspot.ZGC || collector == hotspot.Shenandoah) {
		class := hotspot.Class{Kind: model.Kind{Name: cycle, Cause: cause}, Category: hotspot.CategoryConcurrent}
		class.Collector = collector
		if isMinor {
			class.Stage = hotspot.StageMinorCycle
		}
		t.steps.At(c.end(), func() { t.tellCycleSizes(c, class) })
	}
}

func (t *teller) planWork(work timing, name, cause string, isCycle, nested bool) {
	t.steps.At(work.from, func() {
		kind := t.InternWork(name, cause, isCycle)
		kind.Nested = nested
		t.AddWork(kind, t.span(work), model.Time(work.length))
	})
}

func (t *teller) tellPause(pause hotspot.Pause, class hotspot.Class, when timing) {
	t.tellRegions(when.from, false)
	t.tellRegions(when.end(), true)
	if class.Stage == hotspot.StageInitialMark && !t.jvm.Predates(11) {
		class.SetStage(hotspot.StageConcurrentStart) // the log of JDK 11 has the new name, and its recording the old
	}
	if pause.Detail != nil && class.Collector == hotspot.G1 {
		t.countOpenRegion(&pause, &class)
	}
	pause.Class = t.InternClass(class)
	pause.From = t.place(when.from)
	pause.To = pause.From + model.Time(when.length)
	t.AddPause(pause)
	t.unheld = append(t.unheld, pause.From)
	if pause.Detail != nil && pause.Detail.Workers > 0 {
		t.closeups[t.Collections.Len()-1] = pause.Phases
	}
}

// countOpenRegion mends the sizes before a pause of G1, whose heap leaves out the region that was being filled.
func (t *teller) countOpenRegion(pause *hotspot.Pause, class *hotspot.Class) {
	spaces := &pause.Detail.Spaces
	switch missing := t.SpaceAfter(hotspot.SpaceOld) - spaces[hotspot.SpaceOld].Before; {
	case missing > 0 && missing <= max(t.jvm.RegionSize, 1<<20):
		// Older JDKs count it in eden, so the old generation would seem to have shrunk, and be promoted to again.
		spaces[hotspot.SpaceOld].Before += missing
		pause.Heap.Before += missing
	case class.Evacuates() && class.Cause == "G1 Evacuation Pause" && !t.jvm.Predates(12): // it is known to be full
		spaces[hotspot.SpaceEden].Before += t.jvm.RegionSize
		pause.Heap.Before += t.jvm.RegionSize
	}
}

// tellCycleSizes knows only the heap on either side of a cycle, so what came and went within it is not counted.
func (t *teller) tellCycleSizes(c *collection, class hotspot.Class) {
	heap, span := c.sizes(gcHeap), t.span(c.timing)
	if !hotspot.Known(heap.Before + heap.After) {
		return
	}
	previous := t.HeapAfter()
	if !hotspot.Known(previous) {
		previous = heap.Before
	}
	before := heap.Before
	if t.CollectedSince(span.From) { // minor collections have come and gone since
		before, heap.Before = previous, hotspot.Unknown()
	}
	t.Holds |= hotspot.HoldsHiddenAllocation
	t.AddConcurrentCollection(hotspot.ConcurrentCollection{
		Range: span, Class: t.InternClass(class), ID: c.id, Heap: heap,
		Allocated: max(before-previous, 0) + max(heap.After-before, 0), Freed: max(before-heap.After, 0),
	})
}

func (t *teller) tellSafepoint(stop *safepoint) {
	told := hotspot.Safepoint{Range: t.span(timing{stop.from, stop.to - stop.from}), Reach: model.Time(stop.reach)}
	if stop.operation != nil {
		told.Operation = stop.operation.name
		told.ForGC = hotspot.IsCollectorOperation(told.Operation)
	}
	for _, from := range t.unheld {
		if from >= told.From {
			told.Pauses++
		}
	}
	t.unheld = t.unheld[:0]
	t.AddSafepoint(told)
}

// regionSize works it out from the addresses of two regions, or returns zero.
func (r *run) regionSize() int64 {
	for _, e := range r.regions {
		if first := r.regions[0]; e.index != first.index {
			return min(max(int64(e.bottom-first.bottom)/(e.index-first.index), 0), 1<<30)
		}
	}
	return 0
}

// tellRegions tells of those up to an instant.
func (t *teller) tellRegions(until int64, inPause bool) {
	const together = int64(model.Millisecond) // such as the rows of one table
	size, batch := int32(min(t.jvm.RegionSize, 1<<30)), int64(0)
	for ; len(t.regionsDue) > 0 && t.regionsDue[0].at <= until && size > 0; t.regionsDue = t.regionsDue[1:] {
		e := &t.regionsDue[0]
		region := regions.Region{Bottom: e.bottom, Index: int32(e.index), Size: size, Type: e.state, InPause: inPause}
		region.Used = int32(min(max(e.used, 0), int64(size)))
		switch {
		case e.state == "Free":
			region.Used = 0
		case e.changed && e.used == 0: // it is about to be filled, of which no event tells
			region.Used = size
		}
		if e.at > batch+together {
			batch = e.at
		}
		t.AddRegion(t.place(batch), region)
	}
}
