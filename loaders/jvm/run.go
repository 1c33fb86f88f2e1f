package jvm

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"fermata/loaders/hotspot"
	"fermata/loaders/hotspot/regions"
	"fermata/loaders/jvm/precheck"
	"fermata/loaders/jvm/scan"
	"fermata/loaders/secret"
	"fermata/model"
)

// run is a JVM's run with what only its log text has: where it stands, and its clock.
type run struct {
	*hotspot.Run
	offset int64 // of its first line
	clock  clock
	origin model.Time // the clock's reading at From
	fixed  bool       // something has been placed on the axis, so the origin can no longer move
	legacy bool       // it has the format of JDK 8 and earlier

	longestPause   model.Time
	regionEstimate float32 // of their size, where the log does not give it

	headless bool  // it begins in a file that rotation made
	numbered bool  // it has GC ids
	lowestID int32 // of those
}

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
func (c *clock) reading(s *scan.Stamp) (model.Time, bool) {
	switch {
	case s.Has&scan.HasUptime != 0 && c.uptime.set:
		return s.Uptime + c.uptime.shift, true
	case s.Has&scan.HasWall != 0 && c.wall.set:
		return s.Wall + c.wall.shift, true
	}
	return 0, false
}

// advance moves the clock to a stamp. One of a sort that it has not met is taken for the present.
func (c *clock) advance(s *scan.Stamp) {
	if s.Has&(scan.HasUptime|scan.HasWall) == 0 {
		return
	}
	now, met := c.reading(s)
	if !c.running {
		c.running = true
		c.isUptime = s.Has&scan.HasUptime != 0
		if c.isUptime {
			c.first, c.latest = s.Uptime, s.Uptime
		}
	}
	if !met {
		now = c.latest
	}
	c.align(s, now)
}

// align makes a stamp stand for a reading.
func (c *clock) align(s *scan.Stamp, now model.Time) {
	if s.Has&scan.HasUptime != 0 {
		c.uptime = alignment{now - s.Uptime, true}
	}
	if s.Has&scan.HasWall != 0 {
		c.wall = alignment{now - s.Wall, true}
	}
	if s.Has&scan.HasDate != 0 && c.date.IsZero() {
		c.date = time.Unix(0, int64(s.Wall-now)).In(time.FixedZone("", 60*int(s.Zone)))
	}
	c.latest = max(c.latest, now)
}

// settleOrigin places the run's start before anything is: at uptime 0 if the log holds it, else at the first stamp,
// or at earliest if that lies before.
func (r *run) settleOrigin(earliest model.Time) {
	if r.fixed {
		return
	}
	r.origin = min(r.clock.first, earliest)
	if r.clock.isUptime && (r.HasStart || r.origin < 0) {
		r.origin = 0
	}
}

// place converts a reading of the run's clock to the axis.
func (r *run) place(reading model.Time) model.Time {
	return min(r.From+max(reading-r.origin, 0), model.Forever)
}

func (r *run) noteFact(name string, value []byte, secrets secret.Policy) {
	switch size, _, _ := scan.ReadSize(value); name {
	case scan.FactPauseTarget:
		r.PauseTarget = scan.ReadNumber(value).Times(model.Millisecond)
		return
	case scan.FactHumongousSize:
		r.LargestHumongous = max(r.LargestHumongous, size)
		return
	case scan.FactRegionSize:
		r.RegionSize = cmp.Or(r.RegionSize, size)
		r.AddSize(name, float64(size))
		return
	case "Memory":
		if physical := scan.Following(value, "physical "); physical != nil { // in a legacy log
			size = float32(scan.ReadNumber(physical).Value * 1024)
		}
		r.Memory = cmp.Or(r.Memory, float64(size))
	case "Heap Max Capacity", "Max Capacity":
		r.HeapLimit = max(r.HeapLimit, float64(size))
	case scan.FactFlags:
		r.NoteFlags(secrets.Line(string(value)))
		return
	}
	r.AddFact(name, secrets.Line(string(value[:min(len(value), scan.MaxWordSize)])))
}

// describe tells the store what the clock and the format have shown so far.
func (r *run) describe() {
	r.Uptime, r.Wall = 0, time.Time{}
	if r.clock.isUptime {
		r.Uptime = r.origin
	}
	if !r.clock.date.IsZero() {
		r.Wall = r.clock.date.Add(time.Duration(r.origin))
	}
	r.LatestRelease = 0
	if r.legacy {
		r.LatestRelease = 8
	}
}

// now is the end of the axis so far.
func (r *run) now() model.Time {
	if r.clock.running {
		r.settleOrigin(r.clock.first)
		r.To = max(r.To, r.place(r.clock.latest))
	}
	return r.To
}

// hasFallen reports whether a stamp lies further back than interleaving explains.
func (r *run) hasFallen(s *scan.Stamp) bool {
	c := &r.clock
	reading, met := c.reading(s)
	return met && precheck.LiesFarBefore(reading, c.latest, r.longestPause, c.isUptime)
}

// fix converts the start of an event to the axis. The first such event settles where the run begins.
func (r *run) fix(reading model.Time, legacy bool) model.Time {
	if !r.fixed && legacy && r.clock.isUptime && r.clock.first < precheck.StartUpTime && !r.headless {
		r.HasStart = true
	}
	if !r.fixed {
		r.settleOrigin(reading)
		r.fixed = true
	}
	return r.place(reading)
}

// ending places what ends at a reading of the clock. What lies before the run's start is cut off.
func (r *run) ending(reading, length model.Time, legacy bool) model.Range {
	to := r.now()
	if r.clock.running {
		to = r.fix(reading, legacy)
	}
	return model.Range{From: max(to-length, r.From), To: to}
}

func (r *run) regionTime(s scan.Stamp) model.Time {
	reading, stamped := r.clock.reading(&s)
	if !stamped {
		return regions.NoTime
	}
	r.settleOrigin(r.clock.first)
	return r.place(reading)
}

// hasStamps reports whether the times between collections are real.
func hasStamps(runs []run) bool {
	lacksStamps := func(r run) bool { return !r.clock.running && r.Collections > 0 }
	return !slices.ContainsFunc(runs, lacksStamps) && (runs[len(runs)-1].clock.running || runs[0].clock.running)
}

// mayNest reports whether the collector can log one pause inside another, as Serial and CMS do up to JDK 11.
func (r *run) mayNest(outer string, inner *scan.Word) bool {
	c := r.Collector
	return (c == hotspot.Serial || c == hotspot.CMS || c == "" && inner.Collector == "") &&
		(strings.HasPrefix(outer, "Pause Young") && strings.HasPrefix(inner.Name, "Pause Full") ||
			outer == "Pause Remark" && strings.HasPrefix(inner.Name, "Pause Young"))
}
