package precheck

import (
	"fermata/loaders/hotspot"
	"fermata/loaders/jvm/scan"
)

const (
	// slack is how far apart two outputs may stamp one line.
	slack = 2 * hotspot.Rounding
	// nearBytes is how close two safepoints must be if no clock shows that they are one.
	nearBytes = 8 << 10
)

// checkEvent looks for the twin of a token, and else remembers it.
func (c *Checker) checkEvent(t *scan.Token) error {
	stamp := &t.Stamp
	if t.Kind == scan.TokenClose { // a legacy pause is stamped where it opens
		stamp = &c.head
	}
	var e event
	e.set(t, stamp)
	twin := c.history.find(&e, func(old *event) bool {
		gap, _ := e.since(old)
		return c.began <= old.offset && old.offset < e.offset && gap >= -slack && !c.isLeftOut(old.offset)
	})
	if twin != nil && twin.offset > c.began && c.mayOverlap(t, &e, twin) {
		if err := c.findOverlap(e.offset, twin.offset); err != nil {
			return err
		}
	}
	isRepeat := twin != nil && c.isRepeat(t, &e, twin)
	if isRepeat && twin.offset < c.history.forgotten {
		c.lookFurtherBack()
	}
	t.Repeated = isRepeat && twin.offset >= c.fellBack
	c.inCopy = t.Repeated
	if !t.Repeated {
		c.remember(t, &e)
	}
	return nil
}

func (c *Checker) remember(t *scan.Token, e *event) {
	if t.Kind == scan.TokenEnd || t.Kind == scan.TokenClose {
		sinceFurthest, _ := e.since(&c.history.furthest)
		if gap, timed := e.since(&c.lastPause); gap < -slack || !timed && t.ID < c.lastID {
			c.fellBack, c.isBehind = e.offset, true
		} else if sinceFurthest >= 0 {
			c.catchUp(e.offset)
		}
		c.lastPause, c.lastID = *e, t.ID
	}
	c.lastEvent = *e
	c.history.add(e)
}

// catchUp takes the end of a stretch whose pauses lay in the past. If it was short, it may be a copy of which the
// history's sample holds nothing.
func (c *Checker) catchUp(offset int64) {
	if c.isBehind && offset-c.fellBack < offset/100 && c.history.forgotten > c.began {
		c.lookFurtherBack()
	}
	c.isBehind = false
}

// lookFurtherBack has the input read again, with a history that forgets nothing up to here.
func (c *Checker) lookFurtherBack() {
	c.history.depth = c.history.count
	c.noteFault(c.history.forgotten)
}

// mayOverlap reports whether the bytes around two twins are worth comparing.
func (c *Checker) mayOverlap(t *scan.Token, e, twin *event) bool {
	gap, timed := e.since(twin)
	switch {
	case t.Kind == scan.TokenClose:
		// In a copy that begins inside a pause, the latest stamp is another's.
		return timed && (gap == 0 || t.Stamp.Has == 0 && twin.offset == c.lastPause.offset)
	case t.Kind != scan.TokenOpen && e.follows(twin):
		return false // two outputs double every line, and marking those costs less
	case t.Kind == scan.TokenSafepoint && t.Word == nil, t.Kind == scan.TokenStall, t.Kind == scan.TokenReport:
		return false // a burst of these repeats by chance
	}
	return gap == 0 && (timed || t.ID != hotspot.NoID)
}

// isRepeat reports whether an event cannot say the same as its twin by chance.
func (c *Checker) isRepeat(t *scan.Token, e, twin *event) bool {
	gap, timed := e.since(twin)
	sinceLast, _ := e.since(&c.lastEvent)
	switch {
	case t.ID != hotspot.NoID:
		return gap <= slack
	case t.Kind == scan.TokenSafepoint && t.Word != nil: // it has two lengths in nanoseconds
		return gap <= slack && (timed || e.offset-twin.offset < nearBytes)
	case !timed:
		return e.follows(twin) && (e.uptime != twin.uptime || e.wall != twin.wall) // two outputs with different clocks
	case max(gap, -gap) >= hotspot.Rounding:
		return false
	case t.Length > hotspot.Rounding || sinceLast < 0 || c.inCopy:
		return true // two short events can have one stamp, but not with a later one or a repeat between them
	case t.Kind == scan.TokenSafepoint:
		return hotspot.Known(t.Sizes.Before) && e.follows(twin)
	case t.Kind == scan.TokenClose:
		return hotspot.Known(t.Sizes.After) || e.follows(twin)
	}
	return true
}
