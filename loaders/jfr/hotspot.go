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
	writer := hotspot.NewWriter()
	writer.Secrets = s.secrets
	closeups := map[int][]hotspot.Phase{}
	for i := range s.runs {
		r := &s.runs[i]
		w := gcWriter{Writer: writer, run: r, threads: s.threads, closeups: closeups}
		w.jvm = w.StartRun(r.start)
		w.describeJVM()
		w.write()
		w.jvm.To = r.extent().To
		if r.recordsPauses() {
			w.Holds |= hotspot.HoldsStart
		}
	}
	writer.End(s.runs[len(s.runs)-1].extent().To)

	view := writer.View(true)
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

// gcWriter gives one run to a hotspot.Writer, in the order of time.
type gcWriter struct {
	*hotspot.Writer
	*run
	jvm      *hotspot.Run
	threads  []thread
	closeups map[int][]hotspot.Phase // of the pauses that have each worker's times, by collection

	steps      hotspot.Schedule
	unheld     []model.Time // the starts of the pauses since the last safepoint
	regionsDue []regionEvent
}

func (w *gcWriter) describeJVM() {
	jvm, f := w.jvm, w.facts
	jvm.Wall = time.Unix(0, w.origin).UTC()
	if started := f.number(aboutJVM, "jvmStartTime"); started > 0 && started <= w.origin {
		jvm.Uptime = model.Time(w.origin - started)
	}
	jvm.NoteCollector(collectorOf(f.get(aboutJVM, "youngCollector")))
	jvm.NoteCollector(collectorOf(f.get(aboutJVM, "oldCollector")))
	jvm.NoteFlags(f.get(aboutJVM, "jvmArguments"))
	jvm.HeapLimit = max(jvm.HeapLimit, float64(f.number(aboutJVM, "maxSize")))
	jvm.RegionSize = float32(max(f.number(aboutFlag, "G1HeapRegionSize"), w.regionSize()))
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

func (w *gcWriter) write() {
	collections, safepoints, stalls := groupGC(w.gc)
	hasPauses := w.has(gcPause)
	for _, c := range collections {
		w.jvm.NoteCollector(collectorOf(c.name))
		w.planCollection(c, hasPauses)
	}
	for _, stop := range safepoints {
		w.steps.At(stop.to, func() { w.writeSafepoint(stop) })
	}
	for _, e := range stalls {
		name := w.threads[e.thread].name
		w.AddStall(hotspot.Stall{Range: w.span(e.timing), FullLength: model.Time(e.length), Thread: name})
	}
	w.regionsDue = slices.Clone(w.regions)
	slices.SortStableFunc(w.regionsDue, func(a, b regionEvent) int { return cmp.Compare(a.at, b.at) })
	w.steps.Run()
	w.writeRegions(math.MaxInt64, false)
}

func (w *gcWriter) planCollection(c *collection, hasPauses bool) {
	cycle, pauses := c.cycleName(), c.events[gcPause]
	if !hasPauses && cycle == "" && c.from != 0 {
		pauses = []*gcEvent{{timing: c.timing}} // such a collection is all pause
	}
	sizesWritten := false
	for nth, e := range pauses {
		class := c.classOf(e, nth)
		collects := class.Category != hotspot.CategoryOther && class.Category != hotspot.CategoryCleanup
		sized := collects && nth == len(pauses)-1
		sizesWritten = sizesWritten || sized
		w.steps.At(e.from, func() { w.writePause(c.pause(e, sized), class, e.timing) })
	}

	var before *gcEvent
	for _, e := range c.events[gcConcurrent] {
		if before != nil && e.end() <= before.end() {
			continue // Shenandoah records the parts of a phase beside it
		}
		before = e
		generation := c.generationAt(e.from)
		name := generation + " " + model.Capitalised(strings.TrimPrefix(bareName(e.name), "Concurrent "))
		w.planWork(e.timing, strings.TrimSpace(name), "", false, generation == hotspot.GenerationOld)
	}
	if cycle == "" || sizesWritten && len(pauses) == 1 {
		return
	}
	collector, cause := collectorOf(c.name), ""
	if collector == hotspot.ZGC {
		cause = c.cause
	}
	isMinor := c.name == "ZGC Minor"
	w.planWork(c.timing, cycle, cause, true, isMinor)
	if !sizesWritten && (collector == hotspot.ZGC || collector == hotspot.Shenandoah) {
		class := hotspot.Class{Kind: model.Kind{Name: cycle, Cause: cause}, Category: hotspot.CategoryConcurrent}
		class.Collector = collector
		if isMinor {
			class.Stage = hotspot.StageMinorCycle
		}
		w.steps.At(c.end(), func() { w.writeCycleSizes(c, class) })
	}
}

func (w *gcWriter) planWork(work timing, name, cause string, isCycle, nested bool) {
	w.steps.At(work.from, func() {
		kind := w.InternWork(name, cause, isCycle)
		kind.Nested = nested
		w.AddWork(kind, w.span(work), model.Time(work.length))
	})
}

func (w *gcWriter) writePause(pause hotspot.Pause, class hotspot.Class, when timing) {
	w.writeRegions(when.from, false)
	w.writeRegions(when.end(), true)
	if class.Stage == hotspot.StageInitialMark && !w.jvm.Predates(11) {
		class.SetStage(hotspot.StageConcurrentStart) // the log of JDK 11 has the new name, and its recording the old
	}
	if pause.Detail != nil && class.Collector == hotspot.G1 {
		w.countOpenRegion(&pause, &class)
	}
	pause.Class = w.InternClass(class)
	pause.From = w.place(when.from)
	pause.To = pause.From + model.Time(when.length)
	w.AddPause(pause)
	w.unheld = append(w.unheld, pause.From)
	if pause.Detail != nil && pause.Detail.Workers > 0 {
		w.closeups[w.Collections.Len()-1] = pause.Phases
	}
}

// countOpenRegion mends the sizes before a pause of G1, whose heap leaves out the region that was being filled.
func (w *gcWriter) countOpenRegion(pause *hotspot.Pause, class *hotspot.Class) {
	spaces := &pause.Detail.Spaces
	switch missing := w.SpaceAfter(hotspot.SpaceOld) - spaces[hotspot.SpaceOld].Before; {
	case missing > 0 && missing <= max(w.jvm.RegionSize, 1<<20):
		// Older JDKs count it in eden, so the old generation would seem to have shrunk, and be promoted to again.
		spaces[hotspot.SpaceOld].Before += missing
		pause.Heap.Before += missing
	case class.Evacuates() && class.Cause == "G1 Evacuation Pause" && !w.jvm.Predates(12): // it is known to be full
		spaces[hotspot.SpaceEden].Before += w.jvm.RegionSize
		pause.Heap.Before += w.jvm.RegionSize
	}
}

// writeCycleSizes knows only the heap on either side of a cycle, so what came and went within it is not counted.
func (w *gcWriter) writeCycleSizes(c *collection, class hotspot.Class) {
	heap, span := c.sizes(gcHeap), w.span(c.timing)
	if !hotspot.Known(heap.Before + heap.After) {
		return
	}
	previous := w.HeapAfter()
	if !hotspot.Known(previous) {
		previous = heap.Before
	}
	before := heap.Before
	if w.CollectedSince(span.From) { // minor collections have come and gone since
		before, heap.Before = previous, hotspot.Unknown()
	}
	w.Holds |= hotspot.HoldsHiddenAllocation
	w.AddConcurrentCollection(hotspot.ConcurrentCollection{
		Range: span, Class: w.InternClass(class), ID: c.id, Heap: heap,
		Allocated: max(before-previous, 0) + max(heap.After-before, 0), Freed: max(before-heap.After, 0),
	})
}

func (w *gcWriter) writeSafepoint(stop *safepoint) {
	written := hotspot.Safepoint{Range: w.span(timing{stop.from, stop.to - stop.from}), Reach: model.Time(stop.reach)}
	if stop.operation != nil {
		written.Operation = stop.operation.name
		written.ForGC = hotspot.IsCollectorOperation(written.Operation)
	}
	for _, from := range w.unheld {
		if from >= written.From {
			written.Pauses++
		}
	}
	w.unheld = w.unheld[:0]
	w.AddSafepoint(written)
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

// writeRegions writes those up to an instant.
func (w *gcWriter) writeRegions(until int64, inPause bool) {
	const together = int64(model.Millisecond) // such as the rows of one table
	size, batch := int32(min(w.jvm.RegionSize, 1<<30)), int64(0)
	for ; len(w.regionsDue) > 0 && w.regionsDue[0].at <= until && size > 0; w.regionsDue = w.regionsDue[1:] {
		e := &w.regionsDue[0]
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
		w.AddRegion(w.place(batch), region)
	}
}
