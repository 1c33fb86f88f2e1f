package scan

import (
	"bytes"
	"slices"
	"strings"

	"fermata/loaders/hotspot"
	"fermata/model"
)

// Word is a name from the log with all that can be told from its text, worked out once. Each scanner has its own.
type Word struct {
	Text      string
	Name      string // tidied for display
	Hash      uint32 // of the name
	Collector hotspot.Collector
	traits    Traits
	Space     hotspot.Space
	Role      hotspot.Role
	Bracket   bracket
	isName    bool // it could be the name of a phase
	isJoined  bool // it may run into another line

	IsCollectorOperation bool // as the name of a safepoint

	// The scanner's alone.
	next    *Word // the word that followed it last time
	isLabel bool  // it has stood before a line's first colon
}

// bracket is what a legacy bracket holds, going by its first words.
type bracket uint8

const (
	bracketUnknown bracket = iota
	bracketSpace
	bracketStep
	BracketConcurrent
	bracketTimes
	bracketEden
	bracketRemark // nothing of use
)

// vocabulary interns words. A log repeats itself, so the word that came next last time is tried before the map.
type vocabulary struct {
	words map[string]*Word
	last  *Word
}

const (
	MaxWords    = 4096 // past this the map starts afresh
	MaxWordSize = 200
)

func (v *vocabulary) expected() *Word {
	if v.last == nil {
		return nil
	}
	return v.last.next
}

func (v *vocabulary) word(text []byte) *Word {
	text = text[:min(len(text), MaxWordSize)]
	if w := v.expected(); w != nil && w.Text == string(text) {
		v.last = w
		return w
	}
	w := v.words[string(text)]
	if w == nil {
		if v.words == nil || len(v.words) == MaxWords {
			v.words, v.last = map[string]*Word{}, nil
		}
		w = newWord(string(text))
		v.words[w.Text] = w
	}
	if v.last != nil {
		v.last.next = w
	}
	v.last = w
	return w
}

// label reads a short word that ends in a colon, or returns nil.
func (v *vocabulary) label(text []byte, longest int) *Word {
	if w := v.expected(); w != nil && w.isLabel && len(text) > len(w.Text) && text[len(w.Text)] == ':' &&
		Starts(text, w.Text) {
		v.last = w
		return w
	}
	colon := bytes.IndexByte(text[:min(len(text), longest+1)], ':')
	if colon <= 0 {
		return nil
	}
	w := v.word(text[:colon])
	w.isLabel = true
	return w
}

func newWord(text string) *Word {
	name := strings.Join(strings.Fields(strings.ToValidUTF8(text, "\uFFFD")), " ")
	name = strings.TrimRight(strings.TrimSuffix(strings.TrimRight(name, ": "), "(ms)"), ": ")
	name = withHotSpotName(name)
	w := &Word{Text: text, Name: name, Collector: CollectorOf(name), Space: spaceOf(name), Role: hotspot.RoleOf(name)}
	w.Hash = model.Checksum([]byte(name))
	w.isName = name != "" && len(name) <= 64 && IsLetter(name[0]) && !strings.ContainsAny(name, ",.=[]")
	w.isJoined = len(text) == MaxWordSize || strings.Contains(text, "GC(")
	w.IsCollectorOperation = hotspot.IsCollectorOperation(name)
	switch {
	case w.Space != hotspot.NoSpace:
		w.Bracket = bracketSpace
	case HasAnyPrefix(name, "GC concurrent-string", "G1Ergonomics"):
		w.Bracket = bracketRemark
	case HasAnyPrefix(name, "GC concurrent-", "CMS-concurrent-", "ASCMS-concurrent-", "Concurrent "):
		w.Bracket = BracketConcurrent
	case name == "Times":
		w.Bracket = bracketTimes
	case name == "Eden":
		w.Bracket = bracketEden
		w.Collector = hotspot.G1
	case name == "CMS-initial-mark":
		w.Bracket = bracketRemark
		w.traits = CMSInitialMark
	case name == "CMS-remark" || name == "YG occupancy":
		w.Bracket = bracketRemark
		w.traits = CMSRemark
	case name == "Unloading" || strings.HasSuffix(name, " Unloading") || strings.HasSuffix(name, "Reference") ||
		HasAnyPrefix(name, "Class Histogram", "Heap Dump", "GC ref-proc", "Finalize Marking", "Deallocate Metadata", "Rescan",
			"weak refs processing", "class unloading", "scrub ", "grey object rescan", "root rescan", "Preclean "):
		w.Bracket = bracketStep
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

func HasAnyPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func CollectorOf(name string) hotspot.Collector {
	switch {
	case hotspot.ContainsAny(name, "G1", "GC pause", "GC remark", "GC cleanup", "GC concurrent-",
		"Pause Cleanup", "garbage-first",
		"Eden regions", "Concurrent Cycle", "Concurrent Mark Cycle", "Concurrent Undo Cycle"):
		return hotspot.G1
	case hotspot.ContainsAny(name, "Shenandoah", "Pause Init Mark", "Pause Init Update", "Pause Final ", "Pause Degenerated"):
		return hotspot.Shenandoah
	case hotspot.ContainsAny(name, "Z Garbage", "Pause Mark Start", "Pause Mark End", "Pause Relocate Start",
		"Garbage Collection (",
		"Major Collection", "Minor Collection"):
		return hotspot.ZGC
	case hotspot.ContainsAny(name, "CMS", "ParNew", "Concurrent Mark Sweep", "Concurrent Sweep"):
		return hotspot.CMS
	case hotspot.ContainsAny(name, "PSYoungGen", "ParOldGen", "PSOldGen", "Using Parallel", "(Ergonomics)",
		"ParallelGC", "ParallelCollect"):
		return hotspot.Parallel
	case hotspot.ContainsAny(name, "Tenured", "DefNew", "Using Serial", "SerialCollect", "SerialGC"):
		return hotspot.Serial
	}
	return ""
}

func spaceOf(name string) hotspot.Space {
	switch name {
	case "Eden regions":
		return hotspot.SpaceEden
	case "Survivor regions":
		return hotspot.SpaceSurvivor
	case "Old regions", "Tenured", "PSOldGen", "ParOldGen", "CMS", "ASCMS", "CMSCMS":
		return hotspot.SpaceOld
	case "Humongous regions":
		return hotspot.SpaceHumongous
	case "Archive regions":
		return hotspot.SpaceArchive
	case "Metaspace", "Perm", "PSPermGen", "CMS Perm":
		return hotspot.SpaceMeta
	}
	switch {
	case HasAnyPrefix(name, "DefNew", "ParNew", "ASParNew", "PSYoungGen"):
		return hotspot.SpaceYoung
	case HasAnyPrefix(name, "Tenured", "CMS (", "CMSbailing", "CMSJava", "CMSOpenJDK"):
		return hotspot.SpaceOld
	}
	return hotspot.NoSpace
}
