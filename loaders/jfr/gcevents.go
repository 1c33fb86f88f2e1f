package jfr

import (
	"slices"
	"strings"

	"fermata/loaders/hotspot"
	"fermata/loaders/jfr/wire"
	"fermata/model"
)

// gcEvent is one of the many events that together tell of a collection or a safepoint.
type gcEvent struct {
	timing
	name, cause string
	numbers     []float32
	id          int32 // of its collection or safepoint
	thread      int32
	kind        gcKind
	depth       uint8 // of a phase
	after       bool  // of sizes
}

type gcKind uint8

const (
	gcCollection gcKind = iota
	gcPause
	gcPhase
	gcWorkerPhase // numbers has each worker's milliseconds
	gcConcurrent
	gcOldPart    // of a collection by generational ZGC
	gcVariant    // of a young collection by G1
	gcFailure    // named as in a log
	gcHeap       // used, committed
	gcYoung      // eden used, eden's capacity, survivors
	gcMetaspace  // used, committed
	gcCPU        // user, system and real seconds
	gcThreshold  // for tenuring
	gcAge        // age, bytes
	gcStall      // of a thread, by ZGC
	gcStopping   // the time to reach a safepoint
	gcOperation  // at a safepoint
	gcRestarting // the end of a safepoint
	gcKinds
)

// regionEvent gives the state of one of G1's regions.
type regionEvent struct {
	at, index, used int64
	bottom          uint64
	state           string
	changed         bool
}

func gcHandlers() map[string]handler {
	named := func(kind gcKind, field string, depth uint8) handler {
		return func(p *piece, e *event) {
			added := p.addGC(e, kind)
			added.name, added.depth = word(e.Get(field)), depth
		}
	}
	failure := func(name string) handler { return func(p *piece, e *event) { p.addGC(e, gcFailure).name = name } }
	return map[string]handler{
		"jdk.GarbageCollection":       (*piece).collection,
		"jdk.GCPhasePause":            named(gcPause, "name", 0),
		"jdk.GCPhasePauseLevel1":      named(gcPhase, "name", 0),
		"jdk.GCPhasePauseLevel2":      named(gcPhase, "name", 1),
		"jdk.GCPhasePauseLevel3":      named(gcPhase, "name", 2),
		"jdk.GCPhasePauseLevel4":      named(gcPhase, "name", 3),
		"jdk.GCPhaseParallel":         (*piece).workerPhase,
		"jdk.GCPhaseConcurrent":       named(gcConcurrent, "name", 0),
		"jdk.ZOldGarbageCollection":   func(p *piece, e *event) { p.addGC(e, gcOldPart) },
		"jdk.G1GarbageCollection":     named(gcVariant, "type", 0),
		"jdk.EvacuationFailed":        failure(hotspot.FailureEvacuation),
		"jdk.PromotionFailed":         failure(hotspot.FailurePromotion),
		"jdk.ConcurrentModeFailure":   failure(hotspot.FailureConcurrentMode),
		"jdk.ZAllocationStall":        func(p *piece, e *event) { p.addGC(e, gcStall).thread = int32(e.thread) },
		"jdk.SafepointBegin":          func(p *piece, e *event) { p.addSafepoint(e, gcStopping) },
		"jdk.SafepointEnd":            func(p *piece, e *event) { p.addSafepoint(e, gcRestarting) },
		"jdk.ExecuteVMOperation":      (*piece).operation,
		"jdk.G1HeapRegionInformation": func(p *piece, e *event) { p.addRegion(e, "type", false) },
		"jdk.G1HeapRegionTypeChange":  func(p *piece, e *event) { p.addRegion(e, "to", true) },
		"jdk.GCHeapSummary":           numbers(gcHeap, "heapUsed", "heapSpace.committedSize"),
		"jdk.G1HeapSummary":           numbers(gcYoung, "edenUsedSize", "edenTotalSize", "survivorUsedSize"),
		"jdk.PSHeapSummary":           numbers(gcYoung, "edenSpace.used", "edenSpace.size", "fromSpace.used"),
		"jdk.MetaspaceSummary":        numbers(gcMetaspace, "metaspace.used", "metaspace.committed"),
		"jdk.GCCPUTime":               numbers(gcCPU, "userTime", "systemTime", "realTime"),
		"jdk.YoungGarbageCollection":  numbers(gcThreshold, "tenuringThreshold"),
		"jdk.TenuringDistribution":    numbers(gcAge, "age", "size"),
	}
}

// numbers takes the events that give numbers about a collection. Each is in a field, or a field within a field.
func numbers(kind gcKind, paths ...string) handler {
	return func(p *piece, e *event) {
		added := p.addGC(e, kind)
		added.after = e.Get("when").Text() == "After GC"
		added.numbers = make([]float32, len(paths))
		for i, path := range paths {
			v := e.Value
			for field := range strings.SplitSeq(path, ".") {
				v = v.Get(field)
			}
			added.numbers[i] = figureOf(v, kind)
		}
	}
}

func figureOf(v wire.Value, kind gcKind) float32 {
	n, known := v.Number()
	switch {
	case !known || n < 0:
		return hotspot.Unknown()
	case kind == gcCPU:
		return float32(model.Time(v.Nanos()).Seconds())
	}
	return float32(n)
}

func (p *piece) addGC(e *event, kind gcKind) *gcEvent {
	p.gc = append(p.gc, gcEvent{timing: e.timing, kind: kind, id: int32(e.Get("gcId").Int())})
	return &p.gc[len(p.gc)-1]
}

func (p *piece) collection(e *event) {
	added := p.addGC(e, gcCollection)
	added.name, added.cause = word(e.Get("name")), word(e.Get("cause"))
}

func (p *piece) operation(e *event) {
	if e.Get("safepoint").Bool() {
		p.addSafepoint(e, gcOperation)
	}
}

func (p *piece) addSafepoint(e *event, kind gcKind) {
	id := int32(e.Get("safepointId").Int())
	p.gc = append(p.gc, gcEvent{timing: e.timing, kind: kind, id: id, name: word(e.Get("operation"))})
}

func (p *piece) addRegion(e *event, stateField string, changed bool) {
	p.regions = append(p.regions, regionEvent{
		at: e.from, index: e.Get("index").Int(), used: e.Get("used").Int(), bottom: uint64(e.Get("start").Int()),
		state: word(e.Get(stateField)), changed: changed,
	})
}

// workerStep is a step of G1's evacuation, which each worker reports by itself. These are the JVM's two names for it.
type workerStep struct{ recorded, logged string }

func workerSteps() [7]workerStep {
	return [...]workerStep{
		{"ExtRootScan", "Ext Root Scanning"},
		{"UpdateRS", "Update RS"},
		{"ScanRS", "Scan RS"},
		{"ScanHR", "Scan Heap Roots"},
		{"CodeRoots", "Code Root Scan"},
		{"ObjCopy", "Object Copy"},
		{"Termination", "Termination"},
	}
}

const maxWorkers = 1024

// workerPhase folds the workers' reports into one event for each step, since they are most of a busy recording.
func (p *piece) workerPhase(e *event) {
	steps, name := workerSteps(), e.Get("name").Text()
	step := slices.IndexFunc(steps[:], func(s workerStep) bool { return s.recorded == name })
	worker := int(e.Get("gcWorkerId").Int())
	if step < 0 || worker < 0 || worker >= maxWorkers {
		return
	}
	key := [2]int64{e.Get("gcId").Int(), int64(step)}
	index, known := p.workerPhases[key]
	if !known {
		index = len(p.gc)
		p.workerPhases[key] = index
		p.addGC(e, gcWorkerPhase).depth = uint8(step)
	}
	all := &p.gc[index]
	end := max(all.end(), e.end())
	all.from = min(all.from, e.from)
	all.length = end - all.from
	all.numbers = append(all.numbers, make([]float32, max(worker+1-len(all.numbers), 0))...)
	all.numbers[worker] += float32(e.length) / float32(model.Millisecond)
}
