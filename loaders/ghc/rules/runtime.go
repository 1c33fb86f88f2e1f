package rules

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"fermata/model"
)

const (
	mebibyte = 1 << 20
	// blockSize is the unit in which the runtime hands out memory, and in which it frees pinned objects.
	blockSize = 4096
)

// Runtime is how a process was set up. Options that were linked in or given in GHCRTS are not in the log, except for
// the three that the heap's description has.
type Runtime struct {
	AllocationArea, MaxHeap uint64 // -A and -M; zero if unknown
	Generations             int
	Flags                   []string // from the command line
	AtLeast                 func(major, minor int) bool
	Nonmoving               bool
}

// option returns the number of the last flag that has one after a prefix, with the runtime's suffixes of size.
func (p Runtime) option(prefix string, otherwise float64) float64 {
	scales := map[rune]float64{'k': 1 << 10, 'm': 1 << 20, 'g': 1 << 30, 'w': 8}
	for _, flag := range slices.Backward(p.Flags) {
		text, found := strings.CutPrefix(flag, prefix)
		if !found || text == "" {
			continue
		}
		text = strings.ToLower(text)
		scale, scaled := scales[rune(text[len(text)-1])]
		if scaled {
			text = text[:len(text)-1]
		}
		number, err := strconv.ParseFloat(text, 64)
		if err == nil && number >= 0 && number < 1<<50 {
			return number * max(scale, 1)
		}
	}
	return otherwise
}

func (p Runtime) has(prefix string) bool {
	return slices.ContainsFunc(p.Flags, func(flag string) bool { return strings.HasPrefix(flag, prefix) })
}

// IdleDelay is for how long the program must be idle before the runtime collects.
func (p Runtime) IdleDelay() model.Time {
	return model.Time(min(p.option("-I", 0.3), 1e6) * float64(model.Second))
}

// censusInterval is in seconds.
func (p Runtime) censusInterval() float64 { return p.option("-i", 0.1) }

// copiesAll reports whether a major collection copies all live data but large and pinned objects.
// The runtime compacts in place by itself once live data is 30% of the heap limit.
func (p Runtime) copiesAll(live float64) bool {
	return !p.Nonmoving && !slices.Contains(p.Flags, "-c") && !slices.Contains(p.Flags, "-w") && !p.nearLimit(live)
}

func (p Runtime) nearLimit(live float64) bool { return p.MaxHeap > 0 && live > 0.3*float64(p.MaxHeap) }

// powerOfTwo rounds a size up to one that people would write.
func powerOfTwo(bytes float64) float64 { return math.Exp2(math.Ceil(math.Log2(max(bytes, mebibyte)))) }

func sizeFlag(name string, bytes float64) string { return fmt.Sprintf("%s%.0fm", name, bytes/mebibyte) }
