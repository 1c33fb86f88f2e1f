package hotspot

import (
	"slices"
	"strings"

	"fermata/model"
)

func ContainsAny(name string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
}

// Category is the sort of a collection, whatever its collector calls it.
type Category uint8

const (
	CategoryOther Category = iota // the short pauses of a concurrent cycle
	CategoryYoung
	CategoryMixed
	CategoryFull
	CategoryDegenerated
	CategorySweep // it frees the whole heap's garbage, and is no failure: OpenJ9's end of a concurrent mark
	CategoryCleanup
	CategoryConcurrent // no pause at all, but it changed the heap
)

// Stage is a collection's part in its collector's cycle, whatever a format calls it.
type Stage uint8

const (
	StageNone Stage = iota
	StageYoung
	StageInitialMark // of G1, before JDK 11
	StageConcurrentStart
	StagePrepareMixed
	StageMixed
	StageFull
	StageDegenerated
	StageCMSInitialMark
	StageRemark
	StageCleanup

	// These keep the names that their collectors give them.
	StageFinalMark  // of Shenandoah
	StageReclaim    // its concurrent cleanup
	StageMinorCycle // of ZGC
)

// SetStage gives a class the name and the category that all formats share for a stage.
func (c *Class) SetStage(stage Stage) {
	kind := [...]struct {
		name     string
		category Category
	}{
		StageYoung:           {"Young", CategoryYoung},
		StageInitialMark:     {"Initial Mark", CategoryYoung},
		StageConcurrentStart: {"Concurrent Start", CategoryYoung},
		StagePrepareMixed:    {"Prepare Mixed", CategoryYoung},
		StageMixed:           {"Mixed", CategoryMixed},
		StageFull:            {"Full GC", CategoryFull},
		StageDegenerated:     {"Degenerated GC", CategoryDegenerated},
		StageCMSInitialMark:  {"Initial Mark", CategoryOther},
		StageRemark:          {"Remark", CategoryOther},
		StageCleanup:         {"Cleanup", CategoryCleanup},
	}[stage]
	c.Stage, c.Name, c.Category = stage, kind.name, kind.category
	c.StartsMarking = stage == StageInitialMark || stage == StageConcurrentStart || stage == StageCMSInitialMark
}

// YoungStage reads the JVM's word for the variant of a young pause of G1.
func YoungStage(variant string) Stage {
	switch variant {
	case "Initial Mark":
		return StageInitialMark
	case "Concurrent Start":
		return StageConcurrentStart
	case "Prepare Mixed":
		return StagePrepareMixed
	case "Mixed":
		return StageMixed
	}
	return StageYoung
}

// Class is what collections of one kind, cause and outcome have in common. A format sets its name, cause,
// failure and the fields up to generation. Writer.InternClass works out the rest, after which it never changes.
type Class struct {
	model.Kind

	Category      Category
	Stage         Stage
	Collector     Collector // if only one has such collections
	StartsMarking bool
	Interim       bool   // its cycle has more to free
	Generation    string // of Shenandoah

	// What the JVM's words for the cause and the failure come down to.
	Requested, SystemGC, Inspection  bool // the last two are sorts of request
	Metaspace, Permanent, LastResort bool // a last resort comes just before an OutOfMemoryError
	Humongous, Periodic, OnlyPinned  bool

	id    model.KindID // among the pauses
	index int          // among the classes
}

const (
	FailureEvacuation     = "evacuation failed"
	FailurePromotion      = "promotion failed"
	FailureConcurrentMode = "concurrent mode failure"
	CauseSystemGC         = "System.gc()"

	GenerationYoung  = "Young"
	GenerationOld    = "Old"
	GenerationGlobal = "Global"
)

// Evacuates reports whether it is a young or a mixed pause.
func (c *Class) Evacuates() bool { return c.Category == CategoryYoung || c.Category == CategoryMixed }

// ReclaimsOld reports whether the heap after it tells of live data, not just of what has piled up since the last such.
func (c *Class) ReclaimsOld() bool { return c.Category >= CategoryMixed }

// MaxKinds bounds each list of names. Past it, names that have not been seen yet are all "Other".
const MaxKinds = 1024

// NoID stands for a collection that has no number.
const NoID = -1

// InternClass returns the one copy of a class.
func (w *Writer) InternClass(value Class) *Class {
	value.Tone = value.Category.tone()
	value.Full = value.Category == CategoryFull
	value.readCause()
	if len(w.classes) >= MaxKinds && w.classByValue[value] == nil {
		value.Name = "Other"
		value.Cause = ""
		value.Failure = ""
	}
	if c := w.classByValue[value]; c != nil {
		return c
	}
	c := new(value)
	c.index = len(w.classes)
	if c.Category != CategoryConcurrent {
		c.id = w.Pauses.Intern(c.Kind)
	}
	w.classes = append(w.classes, c)
	w.classByValue[value] = c
	return c
}

func (c *Class) readCause() {
	says := func(words ...string) bool { return ContainsAny(c.Cause, words...) }
	c.SystemGC = says(CauseSystemGC)
	c.Inspection = says("Heap Dump", "Heap Inspection")
	c.Requested = c.SystemGC || c.Inspection || says("Diagnostic Command", "JvmtiEnv", "WhiteBox")
	c.Permanent = says("Permanent Generation")
	c.Metaspace = c.Permanent || says("Metadata GC", "Last ditch")
	c.LastResort = says("Last ditch", "Clear Soft")
	c.Humongous = says("Humongous")
	c.Periodic = says("Periodic")
	c.OnlyPinned = c.Failure == FailureEvacuation+": pinned"
}

func (c Category) tone() model.Tone {
	switch c {
	case CategoryYoung:
		return model.ToneYoung
	case CategoryMixed, CategoryDegenerated, CategorySweep:
		return model.ToneMixed
	case CategoryFull:
		return model.ToneFull
	case CategoryConcurrent:
		return model.ToneConcurrent
	}
	return model.ToneRemark
}
