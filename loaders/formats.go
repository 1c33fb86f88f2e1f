package loaders

import (
	"fermata/loaders/decode"
	"fermata/loaders/gcspy"
	"fermata/loaders/ghc"
	"fermata/loaders/jvm"
	"fermata/loaders/tuningfork"
)

// formats lists what Fermata opens. Binary formats are tried before text formats.
func formats() []decode.Format {
	return []decode.Format{
		ghc.Format(),
		gcspy.Format(),
		tuningfork.Format(),
		jvm.Format(),
	}
}

// Thresholds names the limits that the findings of any format go by.
func Thresholds() []string {
	var names []string
	for _, format := range formats() {
		names = append(names, format.Thresholds...)
	}
	return names
}
