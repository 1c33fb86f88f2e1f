// Package loaders opens sources: it lists the formats, and drives a decoder over a source for as long as it grows.
package loaders

import (
	"fermata/loaders/gcspy"
	"fermata/loaders/ghc"
	"fermata/loaders/ghc/hp"
	"fermata/loaders/gotrace"
	jvmrules "fermata/loaders/hotspot/rules"
	"fermata/loaders/jfr"
	"fermata/loaders/jvm"
	"fermata/loaders/openj9"
	"fermata/loaders/source"
	"fermata/loaders/tuningfork"
)

// formats lists what Fermata opens. Binary formats are tried before text formats.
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

// Thresholds names the limits that the findings of any format go by.
func Thresholds() []string {
	var names []string
	for _, format := range formats() {
		names = append(names, format.Thresholds...)
	}
	for _, rule := range jvmrules.For(nil) {
		for _, threshold := range rule.Thresholds {
			names = append(names, threshold.Name)
		}
	}
	return names
}
