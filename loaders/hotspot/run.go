package hotspot

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"fermata/loaders/secret"
	"fermata/model"
)

// Run is the life of one JVM, as far as it was recorded. A format fills in what it knows, at any time.
type Run struct {
	model.Range
	Uptime   model.Time // the JVM's at From
	Wall     time.Time  // the date at From, or zero
	HasStart bool       // the JVM's start was recorded

	Collector        Collector
	OpenJ9           bool // or IBM J9: it has flags of its own
	LatestRelease    int  // the JDK is known to be this one or older; 0 if only its version tells
	facts            []fact
	flags            []string
	RegionSize       float32 // in bytes, or 0
	HeapLimit        float64 // the most that the heap may grow to, or 0
	Memory           float64 // of the machine or the container, or 0
	PauseTarget      model.Time
	LargestHumongous float32   // the largest such object whose size is known
	Gen0             Gen0Block // the JVM's own summary, if it printed one

	Collections int // counted by the Writer
}

type fact struct{ name, value string }

// FactVersion names the fact that holds the JDK's version, as in "21.0.2+13" or "1.8.0_402".
const FactVersion = "Version"

// AddFact adds a line to the JVM's sheet, unless the value is empty or the sheet has a line of that name.
func (r *Run) AddFact(name, value string) {
	if value != "" && r.fact(name) == "" {
		r.facts = append(r.facts, fact{name, value})
	}
}

// AddSize is AddFact for a number of bytes, which is 0 if it is not known.
func (r *Run) AddSize(name string, size float64) {
	if size > 0 {
		r.AddFact(name, model.Bytes(size).String())
	}
}

// NoteCollector keeps the first evidence, except that CMS may use Serial's young generation.
func (r *Run) NoteCollector(c Collector) {
	if c != "" && (r.Collector == "" || r.Collector == Serial && c == CMS) {
		r.Collector = c
	}
}

// NoteFlags takes the JVM's command line, from which secrets must have been removed. Only the first counts.
func (r *Run) NoteFlags(line string) {
	if r.flags != nil {
		return
	}
	inCommand := false // that of -XX:OnError or its kin, if secrets are let through
	for word := range strings.FieldsSeq(line) {
		if inCommand && !secret.IsJVMOption(word) {
			r.flags[len(r.flags)-1] += " " + word
			continue
		}
		if strings.HasPrefix(word, "-X") || strings.HasPrefix(word, "-verbose") {
			r.flags = append(r.flags, word)
		}
		inCommand = strings.HasPrefix(word, "-XX:On")
	}
	for _, use := range []struct {
		flag      string
		collector Collector
	}{
		{"G1", G1}, {"ConcMarkSweep", CMS}, {"Parallel", Parallel}, {"ParallelOld", Parallel}, {"Serial", Serial},
		{"Shenandoah", Shenandoah}, {"Z", ZGC},
	} {
		if r.HasFlag("Use" + use.flag + "GC") {
			r.NoteCollector(use.collector)
		}
	}
	r.HeapLimit = max(r.HeapLimit, r.FlagValue("MaxHeapSize"))
	if target := r.FlagValue("MaxGCPauseMillis"); target > 0 {
		r.PauseTarget = milliseconds(target)
	}
}

// fact returns what AddFact was given, or "".
func (r *Run) fact(name string) string {
	if i := slices.IndexFunc(r.facts, func(f fact) bool { return f.name == name }); i >= 0 {
		return r.facts[i].value
	}
	return ""
}

// HasFlag reports whether -XX:+name was given.
func (r *Run) HasFlag(name string) bool { return r.HasOption("-XX:+" + name) }

// FlagValue returns the number in -XX:name=number, which may end in k, m, g or t. It is 0 if there is none.
func (r *Run) FlagValue(name string) float64 {
	short := map[string]string{"MaxHeapSize": "-Xmx", "InitialHeapSize": "-Xms", "NewSize": "-Xmn",
		"MaxNewSize": "-Xmn"}[name]
	for _, flag := range slices.Backward(r.flags) {
		value, found := strings.CutPrefix(flag, "-XX:"+name+"=")
		if !found && short != "" {
			value, found = strings.CutPrefix(flag, short)
		}
		if found {
			return sizeOf(value)
		}
	}
	return 0
}

func sizeOf(text string) float64 {
	number, rest := leadingNumber(text)
	if rest != "" {
		number *= math.Pow(1024, float64(1+strings.Index("kmgt", strings.ToLower(rest[:1]))))
	}
	return float64(float32(min(number, LongestTime)))
}

func leadingNumber(text string) (number float64, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	number, _ = strconv.ParseFloat(text[:len(text)-len(rest)], 64) // 0 if there are no digits
	return number, rest
}

// Release is the JDK's major version, or 0 if that is not known.
func (r *Run) Release() int {
	release, _ := leadingNumber(strings.TrimPrefix(r.fact(FactVersion), "1."))
	return int(min(release, 999))
}

// Predates reports whether the JDK is known to be older than a release.
func (r *Run) Predates(release int) bool {
	latest := cmp.Or(r.LatestRelease, r.Release())
	return latest > 0 && latest < release
}

// HasOption reports whether an option is known to have been given in just these words.
func (r *Run) HasOption(option string) bool { return slices.Contains(r.flags, option) }

// KnowsFlags reports whether the command line was recorded. A unified log leaves it out.
func (r *Run) KnowsFlags() bool { return r.flags != nil }

// FixesYoungSize reports whether flags keep G1 from sizing the young generation.
func (r *Run) FixesYoungSize() bool {
	return r.Collector == G1 && (r.FlagValue("NewSize") > 0 || r.FlagValue("NewRatio") > 0)
}

// Collector is a garbage collector, by its name in stats --json; empty when the log does not tell.
type Collector string

const (
	G1         Collector = "G1"
	Serial     Collector = "Serial"
	Parallel   Collector = "Parallel"
	CMS        Collector = "CMS"
	ZGC        Collector = "ZGC"
	Shenandoah Collector = "Shenandoah"

	// Some of OpenJ9's, by their names in -Xgcpolicy.
	Gencon    Collector = "gencon"
	Balanced  Collector = "balanced"
	Metronome Collector = "metronome"
)
