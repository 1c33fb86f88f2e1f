package jvm

import (
	"fmt"
	"regexp"

	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/precheck"
	"fermata/model"
)

// Each starts with a literal, which makes it quick to search for.
var (
	unifiedPause = regexp.MustCompile(`GC\(\d+\).{0,6}Pause`)
	legacyPause  = regexp.MustCompile(`\[(Full.)?GC.*secs`)
)

// mentionsPause tells text whose pauses could not be read from that of a JVM which never collected.
func mentionsPause(text []byte) bool { return unifiedPause.Match(text) || legacyPause.Match(text) }

// missingStarts gives a notice for each run whose log is sure to begin after its first collection.
func missingStarts(w *hotspot.Writer, runs []run) []model.Notice {
	var notices model.Notices
	first := 0 // of the run's collections
	for i := range runs {
		r := &runs[i]
		sign := r.signOfEarlierCollections(w, first)
		first += r.Collections
		if sign == "" {
			continue
		}
		subject := "the start of the log"
		if len(runs) > 1 {
			subject = fmt.Sprintf("the start of run %d", i+1)
		}
		notices.Add(model.Notice{
			Message:       subject + " is missing: " + sign,
			Remedy:        "name the earlier parts too",
			MissingBefore: new(r.From),
			Late:          !r.headless,
		})
	}
	return notices.List()
}

// signOfEarlierCollections says what shows that a run had collections before those in the log, if anything does.
// A late first stamp shows nothing, since a JVM may go for hours without collecting.
func (r *run) signOfEarlierCollections(w *hotspot.Writer, first int) string {
	switch {
	case r.numbered && r.lowestID > maxIDStep, r.numbered && r.lowestID > 0 && !r.HasStart:
		return fmt.Sprintf("it begins at GC(%d)", r.lowestID)
	case r.headless:
		return "it begins with a file that rotation made"
	case r.numbered || r.Collections == 0 || first >= w.Collections.Len():
		return ""
	}
	detail := w.Collection(first).Detail
	switch {
	case detail == nil:
		return ""
	case r.Collector == hotspot.G1 && detail.Spaces[hotspot.SpaceSurvivor].Before > 0:
		return "its first collection finds the survivors of an earlier one"
	case r.Collector != hotspot.G1 && !r.HasStart && r.origin >= precheck.StartUpTime &&
		detail.Spaces[hotspot.SpaceOld].Before > 0:
		return fmt.Sprintf("it begins at an uptime of %s, with the old generation in use", r.origin)
	}
	return ""
}
