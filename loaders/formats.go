// Package loaders opens sources: it lists the formats, and drives a decoder over a source for as long as it grows.
package loaders

import (
	"slices"

	"fermata/loaders/gcspy"
	"fermata/loaders/ghc"
	"fermata/loaders/ghc/hp"
	ghcrules "fermata/loaders/ghc/rules"
	"fermata/loaders/gotrace"
	gorules "fermata/loaders/gotrace/rules"
	jvmrules "fermata/loaders/hotspot/rules"
	"fermata/loaders/jfr"
	"fermata/loaders/jvm"
	"fermata/loaders/openj9"
	"fermata/loaders/source"
	"fermata/loaders/tuningfork"
	"fermata/model"
	"fermata/model/analysis"
	"fermata/model/profile/holdups"
	threadrules "fermata/model/sched/rules"
)

// formats lists what Fermata opens. They are tried in this order, so the binary ones come before text.
func formats() source.Formats {
	return source.Formats{
		ghc.Format(),
		gcspy.Format(),
		tuningfork.Format(),
		jfr.Format(),
		gotrace.Format(),
		openj9.Format(),
		hp.Format(),
		jvm.Format(),
	}
}

// Thresholds names, in order, the limits that any finding goes by.
func Thresholds() []string {
	formatRules := slices.Concat(ghcrules.For(nil, nil), jvmrules.For(nil), new(gorules.Facts).Rules())
	names := slices.Concat(model.ThresholdNames(formatRules), threadrules.Thresholds(), holdups.Thresholds())
	names = append(names, analysis.LongPauseThreshold)
	slices.Sort(names)
	return slices.Compact(names)
}
