// Package heapprofile knows what GHC's heap profiles mean, whether they were read from an eventlog or a .hp file.
package heapprofile

import (
	"regexp"
	"strings"

	"fermata/model/bands"
)

// Breakdown is what a profile divides the heap by. The numbers are the eventlog's, and zero is unknown.
type Breakdown uint64

// The breakdowns.
const (
	ByCostCentre Breakdown = iota + 1
	ByModule
	ByDescription
	ByType
	ByRetainer
	ByBiography
	ByClosureType
	ByInfoTable
	ByEra
)

// String is empty for an unknown breakdown.
func (b Breakdown) String() string {
	names := []string{
		"", "cost centre", "module", "closure description", "type", "retainer", "biography", "closure type",
		"info table", "era",
	}
	if b == 0 || b > ByEra {
		return ""
	}
	return "by " + names[b]
}

// AskedFor returns the breakdown that a runtime option chooses, or zero. With more letters, it only restricts one.
func AskedFor(option string) Breakdown {
	letter, found := strings.CutPrefix(option, "-h")
	if !found || len(letter) != 1 {
		return 0
	}
	return Breakdown(strings.Index("cmdyrbTie", letter) + 1)
}

var (
	// A unit is a package's name, its version, and then a hash or "inplace".
	unit        = regexp.MustCompile(`([A-Za-z0-9])-\d+(?:\.\d+)*(?:-[\w+-]+)?:([A-Z])`)
	constructor = regexp.MustCompile(`^<?(?:[\w-]+:)?((?:[A-Z][\w']*\.)+).`)
)

// Band describes a band that has only a label.
func (b Breakdown) Band(label string) bands.HeapBand {
	band := bands.HeapBand{Name: label}
	if strings.Contains(label, ":") {
		band.Name = unit.ReplaceAllString(label, "$1:$2")
	}
	switch b {
	case ByModule:
		band.Module = band.Name
	case ByType:
		band.Type = band.Name
	case ByClosureType, ByDescription, 0:
		match := constructor.FindStringSubmatch(band.Name)
		if match != nil {
			band.Module = strings.TrimSuffix(match[1], ".")
		}
	}
	return band
}

// Finish returns the profile so far.
func (b Breakdown) Finish(censuses *bands.HeapProfileBuilder, all []bands.HeapBand) *bands.HeapProfile {
	const infoTables = "Build with -finfo-table-map (GHC 9.2 or later) and open the eventlog of +RTS -l -hi, or "
	return censuses.Snapshot(b.String(), all, map[bands.Grouping]string{
		bands.ByModule: infoTables + "run with -hT, or with -hm in a -prof build.",
		bands.ByType:   infoTables + "run a -prof build with -hy.",
		bands.BySource: infoTables + "that of a -prof build with -l -hc.",
	})
}
