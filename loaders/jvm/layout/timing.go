package layout

import (
	"cmp"

	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// Timing follows the lines of one writer, to learn which way their time goes and what stretch it covers.
type Timing struct {
	// across counts the steps between records that arrived at different times, and within those between the others.
	// A service that sorts by arrival may leave records of the same instant in the order in which they came.
	across, within, arrivals steps
	dates, arrived, offsets  extremes
	parts                    pauseParts
	Events                   int
	pauses, collections      int  // the second counts changes of the GC id
	startsFirst, startsLast  bool // the JVM's start stands before, or after, all the pauses

	stamp   scan.Stamp
	id      int32 // plus one, so that zero is none
	phase   int   // of the latest line that begins or ends a pause
	phaseID int32
	arrival model.Time
	tied    bool // no arrival has differed since the latest stamp
}

type steps struct{ rises, falls int }

func (s *steps) add(order int) {
	if order > 0 {
		s.rises++
	} else if order < 0 {
		s.falls++
	}
}

func (s steps) falling() bool { return s.falls >= 2 && s.falls > 2*s.rises }

// extremes are the least and the most of some values.
type extremes struct {
	Least, Most int64
	known       bool
}

func (s *extremes) add(value int64) {
	if !s.known {
		*s = extremes{value, value, true}
	}
	s.Least = min(s.Least, value)
	s.Most = max(s.Most, value)
}

// See takes a line that the scanner has just read, and reports whether it arrived together with the one before.
func (c *Timing) See(s *scan.Scanner, line *Line) (tied bool) {
	tied = line.arrival == c.arrival
	if c.arrival != 0 && line.arrival != 0 {
		c.arrivals.add(cmp.Compare(line.arrival, c.arrival))
	}
	c.arrival = line.arrival
	c.tied = c.tied && tied
	now, phase := s.Stamp, 0
	for i := range s.Tokens {
		t := &s.Tokens[i]
		if now.Has == 0 {
			now = t.Stamp
		}
		switch t.Kind {
		case scan.TokenHead:
			phase, c.startsLast = 1, false
		case scan.TokenEnd:
			phase, c.startsLast = 2, false
		case scan.TokenStart:
			c.startsFirst = c.startsFirst || c.pauses == 0
			c.startsLast = c.pauses > 0
		}
	}
	c.parts.see(s.Tokens)
	events := countEvents(s.Tokens)
	c.Events += events
	if HasPause(s.Tokens) {
		c.pauses++
	}
	if s.ID != hotspot.NoID && s.ID+1 != c.id {
		c.collections++
	}
	if events > 0 || phase > 0 {
		c.cover(now, line)
	}
	if now.Has != 0 || s.ID != hotspot.NoID {
		c.step(now, s.ID+1, phase, line.Opens)
	}
	return tied
}

func (c *Timing) cover(now scan.Stamp, line *Line) {
	c.offsets.add(line.Offset)
	if now.Has&scan.HasDate != 0 {
		c.dates.add(int64(now.Wall))
	}
	if line.arrival != 0 {
		c.arrived.add(int64(line.arrival))
	}
}

func (c *Timing) step(now scan.Stamp, id int32, phase int, opens bool) {
	order := 0
	switch shared := now.Has & c.stamp.Has; {
	case shared&scan.HasWall != 0:
		order = cmp.Compare(now.Wall, c.stamp.Wall)
	case shared&scan.HasUptime != 0:
		order = cmp.Compare(now.Uptime, c.stamp.Uptime)
	case id > 0 && c.id > 0:
		order = cmp.Compare(id, c.id)
	}
	if order == 0 && phase > 0 && id > 0 && id == c.phaseID {
		order = cmp.Compare(phase, c.phase)
	}
	if phase > 0 {
		c.phase, c.phaseID = phase, id
	}
	if opens && c.tied {
		c.within.add(order)
	} else if opens {
		c.across.add(order)
	}
	c.stamp = now
	c.id = id
	c.tied = true
}

// Backwards reports whether the newest record comes first.
func (c *Timing) Backwards() bool {
	switch {
	case c.across != steps{}:
		return c.across.falling() || c.across.rises == 0 && (c.arrivals.rises == 0 || c.within.falling())
	case c.within != steps{}:
		return c.within.falling()
	}
	return c.arrivals.falling() || c.parts.falling() || c.startsLast && !c.startsFirst
}

// Shuffled reports whether the time goes back about as often as on, which threads and restarts do not explain.
func (c *Timing) Shuffled() bool {
	all := cmp.Or(c.across, c.within)
	return min(all.rises, all.falls) >= 10 && all.falls*2 > all.rises && !c.Backwards()
}

// onlyDetails reports whether it tells of one collection after another and never of a pause, as no whole JVM does.
func (c *Timing) onlyDetails() bool { return c.pauses == 0 && c.collections >= 5 }

// TiesGoForwards reports whether records that arrived together are in the order of their writing.
func (c *Timing) TiesGoForwards() bool { return c.across != steps{} && c.within.rises > c.within.falls }

// Clocks returns the extremes of two writers by the best clock that both have. The last resort is their place in the
// input.
func (c *Timing) Clocks(other *Timing) (mine, theirs extremes, timed bool) {
	switch {
	case c.dates.known && other.dates.known:
		return c.dates, other.dates, true
	case c.arrived.Most > c.arrived.Least && other.arrived.Most > other.arrived.Least:
		return c.arrived, other.arrived, true
	case c.Backwards() && other.Backwards():
		return other.offsets, c.offsets, false
	}
	return c.offsets, other.offsets, false
}

// pauseParts tells which way a legacy log runs that has no stamps, by the order in which a JVM prints a pause.
type pauseParts struct {
	steps
	first, last pausePart // of the latest line that has any
}

type pausePart uint8

const (
	noPart pausePart = iota
	headPart
	tenuringPart
	lengthPart
	phasePart
	timesPart
)

func partOf(t *scan.Token) pausePart {
	switch t.Kind {
	case scan.TokenHead:
		return headPart
	case scan.TokenThreshold:
		return tenuringPart
	case scan.TokenClose:
		return lengthPart
	case scan.TokenPhase:
		return phasePart
	case scan.TokenCPU:
		return timesPart
	}
	return noPart
}

func (p pausePart) mayFollow(earlier pausePart) bool {
	if p == tenuringPart || p == lengthPart {
		return earlier < p
	}
	return earlier >= lengthPart && (p == headPart || earlier != timesPart)
}

// see counts a step where a line fits on only one side of the line before.
func (p *pauseParts) see(tokens []scan.Token) {
	first, last := noPart, noPart
	for i := range tokens {
		if part := partOf(&tokens[i]); part != noPart {
			first, last = cmp.Or(first, part), part
		}
	}
	switch fitsAfter := first.mayFollow(p.last); {
	case first == noPart:
		return
	case p.first == noPart, fitsAfter == p.first.mayFollow(last):
	case fitsAfter:
		p.rises++
	default:
		p.falls++
	}
	p.first, p.last = first, last
}
