package jvm

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"fermata/loaders/secret"
	"fermata/model"
)

// run is the life of one JVM, as far as the log holds it.
type run struct {
	model.Range
	offset int64 // of its first line
	clock  clock
	origin model.Time // the clock's reading at From
	fixed  bool       // something has been placed on the axis, so the origin can no longer move
	whole  bool       // the log holds the JVM's start

	headless bool  // it begins in a file that rotation made
	numbered bool  // it has GC ids
	lowestID int32 // of those

	collector   collector
	facts       []fact
	flags       []string
	regionSize  float32 // as logged, or 0
	heapLimit   float64 // the most that the heap may grow to, or 0 if the log does not say
	pauseTarget model.Time
	humongous   float32 // the largest such object whose size is logged
	gen0        gen0Block
	collections int
	legacy      bool
}

type fact struct{ name, value string }

// clock turns a run's stamps into one count: its uptime if the first stamp has one, else the time since that stamp.
type clock struct {
	running      bool
	isUptime     bool
	first        model.Time
	latest       model.Time
	uptime, wall alignment
	date         time.Time // at the reading zero, if the log has dates
}

// alignment relates one sort of stamp to a clock.
type alignment struct {
	shift model.Time
	set   bool
}

// reading converts a stamp, if the clock has met its sort.
func (c *clock) reading(s *stamp) (model.Time, bool) {
	switch {
	case s.has&hasUptime != 0 && c.uptime.set:
		return s.uptime + c.uptime.shift, true
	case s.has&hasWall != 0 && c.wall.set:
		return s.wall + c.wall.shift, true
	}
	return 0, false
}

// advance moves the clock to a stamp. One of a sort that it has not met is taken for the present.
func (c *clock) advance(s *stamp) {
	if s.has&(hasUptime|hasWall) == 0 {
		return
	}
	now, met := c.reading(s)
	if !c.running {
		if c.running, c.isUptime = true, s.has&hasUptime != 0; c.isUptime {
			c.first, c.latest = s.uptime, s.uptime
		}
	}
	if !met {
		now = c.latest
	}
	c.align(s, now)
}

// align makes a stamp stand for a reading.
func (c *clock) align(s *stamp, now model.Time) {
	if s.has&hasUptime != 0 {
		c.uptime = alignment{now - s.uptime, true}
	}
	if s.has&hasWall != 0 {
		c.wall = alignment{now - s.wall, true}
	}
	if s.has&hasDate != 0 && c.date.IsZero() {
		c.date = time.Unix(0, int64(s.wall-now)).In(time.FixedZone("", 60*int(s.zone)))
	}
	c.latest = max(c.latest, now)
}

// settleOrigin places the run's start before anything is: at uptime 0 if the log holds it, else at the first stamp,
// or at earliest if that lies before.
func (r *run) settleOrigin(earliest model.Time) {
	if r.fixed {
		return
	}
	if r.origin = min(r.clock.first, earliest); r.clock.isUptime && (r.whole || r.origin < 0) {
		r.origin = 0
	}
}

// place converts a reading of the run's clock to the axis.
func (r *run) place(reading model.Time) model.Time {
	return min(r.From+max(reading-r.origin, 0), model.Forever)
}

func (r *run) export() model.Run {
	exported := model.Run{Range: r.Range}
	if r.clock.isUptime {
		exported.Uptime = r.origin
	}
	if !r.clock.date.IsZero() {
		exported.Wall = r.clock.date.Add(time.Duration(r.origin))
	}
	return exported
}

// noteCollector keeps the first evidence, except that CMS may use Serial's young generation.
func (r *run) noteCollector(c collector) {
	if c != "" && (r.collector == "" || r.collector == serial && c == cms) {
		r.collector = c
	}
}

func (r *run) noteFact(name string, value []byte, secrets secret.Policy) {
	switch size, _, _ := readSize(value); name {
	case factPauseTarget:
		r.pauseTarget = readNumber(value).times(model.Millisecond)
		return
	case factHumongousSize:
		r.humongous = max(r.humongous, size)
		return
	case factRegionSize:
		if r.regionSize == 0 && size > 0 {
			r.regionSize = size
			r.facts = append(r.facts, fact{name, model.Bytes(float64(size)).String()})
		}
		return
	case "Heap Max Capacity", "Max Capacity":
		r.heapLimit = max(r.heapLimit, float64(size))
	case factFlags:
		r.noteFlags(secrets.Line(string(value)))
		return
	}
	if r.fact(name) == "" {
		r.facts = append(r.facts, fact{name, secrets.Line(string(value[:min(len(value), maxWordSize)]))})
	}
}

func (r *run) noteFlags(line string) {
	if r.flags != nil {
		return
	}
	inCommand := false // that of -XX:OnError or its kin, if secrets are let through
	for word := range strings.FieldsSeq(line) {
		if inCommand && !secret.IsJVMOption(word) {
			r.flags[len(r.flags)-1] += " " + word
			continue
		}
		if hasAnyPrefix(word, "-X", "-verbose") {
			r.flags = append(r.flags, word)
		}
		inCommand = strings.HasPrefix(word, "-XX:On")
	}
	for _, use := range []struct {
		flag      string
		collector collector
	}{
		{"G1", g1}, {"ConcMarkSweep", cms}, {"Parallel", parallel}, {"ParallelOld", parallel}, {"Serial", serial},
		{"Shenandoah", shenandoah}, {"Z", zgc},
	} {
		if r.hasFlag("Use" + use.flag + "GC") {
			r.noteCollector(use.collector)
		}
	}
	r.heapLimit = max(r.heapLimit, r.flagValue("MaxHeapSize"))
	if target := r.flagValue("MaxGCPauseMillis"); target > 0 {
		r.pauseTarget = number{value: target}.times(model.Millisecond)
	}
}

func (r *run) fact(name string) string {
	if i := slices.IndexFunc(r.facts, func(f fact) bool { return f.name == name }); i >= 0 {
		return r.facts[i].value
	}
	return ""
}

func (r *run) hasFlag(name string) bool { return slices.Contains(r.flags, "-XX:+"+name) }

// flagValue returns the number in -XX:name=number, or 0.
func (r *run) flagValue(name string) float64 {
	for _, flag := range slices.Backward(r.flags) {
		if value, found := strings.CutPrefix(flag, "-XX:"+name+"="); found {
			size, _, _ := readSize([]byte(value))
			return float64(size)
		}
	}
	return 0
}

// release is the JDK's major version, or 0 if the log does not say.
func (r *run) release() int {
	version := strings.TrimPrefix(r.fact(factVersion), "1.")
	release, _ := strconv.Atoi(version[:min(countDigits([]byte(version)), 3)])
	return release
}
