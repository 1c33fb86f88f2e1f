// Package precheck finds the two faults of a log that show only in what follows them: text that repeats earlier text,
// and a damaged time stamp.
//
// All repeats are caught in one way. Each event is looked up in a history of those before it. If it has a twin there,
// and the bytes around the two are the same as well, the whole overlap is left out of the input. Otherwise, as where
// two outputs with different decorators go to one stream, the event alone is marked as repeated.
package precheck

import (
	"errors"
	"io"

	"fermata/loaders/jvm/scan"
	"fermata/model"
)

// maxRereads bounds how often the whole input is read again. After that, the builder makes what it can of a fault.
const maxRereads = 8

// ErrOverlap says that the input must be cut into pieces anew, around the overlap that has just been found.
var ErrOverlap = errors.New("an overlap must be read around")

// Checker sees each piece before the builder does, since the builder cannot take anything back.
type Checker struct {
	// MustReread says that a fault lies in an earlier piece. The caller has the rest checked, and then starts again.
	MustReread bool
	rereads    int

	progress
	offset, size int64 // of the current piece, and of the input

	history  history
	comparer comparer
	overlaps []*Overlap // in order
	misses   int64      // twins around which the bytes differed
	damaged  map[stampKey]reading
}

// progress is what the checker knows of the current run.
type progress struct {
	uptime, wall stampWatch
	began        int64 // the offset of its start; a whole log that comes again is another run
	// A pause that is no repeat and yet lies in the past may begin a run, whose events match older ones only by chance.
	fellBack             int64 // the offset of the latest such pause
	isBehind             bool  // the time has not caught up since
	rotated              bool  // a legacy header is due that is no restart
	stamped              bool
	longest              model.Time // of its pauses
	pid                  int32
	head                 scan.Stamp // of the latest pause
	inCopy               bool       // the latest event was a repeat
	lastEvent, lastPause event      // that were no repeats
	lastID               int32      // of that pause
}

// NewChecker returns a checker for an input's first piece.
func NewChecker(input io.ReaderAt) *Checker {
	return &Checker{comparer: comparer{input: input}, damaged: map[stampKey]reading{}}
}

// StartAgain goes back to the first piece, and keeps the faults that have been found.
func (c *Checker) StartAgain() {
	c.MustReread = false
	c.rereads++
	c.progress = progress{}
	c.history = history{depth: c.history.depth}
}

// Check marks the repeated events among the tokens of the piece at an offset, and erases their damaged stamps.
func (c *Checker) Check(tokens []scan.Token, offset, size int64, endsInput bool) error {
	c.offset, c.size = offset, size
	before := c.progress
	for {
		known := len(c.damaged)
		if err := c.read(tokens); err != nil {
			c.progress = before
			return err
		}
		if endsInput {
			c.endRun(size)
		}
		if len(c.damaged) == known {
			return nil
		}
		c.progress = before // a stamp in this piece is erased by going over its tokens again
	}
}

func (c *Checker) read(tokens []scan.Token) error {
	for i := range tokens {
		t := &tokens[i]
		if t.Kind < scan.TokenOpen {
			continue
		}
		// In a log with stamps, a line without one is where a copy was cut.
		countsAnew := t.Kind == scan.TokenEnd && t.ID == 0 && t.Stamp.Has == 0 && !c.stamped && c.lastID > 1
		if t.Stamp.PID != c.pid && t.Stamp.PID != 0 || t.Kind == scan.TokenStart && !c.rotated || countsAnew {
			c.endRun(t.Offset)
			c.began, c.pid = t.Offset, t.Stamp.PID
			c.history.furthest = event{}
		}
		switch {
		case t.Kind == scan.TokenRotation, t.Kind == scan.TokenStart:
			c.rotated = t.Kind == scan.TokenRotation
		case t.Kind == scan.TokenHead:
			c.head = t.Stamp
		case t.Kind <= scan.TokenReport:
			if err := c.checkEvent(t); err != nil {
				return err
			}
		}
		c.checkStamp(t)
	}
	return nil
}

// noteFault takes the offset at which a new fault begins.
func (c *Checker) noteFault(offset int64) {
	if offset < c.offset && c.rereads < maxRereads {
		c.MustReread = true
	}
}
