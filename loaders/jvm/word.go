package jvm

import (
	"slices"
	"strings"
)

// collector is a garbage collector, by its name in stats --json; empty when the log does not tell.
type collector string

const (
	g1         collector = "G1"
	serial     collector = "Serial"
	parallel   collector = "Parallel"
	cms        collector = "CMS"
	zgc        collector = "ZGC"
	shenandoah collector = "Shenandoah"
)

// word is a name from the log with all that can be told from its text, worked out once. Each scanner has its own.
type word struct {
	text      string
	name      string // tidied for display
	collector collector
	traits    traits
	space     space
	role      role
	bracket   bracket
	isName    bool // it could be the name of a phase
	isJoined  bool // it may run into another line

	isCollectorOperation bool // as the name of a safepoint

	next *word // the word that followed it last time; the scanner's alone

	// The builder's alone: where it last stood in the tree of phases, and what it last was as a head.
	parent, path pathID
	class        *class
	classTraits  traits
}

// bracket is what a legacy bracket holds, going by its first words.
type bracket uint8

const (
	bracketUnknown bracket = iota
	bracketSpace
	bracketStep
	bracketConcurrent
	bracketTimes
	bracketEden
	bracketRemark // nothing of use
)

// role is what a phase stands for, across the names that JDKs have given it.
type role uint8

const (
	roleNone role = iota
	roleRootRegionWait
	roleParallel
	roleExtRoots
	roleSATB
	roleUpdateRS
	roleScanRS
	roleObjectCopy
	roleTermination
	roleClearCards
	roleFixup // TraceGen0Time leaves these out of Other without giving them a row
	roleWorkerStart
	roleWorkerEnd
	roleWorkerTotal
	roles
)

// vocabulary interns words. A log repeats itself, so the word that came next last time is tried before the map.
type vocabulary struct {
	words map[string]*word
	last  *word
}

const (
	maxWords    = 4096 // past this the map starts afresh
	maxWordSize = 200
)

func (v *vocabulary) word(text []byte) *word {
	text = text[:min(len(text), maxWordSize)]
	if v.last != nil && v.last.next != nil && v.last.next.text == string(text) {
		v.last = v.last.next
		return v.last
	}
	w := v.words[string(text)]
	if w == nil {
		if v.words == nil || len(v.words) == maxWords {
			v.words, v.last = map[string]*word{}, nil
		}
		w = newWord(string(text))
		v.words[w.text] = w
	}
	if v.last != nil {
		v.last.next = w
	}
	v.last = w
	return w
}

func newWord(text string) *word {
	name := strings.Join(strings.Fields(strings.ToValidUTF8(text, "\uFFFD")), " ")
	name = strings.TrimRight(strings.TrimSuffix(strings.TrimRight(name, ": "), "(ms)"), ": ")
	name = withHotSpotName(name)
	w := &word{text: text, name: name, collector: collectorOf(name), space: spaceOf(name), role: roleOf(name)}
	w.isName = name != "" && len(name) <= 64 && isLetter(name[0]) && !strings.ContainsAny(name, ",.=[]")
	w.isJoined = len(text) == maxWordSize || strings.Contains(text, "GC(")
	w.isCollectorOperation = hasAnyPrefix(name, "G1", "CGC_", "CMS_", "GenCollect", "ParallelGC", "Shenandoah", "ZOperation") ||
		containsAny(name, "Collect", "MarkStart", "MarkEnd", "RelocateStart")
	switch {
	case w.space != noSpace:
		w.bracket = bracketSpace
	case hasAnyPrefix(name, "GC concurrent-string", "G1Ergonomics"):
		w.bracket = bracketRemark
	case hasAnyPrefix(name, "GC concurrent-", "CMS-concurrent-", "ASCMS-concurrent-", "Concurrent "):
		w.bracket = bracketConcurrent
	case name == "Times":
		w.bracket = bracketTimes
	case name == "Eden":
		w.bracket, w.collector = bracketEden, g1
	case name == "CMS-initial-mark":
		w.bracket, w.traits = bracketRemark, cmsInitialMark
	case name == "CMS-remark" || name == "YG occupancy":
		w.bracket, w.traits = bracketRemark, cmsRemark
	case name == "Unloading" || strings.HasSuffix(name, " Unloading") || strings.HasSuffix(name, "Reference") ||
		hasAnyPrefix(name, "Class Histogram", "Heap Dump", "GC ref-proc", "Finalize Marking", "Deallocate Metadata", "Rescan",
			"weak refs processing", "class unloading", "scrub ", "grey object rescan", "root rescan", "Preclean "):
		w.bracket = bracketStep
	}
	return w
}

// withHotSpotName renames the collections of a GraalVM native image.
func withHotSpotName(name string) string {
	bare := strings.TrimPrefix(name, "Pause ")
	if rest, found := strings.CutPrefix(bare, "Incremental GC"); found {
		return "Pause Young" + rest
	}
	if rest, found := strings.CutPrefix(name, "Pause Full GC"); found {
		return "Pause Full" + rest
	}
	return name
}

func hasAnyPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func containsAny(name string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
}

func collectorOf(name string) collector {
	switch {
	case containsAny(name, "G1", "GC pause", "GC remark", "GC cleanup", "GC concurrent-", "Pause Cleanup", "garbage-first",
		"Eden regions", "Concurrent Cycle", "Concurrent Mark Cycle", "Concurrent Undo Cycle"):
		return g1
	case containsAny(name, "Shenandoah", "Pause Init Mark", "Pause Init Update", "Pause Final ", "Pause Degenerated"):
		return shenandoah
	case containsAny(name, "Z Garbage", "Pause Mark Start", "Pause Mark End", "Pause Relocate Start", "Garbage Collection (",
		"Major Collection", "Minor Collection"):
		return zgc
	case containsAny(name, "CMS", "ParNew", "Concurrent Mark Sweep", "Concurrent Sweep"):
		return cms
	case containsAny(name, "PSYoungGen", "ParOldGen", "PSOldGen", "Using Parallel", "(Ergonomics)", "ParallelGC", "ParallelCollect"):
		return parallel
	case containsAny(name, "Tenured", "DefNew", "Using Serial", "SerialCollect", "SerialGC"):
		return serial
	}
	return ""
}

func spaceOf(name string) space {
	switch name {
	case "Eden regions":
		return spaceEden
	case "Survivor regions":
		return spaceSurvivor
	case "Old regions", "Tenured", "PSOldGen", "ParOldGen", "CMS", "ASCMS", "CMSCMS":
		return spaceOld
	case "Humongous regions":
		return spaceHumongous
	case "Archive regions":
		return spaceArchive
	case "Metaspace", "Perm", "PSPermGen", "CMS Perm":
		return spaceMeta
	}
	switch {
	case hasAnyPrefix(name, "DefNew", "ParNew", "ASParNew", "PSYoungGen"):
		return spaceYoung
	case hasAnyPrefix(name, "Tenured", "CMS (", "CMSbailing", "CMSJava", "CMSOpenJDK"):
		return spaceOld
	}
	return noSpace
}

func roleOf(name string) role {
	switch name {
	case "Root Region Scan Waiting":
		return roleRootRegionWait
	case "Parallel Time", "Evacuate Collection Set", "Evacuate Optional Collection Set", "Merge Heap Roots", "Merge Optional Heap Roots":
		return roleParallel
	case "Ext Root Scanning":
		return roleExtRoots
	case "SATB Filtering":
		return roleSATB
	case "Update RS", "Log Buffers", "Hot Card Cache", "Merge Refinement Table":
		return roleUpdateRS
	case "Scan RS", "Scan Heap Roots", "Remembered Sets":
		return roleScanRS
	case "Object Copy":
		return roleObjectCopy
	case "Termination":
		return roleTermination
	case "Clear CT", "Clear Card Table", "Clear Logged Cards", "Clear Pending Cards":
		return roleClearCards
	case "Code Root Fixup", "Code Roots Fixup", "Code Root Purge", "Code Roots Purge", "Code Root Migration", "String Dedup Fixup":
		return roleFixup
	case "GC Worker Start", "GC Worker Start Time":
		return roleWorkerStart
	case "GC Worker End", "GC Worker End Time":
		return roleWorkerEnd
	case "GC Worker Total", "GC Worker Times", "GC Worker":
		return roleWorkerTotal
	}
	return roleNone
}
