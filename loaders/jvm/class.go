package jvm

import (
	"strings"

	"fermata/model"
)

// category is the sort of a collection, whatever its collector calls it.
type category uint8

const (
	categoryOther category = iota // the short pauses of a concurrent cycle
	categoryYoung
	categoryMixed
	categoryFull
	categoryDegenerated
	categoryCleanup
	categoryConcurrent // no pause at all, but it changed the heap
)

// class is what collections of one kind, cause and outcome have in common. It never changes.
type class struct {
	model.Kind
	id            model.KindID // among the pauses
	index         int          // among the classes
	category      category
	collector     collector // if only one has such collections
	startsMarking bool
	interim       bool   // its cycle has more to free
	generation    string // of Shenandoah

	// What the cause comes down to.
	requested, humongous, metaspace bool
}

const (
	failureEvacuation = "evacuation failed"
	causeSystemGC     = "System.gc()"

	generationYoung  = "Young"
	generationOld    = "Old"
	generationGlobal = "Global"
)

// evacuates reports whether it is a young or a mixed pause.
func (c *class) evacuates() bool { return c.category == categoryYoung || c.category == categoryMixed }

// reclaimsOld reports whether the heap after it tells of live data, not just of what has piled up since the last such.
func (c *class) reclaimsOld() bool { return c.category >= categoryMixed }

// splitHead separates "Pause Young (Normal) (System.gc())" into its name and what stands in its parentheses.
func splitHead(head string) (name string, groups []string) {
	name, _, _ = strings.Cut(head, "(")
	for rest := head[len(name):]; ; {
		width := parenthesisWidth([]byte(rest))
		if width == 0 {
			return strings.TrimSpace(name), groups
		}
		groups, rest = append(groups, rest[1:width-1]), strings.TrimSpace(rest[width:])
	}
}

// classify reads the head of a pause, or the name of concurrent work. A cause never decides the kind.
func classify(head string, traits traits) class {
	name, groups := splitHead(head)
	c := class{collector: collectorOf(head), interim: traits&beforeEvacuation != 0}
	var variant string
	for _, group := range groups {
		switch reason, failed := strings.CutPrefix(group, "Evacuation Failure"); {
		case failed:
			c.Failure = failureEvacuation + strings.ToLower(reason)
		case traitsOf("("+group+")") != 0:
			traits |= traitsOf("(" + group + ")")
		case group == "Normal", group == "Mixed", group == "Concurrent Start", group == "Prepare Mixed", group == "Concurrent End":
			variant, c.collector = group, g1
		case group == "CMS Initial Mark":
			traits |= cmsInitialMark
		case group == "CMS Final Remark":
			traits |= cmsRemark
		case group == generationYoung, group == generationOld, group == generationGlobal:
			c.generation = group
		case group == "unload classes" && c.generation != "":
		case group == "System":
			c.Cause = causeSystemGC
		case c.Cause == "":
			c.Cause = group
		}
	}
	c.name(name, variant, traits)
	if c.generation != "" && c.category != categoryFull {
		c.Name = c.generation + " " + c.Name
	}
	switch {
	case c.Failure != "":
	case traits&concurrentModeFailed != 0:
		c.Failure = "concurrent mode failure"
	case traits&promotionFailed != 0, traits&evacuationFailed != 0 && name == "GC":
		c.Failure = "promotion failed"
	case traits&evacuationFailed != 0:
		c.Failure = failureEvacuation
	}
	c.Full = c.category == categoryFull
	c.requested = containsAny(c.Cause, causeSystemGC, "Heap Dump", "Heap Inspection", "Diagnostic Command", "JvmtiEnv", "WhiteBox")
	c.humongous, c.metaspace = strings.Contains(c.Cause, "Humongous"), containsAny(c.Cause, "Metadata GC", "Last ditch", "Permanent Generation")
	return c
}

func (c *class) name(name, variant string, traits traits) {
	set := func(name string, category category, tone model.Tone) {
		c.Name, c.category, c.Tone = name, category, tone
	}
	switch {
	case name == "Full GC", name == "Pause Full", traits&oldCollected != 0 && traits&cmsRemark == 0:
		set("Full GC", categoryFull, model.ToneFull)
	case traits&cmsInitialMark != 0, name == "Pause Initial Mark" && c.Cause == "":
		set("Initial Mark", categoryOther, model.ToneRemark)
		c.collector, c.startsMarking = cms, true
	case traits&cmsRemark != 0, name == "GC remark", name == "Pause Remark":
		set("Remark", categoryOther, model.ToneRemark)
	case name == "GC cleanup", name == "Pause Cleanup":
		set("Cleanup", categoryCleanup, model.ToneRemark)
	case traits&mixed != 0, variant == "Mixed", name == "Pause Mixed":
		set("Mixed", categoryMixed, model.ToneMixed)
		c.collector, c.startsMarking = g1, traits&initialMark != 0
	case traits&initialMark != 0, name == "Pause Initial Mark":
		set("Initial Mark", categoryYoung, model.ToneYoung)
		c.collector, c.startsMarking = g1, true
	case variant != "" && variant != "Normal":
		set(variant, categoryYoung, model.ToneYoung)
		c.startsMarking = variant == "Concurrent Start"
	case name == "GC", name == "GC pause", name == "Pause Young":
		set("Young", categoryYoung, model.ToneYoung)
	case name == "Pause Degenerated GC":
		set("Degenerated GC", categoryDegenerated, model.ToneMixed)
	case !strings.Contains(name, "Pause "):
		set(name, categoryConcurrent, model.ToneConcurrent)
	default:
		// What ZGC and Shenandoah put in parentheses are options, not causes.
		set(strings.Replace(withGeneration(name), "Pause ", "", 1), categoryOther, model.ToneRemark)
		if c.collector == zgc || c.collector == shenandoah {
			c.Cause = ""
		}
	}
}

// withGeneration spells out the prefixes of generational ZGC.
func withGeneration(name string) string {
	switch prefix, rest, _ := strings.Cut(name, ": "); prefix {
	case "y", "Y":
		return "Young " + rest
	case "O":
		return "Old " + rest
	}
	return name
}

// classIndex interns classes.
type classIndex struct {
	byHead  map[classKey]*class
	byValue map[class]*class
}

type classKey struct {
	head   string
	traits traits
}

// maxKinds bounds each list of names. Past it, names that have not been seen yet are all "Other".
const maxKinds = 1024

// classOfWord spares classOf its lookup for as long as a head comes with the same traits.
func (b *builder) classOfWord(head *word, traits traits) *class {
	if head.class == nil || head.classTraits != traits {
		head.class, head.classTraits = b.classOf(head.name, traits), traits
	}
	return head.class
}

// classOf returns the class of a head, and lists its kind among the pauses if it is one.
func (b *builder) classOf(head string, traits traits) *class {
	cs := &b.classIndex
	key := classKey{head, traits}
	if c := cs.byHead[key]; c != nil {
		return c
	}
	if cs.byHead == nil {
		cs.byHead, cs.byValue = map[classKey]*class{}, map[class]*class{}
	}
	value := classify(head, traits)
	if len(cs.byValue) >= maxKinds && cs.byValue[value] == nil {
		value.Name, value.Cause, value.Failure = "Other", "", ""
	}
	c := cs.byValue[value]
	if c == nil {
		c = new(value)
		c.index, b.classes = len(b.classes), append(b.classes, c)
		b.workKinds = append(b.workKinds, workKind{})
		if cs.byValue[value] = c; c.category != categoryConcurrent {
			c.id = b.pauses.Intern(c.Kind)
		}
	}
	if len(cs.byHead) < maxWords {
		cs.byHead[key] = c
	}
	return c
}
