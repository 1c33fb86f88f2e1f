package jvm

import (
	"strings"

	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
)

// splitHead separates "Pause Young (Normal) (System.gc())" into its name and what stands in its parentheses.
func splitHead(head string) (name string, groups []string) {
	name, _, _ = strings.Cut(head, "(")
	for rest := head[len(name):]; ; {
		width := scan.ParenthesisWidth([]byte(rest))
		if width == 0 {
			return strings.TrimSpace(name), groups
		}
		groups = append(groups, rest[1:width-1])
		rest = strings.TrimSpace(rest[width:])
	}
}

// classify reads the head of a pause, or the name of concurrent work. A cause never decides the kind.
func classify(head string, traits scan.Traits) hotspot.Class {
	name, groups := splitHead(head)
	c := hotspot.Class{Collector: scan.CollectorOf(head), Interim: traits&scan.BeforeEvacuation != 0}
	var variant string
	for _, group := range groups {
		switch reason, failed := strings.CutPrefix(group, "Evacuation Failure"); {
		case failed:
			c.Failure = hotspot.FailureEvacuation + strings.ToLower(reason)
		case scan.TraitsOf("("+group+")") != 0:
			traits |= scan.TraitsOf("(" + group + ")")
		case group == "Normal", group == "Mixed", group == "Concurrent Start", group == "Prepare Mixed",
			group == "Concurrent End":
			variant, c.Collector = group, hotspot.G1
		case group == "CMS Initial Mark":
			traits |= scan.CMSInitialMark
		case group == "CMS Final Remark":
			traits |= scan.CMSRemark
		case group == hotspot.GenerationYoung, group == hotspot.GenerationOld, group == hotspot.GenerationGlobal:
			c.Generation = group
		case group == "unload classes" && c.Generation != "":
		case group == "System":
			c.Cause = hotspot.CauseSystemGC
		case c.Cause == "":
			c.Cause = group
		}
	}
	nameClass(&c, name, variant, traits)
	if c.Generation != "" && c.Category != hotspot.CategoryFull {
		c.Name = c.Generation + " " + c.Name
	}
	switch {
	case c.Failure != "":
	case traits&scan.ConcurrentModeFailed != 0:
		c.Failure = hotspot.FailureConcurrentMode
	case traits&scan.PromotionFailed != 0, traits&scan.EvacuationFailed != 0 && name == "GC":
		c.Failure = hotspot.FailurePromotion
	case traits&scan.EvacuationFailed != 0:
		c.Failure = hotspot.FailureEvacuation
	}
	return c
}

func nameClass(c *hotspot.Class, name, variant string, traits scan.Traits) {
	switch {
	case name == "Full GC", name == "Pause Full", traits&scan.OldCollected != 0 && traits&scan.CMSRemark == 0:
		c.SetStage(hotspot.StageFull)
	case traits&scan.CMSInitialMark != 0, name == "Pause Initial Mark" && c.Cause == "":
		c.SetStage(hotspot.StageCMSInitialMark)
		c.Collector = hotspot.CMS
	case traits&scan.CMSRemark != 0, name == "GC remark", name == "Pause Remark":
		c.SetStage(hotspot.StageRemark)
	case name == "GC cleanup", name == "Pause Cleanup":
		c.SetStage(hotspot.StageCleanup)
	case traits&scan.Mixed != 0, variant == "Mixed", name == "Pause Mixed":
		c.SetStage(hotspot.StageMixed)
		c.Collector = hotspot.G1
		c.StartsMarking = traits&scan.InitialMark != 0
	case traits&scan.InitialMark != 0, name == "Pause Initial Mark":
		c.SetStage(hotspot.StageInitialMark)
		c.Collector = hotspot.G1
	case variant == "Concurrent End":
		c.Name, c.Category = variant, hotspot.CategoryYoung
	case variant != "" && variant != "Normal", name == "GC", name == "GC pause", name == "Pause Young":
		c.SetStage(hotspot.YoungStage(variant))
	case name == "Pause Degenerated GC":
		c.SetStage(hotspot.StageDegenerated)
	case !strings.Contains(name, "Pause "):
		c.Name, c.Category = name, hotspot.CategoryConcurrent
	default:
		// What ZGC and Shenandoah put in parentheses are options, not causes.
		c.Name = strings.Replace(withGeneration(name), "Pause ", "", 1)
		if c.Collector == hotspot.ZGC || c.Collector == hotspot.Shenandoah {
			c.Cause = ""
		}
	}
	switch {
	case name == "Minor Collection":
		c.Stage = hotspot.StageMinorCycle
	case strings.HasSuffix(name, "Final Mark"):
		c.Stage = hotspot.StageFinalMark
	case strings.Contains(name, "Concurrent cleanup"):
		c.Stage = hotspot.StageReclaim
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

// classifier remembers the class of each head.
type classifier struct {
	writer  *hotspot.Writer
	byHead  map[classKey]*hotspot.Class
	work    map[*hotspot.Class]*workKind
	lastKey classKey // spares the lookup while a head repeats
	last    *hotspot.Class
}

type classKey struct {
	head   string
	traits scan.Traits
}

func (cs *classifier) classOf(head string, traits scan.Traits) *hotspot.Class {
	key := classKey{head, traits}
	if cs.last != nil && key == cs.lastKey {
		return cs.last
	}
	c := cs.byHead[key]
	if c == nil {
		c = cs.writer.InternClass(classify(head, traits))
		if len(cs.byHead) < scan.MaxWords {
			cs.byHead[key] = c
		}
	}
	cs.lastKey, cs.last = key, c
	return c
}
